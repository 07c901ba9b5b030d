import { createReadStream, statSync } from 'node:fs';
import { parseExact, tryParse } from '../../ingest/values/json';
import { holdsData } from '../../model/files/file-keys';
import { PreconditionFailed } from '../../runtime/object-store';
import {
  adoptRewrite,
  changesCutFrom,
  digestOfChunks,
  rewriteKey,
  specFor,
  type Rewrite,
} from '../landing/rewritten-uploads';
import { cutChanges } from './cut-changes';
import { fileSetOf, removeFromManifest } from './file-manifests';
import { planVersions, type ErasurePhase, type Findings, type Stored } from './findings';
import type { ErasureJob } from './job';
import type { LineJudge } from './rejected-lines';
import { siftAll, type Sifter } from './sifter';
import { withTheirs, type Theirs } from './upload-cutting';

/** Puts the rest of an upload in its place, unless the user has replaced it meanwhile. */
async function replace(
  job: ErasureJob,
  { key, version, etag }: Stored,
  file: string,
  path: string,
  notes: Pick<Rewrite, 'read' | 'cut'>,
): Promise<void> {
  const set = fileSetOf(job);
  const digest = await digestOfChunks(createReadStream(path));
  const rewrite: Rewrite = { version: 1, replaces: version ?? etag, bytes: statSync(path).size, digest, ...notes };
  await set.lake.put(rewriteKey(set.prefixes, file), JSON.stringify(rewrite));
  try {
    await job.site.landing.storeFile(key, path, { isFinal: true, etag });
  } catch (error) {
    if (!(error instanceof PreconditionFailed)) throw error;
    return set.lake.delete([rewriteKey(set.prefixes, file)]);
  }
  await adoptRewrite(set, file);
}

async function examine(job: ErasureJob, stored: Stored, findings: Findings, sifter: Sifter): Promise<void> {
  const { key, version, isCurrent } = stored;
  const [set, { landing }, { dryRun }] = [fileSetOf(job), job.site, job.request];
  const file = key.slice(set.prefixes.uploads.length);
  const upload = {
    version: version ?? stored.etag,
    bytes: stored.size,
    uploadedAt: new Date(stored.modified).toISOString(),
  };
  const forget = async (): Promise<void> => {
    if (!isCurrent) findings.count('noncurrent versions', 1);
    if (!dryRun && version !== undefined) await landing.deleteVersions([stored]);
  };
  async function remove({ count, rows, read, writeRest, obstacle }: Theirs, source: string): Promise<void> {
    if (count === 0) return;
    if (isCurrent) findings.count('uploads', count);
    if (isCurrent && !dryRun) {
      const texts = new Set(rows);
      // A rejected row of Parquet is stored as JSON.
      const judge: LineJudge = async ({ row = '' }) => texts.has(row) || job.owns(tryParse(row, parseExact)) === true;
      await removeFromManifest(job, file, { judge }, findings);
      if (!obstacle) {
        const cut = [
          ...(await changesCutFrom(set, { file, upload })),
          ...(await cutChanges(job, spec, file, source, read)),
        ];
        await sifter.withPath((path) => writeRest(path).then(() => replace(job, stored, file, path, { read, cut })));
      }
    }
    if (!obstacle || !isCurrent) return forget();
    findings.obstacles.push(`${landing.location(key)} ${obstacle}`);
  }

  // A pass that was killed may have replaced the upload and not yet told its manifest.
  if (isCurrent && !dryRun) await adoptRewrite(set, file);
  const spec = await specFor(set, set.spec, { file, upload });
  const unreadable = await sifter.withPath(async (copy) => {
    const source = await landing.fetchFile(key, copy, version);
    return withTheirs(job, spec, source, sifter, (theirs) => remove(theirs, source));
  });
  // A sweep has no ids to search such a file for, and its refusal has raised an alarm.
  if (unreadable === undefined || unreadable === 'holds no id' || job.request.pass === 'sweep') return;
  if (!isCurrent) return forget();
  findings.obstacles.push(`${landing.location(key)} cannot be read as rows, and ${unreadable}. Correct or delete it.`);
}

/** Cuts the people's rows out of each upload that `isDue` chooses, and deletes the older versions that hold any. */
export function cuttingUploads(dueness?: (job: ErasureJob) => Promise<(stored: Stored) => boolean>): ErasurePhase {
  return {
    name: 'uploads',
    title: 'Searching the uploads',
    async *plan(job, after) {
      const isDue = (await dueness?.(job)) ?? (() => true);
      const isWanted = (stored: Stored): boolean => stored.size > 0 && holdsData(stored.key) && isDue(stored);
      yield* planVersions(job, [job.site.landing, fileSetOf(job).prefixes.uploads], after, isWanted);
    },
    run: (job, uploads) => siftAll(job, uploads, (stored, findings, sifter) => examine(job, stored, findings, sifter)),
  };
}
