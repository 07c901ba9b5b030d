import { randomBytes, randomUUID } from 'node:crypto';
import { count } from '../../model/core/text';
import { buildPrefix, EXPIRED, REST } from '../../model/tables/names';
import type { HistoryChoice } from '../../model/tables/protocol';
import { isCopy, type JobSpec, type Source, type TableSpec } from '../../model/tables/spec';
import {
  stateKey,
  type Build,
  type JobState,
  type Outcome,
  type Progress,
  type Statement,
} from '../../model/tables/state';
import { listAll, type ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import { storedColumns } from '../../sql/tables/statements';
import { explainStop } from '../../sql/tables/stops';
import { partitionsOfBuild, type Partitions } from './fingerprints';
import { historyLoss, sealDue, sealClosed, type Marks } from './history';
import { inherit, nextStatement, observe, record } from './plan';
import type { Answer, QueryEngine } from './query-engine';

export interface RunContext {
  /** The id of the run. */
  readonly run: string;
  readonly store: ObjectStore;
  readonly engine: QueryEngine;
  /** When this call of the run must return, in epoch milliseconds. */
  readonly deadline: number;
  /** False where rows may have failed a check, because history cannot be computed again. */
  readonly makesHistory: boolean;
  /** What a source holds now. `isFresh` rules out a listing from before the last statement. */
  partitionsOf(source: Source, isFresh: boolean): Promise<Partitions>;
  /** How far the datasets had expired before this call listed any of them. */
  marks(): Promise<Marks>;
}

/** The call's time is up. All that the next call needs is stored. */
export class OutOfTime extends Error {}

/** Only these are sent again. A statement that timed out or scanned too much would do so again, at the same cost. */
const REPEATED: readonly (readonly [failure: RegExp, attempts: number])[] = [
  [/^ICEBERG_COMMIT_ERROR\b/, 4],
  [/^ICEBERG_\w+_MORE_RUNS_NEEDED\b/, 100],
];

/** One run's work on one job. It can be stopped anywhere, and goes on from what it has stored. */
export class JobRun {
  private constructor(
    readonly job: JobSpec,
    readonly state: JobState,
    private etag: string | undefined,
    private readonly context: RunContext,
  ) {}

  static async open(job: JobSpec, context: RunContext): Promise<JobRun> {
    const stored = await readVersioned<JobState>(context.store, stateKey(job.id));
    return new JobRun(job, stored?.value ?? { version: 1, looks: 0, retired: [] }, stored?.etag, context);
  }

  /** Brings a table up to date, or runs a check whose sources have changed. */
  async refresh(isFull: boolean, choice?: HistoryChoice): Promise<Outcome> {
    const { job, state, context } = this;
    let isFresh = state.running !== undefined;
    const progress = await this.resume(isFull);
    if (progress.isDone) return state.outcome as Outcome;
    const marks = await context.marks();
    if (job.history && context.makesHistory) progress.marks ??= marks;
    const loss = this.keptBuild(progress) ? undefined : historyLoss(job, state.live, choice);
    if (loss) return this.end({ status: 'failed', reason: loss });
    const build = this.chooseBuild(progress, choice);
    sealClosed(job, build, marks);
    if (state.live && build !== state.live) inherit(job, build, state.live, progress.look);
    while (progress.failure === undefined) {
      const sources = new Map<Source, Partitions>();
      for (const source of job.sources) sources.set(source, await context.partitionsOf(source, isFresh));
      observe(job, build, sources, { look: ++state.looks, run: context.run, marks: progress.marks });
      const statement = nextStatement(job, build, progress.look, state.live);
      if (!statement) return this.complete(build);
      await this.send(statement);
      isFresh = statement.kind !== 'create';
    }
    return this.end({ status: 'failed', reason: progress.failure });
  }

  async hold(reason: string): Promise<Outcome> {
    const progress = await this.resume();
    return progress.isDone ? (this.state.outcome as Outcome) : this.end({ status: 'held', reason });
  }

  /** Compacts a table and deletes what nobody reads. Gives the reason if that failed. */
  async maintain(table: TableSpec): Promise<string | undefined> {
    const { state, context } = this;
    const progress = await this.resume();
    if (progress.isDone) return progress.failure;
    await this.publish(table);
    if (state.live) {
      const build = state.live.id;
      await context.engine.catalog?.pruneVersions(table, build);
      for (const kind of ['optimize', 'vacuum'] as const) {
        if (!progress.maintained.includes(kind)) await this.send({ kind, build });
      }
    }
    progress.isDone = true;
    await this.save();
    return progress.failure;
  }

  async noteAnnounced(): Promise<void> {
    this.state.isUnannounced = undefined;
    await this.save();
  }

  /** Waits for a statement that an earlier call or run left running, and then takes up this run's progress. */
  private async resume(isFull = false): Promise<Progress> {
    const { state, context } = this;
    await this.awaitRunning();
    if (state.run?.id === context.run) return state.run;
    return (state.run = { id: context.run, look: state.looks + 1, periods: 0, maintained: [], needsBuild: isFull });
  }

  /** The build to go on with, unless every one's definition is outdated or a new one was asked for. */
  private keptBuild({ needsBuild }: Progress): Build | undefined {
    const { job, state } = this;
    return [state.next, state.live].find((build) => !needsBuild && build?.definition === job.definition);
  }

  private chooseBuild(progress: Progress, choice?: HistoryChoice): Build {
    const { job, state } = this;
    const kept = this.keptBuild(progress);
    if (kept !== state.next) this.retire(state.next);
    if (kept) {
      if (kept === state.live) state.next = undefined;
      return kept;
    }
    // An apply can change the definition in the middle of a run.
    Object.assign(progress, { needsBuild: false, look: state.looks + 1 });
    const id = randomBytes(4).toString('hex');
    const history = choice !== 'drop' && state.live?.history?.hasRows ? structuredClone(state.live.history) : undefined;
    return (state.next = { id, definition: job.definition, columns: storedColumns(job), periods: {}, history });
  }

  private retire(build: Build | undefined): void {
    if (build && this.job.kind !== 'check') this.state.retired.push({ id: build.id });
  }

  private async complete(build: Build): Promise<Outcome> {
    const { job, state } = this;
    if (isCopy(job)) build.copiedUpTo = [...partitionsOfBuild(build).keys()].findLast((period) => period !== REST);
    sealDue(job, build, state.run?.marks ?? {});
    if (build === state.next) {
      this.retire(state.live);
      Object.assign(state, { live: build, next: undefined, isUnannounced: job.kind !== 'check' });
      (state.run as Progress).wasBuilt = true;
      await this.save();
    }
    if (job.kind !== 'check') await this.publish(job);
    state.refreshedAt = Date.now();
    const failing = build.failures?.count ?? 0;
    return this.end(failing > 0 ? { status: 'failing', reason: count(failing, 'failing row') } : { status: 'ok' });
  }

  private async end(ending: Pick<Outcome, 'status' | 'reason'>): Promise<Outcome> {
    const progress = this.state.run as Progress;
    progress.isDone = true;
    const { periods, hasWritten, wasBuilt } = progress;
    this.state.outcome = { ...ending, at: Date.now(), periods, hasWritten, wasBuilt };
    await this.save();
    return this.state.outcome;
  }

  /** Points readers at the build in use, and drops the builds that no query can still be reading. */
  private async publish(table: TableSpec): Promise<void> {
    const { store, engine } = this.context;
    await engine.catalog?.publish(table, this.state.live);
    for (const retired of this.state.retired) {
      retired.unusedSince ??= Date.now();
      if (retired.unusedSince + engine.graceMs > Date.now()) continue;
      await engine.catalog?.forget(table, retired.id);
      await store.delete((await listAll(store, buildPrefix(table, retired.id))).map(({ key }) => key));
      this.state.retired = this.state.retired.filter((each) => each !== retired);
    }
  }

  private async send(statement: Statement): Promise<void> {
    this.state.running = { statement, token: randomUUID(), attempt: 1 };
    await this.save();
    await this.awaitRunning();
  }

  private async awaitRunning(): Promise<void> {
    const { job, state, context } = this;
    while (state.running) {
      const { running } = state;
      const { statement } = running;
      const started = running.query ?? (await context.engine.start(job, statement, running.token));
      if (typeof started === 'string' && started !== running.query) {
        running.query = started;
        await this.save();
      }
      const answer =
        typeof started === 'string' ? await context.engine.finish(started, statement, context.deadline) : started;
      if (!answer) throw new OutOfTime();
      const { failure = '' } = answer;
      if (REPEATED.some(([pattern, attempts]) => pattern.test(failure) && running.attempt < attempts)) {
        state.running = { statement, token: randomUUID(), attempt: running.attempt + 1 };
        await this.save();
      } else {
        this.note(statement, answer, running.token);
        state.running = undefined;
      }
    }
  }

  /** `state.run` is still the run that sent the statement, so a stopped run's failure is not this run's. */
  private note(statement: Statement, answer: Answer, token: string): void {
    const { job, state } = this;
    const progress = state.run as Progress;
    if (statement.kind === 'optimize' || statement.kind === 'vacuum') progress.maintained.push(statement.kind);
    if (answer.failure !== undefined) return void (progress.failure ??= explainStop(answer.failure));
    const build = (state.next?.id === statement.build ? state.next : state.live) as Build;
    record(job, build, statement, answer, token);
    if (statement.kind !== 'merge') return;
    progress.hasWritten = true;
    progress.periods += statement.periods.filter((period) => period !== REST && period !== EXPIRED).length;
    if (build === state.live) state.isUnannounced = true;
  }

  /** Conditional, so that a stopped run whose function is still alive cannot send anything beside its successor. */
  private async save(): Promise<void> {
    const precondition = this.etag ? { etag: this.etag } : ({ absent: true } as const);
    this.etag = await this.context.store.put(stateKey(this.job.id), JSON.stringify(this.state), precondition);
  }
}
