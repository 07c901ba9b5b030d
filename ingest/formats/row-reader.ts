import type { Context } from '../values/context';
import type { Problem } from '../values/problem';
import type { Walker } from './bytes';
import type { Rewriter } from './rewrite';
import type { NumberedRow, RawRow } from './rows';
import type { Sums } from './sums';
import type { RowVisitor } from './walker';

/** A line that is not data. With `isDoubt` it could be, and refuses the file. */
export interface NotData {
  readonly skipped: string;
  readonly isDoubt?: boolean;
}

/** What a reader has learned of one text, beside its rows. It is plain JSON. */
export interface Observed {
  /** The positions of the columns that the text has. */
  readonly found: readonly number[];
  readonly undeclared: readonly string[];
  /** The paths of struct fields that are not declared. */
  readonly undeclaredFields: readonly string[];
  readonly lastRows?: readonly NumberedRow[];
  readonly sums?: Sums;
}

/** Finds the rows of one text, checks them, and rewrites those that are not plain so that they are. */
export interface RowReader {
  readonly context: Context;
  /** @param startLine the line that the text starts on. */
  walker(visitor: RowVisitor, startLine: number): Walker;
  /** Patterns for a row that needs no reading. With `eitherOrder`, its dates may leave their order open. */
  plain(eitherOrder?: boolean): readonly string[];
  /** The row as DuckDB can read it, with its line end. */
  read(row: RawRow, line: number, isSetOff?: boolean): string | Problem | NotData;
  /** What a line outside the table is. Undefined: the header. */
  outside?(row: RawRow, line: number): NotData | undefined;
  /** A shortcut for rows that are plain but for the columns which `read` has had to rewrite so far. */
  rewriter?(): Rewriter | undefined;
  observed(): Observed;
}
