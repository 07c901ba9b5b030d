import type { Column } from '../core/columns';
import type { Expiry } from '../core/expiry';
import type { Partitioning } from '../core/partitioning';
import type { ReadOptions } from '../files/read-options';
import type { Deployment } from '../platform/deployment';
import { erasedChangesOf, type ErasedChanges } from '../privacy/erased-changes';
import type { ChangesOptions } from './changes';
import type { CsvOptions } from './csv-options';
import type { Stream } from './stream';

/** The export under which a deployed transform holds its source map. */
export const SOURCE_MAP_EXPORT = '__lakewrightSourceMap';

/** What decides how a record is read. */
export interface InputRules {
  readonly columns: readonly Column[];
  readonly csv: CsvOptions;
  readonly read?: ReadOptions;
  readonly changes?: ChangesOptions;
}

/** What decides whether a row lands, and where. A `Stream` is one. */
export interface StreamRules extends InputRules {
  readonly name: string;
  readonly partition: Partitioning;
}

/** The prefixes of the lake bucket that the validator writes to. */
export interface KeptPrefixes {
  readonly sources: string;
  readonly rejected: string;
}

export interface ValidatorSettings extends StreamRules, KeptPrefixes {
  readonly bucket: string;
  readonly source: Stream['source'];
  /** The Firehose or Kinesis stream on which producers put records, and the validator puts rows back. */
  readonly entrance: string;
  readonly expiry?: Expiry;
  readonly erasedChanges?: ErasedChanges;
}

/** Holds one stream's facts alone. Of other declarations, only a keyed table over its ids changes its function. */
export function validatorSettings({ platform, names, layout }: Deployment, stream: Stream): ValidatorSettings {
  return {
    name: stream.name,
    columns: stream.columns.map(({ name, type, required, aliases, contract, sensitive, identifies }) => ({
      name,
      type,
      required,
      aliases,
      contract,
      sensitive,
      identifies,
    })),
    csv: stream.csv,
    read: stream.read,
    changes: stream.changes,
    partition: stream.partition,
    bucket: names.bucket('lake'),
    sources: layout.sources(stream),
    rejected: layout.rejected(stream),
    source: stream.source,
    entrance: names.of(stream),
    expiry: stream.expiry,
    erasedChanges: erasedChangesOf(platform, layout, stream),
  };
}
