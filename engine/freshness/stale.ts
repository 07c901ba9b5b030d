import { secondsIn, type Duration } from '../../model/core/rules';
import type { Dataset } from '../../model/platform/platform';
import { concurrently } from '../../runtime/concurrently';
import type { Target } from '../core/target';
import { lastLanded } from './last-landed';

export interface StaleDataset {
  readonly name: string;
  readonly message: string;
}

/** The datasets in whose tables nothing has landed for longer than their `freshness`. */
export async function staleDatasets(target: Target, now = Date.now()): Promise<StaleDataset[]> {
  const found = await concurrently(target.project.platform.datasets, async (dataset): Promise<StaleDataset[]> => {
    const { name, freshness } = dataset as Dataset & { readonly freshness?: Duration };
    if (!freshness) return [];
    const since = now - secondsIn(freshness) * 1000;
    const latest = await lastLanded(target, dataset, since, since);
    if (latest >= since) return [];
    const last = latest > 0 ? `The last rows landed at ${new Date(latest).toISOString()}.` : 'Its table is empty.';
    return [{ name, message: `Nothing has landed for ${freshness}. ${last}` }];
  });
  return found.flat();
}
