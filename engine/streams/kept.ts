import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import { digestOf } from '../../model/core/digest';
import { LakewrightError } from '../../model/core/errors';
import { groupBy } from '../../model/core/lists';
import type { Partitioning } from '../../model/core/partitioning';
import { DAY_MS } from '../../model/core/time';
import type { KeptPrefixes } from '../../model/streams/validator-settings';
import type { ObjectStore } from '../../runtime/object-store';
import { feedsReader, feedsSuffix, type Feeds } from '../core/feeds';
import { jsonText, type Rejection, type SourceRecord, type Verdict } from './records';

const FORMAT_VERSION = 1;
export const NEWLINE = 0x0a;
const LINE_BREAK = Buffer.of(NEWLINE);
const OPEN_OBJECT = 0x7b;
const EXTENSIONS = { sources: '.records.gz', rejected: '.jsonl.gz' };
const BATCH_NAME = /^(\d{4}-\d\d-\d\d)\/([\d.]{10})-([\d.]{10})-[0-9a-f]+(?=\.)/;

type Shelf = keyof KeptPrefixes;

export interface KeptSettings extends KeptPrefixes {
  readonly partition: Partitioning;
}

/** A batch as a listing shows it. */
export interface ListedBatch {
  readonly name: string;
  /** Compressed. */
  readonly bytes: number;
  /** For sources. Undefined where no index entry was written. */
  readonly feeds?: Feeds;
}

/** Records that arrived on one UTC day and were validated together. */
export interface Batch {
  /** `<day>/<first arrival>-<last arrival>-<hash of the ids>`: it sorts by arrival, and a retry gives the same. */
  readonly name: string;
  readonly records: readonly SourceRecord[];
}

/** Arrival times in epoch milliseconds: `from` is included and `to` is not. */
export interface ArrivalRange {
  readonly from?: number;
  readonly to?: number;
}

interface SourcesIndex {
  /** Epoch milliseconds, from which `arrivals` count. */
  readonly start: number;
  readonly ids: readonly string[];
  readonly arrivals: readonly number[];
  readonly lengths: readonly number[];
}

/** A line that has not landed: rejected, or skipped as a title, a note or totals. */
export interface Listed extends Rejection {
  readonly skipped?: true;
}

/** What a batch keeps of a verdict, beside its sources. */
export const listedOf = ({ rejections, skipped }: Pick<Verdict, 'rejections' | 'skipped'>): readonly Listed[] =>
  skipped.length === 0 ? rejections : [...rejections, ...skipped.map((line) => ({ ...line, skipped: true as const }))];

/**
 * A place in a batch's bytes, where a line break follows each record. A Buffer for each would outlive most collections,
 * and be copied by each.
 */
export class PackedRecord implements SourceRecord {
  constructor(
    readonly id: string,
    readonly arrivedAt: number,
    private readonly bytes: Buffer,
    private readonly start: number,
    readonly end: number,
  ) {}

  /** The bytes of these records with their line breaks. Those that lie one after another are one piece. */
  static linesOf(records: readonly SourceRecord[]): Buffer[] {
    const pieces: Buffer[] = [];
    for (let at = 0; at < records.length; at++) {
      const first = records[at]!;
      if (!(first instanceof PackedRecord)) {
        pieces.push(first.data, LINE_BREAK);
        continue;
      }
      let last = first;
      for (let next; (next = records[at + 1]) instanceof PackedRecord && next.follows(last); at++) last = next;
      pieces.push(first.bytes.subarray(first.start, last.end + 1));
    }
    return pieces;
  }

  /** The same in one piece, if the records lie one after another and each starts like a JSON object. */
  static objectLines(records: readonly SourceRecord[]): Buffer | undefined {
    const areObjects = records.every((record) => record instanceof PackedRecord && record.isPlain);
    const pieces = areObjects ? PackedRecord.linesOf(records) : [];
    return pieces.length === 1 ? pieces[0] : undefined;
  }

  private follows({ bytes, end }: PackedRecord): boolean {
    return this.bytes === bytes && this.start === end + 1;
  }

  get length(): number {
    return this.end - this.start;
  }

  get data(): Buffer {
    return this.bytes.subarray(this.start, this.end);
  }

  get json(): string | undefined {
    return jsonText(this.bytes, this.start, this.end);
  }

  /** A quick test, which every envelope fails. */
  get isPlain(): boolean {
    return this.bytes[this.start] === OPEN_OBJECT;
  }
}

const dayNumber = ({ arrivedAt }: { arrivedAt: number }): number => Math.floor(arrivedAt / DAY_MS);
const clockOf = (time: number): string => new Date(time).toISOString().slice(11, 23).replaceAll(':', '');
const timeOf = (day: string, clock: string): number => Date.parse(`${day}T${clock.replace(/(..)(..)/, '$1:$2:')}Z`);

/** The name of the batch that a key belongs to, once the shelf's prefix is taken off. */
export const batchIn = (key: string): string | undefined => BATCH_NAME.exec(key)?.[0];

/** When the first and the last record of a batch arrived. */
export function arrivalOf(batch: string): { first: number; last: number } {
  const [, day = '', first = '', last = ''] = BATCH_NAME.exec(`${batch}.`) ?? [];
  return { first: timeOf(day, first), last: timeOf(day, last) };
}

/** @param identity tells its records from those of any other batch. */
export function batchName(first: number, last: number, identity: string): string {
  return `${new Date(first).toISOString().slice(0, 10)}/${clockOf(first)}-${clockOf(last)}-${digestOf(identity, 24)}`;
}

export function batchesOf(records: readonly SourceRecord[]): Batch[] {
  return [...groupBy(records, dayNumber).values()].map((ofDay) => {
    const first = ofDay.reduce((time, { arrivedAt }) => Math.min(time, arrivedAt), Infinity);
    const last = ofDay.reduce((time, { arrivedAt }) => Math.max(time, arrivedAt), 0);
    return { name: batchName(first, last, ofDay.map(({ id }) => id).join()), records: ofDay };
  });
}

export function rejectionsOf({ records: [first] }: Batch, rejections: readonly Listed[]): Listed[] {
  return rejections.filter((rejection) => first && dayNumber(rejection) === dayNumber(first));
}

/** A stream's source records and rejections. A batch has the same name on both shelves. */
export class KeptRecords {
  /** @param writer takes the writes instead of the store, where they are staged. */
  constructor(
    private readonly store: ObjectStore,
    private readonly settings: KeptSettings,
    private readonly writer: { put(key: string, body: Uint8Array | string): Promise<unknown> } = store,
  ) {}

  key(shelf: Shelf, batch: string): string {
    return `${this.settings[shelf]}${batch}${EXTENSIONS[shelf]}`;
  }

  /** @param isWanted holds the write back, and can call it off. The records are compressed meanwhile. */
  async putSources({ name, records }: Batch, isWanted?: Promise<boolean>): Promise<void> {
    const start = records[0]?.arrivedAt ?? 0;
    const lengths = records.map((record) => (record instanceof PackedRecord ? record.length : record.data.length));
    const lines = PackedRecord.linesOf(records);
    const [ids, arrivals] = [records.map(({ id }) => id), records.map(({ arrivedAt }) => arrivedAt - start)];
    return this.putPacked(
      name,
      JSON.stringify({ start, ids, arrivals, lengths } satisfies SourcesIndex),
      lines,
      isWanted,
    );
  }

  /**
   * Stores one line of JSON that indexes the records, then each record's bytes and a line break, so `zgrep` reads it.
   * @param index a `SourcesIndex`.
   */
  async putPacked(batch: string, index: string, lines: readonly Buffer[], isWanted?: Promise<boolean>): Promise<void> {
    const head = Buffer.from(`{"version":${FORMAT_VERSION},${index.slice(1)}\n`);
    await this.put('sources', batch, Buffer.concat([head, ...lines]), isWanted);
  }

  /** Notes that a batch feeds these partitions. Where rows are filed by arrival, the batch's name says so already. */
  async putFeeds(batch: string, partitions: Iterable<string>): Promise<void> {
    const { sources, partition } = this.settings;
    if (partition.by === undefined) return;
    await this.writer.put(sources + batch + feedsSuffix(partition, partitions), `{"version":${FORMAT_VERSION}}`);
  }

  async feeds(batch: string): Promise<Feeds | undefined> {
    for await (const { feeds } of this.listed('sources', `${this.settings.sources}${batch}.`)) return feeds;
    return undefined;
  }

  async putRejections(batch: string, rejections: readonly Listed[]): Promise<void> {
    const lines = rejections.map((rejection) => `{"version":${FORMAT_VERSION},${JSON.stringify(rejection).slice(1)}\n`);
    await this.put('rejected', batch, Buffer.from(lines.join('')));
  }

  /** No records, if the batch is no longer kept. */
  async sources(batch: string): Promise<PackedRecord[]> {
    return (await this.fetchSources(batch))();
  }

  /** Gives a function that unpacks the records, so that batches which are fetched ahead wait as plain bytes. */
  async fetchSources(batch: string): Promise<() => PackedRecord[]> {
    const body = await this.sourceBytes(batch);
    return () => (body ? this.unpack(batch, body) : []);
  }

  /** The index and the records, uncompressed. */
  sourceBytes(batch: string): Promise<Buffer | undefined> {
    return this.get('sources', batch);
  }

  unpack(batch: string, body: Buffer): PackedRecord[] {
    let offset = body.indexOf(NEWLINE) + 1;
    const index = this.parse<SourcesIndex>('sources', batch, body.toString('utf8', 0, offset));
    const { ids, start, arrivals, lengths } = index;
    return ids.map((id, position) => {
      const record = new PackedRecord(id, start + arrivals[position]!, body, offset, offset + lengths[position]!);
      offset = record.end + 1;
      return record;
    });
  }

  /** Undefined if none were ever stored for the batch. */
  async rejections(batch: string): Promise<Listed[] | undefined> {
    const lines = (await this.get('rejected', batch))?.toString().split('\n').filter(Boolean);
    return lines?.map((line) => {
      const { id, source, arrivedAt, reason, input, siblings, skipped } = this.parse<Listed>('rejected', batch, line);
      return { id, source, arrivedAt, reason, input, ...(siblings && { siblings }), ...(skipped && { skipped }) };
    });
  }

  /**
   * The batches that overlap the range, oldest first. Their records may lie on either side of it.
   * @param after the name of a batch to go on from.
   */
  async *batches(shelf: Shelf, range: ArrivalRange = {}, after?: string): AsyncIterable<ListedBatch> {
    const { from = 0, to = Infinity } = range;
    const prefix = this.settings[shelf];
    // A tilde sorts after every ending of the batch's keys.
    const start = after === undefined ? new Date(from).toISOString().slice(0, 10) : `${after}.~`;
    for await (const batch of this.listed(shelf, prefix, prefix + start)) {
      const { first, last } = arrivalOf(batch.name);
      if (first >= to) return;
      if (last >= from) yield batch;
    }
  }

  /** A batch's index entries sort just before its sources. */
  private async *listed(shelf: Shelf, prefix: string, after?: string): AsyncIterable<ListedBatch> {
    const readFeeds = feedsReader(this.settings.partition);
    let seen = { name: '', suffixes: [] as string[] };
    for await (const { key, size } of this.store.list(prefix, after)) {
      const path = key.slice(this.settings[shelf].length);
      const name = batchIn(path);
      if (name === undefined) continue;
      if (name !== seen.name) seen = { name, suffixes: [] };
      if (key === this.key(shelf, name)) yield { name, bytes: size, feeds: readFeeds(seen.suffixes) };
      else seen.suffixes.push(path.slice(name.length));
    }
  }

  private async put(shelf: Shelf, batch: string, body: Buffer, isWanted?: Promise<boolean>): Promise<void> {
    // With room for all of the output, the thread pool finishes while the main thread is still validating.
    const options = { level: constants.Z_BEST_SPEED, chunkSize: body.length + 1024 };
    const packed = await promisify(gzip)(body, options);
    if ((await isWanted) !== false) await this.writer.put(this.key(shelf, batch), packed);
  }

  private async get(shelf: Shelf, batch: string): Promise<Buffer | undefined> {
    const stored = await this.store.get(this.key(shelf, batch));
    // Larger chunks mean fewer trips to the thread pool.
    return stored && promisify(gunzip)(stored.body, { chunkSize: Math.max(2 ** 14, stored.body.length * 8) });
  }

  private parse<T>(shelf: Shelf, batch: string, json: string): T {
    const value = JSON.parse(json) as T & { version: number };
    if (value.version === FORMAT_VERSION) return value;
    const where = this.store.location(this.key(shelf, batch));
    throw new LakewrightError(`${where} has format version ${value.version}. Upgrade Lakewright to read it.`);
  }
}
