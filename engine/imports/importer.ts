import { posix } from 'node:path';
import { digestOf } from '../../model/core/digest';
import { messageOf } from '../../model/core/errors';
import { isRecord } from '../../model/core/rules';
import { importReportKey, type ImportReport, type ImportSettings } from '../../model/files/file-imports';
import { fileId, holdsData, keysInEvent } from '../../model/files/file-keys';
import { cause } from '../../model/files/read-causes';
import { LARGEST_FILE_BYTES } from '../../model/files/read-limits';
import { concurrently } from '../../runtime/concurrently';
import { listAll, type ObjectInfo, type ObjectStore } from '../../runtime/object-store';

const MOST_FAILURES = 20;
const COPIED_AT_ONCE = { files: 500, bytes: 8 * 2 ** 30 };

export interface ImportBuckets {
  readonly source: Pick<ObjectStore, 'head' | 'list' | 'location'>;
  readonly lake: ObjectStore;
  /** Copies an object to a key of the landing bucket. False: the object has been replaced or deleted meanwhile. */
  copy(object: ObjectInfo, key: string): Promise<boolean>;
}

/** What one call hands the next. */
interface Progress {
  /** The last key that the listing has dealt with. Without one, the run is over. */
  readonly after?: string;
  readonly copied: number;
  readonly failures: readonly string[];
  /** The failures as one text, once the run is over. */
  readonly failure?: string;
}

/**
 * Copies the new and changed files of an existing bucket into a dataset's uploads, where they land as any upload does.
 * An empty object in the lake records each copy, so that a file whose rows were removed is not copied again.
 */
export class Importer {
  private readonly records: string;

  /** @param workingMs a call starts no further copies after this long. */
  constructor(
    private readonly settings: ImportSettings,
    private readonly buckets: ImportBuckets,
    private readonly workingMs = 5 * 60_000,
  ) {
    this.records = `${settings.state}copied/`;
  }

  /** Takes S3's event for one file, `{}` to list the whole bucket, or what an earlier call gave. */
  async run(input: unknown): Promise<Progress> {
    const given = isRecord(input) ? input : {};
    const object = isRecord(given.detail) && isRecord(given.detail.object) ? given.detail.object : undefined;
    const progress = await (object ? this.importAnnounced(String(object.key)) : this.importListed(given));
    return progress.after === undefined
      ? { ...progress, failure: progress.failures.join('\n') || undefined }
      : progress;
  }

  private async importAnnounced(key: string): Promise<Progress> {
    const { source, lake } = this.buckets;
    const due: ObjectInfo[] = [];
    for (const candidate of keysInEvent(key).filter((each) => this.isWanted(each))) {
      const object = await source.head(candidate);
      if (object && !(await lake.head(this.recordOf(object)))) due.push(object);
    }
    return this.importAll(due, { copied: 0, failures: [] });
  }

  private async importListed({ after, copied = 0, failures = [] }: Partial<Progress>): Promise<Progress> {
    const { source, lake } = this.buckets;
    // Each record is taken out when its file is listed.
    const unmatched = new Set<string>();
    for await (const { key } of lake.list(this.records)) unmatched.add(key);
    const stopAt = Date.now() + this.workingMs;
    let progress: Progress = { copied, failures };
    let [due, bytes] = [[] as ObjectInfo[], 0];
    try {
      for await (const object of source.list(this.settings.prefix, after)) {
        if (!unmatched.delete(this.recordOf(object)) && this.isWanted(object.key)) {
          due.push(object);
          bytes += object.size;
        }
        const isLate = Date.now() > stopAt;
        if (!isLate && due.length < COPIED_AT_ONCE.files && bytes < COPIED_AT_ONCE.bytes) continue;
        progress = await this.importAll(due, progress);
        if (isLate) return { ...progress, after: object.key };
        [due, bytes] = [[], 0];
      }
      // Otherwise the records would outgrow a function, even where the bucket expires its old files.
      if (after === undefined) await lake.delete([...unmatched]);
    } catch (error) {
      progress = { ...progress, failures: [this.describe(this.settings.prefix, error), ...progress.failures] };
    }
    progress = await this.importAll(due, progress);
    const report: ImportReport = { version: 1, listedAt: new Date().toISOString(), failures: progress.failures };
    await lake.put(importReportKey(this.settings), JSON.stringify(report));
    return progress;
  }

  /** A file that cannot be copied holds back no other. The next listing tries it again. */
  private async importAll(objects: readonly ObjectInfo[], { copied, failures }: Progress): Promise<Progress> {
    const outcomes = await concurrently(objects, (object) =>
      this.importOne(object).catch((error: unknown) => this.describe(object.key, error)),
    );
    return {
      copied: copied + outcomes.filter((outcome) => outcome === true).length,
      failures: [...failures, ...outcomes.filter((outcome) => typeof outcome === 'string')].slice(0, MOST_FAILURES),
    };
  }

  /** Looks again after each copy, so that of two runs for one file, the last to write copies its newest content. */
  private async importOne(first: ObjectInfo): Promise<boolean> {
    const { source, lake } = this.buckets;
    const { prefix, uploads } = this.settings;
    for (let object = first, tries = 0; tries < 5; tries++) {
      if (object.size > LARGEST_FILE_BYTES) throw new Error(cause('largeFile'));
      const isCopied = await this.buckets.copy(object, uploads + object.key.slice(prefix.length));
      const now = await source.head(object.key);
      if (!now) return isCopied;
      const record = this.recordOf(object);
      if (isCopied && record === this.recordOf(now)) {
        await lake.put(record, '');
        const earlier = await listAll(lake, record.slice(0, record.lastIndexOf('/') + 1));
        await lake.delete(earlier.map(({ key }) => key).filter((key) => key !== record));
        return true;
      }
      object = now;
    }
    throw new Error('It is replaced faster than it can be copied.');
  }

  private isWanted(key: string): boolean {
    const { prefix, matching } = this.settings;
    const file = key.slice(prefix.length);
    return key.startsWith(prefix) && holdsData(file) && (matching === undefined || posix.matchesGlob(file, matching));
  }

  /** The time tells a file that is put back from one that never changed. S3 gives it in whole seconds. */
  private recordOf({ key, etag, modified }: ObjectInfo): string {
    const version = digestOf(`${this.settings.bucket} ${etag} ${Math.floor(modified.getTime() / 1000)}`, 24);
    return `${this.records}${fileId(key)}/${version}`;
  }

  private describe(key: string, error: unknown): string {
    return `${this.buckets.source.location(key)}: ${messageOf(error)}`.slice(0, 1500);
  }
}
