import { withShownFaults } from '../../model/files/hidden-values';
import type { ReadSpec, Refused } from '../../model/files/read-results';
import { distinctNames, NameMatcher, UNDECLARED } from '../values/column-names';
import { isPlainObject, parseExact, textOf, tryParse } from '../values/json';
import { declaredNotation, type Notation } from '../values/notation';
import { asRefusal, excerpt, refused } from '../values/refusal';
import { timeFormatOf } from '../values/time-formats';
import { columnFaults, matchHeader, type Examples } from './column-faults';
import { delimitedReader } from './delimited-rows';
import { findDialect, type Dialect } from './dialect';
import { firstLineOf, type Footer } from './footer';
import { readFormat, type FormatName, type Head } from './head';
import { namedIn } from './header';
import { keysOf, type Key } from './json-keys';
import { jsonReader, looksLikeExport, parseRow } from './json-rows';
import { JsonScanner } from './json-splitter';
import type { RowReader } from './row-reader';
import { filledRows, type RawRow } from './rows';
import { selectDelimited, selectJson, type PlainRows } from './sql';
import { cause } from '../../model/files/read-causes';
import type { TextSource } from './bytes';
import { isWrapped, wrappingKey } from './json-unwrapper';

interface CommonPlan {
  readonly status: 'planned';
  readonly gzip: boolean;
  /** JSON that is not one object on each line. */
  readonly isArray?: boolean;
  /** What the start of the file leaves open, the first value that shows it decides. */
  readonly notation: Notation;
  readonly examples?: Examples;
}

export interface DelimitedPlan extends CommonPlan {
  readonly format: 'delimited';
  readonly dialect: Dialect;
  /** The position of each field's column. */
  readonly targets: readonly number[];
  /** Absent until the end of the file has been seen. */
  readonly footer?: Footer;
}

/** A row of Parquet that DuckDB cannot cast without changing it is checked as JSON. */
export interface JsonPlan extends CommonPlan {
  readonly format: 'json' | 'parquet';
  readonly keys: readonly Key[];
  /** An array whose first objects span lines. In any other JSON, an object that does is not plain. */
  readonly isIndented?: boolean;
}

/** How one file is read, as far as its start shows. It is plain JSON. */
export type ReadPlan = DelimitedPlan | JsonPlan;

/** All that reading needs of one input format. */
interface Format<Plan extends ReadPlan> {
  plan(head: Head, spec: ReadSpec): Plan | Refused;
  reader(plan: Plan, spec: ReadSpec): RowReader;
  /** Whether DuckDB can read the original file, provided that its rows turn out to be plain. */
  isReadableInPlace(plan: Plan): boolean;
  /** Selects the declared columns from plain rows. */
  select(rows: PlainRows, plan: Plan, spec: ReadSpec): string;
}

const SAMPLED_ROWS = 200;
const SAMPLED_IN_SHORT_FILE = 3;
const MOST_EXAMPLES = 5;

const commonPlan = ({ gzip, encoding }: Head, { read }: ReadSpec): CommonPlan => ({
  status: 'planned',
  gzip,
  notation: { ...declaredNotation(read), encoding },
});

/** Adds what a dialect implies. Spreadsheets with a decimal comma write semicolons and tabs, and `1.234` for 1234. */
export const inDialect = (notation: Notation, { delimiter, header, headerLine, isLog }: Dialect): Notation => ({
  ...notation,
  isDelimited: true,
  pointByDefault: header.length === 1 || (delimiter === '\t' ? isLog || headerLine === 0 : delimiter !== ';'),
  nullValues: notation.nullValues ?? (isLog ? ['-'] : undefined),
});

/** What stands between a file's bytes and its rows as UTF-8. */
export type Stored = Pick<TextSource, 'gzip' | 'encoding' | 'rowsAt'>;

export const storedAs = ({ gzip, notation: { encoding, rowsAt } }: ReadPlan): Stored => ({ gzip, encoding, rowsAt });

/** Whether a file's bytes are its rows as UTF-8. */
export const isStoredPlainly = ({ gzip, encoding = 'utf-8', rowsAt }: Stored): boolean =>
  !gzip && encoding === 'utf-8' && !isWrapped(rowsAt);

/** Detects what the first rows show, so that few files have to be read twice. */
function withNotationOf<Plan extends ReadPlan>(rows: readonly RawRow[], plan: Plan, reader: RowReader): Plan {
  const { currencies } = reader.context.clues;
  // To read all of a short file here would cost as much as reading it twice.
  for (const row of rows.length < SAMPLED_ROWS ? rows.slice(0, SAMPLED_IN_SHORT_FILE) : rows) {
    const known = currencies.size;
    // Only a row that lands gives its column a currency.
    if (typeof reader.read(row, 0) !== 'string')
      [...currencies.keys()].slice(known).forEach((path) => currencies.delete(path));
  }
  return { ...plan, notation: reader.context.clues.firstDecides(plan.notation) };
}

const examplesOf = (names: readonly string[], valuesOf: (name: string) => string[]): Examples =>
  names.map((name) => [name, valuesOf(name).filter(Boolean).slice(0, MOST_EXAMPLES).map(excerpt)]);

function planDelimited(head: Head, spec: ReadSpec): DelimitedPlan | Refused {
  const dialect = findDialect(head.text, { ...spec.read, columns: spec.columns });
  const targets = matchHeader(dialect.header, spec, dialect.headerLine);
  const rows: RawRow[] = [];
  for (const row of filledRows(head.text, dialect))
    if (row.line >= dialect.firstLine && rows.push(row) === SAMPLED_ROWS) break;
  const valuesAt = (position: number): string[] => rows.map(({ fields }) => fields[position] ?? '');
  const common = commonPlan(head, spec);

  const names = distinctNames(dialect.header);
  const undeclared = names.filter((_name, position) => targets[position] === UNDECLARED);
  const missing = spec.columns.filter((_column, index) => !targets.includes(index));
  const examples = examplesOf(missing.length > 0 ? undeclared : [], (name) => valuesAt(names.indexOf(name)));
  const faults = columnFaults(spec, missing, undeclared, { ...common, examples });
  if (faults.length > 0) return refused(...faults.map((fault) => ({ line: dialect.headerLine, ...fault })));

  // Only a file of many rows gains by them.
  const timeFormats = (rows.length < SAMPLED_ROWS ? [] : targets).flatMap((index, position) => {
    const { name = '', type } = spec.columns[index] ?? {};
    if (type?.kind !== 'date' && type?.kind !== 'timestamp') return [];
    const format = timeFormatOf(
      valuesAt(position).filter((value) => type.kind === 'timestamp' || !value.includes(':')),
    );
    return format ? [[name, format] as const] : [];
  });
  const notation = { ...inDialect(common.notation, dialect), timeFormats };
  const plan = { ...common, format: 'delimited', dialect, targets, notation } as const;
  return withNotationOf(rows, plan, delimitedReader(plan, spec));
}

function firstDocuments(text: string): RawRow[] {
  const scanner = new JsonScanner();
  const rows: RawRow[] = [];
  for (let at = 0; rows.length < SAMPLED_ROWS && (at = scanner.startOfDocument(text, at)) < text.length;) {
    const end = scanner.endOfDocument(text, at, true);
    if (!scanner.isTooDeep) rows.push({ text: text.slice(at, end), fields: [], end, lines: 1 });
    at = end;
  }
  return rows;
}

/** Names the option for JSON in which what lies deeper names more columns than the documents' own keys do. */
function wrappingFault(
  { text }: Head,
  { columns, read = {} }: ReadSpec,
  keys: readonly string[],
  matcher: NameMatcher,
): string | undefined {
  const named = namedIn({ fields: keys }, matcher);
  if (read.rowsAt || read.typedJson || named === columns.length) return undefined;
  if (named === 0 && looksLikeExport(text)) return cause('dynamodb');
  // Where the keys name some columns, an undeclared one may be expected.
  const mayWrap = named === 0 || (!read.fieldsVary && keys.some((key) => matcher.find(key) === UNDECLARED));
  const wrapping = mayWrap ? wrappingKey(text) : undefined;
  if (!wrapping || matcher.find(wrapping.key) >= 0) return undefined;
  const inner = firstDocuments(wrapping.rows).flatMap(({ text }) => Object.keys(tryParse(text, parseExact) ?? {}));
  return namedIn({ fields: [...new Set(inner)] }, matcher) > named ? cause('wrapped', wrapping.key) : undefined;
}

function planJson(head: Head, spec: ReadSpec): JsonPlan | Refused {
  const rows = firstDocuments(head.text);
  const objects = rows.map(({ text }) => parseRow(text, parseExact, spec.read)).filter(isPlainObject);
  const keys = keysOf(objects);
  const matcher = new NameMatcher(spec.columns, spec.read?.ignoreColumns);
  const names = keys.map(({ name }) => name);
  const wrapping = wrappingFault(head, spec, names, matcher);
  if (wrapping) return refused({ cause: wrapping });
  const undeclared = names.filter((name) => matcher.find(name) === UNDECLARED);
  const examples = examplesOf(undeclared, (name) => objects.map((object) => textOf(object[name] ?? '')));
  const { isArray } = head;
  const isIndented = isArray && rows.some(({ text }) => text.includes('\n'));
  const plan = { ...commonPlan(head, spec), format: 'json', isArray, isIndented, keys, examples } as const;
  return withNotationOf(rows, plan, jsonReader(plan, spec));
}

function planParquet(head: Head, spec: ReadSpec): JsonPlan {
  const common = commonPlan(head, spec);
  return { ...common, format: 'parquet', keys: [], notation: { ...common.notation, nonFinite: true } };
}

const FORMATS: { readonly [F in FormatName]: Format<F extends 'delimited' ? DelimitedPlan : JsonPlan> } = {
  delimited: {
    plan: planDelimited,
    reader: delimitedReader,
    isReadableInPlace: ({ dialect, footer }) => dialect.firstLine === 2 && dialect.width > 1 && !firstLineOf(footer),
    select: selectDelimited,
  },
  json: {
    plan: planJson,
    reader: jsonReader,
    // DuckDB reads an array on one thread, so objects that each fit on a line are sooner written out as lines.
    isReadableInPlace: ({ notation, isArray, isIndented = false }) => !notation.typedJson && (!isArray || isIndented),
    select: selectJson,
  },
  parquet: { plan: planParquet, reader: jsonReader, isReadableInPlace: () => false, select: selectJson },
};

export const formatOf = ({ format }: { readonly format: FormatName }): Format<ReadPlan> => FORMATS[format];

/** @param head the file's first `HEAD_BYTES` as stored, or all of it. */
export function planRead(head: Uint8Array, size: number, spec: ReadSpec): ReadPlan | Refused {
  try {
    const start = readFormat(head, size, spec.read);
    return withShownFaults(spec, formatOf(start).plan(start, spec));
  } catch (error) {
    return withShownFaults(spec, asRefusal(error));
  }
}
