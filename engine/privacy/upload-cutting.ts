import { openPromise } from 'yauzl';
import { inflate, isGzip, type Chunks } from '../../ingest/formats/bytes';
import { encodingOf, isWorkbook } from '../../ingest/formats/head';
import { planRead } from '../../ingest/formats/plan';
import type { RawRow } from '../../ingest/formats/rows';
import { asRefusal } from '../../ingest/values/refusal';
import { Archive } from '../../ingest/workbook/archive';
import { isOneSheetOfCells } from '../../ingest/workbook/contents';
import type { ReadOptions } from '../../model/files/read-options';
import type { ReadSpec } from '../../model/files/read-results';
import { fileChunks, readHead } from '../../runtime/local-file';
import { openParquet } from '../convert/parquet';
import { withSheet } from '../convert/workbook';
import type { ErasureJob } from './job';
import type { Sifter } from './sifter';
import { cutText, type Planned } from './text-cutting';

/** What an upload holds of the people. */
export interface Theirs {
  readonly count: number;
  /** The text of those rows, where they have one. */
  readonly rows?: readonly string[];
  /** How the rest is to be read. */
  readonly read?: ReadOptions;
  readonly writeRest: (path: string) => Promise<void>;
  /** Why the rest must not take the upload's place, and what to do. */
  readonly obstacle?: string;
}

const RICH_WORKBOOK =
  'is a workbook with other sheets, comments or the like, which a rewrite would lose. Upload it without their rows, or delete it.';
const DOUBTFUL_TOTALS =
  "ends in a row that may be totals, which a rewrite would hide. Set read.totalRows to 'skip' or 'keep', or delete it.";

/** An upload that cannot be taken apart into rows. */
export type Unreadable = 'holds an id' | 'cannot be searched' | 'holds no id';

/** Longer than any id, so that none is missed where two chunks meet. */
const OVERLAP_BYTES = 4096;

/** A file that is refused for its columns still has rows, and its column of ids may tell them apart. */
async function planned(path: string, spec: ReadSpec): Promise<Planned | undefined> {
  const { head, size } = await readHead(path);
  const ids = spec.columns.filter(({ identifies }) => identifies).map((column) => ({ ...column, required: false }));
  // No row of such a file lands, whatever this check of its ids alone finds.
  for (const each of [spec, { read: spec.read, columns: ids, maxRejectedRows: -1 }]) {
    const plan = planRead(head, size, each);
    if (plan.status === 'planned') return { plan, spec: each };
  }
  return undefined;
}

async function searchBytes(job: ErasureJob, path: string): Promise<Unreadable> {
  const { head } = await readHead(path);
  const chunks: Chunks = isGzip(head) ? inflate(fileChunks(path, 1)) : fileChunks(path, 1);
  let [tail, isWide]: [Buffer, boolean?] = [Buffer.alloc(0)];
  try {
    for await (const chunk of chunks) {
      isWide ??= encodingOf(Buffer.from(chunk)) !== 'utf-8';
      // Text has no zeros, unless it is UTF-16.
      if (!isWide && chunk.includes(0)) return 'cannot be searched';
      const bytes = Buffer.concat([tail, chunk.filter(Boolean)]);
      if (job.ids.length > 0 && job.isMentioned(bytes)) return 'holds an id';
      tail = bytes.subarray(-OVERLAP_BYTES);
    }
    return 'holds no id';
  } catch (error) {
    asRefusal(error);
    return 'cannot be searched';
  }
}

/** A workbook's row as the dataset reads text. */
function asDeclared({ read = {} }: ReadSpec, delimiter: string): (row: RawRow) => string {
  const quoted = (field: string): string =>
    `"${(read.escape ? field.replaceAll('\\', '\\\\') : field).replaceAll('"', '""')}"`;
  return ({ fields }) =>
    fields.map((field) => (/^[\w.:+-]*$/.test(field) ? field : quoted(field))).join(read.delimiter ?? delimiter);
}

async function fitsText(workbook: string): Promise<boolean> {
  const archive = await Archive.of(openPromise(workbook, { autoClose: false }));
  return isOneSheetOfCells(archive).finally(() => archive.close());
}

/** Calls `use` with what a local copy of an upload holds of the people. */
export async function withTheirs(
  job: ErasureJob,
  spec: ReadSpec,
  path: string,
  { database, sieve }: Sifter,
  use: (theirs: Theirs) => Promise<void>,
): Promise<Unreadable | undefined> {
  async function inText(source: string, by: ReadSpec, isSheet: boolean): Promise<boolean> {
    const text = await planned(source, by);
    if (!text) return false;
    const { plan } = text;
    if (plan.format === 'parquet') {
      const file = await openParquet(database, { path, gzip: plan.gzip });
      const { theirs: count, writeRest } = await sieve.sift(file.table);
      await use({ count, writeRest }).finally(file.close);
      return true;
    }
    const { rows, read, endsInDoubt, writeRest } = await cutText(job, source, text);
    const textOf = isSheet ? asDeclared(spec, by.read?.delimiter ?? ',') : undefined;
    const isRich = isSheet && !(await fitsText(path));
    await use({
      count: rows.length,
      rows,
      read,
      writeRest: (target) => writeRest(target, textOf),
      obstacle: isRich ? RICH_WORKBOOK : endsInDoubt ? DOUBTFUL_TOTALS : undefined,
    });
    return true;
  }

  const { head, size } = await readHead(path);
  const isRead = isWorkbook(head, size)
    ? await withSheet(
        { path, read: spec.read, columns: spec.columns.length },
        (sheet) =>
          inText(sheet.path, { ...spec, read: { ...sheet.read, encoding: spec.read?.encoding && 'utf-8' } }, true),
        database.scratch,
      )
    : await inText(path, spec, false).catch(asRefusal);
  return isRead === true ? undefined : searchBytes(job, path);
}
