import { quoteName } from '../../model/core/sql-text';
import type { Deployment } from '../../model/platform/deployment';
import { findRelation, typesOnly } from '../../sql/athena/catalog';
import { relationsOf } from '../../sql/athena/declared-relations';
import { compile } from '../../sql/athena/compile';
import { SqlError } from '../../sql/athena/errors';
import { parseStatement } from '../../sql/athena/parse-query';
import type { Catalog } from '../../sql/athena/scope';
import { tokenize } from '../../sql/athena/tokens';
import { hasUnnamedFields, isNested, type Type } from '../../sql/athena/types';

/**
 * Athena writes an array as `[a, b]`, which cannot be read back. So where the result has arrays, maps or rows, this
 * asks for them as JSON. Any other statement, and one that only Athena understands, is sent as it is.
 */
export function athenaStatement(sql: string, { platform, names }: Deployment): string {
  const relations = relationsOf(platform.declarations);
  try {
    return withNestedAsJson(
      sql,
      typesOnly((path) => findRelation(relations, [names.database], path)),
    );
  } catch (error) {
    if (error instanceof SqlError || error instanceof RangeError) return sql;
    throw error;
  }
}

/** Makes a row without names an array, as the local lake prints it. Anything else stays as it is. */
function printable(sql: string, type: Type, depth = 0): string {
  const [key, item] = [`k${depth}`, `e${depth}`];
  const inner = (of: string, innerType: Type): string => printable(of, innerType, depth + 1);
  const unlessSame = (changed: string, whole: (changed: string) => string): string =>
    changed === item ? sql : whole(changed);
  if (type.kind === 'uuid') return `CAST(${sql} AS varchar)`;
  if (type.kind === 'array')
    return unlessSame(inner(item, type.element), (each) => `transform(${sql}, ${item} -> ${each})`);
  if (type.kind === 'map')
    return unlessSame(inner(item, type.value), (each) => `transform_values(${sql}, (${key}, ${item}) -> ${each})`);
  if (type.kind !== 'row') return sql;
  const fields = type.fields.map((field, index) => inner(`${sql}[${index + 1}]`, field.type));
  const asJson = fields.map((field) => `CAST(${field} AS json)`).join(', ');
  if (hasUnnamedFields(type)) return `IF(${sql} IS NOT NULL, ARRAY[${asJson}])`;
  if (fields.every((field, index) => field === `${sql}[${index + 1}]`)) return sql;
  const named = type.fields.map(({ name = '' }) => `${quoteName(name)} json`).join(', ');
  return `IF(${sql} IS NOT NULL, CAST(ROW(${asJson}) AS row(${named})))`;
}

function withNestedAsJson(sql: string, catalog: Catalog): string {
  const { query } = parseStatement(sql);
  const { columns, sortColumns = [] } = compile(query, catalog);
  if (!columns.some(({ type }) => isNested(type))) return sql;

  // Athena drops the order of a subquery. It is repeated outside, with any key that is not selected carried along.
  const carried: string[] = [];
  const order = query.order.map(({ start, end, direction }, index) => {
    const column = sortColumns[index] ?? -1;
    return `result.c${column >= 0 ? column : columns.length + carried.push(sql.slice(start, end)) - 1} ${direction}`;
  });
  if (carried.length > 0 && query.body.kind !== 'select') return sql;
  const end = tokenize(sql).findLast(({ kind, text }) => kind !== 'end' && (kind !== 'symbol' || text !== ';'))?.end;
  const cut = query.body.kind === 'select' ? query.body.itemsEnd : 0;
  const inner = [sql.slice(0, cut), ...carried].join(', ') + sql.slice(cut, end);

  const selected = columns.map(({ name, type }, index) => {
    const value = isNested(type) ? `CAST(${printable(`c${index}`, type)} AS json)` : `c${index}`;
    return `${value} AS ${quoteName(name ?? `_col${index}`)}`;
  });
  const all = [...columns, ...carried].map((_, index) => `c${index}`);
  const sorted = order.length > 0 ? ` ORDER BY ${order.join(', ')}` : '';
  return `SELECT ${selected.join(', ')} FROM (${inner}) AS result (${all.join(', ')})${sorted}`;
}
