import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isWorkbook } from '../../ingest/formats/head';
import { planRead } from '../../ingest/formats/plan';
import { delimitedSplitter, withLineEnd } from '../../ingest/formats/rows';
import type { FileManifest, Upload } from '../../model/files/manifest';
import type { ReadSpec } from '../../model/files/read-results';
import { readHead } from '../../runtime/local-file';
import { withSheet } from '../convert/workbook';
import type { FileSet } from '../landing/file-set';
import type { StoredLine } from '../landing/manifests';
import { specFor } from '../landing/rewritten-uploads';
import { headOf } from '../landing/uploads';
import type { ErasureJob } from './job';
import { judgeOf, type Planned } from './text-cutting';

export type LineJudge = (line: StoredLine) => Promise<boolean>;

function plannedText(head: Buffer, size: number, spec: ReadSpec): Planned | undefined {
  const plan = planRead(head, size, spec);
  return plan.status === 'refused' ? undefined : { plan, spec };
}

/** A workbook's lines are those of its sheet as delimited text. */
async function plannedUpload(
  { uploads }: FileSet,
  key: string,
  upload: Upload,
  spec: ReadSpec,
): Promise<Planned | undefined> {
  const head = await headOf(uploads, key, upload);
  if (!isWorkbook(head, upload.bytes)) return plannedText(head, upload.bytes, spec);
  const folder = await mkdtemp(join(tmpdir(), 'lakewright-'));
  try {
    const path = await uploads.fetch(key, upload, join(folder, 'workbook'));
    const planned = await withSheet({ path, read: spec.read, columns: spec.columns.length }, async (sheet) => {
      const start = await readHead(sheet.path);
      return plannedText(start.head, start.size, { ...spec, read: sheet.read });
    });
    return planned && 'plan' in planned ? planned : undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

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
  const planned = await plannedUpload(set, key, upload, await specFor(set, set.spec, { file, upload }));
  if (planned?.plan.format !== 'delimited') return undefined;
  const { plan, spec } = planned;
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
