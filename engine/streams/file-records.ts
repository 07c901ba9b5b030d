import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { inflate, isGzip, unwrapped } from '../../ingest/formats/bytes';
import { NoHeader } from '../../ingest/formats/dialect';
import { encodingOf } from '../../ingest/formats/head';
import { JsonSplitter } from '../../ingest/formats/json-splitter';
import { withLineEnd } from '../../ingest/formats/rows';
import { streamDialect } from '../../ingest/records/csv-records';
import { csvLayout, CsvTable, type CsvLayout } from '../../ingest/records/csv-table';
import { plainCsv, plainJson, PlainRow, type PlainRowAt } from '../../ingest/records/plain-rows';
import { Unreadable } from '../../ingest/records/unreadable';
import type { XmlRules } from '../../ingest/records/xml-layout';
import { xmlInputsInBlocks, xmlRules } from '../../ingest/records/xml-reader';
import { tryParse } from '../../ingest/values/json';
import { FileFault } from '../../ingest/values/refusal';
import { LakewrightError, messageOf, missingFile } from '../../model/core/errors';
import { show } from '../../model/core/text';
import type { ReadOptions } from '../../model/files/read-options';
import { describeFault } from '../../model/files/read-results';
import type { Stream } from '../../model/streams/stream';
import { fileChunks, readHead } from '../../runtime/local-file';
import { unreadableAsRecord } from './input';
import { LARGEST_RECORD, jsonText, type SourceRecord } from './records';
import { assertText, formatOf } from './text-format';
import { isWrapped } from '../../ingest/formats/json-unwrapper';

const NOT_UTF8 = 'it is not UTF-8 text. Save it as JSON, CSV or XML in UTF-8, or set read.encoding.';
const BLOCK_BYTES = 2 ** 18;
const SLICE_LENGTH = 2 ** 13;
const LONGEST_UNFINISHED = 16 * 2 ** 20;
const JSON_OPENERS = [...Buffer.from('{[')];
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

export type FileRecord = Pick<SourceRecord, 'data' | 'row' | 'json'>;

/** A JSON object that is certainly within a record's limit. Most are validated and stored without a Buffer of their own. */
class TextRecord implements FileRecord {
  private bytes?: Buffer = undefined;

  constructor(
    readonly json: string,
    readonly row?: object,
  ) {}

  get data(): Buffer {
    return (this.bytes ??= Buffer.from(this.json));
  }
}

/** A character takes at most three bytes. */
const objectRecord = (json: string, row?: object): FileRecord =>
  json.length * 3 <= LARGEST_RECORD ? new TextRecord(json, row) : { data: Buffer.from(json), row };

/** A file's record, with the id and the arrival that a stream would have given it. */
export class NumberedRecord implements SourceRecord {
  readonly json?: string;
  readonly row?: object;
  readonly plain?: PlainRow;

  constructor(
    readonly id: string,
    readonly arrivedAt: number,
    private readonly record: FileRecord,
  ) {
    ({ json: this.json, row: this.row } = record);
    this.plain = record instanceof PlainRow ? record : undefined;
  }

  get data(): Buffer {
    return this.record.data;
  }
}

const neverEnds = (what: string): LakewrightError =>
  new LakewrightError(`${what} goes on past 16 MiB, and a stream takes about 1 MB in one record.`);

function refusal(path: string, error: unknown): LakewrightError {
  const { code } = error as NodeJS.ErrnoException;
  const cause =
    code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
      ? NOT_UTF8
      : error instanceof FileFault
        ? describeFault(error.fault)
        : messageOf(error);
  return missingFile(path, error) ?? new LakewrightError(`${path} is refused: ${cause}`);
}

/** Names a file by its content, so that its records have the same ids on every run. */
export async function fileId(path: string): Promise<string> {
  const hash = createHash('sha256');
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a regular file. Name the files themselves.');
    for await (const block of fileChunks(path, found.size)) hash.update(block);
  } catch (error) {
    throw refusal(path, error);
  }
  return hash.digest('hex').slice(0, 20);
}

/** The content, expanded if it is gzip, in blocks of one size whatever the pace of the disk. */
async function* blocksOf(path: string): AsyncGenerator<Buffer> {
  const { head, size } = await readHead(path);
  const stored = fileChunks(path, size);
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of isGzip(head) ? inflate(stored) : stored) {
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    for (; rest.length >= BLOCK_BYTES; rest = rest.subarray(BLOCK_BYTES)) yield rest.subarray(0, BLOCK_BYTES);
  }
  yield rest;
}

/** A file in another encoding, such as the UTF-16 that Excel and PowerShell write, is given as UTF-8. */
async function* asUtf8(blocks: AsyncIterable<Buffer>, { encoding }: ReadOptions): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const block of blocks) {
    if (!decoder) assertText(block);
    decoder ??= new TextDecoder(encodingOf(block, encoding), { fatal: true });
    yield decoder.encoding === 'utf-8' ? block : Buffer.from(decoder.decode(block, { stream: true }));
  }
  // Throws if the file ends within a character.
  decoder?.decode();
}

/** The file's text as UTF-8, without a byte order mark. */
async function* contentOf(path: string, read: ReadOptions): AsyncIterable<Buffer> {
  let isFirst = true;
  for await (const block of asUtf8(blocksOf(path), read)) {
    yield isFirst && block.subarray(0, 3).equals(BYTE_ORDER_MARK) ? block.subarray(3) : block;
    isFirst = false;
  }
}

/** Alone in a record, a scrap of a JSON file could pass for a row of CSV. */
function asJsonRecord(piece: Buffer | string | PlainRow, plainRowAt?: PlainRowAt): FileRecord {
  if (piece instanceof PlainRow) return piece;
  if (typeof piece === 'string') return piece[0] === '{' ? objectRecord(piece) : asJsonRecord(Buffer.from(piece));
  if (!JSON_OPENERS.includes(piece[0] as number))
    return asRecord(new Unreadable('The text is not a JSON object.', piece.toString()));
  const json = jsonText(piece, 0, piece.length);
  const plain = json === undefined ? undefined : plainRowAt?.(json, 0);
  return plain && plain.json === json ? plain : { data: piece, json };
}

/** @param stream where plain rows are wanted. The first documents show which keys they have. */
async function* jsonRecords(blocks: AsyncIterable<Buffer>, stream?: Stream): AsyncIterable<FileRecord[]> {
  const splitter = new JsonSplitter();
  let plainRowAt: PlainRowAt | undefined;
  const push = (bytes: Buffer, isLast = false): FileRecord[] =>
    splitter.push(bytes, isLast, plainRowAt).map((piece) => asJsonRecord(piece, plainRowAt));
  let first: FileRecord[] = [];
  for await (const block of blocks) {
    // A long document is scanned again with each slice, so it is given the rest of the block at once.
    for (let at = 0, end; at < block.length; at = end) {
      end = splitter.pendingBytes > SLICE_LENGTH ? block.length : at + 2 * SLICE_LENGTH;
      if (stream && first.length > 0)
        plainRowAt ??= plainJson(
          stream,
          first.map(({ json }) => json && tryParse(json)),
        );
      const records = push(block.subarray(at, end));
      if (first.length === 0) first = records;
      yield records;
    }
    if (splitter.pendingBytes > LONGEST_UNFINISHED) throw neverEnds('one JSON document');
  }
  yield push(Buffer.alloc(0), true);
}

/** A wrapper may be larger than a record, so each row gets one of its own. */
async function* rewrappedRecords(blocks: AsyncIterable<Buffer>, rowsAt: string): AsyncIterable<FileRecord[]> {
  const keys = rowsAt.split('.').map((key) => `{${JSON.stringify(key)}:`);
  const [opening, closing] = [Buffer.from(keys.join('')), Buffer.from('}'.repeat(keys.length))];
  for await (const records of jsonRecords(unwrapped(blocks, rowsAt)))
    yield records.map(({ data }) => ({
      data: data[0] === JSON_OPENERS[0] ? Buffer.concat([opening, data, closing]) : data,
    }));
}

/** Each row becomes a JSON record, so that it carries what only the whole file shows: its header and its notation. */
const asRecord = (row: object): FileRecord =>
  row instanceof Unreadable ? { data: unreadableAsRecord(row) } : objectRecord(JSON.stringify(row), row);

async function* textOf(blocks: AsyncIterable<Buffer>): AsyncIterable<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  for await (const block of blocks) yield decoder.decode(block, { stream: true });
  // Throws if the file ends within a character.
  decoder.decode();
}

async function* xmlRecords(content: () => AsyncIterable<Buffer>, rules: XmlRules): AsyncIterable<FileRecord[]> {
  for await (const inputs of xmlInputsInBlocks(() => textOf(content()), rules)) yield inputs.map(asRecord);
}

/** Whole lines, a few at a time. Rows that are cut so die young, which spares the garbage collector most of its work. */
async function* linesOf(blocks: AsyncIterable<Buffer>): AsyncIterable<string> {
  // It is several times as quick on whole lines as on a stream.
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  let rest: Buffer = Buffer.alloc(0);
  for await (const block of blocks) {
    const bytes = Buffer.concat([rest, block]);
    const whole = Math.max(bytes.lastIndexOf('\n'), bytes.subarray(0, -1).lastIndexOf('\r')) + 1;
    const text = decoder.decode(bytes.subarray(0, whole));
    for (let at = 0, end; at < text.length; at = end)
      yield text.slice(at, (end = text.indexOf('\n', at + SLICE_LENGTH) + 1 || text.length));
    rest = bytes.subarray(whole);
    if (rest.length > LONGEST_UNFINISHED) throw neverEnds('one row');
  }
  if (rest.length > 0) yield withLineEnd(decoder.decode(rest));
}

/** The file is read again only if a value or a last row needs all the others to be understood. */
async function* csvRecords(
  content: () => AsyncIterable<Buffer>,
  table: CsvTable<PlainRow>,
): AsyncIterable<FileRecord[]> {
  async function push(lines: string, isLast: boolean): Promise<FileRecord[]> {
    table.push(lines, isLast);
    for (let survey; (survey = table.nextSurvey()); survey.end())
      for await (const each of linesOf(content())) survey.walk(each);
    return table.take().map((row) => (row instanceof PlainRow ? row : asRecord(row)));
  }
  for await (const lines of linesOf(content())) yield await push(lines, false);
  yield await push('', true);
}

function layoutOf(head: string, stream: Stream, isTransformed: boolean): CsvLayout {
  try {
    return csvLayout(streamDialect(withLineEnd(head), stream, isTransformed), stream, isTransformed);
  } catch (error) {
    if (!(error instanceof NoHeader)) throw error;
    const names = show(stream.columns.map(({ name }) => name).join(', '));
    const lack = isTransformed ? 'as CSV it has no header' : `no CSV header names any of the columns ${names}`;
    throw new LakewrightError(`it is not JSON or XML, and ${lack}.`);
  }
}

async function recordsOf(path: string, stream: Stream, findsPlain: boolean): Promise<AsyncIterable<FileRecord[]>> {
  const content = (): AsyncIterable<Buffer> => contentOf(path, stream.read);
  let head = '';
  for await (const block of content()) if ((head = block.toString())) break;
  if (head.slice(0, 8).includes('\0')) throw new LakewrightError(NOT_UTF8);
  const isTransformed = Boolean(stream.transform ?? stream.changes);
  const isFast = findsPlain && !isTransformed;
  const { rowsAt } = stream.read;
  switch (formatOf(head)) {
    case 'json':
      if (isWrapped(rowsAt)) return rewrappedRecords(content(), rowsAt);
      return jsonRecords(content(), isFast ? stream : undefined);
    case 'xml':
      return xmlRecords(content, xmlRules(stream, isTransformed));
    case 'csv': {
      const layout = layoutOf(head, stream, isTransformed);
      return csvRecords(content, new CsvTable(layout, isFast ? plainCsv(stream, layout) : undefined));
    }
  }
}

/**
 * Reads a JSON, JSON Lines, CSV or XML file of any size, gzip or not, as the records that a producer would put:
 * one for each document or row, a few at a time.
 * @param findsPlain gives plain rows as `PlainRow`s, for records whose rows go to DuckDB.
 */
export async function* readRecords(path: string, stream: Stream, findsPlain = false): AsyncIterable<FileRecord[]> {
  try {
    for await (const records of await recordsOf(path, stream, findsPlain)) if (records.length > 0) yield records;
  } catch (error) {
    throw refusal(path, error);
  }
}
