import { quoteName, quoteText } from '../../model/core/sql-text';
import { CHANGE_OP, CHANGED_AT, UNCHANGED_COLUMNS } from '../../model/streams/changes';
import { DELETED, LATEST, OWN_ORDER, PERIOD, RANK } from '../../model/tables/names';
import type { KeyedSpec, Source } from '../../model/tables/spec';
import type { Build, Merge } from '../../model/tables/state';
import { erasedDeletes } from './erased-changes';
import { nameList } from './select';
import { insertion } from './statements';
import { orStop } from './stops';

export interface Changes {
  /** A condition on the source's partitions. @default all of them */
  readonly partitions?: string;
  /** Further changes: see `keptChanges`. */
  readonly kept?: string;
  readonly hasErased?: boolean;
}

/** A snapshot's rows may have no position in the log, so the time of an insert says nothing about the log. */
const loggedAt = (alias = ''): string =>
  `CASE WHEN ${alias}${CHANGE_OP.name} <> 'insert' THEN ${alias}${CHANGED_AT.name} END`;

/** MySQL dates a change by the start of its statement, so times that are closer can be in either order. */
const isLongAfter = (time: string, alias = ''): string => `${time} > ${alias}${CHANGED_AT.name} + INTERVAL '1' DAY`;

/** Every change with its mark as a delete, and before that the columns that it leaves out, if any can be. */
function changesSelect(table: KeyedSpec, { partitions, kept, hasErased }: Changes): string {
  const { sources, key, columns, carried, large, deletedWhen } = table;
  // Rows that landed before the key became required may have none.
  const conditions = [...key.map((name) => `${quoteName(name)} IS NOT NULL`), ...(partitions ? [partitions] : [])];
  const from = `FROM ${quoteName((sources[0] as Source).relation)} WHERE ${conditions.join(' AND ')}`;
  const names = nameList([...columns, ...carried, ...(large.length > 0 ? [UNCHANGED_COLUMNS] : [])]);
  const others = [...(hasErased ? [erasedDeletes(table, from)] : []), ...(kept ? [kept] : [])];
  const whole = (rows: string): string =>
    large.length > 0 ? `SELECT ${nameList([...columns, ...carried])}, NULL, ${DELETED} FROM (${rows})` : rows;
  return [`SELECT ${names}, coalesce((${deletedWhen}\n), false) AS ${DELETED}\n${from}`, ...others.map(whole)].join(
    '\nUNION ALL ',
  );
}

/** A change's place in the table's order, as text. Debezium's own columns sort as text, and so do false and true. */
function orderText({ order }: KeyedSpec): string {
  const parts = order.slice(0, order.indexOf(DELETED) + 1);
  return parts.map((name) => `coalesce(CAST(${quoteName(name)} AS varchar), '')`).join(" || ' ' || ");
}

/** The newest change of each key, deletes included, as rows of a period. */
export function newestSelect(table: KeyedSpec, period: string, changes: Changes): string {
  const { key, order, large, watchesLog } = table;
  const columns = [...table.columns, ...table.carried];
  const ofKey = `PARTITION BY ${key.map(quoteName).join(', ')}`;
  const orderOf = (name: string): string =>
    `CASE WHEN contains(${UNCHANGED_COLUMNS.name}, ${quoteText(name)}) THEN NULL ELSE ${OWN_ORDER} END`;
  const values = columns.map(({ name }) =>
    large.some((column) => column.name === name)
      ? `max_by(${quoteName(name)}, ${orderOf(name)}) OVER (${ofKey}) AS ${quoteName(name)}`
      : quoteName(name),
  );
  const newestFirst = order.map((name) => `${quoteName(name)} DESC NULLS LAST`).join(', ');
  const ranked = [
    ...values,
    ...large.map(({ name, order }) => `max(${orderOf(name)}) OVER (${ofKey}) AS ${order}`),
    ...(watchesLog ? [`max(${loggedAt()}) OVER (${ofKey}) AS ${LATEST}`] : []),
    DELETED,
    `row_number() OVER (${ofKey} ORDER BY ${newestFirst}) AS ${RANK}`,
  ];
  const stored = [
    nameList(columns),
    ...large.map(({ order }) => order),
    watchesLog ? `${orStop(DELETED, isLongAfter(LATEST), 'lakewright_log_restarted')} AS ${DELETED}` : DELETED,
    `${quoteText(period)} AS ${PERIOD}`,
  ];
  const all = changesSelect(table, changes);
  const ordered = large.length > 0 ? `SELECT *, ${orderText(table)} AS ${OWN_ORDER} FROM (${all})` : all;
  return `SELECT ${stored.join(', ')} FROM (SELECT ${ranked.join(', ')} FROM (${ordered})) WHERE ${RANK} = 1`;
}

/** Whether the change `s` comes after the stored row `t`. Null is the least value. */
function isNewer([first, ...others]: readonly string[]): string {
  const [change, stored] = ['s', 't'].map((alias) => `${alias}.${quoteName(first as string)}`);
  const tie = others.length > 0 ? ` OR (${change} IS NOT DISTINCT FROM ${stored} AND ${isNewer(others)})` : '';
  return `(${change} > ${stored} OR (${stored} IS NULL AND ${change} IS NOT NULL)${tie})`;
}

function replacesRow({ order, watchesLog }: KeyedSpec): string {
  const wins = isNewer(order);
  if (!watchesLog) return wins;
  const isLoserLater = `CASE WHEN ${wins} THEN ${isLongAfter(loggedAt('t.'), 's.')} ELSE ${isLongAfter(loggedAt('s.'), 't.')} END`;
  return orStop(wins, isLoserLater, 'lakewright_log_restarted');
}

/** Keeps the newer of each change and its key's row in a period. */
export function upsert({ id, columns }: Build, table: KeyedSpec, period: string, changes: Changes): Merge {
  const { key, large } = table;
  const filled = large.flatMap((column) => [column.name, column.order].map((name) => ({ name, order: column.order })));
  const fills = filled.map(({ name, order }) => {
    const column = quoteName(name);
    return `${column} = CASE WHEN ${isNewer([order])} THEN s.${column} ELSE t.${column} END`;
  });
  const others = columns
    .filter(({ name }) => name !== PERIOD && !key.includes(name) && !filled.some((each) => each.name === name))
    .map(({ name }) => `${quoteName(name)} = s.${quoteName(name)}`);
  const hasNewerValue = large.map((column) => isNewer([column.order])).join(' OR ');
  const sameKey = key.map((name) => `t.${quoteName(name)} = s.${quoteName(name)}`);
  const clauses = [
    `ON ${[...sameKey, `t.${PERIOD} = ${quoteText(period)}`].join(' AND ')}`,
    `WHEN MATCHED AND ${replacesRow(table)} THEN UPDATE SET ${[...others, ...fills].join(', ')}`,
    // A late change can hold the value that a newer one left out.
    ...(large.length > 0 ? [`WHEN MATCHED AND (${hasNewerValue}) THEN UPDATE SET ${fills.join(', ')}`] : []),
    `WHEN NOT MATCHED THEN ${insertion(columns)}`,
  ];
  return {
    kind: 'merge',
    build: id,
    columns,
    periods: [period],
    keepsRows: true,
    source: newestSelect(table, period, changes),
    clauses: clauses.join('\n'),
  };
}
