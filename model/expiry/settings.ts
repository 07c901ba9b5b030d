import type { Declaration } from '../core/declaration';
import { expiryOf, type Expiry } from '../core/expiry';
import type { Names } from '../core/names';
import type { Partitioning } from '../core/partitioning';
import { prefixesOf, type Prefixes } from '../files/file-keys';
import type { Files } from '../files/files';
import type { Deployment } from '../platform/deployment';
import type { Platform } from '../platform/platform';
import { repairSettings, type RepairSettings } from '../repair/settings';
import type { Stream } from '../streams/stream';
import type { StoredTable } from '../tables/graph';
import { expiringSourcesOf } from '../tables/history';

export type Expiring = (Stream | Files) & { readonly expiry: Expiry };

export const isExpiring = (dataset: Declaration): dataset is Expiring => expiryOf(dataset) !== undefined;

interface CommonSettings {
  readonly name: string;
  readonly expiry: Expiry;
  readonly partition?: Partitioning;
  readonly state: string;
  readonly tableRoot: string;
  readonly version: number;
  /** In versions before this, a partition does not tell whether its rows have expired. */
  readonly filedSince: number;
  /** The tables that must have made their history before a partition is deleted. */
  readonly keepers: readonly string[];
}

export interface StreamExpiry extends CommonSettings {
  readonly kind: 'stream';
  readonly stream: RepairSettings;
  readonly hasTransform: boolean;
}

export interface FilesExpiry extends CommonSettings {
  readonly kind: 'files';
  readonly prefixes: Prefixes;
  /** The environment's name prefix, for the event that follows a change. */
  readonly deployment: string;
}

/** All that the expiry of one dataset needs to know, as plain JSON. */
export type ExpirySettings = StreamExpiry | FilesExpiry;

export const keepersOf = ({ tables }: Platform, dataset: Declaration): StoredTable[] =>
  tables.filter((table) => table.onExpiry === 'keep' && expiringSourcesOf(table).includes(dataset));

export function expirySettings(deployment: Deployment, dataset: Expiring): ExpirySettings {
  const { layout, platform, names } = deployment;
  const { name, expiry, partition } = dataset;
  const common = {
    name,
    expiry,
    partition,
    state: layout.state(dataset),
    tableRoot: layout.tableRoot(dataset),
    version: layout.version(dataset),
    filedSince: layout.filedSince(dataset),
    keepers: keepersOf(platform, dataset).map((table) => table.name),
  };
  switch (dataset.kind) {
    case 'stream':
      return {
        ...common,
        kind: 'stream',
        stream: repairSettings(deployment, dataset),
        hasTransform: dataset.transform !== undefined,
      };
    case 'files':
      return { ...common, kind: 'files', prefixes: prefixesOf(layout, dataset), deployment: names.prefix };
  }
}

export const expiryFunctionName = (names: Names, dataset: { readonly name: string }): string =>
  names.of(dataset, 'expiry');

/** The request of an execution of the repair state machine. It names no time, so it can delete only what is declared. */
export interface ExpiryRequest {
  readonly kind: 'expiry';
  readonly dryRun?: boolean;
  /** Nobody waits for its result, so it fails, which raises the alarm, if the dataset is in use. */
  readonly scheduled?: boolean;
}
