import { isScalar, type ColumnType } from '../../model/core/column-types';
import { cause } from '../../model/files/read-causes';
import { MOST_FILE_COLUMNS, MOST_ROWS_ABOVE_HEADER } from '../../model/files/read-limits';
import type { NameMatcher } from '../values/column-names';
import { caselessName, type Named } from '../values/column-names';
import { excerpt, FileFault } from '../values/refusal';
import { kindOf } from '../values/signs';
import { startsWithMisfit } from './footer';
import { fitsItsColumns, isProvenHeader, isTyped, looksLikeData, looksLikeNames, valuesAt } from './headerless';
import { isTotalsRow } from './line-roles';
import { extentOf, isBelowGap, isBlank, type NumberedRow, type RawRow } from './rows';

export type KnownColumn = Named & { readonly type?: ColumnType };

const isComment = ({ text }: RawRow): boolean => /^#(?:[ #]|$)|^sep=.$/i.test(text);

const startOf = ({ fields: [first = '', second = ''] }: RawRow): string => `${first.trim()}\n${second.trim()}`;

/**
 * The rows below a header that can show what its columns hold. So they are not the header or its titles again, nor the
 * totals and notes at the end.
 */
export function bodyBelow(rows: readonly NumberedRow[], position: number): NumberedRow[] {
  const opening = new Set(rows.slice(0, position + 1).map(startOf));
  const body = rows.slice(position + 1).filter((row) => !isTotalsRow(row) && !opening.has(startOf(row)));
  const end = body.findLastIndex((row) => extentOf(row) > 1) + 1;
  return end > 0 ? body.slice(0, end) : body;
}

/** Whether a column of this type holds numbers or times. */
export const isTypedColumn = (type?: ColumnType): boolean =>
  type !== undefined && isScalar(type) && type.kind !== 'string' && type.kind !== 'boolean';

/** Whether the first column cannot hold words: by its declared type, or without one by its values. */
export const startsTyped = (body: readonly RawRow[], type?: ColumnType): boolean =>
  type ? isTypedColumn(type) : isTyped(valuesAt(body, 0));

/** Whether a line above the header cannot be a row: it has too few fields, or words where the first column has none. */
const isTitle = (row: RawRow, header: RawRow, isFirstTyped: boolean): boolean =>
  isComment(row) || extentOf(row) < extentOf(header) || startsWithMisfit(row, isFirstTyped);

/** How many different columns a row names. */
export function namedIn({ fields }: { readonly fields: readonly string[] }, names: NameMatcher): number {
  const named = fields.filter(
    (field, position) => position < MOST_FILE_COLUMNS && !isBlank(field) && names.find(field) >= 0,
  );
  return named.length < 2 ? named.length : new Set(named.map((field) => names.find(field))).size;
}

/** The first row that names two columns. Failing that, the first that names one and is not a row of values. */
export function namedHeader(rows: readonly NumberedRow[], names: NameMatcher): number {
  const first = rows.slice(0, MOST_ROWS_ABOVE_HEADER + 1);
  const namesOne = (row: RawRow, position: number): boolean =>
    namedIn(row, names) === 1 && !looksLikeData(row, bodyBelow(rows, position));
  const tests = [
    (row: RawRow) => namedIn(row, names) > 1,
    (row: RawRow, position: number) => extentOf(row) > 1 && namesOne(row, position),
    namesOne,
  ];
  return tests.reduce((found, test) => (found < 0 ? first.findIndex(test) : found), -1);
}

/** The first row with several fields, if the lines above it can be titles: fewer than the rows below, and narrower. */
function belowTitles(rows: readonly NumberedRow[]): number {
  const comments = rows.findIndex((row) => !isComment(row));
  // One comment may be the header itself, as in `# id,name`.
  const start = comments > 1 || /^sep=/i.test(rows[0]?.text ?? '') ? Math.max(comments, 0) : 0;
  const wide = rows.findIndex((row, position) => position >= start && extentOf(row) > 1);
  const header = wide <= MOST_ROWS_ABOVE_HEADER ? rows[wide] : undefined;
  if (!header) return start;
  const body = bodyBelow(rows, wide);
  const isProven = isProvenHeader(header, body);
  // Decimal commas cut one column of numbers in two.
  const isOneColumn = [header, ...body].every(({ text }) => kindOf(text.trim()) === 'number');
  if (wide > start && isOneColumn && !isProven) return start;
  const isTable = wide - start <= body.length && body.every(({ fields }) => fields.length > 1);
  return isTable || isProven || (rows[start] as RawRow).fields.length > 1 ? wide : start;
}

/**
 * The header where no columns are declared. A line of several fields above it counts as a title only if the header
 * proves itself, by a name above numbers or times, and a blank line or the title's narrowness parts the two.
 */
export function unnamedHeader(rows: readonly NumberedRow[]): number {
  const first = belowTitles(rows);
  const below = rows.slice(0, MOST_ROWS_ABOVE_HEADER + 1).findIndex((row, position) => {
    if (position <= first) return false;
    const above = rows.slice(first, position);
    const isSetOff = isBelowGap(row, above.at(-1));
    if (!isSetOff && above.length > 1) return false;
    const body = bodyBelow(rows, position);
    // A line that is as wide as the table can be told from its rows only if no column holds words.
    const isAllTyped =
      isSetOff &&
      body[0] !== undefined &&
      !isBelowGap(body[0], row) &&
      row.fields.slice(0, extentOf(row)).every((_name, index) => isTyped(valuesAt(body, index)));
    const names = new Set(row.fields.map(caselessName).filter(Boolean));
    const isPreamble = (line: RawRow): boolean =>
      (isSetOff ? isTitle(line, row, isAllTyped) : line.fields.length < extentOf(row) || isComment(line)) &&
      kindOf((line.fields[0] ?? '').trim()) === 'text' &&
      line.fields.filter((field) => names.has(caselessName(field))).length < 2;
    const fitsBelow = (body[0]?.fields.length ?? 0) >= extentOf(row);
    return above.every(isPreamble) && fitsBelow && isProvenHeader(row, body);
  });
  return Math.max(first, below);
}

const doubt = ({ line, text }: NumberedRow, reason: string): FileFault =>
  new FileFault({ line, value: excerpt(text), cause: reason });

/** Refuses a line above the header that could be a row. In a table of one column, a blank line must set it off. */
export function assertTitles(above: readonly NumberedRow[], header: NumberedRow, isFirstTyped: boolean): void {
  const isSetOff = extentOf(header) === 1 && isBelowGap(header, above.at(-1));
  const row = above.find((each) => !isTitle(each, header, isFirstTyped) && !(isSetOff && extentOf(each) === 1));
  if (row) throw doubt(row, cause('aboveHeader', header.line));
}

const twoHeaders = (upper: NumberedRow, lower: NumberedRow, why: string): FileFault =>
  doubt(lower, `${why} Set read.headerLine to the line that holds the header, ${upper.line} or ${lower.line}.`);

/** A table of one column needs no quotes around a delimiter, so its header and first rows look like titles. */
export function assertNotOneColumn(
  above: readonly NumberedRow[],
  header: NumberedRow,
  body: readonly NumberedRow[],
): void {
  const top = above.findLast((row, index) => index === 0 || isBelowGap(row, above[index - 1]));
  if (!top || isBelowGap(header, above.at(-1)) || above.some((row) => row.fields.length > 1 || isComment(row))) return;
  if (!isProvenHeader(header, body))
    throw twoHeaders(top, header, `Line ${top.line} could be a title, or the header of a table with one column.`);
}

/** Without declared names, only the values below a header show that it is one, and the only one. */
export function assertHeader(header: NumberedRow, body: readonly NumberedRow[], above?: NumberedRow): void {
  if (looksLikeData(header, body) || fitsItsColumns(header, body)) {
    throw doubt(
      header,
      'The first row looks like values, not names. If the file has no header, set read.header to false. ' +
        'If this is its header, set read.header to true.',
    );
  }
  const [first, ...others] = body;
  if (first && looksLikeNames(first, others)) {
    const why = `The row has words above numbers or dates, as a header or a row of units does, but so has line ${header.line}.`;
    throw twoHeaders(header, first, `${why} Remove a row of units.`);
  }
  if (above?.fields.length === 2 && header.fields.length === 2 && !isComment(above) && !isBelowGap(header, above)) {
    const why = `Line ${above.line} could be a title, or a header whose second column has no name.`;
    if (!isProvenHeader(header, body)) throw twoHeaders(above, header, why);
  }
}
