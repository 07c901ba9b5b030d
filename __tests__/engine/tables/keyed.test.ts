import fc from 'fast-check';
import { files, keyedTable, sql, stream } from 'lakewright';
import { store } from '../query/support';
import { intercept, tableLake } from './support';

afterEach(() => jest.restoreAllMocks());

const id = { type: 'bigint', required: true };

test('the newest change wins in any order of delivery, and a large value comes from the last change that had it', async () => {
  const changes = stream('changes', { changes: 'debezium', columns: { id, size: 'int', note: 'string' } });
  const lake = tableLake({ datasets: [changes], tables: [keyedTable('orders', { from: changes, key: ['id'] })] });
  const kinds = fc.constantFrom('set', 'set to null', 'leave out', 'leave out', 'delete');
  const histories = fc.sample(fc.array(kinds, { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 150 });
  const expected = [];
  const rows = histories.flatMap((history, id) => {
    let current;
    const made = history.map((kind, size) => {
      const isLeftOut = kind === 'leave out' && current;
      const note = isLeftOut || kind === 'set to null' || kind === 'delete' ? null : `note ${size}`;
      current = kind === 'delete' ? undefined : [id, size, isLeftOut ? current[2] : note];
      const change = {
        change_op: current ? 'update' : 'delete',
        change_order: `${size}`,
        changed_at: '2024-01-01 00:00:00',
      };
      return { id, size, note, ...change, unchanged_columns: isLeftOut ? ['note'] : null };
    });
    if (current) expected.push(current);
    return made;
  });
  const repeated = [...rows, ...rows.filter((_, index) => index % 3 === 0)];
  const batchOf = fc.sample(fc.nat(3), { seed: 2, numRuns: repeated.length });
  const { statements } = intercept();
  for (const batch of [0, 1, 2, 3]) {
    await lake.deliver(
      changes,
      repeated.filter((_, index) => batchOf[index] === batch),
      `2025-06-0${1 + (batch >> 1)}`,
    );
    await lake.refresh();
  }
  expect(statements.map(({ keepsRows }) => keepsRows)).toEqual([undefined, false, true, true, true]);
  const ORDERS = 'SELECT id, size, note FROM orders ORDER BY id';
  expect(await lake.rows(ORDERS)).toEqual(expected);
  await lake.refresh({ full: true });
  expect(await lake.rows(ORDERS)).toEqual(expected);
});

test('several columns give the order, a delete wins a tie, and a change that is taken away stops counting', async () => {
  const changes = stream('changes', { columns: { id, log: 'int', place: 'int', op: 'string' } });
  const orders = keyedTable('orders', {
    from: changes,
    key: ['id'],
    orderBy: ['log', 'place'],
    deletedWhen: sql`op = 'd'`,
  });
  const lake = tableLake({ datasets: [changes], tables: [orders] });
  const deliver = async (day, ...rows) => {
    await lake.deliver(
      changes,
      rows.map(([id, log, place, op]) => ({ id, log, place, op })),
      day,
    );
    await lake.refresh();
    return lake.rows('SELECT * FROM orders ORDER BY id');
  };
  await deliver('2025-06-01', [1, 1, 9, 'u'], [2, null, 1, null], [3, 1, 1, 'd'], [4, 1, 1, 'u']);
  expect(await deliver('2025-06-02', [1, 2, 1, 'u'], [2, 1, null, null], [3, 1, 1, 'u'], [4, 1, 1, 'd'])).toEqual([
    [1, 2, 1, 'u'],
    [2, 1, null, null],
  ]);
  await lake.remove('tables/changes/v1/dt=2025-06-02/');
  expect(await deliver('2025-06-03', [1, 1, 8, 'u'])).toEqual([
    [1, 1, 9, 'u'],
    [2, null, 1, null],
    [4, 1, 1, 'u'],
  ]);
});

test('a change that uniqueBy comes to hide stops counting', async () => {
  const columns = { message: id, id, version: 'int', at: 'timestamp' };
  const changes = stream('changes', { columns, partition: { by: 'at', since: '2024-01-01' }, uniqueBy: ['message'] });
  const orders = keyedTable('orders', { from: changes, key: ['id'], orderBy: ['version'] });
  const lake = tableLake({ datasets: [changes], tables: [orders] });
  for (const version of [2, 1]) {
    await lake.deliver(changes, [{ message: 1, id: 1, version, at: '2024-01-01 00:00:00' }]);
    await lake.refresh();
  }
  expect(await lake.rows('SELECT o.version, c.version AS shown FROM orders o, changes_deduplicated c')).toEqual([
    [1, 1],
  ]);
});

test('in a file set, a tie goes to the later file and then to the later line', async () => {
  const changes = files('changes', { columns: { id, at: 'int', status: 'string' } });
  const lake = tableLake({
    datasets: [changes],
    tables: [keyedTable('orders', { from: changes, key: ['id'], orderBy: ['at'] })],
  });
  const land = async (name, rows) => {
    const select = `SELECT *, 1 AS "at", '${name}' AS source_file FROM (VALUES ${rows}) t(id, status, source_line)`;
    await store(lake.target, { [`changes/v1/${name}.parquet`]: select });
    await lake.refresh();
  };
  await land('b', "(1, 'shipped', 9), (1, 'delivered', 10), (2, 'placed', 11)");
  await land('a', "(1, 'placed', 20), (3, 'placed', 21)");
  await land('c', "(2, 'shipped', 1)");
  expect(await lake.rows('SELECT status FROM orders ORDER BY id')).toEqual([['delivered'], ['shipped'], ['placed']]);
});

describe('a stream of changes', () => {
  const changes = stream('changes', { changes: 'debezium', columns: { id, size: 'int', note: 'string' } });
  const tableOf = (options) => keyedTable('orders', { from: changes, key: ['id'], ...options });
  const lakeWith = (options, folder?) => tableLake({ datasets: [changes], tables: [tableOf(options)] }, folder);
  const change = (id, position, time, note, change_op = 'update') => ({
    id,
    size: position,
    note,
    change_op,
    change_order: `${position}`,
    changed_at: `2024-01-${time}:00:00`,
    unchanged_columns: note === undefined ? ['note'] : null,
  });
  const [before, after] = [[change(1, 8, '01 00', 'old')], [change(1, 1, '03 00', 'new'), change(1, 2, '04 00')]];

  test.each([
    ['together', [[...before, ...after]]],
    ['in turn', [before, after]],
    ['in reverse', [after, before]],
  ])('whose log starts again fails the refresh, and the advice mends it: %s', async (_name, deliveries) => {
    const lake = lakeWith({});
    const timed = lakeWith({ orderBy: ['changed_at', 'change_order'] });
    let outcome;
    for (const rows of deliveries) {
      for (const each of [lake, timed]) await each.deliver(changes, rows);
      [outcome] = await Promise.all([lake.refresh(), timed.refresh()]);
    }
    expect(outcome).toEqual([expect.stringMatching(/^orders: failed: A change.*\['changed_at', 'change_order'\]\.$/)]);
    expect(await timed.rows('SELECT size, note FROM orders')).toEqual([[2, 'new']]);
  });

  test("is not stopped by a slow statement, by a snapshot without a position, or under the user's own order", async () => {
    const lake = lakeWith({});
    await lake.deliver(changes, [change(1, 8, '01 00', 'slow'), change(2, 8, '01 00', 'logged')]);
    await lake.refresh();
    await lake.deliver(changes, [change(1, 7, '02 00', 'quick'), change(2, 0, '09 00', 'logged', 'insert')]);
    expect([await lake.refresh(), await lake.refresh({ full: true })]).toEqual([
      ['orders: refreshed'],
      ['orders: built'],
    ]);
    await lake.deliver(changes, after);
    const own = lakeWith({ orderBy: ['change_order'] }, lake.folder);
    await own.refresh();
    expect(await own.rows('SELECT note FROM orders ORDER BY id')).toEqual([['slow'], ['logged']]);
  });

  test("loses the database's deletes as well as those of deletedWhen", async () => {
    const lake = lakeWith({ deletedWhen: sql`note = 'archived' -- a soft delete` });
    const rows = [
      change(1, 1, '01 00', null, 'delete'),
      change(2, 1, '01 00', 'archived'),
      change(3, 1, '01 00', null),
    ];
    await lake.deliver(changes, rows);
    await lake.refresh();
    expect(await lake.rows('SELECT id FROM orders')).toEqual([[3]]);
  });
});
