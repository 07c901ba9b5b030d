import type { Construct } from 'constructs';
import { assertValid } from '../../model/core/declaration';
import { LakewrightError } from '../../model/core/errors';
import { contentsOf, type WarehouseContents, type WarehouseDeclaration } from '../../model/warehouse/declarations';
import { USERS, warehouseNames } from '../../model/warehouse/names';
import type { PlannerSettings, SetupSettings } from '../../model/warehouse/protocol';
import { warehouseSpec, type WarehouseSpec } from '../../model/warehouse/spec';
import { viewSpec } from '../../model/warehouse/view-spec';
import { exempt } from '../core/exceptions';
import { environmentKey, type Key } from '../core/key';
import { LambdaFunction } from '../core/lambda-function';
import { Module, type Dependencies } from '../core/module';
import { actions } from '../core/policy';
import type { Resource } from '../core/provider';
import { Role, trustService } from '../core/role';
import type { LakeAccess } from '../lake/lake-access';
import { Cluster } from './cluster';
import { Elt } from './elt';
import { addExportTable } from './export-table';
import { Network } from './network';
import { addQuickSightConnection } from './quicksight-connection';
import { addAuditLogs, type Redshift } from './redshift';
import { addNamespace, Workgroup } from './serverless';
import { SpectrumViews } from './spectrum-views';

export interface WarehouseProps {
  /** A `Lake` in the same stack, or a `LakeAccess` to another stack's. Its environment sizes the cluster. */
  readonly lake: LakeAccess;
  /** @default the platform's */
  readonly declarations?: readonly WarehouseDeclaration[];
}

type Secret = Resource<'aws_secretsmanager_secret'>;

/** Redshift with its declared tables, and the workflow that keeps them and their exports up to date. */
export class Warehouse extends Module {
  readonly key: Key;
  /** Absent while the warehouse is retired. */
  readonly network?: Network;
  /** Absent then too, and for Serverless. */
  readonly cluster?: Cluster;
  private readonly lake: LakeAccess;

  constructor(scope: Construct, { lake, declarations = lake.deployment.platform.warehouse }: WarehouseProps) {
    super(scope, 'warehouse', lake.deployment);
    const { names, layout, environment } = this.deployment;
    const settings = environment.warehouse;
    if (!settings) throw new LakewrightError(`environment "${environment.name}" has no warehouse. Add warehouse: {}.`);
    declarations.forEach(assertValid);
    const contents = contentsOf(declarations);
    const spec = warehouseSpec(declarations, layout);
    const { keyAlias } = warehouseNames(names);
    this.lake = lake;

    const key = (this.key = environmentKey(this, keyAlias));
    const exportsScope = this.unprefixed('exports');
    const exportTables = contents.exports.map((each) =>
      addExportTable(new Module(exportsScope, `export-${each.name}`, this.deployment), lake, each),
    );
    const views = contents.views.length > 0 ? new SpectrumViews(this, lake, contents.views) : undefined;
    // All of this outlives a retired warehouse. A snapshot needs its key, and a deleted secret's name stays taken.
    const { serverless, retired } = settings;
    const auditLogs = serverless ? [] : addAuditLogs(this, key, 'cluster');
    const readerSecret = this.addSecret('reader');
    const loaderSecret = serverless && this.addSecret('loader');
    if (retired && !serverless) return;
    const roles = [this.addCopyRole(spec), this.addSpectrumRole(contents, exportTables)] as const;
    views?.grantRead(roles[1]);
    const namespace = serverless && addNamespace(this, key, roles);
    if (retired) return;

    const network = (this.network = new Network(this, 'network', settings, key));
    const redshift =
      namespace && loaderSecret
        ? new Workgroup(this, 'workgroup', { capacity: serverless, key, network, namespace, loaderSecret })
        : (this.cluster = new Cluster(this, 'cluster', { settings, key, network, roles, auditLogs }));
    const [copyRole, spectrumRole] = roles;
    const planner: PlannerSettings = {
      spec,
      address: redshift.database,
      loader: redshift.loader,
      glueDatabase: names.database,
      bucket: names.bucket('lake'),
      roleArn: copyRole.arn,
    };
    const secrets = [readerSecret, ...(loaderSecret ? [loaderSecret] : [])];
    const setupFunction = this.addSetup(redshift, secrets, {
      ...planner,
      spectrumRoleArn: spectrumRole.arn,
      readerSecret: warehouseNames(names).readerSecret,
      views: contents.views.map((view) => viewSpec(view, layout)),
    });
    const setup = this.invokeSetup(setupFunction, redshift, readerSecret, views?.ready);
    views?.keepCurrent(setupFunction, key, [setup]);
    if (contents.tables.length > 0) {
      new Elt(this, 'elt', { lake, key, redshift, contents, settings, planner, dependsOn: [setup, ...exportTables] });
    }
    if (environment.quicksight) addQuickSightConnection(this, network);
  }

  /** Redshift gives the database user's ARN as the external id. A workgroup's holds an id that is not known yet. */
  private trustUsers(user: string): ReturnType<typeof trustService> {
    const { names, environment } = this.deployment;
    const host = environment.warehouse?.serverless
      ? `serverless-${environment.account}-*`
      : warehouseNames(names).cluster;
    const users = names.arn('redshift', `dbuser:${host}/${user}`);
    const condition = { [users.includes('*') ? 'StringLike' : 'StringEquals']: { 'sts:ExternalId': users } };
    const services = environment.warehouse?.serverless ? ['redshift', 'redshift-serverless'] : ['redshift'];
    return services.flatMap((service) => trustService(service, condition));
  }

  private addSpectrumRole({ exports }: WarehouseContents, exportTables: Dependencies): Role {
    const { names } = this.deployment;
    const role = new Role(this, 'spectrum-role', {
      name: names.shared('warehouse-spectrum'),
      trust: this.trustUsers('*'),
    });
    this.lake.grantRead(role, exports);
    role.allow(actions('glue', 'GetDatabases'), names.glueTableArns([]), {
      after: [...this.lake.databases, ...exportTables],
    });
    return role;
  }

  /** For the loader alone: any user of the cluster could otherwise UNLOAD over what is about to be published. */
  private addCopyRole({ tables, paths }: WarehouseSpec): Role {
    const { names } = this.deployment;
    const role = new Role(this, 'copy-role', {
      name: names.shared('warehouse-copy'),
      trust: this.trustUsers(USERS.loader),
    });
    this.lake.grantObjects(role, ['read', 'write', 'delete'], [paths.staging]);
    const sources = tables.flatMap(({ prefixes }) => [prefixes.table, prefixes.staging]);
    if (sources.length > 0) this.lake.grantObjects(role, ['read'], sources);
    // ENCRYPTED AUTO looks up the bucket's key.
    role.allow(actions('s3', 'GetEncryptionConfiguration'), [names.s3Arn(names.bucket('lake'))]);
    return role;
  }

  /** The setup function fills it, so that no password is in a plan or in state. */
  private addSecret(user: 'reader' | 'loader'): Secret {
    const { names, environment } = this.deployment;
    const secret = this.add(
      'aws_secretsmanager_secret',
      {
        name: warehouseNames(names)[`${user}Secret`],
        description: { reader: "The warehouse's read-only user", loader: "The warehouse's loader" }[user],
        kmsKeyId: this.key.arn,
        recoveryWindowInDays: environment.disposable ? 0 : 30,
      },
      user,
    );
    exempt(secret, {
      CKV2_AWS_57:
        'Its user owns nothing, and logs in only from inside the VPC or through IAM. Rotation needs a function there.',
    });
    return secret;
  }

  /** `aws_redshiftdata_statement` would run its SQL again a day later, when the Data API has forgotten it. */
  private addSetup(redshift: Redshift, secrets: readonly Secret[], settings: SetupSettings): LambdaFunction {
    const { names } = this.deployment;
    const setup = new LambdaFunction(this, 'setup', {
      name: names.shared('warehouse-setup'),
      description: "Brings the warehouse's schema and users to their declarations",
      handler: 'warehouse-setup',
      settings,
      key: this.key,
      memoryMegabytes: 256,
      timeoutSeconds: 900,
      environment: { LAKEWRIGHT_ADMIN_SECRET: redshift.adminSecretArn },
    });
    redshift.grantAdmin(setup.role, 'ExecuteStatement', 'BatchExecuteStatement');
    setup.role.allow(
      actions('secretsmanager', 'GetSecretValue', 'PutSecretValue'),
      secrets.map(({ arn }) => arn),
    );
    this.key.grant(setup.role, 'write');
    return setup;
  }

  private invokeSetup(
    setup: LambdaFunction,
    redshift: Redshift,
    secret: Secret,
    tables: Dependencies = [],
  ): Resource<'aws_lambda_invocation'> {
    return this.add(
      'aws_lambda_invocation',
      {
        functionName: setup.function.functionName,
        input: '{}',
        // The code holds the declarations. A new or restored database needs the setup too.
        triggers: { code: setup.function.sourceCodeHash, cluster: redshift.namespace, secret: secret.arn },
        dependsOn: [setup.function, ...redshift.ready, ...tables],
      },
      'setup',
    );
  }
}
