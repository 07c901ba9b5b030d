import { closest, distance } from 'fastest-levenshtein';
import { count } from '../../model/core/text';
import { notLocal, refuse, unknownHere } from './errors';
import { compileCondition, compileExpression } from './expressions';
import { AGGREGATES, WINDOW_FUNCTIONS } from './functions/aggregates';
import { ARITHMETIC } from './functions/arithmetic';
import { ARRAYS } from './functions/arrays';
import { CONDITIONS } from './functions/conditions';
import { DATE_FORMATS } from './functions/date-formats';
import { DATES, instant } from './functions/dates';
import type { Arguments, Definition } from './functions/definition';
import { FORMAT } from './functions/format';
import { ISO_DATES } from './functions/iso-dates';
import { JSON_FUNCTIONS } from './functions/json';
import { JSON_PATH_FUNCTIONS } from './functions/json-paths';
import { MAPS } from './functions/maps';
import { MATH } from './functions/math';
import { REGEXPS } from './functions/regexps';
import { TEXT } from './functions/text';
import type { Scope } from './scope';
import type { Call, FrameBound, SortKey, Window } from './syntax';
import { isInterval, isTime, typeName } from './types';
import type { Value } from './values';

const SCALARS = [
  ARITHMETIC,
  CONDITIONS,
  MATH,
  ARRAYS,
  MAPS,
  TEXT,
  FORMAT,
  REGEXPS,
  DATES,
  DATE_FORMATS,
  ISO_DATES,
  JSON_FUNCTIONS,
  JSON_PATH_FUNCTIONS,
];
const GROUPS = [...SCALARS, AGGREGATES, WINDOW_FUNCTIONS];

/** Every function that runs locally. */
export const FUNCTION_NAMES = [...new Set(GROUPS.flatMap(Object.keys))].filter((name) => /^[a-z]/.test(name)).sort();

/** Whether it reads more than one row. */
export const spansRows = ({ name, over }: Call): boolean => over !== undefined || Object.hasOwn(AGGREGATES, name);

export function compileCall(call: Call, scope: Scope): Value {
  const { name, operands, over } = call;
  const definitions = GROUPS.flatMap((group): Definition[] =>
    Object.hasOwn(group, name) ? [group[name] ?? []].flat() : [],
  );
  if (definitions.length === 0) unknownFunction(name);
  if (name === 'GROUPING' && !scope.grouped) notLocal('GROUPING in ORDER BY; select it, and order by that column');
  const isAggregate = Object.hasOwn(AGGREGATES, name);
  checkClauses(call, isAggregate);

  // Inside an aggregate, a name in ORDER BY is a column of the input, not of the output.
  const inner = isAggregate && !over ? inputOf(scope) : scope;
  const { usage } = scope;
  const before = usage.loose.length;
  const values = operands.filter(({ kind }) => kind !== 'lambda').map((operand) => compileExpression(operand, inner));
  const lambdas = operands.filter((operand) => operand.kind === 'lambda');
  const given: Arguments = {
    name,
    values,
    lambdas: lambdas.length,
    variable: `p${inner.depth}`,
    lambda(index, ...bound) {
      const { parameters, body } = lambdas[index] ?? refuse(`${name} needs a lambda, such as x -> x + 1.`);
      if (parameters.length !== bound.length)
        refuse(`The lambda of ${name} takes ${count(bound.length, 'parameter')}.`);
      const { aggregates } = usage;
      const result = compileExpression(
        body,
        inner.shadowed(bound.map((value, at) => ({ ...value, name: parameters[at] }))),
      );
      return usage.aggregates === aggregates ? result : refuse('A lambda cannot hold an aggregate.');
    },
    aggregate: aggregator(call, inner),
  };
  for (const definition of definitions) {
    const result = definition(given);
    if (!result) continue;
    if (isAggregate && !over) {
      usage.aggregates++;
      usage.loose.length = before;
    }
    return result;
  }
  const types = values.map(({ type }) => typeName(type)).join(', ');
  if (!/^[a-z]/.test(name)) return refuse(`Athena cannot apply ${name.replace('SIGN ', '')} to ${types}. CAST first.`);
  return unknownHere(`The local lake has no ${name}(${types}).`);
}

function inputOf(scope: Scope): Scope {
  return scope.grouped || !scope.parent ? scope : inputOf(scope.parent);
}

function unknownFunction(name: string): never {
  const nearest = closest(name, FUNCTION_NAMES);
  const hint = distance(name, nearest) <= Math.min(2, name.length / 3) ? ` Did you mean ${nearest}?` : '';
  return unknownHere(`The local lake has no function ${name}.${hint}`);
}

function checkClauses({ name, over, distinct, filter, order, ignoreNulls }: Call, isAggregate: boolean): void {
  const isWindow = Object.hasOwn(WINDOW_FUNCTIONS, name);
  if (isWindow && !over) refuse(`${name} needs OVER (…).`);
  if (over && !isWindow && !isAggregate) refuse(`${name} is not a window function.`);
  if (!isAggregate && (distinct || filter || order?.length)) refuse('DISTINCT, FILTER and ORDER BY need an aggregate.');
  if (over && (distinct || filter)) refuse('Athena takes no DISTINCT or FILTER in a window function.');
  if (ignoreNulls && !/^(lag|lead|\w+_value)$/.test(name)) refuse(`${name} does not take IGNORE NULLS.`);
}

/** @param distinct whether it sorts distinct values, which DuckDB sorts only by themselves. */
function orderBy(order: readonly SortKey[] = [], scope: Scope, distinct = false): string {
  const keys = order.map(({ expression, direction }) => {
    const key = compileExpression(expression, scope);
    return `${distinct ? key.sql : instant(key)} ${direction}`;
  });
  return keys.length > 0 ? ` ORDER BY ${keys.join(', ')}` : '';
}

function aggregator(call: Call, scope: Scope): Arguments['aggregate'] {
  const filter = call.filter && compileCondition(call.filter, scope);
  const inside = orderBy(call.order, scope, call.distinct) + (call.ignoreNulls ? ' IGNORE NULLS' : '');
  const over = call.over ? ` OVER (${windowSql(call.over, scope)})` : '';
  return (name, operands, { where, distinct = call.distinct } = {}) => {
    const conditions = [filter, where].filter(Boolean).join(' AND ');
    return `${name}(${distinct ? 'DISTINCT ' : ''}${operands.join(', ')}${inside})${conditions && ` FILTER (WHERE ${conditions})`}${over}`;
  };
}

function resolved(window: Window, scope: Scope): Window {
  if (window.base === undefined) return window;
  const named = scope.usage.windows.get(window.base.toLowerCase()) ?? refuse(`No window is named "${window.base}".`);
  const { partition, order, frame } = resolved(named, scope);
  return { partition, order: window.order.length > 0 ? window.order : order, frame: window.frame ?? frame };
}

function windowSql(window: Window, scope: Scope): string {
  const { partition, order, frame } = resolved(window, scope);
  const bound = ({ offset, side }: FrameBound): string => {
    if (!offset) return side;
    const { sql, type } = compileExpression(offset, scope);
    const [key] =
      frame?.unit === 'range' ? order.map(({ expression }) => compileExpression(expression, scope).type) : [];
    if (!isInterval(type)) {
      if (key && isTime(key))
        refuse("A RANGE over dates or times needs an interval, such as INTERVAL '6' DAY.", offset.at);
      return `${sql} ${side}`;
    }
    const unit = type.kind === 'interval year to month' ? 'months' : 'milliseconds';
    if (!key || (key.kind === 'zoned' && unit === 'months')) notLocal('an interval in this frame');
    return `to_${unit}(${sql}) ${side}`;
  };
  const keys = partition.map((key) => instant(compileExpression(key, scope))).join(', ');
  const extent = frame ? ` ${frame.unit} BETWEEN ${frame.bounds.map(bound).join(' AND ')}` : '';
  return `${keys && `PARTITION BY ${keys}`}${orderBy(order, scope)}${extent}`;
}
