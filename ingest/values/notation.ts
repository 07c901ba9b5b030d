import type { ReadOptions } from '../../model/files/read-options';

/** Where streams and files must differ. docs/file-formats.md has a row for each field. */
export interface Policy {
  /**
   * `0` and a number like 2024092607 are Unix times. A file asks instead, because they may be an empty cell and an hour,
   * but a stream would then reject some of its ordinary times from 2030 on.
   */
  readonly presumesUnixTime: boolean;
  /** A quote that is never closed costs only its own line, because a stream cannot refuse its whole input. */
  readonly survivesOpenQuote: boolean;
}

export const POLICIES = {
  file: { presumesUnixTime: false, survivesOpenQuote: false },
  stream: { presumesUnixTime: true, survivesOpenQuote: true },
} as const satisfies Record<string, Policy>;

/** How one input writes its values: the declared options, and what has been detected from the values themselves. */
export interface Notation extends ReadOptions, Partial<Policy> {
  /** Thousands are grouped, so `1,234` is a whole number where the decimal mark is a point. */
  readonly grouped?: boolean;
  /** Whether `1.234` has a decimal point when nothing shows otherwise. Between semicolons or tabs it does not. */
  readonly pointByDefault?: boolean;
  /** Delimited text has numbers as they were shown, so `1.000` may be a thousand where whole numbers belong. */
  readonly isDelimited?: boolean;
  /** The mark or the order was detected, not declared, so a value that contradicts it casts doubt on all the others. */
  readonly isMarkDetected?: boolean;
  readonly isOrderDetected?: boolean;
  /** The mark is a point only by default, so any value that shows a mark overrules it. */
  readonly isMarkPresumed?: boolean;
  /** For each column whose times have a format that DuckDB can parse, so that they need no rewriting. */
  readonly timeFormats?: readonly (readonly [column: string, format: TimeFormat])[];
  /** Whether NaN and Infinity are doubles, as they are in Parquet. */
  readonly nonFinite?: boolean;
}

/** How the times of one column are written. It has one day format, because `%Y` would take `20` for a year. */
export interface TimeFormat {
  readonly day: string;
  readonly clocks: readonly string[];
}

export const timeFormatIn = ({ timeFormats }: Notation, column: string): TimeFormat | undefined =>
  timeFormats?.find(([name]) => name === column)?.[1];

export function declaredNotation(read: Notation = {}, policy: Policy = POLICIES.file): Notation {
  return { ...read, ...policy, grouped: read.decimalMark !== undefined && !read.isMarkDetected, pointByDefault: true };
}

/**
 * What a value with only one meaning shows about the other values. `presumed-point` is a number like 1.234, and
 * `doubted-point` is one in a place where the default does not hold.
 */
export type Clue = '.' | ',' | 'grouped' | 'presumed-point' | 'doubted-point' | 'day-first' | 'month-first';

/** Collects what values show and the notation does not say yet. */
export class Clues {
  /** In the order that they were met. */
  readonly shown = new Set<Clue>();
  /** The currency sign of each column that had none so far. */
  readonly currencies = new Map<string, string>();

  get isEmpty(): boolean {
    return this.shown.size === 0 && this.currencies.size === 0;
  }

  clear(): void {
    if (this.shown.size > 0) this.shown.clear();
    if (this.currencies.size > 0) this.currencies.clear();
  }

  /** The notation in which the first clue of each kind decides. A value that contradicts it refuses its file. */
  firstDecides(notation: Notation): Notation {
    const [mark] = this.of('.', ',');
    const [order] = this.of('day-first', 'month-first');
    return {
      ...notation,
      ...(this.shown.has('presumed-point') && { decimalMark: '.', isMarkPresumed: true }),
      ...(this.shown.has('doubted-point') && { decimalMark: undefined, isMarkPresumed: false, pointByDefault: false }),
      ...(mark && { decimalMark: mark, isMarkDetected: true, isMarkPresumed: false }),
      ...(this.shown.has('grouped') && { grouped: true }),
      ...(order && { dateOrder: order, isOrderDetected: true }),
      currencies: { ...notation.currencies, ...Object.fromEntries(this.currencies) },
    };
  }

  /** The notation on which all clues agree. Where they disagree, each value must show its own meaning. */
  agreed(notation: Notation): Notation {
    const [marks, orders] = [this.of('.', ','), this.of('day-first', 'month-first')];
    const mark = marks.length > 1 ? undefined : (notation.decimalMark ?? marks[0]);
    return {
      ...notation,
      decimalMark: mark,
      grouped: notation.grouped || (mark !== undefined && this.shown.has('grouped')),
      pointByDefault: notation.pointByDefault && marks.length < 2,
      dateOrder: notation.dateOrder ?? (orders.length === 1 ? orders[0] : undefined),
    };
  }

  private of<T extends Clue>(...kinds: T[]): T[] {
    return [...this.shown].filter((clue): clue is T => kinds.includes(clue as T));
  }
}
