import { isJson, type ColumnType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { isRecord } from '../../model/core/rules';
import { show } from '../../model/core/text';
import type { ChangeOp, ChangesOptions } from '../../model/streams/changes';
import { tryParse } from '../values/json';

export type Fields = Readonly<Record<string, unknown>>;

/** One change of one row of a database table. */
export interface Change {
  readonly op: ChangeOp;
  /** Compares as text. It is stored, so what a record gives must stay the same in every release. */
  readonly order: string;
  /** In UTC, as ISO text. */
  readonly time: string;
  /** The row after the change, or for a delete what is known of it before. */
  readonly fields: Fields;
  /** The names of declared columns whose values the record leaves out because they did not change. */
  readonly unchanged?: readonly string[];
}

export interface Declared {
  readonly options: ChangesOptions;
  /** The column that a field of the source table lands in. */
  columnOf(field: string): Column | undefined;
}

/** Gives the changes in one record, or none for a record that is no change. It throws the reason to reject the record. */
export type Decoder = (record: unknown, declared: Declared) => Change[];

/** The row before an update, which a record may hold beside the new one. */
export interface EarlierImage {
  /** Its fields as they were sent. */
  readonly fields: Fields;
  /** Those of the new row. */
  readonly next: Fields;
  /** One of its own as a row would hold it. It may throw. */
  decode(field: string, column: Column): unknown;
  /** The record without it, which gives the same changes. Undefined, if none would. */
  without(): unknown;
}

/** It never throws, so that a record which is rejected can lose its earlier image too. */
export type ImageFinder = (record: Fields, declared: Declared) => EarlierImage | undefined;

/** The JSON parser gives a `Number` object for a number that a double cannot hold, and its text has every digit. */
export const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof Number;

/** @param what completes "The record has no …". */
export function objectAt(value: unknown, what: string): Fields {
  if (isRecord(value) && !isNumber(value)) return value;
  throw new Error(`The record has no ${what}.`);
}

export function wholeNumberAt(value: unknown, path: string): bigint {
  if ((isNumber(value) || typeof value === 'string') && /^-?\d{1,40}$/.test(String(value)))
    return BigInt(String(value));
  throw new Error(`${path} is ${value === undefined ? 'missing' : show(value)}, but it must be a whole number.`);
}

/** Looks up a word of the record, such as its operation, among those that the decoder knows. */
export function choiceAt<T>(choices: Readonly<Record<string, T>>, word: unknown, path: string): T {
  if (typeof word === 'string' && Object.hasOwn(choices, word)) return choices[word] as T;
  throw new Error(
    `${path} is ${word === undefined ? 'missing' : show(word)}, but it must be one of ${Object.keys(choices).join(', ')}.`,
  );
}

/** A relational database sends the value of a JSON column as its text. */
export function parsedIfJson(value: unknown, type?: ColumnType): unknown {
  const parsed = type && isJson(type) && typeof value === 'string' ? tryParse(value) : undefined;
  return parsed === undefined ? value : parsed;
}

/** A number that sorts as text. Twenty digits hold any 64-bit position in a log. */
export const sortable = (position: bigint, digits = 20): string => String(position).padStart(digits, '0');

export function timeOfMicroseconds(microseconds: bigint, path: string): string {
  const rest = ((microseconds % 1000n) + 1000n) % 1000n;
  const time = new Date(Number((microseconds - rest) / 1000n)).toJSON() as string | null;
  if (!time || !/^\d{4}-/.test(time)) throw new Error(`${path} is outside the years 0 to 9999.`);
  return `${time.slice(0, -1)}${sortable(rest, 3)}Z`;
}

export const TRUNCATED =
  'The source table was emptied, and the record does not say which rows it had. Tables made from this stream still show them.';
