import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, resolve, sep } from 'node:path';
import { concurrently } from '../../runtime/concurrently';
import type { ObjectStore } from '../../runtime/object-store';
import { LakewrightError, missingFile } from '../../model/core/errors';
import { count, repeated } from '../../model/core/text';
import { holdsData } from '../../model/files/file-keys';
import type { Files } from '../../model/files/files';
import { isUndated } from '../../model/files/read-partitions';
import { describeRefusal, type Converted } from '../../model/files/read-results';
import { Progress } from '../../runtime/progress';
import type { Target } from '../core/target';
import { fileId } from '../streams/file-records';
import type { FileDataset } from '../repair/file-states';
import { describeExpired, firstLivePartition } from './expired';

export interface SendFilesOptions {
  readonly dryRun?: boolean;
  readonly allowRejects?: boolean;
  readonly replace?: boolean;
}

interface Source {
  readonly path: string;
  /** What `source_file` will say. */
  readonly file: string;
  readonly size: number;
}

/** A file keeps its own name, and what is in a folder its path from the folder's name on. */
export async function sourcesAt(path: string): Promise<Source[]> {
  const found = await stat(path).catch((error: unknown) => {
    throw missingFile(path, error) ?? error;
  });
  const file = basename(resolve(path));
  if (found.isFile()) return [{ path, file, size: found.size }];
  if (!found.isDirectory()) throw new LakewrightError(`${path} is not a file. Save its content as one.`);
  const names = (await readdir(path)).filter((name) => holdsData(name) && !name.startsWith('.')).sort();
  const below = await Promise.all(names.map((name) => sourcesAt(join(path, name))));
  return below.flat().map((source) => ({ ...source, file: `${file}/${source.file}`.replaceAll(sep, '/') }));
}

/** An encrypted object's etag says nothing of its content, so one of the same size is read back. */
async function compare(landing: ObjectStore, key: string, { path, size }: Source): Promise<'new' | 'same' | 'other'> {
  const uploaded = await landing.head(key);
  if (uploaded?.size !== size) return uploaded ? 'other' : 'new';
  const scratch = await mkdtemp(join(tmpdir(), 'lakewright-'));
  try {
    return (await fileId(await landing.fetchFile(key, join(scratch, 'upload')))) === (await fileId(path))
      ? 'same'
      : 'other';
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Rows without a period of their own expire by the time of their upload. */
function hasExpiredRows(spec: Files, { parts }: Converted): boolean {
  const [{ partition }, firstLive] = [spec, firstLivePartition(spec)];
  return parts.some(({ partition: dt }) => partition && dt && dt < firstLive && !isUndated(partition, dt));
}

async function check(
  spec: Files,
  sources: readonly Source[],
  progress: Progress,
): Promise<{ refusals: string[]; notes: string[] }> {
  const [{ withDuckDb }, { convertFile, READER_SETTINGS }] = await Promise.all([
    import('../../runtime/duckdb'),
    import('../convert/convert'),
  ]);
  return withDuckDb(async (database) => {
    const refusals: string[] = [];
    const notes: string[] = [];
    const outputFolder = join(database.scratch, 'output');
    for (const [index, { path, file }] of sources.entries()) {
      const onProgress = (): void => progress.update(`Checking ${file} (${index + 1} of ${sources.length})`);
      onProgress();
      const conversion = await convertFile(database, {
        path,
        sourceFile: file,
        spec,
        outputFolder,
        now: Date.now(),
        onProgress,
      });
      if (conversion.status === 'refused') refusals.push(describeRefusal(path, conversion));
      else if (hasExpiredRows(spec, conversion)) notes.push(describeExpired(spec, `the rows of ${file} that are`));
      await rm(outputFolder, { recursive: true, force: true });
    }
    return { refusals, notes };
  }, READER_SETTINGS);
}

/** Checks the files, and uploads those that the landing bucket does not hold yet. */
export async function sendFiles(
  target: Target,
  dataset: FileDataset,
  paths: readonly string[],
  options: SendFilesOptions = {},
): Promise<string[]> {
  const sources = (await Promise.all([...new Set(paths)].map(sourcesAt))).flat();
  if (sources.length === 0) throw new LakewrightError(`${paths.join(', ')} holds no files.`);
  const [landing, prefix] = [target.store('landing'), target.deployment.layout.uploads(dataset)];
  const progress = new Progress();
  try {
    const states = await concurrently(sources, (source) => compare(landing, prefix + source.file, source));
    const due = sources.filter((_, index) => states[index] !== 'same');
    const faults = [
      ...repeated(sources.map(({ file }) => file)).map(
        (file) => `Several files are named ${file}, and each would replace the last. Send the folders that hold them.`,
      ),
      ...sources
        .filter(({ file }) => !holdsData(file))
        .map(({ path }) => `${path} has a name that uploads ignore. Rename it.`),
      ...sources
        .filter((_, index) => states[index] === 'other' && !options.replace)
        .map(
          ({ file }) =>
            `${landing.location(prefix + file)} exists with other content. Rename the file, or replace that one's rows with --replace.`,
        ),
    ];
    const isChecked = faults.length === 0 && due.length > 0 && dataset.kind === 'files' && !options.allowRejects;
    const { refusals = [], notes = [] } = isChecked ? await check(dataset, due, progress) : {};
    faults.push(...refusals);
    if (faults.length > 0) throw new LakewrightError([`${dataset.name}: nothing was sent.`, ...faults].join('\n'));

    let done = 0;
    await concurrently(options.dryRun ? [] : due, async ({ path, file }) => {
      await landing.storeFile(prefix + file, path);
      progress.update(`${dataset.name}: ${++done} of ${count(due.length, 'file')} uploaded`);
    });
    const outcome = `${count(due.length, 'file')} ${options.dryRun ? 'would be uploaded' : 'uploaded'} to ${landing.location(prefix)}`;
    const skipped = sources.length - due.length;
    return [
      `${dataset.name}: ${outcome}`,
      ...(skipped > 0 ? [`  skipped: ${count(skipped, 'file')} uploaded already`] : []),
      ...notes.map((note) => `  ${note}`),
    ];
  } finally {
    progress.clear();
  }
}
