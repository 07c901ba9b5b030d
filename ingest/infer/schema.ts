import type { ColumnType, ScalarType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { freeName } from '../../model/core/text';
import { SOURCE_FILE } from '../../model/files/files';
import { caselessName, columnFinder, NameMatcher, symbolsOf } from '../values/column-names';

/** A column type, but for `empty`, where only nulls were seen, and `long`: a bigint that no double could hold. */
export type SeenType =
  | ScalarType
  | { readonly kind: 'empty' | 'long' }
  | { readonly kind: 'array'; readonly element: SeenType }
  | { readonly kind: 'map'; readonly key: ScalarType; readonly value: SeenType }
  | { readonly kind: 'struct'; readonly fields: readonly SeenField[] };

export interface SeenField {
  /** As the first file that had it writes it. */
  readonly name: string;
  readonly type: SeenType;
  /** Only the table's name for it is known, which has lost any symbol that the files' name had. */
  readonly isStoredName?: boolean;
}

/** What files were seen to hold. It is plain JSON. */
export interface Schema {
  readonly status: 'inferred';
  readonly version: 1;
  readonly fields: readonly SeenField[];
  /** What a user should know about how it was inferred. */
  readonly notes: readonly string[];
}

export const schemaOf = (fields: readonly SeenField[], notes: readonly string[] = []): Schema => ({
  status: 'inferred',
  version: 1,
  fields,
  notes,
});

const STRING = { kind: 'string' } as const;
export const EMPTY = { kind: 'empty' } as const;
/** An object with more keys than this is a map. */
export const MOST_STRUCT_FIELDS = 200;
const MOST_NOTES = 20;

function digitsOf(type: SeenType): { whole: number; scale: number } | undefined {
  if (type.kind === 'decimal') return { whole: type.precision - type.scale, scale: type.scale };
  const whole = ({ int: 10, bigint: 19, long: 19 } as Partial<Record<string, number>>)[type.kind];
  return whole ? { whole, scale: 0 } : undefined;
}

function widenScalars(a: SeenType, b: SeenType): SeenType {
  const within = (...kinds: string[]): boolean => kinds.includes(a.kind) && kinds.includes(b.kind);
  if (a.kind === b.kind && a.kind !== 'decimal') return a;
  if (within('date', 'timestamp')) return { kind: 'timestamp' };
  if (within('int', 'bigint')) return { kind: 'bigint' };
  if (within('int', 'bigint', 'long')) return { kind: 'long' };
  if (within('int', 'bigint', 'double')) return { kind: 'double' };
  const [first, second] = [digitsOf(a), digitsOf(b)];
  if (first && second) {
    const scale = Math.max(first.scale, second.scale);
    const precision = Math.max(first.whole, second.whole) + scale;
    return precision <= 38 ? { kind: 'decimal', precision, scale } : STRING;
  }
  const decimal = first ?? second;
  return decimal && within('decimal', 'double') && decimal.whole + decimal.scale <= 15 ? { kind: 'double' } : STRING;
}

type ObjectType = SeenType & { kind: 'map' | 'struct' };
const isObject = (type: SeenType): type is ObjectType => type.kind === 'map' || type.kind === 'struct';
const valuesOf = (type: ObjectType): SeenType =>
  type.kind === 'map' ? type.value : type.fields.map((field) => field.type).reduce(widen, EMPTY);

/** The narrowest type that holds every value of both without changing one. */
export function widen(a: SeenType, b: SeenType): SeenType {
  if (a.kind === 'empty' || b.kind === 'empty') return a.kind === 'empty' ? b : a;
  if (a.kind === 'array' && b.kind === 'array') return { kind: 'array', element: widen(a.element, b.element) };
  if (a.kind === 'struct' && b.kind === 'struct') return { kind: 'struct', fields: mergeFields(a.fields, b.fields) };
  if (!isObject(a) || !isObject(b)) return widenScalars(a, b);
  const key =
    a.kind === 'map' && b.kind === 'map' && a.key.kind === b.key.kind ? (widen(a.key, b.key) as ScalarType) : STRING;
  return { kind: 'map', key, value: widen(valuesOf(a), valuesOf(b)) };
}

/** A known `Amount` could not take both `Amount €` and `Amount $`, so it takes neither. Either of those takes it. */
const areOneColumn = (known: SeenField, added: SeenField): boolean =>
  known.isStoredName || ['', symbolsOf(known.name)].includes(symbolsOf(added.name));

function mergeFields(known: readonly SeenField[], added: readonly SeenField[]): SeenField[] {
  const merged = [...known];
  // Two names of one file are two columns, however alike, and the closer one takes the known column.
  const targets = new NameMatcher(known).match(added.map(({ name }) => name));
  added.forEach((field, position) => {
    const index = targets[position] as number;
    const match = targets.indexOf(index) === position ? known[index] : undefined;
    if (!match || !areOneColumn(match, field)) return void merged.push(field);
    const named = match.isStoredName && plainName(field.name) === match.name ? field : match;
    merged[index] = { ...named, type: widen(match.type, field.type) };
  });
  return merged;
}

/** A schema that holds the files of both. Columns keep their order and their names. */
export function mergeSchemas(a: Schema, b: Schema): Schema {
  return schemaOf(mergeFields(a.fields, b.fields), [...new Set([...a.notes, ...b.notes])].slice(0, MOST_NOTES));
}

/** A name that Glue and Athena take, or '' if nothing of it is left. */
function plainName(name: string): string {
  const words = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const joined = /^\w+$/.test(words) ? words : words.replace(/[\W_]+/g, '_').replace(/^_|_$/g, '');
  return joined.replace(/^\d/, '_$&').slice(0, 120);
}

export function columnType(type: SeenType): ColumnType {
  switch (type.kind) {
    case 'empty':
      return STRING;
    case 'long':
      return { kind: 'bigint' };
    case 'array':
      return { kind: 'array', element: columnType(type.element) };
    case 'map':
      return { ...type, value: columnType(type.value) };
    case 'struct': {
      const fields = type.fields.map(({ name, type: seen }) => ({ name: plainName(name), type: columnType(seen) }));
      const find = columnFinder(fields);
      const nameable = type.fields.every(
        ({ name }, index) => fields[index]?.name && !/^\d+$/.test(name) && find(name) === index,
      );
      if (nameable && fields.length > 0 && fields.length <= MOST_STRUCT_FIELDS) return { kind: 'struct', fields };
      return { kind: 'map', key: STRING, value: columnType(valuesOf(type)) };
    }
    default:
      return type as ScalarType;
  }
}

/** Columns that read the files of a schema. A name that had to change keeps the file's as an alias. */
export function columnsOf(
  { fields }: Schema,
  reserved: readonly string[] = [SOURCE_FILE.name, PARTITION_KEY],
): Column[] {
  const taken = new Set([...reserved, ...fields.map(({ name }) => caselessName(name))]);
  const names = fields.map(({ name }) => name);
  // Of `Id` and `id`, the one in lower case keeps its name. Failing that, the first does.
  const owners = new Map(
    [...names.toReversed(), ...names.filter((name) => name === caselessName(name))].map((name) => [
      caselessName(name),
      name,
    ]),
  );
  return fields.map((field, index) => {
    const wanted = plainName(field.name) || `column_${index + 1}`;
    const isOwn = owners.get(wanted) === field.name && !reserved.includes(wanted);
    const name = isOwn ? wanted : freeName(wanted, taken);
    return { name, type: columnType(field.type), required: false, aliases: isOwn ? [] : [field.name] };
  });
}
