import { concurrently } from '../../runtime/concurrently';
import { sumOf } from '../../model/core/lists';
import { count, shownTime } from '../../model/core/text';
import type { Dataset } from '../../model/platform/platform';
import type { Stream } from '../../model/streams/stream';
import type { JobSpec } from '../../model/tables/spec';
import { describeOutcome } from '../../engine/tables/describe';
import { resultsOf } from '../../engine/tables/refresh';
import type { Target } from '../../engine/core/target';
import { lastInStream, newestUpload } from '../../engine/freshness/last-landed';
import { resultOf, type Result } from '../../engine/query/result';
import { unfinishedWork } from '../../engine/repair/dataset-lease';
import { fileStates, type FileDataset } from '../../engine/repair/file-states';
import { streamRejects, summarize } from '../../engine/repair/rejections';

/** Each is one request, and a stream that has rejected rows for weeks has tens of thousands. */
const NEWEST_BATCHES = 2000;
const AGE_UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;

function ageOf(time: number, now: number): string {
  const seconds = Math.max(0, (now - time) / 1000);
  const [unit, length] = AGE_UNITS.find(([, each]) => seconds >= each) ?? AGE_UNITS[3];
  return count(Math.floor(seconds / length), unit);
}

interface Findings {
  readonly landedAt: number;
  readonly rejected: number;
  readonly files?: string;
}

async function streamStatus(target: Target, stream: Stream, now: number): Promise<Findings> {
  const [landedAt, { rows }] = await Promise.all([
    lastInStream(target, stream, now),
    summarize(streamRejects(target, stream, {}, NEWEST_BATCHES)),
  ]);
  return { landedAt, rejected: rows };
}

async function filesStatus(target: Target, dataset: FileDataset): Promise<Findings> {
  const states = new Map<string, number>();
  const files = await fileStates(target, dataset);
  for (const { state } of files) states.set(state, (states.get(state) ?? 0) + 1);
  const manifests = files.flatMap(({ manifest }) => manifest ?? []);
  return {
    landedAt: newestUpload(manifests, target.deployment.layout.table(dataset)),
    rejected: sumOf(manifests, ({ landed }) => landed?.rejectedRows ?? 0),
    files:
      [...states]
        .sort()
        .map(([state, number]) => `${number} ${state}`)
        .join(', ') || 'none',
  };
}

function findingsOn(target: Target, dataset: Dataset, now: number): Promise<Findings> {
  switch (dataset.kind) {
    case 'stream':
      return streamStatus(target, dataset, now);
    case 'files':
    case 'folder':
      return filesStatus(target, dataset);
  }
}

/** A row for each dataset, and for each of `jobs`: derived tables, keyed tables and checks. */
export async function datasetStatus(
  target: Target,
  datasets: readonly Dataset[],
  now = Date.now(),
  jobs: readonly JobSpec[] = [],
): Promise<Result> {
  const freshnessOf = (time = 0): object => (time > 0 ? { last_landed: shownTime(time), age: ageOf(time, now) } : {});
  const rows = await concurrently(datasets, async (dataset) => {
    const { landedAt, rejected, files = '' } = await findingsOn(target, dataset, now);
    const unfinished = await unfinishedWork(target.store('lake'), target.deployment.layout.state(dataset));
    const { name, kind } = dataset;
    return { dataset: name, kind, ...freshnessOf(landedAt), rejected_rows: rejected, files, unfinished };
  });
  const jobRows = (await resultsOf(target, jobs)).map((result) => ({
    dataset: result.job.name,
    kind: result.job.kind,
    ...freshnessOf(result.state?.refreshedAt),
    last_run: describeOutcome(result),
  }));
  const columns = ['dataset', 'kind', 'last_landed', 'age', 'rejected_rows', 'files', 'unfinished'];
  return resultOf<string>(jobs.length > 0 ? [...columns, 'last_run'] : columns, [...rows, ...jobRows]);
}

/** A row for each file. */
export async function fileStatus(target: Target, dataset: FileDataset): Promise<Result> {
  const rows = (await fileStates(target, dataset)).map(
    ({ file, state, uploadedAt, manifest, earlier, reason = '' }) => {
      const landed = earlier ? undefined : manifest?.landed;
      return {
        file,
        state,
        uploaded: shownTime(uploadedAt),
        rows: landed?.rows ?? 0,
        rejected_rows: landed?.rejectedRows ?? 0,
        reason,
      };
    },
  );
  return resultOf(['file', 'state', 'uploaded', 'rows', 'rejected_rows', 'reason'], rows);
}
