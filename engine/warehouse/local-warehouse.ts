import type { DuckDBConnection } from '@duckdb/node-api';
import { mkdir, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { withDuckDb } from '../../runtime/duckdb';
import type { Database } from './database';
import { LakewrightError, messageOf } from '../../model/core/errors';
import { quoteText } from '../../model/core/sql-text';
import { warehousePaths } from '../../model/warehouse/names';
import { BOUNDED_MEMORY, growingIfNeeded } from '../../runtime/duckdb-memory';
import type { Target } from '../core/target';

/** DuckDB's messages go on to quote the generated SQL. */
const causeOf = (error: unknown): string =>
  messageOf(error)
    .split('\n\nLINE ')[0]
    ?.replace(/\s*\n\s*/g, ' ') ?? '';

export class LocalDatabase implements Database {
  /** By the last statement that ran. */
  rowsChanged = 0;

  constructor(readonly connection: DuckDBConnection) {}

  async query<R>(sql: string): Promise<R[]> {
    const rows = (await this.connection.runAndReadAll(sql)).getRowObjects();
    const asText = (row: object): R =>
      Object.fromEntries(
        Object.entries(row).map(([name, value]) => [name, value === null ? null : String(value)]),
      ) as R;
    return rows.map(asText);
  }

  async execute(sql: string): Promise<void> {
    const result = await this.connection.run(sql).catch((error: unknown) => {
      throw new LakewrightError(causeOf(error));
    });
    this.rowsChanged = result.rowsChanged;
  }

  transaction(statements: readonly string[]): Promise<void> {
    return growingIfNeeded(this.connection, () => this.attempt(statements));
  }

  private async attempt(statements: readonly string[]): Promise<void> {
    await this.connection.run('BEGIN');
    try {
      for (const statement of statements) await this.execute(statement);
    } catch (error) {
      await this.connection.run('ROLLBACK');
      throw error;
    }
    await this.connection.run('COMMIT');
  }
}

/** Opens the DuckDB file that stands for the cluster. Commands take turns, because DuckDB admits one process. */
export async function withLocalWarehouse<T>(target: Target, work: (database: LocalDatabase) => Promise<T>): Promise<T> {
  const store = target.store('lake');
  const file = join(store.location(''), '../warehouse/warehouse.duckdb');
  await mkdir(dirname(file), { recursive: true });
  const release = await lock(file, { realpath: false, retries: { forever: true, minTimeout: 20, maxTimeout: 250 } });
  try {
    return await withDuckDb(
      async ({ connection }) => {
        await connection.run(`ATTACH ${quoteText(file)} AS cluster; USE cluster`).catch((error: unknown) => {
          throw new LakewrightError(`${causeOf(error)} Delete ${dirname(file)} to load it again from the lake.`);
        });
        return work(new LocalDatabase(connection));
      },
      // As Redshift divides.
      { ...BOUNDED_MEMORY, preserve_insertion_order: 'false', integer_division: 'true' },
    );
  } finally {
    await rm(store.location(warehousePaths(target.project.layout).staging), { recursive: true, force: true });
    await release();
  }
}
