import { linesOf, listManifests, type StoredLine } from '../landing/manifests';
import type { ArrivalRange, Listed } from '../streams/kept';
import { prefixesOf } from '../../model/files/file-keys';
import { shownFault } from '../../model/files/hidden-values';
import { uploadsOf } from '../../model/files/manifest';
import { describeFault } from '../../model/files/read-results';
import type { Dataset } from '../../model/platform/platform';
import type { Stream } from '../../model/streams/stream';
import type { Target } from '../core/target';
import { repairSettings } from '../../model/repair/settings';
import { inOrder } from '../../runtime/in-order';
import { RejectStore } from './reject-store';
import { within } from './time-range';

/** Something that is not in the table, and why. */
export interface Reject extends Pick<Listed, 'arrivedAt' | 'reason' | 'input' | 'skipped'> {
  /** A row's, input's or record's id, or a file's name. */
  readonly id: string;
  /** Whether a whole file is refused for it. */
  readonly refusal?: boolean;
}

export interface Rejections {
  readonly rows: number;
  /** Refused files. */
  readonly files: number;
  /** Title, note and totals lines. They are not among the rows or the reasons. */
  readonly skipped: number;
  /** An example of each kind of reason, the commonest first. */
  readonly reasons: readonly { readonly reason: string; readonly count: number }[];
}

/** @param newest reads only so many of the validator's batches. */
export async function* streamRejects(
  target: Target,
  stream: Stream,
  range: ArrivalRange,
  newest?: number,
): AsyncIterable<Reject[]> {
  const store = new RejectStore(target.store('lake'), repairSettings(target.deployment, stream));
  // A batch that Firehose sent twice may have been kept twice.
  const seen = new Set<string>();
  const isListed = ({ id, arrivedAt }: Listed): boolean => within(arrivedAt, range) && seen.size < seen.add(id).size;
  for await (const { open } of store.openBatches(range, newest)) yield open.filter(isListed);
  for await (const failed of inOrder(await store.errorObjects(range), (object) => store.failuresIn(object)))
    yield failed.flatMap((each) => each.rejections).filter(isListed);
}

async function* fileRejects(target: Target, dataset: Dataset, range: ArrivalRange): AsyncIterable<Reject[]> {
  const lake = target.store('lake');
  for (const manifest of await listManifests(lake, prefixesOf(target.deployment.layout, dataset))) {
    const { file, landed, refused } = manifest;
    const reject = (uploadedAt: string, fault: StoredLine): Reject => ({
      id: fault.file ?? file,
      arrivedAt: Date.parse(uploadedAt),
      reason: describeFault(dataset.kind === 'files' ? shownFault(dataset, fault) : fault),
      input: fault.row ?? '',
      ...(fault.skipped && { skipped: true }),
    });
    if (refused && within(Date.parse(refused.upload.uploadedAt), range)) {
      yield refused.faults.map((fault) => ({ ...reject(refused.upload.uploadedAt, fault), refusal: true }));
    }
    const uploads = uploadsOf(manifest).filter(({ upload }) => within(Date.parse(upload.uploadedAt), range));
    if (!landed || uploads.length === 0) continue;
    const times = new Map(uploads.map((each) => [each.file, each.upload.uploadedAt]));
    for (const { key } of landed.rejectedParts) {
      yield linesOf((await lake.get(key))?.body.toString() ?? '').flatMap((line) => {
        const uploadedAt = times.get(line.file ?? file);
        return uploadedAt ? reject(uploadedAt, line) : [];
      });
    }
  }
}

/** What is rejected or skipped now, a batch or a file at a time. What a replay or rebuild has settled is left out. */
export function rejectsOf(target: Target, dataset: Dataset, range: ArrivalRange = {}): AsyncIterable<Reject[]> {
  switch (dataset.kind) {
    case 'stream':
      return streamRejects(target, dataset, range);
    case 'files':
    case 'folder':
      return fileRejects(target, dataset, range);
  }
}

const MOST_KINDS = 100;

/** Reasons that differ only in the values and places that they quote are of one kind. */
export const kindOf = (reason: string): string =>
  reason.replace(/"(?:[^"\\]|\\.)*"|\d+/g, '').replace(/ is .*?\. /, ' ');

export async function summarize(batches: AsyncIterable<readonly Reject[]>): Promise<Rejections> {
  const kinds = new Map<string, { reason: string; count: number }>();
  const files = new Set<string>();
  let [rows, skipped] = [0, 0];
  for await (const batch of batches) {
    skipped += batch.filter((line) => line.skipped).length;
    for (const { id, reason, refusal } of batch.filter((line) => !line.skipped)) {
      if (refusal) files.add(id);
      else rows++;
      const kind = kindOf(reason);
      const example = kinds.has(kind) || kinds.size < MOST_KINDS ? kind : 'Other reasons.';
      const tally = kinds.get(example) ?? { reason: example === kind ? reason : example, count: 0 };
      tally.count++;
      kinds.set(example, tally);
    }
  }
  return { rows, files: files.size, skipped, reasons: [...kinds.values()].sort((a, b) => b.count - a.count) };
}

export function rejectionsOf(target: Target, dataset: Dataset): Promise<Rejections> {
  return summarize(rejectsOf(target, dataset));
}
