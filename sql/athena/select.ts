import { refuse } from './errors';
import { compileExpression, compileFilter } from './expressions';
import { instant } from './functions/dates';
import { compileRelation } from './relations';
import { sameName, Scope, Usage, type Field, type Rows } from './scope';
import type { Expression, Grouping, Select, SelectItem, SortKey } from './syntax';
import { fieldsOf } from './values';

export interface SortedRows extends Rows {
  /** For each key of ORDER BY, the index of the column that it is, or -1. */
  readonly sortColumns?: readonly number[];
}

export function compileSelect(select: Select, order: readonly SortKey[], outer: Scope): SortedRows {
  const source = select.from && compileRelation(select.from, outer);
  const scopeWith = (usage: Usage): Scope => new Scope(outer.context, source?.fields, outer, usage);
  const input = scopeWith(new Usage());
  const where = select.where && compileFilter(select.where, input);
  if (input.usage.aggregates > 0) refuse('WHERE cannot hold an aggregate. Use HAVING.', select.where?.at);

  const usage = new Usage(select.windows);
  const groups = select.groups.map((grouping) => compileGrouping(grouping, select.items, input, usage.keys));
  const scope = scopeWith(usage);
  const columns = select.items.flatMap((item) => compileItem(item, scope));
  const having = select.having && compileFilter(select.having, scope);
  const sort = compileOrder(order, columns, scope);

  const [loose] = usage.loose;
  if (loose && (groups.length > 0 || usage.aggregates > 0 || having)) {
    refuse(`"${loose.name}" must be in GROUP BY, or inside an aggregate.`, loose.at);
  }
  if (select.distinct && sort.sortColumns.includes(-1)) {
    refuse('With SELECT DISTINCT, ORDER BY can only use what is selected.', order[sort.sortColumns.indexOf(-1)]?.start);
  }
  const clauses = [
    `SELECT ${select.distinct ? 'DISTINCT ' : ''}${columns.map(({ sql }, index) => `${sql} AS o${index}`).join(', ')}`,
    source && `FROM ${source.sql}`,
    where && `WHERE ${where}`,
    groups.length > 0 && `GROUP BY ${groups.join(', ')}`,
    having && `HAVING ${having}`,
    sort.sql,
  ];
  return { sql: clauses.filter(Boolean).join(' '), columns, sortColumns: sort.sortColumns };
}

/** Only a name, with or without dots, gives its column a name. */
function ownName(expression: Expression): string | undefined {
  if (expression.kind === 'field') return ownName(expression.of) && expression.name;
  return expression.kind === 'column' ? expression.name : undefined;
}

function compileItem(item: SelectItem, scope: Scope): Field[] {
  if (item.kind === 'one') {
    const { expression, alias } = item;
    const { sql, type } = compileExpression(expression, scope);
    return [{ sql, type, name: alias ?? ownName(expression) }];
  }
  const { of, at } = item;
  const table = of && ownName(of);
  const fields = scope.fields.filter((field) => !field.isHidden && (!of || (table && sameName(field.table, table))));
  for (const { sql, name = '*' } of fields) if (!scope.usage.keys.has(sql)) scope.usage.loose.push({ name, at });
  const all = fields.length > 0 || !of || of.kind === 'column' ? fields : fieldsOf(compileExpression(of, scope));
  if (all.length === 0) refuse('"*" has nothing to select here.', at);
  return all.map(({ sql, type, name }) => ({ sql, type, name }));
}

/** The index of the column that a bare number stands for. */
function ordinal(expression: Expression, columns: number): number | undefined {
  if (expression.kind !== 'literal' || expression.form !== 'number' || !/^\d+$/.test(expression.text)) return undefined;
  const position = Number(expression.text);
  if (position < 1 || position > columns) refuse(`The query has no column ${position}.`, expression.at);
  return position - 1;
}

function compileGrouping(
  { form, sets }: Grouping,
  items: readonly SelectItem[],
  input: Scope,
  keys: Set<string>,
): string {
  const key = (expression: Expression): string => {
    const index = ordinal(expression, Infinity);
    const isAlias = (item: SelectItem): boolean =>
      item.kind === 'one' && expression.kind === 'column' && sameName(item.alias, expression.name);
    const aliased = items.findIndex(isAlias);
    if (aliased >= 0 && !input.fields.some(({ name }) => isAlias({ kind: 'one', expression, alias: name }))) {
      refuse(`Athena does not take an alias in GROUP BY. Write its position, ${aliased + 1}.`, expression.at);
    }
    const { sql } =
      index === undefined
        ? compileExpression(expression, input)
        : (selected(items, index, input) ?? refuse(`The query has no column ${index + 1}.`, expression.at));
    keys.add(sql);
    return sql;
  };
  const lists = sets.map((set) => set.map(key).join(', '));
  if (form === 'plain') return lists.join() || '()';
  return `${form.toUpperCase()} (${lists.map((list) => `(${list})`).join(', ')})`;
}

function selected(items: readonly SelectItem[], index: number, input: Scope): Field | undefined {
  const fields: Field[] = [];
  for (const item of items) if (fields.length <= index) fields.push(...compileItem(item, input));
  return fields[index];
}

export function compileOrder(
  order: readonly SortKey[],
  columns: readonly Field[],
  scope: Scope,
): { sql: string; sortColumns: number[] } {
  const keys = order.map(({ expression, direction }) => {
    const position = ordinal(expression, columns.length);
    const key =
      position === undefined ? compileExpression(expression, scope.shadowed(columns)) : (columns[position] as Field);
    const column = position ?? columns.findIndex(({ sql }) => sql === key.sql);
    return { column, sql: `${column < 0 || key.type.kind === 'zoned' ? instant(key) : column + 1} ${direction}` };
  });
  return {
    sql: keys.length > 0 ? `ORDER BY ${keys.map(({ sql }) => sql).join(', ')}` : '',
    sortColumns: keys.map(({ column }) => column),
  };
}
