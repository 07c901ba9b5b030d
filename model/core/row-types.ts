import type { PlainKind } from './column-types';

/** An Athena type, as text: `int`, `decimal(18,2)`, `array<struct<id:bigint,tags:map<string,string>>>`, or `json` for any value. */
export type TypeName = PlainKind | 'json' | `decimal(${string})` | `${'array' | 'map' | 'struct'}<${string}>`;

export interface ColumnOptions {
  /** Such as `'string'`, `'decimal(12,2)'` or `'array<int>'`. */
  readonly type: TypeName;
  /** Reject rows in which it is null or absent. @default false */
  readonly required?: boolean;
  /** Other names that inputs use for it. Letter case never matters. @default none */
  readonly aliases?: readonly string[];
  /**
   * The name that the column had before, or all of them after several renames. It keeps its stored values, and inputs
   * may go on using the old name.
   * @default another name is another column
   */
  readonly renamedFrom?: string | readonly string[];
  /**
   * Keeps it from reader groups, dashboards and the warehouse unless they say `sensitive: true`, and its values out of
   * messages. In a view or a derived table, `false` declares that a column computed from a sensitive one is safe.
   * @default false in a dataset, and elsewhere whether it is computed from a sensitive column
   */
  readonly sensitive?: boolean;
  /**
   * In a stream or a file set: the kind of person whose ids it holds, such as `'customer'`. `lakewright erase customer ID`
   * removes the rows that have that id here.
   * @default nobody
   */
  readonly identifies?: string;
  /** Shown in the Glue catalog. @default none */
  readonly comment?: string;
  /** For `string`, `int` and `bigint`: reject rows with any other value. It narrows the row's type too. @default any value */
  readonly oneOf?: readonly string[] | readonly number[];
  /** For numbers, dates and timestamps: reject rows with a lower value. Write a time as `'2020-01-31'`. @default no limit */
  readonly min?: number | bigint | string;
  /** For numbers, dates and timestamps: reject rows with a higher value. @default no limit */
  readonly max?: number | bigint | string;
  /** For `string`: reject rows whose text has no match. Use `^` and `$` to match all of it. @default any text */
  readonly pattern?: RegExp | string;
}

export type ColumnsInput = Readonly<Record<string, TypeName | ColumnOptions>>;

/** Text is allowed wherever a JavaScript number would lose digits. */
interface PlainValues {
  boolean: boolean;
  int: number;
  bigint: bigint | number | string;
  double: number;
  string: string;
  date: string | Date;
  timestamp: string | number | Date;
}

/** Any value but null, which a row's type adds where the column is not required. */
type Json = string | number | bigint | boolean | object;

type Without<S, Mark extends string> = S extends `${infer A}${Mark}${infer B}` ? Without<`${A}${B}`, Mark> : S;
type Compact<S> = Without<Without<Without<Without<Without<S, '    '>, ' '>, '\n'>, '\t'>, '\r'>;

// Each parser gives [the value's type, the text that is left].
type Parse<S> = S extends `array<${infer Rest}`
  ? Parse<Rest> extends [infer Element, `>${infer After}`]
    ? [readonly (Element | null)[], After]
    : never
  : S extends `map<${infer Rest}`
    ? Parse<Rest> extends [unknown, `,${infer Second}`]
      ? Parse<Second> extends [infer Value, `>${infer After}`]
        ? [Readonly<Record<string, Value | null>>, After]
        : never
      : never
    : S extends `struct<${infer Rest}`
      ? ParseFields<Rest, unknown>
      : S extends `decimal(${string})${infer After}`
        ? [number | string, After]
        : { [K in PlainKind]: S extends `${K}${infer After}` ? [PlainValues[K], After] : never }[PlainKind];

type ParseFields<S, Known> = S extends `${infer Name}:${infer Rest}`
  ? Parse<Rest> extends [infer Value, infer After]
    ? After extends `,${infer More}`
      ? ParseFields<More, Known & { [K in Name]?: Value | null }>
      : After extends `>${infer End}`
        ? [Flat<Known & { [K in Name]?: Value | null }>, End]
        : never
    : never
  : never;

type Flat<T> = { [K in keyof T]: T[K] } & {};

export type TypeNameOf<C> = C extends { type: infer T extends string } ? T : C & string;
export type ValueOf<T extends string> = T extends 'json' ? Json : Parse<Compact<T>>[0];

type ColumnValue<C> = C extends { oneOf: readonly (infer Choice)[] } ? Choice : ValueOf<TypeNameOf<C>>;

type Remainder<Parsed> = Parsed extends [unknown, infer Rest extends ''] ? Rest : never;

/** A computed type, such as `array<${string}>`, passes: it is checked when the platform is loaded. */
type CheckedType<T> = T extends string
  ? Record<'json', true> extends Record<T, true>
    ? T
    : '' extends Remainder<Parse<Compact<Lowercase<T>>>>
      ? T
      : { 'This is not a type': T }
  : T;

type CheckedOptions<C> = {
  [Option in keyof C]: Option extends 'type'
    ? CheckedType<C[Option]>
    : Option extends keyof ColumnOptions
      ? C[Option]
      : { 'This is not a column option': Option };
};

type CheckedColumn<C> = C extends string ? CheckedType<C> : CheckedOptions<C>;

/** `C` itself, unless a column has a misspelt option or nested type. The constraint `ColumnsInput` lets both through. */
export type CheckedColumns<C> = C & NoInfer<{ readonly [Name in keyof C]: CheckedColumn<C[Name]> }>;

type RequiredNames<C> = { [K in keyof C]: C[K] extends { required: true } ? K : never }[keyof C];

/** The row that a set of columns describes. */
export type Row<C extends ColumnsInput> = Flat<
  { -readonly [K in RequiredNames<C>]: ColumnValue<C[K]> } & {
    -readonly [K in Exclude<keyof C, RequiredNames<C>>]?: ColumnValue<C[K]> | null;
  }
>;

/** The names of the columns whose type is one of `T`. */
export type ColumnsOfType<C extends ColumnsInput, T extends string> = {
  [K in keyof C & string]: TypeNameOf<C[K]> extends T ? K : never;
}[keyof C & string];
