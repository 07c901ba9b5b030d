import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Column } from '../../model/core/columns';
import { LakewrightError } from '../../model/core/errors';
import { quoteName } from '../../model/core/sql-text';
import { withFlagNames } from '../../model/files/read-options';
import { describeConversion, describeRefusal, type ReadSpec, type Refused } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { borrowedChunks, readHead, type OnProgress } from '../../runtime/local-file';
import { checkRows } from '../../ingest/formats/check';
import { columnFinder } from '../../ingest/values/column-names';
import { convertFile, isReadableInPlace, LARGE_FILE_BYTES } from './convert';
import { inferFile, type InferOptions } from './infer';
import { conclude } from '../../ingest/formats/conclude';
import { selectInPlace } from './load-text';
import { openParquet } from './parquet';
import { withSheet, type SheetFile } from './workbook';
import { isWorkbook } from '../../ingest/formats/head';
import { planRead, storedAs } from '../../ingest/formats/plan';
import { columnsOf, type Schema } from '../../ingest/infer/schema';
import { selectColumns } from '../../ingest/formats/sql';
import { parquetTable } from '../../model/core/duckdb-paths';

/** A query that reads the file where it is, if DuckDB can do that without changing a value. */
async function queryInPlace(
  database: Database,
  path: string,
  spec: ReadSpec,
  onProgress: OnProgress,
): Promise<string | undefined> {
  const { head, size } = await readHead(path);
  const plan = planRead(head, size, spec);
  if (plan.status === 'refused') return undefined;
  if (plan.format === 'parquet') {
    const { table, fields } = await openParquet(database, { path, gzip: plan.gzip });
    const find = columnFinder(spec.columns);
    const list = fields.flatMap(({ name }) => {
      const column = spec.columns[find(name) ?? -1];
      return column ? [`${quoteName(name)} AS ${quoteName(column.name)}`] : [];
    });
    return `SELECT ${list.join(', ')} FROM ${table}`;
  }
  if (size < LARGE_FILE_BYTES || !isReadableInPlace(plan, storedAs(plan))) return undefined;
  const request = { plan, spec, source: { chunks: borrowedChunks(path, size, onProgress) }, isLarge: true };
  const select = selectInPlace(request, path);
  // DuckDB minds a header or an empty line that ends otherwise than the rows do. It counts them while they are checked.
  const counted = database.connection.runAndReadAll(`SELECT count(*) FROM (${select})`).catch(() => undefined);
  try {
    const findings = await checkRows(request, (block) => block?.untouched === true);
    const outcome = findings && conclude(plan, spec, [findings]);
    return outcome?.status === 'checked' && Number((await counted)?.value(0, 0)) === outcome.rows ? select : undefined;
  } finally {
    database.connection.interrupt();
    await counted;
  }
}

interface OpenedFile {
  readonly columns: Column[];
  readonly notes: string[];
}

const refusal = (name: string, refused: Refused): Error =>
  new LakewrightError(withFlagNames(describeRefusal(name, refused)));

/** Makes a local file the view `table`, with inferred types. A file that would be refused throws. */
export async function openFile(
  database: Database,
  path: string,
  table: string,
  { read, onProgress, name = path, schema }: InferOptions & Partial<Pick<ViewSource, 'name' | 'schema'>> = {},
): Promise<OpenedFile> {
  const { head, size } = await readHead(path);
  const source = { path, read, onProgress };
  if (!isWorkbook(head, size)) return createView(database, table, { ...source, name, schema });
  const open = (sheet: SheetFile): Promise<OpenedFile> =>
    createView(database, table, { ...sheet, name, isTemporary: true });
  const opened = await withSheet(source, open, database.scratch);
  if ('faults' in opened) throw refusal(name, opened);
  return opened;
}

interface ViewSource extends InferOptions {
  readonly path: string;
  readonly name: string;
  /** What `inferFile` gives, if that is known already. */
  readonly schema?: Schema | Refused;
  /** The file will be gone when the view is read. */
  readonly isTemporary?: boolean;
}

async function createView(
  database: Database,
  table: string,
  { path, read, onProgress, name, isTemporary, schema }: ViewSource,
): Promise<OpenedFile> {
  schema ??= await inferFile(path, { read, database, onProgress: (done) => onProgress?.(done / 2) });
  if (schema.status === 'refused') throw refusal(name, schema);
  const columns = columnsOf(schema, []);
  if (columns.length === 0) throw new LakewrightError(`${name} is empty, so it has no columns to query.`);
  const spec = { columns, read };
  const secondHalf: OnProgress = (done) => onProgress?.((1 + done) / 2);

  let select = isTemporary ? undefined : await queryInPlace(database, path, spec, secondHalf);
  let skipped: string[] = [];
  if (!select) {
    const outputFolder = join(database.scratch, randomUUID());
    const converted = await convertFile(database, { path, spec, outputFolder, onProgress: secondHalf });
    if (converted.status === 'refused') throw refusal(name, converted);
    skipped = describeConversion(name, { ...converted, nullWords: 0, undeclaredColumns: [] });
    const parts = converted.parts.map((part) => join(outputFolder, part.path));
    const ordered = parts.sort((a, b) => a.length - b.length);
    select =
      ordered.length > 0 ? `FROM ${parquetTable(ordered)}` : `${selectColumns(columns, () => undefined)} WHERE false`;
  }
  await database.connection.run(`CREATE OR REPLACE VIEW ${quoteName(table)} AS ${select}`);
  return { columns, notes: [...schema.notes.map(withFlagNames), ...skipped] };
}
