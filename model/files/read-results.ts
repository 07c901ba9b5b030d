import type { Column } from '../core/columns';
import type { Partitioning } from '../core/partitioning';
import { count, show } from '../core/text';
import type { ErasedChanges } from '../privacy/erased-changes';
import type { ReadOptions } from './read-options';

/** What a file is read into. It is plain JSON, and every `Files` is one. */
export interface ReadSpec {
  readonly columns: readonly Column[];
  readonly read?: ReadOptions;
  readonly partition?: Partitioning;
  /** @default 0 */
  readonly maxRejectedRows?: number;
  /** Stores `source_line` after the columns. @default false */
  readonly numbered?: boolean;
  /** Where the rows of erased people are noted for keyed tables. */
  readonly erasedChanges?: ErasedChanges;
}

export interface ReadFault {
  /** Counted from 1, as an editor does. In Parquet, the number of the row. */
  readonly line?: number;
  readonly column?: string;
  readonly value?: string;
  /** Whole sentences, with the fix where there is one. */
  readonly cause: string;
}

export interface Refused {
  readonly status: 'refused';
  /** The first few, in file order. Never empty. */
  readonly faults: readonly ReadFault[];
}

export interface Part {
  /** Relative to the output folder, with forward slashes. */
  readonly path: string;
  /** Its `dt`, where the table is partitioned. */
  readonly partition?: string;
}

export interface Converted {
  readonly status: 'converted';
  readonly rows: number;
  /** Parquet files, sorted by path. A file without rows has none. */
  readonly parts: readonly Part[];
  readonly rejectedRows: number;
  /** The faults of the first few rejected rows. */
  readonly faults: readonly ReadFault[];
  /**
   * JSON Lines files, relative to the output folder: the fault of each rejected row, with its text as `row`.
   * A skipped line is listed in the same way, with `skipped: true`.
   */
  readonly rejectedParts: readonly string[];
  /** Declared columns that the file lacks. They are null. */
  readonly missingColumns: readonly string[];
  /** Columns of the file that are not declared. They are left out. */
  readonly undeclaredColumns: readonly string[];
  /** Rows that were left out, because their person has been erased. They are not among `rows`. */
  readonly erasedRows?: number;
  /** Titles, notes and totals. */
  readonly skippedLines?: number;
  /** Values such as `NA` that are null because their column is not text. */
  readonly nullWords?: number;
  /** The currency sign that the amounts of each column had. */
  readonly currencies?: Readonly<Record<string, string>>;
}

export type Conversion = Converted | Refused;

/** `line 5, column fare, value "abc": Not a number.` */
export function describeFault({ line, column, value, cause }: ReadFault): string {
  const place = [line && `line ${line}`, column && `column ${column}`, value !== undefined && `value ${show(value)}`];
  return [place.filter(Boolean).join(', '), cause].filter(Boolean).join(': ');
}

export function describeRefusal(file: string, { faults }: Refused): string {
  return `${file} was refused:${faults.length === 1 ? ' ' : '\n  '}${faults.map(describeFault).join('\n  ')}`;
}

export const describeErased = (rows: number): string => `${count(rows, 'row')} of erased people left out`;

export const describeNullWords = (words: number): string => `${count(words, 'value')} such as NA read as null`;

/** What a user should hear about a file that landed, a line each. */
export function describeConversion(file: string, converted: Converted): string[] {
  const { missingColumns, undeclaredColumns, rejectedRows, faults, skippedLines, nullWords, erasedRows } = converted;
  return [
    converted.rows > 0 &&
      missingColumns.length > 0 &&
      `${file}: not in the file, so null: ${missingColumns.join(', ')}`,
    undeclaredColumns.length > 0 && `${file}: not declared, so left out: ${undeclaredColumns.join(', ')}`,
    skippedLines && `${file}: ${count(skippedLines, 'line')} skipped as titles, notes or totals`,
    erasedRows && `${file}: ${describeErased(erasedRows)}`,
    nullWords && `${file}: ${describeNullWords(nullWords)}`,
    faults[0] && `${file}: ${count(rejectedRows, 'row')} rejected, the first at ${describeFault(faults[0])}`,
  ].filter((note) => typeof note === 'string');
}
