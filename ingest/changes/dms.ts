import { isRecord } from '../../model/core/rules';
import { show } from '../../model/core/text';
import {
  isNumber,
  objectAt,
  choiceAt,
  sortable,
  TRUNCATED,
  parsedIfJson,
  wholeNumberAt,
  type Change,
  type Declared,
  type Decoder,
  type Fields,
  type ImageFinder,
} from './change';

const OPERATIONS = { load: 'insert', insert: 'insert', update: 'update', delete: 'delete' } as const;

/** The column that a task's transformation rule can fill with `$AR_H_CHANGE_SEQ`. */
const SEQUENCE = 'change_seq';
const BEFORE = 'before-image';

/** `20240301100000123456`, which starts as DMS's change sequence does. */
function timeDigits(time: unknown, path: string): string {
  const [, seconds, fraction = ''] = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,6}))?Z$/.exec(String(time)) ?? [];
  if (!seconds)
    throw new Error(`${path} is ${time === undefined ? 'missing' : show(time)}, but it must be a time in UTC.`);
  return seconds.replace(/\D/g, '') + fraction.padEnd(6, '0');
}

/** A full load has no place in the log, and every change that DMS sends for the table is at least as new. */
function orderOf(metadata: Fields, sequence: unknown): string {
  const sent = timeDigits(metadata.timestamp, 'metadata.timestamp');
  if (metadata.operation === 'load') return `0-${sent}`;
  if (sequence) return `1-${sortable(wholeNumberAt(sequence, SEQUENCE), 35)}`;
  const committed = timeDigits(metadata['commit-timestamp'] ?? metadata.timestamp, 'metadata.commit-timestamp');
  const place = wholeNumberAt(metadata['transaction-record-id'] ?? 0, 'metadata.transaction-record-id');
  return `1-${committed}-${sent}-${sortable(place)}`;
}

/** DMS writes an integer of more than 16 digits with an exponent, and two keys could then become one. */
function assertExact(fields: Fields, { columnOf }: Declared): void {
  for (const [name, value] of Object.entries(fields)) {
    if (!isNumber(value) || Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER) continue;
    const hasEveryDigit = typeof value !== 'number' && /^-?\d+$/.test(String(value));
    if (hasEveryDigit || columnOf(name)?.type.kind !== 'bigint') continue;
    throw new Error(
      `${name} is ${String(value)}, which may have lost digits. Have the DMS task send the column as a string.`,
    );
  }
}

function fieldsOf(image: Fields, { columnOf }: Declared): Fields {
  const kept = Object.entries(image).filter(([name]) => name !== SEQUENCE || columnOf(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, parsedIfJson(value, columnOf(name)?.type)]));
}

/** Whether an update has changed a required column, so that the row under the old key is to be deleted. */
const changesKey = (before: Fields, after: Fields, { columnOf }: Declared): boolean =>
  Object.keys(before).some((name) => columnOf(name)?.required && String(before[name]) !== String(after[name]));

/** The new row may be someone else's, so it gives only those parts of the key that the image leaves out. */
function underOldKey(before: Fields, after: Fields, declared: Declared): Fields {
  const key = Object.entries(after).filter(([name]) => declared.columnOf(name)?.required);
  return { ...Object.fromEntries(key), ...fieldsOf(before, declared) };
}

export const dmsBeforeImage: ImageFinder = (record, declared) => {
  const { [BEFORE]: before, data } = record;
  if (!isRecord(before) || !isRecord(data)) return undefined;
  return {
    fields: before,
    next: data,
    decode: (name) => before[name],
    // Where the key has changed, the image is the row of a delete, and is judged as one.
    without: () => (changesKey(before, data, declared) ? undefined : { ...record, [BEFORE]: undefined }),
  };
};

/** What AWS DMS writes to Kinesis, in either of its JSON formats. */
export const dms: Decoder = (input, declared) => {
  const record = objectAt(input, 'DMS change');
  const metadata = objectAt(record.metadata, '"metadata", which every DMS record has');
  if (metadata['record-type'] === 'control') {
    // A task also announces that it drops a table when it starts a full load. No row is lost by that.
    if (metadata.operation === 'truncate-table') throw new Error(TRUNCATED);
    return [];
  }
  const op = choiceAt(OPERATIONS, metadata.operation, 'metadata.operation');
  const data = objectAt(record.data, 'row in "data"');
  const fields = fieldsOf(data, declared);
  const order = orderOf(metadata, data[SEQUENCE]);
  const time = String(metadata['commit-timestamp'] ?? metadata.timestamp);
  const before = record[BEFORE];
  // The delete sorts first, so it is harmless where the changed column is no part of the key.
  const changes: Change[] = [{ op, order: `${order}-1`, time, fields }];
  if (op === 'update' && isRecord(before) && changesKey(before, data, declared))
    changes.push({ op: 'delete', order: `${order}-0`, time, fields: underOldKey(before, fields, declared) });
  for (const change of changes) assertExact(change.fields, declared);
  return changes;
};
