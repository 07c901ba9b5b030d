import { PARTITION_KEY } from '../core/partitioning';
import { storedNames } from '../core/renames';
import { quoteName } from '../core/sql-text';
import { RECORD_ID, type Stream } from './stream';

/** The window in which the first row is the one to keep. It holds the partition key, so that a filter on that still prunes. */
function repeatsOf({ uniqueBy }: Stream): string {
  if (uniqueBy.length === 0) return `PARTITION BY ${PARTITION_KEY}, ${RECORD_ID.name}`;
  const key = uniqueBy.map(quoteName);
  // Rows that landed before the key was declared may lack it. They repeat no other row, so their own id stands in.
  const keyless = `CASE WHEN ${key.map((name) => `${name} IS NULL`).join(' OR ')} THEN ${RECORD_ID.name} END`;
  return `PARTITION BY ${PARTITION_KEY}, ${key.join(', ')}, ${keyless} ORDER BY ${RECORD_ID.name}`;
}

/** Selects each row of a stream once. Trino and DuckDB read it alike. */
export function deduplicatedSql(stream: Stream, table = quoteName(stream.name)): string {
  const columns = stream.tableColumns.map((column) => quoteName(column.name)).join(', ');
  const delivery = `row_number() OVER (${repeatsOf(stream)}) AS "delivery number"`;
  return `SELECT ${columns} FROM (SELECT ${columns}, ${delivery} FROM ${table}) WHERE "delivery number" = 1`;
}

/** The same over the Glue table, in which the rows from before a rename have their values in a former column. */
export function deployedDeduplicatedSql(stream: Stream, table = quoteName(stream.name)): string {
  if (!stream.columns.some(({ formerNames }) => formerNames)) return deduplicatedSql(stream, table);
  const columns = stream.tableColumns.map((column) => {
    const names = storedNames(column).map(quoteName);
    return names.length === 1 ? names[0] : `coalesce(${names.join(', ')}) AS ${names[0]}`;
  });
  return deduplicatedSql(stream, `(SELECT ${columns.join(', ')} FROM ${table})`);
}
