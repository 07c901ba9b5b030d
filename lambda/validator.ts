import type { ValidatorSettings } from '../model/streams/validator-settings';
import { publishMetrics } from '../runtime/lambda';
import { S3Store } from '../runtime/s3-store';
import { streamDestination } from '../runtime/stream-destination';
import { sendAll } from '../runtime/stream-sender';
import { storedCurrencies } from '../engine/core/currencies';
import { notingErased } from '../engine/erased/changes';
import { erasedPeople } from '../engine/erased/list';
import { droppingExpired } from '../engine/streams/expired-rows';
import { answerFirehose, type FirehoseEvent, type Surroundings } from '../engine/streams/firehose';
import { KeptRecords } from '../engine/streams/kept';
import type { Answer } from '../engine/streams/reply';
import { transformOf, Validator } from '../engine/streams/validator';

export function createHandler(
  settings: ValidatorSettings & { readonly state: string },
  userModule?: Readonly<Record<string, unknown>>,
): (event: FirehoseEvent) => Promise<{ records: Answer[] }> {
  const destination = streamDestination(settings.source, settings.entrance);
  const store = new S3Store(settings.bucket);
  const transform = userModule && transformOf(settings, userModule);
  const validator = new Validator(settings, transform, storedCurrencies(store, settings.state));
  validator.erasedPeople = erasedPeople(store, settings);
  validator.noteErased = notingErased(store, settings);
  const surroundings: Surroundings = {
    validator: droppingExpired(validator, store, settings),
    kept: new KeptRecords(store, settings),
    putBack: (envelopes) => sendAll(destination, envelopes),
    report: (counts, details) => publishMetrics(settings.name, counts, details),
  };
  return (event) => answerFirehose(event, surroundings);
}
