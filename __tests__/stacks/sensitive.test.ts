import * as lakewright from 'lakewright';
import { assertSensitiveAccess } from '../../sql/sensitive/access';
import { Sensitivity } from '../../sql/sensitive/sensitive-columns';
import { verbatim } from '../../model/views/sql';
import { synthesized, testPlatform } from '../support/synth';

const { dashboard, dataSet, derivedTable, files, folder, keyedTable, readers, sql, stream, view } = lakewright;
const columns = { id: { type: 'int', required: true }, email: { type: 'string', sensitive: true }, plan: 'string' };
const users = files('users', { columns });
const events = stream('events', { columns });
const datasets = [users, events, files('plans', { columns: { plan: 'string', email: 'string' } }), folder('drops')];

function sensitiveIn(text, declared = { a: 'string', b: 'string' }) {
  const table = derivedTable('result', { columns: declared, sql: sql`SELECT 1 FROM ${events}` });
  const platform = testPlatform({ datasets, tables: [{ ...table, sql: verbatim(text) }] });
  return [...Sensitivity.of(platform).columnsOf(platform.tables[0]).keys()].join();
}

test.each([
  ['SELECT EMAIL AS a, plan AS b FROM users', 'a'],
  ['SELECT id AS a, to_hex(sha256(to_utf8(u.email))) AS b FROM acme_test.users u', 'b'],
  ['SELECT email AS a, plan AS b FROM events_deduplicated', 'a'],
  ["SELECT CASE WHEN email LIKE 'x%' THEN 1 END AS a, lag(plan) OVER (PARTITION BY email) AS b FROM users", 'a'],
  ["SELECT count(DISTINCT email) AS a, plan AS b FROM users WHERE email <> '' GROUP BY 2", ''],
  ['SELECT max(email) AS a, array_agg(plan ORDER BY email) AS b FROM users', 'a'],
  ['SELECT p.email AS a, u.email AS b FROM plans p JOIN users u ON p.plan = u.plan', 'b'],
  [
    'SELECT * FROM (SELECT * FROM (SELECT id, email FROM users) JOIN (SELECT email FROM plans) USING (email)) t(a, b)',
    'a',
  ],
  ['WITH plans(a, b) AS (SELECT plan, email FROM users) SELECT plans.* FROM plans', 'b'],
  ["WITH users AS (SELECT '' AS email) SELECT w.email AS a, u.email AS b FROM users w, acme_test.users u", 'b'],
  ['SELECT plan AS a, email AS b FROM plans UNION ALL SELECT email, plan FROM users', 'a'],
  ['SELECT (SELECT max(email) FROM users) AS a, (SELECT max(email) FROM plans) AS b FROM users', 'a'],
  ['SELECT (SELECT u.email FROM plans LIMIT 1) AS a, id AS b FROM users u', 'a'],
  ["SELECT part AS a, id AS b FROM users CROSS JOIN UNNEST(split(email, '@')) t(part)", 'a'],
  ['SELECT x AS a, id AS b FROM users, LATERAL (VALUES email) t(x)', 'a'],
  ['SELECT r.x AS a, id AS b FROM (SELECT id, CAST(ROW(email) AS ROW(x varchar)) AS r FROM users)', 'a'],
  ["SELECT transform(ARRAY[1], x -> email) AS a, json_object('k': email) AS b FROM users", 'a,b'],
  // What cannot be followed is sensitive, but only beside a table that has such a column.
  ['SELECT id AS a, plan AS b FROM users MATCH_RECOGNIZE (PATTERN (x) DEFINE x AS true)', 'a,b'],
  ['SELECT id AS a, note AS b FROM users, drops', 'a,b'],
  ['SELECT email AS a, note AS b FROM plans, drops', ''],
])('%s has the sensitive columns "%s"', (text, expected) => expect(sensitiveIn(text)).toBe(expected));

test("the former name of a sensitive column is sensitive in a file set's table", () => {
  const renamed = files('renamed', {
    columns: { contact: { ...columns.email, renamedFrom: 'email' }, tier: { type: 'string', renamedFrom: 'plan' } },
  });
  const markedIn = (query) => {
    const checks = [lakewright.check('sampled', { sql: query })];
    return [
      ...Sensitivity.of(testPlatform({ datasets: [renamed], checks }))
        .columnsOf(checks[0])
        .keys(),
    ];
  };
  expect(markedIn(sql`SELECT word_stem(email) AS a, plan AS b FROM ${renamed}`)).toEqual(['a']);
  expect(markedIn(sql`SELECT * FROM ${renamed}`)).toEqual(['contact', 'email']);
});

test("a column's own word overrides its lineage", () => {
  const declared = { a: { type: 'string', sensitive: false }, b: { type: 'string', sensitive: true } };
  expect(sensitiveIn("SELECT split_part(email, '@', 2) AS a, plan AS b FROM users", declared)).toBe('b');
});

describe('a reader', () => {
  const perPlan = {
    columns: { plan: 'string', users: 'bigint' },
    sql: sql`SELECT plan, count(email) AS users FROM ${users} GROUP BY 1`,
  };
  const [asView, asTable] = [view('as_view', perPlan), derivedTable('as_table', perPlan)];
  const current = keyedTable('current_users', { from: events, key: ['id'], orderBy: ['id'] });
  const lists = { datasets, views: [asView], tables: [asTable, current] };
  const check = (more) => () => assertSensitiveAccess(testPlatform({ ...lists, ...more }));
  const group = (table, options = {}) => ({ readers: [readers('support', { datasets: [table], ...options })] });
  const chart = (table, options = {}) => {
    const visuals = [dataSet(table).kpi({ title: 'Rows', value: { count: '*' } })];
    return { dashboards: [dashboard('users', { sheets: [{ title: 'Users', visuals }], ...options })] };
  };

  test.each([group, chart])('needs sensitive: true for whatever holds or brings such a column', (declare) => {
    expect(check(declare(users))).toThrow('could read the sensitive column users.email.');
    expect(check(declare(asView))).toThrow('users.email through view "as_view"');
    expect(check(declare(current))).toThrow('current_users.email, which comes from events.email');
    expect(check(declare(asTable))).not.toThrow();
    expect(check(declare(users, { sensitive: true }))).not.toThrow();
  });

  test('of the warehouse needs it too, and an export passes the mark on', () => {
    const table = (options) => lakewright.warehouseTable('users', { from: users, ...options });
    expect(check({ warehouse: [table()] })).toThrow(
      "the warehouse's reader could select the sensitive column users.email",
    );
    const from = table({ sensitive: true });
    const exported = (text) => {
      const out = lakewright.warehouseExport('out', { from, columns: { value: { type: 'string', sql: text } } });
      return { warehouse: [from, out], ...group(out) };
    };
    expect(check(exported('upper("Email")'))).toThrow('out.value, which comes from users.email');
    expect(check(exported('upper(plan)'))).not.toThrow();
  });

  test.each([events, asView])('is refused at synth, and the table that the error shows serves it', (table) => {
    let advice;
    try {
      synthesized({ ...lists, ...group(table) });
    } catch (error) {
      [advice] = /derivedTable\(.*/.exec(error.message);
    }
    const served = new Function('derivedTable', 'sql', 'events', 'asView', `return ${advice}`)(
      derivedTable,
      sql,
      events,
      asView,
    );
    const { resources } = synthesized({ ...lists, tables: [served], ...group(served) })('lake');
    expect(resources['aws_iam_policy.readers-support-tables-1'].policy).not.toContain('/tables/');
  });
});

test('a sensitive column cannot be the partition', () => {
  const { faults } = stream('births', {
    columns: { born: { type: 'date', sensitive: true } },
    partition: { by: 'born' },
  });
  expect(faults).toEqual([expect.stringContaining('which is sensitive')]);
});
