import type { RowValues } from '../../ingest/values/convert';
import type { Field } from '../../model/core/column-types';
import { digestOf } from '../../model/core/digest';
import { SOURCE_FILE } from '../../model/files/files';
import type { ChangeOutline, ErasedChanges } from '../../model/privacy/erased-changes';
import type { People } from '../../model/privacy/subjects';
import type { ObjectStore } from '../../runtime/object-store';

export type Values = readonly (string | null)[];

/** Gives some columns of each erased row, as text that SQL can cast back. */
export type ErasedValues = (columns: ChangeOutline['plain']) => Promise<readonly Values[]> | readonly Values[];

/** The same for rows whose values have been converted to JSON. */
export const convertedValues =
  (declared: readonly Field[], rows: readonly RowValues[]): ErasedValues =>
  (columns) => {
    const positions = columns.map(({ name }) => declared.findIndex((column) => column.name === name));
    return rows.map((row) => columns.map((column, index) => asText(column, row[positions[index]!])));
  };

function asText({ type }: Field, json = 'null'): string | null {
  if (!json.startsWith('"')) return json === 'null' ? null : json;
  const text = JSON.parse(json) as string;
  return type.kind === 'timestamp' ? text.replace('T', ' ').replace('Z', '') : text;
}

function linesOf({ salt, hashed, plain }: ChangeOutline, people: People, rows: readonly Values[]): string[] {
  const columns = [...hashed, ...plain].map(({ name }) => name);
  return rows.flatMap((values) => {
    const key = values.slice(0, hashed.length) as string[];
    // Every change of a key that holds their id is erased, so nothing of that key need be kept.
    const isTheirs = hashed.some(({ identifies }, index) => identifies && people.has(identifies, key[index] ?? ''));
    if (isTheirs || key.some((part) => part === null)) return [];
    // `erasedDeletes` computes the same in SQL.
    const hash = digestOf([salt, ...key.map((part) => Buffer.from(part).toString('hex'))].join(' '));
    return JSON.stringify({ hash, values: values.slice(hashed.length), columns });
  });
}

/** The upload that a line of a file set stands for a row of. */
export function sourceFileIn(line: string): string {
  const { values, columns } = JSON.parse(line) as Record<'values' | 'columns', string[]>;
  return values.at(columns.indexOf(SOURCE_FILE.name) - columns.length) as string;
}

/** What a dataset's keyed tables need to know of some erased rows. */
export async function erasedLines(
  erasedChanges: ErasedChanges | undefined,
  people: People,
  valuesOf: ErasedValues,
): Promise<string[]> {
  const lines: string[][] = [];
  for (const outline of erasedChanges?.outlines ?? [])
    lines.push(linesOf(outline, people, await valuesOf([...outline.hashed, ...outline.plain])));
  return [...new Set(lines.flat())].sort();
}

/** Tells a stream's keyed tables which changes are erased. Wait for it before those rows go. It can be repeated. */
export type NoteErased = (people: People, valuesOf: ErasedValues) => Promise<void>;

export const notingErased =
  (store: ObjectStore, { erasedChanges }: { readonly erasedChanges?: ErasedChanges }): NoteErased =>
  async (people, valuesOf) => {
    const text = (await erasedLines(erasedChanges, people, valuesOf)).join('\n');
    if (erasedChanges && text !== '') await store.put(`${erasedChanges.prefix}${digestOf(text, 32)}.jsonl`, text);
  };
