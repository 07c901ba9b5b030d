import { ID_KINDS, type Column } from '../core/columns';
import type { Layout } from '../core/layout';
import { storedName } from '../core/renames';
import { SOURCE_FILE, type Files } from '../files/files';
import { SOURCE_LINE } from '../files/row-numbers';
import type { Platform } from '../platform/platform';
import type { Stream } from '../streams/stream';
import type { KeyedTable } from '../tables/keyed-table';
import { buildName } from '../tables/names';

// Users' data depends on the paths and the lines in this file: never change one without a migration.

type Kept = Pick<Column, 'name' | 'aliases' | 'type' | 'identifies'>;

/** What one keyed table needs of an erased change, so that no earlier change of its key takes its place. */
export interface ChangeOutline {
  /** It is hashed with the key, so that the hash matches none that is kept elsewhere. */
  readonly salt: string;
  /** The columns of the key that could hold an id. Only one hash of them all is kept. */
  readonly hashed: readonly Kept[];
  /** The key's other columns, and those that order its changes. They are kept as text. A generated `source_line` is last. */
  readonly plain: readonly Kept[];
}

/** A dataset's erased changes. Each is a line of JSON with the `hash`, the plain `values` and the names of all `columns`. */
export interface ErasedChanges {
  readonly prefix: string;
  readonly outlines: readonly ChangeOutline[];
}

/** The one column of their table. */
export const LINE = 'line';

export const erasedChangesPrefix = (layout: Layout, dataset: Stream | Files): string =>
  `${layout.state(dataset)}erased-changes/`;

export const erasedChangesName = (dataset: Stream | Files): string =>
  buildName({ name: storedName(dataset) }, 'erased');

/** Gives the declared columns that are kept as text, or nothing where all changes of a key are always erased together. */
export function plainColumns(
  columns: readonly Column[],
  key: readonly Column[],
  orderBy: readonly Column[],
): Column[] | undefined {
  if (columns.every((column) => !column.identifies || key.includes(column))) return undefined;
  return [...new Set([...key, ...orderBy])].filter(
    (column) => !key.includes(column) || !ID_KINDS.includes(column.type.kind),
  );
}

export function outlineOf({ from, ...table }: KeyedTable): ChangeOutline | undefined {
  const named = (names: readonly string[]): Column[] =>
    names.flatMap((name) => from.columns.filter((column) => column.name === name));
  const ties = from.kind === 'files' ? [SOURCE_FILE, named([SOURCE_LINE.name])[0] ?? SOURCE_LINE] : [];
  const key = named(table.key);
  const plain = plainColumns(from.columns, key, [...named(table.orderBy), ...ties]);
  if (!plain) return undefined;
  const kept = ({ name, aliases, type, identifies }: Column): Kept => ({ name, aliases, type, identifies });
  return {
    salt: storedName(from),
    hashed: key.filter((column) => !plain.includes(column)).map(kept),
    plain: plain.map(kept),
  };
}

export function erasedChangesOf(
  { tables }: Pick<Platform, 'tables'>,
  layout: Layout,
  dataset: Stream | Files,
): ErasedChanges | undefined {
  const outlines = tables.flatMap((table) =>
    table.kind === 'keyed-table' && table.from === dataset ? (outlineOf(table) ?? []) : [],
  );
  return outlines.length > 0 ? { prefix: erasedChangesPrefix(layout, dataset), outlines } : undefined;
}
