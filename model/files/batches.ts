import type { FileManifest, Landing, Member } from './manifest';

/** What one batch may hold, so that one call of a function converts it with time and disk to spare. */
export const BATCH = {
  files: 1000,
  /** As stored. */
  bytes: 2 ** 25,
  fileBytes: 2 ** 20,
  /** When unpacked. */
  text: 2 ** 30,
  fileText: 2 ** 25,
} as const;

/** No file has such a name, because a key that ends in a slash is a folder marker. */
export const batchName = (id: string): string => `batch-${id}/`;

export const isBatchName = (name: string): boolean => name.endsWith('/');

/** A file's own manifest, or its share of the batch that it names. */
export type FileRecord = FileManifest & { readonly batch?: string };

/** A batch's landing, with the upload and the counts of one of its files. */
export const landingOf = (landed: Landing, own: Omit<Member, 'file'>): Landing => ({
  ...landed,
  skippedLines: undefined,
  erasedRows: undefined,
  expiredRows: undefined,
  ...own,
});

/** A batch as one manifest for each of its files, for reading only: they all name the batch's parts. */
export function byFile(manifest: FileManifest): FileRecord[] {
  const { members, leaving = [], ...shared } = manifest;
  if (!members) return [manifest];
  const { landed } = shared;
  if (!landed) return [];
  const staying = members.map(({ file, ...own }) => ({
    ...shared,
    file,
    landed: landingOf(landed, own),
    batch: manifest.file,
  }));
  return [...staying, ...leaving];
}
