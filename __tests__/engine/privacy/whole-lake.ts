import { cpSync } from 'node:fs';
import { refresh } from '../../../engine/tables/refresh';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { rebuildFiles } from '../../../engine/repair/repair-files';
import { tempFolder } from '../../support/files';
import { events, HER, INPUTS, invoices, lists, NEEDLES, rowsOf } from './shop';
import { lakeOf } from './support';

const versions = { events: 2, invoices: 2 };

/** The shop and its invoices, with rejections and a second version of two tables. */
export async function filledLake(isVersioned: boolean) {
  const first = lakeOf(lists, { isVersioned });
  for (const dataset of lists.datasets) await first.run(dataset, { input: INPUTS[dataset.name] });
  await refresh(first.target);
  const lake = lakeOf(lists, { folder: first.folder, versions, isVersioned });
  await rebuildStream(lake.target, events);
  await rebuildFiles(lake.target, invoices, { lake: lake.folder });
  await refresh(lake.target);
  const others = await rowsOf(lake.rows, true);

  async function expectErased(erased, receipt) {
    expect([receipt.status, await erased.holding(...NEEDLES)]).toEqual(['erased', []]);
    expect(await rowsOf(erased.rows, false)).toEqual(others);
    expect([(await erased.rejects(events)).length, (await erased.rejects(invoices)).length]).toEqual([1, 1]);
  }

  /** Kills an erasure of a copy at one of its writes, and runs it again. False if it has fewer writes. */
  async function survivesKillAt(fatal: number) {
    const folder = tempFolder();
    cpSync(lake.folder, folder, { recursive: true, preserveTimestamps: true });
    const copy = lakeOf(lists, { folder, versions, isVersioned });
    // A copy has other etags, which the local lake takes for new uploads.
    await rebuildFiles(copy.target, invoices, { lake: folder });
    let writes = 0;
    const store = (purpose) => {
      const real = copy.target.store(purpose);
      const spy = Object.create(real);
      for (const method of ['put', 'storeFile', 'delete', 'deleteVersions'])
        spy[method] = async (...args) =>
          writes++ >= fatal ? Promise.reject(new Error('killed')) : real[method](...args);
      return spy;
    };
    await copy.erase([HER], {}, { ...copy.target, store }).catch(() => undefined);
    await expectErased(copy, await copy.erase([HER]));
    return writes > fatal;
  }

  return { lake, others, expectErased, survivesKillAt };
}
