import type { FileManifest } from '../../model/files/manifest';
import { leaveBatch, removeFromEarlierVersions } from './batches';
import { commit, type Attempt } from './commit';
import type { Dock } from './file-set';
import { publish } from './publish';
import { requested } from './requests';

export interface Outcome {
  /** What became of this upload. It is `superseded` once a newer one has been read. */
  readonly status: 'landed' | 'refused' | 'removed' | 'superseded';
  readonly manifest?: FileManifest;
}

/** The last step of every run, whatever came before: it also completes what a crashed run committed. */
export async function finish(dock: Dock, { file, upload }: Attempt): Promise<Outcome> {
  // A batch may have taken the file in since this run began.
  await leaveBatch(dock, file);
  const manifest = await publish(dock.lake, dock.prefixes, file);
  if (manifest?.removed) await removeFromEarlierVersions(dock, file);
  if (manifest?.refused?.upload.version === upload.version) return { status: 'refused', manifest };
  if (manifest?.landed?.upload.version === upload.version) return { status: 'landed', manifest };
  return { status: manifest?.removed?.version === upload.version ? 'removed' : 'superseded', manifest };
}

/** Takes a file's rows out of the table. Its upload stays, and lands again only on request or when it is replaced. */
export async function removeFile(dock: Dock, file: string): Promise<Outcome> {
  const attempt = await requested(dock, { action: 'remove', file });
  await commit(dock, attempt, 'removed');
  return finish(dock, attempt);
}
