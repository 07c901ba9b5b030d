import type { Faults } from '../core/faults';
import { flag, isRecord, listOf, oneOf, text, wholeNumber, type Rule } from '../core/rules';

/** A space is a delimiter too, but most texts have spaces, so it is detected by a stricter rule. */
export const DELIMITERS = [',', ';', '\t', '|'] as const;
export const ALL_DELIMITERS = [...DELIMITERS, ' '] as const;
export type Delimiter = (typeof ALL_DELIMITERS)[number];

export const DECIMAL_MARKS = ['.', ','] as const;
export const DATE_ORDERS = ['day-first', 'month-first'] as const;
export const SKIP_OR_KEEP = ['skip', 'keep'] as const;
export const CURRENCY_SIGNS = ['$', '€', '£', '¥', '₹'] as const;
const NUMERIC_DATES = ['unix-seconds', 'unix-milliseconds', 'excel'] as const;

/** Says what a file or a record cannot show by itself. A refusal names the option that it needs. */
export interface ReadOptions {
  /** @default the one that the header uses */
  readonly delimiter?: Delimiter;
  /** False: the file has no header, and its fields come in the declared order. @default true */
  readonly header?: boolean;
  /** The line that holds the header, counted from 1. The lines above it are skipped. @default detected */
  readonly headerLine?: number;
  /** Lines that start with it are skipped. @default none, unless a `#Fields:` line holds the header */
  readonly comment?: '#';
  /** A backslash makes the next character text, as in MySQL's and Redshift's exports. @default quotes are doubled */
  readonly escape?: '\\';
  /** The path to the rows in JSON that wraps them, as in 'Records' or 'data.items'. '$' is the document itself. @default the top level holds the rows */
  readonly rowsAt?: string;
  /** The sheet of a workbook to read, by its name. Other files ignore it. @default the only one */
  readonly sheet?: string;
  /** Each value is tagged with its type, as in DynamoDB's exports: `{"N": "2"}`. @default plain JSON */
  readonly typedJson?: 'dynamodb';
  /**
   * The writer adds and removes fields over time, so a file that lacks one column and has another is no rename. Without a
   * header, a file may have fewer or more fields than there are columns. @default false
   */
  readonly fieldsVary?: boolean;
  /** An empty file has no rows. @default it is refused */
  readonly allowEmpty?: boolean;
  /** Any label that `TextDecoder` knows, as in 'windows-1250'. @default UTF-16 after its byte order mark, or 'utf-8' */
  readonly encoding?: string;
  /** The other mark may then group thousands. @default what the file's numbers show */
  readonly decimalMark?: (typeof DECIMAL_MARKS)[number];
  /** How to read 03/04/2020. @default what the file's dates show */
  readonly dateOrder?: (typeof DATE_ORDERS)[number];
  /** The first of the hundred years that a two-digit year can mean, as in 1950. @default such years are refused */
  readonly twoDigitYearsFrom?: number;
  /** What a number means in a date or timestamp column. @default a Unix time in a timestamp column */
  readonly numericDates?: (typeof NUMERIC_DATES)[number];
  /** Text that means null in any column, as in ['-']. @default an empty field, and outside text NA, N/A, NULL and \N */
  readonly nullValues?: readonly string[];
  /** What to do with rows that look like totals. @default an exact last one is skipped, and others are refused */
  readonly totalRows?: (typeof SKIP_OR_KEEP)[number];
  /** What to do with lines below the table that could be notes or rows. @default they are refused */
  readonly noteRows?: (typeof SKIP_OR_KEEP)[number];
  /** The currency sign that a column's amounts may have, as in { price: '€' }. @default the first that lands */
  readonly currencies?: Readonly<Record<string, string>>;
  /** Columns of the file that are left out on purpose, so that they never look like a rename. @default none */
  readonly ignoreColumns?: readonly string[];
}

export const encoding: Rule<string> = {
  expected: "the label of an encoding, like 'utf-8', 'windows-1252' or 'shift_jis'",
  read(value) {
    try {
      return new TextDecoder(String(value)).encoding;
    } catch {
      return undefined;
    }
  },
};

const currencies: Rule<Record<string, string>> = {
  expected: `an object like { price: '€' }, with the signs ${CURRENCY_SIGNS.join(' ')}`,
  read(value) {
    if (!isRecord(value) || !listOf(oneOf(...CURRENCY_SIGNS)).read(Object.values(value))) return undefined;
    return Object.fromEntries(Object.entries(value).map(([column, sign]) => [column.toLowerCase(), sign as string]));
  },
};

export function readReadOptions(faults: Faults, input: unknown): ReadOptions {
  return faults.options('read', input, {
    delimiter: oneOf(...ALL_DELIMITERS),
    header: flag,
    headerLine: wholeNumber(1, 10_000),
    comment: oneOf('#'),
    escape: oneOf('\\'),
    rowsAt: text(),
    sheet: text(),
    typedJson: oneOf('dynamodb'),
    fieldsVary: flag,
    allowEmpty: flag,
    encoding,
    decimalMark: oneOf(...DECIMAL_MARKS),
    dateOrder: oneOf(...DATE_ORDERS),
    twoDigitYearsFrom: wholeNumber(1000, 9900),
    numericDates: oneOf(...NUMERIC_DATES),
    nullValues: listOf(text(255)),
    totalRows: oneOf(...SKIP_OR_KEEP),
    noteRows: oneOf(...SKIP_OR_KEEP),
    currencies,
    ignoreColumns: listOf(text(255)),
  });
}

/** Rewrites a message for a command that takes the options as flags. */
export function withFlagNames(message: string): string {
  return message
    .replace('set read.header to false', 'pass --no-header')
    .replace('set read.allowEmpty to true', 'pass --allow-empty')
    .replace("read.escape to '\\\\'", "read.escape to '\\'")
    .replace('set read.header to true', 'pass --header')
    .replace(/\bread\.([a-z]+(?:[A-Z][a-z]+)+|encoding|delimiter|escape|comment|sheet)\b/g, (_option, name: string) => {
      return `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
    });
}
