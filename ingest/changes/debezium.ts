import { isRecord } from '../../model/core/rules';
import {
  objectAt,
  choiceAt,
  sortable,
  timeOfMicroseconds,
  TRUNCATED,
  wholeNumberAt,
  type Change,
  type Declared,
  type Decoder,
  type Fields,
  type ImageFinder,
} from './change';
import { decodeValue, isPlaceholder, type Schema } from './debezium-values';

const OPERATIONS = { c: 'insert', r: 'insert', u: 'update', d: 'delete', t: 'truncate', m: 'message' } as const;

/** Gives numbers to compare in turn. A row of a snapshot comes before the changes that are logged at its position. */
type Position = (source: Fields, isSnapshot: boolean) => bigint[];

/**
 * A transaction that is open during a snapshot has logged its changes before the snapshot's position, but is not in the
 * snapshot. So a change also counts as later than the commit before its own, which `sequence` starts with.
 */
const postgresql: Position = ({ lsn, sequence }, isSnapshot) => {
  // A row of an incremental snapshot may have no position.
  const own = wholeNumberAt(lsn ?? (isSnapshot ? 0 : undefined), 'source.lsn');
  const committed = BigInt(/^\[\s*"?(\d{1,20})/.exec(String(sequence))?.[1] ?? 0);
  return [committed > own ? committed : own, isSnapshot ? 0n : own];
};

const binlog: Position = ({ file, pos, row }, isSnapshot) => [
  // A row of a snapshot may have no position.
  isSnapshot && file === '' ? 0n : wholeNumberAt(String(file).split('.').at(-1), 'The number of source.file'),
  wholeNumberAt(pos, 'source.pos'),
  isSnapshot ? 0n : wholeNumberAt(row ?? 0, 'source.row') + 1n,
];

const POSITIONS = { postgresql, mysql: binlog, mariadb: binlog };

function schemasOf(envelope: unknown, image: string): Map<string | undefined, Schema> {
  const fieldsOf = (schema: unknown): Schema[] =>
    isRecord(schema) && Array.isArray(schema.fields) ? schema.fields : [];
  const fields = fieldsOf(fieldsOf(envelope).find(({ field }) => field === image));
  return new Map(fields.map((schema) => [schema.field, schema]));
}

/** With REPLICA IDENTITY FULL, the old row has the value that the new one leaves out. */
const filledIn = (sent: unknown, old: unknown): unknown => (isPlaceholder(sent) ? (old ?? sent) : sent);

function decodeImage(
  payload: Fields,
  image: 'before' | 'after',
  envelope: unknown,
  { columnOf, options }: Declared,
): Pick<Change, 'fields' | 'unchanged'> {
  const schemas = schemasOf(envelope, image);
  const before = isRecord(payload.before) ? payload.before : {};
  const unchanged: string[] = [];
  const entries = Object.entries(objectAt(payload[image], `row in "${image}"`)).map(([path, sent]) => {
    const column = columnOf(path);
    if (!column) return [path, sent];
    const value = filledIn(sent, before[path]);
    if (!isPlaceholder(value))
      return [path, decodeValue(value, { path, type: column.type, schema: schemas.get(path), options })];
    unchanged.push(column.name);
    return [path, null];
  });
  return { fields: Object.fromEntries(entries) as Fields, unchanged };
}

export const debeziumBefore: ImageFinder = (record, { options }) => {
  const payload = 'payload' in record ? record.payload : record;
  if (!isRecord(payload) || payload.op === 'd') return undefined;
  const { before, after } = payload;
  if (!isRecord(before) || !isRecord(after)) return undefined;
  return {
    fields: before,
    next: after,
    decode: (path, { type }) =>
      decodeValue(before[path], { path, type, schema: schemasOf(record.schema, 'before').get(path), options }),
    without() {
      const whole = Object.entries(after).map(([path, sent]) => [path, filledIn(sent, before[path])]);
      const rest = { ...payload, before: null, after: Object.fromEntries(whole) as Fields };
      return payload === record ? rest : { ...record, payload: rest };
    },
  };
};

/** Debezium's JSON, with or without the envelope that holds its schema. */
export const debezium: Decoder = (record, declared) => {
  const { schema, payload: content } =
    isRecord(record) && 'payload' in record ? record : { schema: undefined, payload: record };
  // A tombstone repeats the delete before it.
  if (content === null) return [];
  const payload = objectAt(content, 'Debezium change');
  const op = choiceAt(OPERATIONS, payload.op, 'op');
  if (op === 'message') return [];
  if (op === 'truncate') throw new Error(TRUNCATED);
  const source = objectAt(payload.source, '"source"');
  const position = choiceAt(POSITIONS, source.connector, 'source.connector')(source, payload.op === 'r');
  const microseconds = source.ts_us
    ? wholeNumberAt(source.ts_us, 'source.ts_us')
    : wholeNumberAt(source.ts_ms || payload.ts_ms, 'source.ts_ms') * 1000n;
  return [
    {
      op,
      order: position.map((part) => sortable(part)).join('-'),
      time: timeOfMicroseconds(microseconds, "The change's time"),
      ...decodeImage(payload, op === 'delete' ? 'before' : 'after', schema, declared),
    },
  ];
};
