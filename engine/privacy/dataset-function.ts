import { passRequest, type PassRequest } from '../../model/privacy/passes';
import { LakewrightError } from '../../model/core/errors';
import type { ObjectStore } from '../../runtime/object-store';
import { erasedPeople } from '../erased/list';
import type { Sought } from '../erased/mention-rule';
import { FunctionSteps } from '../repair/function-steps';
import { Steps } from '../repair/steps';
import type { WorkArea } from '../repair/work-area';
import { ErasureJob, named, type Site } from './job';
import { procedureOf } from './procedures';
import { readRequest } from './stored-requests';

const NOBODY = named('', []);

async function peopleOf({ dataset }: Site, store: ObjectStore, { pass, request = '' }: PassRequest): Promise<Sought> {
  if (pass === 'sweep' && dataset.kind === 'files') return (await erasedPeople(store, dataset.files.spec)()) ?? NOBODY;
  const { subject, ids, dryRun } = await readRequest(store, request);
  // Whoever may start a rebuild can start this state machine, but only an eraser can store a request.
  if (dryRun && pass !== 'count' && pass !== 'search') throw new LakewrightError('That request is only a dry run.');
  return named(subject, ids);
}

/** Answers the repair state machine's calls to a dataset's erase function. */
export function datasetFunction(site: Site, store: ObjectStore): FunctionSteps<PassRequest> {
  async function stepsOf({ pass, since, request }: PassRequest, work: WorkArea): Promise<Steps<ErasureJob>> {
    const asked = passRequest(pass, since, request);
    const people = await peopleOf(site, store, asked);
    const job = new ErasureJob(site, asked, work, people);
    const procedure = procedureOf(site.dataset.kind, pass);
    return new Steps(people === NOBODY ? { ...procedure, phases: [] } : procedure, job);
  }
  return new FunctionSteps(site.dataset, store, (request, work) => ({
    advance: async (position) => (await stepsOf(request, work)).advance(position),
    work: async (task) => (await stepsOf(request, work)).work(task),
  }));
}
