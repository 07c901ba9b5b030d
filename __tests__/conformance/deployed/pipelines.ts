import { FirehoseClient, PutRecordBatchCommand } from '@aws-sdk/client-firehose';
import { BatchCreatePartitionCommand, GlueClient } from '@aws-sdk/client-glue';
import { PutSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { existsSync, readdirSync } from 'node:fs';
import { findDeclared } from '../../../cli/core/project';
import { S3Store } from '../../../runtime/s3-store';
import config from '../../../lakewright.config';
import { deployment as deploymentOf } from '../../../model/platform/deployment';
import { Layout } from '../../../model/core/layout';
import { pipelineChecks } from '../../aws/checks';
import { athenaOn, startAthenaOn } from '../../engine/query/athena-on-trino';
import { lakewright } from '../../support/cli';
import { sharedData, tempFolder } from '../../support/files';
import { startTrino } from '../../support/servers';
import { answerSteps } from './answers';
import { readApplied } from './applied';
import { Cloud } from './cloud';
import { isGranted, needsOf } from './grants';
import { serve } from './proxy';

const deployment = deploymentOf(config, 'staging', new Layout());
const { names } = deployment;

const REAL_FILES = {
  weather: () => ['weather/world_cities_2024-09-26.json'],
  fish_catch: () => ['EEZ-242', 'HighSeas-71'].map((area) => `fisheries/SAU-${area}-v48-0.csv.gz`),
  green_trips: () => [
    'taxi/green_tripdata_2020-04.csv.gz',
    ...readdirSync(sharedData('taxi/layouts')).map((name) => `taxi/layouts/${name}`),
  ],
};

const inputsOf = (name: string) =>
  name in REAL_FILES && existsSync(sharedData())
    ? REAL_FILES[name]().map((path) => sharedData(path))
    : findDeclared(config.datasets, name).samples;

/** Made only on paths that the steps go out of their way to take. */
const RARE_CALLS = ['glue:BatchDeletePartition', 'states:DescribeExecution', 'secretsmanager:PutSecretValue'];

/** OpenWeather, on a day that no other input has. */
function openWeather({ url }, reply) {
  const query = new URL(url, 'http://127.0.0.1').searchParams;
  const observation = { name: query.get('q'), dt: Date.UTC(2024, 0, 15) / 1000, main: { temp: 280, humidity: 10 } };
  reply.writeHead(query.get('appid') === 'made-up-key' ? 200 : 401).end(JSON.stringify(observation));
}

/** Runs the shipped pipelines on staging, once `stacks` are applied to `motoOf()`. */
export function pipelineSteps(motoOf, stacks) {
  const lake = tempFolder();
  let moto, applied, cloud, trino, athena, outsideWorld;

  beforeAll(async () => {
    moto = motoOf();
    applied = await readApplied(moto, stacks);
    cloud = new Cloud(moto, applied, deployment);
    outsideWorld = await serve(openWeather);
    trino = await startTrino(moto, names.database);
    await cloud.start(outsideWorld.url, athenaOn(trino).calls);
    athena = await startAthenaOn(trino);
    // It names itself to every child process, and Terraform must go on asking moto.
    delete process.env.AWS_ENDPOINT_URL_ATHENA;
  });
  afterAll(() => Promise.all([athena, trino, outsideWorld, cloud].map((server) => server?.stop())));

  const invoke = (name: string) => cloud.functions.invoke(names.arn('lambda', `function:${name}`), {});

  const checks = pipelineChecks({
    environment: 'staging',
    inputsOf,
    eventually: (check) => cloud.settle().then(check),
    async lakewright(...args) {
      const env = { ...athena.env, AWS_ENDPOINT_URL: cloud.proxy.url };
      const { status, stdout, stderr } = await lakewright([...args, '--lake', lake], { env });
      if (status !== 0) throw new Error(`lakewright ${args.join(' ')} failed: ${stderr}`);
      return stdout;
    },
  });

  test('the setup function prepares the warehouse', async () => {
    expect((await invoke(names.shared('warehouse-setup'))).changed).not.toEqual([]);
  });

  test("the table writer's setup gives the tables' views something to read", async () => {
    const arn = names.arn('lambda', `function:${names.shared('tables-writer')}`);
    await cloud.functions.invoke(arn, { setup: true });
    expect((await trino.query('SELECT * FROM orders')).rows).toEqual([]);
  });

  test.each(Object.keys(checks).filter((name) => name !== 'warehouse'))(
    'the %s pipeline gives the answers of the local lake',
    (name) => checks[name](),
  );

  test('the warehouse does too, after a run that was stopped and an earlier version of its export', async () => {
    const store = new S3Store(names.bucket('lake'), { endpoint: moto.url });
    const holder = names.arn('states', `execution:${names.shared('warehouse-elt')}:stopped`);
    await store.put('state/lakewright-warehouse/lease.json', JSON.stringify({ format: 1, term: 1, holder }));
    const StorageDescriptor = { Location: store.location('tables/trip_facts/v0/pickup_date=2000-01-01/') };
    await new GlueClient({ endpoint: moto.url }).send(
      new BatchCreatePartitionCommand({
        DatabaseName: names.database,
        TableName: 'trip_facts',
        PartitionInputList: [{ Values: ['2000-01-01'], StorageDescriptor }],
      }),
    );
    await checks.warehouse();
  });

  test("the poller's observations reach the table once its secret is set", async () => {
    const poller = names.of({ name: 'weather' }, 'poller');
    await expect(invoke(poller)).rejects.toThrow('The secret has no value.');
    await new SecretsManagerClient({ endpoint: moto.url }).send(
      new PutSecretValueCommand({ SecretId: poller, SecretString: 'made-up-key' }),
    );
    expect(await invoke(poller)).toEqual({ sent: 7 });
    await cloud.settle();
    const { rows } = await trino.query("SELECT count(DISTINCT city) AS cities FROM weather WHERE dt = '2024-01-15'");
    expect(rows).toEqual([{ cities: 7 }]);
  });

  test('a validator puts back on its stream the rows of a record that spans partitions', async () => {
    const observations = [16, 17].map((day) => ({ name: 'Suva', dt: Date.UTC(2024, 0, day) / 1000, main: {} }));
    const Records = [{ Data: Buffer.from(JSON.stringify(observations)) }];
    await new FirehoseClient({ endpoint: cloud.proxy.url }).send(
      new PutRecordBatchCommand({ DeliveryStreamName: names.of({ name: 'weather' }), Records }),
    );
    await cloud.settle();
    const { rows } = await trino.query("SELECT dt FROM weather WHERE dt IN ('2024-01-16', '2024-01-17') ORDER BY dt");
    expect(rows).toEqual([{ dt: '2024-01-16' }, { dt: '2024-01-17' }]);
  });

  test.each(config.datasets.filter(({ kind }) => kind === 'stream').map(({ name }) => name))(
    'a rebuild of %s in AWS finds every landed row in the kept sources',
    async (name) => {
      const env = { ...athena.env, AWS_ENDPOINT_URL: cloud.proxy.url };
      const { stdout, stderr } = await lakewright(['rebuild', name, '--env', 'staging', '--lake', lake], { env });
      expect([stdout, stderr]).toEqual([`${name}: 0 partitions rewritten\n`, expect.any(String)]);
    },
  );

  answerSteps(() => ({ trino, applied }));

  test('a customer of the shop is erased in AWS, and SPICE is refreshed', async () => {
    const hers = async () => (await trino.query("SELECT user_id FROM sessions WHERE user_id = 'u2'")).rows.length;
    expect(await hers()).toBeGreaterThan(0);
    const env = { AWS_ENDPOINT_URL: cloud.proxy.url };
    const { status, stderr } = await lakewright(['erase', 'customer', 'u2', '--env', 'staging', '--yes'], { env });
    expect([status, await hers(), stderr]).toEqual([0, 0, expect.stringMatching(/^Started/)]);
    const imported = ['daily_revenue', 'daily_users'].map((name) => expect.stringContaining(name));
    expect([...cloud.ingestions.values()]).toEqual(imported);
  });

  test("the shop's events are expired in AWS", async () => {
    const env = { AWS_ENDPOINT_URL: cloud.proxy.url };
    const { status, stdout } = await lakewright(['expire', 'events', '--env', 'staging'], { env });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^events: /)]);
  });

  test("every function has run, and each of its calls is granted to its role for that call's resource", () => {
    const actions = new Set();
    const refused = applied.all('aws_lambda_function').flatMap(({ function_name: name, role }) => {
      const calls = cloud.proxy.calls.filter(({ caller }) => caller === name);
      if (calls.length === 0) return `${name} made no call`;
      const statements = applied.statementsOfRole(role);
      const needs = calls.flatMap((call) => needsOf(call, applied, names));
      for (const { action } of needs) actions.add(action);
      return needs.filter((need) => !isGranted(statements, need)).map((need) => `${name}: ${JSON.stringify(need)}`);
    });
    expect([...new Set(refused)]).toEqual([]);
    expect([...actions]).toEqual(expect.arrayContaining(RARE_CALLS));
  });

  test('no function may change an object that another has written', () => {
    // Changing what others have written is an erasure's work.
    const functions = applied.all('aws_lambda_function').filter((each) => !/[-_]eras/.test(each.function_name));
    // An expiry deletes what its dataset's other functions have written, and shares their lease.
    const expires = (one, other) => one === other.replace(/-\w+$/, '-expiry');
    const shared = functions.flatMap(({ function_name: name, role }) => {
      const statements = applied.statementsOfRole(role);
      return (
        cloud.proxy.calls
          .filter(({ caller }) => caller !== name && functions.some((each) => each.function_name === caller))
          // A stream's repair function adds to the sources and the index that its validator keeps.
          .filter(({ caller }) => caller !== name.replace(/-repair$/, '-validator'))
          .filter(({ caller }) => !expires(name, caller) && !expires(caller, name))
          .flatMap((call) => needsOf(call, applied, names))
          .filter((need) => /^s3:(Put|Delete)/.test(need.action) && isGranted(statements, need))
          .map(({ action, resource }) => `${name} may ${action} ${resource}`)
      );
    });
    expect(shared).toEqual([]);
  });
}
