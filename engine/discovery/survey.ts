import { batchesOf, sumOf } from '../../model/core/lists';
import type { Upload } from '../../model/files/manifest';
import { concurrently } from '../../runtime/concurrently';
import { commit } from '../landing/commit';
import { listManifests, readManifest } from '../landing/manifests';
import { mergeSchemas, schemaOf, type Schema } from '../../ingest/infer/schema';
import { schemaOfRows, withFiles } from './candidates';
import { inferUpload, type InferenceOptions } from './infer-upload';
import {
  changeInventory,
  hashOf,
  listUploads,
  optionsHash,
  readInventory,
  unseen,
  type DiscoveredFolder,
  type Inventory,
} from './inventory';

export interface SurveyOptions extends Pick<InferenceOptions, 'minutesPerFile'> {
  /** Forgets the schema first. A repeat with the same value does not forget it again. */
  readonly rebuild?: string;
  /** No further file is started after this time. */
  readonly stopAt?: number;
  readonly onProgress?: (fraction: number) => void;
}

type Entry = [file: string, upload: Upload];

const BATCH = { files: 500, bytes: 2 ** 27 };

/** Infers the schema of every upload that the folder has not seen. False: time ran out, so call it again. */
export async function survey(folder: DiscoveredFolder, options: SurveyOptions = {}): Promise<boolean> {
  const uploads = await listUploads(folder);
  const inventory = await openInventory(folder, uploads, options.rebuild);
  const { recipe } = inventory;
  const pending = unseen(inventory, uploads);
  const record = async (change: (current: Inventory) => Promise<Inventory> | Inventory | undefined): Promise<boolean> =>
    (await changeInventory(folder, (current) => (current?.recipe === recipe ? change(current) : undefined)))?.recipe ===
    recipe;

  const total = sumOf(pending, ([, { bytes }]) => bytes);
  let done = 0;
  const reading: InferenceOptions = { ...options, onBytes: (bytes) => options.onProgress?.((done += bytes) / total) };
  for (const [index, batch] of batchesOf(pending, ([, { bytes }]) => bytes, BATCH.bytes, BATCH.files).entries()) {
    if (index > 0 && Date.now() > (options.stopAt ?? Infinity)) return false;
    const schemas = await concurrently(
      batch,
      async (entry) => [entry[0], await inspect(folder, entry, recipe, reading)] as const,
    );
    const kept = await record(async (current) => {
      const versions = await stillNewest(folder, batch, current);
      return {
        ...current,
        candidates: withFiles(current.candidates ?? [], new Map(schemas.filter(([file]) => versions.has(file)))),
        seen: [...new Map([...current.seen, ...versions])],
      };
    });
    if (!kept) return false;
  }
  return record((current) => (current.complete ? undefined : { ...current, complete: true }));
}

/** The versions to record, by file. A slow survey must not undo what a later one has seen, or no run would land it. */
async function stillNewest(
  { uploads, prefixes }: DiscoveredFolder,
  entries: readonly Entry[],
  inventory: Inventory,
): Promise<Map<string, string>> {
  const seen = new Map(inventory.seen);
  const kept = await concurrently(entries, async ([file, { version }]): Promise<[string, string][]> => {
    const isOvertaken =
      seen.has(file) && (await uploads.versions(prefixes.uploads + file))[0]?.version === seen.get(file);
    return isOvertaken ? [] : [[file, version]];
  });
  return new Map(kept.flat());
}

async function openInventory(
  folder: DiscoveredFolder,
  uploads: ReadonlyMap<string, Upload>,
  rebuild?: string,
): Promise<Inventory> {
  const options = optionsHash(folder);
  const recipe = hashOf([options, rebuild]);
  const serves = (found?: Inventory): boolean => found?.options === options && (!rebuild || found.recipe === recipe);
  const stored = await readInventory(folder);
  if (stored && serves(stored)) return stored;

  // Rows outlive their uploads, so the schema starts from the columns of those that cannot be read again.
  const schema = (await listManifests(folder.lake, folder.prefixes))
    .filter(({ file }) => !uploads.has(file))
    .map(({ landed }) => schemaOfRows(landed))
    .reduce(mergeSchemas, schemaOf([]));
  const fresh: Inventory = { version: 1, options, recipe, complete: false, schema, seen: [] };
  return (await changeInventory(folder, (current) => (serves(current) ? undefined : fresh))) as Inventory;
}

/** The schema of one upload. It is empty if the upload is refused, or its rows were removed. */
async function inspect(
  folder: DiscoveredFolder,
  [file, upload]: Entry,
  recipe: string,
  options: InferenceOptions,
): Promise<Schema> {
  const manifest = await readManifest(folder.lake, folder.prefixes, file);
  if (manifest?.removed?.version === upload.version) return schemaOf([]);
  const found = await inferUpload(folder, file, upload, options);
  if (found.status === 'inferred') return found;
  await commit(folder, { file, upload, recipe, overrides: manifest?.revision }, { faults: found.faults });
  return schemaOf([]);
}
