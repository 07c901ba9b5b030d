import { isAscii, isUtf8 } from 'node:buffer';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Gunzip } from 'fflate';
import { cause } from '../../model/files/read-causes';
import { HEAD_BYTES, LONGEST_ROW } from '../../model/files/read-limits';
import { FileFault } from '../values/refusal';
import { withLineEnd } from './rows';
import { isWrapped, JsonUnwrapper } from './json-unwrapper';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const BLOCK_BYTES = 2 ** 20;
/** Text of this size stays in the processor's cache, and in the heap's young generation. */
const SLICE_BYTES = 2 ** 16;
const [LINE_FEED, CARRIAGE_RETURN, COMMA] = [10, 13, 44];

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

/** About the first `HEAD_BYTES` of what the start of a gzip file holds. */
export function inflateHead(head: Uint8Array): Buffer {
  const STEP = 4096;
  const pieces: Uint8Array[] = [];
  let length = 0;
  const gunzip = new Gunzip((piece) => void (pieces.push(piece), (length += piece.length)));
  try {
    for (let at = 0; at < head.length && length < HEAD_BYTES; at += STEP) gunzip.push(head.subarray(at, at + STEP));
  } catch {
    throw new FileFault({ cause: cause('gzip') });
  }
  return Buffer.concat(pieces);
}

async function* copies(chunks: Chunks): AsyncIterable<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

export async function* inflate(chunks: Chunks): AsyncIterable<Buffer> {
  try {
    // zlib asks for the next chunk before it has finished with this one, which may be borrowed.
    yield* pipeline(copies(chunks), createGunzip({ chunkSize: BLOCK_BYTES }), () => {}) as AsyncIterable<Buffer>;
  } catch (error) {
    if (!String((error as NodeJS.ErrnoException).code).startsWith('Z_')) throw error;
    throw new FileFault({ cause: cause('gzip') });
  }
}

async function* asUtf8(chunks: Chunks, encoding: string): AsyncIterable<Buffer> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (chunk?: Uint8Array): Buffer => {
    try {
      return Buffer.from(decoder.decode(chunk, { stream: chunk !== undefined }));
    } catch {
      throw new FileFault({ cause: cause('encoding', encoding) });
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

export async function* unwrapped(chunks: Chunks, rowsAt: string): AsyncIterable<Buffer> {
  const unwrapper = new JsonUnwrapper(rowsAt);
  for await (const chunk of chunks) yield unwrapper.push(chunk);
  unwrapper.end();
}

/** Where the last whole line ends. A carriage return in the last byte may yet be followed by a line feed. */
export function endOfLines(bytes: Buffer): number {
  const feed = bytes.lastIndexOf(LINE_FEED) + 1;
  return feed + bytes.subarray(feed, -1).lastIndexOf(CARRIAGE_RETURN) + 1;
}

function endOfValidLines(bytes: Buffer): number {
  let valid = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] !== LINE_FEED && bytes[at] !== CARRIAGE_RETURN) continue;
    if (!isUtf8(bytes.subarray(valid, at))) break;
    valid = at + 1;
  }
  return valid;
}

export interface TextSource {
  readonly chunks: Chunks;
  readonly gzip?: boolean;
  readonly encoding?: string;
  /** The path to the rows, in JSON that wraps them. */
  readonly rowsAt?: string;
  /** The text is not the start of its file, so it has no byte order mark. */
  readonly isContinued?: boolean;
  /** For a last line that has none. */
  readonly lineEnd?: string;
}

/** The text, unpacked. Bytes that are said to be UTF-8 already are not checked. */
export function utf8Of({ chunks, gzip, encoding = 'utf-8', rowsAt }: TextSource): Chunks {
  const stored = gzip ? inflate(chunks) : chunks;
  const text = encoding === 'utf-8' ? stored : asUtf8(stored, encoding);
  return isWrapped(rowsAt) ? unwrapped(text, rowsAt) : text;
}

/** Takes a text block by block, and finds its rows. */
export interface Walker {
  /** Whether a block may end within a line. JSON may be one line of any length. */
  readonly takesPartLines?: boolean;
  /** The length of a row that has begun, but not ended yet. */
  readonly openLength?: number;
  walk(block: string): void;
  end(): void;
  /** Refuses the file at the line that the walk has reached. */
  refuse(reason: string): never;
}

/** Just past the last ASCII character, where UTF-8 is safe to cut. */
function endOfCharacters(bytes: Buffer): number {
  return bytes.findLastIndex((byte) => byte < 0x80 && byte !== CARRIAGE_RETURN) + 1;
}

/** Walks a whole text, and keeps none of its chunks. It goes on after each block while `afterBlock` gives true. */
export async function walkText(
  source: TextSource,
  walker: Walker,
  afterBlock: () => Promise<boolean> | boolean = () => true,
): Promise<void> {
  const { encoding = 'utf-8' } = source;
  let started = source.isContinued ?? false;
  const walk = (bytes: Buffer): void => {
    const ascii = isAscii(bytes);
    const valid = ascii || isUtf8(bytes) ? bytes.length : endOfValidLines(bytes);
    const text = bytes.toString(ascii ? 'latin1' : 'utf8', 0, valid);
    const block = started ? text : text.replace(/^\ufeff/, '');
    if (text) walker.walk(walker.takesPartLines ? block : withLineEnd(block, source.lineEnd));
    started ||= valid > 0;
    if (valid < bytes.length) walker.refuse(cause('encoding', encoding));
  };
  const walkInSlices = (bytes: Buffer): void => {
    const cutAfter = walker.takesPartLines && !bytes.includes(LINE_FEED) ? COMMA : LINE_FEED;
    for (let at = 0, end; at < bytes.length; at = end) {
      // A row that is left open is read again with the next slice, so slices grow with it.
      const least = at + SLICE_BYTES + (walker.openLength ?? 0);
      end = bytes.indexOf(cutAfter, least) + 1 || bytes.length;
      walk(bytes.subarray(at, end));
    }
  };

  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of utf8Of(source)) {
    let bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    // Only the line that spans two chunks is copied.
    const joint = bytes.indexOf(LINE_FEED) + 1;
    if (joint > 0) walk(Buffer.concat([rest, bytes.subarray(0, joint)]));
    bytes = joint > 0 || rest.length === 0 ? bytes.subarray(joint) : Buffer.concat([rest, bytes]);
    const end = endOfLines(bytes) || (walker.takesPartLines ? endOfCharacters(bytes) : 0);
    walkInSlices(bytes.subarray(0, end));
    rest = Buffer.from(bytes.subarray(end));
    if (rest.length > 4 * LONGEST_ROW) walker.refuse(cause('longRow'));
    if (!(await afterBlock())) return;
  }
  walk(rest);
  walker.end();
  await afterBlock();
}
