import { RENAMED_FROM } from '../../model/core/renames';
import { HISTORY_PARAMETER } from '../../model/tables/names';
import { spectrumName } from '../../model/warehouse/view-spec';
import { ALTERED, type Change, type Check } from '../change';
import { code, codeList } from '../notes';
import type { Value } from '../value';

const KINDS: Readonly<Record<string, readonly string[]>> = {
  'bucket and the files in it': ['s3_bucket', 's3_directory_bucket', 's3tables_table_bucket'],
  'key, without which nothing that it encrypted can be read': [
    ...['kms_key', 'kms_external_key', 'kms_replica_key', 'kms_replica_external_key'],
  ],
  'key alias, through which the key is granted and found': ['kms_alias'],
  'stream and the records in it': ['kinesis_stream', 'kinesis_video_stream'],
  'delivery stream and the records that it has not delivered': ['kinesis_firehose_delivery_stream'],
  'queue and the messages in it': ['sqs_queue'],
  'table, so no query reads its files': ['glue_catalog_table'],
  'partition, so no query reads its files': ['glue_partition'],
  'table and its rows': ['dynamodb_table', 's3tables_table', 'timestreamwrite_table', 'keyspaces_table'],
  'database and its tables': [
    ...['glue_catalog_database', 'athena_database', 'db_instance', 'redshiftserverless_namespace'],
    ...['timestreamwrite_database', 'keyspaces_keyspace', 's3tables_namespace'],
  ],
  'cluster and the data in it': [
    ...['redshift_cluster', 'rds_cluster', 'rds_global_cluster', 'docdb_cluster', 'neptune_cluster', 'dsql_cluster'],
    ...['msk_cluster', 'msk_serverless_cluster', 'elasticache_cluster', 'elasticache_replication_group'],
    ...['memorydb_cluster', 'opensearch_domain', 'elasticsearch_domain', 'opensearchserverless_collection'],
  ],
  'workgroup through which a warehouse is reached': ['redshiftserverless_workgroup'],
  'volume and the files on it': ['ebs_volume', 'efs_file_system', 'fsx_lustre_file_system'],
  backup: [
    ...['backup_vault', 'glacier_vault', 'ebs_snapshot', 'db_snapshot', 'db_cluster_snapshot'],
    ...['redshift_cluster_snapshot', 'redshiftserverless_snapshot'],
  ],
  secret: ['secretsmanager_secret'],
};

const HOLDERS = new Map(Object.entries(KINDS).flatMap(([kind, types]) => types.map((type) => [`aws_${type}`, kind])));

export function isView({ type, before }: Change): boolean {
  return type === 'aws_glue_catalog_table' && before.text('table_type') === 'VIRTUAL_VIEW';
}

/** Terraform holds only the view of such a table. */
function keepsHistory(change: Change): boolean {
  return isView(change) && change.before.at('parameters').key(HISTORY_PARAMETER).text() !== undefined;
}

/** The table that gives a renamed dataset its new name. Its first table reads the same files. */
function isSecondTable({ type, before }: Change): boolean {
  return type === 'aws_glue_catalog_table' && before.at('parameters').key(RENAMED_FROM).text() !== undefined;
}

/** The table through which Redshift reads a stream. The stream's own table reads the same files. */
function isSpectrumTable({ type, before }: Change): boolean {
  return type === 'aws_glue_catalog_table' && before.text('name')?.endsWith(spectrumName({ name: '' })) === true;
}

export function holdsData(type: string): boolean {
  return HOLDERS.has(type);
}

const destroyed: Check = {
  topic: 'destroy',
  types: [...HOLDERS.keys()],
  actions: ['delete', 'replace'],
  run(change) {
    if (change.action === 'delete' && keepsHistory(change))
      return change.block('deletes a table that keeps its history, which no other table can compute again');
    if (isView(change) || isSpectrumTable(change)) return;
    if (isSecondTable(change))
      return change.show(`queries can no longer use the name ${code(change.before.text('name'))}`, 'rename');
    const { actions, replace_paths: paths = [] } = change.resource.change;
    const cause = paths.length > 0 ? `a change of ${codeList(new Set(paths.map(([attribute]) => attribute)))} ` : '';
    if (actions.includes('forget')) change.block(`${cause}makes it anew, and leaves the old one outside Terraform`);
    else change.block(`${cause}${change.action === 'delete' ? 'deletes' : 'replaces'} the ${HOLDERS.get(change.type)}`);
  },
};

const keyOutOfReach: Check = {
  topic: 'destroy',
  types: ['aws_kms_key', 'aws_kms_alias'],
  actions: ['update'],
  run(change) {
    if (change.both('is_enabled').join() === 'true,false') {
      change.block('disables the key, so nothing that it encrypted can be read');
    }
    if (change.differs('target_key_id'))
      change.block('points the alias at another key, and with it every grant by alias');
  },
};

const logsDeleted: Check = {
  topic: 'safeguard',
  types: ['aws_cloudwatch_log_group'],
  actions: ['delete', 'replace'],
  run(change) {
    if (!change.before.get('skip_destroy')) change.show('deletes the logs that it holds');
  },
};

/** Attributes that guard against deletion, each with the value that lifts the guard. */
const SAFEGUARDS = {
  force_destroy: true,
  skip_final_snapshot: true,
  deletion_protection: false,
  deletion_protection_enabled: false,
};

const safeguardLifted: Check = {
  topic: 'safeguard',
  types: [...HOLDERS.keys()],
  actions: ALTERED,
  run(change) {
    for (const [attribute, lax] of Object.entries(SAFEGUARDS)) {
      if (change.before.get(attribute) === !lax && change.after.get(attribute) === lax) {
        change.show(`${code(attribute)} becomes ${lax}, which makes a later deletion easier`);
      }
    }
  },
};

/** The endpoint is not named, because a pager's URL holds its token. */
const subscriberRemoved: Check = {
  topic: 'safeguard',
  types: ['aws_sns_topic_subscription'],
  actions: ['delete'],
  run: (change) => change.show(`a subscriber no longer hears ${code(change.before.text('topic_arn'))}`),
};

const alarmSilenced: Check = {
  topic: 'safeguard',
  types: ['aws_cloudwatch_metric_alarm'],
  actions: ['update'],
  run(change) {
    const notifies = (alarm: Value): boolean =>
      alarm.get('actions_enabled') !== false && alarm.items('alarm_actions').length > 0;
    if (notifies(change.before) && !notifies(change.after)) change.show('the alarm no longer tells anyone');
  },
};

export const destructionChecks = [
  destroyed,
  keyOutOfReach,
  logsDeleted,
  safeguardLifted,
  subscriberRemoved,
  alarmSilenced,
];
