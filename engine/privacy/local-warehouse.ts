import { renameSync, rmSync } from 'node:fs';
import { quoteText } from '../../model/core/sql-text';
import type { Target } from '../core/target';
import { withLocalWarehouse } from '../warehouse/local-warehouse';

/** Writes the local warehouse's file anew, because DuckDB leaves deleted rows in it. */
export function compactLocalWarehouse(target: Target): Promise<void> {
  return withLocalWarehouse(target, async (database) => {
    const [attached] = await database.query<{ name: string; path: string }>(
      'SELECT database_name AS name, path FROM duckdb_databases() WHERE database_name = current_database()',
    );
    const { name, path } = attached!;
    const fresh = `${path}.fresh`;
    for (const left of [fresh, `${fresh}.wal`]) rmSync(left, { force: true });
    await database.execute(
      `ATTACH ${quoteText(fresh)} AS fresh; COPY FROM DATABASE ${name} TO fresh; USE memory; DETACH fresh; DETACH ${name}`,
    );
    renameSync(fresh, path);
  });
}
