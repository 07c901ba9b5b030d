import type { Declaration } from '../model/core/declaration';
import { storedSources } from '../model/platform/catalog';
import { jobId } from '../model/tables/graph';
import { listAll } from '../runtime/object-store';
import type { Target } from '../engine/core/target';
import { lastLanded } from '../engine/freshness/last-landed';
import { staleDatasets } from '../engine/freshness/stale';
import { describeOutcome } from '../engine/tables/describe';
import { jobsOf, resultsOf, type JobResult } from '../engine/tables/refresh';

export interface CheckStatus {
  readonly name: string;
  readonly state: 'passed' | 'failing' | 'not run';
  /** In a few words. The failing rows themselves stay out of a report, which is shared. */
  readonly outcome: string;
}

export interface Health {
  /** When rows last landed, or the table was last refreshed, in epoch milliseconds. */
  readonly updatedAt?: number;
  /** Why its rows may be out of date. */
  readonly staleness?: string;
  readonly checks: readonly CheckStatus[];
}

/** Whether the stored outcome is that of the declaration as it is now. */
const isCurrent = ({ job, state }: JobResult): boolean =>
  state?.outcome !== undefined &&
  (state.outcome.status === 'held' || (state.next ?? state.live)?.definition === job.definition);

function checkStatus(result: JobResult): CheckStatus {
  const { name } = result.job;
  if (!isCurrent(result)) return { name, state: 'not run', outcome: 'not run yet' };
  return {
    name,
    state: result.state?.outcome?.status === 'ok' ? 'passed' : 'failing',
    outcome: describeOutcome(result),
  };
}

function staleness(result: JobResult): string | undefined {
  if (!isCurrent(result)) return 'It has not been built as it is declared now. Run "lakewright refresh".';
  return result.state?.outcome?.status === 'ok' ? undefined : `Its last refresh: ${describeOutcome(result)}`;
}

/** An erasure or an expiry rewrites a dataset's files, so only an export goes by the times of its own. */
async function lastUpdate(target: Target, table: Declaration): Promise<number> {
  const dataset = target.project.platform.datasets.find((each) => each === table);
  // No landing is as young as Infinity, so it looks at all of a stream's partitions.
  if (dataset) return lastLanded(target, dataset, Date.now(), Infinity);
  const files = await listAll(target.store('lake'), target.project.layout.table(table));
  return files.reduce((latest, { modified }) => Math.max(latest, +modified), 0);
}

/** Gives each table's freshness and checks, as their last run left them. It runs nothing, so a report changes no table. */
export async function healthReader(target: Target): Promise<(table: Declaration) => Promise<Health>> {
  const { platform } = target.project;
  const [results, stale] = await Promise.all([resultsOf(target, jobsOf(target)), staleDatasets(target)]);
  const resultOf = new Map(results.map((result) => [result.job.id, result]));
  return async (table) => {
    const checks = platform.checks
      .filter(({ uses }) => storedSources(uses).includes(table))
      .map((check) => checkStatus(resultOf.get(jobId(check))!));
    const built = platform.tables.find((each) => each === table);
    if (built) {
      const result = resultOf.get(jobId(built))!;
      return { updatedAt: result.state?.refreshedAt, staleness: staleness(result), checks };
    }
    const updatedAt = (await lastUpdate(target, table)) || undefined;
    return { updatedAt, staleness: stale.find(({ name }) => name === table.name)?.message, checks };
  };
}
