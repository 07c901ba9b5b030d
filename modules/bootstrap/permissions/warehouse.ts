import type { Deployment } from '../../../model/platform/deployment';
import { ANYTHING, tagged, TAGGING, type Permission } from './permission';

export function warehousePermissions(deployment: Deployment): Permission[] {
  const { names } = deployment;
  const redshift = ['cluster:', 'parametergroup:', 'subnetgroup:', 'snapshot:'];
  return [
    {
      service: 'redshift',
      on: redshift.map((type) => names.arn('redshift', `${type}${names.prefix}*`)),
      read: 'DescribeClusters DescribeClusterParameters DescribeLoggingStatus DescribeTags',
      write: `CreateCluster ModifyCluster ModifyClusterIamRoles ResizeCluster RebootCluster DeleteCluster
        CreateClusterSnapshot RestoreFromClusterSnapshot CreateClusterParameterGroup ModifyClusterParameterGroup DeleteClusterParameterGroup
        CreateClusterSubnetGroup ModifyClusterSubnetGroup DeleteClusterSubnetGroup EnableLogging DisableLogging
        CreateTags DeleteTags`,
    },
    { service: 'redshift', on: ANYTHING, read: 'DescribeClusterParameterGroups DescribeClusterSubnetGroups' },
    {
      // Redshift makes the admin password's secret with the caller's permissions.
      service: 'secretsmanager',
      on: [names.arn('secretsmanager', `secret:redshift!${names.prefix}*`)],
      write: 'CreateSecret DescribeSecret UpdateSecret RotateSecret DeleteSecret TagResource',
    },
    { service: 'secretsmanager', on: ANYTHING, write: 'GetRandomPassword' },
    {
      service: 'iam',
      on: [names.arn('iam', 'role/aws-service-role/redshift.amazonaws.com/AWSServiceRoleForRedshift')],
      write: 'CreateServiceLinkedRole',
    },
    ...networkPermissions(deployment),
  ];
}

/** An environment with a warehouse of either kind has both sets, so that it can change from one to the other. */
export function serverlessPermissions(deployment: Deployment): Permission[] {
  const service = 'redshift-serverless';
  const on = ['namespace', 'workgroup'].map((type) => deployment.names.arn(service, `${type}/*`));
  return [
    { service, on, condition: tagged(deployment, 'RequestTag'), write: 'CreateNamespace CreateWorkgroup TagResource' },
    {
      service,
      on,
      condition: tagged(deployment, 'ResourceTag'),
      read: 'GetNamespace GetWorkgroup ListTagsForResource',
      write: `CreateWorkgroup UpdateNamespace UpdateWorkgroup DeleteNamespace DeleteWorkgroup ${TAGGING}`,
    },
    { service, on: ANYTHING, read: 'GetUsageLimit', write: 'CreateUsageLimit UpdateUsageLimit DeleteUsageLimit' },
  ];
}

function networkPermissions(deployment: Deployment): Permission[] {
  const { names } = deployment;
  const types = [
    'vpc',
    'subnet',
    'route-table',
    'security-group',
    'security-group-rule',
    'vpc-endpoint',
    'vpc-flow-log',
  ];
  const on = types.map((type) => names.arn('ec2', `${type}/*`));
  const create = `CreateVpc CreateSubnet CreateRouteTable CreateSecurityGroup CreateVpcEndpoint CreateFlowLogs CreateTags
    AuthorizeSecurityGroupIngress AuthorizeSecurityGroupEgress`;
  return [
    {
      service: 'ec2',
      on: ANYTHING,
      read: `DescribeAccountAttributes DescribeAddresses DescribeAvailabilityZones DescribeFlowLogs DescribeInternetGateways
        DescribeNetworkAcls DescribeNetworkInterfaces DescribePrefixLists DescribeRouteTables DescribeSecurityGroupRules
        DescribeSecurityGroups DescribeSubnets DescribeVpcEndpoints DescribeVpcs`,
    },
    {
      // An interface endpoint's private DNS is a hosted zone that AWS owns.
      service: 'route53',
      on: [`arn:${names.partition}:route53:::hostedzone/*`],
      condition: { StringLike: { 'route53:VPCs': `VPCId=*,VPCRegion=${names.place.region}` } },
      write: 'AssociateVPCWithHostedZone',
    },
    ...ownNetworkPermissions(deployment),
    { service: 'ec2', on, condition: tagged(deployment, 'RequestTag'), write: create },
    {
      service: 'ec2',
      on,
      condition: tagged(deployment, 'ResourceTag'),
      read: 'DescribeVpcAttribute',
      write: `${create} AssociateRouteTable DisassociateRouteTable ModifySubnetAttribute ModifyVpcAttribute
        ModifyVpcEndpoint ModifySecurityGroupRules RevokeSecurityGroupIngress RevokeSecurityGroupEgress DeleteVpc
        DeleteSubnet DeleteRouteTable DeleteSecurityGroup DeleteVpcEndpoints DeleteFlowLogs DeleteTags`,
    },
  ];
}

/** A VPC of the user's own does not carry the environment's tags. */
function ownNetworkPermissions({ names, environment }: Deployment): Permission[] {
  const network = environment.warehouse?.network;
  if (!network || !('vpcId' in network)) return [];
  const { vpcId, subnetIds, routeTableIds = [] } = network;
  const resources = [
    `vpc/${vpcId}`,
    ...subnetIds.map((id) => `subnet/${id}`),
    ...routeTableIds.map((id) => `route-table/${id}`),
  ];
  const on = resources.map((resource) => names.arn('ec2', resource));
  return [
    {
      service: 'ec2',
      on,
      read: 'DescribeVpcAttribute',
      write: 'CreateSecurityGroup CreateVpcEndpoint ModifyVpcEndpoint',
    },
  ];
}
