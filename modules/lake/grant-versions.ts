import type { BucketPurpose } from '../../model/core/layout';
import type { Deployment } from '../../model/platform/deployment';
import { actions, type Grantee } from '../core/policy';

const VERSION_ACTIONS = { read: 'GetObjectVersion', delete: 'DeleteObjectVersion' };

/** Lists the versions of the objects under some prefixes, and uses them. */
export function grantVersions(
  { names }: Deployment,
  grantee: Grantee,
  uses: readonly (keyof typeof VERSION_ACTIONS)[],
  prefixes: readonly string[],
  purpose: BucketPurpose = 'lake',
): void {
  const [bucket, patterns] = [names.bucket(purpose), prefixes.map((prefix) => `${prefix}*`)];
  grantee.allow(
    actions('s3', ...uses.map((use) => VERSION_ACTIONS[use])),
    patterns.map((pattern) => names.s3Arn(bucket, pattern)),
  );
  const condition = { StringLike: { 's3:prefix': patterns } };
  grantee.allow(actions('s3', 'ListBucketVersions'), [names.s3Arn(bucket)], { condition });
}
