import type { ColumnType } from '../../model/core/column-types';
import { count } from '../../model/core/text';
import { DELIMITERS, type Delimiter } from '../../model/files/read-options';
import type { InputRules } from '../../model/streams/validator-settings';
import { findDialect, NoHeader, type Dialect } from '../formats/dialect';
import { namedIn, startsTyped } from '../formats/header';
import { looksLikeData } from '../formats/headerless';
import { delimitedSplitter, splitLine, withLineEnd, type RawRow, type Splitter } from '../formats/rows';
import { NameMatcher } from '../values/column-names';
import type { RowConverter } from '../values/convert';
import { csvLayout, CsvTable, type CsvInput, type CsvLayout } from './csv-table';
import { Skipped, Unreadable } from './unreadable';

const MOST_REMEMBERED_HEADERS = 100;
const NO_HEADER = 'it is not JSON or XML, and as CSV it has no header. Send one, or declare csv.header';

/** The header is found as a file's is. A transform's input need not name any column, and then the values show it. */
export function streamDialect(text: string, { columns, read }: InputRules, isTransformed: boolean): Dialect {
  const options = { ...read, header: undefined };
  if (!isTransformed) return findDialect(text, { ...options, columns });
  try {
    const names = columns.map(({ name, aliases }) => ({ name, aliases }));
    const dialect = findDialect(text, { ...options, columns: names });
    if (namedIn({ fields: dialect.header }, new NameMatcher(names)) >= Math.min(2, dialect.header.length))
      return dialect;
  } catch {
    // The columns say nothing about this input.
  }
  const dialect = findDialect(text, { ...options, header: true });
  const header = { text: dialect.header.join(dialect.delimiter), fields: [...dialect.header], end: 0, lines: 1 };
  if (!read?.header && looksLikeData(header, [])) throw new NoHeader({ ...header, line: dialect.headerLine }, columns);
  return dialect;
}

function inputsOf(text: string, layout: CsvLayout): CsvInput[] {
  const table = new CsvTable(layout);
  table.push(text, true);
  for (let survey; (survey = table.nextSurvey()); survey.end()) survey.walk(text);
  return table.take();
}

/** Reads records of CSV, which have a header, perhaps below a title, or else take the stream's declared one. */
export class CsvRecords {
  private readonly splitters: readonly { readonly delimiter: Delimiter; readonly split: Splitter }[];
  private readonly byHeader = new Map<string, CsvLayout>();
  private readonly headless = new Map<Delimiter, CsvLayout>();
  private readonly names: NameMatcher;

  /** @param converter undefined when a transform takes the rows. */
  constructor(
    private readonly rules: InputRules,
    private readonly converter?: RowConverter,
  ) {
    const delimiters = rules.read?.delimiter ? [rules.read.delimiter] : DELIMITERS;
    this.splitters = delimiters.map((delimiter) => ({ delimiter, split: delimitedSplitter(delimiter, rules.read) }));
    const declared = (rules.csv.header ?? []).map((name) => ({ name }));
    const columns = converter ? rules.columns : [];
    const known = new NameMatcher(columns);
    this.names = new NameMatcher([...columns, ...declared.filter(({ name }) => known.find(name) < 0)]);
  }

  read(record: string): CsvInput[] {
    if (record.trim() === '') throw new Error('it is empty');
    const text = withLineEnd(record);
    const headless = this.withDeclaredHeader(text);
    const inputs = headless ? inputsOf(text, headless) : this.belowHeader(text);
    if (inputs.every((input) => input instanceof Skipped))
      throw new Error('it is not JSON or XML, and as CSV it has no rows');
    return inputs;
  }

  private belowHeader(text: string): CsvInput[] {
    const { text: line, end } = splitLine(text, 0);
    // A line that was a header in another record may be a title in this one, and then the next line does not fit it.
    const known = splitLine(text, end).text.trim() === '' ? undefined : this.byHeader.get(line);
    const quick = known && inputsOf(text, known);
    return quick && !(quick[0] instanceof Unreadable) ? quick : inputsOf(text, this.layoutOf(text, line));
  }

  private layoutOf(text: string, firstLine: string): CsvLayout {
    try {
      const dialect = streamDialect(text, this.rules, !this.converter);
      const layout = csvLayout(dialect, this.rules, !this.converter);
      const isRemembered = dialect.firstLine === 2 && dialect.header.length > 1 && !dialect.header.includes('');
      if (isRemembered && this.byHeader.size < MOST_REMEMBERED_HEADERS) this.byHeader.set(firstLine, layout);
      return layout;
    } catch (error) {
      throw error instanceof NoHeader ? new Error(NO_HEADER) : error;
    }
  }

  /** The layout of a record that leaves the declared header out. Undefined: none is declared, or the record has one. */
  private withDeclaredHeader(record: string): CsvLayout | undefined {
    const { csv, read = {} } = this.rules;
    if (!csv.header && read.header === false) throw new Error(NO_HEADER);
    if (!csv.header) return undefined;
    const text = record.replace(/^\s*[\r\n]/, '');
    const width = csv.header.length;
    const readings = this.splitters
      .filter(({ delimiter }, index) => index === 0 || text.includes(delimiter))
      .map(({ delimiter, split }) => {
        const row = split(text, 0) ?? splitLine(text, 0);
        const named = read.header === false ? 0 : namedIn(row, this.names);
        return { delimiter, row, named, fits: row.fields.length === width };
      })
      .sort((a, b) => b.named - a.named || +b.fits - +a.fits || b.row.fields.length - a.row.fields.length);
    const { delimiter, row, named, fits } = readings[0] as (typeof readings)[number];
    const isTied = named === 0 && readings[1]?.fits && width > 1;
    const layout = this.headlessLayout(isTied ? this.delimiterOf(text, csv.header) : delimiter, csv.header);
    // A value may happen to be a column's name, but most of a row's values are not.
    if (named * 2 > row.fields.length || (named > 0 && !(fits && this.isRow(row, layout)))) return undefined;
    if (fits || splitLine(text, 0).end < text.length) return layout;
    throw new Error(`it is not JSON or XML, nor CSV with a header or with ${count(width, 'field')}`);
  }

  /** Where several delimiters fit the first row, all the rows decide, as they do in a file without a header. */
  private delimiterOf(text: string, header: readonly string[]): Delimiter {
    const columns = header.map((name) => ({ name, type: this.typeOf(name) }));
    return findDialect(text, { ...this.rules.read, header: false, fieldsVary: false, columns }).delimiter;
  }

  private typeOf(name: string): ColumnType | undefined {
    return this.rules.columns[this.converter?.names.find(name) ?? -1]?.type;
  }

  private headlessLayout(delimiter: Delimiter, header: readonly string[]): CsvLayout {
    let layout = this.headless.get(delimiter);
    if (!layout) {
      const { escape, comment } = this.rules.read ?? {};
      const lines = { headerLine: 0, firstLine: 1, width: header.length, lineEnd: '\n' } as const;
      const dialect = {
        delimiter,
        escape,
        comment,
        isLog: delimiter === ' ',
        header,
        startsTyped: startsTyped([], this.typeOf(header[0] ?? '')),
        ...lines,
      };
      this.headless.set(delimiter, (layout = csvLayout(dialect, this.rules, !this.converter)));
    }
    return layout;
  }

  private isRow({ fields }: RawRow, { keys }: CsvLayout): boolean {
    this.converter?.context.nextValue();
    const values = this.converter?.convert(Object.fromEntries(keys.map((key, index) => [key, fields[index]])));
    return values === undefined || Array.isArray(values);
  }
}
