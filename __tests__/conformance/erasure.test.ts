import { inflateRawSync } from 'node:zlib';
import { CreateDatabaseCommand, CreateTableCommand, GlueClient } from '@aws-sdk/client-glue';
import { CreateBucketCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { SFNClient } from '@aws-sdk/client-sfn';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { FirehoseClient, PutRecordBatchCommand } from '@aws-sdk/client-firehose';
import { stream } from 'lakewright';
import { eraseDeployed } from '../../engine/privacy/deployed-erasure';
import { fileStates } from '../../engine/repair/file-states';
import { rebuildStream } from '../../engine/repair/rebuild-stream';
import { refresh } from '../../engine/tables/refresh';
import { runDeployedElt } from '../../engine/warehouse/deployed-elt';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { events, HER, INPUTS, invoices, lists, NEEDLES, orderChanges, rowsOf } from '../engine/privacy/shop';
import { holding, lakeOf } from '../engine/privacy/support';
import { filledLake } from '../engine/privacy/whole-lake';
import { athenaOn } from '../engine/query/athena-on-trino';
import { tableInput } from '../support/glue';
import { statementsOf } from '../support/iam';
import { startMoto, startTrino } from '../support/servers';
import { definitionFaults, taskError } from '../support/state-machine';
import { synthesized } from '../support/synth';
import { asApplied } from './deployed/as-applied';
import { Cloud } from './deployed/cloud';
import { isGranted, needsOf } from './deployed/grants';

jest.setTimeout(900_000);

describe('the synthesized functions and state machines, on versioned buckets', () => {
  // These tests are the steps of one erasure, in order.
  const stackOf = synthesized(lists, { warehouse: {} });
  const local = lakeOf(lists, { environment: { warehouse: {} } }).target;
  const { names } = local.deployment;
  const applied = asApplied([stackOf('lake'), stackOf('warehouse')], names);
  const target = { ...local, local: false, store: (purpose) => new S3Store(names.bucket(purpose)) };
  const invoke = (name, event) => cloud.functions.invoke(names.arn('lambda', `function:${names.shared(name)}`), event);
  const query = async (sql) => (await trino.query(sql)).rows;
  const erase = (more = {}) =>
    eraseDeployed(target, { id: crypto.randomUUID(), subject: 'customer', ids: [HER], ...more });
  let moto, trino, cloud, others, commandCalls;

  async function send({ name }, lines: string) {
    const Records = lines.match(/.+/g).map((line) => ({ Data: Buffer.from(line) }));
    await new FirehoseClient({}).send(new PutRecordBatchCommand({ DeliveryStreamName: names.of({ name }), Records }));
    await cloud.settle();
  }

  /** Iceberg's manifests are Avro, whose blocks are raw deflate after the file's marker and two numbers. */
  function inflated(avro: Buffer) {
    const marker = avro.subarray(-16);
    const blocks = [];
    for (let at = avro.indexOf(marker) + 16, end; (end = avro.indexOf(marker, at)) > 0; at = end + 16) {
      for (let numbers = 0; numbers < 2; at++) if (avro[at] < 0x80) numbers++;
      blocks.push(inflateRawSync(avro.subarray(at, end)));
    }
    return Buffer.concat(blocks);
  }

  async function everyVersion() {
    const objects = [];
    for (const purpose of ['lake', 'landing', 'results']) {
      const store = new S3Store(names.bucket(purpose), { endpoint: moto.url });
      for await (const { key, version, isCurrent } of store.versions('')) {
        const { body } = await store.get(key, version);
        objects.push([
          `${purpose}/${key}${isCurrent ? '' : ' (noncurrent)'}`,
          key.endsWith('.avro') ? inflated(body) : body,
        ]);
      }
    }
    return objects;
  }

  const holders = async () => holding(await everyVersion(), NEEDLES);
  const inWarehouse = () =>
    cloud.redshift.rows(
      'SELECT user_id FROM warehouse.invoices UNION ALL SELECT user_id FROM lakewright.rows_invoices ORDER BY 1',
    );

  beforeAll(async () => {
    jest.spyOn(console, 'error').mockImplementation();
    moto = await startMoto();
    trino = await startTrino(moto, names.database);
    cloud = new Cloud(moto, applied, local.deployment);
    await cloud.start(moto.url, athenaOn(trino).calls);
    process.env.AWS_ENDPOINT_URL = cloud.proxy.url;
    for (const { client, bucket: Bucket } of ['lake', 'landing', 'results'].map(target.store)) {
      await client.send(new CreateBucketCommand({ Bucket }));
      await client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
    }
    for (const { name: Name } of applied.all('aws_secretsmanager_secret'))
      await new SecretsManagerClient({}).send(new CreateSecretCommand({ Name }));
    const [glue, DatabaseName] = [new GlueClient({}), names.database];
    await glue.send(new CreateDatabaseCommand({ DatabaseInput: { Name: DatabaseName } }));
    await invoke('warehouse-setup', {});
    await invoke('tables-writer', { setup: true });
    for (const table of ['lake', 'warehouse'].flatMap((each) => stackOf(each).ofType('aws_glue_catalog_table')))
      await glue.send(new CreateTableCommand({ DatabaseName, TableInput: tableInput(table) }));

    const [lake, landing] = [target.store('lake'), target.store('landing')];
    for (const stream of lists.datasets.slice(0, 2)) await send(stream, INPUTS[stream.name]);
    for (const text of [`${INPUTS.invoices}5,${HER},,1\n`, INPUTS.invoices]) {
      await landing.put('invoices/a.csv', text);
      await cloud.settle();
      await runDeployedElt(local.deployment, new SFNClient({}));
    }
    await refresh(target);
    // An earlier version of a table, and a failure of Firehose's.
    for (const { key } of await listAll(lake, 'tables/events/v1/')) await lake.copy(key, key.replace('/v1/', '/v0/'));
    const rawData = btoa(INPUTS.events.split('\n')[1]);
    await lake.put('errors/events/processing-failed/a', JSON.stringify({ rawData, arrivalTimestamp: Date.now() }));
    others = await rowsOf(query, true);
  });
  afterAll(() => Promise.all([cloud, trino, moto].map((server) => server?.stop())));

  test('before it, she is in every kind of place', async () => {
    expect(
      definitionFaults(JSON.parse(applied.find('aws_sfn_state_machine', { name: names.shared('erasure') }).definition)),
    ).toBe('');
    const places = [
      'lake/tables/events/v0',
      'lake/tables/billed',
      'lake/sources',
      'lake/rejected',
      'lake/errors',
      'lake/staging',
      '.avro',
      'a.csv (noncurrent)',
    ];
    const found = await holders();
    expect(places.filter((place) => !found.some((name) => name.includes(place)))).toEqual([]);
    expect([others.map(({ length }) => length).includes(0), await inWarehouse()]).toEqual([
      false,
      [HER, HER, `${HER}e`, `${HER}e`],
    ]);
  });

  test('a dry run counts her by place', async () => {
    const before = cloud.proxy.calls.length;
    expect((await erase({ dryRun: true })).found).toMatchObject({
      events: {
        counts: { table: 5, 'earlier table versions': 5, sources: 7, 'rejected rows': 2, "Firehose's errors": 1 },
      },
      invoices: { counts: { table: 1, uploads: 2, 'rejected rows': 1, 'noncurrent versions': expect.any(Number) } },
    });
    commandCalls = cloud.proxy.calls.slice(before).filter(({ caller }) => caller === process.env.AWS_ACCESS_KEY_ID);
  });

  test('a column of ids that is not deployed yet stops it', async () => {
    const notes = stream('notes', { columns: { who: { type: 'string', identifies: 'customer' } } });
    const { deployment } = lakeOf({ datasets: [events, notes] }).target;
    const request = { id: 'early', subject: 'customer', ids: [HER] };
    await expect(eraseDeployed({ ...target, deployment }, request)).rejects.toThrow('that notes.who identifies');
  });

  test('she is erased, although every step is killed once and two executions are given up', async () => {
    const sent = [];
    const killed = new Set();
    const stepOf = (arn, { step, task, request, run, memory, report }) =>
      [
        arn,
        step,
        task,
        (request ?? run?.request)?.pass,
        run?.position?.stage,
        memory && Object.keys(memory.steps).length,
        report?.status,
      ].join();
    for (const fatal of [/invoices-erase,work,uploads.*remove/, /events-erase,work,publish.*remove/, undefined]) {
      cloud.through = async (arn, event, call) => {
        sent.push(JSON.stringify(event));
        const [step, reply] = [stepOf(arn, event), await call()];
        if (fatal?.test(step)) throw taskError('Sandbox.Timedout');
        if (/[-_]eras/.test(arn) && killed.size < killed.add(step).size) throw taskError('Lambda.Unknown');
        return reply;
      };
      const ending = await erase().catch((error) => error.message);
      expect(ending).toEqual(
        fatal ? expect.stringContaining('Run the command again') : expect.objectContaining({ status: 'erased' }),
      );
      await cloud.settle().catch(() => {});
    }
    expect([await holders(), await inWarehouse()]).toEqual([[], [`${HER}e`, `${HER}e`]]);
    expect(await rowsOf(query, false)).toEqual(others);
    expect((await fileStates(target, invoices)).map(({ state }) => state)).toEqual(['loaded']);

    const said = [
      ...sent,
      ...cloud.redshift.log,
      ...cloud.proxy.calls.map(({ input }) => input?.QueryString ?? input?.input ?? ''),
    ];
    expect(said.filter((text) => text.includes(HER))).toEqual([]);
    expect(await listAll(target.store('lake'), 'staging/lakewright-erasure/')).toEqual([]);
  });

  test('a record that comes late, an old file and a rebuild do not bring her back', async () => {
    cloud.through = (_arn, _event, call) => call();
    // A function that was warm has read the list again by now.
    cloud.functions.stop();
    await send(events, INPUTS.events.split('\n')[1]);
    await target.store('landing').put('invoices/a.csv', INPUTS.invoices);
    await cloud.settle();
    expect(await rebuildStream(target, events)).toMatchObject({ rewritten: 0 });
    expect(await rowsOf(query, false)).toEqual(others);
    expect((await holders()).filter((name) => !name.includes('invoices'))).toEqual([]);
  });

  test('an order that becomes hers later leaves the keyed table', async () => {
    const [{ id }] = await query('SELECT min(id) AS id FROM orders');
    const source = { connector: 'postgresql', lsn: 9_000_000, ts_us: 1772553420000000 };
    await send(orderChanges, JSON.stringify({ op: 'u', after: { id, user_id: HER }, source }));
    await refresh(target, { jobs: ['orders'] });
    expect(await query(`SELECT id FROM orders WHERE id = ${id}`)).toEqual([]);
  });

  test("each call of a function is granted to its role, and each of the command's to the erasers' policy", () => {
    const refused = applied.all('aws_lambda_function').flatMap(({ function_name: name, role }) => {
      const needs = cloud.proxy.calls
        .filter(({ caller }) => caller === name)
        .flatMap((call) => needsOf(call, applied, names));
      return needs
        .filter((need) => !isGranted(applied.statementsOfRole(role), need))
        .map((need) => `${name}: ${JSON.stringify(need)}`);
    });
    const { policy } = applied.find('aws_iam_policy', { name: names.shared('erasers') });
    // It reads only keys that a listing has shown, so it needs no listing without a prefix.
    const ofCommand = commandCalls
      .flatMap((call) => needsOf(call, applied, names))
      .filter(({ action, context }) => action !== 's3:ListBucket' || context);
    expect([...new Set(refused), ...ofCommand.filter((need) => !isGranted(statementsOf(policy), need))]).toEqual([]);
    expect(ofCommand.map(({ action }) => action)).toEqual(
      expect.arrayContaining(['s3:PutObject', 'states:StartExecution']),
    );
  });
});

test('on the local lake, with every version kept, a kill at any write leaves nothing that a second run misses', async () => {
  const { survivesKillAt } = await filledLake(true);
  const stride = Number(process.env.LAKEWRIGHT_KILL_STRIDE ?? 41);
  let fatal = 1;
  while (await survivesKillAt(fatal)) fatal += stride;
  expect(fatal).toBeGreaterThan(100);
});
