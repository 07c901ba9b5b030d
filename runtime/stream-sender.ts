import { setTimeout as sleep } from 'node:timers/promises';
import { LakewrightError, messageOf } from '../model/core/errors';
import { sumOf } from '../model/core/lists';
import { count } from '../model/core/text';
import { LIMITS, type Destination } from './stream-destination';
import { packsOf, type Outgoing, type Pack } from './stream-packing';

const BACKOFF_MS = { first: 50, longest: 5000 };
/** A full batch of packed rows would be more than a shard takes in a second, and could time out on a slow line. */
export const PACKED_BATCH_BYTES = 512 * 1024;

export interface SendOptions {
  /** Requests under way at once. @default 8 */
  readonly concurrency?: number;
  /** How long to keep resending a batch of which nothing is accepted. @default 60 */
  readonly patienceSeconds?: number;
  /** Told the positions in the input of records that AWS has just confirmed. @default nobody is told */
  readonly onStored?: (positions: readonly number[]) => void;
  /** Waits between attempts. @default a timer */
  readonly wait?: (milliseconds: number) => Promise<unknown>;
}

/** Some records were not stored. Sending stopped, so later records of the input may not have been tried. */
export class SendError extends LakewrightError {
  override name = 'SendError';

  /** @param stored how many records AWS confirmed. */
  constructor(
    destination: string,
    readonly stored: number,
    cause: unknown,
  ) {
    super(`Sending to ${destination} stopped after ${count(stored, 'record')}: ${messageOf(cause)}`, { cause });
  }
}

type Records = Iterable<Outgoing> | AsyncIterable<Outgoing>;

const recordsIn = (packs: readonly Pack[]): number => sumOf(packs, ({ positions }) => positions.length);

async function* batchesOf(records: Records): AsyncGenerator<Pack[]> {
  let batch: Pack[] = [];
  let bytes = 0;
  for await (const pack of packsOf(records)) {
    const room = pack.positions.length > 1 ? PACKED_BATCH_BYTES : LIMITS.batchBytes;
    if (batch.length === LIMITS.batchRecords || bytes + pack.data.length > room) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(pack);
    bytes += pack.data.length;
  }
  if (batch.length > 0) yield batch;
}

/** Throttling, a server's fault or a broken connection. Waiting cures no other failure. */
function mayPass(error: unknown): boolean {
  const { name, code, $metadata } = error as { name?: string; code?: string; $metadata?: { httpStatusCode?: number } };
  const status = $metadata?.httpStatusCode ?? 0;
  return (
    status >= 500 ||
    status === 429 ||
    /Throttl|ThroughputExceeded|LimitExceeded|ServiceUnavailable/.test(name ?? '') ||
    /TimeoutError|RequestTimeout/.test(String(error)) ||
    /^(ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH)$/.test(code ?? '')
  );
}

async function deliver(destination: Destination, batch: Pack[], options: SendOptions): Promise<void> {
  const { patienceSeconds = 60, onStored, wait = sleep } = options;
  let pending = batch;
  let backoff = BACKOFF_MS.first;
  let stalledMs = 0;
  for (;;) {
    const started = Date.now();
    const failures = await destination.put(pending.map(({ data }) => data)).catch((error: unknown) => {
      if (!mayPass(error)) throw error;
      return pending.map(() => messageOf(error) || String((error as NodeJS.ErrnoException).code));
    });
    const stored = pending.filter((_, index) => failures[index] === undefined);
    pending = pending.filter((_, index) => failures[index] !== undefined);
    if (stored.length > 0) onStored?.(stored.flatMap(({ positions }) => positions));
    if (pending.length === 0) return;

    stalledMs = stored.length > 0 ? 0 : stalledMs + Date.now() - started;
    if (stalledMs >= patienceSeconds * 1000) {
      const refused = `${count(recordsIn(pending), 'record')} could not be stored in ${count(patienceSeconds, 'second')}`;
      throw new LakewrightError(`${refused} (${failures.find(Boolean)}).`);
    }
    // Scattered failures need only a short pause. When most of a batch fails, the stream is over its capacity.
    backoff = stored.length >= pending.length ? BACKOFF_MS.first : Math.min(backoff * 2, BACKOFF_MS.longest);
    const pause = backoff * (0.5 + Math.random() / 2);
    stalledMs += pause;
    await wait(pause);
  }
}

/**
 * Stores every record at least once, in no particular order, and returns how many there were; or throws a SendError.
 * A batch call succeeds even when some of its entries are refused, so those alone are sent again. Counts and
 * positions are those of the input, however it is packed.
 */
export async function sendAll(destination: Destination, records: Records, options: SendOptions = {}): Promise<number> {
  const batches = batchesOf(records);
  const failures: unknown[] = [];
  let stored = 0;
  const onStored = (positions: readonly number[]): void => {
    stored += positions.length;
    options.onStored?.(positions);
  };
  // A worker that fails closes the generator, which stops the others after the batch in their hands.
  const work = async (): Promise<void> => {
    for await (const batch of batches) await deliver(destination, batch, { ...options, onStored });
  };
  await Promise.all(Array.from({ length: options.concurrency ?? 8 }, () => work().catch((e) => failures.push(e))));
  if (failures.length > 0) throw new SendError(destination.name, stored, failures[0]);
  return stored;
}
