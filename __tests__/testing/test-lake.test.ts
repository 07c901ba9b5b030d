import { existsSync } from 'node:fs';
import { check, derivedTable, files, folder, sql, stream, view } from 'lakewright';
import { withTestLake } from 'lakewright/testing';
import { testPlatform } from '../support/synth';

const columns = { id: { type: 'int', required: true }, sent_at: 'timestamp', tags: 'array<string>' };
const partition = { by: 'sent_at' };
const events = stream('events', { columns, partition });
const messages = stream('messages', { columns, partition, uniqueBy: ['id'] });
const prices = files('prices', { columns: { sku: 'string', price: 'decimal(10,2)' } });
const drops = folder('drops');
const total = view('total', {
  columns: { price: 'decimal(38,2)' },
  sql: sql`SELECT sum(price) AS price FROM ${prices}`,
});
const config = testPlatform({ datasets: [events, messages, prices, drops], views: [total] });

const sent_at = new Date('2025-03-01T10:00:00Z');
const row = (id) => ({ id, sent_at: '2025-03-01 10:00:00.000', tags: null });

test("each feed is a delivery of its own, and uniqueBy shows a producer's retry once", () =>
  withTestLake(config, async (lake) => {
    for (const dataset of [events, messages, events, messages]) {
      expect(
        await lake.feed(dataset, [
          { id: 10, sent_at },
          { id: 9, sent_at },
        ]),
      ).toEqual({ landed: 2, rejected: 0, dropped: 0 });
    }
    expect(await lake.rows(events)).toEqual([9, 9, 10, 10].map(row));
    expect(await lake.rows(messages)).toEqual([9, 10].map(row));
  }));

test('a rejected row is counted and listed, and a refused file throws', () =>
  withTestLake(config, async (lake) => {
    expect(await lake.feedRaw(events, [{ id: 'one', sent_at }])).toMatchObject({ landed: 0, rejected: 1 });
    expect(await lake.rejections(events)).toEqual([
      { reason: expect.stringContaining('"one"'), input: expect.stringContaining('"id":"one"') },
    ]);
    await expect(lake.feedRaw(prices, [{ sku: 'A', price: 'free' }])).rejects.toThrow('"free"');
    await expect(lake.feed(stream('events', { columns }), [{ id: 1 }])).rejects.toThrow(
      'does not list stream "events"',
    );
  }));

test('tables and checks follow each feed, and a table that fails throws', () => {
  const ratio = derivedTable('ratio', { columns: { ratio: 'int' }, sql: sql`SELECT 10 / id AS ratio FROM ${events}` });
  const positive = check('positive', { sql: sql`SELECT ratio FROM ${ratio} WHERE ratio < 0` });
  return withTestLake(testPlatform({ datasets: [events], tables: [ratio], checks: [positive] }), async (lake) => {
    await lake.feed(events, [{ id: -2, sent_at }]);
    expect(await lake.rows(ratio)).toEqual([{ ratio: -5 }]);
    expect(await lake.failingChecks()).toEqual([{ name: 'positive', sample: [{ ratio: '-5' }] }]);
    await expect(lake.feed(events, [{ id: 0, sent_at }])).rejects.toThrow(/ratio: failed.*zero/i);
  });
});

test('two columns of one name are both kept, and both hidden if one is sensitive', () => {
  const users = files('users', { columns: { id: 'int', mail: { type: 'string', sensitive: true } } });
  const twins = check('twins', {
    sql: sql`SELECT a.id, b.id, a.mail, b.mail, 'x' AS c, a.mail AS c, a.mail AS d, 'x' AS d
      FROM ${users} a JOIN ${users} b ON a.mail = b.mail AND a.id < b.id`,
  });
  return withTestLake(testPlatform({ datasets: [users], checks: [twins] }), async (lake) => {
    await lake.feed(
      users,
      [1, 2].map((id) => ({ id, mail: 'a@b.c' })),
    );
    const hidden = Object.fromEntries(['mail', 'mail_2', 'c', 'c_2', 'd', 'd_2'].map((key) => [key, '(hidden)']));
    expect(await lake.failingChecks()).toEqual([{ name: 'twins', sample: [{ id: '1', id_2: '2', ...hidden }] }]);
    expect(await lake.query('SELECT 1 AS n, 2 AS n')).toEqual([{ n: 1, n_2: 2 }]);
  });
});

test('the checks throw for an incremental table that reads outside its period', () => {
  const running = derivedTable('running', {
    columns: { day: 'date', so_far: 'bigint' },
    sql: sql`SELECT CAST(sent_at AS date) AS day, count(*) OVER (ORDER BY sent_at) AS so_far FROM ${events}`,
    incremental: { by: 'day' },
  });
  return withTestLake(testPlatform({ datasets: [events], tables: [running] }), async (lake) => {
    await lake.feed(events, [
      { id: 1, sent_at },
      { id: 2, sent_at: '2025-03-02' },
    ]);
    await expect(lake.failingChecks()).rejects.toThrow(
      'differs from its full SELECT, first where day is in 2025-03-02',
    );
  });
});

test('files and folders take rows too, and the lake is gone when the test ends, also by a failure', async () => {
  let place;
  const failing = withTestLake(config, async (lake) => {
    await lake.feed(prices, [{ sku: 'A', price: '1.50' }]);
    await lake.feed(prices, [{ sku: 'B', price: 2 }]);
    expect(await lake.rows(total)).toEqual([{ price: 3.5 }]);
    await lake.feedRaw(drops, [{ Article: 'bolt' }]);
    expect(await lake.query('SELECT article FROM drops WHERE article = ?', ['bolt'])).toEqual([{ article: 'bolt' }]);
    place = lake.folder;
    expect(existsSync(place)).toBe(true);
    throw new Error('The end.');
  });
  await expect(failing).rejects.toThrow('The end.');
  expect(existsSync(place)).toBe(false);
});
