import { parquetTable } from '../../model/core/duckdb-paths';
import type { ObjectStore } from '../../runtime/object-store';
import { duckdbType } from '../../model/core/column-types';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { FOLDER_COLUMN } from '../../model/warehouse/column-names';
import { tokenize } from '../../model/warehouse/redshift-text';
import { columnList, type Dialect, type Staging } from '../../sql/redshift/dialect';
import { asRedshiftReads } from './user-sql';

/** DuckDB ignores the width of a varchar, so this refuses what Redshift's COPY would. */
function checkWidths({ name, columns }: Staging): string[] {
  const cases = columns.flatMap(({ name: column, bytes }) => {
    const message = quoteText(`A value of ${column} is longer than the column's ${bytes} bytes.`);
    return bytes ? [`WHEN max(strlen(${quoteName(column)})) > ${bytes} THEN error(${message})`] : [];
  });
  return [`SELECT CASE ${cases.join(' ')} END FROM ${name}`];
}

export function duckdbDialect(store: ObjectStore): Dialect {
  return {
    local: true,
    text: quoteText,
    type: ({ type }) => duckdbType(type),
    userSql: (sql) => asRedshiftReads(tokenize(sql)),
    storage: () => '',
    lock: () => [],
    asLoader: [],
    stage(staging) {
      const { name, columns, parts } = staging;
      const files = parquetTable(parts.map((key) => store.location(key)));
      return {
        open: [`CREATE TEMP VIEW ${name} (${columnList(columns)}) AS SELECT * FROM ${files}`, ...checkWidths(staging)],
        close: `DROP VIEW ${name}`,
      };
    },
    // The folder is this statement's own, and an attempt that ran out of memory may have left files in it.
    unload(query, prefix, folder) {
      const rows = folder === undefined ? query : `SELECT *, ${quoteText(folder)} AS ${FOLDER_COLUMN} FROM (${query})`;
      return `COPY (${rows}) TO ${quoteText(store.location(prefix))} (FORMAT parquet, PARTITION_BY (${FOLDER_COLUMN}), OVERWRITE)`;
    },
  };
}
