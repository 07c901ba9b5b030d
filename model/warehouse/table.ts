import { isScalar } from '../core/column-types';
import type { Column } from '../core/columns';
import { declared, faultsOf, type Declaration } from '../core/declaration';
import type { Faults } from '../core/faults';
import { anything, either, flag, listOf, oneOf, record, text, wholeNumber } from '../core/rules';
import { repeated, suggest } from '../core/text';
import { SOURCE_FILE, type Files } from '../files/files';
import { isSystemColumn, RANK_COLUMN } from './column-names';

type ColumnOf<R> = unknown extends R ? string : keyof R & string;

export interface MergeOptions<Name extends string = string> {
  /** The table keeps one row for each key. */
  readonly key: readonly Name[];
  /**
   * Of rows with one key, the one with the greatest values wins, compared in this order. A tie goes to the latest
   * upload, and within a file to the later line. @default none
   */
  readonly orderBy?: readonly Name[];
  /** Short for an `orderBy` of one column. @default none */
  readonly latestBy?: Name;
  /** Whether a null in a key fails the file's load, or equals other nulls. @default 'refuse' */
  readonly nullKeys?: 'refuse' | 'match';
}

export interface WarehouseTableOptions<R = unknown> {
  /** Gives the table its columns and its rows. */
  readonly from: Files<R>;
  /** @default 'auto' */
  readonly distribution?: 'auto' | 'even' | 'all' | { readonly key: ColumnOf<R> };
  /** A compound sort key. @default chosen by Redshift */
  readonly sortKey?: readonly ColumnOf<R>[];
  /** The widths of text columns. A longer value fails its file's load. @default 65535, the most that Redshift holds */
  readonly textBytes?: { readonly [Name in ColumnOf<R>]?: number };
  /** @default keep every row of every file */
  readonly merge?: MergeOptions<ColumnOf<R>>;
  /** Lets it hold sensitive columns, which the warehouse's reader can then select. @default false */
  readonly sensitive?: boolean;
}

export interface WarehouseColumn extends Pick<Column, 'name' | 'type' | 'formerNames'> {
  /** Of text alone. */
  readonly bytes?: number;
}

export type Distribution = 'auto' | 'even' | 'all' | { readonly key: string };
export type Merge = Required<Omit<MergeOptions, 'latestBy'>>;

export interface WarehouseTable<R = unknown> extends Declaration<'warehouse-table'> {
  /** Carries the inferred row type. It has no value. */
  readonly row?: R;
  readonly from: Files;
  /** The dataset's columns and `source_file`. */
  readonly columns: readonly WarehouseColumn[];
  readonly distribution: Distribution;
  readonly sortKey: readonly string[];
  readonly merge?: Merge;
  readonly sensitive?: boolean;
}

export const WIDEST_TEXT = 65_535;
/** The longest S3 key. */
const FILE_NAME_BYTES = 1024;

/**
 * Declares a Redshift table that follows a dataset's files.
 *
 * @example
 * const billed = warehouseTable('invoices', { from: invoices, merge: { key: ['number'] } });
 */
export function warehouseTable<R>(name: string, options: WarehouseTableOptions<R>): WarehouseTable<R> {
  const faults = faultsOf('warehouse-table', name);
  const rules = {
    from: declared<Files>('files'),
    distribution: either(oneOf('auto', 'even', 'all'), { ...record, expected: "{ key: 'column' }" }),
    sortKey: listOf(text()),
    textBytes: record,
    merge: anything,
    sensitive: flag,
  };
  const {
    from,
    distribution = 'auto',
    sortKey = [],
    textBytes = {},
    merge,
    sensitive,
  } = faults.options('', options, rules, ['from']);
  const columns = from ? readWidths(faults, from.columns, textBytes) : [];
  for (const { name: column } of columns) {
    const owner = isSystemColumn(column) ? 'Redshift' : merge !== undefined && column === RANK_COLUMN && 'a merge';
    if (!owner) continue;
    faults.add(
      `the column "${column}" has a name that ${owner} keeps for itself. Rename it in files "${from?.name}", ` +
        `as in ${column}_value: { type: …, aliases: ['${column}'] }.`,
    );
  }

  function keyColumn(path: string, given = ''): string {
    const column = columns.find((each) => each.name === given.toLowerCase());
    if (column && !isScalar(column.type)) faults.add(`${path} is "${given}", which is nested. Use a plain column.`);
    if (from && given && !column) {
      const known = columns.map((each) => each.name);
      faults.add(`${path} is "${given}", which is not a column. ${suggest(given, known, 'Columns')}`);
    }
    return given.toLowerCase();
  }

  function keyColumns(path: string, given: readonly string[]): string[] {
    const names = given.map((each, index) => keyColumn(`${path}[${index}]`, each));
    for (const twice of repeated(names)) faults.add(`${path} lists "${twice}" twice.`);
    return names;
  }

  function readMerge(): Merge {
    const mergeRules = {
      key: listOf(text()),
      orderBy: listOf(text()),
      latestBy: text(),
      nullKeys: oneOf('refuse', 'match'),
    };
    const { key, orderBy, latestBy, nullKeys = 'refuse' } = faults.options('merge', merge, mergeRules, ['key']);
    if (key?.length === 0) faults.add('merge.key is empty. List the columns that tell rows apart.');
    if (orderBy && latestBy) faults.add('merge has both orderBy and latestBy. Keep orderBy.');
    return {
      key: keyColumns('merge.key', key ?? []),
      orderBy: latestBy ? [keyColumn('merge.latestBy', latestBy)] : keyColumns('merge.orderBy', orderBy ?? []),
      nullKeys,
    };
  }

  return {
    kind: 'warehouse-table',
    name,
    from: from as Files,
    columns,
    distribution:
      typeof distribution === 'string'
        ? distribution
        : {
            key: keyColumn(
              'distribution.key',
              faults.options('distribution', distribution, { key: text() }, ['key']).key,
            ),
          },
    sortKey: keyColumns('sortKey', sortKey),
    merge: merge === undefined ? undefined : readMerge(),
    sensitive,
    uses: from ? [from] : [],
    faults: faults.found,
  };
}

function readWidths(faults: Faults, columns: readonly Column[], given: Record<string, unknown>): WarehouseColumn[] {
  const texts = columns.filter(({ type }) => type.kind === 'string').map(({ name }) => name);
  const widths = new Map<string, number | undefined>();
  for (const [name, bytes] of Object.entries(given)) {
    if (!texts.includes(name.toLowerCase())) {
      faults.add(`textBytes.${name} is not a text column. ${suggest(name, texts, 'Text columns')}`);
    }
    widths.set(name.toLowerCase(), faults.value(`textBytes.${name}`, bytes, wholeNumber(1, WIDEST_TEXT)));
  }
  return [
    ...columns.map(({ name, type, formerNames }) =>
      type.kind === 'string'
        ? { name, type, formerNames, bytes: widths.get(name) ?? WIDEST_TEXT }
        : { name, type, formerNames },
    ),
    { name: SOURCE_FILE.name, type: SOURCE_FILE.type, bytes: FILE_NAME_BYTES },
  ];
}
