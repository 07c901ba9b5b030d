import { check, derivedTable, files, sql, stream, view } from 'lakewright';
import { firstDifference } from '../../../engine/tables/compare';
import { refresh } from '../../../engine/tables/refresh';
import { verbatim } from '../../../model/views/sql';
import { store } from '../query/support';
import { intercept, tableLake } from './support';

afterEach(() => jest.restoreAllMocks());

const columns = { who: 'string', at: 'timestamp' };
const events = stream('events', { columns, partition: { by: 'at', since: '2023-01-01' } });
const event = (who, day, time = '12:00:00') => ({ who, at: `2024-01-${String(day).padStart(2, '0')} ${time}` });
const counting = (name, source, options = {}) =>
  derivedTable(name, {
    columns: { day: 'date', n: 'bigint' },
    sql: sql`SELECT CAST(at AS date) AS day, count(*) AS n FROM ${source} GROUP BY 1`,
    incremental: { by: 'day' },
    ...options,
  });
const daily = counting('daily', events);
const monthly = derivedTable('monthly', {
  columns: { month: 'date', n: 'bigint' },
  sql: sql`SELECT date_trunc('month', day) AS month, sum(n) AS n FROM ${daily} GROUP BY 1`,
  incremental: { by: 'month', every: 'month' },
});
const DAILY = 'SELECT * FROM daily ORDER BY day';

test('late rows, repeats and emptied days reach a table and those after it, and no other period is written', async () => {
  const lake = tableLake({ datasets: [events], tables: [monthly, daily] });
  expect(await lake.rows(DAILY)).toEqual([]);
  await lake.deliver(events, [event('a', 1), event('a', 1), event('b', 2), event('c', 3)]);
  expect(await lake.refresh()).toEqual(['daily: built', 'monthly: built']);

  const { statements } = intercept();
  expect(await lake.refresh()).toEqual(['daily: up to date', 'monthly: up to date']);
  expect(statements).toEqual([]);

  await lake.deliver(events, [event('late', 1), event('a', 1), { who: 'new', at: '2024-02-01 00:00:00' }]);
  await lake.remove('tables/events/v1/dt=2024-01-03/');
  expect(await lake.refresh({ jobs: ['monthly'] })).toEqual(['daily: 3 days replaced', 'monthly: 2 months replaced']);
  expect(statements[0].source).toContain("dt IN ('2024-01-01', '2024-02-01')");
  expect(await lake.rows(DAILY)).toEqual([
    ['2024-01-01', 2],
    ['2024-01-02', 1],
    ['2024-02-01', 1],
  ]);
  expect(await lake.rows('SELECT n FROM monthly ORDER BY month')).toEqual([[3], [1]]);

  await lake.deliver(events, [{ who: 'new', at: '2024-02-02 00:00:00' }]);
  expect(await lake.refresh()).toEqual(['daily: 1 day replaced', 'monthly: 1 month replaced']);
});

test('a time that Athena would round into the next day is counted in its own, and midnight stays where it is', async () => {
  const lake = tableLake({ datasets: [events], tables: [daily] });
  await lake.deliver(events, [event('a', 1, '23:59:59.9996'), event('b', 3, '00:00:00')]);
  const [{ job, state }] = await refresh(lake.target);
  expect(await lake.rows(DAILY)).toEqual([
    ['2024-01-01', 1],
    ['2024-01-03', 1],
  ]);
  expect(await firstDifference(lake.target, job, state.live)).toBeUndefined();
});

test('a source that the writer could not follow fails its table, also behind a view', async () => {
  const { database } = tableLake({ datasets: [events] }).target.deployment.names;
  const inDatabase = verbatim(`${database}.`);
  const hidden = view('hidden', { columns, sql: sql`SELECT * FROM ${inDatabase}events` });
  const tables = [
    counting('plain', sql`events`),
    counting('qualified', sql`${inDatabase}${events}`),
    counting('through', hidden),
    counting('own', sql`(WITH daily AS (SELECT * FROM ${events}) SELECT * FROM daily)`),
    daily,
  ];
  expect(await tableLake({ datasets: [events], views: [hidden], tables }).refresh()).toEqual([
    'daily: built',
    'own: built',
    expect.stringMatching(/^plain: failed: .*"events" is written as text/),
    expect.stringMatching(/^qualified: failed: .*names its database/),
    expect.stringMatching(/^through: failed: view "hidden": .*names its database/),
  ]);
});

test('a json column takes the text of a JSON value, and refuses the value itself', async () => {
  const value = sql`json_extract('{"a": "text"}', '$.a')`;
  const table = (name, part) => derivedTable(name, { columns: { part: 'json' }, sql: sql`SELECT ${part} AS part` });
  const lake = tableLake({ tables: [table('bare', value), table('formatted', sql`json_format(${value})`)] });
  expect(await lake.refresh()).toEqual([expect.stringMatching(/^bare: failed: .*json_format/), 'formatted: built']);
  expect(await lake.rows('SELECT part FROM formatted')).toEqual([['"text"']]);
});

test('a file that comes and goes while a statement runs leaves no row behind', async () => {
  const lake = tableLake({ datasets: [events], tables: [daily] });
  await lake.deliver(events, [event('a', 1)]);
  const first = await lake.keys('tables/');
  const { stop } = intercept(async ({ kind }, run) => {
    if (kind === 'merge') await lake.deliver(events, [event('passing', 1)]);
    return run();
  });
  await lake.refresh();
  stop();
  expect(await lake.rows(DAILY)).toEqual([['2024-01-01', 2]]);
  for (const key of await lake.keys('tables/')) if (!first.includes(key)) await lake.remove(key);
  await lake.refresh();
  expect(await lake.rows(DAILY)).toEqual([['2024-01-01', 1]]);
});

test('rows of no day, of days without partitions, and of a source that is read whole are all kept', async () => {
  const dated = files('dated', { columns, partition: { by: 'at', since: '2024-01-01' } });
  const arrivals = stream('arrivals', { columns });
  const all = view('all_rows', {
    columns,
    sql: sql`SELECT who, at FROM ${dated} UNION ALL SELECT who, at FROM ${arrivals} UNION ALL SELECT who, at FROM ${events}`,
  });
  const daily = counting('daily', all, { incremental: { by: 'day', whole: [] } });
  const lake = tableLake({ datasets: [dated, arrivals, events], views: [all], tables: [daily] });
  await store(lake.target, {
    'dated/v1/dt=2023-12/a.parquet': "FROM (VALUES ('a', NULL), ('b', TIMESTAMP '1999-01-01')) t(who, \"at\")",
  });
  await lake.deliver(arrivals, [event('a', 5), event('a', 5)], '2025-06-01');
  await lake.refresh();
  await lake.deliver(events, [event('b', 5)]);
  expect(await lake.refresh()).toEqual(['daily: 1 day replaced']);
  expect(await lake.rows(DAILY)).toEqual([
    ['1999-01-01', 1],
    ['2024-01-05', 2],
    [null, 1],
  ]);
  await lake.remove('tables/events/');
  await lake.refresh();
  expect(await lake.rows(DAILY)).toEqual([
    ['1999-01-01', 1],
    ['2024-01-05', 1],
    [null, 1],
  ]);
});

test.each([
  [{}, '2024-01-02'],
  [{ after: '1 day' }, '2024-01-02'],
  [{ before: '1 day' }, undefined],
  [{ whole: [events] }, undefined],
])('a model that reads the day before, with %j, first differs from its full SELECT in %s', async (window, period) => {
  const returning = counting('daily', events, {
    sql: sql`SELECT CAST(today.at AS date) AS day, count(yesterday.who) AS n FROM ${events} today
      LEFT JOIN ${events} yesterday ON yesterday.at = today.at - INTERVAL '1' DAY GROUP BY 1`,
    incremental: { by: 'day', ...window },
  });
  const lake = tableLake({ datasets: [events], tables: [returning] });
  await lake.deliver(events, [event('a', 2), event('a', 3)]);
  await lake.refresh();
  await lake.deliver(events, [event('a', 1)]);
  const [{ job, state }] = await refresh(lake.target);
  expect(await firstDifference(lake.target, job, state.live)).toBe(period);
});

test('changed SQL is built beside the old rows, 100 periods a commit, and goes on after a failure', async () => {
  const hourly = (name, value) =>
    derivedTable('hourly', {
      columns: { at: 'timestamp', [name]: 'int' },
      sql: sql`SELECT at, ${value} AS old, ${value} AS new FROM ${events}`,
      incremental: { by: 'at', every: 'hour' },
    });
  const before = tableLake({ datasets: [events], tables: [hourly('old', 1)] });
  await before.deliver(
    events,
    [1, 2, 3, 4, 5].map((day) => event('a', day)),
  );
  await before.refresh();
  const oldFiles = await before.keys('derived/');

  const lake = tableLake({ datasets: [events], tables: [hourly('new', 2)] }, before.folder);
  const failing = intercept(({ periods }, run) => (periods?.length < 100 ? { failure: 'Query timeout' } : run()));
  expect(await lake.refresh()).toEqual(['hourly: failed: Query timeout']);
  expect(failing.statements.map(({ periods }) => periods?.length)).toEqual([undefined, 100, 21]);
  expect(await lake.rows('SELECT count(*), sum(new) FROM hourly')).toEqual([[5, null]]);
  failing.stop();

  const { statements } = intercept();
  expect(await lake.refresh()).toEqual(['hourly: built']);
  expect(statements).toHaveLength(1);
  expect(await lake.rows('SELECT count(*), sum(new) FROM hourly')).toEqual([[5, 10]]);
  expect((await lake.keys('derived/')).filter((key) => oldFiles.includes(key))).toEqual([]);
});

test('a failed table holds up only what reads it, and a commit conflict is tried again', async () => {
  const lake = tableLake({ datasets: [events], tables: [daily, monthly, counting('other', events)] });
  let conflicts = 2;
  intercept(({ kind }, run, { name }) => {
    if (kind === 'merge' && name === 'daily') return { failure: 'Cannot cast ICEBERG_COMMIT_ERROR' };
    return kind === 'merge' && conflicts-- > 0 ? { failure: 'ICEBERG_COMMIT_ERROR: Failed to commit' } : run();
  });
  expect(await lake.refresh()).toEqual([
    'daily: failed: Cannot cast ICEBERG_COMMIT_ERROR',
    'monthly: held back, because derived-table "daily" failed',
    'other: built',
  ]);
});

test('a failing check keeps sample rows, and holds back what follows its table only if it says so', async () => {
  const small = { sql: sql`SELECT day, n FROM ${daily} WHERE n > 1` };
  const checks = [
    check('small', { ...small, holdBack: true }),
    check('unique_people', { table: events, unique: ['who'] }),
    check('known', { table: daily, columns: ['n'], references: { table: daily, columns: ['n'] } }),
    check('round', { table: daily, columns: ['day'], references: { table: monthly, columns: ['month'] } }),
  ];
  const lake = tableLake({ datasets: [events], tables: [daily, monthly], checks });
  await lake.deliver(events, [event('a', 1), event('a', 1), event('a', 2), event(null, 3), event(null, 4)]);
  expect((await lake.refresh()).join('\n')).toMatch(
    /check round: 3 failing rows.*check unique_people: 1 failing row\n {2}\{"who":"a","row_count":"2"\}$/s,
  );
  await lake.deliver(events, [event('b', 1)]);
  expect(await lake.refresh({ jobs: ['monthly'] })).toEqual([
    'daily: 1 day replaced',
    'check small: 1 failing row\n  {"day":"2024-01-01","n":"2"}',
    'monthly: held back, because check "small" failed',
    'check known: passed',
    'check round: held back, because derived-table "monthly" is held back',
  ]);
  expect(await lake.rows('SELECT n FROM monthly')).toEqual([[4]]);
});

test('SQL that asks for the time is run at every refresh, and runs at once take turns', async () => {
  const stamp = derivedTable('stamp', { columns: { day: 'date' }, sql: sql`SELECT current_date AS day` });
  const word = derivedTable('word', { columns: { said: 'string' }, sql: sql`SELECT 'now()' AS said` });
  const lake = tableLake({ tables: [stamp, word] });
  await Promise.all([lake.refresh(), lake.refresh()]);
  expect(await lake.refresh()).toEqual(['stamp: refreshed', 'word: up to date']);
  expect(await lake.refresh({ jobs: ['word'], full: true })).toEqual(['word: built']);
  expect(await lake.rows('SELECT count(*) FROM stamp, word')).toEqual([[1]]);
});

test('an incremental table with a double equals its full SELECT, to nine digits', async () => {
  const readings = stream('readings', { columns: { value: 'double', at: 'date' }, partition: { by: 'at' } });
  const means = derivedTable('means', {
    columns: { at: 'date', mean: 'double' },
    sql: sql`SELECT at, avg(value) + random() * 1e-12 AS mean FROM ${readings} GROUP BY 1`,
    incremental: { by: 'at' },
  });
  const lake = tableLake({ datasets: [readings], tables: [means] });
  await lake.deliver(readings, [{ value: 1.5, at: '2025-03-01' }, { at: '2025-03-02' }]);
  const [{ job, state }] = await refresh(lake.target);
  expect(await firstDifference(lake.target, job, state.live)).toBeUndefined();
});

test('a row without a period fails the refresh of a table over a stream, unless the SQL leaves it out', async () => {
  const orders = stream('orders', { columns: { at: 'date', shipped: 'date' }, partition: { by: 'at' } });
  const shipments = (name, filter) =>
    derivedTable(name, {
      columns: { shipped: 'date', n: 'int' },
      sql: sql`SELECT shipped, count(*) AS n FROM ${orders} WHERE ${filter} GROUP BY 1`,
      incremental: { by: 'shipped' },
    });
  const tables = [shipments('every', true), shipments('sent', sql`shipped IS NOT NULL`)];
  const lake = tableLake({ datasets: [orders], tables });
  await lake.deliver(orders, [{ at: '2025-06-01' }, { at: '2025-06-01', shipped: '2025-06-01' }]);
  expect(await lake.refresh()).toEqual([
    expect.stringMatching(/^every: failed: Its SQL gives a row whose incremental.by is null/),
    'sent: built',
  ]);
});
