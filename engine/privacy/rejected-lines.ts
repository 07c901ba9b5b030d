import { planRead } from '../../ingest/formats/plan';
import { delimitedSplitter, withLineEnd } from '../../ingest/formats/rows';
import type { FileManifest } from '../../model/files/manifest';
import type { FileSet } from '../landing/file-set';
import type { StoredLine } from '../landing/manifests';
import { specFor } from '../landing/rewritten-uploads';
import { headOf } from '../landing/uploads';
import type { ErasureJob } from './job';
import { judgeOf } from './text-cutting';

export type LineJudge = (line: StoredLine) => Promise<boolean>;

/** A line of delimited text shows which of its fields is the id only while its upload has the header. */
async function byHeader(
  job: ErasureJob,
  set: FileSet,
  manifest?: FileManifest,
): Promise<((text: string) => boolean | undefined) | undefined> {
  if (!manifest?.landed) return undefined;
  const [{ file }, { upload }] = [manifest, manifest.landed];
  const key = set.prefixes.uploads + file;
  if (!(await set.uploads.versions(key)).some(({ version }) => version === upload.version)) return undefined;
  const spec = await specFor(set, set.spec, { file, upload });
  const plan = planRead(await headOf(set.uploads, key, upload), upload.bytes, spec);
  if (plan.status === 'refused' || plan.format !== 'delimited') return undefined;
  const [judge, split] = [judgeOf(job, { plan, spec }), delimitedSplitter(plan.dialect.delimiter, plan.dialect)];
  return (text) => {
    const row = split(withLineEnd(text), 0);
    return row && judge(row);
  };
}

/** Judges a file's rejected and skipped lines as its upload's own are judged: by their id, and without one by their bytes. */
export function lineJudge(job: ErasureJob, set: FileSet, manifest?: FileManifest): LineJudge {
  let header: ReturnType<typeof byHeader> | undefined;
  return async ({ row = '', skipped }) =>
    (skipped ? undefined : (await (header ??= byHeader(job, set, manifest)))?.(row)) ?? job.ownsText(row);
}

export async function linesOwned(lines: readonly StoredLine[], judge: LineJudge): Promise<Set<StoredLine>> {
  const theirs = new Set<StoredLine>();
  for (const line of lines) if (await judge(line)) theirs.add(line);
  return theirs;
}
