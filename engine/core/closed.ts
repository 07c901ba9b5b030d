import type { Expiry } from '../../model/core/expiry';
import type { Partitioning } from '../../model/core/partitioning';
import { horizonAt, markKey, type ExpiryMark } from '../../model/expiry/mark';
import type { ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';

export interface Closable {
  readonly state: string;
  readonly expiry?: Expiry;
  readonly partition?: Partitioning;
}

/** The time before which a dataset takes no rows. A longer `expireAfter` opens partitions again, without a run. */
export async function closedBefore(
  store: ObjectStore,
  { state, expiry, partition }: Closable,
): Promise<number | undefined> {
  if (!expiry?.expireAfter || !partition) return undefined;
  const mark = (await readVersioned<ExpiryMark>(store, markKey(state)))?.value;
  return mark && Math.min(mark.closedBefore, horizonAt(Date.now(), expiry.expireAfter, partition.every));
}
