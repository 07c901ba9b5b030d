import type { WarehouseSpec } from './spec';
import type { ViewSpec } from './view-spec';

export interface RedshiftAccess {
  readonly bucket: string;
  /** The role that COPY and UNLOAD use. */
  readonly roleArn: string;
}

/** A database, as the Data API's requests name it. */
export type DatabaseAddress = { readonly Database: string } & (
  { readonly ClusterIdentifier: string } | { readonly WorkgroupName: string }
);

/** Serverless takes no `DbUser`, so there every user has a secret. */
export type Login = { readonly DbUser: string } | { readonly SecretArn: string };

export interface PlannerSettings extends RedshiftAccess {
  readonly spec: WarehouseSpec;
  readonly address: DatabaseAddress;
  readonly loader: Login;
  readonly glueDatabase: string;
}

export interface SetupSettings extends PlannerSettings {
  readonly spectrumRoleArn: string;
  readonly readerSecret: string;
  readonly views: readonly ViewSpec[];
}

export interface SetupEvent {
  /** Keeps the Spectrum views up to date, and leaves the rest of the database alone. */
  readonly viewsOnly?: boolean;
}

/** What the last step was for, which says what its outcome means. */
export type Purpose =
  | { readonly kind: 'claim' | 'records' }
  | {
      readonly kind: 'load';
      readonly table: string;
      readonly files: number;
      readonly withdrawn: number;
      readonly rows: number;
      readonly first?: { readonly file: string; readonly version: string; readonly failedBefore: boolean };
    }
  | { readonly kind: 'restart'; readonly export: string }
  | { readonly kind: 'unload'; readonly export: string; readonly staged: string; readonly partitions: number }
  | { readonly kind: 'announce'; readonly exports: readonly string[] };

/** A worker's place in its work. Nothing here is needed to repair a run: all of that is in the database. */
export interface Cursor {
  readonly term: number;
  readonly holder: string;
  /** Counted, like `startedAt`, within one execution. */
  readonly steps: number;
  readonly startedAt: number;
  /** Absent while it exports. */
  readonly loadingSince?: number;
  /** Halved after a failed load, to find the file at fault. */
  readonly batchFiles: number;
  /** Files of earlier runs that have failed again. */
  readonly repeatedFailures: number;
  /** The database's message, by the export's name. */
  readonly failedExports: Readonly<Record<string, string>>;
  readonly purpose?: Purpose;
}

export interface Outcome {
  readonly Status: string;
  readonly Error?: string;
}

/** The planner's event. `run` holds the last step, with the outcome of its statements. */
export interface PlanRequest {
  readonly execution: string;
  readonly run: {
    readonly cursor?: Cursor;
    readonly statement?: Outcome;
    /** Asks the database even if nothing has landed since the last run. */
    readonly force?: boolean;
  };
}

/** The names of what has changed since the last event. */
export interface Announcement {
  readonly tables: readonly string[];
  readonly exports: readonly string[];
  /** Exports with a partition or a column that the catalog lacks. */
  readonly uncrawled: readonly string[];
}

/** The planner's reply: what the state machine, or the local loop, does next. */
export type Step = { readonly cursor?: Cursor } & (
  | { readonly next: 'execute'; readonly statements: readonly string[]; readonly token: string }
  /** Crawl if any export needs it, then send the event. */
  | ({ readonly next: 'announce' } & Announcement)
  | { readonly next: 'wait' }
  /** A new execution goes on from the cursor, before this one's history is full. */
  | { readonly next: 'hand over'; readonly cause?: string }
  | { readonly next: 'fail'; readonly cause: string }
  /** With `leftTo`, another execution holds the lease and will do the work. */
  | { readonly next: 'succeed'; readonly leftTo?: string }
);
