export { warehouseExport, type ExportOptions, type WarehouseExport } from './export';
export { migration, type Migration, type MigrationOptions } from './migration';
export type { WarehouseOptions } from './settings';
export { spectrumView, type SpectrumView, type SpectrumViewOptions } from './spectrum-view';
export { warehouseTable, type WarehouseTable, type WarehouseTableOptions } from './table';
