import { check, derivedTable, files, sql, view, warehouseExport, warehouseTable } from 'lakewright';
import { namedTables } from '../../model/core/named-tables';
import { STRING } from '../../model/core/sql-text';
import { deployment } from '../../model/platform/deployment';
import { withDownstream } from '../../model/platform/downstream';
import { asDeployed } from '../../model/platform/left-out';
import { erasurePlan } from '../../model/privacy/plan';
import { checkSql } from '../../sql/athena/check';
import { testPlatform } from '../support/synth';

test.each([
  ['SELECT x, y FROM a, "B" t(p, q) JOIN s.c USING (p, q), d GROUP BY x, y ORDER BY x, y', 'a b s.c d'],
  ['SELECT * FROM (a LEFT JOIN (SELECT x, y FROM b) ON x = ARRAY[y, z]), UNNEST(x, y), LATERAL (TABLE c)', 'a b c'],
  ["SELECT extract(day FROM x), trim(' ' FROM y), x IS DISTINCT FROM y, 'FROM z', t.from /* FROM z */ FROM a", 'a'],
  ['WITH a(x, y) AS (SELECT * FROM a), b AS (SELECT * FROM a, c) SELECT x, y FROM a, b, s.b', 'a c s.b'],
  ['SELECT * FROM (WITH RECURSIVE a(n) AS (SELECT n FROM a) SELECT * FROM a), a', 'a'],
  ['SELECT CAST(x AS timestamp with time zone), y FROM UNNEST(x) WITH ORDINALITY, a WINDOW v AS (), w AS ()', 'a'],
  ['SELECT * FROM (VALUES x, y) UNION SELECT x, y FROM a', 'a'],
  ['x IN (SELECT y FROM a WHERE y > 0) AND substring(x FROM y) = z', 'a'],
])('the tables of %s', (text, tables) => {
  expect(namedTables(text, STRING).map((path) => path.join('.'))).toEqual(tables.split(' '));
});

const columns = { email: 'string' };
const orderFiles = files('order_files', { columns });
const customerFiles = files('customer_files', {
  columns: { email: { type: 'string', identifies: 'customer' }, day: { type: 'date', required: true } },
  partition: { by: 'day', since: '2026-01-01' },
  expireAfter: '1 year',
});
const orders = warehouseTable('orders', { from: orderFiles });
const customers = warehouseTable('customers', { from: customerFiles });
const EMAIL = '(SELECT max(c.email) FROM warehouse.customers c)';

function exporting(options, environment = {}, tableOptions = {}) {
  const exported = warehouseExport('exported', { from: orders, columns, ...options });
  const table = derivedTable('copied', { columns, sql: sql`SELECT email FROM ${exported}`, ...tableOptions });
  const lists = { datasets: [orderFiles, customerFiles], warehouse: [orders, customers, exported], tables: [table] };
  return deployment(testPlatform(lists, { warehouse: {}, ...environment }), 'test');
}

test.each([
  [true, { columns: { email: { type: 'string', sql: EMAIL } } }],
  [true, { where: `email = ${EMAIL}` }],
  [true, { join: [{ table: orders, as: 'o', on: `o.email = ${EMAIL}` }] }],
  [true, { where: 'email IN (SELECT email FROM warehouse.view_of_a_migration)' }],
  [false, { where: 'email IN (SELECT email AS customers FROM warehouse.orders)' }],
  [false, { where: String.raw`email <> '\' SELECT 1 FROM warehouse.customers'` }],
])("an erasure reaches what an export's subquery reads: %s %#", (isReached, options) => {
  const { jobs, warehouse } = erasurePlan(exporting(options), 'customer', false);
  expect([...warehouse.exports.map(({ name }) => name), ...jobs.map(({ id }) => id)]).toEqual(
    isReached ? ['exported', 'copied'] : [],
  );
});

test('an environment without a table leaves out the exports that name it', () => {
  const tablesWith = (where) => asDeployed(exporting({ where }, { without: [customerFiles] })).platform.tables;
  expect(tablesWith(`email = ${EMAIL}`)).toEqual([]);
  expect(tablesWith('email IN (SELECT email FROM public.wanted)')).toHaveLength(1);
});

test('a table cannot keep the history of what a subquery reads whole', () => {
  const keeping = { columns: { day: 'date' }, incremental: { by: 'day' }, onExpiry: 'keep' };
  expect(() => exporting({ where: `email = ${EMAIL}` }, {}, keeping)).toThrow('a subquery of "exported" reads');
  expect(() => exporting({}, {}, keeping)).not.toThrow();
});

test.each([
  [sql`SELECT email FROM customer_files`, { check: false }],
  [sql`SELECT email FROM acme_test.customer_files`, {}],
  [sql`SELECT email FROM elsewhere.people UNION SELECT email FROM customer_files`, {}],
  [sql`SELECT email FROM ${orderFiles} WHERE soundex(email) IN (SELECT email FROM customer_files)`, {}],
])('a table that is named as text is refused, however little of the SQL is checked: %#', (query, options) => {
  const reading = { sql: query, ...options };
  const [views, checks] = [[view('v', { columns, ...reading })], [check('c', reading)]];
  const tables = [derivedTable('t', { columns, ...reading })];
  const platform = testPlatform({ datasets: [orderFiles, customerFiles], views, checks, tables });
  expect(withDownstream(platform, [customerFiles]).size).toBe(1);
  for (const reader of [...views, ...checks, ...tables])
    expect(() => checkSql(reader, deployment(platform, 'test'))).toThrow(/written as text|names its database/);
});
