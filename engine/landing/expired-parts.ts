import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { quotePath } from '../../model/core/duckdb-paths';
import { PARTITION_KEY, type Partitioning } from '../../model/core/partitioning';
import { endsBy } from '../../model/expiry/mark';
import type { Landing, PublishedObject } from '../../model/files/manifest';
import { isUndated } from '../../model/files/read-partitions';
import type { ObjectStore } from '../../runtime/object-store';
import { closedBefore } from '../core/closed';
import type { Dock } from './file-set';
import { keyToRead } from './publish';

const PARTITION_IN_KEY = new RegExp(`/${PARTITION_KEY}=([\\d-]+)/[^/]*$`);

export const partitionIn = (key: string): string | undefined => PARTITION_IN_KEY.exec(key)?.[1];

/** A landing's Parquet, and the erased changes that stand for rows of it. */
export const rowParts = ({ parts, erasedParts = [] }: Landing): PublishedObject[] => [...parts, ...erasedParts];

/** Those that have expired. Rows without a period of their own go by the time of their upload. */
export function expiredParts(landed: Landing, partition?: Partitioning, before?: number): PublishedObject[] {
  if (!partition || before === undefined) return [];
  const { parts, erasedParts = [], upload } = landed;
  const hasExpired = (dt?: string): boolean =>
    !dt || isUndated(partition, dt) ? Date.parse(upload.uploadedAt) < before : endsBy(dt, before);
  return [
    ...parts.filter(({ key }) => partitionIn(key) && hasExpired(partitionIn(key))),
    ...erasedParts.filter((part) => hasExpired(part.partition)),
  ];
}

async function rowsIn(lake: ObjectStore, parts: readonly PublishedObject[]): Promise<number> {
  const { withDuckDb } = await import('../../runtime/duckdb');
  return withDuckDb(async ({ connection, scratch }) => {
    const copy = join(scratch, 'part');
    let rows = 0;
    for (const part of parts) {
      const path = await lake.fetchFile(await keyToRead(lake, part), copy);
      const footer = `parquet_file_metadata(${quotePath(path)})`;
      rows += Number((await connection.runAndReadAll(`SELECT num_rows FROM ${footer}`)).getRows()[0]?.[0]);
      rmSync(copy, { force: true });
    }
    return rows;
  });
}

/** A landing without some of its parts. The warehouse checks its count of rows, so that stays exact. */
export async function withoutParts(
  lake: ObjectStore,
  landed: Landing,
  gone: readonly PublishedObject[],
): Promise<Landing> {
  if (gone.length === 0) return landed;
  const keys = new Set(gone.map(({ key }) => key));
  const isGone = ({ key }: PublishedObject): boolean => keys.has(key);
  const parts = landed.parts.filter((part) => !isGone(part));
  const erasedParts = landed.erasedParts?.filter((part) => !isGone(part));
  const rows = parts.length === 0 ? landed.rows : await rowsIn(lake, landed.parts.filter(isGone));
  return { ...landed, parts, erasedParts, rows: landed.rows - rows, expiredRows: (landed.expiredRows ?? 0) + rows };
}

/** What may be committed of a landing: all but its rows of expired partitions. */
export async function withoutExpired({ lake, prefixes, expiry }: Dock, landed: Landing): Promise<Landing> {
  const before = await closedBefore(lake, { state: prefixes.state, expiry, partition: expiry?.partition });
  return withoutParts(lake, landed, expiredParts(landed, expiry?.partition, before));
}

/** Deletes the staged copies of what a landing has been committed without. */
export async function discardExpired(lake: ObjectStore, staged: Landing, committed?: Landing): Promise<void> {
  if (committed?.id !== staged.id || !committed.expiredRows) return;
  const keys = new Set(committed.parts.map(({ key }) => key));
  await lake.delete(staged.parts.flatMap((part) => (keys.has(part.key) ? [] : part.staged)));
}
