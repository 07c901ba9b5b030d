import { cause } from '../../model/files/read-causes';
import { MOST_FOOTER_ROWS } from '../../model/files/read-limits';
import { NULL_WORD } from '../values/problem';
import { kindOf } from '../values/signs';
import { isFigure, isTotalsRow, labelOf, type LineRoles } from './line-roles';
import { extentOf, isBelowGap, isBlank, type NumberedRow, type RawRow } from './rows';
import type { Match } from './sums';
import { MONTH_ONLY } from '../values/times';

/** A line below the table. It is skipped, unless it is a doubt: then it refuses its file, or a stream rejects it. */
export interface FooterLine {
  readonly line: number;
  readonly text: string;
  readonly cause: string;
  readonly isDoubt?: boolean;
}

/** What stands below a table. It is plain JSON. */
export interface Footer {
  /** A last row that may be totals. Only the sums of its columns can tell. */
  readonly unproven?: NumberedRow;
  readonly lines: readonly FooterLine[];
}

export const firstLineOf = (footer?: Footer): number | undefined => (footer?.unproven ?? footer?.lines[0])?.line;

/** What database shells print below a result, the end of a Markdown block, and the character that ends a DOS file. */
// eslint-disable-next-line no-control-regex -- that character
const SIGN_OFF = /^\s*(?:\(\d+ rows?(?:\(s\))?(?: affected)?\)|\d+ rows? selected\.|```|\x1a)\s*$/;

/** Data has such labels too, so they count only at the end: below a row of totals, or with `totalRows: 'skip'`. */
const AVERAGE = /^(?:average|avg|mean|median|durchschnitt|mittelwert|moyenne)(?:[ :(.].*)?$/i;

const lineOf = ({ line, text }: NumberedRow, reason: Parameters<typeof cause>[0]): FooterLine => ({
  line,
  text,
  cause: cause(reason),
  ...(!reason.startsWith('skipped') && { isDoubt: true }),
});

const isLone = (row: RawRow): boolean => extentOf(row) === 1 && !row.textAfterQuote;

const hasOnlyFigures = (fields: readonly string[]): boolean =>
  fields.some(isFigure) && fields.every((field) => /^[\s–—-]*$/.test(field) || isFigure(field));

/** Whether the first column holds numbers or times, and this row has words there. */
export function startsWithMisfit({ fields: [first = ''] }: RawRow, startsTyped: boolean): boolean {
  const text = first.trim();
  return startsTyped && text !== '' && kindOf(text) === 'text' && !NULL_WORD.test(text) && !MONTH_ONLY.test(text);
}

/** What a line with nothing but a first field is, at the end of the text. Undefined: a row, good or bad. */
function noteOf(row: NumberedRow, isSetOff: boolean, { dialect, read }: LineRoles): FooterLine | undefined {
  const note = lineOf(row, 'skippedNote');
  if (dialect.header.length === 1 || read.nullValues?.includes(labelOf(row))) return undefined;
  const isShort = row.fields.length < dialect.header.length;
  const isMisfit = startsWithMisfit(row, dialect.startsTyped);
  if (read.noteRows === 'skip' && (isShort || isMisfit)) return note;
  if (dialect.startsTyped && !isMisfit) return undefined;
  // Directly below the table, one word or what starts with a digit may be a row that was cut off.
  if (isShort) return isSetOff || (isMisfit && /^[^-+\d].* /.test(labelOf(row))) ? note : undefined;
  if (!isSetOff || read.noteRows === 'keep') return undefined;
  return isMisfit || read.noteRows ? note : lineOf(row, 'note');
}

function notesIn(rows: readonly NumberedRow[], roles: LineRoles): FooterLine[] {
  const start = Math.max(rows.findLastIndex((row) => !isLone(row)) + 1, rows.length - MOST_FOOTER_ROWS);
  let notes: FooterLine[] = [];
  let isSetOff = start > 0 && isTotalsRow(rows[start - 1] as RawRow);
  for (let index = start; index < rows.length; index++) {
    const row = rows[index] as NumberedRow;
    isSetOff ||= isBelowGap(row, rows[index - 1]);
    // A note stands below a table, so there must be a row above it.
    const hasTable = index > notes.length;
    const note = SIGN_OFF.test(row.text) ? lineOf(row, 'skippedNote') : hasTable && noteOf(row, isSetOff, roles);
    notes = note ? [...notes, note] : [];
  }
  return notes;
}

/** A quick test of a text's last row. Most are plainly data, and then there is no footer to look for. */
export const mayEndFooter = (row: RawRow, roles: LineRoles): boolean =>
  extentOf(row) < 2 || isBlank(row.fields[0] as string) || roles.of(row) !== 'data' || AVERAGE.test(labelOf(row));

/** Finds the totals and notes among the last rows of a text that are not blank. */
export function findFooter(lastRows: readonly NumberedRow[], roles: LineRoles): Footer {
  const rows = lastRows.filter(({ text }) => text[0] !== roles.dialect.comment);
  const lines = notesIn(rows, roles);
  const table = rows.slice(0, rows.length - lines.length);
  const { totalRows } = roles.read;
  const isSummary = (row: RawRow): boolean =>
    roles.of(row) === 'totals' || (AVERAGE.test(labelOf(row)) && hasOnlyFigures(row.fields.slice(1)));
  const summaries = table.slice(table.findLastIndex((row) => !isSummary(row)) + 1);
  if (totalRows === 'skip' && summaries.length > 0)
    return { lines: [...summaries.map((row) => lineOf(row, 'skippedTotals')), ...lines] };
  const fromTotals = summaries.slice(Math.max(summaries.findIndex(isTotalsRow), 0));
  if (!totalRows && fromTotals.length > 1 && isTotalsRow(fromTotals[0] as RawRow) && !fromTotals.every(isTotalsRow))
    return { lines: [...fromTotals.map((row) => lineOf(row, 'totals')), ...lines] };
  const last = table.at(-1);
  if (!last || totalRows === 'keep') return { lines };
  if (isTotalsRow(last) && startsWithMisfit(last, roles.dialect.startsTyped))
    return { lines: [lineOf(last, 'skippedTotals'), ...lines] };
  const isNameless = table.length > 1 && isBlank(last.fields[0] ?? '') && hasOnlyFigures(last.fields);
  return isTotalsRow(last) || isNameless ? { unproven: last, lines } : { lines };
}

/** The footer once it is known how the figures of its unproven row match the sums of their columns. */
export function proven({ unproven, lines }: Footer, match: Match, { read }: LineRoles): Footer {
  if (!unproven) return { lines };
  const isLabelled = isTotalsRow(unproven);
  // Zeros add up to zero in any table.
  if (!isLabelled && !(match !== 'none' && /[1-9]/.test(unproven.text))) return { lines };
  const isCertain = (isLabelled && match === 'exact') || read.totalRows === 'skip';
  return { lines: [lineOf(unproven, isCertain ? 'skippedTotals' : 'totals'), ...lines] };
}
