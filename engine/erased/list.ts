import type { Column } from '../../model/core/columns';
import { LakewrightError } from '../../model/core/errors';
import { count } from '../../model/core/text';
import { LIST_LIFE_SECONDS, LISTS } from '../../model/privacy/names';
import { subjectsIn } from '../../model/privacy/subjects';
import { listAll, PreconditionFailed, type ObjectStore } from '../../runtime/object-store';
import { inAnyReading } from './escapes';
import { entriesIn, ENTRY_BYTES, hintOn, lengthAt, ListKey, withoutLength } from './list-key';
import { ANY_KEY, IS_WORD, isMention, type KeyTest, type Sought } from './mention-rule';
import { scattered } from './scatter';

/** Each validator holds the list in memory. */
const MOST_ENTRIES = 2_000_000;
const ENTRIES_PER_WORD = 3;
/** As much as a stream takes in one record. Each character can cost as many steps as the longest id has. */
const SEARCHED_CHARACTERS = 2 ** 20;

/** Gives the people who have been erased, or nothing where there are none. */
export type ErasedPeople = () => Promise<Sought | undefined>;

const listKey = (subject: string): string => `${LISTS}${subject}`;

/** A shift takes the lowest five bits of its count. */
const bitsOf = (hint: number): number => (1 << hint) | (1 << (hint >>> 5)) | (1 << (hint >>> 10));

/** The erased people of one subject. Its entries are sorted. */
class List {
  /** A Bloom filter of the entries' hints, with each one's bits in one word. Few other ids pass it and need a search. */
  private readonly marks: Int32Array;
  private readonly shift: number;
  /** Each length that an entry has, from the shortest. */
  private readonly lengths: readonly number[];

  constructor(
    private readonly key: ListKey,
    private readonly subject: string,
    readonly entries: Buffer,
    readonly etag?: string,
  ) {
    this.shift = Math.clz32(entries.length / ENTRY_BYTES / ENTRIES_PER_WORD + 1);
    this.marks = new Int32Array(2 ** (32 - this.shift));
    const lengths = new Set<number>();
    for (let at = 0; at < entries.length; at += ENTRY_BYTES) {
      const hint = entries.readUInt32BE(at);
      this.marks[scattered(hint) >>> this.shift]! |= bitsOf(hint);
      lengths.add(lengthAt(entries, at));
    }
    this.lengths = [...lengths].filter(Boolean).sort((a, b) => a - b);
  }

  static async read(store: ObjectStore, subject: string): Promise<List | undefined> {
    const stored = await store.get(listKey(subject));
    if (!stored) return undefined;
    const key = await ListKey.read(store);
    const content = key.unseal(stored.body, store.location(listKey(subject)));
    return new List(key, subject, entriesIn(content, stored.body), stored.etag);
  }

  has(id: string): boolean {
    const start = this.placeOf(this.key.hintOf(id));
    return start >= 0 && this.holds(start, id);
  }

  /** Looks up each span of the text that stands on its own and is as long as an entry. */
  isMentioned(text: string, isIdKey: KeyTest): boolean {
    const { lengths } = this;
    const isWord = IS_WORD;
    for (let from = 0; from < Math.min(text.length, SEARCHED_CHARACTERS); from++) {
      if (from > 0 && isWord[text.charCodeAt(from - 1)]) continue;
      for (let index = 0, hint = this.key.seed, at = from; index < lengths.length; index++) {
        const to = from + lengths[index]!;
        if (to > text.length) break;
        if (to < text.length && isWord[text.charCodeAt(to)]) continue;
        hint = hintOn(hint, text, at, to);
        at = to;
        const start = this.placeOf(hint);
        if (start >= 0 && isMention(text, from, to, isIdKey) && this.holds(start, text.slice(from, to))) return true;
      }
    }
    return false;
  }

  /** Where the entries with this hint start, or -1. */
  private placeOf(wholeHint: number): number {
    const hint = wholeHint >>> 2;
    if ((bitsOf(hint) & ~this.marks[scattered(hint) >>> this.shift]!) !== 0) return -1;
    const start = this.firstFrom(hint);
    return start < this.entries.length && this.entries.readUInt32BE(start) === hint ? start : -1;
  }

  private holds(start: number, id: string): boolean {
    const entry = this.key.entryOf(this.subject, id);
    return this.holdsEntry(start, entry) || this.holdsEntry(start, withoutLength(entry));
  }

  private holdsEntry(start: number, entry: Buffer): boolean {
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
  const people: Sought = {
    has: (subject, id) => lists.get(subject)?.has(id) ?? false,
    isMentioned(subject, text, isIdKey = ANY_KEY) {
      const list = lists.get(subject);
      return list !== undefined && inAnyReading(text, (reading) => list.isMentioned(reading.toString(), isIdKey));
    },
    // A long list of numbers would be mentioned by anyone's prices and counts, and no one sees what is dropped.
    needsKey: true,
    reach: SEARCHED_CHARACTERS,
  };
  let latest: { at: number; people: ReturnType<ErasedPeople> } | undefined;

  async function refresh(): ReturnType<ErasedPeople> {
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

/** Puts ids on a subject's list, or takes them off it. Gives the number of ids that changed. */
export async function changeList(
  store: ObjectStore,
  subject: string,
  change: 'add' | 'delete',
  ids: readonly string[],
): Promise<number> {
  const key = await ListKey.readOrCreate(store);
  const changed = ids.map((id) => key.entryOf(subject, id));
  for (;;) {
    // To a person who may list only this prefix, S3 answers a missing key with 403.
    const exists = (await listAll(store, LISTS)).some((found) => found.key === listKey(subject));
    const list = exists ? await List.read(store, subject) : undefined;
    const entries = new Set(list?.entries.toString('latin1').match(new RegExp(`.{${ENTRY_BYTES}}`, 'gs')));
    const before = entries.size;
    let hadNoLength = false;
    for (const entry of changed) {
      if (entries.delete(withoutLength(entry).toString('latin1'))) hadNoLength = true;
      entries[change](entry.toString('latin1'));
    }
    const amount = Math.abs(entries.size - before);
    if (amount === 0 && !hadNoLength) return 0;
    if (entries.size > MOST_ENTRIES)
      throw new LakewrightError(
        `The list of "${subject}" holds at most ${count(MOST_ENTRIES, 'id')}. Lift some first.`,
      );
    const sealed = key.seal(Buffer.from([...entries].sort().join(''), 'latin1'));
    try {
      await store.put(listKey(subject), sealed, list?.etag ? { etag: list.etag } : { absent: true });
      return amount;
    } catch (error) {
      if (!(error instanceof PreconditionFailed)) throw error;
    }
  }
}
