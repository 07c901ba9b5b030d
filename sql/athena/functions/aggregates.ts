import { cast, coerce, unified } from '../casts';
import { refuse } from '../errors';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  decimal,
  DOUBLE,
  isFloat,
  isInteger,
  isInterval,
  isNumber,
  mapOf,
  VARCHAR,
  type Type,
} from '../types';
import { entry, failIf, once, stored, type Value } from '../values';
import { divideDecimals } from './arithmetic';
import { instant } from './dates';
import { aliases, constantOf, generic, matched, type Arguments, type Definition, type Functions } from './definition';

const sqlOf = (values: readonly Value[]): string[] => values.map(({ sql }) => sql);

/** One that DuckDB has under the name `native`. */
const fixed =
  (parameters: string, type: Type, native: string): Definition =>
  (call) => {
    const operands = matched(parameters, call);
    return operands && stored(call.aggregate(native, sqlOf(operands)), type);
  };

const ownType = (native: string): Definition =>
  generic(1, 1, (call, { sql, type }) => stored(call.aggregate(native, [sql]), type));

function refuseText(name: string, { kind }: Type): void {
  if (kind === 'varchar')
    refuse(`${name} needs numbers, but this is text. Convert it, as in ${name}(CAST(x AS double)).`);
}

const sum = generic(1, 1, (call, { sql, type }) => {
  refuseText(call.name, type);
  if (!isNumber(type) && !isInterval(type)) return undefined;
  return stored(
    call.aggregate('sum', [sql]),
    type.kind === 'decimal' ? decimal(38, type.scale) : isInteger(type) ? BIGINT : type,
  );
});

const average = generic(1, 1, (call, { sql, type }) => {
  refuseText(call.name, type);
  if (type.kind !== 'decimal') {
    const result = type.kind === 'real' || isInterval(type) ? type : DOUBLE;
    return isNumber(type) || isInterval(type) ? stored(call.aggregate('avg', [sql]), result) : undefined;
  }
  const total = stored(call.aggregate('sum', [sql]), decimal(38, type.scale));
  return divideDecimals(total, stored(`nullif(${call.aggregate('count', [sql])}, 0)`, BIGINT), type);
});

/** Athena's largest number is NaN only when there is no other. */
const largest = generic(1, 1, (call, { sql, type }) => {
  const any = call.aggregate('max', [sql]);
  return stored(
    isFloat(type) ? `coalesce(${call.aggregate('max', [sql], { where: `NOT isnan(${sql})` })}, ${any})` : any,
    type,
  );
});

const several = (value: Value): string => coerce(value, BIGINT, 'The count').sql;

/** What to rank by. On Athena NaN comes last from either end, and DuckDB takes it for the largest number. */
const rankOf = (native: string, { sql, type }: Value): string =>
  native === 'arg_max' && isFloat(type) ? once([sql], (x) => `CASE WHEN isnan(${x}) THEN '-inf' ELSE ${x} END`) : sql;

const top = (native: string): Definition =>
  generic(2, 2, (call, value, n) =>
    stored(call.aggregate(native, [value.sql, rankOf(native, value), several(n)]), arrayOf(value.type)),
  );

const by = (native: string): Definition[] => [
  generic(2, 2, (call, value, key) =>
    stored(call.aggregate(`${native}_null`, [value.sql, rankOf(native, key)]), value.type),
  ),
  generic(3, 3, (call, value, key, n) => {
    // In a list, so that a null value is kept.
    const lists = call.aggregate(native, [`[${value.sql}]`, rankOf(native, key), several(n)]);
    return stored(`flatten(${lists})`, arrayOf(value.type));
  }),
];

/** The exact value, which Athena's estimate equals on small inputs and stays near on large ones. */
const percentile = generic(2, 2, (call, value, wanted) => {
  if (!isNumber(value.type)) return undefined;
  const { sql, type } = cast(
    value,
    isInteger(value.type) ? BIGINT : value.type.kind === 'decimal' ? { kind: 'real' } : value.type,
  );
  const many = wanted.type.kind === 'array';
  const shares = coerce(wanted, many ? arrayOf(DOUBLE) : DOUBLE, 'The percentile').sql;
  const sorted = `list_sort(${call.aggregate('list', [sql], { where: `${sql} IS NOT NULL` })})`;
  const pick = (list: string, share: string): string =>
    failIf(
      `${share} NOT BETWEEN 0 AND 1`,
      'A percentile is between 0 and 1, as 0.5 is for the median',
      `${list}[least(len(${list}), CAST(floor(${share} * len(${list})) AS BIGINT) + 1)]`,
    );
  const picked = once([sorted], (list) =>
    many
      ? `CASE WHEN ${list} IS NOT NULL THEN list_transform(${shares}, lambda e: ${pick(list, 'e')}) END`
      : pick(list, shares),
  );
  return stored(picked, many ? arrayOf(type) : type);
});

/** A map of a list of entries, in which the first value of a key stands. */
function firstOfEachKey(entries: string): string {
  const keyed = `list_transform([${entries}], lambda l: {'entries': l, 'keys': list_transform(l, lambda e: e['key'])})`;
  const firsts = `list_filter(g['entries'], lambda e, i: list_position(g['keys'], e['key']) = i)`;
  return `list_transform(${keyed}, lambda g: map_from_entries(${firsts}))[1]`;
}

const mapAggregate = generic(2, 2, (call, key, value) => {
  const entries = call.aggregate('list', [entry(key.sql, value.sql)], { where: `${key.sql} IS NOT NULL` });
  return stored(firstOfEachKey(entries), mapOf(key.type, value.type));
});

const mapUnion = generic(1, 1, (call, { sql, type }) => {
  if (type.kind !== 'map') return undefined;
  const lists = call.aggregate('list', [`map_entries(${sql})`], { where: `cardinality(${sql}) > 0` });
  return stored(firstOfEachKey(`flatten(${lists})`), type);
});

/** DuckDB gives NaN where there is nothing to compute, and Athena null. */
const paired =
  (native: string): Definition =>
  (call) => {
    const result = fixed('double, double', DOUBLE, native)(call);
    return result && stored(`nullif(${result.sql}, CAST('NaN' AS DOUBLE))`, DOUBLE);
  };

const count = (call: Arguments, distinct?: boolean): Value =>
  stored(call.aggregate('count', call.values.map(instant), { distinct }), BIGINT);

export const AGGREGATES: Functions = {
  count: generic(0, 1, (call) => count(call)),
  count_if: generic(1, 1, (call, test) =>
    stored(call.aggregate('count', [], { where: coerce(test, BOOLEAN, 'The condition').sql }), BIGINT),
  ),
  approx_distinct: generic(1, 2, (call, value) => count({ ...call, values: [value] }, true)),
  approx_percentile: percentile,
  sum,
  avg: average,
  min: [ownType('min'), top('arg_min')],
  max: [largest, top('arg_max')],
  min_by: by('arg_min'),
  max_by: by('arg_max'),
  ...aliases('arbitrary any_value', ownType('any_value')),
  ...aliases('bool_and every', fixed('boolean', BOOLEAN, 'bool_and')),
  bool_or: fixed('boolean', BOOLEAN, 'bool_or'),
  array_agg: generic(1, 1, (call, { sql, type }) => stored(call.aggregate('list', [sql]), arrayOf(type))),
  listagg: generic(1, 2, (call, text, separator) => {
    if (separator) constantOf(separator, 'a separator');
    return stored(
      call.aggregate('string_agg', [coerce(text, VARCHAR, 'The value').sql, separator?.sql ?? "''"]),
      VARCHAR,
    );
  }),
  map_agg: mapAggregate,
  map_union: mapUnion,
  multimap_agg: generic(2, 2, (call, key, value) => {
    const entries = call.aggregate('list', [entry(key.sql, value.sql)], { where: `${key.sql} IS NOT NULL` });
    const keys = `list_transform(g, lambda e: e['key'])`;
    const values = `list_transform(list_filter(g, lambda e: e['key'] = k), lambda e: e['value'])`;
    const groups = `list_transform(list_filter(${keys}, lambda k, i: list_position(${keys}, k) = i), lambda k: ${entry('k', values)})`;
    return stored(
      `list_transform([${entries}], lambda g: map_from_entries(${groups}))[1]`,
      mapOf(key.type, arrayOf(value.type)),
    );
  }),
  histogram: generic(1, 1, (call, { sql, type }) => stored(call.aggregate('histogram', [sql]), mapOf(type, BIGINT))),
  ...aliases('stddev stddev_samp', fixed('double', DOUBLE, 'stddev_samp')),
  ...aliases('variance var_samp', fixed('double', DOUBLE, 'var_samp')),
  stddev_pop: fixed('double', DOUBLE, 'stddev_pop'),
  var_pop: fixed('double', DOUBLE, 'var_pop'),
  ...Object.fromEntries(
    ['corr', 'covar_pop', 'covar_samp', 'regr_slope', 'regr_intercept'].map((name) => [name, paired(name)]),
  ),
  bitwise_and_agg: fixed('bigint', BIGINT, 'bit_and'),
  bitwise_or_agg: fixed('bigint', BIGINT, 'bit_or'),
};

/** DuckDB answers for any offset. */
const rowsAway = (offset: Value, least: number): string =>
  once([several(offset)], (n) => failIf(`${n} < ${least}`, `The offset must be ${least} or more`, n));

const neighbour = (native: string): Definition =>
  generic(1, 3, (call, value, offset, absent) => {
    const [own, standIn] = absent ? unified([value, absent], `The value and the default of ${native}`) : [value];
    const operands = [own.sql, ...(offset ? [rowsAway(offset, 0)] : []), ...(standIn ? [standIn.sql] : [])];
    return stored(call.aggregate(native, operands), own.type);
  });

export const WINDOW_FUNCTIONS: Functions = {
  row_number: fixed('', BIGINT, 'row_number'),
  rank: fixed('', BIGINT, 'rank'),
  dense_rank: fixed('', BIGINT, 'dense_rank'),
  percent_rank: fixed('', DOUBLE, 'percent_rank'),
  cume_dist: fixed('', DOUBLE, 'cume_dist'),
  ntile: fixed('bigint', BIGINT, 'ntile'),
  lag: neighbour('lag'),
  lead: neighbour('lead'),
  first_value: ownType('first_value'),
  last_value: ownType('last_value'),
  nth_value: generic(2, 2, (call, { sql, type }, n) =>
    stored(call.aggregate('nth_value', [sql, rowsAway(n, 1)]), type),
  ),
};
