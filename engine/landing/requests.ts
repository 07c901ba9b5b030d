import { LakewrightError } from '../../model/core/errors';
import { isRecord } from '../../model/core/rules';
import { show } from '../../model/core/text';
import { isBatchName } from '../../model/files/batches';
import type { FileRequest } from '../../model/files/file-events';
import { holdsData, keysInEvent } from '../../model/files/file-keys';
import type { UploadedFile } from '../../model/files/manifest';
import { leaveBatch } from './batches';
import type { Attempt } from './commit';
import type { Dock } from './file-set';
import { readManifest } from './manifests';
import { adoptRewrite } from './rewritten-uploads';

/** The part of S3's "Object Created" event that matters. */
interface ObjectCreated {
  readonly key: string;
  readonly 'version-id'?: string;
}

export interface Work {
  readonly action: FileRequest['action'];
  readonly attempt: Attempt;
}

/** What a run's input asks for: nothing, for clutter or for a version that is gone for good. */
export async function readRequest(dock: Dock, input: unknown): Promise<Work | undefined> {
  const { action, file } = isRecord(input) ? input : {};
  if (objectIn(input)) {
    const attempt = await announced(dock, input);
    if (attempt) await leaveBatch(dock, attempt.file);
    return attempt && { action: 'land', attempt };
  }
  if ((action === 'land' || action === 'carry' || action === 'remove') && typeof file === 'string') {
    return { action, attempt: await requested(dock, { action, file }) };
  }
  throw new LakewrightError(
    `The input is ${show(input)}. Use {"action": "land", "file": "NAME"}, or the action "carry" or "remove".`,
  );
}

export async function requested(dock: Dock, { action, file }: FileRequest): Promise<Attempt> {
  const { lake, uploads, prefixes, dataset } = dock;
  if (isBatchName(file))
    throw new LakewrightError(`${show(file)} is not a file. Name one as the source_file column does.`);
  await adoptRewrite(dock, file);
  await leaveBatch(dock, file, action === 'carry');
  const manifest = await readManifest(lake, prefixes, file);
  const request = { file, overrides: manifest?.revision, requestedAt: new Date().toISOString() };
  if (action === 'carry') {
    if (manifest?.landed) return { ...request, upload: manifest.landed.upload, carries: true };
    throw new LakewrightError(`files "${dataset}" has no rows of ${show(file)} to carry over.`);
  }
  const key = prefixes.uploads + file;
  const [newest] = await uploads.versions(key);
  const known = manifest?.refused?.upload ?? manifest?.landed?.upload ?? manifest?.removed;
  // An upload that an erasure has rewritten keeps its first time, which only the manifest has.
  const upload = newest?.version === known?.version || (!newest && action !== 'land') ? known : newest;
  if (upload) return { ...request, upload };
  throw new LakewrightError(
    action === 'land'
      ? `${uploads.location(key)} does not exist. Upload it again.`
      : `files "${dataset}" has no file ${show(file)}. Name it as the source_file column does.`,
  );
}

function objectIn(input: unknown): ObjectCreated | undefined {
  const object = isRecord(input) && isRecord(input.detail) ? input.detail.object : undefined;
  return isRecord(object) && typeof object.key === 'string' ? (object as unknown as ObjectCreated) : undefined;
}

/** The upload that an event of S3 tells of. */
export async function announced(dock: Dock, event: unknown): Promise<UploadedFile | undefined> {
  const { uploads, prefixes } = dock;
  const object = objectIn(event);
  if (!object) return undefined;
  // The version id shows which key is meant.
  for (const key of keysInEvent(object.key)) {
    const file = key.slice(prefixes.uploads.length);
    if (!key.startsWith(prefixes.uploads) || !holdsData(file)) continue;
    const versions = await uploads.versions(key);
    const upload = versions.find(({ version }) => version === (object['version-id'] ?? version));
    if (!upload) continue;
    await adoptRewrite(dock, file);
    return { file, upload };
  }
  return undefined;
}
