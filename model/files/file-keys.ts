import { digestOf } from '../core/digest';
import type { Layout } from '../core/layout';
import { PARTITION_KEY } from '../core/partitioning';

/** The prefixes of one dataset, as plain JSON. `uploads` is in the landing bucket and the others are in the lake's. */
export interface Prefixes {
  readonly uploads: string;
  readonly table: string;
  readonly state: string;
  readonly staging: string;
  readonly rejected: string;
}

export function prefixesOf(layout: Layout, dataset: { readonly name: string }): Prefixes {
  return {
    uploads: layout.uploads(dataset),
    table: layout.table(dataset),
    state: layout.state(dataset),
    staging: layout.staging(dataset),
    rejected: layout.rejected(dataset),
  };
}

/**
 * Stands for a file in keys: the start of its name for people, and a hash of its whole path. It never starts with a
 * dot or an underscore, which would hide it from Athena. Users' data depends on it: never change it.
 */
export function fileId(file: string): string {
  const words = file.slice(file.lastIndexOf('/') + 1).match(/[A-Za-z0-9]+/g) ?? ['file'];
  return `${words.join('-').slice(0, 40)}-${digestOf(file, 24)}`;
}

export function manifestsPrefix({ state }: Prefixes): string {
  return `${state}files/`;
}

export function manifestKey(prefixes: Prefixes, file: string): string {
  return `${manifestsPrefix(prefixes)}${fileId(file)}.json`;
}

/** Holds the name of the batch that a file joined. The batch's manifest says whether it is still there. */
export function batchedKey({ state }: Prefixes, file: string): string {
  return `${state}batched/${fileId(file)}`;
}

export const lastBatchKey = ({ state }: Prefixes): string => `${state}batch.json`;

/** @param index counts the file's parts within one partition. */
export function partKey({ table }: Prefixes, file: string, partition: string | undefined, index: number): string {
  return `${table}${partition === undefined ? '' : `${PARTITION_KEY}=${partition}/`}${fileId(file)}-${index}.parquet`;
}

export function reportKey({ rejected }: Prefixes, file: string): string {
  return `${rejected}${fileId(file)}.json`;
}

export function rejectedRowsKey({ rejected }: Prefixes, file: string, index: number): string {
  return `${rejected}${fileId(file)}-${index}.jsonl`;
}

/** What consoles, desktops and Hadoop leave beside data, as globs of a file's name. */
export const CLUTTER = ['.DS_Store', 'Thumbs.db', '.keep', '.gitkeep', '_SUCCESS', '*.crc', '*_$folder$'];

/** False for a folder marker and for clutter. */
export function holdsData(file: string): boolean {
  const name = file.slice(file.lastIndexOf('/') + 1);
  return name !== '' && !CLUTTER.some((glob) => (glob[0] === '*' ? name.endsWith(glob.slice(1)) : name === glob));
}

/** The keys that an event may mean, because S3 percent-encodes them in some of its events. */
export function keysInEvent(key: string): string[] {
  return [...new Set([key, new URLSearchParams(`key=${key.replaceAll('&', '%26')}`).get('key') as string])];
}
