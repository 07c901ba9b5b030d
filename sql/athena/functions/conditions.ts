import { coerce, unified } from '../casts';
import { notLocal, refuse } from '../errors';
import { NULL, textValue } from '../literals';
import { BOOLEAN, INTEGER, isFloat, isNested, rowOf, typeName } from '../types';
import { eachOf, fieldsOf, hasNull, notLocalIf, once, packRow, stored, unlessNull, type Value } from '../values';
import { instant } from './dates';
import { form, generic, type Definition, type Functions } from './definition';

const truth = (sql: string): Value => ({ sql: `(${sql})`, type: BOOLEAN });
const condition = (value: Value): string => coerce(value, BOOLEAN, 'A condition').sql;

/** DuckDB takes NaN for the largest number, and equal to itself. On Athena it is neither. */
function compareFloats(operator: string, left: Value, right: Value): string {
  const suspect = operator.startsWith('<') && operator !== '<>' ? right : left;
  if (suspect.constant !== undefined) return `${left.sql} ${operator} ${right.sql}`;
  return once([left.sql, right.sql], (a, b) => {
    const [larger, other] = suspect === left ? [a, b] : [b, a];
    const unordered = `(isnan(${larger}) AND ${other} IS NOT NULL)`;
    return `${a} ${operator} ${b} ${operator === '<>' ? 'OR' : 'AND NOT'} ${unordered}`;
  });
}

/** DuckDB takes a null inside a nested value for a value like any other. */
function compareNested(operator: string, left: Value, right: Value): string {
  const { type } = left;
  return once([left.sql, right.sql], (a, b) => {
    const [lefts, rights] = [fieldsOf({ sql: a, type }), fieldsOf({ sql: b, type })];
    if (type.kind === 'row' && (operator === '=' || operator === '<>')) {
      const tests = lefts.map((field, index) => compare(operator, field, rights[index] as Value));
      return tests.join(operator === '=' ? ' AND ' : ' OR ');
    }
    if (type.kind === 'map') notLocal('a comparison of maps');
    const nulls = type.kind === 'row' ? [...lefts, ...rights].map(({ sql }) => `${sql} IS NULL`) : [a, b].map(hasNull);
    return unlessNull(
      [a, b],
      notLocalIf(nulls.join(' OR '), 'a comparison of values that hold nulls', `${a} ${operator} ${b}`),
    );
  });
}

export function compare(operator: string, first: Value, second: Value): string {
  const [left, right] = unified([first, second], `The two sides of ${operator}`);
  if (isFloat(left.type)) return `(${compareFloats(operator, left, right)})`;
  if (isNested(left.type)) return compareNested(operator, left, right);
  return `(${instant(left)} ${operator} ${instant(right)})`;
}

/** False or null for a value that is or holds a null or NaN. */
function equalsItself({ sql, type }: Value): string {
  if (type.kind === 'row') return fieldsOf({ sql, type }).map(equalsItself).join(' AND ');
  if (type.kind !== 'array') return isFloat(type) ? `NOT isnan(${sql})` : `${sql} IS NOT NULL`;
  const tests = eachOf(sql, (element) => `(${equalsItself({ sql: element, type: type.element })}) IS TRUE`);
  return `NOT list_contains(${tests}, false)`;
}

/** What a join's key must pass besides DuckDB's `=`, which matches NaN, and a null inside a nested value. */
export const matchable = (key: Value): string[] => (isNested(key.type) || isFloat(key.type) ? [equalsItself(key)] : []);

function choice(operands: readonly Value[]): Value {
  const isTest = (index: number): boolean => index % 2 === 0 && index < operands.length - 1;
  const tests = operands.filter((_, index) => isTest(index)).map(condition);
  const results = unified(
    operands.filter((_, index) => !isTest(index)),
    'The possible results',
  );
  const otherwise = results.at(-1) as Value;
  const branches = tests.map((test, index) => `WHEN ${test} THEN ${results[index]?.sql}`);
  return stored(`CASE ${branches.join(' ')} ELSE ${otherwise.sql} END`, otherwise.type);
}

const membership = generic(2, Infinity, ({ values }) => {
  const [subject, ...listed] = unified(values, 'A value and its IN list') as [Value, ...Value[]];
  if (isNested(subject.type) || isFloat(subject.type))
    return truth(listed.map((item) => compare('=', subject, item)).join(' OR '));
  return truth(`${instant(subject)} IN (${listed.map(instant).join(', ')})`);
});

/** Null if any argument is, where DuckDB skips nulls. NaN only if every argument is. */
const extreme = (name: string): Definition =>
  generic(1, Infinity, ({ values }) => {
    const operands = unified(values, `The arguments of ${name}`);
    const { type } = operands[0] as Value;
    const of = (all: readonly string[]): string => `${name}(${all.join(', ')})`;
    const numbers = (all: readonly string[]): string[] => all.map((x) => `CASE WHEN NOT isnan(${x}) THEN ${x} END`);
    const sql = once(
      operands.map((operand) => operand.sql),
      (...all) => unlessNull(all, isFloat(type) ? `coalesce(${of(numbers(all))}, ${of(all)})` : of(all)),
    );
    return stored(sql, type);
  });

const connective = (word: string): Definition =>
  generic(2, Infinity, ({ values }) => truth(values.map(condition).join(` ${word} `)));

const comparison = (operator: string): Definition => generic(2, 2, (_, a, b) => truth(compare(operator, a, b)));

export const CONDITIONS: Functions = {
  ...Object.fromEntries(['=', '<>', '<', '<=', '>', '>='].map((operator) => [operator, comparison(operator)])),
  AND: connective('AND'),
  OR: connective('OR'),
  NOT: generic(1, 1, (_, value) => truth(`NOT ${condition(value)}`)),
  'IS NULL': generic(1, 1, (_, { sql }) => truth(`${sql} IS NULL`)),
  'IS DISTINCT FROM': generic(2, 2, ({ values }) =>
    truth(unified(values, 'The two sides of IS DISTINCT FROM').map(instant).join(' IS DISTINCT FROM ')),
  ),
  BETWEEN: generic(3, 3, (_, { sql, type }, low, high) =>
    truth(once([sql], (x) => `${compare('>=', { sql: x, type }, low)} AND ${compare('<=', { sql: x, type }, high)}`)),
  ),
  IN: membership,
  LIKE: form('varchar, varchar, varchar? -> boolean', (text, pattern, escape) => {
    return `${text} LIKE ${pattern}${escape ? ` ESCAPE ${escape}` : ''}`;
  }),
  CASE: ({ values }) => choice(values),
  if: generic(2, 3, (_, test, then, otherwise = NULL) => choice([test, then, otherwise])),
  coalesce: generic(2, Infinity, ({ values }) => {
    const operands = unified(values, 'The arguments of coalesce');
    return { sql: `coalesce(${operands.map(({ sql }) => sql).join(', ')})`, type: (operands[0] as Value).type };
  }),
  nullif: generic(2, 2, (_, { sql, type }, other) => ({
    sql: once([sql], (x) => `CASE WHEN ${compare('=', { sql: x, type }, other)} THEN NULL ELSE ${x} END`),
    type,
  })),
  greatest: extreme('greatest'),
  least: extreme('least'),
  typeof: generic(1, 1, (_, { type }) => {
    const name = typeName(type);
    return /varchar|row/.test(name) ? notLocal('typeof of text or a row') : textValue(name);
  }),
  ROW: ({ values }) => {
    if (values.length === 0) refuse('A row needs a field.');
    const type = rowOf(values.map((value) => value.type));
    const fields = values.map(({ sql }) => sql);
    return { sql: packRow(type, fields), type };
  },
  GROUPING: ({ values }) => stored(`GROUPING(${values.map(({ sql }) => sql).join(', ')})`, INTEGER),
};
