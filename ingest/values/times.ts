import { DAY_MS } from '../../model/core/time';
import { cause } from '../../model/files/read-causes';
import type { Clues, Notation } from './notation';
import { wholly, type Problem } from './problem';
import { isInRange, timeAsJson, withFraction } from './time-json';

const CLOCK_TIME = '([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?';
const UTC_OFFSET = '(Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)';
const WEEKDAY = '(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?';
const DAY = '([0-9]{1,2})(?:st|nd|rd|th)?';
const MONTH = '([a-z]{3,9})\\.?';
const YEAR = '([0-9]{4}|[0-9]{2})';
const TIME = `(?:(?:T|,? +)${CLOCK_TIME}(?:[ \u202f]?([ap])\\.?m\\.?)? ?${UTC_OFFSET}?)?`;

/** Groups: the date's three parts in `order`, hour, minute, second, fraction, A or P, offset. */
const FORMS = [
  { order: 'ymd', date: '([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})' },
  { order: 'either', date: `([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]${YEAR}` },
  { order: 'dmy', date: `${WEEKDAY}${DAY}\\.?[-/ ]?${MONTH},?[-/ ]?${YEAR}` },
  { order: 'mdy', date: `${WEEKDAY}${MONTH}[-/ ]${DAY}(?:, ?|[-/ ])${YEAR}` },
  { order: 'ymd', date: `([0-9]{4})[-/ ]${MONTH}[-/ ]([0-9]{1,2})` },
  { order: 'ymd', date: '([12][0-9]{3})([0-9]{2})([0-9]{2})' },
].map(({ order, date }) => ({ order, grammar: wholly(date + TIME) }));

const MONTH_NAMES = 'january february march april may june july august september october november december';
const MONTHS = new Map(
  MONTH_NAMES.split(' ').flatMap((name, index) => [name, name.slice(0, 3)].map((word) => [word, index + 1] as const)),
).set('sept', 9);
const DAYS_IN_MONTH = [0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const TWO_DIGITS = Array.from({ length: 32 }, (_text, value) => String(value).padStart(2, '0'));

const NUMBER = /^(-?\d{1,15})(?:\.(\d{1,9})\d*)?$/;
/** It means the month's first day. */
export const MONTH_ONLY = /^[12]\d{3}-(?:0[1-9]|1[0-2])$/;
const LIKE_AN_HOUR = /^(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d$/;
const EXCEL_DAYS = { inUnixEpoch: 25_569, afterFalseLeapDay: 61 };
const NO_SUCH_TIME = { cause: cause('noSuchTime') };
const EITHER_ORDER = { cause: cause('eitherOrder'), ambiguous: true };

export type TimeKind = 'date' | 'timestamp';

interface Moment {
  /** `yyyy-MM-ddTHH:mm:ss` in UTC. */
  readonly seconds: string;
  /** The digits of a fraction of a second. */
  readonly fraction: string;
}

function calendarDay(year: number, month: number, day: number): string | undefined {
  const leapDay = month === 2 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 1 : 0;
  if (year < 1 || day < 1 || day > (DAYS_IN_MONTH[month] ?? 0) + leapDay) return undefined;
  return `${String(year).padStart(4, '0')}-${TWO_DIGITS[month]}-${TWO_DIGITS[day]}`;
}

const momentAt = (ms: number, fraction: string): Moment | Problem =>
  isInRange(ms) ? { seconds: timeAsJson(ms).slice(1, 20), fraction } : NO_SUCH_TIME;

/**
 * The unit of a Unix time, by its size: seconds from 1973 and milliseconds from 1979, until 2286. Other numbers have
 * another likely meaning: 20240926 is a date, 45561 a spreadsheet's day, and 253402300799 the last second of 9999.
 */
export function unixUnit(number: number, { presumesUnixTime }: Notation): Notation['numericDates'] {
  if (!presumesUnixTime && (number === 0 || LIKE_AN_HOUR.test(String(number)))) return undefined;
  if (number === 0 || (number >= 1e8 && number < 1e10)) return 'unix-seconds';
  return number >= 3e11 && number < 1e13 ? 'unix-milliseconds' : undefined;
}

function numericMoment(whole: string, fraction: string, unit: Notation['numericDates']): Moment | Problem {
  if (unit === 'excel') {
    if (/[1-9]/.test(fraction) || Number(whole) < EXCEL_DAYS.afterFalseLeapDay) return NO_SUCH_TIME;
    return momentAt((Number(whole) - EXCEL_DAYS.inUnixEpoch) * DAY_MS, '');
  }
  if (unit === 'unix-seconds' && fraction === '') return momentAt(Number(whole) * 1000, '');
  const picoseconds = BigInt(whole + fraction.padEnd(unit === 'unix-seconds' ? 12 : 9, '0'));
  const second = 10n ** 12n;
  const rest = ((picoseconds % second) + second) % second;
  return momentAt(Number((picoseconds - rest) / second) * 1000, String(rest).padStart(12, '0'));
}

function dayInEitherOrder(year: number, a: number, b: number, notation: Notation, clues: Clues): string | Problem {
  const { dateOrder: order } = notation;
  const expected = order && (order === 'day-first' ? calendarDay(year, b, a) : calendarDay(year, a, b));
  if (expected) return expected;
  const [dayFirst, monthFirst] = [calendarDay(year, b, a), calendarDay(year, a, b)];
  if (dayFirst === monthFirst) return dayFirst ?? NO_SUCH_TIME;
  if (order && notation.isOrderDetected) return { cause: cause('mixedOrder', order), refusesFile: true };
  if (order) return { cause: cause('otherOrder', order) };
  if (dayFirst && monthFirst) return EITHER_ORDER;
  clues.shown.add(dayFirst ? 'day-first' : 'month-first');
  return (dayFirst ?? monthFirst) as string;
}

function dayOf(order: string, parts: RegExpExecArray, notation: Notation, clues: Clues): string | Problem {
  const { 1: a = '', 2: b = '', 3: c = '' } = parts;
  const yearText = order === 'ymd' ? a : c;
  let year = Number(yearText);
  if (yearText.length === 2) {
    const from = notation.twoDigitYearsFrom;
    if (from === undefined) return { cause: cause('twoDigitYear') };
    year = from + ((year - (from % 100) + 100) % 100);
  }
  if (order === 'either') return dayInEitherOrder(year, Number(a), Number(b), notation, clues);
  const [month, day] = order === 'ymd' ? [b, c] : order === 'mdy' ? [a, b] : [b, a];
  return calendarDay(year, Number(month) || (MONTHS.get(month.toLowerCase()) ?? 0), Number(day)) ?? NO_SUCH_TIME;
}

function withClock(day: string, parts: RegExpExecArray): Moment | Problem {
  const { 4: hourText = '0', 5: minute = '00', 6: second = '00', 7: fraction = '', 8: half, 9: offset = '' } = parts;
  let hour = Number(hourText);
  if (half && (hour < 1 || hour > 12)) return NO_SUCH_TIME;
  if (half) hour = (hour % 12) + (half === 'p' || half === 'P' ? 12 : 0);
  if (hour > 23 || Number(minute) > 59 || Number(second) > 59) return NO_SUCH_TIME;
  const seconds = `${day}T${TWO_DIGITS[hour]}:${minute}:${second}`;
  if (offset[0] !== '+' && offset[0] !== '-') return { seconds, fraction };
  const [hours, minutes] = [Number(offset.slice(1, 3)), offset.length > 3 ? Number(offset.slice(-2)) : 0];
  if (hours > 18 || minutes > 59) return NO_SUCH_TIME;
  if (hours + minutes === 0) return { seconds, fraction };
  const ahead = (hours * 60 + minutes) * (offset.startsWith('-') ? -60_000 : 60_000);
  return momentAt(Date.parse(`${seconds}Z`) - ahead, fraction);
}

function momentOf(kind: TimeKind, text: string, notation: Notation, clues: Clues): Moment | Problem | undefined {
  const [, whole, fraction = ''] = NUMBER.exec(text) ?? [];
  const unit = whole && (notation.numericDates ?? (kind === 'timestamp' && unixUnit(Number(whole), notation)));
  if (unit) return numericMoment(whole, fraction, unit);
  for (const { order, grammar } of FORMS) {
    const parts = grammar.exec(text);
    if (!parts) continue;
    const day = dayOf(order, parts, notation, clues);
    return typeof day === 'string' ? withClock(day, parts) : day;
  }
  if (MONTH_ONLY.test(text)) return { seconds: `${text}-01T00:00:00`, fraction: '' };
  return whole ? { cause: cause('numericDate', kind) } : undefined;
}

/** What most programs write: a time in UTC, on a day that every year has. */
const ISO_TIME =
  /^[12]\d{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30))[T ](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?Z?$/;

/** Parses a date or a timestamp in the input's notation, and gives it in UTC as JSON. Undefined: it is no time at all. */
export function parseTime(
  kind: TimeKind,
  text: string,
  notation: Notation,
  clues: Clues,
): string | Problem | undefined {
  if (kind === 'timestamp' && ISO_TIME.test(text)) {
    if (text.length === 24 && text[10] === 'T' && text[23] === 'Z') return `"${text}"`;
    return withFraction(
      `${text.slice(0, 10)}T${text.slice(11, 19)}`,
      text.slice(20, text.endsWith('Z') ? -1 : undefined),
    );
  }
  const moment = momentOf(kind, text, notation, clues);
  if (!moment || 'cause' in moment) return moment;
  const { seconds, fraction } = moment;
  if (kind === 'timestamp') return withFraction(seconds, fraction);
  const isMidnight = seconds.endsWith('00:00:00') && (fraction === '' || Number(fraction) === 0);
  return isMidnight ? `"${seconds.slice(0, 10)}"` : { cause: cause('timeOfDay') };
}
