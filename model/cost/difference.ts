import { sumOf } from '../core/lists';
import { storedName } from '../core/renames';
import { VOLUME_PARAMETER } from '../core/volume';
import { estimate, type Pricing } from './estimate';
import type { PricedResource } from './usage';

export interface CostDifference {
  readonly beforeUsd: number;
  readonly afterUsd: number;
  /** Those that change by a cent or more, the largest first. */
  readonly changes: readonly { readonly dataset: string; readonly service: string; readonly monthlyUsd: number }[];
}

/** The pricing at the volumes that these resources were deployed with. What they do not record is as it is today. */
function asDeployed(resources: readonly PricedResource[], pricing: Pricing): Pricing {
  const tables = resources.filter(({ type }) => type === 'aws_glue_catalog_table');
  const parameters = new Map(tables.map(({ values }) => [values.name, values.parameters as Record<string, string>]));
  const [streams, uploads] = [new Map(pricing.volumes.streams), new Map(pricing.volumes.uploads)];
  for (const dataset of pricing.platform.datasets) {
    const recorded = parameters.get(storedName(dataset))?.[VOLUME_PARAMETER];
    const volumes: Map<string, object> = dataset.kind === 'stream' ? streams : uploads;
    const today = volumes.get(dataset.name);
    if (recorded && today) volumes.set(dataset.name, { ...today, rowsPerRecord: undefined, ...JSON.parse(recorded) });
  }
  return { ...pricing, volumes: { streams, uploads } };
}

/** Prices an environment's resources before and after a change, each at its own volumes. */
export function costDifference(
  old: readonly PricedResource[],
  planned: readonly PricedResource[],
  pricing: Pricing,
): CostDifference {
  const [before, after] = [estimate(old, asDeployed(old, pricing)).lines, estimate(planned, pricing).lines];
  const changes = new Map<string, CostDifference['changes'][number]>();
  for (const [sign, lines] of [[-1, before] as const, [1, after] as const]) {
    for (const { dataset, service, monthlyUsd } of lines) {
      const key = `${dataset} ${service}`;
      changes.set(key, { dataset, service, monthlyUsd: (changes.get(key)?.monthlyUsd ?? 0) + sign * monthlyUsd });
    }
  }
  return {
    beforeUsd: sumOf(before, ({ monthlyUsd }) => monthlyUsd),
    afterUsd: sumOf(after, ({ monthlyUsd }) => monthlyUsd),
    changes: [...changes.values()]
      .filter(({ monthlyUsd }) => Math.abs(monthlyUsd) >= 0.01)
      .sort((a, b) => Math.abs(b.monthlyUsd) - Math.abs(a.monthlyUsd)),
  };
}
