import { isScalar } from '../core/column-types';
import { readColumns, type Column } from '../core/columns';
import { declared, faultsOf, type Table } from '../core/declaration';
import type { Faults } from '../core/faults';
import type { Row, TypeName } from '../core/row-types';
import { description, isRecord, list, listOf, matching, record, text } from '../core/rules';
import { quoteName } from '../core/sql-text';
import { repeated, suggest } from '../core/text';
import { FOLDER_COLUMN, isSystemColumn } from './column-names';
import { expressionFault } from './redshift-text';
import type { WarehouseTable } from './table';

export interface ExportColumnOptions {
  /** The column's type in the lake. */
  readonly type: TypeName;
  /** A Redshift expression, which is cast to `type`. @default the table's column of the same name */
  readonly sql?: string;
  /** Shown in the Glue catalog. @default none */
  readonly comment?: string;
}

export type ExportColumnsInput = Readonly<Record<string, TypeName | ExportColumnOptions>>;

/** A left join. Each load of the joined table rewrites the whole export. */
export interface JoinOptions {
  readonly table: WarehouseTable;
  /** @default the table's name */
  readonly as?: string;
  /** The join's condition, in Redshift's SQL. */
  readonly on: string;
}

export interface ExportOptions<C extends ExportColumnsInput> {
  /** The warehouse table that it selects from. */
  readonly from: WarehouseTable;
  /** Other warehouse tables to join to it. @default none */
  readonly join?: readonly JoinOptions[];
  /** A Redshift condition. @default every row */
  readonly where?: string;
  /** Each is a type, or an object with a type and the SQL that computes it. */
  readonly columns: C;
  /** Columns of the export, among them `partitionBy`. The others must be aggregates. @default no grouping */
  readonly groupBy?: readonly (keyof C & string)[];
  /** A date, integer or text column of the export. @default one folder, rewritten whole */
  readonly partitionBy?: keyof C & string;
  /** Shown in the Glue catalog. @default none */
  readonly description?: string;
}

export interface ExportColumn extends Column {
  readonly sql: string;
}

export interface WarehouseExport<R = unknown> extends Table<R, 'export'> {
  readonly from: WarehouseTable;
  readonly join: readonly Required<JoinOptions>[];
  readonly where?: string;
  /** The partition column is last, and is stored in folder names alone. */
  readonly tableColumns: readonly ExportColumn[];
  readonly groupBy?: readonly string[];
  readonly partitionBy?: string;
  readonly description?: string;
}

const PARTITION_KINDS = ['date', 'int', 'bigint', 'string'];
const sqlText = text(20_000);

/**
 * Declares a query of the warehouse whose result is kept in the lake, as a Parquet table.
 *
 * @example
 * const largeInvoices = warehouseExport('large_invoices', {
 *   from: warehouseTable('invoices', { from: invoices }),
 *   where: 'total > 1000',
 *   columns: { number: 'string', total: 'decimal(12,2)' },
 * });
 */
export function warehouseExport<const C extends ExportColumnsInput>(
  name: string,
  options: ExportOptions<C>,
): WarehouseExport<Row<C>> {
  const faults = faultsOf('export', name);
  const rules = {
    from: declared<WarehouseTable>('warehouse-table'),
    join: list,
    where: sqlText,
    columns: record,
    groupBy: listOf(text()),
    partitionBy: text(),
    description,
  };
  const resolved = faults.options('', options, rules, ['from', 'columns']);
  const { from } = resolved;
  const columns = resolved.columns ? readExportColumns(faults, resolved.columns, from) : [];
  const join = (resolved.join ?? []).flatMap((each, index) => readJoin(faults, `join[${index}]`, each));
  for (const twice of repeated([from?.name, ...join.map((each) => each.as)])) {
    faults.add(`two tables go by the name "${twice}". Give the joined one another with "as".`);
  }

  function find(path: string, given: string): ExportColumn | undefined {
    const column = columns.find((each) => each.name === given.toLowerCase());
    const known = columns.map((each) => each.name);
    if (!column) faults.add(`${path} is "${given}", which is not a column. ${suggest(given, known, 'Columns')}`);
    return column;
  }
  const groupBy = resolved.groupBy?.flatMap((each, index) => find(`groupBy[${index}]`, each)?.name ?? []);
  const partition = resolved.partitionBy === undefined ? undefined : find('partitionBy', resolved.partitionBy);
  if (partition) checkPartition(faults, partition, columns, groupBy);

  return {
    kind: 'export',
    name,
    from: from as WarehouseTable,
    join,
    where: resolved.where && checked(faults, 'where', resolved.where),
    tableColumns: [...columns.filter((column) => column !== partition), ...(partition ? [partition] : [])],
    groupBy,
    partitionBy: partition?.name,
    description: resolved.description,
    uses: [...new Set([...(from ? [from] : []), ...join.map(({ table }) => table)])],
    faults: faults.found,
  };
}

function checked(faults: Faults, path: string, sql: string): string {
  const fault = expressionFault(sql);
  if (fault) faults.add(`${path} ${fault}`);
  return sql;
}

function readExportColumns(faults: Faults, input: Record<string, unknown>, from?: WarehouseTable): ExportColumn[] {
  const entries = Object.entries(input).map(([name, given]) => {
    const rules = { type: text(), sql: sqlText, comment: description };
    const options = isRecord(given) ? given : { type: given };
    const { sql, type = 'string', comment } = faults.options(`columns.${name}`, options, rules, ['type']);
    return { name, sql, plain: { type, comment } };
  });
  const columns = readColumns(faults, Object.fromEntries(entries.map(({ name, plain }) => [name, plain])));
  const sources = from?.columns.map(({ name }) => name) ?? [];
  return columns.map((column, index) => {
    const path = `columns.${column.name}`;
    const sql = entries[index]?.sql;
    if (column.name === FOLDER_COLUMN) faults.add(`${path} has a name that Lakewright uses. Rename it.`);
    if (isSystemColumn(column.name)) {
      faults.add(`${path} has the name of a system column of Redshift. Rename it, as to "${column.name}_value".`);
    }
    if (!isScalar(column.type)) faults.add(`${path} is nested. Export its fields as plain columns.`);
    if (sql) return { ...column, sql: checked(faults, `${path}.sql`, sql) };
    if (from && !sources.includes(column.name)) {
      faults.add(
        `${path} has no sql, and is not a column of "${from.name}". ${suggest(column.name, sources, 'Columns')}`,
      );
    }
    return { ...column, sql: `${quoteName(String(from?.name))}.${quoteName(column.name)}` };
  });
}

function readJoin(faults: Faults, path: string, input: unknown): Required<JoinOptions>[] {
  const rules = {
    table: declared<WarehouseTable>('warehouse-table'),
    as: matching(/^[a-z_][a-z0-9_]{0,62}$/, 'lower-case letters, digits and underscores'),
    on: sqlText,
  };
  const { table, as, on } = faults.options(path, input, rules, ['table', 'on']);
  return table && on ? [{ table, as: as ?? table.name, on: checked(faults, `${path}.on`, on) }] : [];
}

function checkPartition(faults: Faults, { name, type }: Column, columns: readonly Column[], groupBy?: string[]): void {
  if (!PARTITION_KINDS.includes(type.kind)) {
    faults.add(`partitionBy is "${name}", which has the type ${type.kind}. Use a date, int, bigint or string column.`);
  }
  if (columns.length === 1) faults.add(`partitionBy is "${name}", the only column. A Parquet file needs one more.`);
  if (groupBy && !groupBy.includes(name)) faults.add(`groupBy leaves out the partition column. Add "${name}".`);
}
