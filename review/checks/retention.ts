import { canBeShorter, EXPIRING, EXPIRY_OPTIONS, EXPIRY_PARAMETERS } from '../../model/core/expiry';
import { count } from '../../model/core/text';
import { ALTERED, ALTERED_OR_DELETED, type Check } from '../change';
import { code } from '../notes';
import type { Value } from '../value';
import { storedTableCheck } from './tables';

/** `forever` is the value that keeps things without end. */
const PERIODS: readonly (readonly [type: string, attribute: string, unit: string, forever?: number])[] = [
  ['kinesis_stream', 'retention_period', 'hour'],
  ['kinesis_video_stream', 'data_retention_in_hours', 'hour'],
  ['sqs_queue', 'message_retention_seconds', 'second'],
  ['cloudwatch_log_group', 'retention_in_days', 'day', 0],
  ['cloudwatch_event_archive', 'retention_days', 'day', 0],
  ['kms_key', 'deletion_window_in_days', 'day'],
  ['secretsmanager_secret', 'recovery_window_in_days', 'day'],
  ['redshift_cluster', 'automated_snapshot_retention_period', 'day'],
  ['redshift_cluster', 'manual_snapshot_retention_period', 'day', -1],
  ['db_instance', 'backup_retention_period', 'day'],
  ['rds_cluster', 'backup_retention_period', 'day'],
  ['docdb_cluster', 'backup_retention_period', 'day'],
  ['neptune_cluster', 'backup_retention_period', 'day'],
  ['elasticache_replication_group', 'snapshot_retention_limit', 'day'],
  ['timestreamwrite_table', 'retention_properties.magnetic_store_retention_period_in_days', 'day'],
];

const periods = PERIODS.map(([type, attribute, unit, forever]): Check => ({
  topic: 'retention',
  types: [`aws_${type}`],
  actions: ALTERED,
  run(change) {
    const [was, now] = [change.before, change.after].map((side) => {
      // Both windows before a deletion default to 30 days.
      const period = side.number(attribute) ?? (attribute.endsWith('_window_in_days') ? 30 : forever);
      return period !== undefined && period === forever ? Infinity : period;
    });
    if (was === undefined || now === undefined || was === now) return;
    const format = (period: number): string => (period === Infinity ? 'forever' : count(period, unit));
    const text = `${code(attribute)} goes from ${format(was)} to ${format(now)}`;
    if (now < was) change.block(text);
    else change.show(text);
  },
}));

/** Blocks a change where `keeps` holds before it and no longer after it. */
function guard(type: string, keeps: (resource: Value) => boolean, loss: string, actions = ALTERED): Check {
  return {
    topic: 'retention',
    types: [type],
    actions,
    run(change) {
      if (keeps(change.before) && !keeps(change.after)) change.block(loss);
    },
  };
}

const UNVERSIONED = 'versioning stops, so an overwritten or deleted file cannot be restored';

const guards = [
  guard(
    'aws_s3_bucket_versioning',
    (it) => it.get('versioning_configuration.status') === 'Enabled',
    UNVERSIONED,
    ALTERED_OR_DELETED,
  ),
  guard('aws_s3_bucket', (it) => it.get('versioning.enabled') === true, UNVERSIONED, ['update']),
  guard(
    'aws_dynamodb_table',
    (it) => it.get('point_in_time_recovery.enabled') === true,
    'point-in-time recovery stops',
  ),
  guard('aws_dynamodb_table', (it) => it.get('ttl.enabled') !== true, 'items start to expire'),
];

const objectLock: Check = {
  topic: 'retention',
  types: ['aws_s3_bucket_object_lock_configuration'],
  actions: ALTERED_OR_DELETED,
  run(change) {
    const [was = 0, now = 0] = [change.before, change.after]
      .map((side) => side.at('rule.default_retention'))
      .map((kept) => (kept.number('days') ?? 0) + 365 * (kept.number('years') ?? 0));
    if (now < was) change.block(`new files are locked for ${count(now, 'day')} instead of ${was}`);
  },
};

const expiry = storedTableCheck('retention', (change) => {
  if (!change.differs('parameters')) return;
  for (const option of EXPIRY_OPTIONS) {
    const [was, now] = [change.before, change.after].map((side) =>
      side.at('parameters').key(EXPIRY_PARAMETERS[option]).text(),
    );
    if (was === now) continue;
    const text = `${code(option)} goes from ${was ? code(was) : 'none'} to ${now ? code(now) : 'none'}`;
    if (canBeShorter(now, was)) change.block(`${text}, so the next daily run deletes older ${EXPIRING[option]}`);
    else change.show(text);
  }
});

export const retentionChecks = [expiry, ...periods, ...guards, objectLock];
