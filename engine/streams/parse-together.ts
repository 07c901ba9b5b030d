import { isAscii } from 'node:buffer';
import { randomInt } from 'node:crypto';
import { parseExact, tryParse } from '../../ingest/values/json';
import { PackedRecord } from './kept';
import type { SourceRecord } from './records';

/** Few, because one record that is broken or not ASCII sends its neighbours back to being parsed alone. */
const RECORDS_TOGETHER = 20;
const LONGEST_TEXT = 2 ** 14;

/** Stands between the records. No producer knows it, so none can make two records pass for one. */
const MARKER = randomInt(2 ** 29, 2 ** 30);
const BETWEEN = `,${MARKER},`;

/** Undefined: not each of them is one JSON object on one line. */
function objectsOf(records: readonly SourceRecord[]): object[] | undefined {
  const bytes = PackedRecord.objectLines(records);
  if (!bytes || bytes.length > LONGEST_TEXT || !isAscii(bytes)) return undefined;
  const joined = bytes.toString('latin1').replaceAll('\n', BETWEEN);
  if (joined.length !== bytes.length + records.length * (BETWEEN.length - 1)) return undefined;
  const values = tryParse(`[${joined}0]`, parseExact) as unknown[] | undefined;
  if (values?.length !== 2 * records.length + 1) return undefined;
  const objects: object[] = [];
  for (let at = 0; at < values.length - 1; at += 2) {
    if (values[at + 1] !== MARKER) return undefined;
    objects.push(values[at] as object);
  }
  return objects;
}

/** Parses stored records several in one call, which takes half as long for short ones. It leaves some undefined. */
export function parseTogether(records: readonly SourceRecord[]): (object | undefined)[] {
  const parsed = new Array<object | undefined>(records.length);
  for (let first = 0; first < records.length; first += RECORDS_TOGETHER)
    objectsOf(records.slice(first, first + RECORDS_TOGETHER))?.forEach((object, at) => (parsed[first + at] = object));
  return parsed;
}
