import { count } from '../../model/core/text';
import { concurrently } from '../../runtime/concurrently';
import { assertHolds, type Holding } from '../../runtime/lease';
import { mendOldJournal } from './old-journal';
import { inTasks, type AnyJob, type Done, type Phase, type Procedure, type Weighed } from './procedure';

/** How a repair ended. */
export interface Outcome<Report = unknown> {
  readonly report?: Report;
  /** Why it changed nothing. */
  readonly refusal?: string;
  /** It first published what an interrupted command had committed. */
  readonly mended?: boolean;
}

/** How far a repair has come. It stays small, because Step Functions carries it from step to step. */
export interface Position {
  readonly holding: Holding;
  readonly stage: number;
  /** Where the stage's plan goes on from. */
  readonly after?: string;
  /** How many tasks the stage has had so far. */
  readonly planned?: number;
  readonly outcome?: Outcome;
}

export interface Round {
  readonly position: Position;
  readonly phase: { readonly name: string; readonly title: string; readonly planned: number };
  readonly tasks: readonly string[];
}

/** Tasks to run before the next call, or the end. */
export type Advance = Round | { readonly outcome: Outcome };

type Action = (outcome: Outcome) => Promise<Outcome>;

const RESULTS_PER_TASK = 5;

type AnyPhase<J> = Phase<never, unknown, object, J>;

function publishing(name: string, title: string): Phase<never, string[], object, AnyJob> {
  return {
    name,
    title,
    async *plan({ work, limits }, after) {
      async function* results(): AsyncIterable<Weighed<string>> {
        for await (const key of work.committed(after)) {
          yield key.includes(`.result.${name}.`) ? { after: key } : { after: key, item: key, objects: 1 };
        }
      }
      yield* inTasks(results(), { ...limits, objects: Math.min(limits.objects, RESULTS_PER_TASK) });
    },
    async run({ work }, keys) {
      for (const key of keys) await work.publish(key);
      return {};
    },
  };
}

/**
 * A repair as steps, each of which can be killed and repeated. `advance` plans a round of tasks and `work` runs one.
 * Step Functions calls them in AWS, and `runSteps` does on this machine.
 */
export class Steps<J extends AnyJob = AnyJob> {
  private readonly stages: readonly (AnyPhase<J> | Action)[];

  constructor(
    private readonly procedure: Procedure<never, unknown, J>,
    private readonly job: J,
  ) {
    this.stages = [
      publishing('mend', 'Publishing the work of an interrupted command'),
      (outcome) => this.start(outcome),
      ...procedure.phases,
      (outcome) => this.decide(outcome),
      publishing('publish', 'Publishing'),
    ];
  }

  async advance(from: Position): Promise<Advance> {
    const { work } = this.job;
    let position = from;
    for (let stage; (stage = this.stages[position.stage]);) {
      await this.assertHeld();
      const { holding, outcome = {} } = position;
      const next = { holding, outcome, stage: position.stage + 1 };
      if (typeof stage === 'function') position = { ...next, outcome: await stage(outcome) };
      else {
        const round = await this.plan(stage, position, next);
        if (round) return round;
        position = next;
      }
    }
    // This may be a repeat, after which the lease is another's.
    if ((await work.lease.read()).committed === work.holding.term) await work.notePublished();
    await work.sweep();
    await work.lease.giveUp(work.holding);
    return { outcome: position.outcome ?? {} };
  }

  /** Returns the name of a further task, where this one has left some of its work. */
  async work(task: string): Promise<string | undefined> {
    const { work } = this.job;
    await this.assertHeld();
    const [name, number, part] = task.split('.');
    const phase = this.stages.find((stage) => typeof stage !== 'function' && stage.name === name) as AnyPhase<J>;
    const { rest } =
      (await work.result<Done<unknown>>(task)) ??
      (await work.putResult(task, await phase.run(this.job, await work.read(work.key(`task.${task}`)))));
    if (rest === undefined) return undefined;
    const further = `${name}.${number}.${Number(part) + 1}`;
    await this.putTask(further, rest);
    return further;
  }

  private async plan(phase: AnyPhase<J>, position: Position, next: Position): Promise<Round | undefined> {
    const { limits } = this.job;
    const deadline = Date.now() + limits.milliseconds;
    const tasks: [name: string, task: unknown][] = [];
    let { planned = 0 } = position;
    let paused: Position | undefined;
    for await (const { after, task } of phase.plan(this.job, position.after)) {
      if (task !== undefined) tasks.push([`${phase.name}.${String(planned++).padStart(7, '0')}.0`, task]);
      if (tasks.length < limits.tasks && Date.now() < deadline) continue;
      paused = { ...position, after, planned };
      break;
    }
    if (tasks.length === 0 && !paused) return undefined;
    await concurrently(tasks, ([name, task]) => this.putTask(name, task));
    const { name, title } = phase;
    return { position: paused ?? next, phase: { name, title, planned }, tasks: tasks.map(([task]) => task) };
  }

  private async start(outcome: Outcome): Promise<Outcome> {
    const { work } = this.job;
    const mended = [await work.notePublished(), await mendOldJournal(work)].includes(true);
    await work.sweep(work.holding.term - 1);
    return { ...outcome, mended };
  }

  private async decide(outcome: Outcome): Promise<Outcome> {
    const { work, request } = this.job;
    const { report, refusal, change } = await this.procedure.conclude(this.job);
    if (refusal === undefined && !request.dryRun) {
      if (change) await work.putResult('conclusion', { change });
      await work.commit();
    }
    return { ...outcome, report, refusal };
  }

  private async putTask(name: string, task: unknown): Promise<void> {
    const { work } = this.job;
    await work.store.put(work.key(`task.${name}`), JSON.stringify(task));
  }

  /** A function can outlive its execution, and must then stop. */
  private async assertHeld(): Promise<void> {
    const { lease, holding } = this.job.work;
    assertHolds(await lease.read(), holding);
  }
}

/** Runs a repair to its end in this process. */
export async function runSteps<J extends AnyJob, Report>(
  procedure: Procedure<never, Report, J>,
  job: J,
  onProgress: (phase: Round['phase'], done: number) => void,
): Promise<Outcome<Report>> {
  const steps = new Steps(procedure, job);
  for (let position: Position = { holding: job.work.holding, stage: 0 }; ;) {
    const next = await steps.advance(position);
    if ('outcome' in next) return next.outcome as Outcome<Report>;
    const { phase, tasks } = next;
    const isSql = procedure.phases.some((each) => each.isSql && each.name === phase.name);
    let done = phase.planned - tasks.length;
    const run = async (first: string): Promise<void> => {
      onProgress(phase, done);
      for (let task: string | undefined = first; task !== undefined;) task = await steps.work(task);
      done++;
    };
    await concurrently(tasks, run, isSql ? job.limits.sqlTasks : 1);
    position = next.position;
  }
}

export const describeProgress = ({ title, planned }: Round['phase'], done: number): string =>
  `${title}: ${done} of ${count(planned, 'task')} done`;
