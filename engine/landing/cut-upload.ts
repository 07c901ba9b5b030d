import { randomUUID } from 'node:crypto';
import { appendFile, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { UploadedFile } from '../../model/files/manifest';
import type { ReadSpec, Refused } from '../../model/files/read-results';
import { bracketsOf, cutText, isStoredAsUtf8, START, type Position } from '../../ingest/formats/cutter';
import { isWorkbook } from '../../ingest/formats/head';
import { planRead, type ReadPlan } from '../../ingest/formats/plan';
import { asRefusal, FileFault } from '../../ingest/values/refusal';
import type { Dock } from './file-set';
import { parquetPieces } from './parquet-pieces';
import { PACE, type Piece, type TextPiece } from './pieces';
import { headOf } from './uploads';

/** An upload that is converted in pieces. */
export interface Cut {
  readonly status: 'cut';
  readonly plan: ReadPlan;
  /** Takes the job's place once the file's currencies turn out not to be its columns'. */
  readonly spec?: ReadSpec;
  readonly pieces: readonly Piece[];
  /** Where cutting goes on, if time ran out. */
  readonly rest?: Position;
  /** Why the text could not be cut past its last piece. */
  readonly ending?: Refused;
}

export interface Cutting {
  readonly dock: Dock;
  readonly spec: ReadSpec;
  readonly pieceBytes: number;
  /** Starts the keys of the pieces that need a copy. */
  readonly prefix: string;
  /** No further piece is started after this time. */
  readonly stopAt: number;
}

/** Gzip and Parquet can hold a thousand times their size, so only this share of a piece is sure to be small. */
export const smallBytes = (pieceBytes: number): number => pieceBytes / 256;

/** Gzip cannot be entered in the middle, so each call unpacks it from its start, and must have time left after that. */
const LARGEST_UNPACKED = { storedGiB: 16, textGiB: 64 };
const TOO_LARGE_TO_UNPACK =
  `A file that is gzip, not UTF-8 or read with rowsAt may take ${LARGEST_UNPACKED.storedGiB} GiB and hold ${LARGEST_UNPACKED.textGiB} GiB ` +
  'of text. Split it, or upload it as plain UTF-8.';

/** Such a file is unpacked whole, onto a function's disk. */
export function checkGzippedParquet(bytes: number): void {
  if (bytes <= PACE.pieceBytes) return;
  throw new FileFault({
    cause: `A gzipped Parquet file may take ${PACE.pieceBytes / 2 ** 20} MiB. Upload it unpacked.`,
  });
}

export async function planUpload(
  { uploads, prefixes }: Dock,
  spec: ReadSpec,
  { file, upload }: UploadedFile,
): Promise<ReadPlan | Refused> {
  return planRead(await headOf(uploads, prefixes.uploads + file, upload), upload.bytes, spec);
}

/** How an upload is read, unless it is sure to be small enough to convert whole. A workbook's limits make it so. */
export async function planIfLarge(
  { dock, spec, pieceBytes }: Pick<Cutting, 'dock' | 'spec' | 'pieceBytes'>,
  source: UploadedFile,
): Promise<ReadPlan | Refused | undefined> {
  const { upload } = source;
  if (upload.bytes <= smallBytes(pieceBytes)) return undefined;
  const head = await headOf(dock.uploads, dock.prefixes.uploads + source.file, upload);
  if (isWorkbook(head, upload.bytes)) return undefined;
  const plan = planRead(head, upload.bytes, spec);
  const isPlainText = plan.status === 'planned' && !plan.gzip && plan.format !== 'parquet';
  return isPlainText && upload.bytes <= pieceBytes ? undefined : plan;
}

/**
 * Cuts an upload into pieces, or goes on where an earlier call stopped. Undefined: it makes one piece at most, so it is
 * converted whole.
 */
export async function cutUpload(
  cutting: Cutting,
  source: UploadedFile,
  earlier?: Cut,
): Promise<Cut | Refused | undefined> {
  const plan = earlier?.plan ?? (await planIfLarge(cutting, source));
  if (plan?.status !== 'planned') return plan;
  const empty: Cut = { status: 'cut', plan, pieces: [] };
  try {
    const cut = await (plan.format === 'parquet' ? cutParquet : cutTextUpload)(cutting, source, earlier ?? empty);
    return cut.pieces.length > 1 || cut.rest || cut.ending ? cut : undefined;
  } catch (error) {
    return asRefusal(error);
  }
}

async function cutParquet({ dock, pieceBytes }: Cutting, { file, upload }: UploadedFile, cut: Cut): Promise<Cut> {
  if (!cut.plan.gzip)
    return { ...cut, pieces: await parquetPieces(dock.uploads, dock.prefixes.uploads + file, upload, pieceBytes) };
  checkGzippedParquet(upload.bytes);
  return cut;
}

async function cutTextUpload(
  { dock: { lake, uploads, prefixes }, pieceBytes, prefix, stopAt }: Cutting,
  { file, upload }: UploadedFile,
  { plan, pieces: earlier, rest = START }: Cut,
): Promise<Cut> {
  const inPlace = isStoredAsUtf8(plan);
  if (!inPlace && upload.bytes > LARGEST_UNPACKED.storedGiB * 2 ** 30)
    throw new FileFault({ cause: TOO_LARGE_TO_UNPACK });
  const stored = await uploads.stream(prefixes.uploads + file, upload, [inPlace ? rest.offset : 0, upload.bytes]);
  const scratch = await mkdtemp(join(tmpdir(), 'lakewright-'));
  const copy = join(scratch, 'piece');
  const pieces = [...earlier];
  let start = rest;
  try {
    await writeFile(copy, bracketsOf(start, start)[0]);
    for await (const { bytes, end, isLast, ending } of cutText(stored, plan, pieceBytes, rest)) {
      if (!inPlace) await appendFile(copy, bytes);
      if (!end) continue;
      if (isLast && !ending && pieces.length === 0) break;
      let piece: TextPiece = { kind: 'text', start, end };
      if (!inPlace) {
        if (end.offset > LARGEST_UNPACKED.textGiB * 2 ** 30) throw new FileFault({ cause: TOO_LARGE_TO_UNPACK });
        piece = { ...piece, staged: prefix + randomUUID() };
        await appendFile(copy, bracketsOf(start, end)[1]);
        await lake.storeFile(piece.staged!, copy);
        await writeFile(copy, bracketsOf(end, end)[0]);
      }
      pieces.push(piece);
      if (isLast) return { status: 'cut', plan, pieces, ending };
      if (Date.now() > stopAt) return { status: 'cut', plan, pieces, rest: end };
      start = end;
    }
    return { status: 'cut', plan, pieces };
  } finally {
    stored.destroy();
    await rm(scratch, { recursive: true, force: true });
  }
}
