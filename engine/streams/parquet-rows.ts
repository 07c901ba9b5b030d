import { randomUUID } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { quotePath } from '../../model/core/duckdb-paths';
import { duckdbType, type Field } from '../../model/core/column-types';
import { chunksOf } from '../../model/core/lists';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteText } from '../../model/core/sql-text';
import type { Database } from '../../runtime/duckdb';
import { LARGEST_ROW } from './envelope';
import { LineBuffer } from './line-buffer';
import type { ValidRow } from './records';

export type TableRow = Pick<ValidRow, 'dt' | 'json'>;

const BYTES_PER_LOAD = 2 ** 23;
/** DuckDB holds buffers for every file that one statement writes. */
const FILES_AT_ONCE = 100;

const RECORDS_PER_SLICE = 250;

/** Rows that are validated and stored a few at a time die young, which spares the garbage collector most of its work. */
export const inSlices = <T>(records: readonly T[]): T[][] => chunksOf(records, RECORDS_PER_SLICE);

interface Tallied {
  rows: number;
  /** Of each of the partition's lines. */
  readonly start: string;
  /** The same, after the end of the line before. */
  readonly next: string;
}

/** A temporary table of rows. DuckDB loads each portion on another thread while the next is being validated. */
export class RowTable {
  size = 0;
  private readonly byPartition = new Map<string, Tallied>();
  /** Holds the portion that is being loaded. */
  private readonly path: string;
  private loading: Promise<unknown> = Promise.resolve();
  private portions = 0;
  private lines = new LineBuffer();
  /** The two take turns: one fills while the other is loaded. */
  private loaded = new LineBuffer();

  constructor(
    private readonly database: Database,
    readonly name: string,
    private readonly columns: readonly Field[],
  ) {
    this.path = join(database.scratch, `${randomUUID()}.jsonl`);
  }

  /** How many rows each partition has. */
  get partitions(): Map<string, number> {
    return new Map([...this.byPartition].map(([dt, { rows }]) => [dt, rows]));
  }

  async add(rows: readonly TableRow[]): Promise<void> {
    if (rows.length === 0) return;
    let lines = '';
    for (const { dt, json } of rows) {
      const partition = this.byPartition.get(dt) ?? this.addPartition(dt);
      partition.rows++;
      // The row is wrapped, because cutting into its JSON would copy it once more.
      lines += (lines ? partition.next : partition.start) + json;
    }
    this.lines.add(`${lines}}`);
    this.size += rows.length;
    // A load makes headway only when the event loop turns.
    await (this.lines.size >= BYTES_PER_LOAD ? this.load() : nextTurn());
  }

  /** From then on the table can be read, unless it has no rows. */
  async finish(): Promise<void> {
    if (this.lines.size > 0) await this.load();
    await this.loading;
  }

  /** Call it also after a failure, so that no load outlives the database. */
  async discard(): Promise<void> {
    await this.loading.catch(() => undefined);
    if (this.portions > 0) await this.database.connection.run(`DROP TABLE IF EXISTS ${this.name}`);
    rmSync(this.path, { force: true });
  }

  private addPartition(dt: string): Tallied {
    // Joining gives one piece of text, which is quicker to copy than what a template gives.
    const start = ['{"dt":"', dt, '","row":'].join('');
    const partition = { rows: 0, start, next: ['}', start].join('\n') };
    this.byPartition.set(dt, partition);
    return partition;
  }

  private portionSql(): string {
    const fields = this.columns.filter(({ name }) => name !== PARTITION_KEY);
    const columns = { dt: 'VARCHAR', row: duckdbType({ kind: 'struct', fields }) };
    return `SELECT unnest("row"), dt FROM ${jsonLines(this.path, columns)}`;
  }

  private async load(): Promise<void> {
    await this.loading;
    const into = this.portions++ === 0 ? `CREATE OR REPLACE TEMP TABLE ${this.name} AS` : `INSERT INTO ${this.name}`;
    this.loading = writeFile(this.path, this.lines.take())
      .then(() => this.database.connection.run(`${into} ${this.portionSql()}`))
      .then(() => rm(this.path));
    [this.lines, this.loaded] = [this.loaded, this.lines];
    // A failure is thrown by whichever call waits for it next.
    this.loading.catch(() => undefined);
  }
}

export async function withRowTable<T>(
  database: Database,
  name: string,
  columns: readonly Field[],
  work: (table: RowTable) => Promise<T>,
): Promise<T> {
  const table = new RowTable(database, name, columns);
  try {
    return await work(table);
  } finally {
    await table.discard();
  }
}

/** A table expression for a file of rows, with DuckDB's type for each key. */
export function jsonLines(path: string, types: Readonly<Record<string, string>>): string {
  const columns = Object.entries(types).map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`);
  return `read_json(${quotePath(path)}, format = 'newline_delimited', auto_detect = false,
    hive_partitioning = false, maximum_object_size = ${2 * LARGEST_ROW}, columns = {${columns.join()}})`;
}

/** The rows that go into one file: those of a partition for which the expression `label` has one value. */
export interface FileGroup {
  readonly dt: string;
  /** It must need no escaping in a path. */
  readonly label: string;
}

/**
 * Writes a Parquet file for each group of a table's rows, in bounded memory however many groups there are.
 * @param store is given each file, which is deleted afterwards.
 */
export async function writeGroups(
  { connection, scratch }: Database,
  { table, label }: { readonly table: string; readonly label?: string },
  groups: readonly FileGroup[],
  store: (group: FileGroup, path: string, index: number) => Promise<void>,
): Promise<void> {
  const nameOf = (group: FileGroup): string => `${group.dt} ${group.label}`;
  const sorted = groups.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
  for (const chunk of chunksOf(sorted, FILES_AT_ONCE)) {
    const folder = mkdtempSync(join(scratch, 'parquet-'));
    const [first, last] = [chunk[0]!, chunk.at(-1)!];
    try {
      const partitions = [...new Set(chunk.map(({ dt }) => quoteText(dt)))];
      const rows = `FROM ${table} WHERE dt BETWEEN '${first.dt}' AND '${last.dt}' AND dt IN (${partitions.join()})`;
      const labelled = `SELECT *, 'of' || ${label} AS "label-" ${rows}
        AND (dt > '${first.dt}' OR ${label} >= ${quoteText(first.label)})
        AND (dt < '${last.dt}' OR ${label} <= ${quoteText(last.label)})`;
      await connection.run(`COPY (${label ? labelled : rows})
        TO ${quoteText(folder)} (FORMAT parquet, PARTITION_BY (dt${label ? ', "label-"' : ''}))`);
      for (const group of chunk) {
        const own = join(folder, `dt=${group.dt}`, label ? `label-=of${group.label}` : '');
        for (const [index, file] of readdirSync(own).sort().entries()) await store(group, join(own, file), index);
      }
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
