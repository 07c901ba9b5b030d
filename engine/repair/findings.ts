import { isEnvelope } from '../streams/envelope';
import { covers } from '../core/feeds';
import { listedOf, type Batch, type Listed } from '../streams/kept';
import {
  inputOf,
  lineageOf,
  NO_SIBLINGS,
  siblingsDigest,
  type Rejection,
  type SourceRecord,
  type ValidRow,
} from '../streams/records';
import { digestOf } from '../../model/core/digest';
import { groupBy } from '../../model/core/lists';
import { stillRejected } from './reject-store';
import { isWhole, type PartitionRange } from './time-range';

/** What a rebuild means for one batch's entry in the ledger. */
export interface BatchFindings {
  readonly name: string;
  /** Of the rejections that are open now. Absent where the rebuild is sure to close them all. */
  readonly digest?: string;
  /** Open whatever the table holds. */
  readonly open: readonly Rejection[];
  readonly skipped: readonly Listed[];
  /** Rows that were rejected on their way back in an envelope. Each is settled if its own record gives it again. */
  readonly enveloped: readonly Rejection[];
  /** Rejected by today's code alone. Each opens unless its rows may still be in the table. */
  readonly newly: readonly Rejection[];
}

/** What today's code makes of the records that a rebuild reads. */
interface Today {
  readonly originals: readonly SourceRecord[];
  readonly rows: readonly ValidRow[];
  readonly rejections: readonly Rejection[];
  readonly skipped: Rejection[];
}

const recordOf = ({ id }: ValidRow): string => id.slice(0, id.indexOf('-'));

/**
 * By the id of an open rejection: what stands for it while rows of it, which pass today, belong outside the range.
 * Where the rebuild lands other rows of its record, each waits alone, so that a replay sends none of those again.
 */
function waitingOutside(before: readonly Rejection[], today: Today, range: PartitionRange): Map<string, Rejection[]> {
  if (isWhole(range) || today.rows.length === 0) return new Map();
  const sources = new Set(before.map(({ source }) => source));
  const rows = today.rows.filter((row) => sources.has(recordOf(row)));
  const open = new Map(before.map((rejection) => [rejection.id, rejection]));
  const openFor = ({ id }: { readonly id: string }): Rejection | undefined =>
    open.get(lineageOf(id).find((each) => open.has(each)) ?? '');
  const awaited = (row: ValidRow): Rejection | undefined => (covers(range, row.dt) ? undefined : openFor(row));
  const touched = new Set(rows.filter(({ dt }) => covers(range, dt)).map(recordOf));
  const landed = groupBy(
    rows.filter((row) => !awaited(row)),
    inputOf,
  );
  const digests = new Map([...landed].map(([input, ofInput]) => [input, siblingsDigest(ofInput)]));
  const rejectedStill = groupBy(today.rejections, openFor);

  const waiting = new Map<string, Rejection[]>();
  for (const [rejection, outside] of groupBy(rows, awaited)) {
    if (!rejection) continue;
    const alone = (row: ValidRow): Rejection => ({
      ...rejection,
      id: row.id,
      siblings: digests.get(inputOf(row)) ?? NO_SIBLINGS,
    });
    waiting.set(
      rejection.id,
      touched.has(rejection.source) ? [...outside.map(alone), ...(rejectedStill.get(rejection) ?? [])] : [rejection],
    );
  }
  return waiting;
}

export function findingsOf(
  { name, records }: Batch,
  listed: readonly Listed[],
  today: Today,
  range: PartitionRange,
): BatchFindings {
  const before = listed.filter(({ skipped }) => !skipped);
  const sources = new Set(listed.map(({ source }) => source));
  const listedAmong = (some: readonly SourceRecord[]): SourceRecord[] => some.filter(({ id }) => sources.has(id));
  const judged = new Set(listedAmong(today.originals).map(({ id }) => id));
  const unjudged = today.originals.length < records.length ? listedAmong(records) : [];
  const envelopes = new Set(unjudged.filter(({ id, data }) => !judged.has(id) && isEnvelope(data)).map(({ id }) => id));
  const waiting = waitingOutside(
    before.filter(({ source }) => judged.has(source)),
    today,
    range,
  );
  const isJudged = ({ id, source }: Rejection): boolean => judged.has(source) && !waiting.has(id);
  const open = [
    ...before
      .filter((each) => !isJudged(each) && !envelopes.has(each.source))
      .flatMap((each) => waiting.get(each.id) ?? each),
    ...stillRejected(before.filter(isJudged), today.rejections),
  ];
  const openIds = new Set(open.map(({ id }) => id));
  const newly = today.rejections.filter(({ id }) => !lineageOf(id).some((each) => openIds.has(each)));
  const enveloped = before.filter(({ source }) => envelopes.has(source));
  // A line that is a row today stays listed until the rebuild of its own partition.
  const isPending = new Set(
    (before.length < listed.length ? today.rows : []).flatMap(({ id, dt }) => (covers(range, dt) ? [] : lineageOf(id))),
  );
  const skipped = [
    ...listed.filter((line) => line.skipped && (!judged.has(line.source) || isPending.has(line.id))),
    ...listedOf({ rejections: [], skipped: today.skipped }),
  ];
  const closesAll = listed.length > 0 && open.length + skipped.length + newly.length + enveloped.length === 0;
  return { name, digest: closesAll ? undefined : digestOfRejections(listed), open, skipped, newly, enveloped };
}

export const digestOfRejections = (rejections: readonly Rejection[]): string => digestOf(JSON.stringify(rejections));

/** What today's code rejects that was not open, under the id of its input or record. */
export function unfamiliar(before: readonly Rejection[], today: readonly Rejection[]): Rejection[] {
  if (today.length === 0) return [];
  // By content, because a changed transform can move a landed row to the id of a rejected one.
  const scopeOf = (rejection: Rejection): string => inputOf(rejection) ?? rejection.id;
  const familiar = new Set(before.map((each) => `${scopeOf(each)} ${each.input}`));
  return today
    .map((each) => ({ ...each, id: scopeOf(each) }))
    .filter(({ id, input }) => !familiar.has(`${id} ${input}`));
}
