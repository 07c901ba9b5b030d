import { generatedColumn, readDatasetColumns, type Column } from '../core/columns';
import { faultsOf, readRenamedFrom, relativeToCaller, type RowOf, type Table } from '../core/declaration';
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
import { anything, description, flag, listOf, oneOf, text, type Duration } from '../core/rules';
import { readStreamVolume, type StreamVolume } from '../core/volume';
import { readReadOptions, type ReadOptions } from '../files/read-options';
import {
  CHANGE_COLUMNS,
  checkBesideChanges,
  readChanges,
  type ChangeColumns,
  type ChangeFormat,
  type ChangesOptions,
} from './changes';
import { readCsvOptions, type CsvOptions } from './csv-options';
import { readPoller, type Poller, type PollerOptions } from './poller';
import { SOURCE_NAMES, STREAM_SOURCES, type StreamSource } from './sources';
import { DEFAULT_TUNING, readTuning, TUNING_RULES, type Tuning, type TuningOptions } from './tuning';
import { readUniqueBy } from './unique-by';

type Changes = ChangeFormat | ChangesOptions | undefined;

/** The declared columns, with those that a stream of changes gains. */
type AllColumns<C extends ColumnsInput, F extends Changes> = [F] extends [undefined] ? C : C & ChangeColumns;

export interface StreamOptions<C extends ColumnsInput, F extends Changes = undefined>
  extends TuningOptions, ExpiryOptions {
  /** Where producers put records: straight on Firehose, or on a Kinesis data stream. @default 'direct' */
  readonly source?: StreamSource;
  /** Each is a type, or an object with a type and options. */
  readonly columns: CheckedColumns<C>;
  /**
   * Each record is a change of a database row, in this format. `columns` are those of the source table, and the stream
   * gains `change_op`, `change_order`, `changed_at` and `unchanged_columns`.
   * @default records are rows
   */
  readonly changes?: F;
  /** @default by day of arrival */
  readonly partition?: PartitionOptions<ColumnsOfType<AllColumns<C, F>, 'timestamp' | 'date'>>;
  /**
   * Required columns that a producer's retry repeats, such as a message id. The deduplicated view then shows one row for
   * each of their values in a partition. It needs `partition.by`.
   * @default only Firehose's own repeats are hidden
   */
  readonly uniqueBy?: readonly (keyof AllColumns<C, F> & string)[];
  /**
   * Keeps a compacted copy without repeats on AWS, which the deduplicated view reads for all but the newest partitions.
   * A late row for an older partition then shows in that view after the next hourly refresh. @default false
   */
  readonly compact?: boolean;
  /** A module whose default export is a `Transform`, relative to the declaring file. @default none */
  readonly transform?: string;
  /** For CSV records. @default each record has a header */
  readonly csv?: CsvOptions;
  /**
   * Decides what a record cannot show by itself, such as the order in 03/04/2020. A file set takes the same options.
   * @default what is ambiguous is rejected
   */
  readonly read?: ReadOptions;
  /** @default 'parquet' */
  readonly format?: 'parquet' | 'orc';
  /**
   * Whether `send`, producers and the poller put many rows in one record, which Firehose bills in steps of 5 KB. Other
   * consumers of a Kinesis source then see JSON Lines. @default true for a direct stream, false for Kinesis
   */
  readonly pack?: boolean;
  /** Raises an alarm, and fails `lakewright check`, when no row has landed for this long. At most '7 days'. @default none */
  readonly freshness?: Duration;
  /** For `lakewright cost`. @default none */
  readonly volume?: StreamVolume;
  /** A scheduled function that fetches records and puts them on this stream. @default none */
  readonly poller?: PollerOptions;
  /** Files that `lakewright run` sends when it is given none, relative to the declaring file. @default none */
  readonly samples?: readonly string[];
  /** The name that it was first deployed under. It keeps its data, its AWS resources and their names. @default not renamed */
  readonly renamedFrom?: string;
  /** Shown in the Glue catalog. @default none */
  readonly description?: string;
}

export interface Stream<R = unknown> extends Table<R, 'stream'> {
  readonly source: StreamSource;
  /** With those that `changes` adds. */
  readonly columns: readonly Column[];
  readonly changes?: ChangesOptions;
  readonly partition: Partitioning;
  /** Empty where the stream declares none. */
  readonly uniqueBy: readonly string[];
  readonly compact: boolean;
  readonly format: 'parquet' | 'orc';
  readonly csv: CsvOptions;
  readonly read: ReadOptions;
  readonly tuning: Tuning;
  readonly pack: boolean;
  readonly volume?: StreamVolume;
  readonly freshness?: Duration;
  readonly expiry?: Expiry;
  /** Absolute paths. */
  readonly transform?: string;
  readonly samples: readonly string[];
  readonly poller?: Poller;
  readonly description?: string;
}

export interface TransformContext {
  /** When the record reached Kinesis or Firehose. A replay or rebuild passes the original time. */
  readonly arrivedAt: Date;
}

type Rows<R> = R | readonly R[] | null;

/** Turns one input into this row, several, or none, for which it returns `null`. A throw rejects the input, with the error's message. */
export type Transform<S extends Stream, Input = Record<string, unknown>> = (
  input: Input,
  context: TransformContext,
) => Rows<RowOf<S>> | Promise<Rows<RowOf<S>>>;

export const RECORD_ID = generatedColumn('record_id', 'The same for every delivery of one row');

/** Streams deliver at least once. This generated view shows each row once. */
export function deduplicatedName({ name }: Pick<Stream, 'name'>): string {
  return `${name}_deduplicated`;
}

/**
 * Declares records that arrive one by one and land in a partitioned table.
 *
 * @example
 * const events = stream('events', {
 *   columns: { user_id: 'string', sent_at: { type: 'timestamp', required: true } },
 *   partition: { by: 'sent_at', every: 'day', since: '2025-01-01' },
 * });
 */
export function stream<const C extends ColumnsInput, F extends Changes = undefined>(
  name: string,
  options: StreamOptions<C, F>,
): Stream<Row<AllColumns<C, F>>> {
  const faults = faultsOf('stream', name);
  const locate = relativeToCaller(stream);
  const given = faults.options(
    '',
    options,
    {
      source: oneOf(...SOURCE_NAMES),
      columns: { ...anything, expected: "an object like { city: 'string' }" },
      changes: anything,
      partition: anything,
      uniqueBy: listOf(text()),
      compact: flag,
      transform: text(),
      csv: anything,
      read: anything,
      format: oneOf('parquet', 'orc'),
      pack: flag,
      freshness,
      volume: anything,
      poller: anything,
      samples: listOf(text()),
      renamedFrom: anything,
      description,
      ...TUNING_RULES,
      ...EXPIRY_RULES,
    },
    ['columns'],
  );
  const source = given.source ?? 'direct';
  const changes = readChanges(faults, given.changes);
  const decoded = changes ? CHANGE_COLUMNS : [];
  const reserved = [RECORD_ID.name, PARTITION_KEY, ...decoded.map((column) => column.name)];
  const columns = [...readDatasetColumns(faults, given.columns, reserved), ...decoded];
  const partition = readPartitioning(faults, given.partition, columns, (byEventTime) => ({
    every: 'day',
    since: byEventTime ? '2020-01-01' : '2025-01-01',
  }));
  const uniqueBy = readUniqueBy(faults, given.uniqueBy, columns, partition);
  if (changes) checkBesideChanges(faults, given, partition, uniqueBy);
  return {
    kind: 'stream',
    name,
    renamedFrom: readRenamedFrom(faults, name, given.renamedFrom),
    source,
    columns,
    changes,
    tableColumns: [...columns, RECORD_ID, partitionColumn(partition)],
    partition,
    uniqueBy,
    compact: given.compact ?? false,
    format: given.format ?? 'parquet',
    csv: readCsvOptions(faults, given.csv, given.transform !== undefined),
    read: readReadOptions(faults, given.read),
    tuning: { ...DEFAULT_TUNING, ...readTuning(faults, '', given, source) },
    pack: given.pack ?? !STREAM_SOURCES[source].hasShards,
    freshness: given.freshness,
    expiry: readExpiry(faults, given, partition),
    volume: readStreamVolume(faults, given.volume),
    transform: given.transform && locate(given.transform),
    samples: (given.samples ?? []).map(locate),
    poller: given.poller === undefined ? undefined : readPoller(faults, given.poller, locate),
    description: given.description,
    uses: [],
    faults: faults.found,
  };
}
