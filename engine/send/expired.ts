import type { Expiry } from '../../model/core/expiry';
import type { Partitioning } from '../../model/core/partitioning';
import { horizonAt } from '../../model/expiry/mark';
import { periodAt } from '../../model/tables/periods';

interface Expirable {
  readonly expiry?: Expiry;
  readonly partition?: Partitioning;
}

/** The oldest partition that has not expired today. Empty for a dataset that keeps its rows. */
export function firstLivePartition({ expiry, partition }: Expirable): string {
  if (!expiry?.expireAfter || !partition) return '';
  return periodAt(horizonAt(Date.now(), expiry.expireAfter, partition.every), partition.every);
}

/** A producer may not read how far the lake has expired, so it cannot tell which of the two ends these rows meet. */
export const describeExpired = (dataset: Expirable, rows: string): string =>
  `expired, so dropped on arrival or deleted by a coming expiry: ${rows} dated before ${firstLivePartition(dataset)}`;
