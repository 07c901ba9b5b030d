import { files, folder, stream } from 'lakewright';
import { checkImports } from '../../../cli/doctor/imports';
import { Importer } from '../../../engine/imports/importer';
import { sampleObjects } from '../../../engine/imports/sample-objects';
import { importSettings } from '../../../model/files/file-imports';
import { deployment } from '../../../model/platform/deployment';
import { allows, dependenciesOf, roleStatements } from '../../support/iam';
import { definitionFaults, runStateMachine } from '../../support/state-machine';
import { synthesized, testPlatform } from '../../support/synth';
import { memoryLake } from '../landing/world';

const columns = { id: 'int' } as const;
const [trips, drops] = [files('trips', { columns }), folder('drops')];
const KEY = 'arn:aws:kms:us-east-1:222222222222:key/abc';
const imports = [
  { dataset: trips, from: 's3://partner/out/', matching: '**/*.csv', account: '222222222222', kmsKeyArn: KEY },
  { dataset: drops, from: 's3://ours/', schedule: '5 minutes' },
];
const datasets = [trips, drops];
const stack = synthesized({ datasets }, { imports })('lake');
const deployed = deployment(testPlatform({ datasets }, { imports }), 'test');
const machine = JSON.parse(stack.resources['aws_sfn_state_machine.files-trips-import-workflow'].definition);

function setUp(workingMs) {
  const source = { ...memoryLake(), location: (key) => `s3://partner/${key}` };
  const [lake, copies] = [memoryLake(), []];
  const copy = jest.fn(async ({ key, etag }, target) => {
    return (await source.head(key))?.etag === etag && copies.push(`${target} ${source.read(key)}`) > 0;
  });
  const importer = new Importer(
    importSettings(deployed.layout, deployed.environment.imports[0]),
    { source, lake, copy },
    workingMs,
  );
  const run = (input = {}) => runStateMachine(machine, input, { '-importer': (event) => importer.run(event) });
  return { source, lake, copy, copies, run, announce: (key) => run({ detail: { object: { key } } }) };
}

test.each([60_000, -1])(
  'a listing copies each matching file once for each content, with %i ms to a call',
  async (workingMs) => {
    const { source, lake, copies, run } = setUp(workingMs);
    for (const key of ['out/a.csv', 'out/b.txt', 'out/x/', 'out/x/y/c.csv', 'outside.csv']) await source.put(key, '1');
    expect((await run()).output.copied).toBe(2);
    await source.put('out/a.csv', '2');
    expect([(await run()).output.copied, (await run()).output.copied]).toEqual([1, 0]);
    expect(copies).toEqual(['trips/a.csv 1', 'trips/x/y/c.csv 1', 'trips/a.csv 2']);
    expect(lake.keys('state/trips/import/copied/')).toHaveLength(2);
  },
);

test('the record of a file goes once a whole listing has not found it, and not when a listing fails', async () => {
  const { source, lake, copies, run } = setUp();
  for (const key of ['out/a.csv', 'out/b.csv']) await source.put(key, '1');
  await run();
  await source.delete(['out/a.csv']);
  jest.spyOn(source, 'list').mockImplementationOnce(() => {
    throw new Error('Access denied.');
  });
  const recordsAfterRun = () => run().then(() => lake.keys('state/trips/import/copied/').length);
  expect([await recordsAfterRun(), await recordsAfterRun(), copies.length]).toEqual([2, 1, 2]);
});

test('an event copies its file at once, and a listing finds the one whose event was missed', async () => {
  const { source, copies, run, announce } = setUp();
  for (const key of ['out/a b.csv', 'out/missed.csv', 'out/b.txt']) await source.put(key, '1');
  for (const key of ['out/a+b.csv', 'out/a+b.csv', 'out/b.txt', 'out/gone.csv'])
    expect((await announce(key)).error).toBeUndefined();
  expect(copies).toEqual(['trips/a b.csv 1']);
  await run();
  expect(copies).toEqual(['trips/a b.csv 1', 'trips/missed.csv 1']);
});

test('a slow copy that a newer one overtakes is followed by the newest content', async () => {
  const { source, copy, copies, run } = setUp();
  await source.put('out/a.csv', 'old');
  copy.mockImplementationOnce(async () => {
    await source.put('out/a.csv', 'new');
    await run();
    return copies.push('trips/a.csv old') > 0;
  });
  await run();
  expect(copies).toEqual(['new', 'old', 'new'].map((content) => `trips/a.csv ${content}`));
});

test('a file that cannot be copied fails the run, holds back no other and is tried again', async () => {
  const { source, copy, copies, run } = setUp();
  for (const key of ['out/a.csv', 'out/b.csv']) await source.put(key, '1');
  copy.mockRejectedValueOnce(new Error('It is archived.'));
  expect(await run()).toMatchObject({
    error: 'Lakewright.ImportFailed',
    cause: 's3://partner/out/a.csv: It is archived.',
  });
  expect((await run()).error).toBeUndefined();
  expect(copies).toEqual(['trips/b.csv 1', 'trips/a.csv 1']);
});

test("doctor reports the last listing, with the policy that the bucket's owner must add", async () => {
  const { source, lake, run } = setUp();
  const finding = async () => (await checkImports(deployed, lake))[0];
  expect((await finding()).status).toBe('warn');
  jest.spyOn(source, 'list').mockImplementationOnce(() => {
    throw new Error('Access Denied');
  });
  await run();
  const { status, text, fix } = await finding();
  expect([status, text]).toEqual(['fail', expect.stringContaining('s3://partner/out/: Access Denied')]);
  expect(JSON.parse(fix.slice(fix.indexOf('[')))).toMatchObject([
    {
      Principal: { AWS: 'arn:aws:iam::123456789012:role/acme-test-trips-importer' },
      Resource: 'arn:aws:s3:::partner/out/*',
    },
    { Action: 's3:ListBucket', Resource: 'arn:aws:s3:::partner' },
  ]);
  await run();
  expect((await finding()).status).toBe('ok');
});

test.each([
  ['a few files', 'in/', 3, 10, { listed: 3, first: 'in/0', last: 'in/2', length: 3 }],
  ['one file by its key', 'in/1', 20, 10, { listed: 1, first: 'in/1', last: 'in/1', length: 1 }],
  ['very many files', 'in/', 12_000, 10, { listed: 10_000, first: 'in/0', last: 'in/9999', length: 50 }],
  ['large files', 'in/', 9, 2 ** 28, { listed: 9, first: 'in/0', last: 'in/8', length: 4 }],
  ['huge files', 'in/', 9, 2 ** 31, { listed: 9, first: 'in/8', last: 'in/8', length: 1 }],
])('infer samples a prefix with %s', async (_what, prefix, length, size, expected) => {
  const objects = [
    { key: 'in/', size: 0 },
    { key: 'in/_SUCCESS', size },
    ...Array.from({ length }, (_, index) => ({ key: `in/${index}`, size })),
  ];
  const { chosen, listed } = await sampleObjects(
    { list: () => objects.filter(({ key }) => key.startsWith(prefix)) },
    prefix,
  );
  expect({ listed, first: chosen[0].key, last: chosen.at(-1).key, length: new Set(chosen).size }).toEqual(expected);
});

describe('Terraform', () => {
  test('the importer reads its prefix in the named account, and writes only uploads and its own records', () => {
    const role = roleStatements(stack, 'files-trips-import-function-role');
    const own = (purpose, key) => `acme-test-${purpose}-123456789012-us-east-1/${key}`;
    const objects = [
      'partner/out/a',
      'partner/other',
      own('landing', 'trips/a'),
      own('lake', 'state/trips/import/a'),
      own('lake', 'state/trips/files/a'),
    ];
    const allowed = (verb) => objects.filter((object) => allows(role, `s3:${verb}Object`, `arn:aws:s3:::${object}`));
    expect(['Get', 'Put', 'Delete'].map(allowed)).toEqual([
      [objects[0], objects[3]],
      objects.slice(2, 4),
      [objects[3]],
    ]);
    const owners = role
      .filter(({ Resource }) => String(Resource).includes(':::partner'))
      .map(({ Condition }) => Condition.StringEquals);
    expect(owners).toEqual(Array(2).fill({ 's3:ResourceAccount': '222222222222' }));
    expect(allows(role, 'kms:Decrypt', KEY)).toBe(true);
  });

  test('nothing is made on the bucket, and no file is copied before its upload would start a run', () => {
    expect(definitionFaults(machine)).toBe('');
    expect(Object.values(stack.resources).filter(({ bucket }) => ['partner', 'ours'].includes(bucket))).toEqual([]);
    expect(dependenciesOf(stack, 'aws_scheduler_schedule.files-trips-import-listing')).toContain(
      'aws_cloudwatch_event_target.files-trips-upload',
    );
    expect(
      JSON.parse(stack.resources['aws_cloudwatch_event_rule.folder-drops-import-arrival'].event_pattern).detail,
    ).toEqual({ bucket: { name: ['ours'] } });
    expect(stack.resources['aws_scheduler_schedule.folder-drops-import-listing'].schedule_expression).toBe(
      'rate(5 minutes)',
    );
  });

  test.each([
    [[{ dataset: trips, from: 's3://partner/out' }], 'Use a URL that ends in a slash'],
    [[{ dataset: trips, from: 's3://partner/*/' }], 'has no *'],
    [[{ dataset: stream('events', { columns }), from: 's3://partner/' }], 'imports[0].dataset is'],
    [[{ dataset: folder('other'), from: 's3://partner/' }], 'which the platform does not list'],
    [[imports[0], imports[0]], 'twice'],
    [[{ dataset: trips, from: 's3://acme-test-landing-123456789012-us-east-1/' }], 'would copy its own copies'],
  ])('a wrong import is a declaration error: %#', (wrong, message) => {
    expect(() => synthesized({ datasets }, { imports: wrong })).toThrow(message);
  });
});
