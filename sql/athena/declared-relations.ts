import type { Column } from '../../model/core/columns';
import type { Declaration, Table } from '../../model/core/declaration';
import { isView, withSources } from '../../model/platform/catalog';
import { isInCatalog, narrowed, traitsOf } from '../../model/platform/kinds';
import type { Platform } from '../../model/platform/platform';
import { catalogColumns } from '../../model/files/row-numbers';
import { deduplicatedSql } from '../../model/streams/deduplicated';
import { deduplicatedName, type Stream } from '../../model/streams/stream';
import { viewSql, type View } from '../../model/views/view';

/** Something in the environment's database. */
export interface Relation {
  readonly name: string;
  readonly declaration: Declaration;
  /** Undefined for a folder, whose files say what they are. */
  readonly columns?: readonly Column[];
  /** Only for a view. */
  readonly sql?: string;
}

function columnsOf(declaration: Declaration, platform?: Platform): readonly Column[] | undefined {
  const table = narrowed(declaration);
  return platform && table.kind === 'files' ? catalogColumns(platform, table) : (table as Partial<Table>).tableColumns;
}

/**
 * The tables and views that the declarations make or read, by name.
 * @param platform adds the columns that a table has only because of what reads it.
 */
export function relationsOf(declarations: readonly Declaration[], platform?: Platform): Map<string, Relation> {
  const tables = withSources(declarations).filter(isInCatalog);
  const relations = tables.flatMap((declaration): Relation[] => {
    const own = { name: declaration.name, declaration, columns: columnsOf(declaration, platform) };
    if (isView(declaration)) return [{ ...own, sql: viewSql(declaration as View) }];
    if (!traitsOf(declaration).repeats) return [own];
    return [own, { ...own, name: deduplicatedName(declaration), sql: deduplicatedSql(declaration as Stream) }];
  });
  return new Map(relations.map((relation) => [relation.name, relation]));
}
