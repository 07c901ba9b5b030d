import { CreateDatabaseCommand, CreateTableCommand, GlueClient } from '@aws-sdk/client-glue';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { readFileSync, writeFileSync } from 'node:fs';
import { files, savedQuery, sql, view } from 'lakewright';
import { runOnAthena } from '../../cli/query/athena';
import { withLocalLake } from '../../engine/query/local-lake';
import { boundSql } from '../../engine/query/parameters';
import { run } from '../../cli/run/run';
import { S3Store } from '../../runtime/s3-store';
import { quoteText } from '../../model/core/sql-text';
import { savedQuerySql } from '../../model/views/saved-query';
import { fishCatch } from '../../pipelines/fisheries';
import * as fijiQueries from '../../pipelines/fisheries/queries';
import { fijiOpenSeasValue, mackerelsCatch } from '../../pipelines/fisheries/views';
import { weather } from '../../pipelines/weather';
import { highestTemperature } from '../../pipelines/weather/queries';
import { runOnTrino, startAthenaOn } from '../engine/query/athena-on-trino';
import { ANSWERS_FILE, cases } from '../sql/dialect-cases';
import { lakeOf, printed, store } from '../engine/query/support';
import { lakewright } from '../support/cli';
import { tempFolder } from '../support/files';
import { tableInput } from '../support/glue';
import { startMoto, startTrino } from '../support/servers';
import { synthesized, testPlatform } from '../support/synth';

const everything = {
  id: 'bigint',
  paid: 'boolean',
  ratio: 'double',
  price: 'decimal(38,2)',
  day: 'date',
  seen: 'timestamp',
  tags: 'array<string>',
  counts: 'map<string,int>',
  buyer: 'struct<name:string,since:date>',
};
const orders = files('orders', { columns: everything });
const allOrders = view('all_orders', { columns: everything, sql: sql`SELECT * FROM ${orders}` });
// Declared when `paid` was text.
const paidOrders = view('paid_orders', {
  columns: { id: 'bigint', paid: 'string' },
  sql: sql`SELECT * FROM ${allOrders}`,
});
const since = savedQuery('since', {
  parameters: { day: 'date', ids: 'array<bigint>' },
  sql: ({ day, ids }) => sql`SELECT id FROM ${orders} WHERE day >= ${day} AND contains(${ids}, id)`,
});
const lists = {
  datasets: [orders, fishCatch, weather],
  views: [allOrders, paidOrders, fijiOpenSeasValue, mackerelsCatch],
  queries: [since, highestTemperature, ...Object.values(fijiQueries)],
};
const target = lakeOf(testPlatform(lists));
const { deployment } = target;
let moto, trino, athena;

const onTrino = (statement) => printed(runOnAthena(deployment, statement), 'csv');
const locally = (statement) => withLocalLake(target, (lake) => printed(lake.query(statement), 'csv'));

async function copyLakeToMoto() {
  const glue = new GlueClient({ endpoint: moto.url });
  const DatabaseName = deployment.names.database;
  await glue.send(new CreateDatabaseCommand({ DatabaseInput: { Name: DatabaseName } }));
  for (const table of synthesized(lists)('lake').ofType('aws_glue_catalog_table')) {
    await glue.send(new CreateTableCommand({ DatabaseName, TableInput: tableInput(table) }));
  }
  const bucket = new S3Store(deployment.names.bucket('lake'), { endpoint: moto.url });
  await bucket.client.send(new CreateBucketCommand({ Bucket: bucket.bucket }));
  const lake = target.store('lake');
  for await (const { key } of lake.list('tables/')) await bucket.put(key, (await lake.get(key)).body);
  return bucket;
}

let bucket;
beforeAll(async () => {
  jest.spyOn(console, 'log').mockImplementation();
  jest.spyOn(console, 'error').mockImplementation();
  await run(target, 'fish_catch');
  await store(target, {
    'orders/v1/old.parquet': "SELECT 1::INTEGER AS id, {'name': 'old'} AS buyer",
    'orders/v1/new.parquet': `SELECT 9007199254740993 AS id, true AS paid, 1e10 AS ratio, 0.10::DECIMAL(38,2) AS price,
      DATE '2020-01-02' AS day, TIMESTAMP '2020-01-02 03:04:05.6789' AS seen, ['a, b', NULL] AS tags,
      MAP {'z': 1, 'a': 2} AS counts, {'name': '=x', 'since': DATE '2019-01-01'} AS buyer`,
    'weather/v1/dt=2024-09-30/a.parquet': "FROM (VALUES ('Suva', 300.5e0), ('Oslo', 280e0)) t(city, temperature)",
    'weather/v1/dt=2024-10-01/a.parquet': "SELECT 'Suva' AS city, 310e0 AS temperature",
  });
  moto = await startMoto();
  [trino, bucket] = await Promise.all([startTrino(moto, deployment.names.database), copyLakeToMoto()]);
  athena = await startAthenaOn(trino);
});
afterAll(() => [athena, trino, moto].forEach((server) => server?.stop()));

// The unit tests hold the local lake to these answers. After adding a case, run this with RECORD_ANSWERS=1.
test("the recorded answers are Trino's", async () => {
  const answers = Object.fromEntries(cases.map(({ line }) => [line, null]));
  const waiting = [...cases];
  const work = async () => {
    for (let next; (next = waiting.shift());) answers[next.line] = await onTrino(next.sql).catch(() => null);
  };
  await Promise.all([work(), work(), work(), work()]);
  // A failure counts as Trino's answer only if it recurs, with nothing else running.
  for (const { line, sql } of cases) answers[line] ??= await onTrino(sql).catch(() => null);
  if (process.env.RECORD_ANSWERS) writeFileSync(ANSWERS_FILE, `${JSON.stringify(answers, null, 2)}\n`);
  expect(answers).toEqual(JSON.parse(readFileSync(ANSWERS_FILE, 'utf8')));
}, 600_000);

test('generated arithmetic gives equal digits', async () => {
  const digits = (most) => fc.stringMatching(new RegExp(`^[0-9]{1,${most}}$`));
  const signed = fc
    .tuple(fc.constantFrom('', '-'), digits(9), digits(4))
    .map(([sign, whole, part]) => `${sign}${whole}.${part}`);
  const operand = fc.oneof(
    signed,
    signed.map((number) => `${number}e0`),
    fc.integer().map(String),
    fc
      .tuple(signed, fc.constantFrom('18,2', '38,4', '12,0'))
      .map(([number, size]) => `CAST(${number} AS decimal(${size}))`),
  );
  const forms = [
    '#',
    'round(#)',
    'round(#, 2)',
    'floor(#)',
    'CAST(# AS bigint)',
    'CAST(# AS decimal(38,3))',
    'CAST(# AS varchar)',
    'CAST(# AS double)',
  ];
  const expression = fc
    .tuple(fc.constantFrom(...forms), operand, fc.constantFrom(...'+-*/%'), operand)
    .map(([form, ...parts]) => `try(${form.replace('#', parts.join(' '))})`);
  for (const batch of fc.sample(fc.array(expression, { minLength: 100, maxLength: 100 }), { seed: 1, numRuns: 3 })) {
    const statement = `SELECT ${batch.join(', ')}`;
    const labelled = (csv) => parse(csv)[1].map((cell, index) => `${batch[index]} = ${cell}`);
    expect(labelled(await locally(statement))).toEqual(labelled(await onTrino(statement)));
  }
});

test.each([
  'SELECT * FROM orders ORDER BY id',
  'SELECT * FROM awsdatacatalog.acme_test.all_orders ORDER BY id DESC',
  'SELECT buyer.name, counts, tags[1] FROM all_orders ORDER BY price',
  `SELECT DISTINCT regexp_extract("$path", 'tables/.*') FROM weather w WHERE dt BETWEEN '2024-09-30' AND '2024-10-01' ORDER BY 1`,
  "SELECT * FROM information_schema.tables WHERE table_schema = 'acme_test' ORDER BY table_name",
  "SELECT * FROM information_schema.columns WHERE table_schema = 'acme_test' AND table_name LIKE '%orders' ORDER BY 3, 5",
  'SELECT * FROM fiji_open_seas_value ORDER BY year',
  'SELECT year, where_caught, country, round(total_weight, 6) FROM mackerels_catch ORDER BY 1, 2, 3',
  ...Object.values(fijiQueries).map((query) => boundSql(query, [])),
  boundSql(since, ['day=2020-01-02', 'ids=1,9007199254740993']),
  boundSql(highestTemperature, ['cities=Suva,Oslo', 'month=2024-09']),
])('--env prints what the local lake does: %s', async (statement) => {
  const local = await locally(statement);
  expect(local).toMatch(/\n.+\n/);
  expect(await onTrino(statement)).toBe(local);
});

test('a view on a view does not go stale when a column becomes boolean', async () => {
  expect(await onTrino('SELECT * FROM paid_orders ORDER BY id')).toBe('id,paid\n1,\n9007199254740993,true\n');
});

test('a saved query runs as a prepared statement', async () => {
  const values = "ARRAY['Suva'], '2024-09', '2024-09'";
  const statement = `EXECUTE IMMEDIATE ${quoteText(savedQuerySql(highestTemperature))} USING ${values}`;
  expect((await runOnTrino(trino.url, statement, deployment.names.database)).rows).toEqual([['Suva', '300.5']]);
});

test('--file reads an object in S3', async () => {
  await bucket.put('in/a b.csv', 'city;price\nSuva;1,5\n');
  const query = (key) =>
    lakewright(
      ['query', 'SELECT s.price * 2 AS twice FROM s3object s', '--format', 'csv', '--file', bucket.location(key)],
      {
        env: moto.env,
        cwd: tempFolder(),
      },
    );
  expect(await query('in/a b.csv')).toMatchObject({ status: 0, stdout: 'twice\n3.0\n' });
  expect(await query('in/none.csv')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^s3:.*none.csv cannot be read: .*\n$/),
  });
});
