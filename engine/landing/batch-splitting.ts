import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { groupBy } from '../../model/core/lists';
import { quoteText } from '../../model/core/sql-text';
import { fileId } from '../../model/files/file-keys';
import { SOURCE_FILE } from '../../model/files/files';
import type { ErasedPart, Landing, PublishedObject } from '../../model/files/manifest';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { PreconditionFailed, type ObjectStore } from '../../runtime/object-store';
import { parquetTable } from '../../model/core/duckdb-paths';
import { READER_SETTINGS } from '../convert/convert';
import { sourceFileIn } from '../erased/changes';
import type { Dock } from './file-set';
import { jsonLines, linesOf } from './manifests';
import { keyToRead } from './publish';

/** Small enough for the reader's memory, also where rows are as wide as CloudTrail's. */
const ROW_GROUP_ROWS = 16_384;

const isAmong = (files: readonly string[]): string => `${SOURCE_FILE.name} IN (${files.map(quoteText).join(', ')})`;

/** Writes the rows of a part that meet a condition to a new local file. */
async function copyRows(database: Database, part: string, condition: string): Promise<{ path: string; rows: number }> {
  const path = join(database.scratch, randomUUID());
  const { rowsChanged } = await database.connection.run(
    `COPY (FROM ${parquetTable([part])} WHERE ${condition})
     TO ${quoteText(path)} (FORMAT parquet, ROW_GROUP_SIZE ${ROW_GROUP_ROWS})`,
  );
  return { path, rows: rowsChanged };
}

interface Share extends Pick<Landing, 'id'> {
  rows: number;
  skippedLines: number;
  readonly parts: PublishedObject[];
  readonly rejectedParts: PublishedObject[];
  readonly erasedParts?: ErasedPart[];
}

/**
 * Stages a batch's rows again, unchanged: those of each of `files` apart, and all others together under the batch's name.
 * @returns the share of each name.
 */
export function splitBatch(
  { lake, prefixes }: Pick<Dock, 'lake' | 'prefixes'>,
  batch: string,
  landed: Landing,
  files: readonly string[],
): Promise<Map<string, Share>> {
  const shares = new Map<string, Share>(
    [batch, ...files].map((name) => [
      name,
      {
        id: randomUUID(),
        rows: 0,
        skippedLines: 0,
        parts: [],
        rejectedParts: [],
        erasedParts: landed.erasedParts && [],
      },
    ]),
  );
  async function stage(name: string, { key }: PublishedObject, path: string): Promise<PublishedObject> {
    const [staged, bytes] = [`${prefixes.staging}${randomUUID()}${posix.extname(key)}`, statSync(path).size];
    await lake.storeFile(staged, path, { isFinal: true });
    rmSync(path);
    return { key: key.replace(fileId(batch), fileId(name)), staged, bytes };
  }
  return withDuckDb(async (database) => {
    for (const part of landed.parts) {
      const source = await lake.fetchFile(await keyToRead(lake, part), join(database.scratch, 'part'));
      for (const [name, share] of shares) {
        const { path, rows } = await copyRows(
          database,
          source,
          name === batch ? `NOT ${isAmong(files)}` : isAmong([name]),
        );
        if (rows > 0) share.parts.push(await stage(name, part, path));
        share.rows += rows;
      }
    }
    for (const part of landed.rejectedParts) {
      const source = await lake.fetchFile(await keyToRead(lake, part), join(database.scratch, 'lines'));
      const lines = linesOf(readFileSync(source, 'utf8'));
      for (const [name, own] of groupBy(lines, ({ file = batch }) => (shares.has(file) ? file : batch))) {
        const [share, path] = [shares.get(name)!, join(database.scratch, randomUUID())];
        writeFileSync(path, jsonLines(own));
        share.rejectedParts.push(await stage(name, part, path));
        share.skippedLines += own.length;
      }
    }
    for (const part of landed.erasedParts ?? []) {
      const source = await lake.fetchFile(await keyToRead(lake, part), join(database.scratch, 'erased'));
      const ownerOf = (line: string): string => (shares.has(sourceFileIn(line)) ? sourceFileIn(line) : batch);
      for (const [name, own] of groupBy(readFileSync(source, 'utf8').split('\n'), ownerOf)) {
        const path = join(database.scratch, randomUUID());
        writeFileSync(path, own.join('\n'));
        shares.get(name)?.erasedParts?.push({ ...part, ...(await stage(name, part, path)) });
      }
    }
    return shares;
  }, READER_SETTINGS);
}

/** Takes a file's rows out of a part that no manifest publishes any more. */
export async function removeFromPart(lake: ObjectStore, key: string, file: string): Promise<void> {
  const stored = await lake.get(key);
  if (!stored) return;
  const kept = await withDuckDb(async (database) => {
    const source = join(database.scratch, 'part');
    writeFileSync(source, stored.body);
    return readFileSync((await copyRows(database, source, `NOT ${isAmong([file])}`)).path);
  }, READER_SETTINGS);
  await lake.put(key, kept, { etag: stored.etag }).catch((error: unknown) => {
    if (error instanceof PreconditionFailed) return removeFromPart(lake, key, file);
    throw error;
  });
}
