import { inAnyReading } from '../erased/escapes';
import { ANY_KEY, IS_WORD, isMention } from '../erased/mention-rule';

type Span = [from: number, to: number];

/** A gram is this many bytes in a row, or as many as the shortest id has. */
const GRAM_BYTES = 4;
/** One bit for each place in an id at which a gram can start. */
const LONGEST_STRIDE = 16;
/** So few of a table's places are taken that nearly every other text finds its own empty. */
const PLACES_PER_ID = 128;
const [FEWEST_BITS, MOST_BITS] = [14, 22];

/** For this many ids, a search for each is quicker. */
const MOST_SEARCHES = 4;

// In the built code, each use of an import is a call.
const isWord = IS_WORD;
const BACKSLASH = 0x5c;
const mayStart = (bytes: Buffer, from: number): boolean =>
  from === 0 || (from > 0 && (isWord[bytes[from - 1]!] === 0 || (from > 1 && bytes[from - 2] === BACKSLASH)));
const mayEnd = (bytes: Buffer, to: number): boolean => to === bytes.length || isWord[bytes[to]!] === 0;

const scattered = (value: number): number => Math.imul(value, 0x9e3779b1);

export function hashOn(hash: number, bytes: Buffer, from: number, to: number): number {
  for (let at = from; at < to; at++) hash = scattered(hash + bytes[at]!);
  return hash;
}

/**
 * Finds ids in bytes of any format, in one pass however many ids there are. It looks at one gram in each stride, which
 * is so short that every id spans one.
 */
export class Mentions {
  /** The ids' bytes, as Latin-1. */
  private readonly ids = new Set<string>();
  /** Each length that an id has, from the shortest. */
  private readonly lengths: readonly number[];
  private readonly stride: number;
  private readonly gramMask: number;
  private readonly shift: number;
  /** For each gram, a bit for each distance from the start of an id at which it stands. */
  private readonly grams: Uint16Array;
  /** Marks the hash of each id, and of as much of it as the shortest has. */
  private readonly hashes: Uint8Array;

  constructor(ids: readonly string[]) {
    const needles = ids.map((id) => Buffer.from(id));
    this.lengths = [...new Set(needles.map(({ length }) => length))].sort((a, b) => a - b);
    const [shortest = GRAM_BYTES] = this.lengths;
    const gramBytes = Math.min(shortest, GRAM_BYTES);
    this.gramMask = (2 ** (8 * gramBytes) - 1) | 0;
    this.stride = Math.min(shortest - gramBytes + 1, LONGEST_STRIDE);
    const bits = Math.min(Math.max(Math.ceil(Math.log2(PLACES_PER_ID * ids.length)), FEWEST_BITS), MOST_BITS);
    this.shift = 32 - bits;
    [this.grams, this.hashes] = [new Uint16Array(2 ** bits), new Uint8Array(2 ** bits)];
    for (const needle of needles) {
      this.ids.add(needle.toString('latin1'));
      for (const length of [shortest, needle.length]) this.hashes[hashOn(0, needle, 0, length) >>> this.shift] = 1;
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
    const { grams, gramMask, shift, stride } = this;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const last = bytes.length - GRAM_BYTES;
    for (let at = 0; at <= last; at += stride) {
      let distances = grams[scattered(view.getInt32(at, true) & gramMask) >>> shift]!;
      while (distances !== 0) {
        const distance = 31 - Math.clz32(distances);
        distances ^= 1 << distance;
        if (mayStart(bytes, at - distance)) this.noteIds(bytes, at - distance, found);
      }
    }
    // An id that is shorter than a whole gram can start after the last one.
    for (let at = Math.max(0, last + 1); at < bytes.length; at++)
      if (mayStart(bytes, at)) this.noteIds(bytes, at, found);
    return found;
  }

  private noteIds(bytes: Buffer, from: number, found: Span[]): void {
    const { lengths, hashes, shift } = this;
    for (let index = 0, hash = 0, at = from; index < lengths.length; index++) {
      const to = from + lengths[index]!;
      if (to > bytes.length) return;
      hash = hashOn(hash, bytes, at, to);
      at = to;
      if (hashes[hash >>> shift] === 0) {
        if (index === 0) return;
      } else if (mayEnd(bytes, to) && this.ids.has(bytes.toString('latin1', from, to))) found.push([from, to]);
    }
  }
}
