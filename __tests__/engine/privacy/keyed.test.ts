import { files, keyedTable, sql, stream } from 'lakewright';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { rebuildFiles } from '../../../engine/repair/repair-files';
import { refresh } from '../../../engine/tables/refresh';
import { listAll } from '../../../runtime/object-store';
import { jsonLines } from '../repair/lake';
import { lakeOf } from './support';

const required = (type) => ({ type, required: true });
const who = { type: 'string', identifies: 'customer' };

function keyedLake(changes, options, folder = undefined) {
  const lake = lakeOf(
    { datasets: [changes], tables: [keyedTable('orders', { from: changes, ...options })] },
    { folder },
  );
  let sent = 0;
  return {
    ...lake,
    send: (rows) => lake.run(changes, { [`f${sent++}`]: jsonLines(rows) }),
    async orders(columns = 'id, who', full = false) {
      const outcomes = await refresh(lake.target, { full });
      expect(JSON.stringify(outcomes)).not.toContain('"failed"');
      return (await lake.rows(`SELECT ${columns} FROM orders ORDER BY 1, 2`)).map((row) => Object.values(row).join());
    },
  };
}

const change = (lsn, op, row) => ({
  op,
  [op === 'd' ? 'before' : 'after']: row,
  source: { connector: 'postgresql', lsn, ts_ms: 1_780_000_000_000 },
});
const orderChanges = stream('changes', { changes: 'debezium', columns: { id: required('int'), who, note: 'string' } });

test('a key whose latest change was erased is absent until a later change comes', async () => {
  const lake = keyedLake(orderChanges, { key: ['id'] });
  await lake.send([
    ...[7, 8, 9, 10].map((id) => change(id, 'c', { id, who: 'bob', note: 'old' })),
    change(20, 'u', { id: 7, who: 'ann-1' }),
    change(21, 'd', { id: 8, who: 'ann-1' }),
    change(22, 'u', { id: 9, who: 'ann-1', note: 'secret' }),
    change(23, 'u', { id: 9, who: 'cy', note: '__debezium_unavailable_value' }),
  ]);
  await lake.erase(['ann-1'], { dryRun: true });
  expect(await listAll(lake.target.store('lake'), 'state/changes/erased-changes/')).toEqual([]);
  expect((await lake.erase(['ann-1'])).status).toBe('erased');
  expect([await lake.orders('id, who, note'), await lake.holding('ann-1', 'secret')]).toEqual([
    ['9,cy,', '10,bob,old'],
    [],
  ]);
  expect(await lake.rows("SELECT id FROM changes WHERE who = 'bob'")).toHaveLength(4);

  await lake.send([change(19, 'u', { id: 7, who: 'bob' }), change(30, 'c', { id: 8, who: 'di' })]);
  expect(await lake.orders()).toEqual(['8,di', '9,cy', '10,bob']);
  await rebuildStream(lake.target, orderChanges);
  expect(await lake.orders('id, who', true)).toEqual(['8,di', '9,cy', '10,bob']);
});

const TYPED = {
  email: { ...required('string'), sensitive: true },
  day: required('date'),
  at: required('timestamp'),
  price: required('decimal(6,2)'),
  ratio: required('double'),
  flag: required('boolean'),
};
const typed = {
  email: 'zoë "x"@a.com',
  day: '2026-03-01',
  at: '2026-03-01 10:00:00.1236',
  price: 1.5,
  ratio: 1e-7,
  flag: true,
};

test('so is a key of any type, and its text is not kept', async () => {
  const changes = stream('changes', { columns: { ...TYPED, who, version: 'timestamp', op: 'string' } });
  const lake = keyedLake(changes, { key: Object.keys(TYPED), orderBy: ['version'], deletedWhen: sql`op = 'd'` });
  await lake.send([
    { ...typed, who: 'bob', version: '2026-01-01' },
    { ...typed, who: 'bob', version: '2026-01-01', price: 2 },
    { ...typed, who: 'ann-1', version: '2026-01-02' },
    { ...typed, who: 'ann-1', version: '2026-01-02', email: 'ann@example.com' },
  ]);
  await lake.erase(['ann-1']);
  expect([await lake.orders('price, who'), await lake.holding('ann-1', 'ann@example.com')]).toEqual([['2,bob'], []]);
});

test('so is a key of any type whose latest change the list has dropped', async () => {
  const changes = stream('changes', { columns: { ...TYPED, who, version: 'timestamp' } });
  const lake = keyedLake(changes, { key: Object.keys(TYPED), orderBy: ['version'] });
  const row = (price, who, version) => ({ ...typed, price, who, version });
  await lake.send([1, 2].map((price) => row(price, 'bob', '2026-01-02')));
  await lake.erase(['ann-1']);
  await lake.send([row(1, 'ann-1', '2026-01-03'), row(2, 'ann-1', '2026-01-01'), row(3, 'ann-1', '2026-01-03')]);
  expect([await lake.orders('price, who'), await lake.holding('ann-1')]).toEqual([['2,bob'], []]);
  await lake.send([row(3, 'bob', '2026-01-02'), row(1, 'cy', '2026-01-04')]);
  expect(await lake.orders('price, who')).toEqual(['1,cy', '2,bob']);
  await rebuildStream(lake.target, changes);
  expect(await lake.orders('price, who', true)).toEqual(['1,cy', '2,bob']);
});

test('nothing is kept of a key that holds her id', async () => {
  const changes = stream('changes', { columns: { id: { ...who, required: true }, who, n: 'int' } });
  const lake = keyedLake(changes, { key: ['id'], orderBy: ['n'] });
  await lake.send([
    { id: 'ann-1', who: 'bob', n: 1 },
    { id: 'bob', who: 'cy', n: 1 },
  ]);
  await lake.erase(['ann-1']);
  expect([await lake.orders(), await listAll(lake.target.store('lake'), 'state/changes/erased-changes/')]).toEqual([
    ['bob,cy'],
    [],
  ]);
});

test('an erased change outlasts a rename, and hides nothing under another key', async () => {
  const columns = { other: required('int'), who, n: 'int' };
  const first = keyedLake(stream('changes', { columns: { ...columns, id: required('int') } }), {
    key: ['id'],
    orderBy: ['n'],
  });
  await first.send([
    { id: 1, other: 1, who: 'bob', n: 1 },
    { id: 1, other: 2, who: 'ann-1', n: 2 },
  ]);
  await first.erase(['ann-1']);
  const renamed = stream('changes', { columns: { ...columns, no: { ...required('bigint'), renamedFrom: 'id' } } });
  const by = (key) => keyedLake(renamed, { key: [key], orderBy: ['n'] }, first.folder).orders('no, who');
  expect([await by('no'), await by('other')]).toEqual([[], ['1,bob']]);
});

const uploads = files('changes', { columns: { id: required('int'), who, n: 'int' } });
const rowsOf = (...rows) => rows.map(([id, who, n = 1]) => ({ id, who, n }));

test('in a file set, ties still go to the later file and the later line', async () => {
  const lake = keyedLake(uploads, { key: ['id'], orderBy: ['n'] });
  await lake.run(uploads, {
    a: jsonLines(rowsOf([1, 'bob'], [2, 'ann-1'], [5, 'bob', 0])),
    b: jsonLines(rowsOf([1, 'ann-1'], [5, 'ann-1'], [3, 'ann-1'], [3, 'bob'], [2, 'bob'], [4, 'bob'], [4, 'ann-1'])),
  });
  await lake.erase(['ann-1']);
  expect(await lake.orders()).toEqual(['2,bob', '3,bob']);
  await lake.send(rowsOf([2, 'ann-1', 2]));
  await rebuildFiles(lake.target, uploads, { lake: lake.folder });
  expect(await lake.orders()).toEqual(['3,bob']);
});

test('an order that an erasure could not keep is refused', () => {
  const changes = stream('changes', { columns: { id: required('int'), who, born: { type: 'date', sensitive: true } } });
  const faultsOf = (orderBy) => keyedTable('orders', { from: changes, key: ['id'], orderBy }).faults;
  expect(faultsOf(['who', 'born']).map((fault) => /"(\w+)" is personal/.exec(fault)[1])).toEqual(['who', 'born']);
  expect(faultsOf(['id'])).toEqual([]);
});
