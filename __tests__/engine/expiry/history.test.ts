import { derivedTable, keyedTable, sql, stream } from 'lakewright';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { firstDifference } from '../../../engine/tables/compare';
import { jobsOf, resultsOf } from '../../../engine/tables/refresh';
import { asRecords, deliver } from '../repair/lake';
import { intercept } from '../tables/support';
import { expiringLake, today } from './lake';

afterEach(() => jest.restoreAllMocks());

const events = stream('events', {
  columns: { id: { type: 'int', required: true }, n: 'int', at: 'date' },
  partition: { by: 'at' },
  expireAfter: '10 days',
});
const send = (lake, rows, to = events) =>
  deliver(lake.target, to, asRecords(rows.map(([id, n, day]) => ({ id, n, at: `2025-03-${day}` }))));

const sums = (name, source, options = {}) =>
  derivedTable(name, {
    columns: { at: 'date', n: 'int' },
    sql: sql`SELECT at, sum(n) AS n FROM ${source} GROUP BY 1`,
    incremental: { by: 'at' },
    onExpiry: 'keep',
    ...options,
  });
const byDay = (lake, table, columns = 'n') => lake.rows(`SELECT day(at), ${columns} FROM ${table} ORDER BY 1`);

async function filled(tables) {
  today('2025-03-20');
  const lake = expiringLake({ datasets: [events], tables });
  await send(lake, [
    [1, 1, '08'],
    [2, 2, '09'],
    [1, 4, '10'],
    [3, 8, '19'],
  ]);
  return lake;
}

test('a table follows its source or keeps its history, also behind one that follows and before its first refresh', async () => {
  const recent = sums('recent', events, { onExpiry: 'follow' });
  const pairs = sums('pairs', recent, {
    sql: sql`SELECT at, sum(n) OVER (ORDER BY at RANGE BETWEEN INTERVAL '1' DAY PRECEDING AND CURRENT ROW) AS n FROM ${recent}`,
    incremental: { by: 'at', before: '1 day' },
  });
  const lake = await filled([recent, pairs]);
  expect((await lake.expire()).horizons.waitsFor).toEqual([]);
  await send(lake, [[3, 8, '19']]);
  for (const request of [{}, { full: true }]) {
    await lake.refresh(request);
    expect(await byDay(lake, 'recent')).toEqual([
      [10, 4],
      [19, 16],
    ]);
    expect(await byDay(lake, 'pairs')).toEqual([
      [8, 1],
      [9, 3],
      [10, 6],
      [19, 16],
    ]);
  }
  const [, { job, state }] = await resultsOf(lake.target, jobsOf(lake.target));
  expect(await firstDifference(lake.target, job, state.live)).toBeUndefined();
});

test('no row is deleted while a table that keeps its history fails to refresh, and no rebuild deletes it either', async () => {
  const lake = await filled([sums('daily', events)]);
  const { stop } = intercept(() => ({ failure: 'out of order' }));
  expect(await lake.expire()).toMatchObject({ horizons: { waitsFor: ['daily'] }, counts: { partitions: 0 } });
  stop();
  await rebuildStream(lake.target, events);
  expect((await lake.expire()).counts.partitions).toBe(2);
  expect(await byDay(lake, 'daily')).toEqual([
    [8, 1],
    [9, 2],
    [10, 4],
    [19, 8],
  ]);
});

test('nothing expires while a new version of the table lacks the rows that a history needs', async () => {
  const lists = { datasets: [events], tables: [sums('daily', events)] };
  const lake = expiringLake(lists, (await filled(lists.tables)).folder, 2);
  await expect(lake.expire()).rejects.toThrow('only under tables/events/v1/');
  await rebuildStream(lake.target, events);
  await lake.expire();
  expect(await lake.rows('SELECT (SELECT sum(n) FROM daily), sum(n) FROM events')).toEqual([[15, 12]]);
});

test('a changed table takes its history along, and loses none of it unless told to', async () => {
  const first = await filled([sums('daily', events)]);
  await first.expire();
  const changed = (options) =>
    expiringLake({ datasets: [events], tables: [sums('daily', events, options)] }, first.folder);
  const wider = { sql: sql`SELECT at, sum(n) * 10 AS n, count(*) AS c FROM ${events} GROUP BY 1` };
  const lake = changed({ ...wider, columns: { at: 'date', n: 'bigint', c: 'int' } });
  expect(await lake.refresh()).toEqual(['daily: built']);
  const kept = [
    [8, 1, null],
    [9, 2, null],
    [10, 40, 1],
    [19, 80, 1],
  ];
  expect(await byDay(lake, 'daily', 'n, c')).toEqual(kept);

  const narrower = changed({ ...wider, columns: { at: 'date', c: 'int' } });
  for (const [other, message] of [
    [narrower, /the column n is gone.* --full --history convert/],
    [changed({}), /the column n changes from bigint to int/],
    [changed({ onExpiry: 'follow' }), /no longer 'keep'.* --history drop/],
    [changed({ incremental: { by: 'at', every: 'day' }, columns: { at: 'timestamp' } }), /the column at changes/],
  ]) {
    expect(await other.refresh({ full: true })).toEqual([expect.stringMatching(message)]);
  }
  expect(await byDay(lake, 'daily', 'n, c')).toEqual(kept);
  await narrower.refresh({ full: true, history: 'convert' });
  expect(await byDay(narrower, 'daily', 'c')).toEqual([
    [8, null],
    [9, null],
    [10, 1],
    [19, 1],
  ]);
  await narrower.refresh({ full: true, history: 'drop' });
  expect(await byDay(narrower, 'daily', 'c')).toEqual([
    [10, 1],
    [19, 1],
  ]);
});

test('a keyed table keeps the keys whose changes have expired, deletes included, or loses them', async () => {
  const keyed = (name, onExpiry) =>
    keyedTable(name, { from: events, key: ['id'], orderBy: ['n'], deletedWhen: sql`n = 100`, onExpiry });
  const lake = await filled([keyed('kept', 'keep'), keyed('following', 'follow')]);
  await send(lake, [[4, 100, '09']]);
  await lake.expire();
  await send(lake, [[4, 5, '19']]);
  const rows = (table) => lake.rows(`SELECT id, n FROM ${table} ORDER BY 1`);
  await lake.refresh();
  expect(await rows('following')).toEqual([
    [1, 4],
    [3, 8],
    [4, 5],
  ]);
  await rebuildStream(lake.target, events, { exclude: 'id = 3' });
  for (const request of [{}, { full: true }]) {
    await lake.refresh(request);
    expect(await rows('kept')).toEqual([
      [1, 4],
      [2, 2],
    ]);
  }
});

test('a keyed table keeps a large value that only an expired change included', async () => {
  today('2025-03-20');
  const columns = { id: { type: 'int', required: true }, note: 'string', n: 'int' };
  const changes = stream('changes', { changes: 'debezium', columns, expireAfter: '10 days' });
  const lake = expiringLake({
    datasets: [changes],
    tables: [keyedTable('rows_now', { from: changes, key: ['id'], onExpiry: 'keep' })],
  });
  const change = (day, lsn, note) =>
    deliver(
      lake.target,
      changes,
      asRecords([
        { op: 'u', ts_ms: 1, source: { connector: 'postgresql', lsn, ts_ms: 1 }, after: { id: 1, note, n: lsn } },
      ]),
      Date.parse(day),
    );
  await change('2025-03-01', 1, 'long');
  await change('2025-03-19', 2, '__debezium_unavailable_value');
  await lake.expire();
  await lake.refresh({ full: true });
  expect(await lake.rows('SELECT note, n FROM rows_now')).toEqual([['long', 2]]);

  // As after a change that starts the stream's table empty.
  await lake.target.store('lake').delete(await lake.keys('tables/changes/'));
  await lake.refresh();
  await rebuildStream(lake.target, changes, {});
  await lake.refresh();
  expect(await lake.rows('SELECT note, n FROM rows_now')).toEqual([['long', 2]]);
});

test('a key goes back to its expired change when a later one is taken away, also in a new build', async () => {
  const kept = keyedTable('kept', { from: events, key: ['id'], orderBy: ['n'], onExpiry: 'keep' });
  const lake = await filled([kept]);
  const rows = async (request?) => {
    await lake.refresh(request);
    return (await lake.rows('SELECT n FROM kept ORDER BY id')).flat();
  };
  await lake.expire();
  await send(lake, [[2, 20, '19']]);
  expect(await rows({ full: true })).toEqual([4, 20, 8]);
  today('2025-03-21');
  await lake.expire();
  await send(lake, [[1, 40, '19']]);
  expect(await rows()).toEqual([40, 20, 8]);
  await rebuildStream(lake.target, events, { exclude: 'n >= 20' });
  expect(await rows()).toEqual([4, 2, 8]);
});
