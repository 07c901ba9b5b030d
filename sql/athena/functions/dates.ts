import { timestampText } from '../as-text';
import { cast, coerce, unified } from '../casts';
import { refuse } from '../errors';
import { roundedTime } from '../from-text';
import { BIGINT, DATE, DOUBLE, isTime, precisionOf, VARCHAR, ZONED, type Type } from '../types';
import { failIf, once, stored, type Value } from '../values';
import {
  fromWallClock,
  instantOf,
  normalPlace,
  offsetMinutes,
  offsetText,
  placeOf,
  wallClock,
  zonedAt,
} from '../zones';
import { aliases, constantOf, form, generic, type Definition, type Functions } from './definition';

/** What a value is compared by: for a timestamp with time zone its instant, and otherwise itself. */
export const instant = ({ sql, type }: Value): string => (type.kind === 'zoned' ? instantOf(sql) : sql);

export const clock = ({ sql, type }: Value): string =>
  type.kind === 'zoned' ? wallClock(sql) : `CAST(${sql} AS TIMESTAMP)`;

const isTimeOrNull = (type: Type): boolean => isTime(type) || type.kind === 'unknown';

/** Changes the time on a value's own clocks. */
function onClock({ sql, type }: Value, change: (time: string) => string): Value {
  if (type.kind !== 'zoned') return stored(change(clock({ sql, type })), type);
  return { sql: once([sql], (z) => fromWallClock(change(wallClock(z)), placeOf(z), instantOf(z))), type };
}

function later(value: Value, milliseconds: string, type = value.type): Value {
  const moved = (time: string): string => {
    const exact = `make_timestamp(epoch_us(${time}) + ${milliseconds} * 1000)`;
    return precisionOf(type) < 3 ? roundedTime(exact, precisionOf(type)) : exact;
  };
  if (type.kind !== 'zoned') return stored(moved(clock(value)), type);
  return { sql: once([value.sql], (z) => zonedAt(moved(instantOf(z)), placeOf(z))), type };
}

export function addInterval(time: Value, interval: Value): Value {
  if (interval.type.kind === 'interval year to month') return onClock(time, (t) => `${t} + to_months(${interval.sql})`);
  if (time.type.kind !== 'date') {
    return later(time, interval.sql, { ...time.type, precision: Math.max(3, precisionOf(time.type)) } as Type);
  }
  const whole = (ms: string): string => failIf(`${ms} % 86400000 <> 0`, 'Only whole days can be added to a date', ms);
  return later(time, once([interval.sql], whole));
}

const MILLISECONDS_IN: Partial<Record<string, number>> = {
  millisecond: 1,
  second: 1000,
  minute: 60_000,
  hour: 3_600_000,
};
const CALENDAR_UNITS = ['day', 'week', 'month', 'quarter', 'year'];

function unitOf(value: Value, type: Type): string {
  const unit = constantOf(value, 'a unit of time').toLowerCase();
  const units = [...(type.kind === 'date' ? [] : Object.keys(MILLISECONDS_IN)), ...CALENDAR_UNITS];
  return units.includes(unit) ? unit : refuse(`"${unit}" is not a unit for this value. Units: ${units.join(', ')}.`);
}

const dateAdd = generic(3, 3, (_, name, amount, time) => {
  if (!isTime(time.type)) return undefined;
  const [unit, { sql }] = [unitOf(name, time.type), coerce(amount, BIGINT, 'The amount')];
  const size = MILLISECONDS_IN[unit];
  return size ? later(time, `${sql} * ${size}`) : onClock(time, (t) => `${t} + to_${unit}s(CAST(${sql} AS INTEGER))`);
});

const dateTrunc = generic(2, 2, (_, name, time) => {
  if (!isTime(time.type)) return undefined;
  const unit = unitOf(name, time.type);
  const cut = (t: string): string => `date_trunc('${unit}', ${t})`;
  if (time.type.kind !== 'zoned' || !MILLISECONDS_IN[unit]) return onClock(time, cut);
  // Units of less than a day keep the offset from UTC, so an hour that comes twice stays two hours.
  const start = (z: string): string => once([wallClock(z)], (t) => `${instantOf(z)} - (${t} - ${cut(t)})`);
  return { sql: once([time.sql], (z) => zonedAt(start(z), placeOf(z))), type: time.type };
});

/** Whole units that have passed, where DuckDB's function of this name counts boundaries. */
const dateDiff = generic(3, 3, (_, name, first, second) => {
  const [start, end] = unified([first, second], 'The two times');
  if (!isTime(start.type)) return undefined;
  const unit = unitOf(name, start.type);
  if (start.type.kind !== 'zoned' || MILLISECONDS_IN[unit]) {
    return stored(`date_sub('${unit}', ${instant(start)}, ${instant(end)})`, BIGINT);
  }
  const between = (from: string, to: string): string =>
    `date_sub('${unit}', ${wallClock(from)}, ${wallClock(zonedAt(instantOf(to), placeOf(from)))})`;
  return stored(once([start.sql, end.sql], between), BIGINT);
});

const ofTime = (type: Type, sql: (time: Value) => string): Definition =>
  generic(1, 1, (_, time) => (isTimeOrNull(time.type) ? stored(sql(time), type) : undefined));

const part = (name: string, modulus = ''): Definition => ofTime(BIGINT, (time) => `${name}(${clock(time)})${modulus}`);

const ofInterval = (kind: 'second' | 'month', sql: string): Definition =>
  generic(1, 1, (_, value) =>
    value.type.kind.endsWith(` to ${kind}`) ? stored(`${value.sql} ${sql}`, BIGINT) : undefined,
  );

const zoned = (time: Value): Value => cast(time, { kind: 'zoned', precision: precisionOf(time.type) });

const toIso = ofTime(VARCHAR, (time) => {
  if (time.type.kind === 'date') return time.sql;
  const text = timestampText(clock(time), precisionOf(time.type), 'T');
  return time.type.kind === 'zoned' ? `${text} || replace(${offsetText(time.sql)}, '+00:00', 'Z')` : text;
});

const NOW = "date_trunc('millisecond', CAST(now() AS TIMESTAMP))";

export const DATES: Functions = {
  now: generic(0, 0, () => ({ sql: zonedAt(NOW, "'UTC'"), type: ZONED })),
  localtimestamp: form('-> timestamp', () => NOW),
  current_date: form('-> date', () => NOW),
  current_timezone: form('-> varchar', () => "'UTC'"),
  date: generic(1, 1, (_, value) => cast(value, DATE)),
  date_add: dateAdd,
  date_diff: dateDiff,
  date_trunc: dateTrunc,
  last_day_of_month: ofTime(DATE, (time) => `last_day(${clock(time)})`),
  year: [part('year'), ofInterval('month', '// 12')],
  quarter: part('quarter'),
  month: [part('month'), ofInterval('month', '% 12')],
  ...aliases('week week_of_year', part('week')),
  ...aliases('year_of_week yow', part('isoyear')),
  ...aliases('day day_of_month', [part('day'), ofInterval('second', '// 86400000')]),
  ...aliases('day_of_week dow', part('isodow')),
  ...aliases('day_of_year doy', part('dayofyear')),
  hour: [part('hour'), ofInterval('second', '// 3600000 % 24')],
  minute: [part('minute'), ofInterval('second', '// 60000 % 60')],
  second: [part('second'), ofInterval('second', '// 1000 % 60')],
  millisecond: [part('millisecond', ' % 1000'), ofInterval('second', '% 1000')],
  to_milliseconds: ofInterval('second', ''),
  timezone_hour: ofTime(BIGINT, (time) => `${offsetMinutes(zoned(time).sql)} // 60`),
  timezone_minute: ofTime(BIGINT, (time) => `${offsetMinutes(zoned(time).sql)} % 60`),
  at_timezone: generic(2, 2, (_, time, zone) => {
    if (!isTime(time.type)) return undefined;
    const value = zoned(time);
    return { ...value, sql: zonedAt(instant(value), normalPlace(coerce(zone, VARCHAR, 'The zone').sql)) };
  }),
  with_timezone: generic(2, 2, (_, time, zone) => {
    if (time.type.kind !== 'timestamp') return undefined;
    const place = normalPlace(coerce(zone, VARCHAR, 'The zone').sql);
    return { ...zoned(time), sql: fromWallClock(time.sql, place, time.sql) };
  }),
  to_unixtime: ofTime(DOUBLE, (time) => `epoch_us(${instant(zoned(time))}) / 1e6`),
  from_unixtime: form('double, varchar? -> timestamp with time zone', (seconds, zone) =>
    zonedAt(`epoch_ms(CAST(floor(${seconds} * 1000 + 0.5) AS BIGINT))`, zone ? normalPlace(zone) : "'UTC'"),
  ),
  to_iso8601: toIso,
};
