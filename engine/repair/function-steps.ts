import { LakewrightError, messageOf } from '../../model/core/errors';
import { REPAIR_CONCURRENCY } from '../../model/repair/settings';
import type { Holding } from '../../runtime/lease';
import { readJson, type ObjectStore } from '../../runtime/object-store';
import { datasetLease, refusalWhileHeld } from './dataset-lease';
import type { RepairRequest } from './requests';
import type { Outcome, Position, Round, Steps } from './steps';
import { WorkArea } from './work-area';

interface AnyRequest {
  readonly kind: string;
  readonly dryRun?: boolean;
  /** Nobody follows it, or reads its outcome. */
  readonly scheduled?: boolean;
}

/** An execution's input. */
export interface RepairInput<Request = RepairRequest> {
  /** The ARN of the stream's repair function. */
  readonly function: string;
  readonly request: Request;
  readonly concurrency?: number;
}

/** What Step Functions has caught. */
export interface StepError {
  readonly Error?: string;
  readonly Cause?: string;
}

/** What the state machine carries along: its input at first, and then each reply of `advance`. */
interface Run<Request = unknown> extends RepairInput<Request> {
  readonly position?: Position;
  readonly tasks?: readonly string[];
  readonly error?: StepError;
}

export type RepairEvent<Request = RepairRequest> =
  | { readonly step: 'advance' | 'abandon'; readonly execution: string; readonly run: Run<Request> }
  | { readonly step: 'work'; readonly request: Request; readonly holding: Holding; readonly task: string };

/** The latest repair that a stream has had in AWS. It lets any machine follow that. */
export interface LatestRepair {
  readonly version: 1;
  readonly holding: Holding;
  readonly kind: string;
  readonly dryRun?: boolean;
  readonly phase?: Round['phase'];
}

interface Ended {
  readonly execution: string;
  readonly outcome: Outcome;
}

export const latestRepairKey = (state: string): string => `${state}repair.json`;

/** Answers the state machine's calls to a function that works on one dataset. */
export class FunctionSteps<Request extends AnyRequest = RepairRequest> {
  constructor(
    private readonly dataset: { readonly name: string; readonly state: string },
    private readonly store: ObjectStore,
    private readonly stepsFor: (request: Request, work: WorkArea) => Pick<Steps, 'advance' | 'work'>,
  ) {}

  answer(event: RepairEvent<Request>): Promise<object> {
    switch (event.step) {
      case 'advance':
        return this.advance(event.execution, event.run);
      case 'work':
        return this.work(event.request, event.holding, event.task);
      case 'abandon':
        return this.abandon(event.execution, event.run);
    }
  }

  private async advance(execution: string, run: Run<Request>): Promise<Run | { outcome: Outcome }> {
    const { request, concurrency: wanted = REPAIR_CONCURRENCY.usual } = run;
    const { name, state } = this.dataset;
    const note = async (holding: Holding, phase?: Round['phase']): Promise<void> => {
      if (request.scheduled) return;
      const latest: LatestRepair = { version: 1, holding, kind: request.kind, dryRun: request.dryRun, phase };
      await this.store.put(latestRepairKey(state), JSON.stringify(latest));
    };
    // The last call gives up the lease, so a repeat of it could not do its work again.
    const ended = (await readJson<Ended>(this.store, `${state}ended.json`))?.value;
    if (ended?.execution === execution) return { outcome: ended.outcome };
    let { position } = run;
    if (!position) {
      const lease = datasetLease(this.store, state);
      const attempt = await lease.acquire(execution, undefined, request.kind);
      if (!('term' in attempt)) {
        const refusal = await refusalWhileHeld(name, lease, 'leftTo' in attempt ? attempt.leftTo : '');
        if (request.scheduled) throw new LakewrightError(refusal);
        return { outcome: { refusal } };
      }
      position = { holding: { term: attempt.term, holder: execution }, stage: 0 };
      await note(position.holding);
    }
    const next = await this.stepsOf(request, position.holding).advance(position);
    if ('outcome' in next) {
      await this.store.put(`${state}ended.json`, JSON.stringify({ execution, ...next } satisfies Ended));
      return next;
    }
    await note(position.holding, next.phase);
    // Step Functions takes zero to mean no limit.
    const concurrency = Math.max(1, Math.min(wanted, REPAIR_CONCURRENCY.most));
    return { function: run.function, request, concurrency, position: next.position, tasks: next.tasks };
  }

  private async work(request: Request, holding: Holding, task: string): Promise<object> {
    try {
      return { task: (await this.stepsOf(request, holding).work(task)) ?? null };
    } catch (error) {
      // A distributed Map says only that an item failed, not why.
      if (error instanceof LakewrightError) await this.store.put(this.areaOf(holding).key('failure'), messageOf(error));
      throw error;
    }
  }

  /** Clears away what is not committed. The next repair publishes what is. */
  private async abandon(execution: string, { error, request }: Run<Request>): Promise<{ cause: string }> {
    const { term, holder, committed } = await datasetLease(this.store, this.dataset.state).read();
    if (holder !== execution) return { cause: causeOf(error) };
    const area = this.areaOf({ term, holder });
    const cause = (await this.store.get(area.key('failure')))?.body.toString() ?? causeOf(error);
    await area.sweep();
    await area.lease.giveUp(area.holding);
    const uncommitted = request.kind === 'expiry' ? 'The next run deletes what is left.' : 'The table is unchanged.';
    const state = committed === undefined ? uncommitted : 'Run the command again to finish publishing.';
    return { cause: `${cause}\n${state}` };
  }

  private areaOf(holding: Holding): WorkArea {
    const { state } = this.dataset;
    return new WorkArea(this.store, state, datasetLease(this.store, state), holding);
  }

  private stepsOf(request: Request, holding: Holding): Pick<Steps, 'advance' | 'work'> {
    return this.stepsFor(request, this.areaOf(holding));
  }
}

/** Lambda gives a function's error as JSON, and Step Functions gives its own as text. */
export function causeOf({ Error: name = 'It failed.', Cause: cause = name }: StepError = {}): string {
  try {
    return (JSON.parse(cause) as { errorMessage?: string }).errorMessage ?? cause;
  } catch {
    return cause;
  }
}
