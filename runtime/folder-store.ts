import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { lock } from 'proper-lockfile';
import {
  PreconditionFailed,
  type FileOptions,
  type ObjectInfo,
  type ObjectStore,
  type ObjectVersion,
  type Precondition,
  type StoredObject,
} from './object-store';
import { digestOf } from '../model/core/digest';
import { LakewrightError } from '../model/core/errors';

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
  throw error;
}

function ifPresent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    return unlessMissing(error as NodeJS.ErrnoException);
  }
}

// Each write renames a new file into place, so these three tell any two writes apart.
const etagOf = ({ ino, mtimeNs, size }: fs.BigIntStats): string => `${ino}-${mtimeNs}-${size}`;

const WORK = '.work';
const BRIEF_COPY_BYTES = 2 ** 20;

const LOCK_RETRIES = {
  retries: 6,
  forever: true,
  maxRetryTime: 60_000,
  minTimeout: 2,
  maxTimeout: 50,
  randomize: true,
};

/** A folder that behaves as a bucket does. Brief calls to the disk are synchronous: a thread takes longer to wake. */
export class FolderStore implements ObjectStore {
  private readonly root: string;

  constructor(root: string) {
    this.root = resolve(root);
  }

  location(key: string): string {
    if (key.split(/[\\/]/).includes('..')) throw new LakewrightError(`"${key}" is outside the local lake.`);
    return join(this.root, key);
  }

  async head(key: string): Promise<ObjectInfo | undefined> {
    const found = ifPresent(() => fs.statSync(this.location(key), { bigint: true, throwIfNoEntry: false }));
    return found?.isFile() ? { key, size: Number(found.size), modified: found.mtime, etag: etagOf(found) } : undefined;
  }

  async get(key: string): Promise<StoredObject | undefined> {
    // Looking first is quicker than the error for a missing file.
    const file = (await this.head(key)) && ifPresent(() => fs.openSync(this.location(key), 'r'));
    if (file === undefined) return undefined;
    try {
      return { etag: etagOf(fs.fstatSync(file, { bigint: true })), body: fs.readFileSync(file) };
    } finally {
      fs.closeSync(file);
    }
  }

  async put(key: string, body: Uint8Array | string, precondition?: Precondition): Promise<string> {
    const write = (): Promise<string> => this.publish(key, (path) => fs.writeFileSync(path, body));
    if (!precondition) return write();
    const release = await lock(this.workPath(digestOf(key)), { realpath: false, retries: LOCK_RETRIES });
    try {
      const expected = 'etag' in precondition ? precondition.etag : undefined;
      if ((await this.head(key))?.etag !== expected) throw new PreconditionFailed(this.location(key));
      return await write();
    } finally {
      await release();
    }
  }

  async *list(prefix: string, after = ''): AsyncIterable<ObjectInfo> {
    const folder = this.location(prefix.slice(0, prefix.lastIndexOf('/') + 1));
    const paths = ifPresent(() => fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
    const above = relative(this.root, folder);
    const keys = paths.map((path) => join(above, path).replaceAll(sep, '/'));
    const wanted = keys.filter((key) => key.startsWith(prefix) && key > after && !key.startsWith(`${WORK}/`)).sort();
    for (const found of await Promise.all(wanted.map((key) => this.head(key)))) if (found) yield found;
  }

  async *versions(prefix: string, after?: string): AsyncIterable<ObjectVersion> {
    for await (const object of this.list(prefix, after)) yield { ...object, isCurrent: true };
  }

  /** A version is gone as soon as it is replaced or deleted. */
  async deleteVersions(): Promise<void> {}

  /** Deletes what writers that were killed before this time have left. */
  deleteDrafts(before: number): void {
    const folder = join(this.root, WORK);
    for (const name of ifPresent(() => fs.readdirSync(folder)) ?? []) {
      const found = fs.statSync(join(folder, name), { throwIfNoEntry: false });
      if (found?.isFile() && found.ctimeMs < before) fs.rmSync(join(folder, name), { force: true });
    }
  }

  /** Deletes the folders under a prefix that hold no object. A bucket has none, but here each keeps its name. */
  deleteEmptyFolders(prefix: string): void {
    for (const entry of ifPresent(() => fs.readdirSync(this.location(prefix), { withFileTypes: true })) ?? []) {
      if (!entry.isDirectory()) continue;
      const folder = `${prefix}${entry.name}/`;
      this.deleteEmptyFolders(folder);
      if (fs.readdirSync(this.location(folder)).length === 0) fs.rmdirSync(this.location(folder));
    }
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (const key of keys) ifPresent(() => fs.unlinkSync(this.location(key)));
  }

  async copy(from: string, to: string): Promise<void> {
    await this.storeFile(to, this.location(from), { isFinal: true });
  }

  async fetchFile(key: string): Promise<string> {
    fs.statSync(this.location(key));
    return this.location(key);
  }

  async storeFile(key: string, path: string, { isFinal, etag }: FileOptions = {}): Promise<void> {
    if (etag && (await this.head(key))?.etag !== etag) throw new PreconditionFailed(this.location(key));
    const copy = async (draft: string): Promise<void> =>
      (fs.statSync(path).size > BRIEF_COPY_BYTES ? copyFile : fs.copyFileSync)(
        path,
        draft,
        // Without EXCL, Node truncates the new file, and ext4 then writes all of it to disk when it is closed.
        fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL,
      );
    const link = async (draft: string): Promise<void> => fs.linkSync(path, draft);
    // No link crosses file systems, and some have none.
    await this.publish(key, isFinal ? (draft) => link(draft).catch(() => copy(draft)) : copy);
  }

  private workPath(name: string): string {
    fs.mkdirSync(join(this.root, WORK), { recursive: true });
    return join(this.root, WORK, name);
  }

  private async publish(key: string, write: (path: string) => Promise<void> | void): Promise<string> {
    const [draft, target] = [this.workPath(randomUUID()), this.location(key)];
    try {
      await write(draft);
      const written = fs.statSync(draft, { bigint: true });
      fs.mkdirSync(dirname(target), { recursive: true });
      fs.renameSync(draft, target);
      return etagOf(written);
    } finally {
      // A failed write leaves its draft, and so does renaming one link of a file over another.
      if (fs.existsSync(draft)) fs.unlinkSync(draft);
    }
  }
}
