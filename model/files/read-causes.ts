import { count } from '../core/text';
import { DEEPEST_JSON, LARGEST_FILE_BYTES, LONGEST_ROW, MOST_FILE_COLUMNS } from './read-limits';

/** Why a row is rejected, a file refused or a line skipped. */
const CAUSES = {
  required: 'The column is required, but has no value.',
  notType: 'Not a valid {0}.',
  notNull: 'Not a valid {0}. If it means null, list it in read.nullValues.',
  notWhole: 'Not a whole number, and it would be rounded. Use a double or decimal column.',
  outOfRange: 'Out of range for {0}.',
  tooPrecise: 'More digits than {0} holds, and it would be rounded.',
  eitherMark:
    'The separator could mark decimals or thousands, and no other number shows which. ' +
    "Set read.decimalMark to '.' or ','.",
  otherMark: "The other numbers' decimal mark is '{0}'. Correct the value, or set read.decimalMark.",
  otherCurrency:
    "This column's amounts are in {0}, and a number keeps no currency. Give the currency a column of its own, or set read.currencies.",
  shortened:
    'A spreadsheet may have shortened this number, and lost its last digits. Save the column with all its digits.',
  lostDigits: 'The number is too large for a JavaScript number to hold exactly. Give it as a bigint or as text.',
  notJson: `JSON cannot hold the value, or it nests more than ${DEEPEST_JSON} levels.`,
  tooDeep: `The JSON nests more than ${DEEPEST_JSON} levels.`,
  percent: 'A percentage could mean the number as written, or a hundredth of it. Save the column as plain numbers.',
  eitherOrder:
    "The day or the month could come first, and no other date shows which. Set read.dateOrder to 'day-first' or 'month-first'.",
  mixedOrder: 'Other dates in this file are {0}. Correct the dates, or set read.dateOrder.',
  otherOrder: 'No such date, read {0}.',
  noSuchTime: 'No such date or time.',
  twoDigitYear: 'The century is not given. Set read.twoDigitYearsFrom to the earliest year that it can mean.',
  numericDate:
    "A number in a {0} column has no unit. Set read.numericDates to 'unix-seconds', 'unix-milliseconds' or 'excel'.",
  timeOfDay: 'A date column would drop the time of day. Use a timestamp column.',
  halfCharacter: 'The text holds half of a surrogate pair, which is not Unicode.',
  twice: '"{0}" and "{1}" both name this column. Rename one, or list it in read.ignoreColumns.',
  disagree: '"{0}" and "{1}" both name this column, with different values. List one in read.ignoreColumns.',
  sameKey: 'The map has the key {0} twice.',
  eitherDelimiter: 'More than one delimiter fits the rows. Set read.delimiter to {0}.',
  shortRow: 'The row has {0} of {1} fields. The file may have been cut off.',
  wideRow: 'Field {0} has a value, but there are only {1} columns. A delimiter inside a value needs quotes.',
  afterQuote: 'Text follows a closing quote. A quote inside a quoted field is written twice.',
  openQuote: 'A quote opens in this row and is not closed at the end of a field. The file may have been cut off.',
  loneRow:
    'The row has 1 of {0} fields. The file may have been cut off. ' +
    "If the line is a note at the end of the file, set read.noteRows to 'skip'. A note or title between rows must be removed.",
  otherHeader: 'A second table starts on line {0}, with another header. Save each table by itself.',
  otherTable:
    'A second table seems to start on line {0}, which follows a blank line and has words where numbers or times belong. ' +
    "Save each table by itself, or set read.noteRows to 'keep' if the line is a row.",
  aboveHeader:
    'The line could be a row, but it is above the header. If it is a title, set read.headerLine to {0}. ' +
    'Otherwise move it below the header.',
  note:
    'The line could be a row or a note below the table. ' +
    "Set read.noteRows to 'skip' to leave such lines out, or to 'keep' if they are data.",
  escapes: "If a backslash escapes the next character, set read.escape to '\\\\'.",
  empty: 'The file is empty. If a delivery may have no rows, set read.allowEmpty to true.',
  wrapped: `The rows seem to be in the array "{0}". Set read.rowsAt to '{0}', or to '$' if the whole document is one row.`,
  noRowsAt: 'The JSON document has nothing at "{0}", where read.rowsAt expects its rows.',
  dynamodb: "The file looks like an export of DynamoDB. Set read.typedJson to 'dynamodb'.",
  codec: 'The Parquet file is compressed with {0}. Write it with Snappy, ZSTD, gzip or LZ4_RAW.',
  headerOrValue:
    "The line could be the header again, or a value. Set read.noteRows to 'skip' to leave it out, or to 'keep' if it is data.",
  skippedComment: 'A comment.',
  skippedTitle: 'A title or comment above the table.',
  skippedHeader: 'The header again.',
  skippedTotals: 'A row of totals.',
  skippedNote: 'A note below the table.',
  totals:
    'The row looks like a total of other rows, which would then count twice. ' +
    "Set read.totalRows to 'skip' to leave such rows out, or to 'keep' if they are data.",
  notObject: 'The line is not one whole JSON object. JSON Lines holds one object on each line, and no comments or NaN.',
  brokenArray:
    `What starts here is not a whole JSON object of at most ${count(LONGEST_ROW, 'character')}. The file may have been ` +
    'cut off. A JSON array holds one object for each row, and no comments or NaN.',
  longRow: `The row is longer than ${count(LONGEST_ROW, 'character')}. A quote may have been left open.`,
  manyColumns: `The file has more than ${count(MOST_FILE_COLUMNS, 'column')}.`,
  largeFile: `The file is larger than ${LARGEST_FILE_BYTES / 2 ** 30} GiB. Split it.`,
  encoding:
    "The bytes are not {0}. Save the file as UTF-8, or set read.encoding: Excel on Windows writes 'windows-1252'.",
  nul:
    'The line holds a NUL byte, so the file may be binary, damaged, or UTF-16 without a byte order mark. ' +
    "For UTF-16, set read.encoding to 'utf-16le' or 'utf-16be'.",
  gzip: 'The gzip data is damaged or cut off.',
  parquet: 'The Parquet file is damaged, cut off, or holds a type that cannot be read.',
  noColumns: 'The file has none of the declared columns.',
  missingRequired: 'The column is required, but the file does not have it.',
  renamed: 'The file lacks this column and has the undeclared "{0}", which looks like a rename.',
  addAlias: 'If "{0}" holds its values, add aliases: ["{0}"] to the column.',
  lacksAndHas: 'The file lacks the columns {0}, and has the undeclared "{1}", whose values fit none of them.',
  ignoreIt: 'To leave "{0}" out, list it in read.ignoreColumns.',
  tooManyRejected: 'More rows are bad than maxRejectedRows allows ({0}).',
} as const;

export function cause(name: keyof typeof CAUSES, ...details: readonly (string | number)[]): string {
  if (details.length === 0) return CAUSES[name];
  return CAUSES[name].replace(/\{(\d)\}/g, (_slot, index: string) => String(details[Number(index)]));
}
