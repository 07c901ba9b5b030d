import type { Construct } from 'constructs';
import { digestOf } from '../../model/core/digest';
import type { Deployment } from '../../model/platform/deployment';
import { spectrumName } from '../../model/warehouse/view-spec';
import { TerraformResource, TerraformStack } from '../core/cdktf';
import { Module } from '../core/module';
import { Grantee, type Principal } from '../core/policy';
import type { Resource, ResourceConfig } from '../core/provider';

type Permission = Omit<ResourceConfig<'aws_lakeformation_permissions'>, 'principal'>;
type Level = 'DESCRIBE' | 'SELECT' | 'ALL';

/** A table that a role's IAM policy lets it use. */
interface Use {
  readonly database: string;
  readonly table: string;
  readonly level: Level;
  readonly creates: boolean;
}

const LEVELS: readonly Level[] = ['DESCRIBE', 'SELECT', 'ALL'];

// AWS does not say what Firehose needs to read a table's versions. ALL is known to work, and IAM still limits the role.
const NEED_ALL = ['UpdateTable', 'BatchCreatePartition', 'BatchDeletePartition', 'GetTableVersions'];

function usesOf(grantee: Grantee): Use[] {
  const uses = new Map<string, Use>();
  for (const { Action, Resource } of grantee.granted) {
    const may = (verb: string): boolean => Action.includes(`glue:${verb}`);
    const level = NEED_ALL.some(may) ? 'ALL' : may('GetPartitions') ? 'SELECT' : 'DESCRIBE';
    for (const arn of Resource) {
      const [, database, table] = /:glue:.*:table\/(\w+)\/(\w+)$/.exec(arn) ?? [];
      if (!database || !table || LEVELS.indexOf(uses.get(arn)?.level as Level) > LEVELS.indexOf(level)) continue;
      uses.set(arn, { database, table, level, creates: may('CreateTable') });
    }
  }
  return [...uses.values()];
}

/**
 * Grants in Lake Formation what each role's IAM policy grants on tables, so that the two cannot disagree. Call it last,
 * with the scopes in the order that they are applied. It does nothing unless the environment sets `lakeFormation`.
 *
 * @example
 * grantThroughLakeFormation(lockedDeployment(config, 'prod', '.'), stack);
 */
export function grantThroughLakeFormation(deployment: Deployment, ...scopes: Construct[]): void {
  if (!deployment.environment.lakeFormation) return;
  const stages = scopes.map((scope) => new Stage(scope, deployment));
  for (const [position, stage] of stages.entries()) {
    for (const grantee of stage.grantees) {
      for (const use of usesOf(grantee)) {
        // A grant needs both its role and its table, and an export's table is made after the lake's roles.
        const home = stages.slice(position).find((later) => later.tableFor(use)) ?? stage;
        const isDeclared = stages.some((each) => each.tableFor(use));
        for (const principal of grantee.principals) {
          const grants = home.grant(home === stage ? principal : { ...principal, ready: [] }, use, isDeclared);
          if (home === stage) grantee.waitFor(grants);
        }
        if (use.level !== 'DESCRIBE' && grantee.principals.length > 0)
          grantee.allow(['lakeformation:GetDataAccess'], ['*']);
      }
    }
  }
}

/** Without the grants, an apply succeeds and then no role can read a table. */
export function requireLakeFormationGrants(scope: Construct): void {
  const isGranted = (): boolean =>
    TerraformStack.of(scope)
      .node.findAll()
      .some((each) => each instanceof Stage);
  const fault =
    'The environment sets lakeFormation. Call grantThroughLakeFormation(deployment, stack) after its last module.';
  scope.node.addValidation({ validate: () => (isGranted() ? [] : [fault]) });
}

const ACCOUNT_SETTINGS = 'data.aws_lakeformation_data_lake_settings.lakewright';
const IAM_ONLY = 'Use only IAM access control';

/**
 * By default AWS grants every new database and table to IAMAllowedPrincipals, and Lake Formation then enforces nothing.
 * The settings are the whole account's, and Terraform cannot revoke those grants, so the plan is refused instead.
 */
function refuseOpenDefaults(database: TerraformResource, { environment }: Deployment): void {
  database.cdktfStack.addOverride(ACCOUNT_SETTINGS, { catalog_id: environment.account });
  const defaults = ['database', 'table'].map(
    (kind) => `length(${ACCOUNT_SETTINGS}.create_${kind}_default_permissions)`,
  );
  database.addOverride('lifecycle.precondition', [
    {
      condition: `\${${defaults.join(' + ')} == 0}`,
      error_message:
        'Lake Formation would enforce nothing, because this account grants new tables to IAMAllowedPrincipals. ' +
        `In its console, under Data Catalog settings, clear both "${IAM_ONLY}" boxes.`,
    },
  ]);
  database.addOverride('lifecycle.postcondition', [
    {
      condition: '${length(self.create_table_default_permission) == 0}',
      error_message:
        'Lake Formation would enforce nothing, because this database grants its tables to IAMAllowedPrincipals. ' +
        `In its console, clear the database's "${IAM_ONLY}" box, and revoke that group's grants on it and on each table.`,
    },
  ]);
}

/** The grants of one stack. */
class Stage extends Module {
  readonly grantees: readonly Grantee[];
  private readonly tables = new Map<string, TerraformResource>();
  private readonly foundations: TerraformResource[] = [];
  private readonly made = new Map<string, TerraformResource>();

  constructor(scope: Construct, deployment: Deployment) {
    super(scope, 'lake-formation', deployment);
    const ours: unknown[] = [deployment.names.database, deployment.names.rawDatabase];
    const nameOf = (database: TerraformResource): unknown =>
      (database as Resource<'aws_glue_catalog_database'>).nameInput;
    const constructs = scope.node.findAll();
    this.grantees = constructs.filter((each) => each instanceof Grantee);
    for (const resource of constructs.filter(TerraformResource.isTerraformResource)) {
      const type = resource.terraformResourceType;
      if (type === 'aws_glue_catalog_database' || type === 'aws_lakeformation_resource')
        this.foundations.push(resource);
      if (type === 'aws_glue_catalog_database' && ours.includes(nameOf(resource)))
        refuseOpenDefaults(resource, deployment);
      if (type !== 'aws_glue_catalog_table') continue;
      const { databaseNameInput, nameInput } = resource as Resource<'aws_glue_catalog_table'>;
      this.tables.set(`${databaseNameInput}.${nameInput}`, resource);
    }
  }

  tableFor({ database, table }: Use): TerraformResource | undefined {
    return this.tables.get(`${database}.${table}`);
  }

  grant(principal: Principal, use: Use, isDeclared: boolean): TerraformResource[] {
    const { names, layout } = this.deployment;
    const { database: databaseName, table: name, level, creates } = use;
    const wanted = new Map<string, Permission>();
    if (isDeclared) {
      wanted.set(name, { permissions: [level], table: { databaseName, name } });
    } else if (creates) {
      // Whoever creates a table holds every permission on it.
      wanted.set(`create-in-${databaseName}`, { permissions: ['CREATE_TABLE'], database: { name: databaseName } });
    } else {
      // A table that a crawler has yet to make cannot be named.
      wanted.set(`describe-in-${databaseName}`, { permissions: ['DESCRIBE'], table: { databaseName, wildcard: true } });
    }
    if (isDeclared && level === 'ALL') {
      const { datasets } = this.deployment.platform;
      const stored = datasets.find((dataset) => [dataset.name, spectrumName(dataset)].includes(name)) ?? { name };
      const arn = names.s3Arn(names.bucket('lake'), layout.tableRoot(stored).slice(0, -1));
      wanted.set(`${name}-location`, { permissions: ['DATA_LOCATION_ACCESS'], dataLocation: { arn } });
    }
    const table = this.tableFor(use);
    const dependsOn = [...principal.ready, ...this.foundations, ...(table ? [table] : [])];
    return [...wanted].map(([subject, permission]) => {
      const part = `${labelOf(principal)}-${subject}`;
      const config = { principal: principal.arn, ...permission, dependsOn };
      const grant = this.made.get(part) ?? this.add('aws_lakeformation_permissions', config, part);
      this.made.set(part, grant);
      return grant;
    });
  }
}

/** A role's name. QuickSight's names may hold any character, so they get a digest too. */
function labelOf({ arn }: Principal): string {
  const name = (arn.split('/').at(-1) as string).replace(/[^\w-]/g, '_');
  return arn.includes(':iam:') ? name : `${name}-${digestOf(arn, 8)}`;
}
