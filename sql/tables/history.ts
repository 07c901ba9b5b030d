import { trinoType, type Field } from '../../model/core/column-types';
import { quoteName, quoteText } from '../../model/core/sql-text';
import type { HistorySpec } from '../../model/tables/history';
import { buildName, DELETED, EXPIRED, PERIOD } from '../../model/tables/names';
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

/** The newest expired change of each key, from a keyed table's build, for `newestSelect`. */
export function keptChanges(table: KeyedSpec, from: Build): string {
  const values = [...keptValues(table, from, [...table.columns, ...table.carried]), DELETED];
  return `SELECT ${values.join(', ')} FROM ${quoteName(buildName(table, from.id))} WHERE ${PERIOD} = ${quoteText(EXPIRED)}`;
}
