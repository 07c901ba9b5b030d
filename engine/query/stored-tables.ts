import { DuckDBTypeId, type DuckDBConnection, type DuckDBType } from '@duckdb/node-api';
import { parquetTable } from '../../model/core/duckdb-paths';
import { listAll, type ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import { localManifestKey, stateKey, type Build, type JobState, type LocalManifest } from '../../model/tables/state';
import { duckdbType, parseType, type ColumnType, type Field } from '../../model/core/column-types';
import { LakewrightError } from '../../model/core/errors';
import { storedNames } from '../../model/core/renames';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { roundedTime } from '../../sql/athena/from-text';
import type { Rows } from '../../sql/athena/scope';
import { declaredType } from '../../sql/athena/types';

const NULL_PARTITION = '__HIVE_DEFAULT_PARTITION__';

/** Apart from DuckDB's `filename`, which has to keep that name for a filter on it to skip files. */
const storedName = (name: string): string => `stored ${name}`;

/** Rows in the declared types. `source` gives a column's SQL. */
export function typedRows(columns: readonly Field[], from: string, source: (name: string) => string): Rows {
  const selected = columns.map(({ name, type }) => {
    const value = `CAST(${source(name)} AS ${duckdbType(type)})`;
    // Athena reads a timestamp to the millisecond.
    return type.kind === 'timestamp' ? roundedTime(value, 3) : value;
  });
  return {
    sql: `SELECT ${selected.join(', ')} ${from}`,
    columns: columns.map(({ name, type }) => ({ name, type: declaredType(type) })),
  };
}

/** A FROM clause over files of the local lake. */
export function readParquet(store: ObjectStore, keys: readonly string[], ...options: string[]): string {
  const paths = keys.map((key) => store.location(key));
  return `FROM ${parquetTable(paths, ...options)}`;
}

/** The file of each period of a derived or keyed table's build. */
export async function buildFiles(
  store: ObjectStore,
  table: { readonly name: string },
  build: string,
): Promise<LocalManifest['files']> {
  return (await readVersioned<LocalManifest>(store, localManifestKey(table, build)))?.value.files ?? {};
}

/** The build of a derived or keyed table that readers see, and its rows. */
export async function liveBuild(
  store: ObjectStore,
  table: { readonly name: string },
): Promise<{ build: Build; rows: Rows } | undefined> {
  const build = (await readVersioned<JobState>(store, stateKey(table.name)))?.value.live;
  if (!build) return undefined;
  const keys = Object.values(await buildFiles(store, table, build.id));
  const rows = keys.length > 0 ? typedRows(build.columns, readParquet(store, keys), quoteName) : noRows(build.columns);
  return { build, rows };
}

const noRows = (columns: readonly Field[]): Rows => typedRows(columns, 'WHERE false', () => 'NULL');

/** The same for a table, whose rows also have the `path` of their file. `keys` are below the table's prefix. */
function tableRows(
  columns: readonly Field[],
  from: string,
  source: (name: string) => string,
  path: string,
  keys: readonly string[],
): Rows {
  const partitions = [...new Set(keys.flatMap((key) => /^.*=[^/]*(?=\/)/.exec(key) ?? []))].sort();
  const sqlWithPath = typedRows(columns, `, CAST(${path} AS VARCHAR) ${from}`, source).sql;
  return { ...typedRows(columns, from, source), files: { sqlWithPath, partitions } };
}

/** The Parquet files under a prefix, read as Athena reads them. Without `declared`, they bring their own columns.
 * @param firstPartition the first `dt` that is projected. */
export async function storedTable(
  connection: DuckDBConnection,
  store: ObjectStore,
  prefix: string,
  declared?: readonly Field[],
  firstPartition = '',
): Promise<Rows | undefined> {
  // Athena skips what starts with a dot or an underscore.
  const keys = (await listAll(store, prefix))
    .map(({ key }) => key)
    .filter((key) => !/\/[._]/.test(key.slice(prefix.length - 1)))
    .filter((key) => (/^dt=([^/]*)/.exec(key.slice(prefix.length))?.[1] ?? firstPartition) >= firstPartition);
  if (keys.length === 0) return declared && tableRows(declared, 'WHERE false', () => 'NULL', 'NULL', []);

  const read = (options: string): string => readParquet(store, keys, options);
  const columns = declared ?? (await columnsIn(connection, read('union_by_name = true')));
  const partitions = new Set(keys.flatMap((key) => key.slice(prefix.length).match(/[^/=]+(?==[^/]*\/)/g) ?? []));
  // A filter is set up anew for each file, so every function in it counts.
  const isEncoded = keys.some((key) => key.includes('%') || key.includes(NULL_PARTITION));
  // With a schema, each file is matched to it by name when it is opened, and a filter on partitions opens fewer.
  const namesOf = new Map(columns.map((column) => [column.name, storedNames(column)]));
  const stored = columns.flatMap((column) => storedNames(column).map((name) => ({ name, type: column.type })));
  const schema = stored.map(({ name, type }) => {
    return `${quoteText(name)}: {name: ${quoteText(storedName(name))}, type: ${quoteText(duckdbType(type))}, default_value: NULL}`;
  });
  const source = (name: string): string => {
    // A file from before a rename holds the values under a former name.
    const places = (namesOf.get(name) ?? []).map((each) => quoteName(storedName(each)));
    if (!partitions.has(name)) return places.length === 1 ? places.join() : `coalesce(${places.join(', ')})`;
    const value = `regexp_extract(filename, '.*[/\\\\]${name}=([^/\\\\]*)', 1)`;
    return isEncoded ? `nullif(url_decode(${value}), '${NULL_PARTITION}')` : value;
  };
  const from = read(`filename = true, schema = MAP {${schema.join(', ')}}`);
  return tableRows(
    columns,
    from,
    source,
    'filename',
    keys.map((key) => key.slice(prefix.length)),
  );
}

async function columnsIn(connection: DuckDBConnection, from: string): Promise<Field[]> {
  const empty = await connection.run(`${from} LIMIT 0`);
  return empty
    .columnNames()
    .map((name, index) => ({ name: name.toLowerCase(), type: columnType(empty.columnType(index)) }));
}

function columnType(type: DuckDBType): ColumnType {
  switch (type.typeId) {
    case DuckDBTypeId.INTEGER:
      return { kind: 'int' };
    case DuckDBTypeId.VARCHAR:
      return { kind: 'string' };
    case DuckDBTypeId.LIST:
      return { kind: 'array', element: columnType(type.valueType) };
    case DuckDBTypeId.MAP:
      return { kind: 'map', key: columnType(type.keyType), value: columnType(type.valueType) } as ColumnType;
    case DuckDBTypeId.STRUCT:
      return {
        kind: 'struct',
        fields: type.entryTypes.map((each, at) => ({ name: String(type.entryNames[at]), type: columnType(each) })),
      };
  }
  try {
    return parseType(type.toString());
  } catch {
    throw new LakewrightError(`A file in the lake holds the type ${type.toString()}, which Lakewright does not write.`);
  }
}
