import type { Construct } from 'constructs';
import type { Declaration } from '../../model/core/declaration';
import { catalogNames, dataPrefixes, withSources } from '../../model/platform/catalog';
import type { BucketPurpose } from '../../model/core/layout';
import type { Deployment } from '../../model/platform/deployment';
import { keyByAlias, keyByArn, type GrantableKey } from '../core/key';
import { Module, type Dependencies } from '../core/module';
import { actions, type Grantee } from '../core/policy';
import { Role } from '../core/role';
import { requireLakeFormationGrants } from './lake-formation';

interface Named {
  readonly name: string;
}

export type ObjectUse = 'read' | 'write' | 'delete';

const OBJECT_ACTIONS: Readonly<Record<ObjectUse, string[]>> = {
  read: actions('s3', 'GetObject'),
  write: actions('s3', 'PutObject', 'AbortMultipartUpload'),
  delete: actions('s3', 'DeleteObject'),
};
const READ_CATALOG = actions(
  'glue',
  'GetDatabase',
  'GetTable',
  'GetTables',
  'GetPartition',
  'GetPartitions',
  'BatchGetPartition',
);
const RUN_QUERIES = actions(
  'athena',
  ...[
    'StartQueryExecution',
    'StopQueryExecution',
    'GetQueryExecution',
    'BatchGetQueryExecution',
    'ListQueryExecutions',
  ],
  ...['GetQueryResults', 'GetQueryResultsStream', 'GetQueryRuntimeStatistics', 'GetWorkGroup'],
  ...['ListNamedQueries', 'GetNamedQuery', 'BatchGetNamedQuery', 'ListPreparedStatements', 'GetPreparedStatement'],
);
const BROWSE_CATALOG = actions(
  'athena',
  'GetDataCatalog',
  'GetDatabase',
  'GetTableMetadata',
  'ListDatabases',
  'ListTableMetadata',
);

/** Grants on a lake, found by its computed names. On its own it makes nothing, which is how later stacks use it. */
export class LakeAccess extends Module {
  /** Its Glue databases, where this stack makes them. */
  readonly databases: Dependencies = [];
  protected lakeKey: GrantableKey;
  protected readonly buckets: Partial<Record<BucketPurpose, Dependencies>> = {};

  constructor(scope: Construct, deployment: Deployment) {
    super(scope, 'lake', deployment);
    const { kmsKeyArn, lakeFormation } = deployment.environment;
    if (lakeFormation) requireLakeFormationGrants(this);
    this.lakeKey = kmsKeyArn ? keyByArn(kmsKeyArn) : keyByAlias(deployment, deployment.names.keyAlias);
  }

  /** `s3://bucket/prefix`. */
  url(prefix: string, purpose: BucketPurpose = 'lake'): string {
    return `s3://${this.deployment.names.bucket(purpose)}/${prefix}`;
  }

  /** The objects under some prefixes, with the key that this needs. Reading includes listing those prefixes. */
  grantObjects(
    grantee: Grantee,
    uses: readonly ObjectUse[],
    prefixes: readonly string[],
    purpose: BucketPurpose = 'lake',
  ): void {
    const { names } = this.deployment;
    const bucket = names.bucket(purpose);
    const objects = prefixes.map((prefix) => names.s3Arn(bucket, `${prefix}*`));
    grantee.allow(
      uses.flatMap((use) => OBJECT_ACTIONS[use]),
      objects,
      { after: this.buckets[purpose] },
    );
    if (uses.includes('read')) {
      // A GET has no prefix, and without this permission S3 answers a missing key with 403 instead of 404.
      // That also allows a listing with no prefix, so people, who read tables through Athena, do not get it.
      const operator = grantee instanceof Role || purpose === 'results' ? 'StringLikeIfExists' : 'StringLike';
      const condition = { [operator]: { 's3:prefix': prefixes.map((prefix) => `${prefix}*`) } };
      grantee.allow(actions('s3', 'ListBucket'), [names.s3Arn(bucket)], { condition });
      grantee.allow(actions('s3', 'GetBucketLocation'), [names.s3Arn(bucket)]);
    }
    this.lakeKey.grant(grantee, uses.includes('write') ? 'write' : 'read');
  }

  /** Adds and replaces files in a dataset's table. */
  grantWrite(grantee: Grantee, dataset: Named): void {
    this.grantObjects(grantee, ['read', 'write', 'delete'], [this.deployment.layout.table(dataset)]);
  }

  /** Selects from tables and views. A view brings the tables that it reads, because Athena checks those too. */
  grantRead(grantee: Grantee, tables: readonly Declaration[]): void {
    this.grantReadExactly(grantee, withSources(tables));
  }

  /** As `grantRead`, for a caller that grants the views' sources itself. */
  grantReadExactly(grantee: Grantee, tables: readonly Declaration[]): void {
    this.grantCatalog(grantee, tables.flatMap(catalogNames));
    const prefixes = tables.flatMap((table) => dataPrefixes(table, this.deployment.layout));
    if (prefixes.length > 0) this.grantObjects(grantee, ['read'], prefixes);
  }

  /** Looks up some Glue tables and their partitions, by name. It grants none of their files. */
  grantCatalog(grantee: Grantee, tables: readonly string[]): void {
    grantee.allow(READ_CATALOG, this.deployment.names.glueTableArns(tables));
  }

  /** Runs Athena queries in a reader group's workgroup, or without one in the platform's. */
  grantQuery(grantee: Grantee, group?: Named): void {
    const { names, layout } = this.deployment;
    grantee.allow(RUN_QUERIES, [names.arn('athena', `workgroup/${names.workgroup(group)}`)]);
    grantee.allow(BROWSE_CATALOG, [names.arn('athena', 'datacatalog/AwsDataCatalog')]);
    // AWS has no resource types for these. Without them the console cannot leave the primary workgroup.
    grantee.allow(actions('athena', 'ListWorkGroups', 'ListDataCatalogs', 'ListEngineVersions'), ['*']);
    grantee.allow(actions('glue', 'GetDatabases'), names.glueTableArns([]));
    this.grantObjects(grantee, ['read', 'write'], [layout.results(group)], 'results');
  }
}
