import { GetObjectCommand } from '@aws-sdk/client-s3';
import { SFNClient } from '@aws-sdk/client-sfn';
import { mkdirSync, rmSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { Upload } from '../../model/files/manifest';
import { startExecution } from '../../runtime/executions';
import { environmentVariable, publishMetrics } from '../../runtime/lambda';
import type { ObjectVersion } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import type { Dock } from './file-set';
import { PACE } from './pieces';
import type { Surroundings } from './steps';
import { download, type Range, type Uploads } from './uploads';

const uploadOf = ({ version, size, modified }: ObjectVersion): Upload => ({
  version: version!,
  bytes: size,
  uploadedAt: modified.toISOString(),
});

class S3Uploads implements Uploads {
  constructor(private readonly store: S3Store) {}

  location(key: string): string {
    return this.store.location(key);
  }

  async versions(key: string): Promise<Upload[]> {
    const found: Upload[] = [];
    // A key is listed before the longer ones that start with it.
    for await (const version of this.store.versions(key)) {
      if (version.key !== key) break;
      found.push(uploadOf(version));
    }
    return found;
  }

  async current(prefix: string): Promise<Map<string, Upload>> {
    const found = new Map<string, Upload>();
    for await (const version of this.store.versions(prefix))
      if (version.isCurrent) found.set(version.key, uploadOf(version));
    return found;
  }

  fetch(key: string, upload: Upload, scratchPath: string, ranges?: readonly Range[]): Promise<string> {
    return download(this, key, upload, scratchPath, ranges);
  }

  async stream(key: string, { version }: Upload, range?: Range): Promise<Readable> {
    const Range = range && `bytes=${range[0]}-${range[1] - 1}`;
    const request = new GetObjectCommand({ Bucket: this.store.bucket, Key: key, VersionId: version, Range });
    return (await this.store.client.send(request)).Body as Readable;
  }
}

/** A function that timed out starts again on the same disk, with its work files still there. */
export function useEmptyScratch(): void {
  const scratch = environmentVariable('LAKEWRIGHT_SCRATCH');
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch);
  process.env.TMPDIR = scratch;
}

/** The buckets that Terraform gives the function. */
export function deployedBuckets(): Pick<Dock, 'lake' | 'uploads'> {
  return {
    lake: new S3Store(environmentVariable('LAKEWRIGHT_BUCKET')),
    uploads: new S3Uploads(new S3Store(environmentVariable('LAKEWRIGHT_LANDING_BUCKET'))),
  };
}

export function deployedSurroundings(dataset: string): Surroundings {
  const client = new SFNClient();
  return {
    start: (input) => startExecution(client, environmentVariable('LAKEWRIGHT_STATE_MACHINE'), input),
    deployment: environmentVariable('LAKEWRIGHT_DEPLOYMENT'),
    pace: { ...PACE, pieceBytes: Number(process.env.LAKEWRIGHT_PIECE_BYTES ?? PACE.pieceBytes) },
    count: (counts) => publishMetrics(dataset, counts),
  };
}
