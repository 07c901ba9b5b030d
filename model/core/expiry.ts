import type { Declaration } from './declaration';
import type { Faults } from './faults';
import type { Partitioning } from './partitioning';
import { matching } from './rules';
import { DAY_MS } from './time';

/** A length of time by the calendar, such as `'90 days'`, `'13 months'` or `'7 years'`. */
export type Age = `${number} ${'day' | 'month' | 'year'}${'s' | ''}`;

export interface ExpiryOptions {
  /**
   * Deletes each partition once all of it is this old, with its sources, rejections and uploads. AWS does it daily, and
   * `lakewright expire` does it at once. @default rows are kept for ever
   */
  readonly expireAfter?: Age;
  /**
   * Deletes sources, rejections and uploads this long after they arrived, and keeps the rows that they gave.
   * @default they are kept for as long as their rows
   */
  readonly expireSourcesAfter?: Age;
}

/** At least one of the two is set. */
export type Expiry = ExpiryOptions;

export const EXPIRY_OPTIONS = ['expireAfter', 'expireSourcesAfter'] as const;

/** How long S3 keeps an object that was overwritten or deleted, as a noncurrent version. */
export const DAYS_TO_UNDO = 30;

/** The parameters of a dataset's Glue table that show its options to the plan review. */
export const EXPIRY_PARAMETERS: Readonly<Record<keyof Expiry, string>> = {
  expireAfter: 'lakewright_expire_after',
  expireSourcesAfter: 'lakewright_expire_sources_after',
};

/** What each option deletes, as a message names it. */
export const EXPIRING: Readonly<Record<keyof Expiry, string>> = {
  expireAfter: 'rows',
  expireSourcesAfter: 'sources, rejections and uploads',
};

const AGE = /^([1-9]\d{0,3}) (day|month)s?$|^([1-9]\d?) years?$/;

export const age = matching(AGE, "whole days, months or years, like '90 days' or '13 months'");

export const EXPIRY_RULES = { expireAfter: age, expireSourcesAfter: age };

function lengthOf(text: string): { days: number; months: number } {
  const [, amount = 0, unit, years = 0] = AGE.exec(text) ?? [];
  return unit === 'day' ? { days: +amount, months: 0 } : { days: 0, months: +amount + 12 * +years };
}

/** The start of the UTC day that lies this far back. One month before 31 March is the last day of February. */
export function dayBefore(now: number, length: Age): number {
  const [today, { days, months }] = [new Date(now), lengthOf(length)];
  const [year, month] = [today.getUTCFullYear(), today.getUTCMonth() - months];
  return Math.min(Date.UTC(year, month, today.getUTCDate()), Date.UTC(year, month + 1, 0)) - days * DAY_MS;
}

const MEAN_MONTH_DAYS = 365.25 / 12;
/** No run of months differs from its mean length by this much. */
const MONTH_SLACK_DAYS = 3;

/** The fewest and the most days that an age can stand for. */
export function daysIn(length: string): { fewest: number; most: number; mean: number } {
  const { days, months } = lengthOf(length);
  const [mean, slack] = [days + months * MEAN_MONTH_DAYS, months > 0 ? MONTH_SLACK_DAYS : 0];
  return { fewest: Math.ceil(mean - slack), most: Math.floor(mean + slack), mean };
}

/** Whether there is a day on which `first` keeps less than `second`. No age means for ever. */
export function canBeShorter(first: string | undefined, second: string | undefined): boolean {
  if (first === undefined || second === undefined) return first !== undefined;
  const [a, b] = [lengthOf(first), lengthOf(second)];
  return a.months > 0 && b.months > 0 ? a.months < b.months : daysIn(first).fewest < daysIn(second).most;
}

export function readExpiry(
  faults: Faults,
  given: { readonly [Option in keyof Expiry]?: string },
  partition: Partitioning | undefined,
): Expiry | undefined {
  const { expireAfter, expireSourcesAfter } = given as Expiry;
  if (expireAfter && !partition) {
    faults.add('expireAfter deletes whole partitions, and there are none. Name a date column in partition.by.');
  }
  if (expireAfter && expireSourcesAfter && !canBeShorter(expireSourcesAfter, expireAfter)) {
    faults.add(
      `expireSourcesAfter is '${expireSourcesAfter}', but sources go with their rows after '${expireAfter}'. Make it shorter, or remove it.`,
    );
  }
  return expireAfter || expireSourcesAfter ? { expireAfter, expireSourcesAfter } : undefined;
}

export const expiryOf = (declaration: Declaration): Expiry | undefined =>
  (declaration as { readonly expiry?: Expiry }).expiry;
