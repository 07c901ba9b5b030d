import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { UploadedFile } from '../../model/files/manifest';
import { bracketsOf, type Position } from '../../ingest/formats/cutter';
import type { Dock } from './file-set';
import type { Range } from './uploads';

/** How work is divided among calls of a function, which has 15 minutes and 10 GB of disk. */
export interface Pace {
  /** The text that one call converts with time and disk to spare. */
  readonly pieceBytes: number;
  /** A call starts nothing new after this long, which leaves room for what it has started. */
  readonly workingMs: number;
}

export const PACE: Pace = { pieceBytes: 2 ** 29, workingMs: 5 * 60_000 };

/** Whole rows of a text. They are read from the upload itself, unless they had to be unpacked or decoded. */
export interface TextPiece {
  readonly kind: 'text';
  readonly start: Position;
  readonly end: Position;
  /** The key of its copy in UTF-8. */
  readonly staged?: string;
}

export interface ParquetPiece {
  readonly kind: 'parquet';
  readonly rows: Range;
  /** All that reading those rows needs of the upload. */
  readonly ranges: readonly Range[];
}

export type Piece = TextPiece | ParquetPiece;

/** Where a piece lies in its file, as the reader wants to know it. */
export interface FetchedPiece {
  readonly path: string;
  readonly firstLine: number;
  readonly rows?: Range;
  /** A row of text takes a byte at least, so its offset will do. */
  readonly mostRowsBefore: number;
}

/** Copies a piece to a local file. */
export async function fetchPiece(
  { lake, uploads, prefixes }: Dock,
  { file, upload }: UploadedFile,
  piece: Piece,
  path: string,
): Promise<FetchedPiece> {
  const key = prefixes.uploads + file;
  switch (piece.kind) {
    case 'parquet':
      return {
        path: await uploads.fetch(key, upload, path, piece.ranges),

        firstLine: 1,
        rows: piece.rows,
        mostRowsBefore: piece.rows[0],
      };
    case 'text': {
      const { start, end, staged } = piece;
      const place = { firstLine: start.line, mostRowsBefore: start.offset };
      if (staged) return { ...place, path: await lake.fetchFile(staged, path) };
      const [opening, closing] = bracketsOf(start, end);
      await pipeline(async function* () {
        yield opening;
        yield* await uploads.stream(key, upload, [start.offset, end.offset]);
        yield closing;
      }, createWriteStream(path));
      return { ...place, path };
    }
  }
}
