import { generatedColumn, readDatasetColumns, type Column } from '../core/columns';
import { faultsOf, readRenamedFrom, relativeToCaller, type Table } from '../core/declaration';
import { EXPIRY_RULES, readExpiry, type Expiry, type ExpiryOptions } from '../core/expiry';
import { freshness } from '../core/freshness';
import {
  PARTITION_KEY,
  partitionColumn,
  readPartitioning,
  type Partitioning,
  type PartitionOptions,
} from '../core/partitioning';
import type { CheckedColumns, ColumnsInput, ColumnsOfType, Row } from '../core/row-types';
import { anything, description, duration, listOf, text, wholeNumber, type Duration } from '../core/rules';
import { readUploadVolume, type UploadVolume } from '../core/volume';
import { readReadOptions, type ReadOptions } from './read-options';

export interface FilesOptions<C extends ColumnsInput> extends ExpiryOptions {
  /** Each is a type, or an object with a type and options. */
  readonly columns: CheckedColumns<C>;
  /** Rows whose date is null or out of range go to the period before `since`. @default not partitioned */
  readonly partition?: PartitionOptions<ColumnsOfType<C, 'timestamp' | 'date'>> & { readonly by: string };
  /** Decides what is ambiguous in a file, such as 03/04/2020. @default what is ambiguous is refused */
  readonly read?: ReadOptions;
  /** How many bad rows of one file are rejected before the file is refused. @default 0 */
  readonly maxRejectedRows?: number;
  /**
   * Lands small files together at this interval, as one Parquet file for each partition. From '1 minute' to '1 day'.
   * @default each file lands alone, as soon as it is uploaded
   */
  readonly batchEvery?: Duration;
  /** Files that `lakewright run` lands when it is given none, relative to the declaring file. @default none */
  readonly samples?: readonly string[];
  /** Raises an alarm, and fails `lakewright check`, when no row has landed for this long. At most '7 days'. @default none */
  readonly freshness?: Duration;
  /** For `lakewright cost`. @default none */
  readonly volume?: UploadVolume;
  /** The name that it was first deployed under. It keeps its data, its AWS resources and their names. @default not renamed */
  readonly renamedFrom?: string;
  /** Shown in the Glue catalog. @default none */
  readonly description?: string;
}

export interface Files<R = unknown> extends Table<R, 'files'> {
  readonly columns: readonly Column[];
  readonly partition?: Partitioning;
  readonly read: ReadOptions;
  readonly maxRejectedRows: number;
  readonly batchEvery?: Duration;
  readonly volume?: UploadVolume;
  readonly freshness?: Duration;
  readonly expiry?: Expiry;
  /** Absolute paths. */
  readonly samples: readonly string[];
  readonly description?: string;
}

export const SOURCE_FILE = generatedColumn('source_file', 'The upload that the row came from');

/**
 * Declares files that are uploaded whole and land as typed Parquet.
 *
 * @example
 * const invoices = files('invoices', {
 *   columns: { number: { type: 'string', required: true }, issued_on: 'date', total: 'decimal(12,2)' },
 *   partition: { by: 'issued_on' },
 * });
 */
export function files<const C extends ColumnsInput>(name: string, options: FilesOptions<C>): Files<Row<C>> {
  const faults = faultsOf('files', name);
  const rules = {
    columns: { ...anything, expected: "an object like { city: 'string' }" },
    partition: anything,
    read: anything,
    maxRejectedRows: wholeNumber(0, 1_000_000),
    batchEvery: duration('1 minute', '1 day', 'minute'),
    freshness,
    volume: anything,
    samples: listOf(text()),
    renamedFrom: anything,
    description,
    ...EXPIRY_RULES,
  };
  const given = faults.options('', options, rules, ['columns']);
  const columns = readDatasetColumns(faults, given.columns, [SOURCE_FILE.name, PARTITION_KEY]);
  const partition =
    given.partition === undefined
      ? undefined
      : readPartitioning(faults, given.partition, columns, () => ({ every: 'month', since: '2000-01-01' }));
  if (partition && !partition.by) faults.add('partition.by is missing. Name a date or timestamp column.');
  return {
    kind: 'files',
    name,
    renamedFrom: readRenamedFrom(faults, name, given.renamedFrom),
    columns,
    tableColumns: [...columns, SOURCE_FILE, ...(partition ? [partitionColumn(partition)] : [])],
    partition,
    read: readReadOptions(faults, given.read),
    maxRejectedRows: given.maxRejectedRows ?? 0,
    batchEvery: given.batchEvery === undefined ? undefined : options.batchEvery,
    freshness: given.freshness,
    expiry: readExpiry(faults, given, partition),
    volume: readUploadVolume(faults, given.volume),
    samples: (given.samples ?? []).map(relativeToCaller(files)),
    description: given.description,
    uses: [],
    faults: faults.found,
  };
}
