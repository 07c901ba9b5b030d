import type { Construct } from 'constructs';
import { STAGING_ROOT, TABLES_ROOT, type BucketPurpose } from '../../model/core/layout';
import type { Deployment } from '../../model/platform/deployment';
import { derivedPrefix } from '../../model/tables/names';
import { Bucket, type BucketProps, type Expiry } from '../core/bucket';
import { environmentKey, type Key } from '../core/key';
import type { Dependencies } from '../core/module';
import type { Statement } from '../core/policy';
import { Role, trustService } from '../core/role';
import { addMonitoringDashboard } from '../monitoring/monitoring-dashboard';
import { addAlarmTopic } from './alarm-topic';
import { LakeAccess } from './lake-access';
import { addWorkgroup } from './workgroup';

const DAYS_OF_RESULTS = 30;
const DAYS_OF_STAGING = 14;

export interface LakeProps {
  readonly deployment: Deployment;
}

/** What every pipeline of an environment shares: a key, buckets, Glue databases, a workgroup and an alarm topic. */
export class Lake extends LakeAccess {
  readonly key: Key;
  override readonly databases: Dependencies;
  readonly workgroup: Dependencies;

  constructor(scope: Construct, { deployment }: LakeProps) {
    super(scope, deployment);
    const { names, environment } = deployment;
    this.key = this.lakeKey = environmentKey(this, names.keyAlias);
    this.addBuckets(deployment.deleted);
    this.databases = [
      this.add('aws_glue_catalog_database', { name: names.database, lifecycle: this.protection }),
      this.add('aws_glue_catalog_database', { name: names.rawDatabase }, 'raw'),
    ];
    this.workgroup = [addWorkgroup(this, this, environment.scanLimitGigabytes)];
    addAlarmTopic(this, this.key);
    addMonitoringDashboard(this);
    if (environment.lakeFormation) this.registerWithLakeFormation();
  }

  /** For the `dependsOn` of whatever uses a bucket without a grant, such as an `aws_s3_object`. */
  bucketReady(purpose: BucketPurpose): Dependencies {
    return this.buckets[purpose] ?? [];
  }

  private addBuckets(deleted: readonly string[]): void {
    const { platform, names, layout, environment } = this.deployment;
    const accessLogs = new Bucket(this, 'logs', {
      name: names.bucket('logs'),
      expire: [{ id: 'logs', prefix: '', days: environment.logRetentionDays }],
      statements: [this.acceptAccessLogs()],
    });
    const givenUp = (prefixes: (dataset: { name: string }) => string[]): Expiry[] =>
      deleted.flatMap((name) => prefixes({ name })).map((prefix) => ({ id: `deleted-${prefix}`, prefix, days: 1 }));
    const add = (id: string, purpose: 'lake' | 'landing' | 'results', props: Partial<BucketProps>): void => {
      this.buckets[purpose] = new Bucket(this, id, {
        name: names.bucket(purpose),
        key: this.key,
        accessLogs,
        ...props,
      }).ready;
    };
    const staging = { id: 'staging', prefix: STAGING_ROOT, days: DAYS_OF_STAGING };
    // The dataset may have had a compacted copy, unless a table or a dataset has taken its name and so that folder.
    const taken = new Set([...platform.tables, ...platform.datasets].map(({ name }) => name));
    const stored = givenUp((dataset) => [
      ...layout.everything(dataset),
      ...(taken.has(dataset.name) ? [] : [derivedPrefix(dataset)]),
    ]);
    add('data', 'lake', { expire: [staging, ...stored] });
    add('landing', 'landing', { announce: true, expire: givenUp((dataset) => [layout.uploads(dataset)]) });
    add('results', 'results', { expire: [{ id: 'results', prefix: '', days: DAYS_OF_RESULTS }] });
  }

  /** With a role of its own, because Lake Formation's service-linked one cannot be granted a KMS key here. */
  private registerWithLakeFormation(): void {
    const { names } = this.deployment;
    const role = new Role(this, 'registration-role', {
      name: names.shared('lake-formation'),
      trust: trustService('lakeformation'),
    });
    this.grantObjects(role, ['read'], [TABLES_ROOT]);
    const arn = names.s3Arn(names.bucket('lake'), TABLES_ROOT.slice(0, -1));
    this.add('aws_lakeformation_resource', { arn, roleArn: role.arn, dependsOn: role.ready }, 'registration');
  }

  private acceptAccessLogs(): Statement {
    const { names, environment } = this.deployment;
    return {
      Sid: 'AcceptAccessLogs',
      Effect: 'Allow',
      Principal: { Service: 'logging.s3.amazonaws.com' },
      Action: 's3:PutObject',
      Resource: names.s3Arn(names.bucket('logs'), '*'),
      Condition: { StringEquals: { 'aws:SourceAccount': environment.account } },
    };
  }
}
