import { inAnyReading } from '../erased/escapes';
import { ANY_KEY, IS_WORD, isMention } from '../erased/mention-rule';
import { scattered } from '../erased/scatter';

type Span = [from: number, to: number];

/** A gram is this many bytes in a row, or as many as the shortest id has. */
const GRAM_BYTES = 4;
/** One bit for each place in an id at which a gram can start. */
const LONGEST_STRIDE = 16;
/** So few of a table's places are taken that nearly every other text finds its own empty. */
const PLACES_PER_ID = 128;
const [FEWEST_BITS, MOST_BITS] = [14, 22];

const bitsFor = (ids: number): number =>
  Math.min(Math.max(Math.ceil(Math.log2(PLACES_PER_ID * ids)), FEWEST_BITS), MOST_BITS);

/** For this many ids, a search for each is quicker. */
const MOST_SEARCHES = 4;

/** Where the known grams of one stretch of bytes stand. */
const hits = new Int32Array(4096);

// In the built code, each use of an import is a call.
const isWord = IS_WORD;
const BACKSLASH = 0x5c;
const mayStart = (bytes: Buffer, from: number): boolean =>
  from === 0 || (from > 0 && (isWord[bytes[from - 1]!] === 0 || (from > 1 && bytes[from - 2] === BACKSLASH)));
const mayEnd = (bytes: Buffer, to: number): boolean => to === bytes.length || isWord[bytes[to]!] === 0;

/** A bit for each hash that has been added. It rules out nearly every other, and is small enough for the CPU's cache. */
export class HashMarks {
  private readonly words: Int32Array;
  private readonly shift: number;

  constructor(amount: number) {
    this.shift = 32 - bitsFor(amount);
    this.words = new Int32Array(2 ** (32 - this.shift) / 32);
  }

  add(hash: number): void {
    const place = hash >>> this.shift;
    this.words[place >>> 5]! |= 1 << place;
  }

  mayHave(hash: number): boolean {
    const place = hash >>> this.shift;
    return (this.words[place >>> 5]! & (1 << place)) !== 0;
  }
}

export const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** It takes a gram at a time, and the last may overlap the one before. */
export function hashOf(view: DataView, from: number, to: number): number {
  let hash = to - from;
  if (hash < GRAM_BYTES) {
    for (let at = from; at < to; at++) hash = scattered(hash + view.getUint8(at));
    return hash;
  }
  for (let at = from; at < to - GRAM_BYTES; at += GRAM_BYTES) {
    hash = scattered(hash ^ view.getInt32(at, true));
    hash ^= hash >>> 15;
  }
  return scattered(hash ^ view.getInt32(to - GRAM_BYTES, true));
}

/**
 * Finds ids in bytes of any format, in one pass however many ids there are. It looks at one gram in each stride, which
 * is so short that every id spans one.
 */
export class Mentions {
  /** The ids' bytes, as Latin-1. */
  private readonly ids = new Set<string>();
  /** Each length that an id has, from the shortest. */
  private readonly lengths: Int32Array;
  private readonly stride: number;
  private readonly gramMask: number;
  private readonly shift: number;
  /** For each gram, a bit for each distance from the start of an id at which it stands. */
  private readonly grams: Uint16Array;
  /** The hash of each id, and of as much of it as the shortest has. */
  private readonly hashes: HashMarks;

  constructor(ids: readonly string[]) {
    const needles = ids.map((id) => Buffer.from(id));
    this.lengths = Int32Array.from(new Set(needles.map(({ length }) => length))).sort();
    const [shortest = GRAM_BYTES] = this.lengths;
    const gramBytes = Math.min(shortest, GRAM_BYTES);
    this.gramMask = (2 ** (8 * gramBytes) - 1) | 0;
    this.stride = Math.min(shortest - gramBytes + 1, LONGEST_STRIDE);
    const bits = bitsFor(ids.length);
    this.shift = 32 - bits;
    [this.grams, this.hashes] = [new Uint16Array(2 ** bits), new HashMarks(ids.length)];
    for (const needle of needles) {
      this.ids.add(needle.toString('latin1'));
      for (const length of [shortest, needle.length]) this.hashes.add(hashOf(viewOf(needle), 0, length));
      for (let at = 0; at < this.stride; at++)
        this.grams[scattered(needle.readUIntLE(at, gramBytes)) >>> this.shift]! |= 1 << at;
    }
  }

  /** Whether the text holds an id on its own, and not as a part of a longer one. */
  in(text: Buffer | string, isIdKey = ANY_KEY): boolean {
    return inAnyReading(text, (reading) => {
      const bytes = typeof reading === 'string' ? Buffer.from(reading) : reading;
      return this.spans(bytes).some(([from, to]) => isMention(bytes, from, to, isIdKey));
    });
  }

  /** Where ids stand with no letter or digit next to them, other than that of an escape such as `\n`, in order. */
  spans(bytes: Buffer): Span[] {
    return this.ids.size > MOST_SEARCHES ? this.byGrams(bytes) : this.bySearches(bytes);
  }

  private bySearches(bytes: Buffer): Span[] {
    const found: Span[] = [];
    for (const id of this.ids)
      for (let at = -1; (at = bytes.indexOf(id, at + 1, 'latin1')) >= 0;)
        if (mayStart(bytes, at) && mayEnd(bytes, at + id.length)) found.push([at, at + id.length]);
    return found.sort(([a, endOfA], [b, endOfB]) => a - b || endOfA - endOfB);
  }

  private byGrams(bytes: Buffer): Span[] {
    const found: Span[] = [];
    const [view, end, stretch] = [viewOf(bytes), bytes.length - GRAM_BYTES + 1, hits.length * this.stride];
    for (let at = 0; at < end; at += stretch)
      this.followHits(bytes, view, this.findHits(view, at, Math.min(end, at + stretch)), found);
    // An id that is shorter than a whole gram can start after the last one.
    for (let at = Math.max(0, end); at < bytes.length; at++) this.noteIds(bytes, view, at, found);
    return found;
  }

  /** Gives their number. This loop is twice as quick with nothing else in it. */
  private findHits(view: DataView, from: number, to: number): number {
    // `| 0` spares the loop a test of each one's type.
    const [grams, gramMask, shift, stride] = [this.grams, this.gramMask | 0, this.shift | 0, this.stride | 0];
    let count = 0;
    for (let at = from | 0; at < to; at += stride)
      if (grams[scattered(view.getInt32(at, true) & gramMask) >>> shift] !== 0) hits[count++] = at;
    return count;
  }

  private followHits(bytes: Buffer, view: DataView, count: number, found: Span[]): void {
    const { grams, gramMask, shift } = this;
    for (let index = 0; index < count; index++) {
      const at = hits[index]!;
      let distances = grams[scattered(view.getInt32(at, true) & gramMask) >>> shift]!;
      while (distances !== 0) {
        const distance = 31 - Math.clz32(distances);
        distances ^= 1 << distance;
        this.noteIds(bytes, view, at - distance, found);
      }
    }
  }

  private noteIds(bytes: Buffer, view: DataView, from: number, found: Span[]): void {
    if (!mayStart(bytes, from)) return;
    const { lengths, hashes } = this;
    for (let index = 0; index < lengths.length; index++) {
      const to = from + lengths[index]!;
      if (to > bytes.length) return;
      const isEnd = mayEnd(bytes, to);
      if (index > 0 && !isEnd) continue;
      if (!hashes.mayHave(hashOf(view, from, to))) {
        if (index === 0) return;
      } else if (isEnd && this.ids.has(bytes.toString('latin1', from, to))) found.push([from, to]);
    }
  }
}
