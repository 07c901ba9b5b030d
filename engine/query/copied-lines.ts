import type { DuckDBConnection } from '@duckdb/node-api';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onExit } from 'signal-exit';
import { quoteText } from '../../model/core/sql-text';
import { growingIfNeeded } from '../../runtime/duckdb-memory';

const BLOCK_BYTES = 256 * 1024;
const POLL_MS = 10;

/** A COPY statement that may still be running. */
class Copy {
  isRunning = true;
  readonly finished: Promise<unknown>;
  /** Resolves when it ends, also by failing. */
  readonly ended: Promise<unknown>;

  constructor(connection: DuckDBConnection, statement: string) {
    this.finished = connection.run(statement);
    this.ended = Promise.allSettled([this.finished]).then(() => (this.isRunning = false));
  }

  pause(): Promise<unknown> {
    return Promise.race([this.ended, sleep(POLL_MS, undefined, { ref: false })]);
  }
}

/**
 * The rows of a SELECT as DuckDB's CSV writer gives them, in blocks that each end in a newline. DuckDB writes them to a
 * temporary file, which is read as it grows. That is several times as fast as fetching the values one by one.
 * @param hold no row is given before it resolves. If it rejects, the query is stopped.
 */
export async function* copiedLines(
  connection: DuckDBConnection,
  select: string,
  options = '',
  hold?: Promise<void>,
): AsyncIterable<Buffer> {
  const folder = mkdtempSync(join(tmpdir(), 'lakewright-'));
  const file = join(folder, 'rows');
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const statement = `COPY (${select}) TO ${quoteText(file)} (FORMAT csv, HEADER false, USE_TMP_FILE false${options})`;
  let copy: Copy | undefined;
  const interrupt = (): void => void (copy?.isRunning && connection.interrupt());
  // Node would otherwise wait for the whole query before it exits, as it does when `head` has seen enough.
  const forget = onExit(() => (interrupt(), remove()));
  try {
    const started = await growingIfNeeded(connection, async () => {
      copy = new Copy(connection, statement);
      await hold;
      while (copy.isRunning && !statSync(file, { throwIfNoEntry: false })?.size) await copy.pause();
      if (!copy.isRunning) await copy.finished;
      return copy;
    });
    yield* follow(file, started);
  } finally {
    // An interrupt is lost if the statement has not begun.
    while (copy?.isRunning) {
      interrupt();
      await copy.pause();
    }
    forget();
    remove();
  }
}

async function* follow(file: string, copy: Copy): AsyncIterable<Buffer> {
  // DuckDB deletes the file when it fails.
  const handle = await open(file).catch((error: Error) => copy.finished.then(() => Promise.reject(error)));
  try {
    let unfinished: Buffer[] = [];
    for (;;) {
      const wasRunning = copy.isRunning;
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(BLOCK_BYTES));
      if (bytesRead === 0 && !wasRunning) break;
      if (bytesRead === 0) await copy.pause();
      const end = buffer.subarray(0, bytesRead).lastIndexOf('\n') + 1;
      if (end > 0) {
        yield Buffer.concat([...unfinished, buffer.subarray(0, end)]);
        unfinished = [];
      }
      if (end < bytesRead) unfinished.push(buffer.subarray(end, bytesRead));
    }
    await copy.finished;
  } finally {
    await handle.close();
  }
}
