import { DAY_MS } from '../../model/core/time';
import { DIGITS } from '../values/numbers';
import { timeAsJson } from '../values/time-json';
import type { NumberStyle } from './styles';

/** Excel shows and takes this many. What a stored number has beyond them is the noise of binary arithmetic. */
const SIGNIFICANT_DIGITS = 15;

/** The number of 1 January 1970 in each date system. */
const UNIX_EPOCH = { from1900: 25_569, from1904: 24_107 };
/** Excel counts a 29 February 1900, which never was. */
const FALSE_LEAP_DAY = 60;
const YEAR_10000_MS = Date.UTC(10_000, 0);

/** A stored number with a decimal point and no grouping. */
export function formatNumber(stored: string, value: number, { widths }: NumberStyle): string {
  const shortest = String(value);
  if (!Number.isInteger(value))
    return shortest.length > SIGNIFICANT_DIGITS ? String(Number(value.toPrecision(SIGNIFICANT_DIGITS))) : shortest;
  // Other programs store ids with more digits than a double holds.
  const whole = Number.isSafeInteger(value) || !DIGITS.test(stored) ? shortest : stored;
  return value < 0 ? whole : whole.padStart(widths?.find(({ upTo }) => value <= upTo)?.digits ?? 0, '0');
}

/** `HH:mm:ss`, and the milliseconds if there are any. */
const clockOf = (ms: number): string => timeAsJson(ms % DAY_MS).slice(12, ms % 1000 === 0 ? 20 : 24);

const DATES = new Map<number, string>();
const MOST_KEPT_DATES = 50_000;

/** `yyyy-MM-dd`. `toISOString` is slow, and a sheet has the same days many times. */
function dateOf(unixDay: number): string {
  let date = DATES.get(unixDay);
  if (date) return date;
  date = new Date(unixDay * DAY_MS).toISOString().slice(0, 10);
  if (DATES.size < MOST_KEPT_DATES) DATES.set(unixDay, date);
  return date;
}

/** Hours, minutes and seconds. The hours may pass 24. */
function formatDuration(ms: number): string {
  const size = Math.abs(ms);
  const hours = String(Math.floor(size / 3_600_000)).padStart(2, '0');
  return `${ms < 0 ? '-' : ''}${hours}${clockOf(size).slice(2)}`;
}

/** Undefined: Excel shows no date for the number either. */
function formatMoment(ms: number, isFrom1904: boolean, showsClock: boolean): string | undefined {
  const day = Math.floor(ms / DAY_MS);
  const epoch = isFrom1904 ? UNIX_EPOCH.from1904 : UNIX_EPOCH.from1900 - (day < FALSE_LEAP_DAY ? 1 : 0);
  const unixMs = ms - epoch * DAY_MS;
  if (day < 0 || unixMs >= YEAR_10000_MS) return undefined;
  // These two are written as Excel shows them, so that no date column takes them.
  const falseDay = isFrom1904
    ? undefined
    : day === 0
      ? '1900-01-00'
      : day === FALSE_LEAP_DAY
        ? '1900-02-29'
        : undefined;
  const date = falseDay ?? dateOf(day - epoch);
  return showsClock || ms % DAY_MS !== 0 ? `${date} ${clockOf(ms)}` : date;
}

/** A stored number as a date or time in ISO 8601, if its style makes it one. Excel keeps times to the millisecond. */
export function formatTime(value: number, { kind }: NumberStyle, isFrom1904: boolean): string | undefined {
  const ms = Math.round(value * DAY_MS);
  if (!Number.isSafeInteger(ms)) return undefined;
  switch (kind) {
    case 'number':
      return undefined;
    case 'duration':
      return formatDuration(ms);
    case 'time':
      return ms < DAY_MS ? formatDuration(ms) : formatMoment(ms, isFrom1904, true);
    case 'date':
    case 'timestamp':
      return formatMoment(ms, isFrom1904, kind === 'timestamp');
  }
}
