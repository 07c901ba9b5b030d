import { Skipped, Unreadable } from '../../ingest/records/unreadable';
import { tryParse } from '../../ingest/values/json';
import { show } from '../../model/core/text';

export { Unreadable };

const LONGEST_EXCERPT = 1000;
const LONGEST_KEPT = 300_000;

/** Starts a record of Lakewright's own. No text, in any Unicode encoding, and no gzip stream starts with this byte. */
export const markOf = (kind: string): Buffer => Buffer.from(`\xf5lakewright ${kind} 1\n`, 'latin1');

export const hasMark = (data: Buffer, mark: Buffer): boolean =>
  data[0] === mark[0] && data.subarray(0, mark.length).equals(mark);

const MARKS = { unreadable: markOf('unreadable'), skipped: markOf('skipped'), row: markOf('unreadable-row') };

/** A broken or skipped line of a file travels as a record too, so that it is stored and listed like any other. */
export function unreadableAsRecord(line: Unreadable): Buffer {
  const row = line.fields ? JSON.stringify([line.reason, line.text, line.fields]) : '';
  if (row && row.length <= LONGEST_KEPT) return Buffer.concat([MARKS.row, Buffer.from(row)]);
  const content = `${line.reason.replaceAll('\n', ' ')}\n${line.text.slice(0, LONGEST_KEPT)}`;
  return Buffer.concat([line instanceof Skipped ? MARKS.skipped : MARKS.unreadable, Buffer.from(content)]);
}

/** The line that `unreadableAsRecord` made this record of, if it did. */
export function unreadableFrom(data: Buffer): Unreadable | undefined {
  const row = hasMark(data, MARKS.row) && tryParse(data.toString('utf8', MARKS.row.length));
  if (Array.isArray(row)) return new Unreadable(String(row[0]), String(row[1]), row[2]);
  const mark = hasMark(data, MARKS.unreadable) ? MARKS.unreadable : hasMark(data, MARKS.skipped) && MARKS.skipped;
  if (!mark) return undefined;
  const [reason = '', ...lines] = data.toString('utf8', mark.length).split('\n');
  return new (mark === MARKS.skipped ? Skipped : Unreadable)(reason, lines.join('\n'));
}

export function excerptOf(input: unknown): string {
  const text = input instanceof Unreadable ? (input.fields ? asJson(input.fields) : input.text) : asJson(input);
  return text.length > LONGEST_EXCERPT ? `${text.slice(0, LONGEST_EXCERPT)}…` : text;
}

function asJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? show(value);
  } catch {
    return show(value);
  }
}
