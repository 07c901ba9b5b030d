import { suggest } from '../../model/core/text';
import { notLocal, refuse } from './errors';
import type { Query, Window } from './syntax';
import type { Type } from './types';
import type { Value } from './values';

export interface Output {
  readonly name?: string;
  readonly type: Type;
}

/** A DuckDB SELECT. Its columns are read by position. */
export interface Rows {
  readonly sql: string;
  readonly columns: readonly Output[];
  /** Only for a table that is stored in files. */
  readonly files?: TableFiles;
}

export interface TableFiles {
  /** The same SELECT with one more column, the path of each row's file. */
  readonly sqlWithPath: string;
  /** The folders that hold files, such as `dt=2024-01-31`. */
  readonly partitions: readonly string[];
}

/** A column that an expression can name. */
export interface Field extends Value, Output {
  readonly table?: string;
  /** Whether `*` leaves it out. */
  readonly isHidden?: boolean;
}

export interface Catalog {
  /** Takes a name's parts in lower case, and refuses one that it does not know. */
  table(path: readonly string[]): Rows;
}

/** What the parts of one statement share. */
export interface Context {
  readonly catalog: Catalog;
  /** WITH queries. */
  readonly named: ReadonlyMap<string, Rows>;
  /** A name that nothing else in the DuckDB statement has. */
  fresh(): string;
  compile(query: Query, outer: Scope): Rows;
}

/** What the expressions of one SELECT turned out to use. */
export class Usage {
  aggregates = 0;
  /** Inside TRY: what DuckDB must work out before it. Each of `calls` may read the operands and the calls before it. */
  beforeTry?: { readonly operands: string[]; readonly calls: string[]; readonly movesCallsOf?: Scope };
  /** The SQL of the GROUP BY keys. */
  readonly keys = new Set<string>();
  /** Columns outside any aggregate or key. */
  readonly loose: { readonly name: string; readonly at: number }[] = [];

  constructor(readonly windows: ReadonlyMap<string, Window> = new Map()) {}
}

export const sameName = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

export class Scope {
  readonly depth: number;

  /** @param grouped whether these fields are a SELECT's input, and so subject to its GROUP BY. */
  constructor(
    readonly context: Context,
    readonly fields: readonly Field[] = [],
    readonly parent?: Scope,
    readonly usage = new Usage(),
    readonly grouped = true,
  ) {
    this.depth = (parent?.depth ?? 0) + 1;
  }

  /** With names that hide these, in the same SELECT: a lambda's parameters, or the output for ORDER BY. */
  shadowed(fields: readonly Field[]): Scope {
    return new Scope(this.context, fields, this, this.usage, false);
  }

  find(name: string, table: string | undefined, at: number): Field | undefined {
    const found = this.fields.filter((field) => sameName(field.name, name) && (!table || sameName(field.table, table)));
    const [first] = found;
    if (!first) return this.parent?.find(name, table, at);
    if (found.some(({ sql }) => sql !== first.sql))
      refuse(`More than one column is named "${name}". Name its table.`, at);
    if (this.grouped && !this.usage.keys.has(first.sql)) this.usage.loose.push({ name, at });
    return first;
  }

  hasTable(table: string): boolean {
    return this.visible().some((field) => sameName(field.table, table));
  }

  missing(name: string, table?: string): never {
    if (/^(\$|current_(user|catalog|schema|path)$)/i.test(name)) notLocal(name);
    const fields = this.visible().filter((field) => !table || sameName(field.table, table));
    const known = [...new Set(fields.flatMap((field) => (field.isHidden ? [] : (field.name ?? []))))];
    return refuse(`No column is named "${table ? `${table}.` : ''}${name}". ${suggest(name, known, 'Columns')}`);
  }

  private visible(): Field[] {
    return [...this.fields, ...(this.parent?.visible() ?? [])];
  }
}
