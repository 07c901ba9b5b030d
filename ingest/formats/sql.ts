import { duckdbType, isScalar, type ColumnType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { quotePath } from '../../model/core/duckdb-paths';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { LONGEST_ROW } from '../../model/files/read-limits';
import type { ReadSpec } from '../../model/files/read-results';
import { plainMark } from './plain';
import type { DelimitedPlan, JsonPlan } from './plan';
import { keyOf } from '../values/convert';
import { keyedColumns } from './json-rows';
import { timeFormatIn, type Notation } from '../values/notation';
import { strptimeFormats } from '../values/time-formats';

/** Room for a row of three-byte characters, or one that rewriting has lengthened. */
const LONGEST_LINE_BYTES = 4 * LONGEST_ROW;

export function selectColumns(
  columns: readonly Column[],
  valueOf: (column: Column, index: number) => string | undefined,
): string {
  const list = columns.map((column, index) => {
    return `CAST(${valueOf(column, index) ?? 'NULL'} AS ${duckdbType(column.type)}) AS ${quoteName(column.name)}`;
  });
  return `SELECT ${list.join(', ')}`;
}

const struct = (entries: readonly (readonly [string, string])[]): string =>
  `{${entries.map(([name, type]) => `${quoteText(name)}: ${quoteText(type)}`).join(', ')}}`;

function asStored(type: ColumnType): ColumnType {
  if (type.kind === 'array') return { ...type, element: asStored(type.element) };
  if (type.kind !== 'struct') return type;
  return { ...type, fields: type.fields.map((field) => ({ name: keyOf(field), type: asStored(field.type) })) };
}

/** Gives struct fields their declared names in place of the file's keys. */
function asDeclared(value: string, type: ColumnType, depth = 0): string {
  if (duckdbType(asStored(type)) === duckdbType(type)) return value;
  if (type.kind === 'array') {
    return `list_transform(${value}, lambda item${depth}: ${asDeclared(`item${depth}`, type.element, depth + 1)})`;
  }
  const fields = (type.kind === 'struct' ? type.fields : []).map((field) => {
    return `${quoteText(field.name)}: ${asDeclared(`struct_extract(${value}, ${quoteText(keyOf(field))})`, field.type, depth)}`;
  });
  return `CASE WHEN ${value} IS NOT NULL THEN {${fields.join(', ')}} END`;
}

/** How a field is read that DuckDB's reader cannot cast by itself. Rewritten rows hold ISO times, whatever the file's are. */
function parsed({ name, type }: Column, field: string, notation: Notation): string | undefined {
  if (!isScalar(type)) return `from_json(${field}, ${quoteText(JSON.stringify(duckdbType(type)))})`;
  const format = timeFormatIn(notation, name);
  const tries = (format ? strptimeFormats(format, notation) : []).map((each) => `try_strptime(${field}, '${each}')`);
  return tries.length > 0 ? `coalesce(${tries.join(', ')}, CAST(${field} AS timestamp))` : undefined;
}

const source = (path: string): string =>
  `${quotePath(path)}, auto_detect = false, hive_partitioning = false, compression = 'uncompressed'`;

/** Where DuckDB finds plain rows: in a file of checked rows, or in place in the original. */
export interface PlainRows {
  readonly path: string;
  readonly inPlace?: boolean;
  /** Its first line is the header. */
  readonly hasHeader?: boolean;
}

export function selectJson({ path, inPlace }: PlainRows, plan: JsonPlan, spec: ReadSpec): string {
  const keyed = keyedColumns(spec, plan.keys);
  const types = keyed.map((column) => [keyOf(column), duckdbType(asStored(column.type))] as const);
  const select = selectColumns(keyed, ({ type }, index) => asDeclared(`#${index + 1}`, type));
  const format = !plan.isIndented ? 'newline_delimited' : inPlace ? 'array' : 'unstructured';
  return `${select} FROM read_json(${source(path)}, format = '${format}', records = true, columns = ${struct(types)})`;
}

export function selectDelimited({ path, hasHeader }: PlainRows, plan: DelimitedPlan, { columns }: ReadSpec): string {
  const { dialect, targets } = plan;
  const types = Array.from({ length: dialect.width }, (_field, position) => {
    const column = columns[targets[position] ?? -1];
    const isCast = column && !parsed(column, '', plan.notation);
    return [`f${position}`, isCast ? duckdbType(column.type) : 'varchar'] as const;
  });
  const select = selectColumns(columns, (column, index) => {
    const field = `f${targets.indexOf(index)}`;
    return targets.includes(index) ? (parsed(column, field, plan.notation) ?? field) : undefined;
  });
  return `${select} FROM read_csv(${source(path)}, columns = ${struct(types)}, header = false, skip = ${hasHeader ? 1 : 0},
    delim = ${quoteText(dialect.delimiter)}, quote = '"', escape = '"', comment = '',
    new_line = '${dialect.lineEnd === '\n' ? '\\n' : '\\r\\n'}', decimal_separator = '${plainMark(dialect, plan.notation)}',
    max_line_size = ${LONGEST_LINE_BYTES}, buffer_size = ${2 * LONGEST_LINE_BYTES})`;
}
