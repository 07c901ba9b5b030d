import { readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { LakewrightError, messageOf, missingFile } from '../../model/core/errors';
import { holdsData } from '../../model/files/file-keys';
import type { Target } from '../core/target';

/** Starts the name of a file that lies outside the project's folder. */
const OUTSIDE = '@root';

const withSlashes = (path: string): string => path.replaceAll(sep, '/');
const isBelow = (folder: string, path: string): boolean => {
  const within = relative(folder, path);
  return !isAbsolute(within) && within.split(sep)[0] !== '..';
};

function statOf(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    throw missingFile(path, error) ?? new LakewrightError(`${path} cannot be read: ${messageOf(error)}`);
  }
}

function filesAt(path: string): string[] {
  const found = statOf(path);
  if (found.isFile()) return [realpathSync.native(path)];
  if (!found.isDirectory())
    throw new LakewrightError(`${path} is not a file. Save its content as one: its path names its rows.`);
  // Hidden folders hold the local lake and tools' own files.
  const entries = readdirSync(path, { withFileTypes: true }).filter(
    (entry) => holdsData(entry.name) && !(entry.isDirectory() && entry.name.startsWith('.')),
  );
  return entries.flatMap(({ name }) => filesAt(join(path, name))).sort();
}

/** A file on this machine, and its name in the lake: its path from the project's folder, however that was written. */
export interface Source {
  readonly file: string;
  readonly path: string;
}

/** The files, and every file below the folders. */
export async function findSources(target: Target, paths: readonly string[]): Promise<Source[]> {
  const sources = [...new Set(paths.flatMap(filesAt))];
  if (sources.length === 0) throw new LakewrightError(`${paths.join(', ')} holds no files.`);
  const project = await realpath(target.project.folder);
  return sources.map((path) => ({
    path,
    file: isBelow(project, path)
      ? withSlashes(relative(project, path))
      : `${OUTSIDE}/${withSlashes(path)
          .replace(/^\/+/, '')
          .replace(/^(\w):/, '$1')}`,
  }));
}

/** Copies a file to the local landing bucket. */
export async function upload(
  target: Target,
  dataset: { readonly name: string },
  { file, path }: Source,
): Promise<void> {
  const key = target.deployment.layout.uploads(dataset) + file;
  await target
    .store('landing')
    .storeFile(key, path)
    .catch((error: NodeJS.ErrnoException) => {
      throw error.code ? new LakewrightError(`${path} cannot be copied to the local lake: ${error.message}`) : error;
    });
}

/** Runs `read` on the file where it is, and waits for the upload. Both have seen the same bytes. */
export type ReadWhileUploading = <T>(read: () => Promise<T>) => Promise<T>;

export function startUpload(target: Target, dataset: { readonly name: string }, source: Source): ReadWhileUploading {
  const stamp = (): string => {
    const { ino, size, mtimeMs } = statSync(source.path);
    return `${ino} ${size} ${mtimeMs}`;
  };
  const before = stamp();
  const uploading = upload(target, dataset, source);
  const ended = Promise.allSettled([uploading]);
  return async (read) => {
    const reading = read();
    await Promise.allSettled([ended, reading]);
    await uploading;
    if (stamp() === before) return reading;
    throw new LakewrightError(`${source.path} changed while it was being read. Run it again once it is complete.`);
  };
}
