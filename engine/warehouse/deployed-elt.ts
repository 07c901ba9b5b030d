import { SFNClient } from '@aws-sdk/client-sfn';
import { LakewrightError, messageOf } from '../../model/core/errors';
import type { Deployment } from '../../model/platform/deployment';
import { warehouseNames } from '../../model/warehouse/names';
import { endOf, startExecution } from '../../runtime/executions';
import { Progress } from '../../runtime/progress';

interface Output {
  readonly leftTo?: string;
  readonly successor?: { readonly ExecutionArn: string };
}

const POLL_MS = { first: 2000, longest: 2000 };

/** Starts a load, and follows the work to whichever execution finishes it. */
export async function followLoad(
  start: (input: object) => Promise<string>,
  outputOf: (executionArn: string) => Promise<Output>,
): Promise<void> {
  let executionArn: string | undefined = await start({ force: true });
  while (executionArn) {
    const { leftTo, successor }: Output = await outputOf(executionArn);
    executionArn = leftTo ?? successor?.ExecutionArn;
  }
}

export async function runDeployedElt(
  { environment, names }: Deployment,
  client = new SFNClient({ region: environment.region }),
): Promise<void> {
  if (!environment.warehouse) throw new LakewrightError(`environment "${environment.name}" has no warehouse.`);
  if (environment.warehouse.retired) throw new LakewrightError(`The warehouse of "${environment.name}" is retired.`);
  const { stateMachine, stateMachineArn } = warehouseNames(names);
  const refused = (error: unknown): never => {
    throw new LakewrightError(`${stateMachine}: ${messageOf(error)}`);
  };
  const progress = new Progress();
  async function outputOf(executionArn: string): Promise<Output> {
    const onWait = (): void => progress.update(`Waiting for ${executionArn}`);
    const { failure, output = '{}' } = await endOf(client, executionArn, POLL_MS, onWait).catch(refused);
    progress.clear();
    if (failure !== undefined) throw new LakewrightError(failure);
    return JSON.parse(output) as Output;
  }
  await followLoad((input) => startExecution(client, stateMachineArn, input).catch(refused), outputOf);
}
