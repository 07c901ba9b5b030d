import type { Declaration } from '../core/declaration';
import { PARTITION_KEY, type Period } from '../core/partitioning';
import { catchAllPartition } from '../files/read-partitions';
import { narrowed } from '../platform/kinds';
import { PERIOD, REST } from './names';

export interface TimePartition {
  /** The column that holds a row's period. */
  readonly column: string;
  readonly every: Period;
  /** Where the rows without a usable time are. */
  readonly catchAll?: string;
}

/** How a stored table is partitioned, if it can be read a range of time at a time. */
export function timePartitionOf(declaration: Declaration): TimePartition | undefined {
  const table = narrowed(declaration);
  if (table.kind === 'derived-table')
    return table.incremental && { column: PERIOD, every: table.incremental.every, catchAll: REST };
  // The time of arrival says nothing about the period that a row belongs to.
  if (!('partition' in table) || !table.partition?.by) return undefined;
  const catchAll = table.kind === 'files' ? catchAllPartition(table.partition) : undefined;
  return { column: PARTITION_KEY, every: table.partition.every, catchAll };
}

/** Whether an incremental table reads all of a source for each period. */
export const isReadWhole = (source: Declaration, { whole }: { readonly whole: readonly string[] }): boolean =>
  whole.includes(source.name) || !timePartitionOf(source);
