import { ALL_DELIMITERS, type Delimiter, type ReadOptions } from '../../model/files/read-options';

export interface RawRow {
  /** Without its line end. */
  readonly text: string;
  readonly fields: string[];
  /** Where the next row starts. */
  readonly end: number;
  readonly lines: number;
  readonly textAfterQuote?: boolean;
}

export type NumberedRow = RawRow & { readonly line: number };

/** Cuts the row that starts at `at`, from text that ends in a line break. Undefined: a quote is still open. */
export type Splitter = (text: string, at: number) => RawRow | undefined;

const REST_OF_LINE = /[^\r\n]*/y;
const afterLineEnd = (text: string, at: number): number => at + (text.startsWith('\r\n', at) ? 2 : 1);

function endOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  pattern.test(text);
  return pattern.lastIndex;
}

export const splitLine = (text: string, at: number): RawRow => {
  const stop = endOf(REST_OF_LINE, text, at);
  return { text: text.slice(at, stop), fields: [], end: afterLineEnd(text, stop), lines: 1 };
};

/** The same as `text.split(delimiter)`, but quicker. */
function cutAt(delimiter: string, text: string): string[] {
  const fields: string[] = [];
  let at = 0;
  for (let next; (next = text.indexOf(delimiter, at)) >= 0; at = next + 1) fields.push(text.slice(at, next));
  fields.push(text.slice(at));
  return fields;
}

/** How a line is cut into fields. */
export interface Splitting extends Pick<ReadOptions, 'escape' | 'comment'> {
  readonly delimiter: Delimiter;
  /** The file puts spaces around its delimiters, so they are no part of a value. */
  readonly padded?: boolean;
  /** No field spans lines, so a quote that its line does not close is text. */
  readonly singleLine?: boolean;
}

const REST_OF_FIELD = new Map(
  ALL_DELIMITERS.map((delimiter) => [delimiter, new RegExp(`[^${delimiter}\\r\\n]*`, 'y')]),
);

const CONTROLS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

/** `\\N` by itself is how such files write null. */
const unescaped = (field: string): string =>
  field === '\\N' ? '' : field.replace(/\\(.)/gs, (_escape, character: string) => CONTROLS[character] ?? character);

/** RFC 4180, with any line end. A quote opens a field only at its start, after any spaces; elsewhere it is text. */
export function delimitedSplitter(
  delimiter: Delimiter,
  { padded, escape, comment, singleLine }: Partial<Splitting> = {},
): Splitter {
  const restOfField = REST_OF_FIELD.get(delimiter) as RegExp;
  const bare = (field: string): string => (padded ? field.replace(/^ +|(?<! ) +$/g, '') : field);

  /** Whether the character at `at` follows an odd number of backslashes. */
  function isEscaped(text: string, at: number): boolean {
    let start = at;
    while (escape && text[start - 1] === escape) start--;
    return (at - start) % 2 === 1;
  }

  function closingQuote(text: string, open: number): number {
    let close = text.indexOf('"', open + 1);
    while (close >= 0 && (isEscaped(text, close) || text[close + 1] === '"'))
      close = text.indexOf('"', close + (isEscaped(text, close) ? 1 : 2));
    return close;
  }

  function withQuotes(text: string, start: number): RawRow | undefined {
    const fields: string[] = [];
    let textAfterQuote = false;
    let stop = start - 1;
    const line = singleLine && splitLine(text, start).text;
    do {
      const at = stop + 1;
      let open = at;
      // Where files were joined, a byte order mark stands before each header.
      if (text[open] === '\ufeff') open++;
      while (text[open] === ' ' && delimiter !== ' ') open++;
      if (text[open] === '"' && (!line || closingQuote(line, open - start) >= 0)) {
        const close = closingQuote(text, open);
        if (close < 0) return undefined;
        const quoted = text.slice(open + 1, close);
        fields.push(
          escape
            ? unescaped(quoted.replace(/\\.|""/gs, (pair) => (pair === '""' ? '"' : pair)))
            : quoted.replaceAll('""', '"'),
        );
        stop = endOf(restOfField, text, close + 1);
        textAfterQuote ||= stop > close + 1 && /[^ ]/.test(text.slice(close + 1, stop));
      } else {
        stop = endOf(restOfField, text, at);
        while (stop < text.length && isEscaped(text, stop)) stop = endOf(restOfField, text, afterLineEnd(text, stop));
        if (stop === text.length && escape) return undefined;
        fields.push(escape ? unescaped(bare(text.slice(at, stop))) : bare(text.slice(at, stop)));
      }
    } while (text[stop] === delimiter);
    const row = text.slice(start, stop);
    const lines = 1 + (row.match(/\r\n?|\n/g)?.length ?? 0);
    return { text: row, fields, end: afterLineEnd(text, stop), lines, textAfterQuote };
  }

  return (text, at) => {
    const line = splitLine(text, at);
    if (comment && text[at] === comment) return { ...line, fields: [line.text] };
    if (line.text.includes('"') || (escape && line.text.includes(escape))) return withQuotes(text, at);
    const fields = cutAt(delimiter, line.text);
    return { text: line.text, fields: padded ? fields.map(bare) : fields, end: line.end, lines: 1 };
  };
}

/** Counts line ends as an editor does. */
export function countLines(text: string, from: number, to: number): number {
  if (to - from > 1000) {
    // Searching is much quicker than looking at each character.
    const part = text.slice(from, to);
    if (!/[^\n]/.test(part)) return part.length;
    if (!part.includes('\r')) return part.split('\n').length - 1;
  }
  let lines = 0;
  for (let at = from; at < to; at++) {
    const code = text.charCodeAt(at);
    if (code === 10 || (code === 13 && text.charCodeAt(at + 1) !== 10)) lines++;
  }
  return lines;
}

const BLANKS = new Map(ALL_DELIMITERS.map((delimiter) => [delimiter, new RegExp(`[${delimiter} \\t\\r\\n]*`, 'y')]));

/** Where the next row starts that has more than spaces and delimiters. A file may hold millions of others. */
export function skipBlankRows(text: string, at: number, delimiter: Delimiter): number {
  // Most rows start with a letter.
  if (text.charCodeAt(at) > 0x3b && text[at] !== '|') return at;
  let end = endOf(BLANKS.get(delimiter) as RegExp, text, at);
  while (end > at && text[end - 1] !== '\n' && text[end - 1] !== '\r') end--;
  return end;
}

/** The whole rows of a text that are not blank, with the lines that they start on. */
export function* filledRows(text: string, splitting: Splitting, firstLine = 1): Iterable<NumberedRow> {
  const { delimiter } = splitting;
  const split = delimitedSplitter(delimiter, splitting);
  for (let at = 0, line = firstLine; ;) {
    line += countLines(text, at, (at = skipBlankRows(text, at, delimiter)));
    const row = at < text.length && split(text, at);
    if (!row) return;
    if (!isBlankRow(row)) yield { ...row, line };
    line += row.lines;
    at = row.end;
  }
}

export const isBlankRow = (row: RawRow): boolean => !row.textAfterQuote && row.fields.every(isBlank);

/** How many fields a row has, without the blank ones at its end. */
export const extentOf = ({ fields }: RawRow): number => fields.findLastIndex((field) => !isBlank(field)) + 1;

/** How many rows of one field may stand between a blank line and the header of a second table. */
export const MOST_TITLES_BELOW_GAP = 3;

export const isBelowGap = (row: NumberedRow, above?: NumberedRow): boolean =>
  above !== undefined && row.line > above.line + above.lines;

export const isBlank = (text: string): boolean => text === '' || (text.charCodeAt(0) <= 0x20 && !/[^ \t]/.test(text));

export const withLineEnd = (text: string, lineEnd = '\n'): string =>
  /[\r\n]/.test(text.slice(-1)) ? text : text + lineEnd;
