import { isScalar, type ColumnType } from '../core/column-types';
import type { Column } from '../core/columns';
import { declared, faultsOf, type Declaration } from '../core/declaration';
import { flag } from '../core/rules';
import type { Stream } from '../streams/stream';
import type { StoredTable } from '../tables/graph';
import { isSystemColumn } from './column-names';

export type SpectrumSource = Stream | StoredTable;

export interface SpectrumViewOptions {
  /** A stream, a derived table or a keyed table. */
  readonly from: SpectrumSource;
  /** Lets the warehouse's reader read a source that has a sensitive column. @default false */
  readonly sensitive?: boolean;
}

export interface SpectrumView extends Declaration<'spectrum-view'> {
  readonly from: SpectrumSource;
  /** The source's columns without the nested ones, which a query through Spectrum cannot return. */
  readonly columns: readonly Column[];
  readonly sensitive?: boolean;
}

/**
 * Spectrum takes a decimal only in the fewest bytes that its precision needs. DuckDB, which writes a stream's files in
 * a replay, a rebuild or an erasure, gives 16 bytes to any precision over 18, and those are the fewest only from 36.
 */
const isPadded = (type: ColumnType): boolean => type.kind === 'decimal' && type.precision > 18 && type.precision < 36;

/**
 * Declares a Redshift view that reads a stream, a derived table or a keyed table from the lake, without loading it.
 *
 * @example
 * const eventsInRedshift = spectrumView('events', { from: events });
 */
export function spectrumView(name: string, options: SpectrumViewOptions): SpectrumView {
  const faults = faultsOf('spectrum-view', name);
  const rules = { from: declared<SpectrumSource>('stream', 'derived-table', 'keyed-table'), sensitive: flag };
  const { from, sensitive } = faults.options('', options, rules, ['from']);
  const columns = from?.tableColumns.filter(({ type }) => isScalar(type)) ?? [];
  if (from && columns.length === 0) faults.add(`every column of "${from.name}" is nested. Give it a plain one.`);
  for (const column of columns.filter((each) => isSystemColumn(each.name))) {
    faults.add(`the column "${column.name}" has a name that Redshift keeps for itself. Rename it in "${from?.name}".`);
  }
  const isRewritten = from?.kind === 'stream' && from.format === 'parquet';
  for (const column of columns.filter(({ type }) => isRewritten && isPadded(type))) {
    faults.add(
      `the column "${column.name}" is a decimal of 19 to 35 digits, which Spectrum cannot read after a replay or a rebuild. ` +
        `Give it 38 digits, or at most 18, in "${from?.name}", or give the view a derived table.`,
    );
  }
  const uses = from ? [from] : [];
  return { kind: 'spectrum-view', name, from: from as SpectrumSource, columns, sensitive, uses, faults: faults.found };
}
