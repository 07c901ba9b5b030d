import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import {
  BatchCreatePartitionCommand,
  CreateDatabaseCommand,
  CreateTableCommand,
  GetPartitionsCommand,
  GlueClient,
  UpdateTableCommand,
} from '@aws-sdk/client-glue';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { CreateSecretCommand, GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { CreateStateMachineCommand, SFNClient } from '@aws-sdk/client-sfn';
import { keyedTable, spectrumView, stream } from 'lakewright';
import { DAY_MS } from '../../model/core/time';
import { EXPIRED, REST } from '../../model/tables/names';
import { stateKey } from '../../model/tables/state';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { execute } from '../support/cli';
import { tempFolder } from '../support/files';
import { startMoto } from '../support/servers';
import { fakeCrawlers, runStateMachine } from '../support/state-machine';
import { csv, sales, TestLake } from '../engine/warehouse/lake';
import { DataApiService, Redshift } from '../engine/warehouse/redshift';
import { warehouseStack } from '../stacks/warehouse-stack';

const INVOKE = `require('./index.js')
  .handler(JSON.parse(process.argv[1]), { getRemainingTimeInMillis: () => 900000 })
  .then((reply) => console.log(JSON.stringify(reply)))`;

let moto, redshift, api, server;

beforeAll(async () => {
  [moto, redshift] = await Promise.all([startMoto(), Redshift.start()]);
  api = new DataApiService(redshift);
  server = createServer(async (request, response) => {
    const call = api.calls[request.headers['x-amz-target'].split('.')[1]];
    response.end(JSON.stringify(await call(await json(request))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
});

afterAll(async () => {
  moto.stop();
  server.close();
  await redshift.stop();
});

function functionOf(stack, name: string) {
  const env = {
    ...moto.env,
    AWS_ENDPOINT_URL_REDSHIFT_DATA: `http://127.0.0.1:${server.address().port}`,
    LAKEWRIGHT_ADMIN_SECRET: 'admin',
  };
  const cwd = tempFolder(stack.archive(name));
  return async (event = {}) => {
    const { stdout, stderr, status } = await execute(process.execPath, ['-e', INVOKE, JSON.stringify(event)], {
      cwd,
      env,
    });
    if (status !== 0) throw new Error(stderr.slice(-1000));
    return JSON.parse(stdout);
  };
}

test('the zipped functions set up the warehouse once, and export a file that was in the lake before it', async () => {
  const lake = new TestLake(sales());
  const stack = warehouseStack(lake.lists);
  const { bucket, readerSecret } = stack.settingsOf('setup');
  const [setup, planner] = ['setup', 'elt-planner'].map((name) => functionOf(stack, name));

  const store = (redshift.bucket = new S3Store(bucket, { endpoint: moto.url }));
  const secrets = new SecretsManagerClient({ endpoint: moto.url });
  await store.client.send(new CreateBucketCommand({ Bucket: bucket }));
  await secrets.send(new CreateSecretCommand({ Name: readerSecret }));
  await lake.land({ 'a.csv': csv('1,2020-01-01,x,9.30') });
  const local = lake.target.store('lake');
  for (const { key } of await listAll(local, '')) await store.storeFile(key, local.location(key));

  expect((await setup()).changed).toContain("access the reader's password");
  // As five wrong passwords would.
  await redshift.run(['ALTER USER lakewright_reader NOLOGIN']);
  expect(await setup()).toEqual({ changed: [] });
  const { password } = JSON.parse(
    (await secrets.send(new GetSecretValueCommand({ SecretId: readerSecret }))).SecretString,
  );
  expect(redshift.log.join()).not.toContain(password);
  const stored = `SELECT rolcanlogin AND rolpassword = 'md5' || md5('${password}' || rolname) FROM pg_authid WHERE rolname = 'lakewright_reader'`;
  expect(await redshift.rows(stored)).toEqual(['t']);

  const glue = new GlueClient({ endpoint: moto.url });
  const table = { DatabaseName: 'acme_test', TableName: 'facts' };
  await store.put('tables/facts/v1/day=2020-01-01/part-00000.parquet', 'rows');
  const PartitionInputList = ['v0', 'v1'].map((version) => ({
    Values: [version],
    StorageDescriptor: { Location: store.location(`tables/facts/${version}/day=2020-01-01/`) },
  }));
  await glue.send(new CreateDatabaseCommand({ DatabaseInput: { Name: table.DatabaseName } }));
  await glue.send(
    new CreateTableCommand({
      ...table,
      TableInput: { Name: 'facts', PartitionKeys: [{ Name: 'day', Type: 'string' }] },
    }),
  );
  await glue.send(new BatchCreatePartitionCommand({ ...table, PartitionInputList }));

  // The lease of an execution that Step Functions has long forgotten.
  const holder = 'arn:aws:states:us-east-1:123456789012:execution:acme-test_warehouse-elt:gone';
  await new SFNClient({ endpoint: moto.url }).send(
    new CreateStateMachineCommand({
      name: 'acme-test_warehouse-elt',
      definition: '{}',
      roleArn: 'arn:aws:iam::123456789012:role/x',
    }),
  );
  await store.put('state/lakewright-warehouse/lease.json', JSON.stringify({ format: 1, term: 1, holder }));
  const outcome = await runStateMachine(
    stack.definition(),
    {},
    {
      Plan: planner,
      Submit: api.calls.BatchExecuteStatement,
      Describe: api.calls.DescribeStatement,
      Announce: () => ({}),
      ...fakeCrawlers().tasks,
    },
  );
  expect(outcome.cause).toBeUndefined();
  expect(await redshift.rows('SELECT amount FROM warehouse.sales', 'lakewright_reader')).toEqual(['9.30']);
  expect((await listAll(store, 'tables/facts/')).map(({ key }) => key)).toEqual([
    'tables/facts/v1/day=2020-01-01/part-00000.parquet',
  ]);
  expect((await glue.send(new GetPartitionsCommand(table))).Partitions.map(({ Values }) => Values)).toEqual([['v1']]);
  expect(await listAll(store, 'staging/lakewright-warehouse/')).toEqual([]);
});

test("on Serverless the zipped setup gives the loader the password in the loader's secret", async () => {
  await redshift.reset();
  const stack = warehouseStack(sales(), { warehouse: { serverless: {} } });
  const secrets = new SecretsManagerClient({ endpoint: moto.url });
  const SecretId = stack.settingsOf('setup').loader.SecretArn;
  await secrets.send(new CreateSecretCommand({ Name: SecretId }));
  expect((await functionOf(stack, 'setup')()).changed).toContain("access the loader's password");
  const { username, password } = JSON.parse((await secrets.send(new GetSecretValueCommand({ SecretId }))).SecretString);
  const users = `SELECT rolname FROM pg_authid WHERE rolpassword = 'md5' || md5('${password}' || rolname)`;
  expect([username, await redshift.rows(users)]).toEqual(['lakewright_loader', ['lakewright_loader']]);
});

describe('Spectrum views', () => {
  const since = new Date(Date.now() - 150 * DAY_MS).toISOString().slice(0, 10);
  const id = { type: 'int', required: true };
  function declared(columns = {}) {
    const changes = stream('changes', { columns: { id, tags: 'array<int>', ...columns }, partition: { since } });
    const orders = keyedTable('orders', { from: changes, key: ['id'], orderBy: ['id'] });
    const warehouse = [changes, orders].map((from) => spectrumView(from.name, { from }));
    return { datasets: [changes], tables: [orders], warehouse };
  }
  const table = { DatabaseName: 'acme_test', TableName: 'changes__spectrum' };
  const read = (query: string) => redshift.rows(query, 'lakewright_reader');
  let glue, setup;

  /** Does what Terraform would, and gives what the setup changed. */
  async function apply(lists, Command = UpdateTableCommand) {
    const stack = warehouseStack(lists);
    for (const { name, storage_descriptor: stored } of stack.ofType('aws_glue_catalog_table')) {
      const Columns = stored.columns.map((column) => ({ Name: column.name, Type: column.type }));
      const StorageDescriptor = { Location: stored.location, Columns };
      await glue.send(new Command({ ...table, TableInput: { Name: name, StorageDescriptor } }));
    }
    setup = functionOf(stack, 'setup');
    return (await setup()).changed;
  }

  /** As the table writer leaves a finished build. A plain table stands in for Iceberg's. */
  async function build(buildId: string, rows: string) {
    const name = `lake.orders__${buildId}`;
    await redshift.run([`CREATE TABLE ${name} (id, lakewright_deleted, lakewright_period) AS VALUES ${rows}`]);
    const columns = [
      { name: 'id', type: { kind: 'int' } },
      { name: 'lakewright_deleted', type: { kind: 'boolean' } },
    ];
    await redshift.bucket.put(stateKey('orders'), JSON.stringify({ version: 1, live: { id: buildId, columns } }));
  }

  test('show a stream without its repeats, in partitions that are registered before their rows land', async () => {
    await redshift.reset();
    glue = new GlueClient({ endpoint: moto.url });
    await redshift.run([
      'CREATE SCHEMA lake',
      `CREATE TABLE lake.changes__spectrum (id, note, record_id, dt) AS
        VALUES (1, 'x', 'a', '${since}'), (1, 'x', 'a', '${since}'), (1, 'y', 'b', '${since}')`,
    ]);
    await apply(declared(), CreateTableCommand);
    expect(await read('SELECT id, record_id FROM warehouse.changes ORDER BY 2')).toEqual(['1,a', '1,b']);
    expect(await read('SELECT * FROM warehouse.orders')).toEqual([]);
    await expect(redshift.rows('SELECT * FROM warehouse.changes', 'lakewright_loader')).rejects.toThrow('denied');

    const { Partitions } = await glue.send(new GetPartitionsCommand(table));
    expect(Partitions).toHaveLength(150 + 1 + 7);
    expect(Partitions[0].StorageDescriptor.Location).toBe(redshift.bucket.location(`tables/changes/v1/dt=${since}/`));
  });

  test("follow each new build, without a keyed table's deletes or expired changes, and send no statement in between", async () => {
    await redshift.run(['CREATE USER lakewright_guest', 'GRANT USAGE ON SCHEMA warehouse TO lakewright_guest']);
    await redshift.run(['GRANT SELECT ON warehouse.orders TO lakewright_guest']);
    for (const [buildId, kept] of [
      ['aa', '1'],
      ['bb', '3'],
    ]) {
      await build(buildId, `(${kept}, false, '${REST}'), (2, true, '${REST}'), (2, false, '${EXPIRED}')`);
      expect(await setup({ viewsOnly: true })).toEqual({ changed: ['view orders'] });
      expect(await redshift.rows('SELECT * FROM warehouse.orders', 'lakewright_guest')).toEqual([kept]);
    }
    redshift.log.length = 0;
    expect([await setup({ viewsOnly: true }), redshift.log]).toEqual([{ changed: [] }, []]);
  });

  test('gain a new column, in old partitions too, and go when they are no longer declared', async () => {
    expect(await apply(declared({ note: 'string' }))).toEqual(['view changes', 'view orders']);
    expect(await read('SELECT note FROM warehouse.changes ORDER BY 1')).toEqual(['x', 'y']);
    expect(await read('SELECT id, note FROM warehouse.orders')).toEqual(['3,']);
    const { Partitions } = await glue.send(new GetPartitionsCommand(table));
    const lacking = Partitions.filter((each) => !each.StorageDescriptor.Columns.some(({ Name }) => Name === 'note'));
    expect([Partitions.length, lacking]).toEqual([158, []]);

    await apply({});
    expect(await redshift.rows("SELECT viewname FROM pg_views WHERE schemaname = 'warehouse'")).toEqual([]);
  });
});
