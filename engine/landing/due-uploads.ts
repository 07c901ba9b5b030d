import { randomUUID } from 'node:crypto';
import { groupBy } from '../../model/core/lists';
import { BATCH } from '../../model/files/batches';
import { concurrently } from '../../runtime/concurrently';
import type { Dock, FileSet } from './file-set';
import { landInBatches, type Batching } from './land-batches';
import { announced } from './requests';

/** Longer than a function can run, so no note is stored this long after the time in its name. */
const SLACK_MS = 20 * 60_000;

const folderOf = ({ prefixes }: Dock): string => `${prefixes.state}due/`;
/** S3 lists slowly past many deleted keys, so each listing starts from the key that this object holds. */
const cursorOf = ({ prefixes }: Dock): string => `${prefixes.state}due-after`;
const keyAt = (dock: Dock, time: number): string => `${folderOf(dock)}${time}`;

export interface UploadEvent {
  readonly detail: { readonly object: object };
}

/** Keeps S3's event for an upload until a batch takes it. */
export async function noteUpload(dock: Dock, { detail }: UploadEvent): Promise<void> {
  await dock.lake.put(
    `${keyAt(dock, Date.now())}-${randomUUID()}`,
    JSON.stringify({ detail: { object: detail.object } }),
  );
}

async function oldestNotes(dock: Dock): Promise<string[]> {
  const keys: string[] = [];
  const after = (await dock.lake.get(cursorOf(dock)))?.body.toString();
  for await (const { key } of dock.lake.list(folderOf(dock), after)) if (keys.push(key) === BATCH.files) break;
  return keys;
}

export interface Gathered extends Batching {
  /** Whether more uploads may be waiting, which no other run is landing. */
  readonly more: boolean;
}

/**
 * Lands the uploads that have waited longest. A note is deleted last, so a run that is killed loses none.
 * @param start begins a run of its own for an event whose file cannot join a batch.
 */
export async function landDue(
  set: FileSet,
  stopAt: number,
  start: (event: object) => Promise<unknown>,
): Promise<Gathered> {
  const { lake } = set;
  const listedAt = Date.now();
  const keys = await oldestNotes(set);
  const notes = await concurrently(keys, async (key) => {
    // Another run may have dealt with it since it was listed.
    const event = JSON.parse((await lake.get(key))?.body.toString() ?? '{}') as object;
    return { key, event, file: (await announced(set, event))?.file };
  });
  const byFile = groupBy(notes, ({ file }) => file);
  const notesOf = (files: readonly string[]): typeof notes => files.flatMap((file) => byFile.get(file) ?? []);
  const batching = await landInBatches(
    set,
    [...byFile.keys()].filter((file) => file !== undefined),
    { stopAt },
  );
  await concurrently(notesOf(batching.alone), ({ event }) => start(event));

  const kept = new Set(notesOf(batching.rest).map(({ key }) => key));
  await lake.delete(keys.filter((key) => !kept.has(key)));
  if (keys.length > 0 && kept.size === 0) {
    await lake.put(cursorOf(set), [keyAt(set, listedAt - SLACK_MS), keys.at(-1)!].sort()[0]!);
  }
  return { ...batching, more: !batching.wasOvertaken && (kept.size > 0 || keys.length === BATCH.files) };
}
