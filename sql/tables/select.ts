import type { Field } from '../../model/core/column-types';
import { PERIOD_FORMATS, type Period } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import type { Incremental } from '../../model/tables/derived-table';
import { PERIOD, RANK, REST } from '../../model/tables/names';
import { rangesOf, spanOf, widened, type Span } from '../../model/tables/periods';
import type { CheckSpec, DerivedSpec, Source } from '../../model/tables/spec';
import { castList } from '../../model/views/view';
import { orStop } from './stops';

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
  const isWanted = periods.length > 0 ? `${PERIOD} IN (${textList(periods)})` : 'false';
  if (!hasOnlyDatedRows(table)) return `SELECT * FROM (${placed}) WHERE ${isWanted}`;
  // The stop is in the select list, because an engine may test a filter before those of the user's SQL.
  const by = quoteName(incremental.by);
  const dateOrStop = `CASE WHEN ${orStop('true', `${by} IS NULL`, 'lakewright_no_period')} THEN ${by} END AS ${by}`;
  const values = table.columns.map(({ name }) => (name === incremental.by ? dateOrStop : quoteName(name)));
  return `SELECT ${values.join(', ')}, ${PERIOD} FROM (${placed}) WHERE ${isWanted} OR ${by} IS NULL`;
}

/** Whether each row that it reads by range has a time. A row without a period then depends on which periods were read. */
function hasOnlyDatedRows({ sources, incremental }: DerivedSpec): boolean {
  const partitions = sources.flatMap((source) => rangedPartition(source, incremental) ?? []);
  return partitions.length > 0 && partitions.every(({ catchAll }) => catchAll === undefined);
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
