import { METRIC_NAMESPACE, metricDimensions, type MetricName } from '../../model/core/metrics';
import type { Module } from './module';

export interface Metric {
  readonly namespace: string;
  readonly name: string;
  readonly dimensions: Readonly<Record<string, string>>;
  /** @default 'Sum' */
  readonly statistic?: 'Sum' | 'Maximum' | 'Minimum' | 'Average';
}

export interface AlarmProps {
  /** Ends the alarm's name and address, and heads its entry in the runbook. */
  readonly kind: string;
  /** What has happened, in one sentence. */
  readonly meaning: string;
  readonly metric: Metric;
  /** @default above 0 */
  readonly threshold?: { readonly above: number } | { readonly below: number };
  /** Periods in a row. @default 1 */
  readonly periods?: number;
  /** @default 300 */
  readonly periodSeconds?: number;
  /** What a period without data counts as. With 'ignore', the alarm stays as it is. @default 'notBreaching' */
  readonly missingData?: 'notBreaching' | 'breaching' | 'ignore';
}

/** One of Lakewright's own metrics for a dataset. */
export function datasetMetric(scope: Module, dataset: { readonly name: string }, name: MetricName): Metric {
  return {
    namespace: METRIC_NAMESPACE,
    name,
    dimensions: metricDimensions(scope.deployment.names.prefix, dataset.name),
  };
}

/** Notifies the environment's alarm topic. An idle pipeline reports no data, which by default raises no alarm. */
export function addAlarm(
  scope: Module,
  { kind, meaning, metric, threshold = { above: 0 }, periods = 1, periodSeconds = 300, missingData }: AlarmProps,
): void {
  const { names } = scope.deployment;
  scope.add(
    'aws_cloudwatch_metric_alarm',
    {
      alarmName: `${names.prefix}-${scope.address}-${kind}`,
      alarmDescription: `${meaning} See "${kind}" in the Lakewright runbook.`,
      namespace: metric.namespace,
      metricName: metric.name,
      dimensions: metric.dimensions,
      statistic: metric.statistic ?? 'Sum',
      period: periodSeconds,
      evaluationPeriods: periods,
      comparisonOperator: 'above' in threshold ? 'GreaterThanThreshold' : 'LessThanThreshold',
      threshold: 'above' in threshold ? threshold.above : threshold.below,
      treatMissingData: missingData ?? 'notBreaching',
      alarmActions: [names.arn('sns', names.alarmTopic)],
    },
    kind,
  );
}
