import { sumOf } from '../../model/core/lists';
import { landingOf } from '../../model/files/batches';
import { batchedKey, lastBatchKey, manifestKey } from '../../model/files/file-keys';
import type { FileManifest } from '../../model/files/manifest';
import { concurrently } from '../../runtime/concurrently';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import type { StagedBatch } from './batch-staging';
import { commit, nextRevision } from './commit';
import type { Dock } from './file-set';
import { readManifest } from './manifests';
import { discardStaged, keysOf, publish, storeIfAbsent, whenPublished } from './publish';

export type Batch = FileManifest & StagedBatch;

/**
 * New batches are committed one after another, each by a conditional write of this record. None begins before the
 * one before it has noted its files, so no file can join two.
 */
interface LastBatch {
  readonly version: 1;
  readonly name: string;
  /** Its manifest, until that is published and its files are noted. */
  readonly pending?: Batch;
}

/** A batch's manifest, once the table shows it. */
export async function readBatch({ lake, prefixes }: Dock, name: string): Promise<Batch | undefined> {
  const manifest = await readManifest(lake, prefixes, name);
  return manifest && ((await whenPublished(lake, prefixes, manifest)) as Batch);
}

/** The name of the batch that a file joined, which it may have left since. */
export async function joinedBy({ lake, prefixes }: Dock, file: string): Promise<string | undefined> {
  return (await lake.get(batchedKey(prefixes, file)))?.body.toString();
}

/** Finishes the last batch, in case its run was killed. Gives its name, or nothing if the dataset never had one. */
export async function completeBatch(dock: Dock): Promise<string | undefined> {
  const { lake, prefixes } = dock;
  const { name, pending } = (await readVersioned<LastBatch>(lake, lastBatchKey(prefixes)))?.value ?? {};
  if (!pending) return name;
  await storeIfAbsent(lake, prefixes, pending);
  const rivals = await concurrently(pending.members, async ({ file }) => {
    await lake.put(batchedKey(prefixes, file), pending.file);
    // A request may have landed or removed the file while the batch was staged.
    return (await readManifest(lake, prefixes, file)) ? file : [];
  });
  await takeOut(dock, pending.file, rivals.flat());
  await changeJson<LastBatch>(lake, lastBatchKey(prefixes), (last) =>
    last?.name === name && last?.pending ? { version: 1, name: last.name } : undefined,
  );
  return name;
}

/** Commits and publishes a new batch. False, with nothing changed, if another has been committed since `after`. */
export async function addBatch(
  dock: Dock,
  name: string,
  { landed, members }: StagedBatch,
  after: string | undefined,
): Promise<boolean> {
  const { lake, prefixes } = dock;
  const pending = { ...nextRevision(prefixes, name, { landed }), landed, members };
  const written = await changeJson<LastBatch>(lake, lastBatchKey(prefixes), (last) =>
    last?.name === after ? { version: 1, name, pending } : undefined,
  );
  // A write whose reply was lost is tried again, and by then another run may have published it and gone on.
  const isAdded = written.after?.name === name || (await readManifest(lake, prefixes, name)) !== undefined;
  await (isAdded ? completeBatch(dock) : discardStaged(lake, [landed]));
  return isAdded;
}

/** Commits and publishes other contents for a batch. False, with nothing changed, if it has moved on meanwhile. */
export async function reviseBatch(
  dock: Dock,
  batch: Batch,
  { landed, members, leaving }: StagedBatch & Pick<FileManifest, 'leaving'>,
): Promise<boolean> {
  const { lake, prefixes } = dock;
  const { after } = await changeJson<FileManifest>(lake, manifestKey(prefixes, batch.file), (current) =>
    current?.revision === batch.revision
      ? { ...current, ...nextRevision(prefixes, batch.file, { landed }, current), members, leaving }
      : undefined,
  );
  const isRevised = after?.landed?.id === landed.id;
  // What is staged for the leaving files is left to expire: only their own manifests say whether it is needed.
  await discardStaged(lake, [isRevised ? batch.landed : landed]);
  await publish(lake, prefixes, batch.file);
  return isRevised;
}

/** Gives some files of a batch, or all, manifests and parts of their own. Their rows stay in the table as they are. */
export async function takeOut(dock: Dock, name: string, files?: readonly string[]): Promise<void> {
  const batch = await readBatch(dock, name);
  const going = batch?.members.filter(({ file }) => files?.includes(file) ?? true) ?? [];
  if (!batch || going.length === 0) return;
  const { splitBatch } = await import('./batch-splitting');
  const names = going.map(({ file }) => file);
  const shares = await splitBatch(dock, name, batch.landed, names).catch(async (error: unknown) => {
    // A newer revision discards the parts that this one reads.
    if ((await readBatch(dock, name))?.revision === batch.revision) throw error;
  });
  if (!shares) return takeOut(dock, name, files);
  const members = batch.members.filter((member) => !going.includes(member));
  const upload = { ...batch.landed.upload, bytes: sumOf(members, (member) => member.upload.bytes) };
  const leaving = going.map(({ file, ...own }) =>
    nextRevision(dock.prefixes, file, { landed: { ...landingOf(batch.landed, own), ...shares.get(file) } }),
  );
  // A run may have given a file a manifest while it was joining the batch. The newer of the two uploads then counts.
  await concurrently(leaving, async ({ file, landed }) => {
    if (landed && (await readManifest(dock.lake, dock.prefixes, file)))
      await commit(dock, { file, upload: landed.upload }, { landed });
  });
  const landed = { ...batch.landed, ...shares.get(name), upload };
  if (!(await reviseBatch(dock, batch, { landed, members, leaving }))) await takeOut(dock, name, files);
}

/**
 * Makes a file one that lands alone, if it is in a batch. Every run for a single file starts with this.
 * @param withOthers takes out the batch's other files too, which is quicker where each of them is about to ask.
 */
export async function leaveBatch(dock: Dock, file: string, withOthers = false): Promise<void> {
  const name = (await completeBatch(dock)) && (await joinedBy(dock, file));
  if (!name) return;
  const isMember = (await readBatch(dock, name))?.members.some((member) => member.file === file);
  if (isMember) await takeOut(dock, name, withOthers ? undefined : [file]);
}

/** A removal reaches earlier versions of the table, where the file's rows may still share a batch's parts. */
export async function removeFromEarlierVersions(dock: Dock, file: string): Promise<void> {
  const name = await joinedBy(dock, file);
  const batch = name && (await readBatch(dock, name));
  if (!batch) return;
  const published = keysOf(dock.prefixes, batch);
  for (const key of batch.written.filter((each) => each.endsWith('.parquet') && !published.includes(each))) {
    await (await import('./batch-splitting')).removeFromPart(dock.lake, key, file);
  }
}
