import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parquetTable } from '../../model/core/duckdb-paths';
import { duckdbType, type Field } from '../../model/core/column-types';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { concurrently } from '../../runtime/concurrently';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { withinMemory } from '../../runtime/duckdb-limits';
import { growingIfNeeded } from '../../runtime/duckdb-memory';
import { writeGroups, type FileGroup, type RowTable } from '../streams/parquet-rows';
import type { Job } from './procedure';
import { ORIGIN_OF_ROW, repairedFileKey, type TableFile } from './table-files';
import type { Staging } from './work-area';

/** Rows that one phase has left in the work area for another. */
export interface RowFile {
  readonly key: string;
  readonly bytes: number;
  /** How many rows it has of each partition. */
  readonly partitions: Readonly<Record<string, number>>;
}

/** The SQL for the id of the record that a row came from. */
export const RECORD_OF_ROW = "split_part(record_id, '-', 1)";

const PATH = 'its path';
/** DuckDB writes a large file on several threads, and a task that needs part of a smaller one fetches less else. */
const ROW_FILES_PER_TASK = 2;

/** One task's private database and folder. */
export class Workspace {
  constructor(
    readonly database: Database,
    private readonly job: Job<unknown>,
  ) {}

  async run(sql: string): Promise<void> {
    await this.rows(sql);
  }

  /** Has DuckDB leave a core to `work`, which must end with no statement running. */
  async besideThisThread<T>(work: () => Promise<T>): Promise<T> {
    const [{ threads }] = (await this.rows("SELECT current_setting('threads')::INT AS threads")) as [
      { threads: number },
    ];
    await this.run(`SET threads = ${Math.max(1, threads - 1)}`);
    const result = await work();
    await this.run(`SET threads = ${threads}`);
    return result;
  }

  /** Counts come as numbers when they are cast to DOUBLE. */
  async rows<Row>(sql: string): Promise<Row[]> {
    const { connection } = this.database;
    return (await growingIfNeeded(connection, () => connection.runAndReadAll(sql))).getRowObjectsJS() as Row[];
  }

  async count(from: string): Promise<number> {
    return (await this.rows<{ n: number }>(`SELECT count(*)::DOUBLE AS n FROM ${from}`))[0]!.n;
  }

  /** A table expression for Parquet files of the work area, or for no rows of these columns. */
  async staged(keys: readonly string[], columns: readonly Field[]): Promise<string> {
    if (keys.length === 0) return `(SELECT ${nullsOf(columns)} WHERE false)`;
    const paths = await concurrently(keys, (key) => this.fetch(key, 'staged'));
    return parquetTable(paths);
  }

  /** Frees the disk of what `staged` has fetched. */
  forgetStaged(): void {
    rmSync(join(this.database.scratch, 'staged'), { recursive: true, force: true });
  }

  /** Shows table files as a view, with the columns that they hold and their partition. Returns each column's type. */
  async viewStored(view: string, files: readonly TableFile[]): Promise<Map<string, string>> {
    const paths = await concurrently(files, ({ key, dt }) => this.fetch(key, `${PARTITION_KEY}=${dt}`));
    const read = `SELECT COLUMNS(lambda c: c <> '${PATH}' AND lower(c) <> '${PARTITION_KEY}'),
      regexp_extract("${PATH}", '.*${PARTITION_KEY}=([\\d-]+)', 1) AS ${PARTITION_KEY}
      FROM ${parquetTable(paths, 'union_by_name = true', `filename = '${PATH}'`)}`;
    const none = `SELECT NULL::VARCHAR AS ${PARTITION_KEY} WHERE false`;
    await this.run(`CREATE OR REPLACE TEMP VIEW ${view} AS ${files.length > 0 ? read : none}`);
    const columns = await this.rows<{ column_name: string; column_type: string }>(`DESCRIBE ${view}`);
    return new Map(columns.map(({ column_name: name, column_type: type }) => [name.toLowerCase(), type]));
  }

  /** Stores a query's rows in the work area. */
  async stage(query: string): Promise<{ key: string; bytes: number }> {
    const path = join(this.database.scratch, randomUUID());
    await this.run(`COPY (${query}) TO ${quoteText(path)} (FORMAT parquet)`);
    const { size } = statSync(path);
    const key = await this.job.work.storeFile(path);
    rmSync(path);
    return { key, bytes: size };
  }

  /** Stores a table's rows in the work area, with neighbouring partitions in one file. */
  async stageRows(table: RowTable): Promise<RowFile[]> {
    await table.finish();
    const files: RowFile[] = [];
    const sorted = [...table.partitions].sort(([a], [b]) => (a < b ? -1 : 1));
    let [start, rows] = [0, 0];
    for (const [index, [dt, count]] of sorted.entries()) {
      rows += count;
      const { limits } = this.job;
      const hasRoom = rows < limits.rows / ROW_FILES_PER_TASK && index + 1 - start < limits.partitions;
      if (hasRoom && index < sorted.length - 1) continue;
      const file = await this.stage(`FROM ${table.name} WHERE dt BETWEEN '${sorted[start]![0]}' AND '${dt}'`);
      files.push({ ...file, partitions: Object.fromEntries(sorted.slice(start, index + 1)) });
      [start, rows] = [index + 1, 0];
    }
    return files;
  }

  /** Stages some partitions of a table or view as files of the stream's table. */
  async stageTableFiles(table: string, partitions: readonly string[], staging: Staging): Promise<void> {
    const chosen = new Set(partitions);
    const groups = await this.rows<FileGroup>(`SELECT DISTINCT dt, ${ORIGIN_OF_ROW} AS label FROM ${table}`);
    const labels = new Map(groups.map(({ dt, label }) => [dt, label]));
    // Where each partition has one origin, DuckDB need not work out each row's.
    const isMixed = labels.size < groups.length;
    await writeGroups(
      this.database,
      isMixed ? { table, label: ORIGIN_OF_ROW } : { table },
      groups.flatMap(({ dt, label }) => (chosen.has(dt) ? { dt, label: isMixed ? label : '' } : [])),
      ({ dt, label }, path) =>
        staging.storeFile(repairedFileKey(this.job.stream.table, dt, isMixed ? label : (labels.get(dt) ?? '')), path),
    );
  }

  private fetch(key: string, folder: string): Promise<string> {
    const path = join(this.database.scratch, folder, `${randomUUID()}.parquet`);
    mkdirSync(dirname(path), { recursive: true });
    return this.job.work.store.fetchFile(key, path);
  }
}

const nullsOf = (columns: readonly Field[]): string =>
  columns.map(({ name, type }) => `NULL::${duckdbType(type)} AS ${quoteName(name)}`).join(', ');

export const textColumns = (...names: string[]): Field[] => names.map((name) => ({ name, type: { kind: 'string' } }));

export function withWorkspace<T>(job: Job<unknown>, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const settings = { ...withinMemory(job.limits.memoryMegabytes), preserve_insertion_order: 'false' };
  return withDuckDb((database) => work(new Workspace(database, job)), settings);
}
