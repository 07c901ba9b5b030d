import { freeName } from '../../model/core/text';

/** How a column's text is to be read. `json` is the text of a JSON value: arrays, maps and rows are given as that. */
export type CellKind = 'text' | 'number' | 'boolean' | 'json';

export interface ResultColumn {
  readonly name: string;
  readonly kind: CellKind;
}

/** Text, so that no digit is lost. */
export type Cell = string | null;

/** Rows from any source. They can be read once. */
export interface Result {
  readonly columns: readonly ResultColumn[];
  readonly batches: AsyncIterable<readonly (readonly Cell[])[]> | Iterable<readonly (readonly Cell[])[]>;
  /** The same rows, already written as `lineWriter` would write them. Read these or `batches`. */
  lines?(format: 'csv' | 'json'): AsyncIterable<Buffer>;
}

type Value = string | number | bigint | boolean | null | undefined;

/** A command's own rows as a result. A column's kind is that of its first value. */
export function resultOf<Name extends string>(
  names: readonly Name[],
  rows: readonly Readonly<Partial<Record<Name, Value>>>[],
): Result {
  const kinds: Partial<Record<string, CellKind>> = { number: 'number', bigint: 'number', boolean: 'boolean' };
  const kindOf = (name: Name): CellKind => kinds[typeof rows.find((row) => row[name] != null)?.[name]] ?? 'text';
  return {
    columns: names.map((name) => ({ name, kind: kindOf(name) })),
    batches: [rows.map((row) => names.map((name) => row[name]?.toString() ?? null))],
  };
}

/** A query may give two columns one name, and an object would lose the first. So a second `id` becomes `id_2`. */
export function objectKeys(names: readonly string[]): string[] {
  const taken = new Set(names);
  return names.map((name, index) => (names.indexOf(name) === index ? name : freeName(name, taken)));
}

/** A small result as objects. Numbers become JavaScript numbers, which hold about 15 digits. */
export async function rowsOf({ columns, batches }: Result): Promise<Record<string, unknown>[]> {
  const valueOf = (cell: Cell, kind: CellKind): unknown =>
    cell === null || kind === 'text' ? cell : kind === 'number' ? Number(cell) : JSON.parse(cell);
  const keys = objectKeys(columns.map(({ name }) => name));
  const rows: Record<string, unknown>[] = [];
  for await (const batch of batches) {
    for (const row of batch) {
      const entries = columns.map(({ kind }, at) => [keys[at] as string, valueOf(row[at] ?? null, kind)] as const);
      rows.push(Object.fromEntries(entries));
    }
  }
  return rows;
}
