import { HER, NEEDLES } from './shop';
import { filledLake } from './whole-lake';

test('one customer goes from every object of the local lake, and everyone else stays', async () => {
  const { lake, others, expectErased } = await filledLake(false);
  const places = new Set((await lake.holding(...NEEDLES)).map((name) => name.split('/').slice(0, 2).join('/')));
  expect([...places].sort()).toEqual([
    'lake/derived',
    'lake/rejected',
    'lake/sources',
    'lake/staging',
    'lake/tables',
    'landing/invoices',
    'warehouse/warehouse.duckdb',
  ]);
  expect(others.map(({ length }) => length > 0)).not.toContain(false);
  const receipt = await lake.erase([HER]);
  await expectErased(lake, receipt);
  expect(receipt.removed).toEqual({
    events: { table: 5, 'earlier table versions': 5, sources: 7, 'rejected rows': 2 },
    order_changes: { table: 3, sources: 3 },
    invoices: { table: 1, 'earlier table versions': 1, 'rejected rows': 1, uploads: 2 },
  });
}, 60_000);
