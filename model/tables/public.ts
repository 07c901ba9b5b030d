export { check, type Check, type CheckOptions } from './check';
export { derivedTable, type DerivedTable, type DerivedTableOptions, type IncrementalOptions } from './derived-table';
export type { OnExpiry } from './history';
export { keyedTable, type KeyedTable, type KeyedTableOptions } from './keyed-table';
