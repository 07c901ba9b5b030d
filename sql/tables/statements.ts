import { hiveType, trinoType, type Field } from '../../model/core/column-types';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { buildName, currentName, DELETED, landedName, PERIOD, REST, WIPE } from '../../model/tables/names';
import type { DerivedSpec, JobSpec, TableSpec } from '../../model/tables/spec';
import type { Build, Merge, Statement } from '../../model/tables/state';
import { castList } from '../../model/views/view';
import { nameList, textList } from './select';

const textColumn = (name: string): Field => ({ name, type: { kind: 'string' } });

/** The columns of a job's Iceberg table. */
export function storedColumns(job: JobSpec): Field[] {
  if (job.kind !== 'keyed-table') return [...job.columns, textColumn(PERIOD)];
  const orders = job.large.map(({ order }) => textColumn(order));
  return [...job.columns, ...job.carried, ...orders, { name: DELETED, type: { kind: 'boolean' } }, textColumn(PERIOD)];
}

export const insertion = (columns: readonly Field[]): string =>
  `INSERT (${nameList(columns)}) VALUES (${nameList(columns, 's.')})`;

/** Replaces the rows of some periods in one commit, also where `rows` has none for a period. */
export function replacement({ id, columns }: Build, periods: readonly string[], rows: string): Merge {
  const orders = columns.map(({ name, type }) => (name === PERIOD ? PERIOD : `CAST(NULL AS ${trinoType(type)})`));
  const source = `SELECT false AS ${WIPE}, ${nameList(columns)} FROM (${rows})
UNION ALL SELECT true, ${orders.join(', ')} FROM (VALUES ${textList(periods)}) AS emptied (${PERIOD})`;
  // Without the list of periods in ON, Athena would scan the whole table.
  const clauses = `ON s.${WIPE} AND t.${PERIOD} = s.${PERIOD} AND t.${PERIOD} IN (${textList(periods)})
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND NOT s.${WIPE} THEN ${insertion(columns)}`;
  return { kind: 'merge', build: id, columns, periods, keepsRows: false, source, clauses };
}

export function mergeSql(table: string, { source, clauses }: Pick<Merge, 'source' | 'clauses'>): string {
  return `MERGE INTO ${quoteName(table)} t USING (\n${source}\n) s\n${clauses}`;
}

/** @param location where the build's files go, as an `s3://` URL. */
export function athenaText(job: JobSpec, statement: Statement, location: string): string {
  const table = buildName(job, statement.build);
  switch (statement.kind) {
    case 'create': {
      // Athena's DDL takes Hive's types and quotes, and its other statements take Trino's.
      const columns = statement.columns.map(({ name, type }) => `\`${name}\` ${hiveType(type)}`);
      // By default, compaction leaves a file that only one commit has deleted from.
      return `CREATE TABLE IF NOT EXISTS ${table} (${columns.join(', ')})
PARTITIONED BY (${PERIOD})
LOCATION ${quoteText(location.replace(/\/$/, ''))}
TBLPROPERTIES ('table_type'='ICEBERG', 'format'='parquet', 'optimize_rewrite_delete_file_threshold'='1')`;
    }
    case 'merge':
      return mergeSql(table, statement);
    case 'select':
      return statement.sql;
    case 'optimize':
      return `OPTIMIZE ${table} REWRITE DATA USING BIN_PACK`;
    case 'vacuum':
      return `VACUUM ${table}`;
  }
}

/** The view under a compacted stream's deduplicated view. Until a build of this definition is whole, it has no part. */
export function compactedView(copy: DerivedSpec, build?: Build): { sql: string; columns: readonly Field[] } {
  const { columns } = copy;
  const landed = `SELECT ${castList(columns)} FROM ${quoteName(landedName(copy))}`;
  if (build?.definition !== copy.definition || !build.copiedUpTo) return { sql: landed, columns };
  const last = quoteText(build.copiedUpTo);
  // The period is the row's dt, and a filter on it skips Iceberg's partitions.
  const copied = columns.map((column) =>
    column.name === PARTITION_KEY ? `${PERIOD} AS ${PARTITION_KEY}` : castList([column]),
  );
  const sql = `SELECT ${copied.join(', ')} FROM ${quoteName(buildName(copy, build.id))} WHERE ${PERIOD} <= ${last}
UNION ALL ${landed} WHERE ${PARTITION_KEY} > ${last}`;
  return { sql, columns };
}

/** A WHERE clause, if the build needs one. It hides a keyed table's deletes and its expired changes. */
export const visibleRows = ({ columns }: Build): string =>
  columns.some(({ name }) => name === DELETED) ? ` WHERE NOT ${DELETED} AND ${PERIOD} = ${quoteText(REST)}` : '';

/** The view that has a table's name. */
export function declaredView(table: Pick<TableSpec, 'name' | 'columns'>): string {
  return `SELECT ${castList(table.columns)} FROM ${quoteName(currentName(table))}`;
}

/**
 * The view between a table's own view and its build. It has the build's columns, and null for those that are declared
 * and not built yet, so the table's own view works before, during and after an apply.
 */
export function currentView(
  table: Pick<TableSpec, 'name' | 'columns'>,
  build?: Build,
): { sql: string; columns: Field[] } {
  const stored = build?.columns ?? [];
  const unbuilt = [...table.columns, textColumn(PERIOD)].filter(
    ({ name }) => !stored.some((each) => each.name === name),
  );
  const selected = [
    // Iceberg keeps microseconds, and a view that declares a plain timestamp is stale without the cast.
    ...(stored.length > 0 ? [castList(stored)] : []),
    ...unbuilt.map(({ name, type }) => `CAST(NULL AS ${trinoType(type)}) AS ${quoteName(name)}`),
  ];
  const from = build ? `FROM ${quoteName(buildName(table, build.id))}${visibleRows(build)}` : 'WHERE false';
  return { sql: `SELECT ${selected.join(', ')} ${from}`, columns: [...stored, ...unbuilt] };
}
