import { dayBefore, type Age } from '../core/expiry';
import type { Period } from '../core/partitioning';
import { count } from '../core/text';
import { periodAt, spanOf } from '../tables/periods';

/**
 * How far a dataset has expired. Only a run of `expire` writes it, so a lake that has had no run loses nothing,
 * however old its rows are. Times are epoch milliseconds, and each is the start of a partition.
 */
export interface ExpiryMark {
  readonly version: 1;
  /** The partitions before this have expired. A table that keeps its history takes them in at its next refresh. */
  readonly dueBefore: number;
  /** Every such table has done so up to here, so these partitions are deleted and take no rows. It never moves back. */
  readonly closedBefore?: number;
}

/** @param state the dataset's state prefix. Users' data depends on this key: never change it. */
export const markKey = (state: string): string => `${state}expiry.json`;

/** The start of the oldest partition that is not wholly older than `expireAfter`. */
export const horizonAt = (now: number, expireAfter: Age, every: Period): number =>
  spanOf(periodAt(dayBefore(now, expireAfter), every))[0];

/** Whether all of a partition lies before a time. It holds for a `dt` of any length, as earlier table versions have. */
export const endsBy = (dt: string, time: number | undefined): boolean => time !== undefined && spanOf(dt)[1] <= time;

export const describeExpiredRows = (rows: number, dryRun = false): string =>
  `${count(rows, 'row')} ${dryRun ? 'would be ' : ''}dropped, whose partitions have expired`;
