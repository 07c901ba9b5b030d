import { CreateDatabaseCommand, CreateTableCommand, GlueClient, UpdateTableCommand } from '@aws-sdk/client-glue';
import { CreateRoleCommand, IAMClient } from '@aws-sdk/client-iam';
import {
  CreateStreamCommand,
  GetRecordsCommand,
  GetShardIteratorCommand,
  KinesisClient,
} from '@aws-sdk/client-kinesis';
import { CreateBucketCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { CreateSecretCommand, PutSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { CreateTopicCommand, SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { stream } from 'lakewright';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { acceptPuts, fakeAws, seededChance } from '../support/fake-aws';
import { asRecords, deliver, fileOf, glueTable, jsonLines, lakeOf, transformOf } from '../engine/repair/lake';
import { cliPath, execute, lakewright } from '../support/cli';
import { projectRoot, tempFolder } from '../support/files';
import { startMoto } from '../support/servers';

const bucket = (purpose) => `acme-test-${purpose}-123456789012-us-east-1`;
const aws = fakeAws();
const servers = [];
let moto, client, s3;

beforeAll(async () => {
  moto = await startMoto();
  client = (Client) => new Client({ endpoint: moto.url, requestHandler: new NodeHttpHandler() });
  s3 = (purpose) => new S3Store(bucket(purpose), { endpoint: moto.url });
  for (const purpose of ['lake', 'landing'])
    await s3(purpose).client.send(new CreateBucketCommand({ Bucket: bucket(purpose) }));
  await client(GlueClient).send(new CreateDatabaseCommand({ DatabaseInput: { Name: 'acme_test' } }));
});
afterAll(() => {
  moto.stop();
  for (const server of servers) server.close().closeAllConnections();
});

async function serve(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** A project with one dataset, and its commands on the environment that moto holds. */
function project(kind, name, options, environment = {}) {
  const test = { account: '123456789012', region: 'us-east-1', ...environment };
  const cwd = tempFolder({
    'lakewright.config.ts': `import { platform, ${kind} } from 'lakewright';
      export default platform({ name: 'acme', environments: ${JSON.stringify({ test })}, datasets: [${kind}('${name}', ${JSON.stringify(options)})] });`,
  });
  const run = (args, env = {}) => lakewright([...args, '--env', 'test'], { cwd, env: { ...moto.env, ...env } });

  /** Runs a command and kills it as it makes a request that `isFatal`, which never reaches moto. */
  async function kill(args, isFatal) {
    const proxy = await serve((incoming, reply) => {
      if (isFatal(incoming)) return child.kill('SIGKILL');
      const { method, headers } = incoming;
      incoming.pipe(
        request(moto.url + incoming.url, { method, headers }, (answer) =>
          answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    });
    const child = spawn(process.execPath, [cliPath, ...args, '--env', 'test'], {
      cwd,
      env: { ...process.env, AWS_ENDPOINT_URL: proxy },
      stdio: 'ignore',
    });
    expect((await once(child, 'close'))[1]).toBe('SIGKILL');
  }
  return { cwd, run, kill };
}

/** Gives Glue the stream's table. Returns the project, a stand-in for Firehose, and queries on a copy of the table. */
async function deploy(name, options) {
  const declared = stream(name, options);
  const input = { DatabaseName: 'acme_test', TableInput: { Name: name, ...glueTable(declared).Table } };
  await client(GlueClient)
    .send(new CreateTableCommand(input))
    .catch(() => client(GlueClient).send(new UpdateTableCommand(input)));
  const target = { ...lakeOf(declared).target, store: s3 };
  return {
    ...project('stream', name, options),
    deliver: (records) => deliver(target, declared, records),
    async rows(sql) {
      const copy = lakeOf(declared);
      for (const { key } of await listAll(s3('lake'), `tables/${name}/`))
        await copy.store.put(key, (await s3('lake').get(key)).body);
      return copy.rows(sql);
    },
  };
}

async function kinesisStream(StreamName) {
  const kinesis = client(KinesisClient);
  await kinesis.send(new CreateStreamCommand({ StreamName, ShardCount: 1 }));
  const start = { StreamName, ShardId: 'shardId-000000000000', ShardIteratorType: 'TRIM_HORIZON' };
  return async () => {
    const { ShardIterator } = await kinesis.send(new GetShardIteratorCommand(start));
    return (await kinesis.send(new GetRecordsCommand({ ShardIterator }))).Records.map(({ Data }) => Buffer.from(Data));
  };
}

const numbered = (length, more: (n) => object = () => ({})) => Array.from({ length }, (_, n) => ({ n, ...more(n) }));

test('send gets 100,000 records through while a third of all entries fail', async () => {
  const stored = acceptPuts(aws, seededChance(1 / 3));
  const { run } = project('stream', 'counts', { columns: { n: 'int' } });
  const sent = await run(['send', 'counts', fileOf('counts.jsonl', jsonLines(numbered(100_000)))], {
    AWS_ENDPOINT_URL_FIREHOSE: aws.url,
  });
  expect(sent).toMatchObject({ status: 0, stdout: expect.stringContaining('100,000 records sent') });
  const rows = stored.flatMap((record) => String(record).split('\n'));
  expect([rows.length, new Set(rows).size]).toEqual([100_000, 100_000]);
});

test('send stops at Ctrl-C, and the same command sends just the rest', async () => {
  const stored = acceptPuts(aws);
  const accept = aws.answers.PutRecordBatch;
  const { cwd, run } = project('stream', 'counts', { columns: { n: 'int' }, pack: false });
  const args = ['send', 'counts', fileOf('counts.jsonl', jsonLines(numbered(20_000)))];
  const toFake = { AWS_ENDPOINT_URL_FIREHOSE: aws.url };
  const child = spawn(process.execPath, [cliPath, ...args, '--env', 'test'], {
    cwd,
    env: { ...process.env, ...moto.env, ...toFake },
    stdio: 'ignore',
  });
  aws.answers.PutRecordBatch = (input) => (aws.calls.length === 1 && child.kill('SIGINT'), accept(input));
  expect((await once(child, 'close'))[0]).toBe(1);
  expect(stored.length).toBeLessThan(20_000);
  expect((await run(args, toFake)).status).toBe(0);
  expect([stored.length, new Set(stored.map(String)).size]).toEqual([20_000, 20_000]);
});

test.each([
  ['send', 'counts', __filename],
  ['status'],
  ['rejects', 'counts'],
  ['replay', 'counts'],
  ['rebuild', 'counts'],
  ['doctor'],
])('%s refuses the credentials of another account, and calls nothing else', async (...args) => {
  const calls = [];
  const elsewhere = await serve((incoming, reply) => (calls.push(incoming.url), reply.writeHead(403).end()));
  const { run } = project('stream', 'counts', { columns: { n: 'int' } }, { account: '999999999999' });
  const { status, stdout, stderr } = await run(args, {
    AWS_ENDPOINT_URL: elsewhere,
    AWS_ENDPOINT_URL_STS: moto.url,
    TERRAFORM_BINARY_NAME: 'absent',
  });
  expect(stdout + stderr).toContain('is in account 999999999999, but the credentials are of account 123456789012');
  expect([status, calls]).toEqual([1, []]);
});

test('reject, fix the declaration, replay to an ORC table, kill it, replay again: the view has every row once', async () => {
  const readStream = await kinesisStream('acme-test-sizes');
  const before = await deploy('sizes', { source: 'kinesis', format: 'orc', columns: { n: 'int', size: 'int' } });
  // One batch, because moto's Kinesis loses records of puts that overlap.
  const input = fileOf('sizes.jsonl', jsonLines(numbered(450, (n) => ({ size: n % 3 ? n : 2 ** 40 }))));
  expect((await before.run(['send', 'sizes', input, '--allow-rejects'])).status).toBe(0);
  await before.deliver(await readStream());
  expect(JSON.parse((await before.run(['rejects', 'sizes', '--format', 'json'])).stdout)).toHaveLength(150);

  const after = await deploy('sizes', { source: 'kinesis', format: 'orc', columns: { n: 'int', size: 'bigint' } });
  await after.kill(['replay', 'sizes'], ({ method, url }) => method === 'PUT' && url.includes('/open-rejections/'));
  expect((await after.run(['replay', 'sizes'])).stdout).toBe(
    'sizes: 150 rejections tried, 150 rows replayed, 0 still rejected\n',
  );
  expect((await after.run(['replay', 'sizes'])).stdout).toContain('0 rejections tried');
  await after.deliver((await readStream()).slice(450));
  expect(await after.rows('SELECT count(*) AS total FROM sizes')).toEqual([{ total: 600 }]);
  expect(await after.rows('SELECT n FROM sizes_deduplicated ORDER BY n')).toEqual(numbered(450));
  expect(JSON.parse((await after.run(['status', '--format', 'json'])).stdout)).toMatchObject([
    { dataset: 'sizes', rejected_rows: 0 },
  ]);
});

test('ship a wrong transform, fix it, rebuild here, kill it, rebuild again: the day is right and the others untouched', async () => {
  const options = (code) => ({
    columns: { n: 'int', at: 'date' },
    partition: { by: 'at' },
    transform: transformOf(code),
  });
  const inputs = numbered(300, (n) => ({ at: `2024-03-0${1 + (n % 3)}` }));
  await (await deploy('days', options('({ n, at }) => ({ n: -n, at })'))).deliver(asRecords(inputs));
  const otherDays = async () => (await listAll(s3('lake'), 'tables/days/')).filter(({ key }) => !key.includes('03-02'));
  const untouched = await otherDays();

  const fixed = await deploy('days', options('(input) => input'));
  const rebuild = ['rebuild', 'days', '--from', '2024-03-02', '--to', '2024-03-02', '--here'];
  await fixed.kill(rebuild, ({ url }) => url.includes('?delete'));
  expect(await fixed.run(rebuild)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('which was published first'),
  });
  expect(await fixed.rows("SELECT n, at FROM days WHERE dt = '2024-03-02' ORDER BY n")).toEqual(
    inputs.filter(({ n }) => n % 3 === 1),
  );
  expect([untouched.length, await otherDays()]).toEqual([2, untouched]);
});

test('send uploads a file once, and status shows it', async () => {
  const { run } = project('files', 'trips', { columns: { n: 'int' } });
  const send = ['send', 'trips', fileOf('trips 2024+é.csv', 'n\n1\n')];
  expect((await run(send)).stdout).toBe(`trips: 1 file uploaded to s3://${bucket('landing')}/trips/\n`);
  expect((await run(send)).stdout).toContain('skipped: 1 file uploaded already');
  expect(JSON.parse((await run(['status', 'trips', '--format', 'json'])).stdout)).toMatchObject([
    { file: 'trips 2024+é.csv', state: 'waiting' },
  ]);
});

test('the bundled poller reads its secret and puts on Kinesis', async () => {
  const readStream = await kinesisStream('acme-test-polled');
  await client(SecretsManagerClient).send(new CreateSecretCommand({ Name: 'key', SecretString: 'four' }));
  const settings = { source: 'kinesis', streamName: 'acme-test-polled', secretName: 'key', timeoutSeconds: 20 };
  const script = `require(${JSON.stringify(join(projectRoot, 'dist/bundles/poller'))})
    .createHandler(${JSON.stringify(settings)}, { default: ({ put, secret }) => put({ length: secret.length }) })()`;
  expect(await execute(process.execPath, ['-e', script], { env: moto.env })).toMatchObject({ status: 0 });
  expect((await readStream()).map(String)).toEqual(['{"length":4}']);
});

test('doctor names each fault with its fix, and passes once they are fixed', async () => {
  const options = {
    source: 'kinesis',
    columns: { n: 'int' },
    poller: { handler: './poll.ts', every: '1 hour', secret: true },
  };
  const { run } = project('stream', 'feed', options, { quicksight: { owners: ['group/data'] } });
  // What moto does not serve.
  const account = { subscribed: false, group: false, streams: 0 };
  const others = await serve(({ url, headers }, reply) => {
    const [found, body] = url.includes('/groups/')
      ? [account.group, { Group: {} }]
      : url.startsWith('/account/')
        ? [account.subscribed, { AccountInfo: { AccountSubscriptionStatus: 'ACCOUNT_CREATED', Edition: 'ENTERPRISE' } }]
        : [!headers['x-amz-target'].endsWith('.GetServiceQuota'), { Quota: { Value: account.streams } }];
    const missing = headers['x-amz-target'] ? 'NoSuchResourceException' : 'ResourceNotFoundException';
    reply
      .writeHead(found ? 200 : 404, found ? {} : { 'x-amzn-errortype': missing })
      .end(JSON.stringify(found ? body : { __type: missing }));
  });
  async function doctor(version) {
    const terraform = fileOf('terraform', `#!/bin/sh\necho Terraform v${version}\n`);
    chmodSync(terraform, 0o755);
    const { status, stdout } = await run(['doctor'], {
      TERRAFORM_BINARY_NAME: terraform,
      AWS_ENDPOINT_URL_QUICKSIGHT: others,
      AWS_ENDPOINT_URL_SERVICE_QUOTAS: others,
    });
    return { status, stdout, failed: stdout.match(/(?<=^fail +)\w+/gm) ?? [] };
  }

  const secrets = client(SecretsManagerClient);
  await secrets.send(new CreateSecretCommand({ Name: 'acme-test-feed-poller' }));
  const first = await doctor('1.9.8');
  expect(first).toMatchObject({ status: 1, failed: ['tools', 'state', 'quotas', 'secrets', 'alarms', 'quicksight'] });
  expect(first.stdout).toContain('Run "cdktf deploy test-bootstrap".');
  account.subscribed = true;
  expect((await doctor('1.10.0')).stdout).toMatch(
    /role aws-quicksight-service-role-v0 does not exist.*No group data is in the namespace default/s,
  );

  const Bucket = bucket('state');
  await s3('state').client.send(new CreateBucketCommand({ Bucket }));
  await s3('state').client.send(
    new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }),
  );
  await s3('state').put('lake.tfstate.tflock', '{}');
  await secrets.send(new PutSecretValueCommand({ SecretId: 'acme-test-feed-poller', SecretString: 'key' }));
  const { TopicArn } = await client(SNSClient).send(new CreateTopicCommand({ Name: 'acme-test_alarms' }));
  await client(SNSClient).send(new SubscribeCommand({ TopicArn, Protocol: 'email', Endpoint: 'on-call@example.com' }));
  await client(IAMClient).send(
    new CreateRoleCommand({ RoleName: 'aws-quicksight-service-role-v0', AssumeRolePolicyDocument: '{}' }),
  );
  await deploy('feed', options);
  Object.assign(account, { group: true, streams: 50 });
  const last = await doctor('1.10.0');
  expect(last).toMatchObject({ status: 0, failed: [] });
  expect(last.stdout).toMatch(/warn +state +lake.tfstate.tflock has been held/);
  expect(last.stdout).toMatch(/ok +tables +1 table deployed as declared/);
});
