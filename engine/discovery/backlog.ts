import { MOST_COLUMNS } from '../../model/core/columns';
import { LakewrightError } from '../../model/core/errors';
import { count } from '../../model/core/text';
import { isReplacedByRefusal, type FileManifest, type Landing, type Upload } from '../../model/files/manifest';
import { describeFault, type ReadSpec } from '../../model/files/read-results';
import { concurrently } from '../../runtime/concurrently';
import { mergeSchemas, type Schema } from '../../ingest/infer/schema';
import { commit } from '../landing/commit';
import { listManifests } from '../landing/manifests';
import { publish, whenPublished } from '../landing/publish';
import { fromLanding, storedColumns, type Converted, type Task } from '../landing/staging';
import { widenedBy, withoutFiles } from './candidates';
import { misreadColumn, movedColumn, originsOf, partedRename, specOf } from './columns';
import {
  changeInventory,
  hashOf,
  listUploads,
  readInventory,
  type DiscoveredFolder,
  type Inventory,
} from './inventory';

export interface FolderTask extends Task {
  /** Its rows are in the table already, under other columns or types. */
  readonly rewrites: boolean;
}

/** What a backlog's files are converted by. */
export interface Draft {
  readonly recipe: string;
  /** The folder's schema, with the columns of the uploads that wait to be converted. */
  readonly schema: Schema;
  readonly spec: ReadSpec;
}

export interface Backlog extends Draft {
  readonly inventory: Inventory;
  readonly tasks: readonly FolderTask[];
  readonly manifests: readonly FileManifest[];
}

/**
 * What must be converted for every file to agree with the stored schema. Undefined: the folder needs a survey first.
 * Each run asks again after it publishes, so overlapping runs end on the widest schema without a lock.
 */
export async function backlogOf(folder: DiscoveredFolder): Promise<Backlog | undefined> {
  const { lake, prefixes } = folder;
  const manifests = await concurrently(await listManifests(lake, prefixes), (manifest) =>
    whenPublished(lake, prefixes, manifest),
  );
  // After the manifests, so that it is at least as wide as any of them.
  const inventory = await readInventory(folder);
  if (!inventory?.complete) return undefined;
  const { recipe, candidates = [] } = inventory;
  const seen = new Map(inventory.seen);
  const byFile = new Map(manifests.map((manifest) => [manifest.file, manifest]));
  const mayLand = ([file, upload]: [string, Upload]): boolean =>
    seen.get(file) === upload.version && !isTurnedAway(upload, byFile.get(file), recipe);
  const uploads = new Map([...(await listUploads(folder))].filter(mayLand));
  const earlierRows = (file: string): Landing | undefined => {
    const landed = byFile.get(file)?.landed;
    return landed?.recipe === recipe ? undefined : landed;
  };
  const schema = widenedBy(inventory.schema, candidates, (file) => uploads.has(file), earlierRows);
  const spec = specOf(schema, folder);
  if (spec.columns.length > MOST_COLUMNS) {
    throw new LakewrightError(
      `folder "${folder.dataset}": its files have ${count(spec.columns.length, 'different column')}, and a table holds ` +
        `${MOST_COLUMNS}. Drop some, or take out the files that do not belong and rebuild.`,
    );
  }

  const types = new Map(storedColumns(spec).map(({ name, type }) => [name, type]));
  const agrees = (landed: Landing): boolean =>
    landed.recipe === recipe &&
    !movedColumn(landed, spec) &&
    landed.columns.every(({ name, type }) => types.get(name) === type);
  const files = [...new Set([...uploads.keys(), ...byFile.keys()])].sort();
  const tasks = files.flatMap((file) => taskFor(file, uploads.get(file), byFile.get(file), recipe, agrees) ?? []);
  for (const { attempt, from } of tasks) {
    const manifest = byFile.get(attempt.file);
    if (!manifest?.landed) continue;
    const isRefusedAgain = isReplacedByRefusal(manifest) && manifest.refused?.upload.version === attempt.upload.version;
    const parted =
      (from !== undefined || isRefusedAgain) &&
      (manifest.landed.recipe === recipe
        ? movedColumn(manifest.landed, spec)
        : (partedRename(manifest.landed, schema, folder) ?? misreadColumn(manifest.landed, spec)));
    if (!parted) continue;
    throw new LakewrightError(
      `folder "${folder.dataset}": the upload that gave the rows of ${attempt.file} is gone or replaced, and in those rows ${parted}`,
    );
  }
  return { inventory, recipe, schema, spec, tasks, manifests };
}

/** Whether this upload's rows were removed, or it was refused under the same recipe. */
function isTurnedAway({ version }: Upload, manifest: FileManifest | undefined, recipe: string): boolean {
  const { removed, refused } = manifest ?? {};
  return removed?.version === version || (refused?.upload.version === version && refused.recipe === recipe);
}

function taskFor(
  file: string,
  upload: Upload | undefined,
  manifest: FileManifest | undefined,
  recipe: string,
  agrees: (landed: Landing) => boolean,
): FolderTask | undefined {
  const { landed, revision: overrides } = manifest ?? {};
  const isStale = landed !== undefined && !agrees(landed);
  const rewrites = landed?.upload.version === upload?.version;
  if (upload && (isStale || !rewrites)) return { attempt: { file, upload, overrides, recipe }, rewrites };
  if (!isStale) return undefined;
  return { attempt: { file, upload: landed.upload, overrides, recipe }, ...fromLanding(landed), rewrites: true };
}

/** Rows that stayed behind in an old type would break every query, so one such file holds back all the others. */
function checkRewrites({ dataset }: DiscoveredFolder, converted: readonly Converted<FolderTask>[]): void {
  const blocked = converted.flatMap(({ task, result }) => {
    if (!task.rewrites) return [];
    if ('faults' in result) return `${task.attempt.file}: ${result.faults.slice(0, 1).map(describeFault).join()}`;
    const lost = task.from ? result.landed.undeclaredColumns : [];
    return lost.length > 0 ? `${task.attempt.file}: the table would lose its ${lost.join(', ')}.` : [];
  });
  if (blocked.length === 0) return;
  throw new LakewrightError(
    `folder "${dataset}": ${count(blocked.length, 'file')} in the table cannot take its new columns, so the table is ` +
      `unchanged. Change the declaration, upload those files again or remove their rows.\n  ${blocked.slice(0, 10).join('\n  ')}`,
  );
}

/**
 * Records the refusals of new files, and makes the others' columns the folder's. Gives the files to publish.
 * Undefined: a refused file had shaped the schema, so the others must be converted again without it.
 */
export async function admit(
  folder: DiscoveredFolder,
  draft: Draft,
  converted: readonly Converted<FolderTask>[],
): Promise<Converted<FolderTask>[] | undefined> {
  const isRefused = ({ task, result }: Converted<FolderTask>): boolean => 'faults' in result && !task.rewrites;
  const refused = converted.filter(isRefused);
  await commitAndPublish(folder, draft.spec, refused);
  const rest = refused.length > 0 ? await backlogOf(folder) : draft;
  if (rest?.recipe !== draft.recipe || hashOf(rest.spec) !== hashOf(draft.spec)) return undefined;
  checkRewrites(folder, converted);

  await changeInventory(folder, (current) => {
    if (current?.recipe !== draft.recipe) return undefined;
    const seen = new Map(current.seen);
    const read = converted
      .map(({ task }) => task.attempt)
      .filter(({ file, upload }) => seen.get(file) === upload.version);
    const candidates = withoutFiles(current.candidates ?? [], new Set(read.map(({ file }) => file)));
    return { ...current, schema: mergeSchemas(current.schema, rest.schema), candidates };
  });
  return converted.filter((each) => !isRefused(each));
}

export async function commitAndPublish(
  folder: DiscoveredFolder,
  spec: ReadSpec,
  converted: readonly Converted<FolderTask>[],
  onPublished?: () => void,
): Promise<void> {
  const naming = { rename: folder.rename.length > 0 ? folder.rename : undefined, origins: originsOf(spec) };
  await concurrently(converted, async ({ task: { attempt }, result }) => {
    await commit(folder, attempt, 'landed' in result ? { landed: { ...result.landed, ...naming } } : result);
    await publish(folder.lake, folder.prefixes, attempt.file);
    onPublished?.();
  });
}
