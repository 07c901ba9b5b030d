import { LakewrightError } from '../../model/core/errors';
import { repairSettings } from '../../model/repair/settings';
import type { Stream } from '../../model/streams/stream';
import { Progress } from '../../runtime/progress';
import type { Target } from '../core/target';
import { loadValidator } from '../streams/load-validator';
import { withDatasetLease } from './dataset-lease';
import { assertDeployed } from './deployed-table';
import { jobOf, LOCAL_LIMITS, type AnyJob, type Limits, type Procedure, type Site } from './procedure';
import { procedureFor } from './procedures';
import type { RepairRequest, Reports } from './requests';
import { describeProgress, runSteps, type Outcome } from './steps';
import type { WorkArea } from './work-area';

export interface RunOptions {
  /** Does an environment's repair in this process, with the code that is checked out here. */
  readonly here?: boolean;
  /** How many functions may work at once in AWS. */
  readonly concurrency?: number;
  /** Smaller ones make more tasks of the same work. */
  readonly limits?: Partial<Limits>;
}

export type Finished<Report> = Report & Pick<Outcome, 'mended'>;

/** Throws if the repair was refused. */
export function reportOf<Report>({ report, refusal, mended }: Outcome<Report>): Finished<Report> {
  if (refusal !== undefined) throw new LakewrightError(refusal);
  return { ...(report as Report), mended };
}

/** Runs a procedure in this process, under the dataset's lease. */
export function runHere<J extends AnyJob, Report>(
  target: Target,
  dataset: { readonly name: string },
  purpose: string,
  procedure: Procedure<never, Report, J>,
  jobIn: (work: WorkArea) => J,
): Promise<Outcome<Report>> {
  const progress = new Progress();
  return withDatasetLease(target, dataset, purpose, (work) =>
    runSteps(procedure, jobIn(work), (phase, done) => progress.update(describeProgress(phase, done))),
  ).finally(() => progress.clear());
}

/** Runs a repair to its end: on the local lake in this process, and for an environment in AWS. */
export async function runRepair<Request extends RepairRequest>(
  target: Target,
  stream: Stream,
  request: Request,
  { here, concurrency, limits, send }: RunOptions & Pick<Site, 'send'>,
): Promise<Finished<Reports[Request['kind']]>> {
  if (!target.local && !here) {
    const { follow, start } = await import('./deployed-repair');
    const execution = await start(target, stream, request, concurrency);
    return reportOf((await follow(target, stream, execution)) as Outcome<Reports[Request['kind']]>);
  }
  if (!request.dryRun) await assertDeployed(target, stream);
  const site: Site = {
    stream: repairSettings(target.deployment, stream),
    validatorWith: (claim) => loadValidator(stream, claim),
    limits: { ...LOCAL_LIMITS, ...limits },
    send,
  };
  return reportOf(
    await runHere(target, stream, request.kind, procedureFor(request), (work) => jobOf(site, request, work)),
  );
}
