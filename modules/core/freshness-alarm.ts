import { freshnessPeriod } from '../../model/core/freshness';
import { secondsIn, type Duration } from '../../model/core/rules';
import { addAlarm, datasetMetric } from './alarm';
import type { Module } from './module';

/** The other alarms of a dataset take silence for health. This one, where it is declared, takes it for a failure. */
export function addFreshnessAlarm(
  scope: Module,
  dataset: { readonly name: string; readonly freshness?: Duration },
): void {
  if (!dataset.freshness) return;
  const seconds = secondsIn(dataset.freshness);
  const periodSeconds = freshnessPeriod(seconds);
  addAlarm(scope, {
    kind: 'nothing-landed',
    meaning: `No row of ${dataset.name} has landed for ${dataset.freshness}.`,
    metric: datasetMetric(scope, dataset, 'LandedRows'),
    threshold: { below: 1 },
    periodSeconds,
    periods: seconds / periodSeconds,
    missingData: 'breaching',
  });
}
