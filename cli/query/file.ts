import { join } from 'node:path';
import { READER_SETTINGS } from '../../engine/convert/convert';
import { guessView } from '../../engine/convert/guess';
import { openFile } from '../../engine/convert/open';
import type { Column } from '../../model/core/columns';
import { LakewrightError, UsageError } from '../../model/core/errors';
import { quoteName } from '../../model/core/sql-text';
import type { ReadOptions } from '../../model/files/read-options';
import { refuse } from '../../sql/athena/errors';
import type { Catalog } from '../../sql/athena/scope';
import { Progress } from '../../runtime/progress';
import { visible } from '../../runtime/terminal-text';
import { resultOfCompiled, withEngine } from '../../engine/query/local-engine';
import type { Result } from '../../engine/query/result';
import { listing, localStatement } from '../../engine/query/statements';
import { typedRows } from '../../engine/query/stored-tables';

const TABLE = 's3object';

/** Runs SQL on one file, which is read as an upload would be, with inferred types. It needs no project. */
export async function queryFile(
  file: string,
  sql: string,
  read: ReadOptions,
  use: (result: Result) => Promise<void>,
): Promise<void> {
  // Before the file is read, which may take long.
  const statement = localStatement(sql);
  // It loads while DuckDB starts on another thread.
  const compiler = import('../../sql/athena/catalog');
  await withEngine(async (database) => {
    const { compileSql } = await compiler;
    const progress = new Progress();
    const onProgress = (done: number): void => progress.update(`Reading ${file}: ${Math.floor(done * 100)}%`);
    const tell = (notes: readonly string[]): void => {
      progress.clear();
      for (const note of notes) console.error(visible(note));
    };
    const resultFor = async (columns: readonly Column[], hold?: Promise<void>): Promise<Result> => {
      const catalog: Catalog = {
        table(path) {
          checkName(path);
          return typedRows(columns, `FROM ${TABLE}`, quoteName);
        },
      };
      if (statement.kind === 'select') return resultOfCompiled(database.connection, compileSql(sql, catalog), hold);
      await hold;
      return listing(statement, [TABLE], catalog);
    };

    try {
      const path = await localCopy(file, database.scratch, progress);
      const guess = await guessView(database, path, TABLE, { read, onProgress });
      if (guess) {
        // The query runs while the guess is checked. Neither its rows nor its error count until the guess is confirmed.
        const confirmed = guess.confirmed.then(tell);
        const answered = resultFor(guess.columns, confirmed).then(use);
        const [verdict] = await Promise.allSettled([confirmed, answered]);
        if (verdict.status === 'fulfilled') return await answered;
      }
      const schema = await guess?.schema;
      const { columns, notes } = await openFile(database, path, TABLE, { read, onProgress, name: file, schema });
      tell(notes);
      await use(await resultFor(columns));
    } finally {
      progress.clear();
    }
  }, READER_SETTINGS);
}

function checkName(path: readonly string[]): void {
  if (path.join('.') !== TABLE) refuse(`With --file, the only table is ${TABLE}.`);
}

async function localCopy(file: string, scratch: string, progress: Progress): Promise<string> {
  if (!file.startsWith('s3://')) return file;
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.*[^/])$/s.exec(file) ?? [];
  if (!bucket || !key) throw new UsageError(`--file is "${file}". Name one object, as in s3://bucket/folder/file.csv.`);
  const { S3Store } = await import('../../runtime/s3-store');
  const store = new S3Store(bucket, { followRegionRedirects: true });
  const ticker = setInterval(() => progress.update(`Downloading ${file}`), 500);
  try {
    return await store.fetchFile(key, join(scratch, 'download'));
  } catch (error) {
    throw new LakewrightError(`${file} cannot be read: ${(error as Error).message}`);
  } finally {
    clearInterval(ticker);
  }
}
