import { CreateIngestionCommand, DescribeIngestionCommand, QuickSightClient } from '@aws-sdk/client-quicksight';
import { DescribeExecutionCommand, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type { PassRequest } from '../../model/privacy/passes';
import { digestOf } from '../../model/core/digest';
import { LakewrightError, messageOf } from '../../model/core/errors';
import { Names } from '../../model/core/names';
import type { CoordinatorSettings } from '../../model/privacy/plan';
import { repairMachineArn } from '../../model/repair/settings';
import { writerNames } from '../../model/tables/names';
import { JOBS_FAILED, type RunRequest } from '../../model/tables/protocol';
import { warehouseNames } from '../../model/warehouse/names';
import type { ObjectStore } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import type { RepairInput } from '../repair/function-steps';
import type { Outcome } from '../repair/steps';
import { followLoad } from '../warehouse/deployed-elt';
import type { Engines } from './erasure';
import type { Found } from './found';

/** What the state machine carries from call to call. */
export interface Memory {
  /** What each step that has ended gave. */
  readonly steps: Record<string, unknown>;
  /** How often the present step has been started before. */
  attempt: number;
  /** How often it has been waited for. */
  waits: number;
}

/** Ends a call. The state machine waits, and calls again. */
export class NotYet extends Error {
  constructor(readonly seconds: number) {
    super();
  }
}

/** Short work ends soon. A history holds about 2,700 waits, which is a week, or some 200 steps of ten minutes. */
const PAUSE_SECONDS = { first: 2, growth: 1.5, longest: 300 };

const unless =
  (name: string) =>
  (error: unknown): undefined => {
    if ((error as Error).name !== name) throw error;
  };

/** Starts each piece of work under a name of its own, so that a repeated call finds it and starts nothing. */
export class AwsEngines implements Engines {
  readonly lake: ObjectStore;
  readonly results: ObjectStore;
  private readonly names: Names;
  private readonly workflows = new SFNClient({ maxAttempts: 6 });
  private current = '';

  constructor(
    private readonly settings: CoordinatorSettings,
    private readonly request: string,
    private readonly memory: Memory,
    private readonly concurrency?: number,
  ) {
    this.names = new Names(settings.place);
    this.lake = new S3Store(this.names.bucket('lake'));
    this.results = new S3Store(this.names.bucket('results'));
  }

  async step<T>(name: string, work: () => Promise<T>): Promise<T> {
    const { memory } = this;
    if (!Object.hasOwn(memory.steps, name)) {
      this.current = name;
      memory.steps[name] = await work();
      memory.attempt = memory.waits = 0;
    }
    return memory.steps[name] as T;
  }

  async wait(seconds: number): Promise<void> {
    if (this.memory.waits++ === 0) throw new NotYet(seconds);
  }

  async pass(dataset: string, request: PassRequest): Promise<Found> {
    const { names, concurrency } = this;
    const arn = names.arn('lambda', `function:${this.settings.functions[dataset]}`);
    const input: RepairInput<PassRequest> = { function: arn, request, concurrency };
    const { report } = await this.outputOf<Outcome<Found>>(await this.started(repairMachineArn(names), input));
    if (report) return report;
    // Another repair holds the dataset's lease.
    this.memory.attempt++;
    throw this.notYet();
  }

  loadWarehouse(): Promise<void> {
    const { stateMachineArn } = warehouseNames(this.names);
    return followLoad(
      (input) => this.started(stateMachineArn, input),
      (execution) => this.outputOf(execution),
    );
  }

  async refresh(request: RunRequest): Promise<void> {
    await this.outputOf(await this.started(writerNames(this.names).machineArn, request)).catch((error: unknown) => {
      // Each table that failed says so in its own state.
      if (!messageOf(error).startsWith(JOBS_FAILED)) throw error;
    });
  }

  async refreshSpice(DataSetId: string): Promise<void> {
    const client = new QuickSightClient({ maxAttempts: 6 });
    const ingestion = { AwsAccountId: this.names.place.account, DataSetId, IngestionId: `erasure-${this.workName}` };
    const found = await client.send(new DescribeIngestionCommand(ingestion)).catch(unless('ResourceNotFoundException'));
    const { IngestionStatus: status, ErrorInfo: cause } = found?.Ingestion ?? {};
    if (status === 'COMPLETED') return;
    if (status === 'FAILED') throw new LakewrightError(`SPICE did not refresh ${DataSetId}: ${cause?.Type}`);
    // QuickSight cancels an ingestion that a later one replaces.
    if (status === 'CANCELLED') this.memory.attempt++;
    if (status !== undefined) throw this.notYet();
    try {
      await client.send(new CreateIngestionCommand({ ...ingestion, IngestionType: 'FULL_REFRESH' }));
    } catch (error) {
      // A data set that is not deployed holds no rows.
      if ((error as Error).name === 'ResourceNotFoundException') return;
      throw new LakewrightError(`SPICE did not refresh ${DataSetId}: ${messageOf(error)}`);
    }
    throw this.notYet();
  }

  private get workName(): string {
    return `${this.request}-${digestOf(this.current, 12)}-${this.memory.attempt}`;
  }

  private notYet(): NotYet {
    const { first, growth, longest } = PAUSE_SECONDS;
    return new NotYet(Math.min(Math.round(first * growth ** this.memory.waits++), longest));
  }

  /** Gives the execution's ARN. */
  private async started(stateMachineArn: string, input: object): Promise<string> {
    const name = `erasure-${this.workName}`;
    try {
      const start = new StartExecutionCommand({ stateMachineArn, name, input: JSON.stringify(input) });
      await this.workflows.send(start).catch(unless('ExecutionAlreadyExists'));
    } catch (error) {
      if ((error as Error).name !== 'StateMachineDoesNotExist') throw error;
      throw new LakewrightError(`${stateMachineArn} does not exist. Deploy its stack.`);
    }
    return `${stateMachineArn.replace(':stateMachine:', ':execution:')}:${name}`;
  }

  private async outputOf<Output>(executionArn: string): Promise<Output> {
    // An execution may not be known for a moment after it has started.
    const described = this.workflows.send(new DescribeExecutionCommand({ executionArn }));
    const { status = 'RUNNING', output = '{}', cause } = (await described.catch(unless('ExecutionDoesNotExist'))) ?? {};
    if (status === 'RUNNING') throw this.notYet();
    if (status !== 'SUCCEEDED') throw new LakewrightError(cause ?? `${executionArn} ended as ${status}.`);
    return JSON.parse(output) as Output;
  }
}
