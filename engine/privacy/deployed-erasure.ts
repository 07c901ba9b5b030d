import { SFNClient } from '@aws-sdk/client-sfn';
import { LakewrightError } from '../../model/core/errors';
import { erasureNames } from '../../model/privacy/names';
import { erasurePlan } from '../../model/privacy/plan';
import { endOf, startExecution } from '../../runtime/executions';
import { Progress } from '../../runtime/progress';
import type { Target } from '../core/target';
import type { Ending, Run } from './coordinator';
import type { ErasureRequest } from './erasure';
import type { Report } from './receipt';
import { storeRequest } from './stored-requests';

const POLL_MS = { first: 500, longest: 10_000 };

/** A failed execution's cause is JSON, unless it was stopped or its last step failed too. */
function endingIn(cause: string): Ending | undefined {
  try {
    return JSON.parse(cause) as Ending;
  } catch {
    return undefined;
  }
}

/** Starts an erasure in AWS, and waits for it. */
export async function eraseDeployed(target: Target, request: ErasureRequest, concurrency?: number): Promise<Report> {
  const { names, environment } = target.deployment;
  const [store, client] = [target.store('lake'), new SFNClient({ region: environment.region })];
  await storeRequest(store, request);
  const { columns } = erasurePlan(target.deployment, request.subject, false);
  const input: Run = { request: request.id, columns, concurrency };
  const execution = await startExecution(client, erasureNames(names).machineArn, input).catch((error: Error) => {
    if (error.name !== 'StateMachineDoesNotExist') throw error;
    throw new LakewrightError(`${environment.name} cannot erase yet. Deploy its lake stack.`);
  });
  console.error(`Started ${execution}\nIt goes on if you leave.`);
  const progress = new Progress();
  const { failure, output } = await endOf(client, execution, POLL_MS, () =>
    progress.update('Waiting for the erasure'),
  ).finally(() => progress.clear());
  const { report, error } = endingIn(failure ?? output ?? '') ?? {};
  if (report) return report;
  throw new LakewrightError(`The erasure failed: ${error ?? failure}\nRun the command again to finish it.`);
}
