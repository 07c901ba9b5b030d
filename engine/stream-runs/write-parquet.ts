import { randomUUID } from 'node:crypto';
import { appendFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { selectColumns } from '../../ingest/formats/sql';
import { duckdbType } from '../../model/core/column-types';
import type { Layout } from '../../model/core/layout';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import type { Stream } from '../../model/streams/stream';
import { concurrently } from '../../runtime/concurrently';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import type { ObjectStore } from '../../runtime/object-store';
import { LineBuffer } from '../streams/line-buffer';
import { jsonLines, type TableRow } from '../streams/parquet-rows';

const MOST_BYTES_WAITING = 2 ** 25;
/** A partition's rows are written out once they are this many bytes. */
const BYTES_PER_WRITE = 2 ** 17;
/** Each holds a row group in memory. */
const MOST_WRITERS = 4;

/** Sorts rows into a file of JSON Lines for each partition. */
class Spool {
  readonly partitions = new Map<string, { readonly path: string; lines: LineBuffer }>();
  private waiting = 0;

  constructor(private readonly folder: string) {}

  add(rows: readonly TableRow[]): void {
    for (const { dt, json } of rows) {
      let partition = this.partitions.get(dt);
      if (!partition)
        this.partitions.set(dt, (partition = { path: join(this.folder, randomUUID()), lines: new LineBuffer() }));
      partition.lines.add(json);
      this.waiting += json.length;
      if (partition.lines.size >= BYTES_PER_WRITE) appendFileSync(partition.path, partition.lines.take());
    }
    if (this.waiting >= MOST_BYTES_WAITING) this.flush();
  }

  /** Writes all rows out, and frees their buffers. */
  flush(): void {
    for (const partition of this.partitions.values()) {
      if (partition.lines.size > 0) appendFileSync(partition.path, partition.lines.take());
      partition.lines = new LineBuffer();
    }
    this.waiting = 0;
  }
}

/** Plain rows of CSV have these as text, such as `007`, which DuckDB casts but its JSON reader refuses. */
const READ_AS_TEXT = ['boolean', 'int', 'bigint', 'double'];

function selectRows({ tableColumns }: Stream, path: string): string {
  const columns = tableColumns.filter(({ name }) => name !== PARTITION_KEY);
  const read = columns.map(
    ({ name, type }) => [name, READ_AS_TEXT.includes(type.kind) ? 'VARCHAR' : duckdbType(type)] as const,
  );
  return `${selectColumns(columns, ({ name }) => quoteName(name))} FROM ${jsonLines(path, Object.fromEntries(read))}`;
}

/**
 * Does what Firehose's format conversion does: stores rows, however many, as `<partition><name>-0.parquet`.
 * Nothing is stored until the rows have ended. Returns the keys.
 * @param database one to use, where there are many calls to make.
 */
export async function writeParquet(
  store: Pick<ObjectStore, 'storeFile'>,
  layout: Pick<Layout, 'partition'>,
  stream: Stream,
  name: string,
  chunks: AsyncIterable<readonly TableRow[]> | Iterable<readonly TableRow[]>,
  database?: Database,
): Promise<string[]> {
  if (!database) return withDuckDb((opened) => writeParquet(store, layout, stream, name, chunks, opened));
  const spool = new Spool(database.scratch);
  try {
    for await (const rows of chunks) {
      spool.add(rows);
      // The storing of sources makes headway only when the event loop turns.
      await nextTurn();
    }
    spool.flush();
    const partitions = [...spool.partitions].sort(([a], [b]) => (a < b ? -1 : 1));
    // DuckDB writes a small file on one thread.
    await concurrently(
      partitions,
      async ([, { path }]) => {
        await database.runApart(
          `COPY (${selectRows(stream, path)}) TO ${quoteText(`${path}.parquet`)} (FORMAT parquet)`,
        );
        rmSync(path);
      },
      Math.min(availableParallelism(), MOST_WRITERS),
    );
    const keys = partitions.map(([dt]) => `${layout.partition(stream, dt)}${name}-0.parquet`);
    for (const [index, [, { path }]] of partitions.entries())
      await store.storeFile(keys[index]!, `${path}.parquet`, { isFinal: true });
    return keys;
  } finally {
    for (const { path } of spool.partitions.values())
      for (const each of [path, `${path}.parquet`]) rmSync(each, { force: true });
  }
}
