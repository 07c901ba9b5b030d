import { parseType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { SOURCE_FILE } from '../../model/files/files';
import type { Landing } from '../../model/files/manifest';
import type { ReadSpec } from '../../model/files/read-results';
import type { FolderSettings } from '../../model/folders/folder-settings';
import { columnFinder, IGNORED, NameMatcher } from '../../ingest/values/column-names';
import { columnsOf, schemaOf, widen, type Schema, type SeenField } from '../../ingest/infer/schema';

type Options = Pick<FolderSettings, 'rename' | 'drop' | 'retype' | 'read'>;

const finderOf = (names: readonly string[]): ((name: string) => number | undefined) =>
  columnFinder(names.map((name) => ({ name })));

/** A field that the table keeps, under its new name. */
type Kept = SeenField & { readonly namesInFiles: readonly string[] };

/** Each option means one field at most, so that `Id` leaves `id` alone where the files have both. */
function renamed({ fields }: Schema, { rename, drop }: Options): Kept[] {
  const find = columnFinder(fields);
  const dropped = new Set(drop.map(find));
  // A field that has a new name already becomes one column with those that are renamed to it.
  const newNames = new Map([
    ...rename.map(([, to]) => [find(to), to] as const),
    ...rename.map(([from, to]) => [find(from), to] as const),
  ]);
  const kept = new Map<string, Kept>();
  for (const [index, field] of fields.entries()) {
    if (dropped.has(index)) continue;
    const name = newNames.get(index) ?? field.name;
    const other = kept.get(name);
    const type = other ? widen(other.type, field.type) : field.type;
    kept.set(name, { name, type, namesInFiles: [...(other?.namesInFiles ?? []), field.name] });
  }
  return [...kept.values()];
}

/** How every file of a folder is read: by the inferred schema, with the declared changes. */
export function specOf(schema: Schema, options: Options): ReadSpec {
  const fields = renamed(schema, options);
  const columns: Column[] = columnsOf(schemaOf(fields), [SOURCE_FILE.name]).map((column, index) => ({
    ...column,
    // Rows that are rewritten from their own Parquet may hold it under a name that no upload has.
    aliases: [
      ...new Set([
        ...(fields[index]?.namesInFiles ?? []),
        ...options.rename.flatMap(([from, to]) => (to === column.name ? from : [])),
      ]),
    ],
  }));
  const find = columnFinder(columns);
  const types = new Map(options.retype.map(([name, type]) => [find(name), parseType(type)]));
  return {
    columns: columns.map((column, index) => ({ ...column, type: types.get(index) ?? column.type })),
    // Published Parquet is read too, where an upload is gone.
    read: { ...options.read, ignoreColumns: [...options.drop, SOURCE_FILE.name] },
  };
}

export function originsOf({ columns }: ReadSpec): NonNullable<Landing['origins']> {
  return columns.flatMap(({ name, aliases: [origin = name] }) => (origin === name ? [] : [[name, origin] as const]));
}

/** The files' name for each column that has another, unless by `rename`. Undefined: the landing does not say. */
export function namesInFiles({ origins, rename = [] }: Landing): Map<string, string> | undefined {
  const findRenamed = finderOf(rename.map(([from]) => from));
  return origins && new Map(origins.filter(([column, name]) => rename[findRenamed(name) ?? -1]?.[1] !== column));
}

const moveOf = (column: string, stored: string, wanted: string): string =>
  `"${stored}" is stored as ${column}, which now means "${wanted}". Upload the file again, or remove its rows.`;

/** Says so if, after a change of options or a rebuild, a column of these rows would part from the same one of the uploads. */
export function misreadColumn(landed: Landing, spec: ReadSpec): string | undefined {
  const names = new NameMatcher(spec.columns, spec.read?.ignoreColumns);
  for (const [column, stored] of namesInFiles(landed) ?? []) {
    if (names.find(column) === names.find(stored)) continue;
    const [read, meant] = [column, stored].map((name) => spec.columns[names.find(name)]);
    if (read) return moveOf(column, stored, read.aliases[0] ?? read.name);
    const dropped = [column, stored].find((name) => names.find(name) === IGNORED);
    const other = dropped === column ? stored : column;
    const advice = dropped ? `'${other}' to drop` : `${column}: '${meant?.name}' to rename`;
    return `"${stored}" is stored as ${column}. Add ${advice}.`;
  }
  return undefined;
}

/**
 * A later file can take a column's name: `Id` is stored as `id` only until a file has both. Says so if that has
 * happened to a column of these rows.
 */
export function movedColumn({ origins }: Landing, spec: ReadSpec): string | undefined {
  if (!origins) return undefined;
  const now = new Map(originsOf(spec));
  const moved = origins.find(([column, stored]) => stored !== now.get(column));
  return moved && moveOf(...moved, now.get(moved[0]) ?? moved[0]);
}

/**
 * Rows that cannot be read again have a column under the name that `rename` gave it then. Says what to add where the
 * options now rename or drop that column by its name in the files alone.
 */
export function partedRename(
  { rename: earlier = [], columns }: Landing,
  schema: Schema,
  options: Options,
): string | undefined {
  const [findDropped, findRename] = [finderOf(options.drop), finderOf(options.rename.map(([from]) => from))];
  const nameNow = (name: string): string | undefined => options.rename[findRename(name) ?? -1]?.[1];
  const unrenamed = (name: string): string | undefined =>
    columnsOf(schemaOf(schema.fields.filter((field) => finderOf([name])(field.name) === 0)), [SOURCE_FILE.name])[0]
      ?.name;
  for (const [from, stored] of earlier.filter(([, to]) => columns.some(({ name }) => name === to))) {
    if (findDropped(stored) !== undefined) continue;
    const wanted = nameNow(from) ?? unrenamed(from);
    const known = `"${from}" is stored as ${stored}`;
    if (findDropped(from) !== undefined) return `${known}. Add '${stored}' to drop.`;
    if (wanted && wanted !== (nameNow(stored) ?? stored)) return `${known}. Add ${stored}: '${wanted}' to rename.`;
  }
  return undefined;
}

/** Options that name no column, which is how a misspelling shows. */
export function unusedOptions(schema: Schema, options: Options): string[] {
  const [inFiles, inTable] = [columnFinder(schema.fields), columnFinder(specOf(schema, options).columns)];
  const unused = (option: string, names: readonly string[], find: typeof inFiles): string[] =>
    names.filter((name) => find(name) === undefined).map((name) => `${option} names "${name}", which no file has`);
  return [
    ...unused(
      'rename',
      options.rename.map(([from]) => from),
      inFiles,
    ),
    ...unused('drop', options.drop, inFiles),
    ...unused(
      'retype',
      options.retype.map(([name]) => name),
      inTable,
    ),
  ];
}
