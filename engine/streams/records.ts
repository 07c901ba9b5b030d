import type { PlainRow } from '../../ingest/records/plain-rows';
import { digestOf } from '../../model/core/digest';

/** What Kinesis takes. Only a local run can meet a larger record. */
export const LARGEST_RECORD = 2 ** 20;
/** What decoding puts in place of bytes that are not UTF-8. */
export const REPLACEMENT = '\ufffd';
const OPEN_OBJECT = '{'.charCodeAt(0);

/** One record as a producer put it. It may hold many inputs, and a transform may make many rows of each. */
export interface SourceRecord {
  /** Letters, digits and dots. The same on every retry, replay and rebuild. */
  readonly id: string;
  /** Epoch milliseconds. */
  readonly arrivedAt: number;
  readonly data: Buffer;
  /** The row of a file that `data` is the JSON of, which then need not be parsed. */
  readonly row?: object;
  /** `data` as text, where that is plain JSON and cheaper to get. */
  readonly json?: string;
  /** Where a local run has found that the record's row needs no conversion. */
  readonly plain?: PlainRow;
}

/** The text of a record within a larger buffer, if it starts like a JSON object and needs no other look at its bytes. */
export function jsonText(bytes: Buffer, start: number, end: number): string | undefined {
  if (bytes[start] !== OPEN_OBJECT || end === start || end - start > LARGEST_RECORD) return undefined;
  const text = bytes.toString(undefined, start, end);
  return text.includes(REPLACEMENT) ? undefined : text;
}

export interface ValidRow {
  /** Its `record_id`: `<record>-<input>-<row>`. */
  readonly id: string;
  readonly arrivedAt: number;
  readonly dt: string;
  /** One line with one form for each type, `record_id` included. */
  readonly json: string;
}

export interface Rejection {
  /** What was rejected: `<record>`, `<record>-<input>` or `<record>-<input>-<row>`. */
  readonly id: string;
  /** The id of the record that carried it. */
  readonly source: string;
  /** When that record arrived. */
  readonly arrivedAt: number;
  readonly reason: string;
  /** The start of what was rejected, for people to read. The kept source has all of it. */
  readonly input: string;
  /** For a transform's row: stands for those of the same input's rows that have landed. */
  readonly siblings?: string;
}

/** A row's JSON has its id, so this changes with the rows' order too. */
export const siblingsDigest = (rows: readonly ValidRow[]): string => digestOf(rows.map(({ json }) => json).join(), 16);

export const NO_SIBLINGS = siblingsDigest([]);

export type ErasedRow = Pick<Rejection, 'id' | 'source'>;

/** A change that stays, but without its earlier image, which is an erased person's. */
export interface TrimmedInput extends ErasedRow {
  readonly input: unknown;
}

export interface Verdict {
  readonly rows: ValidRow[];
  /** Where in `rows` each record's begin. */
  readonly firstRows: number[];
  readonly rejections: Rejection[];
  /** Title, note and totals lines of CSV. They raise no alarm, and are never replayed. */
  readonly skipped: Rejection[];
  /** Values such as `NA` that landed as null because their column is not text. */
  nullWords: number;
  /** Inputs of which the transform made no row, and CloudWatch Logs control messages. */
  dropped: number;
  /** The rows of erased people. They count as dropped. */
  readonly erased: ErasedRow[];
  readonly trimmed?: TrimmedInput[];
  /** Where anyone is erased: each rejected row whole, by its id, in case its input has to go. */
  readonly rejectedRows?: Map<string, unknown>;
  /** The rows of expired partitions, if there were any. They count as dropped. */
  readonly expired?: readonly ValidRow[];
  /** Keys that no column takes, each with the number of times that landed rows had it. */
  readonly undeclared: Map<string, number>;
}

export function rowsByRecord({ rows, firstRows }: Verdict): ValidRow[][] {
  return firstRows.map((first, index) => rows.slice(first, firstRows[index + 1]));
}

/** The ids under which a row, or the input or record that it came from, may have been rejected. */
export function lineageOf(id: string): string[] {
  return id.split('-').map((_part, index, parts) => parts.slice(0, index + 1).join('-'));
}

/** The id of the input that a row came from. Nothing, for the id of an input or a record. */
export function inputOf({ id }: { readonly id: string }): string | undefined {
  const [, input, row] = lineageOf(id);
  return row && input;
}
