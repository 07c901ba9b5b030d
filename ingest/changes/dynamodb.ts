import { isRecord } from '../../model/core/rules';
import { CHANGE_OPS } from '../../model/streams/changes';
import { ExactNumber, isJsonNumber } from '../values/json';
import {
  objectAt,
  choiceAt,
  sortable,
  timeOfMicroseconds,
  wholeNumberAt,
  type Decoder,
  type Fields,
  type ImageFinder,
} from './change';

const OPERATIONS = { INSERT: 'insert', MODIFY: 'update', REMOVE: 'delete' } as const;
const TIME = 'dynamodb.ApproximateCreationDateTime';
/** The longest sequence number that DynamoDB Streams gives. */
const SEQUENCE_DIGITS = 40;

/** DynamoDB's numbers have up to 38 digits. They are read as the same digits would be in plain JSON. */
function numberOf(digits: unknown): unknown {
  if (typeof digits !== 'string' || !isJsonNumber(digits)) return digits;
  const value = Number(digits);
  return String(value) === digits && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : new ExactNumber(digits);
}

function listOf(items: unknown, path: string): unknown[] {
  if (Array.isArray(items)) return items;
  throw new Error(`${path} is marked as a list or a set, but it is not an array.`);
}

const asItIs = (content: unknown): unknown => content;

const ATTRIBUTES: Record<string, (content: unknown, path: string) => unknown> = {
  S: asItIs,
  B: asItIs,
  BOOL: asItIs,
  N: numberOf,
  NULL: () => null,
  SS: listOf,
  BS: listOf,
  NS: (items, path) => listOf(items, path).map(numberOf),
  L: (items, path) => listOf(items, path).map((item) => plainValue(item, path)),
  M: (fields, path) => plainFields(objectAt(fields, `map in ${path}`), `${path}.`),
};

function plainValue(attribute: unknown, path: string): unknown {
  const [[type, content] = []] = Object.entries(objectAt(attribute, `typed value for ${path}`));
  return choiceAt(ATTRIBUTES, type, `The type of ${path}`)(content, path);
}

/** An item's attributes without their type tags. */
export function plainFields(fields: Fields, parent = ''): Fields {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, plainValue(value, parent + name)]));
}

/** DynamoDB Streams counts seconds, and Kinesis milliseconds or microseconds. Any time since 1974 shows which by its size. */
function microsecondsOf(time: unknown): bigint {
  const amount = wholeNumberAt(time, TIME);
  if (amount < 10n ** 11n) return amount * 1_000_000n;
  return amount < 10n ** 14n ? amount * 1000n : amount;
}

export const dynamodbOldImage: ImageFinder = (record) => {
  const { eventName, dynamodb: change } = record;
  if (!isRecord(change) || eventName === 'REMOVE') return undefined;
  const { OldImage, NewImage } = change;
  if (!isRecord(OldImage) || !isRecord(NewImage)) return undefined;
  return {
    fields: OldImage,
    next: NewImage,
    decode: (name) => plainValue(OldImage[name], name),
    without: () => ({ ...record, dynamodb: { ...change, OldImage: undefined } }),
  };
};

/** What a DynamoDB table writes to Kinesis, or a record of DynamoDB Streams that something has passed on. */
export const dynamodb: Decoder = (input) => {
  const record = objectAt(input, 'DynamoDB change');
  const op = choiceAt(OPERATIONS, record.eventName, 'eventName');
  const {
    ApproximateCreationDateTime,
    SequenceNumber = 0,
    Keys,
    NewImage,
    OldImage,
  } = objectAt(record.dynamodb, '"dynamodb"');
  const image =
    op === 'delete'
      ? objectAt(OldImage ?? Keys, 'Keys')
      : objectAt(NewImage, "NewImage. Have the table's stream include new images");
  const microseconds = microsecondsOf(ApproximateCreationDateTime);
  const sequence = sortable(wholeNumberAt(SequenceNumber, 'dynamodb.SequenceNumber'), SEQUENCE_DIGITS);
  // Records on Kinesis have no sequence number. At one instant, an insert comes first and a delete last.
  const order = `${sortable(microseconds)}-${sequence}-${CHANGE_OPS.indexOf(op)}`;
  return [{ op, order, time: timeOfMicroseconds(microseconds, TIME), fields: plainFields(image) }];
};
