import { groupBy, sumOf } from '../../model/core/lists';
import { concurrently } from '../../runtime/concurrently';
import { ROWLESS } from '../core/feeds';
import { batchName, listedOf, type KeptRecords, type Listed } from '../streams/kept';
import { LineBuffer } from '../streams/line-buffer';
import { lineageOf, type SourceRecord, type Verdict } from '../streams/records';

/** How much of a file is sorted into batches at a time. */
const WINDOW_BYTES = 2 ** 23;
/** Neighbouring partitions share a batch until it is this large. */
const SMALLEST_BATCH_BYTES = 2 ** 17;
const LARGEST_BATCH_BYTES = 2 ** 19;

/** Records of one partition. */
class Group {
  readonly positions: number[] = [];
  readonly lengths: number[] = [];
  readonly lines = new LineBuffer(this.lengths);
  readonly listed: Listed[] = [];
  readonly partitions = new Set<string>();
}

/**
 * Keeps a file's records in batches by partition, so that a rebuild of one day reads little else, whatever the file's
 * order. Records without a row get batches of their own, which every rebuild reads.
 */
export class SourceBatches {
  private readonly groups = new Map<string, Group>();
  private position = 0;
  private size = 0;
  private storing: Promise<unknown> = Promise.resolve();

  /** @param file the id of the file. That of a record is `<file>.<position>`, counted from 1. */
  constructor(
    private readonly kept: KeptRecords,
    private readonly file: string,
    private readonly arrivedAt: number,
  ) {}

  /** Takes the file's next records. */
  async add(records: readonly SourceRecord[], verdict: Verdict): Promise<void> {
    const { rows, firstRows } = verdict;
    const listed = groupBy(listedOf(verdict), ({ source }) => source);
    const expired = groupBy(verdict.expired ?? [], ({ id }) => lineageOf(id)[0]);
    const full = new Set<string>();
    for (let index = 0; index < records.length; index++) {
      const record = records[index]!;
      const lines = listed.size > 0 ? listed.get(record.id) : undefined;
      const first = firstRows[index]!;
      const end = firstRows[index + 1] ?? rows.length;
      const dt = first < end ? rows[first]!.dt : ROWLESS;
      const group = this.groups.get(dt) ?? this.open(dt);
      const before = group.lines.size;
      group.lines.add(record.json ?? record.data);
      group.positions.push(++this.position);
      this.size += group.lines.size - before;
      for (let row = first + 1; row < end; row++) group.partitions.add(rows[row]!.dt);
      // The index is how the next expiry finds the record.
      if (expired.size > 0) for (const row of expired.get(record.id) ?? []) group.partitions.add(row.dt);
      // A record with rows can have lost others, and the verdict does not say which records its drops came from.
      if (verdict.dropped > 0 || lines) group.partitions.add(ROWLESS);
      if (lines) for (const line of lines) group.listed.push(line);
      if (group.lines.size >= LARGEST_BATCH_BYTES) full.add(dt);
    }
    await this.flush(this.size >= WINDOW_BYTES ? [...this.groups.keys()] : [...full]);
  }

  async finish(): Promise<void> {
    await this.flush([...this.groups.keys()]);
    await this.storing;
  }

  /** Call it after a failure, so that no write outlives it. */
  async stop(): Promise<void> {
    await this.storing.catch(() => undefined);
  }

  private open(dt: string): Group {
    const group = new Group();
    group.partitions.add(dt);
    this.groups.set(dt, group);
    return group;
  }

  /** The batches are compressed and written while the next records are validated. */
  private async flush(partitions: string[]): Promise<void> {
    if (partitions.length === 0) return;
    const batches: Group[][] = [];
    let room = 0;
    for (const dt of partitions.sort()) {
      const group = this.groups.get(dt)!;
      if (room <= 0 || dt === ROWLESS) {
        batches.push([]);
        room = SMALLEST_BATCH_BYTES;
      }
      batches.at(-1)!.push(group);
      room -= group.lines.size;
      this.size -= group.lines.size;
      this.groups.delete(dt);
    }
    await this.storing;
    this.storing = concurrently(batches, (groups) => this.store(groups));
    // A failure is thrown by whichever call waits for it next.
    this.storing.catch(() => undefined);
  }

  private async store(groups: readonly Group[]): Promise<void> {
    const { kept, file, arrivedAt } = this;
    const lines = groups.map((group) => group.lines.take());
    const joined = (field: 'positions' | 'lengths', between = ','): string =>
      groups.map((group) => group[field].join(between)).join(between);
    const ids = `"${file}.${joined('positions', `","${file}.`)}"`;
    const arrivals = '0,'.repeat(sumOf(groups, ({ lengths }) => lengths.length)).slice(0, -1);
    const index = `{"start":${arrivedAt},"ids":[${ids}],"arrivals":[${arrivals}],"lengths":[${joined('lengths')}]}`;
    // No two batches of a run share a record, so the first one tells them apart.
    const name = batchName(arrivedAt, arrivedAt, `${file}.${groups[0]!.positions[0]}`);
    await kept.putPacked(name, index, lines);
    await kept.putFeeds(
      name,
      groups.flatMap(({ partitions }) => [...partitions]),
    );
    const listed = groups.flatMap((group) => group.listed);
    if (listed.length > 0) await kept.putRejections(name, listed);
  }
}
