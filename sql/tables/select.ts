import type { Field } from '../../model/core/column-types';
import { PARTITION_KEY, PERIOD_FORMATS, type Period } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { CHANGE_ORDER, UNCHANGED_COLUMNS } from '../../model/streams/changes';
import type { Incremental } from '../../model/tables/derived-table';
import { DELETED, PERIOD, RANK, REST, WIPE } from '../../model/tables/names';
import { rangesOf, spanOf, widened, type Span } from '../../model/tables/periods';
import type { CheckSpec, DerivedSpec, KeyedSpec, Source } from '../../model/tables/spec';
import { castList } from '../../model/views/view';
import { erasedDeletes } from './erased-changes';

export const nameList = (columns: readonly Pick<Field, 'name'>[], alias = ''): string =>
  columns.map(({ name }) => alias + quoteName(name)).join(', ');

export const textList = (values: readonly string[]): string => values.map(quoteText).join(', ');

/** A condition that holds where `value` is one of `others`, or a period that overlaps one of the spans. */
function within(value: string, spans: readonly Span[], every: Period, others: readonly string[] = []): string {
  const ranges = rangesOf(spans, every);
  const singles = [...ranges.flatMap(([first, last]) => (first === last ? [first] : [])), ...others];
  const tests = [
    ...(singles.length > 0 ? [`${value} IN (${textList(singles)})`] : []),
    ...ranges.flatMap(([first, last]) =>
      first === last ? [] : [`${value} BETWEEN ${quoteText(first)} AND ${quoteText(last)}`],
    ),
  ];
  return tests.join(' OR ') || 'false';
}

/** How an incremental table reads a source a range at a time, if it does. */
export function rangedPartition({ name, partition }: Source, incremental?: Incremental): Source['partition'] {
  return incremental && !incremental.whole.includes(name) ? partition : undefined;
}

/** A time as the `dt` of its period. */
const periodText = (time: string, every: Period): string =>
  `replace(substr(CAST(${time} AS varchar), 1, ${PERIOD_FORMATS[every].length}), ' ', '-')`;

/**
 * Athena rounds a timestamp to the millisecond, which carries 23:59:59.9996 into a day that does not read its partition.
 * This select list keeps such a time at the last millisecond of its partition.
 */
function keptInPartition({ columns }: Source, partition: Source['partition']): string | undefined {
  if (!columns || !partition?.timestamp) return undefined;
  const { column, every, timestamp } = partition;
  const time = quoteName(timestamp);
  const earlier = `date_add('millisecond', -1, ${time})`;
  const isCarried = `${time} = date_trunc('${every}', ${time}) AND ${periodText(earlier, every)} = ${column}`;
  const kept = `CASE WHEN ${isCarried} THEN ${earlier} ELSE ${time} END AS ${time}`;
  return columns.map((name) => (name === timestamp ? kept : quoteName(name))).join(', ');
}

/**
 * Puts WITH queries before a job's SQL that take the names of its sources and views. So every path to a stream leaves
 * out its repeats, and every path to a source has the same filter.
 */
function withSources(
  { sources, views, incremental }: Pick<DerivedSpec, 'sources' | 'views' | 'incremental'>,
  select: string,
  filterOf: (source: Source) => string | undefined = () => undefined,
): string {
  const named = sources.flatMap((source) => {
    const { name, relation, alias = name, columns } = source;
    const filter = filterOf(source);
    const kept = keptInPartition(source, rangedPartition(source, incremental));
    const rows = `SELECT ${kept ?? '*'} FROM ${quoteName(relation)}${filter ? ` WHERE ${filter}` : ''}`;
    const all = columns?.map(quoteName).join(', ') ?? '*';
    return [
      ...(filter || kept ? [{ name: relation, sql: rows }] : []),
      ...[...new Set([name, alias])]
        .filter((other) => other !== relation)
        .map((other) => ({ name: other, sql: `SELECT ${all} FROM ${quoteName(relation)}` })),
    ];
  });
  const queries = [...named, ...views].map(({ name, sql }) => `${quoteName(name)} AS (${sql})`);
  return queries.length > 0 ? `WITH ${queries.join(',\n')}\n${select}` : select;
}

const typedSelect = ({ columns, sql }: DerivedSpec): string => `SELECT ${castList(columns)} FROM (\n${sql}\n)`;

/** What a derived table must always equal. */
export const fullSelect = (table: DerivedSpec): string => withSources(table, typedSelect(table));

/** A row's period, written like a `dt`. */
export function periodOf({ by, every }: Incremental): string {
  return periodText(quoteName(by), every);
}

/**
 * The rows of some periods, each with its period, computed from only the partitions that those periods read.
 * @param known every period that has partitions to read. A row of any other belongs to the rest.
 */
export function periodsSelect(table: DerivedSpec, periods: readonly string[], known: readonly string[]): string {
  const { incremental } = table;
  if (!incremental) return `SELECT *, '${REST}' AS ${PERIOD} FROM (${fullSelect(table)})`;
  const dated = (all: readonly string[]): Span[] => all.filter((period) => period !== REST).map(spanOf);
  const read = dated(periods).map((span) => widened(span, incremental.beforeSeconds, incremental.afterSeconds));
  const rows = withSources(table, typedSelect(table), (source) => {
    const partition = rangedPartition(source, incremental);
    return partition && within(partition.column, read, partition.every, partition.catchAll ? [partition.catchAll] : []);
  });
  const period = periods.includes(REST)
    ? `CASE WHEN ${within(PERIOD, dated(known), incremental.every)} THEN ${PERIOD} ELSE '${REST}' END`
    : PERIOD;
  const withPeriod = `SELECT *, ${periodOf(incremental)} AS ${PERIOD} FROM (${rows})`;
  const placed = `SELECT ${nameList(table.columns)}, ${period} AS ${PERIOD} FROM (${withPeriod})`;
  return `SELECT * FROM (${placed}) WHERE ${periods.length > 0 ? `${PERIOD} IN (${textList(periods)})` : 'false'}`;
}

interface Changes {
  /** @default all */
  readonly partitions?: readonly string[];
  /** Further changes: see `keptChanges`. */
  readonly kept?: string;
  readonly hasErased?: boolean;
}

/** The newest change of each key, deletes included. */
export function newestSelect(table: KeyedSpec, { partitions, kept, hasErased }: Changes = {}): string {
  const { sources, key, order, large, deletedWhen } = table;
  const columns = [...table.columns, ...table.carried];
  const conditions = [
    // Rows that landed before the key became required may have none.
    ...key.map((name) => `${quoteName(name)} IS NOT NULL`),
    ...(partitions ? [`${PARTITION_KEY} IN (${textList(partitions)})`] : []),
  ];
  // The suffix sorts before all else in an order, so it only makes a value win a tie with an erased one.
  const ownOrder = `${CHANGE_ORDER.name}${table.outline ? " || '!'" : ''}`;
  const orders = large.map(({ name, order }) => {
    const isLeftOut = `contains(${UNCHANGED_COLUMNS.name}, ${quoteText(name)})`;
    return `CASE WHEN ${isLeftOut} THEN NULL ELSE ${ownOrder} END AS ${order}`;
  });
  const from = `FROM ${quoteName((sources[0] as Source).relation)} WHERE ${conditions.join(' AND ')}`;
  const landed = `SELECT ${[nameList(columns), ...orders].join(', ')}, coalesce((${deletedWhen}\n), false) AS ${DELETED}
${from}${hasErased ? `\nUNION ALL ${erasedDeletes(table, from)}` : ''}`;
  const changes = kept ? `SELECT *, false AS ${WIPE} FROM (${landed}) UNION ALL ${kept}` : landed;
  const wiped = kept ? [WIPE] : [];

  const ofKey = `PARTITION BY ${key.map(quoteName).join(', ')}`;
  const values = columns.map(({ name }) => {
    const own = large.find((column) => column.name === name);
    return own ? `max_by(${quoteName(name)}, ${own.order}) OVER (${ofKey}) AS ${quoteName(name)}` : quoteName(name);
  });
  const newestFirst = [...wiped, ...order.map((name) => `${quoteName(name)} DESC NULLS LAST`)].join(', ');
  const ranked = [
    ...values,
    ...large.map(({ order }) => `max(${order}) OVER (${ofKey}) AS ${order}`),
    DELETED,
    ...wiped,
    `row_number() OVER (${ofKey} ORDER BY ${newestFirst}) AS ${RANK}`,
  ];
  const stored = [nameList(columns), ...large.map(({ order }) => order), DELETED, `'${REST}' AS ${PERIOD}`];
  return `SELECT ${stored.join(', ')} FROM (SELECT ${ranked.join(', ')} FROM (${changes})) WHERE ${RANK} = 1${kept ? ` AND NOT ${WIPE}` : ''}`;
}

export const SAMPLE_ROWS = 10;

/** Some failing rows, each with the number of all of them as its first cell. */
export function failuresSelect(check: CheckSpec): string {
  return withSources(check, `SELECT count(*) OVER () AS ${RANK}, * FROM (\n${check.sql}\n) LIMIT ${SAMPLE_ROWS}`);
}

/** An incremental table's rows with their periods, to compare. */
export function comparable({ columns, incremental }: DerivedSpec, rows: string): string {
  return `SELECT ${nameList(columns)}, ${periodOf(incremental as Incremental)} AS ${PERIOD} FROM (${rows})`;
}
