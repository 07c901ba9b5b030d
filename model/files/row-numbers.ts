import { generatedColumn, type Column } from '../core/columns';
import type { Platform } from '../platform/platform';
import type { Files } from './files';

/** Neither Redshift nor Athena keeps the order of a file's rows, so it is stored. Files landed without it read as null. */
export const SOURCE_LINE: Column = {
  ...generatedColumn('source_line', 'Greater for each later row of one upload'),
  type: { kind: 'bigint' },
};

/** A table's own column of that name takes the place of the generated one. */
export const lacksSourceLine = (columns: readonly { readonly name: string }[]): boolean =>
  !columns.some(({ name }) => name === SOURCE_LINE.name);

const feedsKeyedTable = ({ tables }: Pick<Platform, 'tables'>, dataset: Files): boolean =>
  tables.some((table) => table.kind === 'keyed-table' && table.from === dataset);

const feedsMerge = ({ warehouse }: Platform, dataset: Files): boolean =>
  warehouse.some((table) => table.kind === 'warehouse-table' && table.merge && table.from === dataset);

/** Whether a file set's Parquet stores `source_line`. Numbering takes one thread, so it is done only where ties matter. */
export function isNumbered(platform: Platform, dataset: Files): boolean {
  return lacksSourceLine(dataset.columns) && (feedsKeyedTable(platform, dataset) || feedsMerge(platform, dataset));
}

/** Whether small files land together. Keyed tables and the warehouse go by single uploads, so their sources never do. */
export function isBatched(platform: Platform, dataset: Files): boolean {
  const feedsWarehouse = platform.warehouse.some((table) => table.kind === 'warehouse-table' && table.from === dataset);
  return dataset.batchEvery !== undefined && !feedsWarehouse && !feedsKeyedTable(platform, dataset);
}

/** The columns of a file set's Glue table. It shows `source_line` only where Athena needs it, for a keyed table. */
export function catalogColumns(platform: Pick<Platform, 'tables'>, dataset: Files): readonly Column[] {
  const shown = lacksSourceLine(dataset.columns) && feedsKeyedTable(platform, dataset);
  return shown ? [...dataset.tableColumns, SOURCE_LINE] : dataset.tableColumns;
}
