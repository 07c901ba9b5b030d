import { stream } from 'lakewright';
import config from '../../lakewright.config';
import { deployment } from '../../model/platform/deployment';
import { allows, roleStatements, statementsOf } from '../support/iam';
import { shippedStacks } from '../support/shipped';
import { synthesized } from '../support/synth';

const { stacks } = shippedStacks();

const PASS_ROLE = 'iam:PassRole';
const USE_KEY = ['kms:DescribeKey', 'kms:GenerateDataKey', 'kms:Decrypt'];
const MANAGED_PASSWORD = [
  ...[
    'CreateSecret',
    'RotateSecret',
    'DescribeSecret',
    'UpdateSecret',
    'DeleteSecret',
    'GetRandomPassword',
    'TagResource',
  ].map((verb) => `secretsmanager:${verb}`),
  ...USE_KEY,
  'kms:CreateGrant',
  'kms:RetireGrant',
];
const REDSHIFT_NETWORK = [
  'iam:CreateServiceLinkedRole',
  ...[
    'AccountAttributes',
    'Addresses',
    'AvailabilityZones',
    'InternetGateways',
    'SecurityGroups',
    'Subnets',
    'Vpcs',
  ].map((kind) => `ec2:Describe${kind}`),
];

/**
 * What a service asks of whoever creates a resource, besides the create call. The provider never makes these calls, so
 * its log cannot show them. They come from the service's guide, the dependent actions in AWS's Service Authorization
 * Reference and the permissions in CloudFormation's resource schemas, without those for features that Lakewright does
 * not use. Every type is listed, so that a new one gets looked up.
 */
const ALSO_NEEDED = {
  aws_athena_named_query: [],
  aws_athena_prepared_statement: [],
  aws_athena_workgroup: ['athena:TagResource'],
  aws_cloudwatch_dashboard: [],
  aws_cloudwatch_event_rule: ['events:TagResource'],
  aws_cloudwatch_event_target: [PASS_ROLE],
  aws_cloudwatch_log_group: ['logs:TagResource', 'logs:AssociateKmsKey', 'kms:DescribeKey'],
  aws_cloudwatch_log_stream: [],
  aws_cloudwatch_metric_alarm: ['cloudwatch:TagResource'],
  aws_default_security_group: ['ec2:CreateTags'],
  aws_flow_log: [PASS_ROLE, 'ec2:CreateTags'],
  aws_glue_catalog_database: ['glue:TagResource'],
  aws_glue_catalog_table: [],
  aws_glue_classifier: [],
  aws_glue_crawler: [PASS_ROLE, 'glue:TagResource'],
  aws_glue_job: [PASS_ROLE, 'glue:TagResource'],
  aws_glue_security_configuration: [],
  aws_iam_policy: ['iam:TagPolicy'],
  aws_iam_role: ['iam:TagRole'],
  aws_iam_role_policy: [],
  aws_iam_role_policy_attachment: [],
  aws_kinesis_firehose_delivery_stream: [PASS_ROLE, 'firehose:TagDeliveryStream', 'kms:CreateGrant', ...USE_KEY],
  aws_kinesis_stream: ['kinesis:AddTagsToStream', 'kinesis:TagResource', 'kms:DescribeKey'],
  aws_kms_alias: [],
  aws_kms_key: ['kms:TagResource', 'kms:PutKeyPolicy'],
  aws_lakeformation_permissions: ['glue:GetDatabase', 'glue:GetTable'],
  aws_lakeformation_resource: [PASS_ROLE, 'iam:GetRole'],
  aws_lambda_function: [PASS_ROLE, 'lambda:TagResource', 'lambda:GetLayerVersion'],
  aws_lambda_function_event_invoke_config: [],
  aws_lambda_invocation: ['lambda:InvokeFunction'],
  aws_lambda_layer_version: ['s3:GetObject', 'kms:Decrypt'],
  aws_quicksight_dashboard: ['quicksight:PassDataSet', 'quicksight:TagResource'],
  aws_quicksight_data_set: ['quicksight:PassDataSource', 'quicksight:PassDataSet', 'quicksight:TagResource'],
  aws_quicksight_data_source: ['secretsmanager:GetSecretValue', 'kms:Decrypt', 'quicksight:TagResource'],
  aws_quicksight_refresh_schedule: [],
  aws_quicksight_vpc_connection: [PASS_ROLE, 'quicksight:TagResource', 'ec2:DescribeSubnets', 'ec2:DescribeVpcs'],
  aws_redshift_cluster: [
    PASS_ROLE,
    'redshift:CreateTags',
    'redshift:RestoreFromClusterSnapshot',
    ...MANAGED_PASSWORD,
    ...REDSHIFT_NETWORK,
  ],
  aws_redshift_logging: [],
  aws_redshift_parameter_group: ['redshift:CreateTags'],
  aws_redshift_subnet_group: ['redshift:CreateTags', ...REDSHIFT_NETWORK],
  aws_redshiftserverless_namespace: [PASS_ROLE, 'redshift-serverless:TagResource', ...MANAGED_PASSWORD],
  aws_redshiftserverless_usage_limit: [],
  aws_redshiftserverless_workgroup: [
    'redshift-serverless:TagResource',
    'ec2:DescribeVpcAttribute',
    ...REDSHIFT_NETWORK,
  ],
  aws_route_table: ['ec2:CreateTags'],
  aws_route_table_association: [],
  aws_s3_bucket: ['s3:TagResource'],
  aws_s3_bucket_lifecycle_configuration: [],
  aws_s3_bucket_logging: [],
  aws_s3_bucket_notification: [],
  aws_s3_bucket_policy: [],
  aws_s3_bucket_public_access_block: [],
  aws_s3_bucket_server_side_encryption_configuration: [],
  aws_s3_bucket_versioning: [],
  aws_s3_object: ['s3:PutObjectTagging', ...USE_KEY],
  aws_scheduler_schedule: [PASS_ROLE],
  aws_secretsmanager_secret: ['secretsmanager:TagResource', ...USE_KEY],
  aws_security_group: ['ec2:CreateTags'],
  aws_sfn_state_machine: [PASS_ROLE, 'states:TagResource'],
  aws_sns_topic: ['sns:TagResource'],
  aws_sns_topic_policy: [],
  aws_sns_topic_subscription: [],
  aws_subnet: ['ec2:CreateTags'],
  aws_vpc: ['ec2:CreateTags'],
  aws_vpc_endpoint: [
    'ec2:CreateTags',
    'ec2:DescribeSecurityGroups',
    'ec2:DescribeSubnets',
    'ec2:DescribeVpcs',
    'route53:AssociateVPCWithHostedZone',
  ],
  aws_vpc_security_group_egress_rule: ['ec2:CreateTags'],
  aws_vpc_security_group_ingress_rule: ['ec2:CreateTags'],
};

/** For each type that Lakewright names itself: its create call, and its ARN after the account, with the argument that names it. */
const CREATED = {
  aws_athena_workgroup: ['athena:CreateWorkGroup', 'workgroup/', 'name'],
  aws_cloudwatch_event_rule: ['events:PutRule', 'rule/', 'name'],
  aws_cloudwatch_log_group: ['logs:CreateLogGroup', 'log-group:', 'name'],
  aws_cloudwatch_metric_alarm: ['cloudwatch:PutMetricAlarm', 'alarm:', 'alarm_name'],
  aws_glue_job: ['glue:CreateJob', 'job/', 'name'],
  aws_iam_policy: ['iam:CreatePolicy', 'policy/', 'name'],
  aws_iam_role: ['iam:CreateRole', 'role/', 'name'],
  aws_kms_alias: ['kms:CreateAlias', '', 'name'],
  aws_lambda_function: ['lambda:CreateFunction', 'function:', 'function_name'],
  aws_lambda_layer_version: ['lambda:PublishLayerVersion', 'layer:', 'layer_name'],
  aws_quicksight_data_set: ['quicksight:CreateDataSet', 'dataset/', 'data_set_id'],
  aws_scheduler_schedule: ['scheduler:CreateSchedule', 'schedule/default/', 'name'],
  aws_secretsmanager_secret: ['secretsmanager:CreateSecret', 'secret:', 'name'],
  aws_sfn_state_machine: ['states:CreateStateMachine', 'stateMachine:', 'name'],
};

describe.each(['staging', 'prod'])('the apply role of %s', (environment) => {
  const role = roleStatements(stacks[`${environment}-bootstrap`], 'bootstrap-apply');
  const applied = ['lake', 'warehouse', 'dashboards'].map((purpose) => stacks[`${environment}-${purpose}`]);
  const types = [...new Set(applied.flatMap(({ json }) => Object.keys(json.resource)))];

  test('may do all that AWS asks of whoever creates its resources', () => {
    expect(types.filter((type) => !ALSO_NEEDED[type])).toEqual([]);
    const refused = types.flatMap((type) => ALSO_NEEDED[type].filter((action) => !allows(role, action)));
    expect(refused).toEqual([]);
  });

  test('may tag a key that has no ARN yet', () => expect(allows(role, 'kms:TagResource', '*')).toBe(true));

  test('reaches each resource by its name', () => {
    const { names } = deployment(config, environment);
    const refused = Object.entries(CREATED).flatMap(([type, [action, path, argument]]) => {
      const arns = applied
        .flatMap((stack) => stack.ofType(type))
        .map((each) => names.arn(action.split(':')[0], path + each[argument]));
      expect(arns).not.toEqual([]);
      return arns.filter((arn) => !allows(role, action, arn));
    });
    expect(refused).toEqual([]);
  });

  test("may finish and use each new key before the key's tags count, and admits nobody else that way", () => {
    const creation = ['EnableKeyRotation', 'GetKeyRotationStatus', 'GetKeyPolicy', 'ListResourceTags', 'CreateAlias'];
    const needed = [...creation.map((verb) => `kms:${verb}`), ...types.flatMap((type) => ALSO_NEEDED[type] ?? [])];
    const keys = applied.flatMap((stack) => stack.ofType('aws_kms_key'));
    expect(keys).toHaveLength(3);
    for (const { policy } of keys) {
      const direct = statementsOf(policy).filter(({ Principal }) => Principal.AWS === '*');
      expect(direct.map(({ Condition }) => Condition.StringEquals['aws:PrincipalArn'])).toEqual([
        expect.stringMatching(new RegExp(`:role/[\\w-]+-${environment}_apply$`)),
      ]);
      expect(needed.filter((action) => action.startsWith('kms:') && !allows(direct, action))).toEqual([]);
    }
  });
});

test("the apply role also covers Lake Formation, and Serverless in a VPC that lacks the environment's tags", () => {
  const network = { vpcId: 'vpc-1', subnetIds: ['subnet-1', 'subnet-2', 'subnet-3'], hasEndpoints: true };
  const stackOf = synthesized(
    { datasets: [stream('clicks', { columns: { page: 'string' } })] },
    { githubRepository: 'example/data', lakeFormation: true, warehouse: { serverless: {}, network } },
  );
  const role = roleStatements(stackOf('bootstrap'), 'bootstrap-apply');
  const needed = Object.keys(stackOf('lake').json.resource).flatMap((type) => ALSO_NEEDED[type] ?? type);
  expect(needed.filter((action) => !allows(role, action))).toEqual([]);
  const always = role.filter(({ Condition }) => !Condition);
  expect(allows(always, 'ec2:DescribeVpcAttribute', 'arn:aws:ec2:us-east-1:123456789012:vpc/vpc-1')).toBe(true);
});
