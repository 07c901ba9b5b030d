import { isNumeric, isScalar } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { cause } from '../../model/files/read-causes';
import { MOST_FILE_COLUMNS } from '../../model/files/read-limits';
import type { ReadSpec } from '../../model/files/read-results';
import { distinctNames, UNDECLARED } from '../values/column-names';
import { Context } from '../values/context';
import { columnConverter, needsConverter, NULL } from '../values/convert';
import { isProblem, within, worseOf, type Problem } from '../values/problem';
import { firstLineOf } from './footer';
import { isTypedColumn } from './header';
import { LineRoles, shapeFault } from './line-roles';
import { nearlyPlainRow, plainDelimitedRow, plainMark, plainValue, type Table } from './plain';
import type { DelimitedPlan } from './plan';
import { rewriterOf, type FieldConverter } from './rewrite';
import type { NotData, RowReader } from './row-reader';
import type { RawRow } from './rows';
import { ColumnSums } from './sums';
import { RowWalker } from './walker';

/** Converts a field, and writes the result as a field of the same file. */
function fieldConverter(column: Column, table: Table, context: Context): FieldConverter {
  const { dialect } = table.roles;
  const convert = columnConverter(column, context);
  const needsQuotes = new RegExp(`[${dialect.delimiter}"\\r\\n\\ufeff]`);
  const hasComma = plainMark(dialect, table.notation) === ',' && isNumeric(column.type);
  const isText = column.type.kind === 'string' || !isScalar(column.type);
  return (field) => {
    const json = convert(field === '' ? null : field);
    if (isProblem(json)) return within(`.${column.name}`, json, field);
    if (json === NULL) return '';
    if (!isText) return (hasComma ? json.replace('.', ',') : json).slice(...(json[0] === '"' ? [1, -1] : []));
    const text = !isScalar(column.type) ? json : json.includes('\\') ? (JSON.parse(json) as string) : json.slice(1, -1);
    return needsQuotes.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
}

/** What a line of the table is, if it is not data. */
function notData(
  row: RawRow,
  line: number,
  { roles, columns }: Table,
  isSetOff = false,
): NotData | Problem | undefined {
  const role = roles.of(row);
  if (role === 'other header') return { cause: cause('otherHeader', line), value: row.text, refusesFile: true };
  if (role !== 'data') return roles.verdictOn(role);
  const startsTable = isSetOff && roles.startsTable(row, (position) => isTypedColumn(columns[position]?.type));
  return startsTable ? { cause: cause('otherTable', line), value: row.text, refusesFile: true } : undefined;
}

export function delimitedReader(plan: DelimitedPlan, spec: ReadSpec): RowReader {
  const { dialect, targets, notation, footer } = plan;
  const { delimiter, header, width, lineEnd } = dialect;
  const context = new Context(notation);
  const roles = new LineRoles(dialect, notation, spec.columns);
  const table = { columns: targets.map((index) => spec.columns[index]), roles, notation };
  const end = delimiter.repeat(width - header.length) + lineEnd;
  const sums = footer?.unproven && new ColumnSums(footer.unproven);
  const rewritten = new Set<number>();
  const undeclaredFields = new Set<string>();
  let walker: RowWalker | undefined;

  const converters = table.columns.map((column, position): FieldConverter => {
    if (!column) return () => '';
    const [convert, plain] = [fieldConverter(column, table, context), plainValue(column, table)];
    return (field) => {
      if (plain?.test(field)) return field;
      const converted = convert(field);
      if (field !== '' && !isProblem(converted) && (column.type.kind !== 'string' || needsConverter(column)))
        rewritten.add(position);
      for (const path of context.undeclared) if (undeclaredFields.size < MOST_FILE_COLUMNS) undeclaredFields.add(path);
      context.nextValue();
      return converted;
    };
  });

  return {
    context,
    walker: (visitor, startLine) =>
      (walker = new RowWalker(dialect, visitor, { startLine, footerLine: firstLineOf(footer) })),
    // Adding up needs every row's fields.
    plain: (eitherOrder) => (sums ? [] : plainDelimitedRow(table, eitherOrder)),
    read(row, line, isSetOff) {
      const other = notData(row, line, table, isSetOff) ?? shapeFault(row, header.length);
      if (other) return other;
      sums?.add(row);
      let text = '';
      let problem: Problem | undefined;
      for (let index = 0; index < converters.length; index++) {
        const field = (converters[index] as FieldConverter)(row.fields[index] as string);
        if (isProblem(field)) problem = worseOf(problem, field);
        else text += index > 0 ? delimiter + field : field;
      }
      return problem ?? (text || '""') + end;
    },
    outside(row, line) {
      if (line === dialect.headerLine) return undefined;
      if (line < dialect.firstLine) return { skipped: cause('skippedTitle') };
      if (roles.of(row) === 'comment') return { skipped: cause('skippedComment') };
      const known = footer?.lines.find((each) => each.line === line);
      return { skipped: known?.cause ?? cause('skippedTotals'), isDoubt: known?.isDoubt };
    },
    rewriter() {
      // A null in the only field would become an empty line.
      if (rewritten.size === 0 || width === 1 || sums) return undefined;
      const pattern = nearlyPlainRow(table, rewritten);
      const own = converters.filter((_convert, position) => rewritten.has(position));
      return pattern && rewriterOf(pattern, own, context);
    },
    observed: () => ({
      found: targets,
      undeclared: distinctNames(header).filter((_name, position) => targets[position] === UNDECLARED),
      undeclaredFields: [...undeclaredFields],
      lastRows: footer ? undefined : walker?.lastRows(),
      sums: sums?.toJSON(),
    }),
  };
}
