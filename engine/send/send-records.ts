import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS, streamDestination } from '../../runtime/stream-destination';
import { startsAsObject, type Outgoing } from '../../runtime/stream-packing';
import { sendAll, SendError } from '../../runtime/stream-sender';
import { rowsByRecord } from '../streams/records';
import type { Validator } from '../streams/validator';
import { LakewrightError } from '../../model/core/errors';
import { sumOf } from '../../model/core/lists';
import { count } from '../../model/core/text';
import type { Stream } from '../../model/streams/stream';
import { Progress } from '../../runtime/progress';
import type { Target } from '../core/target';
import { fileId, NumberedRecord, readRecords } from '../streams/file-records';
import { loadValidator } from '../streams/load-validator';
import { Tally } from '../stream-runs/tally';
import { Checkpoint } from '../core/checkpoint';
import { describeExpired, firstLivePartition } from './expired';
import { Pacer, wavesOf, type Wait } from '../../runtime/pacer';

export interface SendRecordsOptions {
  /** Where the checkpoints go. */
  readonly lake: string;
  readonly dryRun?: boolean;
  readonly allowRejects?: boolean;
  /** Stops the sending once the batches under way are stored. */
  readonly signal?: AbortSignal;
  readonly wait?: Wait;
}

interface CheckedFile {
  readonly path: string;
  readonly id: string;
  /** For each record, the partitions of its rows. Records with the same partitions share one array. */
  readonly partitions: (readonly string[])[];
  /** The positions of records with a rejection. They are never packed, since broken JSON can swallow the next line. */
  readonly rejected: ReadonlySet<number>;
  readonly expiredRows: number;
}

interface Checking {
  readonly stream: Stream;
  readonly validator: Validator;
  readonly tally: Tally;
  readonly shared: Map<string, readonly string[]>;
  readonly progress: Progress;
  readonly signal?: AbortSignal;
}

async function checkFile(
  path: string,
  id: string,
  { stream, validator, tally, shared, progress, signal }: Checking,
): Promise<CheckedFile> {
  const partitions: (readonly string[])[] = [];
  const rejected = new Set<number>();
  const firstLive = firstLivePartition(stream);
  let expiredRows = 0;
  for await (const chunk of readRecords(path, stream)) {
    if (signal?.aborted) throw new LakewrightError('Interrupted before anything was sent.');
    const [first, arrivedAt] = [partitions.length + 1, Date.now()];
    const large = chunk.findIndex(({ data }) => data.length > LIMITS.recordBytes);
    if (large >= 0) {
      throw new LakewrightError(
        `${path} is refused: record ${first + large} is over the limit of ${count(LIMITS.recordBytes, 'byte')}.`,
      );
    }
    const records = chunk.map((record, index) => new NumberedRecord(`${id}.${first + index}`, arrivedAt, record));
    const verdict = await validator.validate(records);
    tally.add(path, verdict);
    for (const { dt } of verdict.rows) if (dt < firstLive) expiredRows++;
    for (const { source } of verdict.rejections) rejected.add(Number(source.slice(id.length + 1)) - 1);
    for (const rows of rowsByRecord(verdict)) {
      const own: string[] = [];
      for (const { dt } of rows) if (!own.includes(dt)) own.push(dt);
      const key = own.sort().join();
      partitions.push(shared.get(key) ?? (shared.set(key, own), own));
    }
    progress.update(`${path}: ${count(partitions.length, 'record')} checked`);
  }
  return { path, id, partitions, rejected, expiredRows };
}

/** Checks every record of the files with today's code, and only then puts them on the deployed stream. */
export async function sendRecords(
  target: Target,
  stream: Stream,
  paths: readonly string[],
  options: SendRecordsOptions,
): Promise<string[]> {
  const [validator, tally, progress] = [loadValidator(stream), new Tally(), new Progress()];
  const shared = new Map<string, readonly string[]>();
  const checking = { stream, validator, tally, shared, progress, signal: options.signal };
  const files: CheckedFile[] = [];
  const notes: string[] = [];
  try {
    for (const path of paths) {
      const id = await fileId(path);
      const twin = files.find((file) => file.id === id);
      if (twin) notes.push(`skipped: ${path} has the same content as ${twin.path}`);
      else files.push(await checkFile(path, id, checking));
    }
    notes.push(...tally.summary(stream.name).notes);
    const expired = sumOf(files, ({ expiredRows }) => expiredRows);
    if (expired > 0) notes.push(describeExpired(stream, count(expired, 'row')));
    if (tally.rejected > 0 && !options.allowRejects) {
      const refusal = `${stream.name}: nothing was sent, because ${count(tally.rejected, 'row')} would be rejected.`;
      const advice =
        'Correct that, or send everything with --allow-rejects: rejected rows are kept and can be replayed.';
      throw new LakewrightError([refusal, ...notes.map((note) => `  ${note}`), advice].join('\n'));
    }

    const total = sumOf(files, ({ partitions }) => partitions.length);
    const waves = wavesOf(shared.values(), (partitions) => partitions);
    const sent = options.dryRun ? total : await sendWaves(target, stream, files, waves, total, progress, options);
    if (sent < total) notes.push(`${count(total - sent, 'record')} had been sent by an earlier, unfinished run`);
    if (options.dryRun && waves.length > 1)
      notes.push(`in ${waves.length} waves, to stay below Firehose's limit of partitions`);
    const outcome = `${count(total, 'record')} ${options.dryRun ? 'would be sent' : 'sent'} to ${target.deployment.names.of(stream)}`;
    return [
      `${stream.name}: ${outcome}, for ${count(tally.landed, 'row')} and ${count(tally.rejected, 'rejection')}`,
      ...notes.map((note) => `  ${note}`),
    ];
  } finally {
    progress.clear();
  }
}

/** A record that is sent twice is two records with two ids, so each confirmation is written down at once. */
async function sendWaves(
  { deployment: { names, environment } }: Target,
  stream: Stream,
  files: readonly CheckedFile[],
  waves: readonly { items: (readonly string[])[] }[],
  total: number,
  progress: Progress,
  { lake, signal, wait }: SendRecordsOptions,
): Promise<number> {
  const destination = streamDestination(stream.source, names.of(stream), { region: environment.region });
  const untilStopped: Wait = (milliseconds) => sleep(milliseconds, undefined, { signal }).catch(() => undefined);
  const pacer = new Pacer(stream, environment, wait ?? untilStopped);
  const unsent = files.map((file) => {
    const checkpoint = new Checkpoint(lake, 'send', names.place, stream.name, file.id);
    const stored = new Uint8Array(file.partitions.length);
    for (const position of checkpoint.read()) stored[position] = 1;
    return { ...file, checkpoint, stored };
  });
  const earlier = unsent.reduce((sum, { stored }) => sum + stored.reduce((ones, flag) => ones + flag, 0), 0);
  let sent = 0;
  const unfinished = (cause: string): LakewrightError =>
    new LakewrightError(
      `${cause} ${count(total - earlier - sent, 'record')} of ${total} not sent: run the same command again to send just those.`,
    );

  for (const wave of waves.map(({ items }) => new Set(items))) {
    for (const { path, partitions, rejected, checkpoint, stored } of unsent) {
      const isDue = (position: number): boolean => !stored[position] && wave.has(partitions[position] as string[]);
      const due = new Set(partitions.filter((_, position) => isDue(position)));
      if (due.size === 0 || signal?.aborted) continue;
      await pacer.admit(new Set([...due].flat()));

      const positions: number[] = [];
      const records = async function* (): AsyncIterable<Outgoing> {
        let position = 0;
        for await (const chunk of readRecords(path, stream)) {
          for (const { data } of chunk) {
            if (signal?.aborted) return;
            const at = position++;
            if (!isDue(at)) continue;
            positions.push(at);
            const isPackable = stream.pack && startsAsObject(data) && !rejected.has(at);
            yield isPackable ? { json: data, partition: String(partitions[at]) } : data;
          }
        }
        if (position !== partitions.length) throw new LakewrightError(`${path} changed while it was being sent.`);
      };
      const onStored = (indexes: readonly number[]): void => {
        checkpoint.add(indexes.map((index) => positions[index] as number));
        sent += indexes.length;
        progress.update(`${stream.name}: ${count(earlier + sent, 'record')} of ${total} sent`);
      };
      await sendAll(destination, records(), { onStored, wait }).catch((error: unknown) => {
        throw error instanceof SendError ? unfinished(error.message.replace(/\.?$/, '.')) : error;
      });
    }
  }
  if (earlier + sent < total) throw unfinished('Interrupted.');
  for (const { checkpoint } of unsent) checkpoint.finish();
  return sent;
}
