/** What a file set's state machine takes, beside S3's "Object Created" event. */
export interface FileRequest {
  /**
   * `land` converts the newest upload again, even if it landed, was refused or was removed before. `carry` converts the
   * rows that an earlier version of the table holds.
   */
  readonly action: 'land' | 'carry' | 'remove';
  /** As in `source_file`. `land` also takes the name of a batch. */
  readonly file: string;
}

/** Lands the uploads that wait for a batch. */
export const BATCH_REQUEST = { action: 'batch' } as const;

/** How a run fails when its file is refused. The cause is the report's message. */
export const FILE_REFUSED = 'Lakewright.FileRefused';

export const EVENT_SOURCE = 'lakewright';
export const FILE_LANDED = 'File Landed';
export const FILE_REMOVED = 'File Removed';

/**
 * The `detail` of both events. One follows every write to a file's parts, on the default bus. They can repeat and
 * arrive out of order, so the manifest is what counts.
 */
export interface FileEventDetail {
  /** The environment's name prefix, such as `acme-dev`. */
  readonly deployment: string;
  readonly dataset: string;
  /** Absent for a folder and for a batch, which send one event for many files. */
  readonly file?: string;
  /** The key of the file's manifest in the lake bucket. */
  readonly manifest?: string;
}

/** The EventBridge pattern for every change to the rows of some file sets or folders. */
export function fileEventPattern(deployment: string, datasets: readonly { readonly name: string }[]): object {
  return {
    source: [EVENT_SOURCE],
    'detail-type': [FILE_LANDED, FILE_REMOVED],
    detail: { deployment: [deployment], dataset: datasets.map(({ name }) => name) },
  };
}
