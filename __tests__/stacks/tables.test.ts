import { check, dashboard, dataSet, derivedTable, keyedTable, readers, savedQuery, sql, stream } from 'lakewright';
import { allows, dependenciesOf, roleStatements } from '../support/iam';
import { definitionFaults } from '../support/state-machine';
import { synthesized } from '../support/synth';

const events = stream('events', {
  columns: { id: { type: 'bigint', required: true }, secret: 'string' },
  compact: true,
});
const ids = derivedTable('ids', { columns: { id: 'bigint' }, sql: sql`SELECT id FROM ${events}` });
const chart = dataSet(ids, { refresh: 'after load' }).kpi({ title: 'Rows', value: { count: '*' } });
const stackOf = synthesized(
  {
    datasets: [events],
    tables: [ids],
    checks: [check('ids', { table: ids, unique: ['id'] })],
    queries: [savedQuery('all_ids', { sql: sql`SELECT id FROM ${ids}` })],
    readers: [readers('support', { datasets: [ids] }), readers('raw', { datasets: [events] })],
    dashboards: [dashboard('ids', { sheets: [{ title: 'Ids', visuals: [chart] }] })],
  },
  { quicksight: { owners: ['group/owners'] }, refreshScanLimitGigabytes: 7 },
);
const lake = stackOf('lake');
const object = (key) => `arn:aws:s3:::acme-test-lake-123456789012-us-east-1/${key}`;
const table = (name) => `arn:aws:glue:us-east-1:123456789012:table/acme_test/${name}`;

test('the view waits for the setup, and the writer has a valid machine, a workgroup and alarms', () => {
  expect(dependenciesOf(lake, 'aws_glue_catalog_table.table-ids')).toContain('aws_lambda_invocation.tables-setup');
  expect(definitionFaults(JSON.parse(lake.resources['aws_sfn_state_machine.tables-machine'].definition))).toBe('');
  expect(lake.resources['aws_athena_workgroup.tables'].configuration.bytes_scanned_cutoff_per_query).toBe(7 * 2 ** 30);
  expect(lake.resources['aws_cloudwatch_metric_alarm.check-ids-check-failed']).toMatchObject({
    metric_name: 'FailingRows',
    treat_missing_data: 'ignore',
  });
  const defaultDatabase = 'arn:aws:glue:us-east-1:123456789012:database/default';
  expect(allows(roleStatements(lake, 'tables-writer-role'), 'glue:GetDatabase', defaultDatabase)).toBe(true);
  expect(lake.ofType('aws_scheduler_schedule').map(({ target }) => JSON.parse(target.input))).toEqual(
    expect.arrayContaining([
      { jobs: ['ids', 'events'], scheduled: true },
      { maintain: true, scheduled: true },
    ]),
  );
});

test.each([
  ['tables-writer-role', 's3:DeleteObject', object('derived/ids/0a/data/a'), true],
  ['tables-writer-role', 'glue:UpdateTable', table('ids__0a'), true],
  ['tables-writer-role', 's3:GetObject', object('tables/events/v1/a'), true],
  ['tables-writer-role', 's3:DeleteObject', object('tables/events/v1/a'), false],
  ['tables-writer-role', 'glue:DeleteTable', table('events_deduplicated'), false],
  ['readers-raw', 'glue:GetTable', table('events__landed'), true],
  ['readers-raw', 's3:GetObject', object('derived/events/0a/data/a'), true],
  ['readers-support', 'glue:GetTable', table('ids__current'), true],
  ['readers-support', 's3:GetObject', object('derived/ids/0a/data/a'), true],
  ['readers-support', 's3:GetObject', object('tables/events/v1/a'), false],
])('%s, %s on %s: %s', (role, action, resource, isAllowed) => {
  expect(allows(roleStatements(lake, role), action, resource)).toBe(isAllowed);
});

test("a compacted stream's view changes only after the writer has read its new table and views", () => {
  const before = (address) => dependenciesOf(lake, address);
  expect(before('aws_glue_catalog_table.stream-events-deduplicated')).toContain('aws_lambda_invocation.tables-setup');
  const sources = before('aws_lambda_function.tables-writer').filter((each) =>
    each.startsWith('aws_glue_catalog_table'),
  );
  expect(sources.sort()).toEqual([
    'aws_glue_catalog_table.stream-events',
    'aws_glue_catalog_table.tables-landed-events',
  ]);
});

test('SPICE is refreshed after the table', () => {
  const [{ event_pattern }] = stackOf('dashboards').ofType('aws_cloudwatch_event_rule');
  expect(JSON.parse(event_pattern)).toMatchObject({ 'detail-type': ['Tables Refreshed'], detail: { tables: ['ids'] } });
});

test.each([
  { tables: [derivedTable('t', { columns: { id: 'bigint' }, sql: sql`SELECT idd AS id FROM ${events}` })] },
  { tables: [keyedTable('t', { from: events, key: ['id'], orderBy: ['id'], deletedWhen: sql`idd = 1` })] },
  { checks: [check('t', { sql: sql`SELECT idd FROM ${events}` })] },
])('synth refuses SQL that names a missing column: %#', (lists) => {
  expect(() => synthesized({ datasets: [events], ...lists })).toThrow(/"t": .*idd/);
});
