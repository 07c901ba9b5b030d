import type { Column } from '../../model/core/columns';
import type { Declaration } from '../../model/core/declaration';
import { hidesValues } from '../../model/core/sensitive';
import type { Files } from '../../model/files/files';
import { narrowed } from '../../model/platform/kinds';
import type { Platform } from '../../model/platform/platform';
import type { Stream } from '../../model/streams/stream';
import { renderSql, type Sql } from '../../model/views/sql';
import type { WarehouseExport } from '../../model/warehouse/export';
import { readBy } from '../../model/warehouse/subqueries';
import { relationsOf, type Relation } from '../athena/declared-relations';
import { parseStatement } from '../athena/parse-query';
import { trace, type Traced } from './lineage';

/** The origin of each sensitive column, such as `events.email`, by the column's name. */
export type Origins = ReadonlyMap<string, string>;

const NONE: Origins = new Map();
const wordsOf = (sql: string): Set<string> => new Set(sql.toLowerCase().match(/\w+/g));

/** What is followed. */
export interface Marking {
  /** A dataset's columns, with `sensitive` on those to follow. */
  columnsOf(dataset: Stream | Files): readonly Column[];
  /** The aggregates, beside counts, whose result is not marked. */
  readonly totals?: readonly string[];
  /** Whether a column keeps its mark although it is declared with `sensitive: false`. */
  insists?(table: Declaration, column: Column): boolean;
}

/** Their result says how many values there are, and nothing of any one. */
const COUNTS = ['count', 'count_if', 'approx_distinct'];

/** Follows a platform's sensitive columns through its views, tables, exports and checks. */
export class Sensitivity {
  private static readonly ofPlatform = new WeakMap<Platform, Sensitivity>();
  private readonly known = new Map<Declaration, Origins>();
  private readonly relations: ReadonlyMap<string, Relation>;
  /** Most platforms mark nothing, and then no SQL is read. */
  private readonly marksAny: boolean;

  static of(platform: Platform): Sensitivity {
    const found = this.ofPlatform.get(platform) ?? new Sensitivity(platform);
    this.ofPlatform.set(platform, found);
    return found;
  }

  constructor(
    private readonly platform: Platform,
    private readonly marking: Marking = { columnsOf: ({ columns }) => columns },
  ) {
    this.relations = relationsOf(platform.declarations, platform);
    this.marksAny = [...this.relations.values()].some(hidesValues);
  }

  /** For a check, the columns of its sample rows. The name `*` stands for all of them, where they cannot be told apart. */
  columnsOf(declaration: Declaration): Origins {
    if (!this.marksAny) return NONE;
    if (!this.known.has(declaration)) {
      // SQL that names its own table as text would otherwise never end.
      this.known.set(declaration, NONE);
      this.known.set(declaration, this.find(declaration));
    }
    return this.known.get(declaration) as Origins;
  }

  /** The same for a table or view in Athena, by its name. */
  columnsIn(name: string): Origins {
    const relation = this.relations.get(name);
    return relation ? this.columnsOf(relation.declaration) : NONE;
  }

  private find(declaration: Declaration): Origins {
    const table = narrowed(declaration);
    switch (table.kind) {
      case 'stream':
      case 'files':
        return resolved(table.name, this.marking.columnsOf(table), NONE);
      case 'keyed-table':
      case 'warehouse-table':
      case 'spectrum-view':
        return this.columnsOf(table.from);
      case 'view':
      case 'derived-table': {
        const columns = table.tableColumns.map((column) =>
          column.sensitive === false && this.marking.insists?.(table, column) ? { ...column, sensitive: true } : column,
        );
        return resolved(table.name, columns, this.inResult(table.sql));
      }
      case 'check':
        return this.inResult(table.sql);
      case 'export':
        return this.inExport(table);
      case 'folder':
      case 'query':
      case 'migration':
      case 'dashboard':
      case 'readers':
        return NONE;
    }
  }

  /** In Athena, a file set's table also has the former names of its columns, with the older rows' values. */
  private tracedIn(table: string): Traced[] | undefined {
    const { declaration, columns } = this.relations.get(table) ?? {};
    if (!declaration || !columns) return undefined;
    const origins = this.columnsOf(declaration);
    // Tables and checks read a stream through its deduplicated view, which has only the present names.
    const hasFormer = declaration.kind === 'files';
    return [
      ...columns.map(({ name }) => ({ name, origin: origins.get(name) })),
      ...(hasFormer ? columns : []).flatMap(({ name: present, formerNames = [] }) =>
        formerNames.map((name) => ({ name, origin: origins.get(present) })),
      ),
    ];
  }

  private inResult(template: Sql): Origins {
    const [sql, { totals = [] }] = [renderSql(template), this.marking];
    try {
      const columns = trace(parseStatement(sql).query, (name) => this.tracedIn(name), {
        drops: (each) =>
          each.kind === 'call' && (COUNTS.includes(each.name) || (!each.over && totals.includes(each.name))),
        merged: (origins) => origins.find(Boolean),
      });
      return new Map(
        columns.flatMap(({ name = '*', origin }) => (origin ? [[name.toLowerCase(), origin] as const] : [])),
      );
    } catch {
      // What cannot be followed counts as sensitive, if the SQL names any table that has such a column.
      const [origin] = [...wordsOf(sql)].flatMap((word) => [...this.columnsIn(word).values()]);
      return origin ? new Map([['*', origin]]) : NONE;
    }
  }

  /** Redshift's SQL is not parsed. A column is sensitive if its expression has the name of one, and is no plain count or total. */
  private inExport(exported: WarehouseExport): Origins {
    const { tableColumns, uses } = exported;
    const all = readBy(exported, this.platform.warehouse);
    const unmarked = ['count', ...(this.marking.totals ?? [])];
    return new Map(
      tableColumns.flatMap(({ name, sql }) => {
        const [, called = ''] = /^\s*(\w+)\s*\([^()]*\)\s*$/.exec(sql) ?? [];
        const words = wordsOf(unmarked.includes(called.toLowerCase()) ? '' : sql);
        const sources = (words.has('select') ? all : uses).flatMap((table) => [...this.columnsOf(table)]);
        const [, origin] = sources.find(([column]) => words.has(column)) ?? [];
        return origin ? [[name, origin] as const] : [];
      }),
    );
  }
}

/** A column's own `sensitive` decides, and without one its lineage. */
function resolved(table: string, columns: readonly Column[], traced: Origins): Origins {
  return new Map(
    columns.flatMap(({ name, sensitive }) => {
      const origin =
        sensitive === false ? undefined : (traced.get(name) ?? traced.get('*') ?? (sensitive && `${table}.${name}`));
      return origin ? [[name, origin] as const] : [];
    }),
  );
}
