import { hiveType } from '../core/column-types';
import type { Column } from '../core/columns';
import type { Declaration } from '../core/declaration';
import type { Expiry } from '../core/expiry';
import type { Partitioning } from '../core/partitioning';
import { storedName, withFormerColumns } from '../core/renames';
import type { ReadOptions } from '../files/read-options';
import type { Dataset, Platform } from '../platform/platform';
import type { CsvOptions } from '../streams/csv-options';
import type { WarehouseExport } from '../warehouse/export';
import type { Renames } from './renames';

type LockedKind = Dataset['kind'] | WarehouseExport['kind'];

interface LockTraits {
  /** What writes the table's history again at its next version, as a message names it. */
  readonly refiller: string;
  /** What its inputs are called. */
  readonly inputs: string;
  /** Whether rows with a date out of range are stored in the period before `since`, and not rejected. */
  readonly keepsStrayDates: boolean;
  readonly takesRenamedFrom: boolean;
}

export const LOCKED_KINDS: Readonly<Record<LockedKind, LockTraits>> = {
  stream: { refiller: '"lakewright rebuild"', inputs: 'records', keepsStrayDates: false, takesRenamedFrom: true },
  files: { refiller: '"lakewright rebuild"', inputs: 'files', keepsStrayDates: true, takesRenamedFrom: true },
  folder: { refiller: 'its next run', inputs: 'files', keepsStrayDates: false, takesRenamedFrom: true },
  export: { refiller: 'its next run', inputs: 'rows', keepsStrayDates: false, takesRenamedFrom: false },
};

/** How a table's files are written, and how long they are kept. */
export interface Shape extends Renames, Expiry {
  readonly kind: LockedKind;
  readonly format: 'parquet' | 'orc';
  readonly partition?: Partitioning;
  /** An export's partition column, with its type. */
  readonly partitionKey?: string;
  /** The name that the dataset is declared under, where that is no longer the name of its entry. */
  readonly renamedTo?: string;
  /** The order of the fields in CSV without a header. Kept records and uploads are read by it too. */
  readonly csvHeader?: readonly string[];
  readonly sensitiveColumns?: readonly string[];
}

export interface LockEntry extends Shape {
  /** The `v1` in the table's location. */
  readonly version: number;
  /** The oldest version that is partitioned by the same column. Absent where no earlier one is known to be. */
  readonly filedSince?: number;
  /** A digest of the shape that began this version. Two branches that each begin one then conflict in version control. */
  readonly accepted?: string;
  /** Types that stored files of this version still hold for columns, or nested fields, that were removed. */
  readonly formerColumns?: Readonly<Record<string, readonly string[]>>;
  /** Set once the platform no longer lists it. */
  readonly retired?: 'data-kept' | 'data-deleted';
}

/** A dataset of any kind, as far as the lock reads it. */
export type Stored = Declaration<Dataset['kind']> &
  Partial<Pick<Shape, 'format' | 'partition'>> & {
    readonly columns?: readonly Column[];
    readonly csv?: CsvOptions;
    readonly read?: ReadOptions;
    readonly expiry?: Expiry;
  };

export function datasetShape(dataset: Stored): Shape {
  const { kind, name, renamedFrom, format = 'parquet', partition, columns = [], csv, read, expiry } = dataset;
  const renames = columns.flatMap(({ name, formerNames = [] }) => formerNames.map((former) => [former, name] as const));
  // A folder declares no columns, so it has no order of them to keep.
  const inOrder = read?.header === false && columns.length > 0 ? columns.map(({ name }) => name) : undefined;
  const sensitive = columns.flatMap((column) => (column.sensitive ? column.name : []));
  return {
    kind,
    renamedTo: renamedFrom && name,
    format,
    partition,
    columns: Object.fromEntries(withFormerColumns(columns).map(({ name, type }) => [name, hiveType(type)])),
    renamedColumns: renames.length > 0 ? Object.fromEntries(renames) : undefined,
    csvHeader: csv?.header ?? inOrder,
    sensitiveColumns: sensitive.length > 0 ? sensitive : undefined,
    ...expiry,
  };
}

/** An export is rewritten whole when its columns change, so only its folders are locked. */
function exportShape({ kind, partitionBy, tableColumns }: WarehouseExport): Shape {
  const key = tableColumns.find(({ name }) => name === partitionBy);
  return { kind, format: 'parquet', partitionKey: key && `${key.name} (${hiveType(key.type)})`, columns: {} };
}

/** The shape of everything that the platform stores, by stored name. */
export function shapesOf({ datasets, warehouse }: Platform): Map<string, Shape> {
  return new Map([
    ...datasets.map((dataset) => [storedName(dataset), datasetShape(dataset)] as const),
    ...warehouse.filter((each) => each.kind === 'export').map((each) => [each.name, exportShape(each)] as const),
  ]);
}
