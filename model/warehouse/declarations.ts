import type { WarehouseExport } from './export';
import type { Migration } from './migration';
import type { SpectrumView } from './spectrum-view';
import type { WarehouseTable } from './table';

export type WarehouseDeclaration = WarehouseTable | SpectrumView | WarehouseExport | Migration;

export const WAREHOUSE_KINDS: readonly WarehouseDeclaration['kind'][] = [
  'warehouse-table',
  'spectrum-view',
  'export',
  'migration',
];

export interface WarehouseContents {
  readonly tables: readonly WarehouseTable[];
  readonly views: readonly SpectrumView[];
  readonly exports: readonly WarehouseExport[];
  /** In the order that they run. */
  readonly migrations: readonly Migration[];
}

export function contentsOf(declarations: readonly WarehouseDeclaration[]): WarehouseContents {
  return {
    tables: declarations.filter((each) => each.kind === 'warehouse-table'),
    views: declarations.filter((each) => each.kind === 'spectrum-view'),
    exports: declarations.filter((each) => each.kind === 'export'),
    migrations: declarations.filter((each) => each.kind === 'migration').sort((a, b) => a.version - b.version),
  };
}
