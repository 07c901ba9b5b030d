import { show } from '../../model/core/text';
import { cause } from '../../model/files/read-causes';
import { MOST_FILE_COLUMNS, MOST_ROWS_ABOVE_HEADER } from '../../model/files/read-limits';
import { DELIMITERS, type Delimiter, type ReadOptions } from '../../model/files/read-options';
import { NameMatcher } from '../values/column-names';
import { excerpt, FileFault } from '../values/refusal';
import {
  assertHeader,
  assertNotOneColumn,
  assertTitles,
  bodyBelow,
  namedHeader,
  namedIn,
  startsTyped,
  unnamedHeader,
  type KnownColumn,
} from './header';
import { fieldsDirective, shapeFault, titlesOf, type Title } from './line-roles';
import { withoutRivals, type Reading } from './rival-delimiters';
import { extentOf, filledRows, type NumberedRow, type Splitting } from './rows';
import { isTyped, valuesAt } from './headerless';

export interface DialectOptions extends Pick<
  ReadOptions,
  'delimiter' | 'header' | 'headerLine' | 'escape' | 'comment' | 'fieldsVary'
> {
  /** The header is the row that names them. Without them, it is told from the values below it. */
  readonly columns?: readonly KnownColumn[];
}

/** How a delimited text is laid out. It is plain JSON. */
export interface Dialect extends Splitting {
  /** It has a space for its delimiter or a `#Fields:` header, as logs do. They write `-` for null. */
  readonly isLog?: boolean;
  /** Trimmed. It ends with the last column that has a name or values. */
  readonly header: readonly string[];
  /** The titles above the header, which come again where files were joined. */
  readonly titles?: readonly Title[];
  /** 0: the text has no header. */
  readonly headerLine: number;
  /** The first line after the header. */
  readonly firstLine: number;
  /** The first column holds numbers or times, so a line that starts with words cannot be a row. */
  readonly startsTyped: boolean;
  /** How many fields the first rows have, empty extras included, and how they end. */
  readonly width: number;
  readonly lineEnd: '\n' | '\r\n';
}

const SAMPLED_ROWS = MOST_ROWS_ABOVE_HEADER + 70;

/** The dashes that database shells draw below a header. */
const RULE = /^(?=.*---)[-+,;|\t ]+$/;

function sample(text: string, splitting: Splitting, firstLine = 1): NumberedRow[] {
  const rows: NumberedRow[] = [];
  for (const row of filledRows(text, splitting)) if (row.line >= firstLine && rows.push(row) === SAMPLED_ROWS) break;
  return rows;
}

interface Candidate extends Reading {
  readonly above: readonly NumberedRow[];
  readonly rule?: NumberedRow;
  /** Compared item by item. */
  readonly score: readonly number[];
}

function namesOf(header: NumberedRow, body: readonly NumberedRow[]): string[] {
  const within = body.filter(({ fields }) => fields.length === header.fields.length);
  return header.fields.slice(0, Math.max(...[header, ...within].map(extentOf))).map((field) => field.trim());
}

/** Without a header, the fields come in the declared order. The first row shows how many there are, where that is open. */
function namesByPosition([first]: readonly NumberedRow[], { columns, fieldsVary }: DialectOptions): string[] {
  const length = (columns && !fieldsVary ? undefined : first?.fields.length) ?? columns?.length ?? 0;
  return Array.from({ length }, (_, position) => columns?.[position]?.name ?? '');
}

function candidateFor(text: string, delimiter: Delimiter, options: DialectOptions, matcher?: NameMatcher): Candidate {
  const { header: hasHeader = true, headerLine } = options;
  const all = sample(text, { ...options, delimiter }, headerLine);
  const uncommented = all.filter((row) => row.text[0] !== options.comment);
  const directive = hasHeader && options.comment ? all.find(fieldsDirective) : undefined;
  const sampled = directive
    ? [{ ...directive, fields: fieldsDirective(directive) ?? [] }, ...uncommented]
    : uncommented;
  const rows = sampled.filter((row, index) => !hasHeader || index === 0 || !RULE.test(row.text));
  const find = (): number => (matcher ? namedHeader(rows, matcher) : unnamedHeader(rows));
  const position = !hasHeader ? -1 : headerLine || directive ? 0 : find();
  const header = hasHeader ? rows[Math.max(position, 0)] : undefined;
  const next = header && sampled[sampled.indexOf(header) + 1];
  const body = bodyBelow(rows, header ? Math.max(position, 0) : -1);
  const names = header ? namesOf(header, body) : namesByPosition(body, options);
  const fitting = body.filter((row) => !shapeFault(row, names.length)).length;
  const splits = names.length > 1 && !header?.textAfterQuote;
  const named = header && matcher && position >= 0 ? namedIn(header, matcher) : 0;
  return {
    delimiter,
    above: rows.slice(0, Math.max(position, 0)),
    header,
    rule: next && RULE.test(next.text) ? next : undefined,
    body,
    tail: rows.filter((row) => row.line > (body.at(-1)?.line ?? Infinity) && extentOf(row) === 1),
    names,
    score: [named, +(splits && (fitting > 0 || body.length === 0)), +(splits && position <= 0), fitting, names.length],
  };
}

function byScore(a: Candidate, b: Candidate): number {
  return a.score.map((points, index) => (b.score[index] ?? 0) - points).find((difference) => difference !== 0) ?? 0;
}

/** The best candidate. Those that cut the same header into several names, and as many declared ones, are its rivals. */
function bestOf(text: string, candidates: readonly Candidate[], { columns }: DialectOptions): Candidate {
  const [best, ...others] = candidates.toSorted(byScore) as [Candidate, ...Candidate[]];
  const isRival = ({ header, score: [named, splits] }: Candidate): boolean =>
    splits === 1 && named === best.score[0] && header?.line === best.header?.line;
  return withoutRivals(text, best, others.filter(isRival), columns);
}

/** A space is the delimiter only if it cuts every row into the same number of fields, some of them numbers or times. */
function spacedCandidate(
  text: string,
  best: Candidate,
  options: DialectOptions,
  matcher?: NameMatcher,
): Candidate | undefined {
  const first = best.header ?? best.body[0];
  const spaces = (best.body[0] ?? first)?.text.split(' ').length ?? 0;
  if (!first || spaces < Math.max(3, first.fields.length + +!fieldsDirective(first))) return undefined;
  // Another delimiter that cuts the rows comes first, unless it cuts through a quoted value.
  const cutsQuote = (best.body[0] ?? first).fields.some((field) => / "[^"]*$/.test(field));
  if (first.fields.length > 1 && !cutsQuote && !fieldsDirective(first)) return undefined;
  const candidate = candidateFor(text, ' ', options, matcher);
  const { above, body, names, score } = candidate;
  const isEven = above.length === 0 && body.every((row) => !shapeFault(row, names.length));
  const hasTypes = names.some((_name, position) => isTyped(valuesAt(body, position)));
  return isEven && hasTypes && names.length > 2 && (score[0] ?? 0) >= (best.score[0] ?? 0) ? candidate : undefined;
}

/** No row of the text names any declared column. */
export class NoHeader extends FileFault {
  constructor({ line, text }: NumberedRow, columns: readonly KnownColumn[], delimiter?: Delimiter) {
    const between = delimiter ? `with the delimiter ${show(delimiter)}` : 'between commas, semicolons, tabs or pipes';
    const expected = show(columns.map(({ name }) => name).join(', '));
    const reason =
      `No header names any of the columns ${expected} ${between}. ` +
      'Add aliases, or set read.header to false if the file has none.';
    super({ line, value: excerpt(text), cause: reason });
  }
}

/** Detects the delimiter and the header from the start of a text, which ends in a line break. */
export function findDialect(text: string, declared: DialectOptions = {}): Dialect {
  const hasDirective = /^(?:#[^\r\n]*[\r\n]+){0,20}#Fields:/.test(text);
  const options = hasDirective ? { ...declared, comment: '#' as const, singleLine: true } : declared;
  const { columns, headerLine } = options;
  const matcher = columns && new NameMatcher(columns);
  const present = DELIMITERS.filter((delimiter) => delimiter === ',' || delimiter === ';' || text.includes(delimiter));
  const candidates = (options.delimiter ? [options.delimiter] : present).map((each) =>
    candidateFor(text, each, options, matcher),
  );
  const best = bestOf(text, candidates, options);
  const spaces = options.delimiter ? undefined : spacedCandidate(text, best, options, matcher);
  const { delimiter, above, header, rule, body, names, score } = spaces ?? best;
  if (names.length > MOST_FILE_COLUMNS) throw new FileFault({ line: header?.line, cause: cause('manyColumns') });
  const isFirstTyped = startsTyped(body, columns?.[matcher?.find(names[0] ?? '') ?? -1]?.type);
  if (options.header !== false) {
    if (headerLine && header?.line !== headerLine)
      throw new FileFault({ line: headerLine, cause: 'read.headerLine names this line, but no row starts on it.' });
    if (!header) throw new FileFault({ cause: /"/.test(text) ? cause('openQuote') : 'The file has no header.' });
    if (columns && score[0] === 0) throw new NoHeader(header, columns, options.delimiter);
    assertTitles(above, header, isFirstTyped);
    if (!columns) assertNotOneColumn(above, header, body);
    if (!columns && !options.header && !headerLine) assertHeader(header, body, above.at(-1));
  }
  const last = rule ?? header;
  const first = body[0] ?? header;
  const spaced = header?.text.split(delimiter).slice(1, names.length) ?? [];
  return {
    delimiter,
    escape: options.escape,
    comment: options.comment,
    ...(hasDirective && { singleLine: true }),
    isLog: delimiter === ' ' || hasDirective,
    padded: spaced.length > 0 && spaced.every((cell) => cell.startsWith(' ')),
    header: names,
    // In a table of one column, a title could be a value.
    ...(above.length > 0 && names.length > 1 && { titles: titlesOf(above) }),
    headerLine: header?.line ?? 0,
    firstLine: last ? last.line + last.lines : 1,
    startsTyped: isFirstTyped,
    width: Math.max(names.length, first?.fields.length ?? 0),
    lineEnd: first && text.startsWith('\r\n', first.end - 2) ? '\r\n' : '\n',
  };
}
