import { warehouseNames } from '../../model/warehouse/names';
import type { DatabaseAddress, Login } from '../../model/warehouse/protocol';
import type { Key } from '../core/key';
import { LogGroup } from '../core/log-group';
import { Module, type Dependencies } from '../core/module';
import { actions, type Grantee } from '../core/policy';

type DataApiCall = 'ExecuteStatement' | 'BatchExecuteStatement';

export const AUDIT_LOGS = ['connectionlog', 'userlog', 'useractivitylog'];

/** Left to Redshift, the groups would be unencrypted and kept for ever. They outlive what writes to them. */
export function addAuditLogs(warehouse: Module, key: Key, host: 'cluster' | 'namespace'): Dependencies {
  const { cluster } = warehouseNames(warehouse.deployment.names);
  const folder = { cluster: `/aws/redshift/cluster/${cluster}`, namespace: `/aws/redshift/${cluster}` }[host];
  return AUDIT_LOGS.map((log) => new LogGroup(warehouse, `${host}-${log}`, { name: `${folder}/${log}`, key }).group);
}

/** A cluster or a Serverless workgroup, as the setup and the loader reach it through the Data API. */
export abstract class Redshift extends Module {
  abstract readonly database: DatabaseAddress;
  abstract readonly loader: Login;
  /** Redshift keeps the admin's password there, and Terraform never sees it. */
  abstract readonly adminSecretArn: string;
  /** Differs for a new or restored database. */
  abstract readonly namespace: string;
  abstract readonly ready: Dependencies;
  protected abstract readonly arn: string;

  constructor(
    scope: Module,
    id: string,
    protected readonly key: Key,
  ) {
    super(scope, id, scope.deployment);
  }

  protected abstract grantLoaderLogin(grantee: Grantee): void;

  /** Data API calls as the loader, which owns nothing and can change only rows. */
  grantLoader(grantee: Grantee, ...calls: DataApiCall[]): void {
    this.grantLoaderLogin(grantee);
    this.grantDataApi(grantee, calls);
  }

  grantAdmin(grantee: Grantee, ...calls: DataApiCall[]): void {
    this.grantSecret(grantee, this.adminSecretArn);
    this.grantDataApi(grantee, calls);
  }

  protected grantSecret(grantee: Grantee, arn: string): void {
    grantee.allow(actions('secretsmanager', 'GetSecretValue'), [arn]);
    this.key.grant(grantee, 'read');
  }

  private grantDataApi(grantee: Grantee, calls: readonly DataApiCall[]): void {
    grantee.allow(actions('redshift-data', ...calls), [this.arn]);
    // AWS has no resource type for these. The Data API shows a role its own statements alone.
    grantee.allow(actions('redshift-data', 'DescribeStatement', 'GetStatementResult', 'CancelStatement'), ['*']);
    // The Data API stores statements under the database's key, through a grant that it makes in its caller's name.
    grantee.allow(actions('kms', 'CreateGrant', 'DescribeKey'), [this.key.arn], {
      condition: { StringLike: { 'kms:ViaService': 'redshift*' } },
    });
  }
}
