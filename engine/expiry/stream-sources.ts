import { endsBy } from '../../model/expiry/mark';
import type { StreamExpiry } from '../../model/expiry/settings';
import { periodsIn, spanOf } from '../../model/tables/periods';
import { listAll } from '../../runtime/object-store';
import { feedsSuffix, ROWLESS, type Feeds } from '../core/feeds';
import { inTasks, type Weighed } from '../repair/procedure';
import { RejectStore } from '../repair/reject-store';
import { arrivalOf, listedOf, type ListedBatch } from '../streams/kept';
import { inSlices } from '../streams/parquet-rows';
import { rowsByRecord, type SourceRecord } from '../streams/records';
import type { Validator } from '../streams/validator';
import { arrivalHorizon, horizonsOf, type Horizons } from './horizons';
import { discard, inTurn, type Counts, type ExpiryJob, type ExpiryPhase } from './job';

type Job = ExpiryJob<StreamExpiry>;

interface Due {
  readonly name: string;
  /** Otherwise its records must be read, to tell which of them have expired. */
  readonly isWhole: boolean;
  readonly feeds?: Feeds;
}

const storeOf = ({ work, settings }: Job): RejectStore => new RejectStore(work.store, settings.stream);

/** What a batch's name and index say of it. Nothing, if none of its records can have expired. */
function dueOf({ settings }: Job, horizons: Horizons, { name, feeds }: ListedBatch): Due | undefined {
  const { rows = 0, sources = 0 } = horizons;
  const { first, last } = arrivalOf(name);
  const byArrival = settings.stream.partition.by === undefined;
  if (last < (byArrival ? arrivalHorizon(horizons) : sources)) return { name, isWhole: true };
  if (!feeds) return first < rows ? { name, isWhole: false } : undefined;
  if (feeds.spans.every((span) => endsBy(span.last, rows)) && (!feeds.rowless || last < rows))
    return { name, isWhole: true };
  const isMixed = feeds.spans.some((span) => endsBy(span.first, rows)) || (feeds.rowless && first < rows);
  return isMixed ? { name, isWhole: false, feeds } : undefined;
}

/**
 * A record stays while any of its rows is in a live partition. One that gives no row, or has a rejected or skipped
 * line, also stays until its arrival has expired.
 */
async function liveRecords(
  validator: Validator,
  records: readonly SourceRecord[],
  before: number,
): Promise<{ live: SourceRecord[]; fed: Set<string> }> {
  const [live, fed] = [[] as SourceRecord[], new Set<string>()];
  for (const slice of inSlices(records)) {
    const verdict = await validator.validate(slice);
    const listed = new Set(listedOf(verdict).map(({ source }) => source));
    for (const [index, rows] of rowsByRecord(verdict).entries()) {
      const record = slice[index] as SourceRecord;
      const partitions = [...new Set(rows.map(({ dt }) => dt))].filter((dt) => !endsBy(dt, before));
      if ((rows.length === 0 || listed.has(record.id)) && record.arrivedAt >= before) partitions.push(ROWLESS);
      if (partitions.length > 0) live.push(record);
      for (const dt of partitions) fed.add(dt);
    }
  }
  return { live, fed };
}

/** The keys of a batch's entries in the index. */
async function indexKeys(job: Job, name: string): Promise<string[]> {
  const own = await listAll(job.work.store, `${job.settings.stream.sources}${name}.`);
  return own.map(({ key }) => key).filter((key) => key !== storeOf(job).kept.key('sources', name));
}

/** Deletes those of a batch's two lists of rejections that exist. Gives whether any did. */
async function deleteRejections(job: Job, name: string): Promise<boolean> {
  const store = storeOf(job);
  let found = false;
  // The ledger goes last, or the rejections that it has closed would be open again.
  for (const key of [store.kept.key('rejected', name), store.ledgerKey(name)]) {
    if (!(await job.work.store.head(key))) continue;
    await discard(job, [key]);
    found = true;
  }
  return found;
}

/** The sources go after their rejections, so that a killed run leaves a batch that is still listed. */
async function deleteBatch(job: Job, name: string): Promise<Partial<Counts>> {
  const rejections = Number(await deleteRejections(job, name));
  await discard(job, [storeOf(job).kept.key('sources', name), ...(await indexKeys(job, name))]);
  return { sources: 1, rejections };
}

/** Takes the expired partitions out of the index, so that no later run reads the batch for them. */
async function narrowIndex(job: Job, { name, feeds }: Due, fed: ReadonlySet<string>, before: number): Promise<void> {
  const { sources, partition } = job.settings.stream;
  if (!feeds || job.request.dryRun) return;
  // Earlier code may have filed the records' rows elsewhere than today's does, so the old entry still counts.
  const stillFed = feeds.spans.flatMap(({ first, last }) =>
    periodsIn([Math.max(spanOf(first)[0], before), spanOf(last)[1]], partition.every),
  );
  const rowless = feeds.rowless && arrivalOf(name).last >= before ? [ROWLESS] : [];
  const partitions = [...stillFed, ...fed, ...rowless];
  await storeOf(job).kept.putFeeds(name, partitions);
  const current = sources + name + feedsSuffix(partition, partitions);
  await discard(
    job,
    (await indexKeys(job, name)).filter((key) => key !== current),
  );
}

async function trimBatch(job: Job, due: Due, before: number): Promise<Partial<Counts>> {
  const [store, { name }, { dryRun }] = [storeOf(job), due, job.request];
  const records = await store.kept.sources(name);
  const { live, fed } = await liveRecords(job.validator as Validator, records, before);
  // Code that no longer gives the batch's newest partition cannot tell which of its records are live.
  const newest = due.feeds?.spans
    .map(({ last }) => last)
    .sort()
    .at(-1);
  if (newest && !endsBy(newest, before) && !fed.has(newest)) return {};
  if (live.length === 0) return deleteBatch(job, name);
  const isTrimmed = live.length < records.length;
  const rejections = isTrimmed && (await store.keepOnly(name, new Set(live.map(({ id }) => id)), dryRun));
  if (isTrimmed && !dryRun) await store.kept.putSources({ name, records: live });
  await narrowIndex(job, due, fed, before);
  return { sources: Number(isTrimmed), rejections: Number(rejections) };
}

export const expiringSources: ExpiryPhase<Due[], StreamExpiry> = {
  name: 'sources',
  title: 'Deleting expired sources',
  async *plan(job, after) {
    const horizons = await horizonsOf(job);
    async function* batches(): AsyncIterable<Weighed<Due>> {
      // An old row can arrive at any time, so only without a horizon for rows can the listing stop early.
      const range = horizons.rows === undefined ? { to: arrivalHorizon(horizons) } : {};
      for await (const batch of storeOf(job).kept.batches('sources', range, after)) {
        const item = dueOf(job, horizons, batch);
        yield { after: batch.name, ...(item && { item, objects: 1, bytes: item.isWhole ? 0 : batch.bytes }) };
      }
    }
    yield* inTasks(batches(), job.limits);
  },
  async run(job, batches) {
    const { rows = 0 } = await horizonsOf(job);
    return inTurn(job, batches, (due) => (due.isWhole ? deleteBatch(job, due.name) : trimBatch(job, due, rows)));
  },
};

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
