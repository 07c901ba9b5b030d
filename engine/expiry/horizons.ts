import { LakewrightError } from '../../model/core/errors';
import { dayBefore } from '../../model/core/expiry';
import { horizonAt, markKey, type ExpiryMark } from '../../model/expiry/mark';
import { stateKey, type JobState } from '../../model/tables/state';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import { listManifests } from '../landing/manifests';
import { earlierVersions } from '../repair/versions';
import type { ExpiryJob, ExpiryPhase } from './job';

/** What one run deletes. The times are epoch milliseconds, fixed at its start. */
export interface Horizons {
  /** Partitions that end by this time. */
  readonly rows?: number;
  /** Sources, rejections and uploads that arrived before this time, whatever rows they gave. */
  readonly sources?: number;
  /** The tables that have yet to make their history of some expired partitions, which therefore stay. */
  readonly waitsFor: readonly string[];
}

/** What has no period of its own, such as a rejected row, expires by when it arrived. */
export const arrivalHorizon = ({ rows = 0, sources = 0 }: Horizons): number => Math.max(rows, sources);

/** The earlier versions of the table that hold rows which the present one has not taken over. */
async function stranded({ work, settings }: ExpiryJob): Promise<string[]> {
  switch (settings.kind) {
    case 'stream':
      return (await earlierVersions({ work, stream: settings.stream })).map(({ table }) => table);
    case 'files':
      // No rebuild moves a batch that all its files have left.
      return (await listManifests(work.store, settings.prefixes)).flatMap(({ landed }) =>
        landed?.parts.length ? landed.table : [],
      );
  }
}

/**
 * Only a rebuild tells which rows have expired in a version that is partitioned by another column. And a table that
 * keeps its history reads the present version alone.
 */
async function assertRebuilt(job: ExpiryJob): Promise<void> {
  const { kind, name, keepers, tableRoot, version, filedSince } = job.settings;
  const needed = Array.from(
    { length: (keepers.length > 0 ? version : filedSince) - 1 },
    (_, index) => `${tableRoot}v${index + 1}/`,
  );
  const earlier = needed.length > 0 && (await stranded(job)).find((table) => needed.includes(table));
  if (!earlier) return;
  throw new LakewrightError(
    `${kind} "${name}" has rows that are only under ${earlier}, so nothing can expire yet. ` +
      `Run "lakewright rebuild ${name}", and deal with any rows that it leaves there.`,
  );
}

/** Notes which partitions have expired, and closes those that every table with a history has let go. */
async function close({ work, settings }: ExpiryJob, dueBefore: number): Promise<Omit<Horizons, 'sources'>> {
  const key = markKey(settings.state);
  const released = new Map<string, number>();
  for (const table of settings.keepers) {
    const state = await readVersioned<JobState>(work.store, stateKey(table));
    released.set(table, state?.value.live?.history?.released[key] ?? -Infinity);
  }
  const known = (time: number): number | undefined => (Number.isFinite(time) ? time : undefined);
  const rows = Math.min(dueBefore, ...released.values());
  await changeJson<ExpiryMark>(work.store, key, (mark) => ({
    version: 1,
    dueBefore,
    closedBefore: known(Math.max(mark?.closedBefore ?? -Infinity, rows)),
  }));
  return { rows: known(rows), waitsFor: [...released].flatMap(([table, time]) => (time < dueBefore ? table : [])) };
}

export const closing: ExpiryPhase<object, ExpiryJob['settings'], Horizons> = {
  name: 'close',
  title: 'Closing expired partitions',
  async *plan(_job, after) {
    if (after === undefined) yield { after: 'close', task: {} };
  },
  async run(job) {
    const { expiry, partition } = job.settings;
    const now = Date.now();
    const sources = expiry.expireSourcesAfter && dayBefore(now, expiry.expireSourcesAfter);
    if (!expiry.expireAfter || !partition) return { sources, waitsFor: [] };
    await assertRebuilt(job);
    const rows = horizonAt(now, expiry.expireAfter, partition.every);
    return { sources, ...(job.request.dryRun ? { rows, waitsFor: [] } : await close(job, rows)) };
  },
};

export async function horizonsOf({ work }: ExpiryJob<unknown>): Promise<Horizons> {
  const { rows, sources, waitsFor } = (await work.results<Horizons>(closing.name))[0] as Horizons;
  return { rows, sources, waitsFor };
}
