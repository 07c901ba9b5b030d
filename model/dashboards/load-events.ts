import type { Declaration } from '../core/declaration';
import { groupBy } from '../core/lists';
import type { Names } from '../core/names';
import { fileEventPattern } from '../files/file-events';
import { storedSources } from '../platform/catalog';
import { narrowed, type Kind } from '../platform/kinds';
import { tablesRefreshedPattern } from '../tables/names';
import { exportsUpdatedPattern, tablesUpdatedPattern } from '../warehouse/names';

type Pattern = (names: Names, tables: readonly Declaration[]) => object;

const filesLanded: Pattern = (names, datasets) => fileEventPattern(names.prefix, datasets);

/** The event that says that a table has new rows, for the kinds that send one. */
const PATTERNS: Readonly<Record<Kind, Pattern | undefined>> = {
  files: filesLanded,
  folder: filesLanded,
  export: exportsUpdatedPattern,
  'warehouse-table': tablesUpdatedPattern,
  'derived-table': tablesRefreshedPattern,
  'keyed-table': tablesRefreshedPattern,
  stream: undefined,
  check: undefined,
  view: undefined,
  query: undefined,
  'spectrum-view': undefined,
  migration: undefined,
  dashboard: undefined,
  readers: undefined,
};

const patternOf = (table: Declaration): Pattern | undefined => PATTERNS[narrowed(table).kind];

export const announcesLoads = (table: Declaration): boolean => patternOf(table) !== undefined;

/** An EventBridge pattern that matches once a table, or any table that a view reads, has new rows. */
export function loadPattern(names: Names, table: Declaration): object {
  const watched = groupBy(storedSources([table]), patternOf);
  const patterns = [...new Set(Object.values(PATTERNS))].flatMap((pattern) => {
    const tables = watched.get(pattern);
    return pattern && tables ? [pattern(names, tables)] : [];
  });
  return patterns.length === 1 ? (patterns[0] as object) : { $or: patterns };
}
