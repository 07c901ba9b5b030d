import { LakewrightError } from '../../model/core/errors';
import { SCHEMAS } from '../../model/warehouse/names';
import {
  digest,
  historySpec,
  type MigrationSpec,
  type TableSpec,
  type WarehouseSpec,
} from '../../model/warehouse/spec';
import {
  BOOKS,
  CREATE_BOOKS,
  CREATE_SCHEMAS,
  historyName,
  recordObject,
  tableName,
  timestampLiteral,
} from '../../sql/redshift/books';
import type { Dialect } from '../../sql/redshift/dialect';
import { ExportSql } from '../../sql/redshift/export-sql';
import { reshape } from '../../sql/redshift/schema-sql';
import type { Shape } from '../../model/warehouse/shape';
import { assertBooksFormat, explained, type Database } from './database';
import { RemovedColumns, type RemovedColumn } from './removed-columns';
import type { SpectrumViews } from './spectrum-views';

/** Who may use the warehouse. The local one has no users. */
export interface Access {
  readonly createUsers: readonly string[];
  readonly steps: readonly AccessStep[];
  /** The reader's views of the lake. */
  readonly views?: SpectrumViews;
}

/** Statements that run outside a transaction, once for each `definition`. Running them twice does no harm. */
export interface AccessStep {
  readonly name: string;
  readonly definition: string;
  readonly statements: readonly string[];
  /** Runs them on every setup, because something else can undo them. */
  readonly always?: boolean;
}

type Kind = 'table' | 'history' | 'export' | 'access' | 'removed';

const NO_ACCESS: Access = { createUsers: [], steps: [] };

/** Brings a database to its declarations. What is done is recorded there, so a second run changes nothing. */
export class Setup {
  private readonly changes: string[] = [];
  private recorded = new Map<string, string>();

  constructor(
    private readonly database: Database,
    private readonly dialect: Dialect,
    private readonly spec: WarehouseSpec,
  ) {}

  /** Returns what it changed. */
  async run(access = NO_ACCESS): Promise<string[]> {
    await this.openBooks(access);
    const migrations = await this.pendingMigrations();
    for (const step of access.steps) await explained(step.name, this.grant(step));
    // Views come before tables, so that a table can take the name of a view that is removed.
    if (access.views) this.changes.push(...(await access.views.update()));
    for (const table of this.spec.tables) await explained(`warehouse-table "${table.name}"`, this.updateTable(table));
    for (const each of migrations) await explained(`migration "${each.name}"`, this.migrate(each));
    await this.checkExports();
    await this.checkRemovedColumns();
    return this.changes;
  }

  private async openBooks({ createUsers }: Access): Promise<void> {
    const found = await this.database.query(
      `SELECT tablename FROM pg_catalog.pg_tables WHERE schemaname = '${SCHEMAS.books}' AND tablename = 'format'`,
    );
    if (found.length === 0) {
      await this.database.transaction([...CREATE_SCHEMAS, ...createUsers, ...CREATE_BOOKS]);
      this.changes.push('schemas');
    }
    await assertBooksFormat(this.database);
    const rows = await this.database.query<Record<'kind' | 'name' | 'definition', string>>(
      `SELECT kind, name, definition FROM ${BOOKS.objects}`,
    );
    this.recorded = new Map(rows.map(({ kind, name, definition }) => [`${kind} ${name}`, definition]));
  }

  private async updateTable(table: TableSpec): Promise<void> {
    const history = historyName(table.name);
    await this.reshape('table', tableName(table.name), table);
    if (table.merge) {
      await this.reshape('history', history, historySpec(table));
    } else if (this.recorded.has(`history ${table.name}`)) {
      await this.record('history', table.name, undefined, [`DROP TABLE ${history}`]);
    }
  }

  private async reshape(kind: Kind, qualified: string, table: TableSpec): Promise<void> {
    const { statements, shape } = reshape(this.dialect, qualified, table, this.recordedShape(kind, table));
    if (statements.length > 0) await this.record(kind, table.name, JSON.stringify(shape), statements);
  }

  private recordedShape(kind: Kind, { name }: TableSpec): Shape | undefined {
    const definition = this.recorded.get(`${kind} ${name}`);
    return definition ? (JSON.parse(definition) as Shape) : undefined;
  }

  private async grant({ name, definition, statements, always }: AccessStep): Promise<void> {
    const isNew = this.recorded.get(`access ${name}`) !== definition;
    if (isNew || always) for (const statement of statements) await this.database.execute(statement);
    if (isNew) await this.record('access', name, definition, []);
  }

  /** SQL that is wrong, or that the loader may not run, should fail the apply and not every later load. */
  private async checkExports(): Promise<void> {
    for (const spec of this.spec.exports) {
      const definition = digest([spec.definition, this.spec.tables, ...this.dialect.asLoader]);
      if (this.recorded.get(`export ${spec.name}`) === definition) continue;
      const checks = [...this.dialect.asLoader, ...new ExportSql(this.dialect, spec).checks()];
      await explained(`export "${spec.name}"`, this.database.transaction(checks));
      await this.record('export', spec.name, definition, []);
    }
  }

  private async checkRemovedColumns(): Promise<void> {
    const { tables, exports, migrations } = this.spec;
    const removed = tables.flatMap((table): RemovedColumn[] =>
      (this.recordedShape('table', table)?.columns ?? [])
        .filter(([column]) => !table.columns.some(({ name }) => name === column))
        .map(([column]) => ({ table: table.name, column })),
    );
    const definition = digest([removed, exports, migrations]);
    if (removed.length === 0 || this.recorded.get('removed columns') === definition) return;
    await new RemovedColumns(this.database, this.dialect).assertUnread(removed, exports);
    await this.record('removed', 'columns', definition, []);
  }

  private async record(
    kind: Kind,
    name: string,
    definition: string | undefined,
    work: readonly string[],
  ): Promise<void> {
    const record = recordObject(this.dialect, kind, name, definition);
    await this.database.transaction([...this.dialect.lock(BOOKS.worker), ...work, ...record]);
    if (definition) this.recorded.set(`${kind} ${name}`, definition);
    this.changes.push(`${kind} ${name}`);
  }

  private async pendingMigrations(): Promise<MigrationSpec[]> {
    const rows = await this.database.query<Record<'version' | 'name' | 'checksum', string>>(
      `SELECT version, name, checksum FROM ${BOOKS.migrations} ORDER BY version`,
    );
    const last = rows.at(-1);
    return this.spec.migrations.filter(({ name, version, statements }) => {
      const applied = rows.find((row) => Number(row.version) === version || row.name === name);
      const refuse = (reason: string): never => {
        const locally = this.dialect.local ? ' Or delete the folder "warehouse" in the local lake, to start anew.' : '';
        throw new LakewrightError(`migration "${name}": ${reason}${locally}`);
      };
      if (applied && (applied.checksum !== digest(statements) || Number(applied.version) !== version)) {
        refuse(
          `it differs from "${applied.name}", which ran as version ${applied.version}. Restore it, and add a new one.`,
        );
      }
      if (!applied && last && version < Number(last.version)) {
        refuse(`its version is ${version}, but version ${last.version} has run already. Give it a higher one.`);
      }
      return !applied;
    });
  }

  private async migrate({ name, version, statements, transaction, local }: MigrationSpec): Promise<void> {
    const { text, lock, userSql } = this.dialect;
    const work = local || !this.dialect.local ? statements.map(userSql) : [];
    if (!transaction) for (const statement of work) await this.database.execute(statement);
    // The null fails it, if an apply that was given up on has run it after all.
    const once = `CASE WHEN COUNT(*) = 0 THEN ${version} END`;
    await this.database.transaction([
      ...lock(BOOKS.worker),
      `INSERT INTO ${BOOKS.migrations} SELECT ${once}, ${text(name)}, ${text(digest(statements))}, ` +
        `${timestampLiteral(Date.now())} FROM ${BOOKS.migrations} WHERE version = ${version}`,
      ...(transaction ? work : []),
    ]);
    this.changes.push(`migration ${name}`);
  }
}
