import { quoteName } from '../../model/core/sql-text';
import { FOLDER_COLUMN } from '../../model/warehouse/column-names';
import { hasKeyword } from '../../model/warehouse/redshift-text';
import type { ExportSpec } from '../../model/warehouse/spec';
import { BOOKS, tableName } from './books';
import { columnList, type Dialect } from './dialect';

export interface Partition {
  /** A name that is safe in any path, whatever the value holds. */
  readonly folder: string;
  readonly value: string | null;
}

type ExportColumn = ExportSpec['columns'][number];

/** The one folder of an export without partitions. */
const WHOLE_EXPORT = 'all';

/** What a load of `table` does to an export: nothing, or outdate the partitions of its rows, or outdate all of them. */
export function effectOfLoad(spec: ExportSpec, table: string): 'none' | 'partitions' | 'whole' {
  if (!spec.reads.includes(table)) return 'none';
  const written = [...spec.columns.map(({ sql }) => sql), ...spec.join.map(({ on }) => on), spec.where ?? ''];
  const uses = (keyword: string): boolean => written.some((sql) => hasKeyword(sql, keyword));
  // A subquery or a window may read any row.
  if (uses('SELECT') || spec.join.some((each) => each.table === table)) return 'whole';
  return spec.partitionBy && !uses('OVER') ? 'partitions' : 'whole';
}

export class ExportSql {
  private readonly partition?: ExportColumn;
  private readonly name: string;

  constructor(
    private readonly dialect: Dialect,
    private readonly spec: ExportSpec,
  ) {
    this.partition = spec.columns.find(({ name }) => name === spec.partitionBy);
    this.name = dialect.text(spec.name);
  }

  /** Rows for the dirty table: each partition that these rows of the source table belong to. */
  partitionsOf(rows: string): string {
    const partition = this.partition as ExportColumn;
    // GROUP BY, unlike DISTINCT, refuses an aggregate, whose value a few rows cannot tell.
    const grouped = partition.type.kind === 'string' ? `1, MD5(${this.value(partition)})` : '1';
    return this.dirtyRows(`SELECT ${this.selected(partition)} ${this.source(rows)} GROUP BY ${grouped}`);
  }

  /** Statements that read no row, and fail if the user's SQL is wrong. */
  checks(): string[] {
    const table = tableName(this.spec.from);
    const incremental = effectOfLoad(this.spec, this.spec.from) === 'partitions';
    const queries = [this.result(), ...(incremental ? [this.partitionsOf(table)] : [])];
    return queries.map((query) => `EXPLAIN ${query}`);
  }

  /** Marks every partition that has rows. A sweep then removes the files of any other. */
  restart(): string[] {
    const all = this.partition
      ? this.dirtyRows(this.result())
      : `SELECT ${this.name}, '${WHOLE_EXPORT}', CAST(NULL AS varchar(1))`;
    return [
      `DELETE FROM ${BOOKS.dirty} WHERE export_name = ${this.name}`,
      `INSERT INTO ${BOOKS.dirty} ${all}`,
      `DELETE FROM ${BOOKS.exports} WHERE name = ${this.name}`,
      `INSERT INTO ${BOOKS.exports} VALUES (${this.name}, ${this.dialect.text(this.spec.definition)}, TRUE, TRUE)`,
    ];
  }

  unload(partitions: readonly Partition[], prefix: string): string {
    if (!this.partition) return this.dialect.unload(this.result(), prefix, WHOLE_EXPORT);
    const stored = columnList(this.spec.columns.filter((column) => column !== this.partition));
    const rows = `SELECT ${stored}, ${this.folder()} AS ${FOLDER_COLUMN} FROM (${this.result()}) AS exported`;
    return this.dialect.unload(`${rows} WHERE ${this.within(this.partition, partitions)}`, prefix);
  }

  published(partitions: readonly Partition[]): string[] {
    const folders = partitions.map(({ folder }) => this.dialect.text(folder)).join(', ');
    return [
      `DELETE FROM ${BOOKS.dirty} WHERE export_name = ${this.name} AND folder IN (${folders})`,
      `UPDATE ${BOOKS.exports} SET crawl_due = TRUE WHERE name = ${this.name}`,
    ];
  }

  swept(): string {
    return `UPDATE ${BOOKS.exports} SET sweep_due = FALSE WHERE name = ${this.name}`;
  }

  private result(): string {
    const { columns, from, groupBy = [] } = this.spec;
    const positions = groupBy.map((name) => columns.findIndex((column) => column.name === name) + 1);
    const grouping = positions.length > 0 ? ` GROUP BY ${positions.join(', ')}` : '';
    return `SELECT ${columns.map((column) => this.selected(column)).join(', ')} ${this.source(tableName(from))}${grouping}`;
  }

  private source(rows: string): string {
    const { from, join, where } = this.spec;
    return [
      `FROM ${rows} AS ${quoteName(from)}`,
      ...join.map(({ table, as, on }) => `LEFT JOIN ${tableName(table)} AS ${quoteName(as)} ON ${this.enclosed(on)}`),
      ...(where ? [`WHERE ${this.enclosed(where)}`] : []),
    ].join(' ');
  }

  private selected(column: ExportColumn): string {
    return `${this.value(column)} AS ${quoteName(column.name)}`;
  }

  private value(column: ExportColumn): string {
    const cast = `CAST(${this.enclosed(column.sql)} AS ${this.dialect.type(column)})`;
    // A folder's name cannot tell empty text from null.
    return column === this.partition && column.type.kind === 'string' ? `NULLIF(${cast}, '')` : cast;
  }

  private enclosed(sql: string): string {
    return `(${this.dialect.userSql(sql)}${sql.includes('--') ? '\n' : ''})`;
  }

  private folder(): string {
    const partition = this.partition as ExportColumn;
    const value = quoteName(partition.name);
    return `COALESCE(${partition.type.kind === 'string' ? `MD5(${value})` : `CAST(${value} AS varchar(64))`}, 'none')`;
  }

  private dirtyRows(query: string): string {
    const value = `CAST(${quoteName(this.spec.partitionBy as string)} AS varchar(65535))`;
    return `SELECT DISTINCT CAST(${this.name} AS varchar(127)), ${this.folder()}, ${value} FROM (${query}) AS touched`;
  }

  private within(column: ExportColumn, partitions: readonly Partition[]): string {
    const name = quoteName(column.name);
    const literal = (value: string): string =>
      column.type.kind === 'string'
        ? this.dialect.text(value)
        : `CAST(${this.dialect.text(value)} AS ${this.dialect.type(column)})`;
    const values = partitions.flatMap(({ value }) => (value === null ? [] : [literal(value)]));
    return [
      ...(values.length > 0 ? [`${name} IN (${values.join(', ')})`] : []),
      ...(values.length < partitions.length ? [`${name} IS NULL`] : []),
    ].join(' OR ');
  }
}
