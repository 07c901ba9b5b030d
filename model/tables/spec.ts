import type { ColumnType, Field } from '../core/column-types';
import type { Declaration } from '../core/declaration';
import { digestOf } from '../core/digest';
import type { Layout } from '../core/layout';
import { PARTITION_KEY } from '../core/partitioning';
import { SOURCE_FILE, type Files } from '../files/files';
import { catalogColumns, SOURCE_LINE } from '../files/row-numbers';
import { distinctName, isView, storedSources } from '../platform/catalog';
import { narrowed } from '../platform/kinds';
import { erasedChangesName, erasedChangesPrefix, outlineOf, type ChangeOutline } from '../privacy/erased-changes';
import { CHANGE_COLUMNS } from '../streams/changes';
import { deduplicatedSql } from '../streams/deduplicated';
import { RECORD_ID, type Stream } from '../streams/stream';
import { renderSql, sql, type Sql } from '../views/sql';
import { viewSql, type View } from '../views/view';
import { timePartitionOf, type TimePartition } from './by-time';
import { SETTLES_AFTER_SECONDS } from './compacted';
import { readsClock } from './declaring';
import type { Incremental } from './derived-table';
import { historySpec, type HistorySpec } from './history';
import { inOrder, isStoredTable, jobId, needsOf, type Job, type Jobs } from './graph';
import type { KeyedTable } from './keyed-table';
import { currentName, DELETED, landedName, orderColumn } from './names';

/** A stored table that a job reads. */
export interface Source {
  readonly name: string;
  /** Where its files are. A derived or keyed table has none: its state says what has changed. */
  readonly prefix?: string;
  /** The table or view that has each of its rows once. */
  readonly relation: string;
  /** Another name that SQL may use for it. */
  readonly alias?: string;
  /** Present if it can be read a range of time at a time. */
  readonly partition?: TimePartition & {
    /** The timestamp column that a landed row's partition was taken from. */
    readonly timestamp?: string;
  };
  /** Its columns, where `relation` has more or `partition` has a timestamp. */
  readonly columns?: readonly string[];
  /** The settings that decide which of its stored rows a query sees. */
  readonly visibility?: string;
}

interface CommonSpec {
  readonly id: string;
  readonly name: string;
  /** A digest of all that decides its rows, apart from the sources' content. */
  readonly definition: string;
  /** The ids of the jobs that must succeed first. */
  readonly needs: readonly string[];
  readonly sources: readonly Source[];
  readonly columns: readonly Field[];
  /** Only for a table with `onExpiry: 'keep'`. Some of its rows may be in no source any more. */
  readonly history?: HistorySpec;
}

export interface QuerySpec {
  readonly sql: string;
  /** The views that it reads, each after those that it reads itself. */
  readonly views: readonly { readonly name: string; readonly sql: string }[];
  readonly readsClock: boolean;
}

export interface DerivedSpec extends CommonSpec, QuerySpec {
  readonly kind: 'derived-table';
  readonly incremental?: Incremental;
  /** Only for the compacted copy of a stream, which has the stream's name and leaves out its newest partitions. */
  readonly settlesAfterSeconds?: number;
}

export interface KeyedSpec extends CommonSpec {
  readonly kind: 'keyed-table';
  readonly isPartitioned: boolean;
  /** Under `uniqueBy`, a new row can take the place of one that is merged already. */
  readonly canLoseChanges: boolean;
  readonly key: readonly string[];
  /** `orderBy`, and then the columns that break its ties. */
  readonly order: readonly string[];
  /** Generated columns of the source that are stored for `order`. */
  readonly carried: readonly Field[];
  /** Columns that a change may leave out. Each comes from the newest change that has it, whose order is in `order`. */
  readonly large: readonly { readonly name: string; readonly order: string }[];
  readonly deletedWhen: string;
  readonly watchesLog: boolean;
  /** Present if a change can be erased while others of its key stay. The second source then has the erased ones. */
  readonly outline?: ChangeOutline;
}

export interface CheckSpec extends CommonSpec, QuerySpec {
  readonly kind: 'check';
}

export type TableSpec = DerivedSpec | KeyedSpec;

/** A job as plain JSON, which is all that the writer knows of it. */
export type JobSpec = TableSpec | CheckSpec;

export const isCopy = (job: JobSpec): job is DerivedSpec & { readonly settlesAfterSeconds: number } =>
  'settlesAfterSeconds' in job;

/**
 * Every job, each after those that it needs.
 * @param compacted the streams that have a copy. The local lake keeps none.
 */
export function specsOf(jobs: Jobs, layout: Layout, compacted: readonly Stream[] = []): JobSpec[] {
  const read = (table: Declaration): Source => ({
    ...sourceOf(table, layout, jobs),
    // The copy gets late rows only at its own refresh, so jobs read past it.
    ...(compacted.includes(table as Stream) && { relation: landedName(table), alias: distinctName(table) }),
  });
  return [
    ...inOrder(jobs).ordered.map((job) =>
      specOf(
        job,
        ownPart(job),
        [...storedSources(job.uses).map(read), ...erasedSource(job, layout)],
        needsOf(job, jobs),
        isStoredTable(job) ? historySpec(job, layout) : undefined,
      ),
    ),
    ...compacted.map((stream) => {
      const partition = { column: PARTITION_KEY, every: stream.partition.every };
      return specOf(stream, copyPart(stream), [{ ...read(stream), partition }], []);
    }),
  ];
}

function erasedSource(job: Job, layout: Layout): Source[] {
  if (job.kind !== 'keyed-table' || !outlineOf(job)) return [];
  const name = erasedChangesName(job.from);
  return [{ name, relation: name, prefix: erasedChangesPrefix(layout, job.from) }];
}

function specOf(
  job: Job | Stream,
  own: Own<JobSpec>,
  sources: readonly Source[],
  needs: readonly Job[],
  history?: HistorySpec,
): JobSpec {
  const columns = job.kind === 'check' ? [] : job.tableColumns.map(({ name, type }) => ({ name, type }));
  // A source's new column changes no row of a table that does not name it.
  const read = sources.map(({ name, partition, visibility }) => [name, partition, visibility]);
  const definition = digestOf(JSON.stringify([own, columns, read, ...(history ? ['keep'] : [])]), 12);
  return { ...own, id: jobId(job), name: job.name, definition, needs: needs.map(jobId), sources, columns, history };
}

type Own<Spec> = Spec extends JobSpec ? Omit<Spec, keyof CommonSpec> : never;

function ownPart(job: Job): Own<JobSpec> {
  switch (job.kind) {
    case 'derived-table':
      return { kind: job.kind, ...querySpec(job.sql), incremental: job.incremental };
    case 'keyed-table':
      return keyedPart(job);
    case 'check':
      return { kind: job.kind, ...querySpec(job.sql) };
  }
}

function copyPart(stream: Stream): Own<DerivedSpec> {
  return {
    kind: 'derived-table',
    ...querySpec(sql`SELECT * FROM ${stream}`),
    incremental: { by: PARTITION_KEY, every: stream.partition.every, beforeSeconds: 0, afterSeconds: 0, whole: [] },
    settlesAfterSeconds: SETTLES_AFTER_SECONDS,
  };
}

function querySpec(query: Sql): QuerySpec {
  const views = new Set<View>();
  const visit = (uses: readonly Declaration[]): void => {
    for (const view of uses.filter(isView) as View[]) {
      if (!views.has(view)) visit(view.uses);
      views.add(view);
    }
  };
  visit(query.uses);
  return {
    sql: renderSql(query),
    views: [...views].map((view) => ({ name: view.name, sql: viewSql(view) })),
    readsClock: readsClock(query),
  };
}

/** PostgreSQL never leaves a value of these types out of a change. */
const FIXED_SIZE: readonly ColumnType['kind'][] = ['boolean', 'int', 'bigint', 'double', 'date', 'timestamp'];

function keyedPart(table: KeyedTable): Own<KeyedSpec> {
  const { kind, from, key, orderBy, deletedWhen, watchesLog } = table;
  const ties: Readonly<Record<typeof from.kind, readonly string[]>> = {
    // A stream has no order of its own, so a delete wins a tie. An erased change loses it.
    stream: [DELETED, RECORD_ID.name],
    files: [SOURCE_FILE.name, SOURCE_LINE.name],
  };
  // A file set's own column named source_line is stored already.
  const carried = [RECORD_ID, SOURCE_FILE, SOURCE_LINE].filter(
    ({ name }) => ties[from.kind].includes(name) && !from.columns.some((column) => column.name === name),
  );
  const isDebezium = from.kind === 'stream' && from.changes?.format === 'debezium';
  const large = from.columns.filter(
    (column) =>
      isDebezium &&
      !key.includes(column.name) &&
      !CHANGE_COLUMNS.includes(column) &&
      !FIXED_SIZE.includes(column.type.kind),
  );
  return {
    kind,
    large: large.map(({ name }, index) => ({ name, order: orderColumn(index) })),
    isPartitioned: from.partition !== undefined,
    canLoseChanges: from.kind === 'stream' && from.uniqueBy.length > 0,
    key,
    order: [...orderBy, ...ties[from.kind]],
    carried: carried.map(({ name, type }) => ({ name, type })),
    deletedWhen: deletedWhen ? renderSql(deletedWhen) : 'false',
    watchesLog,
    outline: outlineOf(table),
  };
}

function byTime(table: Stream | Files, columns: readonly Field[]): Pick<Source, 'partition' | 'columns'> {
  const [partition, by] = [timePartitionOf(table), table.partition?.by];
  if (!partition) return {};
  if (!columns.some(({ name, type }) => name === by && type.kind === 'timestamp')) return { partition };
  return { partition: { ...partition, timestamp: by }, columns: columns.map(({ name }) => name) };
}

function sourceOf(declaration: Declaration, layout: Layout, jobs: Jobs): Source {
  const table = narrowed(declaration);
  const named = { name: table.name, relation: distinctName(table) };
  const landed = { ...named, prefix: layout.table(table) };
  switch (table.kind) {
    case 'stream': {
      const visibility = `${table.partition.since} ${deduplicatedSql({ ...table, tableColumns: [] })}`;
      return { ...landed, ...byTime(table, table.tableColumns), visibility };
    }
    case 'files':
      return { ...landed, ...byTime(table, catalogColumns(jobs, table)) };
    case 'folder':
    case 'export':
      return landed;
    case 'derived-table': {
      const partition = timePartitionOf(table);
      if (!partition) return named;
      return { ...named, relation: currentName(table), partition, columns: table.tableColumns.map(({ name }) => name) };
    }
    case 'keyed-table':
      return named;
    case 'view':
    case 'query':
    case 'check':
    case 'warehouse-table':
    case 'spectrum-view':
    case 'migration':
    case 'dashboard':
    case 'readers':
      throw new TypeError(`${table.kind} "${table.name}" is not stored in the lake`);
  }
}
