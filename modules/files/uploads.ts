import { storedName } from '../../model/core/renames';
import type { Module } from '../core/module';
import type { Grantee } from '../core/policy';
import { ManagedPolicy } from '../core/role';
import { grantVersions } from '../lake/grant-versions';
import type { Lake } from '../lake/lake';

interface Named {
  readonly name: string;
}

/** Reads every version of a dataset's uploads. */
export function grantUploads(lake: Lake, grantee: Grantee, dataset: Named): void {
  const prefixes = [lake.deployment.layout.uploads(dataset)];
  lake.grantObjects(grantee, ['read'], prefixes, 'landing');
  grantVersions(lake.deployment, grantee, ['read'], prefixes, 'landing');
}

/** A policy for whoever uploads a dataset's files. It reads nothing. */
export function addUploaderPolicy(scope: Module, lake: Lake, dataset: Named): ManagedPolicy {
  const { names, layout } = scope.deployment;
  const name = names.of(dataset, 'uploader');
  const policy = new ManagedPolicy(scope, 'uploader', { name, description: `Uploads files to ${storedName(dataset)}` });
  lake.grantObjects(policy, ['write'], [layout.uploads(dataset)], 'landing');
  return policy;
}

/** The EventBridge pattern for each new object below a prefix. */
export function objectCreated(bucket: string, prefix: string): object {
  const detail = { bucket: { name: [bucket] }, ...(prefix && { object: { key: [{ prefix }] } }) };
  return { source: ['aws.s3'], 'detail-type': ['Object Created'], detail };
}
