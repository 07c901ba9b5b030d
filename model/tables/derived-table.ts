import { readColumns, type Column } from '../core/columns';
import { faultsOf, type Declaration, type Table } from '../core/declaration';
import type { Faults } from '../core/faults';
import type { Period } from '../core/partitioning';
import type { CheckedColumns, ColumnsInput, ColumnsOfType, Row } from '../core/row-types';
import { anything, description, duration, flag, listOf, oneOf, rule, schedule, text } from '../core/rules';
import type { Duration, Schedule } from '../core/rules';
import { storedSources } from '../platform/catalog';
import { isDeclaration } from '../platform/kinds';
import { athenaSql, sqlTemplate, type Sql } from '../views/sql';
import { timePartitionOf } from './by-time';
import { checkKeptPeriods, onExpiry, requireOnExpiry, type OnExpiry } from './history';
import { HOURLY, namedColumns, readsClock } from './declaring';
import { BOOKKEEPING_COLUMNS } from './names';

export interface IncrementalOptions<TimeColumn extends string = string> {
  /** The date or timestamp column that puts each row of the table in a period, in UTC. */
  readonly by: TimeColumn;
  /** The length of a period, which is the least that a refresh replaces. @default 'day' */
  readonly every?: Period;
  /** How far before a period its rows look in the sources. @default '0 days' */
  readonly before?: Duration;
  /** How far after a period its rows look in the sources. @default '0 days' */
  readonly after?: Duration;
  /**
   * Sources that are partitioned by another time than `by`, such as customers by sign-up date. They are read whole.
   * Required, even if empty, when several sources are partitioned by time. @default none
   */
  readonly whole?: readonly Declaration[];
}

export interface DerivedTableOptions<C extends ColumnsInput> {
  /** Each is taken from the result of `sql` by name, and cast to its type. */
  readonly columns: CheckedColumns<C>;
  /** One SELECT, in Athena's SQL. A stream is read without its repeats. */
  readonly sql: Sql;
  /** Replaces only the periods whose sources have changed. @default any change replaces every row */
  readonly incremental?: IncrementalOptions<ColumnsOfType<C, 'timestamp' | 'date'>>;
  /**
   * Required when a source has `expireAfter`. With 'follow', rows go when those that they were made from expire. With
   * 'keep', they stay as history, also through a full refresh. 'keep' needs `incremental`. @default none
   */
  readonly onExpiry?: OnExpiry;
  /** How often AWS brings it up to date. @default '1 hour' */
  readonly schedule?: Schedule;
  /** The first line of its view in Athena, as a comment. @default none */
  readonly description?: string;
  /** Set it to false if synth refuses SQL that Athena runs. @default true */
  readonly check?: boolean;
}

export interface Incremental {
  readonly by: string;
  readonly every: Period;
  readonly beforeSeconds: number;
  readonly afterSeconds: number;
  /** The names of the sources that are read whole. */
  readonly whole: readonly string[];
}

export interface DerivedTable<R = unknown> extends Table<R, 'derived-table'> {
  readonly sql: Sql;
  readonly incremental?: Incremental;
  readonly onExpiry?: OnExpiry;
  /** An EventBridge Scheduler expression. */
  readonly schedule: string;
  readonly description?: string;
  readonly check: boolean;
}

/**
 * Declares a stored table that is kept equal to a SELECT over datasets, exports, views and other tables.
 *
 * @example
 * const dailyUsers = derivedTable('daily_users', {
 *   columns: { day: 'date', users: 'bigint' },
 *   sql: sql`SELECT CAST(sent_at AS date) AS day, count(DISTINCT user_id) AS users FROM ${events} GROUP BY 1`,
 *   incremental: { by: 'day' },
 * });
 */
export function derivedTable<const C extends ColumnsInput>(
  name: string,
  options: DerivedTableOptions<C>,
): DerivedTable<Row<C>> {
  const faults = faultsOf('derived-table', name);
  const rules = {
    columns: { ...anything, expected: "an object like { day: 'date' }" },
    sql: sqlTemplate,
    incremental: anything,
    onExpiry,
    schedule,
    description,
    check: flag,
  };
  const given = faults.options('', options, rules, ['columns', 'sql']);
  const tableColumns = readColumns(faults, given.columns, BOOKKEEPING_COLUMNS);
  const sql = athenaSql(faults, given.sql);
  const incremental =
    given.incremental === undefined ? undefined : readIncremental(faults, given.incremental, tableColumns, sql);
  requireOnExpiry(faults, options?.onExpiry, sql);
  if (given.onExpiry === 'keep') checkKeptPeriods(faults, { uses: sql.uses, incremental });
  return {
    kind: 'derived-table',
    name,
    tableColumns,
    sql,
    incremental,
    onExpiry: given.onExpiry,
    schedule: given.schedule ?? HOURLY,
    description: given.description,
    check: given.check ?? true,
    uses: sql.uses,
    faults: faults.found,
  };
}

function readIncremental(faults: Faults, input: unknown, columns: readonly Column[], sql: Sql): Incremental {
  const reach = duration('0 days', '366 days');
  const rules = {
    by: text(),
    every: oneOf('hour', 'day', 'month'),
    before: reach,
    after: reach,
    whole: listOf(rule<Declaration>('a table that the SQL reads', isDeclaration)),
  };
  const { by, every = 'day', before = 0, after = 0, whole } = faults.options('incremental', input, rules, ['by']);
  const [column] = namedColumns(faults, 'incremental.by', by === undefined ? by : [by], columns);
  if (column && column.type.kind !== 'date' && column.type.kind !== 'timestamp') {
    faults.add(`incremental.by is "${by}", which has the type ${column.type.kind}. Name a date or timestamp column.`);
  } else if (column?.type.kind === 'date' && every === 'hour') {
    faults.add(`incremental.every is "hour", but "${by}" is a date. Use "day" or "month".`);
  }
  const sources = storedSources(sql.uses);
  const wholeSources = storedSources(whole ?? []);
  for (const { name } of wholeSources.filter((table) => !sources.includes(table))) {
    faults.add(`incremental.whole lists "${name}", which the SQL does not read. Take it out.`);
  }
  const ranged = sources.filter(timePartitionOf).map(({ name }) => `"${name}"`);
  if (!whole && ranged.length > 1) {
    faults.add(
      `sql reads ${ranged.join(' and ')}, and each would be read only for the period that is computed. ` +
        'List in incremental.whole those whose other rows matter too, or set it to [] if there are none.',
    );
  }
  if (readsClock(sql)) {
    faults.add(
      'sql asks for the present time, so a period could change while its sources do not. ' +
        'Move that part to a view of this table, or leave out incremental.',
    );
  }
  return {
    by: column?.name ?? '',
    every,
    beforeSeconds: before,
    afterSeconds: after,
    whole: wholeSources.map(({ name }) => name),
  };
}
