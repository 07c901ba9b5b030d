import { PARTITION_KEY } from './partitioning';
import { storedName, type Named } from './renames';

/** `lake` holds everything that Lakewright writes; `landing` holds users' uploads. */
export type BucketPurpose = 'lake' | 'landing' | 'results' | 'logs';

export const TABLES_ROOT = 'tables/';

/** What a crash leaves here expires. */
export const STAGING_ROOT = 'staging/';

/**
 * Where things are stored, in S3 and in the local lake alike. Every prefix ends in a slash.
 * Users' data depends on these paths: never change one without a migration.
 */
export class Layout {
  /** @param versions table versions from the lock, by stored name. An accepted breaking change starts the next one. */
  constructor(
    private readonly versions: ReadonlyMap<string, number> = new Map(),
    private readonly firstAlike: ReadonlyMap<string, number> = new Map(),
  ) {}

  /** Every version of a table. */
  tableRoot(dataset: Named): string {
    return `${TABLES_ROOT}${storedName(dataset)}/`;
  }

  table(dataset: Named): string {
    return `${this.tableRoot(dataset)}v${this.version(dataset)}/`;
  }

  version(dataset: Named): number {
    return this.versions.get(storedName(dataset)) ?? 1;
  }

  /** The oldest version that is known to be partitioned by the same column as the present one. */
  filedSince(dataset: Named): number {
    return this.firstAlike.get(storedName(dataset)) ?? this.version(dataset);
  }

  /** The same, with other versions of some tables. */
  with(tables: Iterable<readonly [storedName: string, version: number, filedSince?: number]>): Layout {
    const [versions, firstAlike] = [new Map(this.versions), new Map(this.firstAlike)];
    for (const [name, version, filedSince = version] of tables) {
      versions.set(name, version);
      firstAlike.set(name, filedSince);
    }
    return new Layout(versions, firstAlike);
  }

  partition(dataset: Named, value: string): string {
    return `${this.table(dataset)}${PARTITION_KEY}=${value}/`;
  }

  /** Stream records as they arrived. */
  sources(dataset: Named): string {
    return `sources/${storedName(dataset)}/`;
  }

  /** Rejected rows and refused files, with their reasons. */
  rejected(dataset: Named): string {
    return `rejected/${storedName(dataset)}/`;
  }

  /** Firehose's own error output. */
  errors(dataset: Named): string {
    return `errors/${storedName(dataset)}/`;
  }

  /** Manifests, ledgers and inferred schemas. */
  state(dataset: Named): string {
    return `state/${storedName(dataset)}/`;
  }

  /** Work that is not published yet. */
  staging(dataset: Named): string {
    return `${STAGING_ROOT}${storedName(dataset)}/`;
  }

  /** Everything that the lake bucket holds for a dataset. */
  everything(dataset: Named): string[] {
    return [
      this.tableRoot(dataset),
      this.sources(dataset),
      this.rejected(dataset),
      this.errors(dataset),
      this.state(dataset),
      this.staging(dataset),
    ];
  }

  /** In the landing bucket. */
  uploads(dataset: Named): string {
    return `${storedName(dataset)}/`;
  }

  /** In the results bucket: a reader group's, or without one the platform workgroup's. */
  results(group?: Named): string {
    return group ? `readers/${group.name}/` : 'platform/';
  }
}
