import type { Layout } from '../core/layout';
import type { Names } from '../core/names';
import { quoteName } from '../core/sql-text';
import { EVENT_SOURCE } from '../files/file-events';

/** `tables` holds the declared tables and views, `lake` is Spectrum's way to the lake's catalog, and `books` is Lakewright's own. */
export const SCHEMAS = { tables: 'warehouse', lake: 'lake', books: 'lakewright' } as const;

/** A table of the lake's catalog, as Redshift's SQL names it. */
export const externalName = (table: string): string => `${SCHEMAS.lake}.${quoteName(table)}`;

export const USERS = { admin: 'lakewright_admin', loader: 'lakewright_loader', reader: 'lakewright_reader' } as const;

export const PORT = 5439;

export interface WarehouseNames {
  /** Also names a Serverless namespace and its workgroup. */
  readonly cluster: string;
  readonly clusterArn: string;
  readonly database: string;
  readonly keyAlias: string;
  /** Holds the read-only user's `username` and `password`. */
  readonly readerSecret: string;
  /** The same for the loader, which only Serverless needs. */
  readonly loaderSecret: string;
  /** Made where the environment has QuickSight. */
  readonly vpcConnectionId: string;
  readonly stateMachine: string;
  readonly stateMachineArn: string;
}

export function warehouseNames(names: Names): WarehouseNames {
  const stateMachine = names.shared('warehouse-elt');
  return {
    cluster: names.prefix,
    clusterArn: names.arn('redshift', `cluster:${names.prefix}`),
    database: names.database,
    keyAlias: `alias/${names.shared('warehouse')}`,
    // Secrets Manager would take a final hyphen and six letters for the random end of an ARN.
    readerSecret: `${names.prefix}/warehouse/reader`,
    loaderSecret: `${names.prefix}/warehouse/loader`,
    vpcConnectionId: `${names.prefix}-warehouse`,
    stateMachine,
    stateMachineArn: names.arn('states', `stateMachine:${stateMachine}`),
  };
}

/** Prefixes in the lake bucket. */
export interface WarehousePaths {
  /** The lease, and a report on each table. */
  readonly state: string;
  /** COPY manifests, and what UNLOAD writes before it is published. */
  readonly staging: string;
}

export function warehousePaths(layout: Layout): WarehousePaths {
  // No declared name has a hyphen.
  const owner = { name: 'lakewright-warehouse' };
  return { state: layout.state(owner), staging: layout.staging(owner) };
}

/** Notes what the Spectrum views were last brought to. It lies apart from the state that the loader may change. */
export const VIEWS_NOTE = 'state/lakewright-spectrum/views.json';

/** Sent to the default bus once changes can be queried. Its detail is `{ deployment, tables, exports }`, with names. */
export const WAREHOUSE_UPDATED = { source: EVENT_SOURCE, detailType: 'Warehouse Updated' } as const;

type Named = { readonly name: string };

function updatedPattern(names: Names, list: 'tables' | 'exports', watched: readonly Named[]): object {
  return {
    source: [WAREHOUSE_UPDATED.source],
    'detail-type': [WAREHOUSE_UPDATED.detailType],
    detail: { deployment: [names.prefix], [list]: watched.map(({ name }) => name) },
  };
}

/** Matches when any of these exports has been rewritten and crawled. */
export function exportsUpdatedPattern(names: Names, exports: readonly Named[]): object {
  return updatedPattern(names, 'exports', exports);
}

/** Matches when the rows of any of these tables have changed. */
export function tablesUpdatedPattern(names: Names, tables: readonly Named[]): object {
  return updatedPattern(names, 'tables', tables);
}
