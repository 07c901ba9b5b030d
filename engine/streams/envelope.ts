import { LIMITS } from '../../runtime/stream-destination';
import { parseExact } from '../../ingest/values/json';
import { hasMark, markOf, Unreadable } from './input';
import type { ValidRow } from './records';

const MARK = markOf('rows');
const ROW_ID = /^[\w.-]{1,200}$/;

/** Also stands for a record of which an erasure has left nothing. */
export const EMPTY_ENVELOPE = MARK;

/** Any row that lands must fit an envelope of its own. */
export const LARGEST_ROW = 1_000_000;

export type EnvelopeRow = Pick<ValidRow, 'arrivedAt' | 'dt' | 'json'>;

export function isEnvelope(data: Buffer): boolean {
  return hasMark(data, MARK);
}

/** Records that carry finished rows past the transform. Each holds one partition's rows and fits one put. */
export function packEnvelopes(rows: Iterable<EnvelopeRow>): Buffer[] {
  const envelopes: { lines: string[]; size: number }[] = [];
  const open = new Map<string, (typeof envelopes)[number]>();
  for (const { arrivedAt, dt, json } of rows) {
    const line = `[${arrivedAt},${json}]\n`;
    const size = Buffer.byteLength(line);
    let envelope = open.get(dt);
    if (!envelope || envelope.size + size > LIMITS.recordBytes) {
      envelope = { lines: [], size: MARK.length };
      envelopes.push(envelope);
      open.set(dt, envelope);
    }
    envelope.lines.push(line);
    envelope.size += size;
  }
  return envelopes.map(({ lines }) => Buffer.concat([MARK, Buffer.from(lines.join(''))]));
}

export interface CarriedRow {
  readonly id: string;
  readonly arrivedAt: number;
  readonly row: object;
}

function carriedRow(line: string): CarriedRow | undefined {
  try {
    const [arrivedAt, { record_id: id, ...row }] = parseExact(line) as [number, { record_id: unknown }];
    return Number.isSafeInteger(arrivedAt) && typeof id === 'string' && ROW_ID.test(id)
      ? { id, arrivedAt, row }
      : undefined;
  } catch {
    return undefined;
  }
}

const linesIn = (data: Buffer): string[] => data.toString('utf8', MARK.length).split('\n').filter(Boolean);

/** One envelope with the lines of these that are wanted. A damaged line has no id. */
export function envelopeOf(envelopes: readonly Buffer[], isWanted: (index: number, id?: string) => boolean): Buffer {
  const lines = envelopes.flatMap(linesIn).filter((line, index) => isWanted(index, carriedRow(line)?.id));
  return Buffer.concat([MARK, Buffer.from(lines.map((line) => `${line}\n`).join(''))]);
}

export function envelopeRows(data: Buffer): (CarriedRow | Unreadable)[] {
  return linesIn(data).map((line) => carriedRow(line) ?? new Unreadable('The envelope is damaged.', line));
}
