import { isScalar, type ColumnType, type ScalarType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { literally } from '../values/problem';
import { keyOf, needsConverter } from '../values/convert';
import { timeFormatIn, type Notation } from '../values/notation';
import { JSON_NUMBER, JSON_TEXT, rulesOf } from '../values/scalars';
import { timePattern } from '../values/time-formats';
import type { Dialect } from './dialect';
import { inFileOrder } from './json-keys';
import type { LineRoles } from './line-roles';

/*
 * The fast path. Most rows hold only plain values, which DuckDB can cast as they stand, so one match of a whole row
 * stands in for converting its values one by one. The patterns of the values come from the table in values/scalars.ts.
 */

/** The decimal mark of plain rows. Between commas it can only be a point. */
export const plainMark = ({ delimiter }: Dialect, { decimalMark }: Notation): '.' | ',' =>
  decimalMark === ',' && delimiter !== ',' ? ',' : '.';

/** What the rows of one delimited file look like. */
export interface Table {
  /** The column of each field. */
  readonly columns: readonly (Column | undefined)[];
  readonly roles: LineRoles;
  readonly notation: Notation;
}

function plainDelimited(name: string, type: ScalarType, { roles, notation }: Table, eitherOrder?: boolean): string {
  const format = timeFormatIn(notation, name);
  const own = format && timePattern(format, notation, eitherOrder);
  const mark = notation.decimalMark === plainMark(roles.dialect, notation) ? notation.decimalMark : undefined;
  return (own ? `${own}|` : '') + rulesOf(type).plainText(type, mark);
}

/** A field on one line. DuckDB is told of no escapes, so a field that has one is not plain. */
export function anyField({ delimiter, escape }: Dialect): string {
  const special = `"\\r\\n${escape ? '\\\\' : ''}`;
  return `(?:[^${delimiter}${special}]*|"[^${special}]*(?:""[^${special}]*){0,200}")`;
}

/** Matches the fields of a column that need no conversion, in a row that is not plain as a whole. */
export function plainValue(column: Column, table: Table): RegExp | undefined {
  const { name, type } = column;
  if (!isScalar(type) || type.kind === 'string' || needsConverter(column) || table.notation.nullValues?.length)
    return undefined;
  return new RegExp(`^(?:${plainDelimited(name, type, table)})$`);
}

function plainField(column: Column | undefined, table: Table, eitherOrder?: boolean): string {
  const { delimiter } = table.roles.dialect;
  if (!column) return anyField(table.roles.dialect);
  const { name, type, required } = column;
  const { nullValues = [] } = table.notation;
  const nulls = [...nullValues.map(literally), ...(required ? [''] : [])];
  const guard = nulls.length > 0 ? `(?!"?(?:${nulls.join('|')})"?[${delimiter}\\r\\n])` : '';
  if (!isScalar(type) || needsConverter(column)) return guard;
  if (type.kind === 'string') return nullValues.join().includes('"') ? guard : guard + anyField(table.roles.dialect);
  const value = plainDelimited(name, type, table, eitherOrder);
  return `${guard}(?:${value}|"(?:${value})?"|)`;
}

/**
 * A pattern for each field of a row and what follows it, from patterns for the named fields.
 * @param typed how many of the first patterns match no free text.
 */
export function rowPatterns(fields: readonly string[], roles: LineRoles, typed = 0): string[] {
  const { delimiter, header, width, lineEnd } = roles.dialect;
  const separator = `[${delimiter}]`;
  const end = `${separator}{${width - header.length}}${lineEnd === '\n' ? '\\n' : '\\r\\n'}`;
  const guards = roles.dataGuard();
  // The guards take a quarter of a row's time, and a row whose first value is a number or a date passes them all.
  const figure = `${separator}{0,${typed - 1}}[0-9]`;
  const needsNoGuard = typed > 0 && !header.some((name) => /^[0-9]/.test(name));
  const start = needsNoGuard ? `(?:(?=${figure})|(?!${figure})${guards})` : guards;
  return fields.map(
    (field, index) => (index === 0 ? start : '') + field + (index === fields.length - 1 ? end : separator),
  );
}

/** @param eitherOrder also with dates that leave their order open, for a read that only looks for a date that shows it. */
export function plainDelimitedRow(table: Table, eitherOrder?: boolean): string[] {
  const { columns, roles } = table;
  if (roles.dialect.padded) return [];
  const fields = columns.map((column) => plainField(column, table, eitherOrder));
  const typed = [...columns, undefined].findIndex((column) => !column || column.type.kind === 'string');
  return rowPatterns(fields, roles, typed);
}

/** Matches a row that is plain but for the fields at some positions. Its groups: a plain run, a field, a run, and so on. */
export function nearlyPlainRow(table: Table, positions: ReadonlySet<number>): RegExp | undefined {
  const { columns, roles } = table;
  if (roles.dialect.padded) return undefined;
  const fields = columns.map((column, position) =>
    positions.has(position) ? `)(${anyField(roles.dialect)})(` : plainField(column, table),
  );
  return compilePlain([`(${rowPatterns(fields, roles).join('')})`])[0];
}

/** @param gap matches the white space that may stand between two tokens. */
const jsonEntry = (key: string, value: string, gap: string): string =>
  `${literally(JSON.stringify(key))}:${gap}(?:${value})(?:,${gap}(?=")|${gap}(?=\\}))`;

function plainJson(type: ColumnType, gap: string): string {
  switch (type.kind) {
    case 'array':
      return `\\[${gap}(?:(?:${plainJson(type.element, gap)}|null)(?:,${gap}(?![\\s\\]])|${gap}(?=\\]))){0,1000}\\]`;
    case 'struct':
      return `\\{${gap}${inFileOrder(type.fields)
        .map((field) => `(?:${jsonEntry(keyOf(field), `${plainJson(field.type, gap)}|null`, gap)})?`)
        .join('')}\\}`;
    case 'map':
      return '\\{\\}';
    default:
      return rulesOf(type).plainJson(type);
  }
}

/** For objects that have these keys in this order, or some of them. Only indented objects may span lines. */
export function plainJsonRow(keys: readonly (readonly [string, Column | undefined])[], isIndented = false): string[] {
  const gap = isIndented ? '[ \\t\\r\\n]*' : ' ?';
  const entries = keys.map(([key, column]) => {
    const value =
      column && needsConverter(column)
        ? '(?!)'
        : column
          ? plainJson(column.type, gap)
          : `${JSON_TEXT}|-?${JSON_NUMBER}|true|false`;
    return column?.required ? jsonEntry(key, value, gap) : `(?:${jsonEntry(key, `${value}|null`, gap)})?`;
  });
  return [`\\{${gap}`, ...entries, '\\}'];
}

const LONGEST_PATTERN = 8000;

/** Joins patterns into a few sticky ones. A very long one would be slow to compile, or refused. */
export function compilePlain(patterns: readonly string[]): RegExp[] {
  if (patterns.some((pattern) => pattern.length > 2 * LONGEST_PATTERN)) return [];
  const joined: string[] = [];
  for (const pattern of patterns) {
    if (joined.length > 0 && (joined.at(-1) as string).length + pattern.length <= LONGEST_PATTERN)
      joined.push(joined.pop() + pattern);
    else joined.push(pattern);
  }
  return joined.map((pattern) => new RegExp(pattern, 'y'));
}

/** Where the plain row that starts at `start` ends. If no plain row starts there, that is `start`. */
export function endOfPlainRow(patterns: readonly RegExp[], text: string, start: number): number {
  let at = start;
  for (let index = 0; index < patterns.length; index++) {
    const pattern = patterns[index] as RegExp;
    pattern.lastIndex = at;
    if (!pattern.test(text)) return start;
    at = pattern.lastIndex;
  }
  return at;
}
