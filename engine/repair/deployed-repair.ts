import { SFNClient } from '@aws-sdk/client-sfn';
import type { Declaration } from '../../model/core/declaration';
import { LakewrightError } from '../../model/core/errors';
import { repairFunctionName, repairMachineArn } from '../../model/repair/settings';
import type { Stream } from '../../model/streams/stream';
import { endOf, startExecution } from '../../runtime/executions';
import { listAll } from '../../runtime/object-store';
import { Progress } from '../../runtime/progress';
import { readVersioned } from '../../runtime/stored-json';
import type { Target } from '../core/target';
import { assertDeployed } from './deployed-table';
import { latestRepairKey, type LatestRepair, type RepairInput } from './function-steps';
import type { RepairRequest } from './requests';
import { describeProgress, type Outcome } from './steps';
import { resultsPrefix } from './work-area';

const POLL_MS = { first: 200, longest: 5000 };

const clientOf = ({ deployment }: Target): SFNClient => new SFNClient({ region: deployment.environment.region });

/** Has the repair state machine run a request on the function of this name, and returns the execution's ARN. */
export function startWith(target: Target, name: string, request: object, concurrency?: number): Promise<string> {
  const { names, environment } = target.deployment;
  const input: RepairInput<object> = { function: names.arn('lambda', `function:${name}`), request, concurrency };
  return startExecution(clientOf(target), repairMachineArn(names), input).catch((error: Error) => {
    if (error.name !== 'StateMachineDoesNotExist') throw error;
    throw new LakewrightError(
      `${environment.name} cannot run repairs yet. Deploy its lake stack. A replay or rebuild can also run with --here.`,
    );
  });
}

/** Starts a repair in AWS, and returns the execution's ARN. */
export async function start(
  target: Target,
  stream: Stream,
  request: RepairRequest,
  concurrency?: number,
): Promise<string> {
  const { names, environment } = target.deployment;
  await assertDeployed(target, stream);
  const execution = await startWith(target, repairFunctionName(names, stream), request, concurrency);
  const again = `lakewright ${request.kind} ${stream.name} --env ${environment.name} --attach`;
  console.error(`Started ${execution}\nIt goes on if you leave. Follow it again with: ${again}`);
  return execution;
}

export async function latestRepair(target: Target, dataset: Declaration): Promise<LatestRepair | undefined> {
  const key = latestRepairKey(target.deployment.layout.state(dataset));
  return (await readVersioned<LatestRepair>(target.store('lake'), key))?.value;
}

/** Shows an execution's progress until it ends. */
export async function follow(target: Target, dataset: Declaration, execution: string): Promise<Outcome> {
  const progress = new Progress();
  async function show(): Promise<void> {
    const { holding, phase } = (await latestRepair(target, dataset)) ?? {};
    if (!phase || holding?.holder !== execution) return;
    const prefix = `${resultsPrefix(target.deployment.layout.state(dataset), holding.term)}${phase.name}.`;
    // A task that left some of its work has further results, which are not counted.
    const done = (await listAll(target.store('lake'), prefix)).filter(({ key }) => key.endsWith('.0'));
    progress.update(describeProgress(phase, done.length));
  }
  const { failure, output = '{}' } = await endOf(clientOf(target), execution, POLL_MS, show).finally(() =>
    progress.clear(),
  );
  if (failure !== undefined)
    throw new LakewrightError(`${dataset.kind} "${dataset.name}": the repair failed. ${failure}`);
  return JSON.parse(output) as Outcome;
}
