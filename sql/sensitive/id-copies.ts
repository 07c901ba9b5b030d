import type { Column } from '../../model/core/columns';
import type { Declaration } from '../../model/core/declaration';
import type { Deployment } from '../../model/platform/deployment';
import { withDownstream } from '../../model/platform/downstream';
import { narrowed } from '../../model/platform/kinds';
import type { Platform } from '../../model/platform/platform';
import { personalDatasets, type IdCopies, type PersonalDataset } from '../../model/privacy/plan';
import { subjectsIn } from '../../model/privacy/subjects';
import { isCompacted } from '../../model/tables/compacted';
import { derivedPrefix } from '../../model/tables/names';
import { renderSql, type Sql } from '../../model/views/sql';
import type { WarehouseExport } from '../../model/warehouse/export';
import { relationsOf, type Relation } from '../athena/declared-relations';
import { parseStatement } from '../athena/parse-query';
import { COPIES, trace, type Traced } from './lineage';

/** A value is the same id only while it keeps its type. */
const markOf = ({ identifies, type }: Column): string => `${identifies} ${type.kind}`;

/** Finds the columns in which every value is an id, taken unchanged from a column with `identifies`. */
export class IdColumns {
  private readonly known = new Map<Declaration, readonly Column[]>();
  private readonly relations: ReadonlyMap<string, Relation>;

  constructor(platform: Platform) {
    this.relations = relationsOf(platform.declarations, platform);
  }

  of(declaration: Declaration): readonly Column[] {
    if (!this.known.has(declaration)) {
      // SQL that names its own table as text would otherwise never end.
      this.known.set(declaration, []);
      this.known.set(declaration, this.find(declaration));
    }
    return this.known.get(declaration) as Column[];
  }

  private find(declaration: Declaration): readonly Column[] {
    const table = narrowed(declaration);
    if (table.kind === 'stream' || table.kind === 'files') return table.columns.filter(({ identifies }) => identifies);
    if (table.kind === 'keyed-table' || table.kind === 'warehouse-table') return this.of(table.from);
    if (table.kind !== 'view' && table.kind !== 'derived-table' && table.kind !== 'export') return [];
    const traced = table.kind === 'export' ? this.inExport(table) : this.inResult(table.sql);
    return table.tableColumns.flatMap((column) => {
      const [identifies, kind] =
        traced.find(({ name }) => name?.toLowerCase() === column.name)?.origin?.split(' ') ?? [];
      return kind === column.type.kind ? { ...column, identifies } : [];
    });
  }

  private originIn(table: Declaration, name?: string): string | undefined {
    const column = this.of(table).find((each) => each.name === name);
    return column && markOf(column);
  }

  private inResult(template: Sql): readonly Traced[] {
    const columnsOf = (table: string): Traced[] | undefined => {
      const relation = this.relations.get(table);
      return relation?.columns?.map(({ name }) => ({ name, origin: this.originIn(relation.declaration, name) }));
    };
    try {
      return trace(parseStatement(renderSql(template)).query, columnsOf, COPIES);
    } catch {
      // What cannot be followed is not known to be an id.
      return [];
    }
  }

  /** Redshift's SQL is not parsed, so only an expression that is just a column's name counts. */
  private inExport({ tableColumns, from, join }: WarehouseExport): Traced[] {
    const tables = [{ as: from.name, table: from }, ...join];
    return tableColumns.map(({ name, sql }) => {
      const [, alias, column] = /^(?:"?(\w+)"?\.)?"?(\w+)"?$/.exec(sql.trim().toLowerCase()) ?? [];
      const named = tables.filter(({ as }) => as === (alias ?? as));
      return { name, origin: named.map(({ table }) => this.originIn(table, column)).find(Boolean) };
    });
  }
}

/** The copies of ids that a dataset's last search looks at. One with several sources falls to the first of them. */
export function idCopiesOf({ platform, layout }: Deployment, dataset: PersonalDataset): IdCopies[] {
  const ids = new IdColumns(platform);
  const feeds = personalDatasets(platform).map((source) => ({ source, fed: withDownstream(platform, [source]) }));
  const exports = platform.warehouse.filter(({ kind }) => kind === 'export');
  return [...platform.tables, ...platform.datasets.filter(isCompacted), ...exports].flatMap((table) => {
    const searcherOf = (subject = ''): PersonalDataset | undefined =>
      feeds.find(({ source, fed }) => (source === table || fed.has(table)) && subjectsIn(source).includes(subject))
        ?.source;
    const columns = ids.of(table).filter(({ identifies }) => searcherOf(identifies) === dataset);
    if (columns.length === 0) return [];
    return table.kind === 'export'
      ? { place: 'exports', prefix: layout.tableRoot(table), columns }
      : { place: 'derived and keyed tables', prefix: derivedPrefix(table), columns };
  });
}
