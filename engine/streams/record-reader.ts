import { isUtf8 } from 'node:buffer';
import { gunzipSync } from 'node:zlib';
import { messageOf } from '../../model/core/errors';
import { count } from '../../model/core/text';
import type { InputRules } from '../../model/streams/validator-settings';
import { isGzip } from '../../ingest/formats/bytes';
import { encodingOf } from '../../ingest/formats/head';
import { JsonSplitter, UNCLOSED_ARRAY } from '../../ingest/formats/json-splitter';
import { isLogsMessage, logInputs } from '../../ingest/records/cloudwatch-logs';
import { CsvRecords } from '../../ingest/records/csv-records';
import { Unreadable } from '../../ingest/records/unreadable';
import { xmlInputs, xmlRules } from '../../ingest/records/xml-reader';
import type { RowConverter } from '../../ingest/values/convert';
import { parseExact, type JsonParser } from '../../ingest/values/json';
import { unreadableFrom } from './input';
import { parseTogether } from './parse-together';
import { LARGEST_RECORD, REPLACEMENT, type SourceRecord } from './records';
import { remainderInputs } from './remainder';
import { assertText, formatOf } from './text-format';
import { untaggedItem } from '../../ingest/formats/json-rows';
import { isWrapped, unwrap } from '../../ingest/formats/json-unwrapper';

const LARGEST_EXPANSION = 32 * 2 ** 20;
const MOST_INPUTS = 250_000;

function jsonInput(text: string, parseJson: JsonParser): unknown {
  // A stack trace would be most of what a broken document costs.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return parseJson(text);
  } catch (error) {
    const cause = text === UNCLOSED_ARRAY ? 'an array is never closed' : messageOf(error).replace(/\s+/g, ' ');
    return new Unreadable(`The JSON is not valid: ${cause}.`, text);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Undefined: some line is not one whole object. */
function objectLines(text: string, parseJson: JsonParser): unknown[] | undefined {
  const objects: unknown[] = [];
  for (const line of text.trimEnd().split('\n')) {
    const object = line[0] === '{' && jsonInput(line, parseJson);
    if (!object || object instanceof Unreadable) return undefined;
    objects.push(object);
  }
  return objects;
}

function jsonInputs(text: string, parseJson: JsonParser): unknown[] {
  // Packed records have an object on each line, and a failed parse of them all would cost as much as the real ones.
  const lines = text.includes('\n{') ? objectLines(text, parseJson) : undefined;
  if (lines) return lines;
  const whole = jsonInput(text, parseJson);
  if (!(whole instanceof Unreadable)) return Array.isArray(whole) ? whole : [whole];
  const pieces = new JsonSplitter().push(Buffer.from(text), true).map(String);
  return pieces.length === 1 && pieces[0] === text ? [whole] : pieces.map((piece) => jsonInput(piece, parseJson));
}

function untagged(input: unknown): unknown {
  try {
    return input instanceof Unreadable ? input : untaggedItem(input);
  } catch (error) {
    return new Unreadable(messageOf(error), JSON.stringify(input));
  }
}

/** Decoding has put a replacement character where the bytes were not UTF-8. The inputs without one are sound. */
function unlessGarbled(input: unknown): unknown {
  const text = input instanceof Unreadable ? input.text : (JSON.stringify(input) ?? '');
  return text.includes(REPLACEMENT) ? new Unreadable('The text is not UTF-8.', text) : input;
}

/** Finds the inputs in a record, whatever its format. */
export class RecordReader {
  private readonly csv: CsvRecords;

  /** @param converter undefined when a transform takes the inputs, which then need not look like rows. */
  constructor(
    private readonly rules: InputRules,
    private readonly converter?: RowConverter,
  ) {
    this.csv = new CsvRecords(rules, converter);
  }

  /**
   * An input that cannot be read keeps its place among the others, as an `Unreadable`.
   * @param json the record's, where the caller has fetched it.
   */
  read(record: SourceRecord, parseJson = parseExact, json?: string): unknown[] | Unreadable {
    try {
      const found =
        json === undefined ? this.inputsIn(record, parseJson) : record.row ? [record.row] : this.parse(json, parseJson);
      if (found instanceof Unreadable) return found;
      const inputs = found.some(isLogsMessage)
        ? found.flatMap((input) =>
            isLogsMessage(input) ? logInputs(input, parseJson, this.converter?.names) : [input],
          )
        : found;
      if (inputs.length > MOST_INPUTS) throw new Error(`it holds more than ${count(MOST_INPUTS, 'input')}`);
      return inputs;
    } catch (error) {
      const { data } = record;
      const start = data.subarray(0, 4096).toString(isGzip(data) ? 'base64' : 'utf8');
      return new Unreadable(`The record cannot be read: ${messageOf(error).replace(/\.$/, '')}.`, start);
    }
  }

  /** The one input of each record for which that is quick to find. */
  readTogether(records: readonly SourceRecord[]): (object | undefined)[] {
    const { rowsAt, typedJson } = this.rules.read ?? {};
    const objects = isWrapped(rowsAt) || typedJson ? [] : parseTogether(records);
    return objects.some(isLogsMessage) ? [] : objects;
  }

  private inputsIn({ data, row }: SourceRecord, parseJson: JsonParser): unknown[] | Unreadable {
    const own = unreadableFrom(data) ?? remainderInputs(data, parseJson);
    if (own) return own;
    if (data.length > LARGEST_RECORD) {
      throw new Error(`it has ${count(data.length, 'byte')}, and a stream takes about 1 MB in one record`);
    }
    if (row && parseJson === parseExact) return [row];
    const bytes = isGzip(data) ? expand(data) : data;
    const decoded = bytes.toString();
    const isGarbled = decoded.includes(REPLACEMENT) && !isUtf8(bytes);
    if (isGarbled) assertText(bytes);
    // JSON between systems is always UTF-8, as that of `producer` and of a file's rows is.
    const declared = this.rules.read?.encoding;
    const mayBeOther = (declared && formatOf(decoded) !== 'json') || decoded[0] === REPLACEMENT;
    const encoding = mayBeOther ? encodingOf(bytes, declared) : 'utf-8';
    if (encoding !== 'utf-8') {
      const decoder = new TextDecoder(encoding, { fatal: true });
      // Without `stream`, Node 20 takes windows-1252 for Latin-1.
      return this.parse(decoder.decode(bytes, { stream: true }) + decoder.decode(), parseJson);
    }
    const inputs = this.parse(decoded[0] === '\ufeff' ? decoded.slice(1) : decoded, parseJson);
    return isGarbled ? inputs.map(unlessGarbled) : inputs;
  }

  private jsonRows(text: string, parseJson: JsonParser): unknown[] {
    const { rowsAt, typedJson } = this.rules.read ?? {};
    const inputs = jsonInputs(isWrapped(rowsAt) ? unwrap(Buffer.from(text), rowsAt).toString() : text, parseJson);
    return typedJson ? inputs.map(untagged) : inputs;
  }

  private parse(text: string, parseJson: JsonParser): unknown[] {
    switch (formatOf(text)) {
      case 'json':
        return this.jsonRows(text, parseJson);
      case 'xml':
        return xmlInputs(text, xmlRules(this.rules, !this.converter));
      case 'csv':
        return this.csv.read(text);
    }
  }
}

function expand(data: Buffer): Buffer {
  try {
    return gunzipSync(data, { maxOutputLength: LARGEST_EXPANSION });
  } catch (error) {
    const isTooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
    const cause = isTooLarge ? `expands past ${LARGEST_EXPANSION / 2 ** 20} MiB` : `is damaged (${messageOf(error)})`;
    throw new Error(`its gzip ${cause}`, { cause: error });
  }
}
