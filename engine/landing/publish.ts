import { manifestKey, reportKey, type Prefixes } from '../../model/files/file-keys';
import type { FileManifest, Landing, PublishedObject, RefusalReport } from '../../model/files/manifest';
import { describeRefusal } from '../../model/files/read-results';
import { concurrently } from '../../runtime/concurrently';
import type { ObjectStore } from '../../runtime/object-store';
import { changeJson } from '../../runtime/stored-json';
import { readManifest } from './manifests';

type Contents = Pick<FileManifest, 'file' | 'landed' | 'refused'>;

export function objectsOf({ landed }: Pick<FileManifest, 'landed'>): PublishedObject[] {
  return landed ? [...landed.parts, ...landed.rejectedParts, ...(landed.erasedParts ?? [])] : [];
}

export function discardStaged(lake: ObjectStore, landings: readonly (Landing | undefined)[]): Promise<void> {
  return lake.delete(landings.flatMap((landed) => objectsOf({ landed })).map(({ staged }) => staged));
}

export async function storeIfAbsent(lake: ObjectStore, prefixes: Prefixes, manifest: FileManifest): Promise<void> {
  await changeJson<FileManifest>(lake, manifestKey(prefixes, manifest.file), (current) =>
    current ? undefined : manifest,
  );
}

/** The keys that exist once a manifest is published. */
export function keysOf(prefixes: Prefixes, contents: Contents): string[] {
  return [
    ...objectsOf(contents).map(({ key }) => key),
    ...(contents.refused ? [reportKey(prefixes, contents.file)] : []),
  ];
}

export function reportOf({ file, refused }: Contents): RefusalReport | undefined {
  return refused && { version: 1, file, ...refused, message: describeRefusal(file, { status: 'refused', ...refused }) };
}

/**
 * Makes the table show a file's manifest. A slow publisher can overwrite a newer revision's parts, so each one looks
 * at the manifest again after its last write and starts over if it has moved: whoever writes last writes the newest.
 */
export async function publish(lake: ObjectStore, prefixes: Prefixes, file: string): Promise<FileManifest | undefined> {
  for (;;) {
    const manifest = await readManifest(lake, prefixes, file);
    if (!manifest) return undefined;
    try {
      await mirror(lake, prefixes, manifest);
    } catch (error) {
      // A newer commit discards the staged copies that this one reads.
      if ((await readManifest(lake, prefixes, file))?.revision === manifest.revision) throw error;
      continue;
    }
    const { after } = await changeJson<FileManifest>(lake, manifestKey(prefixes, file), (current) =>
      current?.revision === manifest.revision && !current.published
        ? { ...current, published: true, leaving: undefined }
        : undefined,
    );
    if (after?.revision === manifest.revision) return after;
  }
}

/** Completes the work of a run that was killed while it published. Until then, the table holds parts of two uploads. */
export async function whenPublished(
  lake: ObjectStore,
  prefixes: Prefixes,
  manifest: FileManifest,
): Promise<FileManifest> {
  return manifest.published ? manifest : ((await publish(lake, prefixes, manifest.file)) as FileManifest);
}

async function mirror(lake: ObjectStore, prefixes: Prefixes, manifest: FileManifest): Promise<void> {
  const copy = ({ key, staged, bytes }: PublishedObject): Promise<unknown> =>
    lake.copy(staged, key).catch(async (error: unknown) => {
      // Staged copies expire, long after they were published.
      if ((await lake.head(staged)) || (await lake.head(key))?.size !== bytes) throw error;
    });
  const { erasedParts = [], parts = [], rejectedParts = [] } = manifest.landed ?? {};
  // An erased change is there before its row goes, so that its key never shows an earlier one.
  await concurrently(erasedParts, copy);
  await concurrently([...parts, ...rejectedParts], copy);
  const report = reportOf(manifest);
  if (report) await lake.put(reportKey(prefixes, manifest.file), JSON.stringify(report, null, 2));

  // An earlier version of the table stays as it was, except for rows that are removed on purpose.
  const folders = [prefixes.table, prefixes.rejected, prefixes.state, manifest.landed?.table ?? prefixes.table];
  const inUse = (key: string): boolean => folders.some((folder) => key.startsWith(folder));
  const current = new Set(keysOf(prefixes, manifest));
  await lake.delete(manifest.written.filter((key) => !current.has(key) && (manifest.removed || inUse(key))));

  // Their rows have left the batch's parts first, so that no query counts them twice.
  await concurrently(manifest.leaving ?? [], async (own) => {
    await storeIfAbsent(lake, prefixes, own);
    await publish(lake, prefixes, own.file);
  });
}

/** While publishers race, a part's fixed name can hold another revision. Its staged copy cannot, but it expires. */
export async function keyToRead(lake: ObjectStore, { key, staged }: PublishedObject): Promise<string> {
  return (await lake.head(staged)) ? staged : key;
}
