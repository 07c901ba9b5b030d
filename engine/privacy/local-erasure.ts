import { passRequest, type PassRequest } from '../../model/privacy/passes';
import { LakewrightError } from '../../model/core/errors';
import type { Files } from '../../model/files/files';
import { erasurePlan, eraseSettings, personalDatasets, type PersonalDataset } from '../../model/privacy/plan';
import type { Stream } from '../../model/streams/stream';
import { FolderStore } from '../../runtime/folder-store';
import { idCopiesOf } from '../../sql/sensitive/id-copies';
import type { Target } from '../core/target';
import { erasedPeople } from '../erased/list';
import type { Sought } from '../erased/mention-rule';
import type { Named } from '../erased/parquet-sieve';
import { unversionedUploads } from '../landing/uploads';
import { LOCAL_LIMITS, type Limits } from '../repair/procedure';
import { runHere } from '../repair/run-repair';
import type { WorkArea } from '../repair/work-area';
import { loadValidator } from '../streams/load-validator';
import { Erasure, type Engines, type ErasureRequest } from './erasure';
import type { Found } from './found';
import { ErasureJob, named, type Site } from './job';
import { procedureOf } from './procedures';
import type { Report } from './receipt';

/** A draft that is younger may belong to a command that is running. */
const DRAFT_MS = 1000;

async function runPass(
  target: Target,
  dataset: PersonalDataset,
  request: PassRequest,
  people: Sought,
  limits?: Partial<Limits>,
): Promise<Found> {
  const landing = target.store('landing');
  const site: Site = {
    dataset: eraseSettings(target.deployment, dataset, idCopiesOf(target.deployment, dataset)),
    limits: { ...LOCAL_LIMITS, ...limits },
    landing,
    uploads: unversionedUploads(landing),
    newValidator: () => loadValidator(dataset as Stream),
    hasTransform: dataset.kind === 'stream' && dataset.transform !== undefined,
    landingMs: 0,
  };
  const { phases, conclude } = procedureOf(dataset.kind, request.pass);
  const procedure = {
    phases: phases.map((phase) => ({ ...phase, title: `${dataset.name}: ${phase.title}` })),
    conclude,
  };
  const jobIn = (work: WorkArea): ErasureJob => new ErasureJob(site, request, work, people);
  const { report } = await runHere(target, dataset, 'erasure', procedure, jobIn);
  return report as Found;
}

async function loadWarehouse(target: Target, people: Named): Promise<void> {
  const [{ runLocalElt }, { compactLocalWarehouse, searchLocalWarehouse }] = await Promise.all([
    import('../warehouse/local-elt'),
    import('./local-warehouse'),
  ]);
  const failures = (await runLocalElt(target)).flatMap(({ refusals = [] }) => refusals);
  await compactLocalWarehouse(target);
  failures.push(...(await searchLocalWarehouse(target, people)));
  if (failures.length > 0) throw new LakewrightError(failures.join('\n'));
}

/** Runs an erasure to its end on the local lake. */
export async function eraseLocally(target: Target, request: ErasureRequest, limits?: Partial<Limits>): Promise<Report> {
  const people = named(request.subject, request.ids);
  const datasets = new Map(personalDatasets(target.project.platform).map((dataset) => [dataset.name, dataset]));
  const engines: Engines = {
    lake: target.store('lake'),
    step: (_name, work) => work(),
    // Each command that lands rows holds its dataset's lease, which every pass waits for.
    wait: async () => undefined,
    pass: (name, pass) => runPass(target, datasets.get(name) as PersonalDataset, pass, people, limits),
    loadWarehouse: () => loadWarehouse(target, people),
    refresh: async (run) => void (await (await import('../tables/refresh')).refresh(target, run)),
    refreshSpice: () => Promise.reject(new Error('The local lake has no SPICE.')),
  };
  for (const store of request.dryRun ? [] : [engines.lake, target.store('landing')])
    if (store instanceof FolderStore) store.deleteDrafts(Date.now() - DRAFT_MS);
  const plan = erasurePlan(target.deployment, request.subject, true);
  const report = await new Erasure(plan, request, engines).run();
  if (plan.warehouse && 'removed' in report)
    await (await import('./local-warehouse')).deleteEmptyPartitions(target, plan.warehouse.exports);
  return report;
}

/** Cuts the rows of people who have been erased out of a file set's new uploads. */
export async function sweepLocally(target: Target, dataset: Files): Promise<void> {
  const people = await erasedPeople(target.store('lake'), dataset)();
  if (people) await runPass(target, dataset, passRequest('sweep'), people);
}
