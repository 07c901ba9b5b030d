import { randomUUID } from 'node:crypto';
import { CreateBucketCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { derivedTable, files, sql, stream } from 'lakewright';
import { landAgain } from '../../engine/landing/run-files';
import { datasetLease } from '../../engine/repair/dataset-lease';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { expiringLake } from '../engine/expiry/lake';
import { asRecords, deliver } from '../engine/repair/lake';
import { lakewright } from '../support/cli';
import { tempFolder } from '../support/files';
import { roleStatements } from '../support/iam';
import { startMoto } from '../support/servers';
import { definitionFaults, runStateMachine, taskError } from '../support/state-machine';
import { synthesized, testEnvironment } from '../support/synth';
import { Functions, functionsOf } from './deployed/functions';
import { isGranted, needsOf } from './deployed/grants';
import { startProxy } from './deployed/proxy';

// The synthesized schedules' inputs, state machine and functions, against versioned buckets on moto.

const options = { columns: { who: 'string', at: 'date' }, partition: { by: 'at' }, expireAfter: '1 year' };
const [events, sales] = [stream('events', options), files('sales', options)];
const daily = derivedTable('daily', {
  columns: { at: 'date', n: 'int' },
  sql: sql`SELECT at, count(*) AS n FROM ${events} GROUP BY 1`,
  incremental: { by: 'at' },
  onExpiry: 'keep',
});
const lists = { datasets: [events, sales], tables: [daily] };
const stack = synthesized(lists)('lake');
const applied = functionsOf(stack);
const definition = JSON.parse(stack.resources['aws_sfn_state_machine.lake-repair-workflow'].definition);
const local = expiringLake(lists);
const { names } = local.target.deployment;
const [old, recent] = ['2021-05-05', new Date().toISOString().slice(0, 10)];

let moto, proxy, functions, buckets;
const [executions, announced] = [new Map(), []];

function execute(input) {
  const Id = names.arn('states', `execution:acme-test_repair:${randomUUID()}`);
  executions.set(Id, { status: 'RUNNING' });
  const services = {
    'lambda:invoke': async ({ FunctionName, Payload }) => ({
      Payload: await functions
        .invoke(FunctionName, Payload)
        .catch(({ name, message }) => Promise.reject(taskError(name, message))),
    }),
    'events:putEvents': async ({ Entries }) => (announced.push(...Entries), {}),
  };
  const ended = runStateMachine(definition, input, services, { Execution: { Id } }).then((outcome) => {
    const { output, error, cause } = outcome;
    executions.set(Id, { status: error ? 'FAILED' : 'SUCCEEDED', output: JSON.stringify(output), cause });
    return outcome;
  });
  return { executionArn: Id, ended };
}

const nightly = (pipeline) =>
  execute(JSON.parse(stack.resources[`aws_scheduler_schedule.${pipeline}-expiry-daily`].target.input)).ended;
const partitions = async (name) =>
  (await listAll(buckets.lake, `tables/${name}/`)).map(({ key }) => /dt=(\d{4})/.exec(key)[1]);

beforeAll(async () => {
  moto = await startMoto();
  buckets = Object.fromEntries(
    ['lake', 'landing'].map((purpose) => [purpose, new S3Store(names.bucket(purpose), { endpoint: moto.url })]),
  );
  for (const { client, bucket: Bucket } of Object.values(buckets)) {
    await client.send(new CreateBucketCommand({ Bucket }));
    await client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
  }
  const standIns = {
    'states:StartExecution': ({ input }) => ({ executionArn: execute(JSON.parse(input)).executionArn }),
    'states:DescribeExecution': ({ executionArn }) => executions.get(executionArn),
  };
  proxy = await startProxy(moto, standIns, () => {});
  functions = new Functions(applied, { aws: proxy.url, outsideWorld: proxy.url });

  await deliver(
    local.target,
    events,
    asRecords([
      { who: 'gone', at: old },
      { who: 'live', at: recent },
    ]),
  );
  await local.putOn(old, 'landing', 'sales/old.csv', `who,at\ngone,${old}\n`);
  await local.putOn(old, 'landing', 'sales/mixed.csv', `who,at\ngone,${old}\nlive,${recent}\n`);
  await landAgain(local.target, sales, ['old.csv', 'mixed.csv']);
  await copy(local.target.store('landing'), buckets.landing, '');
  await copy(local.target.store('lake'), buckets.lake, '');
  // S3 has dated the uploads anew.
  for (const { key } of await listAll(buckets.lake, 'state/sales/files/')) {
    const manifest = JSON.parse((await buckets.lake.get(key)).body);
    manifest.landed.upload.uploadedAt = (await buckets.landing.head(`sales/${manifest.file}`)).modified.toISOString();
    await buckets.lake.put(key, JSON.stringify(manifest));
  }
});
afterAll(() => [functions, proxy, moto].forEach((each) => each?.stop()));

async function copy(from, to, prefix) {
  for (const { key } of await listAll(from, prefix)) await to.put(key, (await from.get(key)).body);
}

test("a stream's old partitions are deleted once a table has their history, and then take no late row", async () => {
  expect(definitionFaults(definition)).toBe('');
  expect((await nightly('stream-events')).output.report.horizons).toEqual({ waitsFor: ['daily'] });
  expect(await partitions('events')).toHaveLength(2);

  // The table writer's own test has it on Trino.
  await copy(buckets.lake, local.target.store('lake'), 'state/events/expiry.json');
  await local.refresh();
  await copy(local.target.store('lake'), buckets.lake, 'state/lakewright-tables/jobs/');
  expect((await nightly('stream-events')).output.report.counts).toMatchObject({ partitions: 1, sources: 1 });
  expect(await partitions('events')).toEqual([recent.slice(0, 4)]);
  const versions = [];
  for await (const version of buckets.lake.versions(`tables/events/v1/dt=${old}/`)) versions.push(version);
  expect(versions).not.toEqual([]);

  const data = btoa(JSON.stringify({ who: 'late', at: old }));
  const validator = names.arn('lambda', 'function:acme-test-events-validator');
  const reply = await functions.invoke(validator, {
    records: [{ recordId: '1', approximateArrivalTimestamp: Date.now(), data }],
  });
  expect(reply.records).toMatchObject([{ result: 'Dropped' }]);
});

test('a scheduled run fails, which raises the alarm, while the dataset is in use', async () => {
  const holder = names.arn('states', 'execution:acme-test_repair:rebuild');
  executions.set(holder, { status: 'RUNNING' });
  await datasetLease(buckets.lake, 'state/sales/').acquire(holder, undefined, 'rebuild');
  expect(await nightly('files-sales')).toMatchObject({
    error: 'RepairFailed',
    cause: expect.stringContaining('in use by a rebuild'),
  });
  executions.set(holder, { status: 'ABORTED' });
});

test("the command counts a file set's expired rows, and has AWS delete them and tell the warehouse", async () => {
  const config = `import { files, platform } from 'lakewright';
    export default platform({ name: 'acme', environments: ${JSON.stringify({ test: testEnvironment })}, datasets: [files('sales', ${JSON.stringify(options)})] });`;
  const cwd = tempFolder({ 'lakewright.config.ts': config });
  const run = (...args) =>
    lakewright(['expire', ...args, '--env', 'test'], { cwd, env: { AWS_ENDPOINT_URL: proxy.url } });
  expect((await run('--dry-run')).stdout).toMatch(
    /^sales: would delete 1 partition, rows of 2 files, 1 upload \(rows before /,
  );
  expect(await run()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('deleted 1 partition, rows of 2 files, 1 upload'),
  });
  expect(await partitions('sales')).toEqual([recent.slice(0, 4)]);
  expect((await listAll(buckets.landing, '')).map(({ key }) => key)).toEqual(['sales/mixed.csv']);
  expect(announced).toMatchObject([
    { DetailType: 'File Removed', Detail: { deployment: 'acme-test', dataset: 'sales' } },
  ]);
});

test.each(['stream-events-expiry', 'files-sales-expiry', 'stream-events-validator'])(
  'each call of %s is granted to its role, which can delete no version and no object of another dataset',
  (address) => {
    const role = roleStatements(stack, `${address}-role`);
    const needs = proxy.calls
      .filter(({ caller }) => caller === stack.resources[`aws_lambda_function.${address}`].function_name)
      .flatMap((call) => needsOf(call, applied, names))
      .filter(({ action }) => !action.startsWith('kms:'));
    expect(needs).not.toEqual([]);
    expect(needs.filter((need) => !isGranted(role, need))).toEqual([]);
    const may = (action, key) => isGranted(role, { action, resource: names.s3Arn(buckets.lake.bucket, key) });
    expect([
      may('s3:DeleteObjectVersion', 'tables/events/v1/a'),
      may('s3:DeleteObject', 'tables/events2/v1/a'),
    ]).toEqual([false, false]);
  },
);
