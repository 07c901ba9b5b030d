import { check, derivedTable, keyedTable, sql, stream, view } from 'lakewright';
import { Layout } from '../../model/core/layout';
import { periodsIn, rangesOf, spanOf, widened } from '../../model/tables/periods';
import { scheduledRequests } from '../../model/tables/protocol';
import { specsOf } from '../../model/tables/spec';
import { testPlatform } from '../support/synth';

const columns = { id: { type: 'bigint', required: true }, at: 'timestamp', day: 'date', tags: 'array<string>' };
const events = stream('events', { columns, partition: { by: 'at' } });
const other = stream('other', { columns });
const copy = (name, source, options = {}) =>
  derivedTable(name, { columns, sql: sql`SELECT * FROM ${source}`, ...options });
const keyed = (options) => keyedTable('t', { from: events, key: ['id'], orderBy: ['at'], ...options });
const feed = (changes, options = {}) =>
  stream('feed', { columns, changes, partition: { by: 'changed_at' }, ...options });
const signups = stream('signups', { columns, partition: { by: 'day' } });
const joined = (source, incremental) =>
  derivedTable('t', {
    columns,
    sql: sql`SELECT e.* FROM ${events} e JOIN ${source} USING (id)`,
    incremental: { by: 'day', ...incremental },
  });
const recent = view('recent', { columns, sql: sql`SELECT * FROM ${events} WHERE at > now()` });

test.each([
  [copy('t', events, { incremental: { by: 'dya' } }), 'incremental.by names "dya", which is not a column'],
  [copy('t', events, { incremental: { by: 'id' } }), 'has the type bigint'],
  [copy('t', events, { incremental: { by: 'day', every: 'hour' } }), '"day" is a date'],
  [copy('t', events, { incremental: { by: 'day', whole: [other] } }), 'lists "other", which the SQL does not read'],
  [joined(signups), 'reads "events" and "signups", and each would be read only for the period'],
  [joined(copy('days', signups, { incremental: { by: 'day' } })), 'reads "days" and "events"'],
  [copy('t', recent, { incremental: { by: 'day' } }), 'asks for the present time'],
  [copy('t', events, { columns: { lakewright_period: 'string' } }), 'generated column'],
  [keyed({ key: ['at'] }), 'may be null'],
  [keyed({ key: [] }), 'key is empty'],
  [keyed({ orderBy: undefined }), 'orderBy is missing'],
  [keyed({ orderBy: ['tags'] }), 'is nested'],
  [keyed({ from: feed('debezium'), orderBy: ['id'] }), 'a delete may carry nothing except its key'],
  [keyed({ from: feed('dms') }), '"at", which a delete may lack'],
  [feed('dms', { uniqueBy: ['id'] }), 'different changes of one row for repeats'],
  [keyed({ from: recent }), 'stream() or files()'],
  [keyed({ deletedWhen: sql`id IN (SELECT id FROM ${other})` }), 'reads a table'],
  [check('c', undefined), 'the options argument is undefined'],
  [check('c', { table: events, unique: ['idd'] }), 'Did you mean "id"?'],
  [
    check('c', { table: events, columns: ['id', 'at'], references: { table: other, columns: ['id'] } }),
    'differ in length',
  ],
])('declaration error %#', ({ faults }, message) => {
  expect(faults).toEqual([expect.stringContaining(message)]);
});

test.each([joined(signups, { whole: [signups] }), joined(signups, { whole: [] }), joined(other), joined(events)])(
  'a join needs no more than a choice between its sources that are partitioned by time %#',
  ({ faults }) => expect(faults).toEqual([]),
);

test('the order of the database breaks the ties of a stream of changes, whose repeats can be left out', () => {
  const from = feed('dynamodb', { uniqueBy: ['id', 'change_order', 'change_op'] });
  const table = keyed({ from, orderBy: ['id'] });
  expect([from.faults, table.faults, table.orderBy]).toEqual([[], [], ['id', 'change_order']]);
});

test('checks that hold back what each other reads are refused, and so is Lake Formation', () => {
  const [a, b] = [copy('a', events), copy('b', other)];
  const holding = (name, table, source) => check(name, { sql: sql`SELECT 1 FROM ${table}, ${source}`, holdBack: true });
  const lists = { datasets: [events, other], tables: [a, b] };
  expect(() => testPlatform({ ...lists, checks: [holding('x', a, other), holding('y', b, events)] })).toThrow(
    'derived-table "a" waits for check "y" waits for derived-table "b" waits for check "x" waits for derived-table "a"',
  );
  expect(() => testPlatform({ ...lists, checks: [holding('x', a, events)] })).not.toThrow();
  expect(() => testPlatform(lists, { lakeFormation: true })).toThrow('it sets lakeFormation');
});

test("a definition changes with the SQL of a view on the way, and not with a schedule or a source's new column", () => {
  const definition = ({ where = true, extra = {}, schedule = '1 hour' }) => {
    const source = stream('events', { columns: { ...columns, ...extra } });
    const through = view('v', { columns, sql: sql`SELECT * FROM ${source} WHERE ${where}` });
    return specsOf({ tables: [copy('t', through, { schedule })], checks: [] }, new Layout())[0].definition;
  };
  expect(definition({ extra: { more: 'int' }, schedule: '1 day' })).toBe(definition({}));
  expect(definition({ where: false })).not.toBe(definition({}));
});

test('a check follows its tables, and has a schedule only if it reads none', () => {
  const table = copy('t', events, { schedule: '1 day' });
  const checks = [table, events].map((each) => check(each.name, { table: each, unique: ['id'] }));
  expect(Object.fromEntries(scheduledRequests({ tables: [table], checks }))).toEqual({
    'rate(1440 minutes)': { jobs: ['t'], scheduled: true },
    'rate(60 minutes)': { jobs: ['check-events'], scheduled: true },
  });
});

test('periods of one length are found from those of another', () => {
  expect(periodsIn(spanOf('2024-02'), 'day')).toHaveLength(29);
  expect(periodsIn(widened(spanOf('2024-12-31-23'), 0, 1), 'month')).toEqual(['2024-12', '2025-01']);
  expect(rangesOf(['2024-01-04', '2024-01-01', '2024-01-02'].map(spanOf), 'hour')).toEqual([
    ['2024-01-01-00', '2024-01-02-23'],
    ['2024-01-04-00', '2024-01-04-23'],
  ]);
});
