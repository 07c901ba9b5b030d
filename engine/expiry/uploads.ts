import { digestOf } from '../../model/core/digest';
import type { FilesExpiry } from '../../model/expiry/settings';
import { manifestsPrefix } from '../../model/files/file-keys';
import { uploadsOf, type FileManifest, type Landing, type Upload, type UploadedFile } from '../../model/files/manifest';
import { isUndated } from '../../model/files/read-partitions';
import { concurrently } from '../../runtime/concurrently';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import { expiredParts, partitionIn, rowParts, withoutParts } from '../landing/expired-parts';
import { objectsOf, publish, whenPublished } from '../landing/publish';
import { inTasks, type Weighed } from '../repair/procedure';
import { arrivalHorizon, horizonsOf, type Horizons } from './horizons';
import { discard, inTurn, type Counts, type ExpiryJob, type ExpiryPhase } from './job';

type Job = ExpiryJob<FilesExpiry>;

const NO_REJECTIONS = { rejectedRows: 0, rejectedParts: [], faults: [], skippedLines: undefined };

const cameBefore = ({ uploadedAt }: Upload, time = 0): boolean => Date.parse(uploadedAt) < time;

/** What has expired of one file, or of one batch of small files. */
class ExpiringFile {
  private readonly parts: Landing['parts'];
  private readonly losesRejections: boolean;
  private readonly losesRefusal: boolean;
  /** Whether nothing is left of what landed. */
  private readonly isSpent: boolean;

  constructor(
    private readonly job: Job,
    private readonly horizons: Horizons,
    private readonly manifest: FileManifest,
  ) {
    const { landed, refused } = manifest;
    this.parts = landed ? expiredParts(landed, job.settings.partition, horizons.rows) : [];
    this.losesRefusal = !!refused && this.isOld(refused.upload);
    this.losesRejections =
      !!landed && this.isOld(landed.upload) && landed.rejectedParts.length + landed.faults.length > 0;
    const hadOnlyRows = this.hasExpiredRows && (landed?.rejectedRows === 0 || this.losesRejections);
    this.isSpent =
      !!landed &&
      rowParts(landed).length === this.parts.length &&
      (hadOnlyRows || cameBefore(landed.upload, horizons.rows));
  }

  /** The manifest changes last, so that a killed run leaves it due. */
  async expire(key: string): Promise<Partial<Counts>> {
    const { job, manifest, parts, losesRefusal, losesRejections, isSpent } = this;
    const uploads = (await concurrently(this.uploads(), (each) => this.deleteUpload(each))).filter(Boolean).length;
    await this.deleteEarlierCopies();
    if (!job.request.dryRun && (parts.length > 0 || losesRefusal || losesRejections || isSpent)) {
      const next = await this.next();
      const named = new Set(objectsOf(next).map(({ staged }) => staged));
      await discard(
        job,
        objectsOf(manifest).flatMap(({ staged }) => (named.has(staged) ? [] : staged)),
      );
      // A newer upload may have landed meanwhile. Its commit has left out the expired rows itself.
      await changeJson<FileManifest>(job.work.store, key, (now) =>
        now?.revision === manifest.revision ? next : undefined,
      );
      await publish(job.work.store, job.settings.prefixes, manifest.file);
    }
    return { uploads, files: Number(parts.length > 0), rejections: Number(losesRefusal) + Number(losesRejections) };
  }

  private get hasExpiredRows(): boolean {
    return this.parts.length + (this.manifest.landed?.expiredRows ?? 0) > 0;
  }

  private isOld(upload: Upload): boolean {
    return cameBefore(upload, arrivalHorizon(this.horizons));
  }

  /** An upload stays for as long as any of its rows, so that it can be read again. */
  private uploads(): UploadedFile[] {
    const { file, landed, refused, removed } = this.manifest;
    const rowless = [refused?.upload, removed].filter((upload) => upload?.version !== landed?.upload.version);
    return [
      ...uploadsOf(this.manifest).filter(({ upload }) => this.isSpent || cameBefore(upload, this.horizons.sources)),
      ...rowless.flatMap((upload) => (upload && this.isOld(upload) ? { file, upload } : [])),
    ];
  }

  /** Leaves a newer upload under the same name. */
  private async deleteUpload({ file, upload }: UploadedFile): Promise<boolean> {
    const { uploads, settings, request } = this.job;
    const current = await uploads.head(settings.prefixes.uploads + file);
    if (
      !current ||
      +current.modified > Date.parse(upload.rewrittenAt ?? upload.uploadedAt) ||
      current.size !== upload.bytes
    )
      return false;
    if (!request.dryRun) await uploads.delete([current.key]);
    return true;
  }

  /** An earlier version of the table may hold the file's undated rows, which no partition's expiry reaches. */
  private async deleteEarlierCopies(): Promise<void> {
    const { job, manifest } = this;
    const { tableRoot, partition } = job.settings;
    if (!manifest.landed || !partition || !this.hasExpiredRows) return;
    const { table } = manifest.landed;
    for (const key of manifest.written.filter((each) => each.startsWith(tableRoot) && !each.startsWith(table))) {
      const dt = partitionIn(key);
      if (dt && isUndated(partition, dt) && (await job.work.store.head(key))) await discard(job, [key]);
    }
  }

  private async next(): Promise<FileManifest> {
    const { landed, refused, removed, revision, members } = this.manifest;
    const left = landed && !this.isSpent ? await this.remainderOf(landed) : undefined;
    return {
      ...this.manifest,
      revision: revision + 1,
      committedAt: new Date().toISOString(),
      published: false,
      landed: left,
      refused: this.losesRefusal ? undefined : refused,
      removed: left ? undefined : ((this.losesRefusal ? refused?.upload : undefined) ?? landed?.upload ?? removed),
      members: members && (left ? members : []),
      leaving: undefined,
    };
  }

  private async remainderOf(landed: Landing): Promise<Landing> {
    const left = await withoutParts(this.job.work.store, landed, this.parts);
    // The warehouse loads a file again when its id changes.
    const id = left === landed ? landed.id : digestOf(`${landed.id} ${left.expiredRows}`, 32);
    return { ...left, id, ...(this.losesRejections && NO_REJECTIONS) };
  }
}

export const expiringUploads: ExpiryPhase<string[], FilesExpiry> = {
  name: 'uploads',
  title: 'Deleting the expired rows and uploads of each file',
  async *plan(job, after) {
    async function* manifests(): AsyncIterable<Weighed<string>> {
      for await (const { key } of job.work.store.list(manifestsPrefix(job.settings.prefixes), after))
        yield { after: key, item: key, objects: 1 };
    }
    yield* inTasks(manifests(), job.limits);
  },
  async run(job, keys) {
    const { work, settings, request } = job;
    const horizons = await horizonsOf(job);
    return inTurn(job, keys, async (key) => {
      const stored = (await readVersioned<FileManifest>(work.store, key))?.value;
      if (!stored) return {};
      const manifest = request.dryRun ? stored : await whenPublished(work.store, settings.prefixes, stored);
      return new ExpiringFile(job, horizons, manifest).expire(key);
    });
  },
};
