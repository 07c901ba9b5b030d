import { LakewrightError } from '../../model/core/errors';
import { NEWLINE, PackedRecord } from '../streams/kept';

const VERSION = Buffer.from('{"version":1,');
const QUOTE = '"'.charCodeAt(0);
const BETWEEN_IDS = '","'.length;

interface Index {
  readonly start: number;
  readonly arrivals: readonly number[];
  readonly lengths: readonly number[];
  /** Where each record ends. */
  readonly ends: readonly number[];
}

/**
 * A batch of sources, of which a few records are read or replaced by their positions. The others stay bytes, because
 * an erasure of many people changes every batch.
 */
export class BatchBytes {
  /** Where the index ends. */
  readonly start: number;
  /** The index lists ids first and lengths last. An id has no quote or bracket. */
  private readonly ids: readonly [from: number, to: number];
  private foundQuotes?: number[];
  private parsed?: Index;

  constructor(
    readonly body: Buffer,
    location: string,
  ) {
    if (!VERSION.equals(body.subarray(0, VERSION.length)))
      throw new LakewrightError(`${location} has a newer format version. Upgrade Lakewright to read it.`);
    this.start = body.indexOf(NEWLINE);
    this.ids = [body.indexOf('[') + 1, body.indexOf(']')];
  }

  /** Where each record's id ends within the body. */
  get idEnds(): readonly number[] {
    if (this.foundQuotes) return this.foundQuotes;
    const [{ body }, [from, to], ends] = [this, this.ids, [] as number[]];
    for (let at = from + 1; at < to; at++) {
      if (body[at] !== QUOTE) continue;
      ends.push(at);
      at += BETWEEN_IDS - 1;
    }
    return (this.foundQuotes = ends);
  }

  get ends(): readonly number[] {
    return this.index.ends;
  }

  idStartOf(position: number): number {
    return position === 0 ? this.ids[0] + 1 : this.idEnds[position - 1]! + BETWEEN_IDS;
  }

  idAt(position: number): string {
    return this.body.toString('latin1', this.idStartOf(position), this.idEnds[position]);
  }

  recordAt(position: number): PackedRecord {
    const { start, arrivals, ends } = this.index;
    return new PackedRecord(
      this.idAt(position),
      start + arrivals[position]!,
      this.body,
      this.startOf(position),
      ends[position]!,
    );
  }

  /** Where a record starts within the body. */
  startOf(position: number): number {
    return (position === 0 ? this.start : this.ends[position - 1]!) + 1;
  }

  /**
   * The index and the lines for `putPacked`.
   * @param replaced new data by position, in order.
   */
  with(replaced: ReadonlyMap<number, Buffer>): [index: string, lines: Buffer[]] {
    const [{ body, ends }, lengths, lines] = [this, [...this.index.lengths], [] as Buffer[]];
    let copied = this.start + 1;
    for (const [position, data] of replaced) {
      lines.push(body.subarray(copied, this.startOf(position)), data);
      [lengths[position], copied] = [data.length, ends[position]!];
    }
    const untilLengths = body.toString('latin1', VERSION.length, body.lastIndexOf('[', this.start));
    return [`{${untilLengths}${JSON.stringify(lengths)}}`, [...lines, body.subarray(copied)]];
  }

  private get index(): Index {
    if (this.parsed) return this.parsed;
    const [{ body }, [from, to]] = [this, this.ids];
    const index = JSON.parse(body.toString('latin1', 0, from) + body.toString('latin1', to, this.start)) as Index;
    let end = this.start;
    return (this.parsed = { ...index, ends: index.lengths.map((length) => (end += length + 1)) });
  }
}
