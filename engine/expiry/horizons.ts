import { dayBefore } from '../../model/core/expiry';
import { horizonAt, markKey, type ExpiryMark } from '../../model/expiry/mark';
import { stateKey, type JobState } from '../../model/tables/state';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import type { ExpiryJob, ExpiryPhase } from './job';

/** What one run deletes. The times are epoch milliseconds, fixed at its start. */
export interface Horizons {
  /** Partitions that end by this time. */
  readonly rows?: number;
  /** Sources, rejections and uploads that arrived before this time, whatever rows they gave. */
  readonly sources?: number;
  /** The tables that have yet to make their history of some closed partitions, which therefore stay. */
  readonly waitsFor: readonly string[];
}

/** What has no period of its own, such as a rejected row, expires by when it arrived. */
export const arrivalHorizon = ({ rows = 0, sources = 0 }: Horizons): number => Math.max(rows, sources);

/** Closes the expired partitions, and finds which of them every table with a history has let go. */
async function close({ work, settings }: ExpiryJob, closedBefore: number): Promise<Omit<Horizons, 'sources'>> {
  const key = markKey(settings.state);
  const released = new Map<string, number>();
  for (const table of settings.keepers) {
    const state = await readVersioned<JobState>(work.store, stateKey(table));
    released.set(table, state?.value.live?.history?.released[key] ?? -Infinity);
  }
  const known = (time: number): number | undefined => (Number.isFinite(time) ? time : undefined);
  const rows = Math.min(closedBefore, ...released.values());
  await changeJson<ExpiryMark>(work.store, key, (mark) => ({
    version: 1,
    closedBefore,
    deletedBefore: known(Math.max(mark?.deletedBefore ?? -Infinity, rows)),
  }));
  return { rows: known(rows), waitsFor: [...released].flatMap(([table, time]) => (time < closedBefore ? table : [])) };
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
    const rows = horizonAt(now, expiry.expireAfter, partition.every);
    return { sources, ...(job.request.dryRun ? { rows, waitsFor: [] } : await close(job, rows)) };
  },
};

export async function horizonsOf({ work }: ExpiryJob<unknown>): Promise<Horizons> {
  const { rows, sources, waitsFor } = (await work.results<Horizons>(closing.name))[0] as Horizons;
  return { rows, sources, waitsFor };
}
