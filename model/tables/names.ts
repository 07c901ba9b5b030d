import type { Names } from '../core/names';
import { EVENT_SOURCE } from '../files/file-events';

interface Named {
  readonly name: string;
}

// Users' data depends on the names and paths in this file: never change one without a migration.

/** Partitions every stored table. Readers do not see it. */
export const PERIOD = 'lakewright_period';
/** A keyed table keeps a delete as a row, so that a late update cannot revive the key. */
export const DELETED = 'lakewright_deleted';
/** Tells the rows that a MERGE inserts from its orders to empty a period. */
export const WIPE = 'lakewright_wipe';
export const RANK = 'lakewright_rank';
export const BOOKKEEPING_COLUMNS = [PERIOD, DELETED, WIPE, RANK];

const ORDER_PREFIX = 'lakewright_order_';

/** Holds the order of the change that a keyed table took its `index`th large column from. */
export const orderColumn = (index: number): string => `${ORDER_PREFIX}${index}`;

/** While a keyed table is computed: a change's own order, and the time of its key's latest change. */
export const OWN_ORDER = `${ORDER_PREFIX}own`;
export const LATEST = `${ORDER_PREFIX}latest`;

export const isBookkeeping = (name: string): boolean =>
  BOOKKEEPING_COLUMNS.includes(name) || name.startsWith(ORDER_PREFIX);

/** The period of the rows that belong to no other. A table that is not incremental has only this one. */
export const REST = 'rest';
/** The period in which a keyed table keeps the newest expired change of each key. Readers do not see it. */
export const EXPIRED = 'expired';

/** The Iceberg table of one build. No declared name has two underscores in a row. */
export const buildName = ({ name }: Named, build: string): string => `${name}__${build}`;

/** The view that the writer points at the build in use. */
export const currentName = (table: Named): string => buildName(table, 'current');

/** A compacted stream's rows without repeats, read from its own files alone. */
export const landedName = (stream: Named): string => buildName(stream, 'landed');

export const DERIVED_ROOT = 'derived/';

export const derivedPrefix = ({ name }: Named): string => `${DERIVED_ROOT}${name}/`;

export const buildPrefix = (table: Named, build: string): string => `${derivedPrefix(table)}${build}/`;

/** A parameter of a table's view in Glue. A plan that changes it is followed by a rebuild. */
export const DEFINITION_PARAMETER = 'lakewright_definition';

/** A parameter of the view of a table that keeps its history, for review to read. */
export const HISTORY_PARAMETER = 'lakewright.keeps_history';

// No declared name has a hyphen.
export const WRITER_STATE = 'state/lakewright-tables/';

/** In the results bucket. */
export const WRITER_RESULTS = 'tables/';

/** The state machine, its workgroup and its function. */
export function writerNames(names: Names): {
  machine: string;
  machineArn: string;
  workgroup: string;
  function: string;
} {
  const machine = names.shared('tables');
  return {
    machine,
    machineArn: names.arn('states', `stateMachine:${machine}`),
    workgroup: machine,
    function: names.shared('tables-writer'),
  };
}

/** Sent to the default bus after a run that changed tables. Its detail is `{ deployment, tables }`, with names. */
export const TABLES_REFRESHED = { source: EVENT_SOURCE, detailType: 'Tables Refreshed' } as const;

export function tablesRefreshedPattern(names: Names, tables: readonly Named[]): object {
  return {
    source: [TABLES_REFRESHED.source],
    'detail-type': [TABLES_REFRESHED.detailType],
    detail: { deployment: [names.prefix], tables: tables.map(({ name }) => name) },
  };
}
