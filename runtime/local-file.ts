import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { LakewrightError, missingFile } from '../model/core/errors';
import { HEAD_BYTES } from '../model/files/read-limits';

export type OnProgress = (fraction: number) => void;

const BLOCK_BYTES = 2 ** 20;
const SMALLEST_BLOCK_BYTES = 2 ** 12;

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

export async function* fileChunks(path: string, size: number, onProgress?: OnProgress): AsyncIterable<Buffer> {
  let read = 0;
  // A large buffer for each of many small files would keep the garbage collector busy.
  const highWaterMark = Math.min(BLOCK_BYTES, Math.max(size, SMALLEST_BLOCK_BYTES));
  for await (const chunk of createReadStream(path, { highWaterMark }) as AsyncIterable<Buffer>) {
    yield chunk;
    onProgress?.((read += chunk.length) / size);
  }
}
