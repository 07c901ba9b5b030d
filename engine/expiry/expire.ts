import { expiryFunctionName, expirySettings, type Expiring, type ExpiryRequest } from '../../model/expiry/settings';
import type { Target } from '../core/target';
import { claimsOf, LOCAL_LIMITS, type Limits } from '../repair/procedure';
import { reportOf, runHere } from '../repair/run-repair';
import type { Outcome } from '../repair/steps';
import { loadValidator } from '../streams/load-validator';
import { refresh } from '../tables/refresh';
import { added } from './job';
import { expiryProcedure, type Expired } from './procedure';

export interface ExpireOptions {
  readonly dryRun?: boolean;
  /** Smaller ones make more tasks of the same work. */
  readonly limits?: Partial<Limits>;
}

function expireHere(target: Target, dataset: Expiring, { dryRun, limits }: ExpireOptions): Promise<Outcome<Expired>> {
  const settings = expirySettings(target.deployment, dataset);
  const request: ExpiryRequest = { kind: 'expiry', dryRun };
  return runHere(target, dataset, request.kind, expiryProcedure(settings), (work) => ({
    settings,
    request,
    work,
    limits: { ...LOCAL_LIMITS, ...limits },
    uploads: target.store('landing'),
    validator: dataset.kind === 'stream' ? loadValidator(dataset, claimsOf(request, work)) : undefined,
  }));
}

async function expireInAws(target: Target, dataset: Expiring): Promise<Outcome<Expired>> {
  const { follow, startWith } = await import('../repair/deployed-repair');
  const request: ExpiryRequest = { kind: 'expiry' };
  const execution = await startWith(target, expiryFunctionName(target.deployment.names, dataset), request);
  return (await follow(target, dataset, execution)) as Outcome<Expired>;
}

/**
 * Deletes what has expired of a dataset. An environment's deployed function does that, by the deployed periods.
 * A dry run reads from this machine, so that it can show what a period would delete before that is deployed.
 */
export async function expire(target: Target, dataset: Expiring, options: ExpireOptions = {}): Promise<Expired> {
  const run = async (): Promise<Expired> =>
    reportOf(
      await (target.local || options.dryRun ? expireHere(target, dataset, options) : expireInAws(target, dataset)),
    );
  const first = await run();
  if (first.horizons.waitsFor.length === 0) return first;
  // On its schedule, the next day's run deletes what these tables have let go by then.
  await refresh(target, { jobs: first.horizons.waitsFor });
  const second = await run();
  return { ...second, counts: added([first.counts, second.counts]) };
}
