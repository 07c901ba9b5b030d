import { randomUUID } from 'node:crypto';
import { batchesOf, groupBy } from '../../model/core/lists';
import { BATCH, batchName, byFile, type FileRecord } from '../../model/files/batches';
import type { Upload, UploadedFile } from '../../model/files/manifest';
import { concurrently } from '../../runtime/concurrently';
import type { StagedBatch } from './batch-staging';
import { addBatch, completeBatch, joinedBy, readBatch, reviseBatch, takeOut } from './batches';
import type { FileSet } from './file-set';
import { byName, readManifest } from './manifests';
import { discardStaged } from './publish';

async function stage(set: FileSet, name: string, files: readonly UploadedFile[]): Promise<StagedBatch> {
  return (await import('./batch-staging')).stageBatch(set, name, files);
}

async function newestOf({ uploads, prefixes }: FileSet, file: string): Promise<Upload | undefined> {
  return (await uploads.versions(prefixes.uploads + file))[0];
}

/** The files of a batch, by name. */
export async function membersOf(set: FileSet, name: string | undefined): Promise<Map<string, FileRecord>> {
  const batch = name && (await readBatch(set, name));
  return new Map((batch ? byFile(batch) : []).map((record) => [record.file, record]));
}

const bytesOf = ({ upload }: UploadedFile): number => upload.bytes;

/**
 * Reads the newest upload of each file of a batch again. A file that can no longer be in it leaves with the rows that
 * it had, and is not read.
 */
export async function landBatchAgain(set: FileSet, name: string): Promise<void> {
  for (;;) {
    const batch = await readBatch(set, name);
    if (!batch || batch.members.length === 0) return;
    const newest = await concurrently(set.batched ? batch.members : [], async ({ file }) => {
      const upload = await newestOf(set, file);
      return upload && upload.bytes <= BATCH.fileBytes ? { file, upload } : [];
    });
    const staged = await stage(set, name, batchesOf(newest.flat(), bytesOf, BATCH.bytes)[0] ?? []);
    const staying = new Set(staged.members.map(({ file }) => file));
    const going = batch.members.map(({ file }) => file).filter((file) => !staying.has(file));
    if (going.length > 0) {
      await discardStaged(set.lake, [staged.landed]);
      await takeOut(set, name, going);
    } else if (await reviseBatch(set, batch, staged)) {
      return;
    }
  }
}

export interface Batching {
  /** The files that are in a batch with their newest upload. */
  readonly batched: FileRecord[];
  /** Those of them that this call landed. */
  readonly fresh: FileRecord[];
  /** The files that need a run of their own. */
  readonly alone: string[];
  /** The files that it has not dealt with, because time ran out or another run committed a batch first. */
  readonly rest: string[];
  readonly wasOvertaken: boolean;
}

interface Pacing {
  /** No further batch is begun after this time. @default never */
  readonly stopAt?: number;
  /** Is told how many files have been dealt with. */
  onProgress?(files: number): void;
}

/**
 * Lands the newest upload of each of these files in a batch, if it can join one. A file that is in a batch already has
 * that batch read again if its upload is new. It can be repeated, and can run beside any other work on the dataset.
 */
export async function landInBatches(
  set: FileSet,
  files: readonly string[],
  { stopAt = Infinity, onProgress }: Pacing = {},
): Promise<Batching> {
  let last = await completeBatch(set);
  const [batched, fresh, alone, rest, unseen]: [FileRecord[], FileRecord[], string[], string[], UploadedFile[]] = [
    [],
    [],
    [],
    [],
    [],
  ];
  const names = (list: readonly UploadedFile[]): string[] => list.map(({ file }) => file);
  let hasWorked = false;
  const isLate = (): boolean => hasWorked && Date.now() > stopAt;

  /** Sorts files by whether they have become members. */
  async function record(wanted: readonly UploadedFile[], name: string): Promise<void> {
    const members = await membersOf(set, name);
    for (const { file } of wanted) {
      const member = members.get(file);
      if (member) for (const list of [batched, fresh]) list.push(member);
      else alone.push(file);
    }
    hasWorked = true;
    onProgress?.(batched.length + alone.length);
  }

  const found = await concurrently(files, async (file) => {
    const upload = await newestOf(set, file);
    return upload ? { file, upload, batch: last && (await joinedBy(set, file)) } : [];
  });
  for (const [name, group] of groupBy(found.flat(), ({ batch }) => batch)) {
    const members = await membersOf(set, name);
    const changed: UploadedFile[] = [];
    await concurrently(group, async (each) => {
      const { file, upload } = each;
      const member = members.get(file);
      if (member?.landed?.upload.version === upload.version) return batched.push(member);
      if (member) return changed.push(each);
      const joins =
        set.batched && upload.bytes <= BATCH.fileBytes && !(await readManifest(set.lake, set.prefixes, file));
      return joins ? unseen.push(each) : alone.push(file);
    });
    if (isLate()) rest.push(...names(changed));
    else if (name && changed.length > 0) await landBatchAgain(set, name).then(() => record(changed, name));
  }

  let wasOvertaken = false;
  // Names of logs hold their time, so a batch of neighbours touches few partitions.
  unseen.sort(byName);
  for (const wanted of batchesOf(unseen, bytesOf, BATCH.bytes, BATCH.files)) {
    if (!wasOvertaken && !isLate()) {
      const name = batchName(randomUUID());
      const staged = await stage(set, name, wanted);
      if (staged.members.length === 0 || (await addBatch(set, name, staged, last))) {
        if (staged.members.length > 0) last = name;
        await record(wanted, name);
        continue;
      }
      wasOvertaken = true;
    }
    rest.push(...names(wanted));
  }
  return { batched, fresh, alone, rest, wasOvertaken };
}
