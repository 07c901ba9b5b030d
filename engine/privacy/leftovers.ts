import type { ObjectStore, ObjectVersion } from '../../runtime/object-store';
import {
  doomedPrefix,
  examineAll,
  Findings,
  planVersions,
  type Doomed,
  type ErasurePhase,
  type Stored,
} from './findings';
import type { ErasureJob } from './job';

const VERSIONS_AT_ONCE = 1000;

type Deletable = Pick<ObjectVersion, 'key' | 'version' | 'isCurrent'>;

/** Deletes versions for good. A current one gets a delete marker first, so that no older one takes its place. */
export async function destroy(store: ObjectStore, versions: readonly Deletable[]): Promise<void> {
  await store.delete(versions.filter(({ isCurrent }) => isCurrent).map(({ key }) => key));
  await store.deleteVersions(versions.filter(({ version }) => version !== undefined));
}

/** The same for the chosen versions under a prefix. */
export async function destroyUnder(
  store: ObjectStore,
  prefix: string,
  isChosen: (found: ObjectVersion) => boolean,
): Promise<void> {
  const chosen: ObjectVersion[] = [];
  for await (const found of store.versions(prefix)) {
    // A listing may go on from the last version that it gave, so that one must still be there.
    if (chosen.length >= VERSIONS_AT_ONCE) await destroy(store, chosen.splice(0));
    if (isChosen(found)) chosen.push(found);
  }
  await destroy(store, chosen);
}

/** Deletes the versions that a published pass has replaced or found. */
export const deletingDoomed: ErasurePhase = {
  name: 'doomed',
  title: 'Deleting replaced versions',
  plan: (job, after) =>
    planVersions(job, [job.work.store, doomedPrefix(job.work.state)], after, ({ isCurrent }) => isCurrent),
  run: (job, lists) =>
    examineAll(job, lists, async ({ key }) => {
      const { store } = job.work;
      const stored = await store.get(key);
      if (stored) await store.deleteVersions((JSON.parse(stored.body.toString()) as Doomed).versions);
      await store.delete([key]);
    }),
};

function deleting(
  name: string,
  prefixOf: (job: ErasureJob) => string,
  isSpent: (job: ErasureJob, stored: Stored) => boolean,
): ErasurePhase {
  return {
    name,
    title: 'Deleting staged work',
    plan: (job, after) => planVersions(job, [job.work.store, prefixOf(job)], after, (stored) => isSpent(job, stored)),
    async run(job, versions) {
      await destroy(job.work.store, versions);
      return new Findings(job).result();
    },
  };
}

/** Staged work has copies of rows in many forms, and nothing needs it once it is published, so it goes unsearched. */
export const deletingStaged = [
  deleting(
    'staging',
    ({ site }) => site.dataset.staging,
    ({ request }, { isCurrent, modified }) => !isCurrent || modified <= request.since,
  ),
  deleting(
    'spent-work',
    ({ work }) => `${work.state}work/`,
    (_job, { isCurrent }) => !isCurrent,
  ),
];
