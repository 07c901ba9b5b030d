import { isRecord } from '../../model/core/rules';
import { isBatchName } from '../../model/files/batches';
import { BATCH_REQUEST, FILE_LANDED, FILE_REMOVED, type FileEventDetail } from '../../model/files/file-events';
import { manifestKey } from '../../model/files/file-keys';
import type { ReadSpec } from '../../model/files/read-results';
import { sumOf } from '../../model/core/lists';
import type { MetricName } from '../../model/core/metrics';
import { carryingSpec, carryingTask } from './carry';
import { commit, needsReading, type Attempt } from './commit';
import { planIfLarge, smallBytes } from './cut-upload';
import { landDue } from './due-uploads';
import type { FileSet } from './file-set';
import { finish } from './finish';
import { Job, type JobStep, type Lane } from './job';
import { landBatchAgain } from './land-batches';
import { readManifest } from './manifests';
import type { Pace } from './pieces';
import { reportOf } from './publish';
import { readRequest } from './requests';
import { specFor } from './rewritten-uploads';
import type { Task } from './staging';

/** How a run ends: the event to send, and why it then fails. */
export interface Closing {
  readonly event?: { readonly type: string; readonly detail: FileEventDetail };
  readonly refusal?: string;
}

/** What a step needs beside the buckets. */
export interface Surroundings {
  readonly deployment: string;
  readonly pace: Pace;
  /** Starts another run of the dataset's state machine. */
  start(input: object): Promise<unknown>;
  count(counts: Partial<Record<MetricName, number>>): void;
}

/** Step Functions refuses a longer cause. */
export const LONGEST_CAUSE = 30_000;

interface Run {
  /** `hasLanded`: the table held this upload's rows before the run, so they are no news to the freshness alarm. */
  readonly attempt: Attempt & { readonly hasLanded?: boolean };
}

/** Lands the uploads that wait, or with `batch` reads that batch again. */
interface BatchRun {
  readonly next: 'batch';
  readonly batch?: string;
  readonly round: number;
}

/** This many fit in a run's history. The next run goes on from there. */
const MOST_ROUNDS = 500;

function batchRunOf(input: unknown): BatchRun | undefined {
  const { action, file } = isRecord(input) ? input : {};
  const batch = action === 'land' && typeof file === 'string' && isBatchName(file) ? file : undefined;
  return batch || action === BATCH_REQUEST.action ? { next: 'batch', batch, round: 1 } : undefined;
}

/** One iteration of the Map over a job's lanes. */
export interface LaneRun {
  readonly job: string;
  readonly lane: Lane;
  /** Whether time ran out before the lane's last piece. */
  readonly more?: boolean;
}

/** The steps of a file's state machine. Each takes the run's data and returns it, and can safely be repeated. */
export class FileSteps {
  constructor(
    private readonly set: FileSet,
    private readonly surroundings: Surroundings,
  ) {}

  async begin(input: unknown): Promise<Partial<Run> | BatchRun | (Run & ({ next: 'convert' } | JobStep))> {
    const { set } = this;
    const batchRun = batchRunOf(input);
    if (batchRun) return batchRun;
    const work = await readRequest(set, input);
    if (!work) return {};
    if (work.action === 'remove') {
      await commit(set, work.attempt, 'removed');
      return { attempt: work.attempt };
    }
    const manifest = await readManifest(set.lake, set.prefixes, work.attempt.file);
    const attempt = { ...work.attempt, hasLanded: manifest?.landed?.upload.version === work.attempt.upload.version };
    if (!(await needsReading(set, attempt, manifest))) return { attempt };
    const [spec, task] = await this.workOf(attempt);
    return { attempt, ...((await this.isSmall(task)) ? { next: 'convert' } : await this.job().begin(spec, [task])) };
  }

  async convert({ attempt }: Run): Promise<Run> {
    const { withStager } = await import('./duckdb-engine');
    const [spec, task] = await this.workOf(attempt);
    await commit(this.set, attempt, await withStager(this.set, spec, (stager) => stager.convert(task)));
    return { attempt };
  }

  async batch({ batch, round }: BatchRun): Promise<Closing & Partial<BatchRun>> {
    const { set, surroundings } = this;
    const event = { type: FILE_LANDED, detail: { deployment: surroundings.deployment, dataset: set.dataset } };
    if (batch) {
      await landBatchAgain(set, batch);
      return { event };
    }
    const stopAt = Date.now() + surroundings.pace.workingMs;
    const { batched, fresh, more } = await landDue(set, stopAt, (input) => surroundings.start(input));
    const landings = fresh.flatMap(({ landed }) => landed ?? []);
    if (landings.length > 0) {
      const undeclared = new Set(landings.flatMap(({ undeclaredColumns }) => undeclaredColumns));
      surroundings.count({ LandedRows: sumOf(landings, ({ rows }) => rows), UndeclaredKeys: undeclared.size });
    }
    return {
      ...(batched.length > 0 && { event }),
      ...(more && round < MOST_ROUNDS && { next: 'batch', round: round + 1 }),
    };
  }

  async cut({ attempt, job }: Run & JobStep): Promise<Run & JobStep> {
    return { attempt, ...(await this.job(job).cut()) };
  }

  async check({ job, lane }: LaneRun): Promise<LaneRun> {
    return { job, lane, more: !(await this.job(job).check(lane)) };
  }

  async conclude({ attempt, job: id }: Run & JobStep): Promise<Run | (Run & JobStep)> {
    const job = this.job(id);
    const outcome = await job.conclude();
    if (!Array.isArray(outcome)) return { attempt, ...outcome };
    await job.tidy(outcome);
    for (const { result } of outcome) await commit(this.set, attempt, result);
    return { attempt };
  }

  async publish({
    attempt,
  }: Run): Promise<
    Closing & { status: string; rows?: number; undeclaredColumns?: readonly string[]; skippedLines?: number }
  > {
    const { dataset, prefixes } = this.set;
    const { status, manifest } = await finish(this.set, attempt);
    if (!manifest) return { status };
    const { file, landed, removed } = manifest;
    const detail = { deployment: this.surroundings.deployment, dataset, file, manifest: manifestKey(prefixes, file) };
    const event = landed || removed ? { type: landed ? FILE_LANDED : FILE_REMOVED, detail } : undefined;
    if (status === 'refused') return { status, event, refusal: reportOf(manifest)?.message.slice(0, LONGEST_CAUSE) };
    if (status !== 'landed' || !landed) return { status, event };
    const { rows, rejectedRows, undeclaredColumns, skippedLines } = landed;
    this.surroundings.count({
      LandedRows: attempt.hasLanded ? 0 : rows,
      RejectedRows: rejectedRows,
      UndeclaredKeys: undeclaredColumns.length,
    });
    return { status, event, rows, undeclaredColumns: undeclaredColumns.slice(0, 100), skippedLines };
  }

  private async workOf(attempt: Attempt): Promise<[ReadSpec, Task]> {
    const { set } = this;
    return attempt.carries
      ? [carryingSpec(set.spec), await carryingTask(set, attempt)]
      : [await specFor(set, set.spec, attempt), { attempt }];
  }

  private job(id?: string): Job<Task> {
    return new Job(this.set, this.surroundings.pace, id);
  }

  /** Whether one call of the function is sure to have time for it. */
  private async isSmall({ attempt, from }: Task): Promise<boolean> {
    const { pieceBytes } = this.surroundings.pace;
    if (from) return sumOf(from, ({ bytes }) => bytes) <= smallBytes(pieceBytes);
    return (await planIfLarge({ dock: this.set, spec: this.set.spec, pieceBytes }, attempt)) === undefined;
  }
}

/** Calls the step that a state machine's task names. */
export function runStep(steps: object, { step, run }: { step: string; run: unknown }): Promise<object> {
  const method = (steps as Record<string, ((run: unknown) => Promise<object>) | undefined>)[step];
  if (!method) throw new Error(`There is no step "${step}"`);
  return method.call(steps, run);
}
