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
  const closed = (await readVersioned<ExpiryMark>(store, markKey(state)))?.value.closedBefore;
  return closed && Math.min(closed, horizonAt(Date.now(), expiry.expireAfter, partition.every));
}
