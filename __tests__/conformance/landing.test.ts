import { CreateBucketCommand, PutBucketVersioningCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { unzipSync } from 'fflate';
import { files, folder } from 'lakewright';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { importBuckets } from '../../engine/imports/s3-buckets';
import { FolderStore } from '../../runtime/folder-store';
import { withDuckDb } from '../../runtime/duckdb';
import { listAll } from '../../runtime/object-store';
import { S3Store } from '../../runtime/s3-store';
import { downloadBinary, layerArchive } from '../../scripts/duckdb-layer';
import { execute, lakewright } from '../support/cli';
import { projectRoot, tempFolder } from '../support/files';
import { startMoto } from '../support/servers';
import { submitToSpark } from '../support/spark';
import { fakeCrawlers, runStateMachine, taskError } from '../support/state-machine';
import { synthesized } from '../support/synth';

const trips = files('trips', { columns: { id: 'int', day: 'date' }, partition: { by: 'day', since: '2020-01-01' } });
const logs = files('logs', { columns: { id: 'int' }, batchEvery: '5 minutes' });
const imports = [{ dataset: trips, from: 's3://partner/out/', matching: '**/*.csv' }];
const stack = synthesized({ datasets: [trips, logs, folder('drops')] }, { imports })('lake');
const assetOf = (address) => readFileSync(join(stack.folder, stack.resources[address].filename));
const layer = assetOf('aws_lambda_layer_version.lake-duckdb');

test("the layer holds the registry's binary for Linux on Arm, whatever this machine has installed", () => {
  expect(layerArchive(downloadBinary(tempFolder())).equals(layer)).toBe(true);
  const AARCH64 = 183;
  const binary = Buffer.from(unzipSync(layer)['nodejs/node_modules/@duckdb/node-bindings/duckdb.node']);
  expect([binary.toString('latin1', 1, 4), binary.readUInt16LE(18)]).toEqual(['ELF', AARCH64]);
});

describe('the packed functions and the Spark script, on S3', () => {
  const canLoadLayer = process.platform === 'linux' && process.arch === 'arm64';
  const NODE_PATH = join(canLoadLayer ? join(tempFolder(unzipSync(layer)), 'nodejs') : projectRoot, 'node_modules');
  const INVOKE = `require('./index.js').handler(JSON.parse(process.argv[1])).then(
    (reply) => ({ reply }), ({ name, message }) => ({ name, message })).then((end) => console.log(JSON.stringify(end)))`;
  let moto, lake, landing;

  beforeAll(async () => {
    moto = await startMoto();
    [lake, landing] = ['lake', 'landing'].map(
      (purpose) => new S3Store(`acme-test-${purpose}-123456789012-us-east-1`, { endpoint: moto.url }),
    );
    for (const { client, bucket: Bucket } of [lake, landing]) {
      await client.send(new CreateBucketCommand({ Bucket }));
      await client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
    }
  });
  afterAll(() => moto?.stop());

  /** This Spark has no S3 connector, so the job's objects go to disk for it and its output comes back. */
  async function runSpark(script, url) {
    const keyOf = (location) => location.replace(lake.location(''), '');
    const job = JSON.parse((await lake.get(keyOf(url))).body);
    const work = tempFolder();
    const fetchAll = (urls, group) =>
      Promise.all(urls.map((each, index) => lake.fetchFile(keyOf(each), join(work, `${group}-${index}.parquet`))));
    const [output, local] = ['output/', 'job.json'].map((name) => join(work, name));
    writeFileSync(local, JSON.stringify({ ...job, inputs: await Promise.all(job.inputs.map(fetchAll)), output }));
    const { status, log } = await submitToSpark(script, ['--JOB_NAME', 'drops', '--job', local]);
    if (status !== 0) throw taskError('States.TaskFailed', log.replace(/^\tat .*\n/gm, '').slice(-3000));
    for (const { key } of await listAll(new FolderStore(output), ''))
      await lake.storeFile(keyOf(job.output) + key, join(output, key));
  }

  function machine(address, variables = {}, part = 'converter') {
    const converter = `aws_lambda_function.${address}-${part}`;
    const cwd = tempFolder(unzipSync(assetOf(converter)));
    const env = {
      ...moto.env,
      ...stack.resources[converter].environment.variables,
      ...variables,
      NODE_PATH,
    };
    const { script_location } = stack.resources['aws_glue_job.folder-drops-spark'].command;
    const { source } = stack
      .ofType('aws_s3_object')
      .find(({ bucket, key }) => script_location === `s3://${bucket}/${key}`);
    const tasks = {
      ...fakeCrawlers().tasks,
      'events:putEvents': () => ({}),
      async [stack.resources[converter].function_name](event) {
        const { stdout } = await execute(process.execPath, ['-e', INVOKE, JSON.stringify(event)], {
          cwd,
          env: { ...env, LAKEWRIGHT_SCRATCH: tempFolder() },
        });
        const { reply, name, message } = JSON.parse(stdout.trim().split('\n').at(-1));
        return name ? Promise.reject(taskError(name, message)) : reply;
      },
      'glue:startJobRun.sync': ({ Arguments }) => runSpark(join(stack.folder, source), Arguments['--job']),
    };
    const definition = JSON.parse(stack.resources[`aws_sfn_state_machine.${address}-workflow`].definition);
    const run = (input, changed = {}) => runStateMachine(definition, input, { ...tasks, ...changed });
    return Object.assign(run, { invoke: tasks[stack.resources[converter].function_name] });
  }

  async function upload(Key, Body) {
    const { VersionId } = await landing.client.send(new PutObjectCommand({ Bucket: landing.bucket, Key, Body }));
    return { detail: { object: { key: Key, 'version-id': VersionId } } };
  }

  async function select(dataset, columns, clauses = '') {
    const parts = await listAll(lake, `tables/${dataset}/`);
    const copies = await Promise.all(parts.map(async ({ key }) => [key, (await lake.get(key)).body]));
    const sql = `SELECT ${columns} FROM '${tempFolder(Object.fromEntries(copies))}/**/*.parquet' ${clauses} ORDER BY 1`;
    return withDuckDb(async ({ connection }) => (await connection.runAndReadAll(sql)).getRowsJson());
  }

  test('events in the wrong order, for an upload that is deleted by then, leave its newest rows', async () => {
    const run = machine('files-trips');
    const key = 'trips/é/a b+c.csv';
    const older = await upload(key, 'id,day\n1,2020-01-05\n');
    const newer = await upload(key, 'id,day\n2,2020-02-05\n');
    await upload(`${key}.bak`, 'other');
    await landing.delete([key]);
    const outcome = await run(newer);
    expect(outcome).toMatchObject({ cause: undefined, output: { status: 'landed' } });
    expect((await run(older)).output.status).toBe('superseded');
    expect(await select('trips', 'id, dt, source_file')).toEqual([[2, '2020-02', 'é/a b+c.csv']]);
  }, 300_000);

  test('small files land as one part, also after a repeated event and a new version, and one can be removed', async () => {
    const run = machine('files-logs');
    const deliver = async (...events) => {
      for (const event of events) await run.invoke(event);
      expect((await run({ action: 'batch' })).cause).toBeUndefined();
    };
    const first = await upload('logs/a b+.gz', gzipSync('id\n1\n'));
    await deliver(first, await upload('logs/b.csv', 'id\n2\n'));
    await deliver(first, await upload('logs/b.csv', 'id\n3\n'));
    expect(await select('logs', 'id, source_file')).toEqual([
      [1, 'a b+.gz'],
      [3, 'b.csv'],
    ]);
    expect([(await listAll(lake, 'tables/logs/')).length, await listAll(lake, 'state/logs/due/')]).toEqual([1, []]);
    expect((await run({ action: 'remove', file: 'a b+.gz' })).output.status).toBe('removed');
    expect(await select('logs', 'id')).toEqual([[3]]);
  }, 120_000);

  test('text, gzip and Parquet are converted in pieces', async () => {
    const rows = Array.from({ length: 6000 }, (_, id) => `${id};${id === 5999 ? 25 : '01'}/03/2021;"a\nb"\n`);
    const text = `id;day;note\n${rows.join('')}`;
    const path = join(tempFolder(), 'rows.parquet');
    const parquet = `COPY (SELECT range::int AS id, DATE '2021-03-01' AS day FROM range(6000)) TO '${path}' (ROW_GROUP_SIZE 2048)`;
    await withDuckDb(({ connection }) => connection.run(parquet));
    const contents = {
      'big.csv': [text, 80_000],
      'big.csv.gz': [gzipSync(text), 80_000],
      'big.parquet': [readFileSync(path), 140_000],
    };
    for (const [name, [content, bytes]] of Object.entries(contents)) {
      const run = machine('files-trips', { LAKEWRIGHT_PIECE_BYTES: String(bytes) });
      expect(await run(await upload(`trips/${name}`, content))).toMatchObject({
        cause: undefined,
        output: { rows: 6000 },
      });
    }
    const counted = 'source_file, count(DISTINCT id)::int, count(DISTINCT filename) > 1';
    expect(await select('trips', counted, "WHERE dt = '2021-03' GROUP BY 1")).toEqual(
      Object.keys(contents).map((name) => [name, 6000, true]),
    );
  }, 300_000);

  test('files of an existing bucket without versions are copied once, large ones in parts, and land', async () => {
    const partner = new S3Store('partner', { endpoint: moto.url });
    await partner.client.send(new CreateBucketCommand({ Bucket: 'partner' }));
    await partner.put('out/2019/é +%.csv', 'id,day\n7,2022-01-05\n');
    await partner.put('out/large.bin', Buffer.alloc(11 * 2 ** 20, 'abc'));
    const run = machine('files-trips-import', {}, 'function');
    expect([(await run({})).output.copied, (await run({})).output.copied]).toEqual([1, 0]);
    expect((await machine('files-trips')({ action: 'land', file: '2019/é +%.csv' })).output.rows).toBe(1);

    const variables = { ...moto.env, LAKEWRIGHT_BUCKET: lake.bucket, LAKEWRIGHT_LANDING_BUCKET: landing.bucket };
    const replaced = jest.replaceProperty(process, 'env', { ...process.env, ...variables });
    const { source, copy } = importBuckets('partner', 5 * 2 ** 20);
    const large = await source.head('out/large.bin');
    expect([await copy(large, 'large.bin'), await copy({ ...large, key: 'out/gone', size: 1 }, 'gone')]).toEqual([
      true,
      false,
    ]);
    replaced.restore();
    expect((await landing.get('large.bin')).body.equals((await partner.get('out/large.bin')).body)).toBe(true);
  }, 120_000);

  test('infer reads the files of a prefix, and names a bucket that it cannot read', async () => {
    await landing.put('samples/2024/a.csv', 'id,total\n1,2\n');
    await landing.put('samples/2025/b.csv.gz', gzipSync('id,total,note\n2,2.5,x\n'));
    const infer = (url) => lakewright(['infer', url], { env: moto.env });
    expect((await infer(landing.location('samples/'))).stdout).toMatch(
      /files\('samples'[^]*total: 'double',\s+note: 'string'/,
    );
    expect(await infer('s3://missing/x/')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^s3:..missing.x. cannot be read: .*\n$/),
    });
  });

  test('a folder is converted, and rewritten when a later file needs a wider type', async () => {
    const run = machine('folder-drops');
    const nested = { list: [1, null], record: { timestamp: '1500-01-02 10:00:00.000001' }, lookup: { 1: true } };
    await upload('drops/a.csv', 'n,note,day,code\n1,"x,\ny",1500-03-01,1.50\n');
    await upload('drops/gone/[1]*.jsonl', JSON.stringify({ n: 2, note: 'z', ...nested }));
    await upload('drops/empty.csv', 'n,note\n');
    expect((await run({})).cause).toBeUndefined();
    await landing.delete(['drops/gone/[1]*.jsonl']);
    await upload('drops/b.csv', 'N;Note;Day;Code\n2,5;w;2020-01-05 10:00:00;none\n');
    const { cause, visited } = await run({});
    expect([cause, visited.includes('Review')]).toEqual([undefined, false]);
    expect(await select('drops', 'n, note, day, code, source_file')).toEqual([
      [1, 'x,\ny', '1500-03-01 00:00:00', '1.50', 'a.csv'],
      [2, 'z', null, null, 'gone/[1]*.jsonl'],
      [2.5, 'w', '2020-01-05 10:00:00', 'none', 'b.csv'],
    ]);
    expect(await select('drops', "list, record.timestamp, lookup['1']", 'WHERE n = 2')).toEqual([
      [['1', null], nested.record.timestamp, true],
    ]);
  }, 300_000);

  test('the script fails rather than round a value', async () => {
    const work = tempFolder();
    const [input, job] = ['rows.parquet', 'job.json'].map((name) => join(work, name));
    await withDuckDb(({ connection }) =>
      connection.run(`COPY (SELECT 9007199254740993 AS n, 'a' AS file) TO '${input}'`),
    );
    const columns = [
      { name: 'n', type: 'double' },
      { name: 'file', type: 'string' },
    ];
    const files = [{ name: 'a', rows: 1 }];
    writeFileSync(
      job,
      JSON.stringify({ version: 2, inputs: [[input]], columns, fileColumn: 'file', files, output: join(work, 'out') }),
    );
    const { status, log } = await submitToSpark(join(projectRoot, 'lambda/glue/convert.py'), ['--job', job]);
    expect([status, log.includes('A value of n would change as double.')]).toEqual([1, true]);
  }, 120_000);
});
