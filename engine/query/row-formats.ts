import { quoteText } from '../../model/core/sql-text';
import { objectKeys, type Cell, type CellKind, type ResultColumn } from './result';

// How a row is written as CSV or JSON. DuckDB writes its own rows, from the same patterns, and a test compares the two.

export type LineFormat = 'csv' | 'json';

/** A spreadsheet would run such text, unless it is a plain number. After an apostrophe it is text. */
const FORMULA = /^[=+\-@\t\r]/;
const SIGNED_NUMBER = /^[+-][\d.]*$/;
/** As DuckDB's CSV writer decides. */
const NEEDS_QUOTES = /[",#\r\n]|^$/;
/** JSON has no NaN or infinity, so those are written as strings. */
const FINITE = /^-?\d/;

export function csvField(cell: Cell, kind: CellKind): string {
  if (cell === null) return '';
  const text = kind !== 'number' && FORMULA.test(cell) && !SIGNED_NUMBER.test(cell) ? `'${cell}` : cell;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function jsonValue(cell: Cell, kind: CellKind): string {
  if (cell === null) return 'null';
  return kind === 'text' || (kind === 'number' && !FINITE.test(cell)) ? JSON.stringify(cell) : cell;
}

/** What stands before each value of an object. */
function jsonKeys(columns: readonly ResultColumn[]): string[] {
  const names = objectKeys(columns.map(({ name }) => name));
  return names.map((name, index) => `${index > 0 ? ',' : '{'}${JSON.stringify(name)}:`);
}

/** Writes a row as a line. A line of JSON ends in a comma. */
export function lineWriter(format: LineFormat, columns: readonly ResultColumn[]): (row: readonly Cell[]) => string {
  if (format === 'csv') return (row) => `${columns.map(({ kind }, at) => csvField(row[at] ?? null, kind)).join()}\n`;
  const keys = jsonKeys(columns);
  return (row) => `${columns.map(({ kind }, at) => keys[at] + jsonValue(row[at] ?? null, kind)).join('')}},\n`;
}

/** A column whose cells are in DuckDB, as text under the name `sql`. */
export interface TextColumn extends ResultColumn {
  readonly sql: string;
  /** False where its type rules out formulas, characters to escape and NaN, which saves looking for them. */
  readonly isAnyText: boolean;
}

/** What to select for DuckDB's CSV writer, and that writer's options. */
export interface CopyForm {
  readonly items: string;
  readonly options?: string;
}

const VERBATIM = ", QUOTE '', ESCAPE ''";
const matches = (sql: string, { source }: RegExp): string => `regexp_matches(${sql}, ${quoteText(source)})`;

function csvItem({ sql, kind, isAnyText }: TextColumn): string {
  if (kind === 'number' || !isAnyText) return sql;
  return `CASE WHEN ${matches(sql, FORMULA)} AND NOT ${matches(sql, SIGNED_NUMBER)} THEN '''' || ${sql} ELSE ${sql} END`;
}

function jsonItem({ sql, kind, isAnyText }: TextColumn): string {
  const quoted = `'"' || ${sql} || '"'`;
  if (kind === 'text') return isAnyText ? `CAST(to_json(${sql}) AS VARCHAR)` : quoted;
  return kind === 'number' && isAnyText ? `CASE WHEN ${matches(sql, FINITE)} THEN ${sql} ELSE ${quoted} END` : sql;
}

/** Makes DuckDB write the lines that `lineWriter` does. `cells` is for reading back with `cellsOf`. */
export function copyForm(format: LineFormat | 'cells', columns: readonly TextColumn[]): CopyForm {
  const line = (before: readonly string[], item: (column: TextColumn) => string, after: string): CopyForm => {
    const parts = columns.map((column, at) => `${quoteText(before[at]!)}, coalesce(${item(column)}, 'null')`);
    return { items: `concat(${parts.join(', ')}, '${after}')`, options: VERBATIM };
  };
  switch (format) {
    case 'csv':
      return { items: columns.map(csvItem).join(', ') };
    case 'json':
      return line(jsonKeys(columns), jsonItem, '},');
    case 'cells':
      return line(
        columns.map((_, at) => (at > 0 ? '\t' : '')),
        (column) => jsonItem({ ...column, kind: 'text' }),
        '',
      );
  }
}

/** Reads lines of JSON strings and nulls with tabs between them. Parsing only those with an escape is twice as fast. */
export function cellsOf(lines: Buffer): Cell[][] {
  const cell = (json: string): Cell =>
    json === 'null' || json.includes('\\') ? (JSON.parse(json) as Cell) : json.slice(1, -1);
  return lines
    .toString('utf8', 0, lines.length - 1)
    .split('\n')
    .map((line) => line.split('\t').map(cell));
}
