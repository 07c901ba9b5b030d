import { cause } from '../../model/files/read-causes';
import { CURRENCY_SIGNS, type ReadOptions } from '../../model/files/read-options';
import type { ReadFault } from '../../model/files/read-results';
import { caselessName, type Named } from '../values/column-names';
import { bareAmount, numberUnder } from '../values/numbers';
import { literally } from '../values/problem';
import { excerpt } from '../values/refusal';
import { kindOf } from '../values/signs';
import { MONTH_ONLY } from '../values/times';
import type { Dialect } from './dialect';
import { isValue } from './headerless';
import { extentOf, isBlank, type RawRow } from './rows';
import type { NotData } from './row-reader';

const anyOf = (words: string): string =>
  [...new Set(words.split(',').flatMap((word) => [word, word.toLowerCase(), word.toUpperCase()]))].join('|');

const TOTAL = anyOf('Total général,Totals,Totale,Total,Totaal,Gesamtergebnis,Gesamtsumme,Gesamt,Zwischensumme,Summe');
const WORD = `(?:(?:${anyOf('Grand')}) |(?:${anyOf('Sub')})[- ]?)?(?:${TOTAL}|${anyOf('Sum')})`;

/** One group: a currency code, if the label has one. */
const LABEL = new RegExp(`^${WORD}(?: \\(?(?:([A-Z]{3})|[${CURRENCY_SIGNS.join('')}])\\)?)? ?:?$`);

/** A subtotal such as `East Total`. A product may have such a name too, so only `totalRows: 'skip'` leaves it out. */
const GROUP_LABEL = new RegExp(`^.* (?:${TOTAL}) ?:?$`);

let currencyCodes: ReadonlySet<string> | undefined;

function isTotalsWord(label: string): boolean {
  const [matched, code] = LABEL.exec(label) ?? [];
  return code ? (currencyCodes ??= new Set(Intl.supportedValuesOf('currency'))).has(code) : matched !== undefined;
}

/** Whether a field is a number or an amount, with either decimal mark. */
export function isFigure(field: string): boolean {
  const { bare } = bareAmount(field.trim().replace(/ ?%$/, ''));
  return (numberUnder('.', bare) ?? numberUnder(',', bare)) !== undefined;
}

/** The first field that is filled. */
export const labelOf = ({ fields }: RawRow): string => (fields.find((field) => !isBlank(field)) ?? '').trim();

/** Whether a row starts with just a totals word, and has a figure. */
export const isTotalsRow = (row: RawRow): boolean => isTotalsWord(labelOf(row)) && row.fields.some(isFigure);

/** Names the option where a backslash before a quote or a delimiter may be what broke the row. */
export const withEscapeAdvice = (reason: string, { text }: RawRow): string =>
  /\\[",;|\t]/.test(text) ? `${reason} ${cause('escapes')}` : reason;

/** The names in a `#Fields:` line of a W3C log, such as CloudFront's. */
export const fieldsDirective = ({ text }: RawRow): string[] | undefined =>
  text.startsWith('#Fields:') ? text.slice('#Fields:'.length).trim().split(/\s+/) : undefined;

/** Why a row does not fit a header of `columns` names. Empty fields past the last name do fit. */
export function shapeFault(row: RawRow, columns: number): ReadFault | undefined {
  const { fields } = row;
  if (row.textAfterQuote) return { value: excerpt(row.text), cause: withEscapeAdvice(cause('afterQuote'), row) };
  if (fields.length < columns) {
    const reason = fields.length === 1 ? cause('loneRow', columns) : cause('shortRow', fields.length, columns);
    return { value: excerpt(row.text), cause: reason };
  }
  for (let index = columns; index < fields.length; index++) {
    const extra = fields[index] ?? '';
    if (!isBlank(extra))
      return { value: excerpt(extra), cause: withEscapeAdvice(cause('wideRow', index + 1, columns), row) };
  }
  return undefined;
}

/** A line above the header. */
export interface Title {
  readonly text: string;
  readonly label: string;
}

const LONGEST_TITLE = 200;

/** A line that starts with a digit may be a plain row, which is passed over unseen. */
export const titlesOf = (above: readonly RawRow[]): Title[] =>
  above
    .map((row) => ({ text: row.text.trim(), label: caselessName(labelOf(row)) }))
    .filter(({ text, label }) => text.length <= LONGEST_TITLE && /^\D/.test(label));

/** What a line between the header and the footer is. */
export type Role = 'data' | 'comment' | 'title' | 'totals' | 'header or value' | 'same header' | 'other header';

/** Characters that the names may take in a pattern. Past that, it holds only their first letters. */
const NAMES_LENGTH = 800;

/** Tells the lines of a table that are not data. Files, streams and `infer` all ask it. */
export class LineRoles {
  private readonly header: readonly string[];
  /** In lower case: the header's names, and the declared ones. */
  private readonly names: ReadonlySet<string>;

  constructor(
    readonly dialect: Dialect,
    readonly read: ReadOptions,
    columns: readonly Named[] = [],
  ) {
    this.header = dialect.header.map(caselessName);
    const declared = columns.flatMap(({ name, aliases = [] }) => [name, ...aliases].map(caselessName));
    this.names = new Set(dialect.headerLine > 0 ? [...this.header, ...declared].filter(Boolean) : []);
  }

  of(row: RawRow): Role {
    if (this.dialect.comment && row.text.startsWith(this.dialect.comment)) {
      const names = fieldsDirective(row);
      return !names ? 'comment' : names.join() === this.dialect.header.join() ? 'same header' : 'other header';
    }
    if (this.dialect.titles?.some(({ text }) => text === row.text.trim())) return 'title';
    const label = labelOf(row);
    if (this.names.has(label.toLowerCase())) {
      const role = this.headerRole(row);
      if (role) return role;
    }
    const { totalRows } = this.read;
    if (totalRows === 'keep') return 'data';
    const isGroup = totalRows === 'skip' && GROUP_LABEL.test(label);
    const isTotals = isGroup ? row.fields.filter((field) => !isBlank(field) && !isFigure(field)).length === 1 : true;
    return (isGroup || isTotalsWord(label)) && isTotals && row.fields.some(isFigure) ? 'totals' : 'data';
  }

  /**
   * Whether a row that is set off from the table is the header of another, whatever its names: it has two or more words
   * and nothing else, one of them where numbers or times belong.
   */
  startsTable({ fields }: RawRow, isTypedAt: (position: number) => boolean): boolean {
    const { noteRows, nullValues } = this.read;
    const cells = fields
      .map((field) => field.trim())
      .map((cell) => (isValue(cell) && !nullValues?.includes(cell) ? cell : ''));
    const isWord = (cell: string): boolean =>
      /^[^\d]*\p{L}/u.test(cell) && kindOf(cell) === 'text' && !MONTH_ONLY.test(cell);
    const filled = cells.filter(Boolean);
    const isInTypedColumn = cells.some((cell, position) => cell !== '' && isTypedAt(position));
    return noteRows !== 'keep' && filled.length > 1 && isInTypedColumn && filled.every(isWord);
  }

  /** Why a line is skipped. Without the option that decides, totals and a header of one name are doubts instead. */
  verdictOn(role: Exclude<Role, 'data' | 'other header'>): NotData {
    const { totalRows, noteRows } = this.read;
    switch (role) {
      case 'comment':
        return { skipped: cause('skippedComment') };
      case 'title':
        return { skipped: cause('skippedTitle') };
      case 'same header':
        return { skipped: cause('skippedHeader') };
      case 'header or value':
        return noteRows ? { skipped: cause('skippedHeader') } : { skipped: cause('headerOrValue'), isDoubt: true };
      case 'totals':
        return totalRows ? { skipped: cause('skippedTotals') } : { skipped: cause('totals'), isDoubt: true };
    }
  }

  /** A pattern that fails at the start of every row whose role may not be `data`, and of a blank one. */
  dataGuard(): string {
    const { delimiter, titles = [] } = this.dialect;
    const labels = [...this.names, ...titles.map(({ label }) => label)];
    const most = Math.ceil(NAMES_LENGTH / labels.length);
    const anyCase = (letter: string): string =>
      letter === letter.toUpperCase() ? literally(letter) : `[${letter}${letter.toUpperCase()}]`;
    const names = labels.map((name) => {
      const start = [...name.replace(/".*/s, '')].slice(0, most);
      return start.map(anyCase).join('') + (start.length === name.length ? `[ \\t"]*[${delimiter}\\r\\n]` : '');
    });
    const group = this.read.totalRows === 'skip' ? `|[^\\r\\n]{0,200} (?:${TOTAL})` : '';
    const starts = [`[\\r\\n${this.dialect.comment ?? ''}]`, `${WORD}(?![A-Za-z])${group}`, ...new Set(names)];
    return `(?![${delimiter} \\t\\u00a0\\ufeff"]*(?:${starts.join('|')}))`;
  }

  /** A row is a header if it has two or more names, and either nothing else or every name of the first header. */
  private headerRole(row: RawRow): Role | undefined {
    const cells = row.fields.slice(0, extentOf(row)).map(caselessName);
    const named = new Set(cells.filter((cell) => this.names.has(cell)));
    if (this.header.length === 1 && cells.join() === this.header[0])
      return this.read.noteRows === 'keep' ? undefined : 'header or value';
    if (named.size < 2) return undefined;
    if (cells.join('\n') === this.header.join('\n').trimEnd()) return 'same header';
    const isAllNames = cells.every((cell) => cell === '' || named.has(cell));
    return isAllNames || this.header.every((name) => name === '' || named.has(name)) ? 'other header' : undefined;
  }
}
