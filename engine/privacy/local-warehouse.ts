import { renameSync, rmSync } from 'node:fs';
import { quoteText } from '../../model/core/sql-text';
import { count } from '../../model/core/text';
import { contentsOf } from '../../model/warehouse/declarations';
import { historyName, tableName } from '../../sql/redshift/books';
import type { Target } from '../core/target';
import { ParquetSieve, type Named } from '../erased/parquet-sieve';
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

/** Names each table that still has the people's rows. */
export function searchLocalWarehouse(target: Target, people: Named): Promise<string[]> {
  return withLocalWarehouse(target, async ({ connection }) => {
    const failures: string[] = [];
    for (const { name, from, merge } of contentsOf(target.project.platform.warehouse).tables) {
      const columns = from.columns.filter(({ identifies }) => identifies === people.subject);
      if (columns.length === 0) continue;
      const sieve = new ParquetSieve(connection, columns, people);
      for (const table of [tableName(name), ...(merge ? [historyName(name)] : [])]) {
        const { theirs } = await sieve.sift(table);
        if (theirs > 0) failures.push(`The warehouse's table ${table} still has ${count(theirs, 'row')} of theirs.`);
      }
    }
    return failures;
  });
}
