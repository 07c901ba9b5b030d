import { digestOf } from '../../model/core/digest';
import type { ExpiryMark } from '../../model/expiry/mark';
import { WRITER_STATE } from '../../model/tables/names';
import { JOBS_FAILED, jobsFor, type RunRequest, type WriterReply } from '../../model/tables/protocol';
import type { JobSpec, Source } from '../../model/tables/spec';
import { stateKey, type JobState, type Outcome } from '../../model/tables/state';
import { Lease } from '../../runtime/lease';
import type { ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import { listPartitions, partitionsOfBuild, type Partitions } from './fingerprints';
import type { Marks } from './history';
import { JobRun, OutOfTime, type RunContext } from './job-run';
import type { QueryEngine } from './query-engine';

export interface WriterParts {
  /** Every job, each after those that it needs. */
  readonly jobs: readonly JobSpec[];
  readonly store: ObjectStore;
  readonly engine: QueryEngine;
  readonly isRunning: (run: string) => Promise<boolean>;
  /** Hears of each check that has a result, once the run is over. */
  readonly onChecked?: (check: string, failingRows: number) => void;
}

export interface Call {
  readonly run: string;
  readonly request: RunRequest;
  /** The reply to the run's previous call. */
  readonly previous?: WriterReply;
  /** When the call must return, in epoch milliseconds. */
  readonly deadline: number;
}

/** Step Functions takes a cause of 32,768 characters. */
const LONGEST_CAUSE = 30_000;

export async function readState(store: ObjectStore, id: string): Promise<JobState | undefined> {
  return (await readVersioned<JobState>(store, stateKey(id)))?.value;
}

/** Gives each table's view something to select from, with the declared columns. It changes no row. */
export async function setUp({ jobs, store, engine }: WriterParts): Promise<void> {
  for (const job of jobs) {
    if (job.kind !== 'check') await engine.catalog?.publish(job, (await readState(store, job.id))?.live);
  }
}

/** Does as much of a run as fits before the deadline. Any call can be repeated. */
export async function advance(parts: WriterParts, call: Call): Promise<WriterReply> {
  const { run, request, previous } = call;
  const leaseAt = (name: string): Lease => new Lease(parts.store, `${WRITER_STATE}${name}.json`, parts.isRunning);
  const lease = leaseAt('lease');
  const queue = request.scheduled ? leaseAt(`waiting/${digestOf(JSON.stringify(request), 16)}`) : undefined;
  const turn = await lease.acquire(run);
  if (!('term' in turn)) {
    // One waiting run for each schedule is enough, however long the writer is busy.
    return { next: queue && 'leftTo' in (await queue.acquire(run)) ? 'succeed' : 'wait' };
  }
  const place = await queue?.read();
  if (place?.holder === run) await queue?.giveUp({ term: place.term, holder: run });

  const work = new Work(parts, call);
  let failures: string[];
  try {
    failures = await (request.maintain ? work.maintain() : work.refresh());
  } catch (error) {
    if (error instanceof OutOfTime) return { next: 'continue' };
    throw error;
  }
  const runs = [...work.opened.values()];
  const changed = runs.filter(({ state }) => state.isUnannounced);
  if (changed.length > 0 && previous?.next !== 'announce') {
    return { next: 'announce', tables: changed.map(({ job }) => job.name) };
  }
  for (const each of changed) await each.noteAnnounced();
  for (const { job, state } of runs) {
    if (state.live?.failures) parts.onChecked?.(job.name, state.live.failures.count);
  }
  await lease.giveUp({ term: turn.term, holder: run });
  if (failures.length === 0) return { next: 'succeed' };
  return { next: 'fail', cause: [JOBS_FAILED, ...failures].join('\n').slice(0, LONGEST_CAUSE) };
}

/** One call's pass over the jobs of its run. */
class Work implements RunContext {
  readonly run: string;
  readonly store: ObjectStore;
  readonly engine: QueryEngine;
  readonly deadline: number;
  readonly makesHistory: boolean;
  readonly opened = new Map<string, JobRun>();
  private readonly listings = new Map<string, Partitions>();
  private knownMarks?: Promise<Marks>;
  private readonly request: RunRequest;
  private readonly jobs: readonly JobSpec[];

  constructor({ jobs, store, engine }: WriterParts, { run, request, deadline }: Call) {
    [this.run, this.store, this.engine, this.deadline, this.request] = [run, store, engine, deadline, request];
    this.jobs = jobsFor(jobs, request);
    this.makesHistory = !request.urgent;
  }

  /** Gives the failures. */
  async refresh(): Promise<string[]> {
    const { full = false, jobs: named, history, urgent } = this.request;
    const outcomes = new Map<JobSpec, Outcome>();
    for (const job of this.jobs) {
      const isUrgent = ({ id }: JobSpec): boolean => urgent === true && named?.includes(id) === true;
      const waitsFor = (need: JobSpec): boolean =>
        job.needs.includes(need.id) && (!isUrgent(job) || (isUrgent(need) && need.kind !== 'check'));
      const [unmet, outcome] = [...outcomes].find(([need, { status }]) => waitsFor(need) && status !== 'ok') ?? [];
      const jobRun = await this.open(job);
      const isFull = full && (named?.includes(job.id) ?? true);
      const reason = unmet && `${unmet.kind} "${unmet.name}" ${outcome?.status === 'held' ? 'is held back' : 'failed'}`;
      outcomes.set(job, await (reason ? jobRun.hold(reason) : jobRun.refresh(isFull, isFull ? history : undefined)));
    }
    return [...outcomes].flatMap(([job, { status, reason }]) => (status === 'failed' ? [failureOf(job, reason)] : []));
  }

  /** Gives the failures. */
  async maintain(): Promise<string[]> {
    const failures: string[] = [];
    for (const job of this.jobs) {
      const failure = job.kind === 'check' ? undefined : await (await this.open(job)).maintain(job);
      if (failure !== undefined) failures.push(failureOf(job, failure));
    }
    return failures;
  }

  async partitionsOf({ name, prefix }: Source, isFresh: boolean): Promise<Partitions> {
    if (prefix === undefined) {
      return partitionsOfBuild((this.opened.get(name)?.state ?? (await readState(this.store, name)))?.live);
    }
    const partitions = (!isFresh && this.listings.get(prefix)) || (await listPartitions(this.store, prefix));
    this.listings.set(prefix, partitions);
    return partitions;
  }

  marks(): Promise<Marks> {
    return (this.knownMarks ??= this.readMarks());
  }

  private async readMarks(): Promise<Marks> {
    const marks: Record<string, ExpiryMark> = {};
    for (const key of new Set(this.jobs.flatMap(({ history }) => history?.routes.map(({ mark }) => mark) ?? []))) {
      const stored = await readVersioned<ExpiryMark>(this.store, key);
      if (stored) marks[key] = stored.value;
    }
    return marks;
  }

  private async open(job: JobSpec): Promise<JobRun> {
    const jobRun = await JobRun.open(job, this);
    this.opened.set(job.id, jobRun);
    return jobRun;
  }
}

const failureOf = ({ kind, name }: JobSpec, reason = ''): string => `${kind} "${name}": ${reason}`;
