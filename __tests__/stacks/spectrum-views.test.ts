import { derivedTable, files, spectrumView, sql, stream, warehouseTable } from 'lakewright';
import { findingsOf } from '../../review/review';
import { change, plan, reviewOf } from '../review/plans';
import { allows, dependenciesOf, roleStatements } from '../support/iam';
import { misfits } from '../support/iam-catalog';
import { definitionFaults } from '../support/state-machine';
import { testPlatform, unresolvedIn } from '../support/synth';
import { warehouseStack } from './warehouse-stack';

const clicks = stream('clicks', { columns: { page: 'string', tags: 'array<string>', n: 'int' } });
const signups = stream('signups', { columns: { email: { type: 'string', sensitive: true }, plan: 'string' } });
const plans = derivedTable('plans', { columns: { plan: 'string' }, sql: sql`SELECT plan FROM ${signups}` });
const emails = derivedTable('emails', { columns: { email: 'string' }, sql: sql`SELECT email FROM ${signups}` });
const withViews = (...warehouse) => ({ datasets: [clicks, signups], tables: [plans, emails], warehouse });
const viewOf = (from, options = {}) => spectrumView(from.name, { from, ...options });
const stack = warehouseStack(withViews(viewOf(clicks), viewOf(plans)));

test('a stream gets a table without projection or nested columns, whose text is never cut', () => {
  const [table, ...others] = stack.ofType('aws_glue_catalog_table');
  expect([table.name, table.parameters, others]).toEqual([
    'clicks__spectrum',
    { EXTERNAL: 'TRUE', classification: 'parquet', surplus_char_handling: 'FAIL' },
    [],
  ]);
  const columns = table.storage_descriptor.columns.map(({ name, type }) => `${name} ${type}`);
  expect(columns).toEqual(expect.arrayContaining(['page varchar(65535)', 'n int', 'record_id varchar(65535)']));
  expect(columns.join()).not.toMatch(/tags|\bdt\b/);
});

test("review lets that table go, and not the stream's own", () => {
  const [table] = stack.ofType('aws_glue_catalog_table');
  const removals = ['clicks__spectrum', 'clicks'].map((name) =>
    change(`aws_glue_catalog_table.${name}`, { ...table, name }, null),
  );
  const blocked = findingsOf(reviewOf(plan(removals)), 'blocked');
  expect(blocked.map(({ address }) => address)).toEqual(['aws_glue_catalog_table.clicks']);
});

test("Spectrum's role reaches what the views read, and neither a derived table's sources nor a projected table", () => {
  const role = roleStatements(stack, 'warehouse-spectrum-role');
  const keys = [
    'tables/clicks/v1/x',
    'derived/plans/1/x',
    'tables/signups/v1/x',
    'derived/emails/1/x',
    'sources/clicks/x',
  ];
  expect(keys.filter((key) => stack.allows('spectrum', 's3:GetObject', key))).toEqual(keys.slice(0, 2));
  const tables = ['clicks__spectrum', 'plans__1a2b3c4d', 'clicks', 'signups', 'emails__1a2b3c4d'];
  const arnOf = (table) => `arn:aws:glue:us-east-1:123456789012:table/acme_test/${table}`;
  expect(tables.filter((table) => allows(role, 'glue:GetTable', arnOf(table)))).toEqual(tables.slice(0, 2));
});

test('the views are kept up to date every hour and after a refresh, from when the setup has made them', async () => {
  expect([definitionFaults(stack.definition()), unresolvedIn(stack)]).toEqual(['', []]);
  expect(JSON.parse(stack.ofType('aws_cloudwatch_event_rule')[0].event_pattern).detail.tables).toEqual(['plans']);
  expect(dependenciesOf(stack, 'aws_scheduler_schedule.warehouse-views-schedule')).toEqual(
    expect.arrayContaining([
      'aws_lambda_invocation.warehouse-setup',
      'aws_glue_catalog_table.warehouse-views-of-clicks',
    ]),
  );
  expect((await Promise.all(roleStatements(stack, 'warehouse-setup-role').map(misfits))).flat()).toEqual([]);
});

test.each([signups, emails])('a view of $name must say that the reader may see its sensitive column', (from) => {
  expect(() => warehouseStack(withViews(viewOf(from)))).toThrow(/spectrum-view .* could read the sensitive column/);
});

test('with sensitive: true it may, and Lake Formation grants it the same', () => {
  const lists = { datasets: [signups], warehouse: [viewOf(signups, { sensitive: true })] };
  const open = warehouseStack(lists, { lakeFormation: true, warehouse: { serverless: {} } });
  expect(open.allows('spectrum', 's3:GetObject', 'tables/signups/v1/x')).toBe(true);
  const grants = open.ofType('aws_lakeformation_permissions');
  expect(
    grants.map(({ permissions, table, data_location }) => `${permissions} ${table?.name ?? data_location.arn}`),
  ).toEqual([
    'ALL signups__spectrum',
    expect.stringMatching(/^DATA_LOCATION_ACCESS .*\/tables\/signups$/),
    'SELECT signups__spectrum',
  ]);
});

const uploads = files('uploads', { columns: { id: 'int' } });

const priced = (digits, format?) => stream('priced', { columns: { price: `decimal(${digits},2)` }, format });

test('a view takes the decimals that every writer of its source stores alike', () => {
  const totals = derivedTable('totals', { columns: { price: 'decimal(19,2)' }, sql: sql`FROM ${priced(19)}` });
  expect([priced(18), priced(36), priced(19, 'orc'), totals].flatMap((from) => viewOf(from).faults)).toEqual([]);
});

test.each([
  [[viewOf(priced(19))], 'a decimal of 19 to 35 digits'],
  [[viewOf(priced(35))], 'a decimal of 19 to 35 digits'],
  [[viewOf(uploads)], 'stream()'],
  [[viewOf(clicks), spectrumView('again', { from: clicks })], 'reads "clicks" already'],
  [[viewOf(clicks), warehouseTable('clicks', { from: uploads })], 'taken by a warehouse table'],
  [[viewOf(stream('boxes', { columns: { xmin: 'int' } }))], 'Redshift keeps for itself'],
])('case %# is a declaration error', (warehouse, message) =>
  expect(() => testPlatform({ datasets: [clicks, uploads], warehouse })).toThrow(message),
);
