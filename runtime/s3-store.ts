import {
  CopyObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectVersionsCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  S3Client,
  type S3ClientConfig,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import { createReadStream, createWriteStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { chunksOf } from '../model/core/lists';
import {
  PreconditionFailed,
  type FileOptions,
  type ObjectInfo,
  type ObjectStore,
  type ObjectVersion,
  type Precondition,
  type StoredObject,
  type VersionRef,
} from './object-store';

const MOST_KEYS_PER_DELETE = 1000;

function unlessMissing(error: S3ServiceException): undefined {
  if (['NoSuchKey', 'NoSuchVersion', 'NotFound'].includes(error.name)) return undefined;
  throw error;
}

const isLost = (error: unknown): boolean =>
  ['PreconditionFailed', 'ConditionalRequestConflict', 'NoSuchKey'].includes((error as Error).name);

export class S3Store implements ObjectStore {
  readonly client: S3Client;

  constructor(
    readonly bucket: string,
    config: S3ClientConfig = {},
  ) {
    this.client = new S3Client(config);
  }

  location(key: string): string {
    return `s3://${this.bucket}/${key}`;
  }

  async head(key: string): Promise<ObjectInfo | undefined> {
    const found = await this.client.send(new HeadObjectCommand(this.at(key))).catch(unlessMissing);
    return found && { key, size: found.ContentLength!, modified: found.LastModified!, etag: found.ETag! };
  }

  async get(key: string, VersionId?: string): Promise<StoredObject | undefined> {
    const found = await this.client.send(new GetObjectCommand({ ...this.at(key), VersionId })).catch(unlessMissing);
    return found && { body: await buffer(found.Body as Readable), etag: found.ETag! };
  }

  async put(key: string, body: Uint8Array | string, precondition?: Precondition): Promise<string> {
    const condition = precondition && ('etag' in precondition ? { IfMatch: precondition.etag } : { IfNoneMatch: '*' });
    try {
      return (await this.client.send(new PutObjectCommand({ ...this.at(key), Body: body, ...condition }))).ETag!;
    } catch (error) {
      throw precondition && isLost(error) ? new PreconditionFailed(this.location(key)) : error;
    }
  }

  async *list(prefix: string, after?: string): AsyncIterable<ObjectInfo> {
    const request = { Bucket: this.bucket, Prefix: prefix, StartAfter: after };
    for await (const page of paginateListObjectsV2({ client: this.client }, request)) {
      for (const { Key, Size, LastModified, ETag } of page.Contents ?? []) {
        yield { key: Key!, size: Size!, modified: LastModified!, etag: ETag! };
      }
    }
  }

  async *versions(prefix: string, after?: string): AsyncIterable<ObjectVersion> {
    for (let position: object = { KeyMarker: after || undefined }; ;) {
      const request = new ListObjectVersionsCommand({ Bucket: this.bucket, Prefix: prefix, ...position });
      const page = await this.client.send(request);
      for (const { Key, Size, LastModified, ETag, VersionId, IsLatest } of page.Versions ?? []) {
        yield {
          key: Key!,
          size: Size!,
          modified: LastModified!,
          etag: ETag!,
          version: VersionId,
          isCurrent: IsLatest!,
        };
      }
      if (!page.IsTruncated) return;
      position = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
    }
  }

  delete(keys: readonly string[]): Promise<void> {
    return this.deleteVersions(keys.map((key) => ({ key })));
  }

  async deleteVersions(versions: readonly VersionRef[]): Promise<void> {
    for (const chunk of chunksOf(versions, MOST_KEYS_PER_DELETE)) {
      const Objects = chunk.map(({ key, version }) => ({ Key: key, VersionId: version }));
      const request = new DeleteObjectsCommand({ Bucket: this.bucket, Delete: { Objects, Quiet: true } });
      // The call succeeds even when single keys are refused.
      const [refused] = (await this.client.send(request)).Errors ?? [];
      if (refused) throw new Error(`Could not delete ${this.location(refused.Key!)}: ${refused.Message}`);
    }
  }

  async copy(from: string, to: string): Promise<void> {
    const CopySource = `${this.bucket}/${from.split('/').map(encodeURIComponent).join('/')}`;
    await this.client.send(new CopyObjectCommand({ ...this.at(to), CopySource }));
  }

  async fetchFile(key: string, scratchPath: string, VersionId?: string): Promise<string> {
    const { Body } = await this.client.send(new GetObjectCommand({ ...this.at(key), VersionId }));
    await pipeline(Body as Readable, createWriteStream(scratchPath));
    return scratchPath;
  }

  async storeFile(key: string, path: string, { etag: IfMatch }: FileOptions = {}): Promise<void> {
    const params = { ...this.at(key), Body: createReadStream(path), IfMatch };
    await new Upload({ client: this.client, params }).done().catch((error: unknown) => {
      throw IfMatch && isLost(error) ? new PreconditionFailed(this.location(key)) : error;
    });
  }

  private at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: key };
  }
}
