import { parseType } from '../../model/core/column-types';
import { LakewrightError } from '../../model/core/errors';
import { manifestsPrefix } from '../../model/files/file-keys';
import type { FileManifest, PublishedObject } from '../../model/files/manifest';
import type { WarehousePaths } from '../../model/warehouse/names';
import { digest, type TableSpec } from '../../model/warehouse/spec';
import { signatureOf, type LandedFile } from '../../sql/redshift/load-sql';
import { concurrently } from '../../runtime/concurrently';
import { listAll, readJson, type ObjectInfo, type ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import { keyToRead } from '../landing/publish';

/** How a dataset's files differ from those that a table holds. */
export interface Difference {
  /** New or changed files, by name. */
  readonly changed: readonly LandedFile[];
  /** Files that the table holds and the lake does not. */
  readonly withdrawn: readonly string[];
  /** Of the manifests that were compared. */
  readonly fingerprint: string;
}

/** What one manifest said when it was last read. */
interface Seen {
  readonly etag: string;
  readonly file: string;
  /** Absent where the file has no rows to load. */
  readonly signature?: string;
  /** Its parts are being published, or are in a version of the dataset that the warehouse does not know yet. */
  readonly changing: boolean;
}

/** Only saves reads: without it, every manifest is read again. */
interface ManifestCache {
  /** A digest of the table's declaration, on which signatures depend. */
  readonly table: string;
  readonly manifests: Readonly<Record<string, Seen>>;
}

export const listManifestsOf = (store: ObjectStore, { prefixes }: TableSpec): Promise<ObjectInfo[]> =>
  listAll(store, manifestsPrefix(prefixes));

export const fingerprintOf = (listed: readonly ObjectInfo[]): string =>
  digest(listed.map(({ key, etag }) => [key, etag]));

function rowsOf({ prefixes }: TableSpec, { file, published, landed, members }: FileManifest): LandedFile | undefined {
  if (!published || landed?.table !== prefixes.table || members?.length === 0) return undefined;
  if (members) {
    throw new LakewrightError(
      `${members[0]?.file} landed in a batch, and the warehouse loads single files. Run "lakewright rebuild" on its file set first.`,
    );
  }
  const { id, upload, rows, parts, engine } = landed;
  const columns = landed.columns.map(({ name, type }) => ({ name, type: parseType(type) }));
  return { file, version: id, uploadedAt: upload.uploadedAt, rows, columns, writer: engine, parts };
}

function isChanging({ prefixes }: TableSpec, { published, landed }: FileManifest): boolean {
  return !published || (landed?.table ?? '').localeCompare(prefixes.table, 'en', { numeric: true }) > 0;
}

/**
 * Compares a dataset's manifests with the signatures of the files that a table holds. It reads a manifest only if its
 * listed ETag is new, or its rows are still to be loaded.
 */
export async function differenceOf(
  store: ObjectStore,
  paths: WarehousePaths,
  table: TableSpec,
  loaded: ReadonlyMap<string, string>,
): Promise<Difference> {
  const cacheKey = `${paths.state}manifests/${table.name}.json`;
  const [listed, stored] = await Promise.all([listManifestsOf(store, table), readJson<ManifestCache>(store, cacheKey)]);
  const known = stored?.value.table === digest(table) ? stored.value.manifests : {};
  const isDue = ({ file, signature }: Seen): boolean => signature !== undefined && signature !== loaded.get(file);

  const changed: LandedFile[] = [];
  const entries = await concurrently(listed, async ({ key, etag }): Promise<[string, Seen][]> => {
    const last = known[key];
    if (last?.etag === etag && !isDue(last)) return [[key, last]];
    const manifest = (await readVersioned<FileManifest>(store, key))?.value;
    if (!manifest) return [];
    const rows = rowsOf(table, manifest);
    const signature = rows && signatureOf(table, rows);
    const seen = { etag, file: manifest.file, signature, changing: isChanging(table, manifest) };
    if (rows && isDue(seen)) changed.push(rows);
    return [[key, seen]];
  });

  const manifests = Object.fromEntries(entries.flat());
  const cache = JSON.stringify({ table: digest(table), manifests } satisfies ManifestCache);
  if (cache !== JSON.stringify(stored?.value)) await store.put(cacheKey, cache);

  const inLake = new Set(
    Object.values(manifests).flatMap((each) => (each.signature || each.changing ? each.file : [])),
  );
  return {
    changed: changed.sort((a, b) => (a.file < b.file ? -1 : 1)),
    withdrawn: [...loaded.keys()].filter((file) => !inLake.has(file)),
    fingerprint: fingerprintOf(listed),
  };
}

/** The objects to read these files from. */
export function partsToRead(
  store: ObjectStore,
  files: readonly LandedFile[],
): Promise<Pick<PublishedObject, 'key' | 'bytes'>[]> {
  return concurrently(
    files.flatMap(({ parts }) => parts),
    async (part) => ({ key: await keyToRead(store, part), bytes: part.bytes }),
  );
}
