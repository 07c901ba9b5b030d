import { listAll, type ObjectInfo } from '../../runtime/object-store';
import { listFiles } from '../landing/manifests';
import { readLoadReport, type LoadReport } from '../warehouse/load-report';
import { expiryOf } from '../../model/core/expiry';
import type { FileRecord } from '../../model/files/batches';
import { holdsData, prefixesOf } from '../../model/files/file-keys';
import type { Files } from '../../model/files/files';
import { stateOf, type FileManifest, type FileState, type Landing } from '../../model/files/manifest';
import { describeFault } from '../../model/files/read-results';
import type { Folder } from '../../model/folders/folder';
import { contentsOf } from '../../model/warehouse/declarations';
import type { Target } from '../core/target';

export type FileDataset = Files | Folder;

export interface FileStatus {
  readonly file: string;
  /** `waiting`: no run has read its newest upload. `outdated`: its rows are in an earlier version of the table. */
  readonly state: FileState | 'waiting' | 'outdated' | 'loaded' | 'load-failed';
  readonly uploadedAt: number;
  /** Whether the landing bucket still holds it. */
  readonly uploaded: boolean;
  readonly manifest?: FileRecord;
  /** Where its rows are, unless the table's present version has them or it has none. */
  readonly earlier?: Landing;
  readonly reason?: string;
}

type Verdict = Pick<FileStatus, 'state' | 'reason'>;

/** Gives a landed file's state in the warehouse. It is loaded once every table that reads it has its present rows. */
function loadStates(reports: readonly LoadReport[]): (file: string, version: string) => Verdict {
  const key = (load: { file: string; version: string }): string => `${load.version} ${load.file}`;
  const failures = new Map(reports.flatMap(({ failed }) => failed.map((load) => [key(load), load.message] as const)));
  const loads = reports.map(({ loaded }) => new Set(loaded.map(key)));
  return (file, version) => {
    const own = key({ file, version });
    if (loads.length > 0 && loads.every((loaded) => loaded.has(own))) return { state: 'loaded' };
    return failures.has(own) ? { state: 'load-failed', reason: failures.get(own) } : { state: 'landed' };
  };
}

/** Every file that was uploaded, by name. */
export async function fileStates(target: Target, dataset: FileDataset): Promise<FileStatus[]> {
  const { layout, environment, platform } = target.deployment;
  const [lake, prefixes] = [target.store('lake'), prefixesOf(layout, dataset)];
  const tables = target.local || environment.warehouse ? contentsOf(platform.warehouse).tables : [];
  const [objects, stored, reports] = await Promise.all([
    listAll(target.store('landing'), prefixes.uploads),
    listFiles(lake, prefixes),
    Promise.all(tables.filter(({ from }) => from === dataset).map((table) => readLoadReport(lake, layout, table))),
  ]);
  const uploads = new Map<string, ObjectInfo>(
    objects.map((object) => [object.key.slice(prefixes.uploads.length), object]),
  );
  const manifests = new Map(stored.map((manifest) => [manifest.file, manifest]));
  const loadState = loadStates(reports);

  const earlierOf = ({ landed }: FileManifest): Landing | undefined =>
    landed?.table === prefixes.table ? undefined : landed;

  function verdictOn(manifest: FileManifest): Verdict {
    const { file, landed, refused } = manifest;
    const state = stateOf(manifest);
    if (state === 'refused') return { state, reason: refused?.faults[0] && describeFault(refused.faults[0]) };
    if (state !== 'landed' || !landed) return { state };
    return earlierOf(manifest) ? { state: 'outdated' } : loadState(file, landed.id);
  }

  const files = [...new Set([...uploads.keys(), ...manifests.keys()])].filter(holdsData).sort();
  const statuses = files.map((file): FileStatus => {
    const [upload, manifest] = [uploads.get(file), manifests.get(file)];
    const read = manifest?.refused?.upload ?? manifest?.landed?.upload ?? manifest?.removed;
    const readAt = read ? Date.parse(read.rewrittenAt ?? read.uploadedAt) : 0;
    const uploadedAt = Math.max(readAt, upload?.modified.getTime() ?? 0);
    const verdict: Verdict = manifest && uploadedAt === readAt ? verdictOn(manifest) : { state: 'waiting' };
    const earlier = manifest && earlierOf(manifest);
    return { file, uploadedAt, uploaded: upload !== undefined, manifest, earlier, ...verdict };
  });
  // An expired file leaves only its manifest, which keeps a late event from landing it again.
  return expiryOf(dataset) ? statuses.filter(({ state, uploaded }) => uploaded || state !== 'removed') : statuses;
}
