import type { Field } from '../core/column-types';
import type { ExpiryMark } from '../expiry/mark';
import { buildPrefix, WRITER_STATE } from './names';

/** A statement as data. Athena runs its text, and the local lake runs a merge or a select on DuckDB. */
export type Statement =
  | { readonly kind: 'create'; readonly build: string; readonly columns: readonly Field[] }
  | Merge
  | { readonly kind: 'select'; readonly build: string; readonly sql: string }
  | { readonly kind: 'optimize' | 'vacuum'; readonly build: string };

export interface Merge {
  readonly kind: 'merge';
  readonly build: string;
  /** Of the table. */
  readonly columns: readonly Field[];
  /** The periods that it writes. */
  readonly periods: readonly string[];
  /** Whether any stored row of those periods can outlast it. */
  readonly keepsRows: boolean;
  /** The SELECT that is merged, as `s`. */
  readonly source: string;
  /** From ON to the end, with the table as `t`. */
  readonly clauses: string;
}

export interface PeriodState {
  /** A fingerprint of what the period is computed from, as last seen. It is absent once the period has no sources. */
  inputs?: string;
  /** The look at the sources that found the stored rows out of date. */
  staleSince?: number;
  /** Changes when the stored rows may have. It is the fingerprint that the tables downstream see. */
  version?: string;
}

/** What a build holds that its sources may not. */
export interface History {
  /** As in its table's `HistorySpec`. */
  readonly grain: string;
  /** The periods that end by this time are never computed again. A keyed table keeps the changes from before it. */
  sealedBefore: number;
  /** For each dataset, by the key of its mark: the time before which its partitions may be deleted. */
  readonly released: Record<string, number>;
  /** False while there was nothing to keep. */
  hasRows?: boolean;
}

/** One Iceberg table, or the result of a check, for one definition. */
export interface Build {
  /** Random, so that no build finds the files of another in its place. */
  readonly id: string;
  readonly definition: string;
  /** Bookkeeping columns too. */
  readonly columns: readonly Field[];
  isCreated?: boolean;
  readonly periods: Record<string, PeriodState>;
  /** For a keyed table. */
  changes?: {
    /** Each partition's fingerprint as last seen. */
    seen: Record<string, string>;
    /** The partitions with changes to merge, if merging is enough. */
    unmerged?: string[];
    /** The first and the last of the partitions that have expired and are still there. */
    due?: [first: string, last: string];
  };
  /** For a keyed table: the fingerprint of its source's erased changes, once there are any. */
  erased?: string;
  /** For the copy of a stream: the last partition up to which it was whole at the end of a refresh. */
  copiedUpTo?: string;
  /** For a table that keeps its history, once a partition of a source has expired. */
  history?: History;
  /** For a check: how many rows it gave, and some of them. */
  failures?: { readonly count: number; readonly sample: readonly Readonly<Record<string, string | null>>[] };
}

export interface Outcome {
  /** `failing` is a check that found rows. `held` is a job whose needs were not met. */
  readonly status: 'ok' | 'failing' | 'failed' | 'held';
  readonly at: number;
  readonly reason?: string;
  /** How many periods were written, not counting the rest. */
  readonly periods: number;
  readonly hasWritten?: boolean;
  readonly wasBuilt?: boolean;
}

/** How far a run has come with a job, so that the run's next call goes on from there. */
export interface Progress {
  readonly id: string;
  /** The run writes what was out of date at this look, so it ends although rows keep arriving. */
  look: number;
  periods: number;
  hasWritten?: boolean;
  /** The run was asked for a new build, and has not begun it yet. */
  needsBuild?: boolean;
  /** The marks of its expiring sources, as they were before the run's first look. */
  marks?: Readonly<Record<string, ExpiryMark>>;
  /** The maintenance statements that have run. */
  readonly maintained: string[];
  wasBuilt?: boolean;
  failure?: string;
  isDone?: boolean;
}

/** What the writer stores for each job. */
export interface JobState {
  readonly version: 1;
  looks: number;
  /** The build that readers see. */
  live?: Build;
  /** The build that replaces it once it is whole. */
  next?: Build;
  /** Builds that wait to be dropped, because a query may still be reading them. */
  retired: { readonly id: string; unusedSince?: number }[];
  /** Stored before it is sent, so that no run ever starts a second statement beside it. */
  running?: { readonly statement: Statement; readonly token: string; readonly attempt: number; query?: string };
  run?: Progress;
  outcome?: Outcome;
  /** When it was last found or made up to date. */
  refreshedAt?: number;
  /** Its rows have changed, and no event has said so yet. */
  isUnannounced?: boolean;
}

export const JOB_STATES = `${WRITER_STATE}jobs/`;

export const stateKey = (id: string): string => `${JOB_STATES}${id}.json`;

/** The local lake's stand-in for Iceberg's metadata: the file of each period. Replacing it is the commit. */
export interface LocalManifest {
  readonly version: 1;
  readonly files: Readonly<Record<string, string>>;
}

export const localManifestKey = (table: { readonly name: string }, build: string): string =>
  `${buildPrefix(table, build)}manifest.json`;
