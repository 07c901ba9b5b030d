import { files, folder, sql, stream, view } from 'lakewright';
import { accepted, advance, layoutOf } from '../../model/lock/lock';
import { findingsOf } from '../../review/review';
import { change, plan, reviewOf } from '../review/plans';
import { synthesized, testPlatform } from '../support/synth';

const one = (name, options, declare = stream) => testPlatform({ datasets: [declare(name, options)] });
const events = (columns, options = {}) => one('events', { columns, ...options });
const from = (renamedFrom, type = 'int') => ({ type, renamedFrom });
const locks = (...platforms) => platforms.reduce(advance, new Map());

describe('the lock, for a column', () => {
  const [first, second] = [events({ a: 'int' }), events({ b: from('A') })];

  test('takes a rename, a second one and a rename back with no accept, at the same version', () => {
    const lock = locks(first, second, events({ c: from(['a', 'b']) }), events({ a: from(['b', 'c']) }));
    expect(lock.get('events')).toMatchObject({ version: 1, renamedColumns: { b: 'a', c: 'a' } });
  });

  test("follows a partition's column and a header to their new names", () => {
    const declared = (name, column) => events({ [name]: column }, { partition: { by: name }, csv: { header: [name] } });
    expect(locks(declared('at', 'date'), declared('day', from('at', 'date'))).get('events').version).toBe(1);
  });

  test.each([
    ["If a is now b, give that column renamedFrom: 'a'", [first, events({ b: 'int' })]],
    ['column a (int) is removed. Undo', [first, events({ b: 'string' })]],
    ['column a (int) is removed', [first, events({ b: from('typo') })]],
    ['column a changes from int to string', [first, events({ b: from('a', 'string') })]],
    ['column b is no longer renamed from a', [first, second, events({ b: 'int' })]],
    ['column b is no longer renamed from a', [first, second, events({ a: 'int', b: 'int' })]],
    ['column c is no longer renamed from a', [first, second, events({ c: from('b') })]],
    ['column b (int) is removed', [first, second, events({ z: 'date' })]],
    ['columns a and b become one', [events({ a: 'int', b: 'int' }), second]],
  ])('says "%s", until that is accepted', (message, platforms) => {
    const [lock, last] = [locks(...platforms.slice(0, -1)), platforms.at(-1)];
    expect(() => advance(lock, last)).toThrow(message);
    expect(() => advance(new Map([['events', accepted(lock, last, 'events', false)]]), last)).not.toThrow();
  });
});

describe('the lock, for a dataset', () => {
  const columns = { a: 'int' };
  const lock = locks(events(columns), one('clicks', { columns, renamedFrom: 'events' }));

  test('keeps its entry, and guards it under the new name', () => {
    expect([...lock]).toMatchObject([['events', { version: 1, renamedTo: 'clicks' }]]);
    const retyped = one('clicks', { columns: { a: 'date' }, renamedFrom: 'events' });
    expect(() => advance(lock, retyped)).toThrow(/^stream "clicks": column a changes.*"lakewright accept clicks"/);
    const next = new Map([['events', accepted(lock, retyped, 'clicks', false)]]);
    expect(layoutOf(advance(next, retyped)).table(retyped.datasets[0])).toBe('tables/events/v2/');
  });

  test('names the right renamedFrom where it is missing or wrong, and gives up no data that is in use', () => {
    expect(() => advance(lock, one('clicks', { columns }))).toThrow(
      `If it is now "clicks", give that renamedFrom: 'events'`,
    );
    expect(() => advance(lock, one('taps', { columns, renamedFrom: 'clicks' }))).toThrow(
      `"taps", give that renamedFrom: 'events'`,
    );
    expect(() => accepted(lock, one('clicks', { columns, renamedFrom: 'events' }), 'events', true)).toThrow(
      'still lists',
    );
  });
});

test.each([
  ['both answer to "a"', () => events({ a: 'int', b: from('a') })],
  ['renamedFrom has its own name', () => events({ a: from('A') })],
  ['which is a generated column', () => events({ day: from('dt') })],
  ['renamedFrom is its own name', () => events({ a: 'int' }, { renamedFrom: 'events' })],
  ['the name is taken', () => testPlatform({ datasets: [folder('a'), folder('b', { renamedFrom: 'a' })] })],
])('"%s" is a declaration error', (message, declare) => expect(declare).toThrow(message));

describe('the Terraform', () => {
  const before = { id: 'int', at: 'timestamp' };
  const after = { id: 'int', seen_at: from('at', 'timestamp') };
  const datasets = (suffix, columns, by) => {
    const named = (name, options) => [name + suffix, { ...options, ...(suffix && { renamedFrom: name }) }];
    const table = { columns, partition: { by }, freshness: '1 day' };
    return [
      stream(...named('events', { ...table, source: 'kinesis' })),
      files(...named('prices', table)),
      folder(...named('drops', { schedule: '1 day' })),
    ];
  };
  const was = synthesized({ datasets: datasets('', before, 'at') })('lake').resources;
  const now = synthesized({ datasets: datasets('_new', after, 'seen_at') })('lake').resources;
  const TABLE = 'aws_glue_catalog_table';

  test('keeps every resource and its name, and adds only a table for each new name', () => {
    const identity = (resources, address) => {
      const { name, function_name, alarm_name, bucket, description } = resources[address] ?? { name: 'gone' };
      // A policy is replaced when its description changes.
      return [address, name, function_name, alarm_name, bucket, address.startsWith('aws_iam_policy.') && description];
    };
    const kept = Object.keys(was).filter((address) => address !== `${TABLE}.stream-events-deduplicated`);
    expect(kept.map((address) => identity(now, address))).toEqual(kept.map((address) => identity(was, address)));
    const delivery = 'aws_kinesis_firehose_delivery_stream.stream-events';
    expect(now[delivery]).toEqual(was[delivery]);

    const added = Object.keys(now).filter((address) => !(address in was));
    expect(
      added.map((address) => [now[address].name, now[address].storage_descriptor.location.split('/tables/')[1]]).sort(),
    ).toEqual([
      ['drops_new', 'drops/v1/'],
      ['events_new', 'events/v1/'],
      ['prices_new', 'prices/v1/'],
    ]);
  });

  test('is shown as renames in review, and nothing blocks', () => {
    const tables = Object.keys(now).filter((address) => address.startsWith(TABLE));
    const review = reviewOf(plan(tables.map((address) => change(address, was[address] ?? null, now[address]))));
    const notes = findingsOf(review).flatMap(({ notes }) => notes.filter(({ topic }) => topic !== 'code'));
    expect(review.passed).toBe(true);
    expect(notes.map(({ topic, text }) => `${topic}: ${text.split(',')[0]}`).sort()).toEqual([
      'rename: `drops` is renamed to `drops_new`',
      'rename: `events` is renamed to `events_new`',
      'rename: `prices` is renamed to `prices_new`',
      'rename: column `at` is renamed to `seen_at`',
      'rename: column `at` is renamed to `seen_at`',
    ]);
  });

  test('refuses SQL that still reads a former name, which new rows leave null', () => {
    const renamed = stream('events', { columns: after });
    const stale = view('stale', { columns: { at: 'timestamp' }, sql: sql`SELECT "at" FROM ${renamed}` });
    expect(() => synthesized({ datasets: [renamed], views: [stale] })).toThrow(/view "stale".*\bat\b/s);
  });
});

test("AWS's limits apply to the first name of a renamed dataset", () => {
  const long = 'x'.repeat(60);
  const declaring = (name, renamedFrom) => () =>
    testPlatform({ datasets: [stream(name, { renamedFrom, columns: { id: 'int' } })] });
  expect(declaring('short', long)).toThrow('its first name is too long');
  expect(declaring('x'.repeat(127), 'short')).not.toThrow();
  expect(declaring('x'.repeat(128), 'short')).toThrow('over 127 characters');
});
