import { createReadStream, createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Upload } from '../../model/files/manifest';
import { HEAD_BYTES } from '../../model/files/read-limits';
import { listAll, type ObjectInfo, type ObjectStore } from '../../runtime/object-store';

/** Counted from 0. The end is not included. */
export type Range = readonly [from: number, to: number];

/** The landing bucket. Events can arrive in any order, so the bucket itself says which version is newer. */
export interface Uploads {
  /** A file on disk gets another version when its folder is copied. */
  readonly isUnversioned?: boolean;
  location(key: string): string;
  /** The versions that can still be read, newest first. A deleted upload keeps them for a while. */
  versions(key: string): Promise<Upload[]>;
  /** The uploads that exist now, by key. */
  current(prefix: string): Promise<Map<string, Upload>>;
  /** A local path to read from: `scratchPath` unless it is on disk already. With `ranges`, other bytes may be zeros. */
  fetch(key: string, upload: Upload, scratchPath: string, ranges?: readonly Range[]): Promise<string>;
  /** Its bytes, or those of a range that is not empty. */
  stream(key: string, upload: Upload, range?: Range): Promise<Readable>;
}

/** The start of an upload, from which its reading is planned. */
export async function headOf(uploads: Uploads, key: string, upload: Upload): Promise<Buffer> {
  return buffer(await uploads.stream(key, upload, upload.bytes > HEAD_BYTES ? [0, HEAD_BYTES] : undefined));
}

/** `fetch`, for uploads that are not on disk. The gaps between the ranges take no space. */
export async function download(
  uploads: Uploads,
  ...[key, upload, path, ranges]: Parameters<Uploads['fetch']>
): Promise<string> {
  await writeFile(path, '');
  for (const range of ranges ?? [undefined]) {
    await pipeline(
      await uploads.stream(key, upload, range),
      createWriteStream(path, { flags: 'r+', start: range?.[0] }),
    );
  }
  return path;
}

const uploadOf = ({ etag, size, modified }: ObjectInfo): Upload => ({
  version: etag,
  bytes: size,
  uploadedAt: modified.toISOString(),
});

/** For a store on disk, which keeps only the current version. */
export function unversionedUploads(store: ObjectStore): Uploads {
  return {
    isUnversioned: true,
    location: (key) => store.location(key),
    async versions(key) {
      const found = await store.head(key);
      return found ? [uploadOf(found)] : [];
    },
    fetch: (key, _upload, scratchPath) => store.fetchFile(key, scratchPath),
    current: async (prefix) => new Map((await listAll(store, prefix)).map((found) => [found.key, uploadOf(found)])),
    stream: async (key, _upload, [start, to] = [0, Infinity]) =>
      createReadStream(store.location(key), { start, end: to - 1 }),
  };
}
