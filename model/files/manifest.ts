import type { Converted, ReadFault } from './read-results';

/** One version of an upload. */
export interface Upload {
  /** S3's version id. */
  readonly version: string;
  readonly bytes: number;
  readonly uploadedAt: string;
  /** When an erasure stored this version in place of the user's own. */
  readonly rewrittenAt?: string;
}

export interface PublishedObject {
  /** Its fixed name in the lake bucket. */
  readonly key: string;
  readonly bytes: number;
  /** The copy that it is published from. */
  readonly staged: string;
}

/** Lines that stand for a file's erased rows in its keyed tables. */
export interface ErasedPart extends PublishedObject {
  /** The `dt` of those rows. */
  readonly partition?: string;
}

export type Engine = 'duckdb' | 'spark';

/** The rows of one upload, converted and checked whole. */
export interface Landing extends Omit<Converted, 'status' | 'parts' | 'rejectedParts'> {
  readonly upload: Upload;
  /** Differs whenever the rows may. */
  readonly id: string;
  readonly engine: Engine;
  /** In a folder, the options that it was read with, as a hash. */
  readonly recipe?: string;
  /** In a folder, its `rename` at that time. */
  readonly rename?: readonly (readonly [from: string, to: string])[];
  /** In a folder, the files' name for each column that the table names otherwise. */
  readonly origins?: readonly (readonly [column: string, nameInFiles: string])[];
  /** The prefix of the table version that holds the parts. */
  readonly table: string;
  /** In the order of the Parquet files, with Glue's types: `source_file` comes last, and `dt` is not stored. */
  readonly columns: readonly { readonly name: string; readonly type: string }[];
  readonly parts: readonly PublishedObject[];
  /** The upload's rows of expired periods. `rows` and `parts` leave them out. */
  readonly expiredRows?: number;
  /** Rejected rows and skipped lines, as JSON Lines. */
  readonly rejectedParts: readonly PublishedObject[];
  readonly erasedParts?: readonly ErasedPart[];
}

export interface Refusal extends Pick<Landing, 'upload' | 'recipe'> {
  readonly faults: readonly ReadFault[];
}

/** One version of a file in the landing bucket. */
export interface UploadedFile {
  readonly file: string;
  readonly upload: Upload;
}

/** A file whose rows are in the parts of a batch. It has no rejected row. */
export interface Member
  extends
    UploadedFile,
    Pick<
      Landing,
      'rows' | 'erasedRows' | 'expiredRows' | 'missingColumns' | 'undeclaredColumns' | 'nullWords' | 'skippedLines'
    > {}

/** What the lake holds for one file, or for one batch of small files. Only conditional writes change it, and the table follows it. */
export interface FileManifest {
  readonly version: 1;
  /** As in `source_file`: the upload's key below the dataset's prefix. A batch's name ends in a slash. */
  readonly file: string;
  /** Grows with each commit. */
  readonly revision: number;
  readonly committedAt: string;
  /** False from a commit until the table shows it. */
  readonly published: boolean;
  /** The newest upload that could be read, unless its rows were removed. */
  readonly landed?: Landing;
  /** The upload up to which rows were removed. */
  readonly removed?: Upload;
  /** A later upload that could not be read. The rows in `landed` stay. */
  readonly refused?: Refusal;
  /** Every key that any revision has published, so that none outlives its rows. */
  readonly written: readonly string[];
  /** Only a batch has these. None of them has a manifest of its own. */
  readonly members?: readonly Member[];
  /** The first manifests of the files that this revision takes out of the batch. Publishing it stores them. */
  readonly leaving?: readonly FileManifest[];
}

/** The uploads that gave a manifest's rows. */
export function uploadsOf({ file, landed, members }: FileManifest): readonly UploadedFile[] {
  return members ?? (landed ? [{ file, upload: landed.upload }] : []);
}

export type FileState = 'publishing' | 'refused' | 'landed' | 'removed';

export function stateOf({ published, refused, landed }: FileManifest): FileState {
  if (!published) return 'publishing';
  if (refused) return 'refused';
  return landed ? 'landed' : 'removed';
}

/** Whether the upload that gave the rows has been replaced by one that is refused. */
export function isReplacedByRefusal({ landed, refused }: FileManifest): boolean {
  return refused !== undefined && refused.upload.version !== landed?.upload.version;
}

/** What is stored under the dataset's `rejected/` prefix while a file's newest upload is refused. */
export interface RefusalReport extends Refusal {
  readonly version: 1;
  readonly file: string;
  /** The faults, as `lakewright run` prints them. */
  readonly message: string;
}
