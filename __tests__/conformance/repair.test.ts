import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { CreateDatabaseCommand, CreateTableCommand, GlueClient } from '@aws-sdk/client-glue';
import { CreateBucketCommand } from '@aws-sdk/client-s3';
import { stream } from 'lakewright';
import { rebuildRequest, rebuildStream } from '../../engine/repair/rebuild-stream';
import { replayStream } from '../../engine/repair/replay-stream';
import { runStream } from '../../engine/stream-runs/run-stream';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { asRecords, deliver, fileOf, glueTable, jsonLines, lakeOf, transformOf } from '../engine/repair/lake';
import { lakewright } from '../support/cli';
import { tempFolder } from '../support/files';
import { roleStatements } from '../support/iam';
import { startMoto } from '../support/servers';
import { definitionFaults, runStateMachine, taskError } from '../support/state-machine';
import { synthesized, testEnvironment } from '../support/synth';
import { Functions, functionsOf } from './deployed/functions';
import { isGranted, needsOf } from './deployed/grants';
import { startProxy } from './deployed/proxy';

// The synthesized state machine on an interpreter, with the synthesized function and its layers, against moto's S3.

const optionsWith = (code) => ({
  columns: { n: 'int', at: 'date' },
  partition: { by: 'at' },
  transform: transformOf(code),
});
const wrong = stream(
  'events',
  optionsWith('({ n, at }) => { if (n % 5 === 0) throw new Error("bug"); return { n: -n, at } }'),
);
const options = optionsWith('(input) => { if (input.n === 10) throw new Error("test data"); return input }');
const events = stream('events', options);

const stack = synthesized({ datasets: [events] })('lake');
const definition = JSON.parse(
  stack.resources['aws_sfn_state_machine.lake-repair-workflow'].definition.replaceAll('$${', '${'),
);
const shipped = lakeOf(wrong);
const { names } = shipped.target.deployment;
const functionArn = names.arn('lambda', 'function:acme-test-events-repair');

const applied = functionsOf(stack);

let moto, proxy, functions, bucket;
const executions = new Map();

/** @param through stands between the state machine and the function. */
function execute(input, through = (_event, invoke) => invoke()) {
  const Id = names.arn('states', `execution:acme-test_repair:${randomUUID()}`);
  executions.set(Id, { status: 'RUNNING' });
  const invoke = async ({ FunctionName, Payload }) => ({
    Payload: await through(Payload, () => functions.invoke(FunctionName, Payload)).catch(({ name, message, ...more }) =>
      Promise.reject(Object.assign(taskError(name, message), more)),
    ),
  });
  const ended = runStateMachine(definition, input, { 'lambda:invoke': invoke }, { Execution: { Id } }).then(
    (outcome) => {
      const { output, error, cause } = outcome;
      executions.set(Id, { status: error ? 'FAILED' : 'SUCCEEDED', output: JSON.stringify(output), cause });
      return outcome;
    },
  );
  return { executionArn: Id, ended };
}

const rebuild = async (through?, more = {}) =>
  execute({ function: functionArn, request: await rebuildRequest(shipped.target, events, more) }, through).ended;

/** The rows and open rejections of a lake folder. */
const contentOf = async (lake) => ({
  rows: await lake.rows('SELECT * FROM events ORDER BY record_id'),
  rejects: (await lake.rejects()).map(({ id, reason }) => `${id} ${reason}`).sort(),
});

async function deployedContent() {
  const copy = lakeOf(events);
  for (const { key } of await listAll(bucket, '')) await copy.store.put(key, (await bucket.get(key)).body);
  return contentOf(copy);
}

async function locally(repair) {
  const folder = tempFolder();
  cpSync(shipped.folder, folder, { recursive: true });
  const lake = lakeOf(events, folder);
  await repair(lake.target, events);
  return contentOf(lake);
}

async function shipWrongRelease() {
  await bucket.delete((await listAll(bucket, '')).map(({ key }) => key));
  for (const { key } of await listAll(shipped.store, '')) await bucket.put(key, (await shipped.store.get(key)).body);
}

let before, rebuilt;
beforeAll(async () => {
  moto = await startMoto();
  bucket = new S3Store(names.bucket('lake'), { endpoint: moto.url });
  await bucket.client.send(new CreateBucketCommand({ Bucket: bucket.bucket }));
  const glue = new GlueClient({ endpoint: moto.url });
  await glue.send(new CreateDatabaseCommand({ DatabaseInput: { Name: names.database } }));
  await glue.send(
    new CreateTableCommand({
      DatabaseName: names.database,
      TableInput: { Name: 'events', ...glueTable(events).Table },
    }),
  );
  const standIns = {
    'states:StartExecution': ({ input }) => ({ executionArn: execute(JSON.parse(input)).executionArn }),
    'states:DescribeExecution': ({ executionArn }) => executions.get(executionArn),
  };
  proxy = await startProxy(moto, standIns, () => {});
  functions = new Functions(applied, { aws: proxy.url, outsideWorld: proxy.url });

  const input = (n) => ({ n, at: `2024-03-0${1 + (n % 2)}` });
  await deliver(shipped.target, wrong, asRecords([1, 3, 5, 7, 9].map(input)));
  await deliver(shipped.target, wrong, asRecords([2, 4, 6, 8, 10].map(input)));
  const failed = {
    rawData: btoa(JSON.stringify(input(11))),
    arrivalTimestamp: Date.now(),
    errorCode: 'Lambda.FunctionError',
  };
  await shipped.store.put('errors/events/processing-failed/a', jsonLines([failed]));
  [before, rebuilt] = [await contentOf(shipped), await locally(rebuildStream)];
});
beforeEach(shipWrongRelease);
afterAll(() => [functions, proxy, moto].forEach((each) => each?.stop()));

const leftovers = () => listAll(bucket, 'state/events/work/');
const stepOf = ({ step, task, run }) =>
  step === 'work' ? `work ${task.split('.')[0]}` : `${step} ${run.position?.stage ?? 0}`;

test('the definition is valid, and its Map is distributed and capped', () => {
  expect(definitionFaults(definition)).toBe('');
  expect(definition.States['Each task']).toMatchObject({
    MaxConcurrencyPath: '$.concurrency',
    ItemProcessor: { ProcessorConfig: { Mode: 'DISTRIBUTED' } },
  });
});

test('a rebuild gives the rows of a local one, also when the reply of every step is lost once', async () => {
  const answered = new Set();
  const { output, visited } = await rebuild(async (event, invoke) => {
    const reply = await invoke();
    expect(reply.concurrency ?? 4).toBe(4);
    if (answered.size < answered.add(JSON.stringify(event)).size) throw taskError('Lambda.Unknown');
    return reply;
  });
  expect(output.report).toMatchObject({ rewritten: 2, batches: 3 });
  expect([await deployedContent(), await leftovers()]).toEqual([rebuilt, []]);
  expect(rebuilt.rows.map(({ n }) => n).sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 11]);
  expect(visited).toEqual(expect.arrayContaining(['Advance', 'Each task', 'Work', 'Task done', 'Ended']));
});

test.each([
  ['advance 0', false],
  ['work recover', false],
  ['work scan', false],
  ['advance 5', false],
  ['work compare', false],
  ['work ledger', false],
  ['advance 9', true],
  ['work publish', true],
])('a lasting fault after "%s" fails the execution, and the next one ends the work', async (fatal, hasCommitted) => {
  let attempts = 0;
  const { error, cause } = await rebuild(async (event, invoke) => {
    if (stepOf(event) !== fatal) return invoke();
    if (attempts++ === 0) await invoke();
    throw taskError('Sandbox.Timedout');
  });
  expect([error, attempts]).toEqual(['RepairFailed', 4]);
  expect(cause).toContain(hasCommitted ? 'Run the command again to finish publishing.' : 'The table is unchanged.');
  if (!hasCommitted) expect([(await deployedContent()).rows, await leftovers()]).toEqual([before.rows, []]);

  expect((await rebuild()).output).toMatchObject({ mended: hasCommitted });
  expect([await deployedContent(), await leftovers()]).toEqual([rebuilt, []]);
});

test('a second repair is refused while the first runs, and takes over once that has failed without clearing up', async () => {
  let second;
  const first = await rebuild(async (event, invoke) => {
    if (stepOf(event) === 'work compare') second ??= await rebuild();
    return second ? Promise.reject(taskError('Runtime.ExitError')) : invoke();
  });
  expect(first.error).toBe('Runtime.ExitError');
  expect(second.output.refusal).toMatch(/^"events" is in use by a rebuild \(arn:.*:execution:.*--attach/);
  expect(await leftovers()).not.toEqual([]);
  await rebuild();
  expect([await deployedContent(), await leftovers()]).toEqual([rebuilt, []]);
});

test("an error of Lakewright's own is not retried, and reaches the user", async () => {
  let attempts = 0;
  const counting = (event, invoke) => (stepOf(event) === 'work compare' && attempts++, invoke());
  const { cause } = await rebuild(counting, { exclude: 'n / 0 = 1' });
  expect([cause, attempts]).toEqual([expect.stringMatching(/zero.*\nThe table is unchanged\.$/is), 1]);
});

describe('the command', () => {
  const config = `import { platform, stream } from 'lakewright';
    export default platform({ name: 'acme', environments: ${JSON.stringify({ test: testEnvironment })}, datasets: [stream('events', ${JSON.stringify(options)})] });`;
  const cwd = tempFolder({ 'lakewright.config.ts': config });
  const run = (...args) => lakewright([...args, '--env', 'test'], { cwd, env: { AWS_ENDPOINT_URL: proxy.url } });

  test('starts a replay and waits for it', async () => {
    expect(await run('replay', 'events')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^events: 3 rejections tried, 2 rows replayed, 1 still rejected/),
      stderr: expect.stringContaining('lakewright replay events --env test --attach'),
    });
    expect(await deployedContent()).toEqual(await locally(replayStream));
  });

  test('leaves a rebuild and attaches to it again, and a dry run changes nothing', async () => {
    expect((await run('rebuild', 'events', '--attach')).stderr).toContain('has had no replay or rebuild in AWS');
    expect((await run('rebuild', 'events', '--dry-run')).stdout).toMatch(/^events: 2 partitions would be rewritten/);
    expect(await deployedContent()).toEqual(before);

    const { stdout } = await run('rebuild', 'events', '--detach');
    expect(executions.has(stdout.trim())).toBe(true);
    expect(await run('rebuild', 'events', '--attach')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^events: 2 partitions rewritten/),
    });
    expect(await deployedContent()).toEqual(rebuilt);
  });
});

test("each of the function's calls is granted to its role, which cannot delete a source or reach another dataset", () => {
  const role = roleStatements(stack, 'stream-events-repair-role');
  const needs = proxy.calls
    .filter(({ caller }) => caller === 'acme-test-events-repair')
    .flatMap((call) => needsOf(call, applied, names))
    .filter(({ action }) => !action.startsWith('kms:'));
  expect(new Set(needs.map(({ action }) => action))).toEqual(
    new Set(['s3:GetObject', 's3:ListBucket', 's3:PutObject', 's3:DeleteObject', 'states:DescribeExecution']),
  );
  expect(needs.filter((need) => !isGranted(role, need))).toEqual([]);
  const may = (action, key) => isGranted(role, { action, resource: names.s3Arn(bucket.bucket, key) });
  expect([may('s3:DeleteObject', 'sources/events/a'), may('s3:GetObject', 'tables/other/v1/a')]).toEqual([
    false,
    false,
  ]);
});

test('a local rebuild rewrites 80,000 rows in 4,000 partitions', async () => {
  const hourly = (code) =>
    stream('events', {
      ...optionsWith(code),
      columns: { n: 'int', at: 'timestamp' },
      partition: { by: 'at', every: 'hour' },
    });
  const [first, second] = [hourly('(input) => input'), hourly('({ at }) => ({ n: 1, at })')];
  const inputs = Array.from({ length: 80_000 }, (_, n) => ({ n: 0, at: new Date(Date.UTC(2024, 0, 1, n % 4000)) }));
  const lake = lakeOf(second);
  await runStream(lake.target, first, [fileOf('hours.jsonl', jsonLines(inputs))]);
  expect(await rebuildStream(lake.target, second)).toMatchObject({ rewritten: 4000 });
  expect(await lake.rows('SELECT count(*) AS c, sum(n) AS total FROM events')).toEqual([{ c: 80_000, total: 80_000 }]);
});
