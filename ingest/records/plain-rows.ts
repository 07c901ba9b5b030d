import type { Column } from '../../model/core/columns';
import { RECORD_ID } from '../../model/streams/stream';
import type { StreamRules } from '../../model/streams/validator-settings';
import { keysOf } from '../formats/json-keys';
import { compilePlain, endOfPlainRow, plainDelimitedRow, plainJsonRow } from '../formats/plain';
import { filledRows } from '../formats/rows';
import { NameMatcher, UNDECLARED } from '../values/column-names';
import { isPlainObject } from '../values/json';
import { literally } from '../values/problem';
import { NEEDS_ESCAPE } from '../values/scalars';
import type { CsvLayout, PlainCsv } from './csv-table';

/*
 * The fast path of a local run, which works as that of files does: a row whose values are all plain is not converted,
 * because DuckDB casts it to the same values.
 */

/** A file's row that needs no conversion. */
export class PlainRow {
  /**
   * @param json the record that it is kept as.
   * @param values a JSON object on one line, with each column's value under the column's own name.
   * @param time the value of the partition's column, where the stream has one.
   * @param undeclared its keys that no column takes.
   */
  constructor(
    readonly json: string,
    readonly values: string,
    readonly time: string | undefined,
    readonly undeclared: readonly string[],
  ) {}

  get data(): Buffer {
    return Buffer.from(this.json);
  }
}

/** Well below every limit on a record and a row. */
const LONGEST_PLAIN_ROW = 2 ** 16;

/** Every row that lands has a time, and the required values. */
const asNeeded = ({ columns, partition }: StreamRules): Column[] =>
  columns.map((column) => (column.name === partition.by ? { ...column, required: true } : column));

/** Gives the plain row that starts at a place in JSON text, if one does. */
export type PlainRowAt = (text: string, start: number) => PlainRow | undefined;

/** For JSON objects whose keys are like those of `sample`. */
export function plainJson(rules: StreamRules, sample: readonly unknown[]): PlainRowAt {
  const { read = {}, partition } = rules;
  const [columns, objects] = [asNeeded(rules), sample.filter(isPlainObject)];
  const names = new NameMatcher(columns, read.ignoreColumns);
  // DuckDB knows a column only by its own name. Other keys are counted, so each row must have the same ones.
  const entries = keysOf(objects)
    .filter(({ name }) => !NEEDS_ESCAPE.test(name))
    .map(({ name }) => [name, columns[names.find(name)]] as const)
    .filter(([key, column]) =>
      column ? column.name === key : key !== RECORD_ID.name && Object.hasOwn(objects[0]!, key),
    );
  const keys = entries.map(([key]) => key);
  const anchor = partition.by ?? entries.find(([, column]) => column)?.[0];
  const isPossible = columns.every(({ name, required }) => !required || keys.includes(name));
  if (anchor === undefined || !isPossible || read.nullValues?.length || read.typedJson) return () => undefined;

  const undeclared = keys.filter((key) => names.find(key) === UNDECLARED);
  const patterns = plainJsonRow(entries);
  for (const key of [anchor, ...undeclared]) patterns[keys.indexOf(key)] += `(?=${literally(JSON.stringify(key))}:)`;
  const cut = keys.indexOf(anchor) + 1;
  const [before, rest] = [compilePlain(patterns.slice(0, cut)), compilePlain(patterns.slice(cut))];
  const keyLength = JSON.stringify(anchor).length;
  return (text, start) => {
    const anchored = endOfPlainRow(before, text, start);
    const end = anchored > start ? endOfPlainRow(rest, text, anchored) : anchored;
    if (end === anchored || end - start > LONGEST_PLAIN_ROW) return undefined;
    const json = text.slice(start, end);
    if (partition.by === undefined) return new PlainRow(json, json, undefined, undeclared);
    const time = text.indexOf('"', anchored + keyLength) + 1;
    return new PlainRow(json, json, text.slice(time, text.indexOf('"', time)), undeclared);
  };
}

/** Makes the JSON object of the row that starts at `first` among some fields. */
type ObjectWriter = (fields: readonly string[], first: number, needEscapes: boolean) => string;

/** A field without a key is left out. Each piece that is added costs about as much, however long it is. */
function objectWriter(keys: readonly (string | undefined)[]): ObjectWriter {
  const taken = keys.flatMap((key, position) => (key === undefined ? [] : position));
  const labels = (before: string, after: string): string[] =>
    taken.map((position, at) => [before, at === 0 ? '{' : ',', JSON.stringify(keys[position]), ':', after].join(''));
  const [bare, opening, between] = [labels('', ''), labels('', '"'), labels('"', '"')];
  return (fields, first, needEscapes) => {
    let json = '';
    let isInQuotes = false;
    for (let at = 0; at < taken.length; at++) {
      const field = fields[first + taken[at]!]!;
      const isAsWritten = field !== '' && !(needEscapes && NEEDS_ESCAPE.test(field));
      if (isAsWritten) json += (isInQuotes ? between : opening)[at]! + field;
      else json += (isInQuotes ? '"' : '') + bare[at]! + JSON.stringify(field || null);
      isInQuotes = isAsWritten;
    }
    return json + (isInQuotes ? '"}' : '}');
  };
}

/** For a file of CSV. Undefined: it can have no plain rows. */
export function plainCsv(rules: StreamRules, { keys, roles, notation }: CsvLayout): PlainCsv<PlainRow> | undefined {
  const columns = asNeeded(rules);
  const targets = new NameMatcher(columns, notation.ignoreColumns).match(keys);
  const taken = targets.filter((target) => target >= 0);
  const isPossible = columns.every(({ required }, index) => !required || taken.includes(index));
  if (!isPossible || taken.length === 0 || new Set(taken).size < taken.length || notation.nullValues?.length)
    return undefined;

  const inOrder = targets.map((target) => columns[target]);
  // DuckDB reads these rows as JSON, so it knows no decimal comma.
  const decimalMark = notation.decimalMark === ',' ? undefined : '.';
  const patterns = compilePlain(plainDelimitedRow({ columns: inOrder, roles, notation: { decimalMark } }));
  const undeclared = keys.filter((_key, position) => targets[position] === UNDECLARED);
  const names = inOrder.map((column) => column?.name);
  const asKept = objectWriter(keys);
  const asValues = names.every((name, position) => name === keys[position]) ? undefined : objectWriter(names);
  const time = rules.partition.by === undefined ? undefined : names.indexOf(rules.partition.by);
  const { delimiter, lineEnd, width } = roles.dialect;
  return {
    patterns,
    rowsOf(text) {
      const joined = text.slice(0, -lineEnd.length).replaceAll(lineEnd, delimiter);
      const needEscapes = NEEDS_ESCAPE.test(joined);
      const fields = text.includes('"')
        ? [...filledRows(text, roles.dialect)].flatMap((row) => row.fields)
        : joined.split(delimiter);
      const rows: PlainRow[] = [];
      for (let first = 0; first < fields.length; first += width) {
        const json = asKept(fields, first, needEscapes);
        const values = asValues?.(fields, first, needEscapes) ?? json;
        if (Math.max(json.length, values.length) > LONGEST_PLAIN_ROW) return undefined;
        rows.push(new PlainRow(json, values, time === undefined ? undefined : fields[first + time], undeclared));
      }
      return rows;
    },
  };
}
