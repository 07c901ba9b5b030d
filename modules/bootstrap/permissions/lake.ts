import type { Deployment } from '../../../model/platform/deployment';
import { KEY_USE, KEY_UPKEEP } from '../../core/key';
import { ANYTHING, named, tagged, TAGGING, type Permission } from './permission';

export function storagePermissions(deployment: Deployment): Permission[] {
  const { names, environment } = deployment;
  const buckets = (['lake', 'landing', 'results', 'logs'] as const).map((purpose) => names.bucket(purpose));
  const databases = [names.database, names.rawDatabase];
  const emptying: Permission[] = [
    { service: 's3', on: buckets.map((bucket) => names.s3Arn(bucket, '*')), write: 'DeleteObject DeleteObjectVersion' },
  ];
  return [
    {
      service: 's3',
      on: buckets.map((bucket) => names.s3Arn(bucket)),
      read: `ListBucket ListTagsForResource GetAccelerateConfiguration GetBucketAcl GetBucketCORS GetBucketLocation
        GetBucketLogging GetBucketNotification GetBucketObjectLockConfiguration GetBucketPolicy
        GetBucketPublicAccessBlock GetBucketRequestPayment GetBucketTagging GetBucketVersioning GetBucketWebsite
        GetEncryptionConfiguration GetLifecycleConfiguration GetReplicationConfiguration`,
      write: `CreateBucket DeleteBucket DeleteBucketPolicy ListBucketVersions PutBucketLogging PutBucketNotification
        PutBucketPolicy PutBucketPublicAccessBlock PutBucketTagging PutBucketVersioning PutEncryptionConfiguration
        PutLifecycleConfiguration ${TAGGING}`,
    },
    {
      service: 's3',
      on: [names.s3Arn(names.bucket('lake'), 'code/*')],
      read: 'GetObject GetObjectTagging',
      write: 'PutObject PutObjectTagging AbortMultipartUpload DeleteObject DeleteObjectVersion',
    },
    ...(environment.disposable ? emptying : []),
    {
      service: 'glue',
      on: [
        ...new Set(databases.flatMap((database) => names.glueTableArns(['*'], database))),
        ...databases.map((database) => names.arn('glue', `userDefinedFunction/${database}/*`)),
      ],
      read: 'GetDatabase GetTable GetPartitionIndexes GetTags',
      write: `CreateDatabase UpdateDatabase DeleteDatabase CreateTable UpdateTable DeleteTable ${TAGGING}`,
    },
    ...keyPermissions(deployment),
    ...(environment.lakeFormation ? LAKE_FORMATION : []),
  ];
}

const LAKE_FORMATION: Permission[] = [
  {
    service: 'lakeformation',
    on: ANYTHING,
    read: 'DescribeResource GetDataLakeSettings ListPermissions',
    write: 'RegisterResource DeregisterResource GrantPermissions RevokePermissions',
  },
];

function keyPermissions(deployment: Deployment): Permission[] {
  const { names, environment } = deployment;
  const use = KEY_USE.join(' ');
  if (environment.kmsKeyArn) return [{ service: 'kms', on: [environment.kmsKeyArn], read: 'DescribeKey', write: use }];
  return [
    { service: 'kms', on: ANYTHING, read: 'ListAliases', write: 'CreateKey' },
    // Tagging a key as it is created needs a grant that names no keys.
    { service: 'kms', on: ANYTHING, condition: tagged(deployment, 'RequestTag'), write: 'TagResource' },
    {
      service: 'kms',
      on: [names.arn('kms', 'key/*')],
      condition: tagged(deployment, 'ResourceTag'),
      read: KEY_UPKEEP.read.join(' '),
      write: `${use} ${KEY_UPKEEP.write.join(' ')} UpdateAlias DeleteAlias ScheduleKeyDeletion UpdateKeyDescription
        UntagResource`,
    },
    {
      service: 'kms',
      on: [names.arn('kms', names.keyAlias), ...named(deployment, 'kms', 'alias/')],
      write: 'CreateAlias UpdateAlias DeleteAlias',
    },
  ];
}

export function identityPermissions(deployment: Deployment): Permission[] {
  return [
    {
      service: 'iam',
      on: named(deployment, 'iam', 'role/'),
      read: 'GetRole GetRolePolicy ListAttachedRolePolicies ListRolePolicies',
      write: `CreateRole UpdateRole UpdateRoleDescription UpdateAssumeRolePolicy DeleteRole PassRole TagRole UntagRole
        PutRolePolicy DeleteRolePolicy AttachRolePolicy DetachRolePolicy ListInstanceProfilesForRole`,
    },
    {
      service: 'iam',
      on: named(deployment, 'iam', 'policy/'),
      read: 'GetPolicy GetPolicyVersion ListPolicyVersions',
      write: 'CreatePolicy DeletePolicy CreatePolicyVersion DeletePolicyVersion TagPolicy UntagPolicy',
    },
  ];
}

export function computePermissions(deployment: Deployment): Permission[] {
  const { names } = deployment;
  const of = (service: string, ...types: string[]): Pick<Permission, 'service' | 'on'> => ({
    service,
    on: named(deployment, service, ...types),
  });
  return [
    {
      ...of('kinesis', 'stream/'),
      read: 'DescribeStreamSummary ListTagsForStream ListTagsForResource',
      write: `CreateStream DeleteStream AddTagsToStream RemoveTagsFromStream IncreaseStreamRetentionPeriod
        DecreaseStreamRetentionPeriod StartStreamEncryption ${TAGGING}`,
    },
    { service: 'kinesis', on: ANYTHING, read: 'DescribeLimits', write: 'UpdateShardCount UpdateStreamMode' },
    {
      ...of('firehose', 'deliverystream/'),
      read: 'DescribeDeliveryStream ListTagsForDeliveryStream',
      write: `CreateDeliveryStream UpdateDestination DeleteDeliveryStream StartDeliveryStreamEncryption
        TagDeliveryStream UntagDeliveryStream`,
    },
    {
      ...of('lambda', 'function:', 'layer:'),
      read: `GetFunction GetFunctionConfiguration GetFunctionCodeSigningConfig GetFunctionEventInvokeConfig
        GetLayerVersion ListTags ListVersionsByFunction`,
      write: `CreateFunction UpdateFunctionCode UpdateFunctionConfiguration DeleteFunction InvokeFunction
        PutFunctionConcurrency DeleteFunctionConcurrency PutFunctionEventInvokeConfig UpdateFunctionEventInvokeConfig
        DeleteFunctionEventInvokeConfig PublishLayerVersion DeleteLayerVersion ${TAGGING}`,
    },
    {
      ...of('glue', 'crawler/', 'job/'),
      read: 'GetCrawler GetJob GetTags',
      write: `UpdateCrawler DeleteCrawler CreateJob UpdateJob DeleteJob ${TAGGING}`,
    },
    {
      service: 'glue',
      on: ANYTHING,
      read: 'GetClassifier GetSecurityConfiguration',
      write: `CreateCrawler CreateClassifier UpdateClassifier DeleteClassifier CreateSecurityConfiguration
        DeleteSecurityConfiguration`,
    },
    {
      ...of('states', 'stateMachine:'),
      read: 'DescribeStateMachine ListStateMachineVersions ListTagsForResource',
      write: `CreateStateMachine UpdateStateMachine DeleteStateMachine ${TAGGING}`,
    },
    { service: 'states', on: ANYTHING, read: 'ValidateStateMachineDefinition' },
    {
      service: 'athena',
      on: [names.arn('athena', `workgroup/${names.workgroup()}`), ...named(deployment, 'athena', 'workgroup/')],
      read: 'GetWorkGroup GetNamedQuery GetPreparedStatement ListTagsForResource',
      write: `CreateWorkGroup UpdateWorkGroup DeleteWorkGroup CreateNamedQuery DeleteNamedQuery CreatePreparedStatement
        UpdatePreparedStatement DeletePreparedStatement ${TAGGING}`,
    },
    {
      service: 'secretsmanager',
      on: [...named(deployment, 'secretsmanager', 'secret:'), names.arn('secretsmanager', `secret:${names.prefix}/*`)],
      read: 'DescribeSecret GetResourcePolicy',
      write: `CreateSecret UpdateSecret DeleteSecret ${TAGGING}`,
    },
  ];
}

/** Logs, alarms, events and schedules. */
export function signalPermissions(deployment: Deployment): Permission[] {
  const { names } = deployment;
  return [
    { service: 'logs', on: ANYTHING, read: 'DescribeLogGroups' },
    {
      service: 'logs',
      on: [names.arn('logs', `log-group:/aws*/${names.prefix}*`)],
      read: 'DescribeLogStreams ListTagsForResource',
      write: `CreateLogGroup DeleteLogGroup CreateLogStream DeleteLogStream PutRetentionPolicy AssociateKmsKey ${TAGGING}`,
    },
    {
      service: 'cloudwatch',
      on: [
        ...named(deployment, 'cloudwatch', 'alarm:'),
        `arn:${names.partition}:cloudwatch::${names.place.account}:dashboard/${names.prefix}`,
      ],
      read: 'DescribeAlarms GetDashboard ListTagsForResource',
      write: `PutMetricAlarm DeleteAlarms PutDashboard DeleteDashboards ${TAGGING}`,
    },
    {
      service: 'sns',
      on: [names.arn('sns', names.alarmTopic)],
      read: 'GetTopicAttributes GetSubscriptionAttributes ListSubscriptionsByTopic ListTagsForResource',
      write: `CreateTopic DeleteTopic SetTopicAttributes Subscribe Unsubscribe SetSubscriptionAttributes ${TAGGING}`,
    },
    {
      service: 'events',
      on: named(deployment, 'events', 'rule/'),
      read: 'DescribeRule ListTargetsByRule ListTagsForResource',
      write: `PutRule DeleteRule PutTargets RemoveTargets ${TAGGING}`,
    },
    {
      service: 'scheduler',
      on: named(deployment, 'scheduler', 'schedule/default/'),
      read: 'GetSchedule',
      write: 'CreateSchedule UpdateSchedule DeleteSchedule',
    },
  ];
}
