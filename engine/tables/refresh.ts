import type { Declaration } from '../../model/core/declaration';
import { LakewrightError } from '../../model/core/errors';
import { withDownstream } from '../../model/platform/downstream';
import { isCompacted } from '../../model/tables/compacted';
import { jobId } from '../../model/tables/graph';
import { jobsFor, type RunRequest } from '../../model/tables/protocol';
import { specsOf, type JobSpec } from '../../model/tables/spec';
import type { JobState } from '../../model/tables/state';
import { HIDDEN } from '../../model/core/sensitive';
import { isSensitive } from '../core/sensitive';
import type { Target } from '../core/target';
import { readState } from './writer';

export interface JobResult {
  readonly job: JobSpec;
  readonly state?: JobState;
}

export function jobsOf({ project: { platform, layout }, local }: Target): JobSpec[] {
  return specsOf(platform, layout, local ? [] : platform.datasets.filter(isCompacted));
}

/** Hides the values of sensitive columns in a check's sample rows, which commands print. */
function shown(target: Target, { id }: JobSpec, state?: JobState): JobState | undefined {
  const [check, failures] = [target.project.platform.checks.find((each) => jobId(each) === id), state?.live?.failures];
  if (!check || !state?.live || !failures) return state;
  // A second column named `email` is stored as `email_2`.
  const hides = (key: string): boolean =>
    [key, key.replace(/_\d+$/, '')].some((name) => isSensitive(target, check, name));
  const sample = failures.sample.map((row) =>
    Object.fromEntries(Object.entries(row).map(([key, value]) => [key, hides(key) ? HIDDEN : value])),
  );
  return { ...state, live: { ...state.live, failures: { ...failures, sample } } };
}

export function resultsOf(target: Target, jobs: readonly JobSpec[]): Promise<JobResult[]> {
  return Promise.all(
    jobs.map(async (job) => ({ job, state: shown(target, job, await readState(target.store('lake'), job.id)) })),
  );
}

/** Runs the writer, here or on AWS, and gives how each job of the run ended. A job that fails does not throw. */
export async function refresh(target: Target, request: RunRequest = {}): Promise<JobResult[]> {
  const all = jobsOf(target);
  const jobs = jobsFor(all, request);
  if (jobs.length === 0) return [];
  if (target.local) await (await import('./local-run')).runLocally(target, all, request);
  else await (await import('./deployed-run')).runDeployed(target.deployment, request);
  const results = await resultsOf(target, jobs);
  for (const { job, state } of results) {
    // A refresh that would lose history begins no build.
    if (state?.outcome?.status === 'failed' && state.live?.history) continue;
    if (state?.outcome?.status === 'held' || (state?.next ?? state?.live)?.definition === job.definition) continue;
    throw new LakewrightError(
      `${job.kind} "${job.name}" is not deployed as it is declared here. Apply the lake stack, and run this again.`,
    );
  }
  return results;
}

/** Refreshes the tables and checks that read any of these datasets, by whatever path. */
export function refreshDownstream(target: Target, datasets: readonly Declaration[]): Promise<JobResult[]> {
  const { platform } = target.project;
  const { tables, checks } = platform;
  const fed = withDownstream(platform, datasets);
  return refresh(target, { jobs: [...tables, ...checks].filter((job) => fed.has(job)).map(jobId) });
}
