import { GetTablesCommand, GetTableVersionsCommand, UpdateTableCommand } from '@aws-sdk/client-glue';
import fc from 'fast-check';
import { derivedTable, files, keyedTable, sql, stream } from 'lakewright';
import { eraseLocally } from '../../engine/privacy/local-erasure';
import { withLocalLake } from '../../engine/query/local-lake';
import { rebuildFiles } from '../../engine/repair/repair-files';
import { jobsOf } from '../../engine/tables/refresh';
import { readState } from '../../engine/tables/writer';
import { events, orderChanges } from '../../pipelines/shop';
import * as checks from '../../pipelines/shop/checks';
import { dailyRevenue, dailyUsers, orders, sessions } from '../../pipelines/shop/tables';
import { listAll } from '../../runtime/object-store';
import { fullSelect } from '../../sql/tables/select';
import { STOPS } from '../../sql/tables/stops';
import { runOnTrino } from '../engine/query/athena-on-trino';
import { deliver, tableLake } from '../engine/tables/support';
import { lakeOf } from '../engine/privacy/support';
import { jsonLines } from '../engine/repair/lake';
import { allows, roleStatements } from '../support/iam';
import { taskError } from '../support/state-machine';
import { startWriterWorld } from './tables-world';

// These tests are the steps of one table's life, in order. "Trap" is a failure that users of other tools have met.
jest.setTimeout(600_000);

const typed = (users) =>
  derivedTable('typed', {
    columns: { day: 'date', at: 'timestamp', nested: 'struct<at:timestamp,tags:array<string>>', [users]: 'double' },
    sql: sql`SELECT day, CAST(day AS timestamp) + INTERVAL '0.123' SECOND AS at, users, users AS people,
      ROW(CAST(day AS timestamp), ARRAY['a']) AS nested FROM ${dailyUsers}`,
    incremental: { by: 'day' },
  });
const listsWith = (extra) => ({
  datasets: [events, orderChanges],
  tables: [orders, sessions, dailyUsers, dailyRevenue, extra],
  checks: Object.values(checks),
});
let local = tableLake(listsWith(typed('users')));
const { names, layout } = local.target.deployment;
const DatabaseName = names.database;
let world, stack;

beforeAll(async () => {
  // The function's metrics are lines on stdout.
  jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  world = await startWriterWorld({ names });
  stack = await world.apply(listsWith(typed('users')));
});
afterEach(() => Object.keys(world.hooks).forEach((name) => delete world.hooks[name]));
afterAll(() => world?.stop());

const time = (minutes) => new Date(Date.UTC(2026, 2, 1, 0, minutes)).toISOString().replace('T', ' ').slice(0, 19);
let made = 0;
const event = (minutes, user = 0) => ({
  message_id: `m${made++}`,
  user_id: `u${user}`,
  name: made % 4 ? 'page_view' : 'purchase',
  sent_at: time(minutes),
});
const change = ([id, kind], step) => ({
  id,
  ...(kind !== 'delete' && { user_id: `u${id % 3}`, status: 'placed', total: `${step}.25`, placed_at: time(id * 150) }),
  ...(kind === 'set' && { note: `note ${step}` }),
  unchanged_columns: kind === 'leave out' ? ['note'] : null,
  change_op: kind === 'delete' ? kind : 'update',
  change_order: String(1000 + step),
  changed_at: time(step * 40),
});
const send = (stream, rows) => Promise.all([deliver(world.bucket, layout, stream, rows), local.deliver(stream, rows)]);

async function onTrino(statement) {
  const { error, rows } = await runOnTrino(world.trino.url, statement, DatabaseName);
  if (error) throw new Error(error);
  return rows;
}

async function expectAsLocal(...tables) {
  await local.refresh();
  for (const table of tables) {
    const columns = table === 'typed' ? 'day, at, nested.at, nested.tags[1]' : '*';
    const statement = `SELECT ${columns} FROM ${table} ORDER BY 1, 2`;
    const expected = await withLocalLake(local.target, async (lake) => {
      const rows = [];
      for await (const batch of (await lake.query(statement)).batches) rows.push(...batch);
      return rows;
    });
    expect(expected).not.toEqual([]);
    expect(await onTrino(statement)).toEqual(expected);
  }
}

const merges = ({ sent }) => sent.filter(({ sql }) => sql.startsWith('MERGE'));
const ALL = ['orders', 'sessions', 'daily_users', 'daily_revenue', 'typed'];
const DAILY = { jobs: ['daily_users'] };

test('after an apply, each view can be read and has no rows', async () => {
  expect(await onTrino("SELECT count(*) FROM orders, typed, events_deduplicated WHERE dt = '2026-03-01'")).toEqual([
    ['0'],
  ]);
});

test('shuffled, repeated and late rows give the tables of the local lake (traps 6 and 7: timestamps and partitions)', async () => {
  const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns, unbiased: true });
  const visits = sample(fc.tuple(fc.nat(3 * 1440), fc.nat(2)), 300).map(([minutes, user]) => event(minutes, user));
  const changes = sample(fc.tuple(fc.nat(20), fc.constantFrom('set', 'leave out', 'leave out', 'delete')), 90).map(
    change,
  );
  const batchOf = (rows, batch) => rows.filter((_, index) => index % 2 === batch || index % 5 === 0).reverse();
  for (const batch of [0, 1]) {
    await send(events, batchOf(visits, batch));
    await send(orderChanges, batchOf(changes, batch));
    const { cause, announced } = await world.run();
    expect({ cause, announced: announced.sort() }).toEqual({ cause: undefined, announced: ['events', ...ALL].sort() });
  }
  await expectAsLocal(...ALL);
  expect(await world.run()).toMatchObject({ error: undefined, sent: [], announced: [] });
});

test("the deduplicated view reads the compacted copy for old days, and the stream for today's", async () => {
  const days = `dt BETWEEN '2026-03-01' AND '2026-03-04' OR dt = '${new Date().toISOString().slice(0, 10)}'`;
  const counts = (view) => onTrino(`SELECT dt, count(*) FROM ${view} WHERE ${days} GROUP BY 1 ORDER BY 1`);
  const today = { ...event(0), sent_at: new Date().toISOString().replace('T', ' ').slice(0, 19) };
  await send(events, [today, today, event(1)]);
  const landed = await counts('events__landed');
  const [[first, rows], ...others] = landed;
  expect(await counts('events_deduplicated')).toEqual([[first, String(rows - 1)], ...others]);
  expect(merges(await world.run({ jobs: ['events'] }))).toEqual([
    expect.objectContaining({ sql: expect.not.stringContaining(today.sent_at.slice(0, 10)) }),
  ]);
  expect(await counts('events_deduplicated')).toEqual(landed);
});

test('a failing check keeps its rows and holds back the revenue', async () => {
  const order = change([99, 'set'], 100);
  await send(orderChanges, [{ ...order, total: '-1.00' }]);
  expect(await world.run({ jobs: ['daily_revenue'] })).toMatchObject({ error: undefined, announced: ['orders'] });
  const { live } = await readState(world.bucket, 'check-no_negative_totals');
  expect(live.failures).toEqual({ count: 1, sample: [{ id: '99', total: '-1.00' }] });
  expect(process.stdout.write).toHaveBeenCalledWith(expect.stringContaining('"no_negative_totals","FailingRows":1'));
  await send(orderChanges, [{ ...order, change_order: '2000' }]);
});

test('250 changed days take three commits, and then one day scans little (trap 5: a MERGE that does not prune)', async () => {
  await send(
    events,
    Array.from({ length: 250 }, (_, day) => event((day + 5) * 1440)),
  );
  const many = await world.run(DAILY);
  expect([many.cause, merges(many).length]).toEqual([undefined, 3]);
  await send(events, [event(100 * 1440, 1)]);
  const [one] = merges(await world.run(DAILY));
  expect(one.scannedBytes).toBeLessThan(merges(many)[0].scannedBytes / 30);
  await expectAsLocal('daily_users');

  // A rebuild of a stream takes files away.
  for (const store of [world.bucket, local.target.store('lake')]) {
    const keys = (await listAll(store, 'tables/events/')).map(({ key }) => key);
    await store.delete(keys.filter((key) => key > 'tables/events/v1/dt=2026-03-08'));
  }
  await world.run(DAILY);
  await expectAsLocal('daily_users');
});

test('a fault before and after each call loses nothing and runs nothing twice (trap 8: doubled rows)', async () => {
  for (const name of ['Write', 'Announce', 'StartQueryExecution', 'GetQueryExecution']) {
    let calls = 0;
    world.hooks[name] = async (call) => {
      const turn = ++calls;
      const reply = turn === 1 ? undefined : await call();
      if (turn <= 2) throw taskError('Lambda.ServiceException');
      return reply;
    };
  }
  await send(events, [event(20 * 1440)]);
  const run = await world.run(DAILY);
  expect([run.cause, merges(run).length, run.announced[0]]).toEqual([undefined, 1, 'daily_users']);
  await expectAsLocal('daily_users');
});

test('a run that dies leaves its statement to the next, and runs that overlap take turns (trap 2: two writers)', async () => {
  await send(events, [event(21 * 1440)]);
  world.hooks.GetQueryExecution = () => Promise.reject(taskError('AccessDeniedException'));
  expect((await world.run(DAILY)).error).toBeDefined();
  delete world.hooks.GetQueryExecution;
  await send(events, [event(22 * 1440)]);
  const runs = await Promise.all([1, 2, 3].map(() => world.run({ ...DAILY, scheduled: true })));
  expect(runs.map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
  expect(runs.filter(({ visited }) => visited.includes('Wait for the other run'))).toHaveLength(1);
  expect(Math.max(...runs.map((run) => merges(run).length))).toBe(1);
  await expectAsLocal('daily_users');
});

test('readers keep the old rows until a rebuild is whole (traps 3 and 4: a failed build, and a repeated timeout)', async () => {
  const lists = listsWith(typed('people'));
  local = tableLake(lists, local.folder);
  await world.apply(lists);
  const TYPED = { jobs: ['typed'] };
  const [[before]] = await onTrino('SELECT count(*) FROM typed');
  let isMerge;
  world.hooks.StartQueryExecution = (call, { QueryString }) => ((isMerge = QueryString.startsWith('MERGE')), call());
  const Status = { State: 'FAILED', StateChangeReason: 'Query timeout' };
  world.hooks.GetQueryExecution = (call) => (isMerge ? { QueryExecution: { Status } } : call());
  const failed = await world.run(TYPED);
  expect([failed.cause, merges(failed).length]).toEqual([expect.stringContaining('"typed": Query timeout'), 1]);
  expect(await onTrino('SELECT count(*), count(people) FROM typed')).toEqual([[before, '0']]);

  delete world.hooks.GetQueryExecution;
  expect((await world.run(TYPED)).cause).toBeUndefined();
  expect(await onTrino('SELECT count(*) - count(people) FROM typed')).toEqual([['0']]);
  await expectAsLocal('typed');
});

test("upkeep drops the old build and prunes files and Glue's versions (trap 1: too many versions)", async () => {
  const tablesNamed = async (start) =>
    (await world.glue.send(new GetTablesCommand({ DatabaseName }))).TableList.filter(({ Name }) => start.test(Name));
  const [{ Name, TableType, Parameters, StorageDescriptor }] = await tablesNamed(/^daily_users__[0-9a-f]{8}/);
  const TableInput = { Name, TableType, Parameters, StorageDescriptor };
  for (let commits = 0; commits < 12; commits++)
    await world.glue.send(new UpdateTableCommand({ DatabaseName, TableInput }));
  const state = await readState(world.bucket, 'typed');
  const [{ id }] = state.retired;
  await world.bucket.put(
    'state/lakewright-tables/jobs/typed.json',
    JSON.stringify({ ...state, retired: [{ id, unusedSince: 0 }] }),
  );
  const files = async () => (await listAll(world.bucket, 'derived/daily_users/')).length;
  const before = await files();

  expect((await world.run({ maintain: true })).cause).toBeUndefined();
  expect(await tablesNamed(/^typed__[0-9a-f]{8}/)).toHaveLength(1);
  expect(await listAll(world.bucket, `derived/typed/${id}/`)).toEqual([]);
  expect(await files()).toBeLessThan(before);
  const { TableVersions } = await world.glue.send(new GetTableVersionsCommand({ DatabaseName, TableName: Name }));
  expect(TableVersions.length).toBeLessThan(14);
});

test('in the end every table equals the local lake and its full SELECT', async () => {
  expect((await world.run()).cause).toBeUndefined();
  await expectAsLocal(...ALL);
  for (const job of jobsOf(local.target).filter(({ name }) =>
    ['sessions', 'daily_users', 'daily_revenue'].includes(name),
  )) {
    const sorted = (select) => onTrino(`SELECT * FROM (${select}) ORDER BY 1, 2`);
    expect(await sorted(`SELECT * FROM ${job.name}`)).toEqual(await sorted(fullSelect(job)));
  }
});

test('a derived and a keyed table keep their history through the loss of its rows and a full refresh', async () => {
  const columns = { id: { type: 'bigint', required: true }, note: 'string' };
  const partition = { by: 'changed_at', since: '2026-01-01' };
  const feed = stream('feed', { changes: 'debezium', columns, partition, expireAfter: '1 month' });
  const notes = keyedTable('notes', { from: feed, key: ['id'], onExpiry: 'keep' });
  const counts = derivedTable('counts', {
    columns: { day: 'date', last: 'timestamp' },
    sql: sql`SELECT CAST(changed_at AS date) AS day, max(changed_at) AS last FROM ${feed} GROUP BY 1`,
    incremental: { by: 'day' },
    onExpiry: 'keep',
  });
  const { datasets, tables, ...others } = listsWith(typed('people'));
  stack = await world.apply({ ...others, datasets: [...datasets, feed], tables: [...tables, notes, counts] });
  const changes = [change([1, 'set'], 0), change([2, 'set'], 1), change([2, 'leave out'], 40)];
  await deliver(world.bucket, layout, feed, changes);
  await world.bucket.put('state/feed/expiry.json', JSON.stringify({ version: 1, dueBefore: Date.UTC(2026, 2, 2) }));
  const jobs = ['notes', 'counts'];
  expect((await world.run({ jobs })).cause).toBeUndefined();

  await world.bucket.delete((await listAll(world.bucket, 'tables/feed/v1/dt=2026-03-01/')).map(({ key }) => key));
  expect((await world.run({ jobs, full: true })).cause).toBeUndefined();
  expect(await onTrino('SELECT id, note FROM notes ORDER BY 1')).toEqual([
    ['1', 'note 0'],
    ['2', 'note 1'],
  ]);
  expect((await onTrino('SELECT last FROM counts ORDER BY 1')).flat()).toEqual([
    `${time(40)}.000`,
    `${time(1600)}.000`,
  ]);
});

test("the function's role is granted each of its own calls", () => {
  const role = roleStatements(stack, 'tables-writer-role');
  const needs = world.calls.flatMap(({ service, operation, input, method, bucket, key, query, deleted }) => {
    if (deleted) return deleted.map((each) => ['s3:DeleteObject', names.s3Arn(bucket, each)]);
    if (query?.has('prefix')) return [['s3:ListBucket', names.s3Arn(bucket)]];
    if (service === 's3') return [[method === 'PUT' ? 's3:PutObject' : 's3:GetObject', names.s3Arn(bucket, key)]];
    const resources = {
      glue: names.glueTableArns([input.TableName ?? input.Name ?? input.TableInput?.Name]),
      athena: [names.arn('athena', `workgroup/${input.WorkGroup ?? names.shared('tables')}`)],
      states: [input.executionArn],
    };
    return resources[service].map((resource) => [`${service}:${operation}`, resource]);
  });
  expect(new Set(needs.map(([action]) => action)).size).toBe(14);
  expect(needs.filter((need) => !allows(role, ...need))).toEqual([]);
});

test('an erased change counts as a delete of its key, whatever the types of that', async () => {
  const key = {
    name: 'zoë "x"',
    no: 7,
    day: '2026-03-01',
    at: '2026-03-01 10:00:00.1236',
    price: 1.5,
    ratio: 1e-7,
    flag: true,
  };
  const types = ['string', 'bigint', 'date', 'timestamp', 'decimal(6,2)', 'double', 'boolean'];
  const columns = Object.fromEntries(Object.keys(key).map((name, at) => [name, { type: types[at], required: true }]));
  const who = { type: 'string', identifies: 'customer' };
  const moves = stream('moves', {
    columns: { ...columns, who, n: 'int' },
    partition: { by: 'day', since: '2026-01-01' },
  });
  const owners = keyedTable('owners', { from: moves, key: Object.keys(key), orderBy: ['n'] });
  const { datasets, tables, ...others } = listsWith(typed('people'));
  await world.apply({ ...others, datasets: [...datasets, moves], tables: [...tables, owners] });
  const lake = tableLake({ datasets: [moves], tables: [owners] });
  await lake.deliver(moves, [{ ...key, who: 'ann', n: 2 }]);
  await eraseLocally(lake.target, { id: 'a', subject: 'customer', ids: ['ann'] });
  async function owned(...rows) {
    await deliver(
      world.bucket,
      layout,
      moves,
      rows.map((row) => ({ ...key, ...row })),
    );
    expect((await world.run({ jobs: ['owners'] })).cause).toBeUndefined();
    return (await onTrino('SELECT who FROM owners ORDER BY 1')).flat();
  }
  expect(await owned({ who: 'bob', n: 0 }, { who: 'cy', n: 0, no: 8 })).toEqual(['bob', 'cy']);
  const [noted] = await lake.keys('state/moves/erased-changes/');
  await world.bucket.put(noted, (await lake.target.store('lake').get(noted)).body);
  expect([await owned(), await owned({ who: 'bob', n: 1 }), await owned({ who: 'di', n: 2 })]).toEqual([
    ['cy'],
    ['cy'],
    ['cy', 'di'],
  ]);
});

test("a file's erased change keeps its place among ties, before and after the file is read again", async () => {
  const who = { type: 'string', identifies: 'customer' };
  const moves = files('move_files', { columns: { id: { type: 'int', required: true }, who, at: 'timestamp' } });
  const holders = keyedTable('holders', { from: moves, key: ['id'], orderBy: ['at'] });
  const { datasets, tables, ...others } = listsWith(typed('people'));
  await world.apply({ ...others, datasets: [...datasets, moves], tables: [...tables, holders] });
  const lake = lakeOf({ datasets: [moves], tables: [holders] });
  const store = lake.target.store('lake');
  async function held() {
    for (const prefix of [layout.table(moves), 'state/move_files/erased-changes/']) {
      await world.bucket.delete((await listAll(world.bucket, prefix)).map(({ key }) => key));
      for (const { key } of await listAll(store, prefix)) await world.bucket.put(key, (await store.get(key)).body);
    }
    expect((await world.run({ jobs: ['holders'] })).cause).toBeUndefined();
    return (await onTrino('SELECT id, who FROM holders ORDER BY 1')).map((row) => row.join());
  }
  const rows = (text) =>
    jsonLines(text.split(' ').map((row) => ({ id: row[0], who: row.slice(1), at: '2026-03-01 10:00:00.1236' })));
  await lake.run(moves, { "a 'é'": rows('1bob 2ann'), b: rows('1ann 2bob 3ann 3bob 4bob 4ann') });
  expect(await held()).toEqual(['1,ann', '2,bob', '3,bob', '4,ann']);
  await lake.erase(['ann']);
  expect(await held()).toEqual(['2,bob', '3,bob']);
  await rebuildFiles(lake.target, moves, { lake: lake.folder });
  expect(await held()).toEqual(['2,bob', '3,bob']);
});

test('a statement stops itself at a log that starts again and at a row without a period, and at nothing else', async () => {
  const columns = { id: { type: 'bigint', required: true }, note: 'string' };
  const log = stream('log', { changes: 'debezium', columns, partition: { by: 'changed_at', since: '2026-01-01' } });
  const days = (name, filter) =>
    derivedTable(name, {
      columns: { day: 'date', n: 'bigint' },
      sql: sql`SELECT day, count(*) AS n FROM (SELECT if(note <> 'late', date(changed_at)) AS day FROM ${log}) WHERE ${filter} GROUP BY 1`,
      incremental: { by: 'day' },
    });
  const added = [
    keyedTable('logged', { from: log, key: ['id'] }),
    keyedTable('timed', { from: log, key: ['id'], orderBy: ['changed_at', 'change_order'] }),
    days('all_days', true),
    days('known_days', sql`day IS NOT NULL`),
  ];
  const { datasets, tables, ...others } = listsWith(typed('people'));
  stack = await world.apply({ ...others, datasets: [...datasets, log], tables: [...tables, ...added] });
  const jobs = added.map(({ name }) => name);
  const update = (note, change_order, changed_at) => ({ id: 1, note, change_op: 'update', change_order, changed_at });
  await deliver(world.bucket, layout, log, [update('early', '8', '2026-03-01 00:00:00')]);
  expect((await world.run({ jobs })).cause).toBeUndefined();
  await deliver(world.bucket, layout, log, [update('late', '1', '2026-03-05 00:00:00')]);
  for (const full of [false, true]) {
    await world.run({ jobs, full });
    const states = await Promise.all(jobs.map((job) => readState(world.bucket, job)));
    expect(states.map(({ outcome }) => outcome.reason)).toEqual([
      STOPS.lakewright_log_restarted,
      undefined,
      STOPS.lakewright_no_period,
      undefined,
    ]);
  }
  expect(await onTrino('SELECT note FROM timed')).toEqual([['late']]);
});
