import { describeRun } from '../../engine/core/run-summary';
import type { Target } from '../../engine/core/target';
import { expire } from '../../engine/expiry/expire';
import type { Expired } from '../../engine/expiry/procedure';
import { runWarehouse } from '../../engine/warehouse/run-warehouse';
import { LakewrightError } from '../../model/core/errors';
import { DAYS_TO_UNDO } from '../../model/core/expiry';
import { count } from '../../model/core/text';
import { isExpiring, type Expiring } from '../../model/expiry/settings';
import { withExpiryAccepted } from '../../model/lock/lock';
import { periodAt } from '../../model/tables/periods';
import type { GlobalOptions } from '../core/options';
import { findDeclared, loadProject } from '../core/project';
import { openTarget } from '../core/target';
import { refreshAfter } from '../tables/refresh';

function chosenIn({ project: { platform } }: Target, name: string | undefined): Expiring[] {
  const named = name === undefined ? platform.datasets : [findDeclared(platform.datasets, name)];
  const chosen = named.filter(isExpiring);
  if (chosen.length > 0) return chosen;
  const subject = name === undefined ? 'No dataset has expireAfter' : `"${name}" has no expireAfter`;
  throw new LakewrightError(`${subject}, so nothing expires. Streams and file sets take that option.`);
}

function describeExpired({ name, partition }: Expiring, { horizons, counts }: Expired, dryRun?: boolean): string {
  const limits = [
    ...(partition && horizons.rows ? [`rows before ${periodAt(horizons.rows, partition.every)}`] : []),
    ...(horizons.sources ? [`sources that arrived before ${periodAt(horizons.sources, 'day')}`] : []),
  ];
  const deleted = [
    counts.partitions && count(counts.partitions, 'partition'),
    counts.files && `rows of ${count(counts.files, 'file')}`,
    counts.earlier && `${count(counts.earlier, 'file')} of earlier table versions`,
    counts.uploads && count(counts.uploads, 'upload'),
    counts.sources && `sources in ${count(counts.sources, 'object')}`,
    counts.rejections && `rejections in ${count(counts.rejections, 'object')}`,
  ].filter(Boolean);
  const result =
    deleted.length > 0 ? `${dryRun ? 'would delete' : 'deleted'} ${deleted.join(', ')}` : 'nothing to delete';
  return `${name}: ${result}${limits.length > 0 ? ` (${limits.join(' and ')} expire)` : ''}`;
}

export async function expireCommand(
  name: string | undefined,
  options: GlobalOptions & { readonly env?: string; readonly dryRun?: boolean },
): Promise<void> {
  const { dryRun, config } = options;
  const target = await openTarget(options, loadProject(config, dryRun ? withExpiryAccepted : undefined));
  const chosen = chosenIn(target, name);
  const failures: string[] = [];
  for (const dataset of chosen) {
    const expired = await expire(target, dataset, { dryRun });
    console.log(describeExpired(dataset, expired, dryRun));
    for (const table of expired.horizons.waitsFor) {
      failures.push(
        `Expired rows of "${dataset.name}" stay until "${table}" has them in its history. See why it does not with: lakewright refresh ${table}`,
      );
    }
    if (!target.local || dryRun || dataset.kind !== 'files') continue;
    for (const summary of await runWarehouse(target, dataset)) {
      console.log(describeRun(summary));
      failures.push(...(summary.refusals ?? []));
    }
  }
  // In an environment, each table has a schedule that does this.
  if (target.local && !dryRun) failures.push(...(await refreshAfter(target, chosen)));
  if (!target.local && !dryRun)
    console.error(`S3 keeps what was deleted as noncurrent versions for ${DAYS_TO_UNDO} days.`);
  if (failures.length > 0) throw new LakewrightError(failures.join('\n'));
}
