import type { StreamExpiry } from '../../model/expiry/settings';
import { periodsIn, spanOf } from '../../model/tables/periods';
import { listAll } from '../../runtime/object-store';
import { feedsSuffix, ROWLESS, type Feeds } from '../core/feeds';
import { RejectStore } from '../repair/reject-store';
import { arrivalOf } from '../streams/kept';
import { discard, type Counts, type ExpiryJob } from './job';

type Job = ExpiryJob<StreamExpiry>;

/** A batch that may hold both expired and live records. */
export interface MixedBatch {
  readonly name: string;
  readonly feeds?: Feeds;
  /** The live partitions in which today's code files its rows. */
  readonly fedToday: readonly string[];
}

export const storeOf = ({ work, settings }: Job): RejectStore => new RejectStore(work.store, settings.stream);

/** The keys of a batch's entries in the index. */
async function indexKeys(job: Job, name: string): Promise<string[]> {
  const own = await listAll(job.work.store, `${job.settings.stream.sources}${name}.`);
  return own.map(({ key }) => key).filter((key) => key !== storeOf(job).kept.key('sources', name));
}

/** Deletes those of a batch's two lists of rejections that exist. Gives whether any did. */
export async function deleteRejections(job: Job, name: string): Promise<boolean> {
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
export async function deleteBatch(job: Job, name: string): Promise<Partial<Counts>> {
  const rejections = Number(await deleteRejections(job, name));
  await discard(job, [storeOf(job).kept.key('sources', name), ...(await indexKeys(job, name))]);
  return { sources: 1, rejections };
}

/** Takes the expired partitions out of the index, so that no later run reads the batch for them. */
async function narrowIndex(job: Job, { name, feeds, fedToday }: MixedBatch, before: number): Promise<void> {
  const { sources, partition } = job.settings.stream;
  if (!feeds || job.request.dryRun) return;
  // Earlier code may have filed the records' rows elsewhere than today's does, so the old entry still counts.
  const stillFed = feeds.spans.flatMap(({ first, last }) =>
    periodsIn([Math.max(spanOf(first)[0], before), spanOf(last)[1]], partition.every),
  );
  const rowless = feeds.rowless && arrivalOf(name).last >= before ? [ROWLESS] : [];
  const partitions = [...stillFed, ...fedToday, ...rowless];
  await storeOf(job).kept.putFeeds(name, partitions);
  const current = sources + name + feedsSuffix(partition, partitions);
  await discard(
    job,
    (await indexKeys(job, name)).filter((key) => key !== current),
  );
}

/** Writes a batch again without the records that have these ids, and without their rejections. */
export async function trimBatch(
  job: Job,
  batch: MixedBatch,
  expired: ReadonlySet<string>,
  before: number,
): Promise<Partial<Counts>> {
  const [store, { name }, { dryRun }] = [storeOf(job), batch, job.request];
  const records = await store.kept.sources(name);
  const live = records.filter(({ id }) => !expired.has(id));
  if (live.length === 0) return deleteBatch(job, name);
  const isTrimmed = live.length < records.length;
  const rejections = isTrimmed && (await store.keepOnly(name, new Set(live.map(({ id }) => id)), dryRun));
  if (isTrimmed && !dryRun) await store.kept.putSources({ name, records: live });
  await narrowIndex(job, batch, before);
  return { sources: Number(isTrimmed), rejections: Number(rejections) };
}
