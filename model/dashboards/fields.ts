import type { ColumnType } from '../core/column-types';
import { anything, isRecord, oneOf, text } from '../core/rules';
import {
  ANY_COLUMN,
  isTime,
  labelOf,
  NUMBER_COLUMN,
  type AnyColumn,
  type ColumnReader,
  type NumberColumn,
  type SourceColumn,
  type TimeColumn,
} from './columns';
import { readNumberFormat, type NumberFormat, type NumberFormatOptions } from './number-format';

const GRAINS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute'] as const;
export type Grain = (typeof GRAINS)[number];

interface Labelled {
  /** What a visual calls it. @default made from the column's name */
  readonly label?: string;
}

/** What to group by. Dates and timestamps are grouped by day unless `every` says otherwise. Weeks start on Sunday. */
export type DimensionOptions<R> =
  | AnyColumn<R>
  | (Labelled & { readonly column: AnyColumn<R>; readonly every?: undefined })
  | (Labelled & { readonly column: TimeColumn<R>; readonly every: Grain });

export interface Dimension {
  readonly column: SourceColumn;
  readonly label: string;
  /** Set for every date and timestamp. */
  readonly every?: Grain;
}

const AGGREGATIONS = ['sum', 'average', 'min', 'max', 'count', 'distinct'] as const;
export type Aggregation = (typeof AGGREGATIONS)[number];

/** One aggregation of one column. All of them skip nulls, except `{ count: '*' }`, which counts rows. */
export type MeasureOptions<R> = (
  | { readonly sum: NumberColumn<R> }
  | { readonly average: NumberColumn<R> }
  | { readonly min: NumberColumn<R> }
  | { readonly max: NumberColumn<R> }
  | { readonly count: AnyColumn<R> | '*' }
  | { readonly distinct: AnyColumn<R> }
) &
  Labelled & {
    /** How its figures are shown. @default with commas between thousands, and decimals that suit the column */
    readonly format?: NumberFormatOptions;
  };

export interface Measure {
  readonly aggregation: Aggregation;
  /** Undefined: count rows. */
  readonly column?: SourceColumn;
  readonly label: string;
  readonly format: NumberFormat;
}

const IS_ZERO_WITHOUT_ROWS: Readonly<Record<Aggregation, boolean>> = {
  sum: true,
  count: true,
  distinct: true,
  average: false,
  min: false,
  max: false,
};

/** Whether a line shows a period without rows as zero. Otherwise it shows a gap. */
export const isZeroWithoutRows = ({ aggregation }: Measure): boolean => IS_ZERO_WITHOUT_ROWS[aggregation];

export const label = text(255);

export function readDimension(reader: ColumnReader, path: string, input: unknown): Dimension[] {
  const named = typeof input === 'string';
  const rules = { column: text(), label, every: oneOf(...GRAINS) };
  const resolved = reader.faults.options(path, named ? { column: input } : input, rules, ['column']);
  const column = reader.find(named ? path : `${path}.column`, resolved.column, ANY_COLUMN);
  if (!column) return [];
  const { every } = resolved;
  const tooFine = column.type.kind === 'date' && (every === 'hour' || every === 'minute');
  if (every && (tooFine || !isTime(column.type))) {
    const fix = tooFine ? 'Use "day" or longer.' : 'Leave it out.';
    reader.faults.add(`${path}.every is "${every}", but "${column.name}" has the type ${column.type.kind}. ${fix}`);
  }
  const grain = isTime(column.type) ? { every: every ?? 'day' } : {};
  return [{ column, label: resolved.label ?? labelOf(column.name), ...grain }];
}

const LABEL_STARTS: Readonly<Record<Aggregation, string>> = {
  sum: '',
  average: 'average ',
  min: 'lowest ',
  max: 'highest ',
  count: 'count of ',
  distinct: 'distinct ',
};

export function readMeasure(reader: ColumnReader, path: string, input: unknown): Measure[] {
  const { faults } = reader;
  const name = text();
  const rules = { sum: name, average: name, min: name, max: name, count: name, distinct: name };
  const given = isRecord(input) ? AGGREGATIONS.filter((each) => input[each] !== undefined) : [];
  const resolved = faults.options(path, input ?? null, { ...rules, label, format: anything });
  const [aggregation] = given;
  if (isRecord(input) && given.length !== 1) {
    faults.add(`${path} has ${given.join(' and ') || 'no aggregation'}. Give one of ${AGGREGATIONS.join(', ')}.`);
  }
  if (!aggregation) return [];

  const counts = aggregation === 'count' || aggregation === 'distinct';
  const countsRows = resolved.count === '*';
  const column = countsRows
    ? undefined
    : reader.find(`${path}.${aggregation}`, resolved[aggregation], counts ? ANY_COLUMN : NUMBER_COLUMN);
  if (!column && !countsRows) return [];
  const decimals = counts || !column ? 0 : usualDecimals(column.type, aggregation);
  return [
    {
      aggregation,
      column,
      label: resolved.label ?? (column ? labelOf(LABEL_STARTS[aggregation] + column.name) : 'Rows'),
      format: readNumberFormat(faults, `${path}.format`, resolved.format, decimals),
    },
  ];
}

function usualDecimals(type: ColumnType, aggregation: Aggregation): number {
  const stored = type.kind === 'decimal' ? Math.min(type.scale, 4) : type.kind === 'double' ? 2 : 0;
  return aggregation === 'average' ? Math.max(stored, 2) : stored;
}
