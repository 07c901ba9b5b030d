import { randomUUID } from 'node:crypto';
import type { PassRequest } from '../../model/privacy/passes';
import { chunksOf, sumOf } from '../../model/core/lists';
import { concurrently } from '../../runtime/concurrently';
import type { ObjectStore, VersionRef } from '../../runtime/object-store';
import { noteRewrite } from '../repair/rewrites';
import { inTasks, type Done, type Phase, type Planned, type Weighed } from '../repair/procedure';
import { Staging } from '../repair/work-area';
import { merged, type Counts, type Found, type Place } from './found';
import type { ErasureJob } from './job';

/** One version of an object, as a task names it. */
export interface Stored extends VersionRef {
  readonly size: number;
  readonly isCurrent: boolean;
  readonly modified: number;
  readonly etag: string;
}

/** Versions to delete once what replaces them is published. It is committed with those replacements. */
export interface Doomed {
  readonly version: 1;
  readonly versions: readonly VersionRef[];
}

/** What later phases look for. */
interface Leads {
  /** Of the rows and inputs that a task has found. */
  readonly ids: readonly string[];
  /** Of the objects that it has found them in. */
  readonly keys: readonly string[];
}

export type ErasurePhase<Item = Stored> = Phase<PassRequest, Item[], Found, ErasureJob>;
export type TaskResult<Item = Stored> = Promise<Found & Leads & Done<Item[]>>;

const AT_ONCE = 64;

export const doomedPrefix = (state: string): string => `${state}erased-versions/`;

/** Collects what one task finds and stages. */
export class Findings implements Found, Leads {
  readonly staging: Staging;
  readonly counts: Counts = {};
  readonly obstacles: string[] = [];
  readonly ids: string[] = [];
  readonly keys: string[] = [];
  /** The files of a stream's table that it replaces or deletes. */
  readonly rewritten: Stored[] = [];
  tableRows = 0;
  private readonly doomed: VersionRef[] = [];

  constructor(private readonly job: ErasureJob) {
    this.staging = new Staging(job.work);
  }

  count(place: Place, amount: number): void {
    this.counts[place] = (this.counts[place] ?? 0) + amount;
  }

  /** Notes that a version in the lake bucket holds a match. True if the caller is to stage what replaces it. */
  match({ key, version, isCurrent }: Stored, counts: Counts): boolean {
    const amounts = Object.entries(isCurrent ? counts : { 'noncurrent versions': 1 });
    for (const [place, amount] of amounts) this.count(place as Place, amount);
    if (version !== undefined) this.doomed.push({ key, version });
    return isCurrent && !this.job.request.dryRun;
  }

  async result(): TaskResult<never> {
    const { staging, doomed, job, ids, keys } = this;
    if (doomed.length > 0 && !job.request.dryRun) {
      const list: Doomed = { version: 1, versions: doomed };
      await staging.put(doomedPrefix(job.work.state) + randomUUID(), JSON.stringify(list));
    }
    await noteRewrite(staging, job.work.state, this.rewritten);
    return { ...merged([this]), ids, keys, change: staging.change };
  }
}

/** The versions under a prefix, with those of one key together. */
async function* versionsByKey(store: ObjectStore, prefix: string, after?: string): AsyncIterable<Stored[]> {
  let group: Stored[] = [];
  for await (const { modified, ...found } of store.versions(prefix, after)) {
    if (group[0] && group[0].key !== found.key) {
      yield group;
      group = [];
    }
    group.push({ ...found, modified: +modified });
  }
  if (group[0]) yield group;
}

/** Plans tasks of every version under a prefix that is wanted. */
export async function* planVersions(
  { limits }: ErasureJob,
  [store, prefix]: readonly [ObjectStore, string],
  after: string | undefined,
  isWanted: (stored: Stored) => boolean = ({ size }) => size > 0,
): AsyncIterable<Planned<Stored[]>> {
  async function* weighed(): AsyncIterable<Weighed<Stored[]>> {
    for await (const all of versionsByKey(store, prefix, after)) {
      const item = all.filter(isWanted);
      const weight = { item, objects: item.length, bytes: sumOf(item, ({ size }) => size) };
      yield { after: all[0]!.key, ...(item.length > 0 && weight) };
    }
  }
  for await (const { after: next, task } of inTasks(weighed(), limits)) yield { after: next, task: task?.flat() };
}

/** Looks at a task's items, several at a time unless `inTurn`, and leaves to another task what it has no time for. */
export async function examineAll<Item>(
  job: ErasureJob,
  items: readonly Item[],
  examine: (item: Item, findings: Findings) => Promise<void>,
  { inTurn = false } = {},
): TaskResult<Item> {
  const [findings, deadline] = [new Findings(job), Date.now() + job.limits.milliseconds];
  let done = 0;
  for (const chunk of chunksOf(items, inTurn ? 1 : AT_ONCE)) {
    await concurrently(chunk, (item) => examine(item, findings));
    done += chunk.length;
    if (Date.now() > deadline) break;
  }
  return { ...(await findings.result()), rest: done < items.length ? items.slice(done) : undefined };
}

export function leadsOf(job: ErasureJob, kind: keyof Leads, ...phases: { name: string }[]): Promise<Set<string>> {
  return job.once([kind, ...phases.map(({ name }) => name)].join(), async () => {
    const results = await Promise.all(phases.map(({ name }) => job.work.results<Leads>(`${name}.`)));
    return new Set(results.flat().flatMap((result) => result[kind]));
  });
}

/** A store that reads this version of whatever key it is asked for. */
export const atVersion = (store: ObjectStore, version?: string): ObjectStore =>
  Object.assign(Object.create(store) as ObjectStore, { get: (key: string) => store.get(key, version) });
