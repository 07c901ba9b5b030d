import type { Expiry } from '../core/expiry';
import type { Layout } from '../core/layout';
import type { Platform } from '../platform/platform';
import { erasedChangesOf } from '../privacy/erased-changes';
import { prefixesOf, type Prefixes } from './file-keys';
import type { Files } from './files';
import type { ReadSpec } from './read-results';
import { isNumbered } from './row-numbers';

/** All that landing needs to know of a declaration, as plain JSON. */
export interface FileSettings {
  readonly dataset: string;
  readonly prefixes: Prefixes;
  readonly spec: ReadSpec;
  /** See `isBatched`. */
  readonly batched?: boolean;
  /** With the partitioning that it goes by. */
  readonly expiry?: Expiry & Pick<ReadSpec, 'partition'>;
}

/** @param platform without it, nothing is stored for the tables that read the file set. */
export function fileSettings(layout: Layout, dataset: Files, platform?: Platform): FileSettings {
  const { name, columns, read, partition, maxRejectedRows } = dataset;
  const numbered = platform !== undefined && isNumbered(platform, dataset);
  const erasedChanges = platform && erasedChangesOf(platform, layout, dataset);
  return {
    dataset: name,
    prefixes: prefixesOf(layout, dataset),
    spec: { columns, read, partition, maxRejectedRows, numbered, erasedChanges },
    expiry: dataset.expiry && { ...dataset.expiry, partition },
  };
}
