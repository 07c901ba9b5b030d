import { storedName } from '../../model/core/renames';
import { expiryFunctionName, expirySettings, type Expiring, type ExpiryRequest } from '../../model/expiry/settings';
import { stateKey } from '../../model/tables/state';
import { LambdaFunction, LARGEST_FUNCTION } from '../core/lambda-function';
import type { Module } from '../core/module';
import { ScheduledTrigger } from '../core/triggers';
import { DuckDbLayer } from '../lake/duckdb-layer';
import type { Lake } from '../lake/lake';
import { StreamRepairs } from '../repair/stream-repairs';

/** Before the daily upkeep of derived tables, which then compacts those that have lost rows. */
const DAILY = 'cron(30 1 * * ? *)';

/** Adds the function that deletes what has expired of a dataset, and the schedule that has the repair machine run it. */
export function addExpiry(pipeline: Module, lake: Lake, dataset: Expiring): void {
  const { names, layout } = pipeline.deployment;
  const settings = expirySettings(pipeline.deployment, dataset);
  const isStream = dataset.kind === 'stream';
  const worker = new LambdaFunction(pipeline, 'expiry', {
    name: expiryFunctionName(names, dataset),
    description: `Deletes what has expired of ${storedName(dataset)}`,
    handler: 'expiry',
    settings,
    userCode: isStream ? dataset.transform : undefined,
    key: lake.key,
    ...LARGEST_FUNCTION,
    layers: [DuckDbLayer.of(lake).arn],
    environment: { LAKEWRIGHT_LANDING_BUCKET: names.bucket('landing'), LAKEWRIGHT_SCRATCH: '/tmp/scratch' },
  });
  // It can delete no version of an object, so what it deletes can be restored for as long as S3 keeps those.
  lake.grantObjects(worker.role, ['read', 'write', 'delete'], layout.everything(dataset));
  if (settings.keepers.length > 0) lake.grantObjects(worker.role, ['read'], settings.keepers.map(stateKey));
  if (!isStream) lake.grantObjects(worker.role, ['read', 'delete'], [layout.uploads(dataset)], 'landing');

  const machine = StreamRepairs.of(lake).runs(worker.role, expiryFunctionName(names, { name: '*' }));
  const request: ExpiryRequest = { kind: 'expiry', scheduled: true };
  new ScheduledTrigger(pipeline, 'expiry-daily', {
    name: names.of(dataset, 'expire'),
    target: machine,
    schedule: DAILY,
    // One task at a time leaves a new account's ten functions to the validators, also when several datasets expire.
    input: { function: worker.arn, request, concurrency: 1 },
  });
}
