import { count } from '../../model/core/text';
import type { Outcome } from '../../model/tables/state';
import type { DerivedSpec } from '../../model/tables/spec';
import { STOPS } from '../../sql/tables/stops';
import type { JobResult } from './refresh';

function success({ job }: JobResult, { periods, hasWritten, wasBuilt }: Outcome): string {
  if (job.kind === 'check') return 'passed';
  if (wasBuilt) return 'built';
  if (!hasWritten) return 'up to date';
  const every = job.kind === 'derived-table' && periods > 0 && job.incremental?.every;
  return every ? `${count(periods, every)} replaced` : 'refreshed';
}

/** How a job's last run ended, in a few words. */
export function describeOutcome(result: JobResult): string {
  const outcome = result.state?.outcome;
  if (!outcome) return 'not run yet';
  switch (outcome.status) {
    case 'ok':
      return success(result, outcome);
    case 'failing':
      return `${outcome.reason}`;
    case 'failed':
      return `failed: ${outcome.reason}`;
    case 'held':
      return `held back, because ${outcome.reason}`;
  }
}

/** A job's line in a command's output, followed by a failing check's sample rows. */
export function describeResult(result: JobResult): string {
  const { job, state } = result;
  const sample = state?.outcome?.status === 'failing' ? (state.live?.failures?.sample ?? []) : [];
  const title = job.kind === 'check' ? `check ${job.name}` : job.name;
  return [`${title}: ${describeOutcome(result)}`, ...sample.map((row) => `  ${JSON.stringify(row)}`)].join('\n');
}

export function describeDifference({ name, incremental }: DerivedSpec, period: string): string {
  if (period === 'null') return `${name}: differs from its full SELECT. ${STOPS.lakewright_no_period}`;
  return (
    `${name}: differs from its full SELECT, first where ${incremental?.by} is in ${period}. Its SQL reads outside ` +
    'that period, or gives other rows each time. Widen incremental.before or after, or list a source in incremental.whole.'
  );
}
