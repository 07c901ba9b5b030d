import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { files, keyedTable, sql, stream } from 'lakewright';
import { changeList } from '../../../engine/erased/list';
import { expire } from '../../../engine/expiry/expire';
import { commit } from '../../../engine/landing/commit';
import { finish } from '../../../engine/landing/finish';
import { Job } from '../../../engine/landing/job';
import { requested } from '../../../engine/landing/requests';
import { carryOver, landAgain, localFileSet } from '../../../engine/landing/run-files';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { rebuildFiles, removeRows } from '../../../engine/repair/repair-files';
import { runDataset } from '../../../engine/run/run-dataset';
import { refresh } from '../../../engine/tables/refresh';
import { listAll } from '../../../runtime/object-store';
import { tempFolder } from '../../support/files';
import { today } from '../expiry/lake';
import { jsonLines } from '../repair/lake';
import { lakeOf } from './support';

afterEach(() => jest.restoreAllMocks());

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
    upload(name, rows) {
      writeFileSync(join(lake.folder, name), jsonLines(rows));
      return runDataset(lake.target, changes, [join(lake.folder, name)]);
    },
    remove: (name) => removeRows(lake.target, changes, name, { lake: lake.folder }),
    rebuild: () => rebuildFiles(lake.target, changes, { lake: lake.folder }),
    lift: (id) => changeList(lake.target.store('lake'), 'customer', 'delete', [id]),
    lines: () => listAll(lake.target.store('lake'), 'state/changes/erased-changes/'),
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

test('so is a key whose erased change was rejected, if its key and order can be read', async () => {
  const columns = { id: required('int'), who, n: { type: 'int', max: 9 }, qty: required('int') };
  const lake = keyedLake(stream('changes', { columns }), { key: ['id'], orderBy: ['n'] });
  await lake.send([
    ...[1, 2, 3, 4, 5, 6].map((id) => ({ id, who: 'bob', n: 2, qty: 1 })),
    { id: 1, who: 'ann-1', n: 3, qty: 'lots' },
    { id: 2, who: 'ann-1', n: 1, qty: 'lots' },
    { id: 3, who: 'ann-1', n: 99, qty: 1 },
    { id: 'four', who: 'ann-1', n: 3, qty: 1 },
    { id: 5, who: 'cy', n: 3, qty: 'lots' },
  ]);
  await lake.erase(['ann-1']);
  await lake.send([{ id: 6, who: 'ann-1', n: 3 }]);
  expect([await lake.orders(), await lake.holding('ann-1')]).toEqual([['2,bob', '3,bob', '4,bob', '5,bob'], []]);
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

test('after a lift, the same change counts when it is sent again, with its large values', async () => {
  const lake = keyedLake(orderChanges, { key: ['id'] });
  const hers = (id) => change(20, 'u', { id, who: 'ann-1', note: 'hers' });
  await lake.send([...[7, 8].map((id) => change(id, 'c', { id, who: 'bob', note: 'old' })), hers(7), hers(8)]);
  await lake.erase(['ann-1']);
  await lake.lift('ann-1');
  expect(await lake.orders()).toEqual([]);
  await lake.send([hers(7)]);
  for (const full of [false, true]) expect(await lake.orders('id, who, note', full)).toEqual(['7,ann-1,hers']);
});

const fileOptions = {
  columns: { id: required('int'), who, n: 'int', day: 'date' },
  partition: { by: 'day', since: '2025-01-01' },
};
const uploads = files('changes', fileOptions);
const BY_N = { key: ['id'], orderBy: ['n'] };
const rowsOf = (...rows) => rows.map(([id, who, n = 1, month = 1]) => ({ id, who, n, day: `2025-0${month}-01` }));

async function erasedFromB() {
  const lake = keyedLake(uploads, BY_N);
  await lake.upload('a', rowsOf([1, 'bob', 0], [2, 'bob', 0]));
  await lake.upload('b', rowsOf([1, 'ann-1'], [2, 'ann-1']));
  await lake.erase(['ann-1']);
  expect(await lake.orders()).toEqual([]);
  return lake;
}

test('a corrected file takes the place of its erased changes too', async () => {
  const lake = await erasedFromB();
  await lake.upload('b', rowsOf([1, 'cy']));
  expect([await lake.orders(), await lake.lines()]).toEqual([['1,cy', '2,bob'], []]);
  await lake.rebuild();
  expect(await lake.orders()).toEqual(['1,cy', '2,bob']);
});

test('an erased change that had its file refused counts once the file lands', async () => {
  const columns = { ...fileOptions.columns, qty: required('int'), tags: 'array<int>' };
  const lake = keyedLake(files('changes', { ...fileOptions, columns }), BY_N);
  const rows = (qty, ...given) => rowsOf(...given).map((row) => ({ ...row, qty, tags: [qty] }));
  await lake.upload('a', rows(1, [1, 'bob'], [2, 'bob']));
  await lake.upload('b', [...rows('lots', [1, 'ann-1', 2], [2, 'ann-1', 0]), ...rows(1, [3, 'cy'])]);
  await lake.erase(['ann-1']);
  await lake.rebuild();
  expect(await lake.orders()).toEqual(['2,bob', '3,cy']);
});

test('erased changes are removed with their file, and return when it lands again', async () => {
  const lake = await erasedFromB();
  await lake.remove('b');
  expect(await lake.orders()).toEqual(['1,bob', '2,bob']);
  await landAgain(lake.target, uploads, ['b']);
  expect(await lake.orders()).toEqual([]);
});

test('the later line wins a tie, whichever partitions the rows are in', async () => {
  const lake = keyedLake(uploads, BY_N);
  await lake.upload('a', rowsOf([1, 'ann-1', 1, 2], [1, 'bob', 1, 1], [2, 'bob', 1, 2], [2, 'ann-1', 1, 1]));
  await lake.erase(['ann-1']);
  expect(await lake.orders()).toEqual(['1,bob']);
  await lake.rebuild();
  expect(await lake.orders()).toEqual(['1,bob']);
});

test('after a lift, the same file counts when it is uploaded again', async () => {
  const lake = await erasedFromB();
  await lake.lift('ann-1');
  await lake.upload('b', rowsOf([1, 'ann-1'], [2, 'ann-1']));
  expect(await lake.orders()).toEqual(['1,ann-1', '2,ann-1']);
});

test('an upload is new even if it has the bytes of the rewritten one, and a copy of the lake is not', async () => {
  const lake = keyedLake(uploads, BY_N);
  await lake.upload('a', rowsOf([1, 'bob', 0]));
  await lake.upload('b', rowsOf([1, 'ann-1'], [2, 'cy']));
  await lake.erase(['ann-1']);
  const copy = keyedLake(uploads, BY_N, tempFolder());
  cpSync(lake.folder, copy.folder, { recursive: true });
  await lake.upload('b', rowsOf([2, 'cy']));
  for (const each of [lake, copy]) await each.rebuild();
  expect([await lake.orders(), await copy.orders()]).toEqual([['1,bob', '2,cy'], ['2,cy']]);
});

test('erased changes are carried over with the rows of their file', async () => {
  const lake = await erasedFromB();
  await carryOver(lake.target, uploads, ['a', 'b']);
  expect(await lake.orders()).toEqual([]);
});

test('a file that is read in pieces has the changes that were cut from it, and those that the list drops', async () => {
  const lake = keyedLake(uploads, BY_N);
  await lake.upload('a', rowsOf([1, 'bob', 0]));
  await lake.upload('b', rowsOf([1, 'ann-1'], [2, 'cy'], [3, 'bob'], [3, 'cy'], [2, 'bob']));
  await lake.erase(['ann-1']);
  await changeList(lake.target.store('lake'), 'customer', 'add', ['cy']);
  const set = localFileSet(lake.target, uploads);
  const attempt = await requested(set, { action: 'land', file: 'b' });
  const job = new Job(set, { pieceBytes: 20, workingMs: 60_000 });
  await job.begin(set.spec, [{ attempt }]);
  for (const lane of (await job.cut()).lanes) await job.check(lane);
  const converted = await job.conclude();
  await job.tidy(converted);
  await commit(set, attempt, converted[0].result);
  expect((await finish(set, attempt)).manifest.landed.parts.length).toBeGreaterThan(1);
  expect(await lake.orders()).toEqual(['2,bob']);
});

test('erased changes leave a batch with their file', async () => {
  const batched = files('changes', { ...fileOptions, batchEvery: '5 minutes' });
  const before = lakeOf({ datasets: [batched] });
  const contents = { a: rowsOf([1, 'bob', 0], [2, 'bob', 0]), b: rowsOf([1, 'ann-1']), c: rowsOf([2, 'ann-1']) };
  for (const [name, rows] of Object.entries(contents)) writeFileSync(join(before.folder, name), jsonLines(rows));
  await runDataset(
    before.target,
    batched,
    Object.keys(contents).map((name) => join(before.folder, name)),
  );
  const lake = keyedLake(batched, BY_N, before.folder);
  await lake.erase(['ann-1']);
  expect([await lake.orders(), (await lake.lines()).length]).toEqual([[], 1]);
  await lake.remove('b');
  expect(await lake.orders()).toEqual(['1,bob']);
  await lake.rebuild();
  expect(await lake.orders()).toEqual(['1,bob']);
});

test("a file's erased change expires with its own partition", async () => {
  const expiring = files('changes', { ...fileOptions, expireAfter: '2 months' });
  const lake = keyedLake(expiring, { ...BY_N, onExpiry: 'follow' });
  today('2025-03-01');
  await lake.upload('a', rowsOf([1, 'bob', 0, 3], [2, 'bob', 0, 3]));
  await lake.upload('b', rowsOf([1, 'ann-1', 1, 1], [2, 'ann-1', 1, 3], [3, 'cy', 1, 1]));
  await lake.erase(['ann-1']);
  today('2025-05-20');
  await expire(lake.target, expiring);
  expect(await lake.orders()).toEqual(['1,bob']);
  await lake.rebuild();
  expect(await lake.orders()).toEqual(['1,bob']);
});

test('a keyed table equals what it would be had each erased change been a delete in the same place', async () => {
  const [name, person] = [fc.constantFrom('a', 'b'), fc.constantFrom('ann-1', 'bob', 'cy')];
  const row = fc.tuple(fc.nat(3), person, fc.nat(1), fc.integer({ min: 1, max: 2 }));
  const upload = fc.tuple(fc.constant('upload'), name, fc.array(row, { minLength: 6, maxLength: 14 }));
  const erase = fc.tuple(fc.constant('erase'), fc.constantFrom('ann-1', 'bob'));
  const step = fc.oneof(
    upload,
    erase,
    fc.tuple(fc.constant('lift'), fc.constantFrom('ann-1', 'bob')),
    fc.tuple(fc.constant('remove'), name),
    fc.tuple(fc.constant('rebuild')),
  );
  const stories = fc.tuple(upload, upload, erase, step, step, step, step);
  const holds = fc.asyncProperty(stories, async (steps) => {
    const [lake, listed, landed] = [keyedLake(uploads, BY_N), new Set(), new Map()];
    for (const [action, subject, rows] of steps) {
      if (action === 'upload') await lake.upload(subject, landed.set(subject, rowsOf(...rows)).get(subject));
      if (action === 'erase') await lake.erase([subject]).then(() => listed.add(subject));
      if (action === 'lift') await lake.lift(subject).then(() => listed.delete(subject));
      if (action === 'remove' && landed.delete(subject)) await lake.remove(subject);
      if (action === 'rebuild') await lake.rebuild();
      const changes = [...landed.keys()].sort().flatMap((file) => landed.get(file));
      for (const each of changes) each.isDelete ||= listed.has(each.who);
      const newest = new Map(changes.sort((a, b) => a.n - b.n).map((each) => [each.id, each]));
      const expected = [...newest.values()].flatMap(({ id, who, isDelete }) => (isDelete ? [] : `${id},${who}`));
      expect(await lake.orders()).toEqual(expected.sort());
    }
  });
  await fc.assert(holds, { seed: 15, numRuns: 3, endOnFailure: true });
}, 60_000);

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
