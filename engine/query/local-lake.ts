import type { DuckDBConnection } from '@duckdb/node-api';
import { LakewrightError } from '../../model/core/errors';
import { projectedRange } from '../../model/core/partitioning';
import { quoteName } from '../../model/core/sql-text';
import { isStoredTable, type StoredTable } from '../../model/tables/graph';
import { currentName } from '../../model/tables/names';
import { currentView, declaredView } from '../../sql/tables/statements';
import { namesOf } from '../../model/platform/deployment';
import type { Stream } from '../../model/streams/stream';
import { compileSql, findRelation } from '../../sql/athena/catalog';
import { relationsOf, type Relation } from '../../sql/athena/declared-relations';
import { refuse } from '../../sql/athena/errors';
import {
  INFORMATION_SCHEMA,
  informationSchema,
  isInformationSchema,
  type Described,
} from '../../sql/athena/information-schema';
import type { Catalog, Rows } from '../../sql/athena/scope';
import { declaredType } from '../../sql/athena/types';
import { renderSql, type Sql } from '../../model/views/sql';
import type { Target } from '../core/target';
import { engineError, resultOfCompiled, withEngine } from './local-engine';
import { withValues, type ParameterValue } from './parameters';
import { rowsOf, type Result } from './result';
import { listing, localStatement, type LocalStatement } from './statements';
import { liveBuild, storedTable } from './stored-tables';

export type { ParameterValue };

export interface LocalLake {
  /** Runs Athena's SQL, with a value for each `?`. Read the result before the next query. */
  query(sql: string | Sql, parameters?: readonly ParameterValue[]): Promise<Result>;
  /** The same, for a small result: see `rowsOf`. */
  rows(sql: string | Sql, parameters?: readonly ParameterValue[]): Promise<Record<string, unknown>[]>;
}

/** Opens the local lake for as long as `work` runs. A table's files are listed when it is first read. */
export function withLocalLake<T>(target: Target, work: (lake: LocalLake) => Promise<T>): Promise<T> {
  return withEngine((database) => {
    const catalog = new LakeCatalog(database.connection, target);
    const query: LocalLake['query'] = async (given, parameters = []) => {
      const sql = withValues(typeof given === 'string' ? given : renderSql(given), parameters);
      const statement = localStatement(sql);
      await catalog.open(statement);
      if (statement.kind !== 'select') return listing(statement, [...catalog.relations.keys()], catalog);
      return resultOfCompiled(database.connection, compileSql(sql, catalog));
    };
    return work({ query, rows: async (sql, parameters) => rowsOf(await query(sql, parameters)) });
  });
}

const placeOf = ({ name }: Relation): string => `view "${name}": `;

export class LakeCatalog implements Catalog {
  readonly relations: ReadonlyMap<string, Relation>;
  private readonly databases: readonly string[];
  /** The views of the derived and keyed tables over their builds. Each has the table as its declaration. */
  private readonly inner = new Map<string, Relation>();
  private readonly opened = new Map<Relation, Rows | undefined>();
  private readonly compiling = new Set<Relation>();

  constructor(
    private readonly connection: DuckDBConnection,
    private readonly target: Target,
  ) {
    const { platform } = target.project;
    this.relations = relationsOf(platform.declarations, platform);
    for (const table of platform.tables) {
      const name = currentName(table);
      this.inner.set(name, { name, declaration: table, columns: table.tableColumns });
    }
    this.databases = platform.environments.map((environment) => namesOf(platform, environment).database);
  }

  /** A SELECT in Athena's SQL, as DuckDB's. */
  async compile(sql: string): Promise<Rows> {
    await this.open(localStatement(sql));
    return compileSql(sql, this);
  }

  /** The same, with the names of its columns. */
  async translate(sql: string): Promise<string> {
    const rows = await this.compile(sql);
    return `SELECT * FROM (${rows.sql}) AS named (${rows.columns.map(({ name }) => quoteName(`${name}`)).join(', ')})`;
  }

  /** Finds the files of every table that the statement reads, itself or through views. */
  async open({ tables }: LocalStatement): Promise<void> {
    // information_schema lists the columns of folders, which only their files can tell.
    const undeclared = [...this.relations.values()].filter(({ columns }) => !columns && tables.has(INFORMATION_SCHEMA));
    for (const name of [...tables, ...undeclared.map((relation) => relation.name)]) {
      const relation = this.relations.get(name) ?? this.inner.get(name);
      if (!relation || this.opened.has(relation)) continue;
      this.opened.set(relation, relation.sql ? undefined : await this.stored(relation));
      if (relation.sql) await this.open(localStatement(relation.sql, placeOf(relation)));
    }
  }

  table(path: readonly string[]): Rows {
    if (isInformationSchema(path)) return informationSchema(path.at(-1)!, this.databases, this.described());
    const relation = this.inner.get(path.join('.')) ?? findRelation(this.relations, this.databases, path);
    const { name, sql } = relation;
    if (!sql)
      return (
        this.opened.get(relation) ?? refuse(`The folder "${name}" has no columns until "lakewright run" lands a file.`)
      );
    if (this.compiling.has(relation)) throw new LakewrightError(`${placeOf(relation)}it selects from itself.`);
    this.compiling.add(relation);
    try {
      return compileSql(sql, this, placeOf(relation));
    } finally {
      this.compiling.delete(relation);
    }
  }

  private described(): Described[] {
    return [...this.relations.values()].flatMap((relation) => {
      const declared = relation.columns?.map(({ name, type }) => ({ name, type: declaredType(type) }));
      const columns = declared ?? this.opened.get(relation)?.columns;
      return columns ? { name: relation.name, sql: relation.sql, columns } : [];
    });
  }

  /** Through the views that Athena has over a build. */
  private async derived({ name, tableColumns: columns }: StoredTable, isInner: boolean): Promise<Rows> {
    const live = await liveBuild(this.target.store('lake'), { name });
    const current = compileSql(currentView({ name, columns }, live?.build).sql, { table: () => live?.rows as Rows });
    return isInner
      ? current
      : compileSql(declaredView({ name, columns }), { table: () => current }, `table "${name}": `);
  }

  private stored({ name, declaration, columns }: Relation): Promise<Rows | undefined> {
    if (isStoredTable(declaration)) return this.derived(declaration, this.inner.has(name));
    const prefix = this.target.project.layout.table(declaration);
    const first =
      declaration.kind === 'stream' ? projectedRange((declaration as Stream).partition, 0).first : undefined;
    return storedTable(this.connection, this.target.store('lake'), prefix, columns, first).catch((error: unknown) => {
      throw engineError(error);
    });
  }
}
