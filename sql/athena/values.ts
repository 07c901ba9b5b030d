import { digestOf } from '../../model/core/digest';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { notLocalMessage } from './errors';
import { storage, storedName, type Type } from './types';

/** DuckDB SQL whose values have Athena's `type`, held as `storage(type)`. It needs no parentheses around it. */
export interface Value {
  readonly sql: string;
  readonly type: Type;
  /** What it says, when it is a literal. */
  readonly constant?: string;
}

export const stored = (sql: string, type: Type): Value => ({ sql: `CAST(${sql} AS ${storage(type)})`, type });

/** Stands on both sides of a message that is raised while a query runs. */
export const RAISED = '\u2063';

/** Fails where `wrong` holds, as Athena does. It is a failing cast because TRY cannot catch DuckDB's `error`. */
export function failIf(wrong: string, message: string, otherwise: string, culprit?: string): string {
  const detail = culprit ? ` || ': "' || left(CAST(${culprit} AS VARCHAR), 80) || '"'` : '';
  const raised = `${quoteText(RAISED + message)}${detail} || '.${RAISED}'`;
  return `CASE WHEN CAST(CASE WHEN ${wrong} THEN ${raised} END AS BOOLEAN) THEN NULL ELSE ${otherwise} END`;
}

/** Fails in a way that TRY cannot catch. */
export const raise = (message: string): string => `error(${quoteText(RAISED + message + RAISED)})`;

export const hasStop = (sql: string): boolean => sql.includes(`error('${RAISED}`);

/** Stops at a value that DuckDB would get wrong. TRY cannot turn this into a null. */
export function notLocalIf(wrong: string, what: string, otherwise: string): string {
  return `CASE WHEN ${wrong} THEN ${raise(notLocalMessage(what))} ELSE ${otherwise} END`;
}

export function unlessNull(operands: readonly string[], sql: string): string {
  return `CASE WHEN ${operands.map((operand) => `${operand} IS NOT NULL`).join(' AND ')} THEN ${sql} END`;
}

const LONGEST_REPEATED = 300;
const isCostly = (sql: string): boolean =>
  sql.length > LONGEST_REPEATED ? !/^'[^']*'$/.test(sql) : /(random|uuid)\(\)|\(SELECT /.test(sql);

/** Lets `body` repeat its operands, without the SQL doubling at each level or `random()` being drawn twice. */
export function once<const T extends readonly string[]>(
  operands: T,
  body: (...operands: { -readonly [K in keyof T]: string }) => string,
): string {
  const build = body as (...operands: readonly string[]) => string;
  const inline = build(...operands);
  if (!operands.some((sql) => isCostly(sql) && inline.indexOf(sql) !== inline.lastIndexOf(sql))) return `(${inline})`;
  const name = nameFor(inline);
  const references = operands.map((sql, index) => (isCostly(sql) ? held(name, index) : sql));
  return holding(
    name,
    operands.map((sql) => (isCostly(sql) ? sql : 'NULL')),
    build(...references),
  );
}

/** By content, so that an expression in SELECT still equals its twin in GROUP BY. */
const nameFor = (sql: string): string => `v${digestOf(sql, 8)}`;

/** Works out `operands` first, and then `body`, which reads each as `held(name, index)`. */
export function holding(name: string, operands: readonly string[], body: string): string {
  if (operands.length === 0) return body;
  const members = operands.map((sql, index) => `a${index} := ${sql}`);
  return `list_transform([struct_pack(${members.join(', ')})], lambda ${name}: ${body})[1]`;
}

export const held = (name: string, index: number): string => `${name}['a${index}']`;

export const member = (struct: string, name: string): string => `struct_extract(${struct}, ${quoteText(name)})`;

export function fieldsOf({ sql, type }: Value): (Value & { readonly name?: string })[] {
  if (type.kind !== 'row') return [];
  return type.fields.map((field, index) => ({ ...field, sql: member(sql, storedName(field, index)) }));
}

export function packRow(type: Type, values: readonly string[]): string {
  const names = type.kind === 'row' ? type.fields.map(storedName) : [];
  return `struct_pack(${names.map((name, index) => `${quoteName(name)} := ${values[index]}`).join(', ')})`;
}

/** A list with `change` applied to each element. `change` may use no other lambda's `e`. */
export const eachOf = (list: string, change: (element: string) => string): string =>
  `list_transform(${list}, lambda e: ${change('e')})`;

export const entry = (key: string, value: string): string => `struct_pack(key := ${key}, value := ${value})`;

/** DuckDB's own way gives null for an empty list, and takes only a literal as its separator. */
export const joined = (list: string, separator: string): string =>
  once([list, separator], (items, between) => {
    const text = /^\(?'[^']*'\)?$/.test(between)
      ? `array_to_string(${items}, ${between})`
      : `substr(array_to_string(${eachOf(items, (e) => `${between} || ${e}`)}, ''), length(${between}) + 1)`;
    return unlessNull([items, between], `coalesce(${text}, '')`);
  });

export const hasNull = (list: string): string => `(list_count(${list}) < len(${list}))`;
