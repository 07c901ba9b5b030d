import { trinoType, type Field } from '../../model/core/column-types';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { CHANGE_ORDER } from '../../model/streams/changes';
import type { HistorySpec } from '../../model/tables/history';
import { buildName, DELETED, PERIOD, WIPE } from '../../model/tables/names';
import { periodAt } from '../../model/tables/periods';
import type { DerivedSpec, KeyedSpec, TableSpec } from '../../model/tables/spec';
import type { Build } from '../../model/tables/state';
import { textList } from './select';

/** The column of a build that holds the values of a declared one. */
export function keptColumn({ formerNames }: HistorySpec, from: Build, { name }: Field): Field | undefined {
  const names = [name, ...(Object.hasOwn(formerNames, name) ? (formerNames[name] as string[]) : [])];
  return names.flatMap((each) => from.columns.find((column) => column.name === each) ?? [])[0];
}

/** A build's values in today's columns. A column that it lacks is null. */
function keptValues(table: TableSpec, from: Build, columns: readonly Field[]): string[] {
  return columns.map((column) => {
    const kept = keptColumn(table.history as HistorySpec, from, column);
    return `CAST(${kept ? quoteName(kept.name) : 'NULL'} AS ${trinoType(column.type)}) AS ${quoteName(column.name)}`;
  });
}

/** The stored rows of some periods, for the build that replaces `from`. */
export function keptPeriods(table: DerivedSpec, from: Build, periods: readonly string[]): string {
  const values = [...keptValues(table, from, table.columns), PERIOD];
  return `SELECT ${values.join(', ')} FROM ${quoteName(buildName(table, from.id))} WHERE ${PERIOD} IN (${textList(periods)})`;
}

/**
 * A keyed table's stored rows as changes, for `newestSelect`. A row whose change has expired stands in for that change.
 * Any other row is marked as wiped: it only lends the large values that no remaining change includes.
 */
export function keptChanges(table: KeyedSpec, from: Build, sealedBefore: number): string {
  const { every, catchAll } = table.history as HistorySpec;
  const tests = [
    `${PARTITION_KEY} < ${quoteText(periodAt(sealedBefore, every))}`,
    ...(catchAll ? [`${PARTITION_KEY} <> ${quoteText(catchAll)}`] : []),
  ];
  const isSealed = `(${tests.join(' AND ')})`;
  const values = [
    ...keptValues(table, from, [...table.columns, ...table.carried]),
    ...table.large.map(({ order }) => `CASE WHEN ${isSealed} THEN ${CHANGE_ORDER.name} ELSE '' END AS ${order}`),
    DELETED,
    `NOT ${isSealed} AS ${WIPE}`,
  ];
  const filter = table.large.length > 0 ? '' : ` WHERE ${isSealed}`;
  return `SELECT ${values.join(', ')} FROM ${quoteName(buildName(table, from.id))}${filter}`;
}
