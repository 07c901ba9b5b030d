import type { Field } from '../core/column-types';
import { digestOf } from '../core/digest';
import type { Layout } from '../core/layout';
import { prefixesOf, type Prefixes } from '../files/file-keys';
import { lacksSourceLine, SOURCE_LINE } from '../files/row-numbers';
import { contentsOf, type WarehouseDeclaration } from './declarations';
import type { WarehouseExport } from './export';
import type { Migration } from './migration';
import { warehousePaths, type WarehousePaths } from './names';
import { readBy } from './subqueries';
import type { WarehouseTable } from './table';

export interface TableSpec extends Pick<WarehouseTable, 'name' | 'columns' | 'distribution' | 'sortKey' | 'merge'> {
  /** Of its dataset. */
  readonly prefixes: Prefixes;
}

/** The table that keeps every row of a merged one, with its place in its file. */
export function historySpec(table: TableSpec): TableSpec {
  const line = lacksSourceLine(table.columns) ? [{ name: SOURCE_LINE.name, type: SOURCE_LINE.type }] : [];
  return { ...table, columns: [...table.columns, ...line], distribution: 'auto', sortKey: [] };
}

export interface ExportSpec extends Pick<WarehouseExport, 'name' | 'where' | 'groupBy' | 'partitionBy'> {
  readonly from: string;
  readonly join: readonly { readonly table: string; readonly as: string; readonly on: string }[];
  readonly columns: readonly (Field & { readonly sql: string })[];
  readonly prefix: string;
  /** Every table that it may read. */
  readonly reads: readonly string[];
  /** Changes with anything but a load that could change the export's files. */
  readonly definition: string;
}

export type MigrationSpec = Pick<Migration, 'name' | 'version' | 'statements' | 'transaction' | 'local'>;

/** What the setup and the loader need to know, as plain JSON. */
export interface WarehouseSpec {
  readonly tables: readonly TableSpec[];
  readonly exports: readonly ExportSpec[];
  readonly migrations: readonly MigrationSpec[];
  readonly paths: WarehousePaths;
}

export function digest(value: unknown): string {
  return digestOf(JSON.stringify(value), 32);
}

export function warehouseSpec(declarations: readonly WarehouseDeclaration[], layout: Layout): WarehouseSpec {
  const { tables, exports, migrations } = contentsOf(declarations);
  return {
    tables: tables.map(({ name, from, columns, distribution, sortKey, merge }) => ({
      name,
      prefixes: prefixesOf(layout, from),
      columns,
      distribution,
      sortKey,
      merge,
    })),
    exports: exports.map((each) => exportSpec(each, layout, declarations)),
    migrations: migrations.map(({ name, version, statements, transaction, local }) => ({
      name,
      version,
      statements,
      transaction,
      local,
    })),
    paths: warehousePaths(layout),
  };
}

function exportSpec(
  declaration: WarehouseExport,
  layout: Layout,
  warehouse: readonly WarehouseDeclaration[],
): ExportSpec {
  const { name, from, join, where, tableColumns, groupBy, partitionBy } = declaration;
  const query = {
    name,
    from: from.name,
    join: join.map(({ table, as, on }) => ({ table: table.name, as, on })),
    where,
    columns: tableColumns.map((column) => ({ name: column.name, type: column.type, sql: column.sql })),
    groupBy,
    partitionBy,
    prefix: layout.table(declaration),
  };
  // A migration may have changed any row.
  const definition = digest([query, contentsOf(warehouse).migrations.map(({ version }) => version)]);
  return { ...query, reads: readBy(declaration, warehouse).map((table) => table.name), definition };
}
