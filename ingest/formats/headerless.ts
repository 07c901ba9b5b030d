import { sumOf } from '../../model/core/lists';
import { isNullLike } from '../values/problem';
import { kindOf } from '../values/signs';
import type { RawRow } from './rows';

const isYear = (text: string): boolean => /^(?:19|20)\d\d$/.test(text);

/** Years, or a count such as 1, 2, 3, are the names of a wide table's columns. */
const areNames = (cells: readonly string[]): boolean =>
  cells.every(isYear) || (cells.length > 2 && cells.every((cell, index) => cell === String(Number(cells[0]) + index)));

/** A cell of a first row and the values under it. Blanks and words for null show nothing, so they are left out. */
interface Stack {
  readonly cell: string;
  readonly values: readonly string[];
}

export const isValue = (text: string): boolean => text !== '' && !isNullLike(text);

function stacksOf(first: RawRow, body: readonly RawRow[]): Stack[] {
  return first.fields
    .map((field) => field.trim())
    .flatMap((cell, index) => {
      const values = valuesAt(body, index);
      return isValue(cell) && values.length > 0 ? [{ cell, values }] : [];
    });
}

/** What `classify` gives for every one of the values, if they agree. */
function shared<T>([first = '', ...others]: readonly string[], classify: (text: string) => T): T | undefined {
  const found = classify(first);
  return others.every((value) => classify(value) === found) ? found : undefined;
}

/** Whether the values are all numbers or all times. */
export function isTyped(values: readonly string[]): boolean {
  return kindOf(values[0] ?? '') !== 'text' && shared(values, kindOf) !== undefined;
}

/** The values of one field, without blanks and words for null. */
export const valuesAt = (rows: readonly RawRow[], index: number): string[] =>
  rows.map(({ fields }) => (fields[index] ?? '').trim()).filter(isValue);

const typedStacks = (first: RawRow, body: readonly RawRow[]): Stack[] =>
  stacksOf(first, body).filter(({ values }) => isTyped(values));

/**
 * Whether each column of numbers or times starts with one more of them, where its name should be. In a row that has
 * nothing below it, any number or time counts.
 */
export function looksLikeData(first: RawRow, body: readonly RawRow[]): boolean {
  const typed = typedStacks(first, body.length > 0 ? body : [first]);
  const isValueToo = ({ cell, values }: Stack): boolean => kindOf(cell) === kindOf(values[0] as string);
  return typed.every(isValueToo) && !areNames(typed.map(({ cell }) => cell));
}

/** Whether the row has a name above a column of numbers or times, which only a header has. */
export const isProvenHeader = (first: RawRow, body: readonly RawRow[]): boolean =>
  typedStacks(first, body).length > 0 && !looksLikeData(first, body);

/** Whether each column of numbers or times starts with a word, as under a second header or a row of units. */
export function looksLikeNames(first: RawRow, body: readonly RawRow[]): boolean {
  const typed = typedStacks(first, body);
  const areSigns = typed.length > 0 && first.fields.every((field) => /^\s*[\p{Sc}%]?\s*$/u.test(field));
  const isTelling = areSigns || sumOf(typed, ({ values }) => values.length) > 3;
  return isTelling && typed.every(({ cell }) => kindOf(cell) === 'text' && !/^[\d+-]/.test(cell));
}

const SHAPES = Object.entries({
  address: /^[^\s@]+@[^\s@]+$/,
  link: /^(?:[a-z]\w*:\/\/|www\.|\/\w|[a-z]:\\)/i,
  hash: /^[\da-f-]{16,}$/i,
  boolean: /^(?:true|false)$/i,
});

/** What a value has in common with others of its sort: `AB-123` and `CD-4` are both `AA-9`. Words have no shape. */
function shapeOf(text: string): string | undefined {
  const named = SHAPES.find(([, pattern]) => pattern.test(text));
  if (named) return named[0];
  if (!/\d|^[A-Z]{2,3}$/.test(text)) return undefined;
  return text
    .replace(/\d+(?:[.,]\d+)*/g, '9')
    .replace(/\p{Lu}/gu, 'A')
    .replace(/\p{Ll}/gu, 'a');
}

/** Whether two cells are as `col1` and `col2` are. */
const areNumbered = (cells: readonly string[]): boolean =>
  cells.some((cell, index) => /^\D+1$/.test(cell) && cells[index + 1] === `${cell.slice(0, -1)}2`);

/** Whether a cell is one more of the values under it. */
function fitsIn({ cell, values }: Stack, isInCapitals: boolean): boolean {
  if (kindOf(cell) !== 'text') return isYear(cell) && values.every(isYear);
  if (values.includes(cell)) return true;
  // A short name in capitals easily looks like a code.
  const isTelling = !/^[A-Z]+$/.test(cell) || (!isInCapitals && values.length > 2);
  const shape = shapeOf(cell);
  return isTelling && shape !== undefined && shape === shared(values, shapeOf);
}

const isWordAboveValues = ({ cell, values }: Stack): boolean =>
  kindOf(cell) === 'text' &&
  shapeOf(cell) === undefined &&
  (shared(values, shapeOf) !== undefined || values.every((value) => kindOf(value) !== 'text'));

/** Where numbers and times do not tell: whether some cell fits into its column, and none stands out as a name. */
export function fitsItsColumns(first: RawRow, body: readonly RawRow[]): boolean {
  const cells = first.fields.map((field) => field.trim()).filter(Boolean);
  if (areNumbered(cells)) return false;
  const stacks = stacksOf(first, body);
  const isInCapitals = !/\p{Ll}/u.test(first.text);
  return !stacks.some(isWordAboveValues) && stacks.some((stack) => fitsIn(stack, isInCapitals));
}
