import { allows, matches } from '../../support/iam';

interface Need {
  readonly action: string;
  readonly resource: string;
  /** The values of condition keys. */
  readonly context?: Record<string, string[]>;
}

/** What IAM asks of a function's role for each recorded call, as AWS's service authorization reference has it. */
export function needsOf(call, applied, names): Need[] {
  function onKey(verb: string, id: string) {
    const { arn, key_id } = applied.find('aws_kms_key', { arn: id });
    const aliases = applied.all('aws_kms_alias').filter((alias) => alias.target_key_id === key_id);
    return {
      action: `kms:${verb}`,
      resource: arn,
      context: { 'kms:ResourceAliases': aliases.map(({ name }) => name) },
    };
  }

  function s3({ method, bucket, key, query, deleted, ofVersions, source }) {
    const { rule } = applied.find('aws_s3_bucket_server_side_encryption_configuration', { bucket });
    const kms = (verb) => onKey(verb, rule[0].apply_server_side_encryption_by_default[0].kms_master_key_id);
    const on = (verb, object) => ({ action: `s3:${verb}`, resource: names.s3Arn(bucket, object) });
    if (deleted) return deleted.map((each) => on(ofVersions ? 'DeleteObjectVersion' : 'DeleteObject', each));
    if (query.has('prefix')) {
      const verb = query.has('versions') ? 'ListBucketVersions' : 'ListBucket';
      return [{ ...on(verb), context: { 's3:prefix': [query.get('prefix')] } }];
    }
    if (method === 'DELETE') return [on(query.has('uploadId') ? 'AbortMultipartUpload' : 'DeleteObject', key)];
    if (query.has('versionId')) return [on('GetObjectVersion', key), kms('Decrypt')];
    // Without ListBucket, S3 answers a missing key with 403.
    if (['GET', 'HEAD'].includes(method)) return [on('GetObject', key), on('ListBucket'), kms('Decrypt')];
    const copied = source ? [{ action: 's3:GetObject', resource: names.s3Arn(source) }] : [];
    return [on('PutObject', key), kms('GenerateDataKey'), kms('Decrypt'), ...copied];
  }

  function secret(SecretId: string, operation: string) {
    const { arn, kms_key_id } = applied.find('aws_secretsmanager_secret', { name: SecretId });
    const verb = operation === 'GetSecretValue' ? 'Decrypt' : 'GenerateDataKey';
    return [{ action: `secretsmanager:${operation}`, resource: arn }, onKey(verb, kms_key_id)];
  }

  /** The Data API logs on with its caller's permissions. */
  function logOn({ ClusterIdentifier: cluster, Database, DbUser, SecretArn }) {
    if (SecretArn) return [{ action: 'secretsmanager:GetSecretValue', resource: SecretArn }];
    return [`dbuser:${cluster}/${DbUser}`, `dbname:${cluster}/${Database}`].map((each) => ({
      action: 'redshift:GetClusterCredentials',
      resource: names.arn('redshift', each),
    }));
  }

  const { service, operation, input } = call;
  const on = (...resources) => resources.map((resource) => ({ action: `${service}:${operation}`, resource }));
  switch (service) {
    case 's3':
      return s3(call);
    case 'secretsmanager':
      return secret(input.SecretId, operation);
    case 'firehose':
      return on(names.arn(service, `deliverystream/${input.DeliveryStreamName}`));
    case 'kinesis': {
      const { arn, kms_key_id } = applied.find('aws_kinesis_stream', { name: input.StreamName });
      return [...on(arn), onKey('GenerateDataKey', kms_key_id)];
    }
    case 'glue':
      return on(...names.glueTableArns([input.TableName ?? input.Name ?? input.TableInput.Name], input.DatabaseName));
    case 'athena':
      // Only the table writer calls it, and a query's id stands for the workgroup that it ran in.
      return on(names.arn(service, `workgroup/${input.WorkGroup ?? names.shared('tables')}`));
    case 'states':
      return on(input.executionArn ?? input.stateMachineArn);
    case 'quicksight':
      return on(names.arn(service, `dataset/${input.DataSetId}/ingestion/${input.IngestionId}`));
    case 'redshift-data':
      return input.Id ? on('*') : [...on(names.arn('redshift', `cluster:${input.ClusterIdentifier}`)), ...logOn(input)];
    default:
      throw new Error(`What ${service}:${operation} needs is not known`);
  }
}

/** The functions' policies only compare text, with or without wildcards. */
const holds = ({ Condition = {} }, context = {}) =>
  Object.entries(Condition).every(([operator, tests]) =>
    Object.entries(tests).every(([key, patterns]) =>
      key in context
        ? context[key].some((value) => [patterns].flat().some((pattern) => matches(pattern, value)))
        : operator.endsWith('IfExists'),
    ),
  );

export const isGranted = (statements, { action, resource, context }: Need) =>
  allows(
    statements.filter((statement) => holds(statement, context)),
    action,
    resource,
  );
