import { isAscii } from 'node:buffer';
import { DEEPEST_JSON } from '../../model/files/read-limits';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const NEWLINE = 0x0a;
const SPACE = 0x20;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;

export const NEEDS_MORE = -1;
const BROKEN = -2;
const TOO_DEEP = -3;

/** Stands for the part of an array that never came. */
export const UNCLOSED_ARRAY = '[';

/** Just past the quote that closes the string at `start`. */
function endOfString(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at + 1;
    if (code === NEWLINE) return BROKEN;
    if (code === BACKSLASH && text.charCodeAt(at + 1) !== NEWLINE) at++;
  }
  return NEEDS_MORE;
}

/** Just past the bracket that closes the one at `start`. */
function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  let previous: number = COLON;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === QUOTE) {
      at = endOfString(text, at) - 1;
      if (at < 0) return at + 1;
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      if (previous !== COLON && previous !== COMMA && previous !== OPEN_ARRAY) return BROKEN;
      if (++depth > DEEPEST_JSON) return TOO_DEEP;
    } else if ((code === CLOSE_OBJECT || code === CLOSE_ARRAY) && --depth === 0) {
      return at + 1;
    }
    previous = code;
  }
  return NEEDS_MORE;
}

/** Where the next document begins after a broken one: on a line of its own, indented no deeper. */
function nextDocument(text: string, start: number, indent: number): number {
  for (let line = text.indexOf('\n', start); line >= 0; line = text.indexOf('\n', line + 1)) {
    for (let at = line + 1; at <= line + 1 + indent; at++) {
      if (text.charCodeAt(at) === OPEN_OBJECT) return line;
      if (!(text.charCodeAt(at) <= SPACE)) break;
    }
  }
  return NEEDS_MORE;
}

/**
 * Finds the documents in lines of JSON, concatenated JSON and top-level arrays. It parses nothing: a broken document is
 * found like any other, and the ones around it stay whole.
 */
export class JsonScanner {
  inArray = false;
  /** Whether the last document that was found nests past the limit. */
  isTooDeep = false;
  /** Whether its brackets or quotes do not match. */
  isBroken = false;
  private indent = 0;

  /** Passes over the white space, commas and array brackets before the next document. */
  startOfDocument(text: string, from: number): number {
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE) this.indent = 0;
      else if (code === (this.inArray ? CLOSE_ARRAY : OPEN_ARRAY)) this.inArray = !this.inArray;
      else if (code <= SPACE) this.indent++;
      else if (code !== COMMA) return at;
    }
    return text.length;
  }

  /** `NEEDS_MORE`: the document goes on past the text. With `isLast`, it ends with the text instead. */
  endOfDocument(text: string, start: number, isLast: boolean): number {
    const opener = text.charCodeAt(start);
    const isNested = opener === OPEN_OBJECT || opener === OPEN_ARRAY;
    let end = isNested ? endOfBrackets(text, start) : this.endOfScalar(text, start);
    this.isTooDeep = end === TOO_DEEP;
    this.isBroken = isNested && end < 0 && (isLast || end !== NEEDS_MORE);
    if (this.isBroken) end = nextDocument(text, start, this.indent);
    if (end !== NEEDS_MORE || !isLast) return end;
    this.inArray = false;
    return text.length;
  }

  private endOfScalar(text: string, start: number): number {
    const quoted = text.charCodeAt(start) === QUOTE ? endOfString(text, start) : BROKEN;
    if (quoted === NEEDS_MORE) return NEEDS_MORE;
    for (let at = Math.max(start + 1, quoted); at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE || (this.inArray && (code === COMMA || code === CLOSE_ARRAY))) return at;
    }
    return NEEDS_MORE;
  }
}

/** Cuts JSON into the bytes of each document, as the bytes come. */
export class JsonSplitter {
  private readonly scanner = new JsonScanner();
  private rest: Buffer = Buffer.alloc(0);

  get inArray(): boolean {
    return this.scanner.inArray;
  }

  /** Bytes of a document that has not ended yet. */
  get pendingBytes(): number {
    return this.rest.length;
  }

  /**
   * Gives each document that has ended: as text where all the bytes at hand are ASCII, which is cheaper.
   * @param knownAt recognises a whole document in such text, which then need not be scanned.
   */
  push<Known extends { readonly json: string } = never>(
    chunk: Buffer,
    isLast = false,
    knownAt?: (text: string, start: number) => Known | undefined,
  ): (Buffer | string | Known)[] {
    const bytes = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
    // One character for each byte, so positions carry over.
    const text = bytes.toString('latin1');
    const isText = isAscii(bytes);
    const pieces: (Buffer | string | Known)[] = [];
    let at = 0;
    while ((at = this.scanner.startOfDocument(text, at)) < text.length) {
      const known = isText ? knownAt?.(text, at) : undefined;
      const end = known ? at + known.json.length : this.scanner.endOfDocument(text, at, isLast);
      if (end === NEEDS_MORE) break;
      pieces.push(known ?? (isText ? text.slice(at, end) : bytes.subarray(at, end)));
      at = end;
    }
    this.rest = bytes.subarray(at);
    if (isLast && this.scanner.inArray) pieces.push(UNCLOSED_ARRAY);
    return pieces;
  }
}
