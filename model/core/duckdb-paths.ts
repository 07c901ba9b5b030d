import { quoteText } from './sql-text';

/** DuckDB reads every path as a glob. */
export const quotePath = (path: string): string => quoteText(path.replace(/[*?[]/g, '[$&]'));

/** Parquet files as a table. DuckDB's own reading of partitions would take `key=value` from any folder above them. */
export const parquetTable = (paths: readonly string[], ...options: string[]): string =>
  `read_parquet(${[`[${paths.map(quotePath).join(', ')}]`, 'hive_partitioning = false', ...options].join(', ')})`;
