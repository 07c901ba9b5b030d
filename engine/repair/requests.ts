import type { ArrivalRange } from '../streams/kept';
import type { PartitionRange } from './time-range';

// These are an execution's input and output, so they are plain JSON.

export interface ReplayRequest {
  readonly kind: 'replay';
  readonly range: ArrivalRange;
  readonly dryRun?: boolean;
}

export interface Replayed {
  /** How many rejections were tried. */
  readonly tried: number;
  readonly rows: number;
  /** Rows that pass today, and are dropped because their partitions have expired. */
  readonly expired: number;
  readonly stillRejected: number;
  /** Why one of those is. */
  readonly reason?: string;
}

export interface RebuildChoices {
  /** An Athena condition on the stream's columns. The rows that it picks are left out. */
  readonly exclude?: string;
  /** Lets today's code take landed rows out of the table by rejecting them. */
  readonly allowRejects?: boolean;
  /** Lets today's code take landed rows out of the table by no longer giving them. */
  readonly allowDrops?: boolean;
  /** Reads every source that can have rows in the range, whatever the index says. */
  readonly allSources?: boolean;
  readonly dryRun?: boolean;
}

export interface RebuildRequest extends RebuildChoices {
  readonly kind: 'rebuild';
  readonly range: PartitionRange;
}

export interface PartitionChange {
  readonly dt: string;
  readonly before: number;
  readonly after: number;
  /** Rows that are the same before and after. */
  readonly unchanged: number;
}

export interface Rebuilt {
  /** How many partitions differ. The others keep their files. */
  readonly rewritten: number;
  /** The first few of those. */
  readonly partitions: readonly PartitionChange[];
  /** How many batches of sources were read. */
  readonly batches: number;
  /** Rows without a kept source, which stay. */
  readonly carried: number;
  readonly excluded: number;
  /** Landed rows that today's code rejects, */
  readonly rejected: number;
  /** and those that it no longer gives. */
  readonly dropped: number;
  readonly notes: readonly string[];
}

export type RepairRequest = ReplayRequest | RebuildRequest;

export interface Reports {
  readonly replay: Replayed;
  readonly rebuild: Rebuilt;
}
