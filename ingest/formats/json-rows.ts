import type { Column } from '../../model/core/columns';
import { cause } from '../../model/files/read-causes';
import { MOST_FILE_COLUMNS } from '../../model/files/read-limits';
import type { ReadSpec } from '../../model/files/read-results';
import { freeName } from '../../model/core/text';
import { NameMatcher, UNDECLARED } from '../values/column-names';
import { Context } from '../values/context';
import { RowConverter, type KeyedField, type RowValues } from '../values/convert';
import { isPlainObject, parseExact, parseVerbatim, tryParse, type JsonParser } from '../values/json';
import type { Problem } from '../values/problem';
import { FileFault } from '../values/refusal';
import { withKeys, type Key } from './json-keys';
import { JsonWalker } from './json-walker';
import { plainJsonRow } from './plain';
import type { JsonPlan } from './plan';
import type { RowReader } from './row-reader';
import type { ReadOptions } from '../../model/files/read-options';
import { plainFields } from '../changes/dynamodb';

/** The columns, each with the key that it has in plain rows: the closest of `keys` that names it, or else a free one. */
export function keyedColumns(spec: ReadSpec, keys: readonly Key[]): (Column & KeyedField)[] {
  // DuckDB cannot name a column with an empty key, or with a control character.
  const usable = keys.filter(({ name }) => /^\P{Cc}+$/u.test(name));
  const targets = new NameMatcher(spec.columns, spec.read?.ignoreColumns).match(usable.map(({ name }) => name));
  const taken = new Set(usable.map(({ name }) => name.toLowerCase()));
  // Nor can it tell two keys apart by their letter case.
  const used = new Set<string>();
  return spec.columns.map((column, index) => {
    const key = usable[targets.indexOf(index)];
    const isFree = key && used.size < used.add(key.name.toLowerCase()).size;
    return {
      ...column,
      key: isFree ? key.name : freeName(column.name, taken),
      type: withKeys(column.type, key?.below),
    };
  });
}

/** DynamoDB's export has one `{"Item": {"pk": {"S": "a"}}}` on each line. */
export const looksLikeExport = (text: string): boolean =>
  /^\s*\{\s*"Item"\s*:\s*\{\s*"[^"]*"\s*:\s*\{\s*"(?:[SNB]S?|[LM]|BOOL|NULL)"/.test(text);

/** The attributes of a line of such an export, or of a bare item. It throws if one has no type tag. */
export function untaggedItem(line: unknown): unknown {
  if (!isPlainObject(line)) return line;
  return plainFields(isPlainObject(line.Item) && Object.keys(line).length === 1 ? line.Item : line);
}

/** One row of JSON, without the type tags that the options declare. Undefined: the text is no such JSON. */
export function parseRow(text: string, parse: JsonParser, { typedJson }: ReadOptions = {}): unknown {
  return tryParse(text, typedJson ? (json) => untaggedItem(parse(json)) : parse);
}

export function jsonReader({ keys, notation, isArray = false, isIndented }: JsonPlan, spec: ReadSpec): RowReader {
  const columns = keyedColumns(spec, keys);
  const context = new Context(notation);
  const converter = new RowConverter(columns, context);
  const [found, undeclared, undeclaredFields] = [new Set<number>(), new Set<string>(), new Set<string>()];
  let latest: readonly number[] | undefined;

  function note(names: readonly string[], targets: readonly number[]): void {
    targets.forEach((target, at) => (target === UNDECLARED ? undeclared.add(names[at] as string) : found.add(target)));
    if (found.size + undeclared.size > MOST_FILE_COLUMNS) throw new FileFault({ cause: cause('manyColumns') });
  }

  function convert(object: Record<string, unknown>): RowValues | Problem {
    context.nextValue();
    const values = converter.convert(object);
    const { keys: met, targets } = converter.latest;
    if (targets !== latest) note(met, (latest = targets));
    for (const path of context.undeclared)
      if (!undeclared.has(path) && undeclaredFields.size < MOST_FILE_COLUMNS) undeclaredFields.add(path);
    return values;
  }

  // Plain rows are not read, so their keys count as met. A column's second key is left to the slow path.
  const entries = keys
    .map(({ name }) => [name, columns[converter.names.find(name)]] as const)
    .filter(([name, column]) => !column || column.key === name);
  const names = entries.map(([name]) => name);
  note(names, converter.names.match(names));
  const isPlainPossible =
    !notation.nullValues?.length &&
    !notation.typedJson &&
    columns.every(({ required, key = '' }) => !required || names.includes(key));

  return {
    context,
    walker: (visitor, startLine) => new JsonWalker(isArray, visitor, startLine),
    plain: () => (isPlainPossible ? plainJsonRow(entries, isIndented) : []),
    read({ text }) {
      const object = parseRow(text, parseExact, notation);
      // Past a broken item of an array, nothing shows for sure where the next one starts.
      if (!isPlainObject(object))
        return isArray
          ? { cause: cause('brokenArray'), refusesFile: true }
          : { cause: cause('notObject'), value: text };
      const { nullWords } = context;
      let values = convert(object);
      if (context.parsedNumbers.length > 0) {
        context.nullWords = nullWords;
        values = convert(parseRow(text, parseVerbatim, notation) as Record<string, unknown>);
      }
      return Array.isArray(values) ? `{${converter.members(values)}}\n` : values;
    },
    observed: () => ({ found: [...found], undeclared: [...undeclared], undeclaredFields: [...undeclaredFields] }),
  };
}
