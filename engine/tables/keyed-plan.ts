import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteText } from '../../model/core/sql-text';
import { EXPIRED, REST } from '../../model/tables/names';
import type { KeyedSpec } from '../../model/tables/spec';
import type { Build, Statement } from '../../model/tables/state';
import { keptChanges } from '../../sql/tables/history';
import { newestSelect, upsert } from '../../sql/tables/keyed';
import { textList } from '../../sql/tables/select';
import { replacement } from '../../sql/tables/statements';
import { fingerprintOf, hasOnlyGrown, type Partitions } from './fingerprints';
import { isDue, isSealed, type Marks } from './history';

/** A longer list would prune little, and could make the statement too long. */
const MOST_LISTED_PARTITIONS = 1000;

/**
 * Merging is enough while changes are only added. Once one is taken away or erased, any key may be affected.
 * Gives a fingerprint of the partitions whose changes are to be kept as history, if there are any.
 */
export function observeChanges(
  table: KeyedSpec,
  build: Build,
  sources: readonly Partitions[],
  marks: Marks = {},
): string | undefined {
  const [partitions, erased] = [sources[0] as Partitions, sources[1]?.get(REST)];
  const { seen = {}, unmerged } = build.changes ?? {};
  const now = Object.fromEntries([...partitions].map(([partition, parts]) => [partition, fingerprintOf(parts)]));
  const changed = Object.keys(now).filter((partition) => now[partition] !== seen[partition]);
  const hasGrown = Object.entries(seen).every(
    ([partition, was]) => isSealed(table, build, partition) || hasOnlyGrown(was, partitions.get(partition)),
  );
  const wasErased = build.erased;
  build.erased = erased && fingerprintOf(erased.toSorted());
  const canMerge = unmerged && hasGrown && build.erased === wasErased;
  const due = Object.keys(now)
    .filter(isDue(table, build, marks))
    .sort();
  build.changes = {
    seen: now,
    unmerged: canMerge ? [...new Set([...unmerged, ...changed])] : undefined,
    due: due.length > 0 ? [due[0] as string, due.at(-1) as string] : undefined,
  };
  return due.length > 0 ? fingerprintOf(due.map((partition) => `${partition} ${now[partition]}`)) : undefined;
}

/**
 * The rows that readers see are the newest of all changes, expired or not. The expired ones are kept apart from them,
 * so that a key goes back to its history when a later change is taken away.
 * @param live the build in use, which holds the history.
 */
export function keyedStatement(table: KeyedSpec, build: Build, live: Build, period: string): Statement {
  const { unmerged, due } = build.changes ?? {};
  const hasErased = build.erased !== undefined;
  const afresh = (partitions?: string): Statement => {
    const kept = build.history?.hasRows ? keptChanges(table, live) : undefined;
    return replacement(build, [period], newestSelect(table, period, { partitions, kept, hasErased }));
  };
  if (period === EXPIRED) {
    const partitions = due ? `${PARTITION_KEY} BETWEEN ${due.map(quoteText).join(' AND ')}` : 'false';
    return build === live ? upsert(build, table, period, { partitions, hasErased }) : afresh(partitions);
  }
  if (!unmerged || table.canLoseChanges) return afresh();
  const canPrune = table.isPartitioned && unmerged.length > 0 && unmerged.length <= MOST_LISTED_PARTITIONS;
  const partitions = canPrune ? `${PARTITION_KEY} IN (${textList(unmerged)})` : undefined;
  return upsert(build, table, period, { partitions, hasErased });
}
