import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { derivedTable, files, keyedTable, sql, view, warehouseExport, warehouseTable } from 'lakewright';
import { refresh } from '../../../engine/tables/refresh';
import { withLocalWarehouse } from '../../../engine/warehouse/local-warehouse';
import { idCopiesOf } from '../../../sql/sensitive/id-copies';
import { tempFolder } from '../../support/files';
import { lakeOf } from './support';

const who = { type: 'string', identifies: 'customer' };
const bills = files('bills', { columns: { id: { type: 'int', required: true }, who, note: 'string' } });
const derived = (query, type = 'string') => derivedTable('people', { columns: { person: type }, sql: query });
const named = view('named', { columns: { name: 'string' }, sql: sql`SELECT b.who AS name FROM ${bills} b` });

test.each([
  [true, sql`SELECT name AS person FROM ${named} GROUP BY 1`],
  [true, sql`SELECT who AS person FROM ${bills} UNION SELECT name FROM ${named}`],
  [false, sql`SELECT who AS person FROM ${bills} UNION SELECT note FROM ${bills}`],
  [false, sql`SELECT substr(who, 1, 5) AS person FROM ${bills}`],
  [false, sql`SELECT who AS person FROM ${bills}`, 'int'],
])('a column is searched only if all its values are ids: %s %#', (isSearched, query, type = undefined) => {
  const { deployment } = lakeOf({ datasets: [bills], views: [named], tables: [derived(query, type)] }).target;
  expect(idCopiesOf(deployment, bills).map(({ prefix }) => prefix)).toEqual(isSearched ? ['derived/people/'] : []);
});

test('the last search finds what a table, an export or the warehouse has kept', async () => {
  const loaded = warehouseTable('bills', { from: bills });
  const lake = lakeOf({
    datasets: [bills],
    tables: [
      derived(sql`SELECT who AS person FROM ${bills}`),
      keyedTable('latest', { from: bills, key: ['id'], orderBy: ['id'] }),
    ],
    warehouse: [
      loaded,
      warehouseExport('plain', { from: loaded, columns: { payer: { type: 'string', sql: 'who' } } }),
      warehouseExport('split', { from: loaded, columns: { id: 'int', who: 'string' }, partitionBy: 'who' }),
    ],
  });
  await lake.run(bills, { a: 'id,who,note\n1,ann 1,\n2,ann 12,\n' });
  await refresh(lake.target);
  const [before, root] = [tempFolder(), join(lake.folder, 'lake')];
  cpSync(root, before, { recursive: true });
  expect((await lake.erase(['ann 1'])).status).toBe('erased');
  expect(readdirSync(join(root, 'tables/split/v1'))).toEqual(['who=ann 12']);

  // The old files come back, and cannot be deleted.
  for (const path of ['derived', 'tables/plain', 'tables/split'])
    cpSync(join(before, path), join(root, path), { recursive: true });
  await withLocalWarehouse(lake.target, (database) =>
    database.execute("INSERT INTO warehouse.bills BY NAME SELECT * REPLACE ('ann 1' AS who) FROM warehouse.bills"),
  );
  const store = (purpose) => {
    const real = lake.target.store(purpose);
    const deletable = (keys) => keys.filter((key) => !/^(derived|tables)\//.test(key));
    return Object.assign(Object.create(real), { delete: (keys) => real.delete(deletable(keys)) });
  };
  const { status, remaining, failures } = await lake.erase(['ann 1'], {}, { ...lake.target, store });
  expect([status, remaining]).toEqual(['incomplete', { bills: { 'derived and keyed tables': 2, exports: 2 } }]);
  expect(failures[0]).toContain('"bills" still has 1 row');
  expect(failures.join()).not.toContain('ann');
});
