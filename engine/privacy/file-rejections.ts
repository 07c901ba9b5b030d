import { manifestsPrefix } from '../../model/files/file-keys';
import type { FileManifest, RefusalReport } from '../../model/files/manifest';
import { readVersioned } from '../../runtime/stored-json';
import { jsonLines, linesOf } from '../landing/manifests';
import { fileSetOf, withoutQuotes } from './file-manifests';
import { examineAll, planVersions, type ErasurePhase, type Findings, type Stored } from './findings';
import { lineCounts } from './found';
import type { ErasureJob } from './job';
import { lineJudge, linesOwned } from './rejected-lines';

const textOf = async ({ work }: ErasureJob, { key, version }: Stored): Promise<string> =>
  (await work.store.get(key, version))?.body.toString() ?? '';

async function examineRejected(job: ErasureJob, stored: Stored, findings: Findings): Promise<void> {
  const text = await textOf(job, stored);
  if (text === '') return;
  if (stored.key.endsWith('.json')) {
    const report = JSON.parse(text) as RefusalReport;
    // A current one that still quotes a value belongs to no manifest.
    if (withoutQuotes(job, report) !== report && findings.match(stored, { ledgers: 1 }))
      findings.staging.delete([stored.key]);
    return;
  }
  const lines = linesOf(text);
  const set = fileSetOf(job);
  const owner = stored.key.slice(set.prefixes.rejected.length).replace(/-\d+\.jsonl$/, '.json');
  // A noncurrent version may be of another upload, with another header.
  const manifest = stored.isCurrent
    ? await readVersioned<FileManifest>(set.lake, manifestsPrefix(set.prefixes) + owner)
    : undefined;
  const theirs = await linesOwned(lines, lineJudge(job, set, manifest?.value));
  if (theirs.size > 0 && findings.match(stored, lineCounts([...theirs])))
    await findings.staging.put(stored.key, Buffer.from(jsonLines(lines.filter((line) => !theirs.has(line)))));
}

/** Looks at every version of a file set's rejected rows and reports. Those that a manifest names have been rewritten. */
export const searchingRejected: ErasurePhase = {
  name: 'rejections',
  title: 'Searching the rejections',
  plan: (job, after) => planVersions(job, [job.work.store, fileSetOf(job).prefixes.rejected], after),
  run: (job, objects) =>
    examineAll(job, objects, (stored, findings) => examineRejected(job, stored, findings), { inTurn: true }),
};

export const searchingManifests: ErasurePhase = {
  name: 'ledger',
  title: 'Searching the manifests',
  // Only its own protocol may change a current manifest.
  plan: (job, after) =>
    planVersions(
      job,
      [job.work.store, manifestsPrefix(fileSetOf(job).prefixes)],
      after,
      ({ isCurrent }) => job.request.dryRun || !isCurrent,
    ),
  run: (job, manifests) =>
    examineAll(job, manifests, async (stored, findings) => {
      const { landed, refused } = JSON.parse((await textOf(job, stored)) || '{}') as Partial<FileManifest>;
      if ([landed, refused].some((each) => each && withoutQuotes(job, each) !== each))
        findings.match(stored, { ledgers: 1 });
    }),
};
