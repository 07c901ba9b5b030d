import { CONTROL_MESSAGE, Skipped, Unreadable } from '../../ingest/records/unreadable';
import { parseExact, stringifyExact, tryParse, type JsonParser } from '../../ingest/values/json';
import { groupBy } from '../../model/core/lists';
import { EMPTY_ENVELOPE, envelopeOf, isEnvelope } from './envelope';
import { excerptOf, hasMark, markOf } from './input';
import { inputOf, rowsByRecord, type ErasedRow, type SourceRecord, type Verdict } from './records';

const MARK = markOf('remainder');

/** Stands for an erased input. It holds the rows that the input gave of other people, each with its number. */
export class ErasedInput {
  constructor(readonly rows: readonly (readonly [number: number, row: unknown])[]) {}
}

/** Each line of a remainder is a letter and then JSON. */
const READERS: Readonly<Record<string, (value: never) => unknown>> = {
  i: (input) => input,
  e: (rows) => new ErasedInput(rows),
  u: ([reason, text, fields]: [string, string, unknown]) => new Unreadable(reason, text, fields),
  s: ([reason, text]: [string, string]) => new Skipped(reason, text),
};

function lineOf(input: unknown): string {
  if (input === CONTROL_MESSAGE) return 'e[]';
  if (input instanceof ErasedInput) return `e${stringifyExact(input.rows)}`;
  if (input instanceof Unreadable)
    return `${input instanceof Skipped ? 's' : 'u'}${JSON.stringify([input.reason, input.text, input.fields])}`;
  return `i${stringifyExact(input) ?? JSON.stringify(input)}`;
}

/** The inputs of what an erasure has left of a record. Undefined for any other record. */
export function remainderInputs(data: Buffer, parse: JsonParser): unknown[] | undefined {
  if (!hasMark(data, MARK)) return undefined;
  const lines = data.toString('utf8', MARK.length).split('\n');
  return lines.map((line) => (READERS[line[0] as string] as (value: unknown) => unknown)(parse(line.slice(1))));
}

/**
 * A record without some of its inputs, whatever its format was. The others keep their places, and so their rows keep
 * their ids.
 * @param erased the ids of the inputs and rows that go.
 * @param verdict the record's, from which other people's rows of an erased input are taken.
 */
function remainderOf(
  { id }: SourceRecord,
  inputs: readonly unknown[],
  erased: ReadonlySet<string>,
  verdict: Pick<Verdict, 'rows' | 'rejections' | 'rejectedRows' | 'trimmed'>,
): Buffer {
  const rejected = verdict.rejections.map((line) => ({
    id: line.id,
    json: stringifyExact(verdict.rejectedRows?.get(line.id)) ?? line.input,
  }));
  const rows = [...verdict.rows, ...rejected];
  const byInput = groupBy(
    rows.filter((row) => !erased.has(row.id)),
    inputOf,
  );
  const touched = new Set([...erased].map((each) => inputOf({ id: each }) ?? each));
  const trimmed = new Map(verdict.trimmed?.map((each) => [each.id, each.input]));
  const left = inputs.map((input, position) => {
    const own = `${id}-${position}`;
    if (!touched.has(own)) return trimmed.get(own) ?? input;
    const others = erased.has(own) ? [] : (byInput.get(own) ?? []);
    return new ErasedInput(others.map((row) => [Number(row.id.slice(own.length + 1)), withoutId(row.json)]));
  });
  if (left.every((input) => input instanceof ErasedInput && input.rows.length === 0)) return EMPTY_ENVELOPE;
  return Buffer.concat([MARK, Buffer.from(left.map(lineOf).join('\n'))]);
}

/**
 * Records as they may be stored: without what erased people's rows came from. The others are the same objects.
 * @param erased rows, inputs or whole records.
 */
export function redact(
  reader: { inputsOf(record: SourceRecord): unknown[] | Unreadable },
  records: readonly SourceRecord[],
  verdict: Verdict,
  erased: readonly ErasedRow[] = verdict.erased,
): readonly SourceRecord[] {
  const { trimmed = [] } = verdict;
  if (erased.length + trimmed.length === 0) return records;
  const bySource = ({ source }: ErasedRow): string => source;
  const [rows, rejections] = [rowsByRecord(verdict), groupBy(verdict.rejections, bySource)];
  const [erasedIn, trimmedIn] = [groupBy(erased, bySource), groupBy(trimmed, bySource)];
  return records.map((record, index) => {
    const { id, arrivedAt } = record;
    if (!erasedIn.has(id) && !trimmedIn.has(id)) return record;
    const ids = new Set(erasedIn.get(id)?.map((row) => row.id));
    if (isEnvelope(record.data))
      return { id, arrivedAt, data: envelopeOf([record.data], (line, row = `${id}-${line}`) => !ids.has(row)) };
    const inputs = reader.inputsOf(record);
    if (inputs instanceof Unreadable || ids.has(id)) return { id, arrivedAt, data: EMPTY_ENVELOPE };
    const own = {
      ...verdict,
      rows: rows[index] ?? [],
      rejections: rejections.get(id) ?? [],
      trimmed: trimmedIn.get(id),
    };
    return { id, arrivedAt, data: remainderOf(record, inputs, ids, own) };
  });
}

/** A rejected row that JSON cannot hold is known only by its excerpt, which is then rejected again as text. */
const withoutId = (json: string): unknown =>
  tryParse(json.replace(/,"record_id":"[\w.-]+"\}$/, '}'), parseExact) ?? excerptOf(json);
