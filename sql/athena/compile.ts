import { cast } from './casts';
import { locatedAt, notLocal, refuse } from './errors';
import { compileExpression } from './expressions';
import { compileRecursive } from './recursive';
import { renamed } from './relations';
import { retyped, sourceOf } from './rows';
import { Scope, type Catalog, type Context, type Rows } from './scope';
import { compileOrder, compileSelect, type SortedRows } from './select';
import type { Body, Expression, Query, SortKey } from './syntax';
import { commonTypeOf, type Type } from './types';
import { fieldsOf, type Value } from './values';

/**
 * Turns Athena's SQL into DuckDB's. Every expression gets the type that Athena gives it, and SQL that computes
 * Athena's answer. Nothing is passed through unread, so what is not known here is an error and never a guess.
 */
export function compile(query: Query, catalog: Catalog): SortedRows {
  let names = 0;
  const context: Context = { catalog, named: new Map(), fresh: () => `t${names++}`, compile: compileQuery };
  return compileQuery(query, new Scope(context));
}

function compileQuery(query: Query, outer: Scope): SortedRows {
  let scope = outer;
  const { recursive } = query;
  const definitions = query.with.map(({ alias, query }) => {
    const { context } = scope;
    const [name, rows] = [
      context.fresh(),
      (recursive && compileRecursive(alias, query, scope)) || compileQuery(query, scope),
    ];
    const reference = { sql: `SELECT * FROM ${name}`, columns: renamed(rows.columns, alias) };
    scope = new Scope(
      { ...context, named: new Map(context.named).set(alias.name.toLowerCase(), reference) },
      [],
      outer,
    );
    // Athena works a WITH query out at each use, after the filters that reach it.
    return `${name} AS NOT MATERIALIZED (${rows.sql})`;
  });
  const rows = compileBody(query.body, query.order, scope);
  const clauses = [
    definitions.length > 0 && `WITH ${definitions.join(', ')}`,
    rows.sql,
    query.limit && `LIMIT ${query.limit}`,
    query.offset && `OFFSET ${query.offset}`,
  ];
  return { ...rows, sql: clauses.filter(Boolean).join(' ') };
}

function compileBody(body: Body, order: readonly SortKey[], scope: Scope): SortedRows {
  if (body.kind === 'select') return compileSelect(body, order, scope);
  const rows = locatedAt(body.at, () => {
    if (body.kind === 'nested') return compileQuery(body.query, scope);
    return body.kind === 'values' ? values(body.rows, scope) : combined(body.operator, [body.left, body.right], scope);
  });
  const source = sourceOf(rows, scope.context);
  const { sql, sortColumns } = compileOrder(order, source.fields, new Scope(scope.context, [], scope));
  return { sql: `SELECT * FROM ${source.sql} ${sql}`, columns: rows.columns, sortColumns };
}

function columnTypes(rows: readonly (readonly { readonly type: Type }[])[], what: string): Type[] {
  const [first = []] = rows;
  if (rows.some((row) => row.length !== first.length)) refuse(`The ${what} differ in their number of columns.`);
  return first.map((_, index) =>
    commonTypeOf(
      rows.map((row) => (row[index] as Value).type),
      `In column ${index + 1}, the ${what}`,
    ),
  );
}

function values(expressions: readonly Expression[], scope: Scope): Rows {
  const rows = expressions.map((row): Value[] => {
    if (row.kind === 'call' && row.name === 'ROW') return row.operands.map((cell) => compileExpression(cell, scope));
    const value = compileExpression(row, scope);
    return value.type.kind === 'row' ? fieldsOf(value) : [value];
  });
  const types = columnTypes(rows, 'rows of VALUES');
  const listed = rows.map((row) => `(${row.map((cell, index) => cast(cell, types[index] as Type).sql).join(', ')})`);
  return { sql: `VALUES ${listed.join(', ')}`, columns: types.map((type) => ({ type })) };
}

function combined(operator: string, bodies: readonly Body[], scope: Scope): Rows {
  const flat = (body: Body): Body[] =>
    body.kind === 'set' && body.operator === operator ? [...flat(body.left), body.right] : [body];
  const sides = bodies
    .flatMap((body, index) => (index === 0 ? flat(body) : body))
    .map((body) => compileBody(body, [], scope));
  const types = columnTypes(
    sides.map(({ columns }) => columns),
    `sides of ${operator}`,
  );
  // DuckDB would compare the zones too, and so miss rows that match.
  if (!operator.startsWith('UNION') && types.some(({ kind }) => kind === 'zoned'))
    notLocal(`${operator} of timestamps with time zone, unless they are cast to timestamp`);
  return {
    sql: sides.map((side) => `(${retyped(side, types, scope.context).sql})`).join(` ${operator} `),
    columns: types.map((type, index) => ({ type, name: sides[0]?.columns[index]?.name })),
  };
}
