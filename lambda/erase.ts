import type { PassRequest } from '../model/privacy/passes';
import { deployedBuckets, useEmptyScratch } from '../engine/landing/s3-dock';
import { datasetFunction } from '../engine/privacy/dataset-function';
import type { Site } from '../engine/privacy/job';
import type { RepairEvent } from '../engine/repair/function-steps';
import { FUNCTION_LIMITS } from '../engine/repair/procedure';
import { transformOf, Validator } from '../engine/streams/validator';
import type { EraseSettings } from '../model/privacy/plan';
import type { RepairSettings } from '../model/repair/settings';
import { environmentVariable } from '../runtime/lambda';
import { S3Store } from '../runtime/s3-store';

export function createHandler(
  dataset: EraseSettings,
  userModule?: Readonly<Record<string, unknown>>,
): (event: RepairEvent<PassRequest>) => Promise<object> {
  useEmptyScratch();
  const { lake, uploads } = deployedBuckets();
  const { stream } = dataset as { stream: RepairSettings };
  const site: Site = {
    dataset,
    limits: FUNCTION_LIMITS,
    landing: new S3Store(environmentVariable('LAKEWRIGHT_LANDING_BUCKET')),
    uploads,
    newValidator: () => new Validator(stream, userModule && transformOf(stream, userModule)),
    hasTransform: userModule !== undefined,
    landingMs: 3_600_000,
  };
  const steps = datasetFunction(site, lake);
  return (event) => steps.answer(event);
}
