import { renameSync, rmSync } from 'node:fs';
import { quoteText } from '../../model/core/sql-text';
import { count } from '../../model/core/text';
import { contentsOf } from '../../model/warehouse/declarations';
import { FolderStore } from '../../runtime/folder-store';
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

/** An export's folder is named after its value, which may be an id. Exports are written while the warehouse is open. */
export function deleteEmptyPartitions(target: Target, exports: readonly { readonly root: string }[]): Promise<void> {
  const lake = target.store('lake');
  return withLocalWarehouse(target, async () => {
    if (lake instanceof FolderStore) for (const { root } of exports) lake.deleteEmptyFolders(root);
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
