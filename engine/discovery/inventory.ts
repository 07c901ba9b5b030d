import { digestOf } from '../../model/core/digest';
import { holdsData } from '../../model/files/file-keys';
import type { Upload } from '../../model/files/manifest';
import type { FolderSettings } from '../../model/folders/folder-settings';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import type { Dock } from '../landing/file-set';
import type { Schema } from '../../ingest/infer/schema';
import type { Candidates } from './candidates';

/** One discovered folder, with the buckets that it lives in. */
export interface DiscoveredFolder extends Dock, FolderSettings {}

/** The schema of a folder, and the uploads that it was inferred from. Within one recipe it only ever widens. */
export interface Inventory {
  readonly version: 1;
  /** A hash of the declaration. */
  readonly options: string;
  /** Changes with the declaration and with each rebuild. Files that were converted by another are converted again. */
  readonly recipe: string;
  /** False until every upload has been read once, while the schema may be too narrow for rows that have landed. */
  readonly complete: boolean;
  /** What every file that has landed needs. */
  readonly schema: Schema;
  readonly candidates?: Candidates;
  readonly seen: readonly (readonly [file: string, version: string])[];
}

export function hashOf(value: unknown): string {
  return digestOf(JSON.stringify(value), 24);
}

export function optionsHash({ rename, drop, retype, read, prefixes }: FolderSettings): string {
  return hashOf([rename, drop, retype, read, prefixes.table]);
}

const keyOf = ({ prefixes }: Dock): string => `${prefixes.state}schema.json`;

/** Undefined unless one was made by the present declaration. */
export async function readInventory(folder: DiscoveredFolder): Promise<Inventory | undefined> {
  const stored = await readVersioned<Inventory>(folder.lake, keyOf(folder));
  return stored?.value.options === optionsHash(folder) ? stored.value : undefined;
}

export async function changeInventory(
  folder: DiscoveredFolder,
  change: (current: Inventory | undefined) => Promise<Inventory | undefined> | Inventory | undefined,
): Promise<Inventory | undefined> {
  return (await changeJson(folder.lake, keyOf(folder), change)).after;
}

/** What the folder holds now, by file name. */
export async function listUploads({ uploads, prefixes }: Dock): Promise<Map<string, Upload>> {
  const found = [...(await uploads.current(prefixes.uploads))];
  const named = found.map(([key, upload]) => [key.slice(prefixes.uploads.length), upload] as const);
  return new Map(named.filter(([file]) => holdsData(file)));
}

export function unseen({ seen }: Inventory, uploads: ReadonlyMap<string, Upload>): [file: string, upload: Upload][] {
  const versions = new Map(seen);
  return [...uploads].filter(([file, { version }]) => versions.get(file) !== version);
}
