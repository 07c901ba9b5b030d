import { concurrently } from '../../runtime/concurrently';
import { listAll, type ObjectInfo, type ObjectStore } from '../../runtime/object-store';
import { isEnvelope } from '../streams/envelope';
import { batchesOf, KeptRecords, type ArrivalRange, type Batch, type Listed } from '../streams/kept';
import { lineageOf, type Rejection, type SourceRecord } from '../streams/records';
import { digestOf } from '../../model/core/digest';
import type { RepairSettings } from '../../model/repair/settings';
import { failedRecordsIn, RECOVERED, type FailedRecord } from './firehose-errors';
import { inOrder } from '../../runtime/in-order';
import type { Writer } from './work-area';

/** The rejections of one batch that no replay or rebuild has settled. */
export interface OpenBatch {
  readonly name: string;
  /** With the batch's skipped lines, which are marked. */
  readonly open: readonly Listed[];
}

/** An object of Firehose's error output. */
export interface ErrorListing {
  /** Below the stream's error prefix. */
  readonly name: string;
  readonly modified: number;
  readonly bytes: number;
}

export const ledgerPrefix = (state: string): string => `${state}open-rejections/`;

export type RecoveredBatch = OpenBatch & Batch;

/** What is left of `open` once today's code has judged the same records: the rest has landed, or was dropped. */
export function stillRejected(open: readonly Rejection[], today: readonly Rejection[]): Rejection[] {
  if (today.length === 0) return [];
  const openIds = new Set(open.map(({ id }) => id));
  const reasons = new Map(today.map(({ id, reason }) => [id, reason]));
  const atOrBelow = today.filter(({ id }) => lineageOf(id).some((each) => openIds.has(each)));
  // A row whose whole input now fails stays open alone, because the input's other rows have landed.
  const fromAbove = open.flatMap((rejection) => {
    const above = lineageOf(rejection.id).find((id) => reasons.has(id) && !openIds.has(id));
    return above === undefined ? [] : { ...rejection, reason: reasons.get(above) as string };
  });
  return [...atOrBelow, ...fromAbove];
}

/**
 * Everything of a stream that has not landed. The validator's rejections and Firehose's error output never change:
 * a ledger says which of a batch's rejections are still open, and which error objects it has taken over.
 */
export class RejectStore {
  readonly kept: KeptRecords;
  private readonly ledger: KeptRecords;
  private readonly errors: string;
  private readonly recovered: string;

  /** @param writer takes the writes instead of the store, where they are staged. */
  constructor(
    private readonly store: ObjectStore,
    settings: RepairSettings,
    writer?: Writer,
  ) {
    this.kept = new KeptRecords(store, settings, writer);
    this.ledger = new KeptRecords(store, { ...settings, rejected: ledgerPrefix(settings.state) }, writer);
    this.errors = settings.errors;
    this.recovered = `${settings.state}recovered-errors/`;
  }

  /** The batches that have ever had a rejection, oldest first. */
  async *batches(range: ArrivalRange, after?: string): AsyncIterable<string> {
    const others = this.ledger.batches('rejected', range, after)[Symbol.asyncIterator]();
    let other = await others.next();
    for await (const { name } of this.kept.batches('rejected', range, after)) {
      for (; !other.done && other.value.name <= name; other = await others.next()) {
        if (other.value.name < name) yield other.value.name;
      }
      yield name;
    }
    for (; !other.done; other = await others.next()) yield other.value.name;
  }

  async openIn(batch: string): Promise<Listed[]> {
    return (await this.ledger.rejections(batch)) ?? (await this.kept.rejections(batch)) ?? [];
  }

  /** Oldest first. A batch's rejections may lie on either side of the range. */
  async *openBatches(range: ArrivalRange, newest = Infinity): AsyncIterable<OpenBatch> {
    const names: string[] = [];
    for await (const name of this.batches(range)) names.push(name);
    yield* inOrder(names.slice(-newest), async (name) => ({ name, open: await this.openIn(name) }));
  }

  record({ name, open }: OpenBatch): Promise<void> {
    return this.ledger.putRejections(name, open);
  }

  /** Takes out a batch's rejections of any other record than these. Gives whether there were some. */
  async keepOnly(batch: string, records: ReadonlySet<string>, dryRun = false): Promise<boolean> {
    let isChanged = false;
    for (const list of [this.kept, this.ledger]) {
      const all = (await list.rejections(batch)) ?? [];
      const left = all.filter(({ source }) => records.has(source));
      if (left.length === all.length) continue;
      if (!dryRun) await list.putRejections(batch, left);
      isChanged = true;
    }
    return isChanged;
  }

  /** The key that says that the ledger has taken over an object of Firehose's error output. */
  recoveredKey(errorKey: string): string {
    return this.recovered + errorKey.slice(this.errors.length);
  }

  ledgerKey(batch: string): string {
    return this.ledger.key('rejected', batch);
  }

  /** The objects of Firehose's error output that the ledger has not taken over. */
  async errorObjects(range: ArrivalRange): Promise<ErrorListing[]> {
    const [objects, marks] = await Promise.all([listAll(this.store, this.errors), listAll(this.store, this.recovered)]);
    const done = new Set(marks.map(({ key }) => this.errors + key.slice(this.recovered.length)));
    // S3 gives times in whole seconds.
    const isNew = ({ key, modified }: ObjectInfo): boolean => !done.has(key) && +modified + 1000 > (range.from ?? 0);
    return objects
      .filter(isNew)
      .map(({ key, modified, size }) => ({ name: key.slice(this.errors.length), modified: +modified, bytes: size }));
  }

  async failuresIn({ name, modified }: ErrorListing): Promise<FailedRecord[]> {
    const body = (await this.store.get(this.errors + name))?.body ?? Buffer.alloc(0);
    return failedRecordsIn({ name, body, modified: new Date(modified) });
  }

  /** Firehose's failures as batches of sources with open rejections, so that repairs treat all alike. */
  async asBatches({ name }: ErrorListing, failed: readonly FailedRecord[]): Promise<RecoveredBatch[]> {
    return batchesOfFailures(name, await this.withKeptIds(failed));
  }

  async keep(batches: readonly RecoveredBatch[]): Promise<void> {
    await concurrently(batches, (batch) => this.kept.putSources(batch).then(() => this.record(batch)));
  }

  /** Call it once the object's batches are kept. */
  async markRecovered({ name }: ErrorListing, batches: readonly string[]): Promise<void> {
    await this.store.put(this.recovered + name, JSON.stringify({ version: 1, batches }));
  }

  /**
   * The error output names no record id. Where the validator kept a record before it failed, some of the rows may have
   * landed, so the record must keep its id. Equal records of one millisecond cannot be told apart: all are taken.
   */
  private async withKeptIds(failed: readonly FailedRecord[]): Promise<FailedRecord[]> {
    const identity = ({ arrivedAt, data }: SourceRecord): string => `${arrivedAt} ${digestOf(data)}`;
    const raw = failed.map(({ record }) => record).filter(({ data }) => !isEnvelope(data));
    const twins = new Map(raw.map((record) => [identity(record), new Set<string>()]));
    const times = raw.map(({ arrivedAt }) => arrivedAt).sort((a, b) => a - b);
    const names: string[] = [];
    const range = { from: times[0], to: (times.at(-1) ?? 0) + 1 };
    if (raw.length > 0) for await (const { name } of this.kept.batches('sources', range)) names.push(name);
    const arrivals = new Set(times);
    for await (const records of inOrder(names, (name) => this.kept.sources(name))) {
      for (const record of records) {
        if (arrivals.has(record.arrivedAt) && !record.id.startsWith(RECOVERED))
          twins.get(identity(record))?.add(record.id);
      }
    }

    const occurrences = new Map<string, number>();
    return failed.flatMap(({ record, rejections }) => {
      const key = identity(record);
      const [ids, earlier] = [[...(twins.get(key) ?? [])], occurrences.get(key) ?? 0];
      occurrences.set(key, earlier + 1);
      if (earlier >= ids.length) return { record, rejections };
      return (earlier === 0 ? ids : []).map((id) => ({
        record: { ...record, id },
        rejections: rejections.map((rejection) => ({ ...rejection, id, source: id })),
      }));
    });
  }
}

function batchesOfFailures(object: string, failed: readonly FailedRecord[]): RecoveredBatch[] {
  const rejections = new Map(failed.map((each) => [each.record, each.rejections]));
  return batchesOf([...rejections.keys()]).map(({ name, records }) => ({
    // The validator may have kept the very same records, and that batch has its own entry in the ledger.
    name: name + digestOf(object, 8),
    records,
    open: records.flatMap((record) => rejections.get(record) ?? []),
  }));
}
