import { DAYS_TO_UNDO } from '../../model/core/expiry';
import { exempt } from './exceptions';
import type { Key } from './key';
import { Module, type Dependencies } from './module';
import { policyDocument, type Statement } from './policy';
import type { Resource } from './provider';

export interface Expiry {
  readonly id: string;
  readonly prefix: string;
  readonly days: number;
}

export interface BucketProps {
  readonly name: string;
  /** Without one, S3's own key: access and audit logs cannot be delivered under a KMS key. */
  readonly key?: Key;
  readonly expire?: readonly Expiry[];
  /** Added to the policy that refuses requests without TLS. */
  readonly statements?: readonly Statement[];
  readonly accessLogs?: Bucket;
  /** Send object events to EventBridge. @default false */
  readonly announce?: boolean;
}

const NO_KEY = 'S3 delivers no access logs to a bucket under a KMS key.';

/** A private, TLS-only, versioned and encrypted bucket. Nothing current expires unless `expire` names it. */
export class Bucket extends Module {
  readonly name: string;
  readonly ready: Dependencies;

  constructor(scope: Module, id: string, props: BucketProps) {
    super(scope, id, scope.deployment);
    this.name = props.name;
    const bucket = this.addBucket(props).id;
    const versioning = this.add('aws_s3_bucket_versioning', { bucket, versioningConfiguration: { status: 'Enabled' } });
    const settings = [versioning, this.blockPublicAccess(bucket), this.encrypt(bucket, props.key)];
    this.expire(bucket, props.expire ?? [], versioning);
    if (props.accessLogs) {
      const { name: targetBucket, ready } = props.accessLogs;
      this.add('aws_s3_bucket_logging', {
        bucket,
        targetBucket,
        targetPrefix: `s3/${props.name}/`,
        dependsOn: [...ready],
      });
    }
    const events = props.announce ? [this.add('aws_s3_bucket_notification', { bucket, eventbridge: true })] : [];
    const policy = policyDocument([this.requireTls(), ...(props.statements ?? [])]);
    this.ready = [this.add('aws_s3_bucket_policy', { bucket, policy, dependsOn: [...settings, ...events] })];
  }

  private addBucket({ name, key, accessLogs, announce }: BucketProps): Resource<'aws_s3_bucket'> {
    const bucket = this.add('aws_s3_bucket', {
      bucket: name,
      forceDestroy: this.deployment.environment.disposable,
      lifecycle: this.protection,
    });
    exempt(bucket, {
      CKV_AWS_144: 'It is versioned. A copy in another region doubles the cost, and may break a rule of residence.',
      ...(!announce && { CKV2_AWS_62: 'Nothing listens for its events.' }),
      ...(!key && { CKV_AWS_145: NO_KEY }),
      ...(!accessLogs && { CKV_AWS_18: 'It is the bucket for access logs, or is made before that one.' }),
    });
    return bucket;
  }

  private blockPublicAccess(bucket: string): Resource<'aws_s3_bucket_public_access_block'> {
    return this.add('aws_s3_bucket_public_access_block', {
      bucket,
      blockPublicAcls: true,
      blockPublicPolicy: true,
      ignorePublicAcls: true,
      restrictPublicBuckets: true,
    });
  }

  private encrypt(bucket: string, key?: Key): Resource<'aws_s3_bucket_server_side_encryption_configuration'> {
    const byDefault = key ? { sseAlgorithm: 'aws:kms', kmsMasterKeyId: key.arn } : { sseAlgorithm: 'AES256' };
    const encryption = this.add('aws_s3_bucket_server_side_encryption_configuration', {
      bucket,
      rule: [
        {
          applyServerSideEncryptionByDefault: byDefault,
          bucketKeyEnabled: key !== undefined,
          // S3 blocks it in every new bucket, and each plan would otherwise try to lift the block.
          blockedEncryptionTypes: ['SSE-C'],
        },
      ],
    });
    if (!key) exempt(encryption, { CKV2_AWS_67: NO_KEY });
    return encryption;
  }

  private expire(bucket: string, expiries: readonly Expiry[], versioning: Dependencies[number]): void {
    const tidy = {
      id: 'tidy',
      status: 'Enabled',
      filter: [{ prefix: '' }],
      abortIncompleteMultipartUpload: [{ daysAfterInitiation: 7 }],
      noncurrentVersionExpiration: [{ noncurrentDays: DAYS_TO_UNDO }],
      expiration: [{ expiredObjectDeleteMarker: true }],
    };
    const rules = expiries.map(({ id, prefix, days }) => ({
      id,
      status: 'Enabled',
      filter: [{ prefix }],
      expiration: [{ days }],
    }));
    this.add('aws_s3_bucket_lifecycle_configuration', { bucket, rule: [tidy, ...rules], dependsOn: [versioning] });
  }

  private requireTls(): Statement {
    const { names } = this.deployment;
    return {
      Sid: 'RequireTls',
      Effect: 'Deny',
      Principal: { AWS: '*' },
      Action: 's3:*',
      Resource: [names.s3Arn(this.name), names.s3Arn(this.name, '*')],
      // AWS hides the transport of calls between its own services.
      Condition: { Bool: { 'aws:SecureTransport': 'false', 'aws:PrincipalIsAWSService': 'false' } },
    };
  }
}
