import type { Check } from './check';
import { storedSources } from '../platform/catalog';
import type { Stream } from '../streams/stream';
import { HOURLY } from './declaring';
import { isStoredTable, jobId, type Job, type Jobs } from './graph';
import type { JobSpec } from './spec';

/** Consents to a loss of history: of the values that today's columns cannot take, or of all of it. */
export type HistoryChoice = 'convert' | 'drop';

/** The input of a run. */
export interface RunRequest {
  /** Job ids. What they need comes first, and the checks of the tables follow. @default every job */
  readonly jobs?: readonly string[];
  /** Builds the named tables anew. */
  readonly full?: boolean;
  /** For `full`. @default history is kept whole, or the refresh fails */
  readonly history?: HistoryChoice;
  /** For an erasure, which cannot wait: a named job is held back only by another named table. */
  readonly urgent?: boolean;
  /** Compacts and cleans up, in place of a refresh. */
  readonly maintain?: boolean;
  /** Nobody waits for its result, so it may leave its work to an equal run that is waiting already. */
  readonly scheduled?: boolean;
}

export type WriterEvent =
  | { readonly setup: true }
  | { readonly execution: string; readonly request: RunRequest; readonly previous: WriterReply };

export type WriterReply =
  | { readonly next: 'continue' | 'wait' | 'succeed' }
  | { readonly next: 'announce'; readonly tables: readonly string[] }
  | { readonly next: 'fail'; readonly cause: string };

/** Starts the cause of a run that did all it could, but in which jobs failed. */
export const JOBS_FAILED = 'These failed:';

export interface WriterSettings {
  readonly jobs: readonly JobSpec[];
  readonly bucket: string;
  readonly database: string;
  readonly workgroup: string;
}

const followsTables = (check: Check): boolean => storedSources(check.uses).some(isStoredTable);

const scheduleOf = (job: Job | Stream): string | undefined =>
  ('schedule' in job ? job.schedule : undefined) ?? (job.kind === 'check' && followsTables(job) ? undefined : HOURLY);

/** The request that each schedule sends. */
export function scheduledRequests(
  { tables, checks }: Jobs,
  compacted: readonly Stream[] = [],
): Map<string, RunRequest> {
  const requests = new Map<string, RunRequest>();
  for (const job of [...tables, ...checks, ...compacted]) {
    const schedule = scheduleOf(job);
    if (schedule)
      requests.set(schedule, { jobs: [...(requests.get(schedule)?.jobs ?? []), jobId(job)], scheduled: true });
  }
  return requests;
}

/** The jobs of a run, in order. A request that outlived a deployment may name jobs that are gone. */
export function jobsFor(all: readonly JobSpec[], { jobs }: RunRequest): JobSpec[] {
  const chosen = new Set(jobs ?? all.map(({ id }) => id));
  for (const job of all.toReversed()) if (chosen.has(job.id)) job.needs.forEach((id) => chosen.add(id));
  return all.filter(
    ({ id, kind, needs }) => chosen.has(id) || (kind === 'check' && needs.some((each) => chosen.has(each))),
  );
}
