import { DAY_MS } from '../../../model/core/time';
import { asText } from '../as-text';
import { cast, coerce, unified } from '../casts';
import { notLocal, refuse } from '../errors';
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  commonType,
  commonTypeOf,
  INTEGER,
  isFloat,
  isInteger,
  isInterval,
  isTime,
  rowOf,
  typeName,
  UNKNOWN,
  VARCHAR,
  type Type,
} from '../types';
import { eachOf, failIf, fieldsOf, hasNull, joined, once, packRow, stored, unlessNull, type Value } from '../values';
import { aliases, generic, type Arguments, type Definition, type Functions } from './definition';

type ArrayValue = Value & { readonly element: Type };

const elementOf = (type: Type): Type | undefined => (type.kind === 'array' ? type.element : undefined);

/** A form whose first argument is an array. */
const onArray = (
  least: number,
  most: number,
  define: (array: ArrayValue, second: Value, call: Arguments) => Value | undefined,
): Definition =>
  generic(least, most, (call, first, second) => {
    const element = elementOf(first.type);
    return element && define({ ...first, element }, second, call);
  });

/** A form that takes two arrays, and sees them in their common type. */
const onArrays = (sql: (a: string, b: string) => string, result?: Type): Definition =>
  onArray(2, 2, (first, second) => {
    const [a, b] = unified([first, second], 'The two arrays');
    return stored(
      once([a.sql, b.sql], (x, y) => unlessNull([x, y], sql(x, y))),
      result ?? a.type,
    );
  });

/** A form that takes an array and a value of its elements' type. */
const withElement = (sql: (array: string, value: string) => string, result?: Type): Definition =>
  onArray(2, 2, (array, value) => {
    const element = commonTypeOf([array.element, value.type], 'The elements and the value');
    const operands = [cast(array, arrayOf(element)).sql, cast(value, element).sql] as const;
    return stored(
      once(operands, (a, x) => unlessNull([a, x], sql(a, x))),
      result ?? arrayOf(element),
    );
  });

const index = (value: Value): string => coerce(value, BIGINT, 'The index').sql;

/** In order of first appearance, with a null kept. */
const distinct = (list: string): string =>
  once([list], (a) => `list_filter(${a}, lambda e, i: list_position(${a}, e) = i)`);

const concat = generic(2, Infinity, ({ values, name }) => {
  if (!values.some(({ type }) => type.kind === 'array')) return undefined;
  const type = values.map((value) => value.type).reduce((a, b) => commonType(a, b) ?? (depth(a) > depth(b) ? a : b));
  const arrays = values.map((value) => {
    const isElement = value.type.kind !== 'unknown' && depth(value.type) < depth(type);
    if (!isElement) return value;
    return { sql: once([value.sql], (x) => unlessNull([x], `[${x}]`)), type: arrayOf(value.type) };
  });
  const operands = unified(arrays, `The arguments of ${name}`);
  return stored(operands.map(({ sql }) => sql).join(' || '), (operands[0] as Value).type);
});

const depth = (type: Type): number => (type.kind === 'array' ? 1 + depth(type.element) : 0);

/** The results of the call's lambda for each element. */
function mapped({ sql, element }: ArrayValue, call: Arguments, native = 'list_transform', type?: Type): Value {
  const result = call.lambda(0, { sql: call.variable, type: element });
  const body = type ? coerce(result, type, 'The lambda') : result;
  return { sql: `${native}(${sql}, lambda ${call.variable}: ${body.sql})`, type: arrayOf(body.type) };
}

/** `decisive` is the result of the lambda that ends the search, with the answer `then`. */
const matcher = (decisive: boolean, then: boolean): Definition =>
  onArray(1, 1, (array, _, call) => {
    const answer = (results: string): string =>
      `CASE WHEN list_contains(${results}, ${decisive}) THEN ${then} WHEN NOT ${hasNull(results)} THEN ${!then} END`;
    return stored(once([mapped(array, call, 'list_transform', BOOLEAN).sql], answer), BOOLEAN);
  });

const reduce = onArray(2, 2, ({ sql, element }, initial, call) => {
  const [state, item] = [`${call.variable}s`, `${call.variable}x`];
  const step = (type: Type): Value =>
    call.lambda(0, { sql: `${state}['s']`, type }, { sql: `${item}['x']`, type: element });
  const type = commonTypeOf([initial.type, step(initial.type).type], 'The first and the next state of reduce');
  // DuckDB wants the state and the elements in one type, so each travels in a pair.
  const pair = (s: string, x: string): string =>
    `struct_pack(s := ${stored(s, type).sql}, x := ${stored(x, element).sql})`;
  const items = eachOf(sql, (e) => pair('NULL', e));
  const next = pair(cast(step(type), type).sql, 'NULL');
  const last = `list_reduce(${items}, lambda ${state}, ${item}: ${next}, ${pair(cast(initial, type).sql, 'NULL')})['s']`;
  const result = call.lambda(1, { sql: state, type });
  return stored(unlessNull([sql], `list_transform([${last}], lambda ${state}: ${result.sql})[1]`), result.type);
});

const MOST_IN_SEQUENCE = 10_000;

const sequence = generic(2, 3, ({ values }, first, second, given) => {
  const [start, stop] = unified([first, second], 'The ends of a sequence');
  const timed = isTime(start.type);
  if (start.type.kind === 'zoned') notLocal('a sequence of timestamps with time zone');
  const stepFits = values.length === 2 ? start.type.kind !== 'timestamp' : (timed ? isInterval : isInteger)(given.type);
  if (!stepFits || !(timed || isInteger(start.type))) return undefined;
  const series = (a: string, b: string): string => {
    const step = given?.sql ?? `(CASE WHEN ${a} <= ${b} THEN 1 ELSE -1 END * ${timed ? DAY_MS : 1})`;
    const monthly = given?.type.kind === 'interval year to month';
    const span = monthly
      ? `date_sub('month', ${a}, ${b})`
      : timed
        ? `date_sub('millisecond', ${a}, ${b})`
        : `(${b} - ${a})`;
    const offset = `e * ${step}`;
    const item = `${a} + ${monthly ? `to_months(${offset})` : timed ? `to_milliseconds(${offset})` : offset}`;
    const items = `list_transform(generate_series(0, ${span} // ${step}), lambda e: ${item})`;
    const bounded = failIf(
      `${span} // ${step} >= ${MOST_IN_SEQUENCE}`,
      `A sequence holds at most ${MOST_IN_SEQUENCE} items`,
      items,
    );
    return failIf(`${step} = 0 OR sign(${span}) * sign(${step}) < 0`, 'The step leads away from the end', bounded);
  };
  return stored(once([start.sql, stop.sql], series), arrayOf(timed ? start.type : BIGINT));
});

const extreme = (name: string): Definition =>
  onArray(1, 1, ({ sql, element }) =>
    stored(
      once([sql], (a) => {
        // NaN is the result only if there is no other number.
        const ofNumbers = `coalesce(${name}(list_filter(${a}, lambda e: NOT isnan(e))), ${name}(${a}))`;
        return `CASE WHEN NOT ${hasNull(a)} THEN ${isFloat(element) ? ofNumbers : `${name}(${a})`} END`;
      }),
      element,
    ),
  );

const subscript = onArray(2, 2, ({ sql, element }, position) => {
  const checked = (a: string, i: string): string =>
    failIf(
      `${a} IS NOT NULL AND ${i} NOT BETWEEN 1 AND len(${a})`,
      'The array has no such index. element_at gives null for it',
      `${a}[${i}]`,
      i,
    );
  return stored(once([sql, index(position)], checked), element);
});

const rowSubscript = generic(2, 2, (_, row, position) => {
  if (row.type.kind !== 'row') return undefined;
  return (
    fieldsOf(row)[Number(position.constant) - 1] ?? refuse(`Choose a field of ${typeName(row.type)} by its number.`)
  );
});

export const ARRAYS: Functions = {
  ARRAY: ({ values }) => {
    const items = unified(values, 'The elements of an array');
    return stored(`[${items.map(({ sql }) => sql).join(', ')}]`, arrayOf(items[0]?.type ?? UNKNOWN));
  },
  '[]': [subscript, rowSubscript],
  ...aliases('|| concat', concat),
  element_at: onArray(2, 2, ({ sql, element }, position) =>
    stored(
      once([sql, index(position)], (a, i) => failIf(`${i} = 0`, 'Arrays count from 1', `${a}[${i}]`)),
      element,
    ),
  ),
  cardinality: onArray(1, 1, ({ sql }) => stored(`len(${sql})`, BIGINT)),
  contains: withElement(
    (a, x) => `CASE WHEN list_contains(${a}, ${x}) THEN true WHEN NOT ${hasNull(a)} THEN false END`,
    BOOLEAN,
  ),
  array_position: withElement((a, x) => `coalesce(list_position(${a}, ${x}), 0)`, BIGINT),
  array_remove: withElement((a, x) => `list_filter(${a}, lambda e: e IS DISTINCT FROM ${x})`),
  array_distinct: onArray(1, 1, ({ sql, type }) => stored(distinct(sql), type)),
  array_union: onArrays((a, b) => distinct(`(${a} || ${b})`)),
  array_intersect: onArrays((a, b) => {
    const shared = (x: string, y: string): string =>
      `list_filter(${distinct(x)}, lambda e: list_position(${y}, e) IS NOT NULL)`;
    // In the order of the longer one.
    return `CASE WHEN len(${a}) < len(${b}) THEN ${shared(b, a)} ELSE ${shared(a, b)} END`;
  }),
  array_except: onArrays((a, b) => `list_filter(${distinct(a)}, lambda e: list_position(${b}, e) IS NULL)`),
  arrays_overlap: onArrays((a, b) => {
    const unsure = `len(${a}) > 0 AND len(${b}) > 0 AND (${hasNull(a)} OR ${hasNull(b)})`;
    return `CASE WHEN list_has_any(${a}, ${b}) THEN true WHEN NOT (${unsure}) THEN false END`;
  }, BOOLEAN),
  array_sort: onArray(1, 1, ({ sql, type }, _, { lambdas }) =>
    lambdas > 0 ? notLocal('array_sort with a lambda') : stored(`list_sort(${sql}, 'ASC', 'NULLS LAST')`, type),
  ),
  array_max: extreme('list_max'),
  array_min: extreme('list_min'),
  array_join: onArray(2, 3, ({ sql, element }, separator, { values: [, , absent] }) => {
    const text = (e: string): string => asText({ sql: e, type: element }) ?? notLocal(`joining ${typeName(element)}`);
    const standIn = absent && coerce(absent, VARCHAR, 'The stand-in').sql;
    const items = eachOf(sql, (e) => (standIn ? `coalesce(${text(e)}, ${standIn})` : text(e)));
    const all = joined(items, coerce(separator, VARCHAR, 'The separator').sql);
    return stored(standIn ? unlessNull([standIn], all) : all, VARCHAR);
  }),
  reverse: onArray(1, 1, ({ sql, type }) =>
    stored(
      once([sql], (a) => unlessNull([a], `list_reverse(${a})`)),
      type,
    ),
  ),
  flatten: onArray(1, 1, ({ sql, element }) =>
    element.kind === 'array' ? stored(`flatten(${sql})`, element) : undefined,
  ),
  slice: onArray(3, 3, ({ sql, type }, start, { values }) => {
    const slice = (a: string, from: string, length: string): string => {
      const first = `CASE WHEN ${from} < 0 THEN len(${a}) + ${from} + 1 ELSE ${from} END`;
      const items = `CASE WHEN ${first} < 1 THEN [] ELSE list_slice(${a}, ${first}, ${first} + ${length} - 1) END`;
      return failIf(`${from} = 0 OR ${length} < 0`, 'slice counts from 1, and takes no negative length', items);
    };
    return stored(once([sql, index(start), index(values[2] as Value)], slice), type);
  }),
  repeat: generic(2, 2, (_, { sql, type }, times) =>
    stored(`repeat([${sql}], ${coerce(times, INTEGER, 'The count').sql})`, arrayOf(type)),
  ),
  sequence,
  zip: onArray(2, 5, (_first, _second, { values }) => {
    const types = values.flatMap(({ type }) => elementOf(type) ?? []);
    if (types.length < values.length) return undefined;
    const zip = (...arrays: string[]): string => {
      const positions = `generate_series(1, greatest(${arrays.map((a) => `len(${a})`).join()}))`;
      const row = (e: string): string =>
        packRow(
          rowOf(types),
          arrays.map((a) => `${a}[${e}]`),
        );
      return unlessNull(arrays, eachOf(positions, row));
    };
    return stored(
      once(
        values.map(({ sql }) => sql),
        zip,
      ),
      arrayOf(rowOf(types)),
    );
  }),
  zip_with: onArray(2, 2, (first, second, call) => {
    const other = elementOf(second.type);
    if (!other) return undefined;
    const { variable } = call;
    const result = call.lambda(
      0,
      { sql: `${variable}[1]`, type: first.element },
      { sql: `${variable}[2]`, type: other },
    );
    const pairs = once([first.sql, second.sql], (a, b) => unlessNull([a, b], `list_zip(${a}, ${b})`));
    return stored(`list_transform(${pairs}, lambda ${variable}: ${result.sql})`, arrayOf(result.type));
  }),
  trim_array: onArray(2, 2, ({ sql, type }, count) =>
    stored(
      once([sql, index(count)], (a, n) =>
        failIf(
          `${n} NOT BETWEEN 0 AND len(${a})`,
          'The array has no such number of elements',
          `list_slice(${a}, 1, len(${a}) - ${n})`,
        ),
      ),
      type,
    ),
  ),
  transform: onArray(1, 1, (array, _, call) => mapped(array, call)),
  filter: onArray(1, 1, (array, _, call) => ({ ...mapped(array, call, 'list_filter', BOOLEAN), type: array.type })),
  any_match: matcher(true, true),
  all_match: matcher(false, false),
  none_match: matcher(true, false),
  reduce,
};
