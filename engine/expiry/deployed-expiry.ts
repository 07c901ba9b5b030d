import type { ExpiryRequest, ExpirySettings } from '../../model/expiry/settings';
import { environmentVariable } from '../../runtime/lambda';
import { S3Store } from '../../runtime/s3-store';
import { storedCurrencies } from '../core/currencies';
import { FunctionSteps, type RepairEvent } from '../repair/function-steps';
import { FUNCTION_LIMITS } from '../repair/procedure';
import { Steps } from '../repair/steps';
import { transformOf, Validator } from '../streams/validator';
import { expiryProcedure } from './procedure';

/** What a dataset's expiry function does with an event from the repair state machine. */
export function deployedExpiry(
  settings: ExpirySettings,
  userModule?: Readonly<Record<string, unknown>>,
): (event: RepairEvent<ExpiryRequest>) => Promise<object> {
  const lake = new S3Store(environmentVariable('LAKEWRIGHT_BUCKET'));
  const uploads = new S3Store(environmentVariable('LAKEWRIGHT_LANDING_BUCKET'));
  const stream = 'stream' in settings ? settings.stream : undefined;
  const validator =
    stream &&
    new Validator(stream, userModule && transformOf(stream, userModule), storedCurrencies(lake, stream.state));
  const steps = new FunctionSteps<ExpiryRequest>(
    settings,
    lake,
    (request, work) =>
      new Steps(expiryProcedure(settings), { request, work, limits: FUNCTION_LIMITS, settings, uploads, validator }),
  );
  return (event) => steps.answer(event);
}
