import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance, DuckDBTypeId as Id, type DuckDBType } from '@duckdb/node-api';
import {
  hiveType,
  isNumeric,
  isScalar,
  duckdbType,
  type ColumnType,
  type PlainKind,
} from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { messageOf } from '../../model/core/errors';
import { quoteName } from '../../model/core/sql-text';
import { cause } from '../../model/files/read-causes';
import type { ReadSpec } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { isOutOfMemory } from '../../runtime/duckdb-limits';
import { inflate } from '../../ingest/formats/bytes';
import { fileChunks } from '../../runtime/local-file';
import type { Output } from './output';
import { selectColumns } from '../../ingest/formats/sql';
import { parquetTable, quotePath } from '../../model/core/duckdb-paths';
import { isUsable, type Findings } from '../../ingest/formats/check';
import { columnFaults, matchHeader } from '../../ingest/formats/column-faults';
import type { JsonPlan } from '../../ingest/formats/plan';
import { distinctNames, UNDECLARED } from '../../ingest/values/column-names';
import { needsConverter } from '../../ingest/values/convert';
import { asRefusal, FileFault } from '../../ingest/values/refusal';
import { loadInBatches } from './load-text';

const KINDS: Partial<Record<Id, PlainKind>> = {
  [Id.BOOLEAN]: 'boolean',
  [Id.TINYINT]: 'int',
  [Id.SMALLINT]: 'int',
  [Id.INTEGER]: 'int',
  [Id.UTINYINT]: 'int',
  [Id.USMALLINT]: 'int',
  [Id.UINTEGER]: 'bigint',
  [Id.BIGINT]: 'bigint',
  [Id.FLOAT]: 'double',
  [Id.DOUBLE]: 'double',
  [Id.DATE]: 'date',
  [Id.TIMESTAMP]: 'timestamp',
  [Id.TIMESTAMP_TZ]: 'timestamp',
  [Id.TIMESTAMP_NS]: 'timestamp',
};

/** The nearest column type. Struct fields keep the file's names. */
export function columnTypeOf(type: DuckDBType): ColumnType {
  switch (type.typeId) {
    case Id.DECIMAL:
      return { kind: 'decimal', precision: type.width, scale: type.scale };
    case Id.UBIGINT:
      return { kind: 'decimal', precision: 20, scale: 0 };
    case Id.LIST:
      return { kind: 'array', element: columnTypeOf(type.valueType) };
    case Id.MAP: {
      const key = columnTypeOf(type.keyType);
      return { kind: 'map', key: isScalar(key) ? key : { kind: 'string' }, value: columnTypeOf(type.valueType) };
    }
    case Id.STRUCT:
      return {
        kind: 'struct',
        fields: type.entryNames.map((name) => ({ name, type: columnTypeOf(type.typeForEntry(name)) })),
      };
    default:
      return { kind: KINDS[type.typeId] ?? 'string' };
  }
}

export interface ParquetField {
  readonly name: string;
  readonly type: DuckDBType;
}

export interface ParquetFile {
  /** What to select from. */
  readonly table: string;
  readonly fields: readonly ParquetField[];
  readonly rows: number;
  /** The position of the first of them in the whole file. */
  readonly firstRow: number;
  /** Before compression. */
  readonly bytes: number;
}

export interface ParquetSource {
  readonly path: string;
  readonly gzip?: boolean;
  /** The first row to read, counted from 0, and the row to stop before. No other row group is touched. */
  readonly rows?: readonly [from: number, to: number];
}

/** Errors of the machine, such as a full disk, are no fault of the file. */
function blameFile(error: unknown): never {
  if (isOutOfMemory(error) || /^Parser|No space left|Could not write|Cannot open/.test(messageOf(error))) throw error;
  throw new FileFault({ cause: cause('parquet') });
}

/** A gzipped file is unpacked into the scratch folder. `close` removes it. */
export async function openParquet(
  { connection, scratch }: Database,
  source: ParquetSource,
): Promise<ParquetFile & { close(): Promise<void> }> {
  const unpacked = join(scratch, randomUUID());
  if (source.gzip) await writeFile(unpacked, inflate(fileChunks(source.path, 1)));
  const path = source.gzip ? unpacked : source.path;
  const whole = parquetTable([path], 'binary_as_string = true');
  const [from = 0, to] = source.rows ?? [];
  const table =
    to === undefined ? whole : `(FROM ${whole} WHERE file_row_number >= ${from} AND file_row_number < ${to})`;
  const codecs = `SELECT compression FROM parquet_metadata(${quotePath(path)}) WHERE compression IN ('LZ4', 'LZO') LIMIT 1`;
  const [codec] = (await connection.runAndReadAll(codecs).catch(blameFile)).getRows();
  if (codec) throw new FileFault({ cause: cause('codec', `${String(codec[0])}, which is deprecated`) });
  const empty = await connection.run(`FROM ${table} LIMIT 0`).catch(blameFile);
  const fields = empty.columnNames().map((name, index) => ({ name, type: empty.columnType(index) }));
  const sizes = `SELECT (SELECT count(*) FROM ${whole}), sum(total_uncompressed_size) FROM parquet_metadata(${quotePath(path)})`;
  const [rows = 0, bytes = 0] = ((await connection.runAndReadAll(sizes).catch(blameFile)).getRows()[0] ?? []).map(
    Number,
  );
  const share = to === undefined ? rows : to - from;
  const size = { rows: share, firstRow: from, bytes: (bytes * share) / Math.max(rows, 1) };
  return { table, fields, ...size, close: () => rm(unpacked, { force: true }) };
}

/** A value as the column's type, and when that would change it. Undefined: only reading it as text can tell. */
function castOf({ name, type: stored }: ParquetField, column: Column): { value: string; changes?: string } | undefined {
  if (needsConverter(column)) return undefined;
  const { type } = column;
  const field = quoteName(name);
  const from = columnTypeOf(stored);
  const hides = /FLOAT|TIMESTAMP_NS/.test(stored.toString());
  if (hiveType(from) === hiveType(type) && !hides) return { value: field };
  if (from.kind === 'int' && (type.kind === 'bigint' || type.kind === 'double')) return { value: field };
  const comparable =
    (isNumeric(from) && isNumeric(type)) || [from, type].every(({ kind }) => kind === 'timestamp' || kind === 'date');
  if (!comparable) return undefined;
  // Through text, so that the float 0.1 is the decimal 0.1.
  const viaText = from.kind === 'double' && type.kind !== 'int' && type.kind !== 'bigint';
  const value = `TRY_CAST(${viaText ? `CAST(${field} AS varchar)` : field} AS ${duckdbType(type)})`;
  const back = from.kind === 'decimal' ? `CAST(${value} AS varchar)` : value;
  return { value, changes: `TRY_CAST(${back} AS ${stored.toString()}) IS DISTINCT FROM ${field}` };
}

function asJson({ name, type }: ParquetField): string {
  const field = quoteName(name);
  if (type.typeId === Id.TIMESTAMP_TZ) return `CAST(${field} AS timestamp)`;
  if (type.typeId !== Id.FLOAT && type.typeId !== Id.DOUBLE) return field;
  const word = `CASE WHEN isnan(${field}) THEN 'NaN' WHEN ${field} > 0 THEN 'Infinity' WHEN ${field} < 0 THEN '-Infinity' END`;
  return `CASE WHEN isfinite(${field}) THEN to_json(CAST(CAST(${field} AS varchar) AS double)) ELSE to_json(${word}) END`;
}

const NOTHING_FOUND = { rows: 0, rejectedRows: 0, skippedLines: 0, nullWords: 0, faults: [], undeclaredFields: [] };

/** Casts in DuckDB where no value changes. Otherwise each row is checked as a line of JSON, which finds the cause. */
async function loadRows(
  database: Database,
  file: ParquetFile,
  plan: JsonPlan,
  spec: ReadSpec,
  output: Output,
): Promise<Findings> {
  const { connection } = database;
  const names = distinctNames(file.fields.map(({ name }) => name));
  const targets = matchHeader(names, spec);
  const found = { found: targets, undeclared: names.filter((_name, position) => targets[position] === UNDECLARED) };
  const missing = spec.columns.filter((_column, index) => !targets.includes(index));
  const [mismatch] = columnFaults(spec, missing, found.undeclared, plan);
  if (mismatch || missing.length === spec.columns.length)
    throw new FileFault(mismatch ?? { cause: cause('noColumns') });
  const fields = spec.columns.map((_column, index) => file.fields[targets.indexOf(index)]);
  const casts = spec.columns.map((column, index) =>
    fields[index] ? castOf(fields[index], column) : { value: 'NULL' },
  );
  const doubts = casts.flatMap((cast, index) => [
    ...(cast?.changes ? [cast.changes] : []),
    ...(spec.columns[index]?.required ? [`${cast?.value} IS NULL`] : []),
  ]);
  const anyRow = async (condition: string): Promise<boolean> =>
    (await connection.runAndReadAll(`SELECT 1 FROM ${file.table} WHERE ${condition} LIMIT 1`).catch(blameFile))
      .currentRowCount > 0;
  const castable = !casts.includes(undefined) && !spec.read?.nullValues?.length;
  if (castable && (doubts.length === 0 || !(await anyRow(doubts.join(' OR '))))) {
    const select = `${selectColumns(spec.columns, (_column, index) => casts[index]?.value)} FROM ${file.table}`;
    const rows = await output.write(select, { length: file.bytes, rows: file.rows }).catch(blameFile);
    return { ...NOTHING_FOUND, rows, ...found };
  }
  const kept = spec.columns.flatMap(({ name }, index) => (fields[index] ? [{ name, field: fields[index] }] : []));
  const entries = kept.map(({ name, field }) => `${quoteName(name)}: ${asJson(field)}`);
  const chunks = linesOf(`SELECT CAST(to_json({${entries.join(', ')}}) AS varchar) FROM ${file.table}`);
  // The keys are the columns' own names now, so no alias or option may claim them.
  const request = {
    plan: { ...plan, keys: kept.map(({ name }) => ({ name })), notation: { ...plan.notation, ignoreColumns: [] } },
    spec: { ...spec, read: {}, columns: spec.columns.map((column) => ({ ...column, aliases: [] })) },
    source: { chunks },
    firstLine: file.firstRow + 1,
    isLarge: true,
  };
  const findings = await loadInBatches(database, request, output);
  // A stream that fails just ends early.
  if (isUsable(findings, spec) && findings.rows + findings.rejectedRows !== file.rows) blameFile('');
  return { ...findings, ...found };
}

export async function loadParquet(
  database: Database,
  source: ParquetSource,
  plan: JsonPlan,
  spec: ReadSpec,
  output: Output,
): Promise<Findings> {
  try {
    const file = await openParquet(database, source);
    return await loadRows(database, file, plan, spec, output).finally(file.close);
  } catch (error) {
    return { ...NOTHING_FOUND, found: [], undeclared: [], fatal: asRefusal(error).faults[0] };
  }
}

/** Streams a query's one column from a database of its own, because the caller's is busy writing. */
async function* linesOf(query: string): AsyncIterable<Buffer> {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1', autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    await connection.run("SET TimeZone = 'UTC'");
    for await (const chunk of await connection.stream(query))
      yield Buffer.from(`${chunk.getColumnValues(0).join('\n')}\n`);
  } catch (error) {
    blameFile(error);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
