const IS_WORD = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[A-Za-z\d]/.test(String.fromCharCode(byte))));

/** So few of the filter's places are taken that nearly every other word finds its own empty. */
const PLACES_PER_ID = 128;
const MOST_PLACES = 2 ** 24;
/** For this many ids, a search for each is quicker than one look at every word. */
const MOST_SEARCHES = 8;

interface Needle {
  readonly bytes: Buffer;
  /** Where the word that it is found by ends within it. */
  readonly anchor: number;
}

const step = (hash: number, byte: number): number => ((hash << 5) + hash + byte) & 0x3fffffff;
const isWordAt = (bytes: Buffer, at: number): boolean => IS_WORD[bytes[at] ?? 0] === 1;

// Scripts without spaces are left out, because their letters stand next to every id.
const LETTER = String.raw`(?:[\d\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}]|\\u00[c-fC-F]\w)`;
/** Between two letters or digits, each of these makes one longer id of both. */
const JOINER = '[-_.@+]';
const [JOINS_BEFORE, JOINS_AFTER] = [`${LETTER}${JOINER}?$`, `^${JOINER}?${LETTER}`].map(
  (pattern) => new RegExp(pattern, 'u'),
) as [RegExp, RegExp];
const CONTEXT_BYTES = 8;

/** The ways in which JSON, delimited text and XML write an id. */
export function writtenForms(id: string): string[] {
  const json = JSON.stringify(id).slice(1, -1);
  const escaped = (toCase: 'toLowerCase' | 'toUpperCase'): string =>
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')[toCase]()}`);
  const inJson = [json, escaped('toLowerCase'), escaped('toUpperCase')].flatMap((form) => [
    form,
    form.replaceAll('/', '\\/'),
  ]);
  const inXml = id.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return [...new Set([id, ...inJson, id.replaceAll('"', '""'), inXml])];
}

/** Finds ids in bytes of any format, in one pass however many ids there are. */
export class Mentions {
  private readonly searched: Buffer[] = [];
  private readonly byWord = new Map<number, Needle[]>();
  private readonly filter: Uint8Array;

  constructor(ids: readonly string[]) {
    this.filter = new Uint8Array(Math.min(2 ** Math.ceil(Math.log2(PLACES_PER_ID * (ids.length + 1))), MOST_PLACES));
    const needles = ids.map((id) => Buffer.from(id));
    const words = needles.map((bytes) => [...bytes.toString('latin1').matchAll(/[A-Za-z\d]+/g)]);
    const uses = new Map<string, number>();
    for (const [word] of words.flat()) uses.set(word, (uses.get(word) ?? 0) + 1);
    for (const [index, bytes] of needles.entries()) {
      // The word that the fewest ids share is the least likely to be in every record.
      const [rarest] = words[index]!.sort(([a], [b]) => uses.get(a)! - uses.get(b)! || b.length - a.length);
      if (!rarest || ids.length <= MOST_SEARCHES) this.searched.push(bytes);
      else this.add({ bytes, anchor: rarest.index + rarest[0].length }, Buffer.from(rarest[0]).reduce(step, 0));
    }
  }

  /** Whether the text holds an id on its own, and not as a part of a longer one. */
  in(text: Buffer | string): boolean {
    const bytes = typeof text === 'string' ? Buffer.from(text) : text;
    return this.spans(bytes).some(
      ([from, to]) =>
        !JOINS_BEFORE.test(bytes.toString('utf8', Math.max(0, from - CONTEXT_BYTES), from)) &&
        !JOINS_AFTER.test(bytes.toString('utf8', to, to + CONTEXT_BYTES)),
    );
  }

  /** Where ids stand with no letter or digit next to them, in order. */
  spans(bytes: Buffer): [from: number, to: number][] {
    const found: [number, number][] = [];
    const note = (from: number, to: number): void => {
      if (!isWordAt(bytes, from - 1) && !isWordAt(bytes, to)) found.push([from, to]);
    };
    for (const needle of this.searched)
      for (let at = -1; (at = bytes.indexOf(needle, at + 1)) >= 0;) note(at, at + needle.length);
    for (const [end, hash] of this.byWord.size > 0 ? this.knownWords(bytes) : []) {
      for (const { bytes: needle, anchor } of this.byWord.get(hash) ?? []) {
        const [from, to] = [end - anchor, end - anchor + needle.length];
        if (from >= 0 && to <= bytes.length && needle.compare(bytes, from, to) === 0) note(from, to);
      }
    }
    return found.sort(([a], [b]) => a - b);
  }

  private knownWords(bytes: Buffer): [end: number, hash: number][] {
    const { filter } = this;
    const words: [number, number][] = [];
    const mask = filter.length - 1;
    let hash = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at]!;
      const isWord = IS_WORD[byte]!;
      // Arithmetic, because a branch at the end of each word could not be predicted.
      if (filter[hash & mask & (isWord - 1)] === 1) words.push([at, hash]);
      hash = step(hash, byte) & -isWord;
    }
    return [...words, [bytes.length, hash]];
  }

  private add(needle: Needle, hash: number): void {
    const place = hash & (this.filter.length - 1);
    // Every byte within a word looks at the filter's first place, so that must stay empty.
    if (place === 0) return void this.searched.push(needle.bytes);
    this.filter[place] = 1;
    if (!this.byWord.get(hash)?.push(needle)) this.byWord.set(hash, [needle]);
  }
}
