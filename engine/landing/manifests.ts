import { byFile, type FileRecord } from '../../model/files/batches';
import { manifestKey, manifestsPrefix, type Prefixes } from '../../model/files/file-keys';
import type { FileManifest } from '../../model/files/manifest';
import type { ReadFault } from '../../model/files/read-results';
import { concurrently } from '../../runtime/concurrently';
import { listAll, type ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';

export async function readManifest(
  lake: ObjectStore,
  prefixes: Prefixes,
  file: string,
): Promise<FileManifest | undefined> {
  return (await readVersioned<FileManifest>(lake, manifestKey(prefixes, file)))?.value;
}

/** Every file that has been read, by name, whether it landed alone or in a batch. */
export async function listFiles(lake: ObjectStore, prefixes: Prefixes): Promise<FileRecord[]> {
  const manifests = await listManifests(lake, prefixes);
  // A file that is leaving its batch is in both, and its own manifest is the later.
  const records = [
    ...manifests.filter(({ members }) => members).flatMap(byFile),
    ...manifests.filter(({ members }) => !members),
  ];
  return [...new Map(records.map((record) => [record.file, record])).values()].sort(byName);
}

/** A rejected row or a skipped line, as it is stored. That of a batch names its file. */
export type StoredLine = ReadFault & { readonly row?: string; readonly skipped?: true; readonly file?: string };

export const linesOf = (text: string): StoredLine[] =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as StoredLine);

export const jsonLines = (lines: readonly StoredLine[]): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join('');

export const byName = (a: { readonly file: string }, b: { readonly file: string }): number =>
  a.file < b.file ? -1 : 1;

/** Every manifest of a dataset, by file name. */
export async function listManifests(lake: ObjectStore, prefixes: Prefixes): Promise<FileManifest[]> {
  const objects = await listAll(lake, manifestsPrefix(prefixes));
  const stored = await concurrently(objects, ({ key }) => readVersioned<FileManifest>(lake, key));
  return stored.flatMap((each) => each?.value ?? []).sort(byName);
}
