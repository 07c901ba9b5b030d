import type { RepairSettings } from '../model/repair/settings';
import { S3Store } from '../runtime/s3-store';
import { useEmptyScratch } from '../engine/landing/s3-dock';
import { FunctionSteps, type RepairEvent } from '../engine/repair/function-steps';
import { FUNCTION_LIMITS, jobOf, type Site } from '../engine/repair/procedure';
import { procedureFor } from '../engine/repair/procedures';
import { Steps } from '../engine/repair/steps';
import { transformOf, Validator } from '../engine/streams/validator';

export function createHandler(
  stream: RepairSettings,
  userModule?: Readonly<Record<string, unknown>>,
): (event: RepairEvent) => Promise<object> {
  useEmptyScratch();
  const transform = userModule && transformOf(stream, userModule);
  const site: Site = {
    stream,
    validatorWith: (claim) => new Validator(stream, transform, claim),
    limits: FUNCTION_LIMITS,
  };
  const steps = new FunctionSteps(
    stream,
    new S3Store(stream.bucket),
    (request, work) => new Steps(procedureFor(request), jobOf(site, request, work)),
  );
  return (event) => steps.answer(event);
}
