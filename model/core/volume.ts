import type { Faults } from './faults';
import { rule } from './rules';

/** Firehose rounds each record up to a multiple of this. */
export const BILLED_STEP_BYTES = 5 * 1024;

/** The most that a packed record holds: five of Firehose's steps, and one of a Kinesis shard's. */
export const PACK_BYTES = 5 * BILLED_STEP_BYTES;

/** How much a stream receives, on average. Only the cost estimate reads it. */
export interface StreamVolume {
  /** Over the whole day. */
  readonly rowsPerSecond: number;
  /** As it is sent. @default the mean of the stream's samples */
  readonly bytesPerRow?: number;
  /** For producers of your own that send each row as a record, set it to 1. @default as Lakewright's senders pack them */
  readonly rowsPerRecord?: number;
}

/** How much is uploaded, on average. Only the cost estimate reads it. */
export interface UploadVolume {
  /** Over the whole week. */
  readonly filesPerDay: number;
  /** @default the mean of the dataset's samples */
  readonly bytesPerFile?: number;
}

/** The parameter of a dataset's Glue table that holds its volume and `pack` as JSON, so that a plan shows both sides. */
export const VOLUME_PARAMETER = 'lakewright_volume';

const atLeast = (least: number): ReturnType<typeof rule<number>> =>
  rule(`a number of ${least} or more`, (value) => Number.isFinite(value) && (value as number) >= least);

export function readStreamVolume(faults: Faults, input: unknown): StreamVolume | undefined {
  if (input === undefined) return undefined;
  const rules = { rowsPerSecond: atLeast(0), bytesPerRow: atLeast(1), rowsPerRecord: atLeast(1) };
  return { rowsPerSecond: 0, ...faults.options('volume', input, rules, ['rowsPerSecond']) };
}

export function readUploadVolume(faults: Faults, input: unknown): UploadVolume | undefined {
  if (input === undefined) return undefined;
  const rules = { filesPerDay: atLeast(0), bytesPerFile: atLeast(1) };
  return { filesPerDay: 0, ...faults.options('volume', input, rules, ['filesPerDay']) };
}
