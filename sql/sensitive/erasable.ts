import { DeclarationError } from '../../model/core/errors';
import type { Platform } from '../../model/platform/platform';
import { personalDatasets } from '../../model/privacy/plan';
import { identifiesPeople } from '../../model/privacy/subjects';
import { IdColumns } from './id-copies';
import { Sensitivity, type Marking } from './sensitive-columns';

/** What names a person. Even a sum of one such value gives it away. */
const namingBy = (ids: IdColumns): Marking => ({
  columnsOf: (dataset) =>
    identifiesPeople(dataset)
      ? dataset.columns.map((each) => (each.identifies ? { ...each, sensitive: true } : each))
      : [],
  // Readers may be allowed to see an id, but it is still an id.
  insists: (table, column) => ids.of(table).some(({ name }) => name === column.name),
});

/** Any value of a person's row, unless its column is declared safe. */
const ROW_VALUES: Marking = {
  columnsOf: (dataset) =>
    identifiesPeople(dataset) ? dataset.tableColumns.map((each) => ({ sensitive: true, ...each })) : [],
  totals: ['sum', 'avg'],
};

/** No erasure reaches history, so it may hold only its day, counts, sums and averages of people's rows. */
function historyFaults(platform: Platform): string[] {
  const naming = new Sensitivity(platform, namingBy(new IdColumns(platform)));
  const rowValues = new Sensitivity(platform, ROW_VALUES);
  return platform.tables.flatMap((table) => {
    if (table.onExpiry !== 'keep') return [];
    const fault = ([column, origin]: readonly [string, string], fix: string): string =>
      `${table.kind} "${table.name}": it keeps its history, where no erasure reaches, and its column ${column} comes from ${origin}. ${fix}`;
    const named = naming.columnsOf(table);
    if (table.kind === 'keyed-table') {
      const fix = "Set onExpiry: 'follow', and keep what you need in a derived table without that column.";
      return [...named].slice(0, 1).map((found) => fault(found, fix));
    }
    const day = table.tableColumns.find(({ name, type }) => name === table.incremental?.by && type.kind === 'date');
    const values = [...rowValues.columnsOf(table)].filter(([name]) => name !== day?.name && !named.has(name));
    return [
      ...[...named].map((found) => fault(found, "Leave the column out, or set onExpiry: 'follow'.")),
      ...values.map((found) =>
        fault(
          found,
          "Keep only a count, sum or average of it, or set onExpiry: 'follow'. If it tells nothing of any one person, declare it with sensitive: false.",
        ),
      ),
    ];
  });
}

/** Throws a declaration error for each place that would keep a person through an erasure. */
export function assertErasable(platform: Platform): void {
  const histories = historyFaults(platform);
  const unreadable = personalDatasets(platform).flatMap((dataset) =>
    dataset.kind === 'stream' && dataset.format === 'orc'
      ? `stream "${dataset.name}": no one can be erased from ORC files. Use format: 'parquet'.`
      : [],
  );
  if (histories.length + unreadable.length > 0) throw new DeclarationError([...histories, ...unreadable]);
}
