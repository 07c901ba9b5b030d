import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ColumnType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { sumOf } from '../../model/core/lists';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { SOURCE_FILE } from '../../model/files/files';
import type { PartitionRule } from '../../model/files/read-partitions';
import { SOURCE_LINE } from '../../model/files/row-numbers';
import type { Converted, Part } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { isOutOfMemory } from '../../runtime/duckdb-limits';
import { parquetTable } from '../../model/core/duckdb-paths';

const REJECTED_PART = 'rejected-0.jsonl';

/** Each thread holds a row group and a dictionary for each column in memory, so wide rows get smaller ones. */
const ROW_GROUP = { bytes: 48 * 2 ** 20, leastRows: 64, mostRows: 122_880 };
const BYTES_PER_VALUE = 12;
/** Columns times partitions. Each has a buffer while it is written. */
const MOST_BUFFERS = 1000;
const MOST_OPEN_FILES = 400;

/** A sample of the rows to write, or all of them. */
export interface Extent {
  readonly rows: number;
  readonly length: number;
}

function valuesIn(type: ColumnType): number {
  if (type.kind === 'struct') return sumOf(type.fields, (field) => valuesIn(field.type));
  return type.kind === 'array' ? valuesIn(type.element) : type.kind === 'map' ? 1 + valuesIn(type.value) : 1;
}

function partitionSql({ by, first, last, catchAll }: PartitionRule): string {
  const [year, month, day] = ['%Y', '-%m', '-%d'];
  const format = { 7: year + month, 10: year + month + day }[first.length] ?? `${year}${month}${day}-%H`;
  const period = `strftime(${quoteName(by)}, '${format}')`;
  const inRange = `year(${quoteName(by)}) < 10000 AND ${period} BETWEEN '${first}' AND '${last}'`;
  return `CASE WHEN ${inRange} THEN ${period} ELSE '${catchAll}' END`;
}

/** The Parquet files and rejected rows of one conversion. It touches nothing else in its folder. */
export class Output {
  private batches = 0;
  private written = 0;
  private hasRejected = false;
  private readonly width: number;

  constructor(
    private readonly database: Database,
    private readonly folder: string,
    columns: readonly Column[],
    private readonly sourceFile?: string,
    private readonly partitions?: PartitionRule,
    /** The `source_line` of the first row. Without it, there is no such column. */
    private readonly firstNumber?: number,
  ) {
    this.width = sumOf(columns, ({ type }) => valuesIn(type));
  }

  /** Writes the rows of a query, and counts them. */
  async write(select: string, extent: Extent): Promise<number> {
    // A window with no order makes DuckDB read on one thread, in the order of the file.
    const number = `${(this.firstNumber ?? 0) + this.written - 1} + row_number() OVER () AS ${SOURCE_LINE.name}`;
    const numbered = this.firstNumber === undefined ? select : `SELECT *, ${number} FROM (${select})`;
    const rows = await this.writeBatch(numbered, extent);
    this.written += rows;
    return rows;
  }

  private async writeBatch(select: string, { rows, length }: Extent): Promise<number> {
    const name = `part-${this.batches++}`;
    const fitting = Math.floor(ROW_GROUP.bytes / (this.width * BYTES_PER_VALUE + length / Math.max(rows, 1)));
    const groupRows = Math.min(Math.max(fitting, ROW_GROUP.leastRows), ROW_GROUP.mostRows);
    const dictionaryBytes = Math.min(2 ** 20, Math.floor(ROW_GROUP.bytes / this.width));
    const format = `FORMAT parquet, ROW_GROUP_SIZE ${groupRows}, STRING_DICTIONARY_PAGE_SIZE_LIMIT ${dictionaryBytes}`;
    const source = this.sourceFile === undefined ? undefined : quoteText(this.sourceFile);
    // An enum is stored as text is, but no row's value has to be hashed.
    const columns = source ? `*, ${source}::ENUM(${source}) AS ${SOURCE_FILE.name}` : '*';
    mkdirSync(this.folder, { recursive: true });
    if (!this.partitions) {
      return this.copy(`SELECT ${columns} FROM (${select})`, join(this.folder, `${name}.parquet`), format);
    }
    const query = `SELECT ${columns}, ${partitionSql(this.partitions)} AS ${PARTITION_KEY} FROM (${select})`;
    await this.database.connection.run(
      `SET partitioned_write_flush_threshold = ${groupRows}; SET partitioned_write_max_open_files = ${MOST_OPEN_FILES}`,
    );
    try {
      return await this.copyPartitions(query, name, format);
    } catch (error) {
      if (!isOutOfMemory(error)) throw error;
      await this.remove(this.files().parts.filter(({ path }) => path.includes(`/${name}-`)));
      return this.copyFewPartitionsAtATime(query, name, format);
    }
  }

  private async copy(query: string, target: string, options: string): Promise<number> {
    return (await this.database.connection.run(`COPY (${query}) TO ${quoteText(target)} (${options})`)).rowsChanged;
  }

  private copyPartitions(query: string, name: string, format: string): Promise<number> {
    const partitioned = `PARTITION_BY (${PARTITION_KEY}), FILENAME_PATTERN '${name}-{i}', OVERWRITE_OR_IGNORE`;
    return this.copy(query, this.folder, `${format}, ${partitioned}`);
  }

  /** For rows that are spread over more partitions than memory holds. Sorting spills to disk. */
  private async copyFewPartitionsAtATime(query: string, name: string, format: string): Promise<number> {
    const sorted = join(this.database.scratch, `${randomUUID()}.parquet`);
    const table = parquetTable([sorted]);
    try {
      await this.copy(`${query} ORDER BY ${PARTITION_KEY}`, sorted, format);
      const distinct = `SELECT DISTINCT ${PARTITION_KEY} FROM ${table} ORDER BY 1`;
      const periods = (await this.database.connection.runAndReadAll(distinct)).getRows().map(String);
      const step = Math.ceil(MOST_BUFFERS / (this.width + 10));
      let rows = 0;
      for (let at = 0; at < periods.length; at += step) {
        const range = `BETWEEN '${periods[at]}' AND '${periods.slice(at, at + step).at(-1)}'`;
        rows += await this.copyPartitions(`FROM ${table} WHERE ${PARTITION_KEY} ${range}`, name, format);
      }
      return rows;
    } finally {
      await rm(sorted, { force: true });
    }
  }

  private async remove(files: readonly { readonly path: string }[]): Promise<void> {
    for (const { path } of files) await rm(join(this.folder, path));
  }

  reject(lines: string): void {
    mkdirSync(this.folder, { recursive: true });
    appendFileSync(join(this.folder, REJECTED_PART), lines);
    this.hasRejected = true;
  }

  files(): Pick<Converted, 'parts' | 'rejectedParts'> {
    const paths = this.batches === 0 ? [] : readdirSync(this.folder, { recursive: true, encoding: 'utf8' });
    const parts = paths.sort().flatMap((found): Part[] => {
      const path = found.replaceAll('\\', '/');
      const [isPart, partition] = /^(?:\w+=([\d-]+)\/)?part-[\d-]+\.parquet$/.exec(path) ?? [];
      return isPart ? [{ path, ...(partition && { partition }) }] : [];
    });
    return { parts, rejectedParts: this.hasRejected ? [REJECTED_PART] : [] };
  }

  async discard(): Promise<void> {
    const { parts, rejectedParts } = this.files();
    await this.remove([...parts, ...rejectedParts.map((path) => ({ path }))]);
    this.batches = this.written = 0;
    this.hasRejected = false;
  }
}
