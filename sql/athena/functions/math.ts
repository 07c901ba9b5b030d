import { coerce } from '../casts';
import { BIGINT, decimal, INTEGER, isFloat, isInteger, isNumber, type Decimal, type Type } from '../types';
import { failIf, once, stored, unlessNull, type Value } from '../values';
import { aliases, constantOf, form, generic, native, type Definition, type Functions } from './definition';

const NAN = "CAST('NaN' AS DOUBLE)";

/** DuckDB fails outside a function's domain, where Athena gives NaN or an infinity. */
const logarithm = (name: string, x: string): string =>
  `CASE WHEN ${x} < 0 THEN ${NAN} WHEN ${x} = 0 THEN CAST('-Infinity' AS DOUBLE) ELSE ${name}(${x}) END`;

const partial = (name: string, outside: (x: string) => string): Definition =>
  form('double -> double', (x) => `CASE WHEN ${outside(x)} THEN ${NAN} ELSE ${name}(${x}) END`);

const numeric = (define: (value: Value) => Value): Definition =>
  generic(1, 1, (_, value) => (isNumber(value.type) || value.type.kind === 'unknown' ? define(value) : undefined));

const wholePart = ({ precision, scale }: Decimal, carry: number): Type =>
  decimal(precision - scale + Math.min(scale, carry), 0);

const toWhole = (name: string, carry = 1): Definition =>
  numeric(({ sql, type }) => {
    if (isInteger(type)) return { sql, type };
    return stored(`${name}(${sql})`, type.kind === 'decimal' ? wholePart(type, carry) : type);
  });

const roundTo = generic(2, 2, (_, { sql, type }, digits) => {
  const places = coerce(digits, INTEGER, 'The number of places').sql;
  if (type.kind === 'decimal') {
    // The scale stays: round(1.26, 1) is 1.30.
    const wider = decimal(type.precision + 1, type.scale);
    return stored(`round(${stored(sql, wider).sql}, ${Number(constantOf(digits, 'a number of places'))})`, wider);
  }
  if (isFloat(type)) return stored(`round(CAST(${sql} AS DOUBLE), ${places})`, type);
  return isInteger(type) || type.kind === 'unknown' ? stored(`round(${sql}, ${places})`, type) : undefined;
});

const truncateTo = generic(2, 2, (_, { sql, type }, digits) => {
  if (type.kind !== 'decimal') return undefined;
  return stored(`trunc(${sql}, ${Number(constantOf(digits, 'a number of places'))})`, type);
});

const randomBelow = generic(1, 1, (_, bound) => {
  const { sql } = coerce(bound, BIGINT, 'The bound');
  return stored(
    once([sql], (n) => failIf(`${n} <= 0`, 'The bound must be positive', `floor(random() * ${n})`)),
    bound.type,
  );
});

const each = (names: string, define: (name: string) => Definition): Functions =>
  Object.fromEntries(names.split(' ').map((name) => [name, define(name)]));

export const MATH: Functions = {
  abs: numeric(({ sql, type }) => ({ sql: `abs(${sql})`, type })),
  sign: numeric(({ sql, type }) => {
    const sign = isFloat(type)
      ? once([sql], (x) => `CASE WHEN isnan(${x}) THEN ${x} ELSE sign(${x}) END`)
      : `sign(${sql})`;
    return stored(sign, type.kind === 'decimal' ? decimal(1, 0) : type);
  }),
  ...aliases('ceil ceiling', toWhole('ceil')),
  floor: toWhole('floor'),
  round: [toWhole('round'), roundTo],
  truncate: [toWhole('trunc', 0), truncateTo],
  ...each('exp atan sinh cosh tanh degrees radians', (name) => native('double -> double', name)),
  ...each('ln log2 log10', (name) => form('double -> double', (x) => logarithm(name, x))),
  ...each('sin cos tan', (name) => partial(name, (x) => `isinf(${x})`)),
  ...each('asin acos', (name) => partial(name, (x) => `abs(${x}) > 1`)),
  cbrt: form(
    'double -> double',
    (x) => `CASE WHEN round(cbrt(${x})) ** 3 = ${x} THEN round(cbrt(${x})) ELSE cbrt(${x}) END`,
  ),
  sqrt: partial('sqrt', (x) => `${x} < 0`),
  log: form('double, double -> double', (base, x) => `${logarithm('ln', x)} / ${logarithm('ln', base)}`),
  atan2: native('double, double -> double', 'atan2'),
  ...aliases('pow power', native('double, double -> double', 'pow')),
  pi: native('-> double', 'pi'),
  e: form('-> double', () => 'exp(1)'),
  nan: form('-> double', () => NAN),
  infinity: form('-> double', () => "'Infinity'"),
  is_nan: native('double -> boolean', 'isnan'),
  is_finite: native('double -> boolean', 'isfinite'),
  is_infinite: native('double -> boolean', 'isinf'),
  ...aliases('rand random', [native('-> double', 'random'), randomBelow]),
  width_bucket: form('double, double, double, bigint -> bigint', (x, from, to, n) => {
    const rising = (low: string, high: string): string =>
      `CASE WHEN ${x} < ${low} THEN 0 WHEN ${x} >= ${high} THEN ${n} + 1 ELSE floor(${n} * (${x} - ${low}) / (${high} - ${low})) + 1 END`;
    const bucket = `CASE WHEN ${from} < ${to} THEN ${rising(from, to)} ELSE ${n} + 1 - ${rising(to, from)} END`;
    return failIf(
      `${n} <= 0 OR ${from} = ${to}`,
      'width_bucket needs different bounds and at least one bucket',
      unlessNull([from, to, n], bucket),
    );
  }),
  bitwise_and: form('bigint, bigint -> bigint', (a, b) => `${a} & ${b}`),
  bitwise_or: form('bigint, bigint -> bigint', (a, b) => `${a} | ${b}`),
  bitwise_xor: native('bigint, bigint -> bigint', 'xor'),
  bitwise_not: form('bigint -> bigint', (a) => `~${a}`),
};
