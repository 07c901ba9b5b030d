import type { Declaration } from '../core/declaration';
import { isRecord } from '../core/rules';
import type { AnyDeclaration, Dataset } from './platform';

export type Kind = AnyDeclaration['kind'];

/** What the code needs to know of a kind of declaration, wherever it does not handle each kind on its own. */
export interface Traits {
  /** Where its rows are: in files under `layout.table`, in Iceberg, in Redshift, computed by each query, or nowhere. */
  readonly storage: 'files' | 'iceberg' | 'view' | 'redshift' | 'none';
  /** Whether its table may hold a row twice, so that it also has a view without the repeats. */
  readonly repeats: boolean;
  /** Whether its name starts the names of IAM roles or functions, which limits its length. */
  readonly namesRoles: boolean;
  /** Whether it exists only in an environment that has a warehouse. */
  readonly needsWarehouse: boolean;
}

const KINDS: Readonly<Record<Kind, Traits>> = {
  stream: { storage: 'files', repeats: true, namesRoles: true, needsWarehouse: false },
  files: { storage: 'files', repeats: false, namesRoles: true, needsWarehouse: false },
  folder: { storage: 'files', repeats: false, namesRoles: true, needsWarehouse: false },
  'derived-table': { storage: 'iceberg', repeats: false, namesRoles: false, needsWarehouse: false },
  'keyed-table': { storage: 'iceberg', repeats: false, namesRoles: false, needsWarehouse: false },
  check: { storage: 'none', repeats: false, namesRoles: false, needsWarehouse: false },
  view: { storage: 'view', repeats: false, namesRoles: false, needsWarehouse: false },
  query: { storage: 'none', repeats: false, namesRoles: false, needsWarehouse: false },
  'warehouse-table': { storage: 'redshift', repeats: false, namesRoles: true, needsWarehouse: true },
  'spectrum-view': { storage: 'none', repeats: false, namesRoles: false, needsWarehouse: true },
  export: { storage: 'files', repeats: false, namesRoles: true, needsWarehouse: true },
  migration: { storage: 'none', repeats: false, namesRoles: false, needsWarehouse: true },
  dashboard: { storage: 'none', repeats: false, namesRoles: true, needsWarehouse: false },
  readers: { storage: 'none', repeats: false, namesRoles: true, needsWarehouse: false },
};

const DATASETS: Readonly<Record<Dataset['kind'], true>> = { stream: true, files: true, folder: true };

export const DATASET_KINDS = Object.keys(DATASETS) as Dataset['kind'][];

/** The union of the kinds, which a `switch` can narrow and must cover. */
export const narrowed = (declaration: Declaration): AnyDeclaration => declaration as AnyDeclaration;

export const traitsOf = (declaration: Declaration): Traits => KINDS[narrowed(declaration).kind];

/** Whether a value that a user passed is a declaration. */
export function isDeclaration(value: unknown): value is AnyDeclaration {
  return isRecord(value) && Object.hasOwn(KINDS, String(value.kind)) && Array.isArray(value.uses);
}

/** Whether Athena can select from it, under its name. */
export function isInCatalog(declaration: Declaration): boolean {
  const { storage } = traitsOf(declaration);
  return storage !== 'redshift' && storage !== 'none';
}
