import { isMap, isSet } from 'node:util/types';
import { isJson, isScalar, type ColumnType, type Field, type ScalarType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { show } from '../../model/core/text';
import { cause } from '../../model/files/read-causes';
import { NameMatcher, UNDECLARED, type Named } from './column-names';
import type { Context, Converter } from './context';
import { isPlainObject, tryParse } from './json';
import { isProblem, NULL_WORD, within, worseOf, type Problem } from './problem';
import { rulesOf } from './scalars';
import { contractChecker } from './contracts';

export const NULL = 'null';
const REQUIRED: Problem = { cause: cause('required') };

/** A field, with the key to write it under where that is not its name. */
export type KeyedField = Field & { readonly key?: string };

export const keyOf = (field: KeyedField): string => field.key ?? field.name;

function arrayConverter(element: ColumnType, context: Context, path: string): Converter {
  const convert = valueConverter(element, context, path);
  return (value) => {
    const items = isSet(value) ? [...value] : value;
    if (!Array.isArray(items)) return { cause: cause('notType', 'array') };
    let json = '';
    let problem: Problem | undefined;
    for (let index = 0; index < items.length; index++) {
      const item = convert(items[index]);
      if (typeof item === 'string') json += index > 0 ? `,${item}` : item;
      else problem = worseOf(problem, within(`[${index}]`, item, items[index]));
    }
    return problem ?? `[${json}]`;
  };
}

function mapConverter(keyType: ScalarType, valueType: ColumnType, context: Context, path: string): Converter {
  const convertKey = rulesOf(keyType).converter(keyType, context, path);
  const convert = valueConverter(valueType, context, path);
  return (value) => {
    const entries = isPlainObject(value) ? Object.entries(value) : isMap(value) ? value : undefined;
    if (!entries) return { cause: cause('notType', 'map') };
    const keys = new Set<string>();
    let json = '';
    let problem: Problem | undefined;
    for (const [name, item] of entries) {
      const key = convertKey(typeof name === 'string' && keyType.kind !== 'string' ? name.trim() : name);
      const converted = convert(item);
      if (isProblem(key)) problem = worseOf(problem, within(`[${show(name)}]`, key, name));
      else if (keys.has(key)) problem = worseOf(problem, { cause: cause('sameKey', key) });
      else if (isProblem(converted)) problem = worseOf(problem, within(`[${show(name)}]`, converted, item));
      else json += `${keys.add(key).size > 1 ? ',' : ''}${key[0] === '"' ? key : `"${key}"`}:${converted}`;
    }
    return problem ?? `{${json}}`;
  };
}

function nestedConverter(type: Exclude<ColumnType, ScalarType>, context: Context, path: string): Converter {
  switch (type.kind) {
    case 'array':
      return arrayConverter(type.element, context, path);
    case 'map':
      return mapConverter(type.key, type.value, context, path);
    case 'struct': {
      const struct = new RowConverter(type.fields, context, `${path}.`);
      return (value) => {
        const values = isPlainObject(value) ? struct.convert(value) : { cause: cause('notType', 'struct') };
        return Array.isArray(values) ? `{${struct.members(values)}}` : values;
      };
    }
  }
}

/**
 * The one conversion: any value, from JSON, delimited text, XML or a transform, to JSON of a column type.
 * It gives `NULL` for what is null, and never throws.
 */
export function valueConverter(type: ColumnType, context: Context, path: string): Converter {
  const convert = isScalar(type) ? rulesOf(type).converter(type, context, path) : nestedConverter(type, context, path);
  const nulls = context.notation.nullValues?.length ? new Set(context.notation.nullValues) : undefined;
  const [isText, isNested] = [type.kind === 'string', !isScalar(type)];
  return (value) => {
    if (value === null || value === undefined) return NULL;
    if (typeof value !== 'string') return typeof value === 'number' && nulls?.has(`${value}`) ? NULL : convert(value);
    if (isText) return nulls?.has(value) ? NULL : convert(value);
    const text = value.trim();
    if (text === '' || nulls?.has(text)) return NULL;
    // Delimited text and XML can hold a nested value only as JSON text.
    const converted = convert(isNested ? tryParse(text) : text);
    if (typeof converted === 'string' || !NULL_WORD.test(text)) return converted;
    context.nullWords++;
    return NULL;
  };
}

/** The same for a column, which may have a contract and may be required. */
export function columnConverter(column: Field & Partial<Column>, context: Context, path = column.name): Converter {
  const { type, required, contract } = column;
  const convert = valueConverter(type, context, path);
  if (!required && !contract) return convert;
  const check = contract && contractChecker(type, contract);
  return (value) => {
    const converted = convert(value);
    if (converted === NULL) return required ? REQUIRED : NULL;
    return (typeof converted === 'string' && check?.(converted)) || converted;
  };
}

/** Whether only the converter can tell that a value of the column is good, so that none of them is plain. */
export const needsConverter = ({ type, contract }: Column): boolean => contract !== undefined || isJson(type);

/** Each column's value as JSON, in declared order. Null ones are undefined. */
export type RowValues = (string | undefined)[];

interface Keys {
  readonly keys: readonly string[];
  /** For each key: the position of its column, `UNDECLARED` or `IGNORED`. */
  readonly targets: readonly number[];
  readonly hasColumn: boolean;
}

/** Matches an object's keys to the columns of a row, or the fields of a struct, and converts its values. */
export class RowConverter {
  readonly names: NameMatcher;
  private readonly converters: readonly Converter[];
  private readonly labels: readonly string[];
  private readonly laterLabels: readonly string[];
  private readonly required: readonly number[];
  /** Those of the last object. The objects of one input mostly have the same keys in the same order. */
  latest: Keys = { keys: [], targets: [], hasColumn: false };
  /** Those of the last object, even if it had a problem. A bad value is null. */
  latestValues: RowValues = [];

  constructor(
    readonly fields: readonly (KeyedField & Named & Partial<Column>)[],
    readonly context: Context,
    private readonly path = '',
  ) {
    this.names = new NameMatcher(fields, path === '' ? context.notation.ignoreColumns : []);
    this.converters = fields.map((field) => columnConverter({ ...field, required: false }, context, path + field.name));
    // Joining gives one piece of text, which is quicker to copy into each row than what a template gives.
    this.labels = fields.map((field) => [JSON.stringify(keyOf(field)), ':'].join(''));
    this.laterLabels = this.labels.map((label) => ['', label].join(','));
    this.required = fields.flatMap(({ required }, index) => (required ? [index] : []));
  }

  /** Converts every value, also after a bad one, so that all of them leave their clues. */
  convert(object: Record<string, unknown>): RowValues | Problem {
    const { context } = this;
    const { nullWords } = context;
    const undeclared = context.undeclared.length;
    const parsedNumbers = context.parsedNumbers.length;
    const converted = this.convertLike(this.latest, object);
    if (converted) return converted;
    context.nullWords = nullWords;
    context.undeclared.length = undeclared;
    context.parsedNumbers.length = parsedNumbers;
    const keys = Object.keys(object);
    const targets = this.names.match(keys);
    this.latest = { keys, targets, hasColumn: targets.some((target) => target >= 0) };
    // A copy has no inherited keys, so it matches.
    return (
      this.convertLike(this.latest, object) ?? (this.convertLike(this.latest, { ...object }) as RowValues | Problem)
    );
  }

  /** Undefined: the object has other keys. */
  private convertLike({ keys, targets }: Keys, object: Record<string, unknown>): RowValues | Problem | undefined {
    const values: RowValues = new Array<string | undefined>(this.fields.length);
    let problem: Problem | undefined;
    let position = 0;
    for (const key in object) {
      if (keys[position] !== key) return undefined;
      const index = targets[position++] as number;
      const value = object[key];
      if (index < 0) {
        if (index === UNDECLARED && value !== undefined) this.context.undeclared.push(this.path + key);
        continue;
      }
      let converted = (this.converters[index] as Converter)(value);
      if (converted === NULL) continue;
      if (typeof converted === 'string' && (values[index] ??= converted) !== converted)
        converted = { cause: cause('disagree', keys[targets.indexOf(index)] ?? '', key) };
      if (typeof converted === 'string') continue;
      problem = worseOf(problem, within(`.${this.fields[index]?.name}`, converted, value));
      values[index] = NULL;
    }
    if (position < keys.length) return undefined;
    for (const index of this.required) {
      if (values[index] === undefined) problem = worseOf(problem, within(`.${this.fields[index]?.name}`, REQUIRED));
    }
    this.latestValues = values;
    return problem ?? values;
  }

  /** The inside of a JSON object. Nulls are left out. */
  members(values: RowValues): string {
    let json = '';
    for (let index = 0; index < values.length; index++) {
      const value = values[index];
      if (value !== undefined) json += ((json ? this.laterLabels : this.labels)[index] as string) + value;
    }
    return json;
  }
}
