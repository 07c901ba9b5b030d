import type { Expiry } from '../core/expiry';
import type { Layout } from '../core/layout';
import { prefixesOf, type Prefixes } from './file-keys';
import type { Files } from './files';
import type { ReadSpec } from './read-results';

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

/** @param numbered see `isNumbered`. */
export function fileSettings(layout: Layout, dataset: Files, numbered = false): FileSettings {
  const { name, columns, read, partition, maxRejectedRows } = dataset;
  return {
    dataset: name,
    prefixes: prefixesOf(layout, dataset),
    spec: { columns, read, partition, maxRejectedRows, numbered },
    expiry: dataset.expiry && { ...dataset.expiry, partition },
  };
}
