import { DuckDBInstance, type DuckDBConnection } from '@duckdb/node-api';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onExit } from 'signal-exit';

export interface Database {
  readonly connection: DuckDBConnection;
  /** A folder for work files. It is removed with the database, or when the process is interrupted. */
  readonly scratch: string;
  /** Runs a statement on a connection of its own, so that several can run at once. It sees no temporary table. */
  runApart(sql: string): Promise<unknown>;
}

/** Runs `work` on an in-memory DuckDB that keeps time in UTC and downloads nothing. */
export async function withDuckDb<T>(
  work: (database: Database) => Promise<T>,
  settings: Readonly<Record<string, string>> = {},
): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), 'lakewright-'));
  const removeScratch = (): void => rmSync(scratch, { recursive: true, force: true });
  const forget = onExit(removeScratch);
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    temp_directory: join(scratch, 'spill'),
    ...settings,
  });
  const connection = await instance.connect();
  async function runApart(sql: string): Promise<unknown> {
    const other = await instance.connect();
    return other.run(sql).finally(() => other.closeSync());
  }
  try {
    await connection.run("SET GLOBAL TimeZone = 'UTC'");
    return await work({ connection, scratch, runApart });
  } finally {
    connection.closeSync();
    instance.closeSync();
    forget();
    removeScratch();
  }
}
