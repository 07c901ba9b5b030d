import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sumOf } from '../../model/core/lists';
import { quoteText } from '../../model/core/sql-text';
import { BATCH } from '../../model/files/batches';
import { SOURCE_FILE } from '../../model/files/files';
import type { Landing, Member, UploadedFile } from '../../model/files/manifest';
import { HEAD_BYTES } from '../../model/files/read-limits';
import { partitionRule } from '../../model/files/read-partitions';
import type { ReadSpec } from '../../model/files/read-results';
import { concurrently } from '../../runtime/concurrently';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { isGzip } from '../../ingest/formats/bytes';
import { checkRows } from '../../ingest/formats/check';
import { conclude, type Checked } from '../../ingest/formats/conclude';
import { formatOf, planRead, storedAs, type ReadPlan } from '../../ingest/formats/plan';
import { parquetTable } from '../../model/core/duckdb-paths';
import { READER_SETTINGS } from '../convert/convert';
import { Output } from '../convert/output';
import { erasedPeople } from '../erased/list';
import { withoutErased } from './erased-rows';
import { discardExpired, withoutExpired } from './expired-parts';
import type { FileSet } from './file-set';
import { jsonLines, linesOf } from './manifests';
import { specFor } from './rewritten-uploads';
import { resultOf, storeOutput } from './staging';

interface CheckedFile {
  readonly plan: ReadPlan;
  readonly outcome: Checked;
  /** Its rows, in the plain form that DuckDB casts. */
  readonly text: string;
  /** Its skipped lines, as JSON Lines. */
  readonly skipped: string;
}

async function checkText(bytes: Buffer, spec: ReadSpec, plan: ReadPlan): Promise<CheckedFile | undefined> {
  let [text, skipped] = ['', ''];
  const source = { chunks: [bytes], ...storedAs(plan) };
  const findings = await checkRows({ plan, spec, source, isLarge: false }, (block) => {
    text += block?.text ?? '';
    skipped += block?.rejected ?? '';
    return text.length + skipped.length <= BATCH.fileText;
  });
  const outcome = findings && conclude(plan, spec, [findings]);
  if (outcome?.status === 'again') return checkText(bytes, spec, outcome.plan);
  // A currency sign has to be compared with the one that its column holds.
  const fits = outcome?.status === 'checked' && outcome.rejectedRows === 0 && !outcome.currencies;
  return fits ? { plan, outcome, text, skipped } : undefined;
}

/** For a small file, one call is several times as quick as a stream. Nothing: it is broken, or holds too much. */
function unpacked(stored: Buffer): Buffer | undefined {
  try {
    return isGzip(stored) ? gunzipSync(stored, { maxOutputLength: BATCH.fileText }) : stored;
  } catch {
    return undefined;
  }
}

/** Checks a file as if it landed alone. Gives nothing unless it is text whose rows all land as they are. */
async function checkFile(stored: Buffer, spec: ReadSpec): Promise<CheckedFile | undefined> {
  const bytes = unpacked(stored);
  if (!bytes) return undefined;
  const plan = planRead(bytes.subarray(0, HEAD_BYTES), bytes.length, spec);
  return plan.status === 'planned' && plan.format !== 'parquet' && !plan.gzip
    ? checkText(bytes, spec, plan)
    : undefined;
}

/** The rows of files that are written alike, one file after another. */
interface Pile {
  readonly path: string;
  readonly select: string;
  /** For each file, as a row of SQL: the number of its first row, and its name. */
  readonly starts: string[];
  rows: number;
}

/** Collects checked files, so that DuckDB runs a few statements for all of them instead of one for each. */
class Collector {
  private readonly piles = new Map<string, Pile>();
  private readonly output: Output;
  private length = 0;
  readonly folder: string;

  constructor(
    private readonly database: Database,
    private readonly spec: ReadSpec,
  ) {
    this.folder = join(database.scratch, 'output');
    this.output = new Output(database, this.folder, spec.columns, undefined, partitionRule(spec.partition, Date.now()));
  }

  /** False if the batch has no room for it. */
  add(file: string, { plan, outcome, text, skipped }: CheckedFile): boolean {
    if (this.length + text.length + skipped.length > BATCH.text) return false;
    this.length += text.length + skipped.length;
    if (skipped) this.output.reject(jsonLines(linesOf(skipped).map((line) => ({ ...line, file }))));
    if (outcome.rows === 0) return true;
    const pile = this.pileFor(plan);
    appendFileSync(pile.path, text);
    pile.starts.push(`(${pile.rows + 1}, ${quoteText(file)})`);
    pile.rows += outcome.rows;
    return true;
  }

  async write(): Promise<ReturnType<Output['files']>> {
    const piles = [...this.piles.values()];
    // DuckDB takes a file that it has not sampled for tiny, and would compare each row with each file.
    await this.database.connection.run('SET asof_loop_join_threshold = 0');
    for (const [index, { select, starts }] of piles.entries()) {
      // A window with no order numbers the rows as they stand in the file. No column's name has a space.
      await this.database.connection.run(`${index === 0 ? 'CREATE TABLE batch AS' : 'INSERT INTO batch'}
        SELECT checked.* EXCLUDE ("row number"), files.name AS ${SOURCE_FILE.name}
        FROM (SELECT *, row_number() OVER () AS "row number" FROM (${select})) checked
        ASOF JOIN (VALUES ${starts.join(', ')}) files(start, name) ON checked."row number" >= files.start`);
    }
    const rows = sumOf(piles, (pile) => pile.rows);
    const written = rows && (await this.output.write('FROM batch', { rows, length: this.length }));
    if (written !== rows) throw new Error(`${rows} rows were checked, but ${written} were written.`);
    return this.output.files();
  }

  private pileFor(plan: ReadPlan): Pile {
    const selectFrom = (path: string): string => formatOf(plan).select({ path }, plan, this.spec);
    const shape = selectFrom('');
    if (!this.piles.has(shape)) {
      const path = join(this.database.scratch, `pile-${this.piles.size}`);
      this.piles.set(shape, { path, select: selectFrom(path), starts: [], rows: 0 });
    }
    return this.piles.get(shape)!;
  }
}

async function rowsByFile({ connection }: Database, paths: readonly string[]): Promise<Map<string, number>> {
  if (paths.length === 0) return new Map();
  const parts = parquetTable(paths);
  const counted = await connection.runAndReadAll(`SELECT ${SOURCE_FILE.name}, count(*) FROM ${parts} GROUP BY 1`);
  return new Map(counted.getRows().map(([file, rows]) => [String(file), Number(rows)]));
}

export interface StagedBatch {
  readonly landed: Landing;
  /** Those of the files that could join. */
  readonly members: readonly Member[];
}

/** Converts small files to one Parquet file for each partition, in staging. It leaves out any that must land alone. */
export function stageBatch(set: FileSet, name: string, files: readonly UploadedFile[]): Promise<StagedBatch> {
  const { lake, uploads, prefixes, spec } = set;
  return withDuckDb(async (database) => {
    const collector = new Collector(database, spec);
    const joined = await concurrently(files, async ({ file, upload }): Promise<Member[]> => {
      if (upload.bytes > BATCH.fileBytes) return [];
      const path = await uploads.fetch(prefixes.uploads + file, upload, join(database.scratch, randomUUID()));
      const checked = await checkFile(readFileSync(path), await specFor(set, spec, { file, upload }));
      if (!checked || !collector.add(file, checked)) return [];
      const { rows, skippedLines, nullWords, missingColumns, undeclaredColumns } = checked.outcome;
      return [{ file, upload, rows, skippedLines, nullWords, missingColumns, undeclaredColumns }];
    });
    const [id, members] = [randomUUID(), joined.flat()];
    const { folder } = collector;
    const output = await withoutErased(database, spec, erasedPeople(lake, spec), await collector.write(), folder);
    const prefix = `${prefixes.staging}${id}-`;
    const stored = await storeOutput(lake, output, folder, prefix);
    const upload = {
      version: id,
      bytes: sumOf(members, (member) => member.upload.bytes),
      uploadedAt: members.reduce((last, { upload }) => (upload.uploadedAt > last ? upload.uploadedAt : last), ''),
    };
    const converted = {
      ...stored,
      status: 'converted',
      rows: sumOf(members, ({ rows }) => rows),
      skippedLines: sumOf(members, ({ skippedLines = 0 }) => skippedLines),
      rejectedRows: 0,
      faults: [],
      missingColumns: [],
      undeclaredColumns: [],
    } as const;
    const result = resultOf(set, { attempt: { file: name, upload } }, [converted], { id, engine: 'duckdb', spec });
    const whole = (result as { landed: Landing }).landed;
    const landed = await withoutExpired(set, whole);
    await discardExpired(lake, whole, landed);
    if (landed.rows === converted.rows) return { landed, members };

    const rowsIn = ({ parts }: Landing): Promise<Map<string, number>> =>
      rowsByFile(
        database,
        parts.map(({ staged }) => join(folder, staged.slice(prefix.length))),
      );
    const [sifted, kept] = [await rowsIn(whole), await rowsIn(landed)];
    const recounted = members.map((member) => {
      const [notErased, rows] = [sifted.get(member.file) ?? 0, kept.get(member.file) ?? 0];
      return { ...member, rows, erasedRows: member.rows - notErased, expiredRows: notErased - rows };
    });
    return { landed, members: recounted };
  }, READER_SETTINGS);
}
