import type { ExpiryRequest, ExpirySettings } from '../../model/expiry/settings';
import type { ObjectStore } from '../../runtime/object-store';
import type { AnyJob, Done, Phase } from '../repair/procedure';
import type { Validator } from '../streams/validator';

export interface ExpiryJob<Settings = ExpirySettings> extends AnyJob<ExpiryRequest> {
  readonly settings: Settings;
  /** The landing bucket. */
  readonly uploads: ObjectStore;
  /** For a stream: tells where today's code files a kept record's rows. It drops no expired row. */
  readonly validator?: Validator;
}

/** What a task has deleted, or in a dry run would. Sources and rejections count as the objects that hold them. */
export interface Counts {
  readonly partitions: number;
  readonly sources: number;
  readonly rejections: number;
  readonly uploads: number;
  /** The files and batches of a file set that have lost rows. */
  readonly files: number;
  /** The files of earlier table versions that are deleted whole. */
  readonly earlier: number;
}

export function added(all: readonly Partial<Counts>[]): Counts {
  const total = { partitions: 0, sources: 0, rejections: 0, uploads: 0, files: 0, earlier: 0 };
  for (const counts of all) for (const name of Object.keys(total) as (keyof Counts)[]) total[name] += counts[name] ?? 0;
  return total;
}

/**
 * Unlike a repair's, these phases stage nothing. What has expired is not wanted back, so each task deletes at once,
 * and in such an order that the next run finds whatever a killed one has left.
 */
export type ExpiryPhase<Task, Settings = ExpirySettings, Findings = Partial<Counts>> = Phase<
  never,
  Task,
  Findings,
  ExpiryJob<Settings>
>;

/** Works on a task's items in turn, and leaves the rest to another task when its time is up. */
export async function inTurn<Item>(
  { limits }: AnyJob,
  items: readonly Item[],
  work: (item: Item) => Promise<Partial<Counts>>,
): Promise<Counts & Done<Item[]>> {
  const deadline = Date.now() + limits.milliseconds;
  const done: Partial<Counts>[] = [];
  for (const item of items) {
    if (done.length > 0 && Date.now() > deadline) return { ...added(done), rest: items.slice(done.length) };
    done.push(await work(item));
  }
  return added(done);
}

/** Deletes objects of the lake, unless the run is a dry one. */
export async function discard({ request, work }: AnyJob, keys: readonly string[]): Promise<void> {
  if (!request.dryRun && keys.length > 0) await work.store.delete(keys);
}
