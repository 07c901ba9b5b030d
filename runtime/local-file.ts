import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { LakewrightError, missingFile } from '../model/core/errors';
import { HEAD_BYTES } from '../model/files/read-limits';

export type OnProgress = (fraction: number) => void;

const BLOCK_BYTES = 2 ** 20;
const SMALLEST_BLOCK_BYTES = 2 ** 12;

/** A large buffer for each of many small files would keep the garbage collector busy. */
const blockFor = (size: number): number => Math.min(BLOCK_BYTES, Math.max(size, SMALLEST_BLOCK_BYTES));

/** A file's first `HEAD_BYTES`, and its size. */
export interface Start {
  readonly head: Buffer;
  readonly size: number;
}

export async function readHead(path: string): Promise<Start> {
  const file = await open(path).catch((error: unknown) => {
    throw missingFile(path, error) ?? error;
  });
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new LakewrightError(`${path} is not a file.`);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(stats.size, HEAD_BYTES)));
    return { head: buffer.subarray(0, bytesRead), size: stats.size };
  } finally {
    await file.close();
  }
}

/**
 * A file's bytes through one buffer, so each chunk is valid only until the next is asked for. That takes half the time
 * of a stream, which has new memory cleared and collected for each.
 */
export async function* borrowedChunks(path: string, size: number, onProgress?: OnProgress): AsyncIterable<Buffer> {
  const buffer = Buffer.allocUnsafe(blockFor(size));
  const file = openSync(path, 'r');
  try {
    for (let read = 0, length; (length = readSync(file, buffer)) > 0;) {
      yield buffer.subarray(0, length);
      onProgress?.((read += length) / size);
      // Other work goes on between chunks. A read on another thread would wait for a core that DuckDB keeps busy.
      await setImmediate();
    }
  } finally {
    closeSync(file);
  }
}

export async function* fileChunks(path: string, size: number, onProgress?: OnProgress): AsyncIterable<Buffer> {
  let read = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: blockFor(size) }) as AsyncIterable<Buffer>) {
    yield chunk;
    onProgress?.((read += chunk.length) / size);
  }
}
