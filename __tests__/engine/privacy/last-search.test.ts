import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { check, derivedTable, files, keyedTable, sql, view, warehouseExport, warehouseTable } from 'lakewright';
import { refresh } from '../../../engine/tables/refresh';
import { withLocalWarehouse } from '../../../engine/warehouse/local-warehouse';
import { readState } from '../../../engine/tables/writer';
import { stateKey } from '../../../model/tables/state';
import { listAll } from '../../../runtime/object-store';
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

test('an erasure deletes the tables and checks that are no longer declared, but no history', async () => {
  const [old, other, history] = ['people', 'people_2', 'history'].map((name) =>
    derivedTable(name, { columns: { person: 'string' }, sql: sql`SELECT who AS person FROM ${bills}` }),
  );
  const unrelated = derivedTable('unrelated', { columns: { n: 'int' }, sql: sql`SELECT 1 AS n` });
  const lists = { datasets: [bills], tables: [other, unrelated] };
  const checks = [check('any', { sql: sql`SELECT who FROM ${bills}` })];
  const before = lakeOf({ ...lists, tables: [...lists.tables, old, history], checks });
  await before.run(bills, { a: 'id,who,note\n1,ann,\n2,bob,\n' });
  await refresh(before.target);
  const store = before.target.store('lake');
  const state = await readState(store, 'history');
  await store.put(
    stateKey('history'),
    JSON.stringify({ ...state, live: { ...state.live, history: { hasRows: true } } }),
  );

  const { status, deleted, outOfReach } = await lakeOf(lists, { folder: before.folder }).erase(['ann']);
  expect([status, deleted]).toEqual(['erased', ['check-any', 'people']]);
  expect(outOfReach.at(-1).what).toContain('"history"');
  const folders = new Set((await listAll(store, 'derived/')).map(({ key }) => key.split('/')[1]));
  expect([...folders]).toEqual(['history', 'people_2', 'unrelated']);
  await refresh(before.target, { jobs: ['people'] });
  expect(await before.rows('SELECT person FROM people')).toEqual([{ person: 'bob' }]);
});
