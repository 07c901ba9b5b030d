import { cause } from '../../model/files/read-causes';
import { LONGEST_ROW } from '../../model/files/read-limits';
import type { Refused } from '../../model/files/read-results';
import { refused } from '../values/refusal';
import { endOfLines, utf8Of, type Chunks } from './bytes';
import { JsonScanner, NEEDS_MORE } from './json-splitter';
import { isStoredPlainly, storedAs, type ReadPlan } from './plan';
import { delimitedSplitter, isBlankRow, MOST_TITLES_BELOW_GAP, type RawRow, type Splitting } from './rows';

/** A place between two rows of a text. */
export interface Position {
  /** In bytes of the unpacked text, as UTF-8. */
  readonly offset: number;
  readonly line: number;
  /** Whether it lies between two items of a JSON array. */
  readonly inArray?: boolean;
}

export const START: Position = { offset: 0, line: 1 };

/** The next bytes of a text, as UTF-8. */
export interface Block {
  readonly bytes: Buffer;
  /** Set if a piece ends with them. */
  readonly end?: Position;
  readonly isLast?: boolean;
  /** Why the last piece ends before the text does. */
  readonly ending?: Refused;
}

const BLOCK_BYTES = 2 ** 20;
/** No character takes more than four bytes. */
const LONGEST_ROW_BYTES = 4 * LONGEST_ROW;
const LONGEST_INDENT = 1000;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

/** Whether a piece is a range of the file's own bytes. */
export const isStoredAsUtf8 = (plan: ReadPlan): boolean => isStoredPlainly(storedAs(plan));

/** What goes before and after a piece, so that some items of a JSON array are an array again. */
export const bracketsOf = (start: Position, end: Position): [opening: string, closing: string] => [
  start.inArray ? '[' : '',
  end.inArray ? ']' : '',
];

/** The whole rows at the start of some bytes. */
interface Rows extends Pick<Position, 'inArray'> {
  readonly length: number;
}

type RowFinder = (bytes: Buffer, inArray?: boolean) => Rows;

function startOfLine(text: string, at: number): number {
  while (at > 0 && text[at - 1] !== '\n' && text[at - 1] !== '\r') at--;
  return at;
}

/**
 * Only a line with a quote or an escape can start a row of several lines, so only such lines are split. A blank line
 * near the end stays with the rows below it, which it may show to be a second table.
 */
function delimitedRows(splitting: Splitting): RowFinder {
  const split = delimitedSplitter(splitting.delimiter, splitting);
  const marks = splitting.escape ? /["\\]/g : /"/g;
  return (bytes) => {
    // Each byte is one character, and no byte of a longer character is a quote, a delimiter or a line end.
    const text = bytes.toString('latin1', 0, endOfLines(bytes));
    const startByEnd = new Map<number, number>();
    let { length } = text;
    for (marks.lastIndex = 0; marks.test(text);) {
      const start = startOfLine(text, marks.lastIndex - 1);
      const row = split(text, start);
      if (row) startByEnd.set(row.end, start);
      else length = start;
      marks.lastIndex = row?.end ?? text.length;
    }
    for (let [at, rows] = [length, 0]; at > 0 && rows <= MOST_TITLES_BELOW_GAP; rows++) {
      at = startByEnd.get(at) ?? startOfLine(text, at - (text.endsWith('\r\n', at) ? 2 : 1));
      if (isBlankRow(split(text, at) as RawRow)) return { length: at };
    }
    return { length };
  };
}

/** A cut keeps the space before a document with it, which shows where a broken one ends, unless that is very long. */
function jsonDocuments(bytes: Buffer, inArray = false): Rows {
  const text = bytes.toString('latin1');
  const scanner = Object.assign(new JsonScanner(), { inArray });
  const upTo = (end: number): Rows => ({ length: text[end - 1] === '\r' ? end - 1 : end, inArray: scanner.inArray });
  let rows: Rows = { length: 0, inArray };
  for (let at = 0; ; rows = upTo(at)) {
    const start = scanner.startOfDocument(text, at);
    if (start - at > LONGEST_INDENT) rows = upTo(start);
    at = start < text.length ? scanner.endOfDocument(text, start, false) : NEEDS_MORE;
    if (at === NEEDS_MORE) return rows;
  }
}

const rowFinderOf = (plan: ReadPlan): RowFinder =>
  plan.format === 'delimited' ? delimitedRows(plan.dialect) : jsonDocuments;

function lineEndsIn(bytes: Buffer): number {
  let count = 0;
  for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) count++;
  for (let at = -1; (at = bytes.indexOf(CARRIAGE_RETURN, at + 1)) >= 0;) if (bytes[at + 1] !== LINE_FEED) count++;
  return count;
}

/** The text from an offset on, in chunks of at most `most` bytes. */
async function* textFrom(stored: Chunks, plan: ReadPlan, offset: number, most: number): AsyncIterable<Uint8Array> {
  let skipped = isStoredAsUtf8(plan) ? 0 : offset;
  for await (const chunk of utf8Of({ chunks: stored, ...storedAs(plan) })) {
    for (let at = skipped; at < chunk.length; at += most) yield chunk.subarray(at, at + most);
    skipped = Math.max(skipped - chunk.length, 0);
  }
}

/**
 * Cuts a text into pieces of about `pieceBytes` that each hold whole rows, as its bytes come. The first piece holds
 * the header, and none is empty. Bytes that cannot be unpacked or decoded throw a `FileFault`.
 * @param stored the file's bytes: from `from` on if it is stored as UTF-8, and otherwise from its start.
 */
export async function* cutText(stored: Chunks, plan: ReadPlan, pieceBytes: number, from = START): AsyncIterable<Block> {
  const findRows = rowFinderOf(plan);
  const firstLine = plan.format === 'delimited' ? plan.dialect.firstLine : 1;
  const blockBytes = Math.max(Math.min(pieceBytes, BLOCK_BYTES), BYTE_ORDER_MARK.length);
  let { offset, line, inArray } = from;
  let [waiting, waitingBytes, wantedBytes, pieceStart] = [[] as Uint8Array[], 0, blockBytes, offset];
  const lastBlock = (bytes: Buffer): Block => ({ bytes, end: { offset: offset + bytes.length, line }, isLast: true });

  for await (const chunk of textFrom(stored, plan, offset, blockBytes)) {
    waiting.push(chunk);
    if ((waitingBytes += chunk.length) <= wantedBytes) continue;
    const bytes = Buffer.concat(waiting);
    const mark = offset === 0 && BYTE_ORDER_MARK.equals(bytes.subarray(0, 3)) ? 3 : 0;
    // The last byte waits, so that something is left for the next piece.
    const found = findRows(bytes.subarray(mark, -1), inArray);
    const length = mark + found.length;
    const [rows, rest] = [bytes.subarray(0, length), bytes.subarray(length)];
    if (rest.length > LONGEST_ROW_BYTES + 1) {
      // The reader gets the start of that row too, and says what is wrong with it.
      return yield { ...lastBlock(bytes), ending: refused({ line: line + lineEndsIn(rows), cause: cause('longRow') }) };
    }
    offset += length;
    inArray = found.inArray;
    line += lineEndsIn(rows);
    [waiting, waitingBytes] = [[rest], rest.length];
    // A long row is looked at again only once it has doubled, so that time stays linear.
    wantedBytes = rest.length + Math.max(blockBytes, rest.length);
    const isFull = offset - pieceStart >= pieceBytes && line >= firstLine;
    if (isFull) pieceStart = offset;
    yield { bytes: rows, end: isFull ? { offset, line, inArray } : undefined };
  }
  yield lastBlock(Buffer.concat(waiting));
}
