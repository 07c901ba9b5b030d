import {
  derivedTable,
  files,
  folder,
  keyedTable,
  sql,
  stream,
  view,
  warehouseExport,
  warehouseTable,
} from 'lakewright';
import { pricingOf } from '../../engine/cost/pricing';
import { canBeShorter, dayBefore } from '../../model/core/expiry';
import { estimate } from '../../model/cost/estimate';
import { horizonAt } from '../../model/expiry/mark';
import { accepted, advance, layoutOf, withExpiryAccepted } from '../../model/lock/lock';
import { deployment } from '../../model/platform/deployment';
import { declaredResources } from '../../stacks/declared-resources';
import { change, notesOn } from '../review/plans';
import { testPlatform } from '../support/synth';

const columns = { id: { type: 'int', required: true }, at: 'date' };
const partition = { by: 'at' };
const eventsWith = (options = {}) => stream('events', { columns, partition, ...options });
const events = eventsWith({ expireAfter: '30 days' });
const daily = (source, options = {}) =>
  derivedTable('daily', {
    columns: { at: 'date' },
    sql: sql`SELECT at FROM ${source}`,
    incremental: { by: 'at' },
    ...options,
  });
const day = (time) => new Date(time).toISOString().slice(0, 10);

test.each([
  ['2025-03-31T23:59Z', '1 month', 'day', '2025-02-28'],
  ['2024-02-29T00:00Z', '1 year', 'day', '2023-02-28'],
  ['2025-01-04T05:00Z', '13 months', 'hour', '2023-12-04'],
  ['2025-03-10T05:00Z', '10 days', 'month', '2025-02-01'],
  ['2025-03-11T05:00Z', '10 days', 'month', '2025-03-01'],
])('at %s, %s keep each %s from %s', (now, age, every, first) => {
  expect(day(horizonAt(Date.parse(now), age, every))).toBe(first);
});

test('a period that is not called shorter keeps as much on every day', () => {
  const ages = [
    '1 month',
    '2 months',
    '12 months',
    '1 year',
    '4 years',
    ...[28, 31, 34, 59, 62, 365, 366, 1461].map((n) => `${n} days`),
  ];
  const days = Array.from({ length: 1461 }, (_, index) => Date.UTC(2024, 0, index));
  const cuts = new Map(ages.map((age) => [age, days.map((now) => dayBefore(now, age))]));
  const wrong = ages.flatMap((a) =>
    ages.filter((b) => !canBeShorter(a, b) && cuts.get(a).some((cut, index) => cut > cuts.get(b)[index])),
  );
  expect(wrong).toEqual([]);
  expect([canBeShorter('1 year', '12 months'), canBeShorter('34 days', '1 month')]).toEqual([false, false]);
});

const sales = files('sales', { columns, partition, expireAfter: '1 year' });
const exported = warehouseExport('totals', { from: warehouseTable('sold', { from: sales }), columns: { at: 'date' } });
const keep = { onExpiry: 'keep' };

test.each([
  [eventsWith({ expireAfter: '0 days' }), 'whole days, months or years'],
  [eventsWith({ expireAfter: '12 hours' }), 'whole days, months or years'],
  [eventsWith({ expireAfter: '1 month', expireSourcesAfter: '1 year' }), 'Make it shorter'],
  [files('sales', { columns, expireAfter: '1 year' }), 'Name a date column in partition.by'],
  [folder('drops', { expireAfter: '1 year' }), 'expireAfter'],
  [daily(view('seen', { columns: { at: 'date' }, sql: sql`SELECT at FROM ${events}` })), 'onExpiry is missing'],
  [daily(daily(events, { onExpiry: 'follow' })), 'the rows of "events" expire'],
  [daily(exported), 'the rows of "sales" expire'],
  [keyedTable('latest', { from: events, key: ['id'], orderBy: ['at'] }), 'onExpiry is missing'],
  [daily(events, { ...keep, incremental: undefined }), 'Add incremental'],
  [daily(exported, keep), '"totals" is read whole'],
  [daily(eventsWith({ partition: undefined, expireAfter: '1 year' }), keep), '"events" is read whole'],
  [daily(events, { ...keep, incremental: { by: 'at', before: '30 days' } }), 'reads up to 31 days'],
])('declaration error %#', ({ faults }, message) => {
  expect(faults).toEqual([expect.stringContaining(message)]);
});

test('a table need not say what it does when only sources expire, or when it reads a history', () => {
  const readers = [daily(eventsWith({ expireSourcesAfter: '1 day' })), daily(daily(events, keep))];
  expect(readers.flatMap(({ faults }) => faults)).toEqual([]);
});

test.each([
  [{}, { expireAfter: '1 year' }, true],
  [{ expireAfter: '1 year' }, { expireAfter: '11 months' }, true],
  [{ expireAfter: '1 year' }, { expireAfter: '1 year', expireSourcesAfter: '9 days' }, true],
  [{ expireAfter: '1 year' }, { expireAfter: '400 days' }, false],
  [{ expireAfter: '1 year', expireSourcesAfter: '9 days' }, {}, false],
])('from %j to %j: needs accept and blocks the review: %s', (was, now, isShorter) => {
  const [before, after] = [was, now].map((options) => testPlatform({ datasets: [eventsWith(options)] }));
  const lock = advance(new Map(), before);
  if (isShorter) expect(() => advance(lock, after)).toThrow(/lakewright accept events.*are deleted/);
  expect(advance(isShorter ? withExpiryAccepted(lock, after) : lock, after).get('events')).toMatchObject(now);
  if (isShorter) expect(accepted(lock, after, 'events', false)).toMatchObject({ version: 1, ...now });

  const table = ({ expireAfter, expireSourcesAfter }) => ({
    parameters: { lakewright_expire_after: expireAfter, lakewright_expire_sources_after: expireSourcesAfter },
  });
  const { block, show } = notesOn(change('aws_glue_catalog_table.t', table(was), table(now)));
  expect([block.length > 0, show.length > 0]).toEqual([isShorter, !isShorter]);
});

test.each([
  [{ format: 'orc' }, 1],
  [{ partition: { by: 'at', every: 'month' } }, 1],
  [{ partition: undefined }, 2],
])('after %j, the versions from %d on are partitioned by the same column', (options, filedSince) => {
  const [before, after] = [{}, options].map((each) => testPlatform({ datasets: [eventsWith(each)] }));
  const lock = new Map([['events', accepted(advance(new Map(), before), after, 'events', false)]]);
  expect(layoutOf(advance(lock, after)).filedSince(events)).toBe(filedSince);
});

test('storage stops growing at the period and the 30 days of noncurrent versions, apart from a history', async () => {
  const source = eventsWith({
    expireAfter: '6 months',
    expireSourcesAfter: '30 days',
    volume: { rowsPerSecond: 100, bytesPerRow: 200 },
  });
  const platform = testPlatform({ datasets: [source], tables: [daily(source, keep)] });
  const resources = declaredResources(deployment(platform, 'test'));
  async function stored(month, name) {
    const { lines } = estimate(resources, await pricingOf({ platform, folder: '.' }, {}, month));
    return lines.find(({ dataset, price }) => dataset === name && price === 's3.storage').quantity;
  }
  // The first month holds half a month of rows, and as much of sources.
  const perMonth = await stored(1, 'events');
  expect((await stored(12, 'events')) / perMonth).toBeCloseTo(7 + 2, 1);
  expect(await stored(60, 'events')).toBe(await stored(12, 'events'));
  expect(await stored(60, 'daily')).toBeGreaterThan(await stored(12, 'daily'));
});
