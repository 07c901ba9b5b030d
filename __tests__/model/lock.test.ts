import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { files, stream, warehouseExport, warehouseTable } from 'lakewright';
import { acceptIn } from '../../cli/synth/accept';
import { accepted, advance, deletedIn, layoutOf } from '../../model/lock/lock';
import { readLock, writeLock } from '../../stacks/lock-file';
import { tempFolder } from '../support/files';
import { testPlatform } from '../support/synth';

const columns = { id: 'int', at: 'timestamp', wind: 'struct<speed:double,deg:int>' };
const partition = { by: 'at', since: '2024-01-01' };
const events = (options = {}, declare = stream) =>
  testPlatform({ datasets: [declare('events', { columns, partition, ...options })] });
const changed = (change) => events({ columns: { ...columns, ...change } });
const locked = advance(new Map(), events());
const accept = (lock, platform, deleteData = false) =>
  new Map(lock).set('events', accepted(lock, platform, 'events', deleteData));
const locationIn = (lock) => layoutOf(lock).table({ name: 'events' });
const withoutId = events({ columns: { at: columns.at, wind: columns.wind } });

test.each([
  ['an added column', changed({ city: 'string' })],
  ['an added nested field', changed({ wind: 'struct<gust:double,speed:double,deg:int>' })],
  ['int widened to bigint', changed({ id: 'bigint' })],
  ['reordered columns', events({ columns: { wind: columns.wind, at: 'timestamp', id: 'int' } })],
  ['an earlier since', events({ partition: { by: 'at', since: '2020-01-01' } })],
])('%s passes, and the table stays where it is', (_, platform) => {
  expect(locationIn(advance(locked, platform))).toBe('tables/events/v1/');
});

test.each([
  ['column id changes from int to string', changed({ id: 'string' }), 'v2'],
  ['column wind.deg changes from int to double', changed({ wind: 'struct<speed:double,deg:double>' }), 'v2'],
  ['its format changes from parquet to orc', events({ format: 'orc' }), 'v2'],
  ['from the day of at to the hour of at', events({ partition: { ...partition, every: 'hour' } }), 'v2'],
  ['from the day of at to the day of arrival', events({ partition: { since: partition.since } }), 'v2'],
  ['its kind changes from stream to files', events({}, files), 'v2'],
  ['column id (int) is removed', withoutId, 'v1'],
  ['column wind.deg (int) is removed', changed({ wind: 'struct<speed:double>' }), 'v1'],
  [
    'partition.since changes from 2024-01-01 to 2025-01-01',
    events({ partition: { by: 'at', since: '2025-01-01' } }),
    'v1',
  ],
  ['the platform no longer lists it', testPlatform({}), 'v1'],
])('"%s" is refused until it is accepted', (message, platform, version) => {
  expect(() => advance(locked, platform)).toThrow(message);
  expect(() => advance(locked, platform)).toThrow('"lakewright accept events"');
  expect(locationIn(advance(accept(locked, platform), platform))).toBe(`tables/events/${version}/`);
});

test('the header of CSV that has none can be declared freely, and changed only once that is accepted', () => {
  const headed = (...header) => events({ csv: { header } });
  const lock = advance(locked, headed('id', 'at'));
  expect(() => advance(lock, headed('at', 'id'))).toThrow(/without a header changes from id, at to at, id.*"rebuild"/);
  expect(() => advance(lock, headed('id', 'wind', 'at'))).toThrow('records without a header changes');
  expect(() => advance(lock, events())).toThrow('to none');
  expect(locationIn(advance(accept(lock, headed('at', 'id')), headed('at', 'id')))).toBe('tables/events/v1/');
});

test.each([
  ['files', files],
  ['records', stream],
])('%s without a header keep the order of their columns until a change is accepted', (word, declare) => {
  const headerless = (columns) => events({ columns, partition: undefined, read: { header: false } }, declare);
  const lock = advance(new Map(), headerless({ low: 'int', high: 'int' }));
  const swapped = headerless({ high: 'int', low: 'int' });
  expect(() => advance(lock, swapped)).toThrow(`${word} without a header changes from low, high to high, low`);
  expect(locationIn(advance(accept(lock, swapped), swapped))).toBe('tables/events/v1/');
});

test('a widened column cannot be narrowed again', () => {
  expect(() => advance(advance(locked, changed({ id: 'bigint' })), events())).toThrow('from bigint to int');
});

test('a removed column or field may return only as what stored files hold', () => {
  const noId = advance(accept(locked, withoutId), withoutId);
  expect(() => advance(noId, changed({ id: 'string' }))).toThrow(
    'column id returns as string, but stored files hold it as int',
  );
  expect(advance(noId, events()).get('events').columns.id).toBe('int');

  const noDegrees = accept(locked, changed({ wind: 'struct<speed:double>' }));
  expect(() => advance(noDegrees, changed({ wind: 'struct<speed:double,deg:string>' }))).toThrow('wind.deg returns');
});

test('accepting one change accepts no later one', () => {
  expect(() => advance(accept(locked, changed({ id: 'string' })), changed({ id: 'double' }))).toThrow(
    'string to double',
  );
  expect(() => accept(locked, events())).toThrow('no breaking change');
});

test('a retired dataset keeps its data and its schema, unless the data is given up', () => {
  const empty = testPlatform({});
  const retired = advance(accept(locked, empty), empty);
  expect(deletedIn(retired)).toEqual([]);
  expect(() => advance(retired, changed({ id: 'string' }))).toThrow('from int to string');
  expect(advance(retired, events()).get('events').retired).toBeUndefined();

  expect(() => accept(locked, events(), true)).toThrow('still lists');
  const givenUp = accept(retired, empty, true);
  expect(deletedIn(givenUp)).toEqual(['events']);
  expect(() => advance(givenUp, events())).toThrow('given up');
  expect(deletedIn(accept(givenUp, events()))).toEqual([]);
});

test("an export's columns change freely, and its partitioning does not", () => {
  const source = files('sales', { columns: { day: 'date', shop: 'int' } });
  const from = warehouseTable('sales', { from: source });
  const exporting = (columns, partitionBy) =>
    testPlatform({ datasets: [source], warehouse: [from, warehouseExport('daily', { from, columns, partitionBy })] });
  const lock = advance(new Map(), exporting({ day: 'date', shop: 'int' }, 'day'));
  expect(advance(lock, exporting({ day: 'date', shop: 'string' }, 'day'))).toEqual(lock);
  expect(() => advance(lock, exporting({ day: 'date', shop: 'int' }, 'shop'))).toThrow('from day (date) to shop (int)');
});

describe('the lock file', () => {
  const FORMAT_1 = {
    format: 1,
    tables: {
      events: {
        version: 3,
        kind: 'stream',
        format: 'parquet',
        partition: { by: 'at', every: 'day', since: '2024-01-01' },
        columns,
        formerColumns: { note: ['string'] },
      },
    },
  };

  test('of format 1 opens whole', () => {
    const folder = tempFolder({ 'lakewright.lock.json': JSON.stringify(FORMAT_1) });
    const lock = advance(readLock(folder), events());
    expect(locationIn(lock)).toBe('tables/events/v3/');
    writeLock(folder, lock);
    expect(JSON.parse(readFileSync(join(folder, 'lakewright.lock.json'), 'utf8'))).toEqual(FORMAT_1);
  });

  test.each([
    ['<<<<<<< HEAD', 'cannot be read'],
    ['{"format":2,"tables":{}}', 'its format is 2'],
    ['{"format":1,"tables":{"a":{}}}', 'the entry of "a" is incomplete'],
    ['{"format":1,"tables":{"a":{"version":1,"kind":"queue","columns":{}}}}', 'of the kind queue'],
  ])('%s is refused, never started afresh', (content, message) => {
    expect(() => readLock(tempFolder({ 'lakewright.lock.json': content }))).toThrow(message);
  });
});

test('two branches that each begin the next version do not merge, unless they accept the same', () => {
  const lockFile = (lock) => {
    const folder = tempFolder();
    writeLock(folder, lock);
    return join(folder, 'lakewright.lock.json');
  };
  const branch = (change) => lockFile(advance(accept(locked, changed(change)), changed(change)));
  const conflicts = (ours, theirs) =>
    spawnSync('git', ['merge-file', branch(ours), lockFile(locked), branch(theirs)]).status;
  expect(conflicts({ id: 'string' }, { wind: 'string' })).toBe(1);
  expect(conflicts({ id: 'string' }, { id: 'string' })).toBe(0);
});

test('accepting a rename says that stored rows lack the new column until a rebuild', () => {
  const folder = tempFolder();
  writeLock(folder, locked);
  const renamed = events({ columns: { number: 'int', at: columns.at, wind: columns.wind } });
  expect(acceptIn(renamed, folder, join(folder, '.lake'), 'events')).toContain(
    'whose rows have no number until "lakewright rebuild" reads them again',
  );
});

test('a dataset can be retired although a renamed one has taken its name', () => {
  const both = advance(locked, testPlatform({ datasets: [...events().datasets, stream('next', { columns })] }));
  const renamed = (more = {}) =>
    testPlatform({ datasets: [stream('events', { renamedFrom: 'next', columns, ...more })] });
  expect(() => advance(both, renamed())).toThrow('"lakewright accept events"');
  const retired = advance(accept(both, renamed()), renamed());
  expect([retired.get('events').retired, retired.get('next').retired]).toEqual(['data-kept', undefined]);
  expect(deletedIn(accept(retired, renamed(), true))).toEqual(['events']);
  expect(accepted(retired, renamed({ format: 'orc' }), 'events', false)).toMatchObject({
    version: 2,
    renamedTo: 'events',
  });
});

test('removing a sensitive column starts the next version, and renaming it or removing another does not', () => {
  const email = { type: 'string', sensitive: true };
  const marked = advance(locked, changed({ email, city: 'string' }));
  const after = (platform) => locationIn(advance(accept(marked, platform), platform));
  expect(() => advance(marked, changed({ city: 'string' }))).toThrow('its sensitive values stay in the files');
  expect([after(changed({ city: 'string' })), after(changed({ email }))]).toEqual([
    'tables/events/v2/',
    'tables/events/v1/',
  ]);
  const renamed = changed({ contact: { ...email, renamedFrom: 'email' }, city: 'string' });
  expect(locationIn(advance(marked, renamed))).toBe('tables/events/v1/');
});
