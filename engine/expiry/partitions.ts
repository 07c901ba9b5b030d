import { endsBy } from '../../model/expiry/mark';
import { isUndated } from '../../model/files/read-partitions';
import { inTasks, type Planned, type Weighed } from '../repair/procedure';
import { EVERY_PARTITION, storedPartitions } from '../repair/table-files';
import { horizonsOf } from './horizons';
import { discard, type ExpiryJob, type ExpiryPhase } from './job';

/** The keys of each expired partition, in every version of the table that is partitioned by today's column. */
async function* expired(job: ExpiryJob, after = `${job.settings.filedSince}`): AsyncIterable<Weighed<string[]>> {
  const { work, settings } = job;
  const { rows } = await horizonsOf(job);
  const [reached, lastListed] = after.split(' ');
  for (let version = Number(reached); rows !== undefined && version <= settings.version; version++) {
    const [table, from] = [`${settings.tableRoot}v${version}/`, version === Number(reached) ? lastListed : undefined];
    for await (const { dt, files } of storedPartitions(work.store, table, EVERY_PARTITION, from)) {
      if (!endsBy(dt, rows)) break;
      // The rows that a file set stores there go by their uploads.
      if (settings.kind === 'files' && settings.partition && isUndated(settings.partition, dt)) continue;
      yield { after: `${version} ${dt}`, item: files.map(({ key }) => key), objects: files.length, partitions: 1 };
    }
  }
}

const plan = (job: ExpiryJob, after?: string): AsyncIterable<Planned<string[][]>> =>
  inTasks(expired(job, after), job.limits);

/** It comes first, because a file set's manifests take most of their parts with them. */
export const countingPartitions: ExpiryPhase<string[][]> = {
  name: 'count',
  title: 'Finding expired partitions',
  plan,
  run: async (_job, partitions) => ({ partitions: partitions.length }),
};

export const deletingPartitions: ExpiryPhase<string[][]> = {
  name: 'delete',
  title: 'Deleting expired partitions',
  plan,
  run: (job, partitions) => discard(job, partitions.flat()).then(() => ({})),
};

/** A version that is partitioned otherwise may hold expired rows anywhere. The present one has taken over its rows. */
export const deletingVersions: ExpiryPhase<string[]> = {
  name: 'versions',
  title: 'Deleting earlier versions of the table',
  async *plan(job, after) {
    const { tableRoot, filedSince } = job.settings;
    if (filedSince === 1 || (await horizonsOf(job)).rows === undefined) return;
    async function* files(): AsyncIterable<Weighed<string>> {
      for await (const { key } of job.work.store.list(tableRoot, after)) {
        const version = parseInt(key.slice(`${tableRoot}v`.length));
        yield { after: key, ...(version < filedSince && { item: key, objects: 1 }) };
      }
    }
    yield* inTasks(files(), job.limits);
  },
  run: (job, keys) => discard(job, keys).then(() => ({ earlier: keys.length })),
};
