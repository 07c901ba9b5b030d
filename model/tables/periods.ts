import { partitionOf, type Period } from '../core/partitioning';

/** A stretch of time in milliseconds, without its end. */
export type Span = readonly [start: number, end: number];

export const periodAt = (time: number, every: Period): string => partitionOf(new Date(time).toISOString(), every);

/** The time that a period covers, given as a `dt` such as `2024-01`, `2024-01-31` or `2024-01-31-23`. */
export function spanOf(period: string): Span {
  const [year = NaN, month = NaN, day, hour] = period.split('-').map(Number);
  const start = Date.UTC(year, month - 1, day ?? 1, hour ?? 0);
  if (day === undefined) return [start, Date.UTC(year, month)];
  return [start, hour === undefined ? Date.UTC(year, month - 1, day + 1) : Date.UTC(year, month - 1, day, hour + 1)];
}

export const widened = ([start, end]: Span, beforeSeconds: number, afterSeconds: number): Span => [
  start - beforeSeconds * 1000,
  end + afterSeconds * 1000,
];

/** The periods that overlap a span. */
export function periodsIn([start, end]: Span, every: Period): string[] {
  const periods: string[] = [];
  for (let time = start; time < end; time = spanOf(periodAt(time, every))[1]) periods.push(periodAt(time, every));
  return periods;
}

/** The periods that overlap any of the spans, as the first and last of each unbroken run. */
export function rangesOf(spans: readonly Span[], every: Period): [first: string, last: string][] {
  const ranges: [string, string][] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const [first, last] = [periodAt(start, every), periodAt(end - 1, every)];
    const open = ranges.at(-1);
    if (!open || spanOf(first)[0] > spanOf(open[1])[1]) ranges.push([first, last]);
    else if (last > open[1]) open[1] = last;
  }
  return ranges;
}
