import type { Column } from '../../model/core/columns';
import { LakewrightError } from '../../model/core/errors';
import { count } from '../../model/core/text';
import { LIST_LIFE_SECONDS, LISTS } from '../../model/privacy/names';
import { subjectsIn, type People } from '../../model/privacy/subjects';
import { listAll, PreconditionFailed, type ObjectStore } from '../../runtime/object-store';
import { ENTRY_BYTES, ListKey } from './list-key';

/** Each validator holds the list in memory. */
const MOST_ENTRIES = 2_000_000;
const MARK_BYTES_PER_ENTRY = 2;

/** Gives the people who have been erased, or nothing where there are none. */
export type ErasedPeople = () => Promise<People | undefined>;

const listKey = (subject: string): string => `${LISTS}${subject}`;

/** The erased people of one subject. Its entries are sorted. */
class List {
  /** A bit for each remainder of the entries' hints. Few are set, so most other ids need no search. */
  private readonly marks: Uint8Array;

  constructor(
    private readonly key: ListKey,
    private readonly subject: string,
    readonly entries: Buffer,
    readonly etag?: string,
  ) {
    this.marks = new Uint8Array((entries.length / ENTRY_BYTES) * MARK_BYTES_PER_ENTRY + 1);
    for (let at = 0; at < entries.length; at += ENTRY_BYTES) {
      const hint = entries.readUInt32BE(at);
      this.marks[(hint >>> 3) % this.marks.length]! |= 1 << (hint & 7);
    }
  }

  static async read(store: ObjectStore, subject: string): Promise<List | undefined> {
    const stored = await store.get(listKey(subject));
    if (!stored) return undefined;
    const key = await ListKey.read(store);
    return new List(key, subject, key.unseal(stored.body, store.location(listKey(subject))), stored.etag);
  }

  has(id: string): boolean {
    const hint = this.key.hintOf(id);
    if ((this.marks[(hint >>> 3) % this.marks.length]! & (1 << (hint & 7))) === 0) return false;
    const start = this.firstFrom(hint);
    if (start === this.entries.length || this.entries.readUInt32BE(start) !== hint) return false;
    const entry = this.key.entryOf(this.subject, id);
    for (let at = start; at < this.entries.length; at += ENTRY_BYTES) {
      const order = entry.compare(this.entries, at, at + ENTRY_BYTES);
      if (order <= 0) return order === 0;
    }
    return false;
  }

  /** Where the first entry starts whose hint is not less than this one. */
  private firstFrom(hint: number): number {
    let [low, high] = [0, this.entries.length / ENTRY_BYTES];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.entries.readUInt32BE(middle * ENTRY_BYTES) < hint) low = middle + 1;
      else high = middle;
    }
    return low * ENTRY_BYTES;
  }
}

/** Reads the lists of a dataset's subjects when first asked, and again once they may have changed. */
export function erasedPeople(store: ObjectStore, dataset: { readonly columns: readonly Column[] }): ErasedPeople {
  const subjects = subjectsIn(dataset);
  const lists = new Map<string, List>();
  const people: People = { has: (subject, id) => lists.get(subject)?.has(id) ?? false };
  let latest: { at: number; people: Promise<People | undefined> } | undefined;

  async function refresh(): Promise<People | undefined> {
    for (const subject of subjects) {
      const known = lists.get(subject);
      if (known && known.etag === (await store.head(listKey(subject)))?.etag) continue;
      const list = await List.read(store, subject);
      if (list?.entries.length) lists.set(subject, list);
      else lists.delete(subject);
    }
    return lists.size > 0 ? people : undefined;
  }

  return () => {
    if (!latest || Date.now() - latest.at >= LIST_LIFE_SECONDS * 1000) {
      latest = { at: Date.now(), people: refresh() };
      latest.people.catch(() => (latest = undefined));
    }
    return latest.people;
  };
}

/** How many of these ids are on a subject's list. */
export async function countListed(store: ObjectStore, subject: string, ids: readonly string[]): Promise<number> {
  const list = await List.read(store, subject);
  return list ? ids.filter((id) => list.has(id)).length : 0;
}

/** Puts ids on a subject's list, or takes them off it. Gives the number of entries that changed. */
export async function changeList(
  store: ObjectStore,
  subject: string,
  change: 'add' | 'delete',
  ids: readonly string[],
): Promise<number> {
  const key = await ListKey.readOrCreate(store);
  const changed = ids.map((id) => key.entryOf(subject, id).toString('latin1'));
  for (;;) {
    // To a person who may list only this prefix, S3 answers a missing key with 403.
    const exists = (await listAll(store, LISTS)).some((found) => found.key === listKey(subject));
    const list = exists ? await List.read(store, subject) : undefined;
    const entries = new Set(list?.entries.toString('latin1').match(new RegExp(`.{${ENTRY_BYTES}}`, 'gs')));
    const before = entries.size;
    for (const entry of changed) entries[change](entry);
    if (entries.size === before) return 0;
    if (entries.size > MOST_ENTRIES)
      throw new LakewrightError(
        `The list of "${subject}" holds at most ${count(MOST_ENTRIES, 'id')}. Lift some first.`,
      );
    const sealed = key.seal(Buffer.from([...entries].sort().join(''), 'latin1'));
    try {
      await store.put(listKey(subject), sealed, list?.etag ? { etag: list.etag } : { absent: true });
      return Math.abs(entries.size - before);
    } catch (error) {
      if (!(error instanceof PreconditionFailed)) throw error;
    }
  }
}
