import { compileCall, spansRows } from './calls';
import { cast } from './casts';
import { compileExpression } from './expressions';
import type { Scope, Usage } from './scope';
import type { Call, Expression } from './syntax';
import type { Type } from './types';
import { hasStop, held, holding, unlessNull, type Value } from './values';

type BeforeTry = NonNullable<Usage['beforeTry']>;

/** Only the cast's own failure becomes null. */
export function tryCast(operand: Value, type: Type): Value {
  if (/^t\d+\.c\d+$/.test(operand.sql)) return { sql: `TRY(${cast(operand, type).sql})`, type };
  const { sql } = cast({ sql: held('uncast', 0), type: operand.type }, type);
  return { sql: holding('uncast', [operand.sql], `TRY(${sql})`), type };
}

export function attempt(operand: Expression, scope: Scope): Value {
  const { usage } = scope;
  const outer = usage.beforeTry;
  const tried = (own: BeforeTry): Value => {
    usage.beforeTry = own;
    const { sql, type } = compileExpression(operand, scope);
    usage.beforeTry = outer;
    return { sql: `TRY(${sql})`, type };
  };
  if (outer) return tried(outer);
  let own: BeforeTry = { operands: [], calls: [] };
  let { sql, type } = tried(own);
  if (hasStop(sql)) {
    // The first pass has noted the columns that GROUP BY lacks.
    const loose = usage.loose.length;
    ({ sql, type } = tried((own = { operands: [], calls: [], movesCallsOf: scope })));
    usage.loose.length = loose;
  }
  const afterCalls = own.calls.reduceRight((body, call, index) => holding(`called${index}`, [call], body), sql);
  return { sql: holding('tried', own.operands, afterCalls), type };
}

/**
 * What DuckDB refuses inside TRY is worked out before it. That is an aggregate, a window or a subquery, whose failures
 * Athena's TRY does not catch, and a call that may stop the query.
 */
export function outsideTry(expression: Expression, scope: Scope): Value | undefined {
  const { usage } = scope;
  const { beforeTry } = usage;
  if (!beforeTry) return undefined;
  const plain = (): Value => {
    usage.beforeTry = undefined;
    const value = compileExpression(expression, scope);
    usage.beforeTry = beforeTry;
    return value;
  };
  const early = ({ sql, type }: Value): Value => ({ sql: held('tried', beforeTry.operands.push(sql) - 1), type });
  if ('query' in expression) return early(plain());
  if (expression.kind !== 'call') return undefined;
  if (spansRows(expression)) return early(plain());
  if (beforeTry.movesCallsOf !== scope) return undefined;
  // A GROUP BY key has been worked out already, and DuckDB knows it only by its unchanged SQL.
  const value = plain();
  if (usage.keys.has(value.sql)) return early(value);
  return neverFails(expression) ? movedCall(expression, scope, beforeTry) : undefined;
}

/** These fail on no text, and give null for null. */
const neverFails = ({ name, operands }: Call): boolean =>
  /^(json_extract|json_size|regexp_|url_extract_host)/.test(name) &&
  operands.slice(1).every(({ kind }) => kind === 'literal');

/** Its input may fail. That gives null outside, and fails again inside, where TRY catches it. */
function movedCall(call: Call, scope: Scope, { calls }: BeforeTry): Value {
  const [first, ...others] = call.operands as [Expression, ...Expression[]];
  const input = compileExpression(first, scope);
  const { sql, type } = compileCall(
    { ...call, operands: [{ kind: 'column', name: 'input', at: first.at }, ...others] },
    scope.shadowed([{ name: 'input', type: input.type, sql: `TRY(${input.sql})` }]),
  );
  return { sql: unlessNull([input.sql], held(`called${calls.push(sql) - 1}`, 0)), type };
}
