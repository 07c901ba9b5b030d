import type { Field } from '../core/column-types';
import type { Layout } from '../core/layout';
import type { Partitioning } from '../core/partitioning';
import { deployedDeduplicatedSql } from '../streams/deduplicated';
import { buildName } from '../tables/names';
import { externalName } from './names';
import type { SpectrumView } from './spectrum-view';

/** What the setup needs to know of a Spectrum view, as plain JSON. */
export type ViewSpec = StreamViewSpec | IcebergViewSpec;

interface Common {
  readonly name: string;
  readonly columns: readonly Field[];
}

export interface StreamViewSpec extends Common {
  readonly storage: 'files';
  /** The Glue table whose partitions are registered. */
  readonly table: string;
  /** Of the stream's files. It is here so that a new version of the table has the apply register its partitions. */
  readonly prefix: string;
  readonly partition: Partitioning;
  readonly select: string;
}

export interface IcebergViewSpec extends Common {
  readonly storage: 'iceberg';
  /** The derived or keyed table, whose build in use the view must follow. */
  readonly source: string;
}

/** A second Glue table over a stream's files. Spectrum ignores the partition projection of the stream's own. */
export const spectrumName = (stream: { readonly name: string }): string => buildName(stream, 'spectrum');

export function viewSpec({ name, from, columns: plain }: SpectrumView, layout: Layout): ViewSpec {
  const columns = plain.map((column) => ({ name: column.name, type: column.type }));
  switch (from.kind) {
    case 'stream': {
      const table = spectrumName(from);
      const select = deployedDeduplicatedSql({ ...from, tableColumns: plain }, externalName(table));
      return { storage: 'files', name, columns, table, prefix: layout.table(from), partition: from.partition, select };
    }
    case 'derived-table':
    case 'keyed-table':
      return { storage: 'iceberg', name, columns, source: from.name };
  }
}
