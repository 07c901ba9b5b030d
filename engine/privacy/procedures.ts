import type { Pass, PassRequest } from '../../model/privacy/passes';
import { readVersioned } from '../../runtime/stored-json';
import type { Procedure } from '../repair/procedure';
import { revisingManifests } from './file-manifests';
import { searchingManifests, searchingRejected } from './file-rejections';
import type { ErasurePhase, Stored } from './findings';
import { merged, type Found } from './found';
import { searchingCopies } from './id-copies';
import type { ErasureJob } from './job';
import { deletingDoomed, deletingStaged } from './leftovers';
import { redactingRejections } from './stream-rejections';
import { redactingErrors, redactingSources } from './stream-sources';
import { countingRows, findingRows, rewritingFound, rewritingTable } from './table-files';
import { cuttingUploads } from './uploads';

/** Uploads up to this time have been swept. */
interface Swept {
  readonly version: 1;
  readonly until: number;
}

const sweptKey = ({ work }: ErasureJob): string => `${work.state}swept.json`;
/** It is fixed by when the lease was taken, so every call of one pass finds the same. */
const sweepsUntil = ({ work, site }: ErasureJob): number => work.holding.term - site.landingMs;

async function isUnswept(job: ErasureJob): Promise<(stored: Stored) => boolean> {
  const from = (await readVersioned<Swept>(job.work.store, sweptKey(job)))?.value.until ?? 0;
  // S3 gives times in whole seconds.
  return ({ modified }) => modified >= from - 1000 && modified <= sweepsUntil(job);
}

const SEARCHES: Readonly<Record<ErasureJob['site']['dataset']['kind'], readonly ErasurePhase[]>> = {
  stream: [findingRows, redactingSources, redactingErrors, ...redactingRejections, rewritingFound(redactingSources)],
  files: [cuttingUploads(), rewritingTable, searchingRejected, searchingManifests],
};

function phasesOf(kind: keyof typeof SEARCHES, pass: Pass): readonly ErasurePhase[] {
  switch (pass) {
    case 'count':
      return [countingRows];
    case 'search':
      return SEARCHES[kind];
    case 'remove':
      return kind === 'files' ? [revisingManifests, ...SEARCHES.files] : SEARCHES.stream;
    case 'verify':
      return [deletingDoomed, ...deletingStaged, ...SEARCHES[kind], searchingCopies];
    case 'sweep':
      return [cuttingUploads(isUnswept), ...deletingStaged];
  }
}

export function procedureOf(kind: keyof typeof SEARCHES, pass: Pass): Procedure<PassRequest, Found, ErasureJob> {
  const phases = phasesOf(kind, pass);
  return {
    phases,
    async conclude(job) {
      const results = await Promise.all(phases.map(({ name }) => job.work.results<Found>(`${name}.`)));
      const swept: Swept = { version: 1, until: sweepsUntil(job) };
      const texts = pass === 'sweep' ? [[sweptKey(job), JSON.stringify(swept)] as const] : [];
      return { report: merged(results.flat()), change: { copies: [], texts, deletes: [] } };
    },
  };
}
