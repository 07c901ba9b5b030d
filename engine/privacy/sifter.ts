import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { withinMemory } from '../../runtime/duckdb-limits';
import { ParquetSieve } from '../erased/parquet-sieve';
import { examineAll, type Findings, type TaskResult } from './findings';
import type { ErasureJob } from './job';

/** A task's database and disk. */
export interface Sifter {
  readonly database: Database;
  readonly sieve: ParquetSieve;
  /** Lends a free path, and frees the disk afterwards. */
  withPath<T>(use: (path: string) => Promise<T>): Promise<T>;
}

/**
 * Looks at a task's items one after another, with a database.
 * @param recordIds of the people's rows, for those that have no id of their own.
 */
export function siftAll<Item>(
  job: ErasureJob,
  items: readonly Item[],
  examine: (item: Item, findings: Findings, sifter: Sifter) => Promise<void>,
  recordIds?: readonly string[],
): TaskResult<Item> {
  return withDuckDb((database) => {
    const sifter: Sifter = {
      database,
      sieve: new ParquetSieve(database.connection, job.columns, job.people, recordIds),
      withPath(use) {
        const path = join(database.scratch, randomUUID());
        return use(path).finally(() => rmSync(path, { force: true }));
      },
    };
    return examineAll(job, items, (item, findings) => examine(item, findings, sifter), { inTurn: true });
  }, withinMemory(job.limits.memoryMegabytes));
}
