import { createHash } from 'node:crypto';
import { fileId, manifestKey, type Prefixes } from '../../model/files/file-keys';
import type { FileManifest, Upload, UploadedFile } from '../../model/files/manifest';
import type { ReadOptions } from '../../model/files/read-options';
import type { ReadSpec } from '../../model/files/read-results';
import { identifiesPeople } from '../../model/privacy/subjects';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import { joinedBy } from './batches';
import type { ErasedLines } from './erased-parts';
import type { Dock } from './file-set';

/** Says that a version with this content takes the place of another, and is no new upload. */
export interface Rewrite {
  readonly version: 1;
  readonly replaces: string;
  readonly bytes: number;
  readonly digest: string;
  readonly read?: ReadOptions;
  /** The changes that this erasure and earlier ones have cut from the upload. */
  readonly cut?: readonly ErasedLines[];
}

/** How to read a rewritten upload, whose rows that were cut may have been the only ones to show that. */
interface Notes extends Partial<Pick<Rewrite, 'bytes' | 'digest' | 'cut'>> {
  readonly version: 1;
  readonly upload: string;
  readonly read?: ReadOptions;
}

const rewritesPrefix = ({ state }: Prefixes): string => `${state}rewritten/`;
export const rewriteKey = (prefixes: Prefixes, file: string): string => rewritesPrefix(prefixes) + fileId(file);

const notesKey = (prefixes: Prefixes, file: string): string => `${rewriteKey(prefixes, file)}.read`;

/** For a new upload, which may have the same bytes as the rewritten one that it replaces. */
export const forgetRewrite = ({ lake, prefixes }: Dock, file: string): Promise<void> =>
  lake.delete([notesKey(prefixes, file)]);

export async function digestOfChunks(chunks: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

async function hasContent(
  { uploads, prefixes }: Dock,
  { file, upload }: UploadedFile,
  { bytes, digest }: Pick<Notes, 'bytes' | 'digest'>,
): Promise<boolean> {
  return (
    upload.bytes === bytes && (await digestOfChunks(await uploads.stream(prefixes.uploads + file, upload))) === digest
  );
}

/** It keeps its time, by which the warehouse orders the rows of one key. */
function renamed(
  manifest: FileManifest,
  file: string,
  replaces: string,
  { version, bytes, uploadedAt: rewrittenAt }: Upload,
): FileManifest {
  const swap = (upload: Upload): Upload =>
    upload.version === replaces ? { ...upload, version, bytes, rewrittenAt } : upload;
  const within = <T extends { readonly upload: Upload }>(holder: T): T => ({ ...holder, upload: swap(holder.upload) });
  const { landed, refused, removed, members } = manifest;
  if (members) return { ...manifest, members: members.map((each) => (each.file === file ? within(each) : each)) };
  return {
    ...manifest,
    landed: landed && within(landed),
    refused: refused && within(refused),
    removed: removed && swap(removed),
  };
}

/**
 * If an erasure has rewritten a file's upload, makes its manifest name the new version. Otherwise S3's event would land
 * the file again, even one whose rows were removed.
 */
export async function adoptRewrite(dock: Dock, file: string): Promise<void> {
  const { lake, uploads, prefixes } = dock;
  const rewrite = (await readVersioned<Rewrite>(lake, rewriteKey(prefixes, file)))?.value;
  if (!rewrite) return;
  const { bytes, digest, read, cut } = rewrite;
  for (const upload of await uploads.versions(prefixes.uploads + file)) {
    if (!(await hasContent(dock, { file, upload }, rewrite))) continue;
    const notes: Notes = { version: 1, upload: upload.version, bytes, digest, read, cut };
    await lake.put(notesKey(prefixes, file), JSON.stringify(notes));
    const batch = await joinedBy(dock, file);
    for (const name of batch === undefined ? [file] : [file, batch]) {
      await changeJson<FileManifest>(lake, manifestKey(prefixes, name), (current) => {
        const next = current && renamed(current, file, rewrite.replaces, upload);
        return next && JSON.stringify(next) !== JSON.stringify(current)
          ? { ...next, revision: next.revision + 1 }
          : undefined;
      });
    }
    return lake.delete([rewriteKey(prefixes, file)]);
  }
}

/** The changes that erasures have cut from one version of an upload. Each reading of it gives them again. */
export async function changesCutFrom(dock: Dock, uploaded: UploadedFile): Promise<readonly ErasedLines[]> {
  const notes = (await readVersioned<Notes>(dock.lake, notesKey(dock.prefixes, uploaded.file)))?.value;
  if (!notes?.cut) return [];
  const isSame =
    notes.upload === uploaded.upload.version ||
    (dock.uploads.isUnversioned && (await hasContent(dock, uploaded, notes)));
  return isSame ? notes.cut : [];
}

/** The spec to read one version of an upload by. The dataset's own options come first. */
export async function specFor(
  dock: Dock,
  spec: ReadSpec,
  { file, upload }: { readonly file: string; readonly upload: Pick<Upload, 'version'> },
): Promise<ReadSpec> {
  if (!identifiesPeople(spec)) return spec;
  await adoptRewrite(dock, file);
  const notes = (await readVersioned<Notes>(dock.lake, notesKey(dock.prefixes, file)))?.value;
  if (notes?.upload !== upload.version) return spec;
  const declared = Object.entries(spec.read ?? {}).filter(([, value]) => value !== undefined);
  return { ...spec, read: { ...notes.read, ...Object.fromEntries(declared) } };
}
