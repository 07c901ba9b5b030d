import { count } from '../../model/core/text';
import { cause } from '../../model/files/read-causes';
import { MOST_FILE_COLUMNS } from '../../model/files/read-limits';
import { DATE_ORDERS, type ReadOptions } from '../../model/files/read-options';
import { describeFault, type ReadFault } from '../../model/files/read-results';
import type { Walker } from '../formats/bytes';
import { findDialect, type Dialect } from '../formats/dialect';
import { findFooter, proven } from '../formats/footer';
import type { FormatName, Head } from '../formats/head';
import { JsonWalker } from '../formats/json-walker';
import { LineRoles, shapeFault } from '../formats/line-roles';
import { anyField, compilePlain, rowPatterns } from '../formats/plain';
import { inDialect } from '../formats/plan';
import { extentOf, type RawRow } from '../formats/rows';
import { LAST_ROWS, RowWalker, type RowVisitor } from '../formats/walker';
import { caselessName, distinctNames } from '../values/column-names';
import { ExactNumber, isPlainObject, parseExact, parseVerbatim, tryParse } from '../values/json';
import { declaredNotation, type Notation, type TimeFormat } from '../values/notation';
import { NULL_WORD } from '../values/problem';
import { excerpt, FileFault } from '../values/refusal';
import { numberSign, SIGN_PATTERNS, signsOf, timeSigns, type Sign } from '../values/signs';
import { timeFormatOf, timePattern } from '../values/time-formats';
import { typeOfSigns, typesOfColumns } from './column-types';
import { EMPTY, MOST_STRUCT_FIELDS, schemaOf, widen, type Schema, type SeenField, type SeenType } from './schema';
import { looksLikeExport, parseRow } from '../formats/json-rows';
import { JsonScanner } from '../formats/json-splitter';
import { wrappingKey } from '../formats/json-unwrapper';

/** A number is a time only in a column that is declared as one. */
const notationOf = (read: ReadOptions): Notation => ({ ...declaredNotation(read), numericDates: undefined });

/** Sees every row of a file. Malformed rows say nothing about types: converting the file refuses them. */
export abstract class Survey implements RowVisitor {
  plain: readonly RegExp[] = [];
  lineEnd?: string;
  private malformed = 0;
  protected firstFault?: ReadFault;

  abstract readonly walker: Walker;

  abstract row(row: RawRow, line: number): void;
  abstract schema(): Schema;

  protected skip(fault: ReadFault): void {
    this.malformed++;
    this.firstFault ??= fault;
  }

  protected get notes(): string[] {
    const { malformed, firstFault } = this;
    return firstFault ? [`${count(malformed, 'malformed row')}, the first at ${describeFault(firstFault)}`] : [];
  }
}

const FIRST_COMPILE_AFTER_ROWS = 200;

const showsNumbersOrTimes = (signs: ReadonlySet<Sign> = new Set()): boolean =>
  !signs.has('string') && [...signs].some((sign) => sign !== 'boolean' && sign !== 'null-word');

export class DelimitedSurvey extends Survey {
  private readonly signs: Set<Sign>[];
  private rowsRead = 0;
  private nextCompile = FIRST_COMPILE_AFTER_ROWS;
  private compiled = '';
  private readonly timeFormats: (TimeFormat | undefined)[] = [];
  private readonly notation: Notation;
  private readonly roles: LineRoles;
  /** Rows that these do not take for data are never passed over. */
  protected guard: LineRoles;
  /** Rows with only a first field wait, because the last of them may be notes. */
  private readonly lone: { readonly row: RawRow; readonly line: number }[] = [];
  readonly walker: RowWalker;

  constructor(
    private readonly dialect: Dialect,
    read: ReadOptions,
  ) {
    super();
    this.lineEnd = dialect.lineEnd;
    this.signs = dialect.header.map(() => new Set());
    this.notation = inDialect(notationOf(read), dialect);
    this.roles = this.guard = new LineRoles(dialect, read);
    this.walker = new RowWalker(dialect, this);
  }

  row(row: RawRow, line: number, isSetOff?: boolean): void {
    if (this.roles.of(row) !== 'data') return;
    if (isSetOff && this.roles.startsTable(row, (position) => showsNumbersOrTimes(this.signs[position])))
      throw new FileFault({ line, value: excerpt(row.text), cause: cause('otherTable', line) });
    if (extentOf(row) > 1) return this.see(row, line);
    const oldest = this.lone.push({ row, line }) > LAST_ROWS && this.lone.shift();
    if (oldest) this.see(oldest.row, oldest.line);
  }

  private see(row: RawRow, line: number): void {
    const fault = shapeFault(row, this.signs.length);
    if (fault) return this.skip({ line, ...fault });
    this.signs.forEach((signs, index) => {
      const text = signs.has('string') ? '' : (row.fields[index] as string).trim();
      if (text === '' || this.notation.nullValues?.includes(text)) return;
      for (const sign of signsOf(text, this.notation)) signs.add(sign);
    });
    if (++this.rowsRead === this.nextCompile) this.compile(row);
  }

  /** From here on, rows that show nothing new are passed over. */
  private compile(last: RawRow): void {
    this.nextCompile *= 2;
    const { delimiter, padded } = this.dialect;
    const fields = this.signs.map((signs, index) => {
      if (signs.has('string')) return anyField(this.dialect);
      const known = [...signs].filter(
        (sign) => SIGN_PATTERNS[sign] && (!/^(point|comma)$/.test(sign) || signs.has('double')),
      );
      const times = this.timesLike(last.fields[index] as string, index);
      const union = (some: Sign[]): string => times + some.map((sign) => `${SIGN_PATTERNS[sign]}|`).join('');
      const bare = known.filter((sign) => delimiter !== ',' || !sign.startsWith('comma'));
      return `(?:${union(bare)}"(?:${union(known)})"|)`;
    });
    if (padded || fields.join() === this.compiled) return;
    this.compiled = fields.join();
    const firstText = this.signs.findIndex((signs) => signs.has('string'));
    this.plain = compilePlain(rowPatterns(fields, this.guard, firstText < 0 ? fields.length : firstText));
  }

  /** Alternatives for the times that are written as one just seen, and show no other order than their column has. */
  private timesLike(value: string, index: number): string {
    const signs = this.signs[index] as Set<Sign>;
    const isSeen = !this.notation.nullValues?.includes(value);
    const format = (this.timeFormats[index] = (isSeen ? timeFormatOf([value]) : undefined) ?? this.timeFormats[index]);
    const dateOrder = this.notation.dateOrder ?? DATE_ORDERS.find((order) => signs.has(order));
    const pattern = format && timePattern(format, { ...this.notation, dateOrder }, signs.has('either-order'));
    return pattern ? `${pattern}|` : '';
  }

  schema(): Schema {
    const footer = proven(findFooter(this.walker.lastRows(), this.roles), 'none', this.roles);
    for (const { row, line } of this.lone.splice(0))
      if (line < (footer.lines[0]?.line ?? Infinity)) this.see(row, line);
    const verdicts = typesOfColumns(this.signs, this.notation);
    const { header, headerLine } = this.dialect;
    const notes = [...(headerLine > 1 ? [`The header is on line ${headerLine}.`] : []), ...this.notes];
    const fields = distinctNames(header).map((name, index): SeenField => {
      const verdict = verdicts[index] ?? EMPTY;
      if (this.signs[index]?.has('short-year'))
        notes.push(`${name} stays text. If it holds dates, their century is not given: set read.twoDigitYearsFrom.`);
      if (this.signs[index]?.has('amount'))
        notes.push(`${name} stays text. If it holds amounts, declare it as a decimal.`);
      if (this.signs[index]?.has('null-word') && typeof verdict !== 'string' && !/string|empty/.test(verdict.kind))
        notes.push(`${name} has values such as NA, which are read as null.`);
      if (typeof verdict !== 'string') return { name, type: verdict };
      const values = verdict === 'dateOrder' ? 'dates' : 'numbers';
      notes.push(`${name} stays text, because its ${values} can be read in two ways. Set read.${verdict}.`);
      return { name, type: { kind: 'string' } };
    });
    return schemaOf(fields, notes);
  }
}

const DEEPEST_NESTING = 14;

/** Everything that was seen at one place in the objects of a file. */
class Place {
  private readonly signs = new Set<Sign>();
  private items?: Place;
  private keys?: Map<string, Place>;
  /** The values of keys past the most that a struct has. */
  private others?: Place;
  private readonly byCaselessKey = new Map<string, Place>();

  constructor(
    readonly name: string,
    private readonly depth: number,
  ) {}

  see(value: unknown, notation: Notation): void {
    if (value === null || this.signs.has('string')) return;
    if (typeof value === 'string') {
      if (notation.nullValues?.includes(value) || NULL_WORD.test(value)) return;
      this.signs.add(/^\d{4}-\d\d-\d\d/.test(value) ? (timeSigns(value, notation)[0] ?? 'string') : 'string');
    } else if (typeof value === 'number') this.signs.add(Number.isSafeInteger(value) ? 'bigint' : 'double');
    else if (typeof value === 'boolean') this.signs.add('boolean');
    else if (value instanceof ExactNumber) this.signs.add(numberSign(value.digits));
    else if (this.depth > DEEPEST_NESTING) this.signs.add('string');
    else if (Array.isArray(value)) {
      this.items ??= new Place('', this.depth + 1);
      for (const item of value) this.items.see(item, notation);
    } else {
      this.keys ??= new Map();
      for (const key in value as object)
        this.placeOf(key, value as object, this.keys).see((value as Record<string, unknown>)[key], notation);
    }
  }

  /** Keys that differ only in letter case are one column, unless one object has both. */
  private placeOf(key: string, object: object, keys: Map<string, Place>): Place {
    const known = keys.get(key);
    if (known) return known;
    const alike = this.byCaselessKey.get(caselessName(key));
    if (alike && !Object.hasOwn(object, alike.name)) return alike;
    if (this.depth === 0 && keys.size >= MOST_FILE_COLUMNS) throw new FileFault({ cause: cause('manyColumns') });
    if (this.depth > 0 && keys.size >= MOST_STRUCT_FIELDS) return (this.others ??= new Place('', this.depth + 1));
    const place = new Place(key, this.depth + 1);
    keys.set(key, place);
    if (!alike) this.byCaselessKey.set(caselessName(key), place);
    return place;
  }

  fields(): SeenField[] {
    return [...(this.keys?.values() ?? [])].map((place) => ({ name: place.name, type: place.type() }));
  }

  private type(): SeenType {
    const types = [typeOfSigns(this.signs)];
    if (this.items) types.push({ kind: 'array', element: this.items.type() });
    if (this.keys) types.push({ kind: 'struct', fields: this.fields() });
    if (this.others) types.push({ kind: 'map', key: { kind: 'string' }, value: this.others.type() });
    return types.reduce(widen);
  }
}

/** Only an exact parse tells 8.0 from 8. After these rows a column of such numbers is known to be double. */
const EXACT_ROWS = 200;

class JsonSurvey extends Survey {
  private readonly root = new Place('', 0);
  private rowsRead = 0;

  readonly walker: JsonWalker;

  constructor(
    isArray: boolean,
    private readonly notation: Notation,
  ) {
    super();
    this.walker = new JsonWalker(isArray, this);
  }

  row({ text }: RawRow, line: number): void {
    const object = parseRow(text, ++this.rowsRead <= EXACT_ROWS ? parseVerbatim : parseExact, this.notation);
    if (isPlainObject(object)) this.root.see(object, this.notation);
    else this.skip({ line, value: excerpt(text), cause: cause('notObject') });
  }

  schema(): Schema {
    const fields = this.root.fields();
    if (fields.length === 0 && (this.firstFault || !this.notation.allowEmpty))
      throw new FileFault(this.firstFault ?? { cause: cause('empty') });
    return schemaOf(fields, this.notes);
  }
}

/** Refuses JSON whose documents are nothing but a wrapper, which would otherwise be read as one row each. */
function assertNotWrapped(head: string): void {
  if (looksLikeExport(head)) throw new FileFault({ cause: cause('dynamodb') });
  const wrapping = /^\s*\{\s*"[^"]*"\s*:\s*\[/.test(head) ? wrappingKey(head) : undefined;
  if (!wrapping?.isFirst) return;
  const scanner = new JsonScanner();
  const first = tryParse(
    head.slice(0, scanner.endOfDocument(head, scanner.startOfDocument(head, 0), true)),
    parseExact,
  );
  if (Object.keys(first ?? {}).length < 2) throw new FileFault({ cause: cause('wrapped', wrapping.key) });
}

const SURVEYS: Record<FormatName, (head: Head, read: ReadOptions) => Survey> = {
  delimited: ({ text }, read) => new DelimitedSurvey(findDialect(text, read), read),
  json({ isArray = false, text }, read) {
    if (!read.rowsAt && !read.typedJson) assertNotWrapped(text);
    return new JsonSurvey(isArray, notationOf(read));
  },
  parquet() {
    throw new FileFault({ cause: 'The file is Parquet, and too large to infer a schema from.' });
  },
};

/** What sees every row of a text. A Parquet file on disk needs none, because it holds its schema. */
export const surveyOf = (head: Head, read: ReadOptions): Survey => SURVEYS[head.format](head, read);
