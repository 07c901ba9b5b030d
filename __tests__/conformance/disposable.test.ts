import { KinesisClient, PutRecordsCommand } from '@aws-sdk/client-kinesis';
import { CreateBucketCommand, ListBucketsCommand } from '@aws-sdk/client-s3';
import { SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import { join } from 'node:path';
import { files, stream } from 'lakewright';
import { deployment } from '../../model/platform/deployment';
import { withDuckDb } from '../../runtime/duckdb';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { execute } from '../support/cli';
import { tempFolder } from '../support/files';
import { startMoto } from '../support/servers';
import { synthesized, testPlatform } from '../support/synth';
import { terraformIn } from '../support/terraform';
import { readApplied } from './deployed/applied';
import { Cloud } from './deployed/cloud';

// These tests are the steps of one deployment, in order.
jest.setTimeout(1_200_000);

const columns = { id: 'int' };
const poller = { handler: '../../pipelines/weather/weather.poller.ts', every: '1 hour', secret: true };
const [clicks, invoices] = [stream('clicks', { columns }), files('invoices', { columns })];
const events = stream('events', { source: 'kinesis', columns, poller });
const first = synthesized({ datasets: [events] }, { disposable: true })('lake');

const lists = { datasets: [events, clicks, invoices] };
const environment = {
  disposable: true,
  feeds: [{ dataset: clicks, from: 'arn:aws:kinesis:us-east-1:123456789012:stream/theirs' }],
  imports: [{ dataset: invoices, from: 's3://theirs/invoices/' }],
};
const ours = synthesized(lists, environment)('lake');
const stateBucket = ours.json.terraform.backend.s3.bucket;

/** Another team's Terraform, with each setting of its bucket that a reader might be tempted to take over. */
function otherTeam() {
  const bucket = '${aws_s3_bucket.theirs.id}';
  const topic = { topic_arn: '${aws_sns_topic.theirs.arn}', events: ['s3:ObjectRemoved:*'] };
  const Statement = [
    { Effect: 'Allow', Principal: { AWS: '*' }, Action: 's3:GetObject', Resource: 'arn:aws:s3:::theirs/public/*' },
  ];
  const resources = {
    aws_s3_bucket: { bucket: 'theirs' },
    aws_s3_bucket_versioning: { bucket, versioning_configuration: { status: 'Enabled' } },
    aws_s3_bucket_notification: { bucket, topic },
    aws_s3_bucket_policy: { bucket, policy: JSON.stringify({ Version: '2012-10-17', Statement }) },
    aws_s3_object: { bucket, key: 'invoices/old.csv', content: 'id\n1\n' },
    aws_sns_topic: { name: 'theirs' },
    aws_kinesis_stream: { name: 'theirs', shard_count: 1 },
  };
  const { terraform, provider } = ours.json;
  const json = {
    terraform: { ...terraform, backend: { s3: { ...terraform.backend.s3, key: 'theirs.tfstate' } } },
    provider: { aws: provider.aws.map((each) => ({ ...each, default_tags: undefined })) },
    resource: Object.fromEntries(Object.entries(resources).map(([type, theirs]) => [type, { theirs }])),
  };
  return { json, folder: tempFolder({ 'main.tf.json': JSON.stringify(json) }) };
}
const theirs = otherTeam();

let moto, lake, cloud, theirApply;
beforeAll(async () => {
  moto = await startMoto();
  lake = new S3Store(ours.resources['aws_s3_bucket.lake-data'].bucket, { endpoint: moto.url });
  await lake.client.send(new CreateBucketCommand({ Bucket: stateBucket }));
  // It runs beside the first test, and the second waits for it.
  theirApply = apply(theirs).catch(String);
});
afterAll(async () => {
  await cloud?.stop();
  moto.stop();
});

async function cdktf(command) {
  // Locking the provider would ask the registry for it.
  const flags = ['--auto-approve', '--skip-provider-lock', '--no-color', '--terraform-parallelism=50'];
  const args = ['cdktf', command, 'test-lake', ...flags, '--skip-synth', '--output', join(first.folder, '../..')];
  const { status, stdout, stderr } = await execute('npx', args, { env: moto.env });
  if (status !== 0) throw new Error(`cdktf ${command} failed:\n${stdout}${stderr}`);
}

async function apply({ folder }) {
  const terraform = terraformIn(folder, moto.env);
  await terraform.run('init');
  return terraform.run('apply', '-auto-approve', '-parallelism=50');
}

test('cdktf deploys a disposable environment and destroys it with data in it', async () => {
  await cdktf('deploy');
  for (const version of ['first', 'second']) await lake.put('tables/events/v1/dt=2025-01-01/rows.parquet', version);
  await cdktf('destroy');
  const { Buckets } = await lake.client.send(new ListBucketsCommand());
  expect(Buckets.map(({ Name }) => Name).filter((name) => name !== 'theirs')).toEqual([stateBucket]);
});

test('Terraform applies it again, with datasets that read from other Terraform', async () => {
  expect(await theirApply).toContain('7 added');
  expect(await apply(ours)).toContain(`${Object.keys(ours.resources).length} added`);
  expect(await listAll(lake, 'tables/')).toEqual([]);
});

const idsIn = (table: string) =>
  withDuckDb(async ({ connection, scratch }) => {
    for (const [index, { key }] of (await listAll(lake, `tables/${table}/`)).entries()) {
      await lake.fetchFile(key, join(scratch, `${index}.parquet`));
    }
    return (await connection.runAndReadAll(`SELECT id FROM '${scratch}/*.parquet' ORDER BY id`)).getRows().flat();
  });

test("a bucket and a stream of other Terraform feed it, and that Terraform's plan stays empty", async () => {
  const applied = await readApplied(moto, [ours, theirs]);
  cloud = new Cloud(moto, applied, deployment(testPlatform(lists, environment), 'test'), { onNode24: true });
  await cloud.start(moto.url);
  const endpoint = cloud.proxy.url;

  const Records = [{ PartitionKey: 'a', Data: Buffer.from('{"id":7}') }];
  await new KinesisClient({ endpoint, requestHandler: new NodeHttpHandler() }).send(
    new PutRecordsCommand({ StreamName: 'theirs', Records }),
  );
  await new S3Store('theirs', { endpoint }).put('invoices/new.csv', 'id\n2\n');
  await cloud.settle();
  expect([await idsIn('clicks'), await idsIn('invoices')]).toEqual([[7], [2]]);

  // No event announces the file that was there before the platform.
  const [{ arn, input }] = applied.find('aws_scheduler_schedule', { name: 'acme-test-invoices-listing' }).target;
  await new SFNClient({ endpoint }).send(new StartExecutionCommand({ stateMachineArn: arn, input }));
  await cloud.settle();
  expect(await idsIn('invoices')).toEqual([1, 2]);

  const onTheirs = cloud.proxy.calls.filter(({ bucket, caller }) => bucket === 'theirs' && caller.startsWith('acme-'));
  expect(new Set(onTheirs.map(({ method }) => method))).toEqual(new Set(['GET', 'HEAD']));
  expect(await terraformIn(theirs.folder, moto.env).run('plan')).toMatch(/^No changes\./m);
});
