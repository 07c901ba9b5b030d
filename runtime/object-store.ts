export interface ObjectInfo {
  readonly key: string;
  readonly size: number;
  readonly modified: Date;
  /** Changes whenever the content does. */
  readonly etag: string;
}

/** One version of an object. */
export interface VersionRef {
  readonly key: string;
  /** S3's version id. The local lake has none, because it keeps only what is current. */
  readonly version?: string;
}

export interface ObjectVersion extends VersionRef, ObjectInfo {
  /** False once the object has been replaced or deleted. */
  readonly isCurrent: boolean;
}

export interface StoredObject {
  readonly body: Buffer;
  readonly etag: string;
}

/** Write only if the key is free, or only if it still has this etag. */
export type Precondition = { readonly absent: true } | { readonly etag: string };

export interface FileOptions {
  /** Nothing will write to the file again, so it need not be copied. */
  readonly isFinal?: boolean;
  /** Write only if the key still has this etag. */
  readonly etag?: string;
}

/** Another writer got there first. Read again and retry. */
export class PreconditionFailed extends Error {
  override name = 'PreconditionFailed';
}

/** A bucket, or the folder that stands for it in the local lake. Each write is atomic. */
export interface ObjectStore {
  /** Where a key is, as a user would look for it: an `s3://` URL or a path. */
  location(key: string): string;
  head(key: string): Promise<ObjectInfo | undefined>;
  get(key: string, version?: string): Promise<StoredObject | undefined>;
  /** Returns the new etag. */
  put(key: string, body: Uint8Array | string, precondition?: Precondition): Promise<string>;
  /** Every object whose key starts with `prefix`, in key order. With `after`, only the keys that follow it. */
  list(prefix: string, after?: string): AsyncIterable<ObjectInfo>;
  /** As `list`, with every version that is kept. Those of one key come together, newest first. */
  versions(prefix: string, after?: string): AsyncIterable<ObjectVersion>;
  /** Deletes versions for good. Replace or delete a current one first, or an older one takes its place. */
  deleteVersions(versions: readonly VersionRef[]): Promise<void>;
  /** Missing keys are no error. */
  delete(keys: readonly string[]): Promise<void>;
  copy(from: string, to: string): Promise<void>;
  /** A local path to read the object from, of any size: `scratchPath` unless it is on disk already. Never change it. */
  fetchFile(key: string, scratchPath: string, version?: string): Promise<string>;
  /** Stores a local file of any size. */
  storeFile(key: string, path: string, options?: FileOptions): Promise<void>;
}

export async function listAll(store: ObjectStore, prefix: string): Promise<ObjectInfo[]> {
  const objects: ObjectInfo[] = [];
  for await (const object of store.list(prefix)) objects.push(object);
  return objects;
}

export async function readJson<T>(store: ObjectStore, key: string): Promise<{ value: T; etag: string } | undefined> {
  const stored = await store.get(key);
  return stored && { value: JSON.parse(stored.body.toString()) as T, etag: stored.etag };
}
