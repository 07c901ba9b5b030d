import type { StreamExpiry } from '../../model/expiry/settings';
import { inTasks, type Weighed } from '../repair/procedure';
import { arrivalOf } from '../streams/kept';
import { arrivalHorizon, horizonsOf } from './horizons';
import { discard, inTurn, type ExpiryPhase } from './job';
import { deleteRejections, storeOf } from './source-batches';

/** Rejections whose sources someone else has deleted. */
export const expiringRejections: ExpiryPhase<string[], StreamExpiry> = {
  name: 'rejections',
  title: 'Deleting expired rejections',
  async *plan(job, after) {
    const to = arrivalHorizon(await horizonsOf(job));
    async function* batches(): AsyncIterable<Weighed<string>> {
      for await (const name of storeOf(job).batches({ to }, after))
        yield { after: name, ...(arrivalOf(name).last < to && { item: name, objects: 1 }) };
    }
    yield* inTasks(batches(), job.limits);
  },
  run: (job, names) =>
    inTurn(job, names, async (name) => {
      const hasSources = await job.work.store.head(storeOf(job).kept.key('sources', name));
      return hasSources ? {} : { rejections: Number(await deleteRejections(job, name)) };
    }),
};

/** Firehose's error output, which goes by when it was written. */
export const expiringErrors: ExpiryPhase<string[], StreamExpiry> = {
  name: 'errors',
  title: "Deleting Firehose's expired error output",
  async *plan(job, after) {
    const before = arrivalHorizon(await horizonsOf(job));
    async function* objects(): AsyncIterable<Weighed<string>> {
      for await (const { key, modified } of job.work.store.list(job.settings.stream.errors, after))
        yield { after: key, ...(+modified < before && { item: key, objects: 1 }) };
    }
    yield* inTasks(objects(), job.limits);
  },
  async run(job, keys) {
    await discard(job, [...keys, ...keys.map((key) => storeOf(job).recoveredKey(key))]);
    return { rejections: keys.length };
  },
};
