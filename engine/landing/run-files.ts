import { statSync } from 'node:fs';
import { BATCH, isBatchName, type FileRecord } from '../../model/files/batches';
import { concurrently } from '../../runtime/concurrently';
import { isBatched } from '../../model/files/row-numbers';
import { carryingSpec, carryingTask } from './carry';
import { commit, type Attempt, type Reading } from './commit';
import type { FileSet } from './file-set';
import { finish } from './finish';
import { landBatchAgain, landInBatches, membersOf } from './land-batches';
import { byName } from './manifests';
import { reportOf } from './publish';
import { requested } from './requests';
import { forgetRewrite } from './rewritten-uploads';
import type { Task } from './staging';
import { unversionedUploads } from './uploads';
import { groupBy, sumOf } from '../../model/core/lists';
import { PARTITION_KEY, type Partitioning } from '../../model/core/partitioning';
import { describeExpiredRows } from '../../model/expiry/mark';
import { fileSettings } from '../../model/files/file-settings';
import type { Files } from '../../model/files/files';
import type { FileManifest } from '../../model/files/manifest';
import { partitionRule } from '../../model/files/read-partitions';
import { describeConversion, type ReadSpec } from '../../model/files/read-results';
import { Progress } from '../../runtime/progress';
import type { Target } from '../core/target';
import type { RunSummary } from '../core/run-summary';
import { findSources, startUpload, upload } from './upload';

const MOST_NOTES = 20;

export function localBuckets(target: Target): Pick<FileSet, 'lake' | 'uploads'> {
  return { lake: target.store('lake'), uploads: unversionedUploads(target.store('landing')) };
}

/** A file set in the local lake. */
export function localFileSet(target: Target, dataset: Files): FileSet {
  const { layout, platform } = target.deployment;
  return {
    ...fileSettings(layout, dataset, platform),
    batched: isBatched(platform, dataset),
    ...localBuckets(target),
  };
}

/** Sums up the newest upload of each manifest. */
export function summaryOf(dataset: string, manifests: readonly FileRecord[], partition?: Partitioning): RunSummary {
  const landings = manifests.flatMap(({ file, batch, landed, refused }) =>
    landed && !refused ? { file, batch, ...landed } : [],
  );
  const rule = partitionRule(partition, Date.now());
  const told = landings.flatMap((landed) => [
    ...describeConversion(landed.file, { ...landed, status: 'converted', parts: [], rejectedParts: [] }),
    ...(landed.expiredRows ? [`${landed.file}: ${describeExpiredRows(landed.expiredRows)}`] : []),
    ...(rule && landed.parts.some(({ key }) => key.includes(`/${PARTITION_KEY}=${rule.catchAll}/`))
      ? [
          `${landed.batch ? '' : `${landed.file}: `}rows whose ${rule.by} is empty or outside ${rule.first} to ${rule.last} have the ${PARTITION_KEY} ${rule.catchAll}`,
        ]
      : []),
  ]);
  const notes = [...new Set(told)];
  return {
    dataset,
    landed: sumOf(landings, ({ rows }) => rows),
    rejected: sumOf(landings, ({ rejectedRows }) => rejectedRows),
    dropped: sumOf(landings, ({ expiredRows = 0 }) => expiredRows),
    skipped: sumOf(landings, ({ skippedLines = 0 }) => skippedLines),
    notes:
      notes.length > MOST_NOTES
        ? [...notes.slice(0, MOST_NOTES), `and ${notes.length - MOST_NOTES} more notes`]
        : notes,
    refusals: manifests.flatMap((manifest) => reportOf(manifest)?.message ?? []),
  };
}

/** Gives each file's `onProgress`. */
export function conversionProgress(
  progress: Progress,
  { name }: { readonly name: string },
  files: number,
): (file: string) => (fraction: number) => void {
  const started = new Set<string>();
  return (file) => (fraction) =>
    progress.update(
      `${name}: converting ${file} (${started.add(file).size} of ${files}), ${Math.floor(fraction * 100)}%`,
    );
}

/** Reads one file, and says which upload that was. */
type Read<T> = (set: FileSet, item: T, convert: (task: Task) => Promise<Reading>) => Promise<[Attempt, Reading]>;

/** Lands each file by itself. */
async function land<T extends { readonly file: string }>(
  target: Target,
  dataset: Files,
  items: readonly T[],
  read: Read<T>,
  specOf = (spec: ReadSpec): ReadSpec => spec,
): Promise<FileManifest[]> {
  if (items.length === 0) return [];
  const { withStager } = await import('./duckdb-engine');
  const set = localFileSet(target, dataset);
  const progress = new Progress();
  const show = conversionProgress(progress, dataset, items.length);
  const manifests = await withStager(set, specOf(set.spec), (stager) =>
    concurrently(items, async (item) => {
      const [attempt, reading] = await read(set, item, (task) => stager.convert(task, show(item.file)));
      await commit(set, attempt, reading);
      const { manifest } = await finish(set, attempt);
      if (!manifest || !attempt.carries) return manifest ?? [];
      // What is told of a carry is its own result, not that of a later upload.
      return { ...manifest, refused: 'faults' in reading ? { upload: attempt.upload, ...reading } : undefined };
    }),
  ).finally(() => progress.clear());
  return manifests.flat();
}

function landUploads(target: Target, dataset: Files, files: readonly string[]): Promise<FileManifest[]> {
  const items = files.map((file) => ({ file }));
  return land(target, dataset, items, async (set, { file }, convert) => {
    const attempt = await requested(set, { action: 'land', file });
    return [attempt, await convert({ attempt })];
  });
}

/** Lands uploads in batches, and then each that cannot join one. */
async function landTogether(target: Target, dataset: Files, files: readonly string[]): Promise<FileRecord[]> {
  if (files.length === 0) return [];
  const progress = new Progress();
  const onProgress = (done: number): void => progress.update(`${dataset.name}: ${done} of ${files.length} files read`);
  const batching = landInBatches(localFileSet(target, dataset), files, { onProgress });
  const { batched, alone, rest } = await batching.finally(() => progress.clear());
  return [...batched, ...(await landUploads(target, dataset, alone)), ...(await landTogether(target, dataset, rest))];
}

export async function runFiles(target: Target, dataset: Files, paths: readonly string[]): Promise<RunSummary> {
  const { batched } = localFileSet(target, dataset);
  const bySize = groupBy(await findSources(target, paths), ({ path }) =>
    batched && statSync(path).size <= BATCH.fileBytes ? 'small' : 'large',
  );
  const [small, large] = [bySize.get('small') ?? [], bySize.get('large') ?? []];
  await concurrently(small, (source) => upload(target, dataset, source));
  const together = await landTogether(
    target,
    dataset,
    small.map(({ file }) => file),
  );
  // The first copy is made while DuckDB loads, which leaves a core idle.
  const first = large[0] && startUpload(target, dataset, large[0]);
  const alone = await land(target, dataset, large, async (set, source, convert) => {
    const { file, path } = source;
    // The upload has no version until it is whole.
    const pending = { file, upload: { version: '', bytes: 0, uploadedAt: new Date().toISOString() } };
    const whileUploading = first && source === large[0] ? first : startUpload(target, dataset, source);
    const reading = await whileUploading(() => convert({ attempt: pending, path }));
    const attempt = await requested(set, { action: 'land', file });
    if (set.spec.erasedChanges) await forgetRewrite(set, file);
    return [attempt, 'landed' in reading ? { landed: { ...reading.landed, upload: attempt.upload } } : reading];
  });
  return summaryOf(dataset.name, [...together.sort(byName), ...alone], dataset.partition);
}

/** Converts uploads that the local lake holds already. Each name is a batch's, or a file's as in `source_file`. */
export async function landAgain(target: Target, dataset: Files, names: readonly string[]): Promise<RunSummary> {
  const set = localFileSet(target, dataset);
  const records: FileRecord[] = [];
  for (const name of names.filter(isBatchName)) {
    await landBatchAgain(set, name);
    records.push(...(await membersOf(set, name)).values());
  }
  const files = names.filter((name) => !isBatchName(name));
  const others = await (set.batched ? landTogether : landUploads)(target, dataset, files);
  return summaryOf(dataset.name, [...records, ...others], dataset.partition);
}

/** Converts the rows that an earlier version of the table holds of these files. */
export async function carryOver(target: Target, dataset: Files, files: readonly string[]): Promise<RunSummary> {
  const carry: Read<{ file: string }> = async (set, { file }, convert) => {
    const attempt = await requested(set, { action: 'carry', file });
    return [attempt, await convert(await carryingTask(set, attempt))];
  };
  const items = files.map((file) => ({ file }));
  return summaryOf(dataset.name, await land(target, dataset, items, carry, carryingSpec), dataset.partition);
}
