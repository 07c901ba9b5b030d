import { setImmediate as nextTurn } from 'node:timers/promises';
import { digestOf } from '../../model/core/digest';
import { sumOf } from '../../model/core/lists';
import type { MetricName } from '../../model/core/metrics';
import { ROWLESS } from '../core/feeds';
import {
  batchesOf,
  listedOf,
  NEWLINE,
  PackedRecord,
  rejectionsOf,
  type Batch,
  type KeptRecords,
  type Listed,
} from './kept';
import { rowsByRecord, type SourceRecord } from './records';
import { Reply, type Answer } from './reply';
import { SourceKeeper } from './source-keeper';
import { countUndeclared, type Validator } from './validator';

export interface FirehoseRecord {
  readonly recordId: string;
  readonly approximateArrivalTimestamp: number;
  /** Base64. */
  readonly data: string;
  readonly kinesisRecordMetadata?: {
    readonly shardId: string;
    readonly sequenceNumber: string;
    readonly subsequenceNumber?: number | string;
  };
}

export interface FirehoseEvent {
  readonly records: readonly FirehoseRecord[];
}

export interface Surroundings {
  readonly validator: Validator;
  readonly kept: Pick<KeptRecords, 'putSources' | 'putFeeds' | 'putRejections'>;
  /** Puts records on the stream, or throws. */
  putBack(envelopes: readonly Buffer[]): Promise<unknown>;
  report(counts: Record<MetricName, number>, details: object): void;
}

// Records are validated a slice at a time, so that a batch of gzip never sits in memory expanded.
const SLICE_BYTES = 2 ** 16;
const MOST_WAITING_CHARACTERS = 2 ** 24;

function idOf({ recordId, approximateArrivalTimestamp, kinesisRecordMetadata: kinesis }: FirehoseRecord): string {
  // Firehose may read a Kinesis record twice, and promises no equal recordId then.
  const identity = kinesis?.sequenceNumber
    ? `${kinesis.shardId} ${kinesis.sequenceNumber} ${kinesis.subsequenceNumber || 0}`
    : `${recordId} ${approximateArrivalTimestamp}`;
  return digestOf(identity, 24);
}

function sourceRecords({ records }: FirehoseEvent): PackedRecord[] {
  const bytes = Buffer.allocUnsafe(Math.ceil(sumOf(records, ({ data }) => data.length) * 0.75) + records.length);
  let next = 0;
  return records.map((record) => {
    const start = next;
    const end = start + bytes.write(record.data, start, 'base64');
    bytes[end] = NEWLINE;
    next = end + 1;
    return new PackedRecord(idOf(record), Math.floor(record.approximateArrivalTimestamp), bytes, start, end);
  });
}

function* slicesOf(records: readonly PackedRecord[]): Iterable<readonly SourceRecord[]> {
  for (let [start, end, bytes] = [0, 0, 0]; end < records.length;) {
    const reached = (records[end++] as PackedRecord).end;
    if (reached - bytes < SLICE_BYTES && end < records.length) continue;
    yield records.slice(start, end);
    [start, bytes] = [end, reached];
  }
}

async function keepRejections(kept: Surroundings['kept'], batch: Batch, all: readonly Listed[]): Promise<void> {
  const rejections = rejectionsOf(batch, all);
  if (rejections.length > 0) await kept.putRejections(batch.name, rejections);
}

/**
 * Answers only once every source record and rejection is stored and every other row is back on the stream.
 * Otherwise it throws, and Firehose sends the batch again: ids and keys come out the same.
 */
export async function answerFirehose(event: FirehoseEvent, around: Surroundings): Promise<{ records: Answer[] }> {
  const records = sourceRecords(event);
  const batches = batchesOf(records);
  const slices = [...slicesOf(records)];
  const sources = new SourceKeeper(around, batches, slices, (await around.validator.erasedPeople?.()) !== undefined);

  const reply = new Reply(event.records.map(({ recordId }) => recordId));
  const putBack = async (): Promise<void> => {
    await sources.stored();
    if (reply.waitingCharacters > 0) await around.putBack(reply.takeEnvelopes());
  };
  const listed: Listed[] = [];
  const undeclared = new Map<string, number>();
  const partitions = new Set<string>();
  let latest = '';
  let [rejected, dropped] = [0, 0];
  for (const slice of slices) {
    const verdict = await around.validator.validate(slice);
    sources.note(slice, verdict);
    for (const rows of rowsByRecord(verdict)) reply.answerNext(rows);
    for (const { dt } of verdict.rows) if (dt !== latest) partitions.add((latest = dt));
    // The index is how the next expiry finds their records.
    for (const { dt } of verdict.expired ?? []) partitions.add(dt);
    for (const line of listedOf(verdict)) listed.push(line);
    rejected += verdict.rejections.length;
    verdict.undeclared.forEach((times, key) => countUndeclared(undeclared, key, times));
    dropped += verdict.dropped;
    if (reply.waitingCharacters > MOST_WAITING_CHARACTERS) await putBack();
    // The upload makes headway only when the event loop turns.
    if (sources.isBusy) await nextTurn();
  }
  if (listed.length + dropped > 0) partitions.add(ROWLESS);
  await sources.stored();
  await Promise.all([
    putBack(),
    ...batches.map((batch) => keepRejections(around.kept, batch, listed)),
    ...batches.map(({ name }) => around.kept.putFeeds(name, partitions)),
  ]);

  const UndeclaredKeys = [...undeclared.values()].reduce((sum, times) => sum + times, 0);
  around.report(
    { LandedRows: reply.landed, RejectedRows: rejected, DroppedRows: dropped, UndeclaredKeys },
    {
      batches: batches.map(({ name }) => name),
      undeclaredKeys: [...undeclared.keys()].map((key) => key.slice(0, 200)),
    },
  );
  return { records: reply.answers() };
}
