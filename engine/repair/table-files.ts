import { randomUUID } from 'node:crypto';
import { PARTITION_KEY } from '../../model/core/partitioning';
import type { ObjectStore } from '../../runtime/object-store';
import type { Span } from '../core/feeds';

/** A file of a table that Athena reads. */
export interface TableFile {
  readonly key: string;
  readonly dt: string;
  readonly bytes: number;
  readonly modified: number;
}

export interface StoredPartition {
  readonly dt: string;
  readonly files: readonly TableFile[];
}

const FILE_IN_PARTITION = new RegExp(`^${PARTITION_KEY}=([\\d-]+)/[^/._][^/]*$`);

export const EVERY_PARTITION: Span = { first: '', last: '9999' };

/**
 * The partitions under a table's prefix that hold files, in order.
 * @param after a partition to go on from.
 */
export async function* storedPartitions(
  store: ObjectStore,
  table: string,
  { first, last }: Span = EVERY_PARTITION,
  after?: string,
): AsyncIterable<StoredPartition> {
  // A zero sorts just after the slash that ends a partition's folder.
  const start = `${table}${PARTITION_KEY}=${after === undefined ? first : `${after}0`}`;
  let partition = { dt: '', files: [] as TableFile[] };
  for await (const { key, size, modified } of store.list(table, start)) {
    const dt = FILE_IN_PARTITION.exec(key.slice(table.length))?.[1];
    if (dt === undefined || size === 0) continue;
    if (dt > last) break;
    if (dt !== partition.dt) {
      if (partition.files.length > 0) yield partition;
      partition = { dt, files: [] };
    }
    partition.files.push({ key, dt, bytes: size, modified: +modified });
  }
  if (partition.files.length > 0) yield partition;
}

/**
 * In the local lake, a record's id starts with the id of the file that it was run from: its origin. So does the name of
 * every table file that holds its rows, which lets a later run replace them.
 */
export const ORIGIN_OF_ROW = `CASE WHEN strpos(record_id, '.') = 21 THEN substr(record_id, 1, 20) ELSE '' END`;

export const originOfFile = (key: string): string | undefined => /\/([0-9a-f]{20})-[^/]*$/.exec(key)?.[1];

/** A key that no other file has had, for rows that a repair writes. */
export const repairedFileKey = (table: string, dt: string, origin: string): string =>
  `${table}${PARTITION_KEY}=${dt}/${/^[0-9a-f]+$/.test(origin) ? `${origin}-` : ''}repair-${randomUUID()}.parquet`;
