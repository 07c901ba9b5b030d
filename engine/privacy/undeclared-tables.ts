import { basename } from 'node:path';
import { derivedPrefix } from '../../model/tables/names';
import { JOB_STATES, stateKey } from '../../model/tables/state';
import { listAll, type ObjectStore } from '../../runtime/object-store';
import { readState } from '../tables/writer';
import { destroyUnder } from './leftovers';

export interface Undeclared {
  readonly deleted: readonly string[];
  /** These hold history, which cannot be computed again. */
  readonly kept: readonly string[];
}

/**
 * Deletes what a table, a check or a compacted copy has left since it was removed or renamed. Nothing says any longer
 * whose rows it holds, and it is built again if it is declared again.
 */
export async function deleteUndeclared(lake: ObjectStore, declared: readonly string[]): Promise<Undeclared> {
  const [deleted, kept]: [string[], string[]] = [[], []];
  const stored = (await listAll(lake, JOB_STATES)).map(({ key }) => basename(key, '.json'));
  for (const name of stored.filter((id) => !declared.includes(id))) {
    const hasHistory = (await readState(lake, name))?.live?.history?.hasRows;
    (hasHistory ? kept : deleted).push(name);
    // The state goes last, because it is how a second try finds the files.
    if (!hasHistory)
      for (const prefix of [derivedPrefix({ name }), stateKey(name)]) await destroyUnder(lake, prefix, () => true);
  }
  return { deleted, kept };
}
