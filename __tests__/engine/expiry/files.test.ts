import { join } from 'node:path';
import { files, warehouseExport, warehouseTable } from 'lakewright';
import { landAgain, runFiles } from '../../../engine/landing/run-files';
import { fileStates } from '../../../engine/repair/file-states';
import { rebuildFiles } from '../../../engine/repair/repair-files';
import { runWarehouse } from '../../../engine/warehouse/run-warehouse';
import { tempFolder } from '../../support/files';
import { afterEachKill, expiringLake, today } from './lake';

afterEach(() => jest.restoreAllMocks());

const salesWith = (options = {}) =>
  files('sales', {
    columns: { who: 'string', n: 'int', sold: 'date' },
    partition: { by: 'sold', since: '2024-01-01' },
    maxRejectedRows: 1,
    expireAfter: '2 months',
    ...options,
  });
const sales = salesWith();
const people = async (lake) => (await lake.rows('SELECT who FROM sales ORDER BY 1')).flat();

async function upload(lake, day, contents) {
  for (const [name, rows] of Object.entries(contents))
    await lake.putOn(day, 'landing', `sales/${name}`, `who,n,sold\n${rows.join('\n')}\n`);
  return landAgain(lake.target, lake.target.project.platform.datasets[0], Object.keys(contents));
}

const MIXED = ['part-a,1,2025-01-31', 'part-b,1,2025-02-28', 'live-a,1,2025-03-01'];

/** On 20 May, the months before March have expired. */
async function filled(lists = { datasets: [sales] }) {
  today('2025-05-20');
  const lake = expiringLake(lists);
  await upload(lake, '2025-02-01', {
    'old.csv': ['gone-a,1,2025-01-05', 'gone-undated,1,', 'gone-rejected,x,2025-01-05'],
    'refused.csv': ['gone-b,x,', 'gone-c,x,'],
  });
  await upload(lake, '2025-05-01', { 'mixed.csv': MIXED, 'undated.csv': ['live-undated,1,'] });
  return lake;
}

test('deletes expired rows, and an upload with the last of its rows. The warehouse and its exports follow', async () => {
  const table = warehouseTable('sold', { from: sales });
  const totals = warehouseExport('totals', {
    from: table,
    columns: { who: 'string', sold: 'date' },
    partitionBy: 'sold',
  });
  const lake = await filled({ datasets: [sales], warehouse: [table, totals] });
  await runWarehouse(lake.target, sales);
  const dry = await lake.expire({ dryRun: true });
  const done = await lake.expire();
  expect(done.counts).toEqual({ partitions: 2, files: 2, uploads: 2, rejections: 2, sources: 0, earlier: 0 });
  expect([dry.counts, dry.event]).toEqual([done.counts, undefined]);
  expect(done.event).toEqual({ type: 'File Removed', detail: { deployment: 'acme-test', dataset: 'sales' } });

  expect(await people(lake)).toEqual(['live-a', 'live-undated']);
  expect((await runWarehouse(lake.target, sales)).flatMap(({ refusals = [] }) => refusals)).toEqual([]);
  expect(await lake.rows('SELECT who FROM totals ORDER BY 1')).toEqual([['live-a'], ['live-undated']]);
  const holders = Object.entries(await lake.texts()).filter(([, text]) => /gone-|part-[ab]/.test(text));
  expect(holders.map(([key]) => key)).toEqual(['sales/mixed.csv']);
  expect((await fileStates(lake.target, sales)).map(({ file }) => file)).toEqual(['mixed.csv', 'undated.csv']);

  expect((await rebuildFiles(lake.target, sales, { lake: lake.folder })).failures).toEqual([]);
  expect(await upload(lake, '2025-05-19', { 'old.csv': ['gone-a,1,2025-01-05'] })).toMatchObject({
    landed: 0,
    dropped: 1,
  });
  expect(await people(lake)).toEqual(['live-a', 'live-undated']);
  await lake.expire();
  expect(await lake.found('gone-')).toEqual([]);
});

test('a run that is killed at any write is finished by the next', async () => {
  const { contents, expected } = await afterEachKill(await filled(), { datasets: [sales] }, async (lake) => ({
    keys: Object.keys(await lake.texts()),
    landed: (await fileStates(lake.target, sales)).map(({ state, manifest }) => [state, manifest.landed]),
  }));
  expect(contents.length).toBeGreaterThan(8);
  for (const content of contents) expect(content).toEqual(expected);
});

test('rows outlive their uploads, and a newer upload that waits to be read stays', async () => {
  const short = salesWith({ expireAfter: undefined, expireSourcesAfter: '7 days' });
  const lake = await filled({ datasets: [short] });
  await lake.putOn('2025-05-02', 'landing', 'sales/undated.csv', 'who,n,sold\nlive-waiting,1,\n');
  await lake.expire();
  expect(await lake.keys('', 'landing')).toEqual(['sales/undated.csv']);
  expect(await lake.found('gone-rejected', 'gone-b')).toEqual([]);
  expect((await rebuildFiles(lake.target, short, { lake: lake.folder })).failures).toEqual([]);
  expect(await people(lake)).toEqual(['gone-a', 'gone-undated', 'live-a', 'live-waiting', 'part-a', 'part-b']);
});

test('an earlier version without partitions is deleted once its files have landed in the present one', async () => {
  today('2025-05-20');
  const first = expiringLake({ datasets: [salesWith({ partition: undefined, expireAfter: undefined })] });
  await upload(first, '2025-01-01', { 'mixed.csv': MIXED });
  const lake = expiringLake({ datasets: [sales] }, first.folder, 2, 2);
  await expect(lake.expire()).rejects.toThrow('only under tables/sales/v1/');
  expect(await lake.keys('tables/sales/v1/')).toHaveLength(1);
  await rebuildFiles(lake.target, sales, { lake: lake.folder });
  await lake.expire();
  expect([await people(lake), await lake.keys('tables/sales/v1/')]).toEqual([['live-a'], []]);
});

test('a batch of small files loses its expired rows, and its uploads with the last of them', async () => {
  today('2025-05-20');
  const batched = salesWith({ batchEvery: '5 minutes', maxRejectedRows: undefined });
  const folder = tempFolder({
    'in/a.csv': 'who,n,sold\ngone-a,1,2025-01-05\n',
    'in/b.csv': `who,n,sold\n${MIXED.join('\n')}`,
  });
  const lake = expiringLake({ datasets: [batched] }, folder);
  const land = () => runFiles(lake.target, batched, [join(folder, 'in')]);
  await land();
  expect(await lake.keys('state/sales/files/')).toHaveLength(1);
  await lake.expire();
  expect((await rebuildFiles(lake.target, batched, { lake: folder })).failures).toEqual([]);
  expect(await people(lake)).toEqual(['live-a']);

  today('2025-06-01');
  await lake.expire();
  expect([await lake.found('gone-', 'part-', 'live-'), await fileStates(lake.target, batched)]).toEqual([[], []]);
  expect(await land()).toMatchObject({ landed: 0, dropped: 4 });
  await lake.expire();
  expect(await lake.found('gone-', 'part-', 'live-')).toEqual([]);
});

test('a batch that all its files have left holds back no expiry in the next version of the table', async () => {
  const first = expiringLake({ datasets: [salesWith({ batchEvery: '5 minutes' })] });
  today('2025-03-02');
  await upload(first, '2025-03-02', { 'a.csv': MIXED });
  const lake = expiringLake({ datasets: [sales] }, first.folder, 2, 2);
  today('2025-05-01');
  await expect(lake.expire()).rejects.toThrow('nothing can expire yet');
  await rebuildFiles(lake.target, sales, { lake: lake.folder });
  await lake.expire();
  expect(await people(lake)).toEqual(['live-a']);
});
