import { concurrently } from '../../runtime/concurrently';
import type { ArrivalRange } from '../streams/kept';
import { LakewrightError, UsageError } from '../../model/core/errors';
import { expiryOf } from '../../model/core/expiry';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { count, suggest } from '../../model/core/text';
import type { FileRequest } from '../../model/files/file-events';
import { isReplacedByRefusal } from '../../model/files/manifest';
import { Progress } from '../../runtime/progress';
import type { Target } from '../core/target';
import { visible } from '../../runtime/terminal-text';
import { describeRun, type RunSummary } from '../core/run-summary';
import { Checkpoint } from '../core/checkpoint';
import { withDatasetLease } from './dataset-lease';
import { assertDeployed } from './deployed-table';
import { fileStates, type FileDataset, type FileStatus } from './file-states';
import { covers } from '../core/feeds';
import { partitionRange, within, type RangeOptions } from './time-range';

const PARTITION_IN_KEY = new RegExp(`/${PARTITION_KEY}=([^/]+)/`);
const MOST_SUGGESTED = 50;
const DONE = { land: 'read again', carry: 'carried over from the earlier version', remove: 'removed' };

export interface RepairOptions {
  /** Where the checkpoints go. */
  readonly lake: string;
  readonly dryRun?: boolean;
}

/** What to print, and what failed. Any failure makes the command exit 1. */
export interface Repair {
  readonly lines: readonly string[];
  readonly failures: readonly string[];
}

interface Work {
  readonly action: FileRequest['action'];
  readonly files: readonly FileStatus[];
  /** Whether a folder reads again what it has landed or refused before. */
  readonly rebuild?: boolean;
}

/** What to make a request for. A file that is in a batch is read again with all of that batch. */
const namesOf = (action: Work['action'], files: Work['files']): string[] => [
  ...new Set(files.map(({ file, manifest }) => (action === 'land' && manifest?.batch) || file)),
];

/** Those of these files that were in a batch and have left it. They have their old rows, and are still to be read. */
async function leftBatches(target: Target, dataset: FileDataset, { action, files }: Work): Promise<FileStatus[]> {
  const batched = new Set(files.flatMap(({ file, manifest }) => (manifest?.batch ? file : [])));
  if (action !== 'land' || batched.size === 0) return [];
  return (await fileStates(target, dataset)).filter(({ file, manifest }) => batched.has(file) && !manifest?.batch);
}

async function workLocally(
  target: Target,
  dataset: FileDataset,
  { action, files, rebuild }: Work,
): Promise<RunSummary[]> {
  const names = namesOf(action, files);
  const { removeFile } = await import('../landing/finish');
  if (dataset.kind === 'folder') {
    const { localFolder, refreshFolder } = await import('../discovery/run-folder');
    if (action === 'remove') for (const file of names) await removeFile(localFolder(target, dataset), file);
    const summary = await refreshFolder(target, dataset, { rebuild });
    return action === 'remove' ? [] : [summary];
  }
  const { carryOver, landAgain, localFileSet } = await import('../landing/run-files');
  if (action === 'remove') for (const file of names) await removeFile(localFileSet(target, dataset), file);
  const landed = action === 'remove' ? [] : [await (action === 'land' ? landAgain : carryOver)(target, dataset, names)];
  return [...landed, ...(await (await import('../warehouse/run-warehouse')).runWarehouse(target, dataset))];
}

async function workDeployed(
  target: Target,
  dataset: FileDataset,
  { action, files, rebuild }: Work,
  lake: string,
): Promise<string[]> {
  if (dataset.kind === 'files' && action !== 'remove') await assertDeployed(target, dataset);
  const execute = (await import('./state-machine')).stateMachineOf(target.deployment, dataset);
  const inputs =
    dataset.kind === 'folder' && action === 'land'
      ? [rebuild ? { rebuild } : {}]
      : namesOf(action, files).map((file) => ({ action, file }));
  const checkpoint = new Checkpoint(lake, 'repair', target.deployment.names.place, dataset, inputs);
  const done = new Set(checkpoint.read());
  const progress = new Progress();
  const show = (): void =>
    progress.update(`${dataset.name}: ${done.size} of ${count(inputs.length, 'run')} have ended`);
  const due = [...inputs.entries()].filter(([index]) => !done.has(index));
  const failures = await concurrently(due, async ([index, input]) => {
    const failure = await execute(input, show);
    if (failure === undefined) checkpoint.add([index]);
    done.add(index);
    return failure ?? [];
  }).finally(() => progress.clear());
  checkpoint.finish();
  return failures.flat();
}

async function carryOut(
  target: Target,
  dataset: FileDataset,
  work: Work,
  { lake, dryRun }: RepairOptions,
): Promise<Repair> {
  const gone = work.action === 'land' ? work.files.filter(({ uploaded }) => !uploaded) : [];
  const files = work.files.filter((file) => !gone.includes(file));
  const failures = (expiryOf(dataset)?.expireSourcesAfter ? [] : gone).map(
    ({ file }) => `${visible(file)} is no longer in the landing bucket, so it was left as it is. Upload it again.`,
  );
  const headline = `${dataset.name}: ${count(files.length, 'file')} ${dryRun ? 'would be ' : ''}${DONE[work.action]}`;
  if (dryRun || files.length === 0) {
    return { lines: [headline, ...files.map(({ file, state }) => `  ${visible(file)} (${state})`)], failures };
  }
  const summaries: RunSummary[] = [];
  for (
    let due = { ...work, files };
    due.files.length > 0;
    due = { ...work, files: await leftBatches(target, dataset, due) }
  ) {
    if (target.local) summaries.push(...(await workLocally(target, dataset, due)));
    else failures.push(...(await workDeployed(target, dataset, due, lake)));
  }
  return {
    lines: [headline, ...summaries.map(describeRun)],
    failures: [...failures, ...summaries.flatMap(({ refusals = [] }) => refusals)],
  };
}

async function replayUploads(
  target: Target,
  dataset: FileDataset,
  range: ArrivalRange,
  options: RepairOptions,
): Promise<Repair> {
  const isUnfinished = ({ state, manifest }: FileStatus): boolean =>
    ['waiting', 'publishing', 'refused'].includes(state) || Boolean(manifest?.landed?.rejectedRows);
  const files = (await fileStates(target, dataset)).filter(
    (file) => isUnfinished(file) && within(file.uploadedAt, range),
  );
  return carryOut(target, dataset, { action: 'land', files }, options);
}

async function rebuildUploads(
  target: Target,
  dataset: FileDataset,
  options: RepairOptions & RangeOptions,
): Promise<Repair> {
  let files = (await fileStates(target, dataset)).filter(({ state }) => state !== 'removed');
  if (options.from !== undefined || options.to !== undefined) {
    if (dataset.kind === 'folder' || !dataset.partition) {
      throw new UsageError(`${dataset.kind} "${dataset.name}" has no partitions. Leave out --from and --to.`);
    }
    const range = partitionRange(options, dataset.partition.every);
    const isInRange = ({ key }: { key: string }): boolean => covers(range, PARTITION_IN_KEY.exec(key)?.[1] ?? '');
    // An earlier version of the table may be partitioned otherwise.
    files = files.filter(({ earlier, manifest }) => earlier ?? manifest?.landed?.parts.some(isInRange));
  }
  // A folder's run carries rows over by itself.
  if (dataset.kind === 'folder') return carryOut(target, dataset, { action: 'land', files, rebuild: true }, options);
  const readable = files.filter((file) => file.uploaded || !(file.earlier || hasFormerNames(dataset, file)));
  const read = await carryOut(target, dataset, { action: 'land', files: readable }, options);
  const carried = await carryStranded(target, dataset, options);
  // A refusal is reported by every run for its file.
  return { lines: [...read.lines, ...carried.lines], failures: [...new Set([...read.failures, ...carried.failures])] };
}

/** Whether a file's rows landed before a column was renamed, so that Athena finds its values under the old name. */
function hasFormerNames(dataset: FileDataset, { manifest }: FileStatus): boolean {
  const columns = dataset.kind === 'files' ? dataset.columns : [];
  // A column that lists its old name among its aliases has been renamed too.
  const former = columns.flatMap(({ name, aliases }) =>
    aliases.map((alias) => alias.toLowerCase()).filter((alias) => alias !== name),
  );
  return manifest?.landed?.columns.some(({ name }) => former.includes(name)) ?? false;
}

/** Takes into the table's present version the rows whose upload is gone, or replaced by one that is refused. */
async function carryStranded(target: Target, dataset: FileDataset, options: RepairOptions): Promise<Repair> {
  const left = async (): Promise<FileStatus[]> => (await fileStates(target, dataset)).filter(({ earlier }) => earlier);
  const all = await fileStates(target, dataset);
  const before = all.filter(({ earlier }) => earlier);
  const files = all
    .filter((file) => file.earlier || hasFormerNames(dataset, file))
    .filter(({ uploaded, manifest }) => !uploaded || (manifest && isReplacedByRefusal(manifest)));
  const repair =
    files.length > 0
      ? await carryOut(target, dataset, { action: 'carry', files }, options)
      : { lines: [], failures: [] };
  const missing = (options.dryRun ? [] : files.length > 0 ? await left() : before).map(
    ({ file, earlier }) =>
      `The table lacks ${count(earlier?.rows ?? 0, 'row')} of ${visible(file)}, kept under ${earlier?.table}.`,
  );
  return { ...repair, failures: [...repair.failures, ...missing] };
}

async function removeUpload(
  target: Target,
  dataset: FileDataset,
  name: string,
  options: RepairOptions,
): Promise<Repair> {
  const states = await fileStates(target, dataset);
  const files = states.filter(({ file }) => file === name);
  if (files.length > 0) return carryOut(target, dataset, { action: 'remove', files }, options);
  const known = states.map(({ file }) => visible(file));
  const hint =
    known.length > MOST_SUGGESTED
      ? `List them with "lakewright status ${dataset.name}".`
      : suggest(name, known, 'Files');
  throw new LakewrightError(`${dataset.kind} "${dataset.name}" has no file named "${name}". ${hint}`);
}

/** A dry run only reads manifests, and needs no lease. */
function leased(
  target: Target,
  dataset: FileDataset,
  purpose: string,
  { dryRun }: RepairOptions,
  repair: () => Promise<Repair>,
): Promise<Repair> {
  return dryRun ? repair() : withDatasetLease(target, dataset, purpose, repair);
}

/** Reads again the uploads of a time range that did not land whole. */
export const replayFiles: typeof replayUploads = (target, dataset, range, options) =>
  leased(target, dataset, 'replay', options, () => replayUploads(target, dataset, range, options));

/** Reads again every file that has rows in the range, whole. A file whose rows were removed stays out. */
export const rebuildFiles: typeof rebuildUploads = (target, dataset, options) =>
  leased(target, dataset, 'rebuild', options, () => rebuildUploads(target, dataset, options));

/** Takes one file's rows out of the table. Its upload stays. */
export const removeRows: typeof removeUpload = (target, dataset, name, options) =>
  leased(target, dataset, 'removal', options, () => removeUpload(target, dataset, name, options));
