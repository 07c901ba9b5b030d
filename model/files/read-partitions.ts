import { partitionOf, projectedRange, type Partitioning, type Period, type Projection } from '../core/partitioning';
import { spanOf } from '../tables/periods';

/** Files hold due dates, bookings and forecasts. Each projected period costs an unfiltered query one S3 listing. */
const DAYS_AHEAD: Readonly<Record<Period, number>> = { month: 3653, day: 731, hour: 31 };

function lastMomentBefore({ every, since }: Partitioning): string {
  const start = every === 'month' ? `${since.slice(0, 7)}-01` : since;
  return new Date(Date.parse(start) - 1).toISOString();
}

/** Where rows go whose date is null or outside the projected range: the period before `since`. */
export function catchAllPartition(partitioning: Partitioning): string {
  return partitionOf(lastMomentBefore(partitioning), partitioning.every);
}

/** Whether a `dt` of any length starts before the declared range, so that it says nothing of its rows' time. */
export const isUndated = ({ every, since }: Partitioning, dt: string): boolean =>
  spanOf(dt)[0] < spanOf(partitionOf(since, every))[0];

/** What the Glue table of a file set projects: the declared range and the catch-all partition. */
export function projectedPartitioning(partitioning: Partitioning): Projection {
  const { every } = partitioning;
  const day = lastMomentBefore(partitioning).slice(0, 10);
  return { ...partitioning, since: every === 'month' ? `${day.slice(0, 7)}-01` : day, daysAhead: DAYS_AHEAD[every] };
}

/** A row's `dt` is the start of its `by` column, if that lies from `first` to `last`. Otherwise it is `catchAll`. */
export interface PartitionRule {
  readonly by: string;
  readonly first: string;
  readonly last: string;
  readonly catchAll: string;
}

export function partitionRule(partitioning: Partitioning | undefined, now: number): PartitionRule | undefined {
  if (!partitioning?.by) return undefined;
  const range = projectedRange({ ...partitioning, daysAhead: DAYS_AHEAD[partitioning.every] }, now);
  return { by: partitioning.by, ...range, catchAll: catchAllPartition(partitioning) };
}
