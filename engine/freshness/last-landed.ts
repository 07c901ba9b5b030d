import { chunksOf } from '../../model/core/lists';
import { PARTITION_KEY } from '../../model/core/partitioning';
import { byFile } from '../../model/files/batches';
import { manifestsPrefix, prefixesOf } from '../../model/files/file-keys';
import type { FileManifest } from '../../model/files/manifest';
import type { Dataset } from '../../model/platform/platform';
import type { Stream } from '../../model/streams/stream';
import { concurrently } from '../../runtime/concurrently';
import { listAll } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import type { Target } from '../core/target';
import type { FileDataset } from '../repair/file-states';
import { Rewrites } from '../repair/rewrites';

const MANIFESTS_AT_ONCE = 64;

/**
 * When rows last landed in a stream's table, or 0. Listing a whole table can take minutes, so it looks at the day,
 * month and year of `near` before the rest. It stops at the first of those with a landing.
 * @param since it goes on until it finds a landing that is no older, and gives that one.
 */
export async function lastInStream(target: Target, stream: Stream, near: number, since?: number): Promise<number> {
  const { layout } = target.deployment;
  const [lake, table] = [target.store('lake'), layout.table(stream)];
  const rewrites = await Rewrites.of(lake, layout.state(stream));
  const day = new Date(near).toISOString();
  let latest = 0;
  for (const prefix of [...[10, 7, 4].map((length) => `${table}${PARTITION_KEY}=${day.slice(0, length)}`), table]) {
    for await (const { key, modified } of lake.list(prefix)) {
      if (+modified > latest && (await rewrites.isLanding({ key, modified: +modified }))) latest = +modified;
      if (since !== undefined && latest >= since) return latest;
    }
    if (since === undefined && latest > 0) break;
  }
  return rewrites.latest(table, latest);
}

/** When the newest upload came that gives a table rows, or 0. Unlike a part's own time, no rewrite moves it. */
export function newestUpload(manifests: readonly FileManifest[], table: string): number {
  return manifests.reduce(
    (latest, { landed }) =>
      landed?.table === table && landed.rows > 0 ? Math.max(latest, Date.parse(landed.upload.uploadedAt)) : latest,
    0,
  );
}

/** The same for a whole file set. A manifest is younger than its uploads, so the older ones need no reading. */
export async function lastInFiles(target: Target, dataset: FileDataset): Promise<number> {
  const [lake, prefixes] = [target.store('lake'), prefixesOf(target.deployment.layout, dataset)];
  const stored = (await listAll(lake, manifestsPrefix(prefixes))).sort((a, b) => +b.modified - +a.modified);
  let latest = 0;
  for (const chunk of chunksOf(stored, MANIFESTS_AT_ONCE)) {
    if (+chunk[0]!.modified <= latest) break;
    const manifests = await concurrently(chunk, ({ key }) => readVersioned<FileManifest>(lake, key));
    const files = manifests.flatMap((manifest) => (manifest ? byFile(manifest.value) : []));
    latest = Math.max(latest, newestUpload(files, prefixes.table));
  }
  return latest;
}

/** When rows last landed in a dataset of any kind. `near` and `since` are as for `lastInStream`. */
export const lastLanded = (target: Target, dataset: Dataset, near: number, since: number): Promise<number> =>
  dataset.kind === 'stream' ? lastInStream(target, dataset, near, since) : lastInFiles(target, dataset);
