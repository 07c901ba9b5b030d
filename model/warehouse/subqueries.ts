import type { Declaration } from '../core/declaration';
import { namedTables } from '../core/named-tables';
import { contentsOf, type WarehouseDeclaration } from './declarations';
import type { WarehouseExport } from './export';
import { SCHEMAS } from './names';
import { REDSHIFT_STRING } from './redshift-text';
import type { WarehouseTable } from './table';

/** The table behind each name in an export's subqueries, or undefined for a name that is no declared table's. */
function subqueryTables(
  { tableColumns, join, where = '' }: WarehouseExport,
  tables: readonly WarehouseTable[],
): (WarehouseTable | undefined)[] {
  return [...tableColumns.map(({ sql }) => sql), ...join.map(({ on }) => on), where]
    .flatMap((sql) => namedTables(sql, REDSHIFT_STRING))
    .map((path) => tables.find(({ name }) => path.join('.') === `${SCHEMAS.tables}.${name}`));
}

/** The tables that an export is known to read. Its subqueries name theirs as text, so those are not in `uses`. */
export function namedBy(exported: WarehouseExport, warehouse: readonly WarehouseDeclaration[]): Declaration[] {
  const named = subqueryTables(exported, contentsOf(warehouse).tables).flatMap((table) => table ?? []);
  return [...new Set([...exported.uses, ...named])];
}

/** The tables that an export may read. Any other name in a subquery, such as a migration's view, may stand for all. */
export function readBy(exported: WarehouseExport, warehouse: readonly WarehouseDeclaration[]): readonly Declaration[] {
  const { tables } = contentsOf(warehouse);
  return subqueryTables(exported, tables).includes(undefined) ? tables : namedBy(exported, warehouse);
}
