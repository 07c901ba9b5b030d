import { describeResult } from '../../engine/tables/describe';
import { refresh, refreshDownstream, type JobResult } from '../../engine/tables/refresh';
import type { Target } from '../../engine/core/target';
import type { Declaration } from '../../model/core/declaration';
import { LakewrightError, UsageError } from '../../model/core/errors';
import { isCompacted } from '../../model/tables/compacted';
import type { RunRequest } from '../../model/tables/protocol';
import type { GlobalOptions } from '../core/options';
import { findDeclared } from '../core/project';
import { openTarget } from '../core/target';

/** Prints each result, and gives what should make the command fail: the jobs that could not do their work. */
function report(results: readonly JobResult[]): string[] {
  for (const result of results) console.log(describeResult(result));
  const undone = results.filter(({ state }) => ['failed', 'held'].includes(state?.outcome?.status ?? ''));
  return undone.length > 0 ? [`Not up to date: ${undone.map(({ job }) => job.name).join(', ')}.`] : [];
}

export async function refreshCommand(
  name: string | undefined,
  options: GlobalOptions & { readonly env?: string; readonly compact?: boolean } & Pick<RunRequest, 'full' | 'history'>,
): Promise<void> {
  const { full, history } = options;
  if (history && (!full || name === undefined))
    throw new UsageError('--history cannot be undone, so it needs --full and the name of one table.');
  const target = await openTarget(options);
  const { platform } = target.project;
  const tables = [...platform.tables, ...(target.local ? [] : platform.datasets.filter(isCompacted))];
  if (tables.length === 0) {
    throw new LakewrightError('The platform lists no table. Declare one with derivedTable() or keyedTable().');
  }
  const chosen = name === undefined ? tables : [findDeclared(tables, name, 'derived or keyed table')];
  const jobs = chosen.map((table) => table.name);
  if (options.compact) return compact(target, jobs);
  const [failure] = report(await refresh(target, { jobs, full, history }));
  if (failure) throw new LakewrightError(failure);
}

async function compact(target: Target, jobs: readonly string[]): Promise<void> {
  if (target.local) throw new UsageError('The local lake has nothing to compact. Name an environment with --env.');
  await (await import('../../engine/tables/deployed-run')).runDeployed(target.deployment, { jobs, maintain: true });
  console.log('The tables are compacted.');
}

/** Follows a command that has changed datasets in the local lake. Gives what should make that command fail. */
export async function refreshAfter(target: Target, datasets: readonly Declaration[]): Promise<string[]> {
  return report(await refreshDownstream(target, datasets));
}
