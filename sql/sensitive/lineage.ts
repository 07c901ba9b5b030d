import type { Alias, Body, Expression, Join, Query, Relation, Select } from '../athena/syntax';

/** A column of a table or a result. `origin` names a marked column that its values are computed from, if there is one. */
export interface Traced {
  readonly name?: string;
  readonly table?: string;
  readonly origin?: string;
}

/** Thrown for a query whose columns cannot be told apart, so that the caller takes every one for marked. */
export class Untraceable extends Error {}

/** How a mark travels. */
export interface Rules {
  /** Whether an expression is free of the marks of its operands. */
  drops(expression: Expression): boolean;
  /** The mark of a column that takes its values from several, as in a UNION. */
  merged(origins: readonly (string | undefined)[]): string | undefined;
}

/** Follows only the columns whose every value is unchanged. */
export const COPIES: Rules = {
  drops: ({ kind }) => kind !== 'column' && kind !== 'field',
  merged: (origins) => (new Set(origins).size === 1 ? origins[0] : undefined),
};

interface Scope {
  readonly rules: Rules;
  /** Takes the last part of a table's name. Undefined: its columns are not known. */
  table(name: string): readonly Traced[] | undefined;
  /** The columns that an expression can name, with those of the innermost query first. */
  readonly levels: readonly (readonly Traced[])[];
}

const same = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();
const firstOrigin = (columns: readonly Traced[]): string | undefined => columns.find(({ origin }) => origin)?.origin;
const within = (scope: Scope, columns: readonly Traced[]): Scope => ({ ...scope, levels: [columns, ...scope.levels] });

function untraceable(): never {
  throw new Untraceable();
}

function named({ levels }: Scope, name: string, table?: string): Traced[] {
  const found = levels.map((level) =>
    level.filter((each) => same(each.name, name) && (!table || same(each.table, table))),
  );
  return found.find((columns) => columns.length > 0) ?? [];
}

const lastName = (expression: Expression): string | undefined =>
  expression.kind === 'column' || expression.kind === 'field' ? expression.name : undefined;

/** Conditions that only choose or order rows, as in WHERE, FILTER and OVER, pass no value on. */
function originOf(expression: Expression, scope: Scope): string | undefined {
  if (scope.rules.drops(expression)) return undefined;
  switch (expression.kind) {
    case 'literal':
    case 'exists':
      return undefined;
    case 'column':
      return firstOrigin(named(scope, expression.name));
    case 'field': {
      // It is a column of a table, or a field of a row.
      const table = lastName(expression.of);
      return firstOrigin(table ? named(scope, expression.name, table) : []) ?? originOf(expression.of, scope);
    }
    case 'cast':
    case 'try':
    case 'quantified':
      return originOf(expression.operand, scope);
    case 'lambda':
      return originOf(expression.body, scope);
    case 'subquery':
      return firstOrigin(traceQuery(expression.query, scope));
    case 'call':
      return anyOrigin(expression.operands, scope);
  }
}

function anyOrigin(expressions: readonly Expression[], scope: Scope): string | undefined {
  return expressions.map((expression) => originOf(expression, scope)).find(Boolean);
}

function aliased(columns: readonly Traced[], { name: table, columns: names }: Alias): Traced[] {
  if (!names) return columns.map((column) => ({ ...column, table }));
  const fits = names.length === columns.length;
  return names.map((name, index) => ({ name, table, origin: fits ? columns[index]?.origin : firstOrigin(columns) }));
}

function traceJoin({ using = [], ...sides }: Join, scope: Scope, before: readonly Traced[]): Traced[] {
  const left = traceRelation(sides.left, scope, before);
  const both = [...left, ...traceRelation(sides.right, scope, [...before, ...left])];
  const shared = using.map((name) => ({
    name,
    origin: scope.rules.merged(both.filter((each) => same(each.name, name)).map(({ origin }) => origin)),
  }));
  return [...shared, ...both.filter((each) => !using.some((name) => same(each.name, name)))];
}

/** @param left the columns to its left, which UNNEST and LATERAL may read. */
function traceRelation(relation: Relation, scope: Scope, left: readonly Traced[] = []): readonly Traced[] {
  switch (relation.kind) {
    case 'table': {
      const name = relation.path.at(-1) as string;
      const qualified = relation.path.length > 1 ? `.${name}` : name;
      return aliased(scope.table(qualified) ?? untraceable(), { name });
    }
    case 'derived':
      return traceQuery(relation.query, relation.lateral ? within(scope, left) : scope);
    case 'unnest':
      // Without a list of names, its columns depend on types.
      return untraceable();
    case 'aliased': {
      const { relation: inner, alias } = relation;
      if (inner.kind !== 'unnest' || !alias.columns) return aliased(traceRelation(inner, scope, left), alias);
      const origin = anyOrigin(inner.operands, within(scope, left));
      return alias.columns.map((name) => ({ name, table: alias.name, origin }));
    }
    case 'sampled':
      return traceRelation(relation.relation, scope, left);
    case 'join':
      return traceJoin(relation, scope, left);
  }
}

function traceSelect({ from, items }: Select, outer: Scope): Traced[] {
  const input = from ? traceRelation(from, outer) : [];
  const scope = within(outer, input);
  return items.flatMap((item): Traced[] => {
    if (item.kind === 'one')
      return [{ name: item.alias ?? lastName(item.expression), origin: originOf(item.expression, scope) }];
    const { of } = item;
    const columns = of ? input.filter(({ table }) => same(table, lastName(of) ?? '')) : input;
    return columns.length > 0 ? columns.map(({ name, origin }) => ({ name, origin })) : untraceable();
  });
}

function traceBody(body: Body, scope: Scope): readonly Traced[] {
  switch (body.kind) {
    case 'select':
      return traceSelect(body, scope);
    case 'nested':
      return traceQuery(body.query, scope);
    case 'values': {
      const [first] = body.rows;
      const width = first?.kind === 'call' && first.name === 'ROW' ? first.operands.length : 1;
      return Array.from({ length: width }, () => ({ origin: anyOrigin(body.rows, scope) }));
    }
    case 'set': {
      const [left, right] = [traceBody(body.left, scope), traceBody(body.right, scope)];
      if (left.length !== right.length) untraceable();
      return left.map(({ name, origin }, index) => ({
        name,
        origin: scope.rules.merged([origin, right[index]?.origin]),
      }));
    }
  }
}

function traceQuery(query: Query, outer: Scope): readonly Traced[] {
  if (query.recursive) untraceable();
  let scope = outer;
  for (const { alias, query: definition } of query.with) {
    const [columns, { table }] = [aliased(traceQuery(definition, scope), alias), scope];
    scope = { ...scope, table: (name) => (same(alias.name, name) ? columns : table(name)) };
  }
  return traceBody(query.body, scope);
}

/** The columns of a query's result, each with the marked column that it is computed from. */
export function trace(
  query: Query,
  tables: (name: string) => readonly Traced[] | undefined,
  rules: Rules,
): readonly Traced[] {
  // A name after a database's starts with a dot, so that no WITH query answers to it.
  return traceQuery(query, { table: (name) => tables(name.replace(/^\./, '')), levels: [], rules });
}
