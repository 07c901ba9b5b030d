import type { Declaration } from '../core/declaration';
import { readBy } from '../warehouse/subqueries';
import { narrowed } from './kinds';
import type { Platform } from './platform';

/** These declarations, and all that may read them by whatever path. */
export function withDownstream(
  { declarations, warehouse }: Platform,
  sources: readonly Declaration[],
): Set<Declaration> {
  const readers = declarations.map(narrowed).map((reader) => ({
    reader,
    read: reader.kind === 'export' ? readBy(reader, warehouse) : reader.uses,
  }));
  const fed = new Set(sources);
  for (const source of fed) for (const { reader, read } of readers) if (read.includes(source)) fed.add(reader);
  return fed;
}
