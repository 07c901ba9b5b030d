import { cause } from '../../model/files/read-causes';
import { LONGEST_ROW, MOST_FOOTER_ROWS } from '../../model/files/read-limits';
import { FileFault } from '../values/refusal';
import type { Walker } from './bytes';
import type { Dialect } from './dialect';
import { endOfPlainRow } from './plain';
import {
  countLines,
  delimitedSplitter,
  extentOf,
  filledRows,
  isBlankRow,
  MOST_TITLES_BELOW_GAP,
  skipBlankRows,
  splitLine,
  type NumberedRow,
  type RawRow,
  type Splitter,
} from './rows';
import { withEscapeAdvice } from './line-roles';

export interface Run {
  readonly rows: number;
  /** Where the next row starts. */
  readonly end: number;
}

export interface RowVisitor {
  /** Sticky patterns that, one after another, match a row which needs no closer look. */
  readonly plain: readonly RegExp[];
  plainRows?(text: string, rows: number): void;
  /** Takes up to `most` one-line rows that are not plain without having them split, if it can. */
  nearlyPlainRows?(text: string, at: number, most: number): Run | undefined;
  blankRows?(text: string): void;
  /** @param isSetOff blank lines part it from the rows above, with at most a few titles between. */
  row(row: RawRow, line: number, isSetOff?: boolean): void;
  /** A row that is not blank, above or below the table. The header is one. */
  outside?(row: RawRow, line: number): void;
  /** Each row or run of blank lines that had to be looked at, as it is written, with its line end. */
  unmatched?(text: string, line: number): void;
}

export interface WalkOptions {
  /** The line that the text starts on, where it is a piece of a file. @default 1 */
  readonly startLine?: number;
  /** The first line below the table. */
  readonly footerLine?: number;
  readonly survivesOpenQuote?: boolean;
}

/** The most rows that finding a footer looks at: the footer, its totals and the row above. */
export const LAST_ROWS = MOST_FOOTER_ROWS + 2;

/** Walks the rows of a delimited text that arrives in blocks, each ending in a line break. */
export class RowWalker implements Walker {
  /** The line that the next row starts on. */
  line: number;
  private openRow = '';
  private rows = 0;
  /** How many rows of one field have followed a blank line. Infinity: another row has come since. */
  private titles = Infinity;
  /** The blocks that hold the last rows, each with its first line and the number of rows before it. */
  private readonly recent: { text: string; line: number; rows: number }[] = [];
  private readonly split: Splitter;

  constructor(
    private readonly dialect: Dialect,
    private readonly visitor: RowVisitor,
    private readonly options: WalkOptions = {},
  ) {
    this.line = options.startLine ?? 1;
    this.split = delimitedSplitter(dialect.delimiter, dialect);
  }

  walk(block: string, isLast = false): void {
    const text = this.openRow + block;
    const { line, rows } = this;
    let at = 0;
    for (let next; at < text.length && (next = this.step(text, at, isLast)) > at;) at = next;
    this.openRow = text.slice(at);
    if (this.openRow.length > LONGEST_ROW) this.refuse(cause('longRow'));
    if (this.rows > rows) this.recent.push({ text, line, rows });
    while (this.rows - (this.recent[1]?.rows ?? Infinity) >= LAST_ROWS) this.recent.shift();
  }

  end(): void {
    if (this.openRow) this.walk('', true);
  }

  refuse(reason: string): never {
    throw new FileFault({ line: this.line, cause: reason });
  }

  /** The table's last rows that are not blank. */
  lastRows(): NumberedRow[] {
    const { firstLine } = this.dialect;
    const rows = this.recent.flatMap(({ text, line }) => [...filledRows(text, this.dialect, line)]);
    return rows.filter(({ line }) => line >= firstLine).slice(-LAST_ROWS);
  }

  /** Takes the next rows, and gives where they end. If a quote is still open, that is where they start. */
  private step(text: string, from: number, isLast: boolean): number {
    const { visitor } = this;
    const run = this.plainRun(text, from) ?? visitor.nearlyPlainRows?.(text, from, this.linesLeft);
    if (run) {
      const areTitles = this.titles + run.rows <= MOST_TITLES_BELOW_GAP && this.areLone(text, from, run.end);
      this.titles += areTitles ? run.rows : Infinity;
      this.line += run.rows;
      this.rows += run.rows;
      return run.end;
    }
    const filled = skipBlankRows(text, from, this.dialect.delimiter);
    if (filled > from) {
      visitor.unmatched?.(text.slice(from, filled), this.line);
      visitor.blankRows?.(text.slice(from, filled));
      this.passGap(countLines(text, from, filled));
      return filled;
    }
    const row = this.rowAt(text, from, isLast);
    if (!row) return from;
    visitor.unmatched?.(text.slice(from, row.end), this.line);
    if (isBlankRow(row)) {
      visitor.blankRows?.(row.text);
      this.passGap(row.lines);
      return row.end;
    }
    if (this.linesLeft <= 0) visitor.outside?.(row, this.line);
    else {
      this.rows++;
      visitor.row(row, this.line, this.titles <= MOST_TITLES_BELOW_GAP);
    }
    if (this.titles < Infinity) this.titles += extentOf(row) === 1 ? 1 : Infinity;
    this.line += row.lines;
    return row.end;
  }

  private passGap(lines: number): void {
    this.titles = 0;
    this.line += lines;
  }

  /** Whether each of some plain rows has nothing but a first field. */
  private areLone(text: string, from: number, to: number): boolean {
    for (let at = from, row; at < to && (row = this.split(text, at)); at = row.end) if (extentOf(row) > 1) return false;
    return true;
  }

  private rowAt(text: string, at: number, isLast: boolean): RawRow | undefined {
    const { survivesOpenQuote } = this.options;
    const row = this.split(text, at);
    if (!row && !isLast && !(survivesOpenQuote && text.length - at > LONGEST_ROW / 2)) return undefined;
    if (row && row.text.length > LONGEST_ROW) this.refuse(cause('longRow'));
    // Such a quote may have swallowed any number of good rows.
    if (row && !(row.textAfterQuote && row.lines > 1)) return row;
    const line = splitLine(text, at);
    return survivesOpenQuote
      ? { ...line, textAfterQuote: true }
      : this.refuse(withEscapeAdvice(cause('openQuote'), line));
  }

  /** How many lines from here on belong to the table. */
  private get linesLeft(): number {
    return this.line < this.dialect.firstLine ? 0 : (this.options.footerLine ?? Infinity) - this.line;
  }

  private plainRun(text: string, from: number): Run | undefined {
    const { plain } = this.visitor;
    if (plain.length === 0) return undefined;
    let at = from;
    let rows = 0;
    const [most, longest] = [this.linesLeft, LONGEST_ROW];
    for (let end; rows < most && (end = endOfPlainRow(plain, text, at)) > at && end - at <= longest; at = end) rows++;
    if (rows === 0) return undefined;
    this.visitor.plainRows?.(text.slice(from, at), rows);
    return { rows, end: at };
  }
}
