import { suggest } from '../../model/core/text';
import { compileCall } from './calls';
import { cast, coerce } from './casts';
import { locatedAt, notLocal, refuse } from './errors';
import { matchable } from './functions/conditions';
import { literalValue } from './literals';
import { retyped } from './rows';
import { sameName, type Rows, type Scope } from './scope';
import type { Expression, Query } from './syntax';
import { attempt, outsideTry, tryCast } from './try';
import { BOOLEAN, commonTypeOf, rowOf, typeName } from './types';
import { fieldsOf, packRow, type Value } from './values';

export function compileExpression(expression: Expression, scope: Scope): Value {
  const { loose, keys } = scope.usage;
  const before = loose.length;
  const value = locatedAt(expression.at, () => outsideTry(expression, scope) ?? valueOf(expression, scope));
  if (keys.has(value.sql)) loose.length = before;
  return value;
}

export function compileCondition(expression: Expression, scope: Scope): string {
  return locatedAt(expression.at, () => coerce(compileExpression(expression, scope), BOOLEAN, 'This condition').sql);
}

/**
 * WHERE, HAVING or an inner join's ON. Athena turns an IN (SELECT …) that every row must pass into a join, so there a
 * value matches only what it equals. Anywhere else, a null in a row matches another, as it always does in DuckDB.
 */
export function compileFilter(expression: Expression, scope: Scope): string {
  const joinKeys = (test: Expression): Expression[] => {
    if (test.kind === 'call' && test.name === 'AND') return test.operands.flatMap(joinKeys);
    return test.kind === 'quantified' && /^(in|= any|= some)$/.test(test.test) ? [test.operand] : [];
  };
  const condition = compileCondition(expression, scope);
  return [condition, ...joinKeys(expression).flatMap((key) => matchable(compileExpression(key, scope)))].join(' AND ');
}

function valueOf(expression: Expression, scope: Scope): Value {
  switch (expression.kind) {
    case 'literal':
      return literalValue(expression.form, expression.text);
    case 'column':
      return scope.find(expression.name, undefined, expression.at) ?? scope.missing(expression.name);
    case 'field':
      return qualified(expression.of, expression.name, scope);
    case 'cast':
      return (expression.safe ? tryCast : cast)(compileExpression(expression.operand, scope), expression.type);
    case 'try':
      return attempt(expression.operand, scope);
    case 'call':
      return compileCall(expression, scope);
    case 'lambda':
      return refuse('A lambda can only be an argument of a function such as transform or filter.');
    case 'exists':
      return { sql: `(EXISTS (${scope.context.compile(expression.query, scope).sql}))`, type: BOOLEAN };
    case 'subquery': {
      const { sql, columns } = oneColumn(expression.query, scope);
      return { sql: `(${sql})`, type: columns[0]?.type ?? BOOLEAN };
    }
    case 'quantified':
      return quantified(compileExpression(expression.operand, scope), expression.test, expression.query, scope);
  }
}

/** `table.column`, `database.table.column`, or a field of a row. */
function qualified(of: Expression, name: string, scope: Scope): Value {
  const isTable = of.kind === 'column' || (of.kind === 'field' && !startsWithColumn(of, scope));
  // A column of this query hides a table of the query around it.
  const here = (part: 'name' | 'table'): boolean =>
    isTable && scope.fields.some((each) => sameName(each[part], of.name));
  if (isTable && scope.hasTable(of.name) && (here('table') || !here('name') || !scope.grouped)) {
    const column = scope.find(name, of.name, of.at);
    if (column) return column;
    if (!scope.find(of.name, undefined, of.at)) scope.missing(name, of.name);
  }
  const row = compileExpression(of, scope);
  if (row.type.kind !== 'row') refuse(`.${name} needs a row, but this has the type ${typeName(row.type)}.`);
  const fields = fieldsOf(row);
  const known = fields.flatMap((field) => field.name ?? []);
  return (
    fields.find((field) => sameName(field.name, name)) ??
    refuse(`The row has no field "${name}". ${suggest(name, known, 'Fields')}`)
  );
}

function startsWithColumn(expression: Expression, scope: Scope): boolean {
  if (expression.kind === 'field') return startsWithColumn(expression.of, scope);
  if (expression.kind !== 'column') return true;
  return scope.hasTable(expression.name) || scope.fields.some((field) => sameName(field.name, expression.name));
}

/** Several columns become one row. */
function oneColumn(query: Query, scope: Scope): Rows {
  const rows = scope.context.compile(query, scope);
  if (rows.columns.length === 1) return rows;
  const type = rowOf(rows.columns.map((column) => column.type));
  const names = rows.columns.map((_, index) => `c${index}`);
  return { sql: `SELECT ${packRow(type, names)} FROM (${rows.sql}) AS packed(${names.join()})`, columns: [{ type }] };
}

function quantified(operand: Value, test: string, query: Query, scope: Scope): Value {
  const rows = oneColumn(query, scope);
  const type = commonTypeOf([operand.type, ...rows.columns.map((column) => column.type)], 'A value and its subquery');
  if (type.kind === 'zoned') notLocal('a timestamp with time zone that is compared with a subquery');
  const { sql } = retyped(rows, [type], scope.context);
  return { sql: `(${cast(operand, type).sql} ${test.toUpperCase()} (${sql}))`, type: BOOLEAN };
}
