import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { sumOf, batchesOf } from '../../model/core/lists';
import type { Upload } from '../../model/files/manifest';
import { cause } from '../../model/files/read-causes';
import { quotePath } from '../../model/core/duckdb-paths';
import { FileFault } from '../../ingest/values/refusal';
import type { ParquetPiece } from './pieces';
import type { Range, Uploads } from './uploads';

/** A Parquet file starts with `PAR1`. It ends with its footer, the footer's length in four bytes, and `PAR1` again. */
const [MAGIC_BYTES, ENDING_BYTES] = [4, 8];
const LONGEST_FOOTER = 2 ** 28;
/** A row group is fetched whole, and must leave room on a function's disk for what is made of it. */
const LARGEST_ROW_GROUP = 4 * 2 ** 30;
/** Repeated values take almost no space, but each row takes time. */
const LEAST_ROW_BYTES = 64;

const ROW_GROUPS = `SELECT any_value(row_group_num_rows), sum(total_uncompressed_size), min(start), max(start + total_compressed_size)
  FROM (SELECT *, least(nullif(dictionary_page_offset, 0), data_page_offset) AS start FROM parquet_metadata($FILE))
  GROUP BY row_group_id ORDER BY row_group_id`;

interface RowGroup {
  readonly rows: Range;
  readonly stored: Range;
  /** About the work of converting it, in bytes of text. */
  readonly weight: number;
}

/** The parts of a Parquet file that describe its columns and say where its rows are. */
export async function metadataRanges(uploads: Uploads, key: string, upload: Upload): Promise<Range[]> {
  const end = upload.bytes - ENDING_BYTES;
  const length =
    end > 0 ? (await buffer(await uploads.stream(key, upload, [end, upload.bytes]))).readUInt32LE() : Infinity;
  if (length > Math.min(end - MAGIC_BYTES, LONGEST_FOOTER)) throw new FileFault({ cause: cause('parquet') });
  return [
    [0, MAGIC_BYTES + 1],
    [end - length, upload.bytes],
  ];
}

async function rowGroupsOf(
  uploads: Uploads,
  key: string,
  upload: Upload,
  metadata: readonly Range[],
): Promise<RowGroup[]> {
  const { withDuckDb } = await import('../../runtime/duckdb');
  const found = await withDuckDb(async ({ connection, scratch }) => {
    const path = await uploads.fetch(key, upload, join(scratch, 'metadata'), metadata);
    return connection.runAndReadAll(ROW_GROUPS.replace('$FILE', () => quotePath(path))).then(
      (result) => result.getRows(),
      () => Promise.reject(new FileFault({ cause: cause('parquet') })),
    );
  });
  let next = 0;
  return found.flatMap((values): RowGroup[] => {
    const [rows = 0, bytes = 0, from = 0, to = 0] = values.map(Number);
    if (rows === 0) return [];
    if (from >= to || to > upload.bytes) throw new FileFault({ cause: cause('parquet') });
    return [{ rows: [next, (next += rows)], stored: [from, to], weight: Math.max(bytes, rows * LEAST_ROW_BYTES) }];
  });
}

/** Cuts a Parquet upload into ranges of rows, by its footer alone. */
export async function parquetPieces(
  uploads: Uploads,
  key: string,
  upload: Upload,
  pieceBytes: number,
): Promise<ParquetPiece[]> {
  const metadata = await metadataRanges(uploads, key, upload);
  const groups = await rowGroupsOf(uploads, key, upload, metadata);
  if (groups.some(({ stored: [from, to] }) => to - from > LARGEST_ROW_GROUP)) {
    throw new FileFault({ cause: 'A row group of the Parquet file is larger than 4 GiB. Write it with smaller ones.' });
  }
  return batchesOf(groups, ({ weight }) => weight, pieceBytes).flatMap((batch) => {
    const [first, end] = [batch[0]!.rows[0], batch.at(-1)!.rows[1]];
    const ranges = [...metadata, ...joined(batch.map(({ stored }) => stored))];
    // One row group can outweigh a piece. Several pieces then fetch it, and each converts some of its rows.
    const step = Math.ceil((end - first) / Math.ceil(sumOf(batch, ({ weight }) => weight) / pieceBytes));
    return Array.from({ length: Math.ceil((end - first) / step) }, (_, index): ParquetPiece => {
      const from = first + index * step;
      return { kind: 'parquet', rows: [from, Math.min(from + step, end)], ranges };
    });
  });
}

/** Ranges that are at most this far apart are fetched by one request. */
const WIDEST_GAP = 2 ** 16;

function joined(ranges: readonly Range[]): Range[] {
  const result: [number, number][] = [];
  for (const [from, to] of ranges) {
    const last = result.at(-1);
    if (last && from >= last[1] && from - last[1] <= WIDEST_GAP) last[1] = to;
    else result.push([from, to]);
  }
  return result;
}
