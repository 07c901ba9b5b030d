import { prefixesOf } from '../../model/files/file-keys';
import type { Dataset } from '../../model/platform/platform';
import { repairSettings } from '../../model/repair/settings';
import type { Stream } from '../../model/streams/stream';
import type { RunSummary } from '../core/run-summary';
import type { Target } from '../core/target';
import type { Dock } from '../landing/file-set';
import { removeFile } from '../landing/finish';
import { listFiles } from '../landing/manifests';
import { withDatasetLease } from '../repair/dataset-lease';
import { Staging, type WorkArea } from '../repair/work-area';
import { RunLedger } from '../stream-runs/run-ledger';

/** What a folder said when it was read again without the samples. */
export type Redone = Partial<Pick<RunSummary, 'notes' | 'refusals'>>;

async function removeRuns(target: Target, stream: Stream, work: WorkArea, ids: readonly string[]): Promise<boolean> {
  await work.publishAll();
  const [ledger, staging] = [new RunLedger(work.store, repairSettings(target.deployment, stream)), new Staging(work)];
  if (!(await Promise.all(ids.map((id) => ledger.read(id)))).some(Boolean)) return false;
  for (const id of ids) await ledger.remove(staging, id);
  await work.putResult('run', { change: staging.change });
  await work.commit();
  await work.publishAll();
  return true;
}

async function removeFiles(target: Target, dataset: Dataset, dock: Dock, files: readonly string[]): Promise<boolean> {
  const manifests = await listFiles(target.store('lake'), prefixesOf(target.deployment.layout, dataset));
  const held = manifests.filter(({ file, landed, refused }) => files.includes(file) && (landed ?? refused));
  for (const { file } of held) await removeFile(dock, file);
  return held.length > 0;
}

/** Takes the rows of these origins out of a dataset of the local lake. Gives nothing if it had none of them. */
export function removeSamples(target: Target, dataset: Dataset, origins: readonly string[]): Promise<Redone | undefined> {
  return withDatasetLease(target, dataset, 'run', async (work) => {
    switch (dataset.kind) {
      case 'stream':
        return (await removeRuns(target, dataset, work, origins)) ? {} : undefined;
      case 'files': {
        const { localFileSet } = await import('../landing/run-files');
        return (await removeFiles(target, dataset, localFileSet(target, dataset), origins)) ? {} : undefined;
      }
      case 'folder': {
        const { localFolder, refreshFolder } = await import('../discovery/run-folder');
        if (!(await removeFiles(target, dataset, localFolder(target, dataset), origins))) return undefined;
        // The samples' columns and types must go too.
        const { notes, refusals } = await refreshFolder(target, dataset, { rebuild: true });
        return { notes, refusals };
      }
    }
  });
}
