import { files, folder } from 'lakewright';
import { deployment, Lake } from 'lakewright/cdktf';
import { gzipSync } from 'node:zlib';
import { FolderSteps } from '../../../engine/discovery/steps';
import { PACE } from '../../../engine/landing/pieces';
import { FileSteps } from '../../../engine/landing/steps';
import { Layout } from '../../../model/core/layout';
import { fileSettings } from '../../../model/files/file-settings';
import { folderSettings } from '../../../model/folders/folder-settings';
import { App, TerraformStack } from '../../../modules/core/cdktf';
import { Crawler } from '../../../modules/workflow/crawler';
import { allows, roleStatements, statementsOf } from '../../support/iam';
import { definitionFaults, fakeCrawlers, runStateMachine, taskError } from '../../support/state-machine';
import { synthesized, testPlatform } from '../../support/synth';
import { landingTasks, memoryLake, memoryUploads, select } from './world';

const trips = files('trips', {
  columns: { id: 'int', day: 'date' },
  partition: { by: 'day', since: '2020-01-01' },
  maxRejectedRows: 1,
});
const drops = folder('drops', { schedule: '1 day' });
const stack = synthesized({ datasets: [trips, drops] })('lake');
const definitionOf = (address) => JSON.parse(stack.resources[`aws_sfn_state_machine.${address}-workflow`].definition);
const [fileMachine, folderMachine] = ['files-trips', 'folder-drops'].map(definitionOf);
const buckets = () => ({ lake: memoryLake(), uploads: memoryUploads() });

/** Lets a task do its work the first time, and then fail as if its reply was lost. */
function losingFirstReply(task) {
  const seen = new Set();
  return async (event) => {
    const reply = await task(event);
    if (seen.has(event.step) || !seen.add(event.step)) return reply;
    throw taskError('Lambda.ServiceException');
  };
}

test('both state machines are valid Amazon States Language', () => {
  expect([fileMachine, folderMachine].map(definitionFaults)).toEqual(['', '']);
});

test('a throttled step is tried again for as long as its run may last, within the limit of its history', () => {
  for (const { States, TimeoutSeconds } of [fileMachine, folderMachine]) {
    const steps = Object.values(States).filter(({ Resource }) => Resource?.endsWith('-converter'));
    expect(steps.length).toBeGreaterThan(4);
    for (const { Retry } of steps) {
      const [{ ErrorEquals, MaxAttempts, MaxDelaySeconds }] = Retry;
      expect(ErrorEquals).toEqual(['Lambda.TooManyRequestsException']);
      // Jitter halves the average wait, and an attempt adds three events.
      expect((MaxAttempts * MaxDelaySeconds) / 2).toBeGreaterThan(TimeoutSeconds * 1.2);
      expect(MaxAttempts * 3 * steps.length).toBeLessThan(25_000);
    }
  }
});

describe('the state machine of a file set', () => {
  const CSV = 'id,day\n1,2020-01-05\n2,2020-02-05\n';
  const MANY = `id,day\n${Array.from({ length: 60 }, (_, id) => `${id},2020-01-05\n`).join('')}`;
  const IN_PIECES = { pieceBytes: 200 };
  function setUp(pace) {
    const set = { ...fileSettings(new Layout(), trips), ...buckets() };
    const { tasks, ...seen } = landingTasks(set, FileSteps, pace);
    const run = (input, changed = {}) => runStateMachine(fileMachine, input, { ...tasks, ...changed });
    return { set, tasks, run, upload: (...file) => set.uploads.add('trips/a.csv', ...file), ...seen };
  }

  test('lands an upload once though every reply is lost, announces it, and removes it on request', async () => {
    const { set, tasks, run, upload, events } = setUp();
    const outcome = await run(upload(CSV), { '-converter': losingFirstReply(tasks['-converter']) });
    expect(outcome.output).toMatchObject({ status: 'landed', rows: 2 });
    expect(await select(set, 'SELECT id, dt, source_file FROM t ORDER BY id')).toEqual([
      [1, '2020-01', 'a.csv'],
      [2, '2020-02', 'a.csv'],
    ]);
    await run({ action: 'remove', file: 'a.csv' });
    expect(set.lake.keys('tables/')).toEqual([]);
    const Detail = { deployment: 'acme-test', dataset: 'trips', file: 'a.csv', manifest: set.lake.keys('state/')[0] };
    expect(events).toEqual(
      ['File Landed', 'File Removed'].map((DetailType) => ({ Source: 'lakewright', DetailType, Detail })),
    );
  });

  test("counts an upload's rows as landed only when the table gains them", async () => {
    const { run, upload, counts } = setUp();
    const [event, again] = [upload(CSV), { action: 'land', file: 'a.csv' }];
    for (const input of [event, event, again, { ...again, action: 'carry' }]) await run(input);
    await run(upload(`${CSV}3,2020-03-05\n`));
    expect(counts.map(({ LandedRows }) => LandedRows)).toEqual([2, 0, 0, 0, 3]);
  });

  test('fails on a refused file with its report, publishes none of it, and clears the report when it is mended', async () => {
    const { set, run, upload, events, counts } = setUp();
    const { error, cause } = await run(upload(`${CSV}x,2020-01-05\n1.5,2020-01-05\n`));
    expect(error).toBe('Lakewright.FileRefused');
    expect(cause).toMatch(/^a\.csv was refused:[^]*line 4, column id, value "x"/);
    expect(JSON.parse(set.lake.read(set.lake.keys('rejected/')[0])).faults).toContainEqual(
      expect.objectContaining({ line: 4, column: 'id', value: 'x' }),
    );
    expect([set.lake.keys('tables/'), events]).toEqual([[], []]);

    expect((await run(upload(`${CSV}x,2020-01-05\n`))).error).toBeUndefined();
    expect(set.lake.keys('rejected/').map((key) => JSON.parse(set.lake.read(key)).row)).toEqual(['x,2020-01-05']);
    expect(counts).toEqual([{ LandedRows: 2, RejectedRows: 1, UndeclaredKeys: 0 }]);
  });

  test.each([
    ['plain text at the limit', CSV, PACE.pieceBytes, 'convert'],
    ['plain text past it', CSV, PACE.pieceBytes + 1, 'cut'],
    ['gzip at its limit', gzipSync(CSV), 2 ** 21, 'convert'],
    ['gzip past it', gzipSync(CSV), 2 ** 21 + 1, 'cut'],
  ])('chooses between one call and pieces for %s', async (_what, content, bytes, next) => {
    const { tasks, upload } = setUp();
    expect(await tasks['-converter']({ step: 'begin', run: upload(content, bytes) })).toMatchObject({ next });
  });

  test.each([
    ['plain text', MANY],
    ['gzip', gzipSync(MANY)],
  ])(
    'lands %s in pieces though time runs out and replies are lost, and leaves no copy of its text',
    async (_what, content) => {
      const { set, tasks, run, upload } = setUp({ pieceBytes: 50, workingMs: -1 });
      const { output, visited } = await run(upload(content), { '-converter': losingFirstReply(tasks['-converter']) });
      expect(output).toMatchObject({ status: 'landed', rows: 60 });
      expect(visited.filter((state) => state === 'Cut').length).toBeGreaterThan(5);
      expect(await select(set, 'SELECT count(*)::int, count(DISTINCT id)::int FROM t')).toEqual([[60, 60]]);
      const staged = set.lake.keys('staging/').filter((key) => !key.endsWith('.json'));
      expect(staged).toHaveLength(set.lake.keys('tables/').length);
    },
  );

  test.each([
    ['a small file', 'Convert', {}],
    ['a large one', 'Check', IN_PIECES],
  ])(
    'a converter that breaks on %s fails the run, which raises its alarm, and a repeat lands it',
    async (_what, state, pace) => {
      const { set, run, upload, events } = setUp(pace);
      const event = upload(MANY);
      const failing = (name) => () => Promise.reject(taskError(name));
      expect((await run(event, { [state]: failing('Runtime.ExitError') })).error).toBe('Runtime.ExitError');
      expect(set.lake.keys('tables/')).toEqual([]);
      expect(stack.resources['aws_cloudwatch_metric_alarm.files-trips-workflow-run-failed'].metric_name).toBe(
        'ExecutionsFailed',
      );
      expect((await run(event, { Announce: failing('EventBridge.FailedEntry') })).error).toBe(
        'EventBridge.FailedEntry',
      );
      expect([(await run(event)).output.rows, events.length]).toEqual([60, 1]);
    },
  );

  test.each([
    ['in one call', {}],
    ['in parallel', IN_PIECES],
  ])('carries rows into the next version %s, and keeps the rejected ones', async (_how, pace) => {
    const { set, run, upload } = setUp();
    await run(upload(`${CSV}x,2020-02-06\n`));
    const setAside = set.lake.keys('rejected/').map(set.lake.read);
    const retyped = files('trips', { columns: { id: 'string', day: 'date' }, maxRejectedRows: 1 });
    const next = { ...set, ...fileSettings(new Layout(new Map([['trips', 2]])), retyped) };
    const { tasks, events } = landingTasks(next, FileSteps, pace);
    const { output } = await run({ action: 'carry', file: 'a.csv' }, tasks);
    expect([output.rows, events.length, setAside.length]).toEqual([2, 1, 1]);
    expect(await select(next, 'FROM t ORDER BY id')).toEqual([
      ['1', '2020-01-05', 'a.csv'],
      ['2', '2020-02-05', 'a.csv'],
    ]);
    expect(set.lake.keys('rejected/').map(set.lake.read)).toEqual(setAside);
  });

  test('files a future date by itself, and one past the projection once a later request finds it in range', async () => {
    const { set, run, upload } = setUp();
    const partitions = () => select(set, 'SELECT dt FROM t ORDER BY id');
    await run(upload('id,day\n1,2025-03-05\n2,2034-12-31\n3,2035-03-01\n4,9999-12-31\n'));
    expect((await partitions()).flat()).toEqual(['2025-03', '2034-12', '2019-12', '2019-12']);
    await run({ action: 'land', file: 'a.csv' });
    expect((await partitions()).flat()).toEqual(['2025-03', '2034-12', '2035-03', '2019-12']);
  });

  test('runs of one upload at once, whole and in pieces, land it once', async () => {
    const { set, run, upload } = setUp();
    const event = upload(MANY);
    const outcomes = await Promise.all([
      run(event),
      run(event, landingTasks(set, FileSteps, IN_PIECES).tasks),
      run({ action: 'land', file: 'a.csv' }),
    ]);
    expect(outcomes.map(({ cause }) => cause)).toEqual(Array(3).fill(undefined));
    expect(await select(set, 'SELECT count(*)::int FROM t')).toEqual([[60]]);
  });

  test('a large file in another currency than its column holds is refused', async () => {
    const set = { ...fileSettings(new Layout(), files('trips', { columns: { fare: 'double' } })), ...buckets() };
    const { tasks } = landingTasks(set, FileSteps, IN_PIECES);
    const land = (sign) =>
      runStateMachine(fileMachine, set.uploads.add(`trips/${sign}.csv`, `fare\n${`${sign}2.50\n`.repeat(99)}`), tasks);
    expect((await land('€')).output.rows).toBe(99);
    expect((await land('$')).cause).toMatch(/line 2, column fare.*€/);
  });

  test('waits out a long throttle', async () => {
    const { tasks, run, upload } = setUp();
    let refusals = 100;
    const Convert = (event) =>
      refusals-- > 0 ? Promise.reject(taskError('Lambda.TooManyRequestsException')) : tasks['-converter'](event);
    expect((await run(upload(CSV), { Convert })).output).toMatchObject({ status: 'landed', rows: 2 });
  });

  test.each([
    ['whose start refuses it', 'ident,day\n1,2020-01-05\n', 2 ** 33, /line 1/],
    ['that is gzip, past the limit for that', gzipSync(CSV), 2 ** 34 + 1, /may take 16 GiB/],
  ])('checks no piece of a large file %s', async (_what, content, bytes, cause) => {
    const { run, upload } = setUp();
    const Check = jest.fn();
    expect(await run(upload(content, bytes), { Check })).toMatchObject({
      error: 'Lakewright.FileRefused',
      cause: expect.stringMatching(cause),
    });
    expect(Check).not.toHaveBeenCalled();
  });

  test('passes over a folder marker, and names what is wrong with other input', async () => {
    const { set, run } = setUp();
    expect((await run(set.uploads.add('trips/2020/', ''))).visited).toEqual(['Begin', 'What next?', 'Done']);
    expect((await run({})).cause).toMatch('Use {"action": "land", "file": "NAME"}');
    expect((await run({ action: 'land', file: 'b.csv' })).cause).toMatch('s3://landing/trips/b.csv does not exist');
  });
});

describe('the state machine of a folder', () => {
  function setUp({ options = {}, stores = buckets(), crawls = {}, pace = {} } = {}) {
    const dock = { ...folderSettings(new Layout(), folder('drops', options)), ...stores };
    const { tasks, ...seen } = landingTasks(dock, FolderSteps, pace);
    const crawlers = fakeCrawlers(crawls);
    const run = (input = {}, changed = {}) =>
      runStateMachine(folderMachine, input, { ...tasks, ...crawlers.tasks, ...changed });
    const upload = (file, content) => stores.uploads.add(`drops/${file}`, content);
    return { dock, stores, tasks, run, upload, crawled: crawlers.started, ...seen };
  }

  test('crawls, converts and crawls; a later file widens a type everywhere; an idle run costs nothing', async () => {
    const { dock, tasks, run, upload, crawled, jobs, events } = setUp();
    expect((await run()).visited).toEqual(['Begin', 'Anything new?', 'Done']);
    upload('a.csv', 'id,n,note\n1,1,\n');
    upload('gone.csv', 'id,n,note\n2,2,\n');
    const { error, visited } = await run({}, { '-converter': losingFirstReply(tasks['-converter']) });
    expect(error).toBeUndefined();
    const main = ['Catalogue uploads', 'Check pieces', 'Spark', 'Crawl table', 'Announce'];
    expect(visited.filter((state) => main.includes(state))).toEqual(main);

    dock.uploads.remove('drops/gone.csv');
    upload('x/a.csv', 'N;ID;note;extra\n2,5;3;7;new\n');
    expect((await run()).error).toBeUndefined();
    expect((await run()).visited).toHaveLength(3);
    expect(await select(dock, 'SELECT id::int, n, note::int, extra, source_file FROM t ORDER BY id')).toEqual([
      [1, 1, null, null, 'a.csv'],
      [2, 2, null, null, 'gone.csv'],
      [3, 2.5, 7, 'new', 'x/a.csv'],
    ]);
    expect([crawled.length, jobs.length, events.length]).toEqual([4, 2, 2]);
  });

  test('lands the other files around a refused one, fails once, and removes rows on request', async () => {
    const { dock, run, upload, crawled } = setUp();
    upload('a.csv', 'id,n\n1,1\n');
    upload('b.csv', 'id,n\n2,2\n');
    upload('cut.csv', 'id,n\n3,"x');
    expect(await run()).toMatchObject({
      error: 'Lakewright.FileRefused',
      cause: expect.stringMatching(/^cut\.csv was refused/),
    });
    expect(crawled).toEqual(['acme-test-drops-text', 'acme-test-drops-parquet']);
    expect((await run({ action: 'remove', file: 'a.csv' })).error).toBeUndefined();
    await run({ rebuild: true });
    expect(await select(dock, 'SELECT source_file FROM t')).toEqual([['b.csv']]);
  });

  test('a failed crawl fails the run, and the next run crawls again without converting again', async () => {
    const { run, upload, jobs, events } = setUp({
      crawls: { outcomes: [{}, { Status: 'FAILED', ErrorMessage: 'Denied' }] },
    });
    upload('a.csv', 'id\n1\n');
    expect(await run()).toMatchObject({ error: 'Lakewright.CrawlFailed', cause: 'Denied' });
    expect((await run()).error).toBeUndefined();
    expect([jobs.length, events.length]).toEqual([1, 1]);
  });

  test('a failed crawl of the uploads is noted, and stops nothing', async () => {
    const { dock, run, upload } = setUp({
      crawls: { outcomes: [{ Status: 'FAILED', ErrorMessage: 'Bad column name' }] },
    });
    upload('a.csv', 'id\n1\n');
    expect((await run()).output.notes).toEqual(['The crawl of the uploads failed: Bad column name']);
    expect(await select(dock, 'SELECT id FROM t')).toEqual([['1']]);
  });

  test('Spark alone widens numbers and dates, and a column that becomes text is read again as it was typed', async () => {
    const { dock, run, upload } = setUp({ pace: { pieceBytes: 60 } });
    upload('a.csv', `n,day,code\n${'1,2020-01-05,1.50\n2,2020-01-06,2.5\n'.repeat(5)}`);
    await run();
    const stream = jest.spyOn(dock.uploads, 'stream');
    const isReread = () => stream.mock.calls.some(([key]) => key === 'drops/a.csv');
    upload('b.csv', 'n,day,more\n0.5,2020-01-07 10:00:00,x\n');
    expect([(await run()).cause, isReread()]).toEqual([undefined, false]);
    upload('c.csv', 'n,code\n3,none\n');
    expect([(await run()).cause, isReread()]).toEqual([undefined, true]);
    expect(await select(dock, 'SELECT n, day, code, count(*)::int FROM t GROUP BY ALL ORDER BY n')).toEqual([
      [0.5, '2020-01-07 10:00:00', null, 1],
      [1, '2020-01-05 00:00:00', '1.50', 5],
      [2, '2020-01-06 00:00:00', '2.5', 5],
      [3, null, 'none', 1],
    ]);
  });

  test('a job that fails ends the run with its cause, after the reader has taken over what was only to be cast', async () => {
    const { dock, tasks, run, upload } = setUp();
    upload('a.csv', 'n\n1\n');
    await run();
    upload('b.csv', 'n\n0.5\n');
    const failure = taskError('States.TaskFailed', 'No room');
    expect((await run({}, { Spark: () => Promise.reject(failure) })).cause).toBe('The Glue job failed: No room');
    const Spark = jest.fn(tasks['glue:startJobRun.sync']).mockRejectedValueOnce(failure).mockRejectedValueOnce(failure);
    expect((await run({}, { Spark })).cause).toBeUndefined();
    expect(await select(dock, 'SELECT n FROM t ORDER BY n')).toEqual([[0.5], [1]]);
  });

  test('a refused file adds no column and widens no type, whichever step refuses it', async () => {
    const { dock, run, upload } = setUp({ options: { retype: { id: 'int' } } });
    upload('a.csv', 'id,n\n1,1\n');
    upload('b.csv', 'id,n,stray\nx,words,1\n');
    expect((await run()).cause).toMatch(/^b\.csv was refused/);
    expect(await select(dock, 'SELECT column_name, column_type FROM (DESCRIBE t)')).toEqual([
      ['id', 'INTEGER'],
      ['n', 'BIGINT'],
      ['source_file', 'VARCHAR'],
    ]);
  });

  test('a run that yields no table fails', async () => {
    const { run, upload } = setUp({ crawls: { columns: [] } });
    upload('a.csv', 'id\n1\n');
    expect((await run()).error).toBe('Lakewright.NoTable');
  });

  test('a run that is overtaken by one with a wider schema leaves no narrow file', async () => {
    const { dock, tasks, run, upload } = setUp();
    upload('a.csv', 'n\n1\n');
    const Spark = jest.fn(tasks['glue:startJobRun.sync']).mockImplementationOnce(async (request) => {
      upload('b.csv', 'n\n0.5\n');
      expect((await run()).error).toBeUndefined();
      return tasks['glue:startJobRun.sync'](request);
    });
    expect((await run({}, { Spark, Publish: losingFirstReply(tasks['-converter']) })).error).toBeUndefined();
    expect(await select(dock, 'SELECT n FROM t ORDER BY n')).toEqual([[0.5], [1]]);
  });

  test('two runs at once land each file once, also while a type widens', async () => {
    const { dock, run, upload } = setUp();
    for (const [file, n] of [
      ['a.csv', 1],
      ['b.csv', 2.5],
    ]) {
      upload(file, `n\n${n}\n`);
      expect((await Promise.all([run(), run()])).map(({ cause }) => cause)).toEqual([undefined, undefined]);
    }
    expect(await select(dock, 'SELECT n FROM t ORDER BY n')).toEqual([[1], [2.5]]);
  });

  test('a job that stays busy ends the run by name', async () => {
    const { run, upload } = setUp();
    upload('a.csv', 'id\n1\n');
    const Spark = () => Promise.reject(taskError('Glue.ConcurrentRunsExceededException'));
    expect((await run({}, { Spark })).error).toBe('Lakewright.JobBusy');
  });

  test('a changed declaration rewrites the table, unless landed rows cannot follow it', async () => {
    const { dock, stores, run, upload } = setUp();
    upload('a.csv', 'Country,n,secret\nFiji,1,s\n');
    upload('b.csv', 'entity,n\nTonga,2.5\n');
    await run();
    const before = dock.lake.keys('tables/').map(dock.lake.read);
    expect((await setUp({ stores, options: { retype: { n: 'int' } } }).run()).cause).toMatch(
      /unchanged[^]*b\.csv: line 2/,
    );
    expect(dock.lake.keys('tables/').map(dock.lake.read)).toEqual(before);

    const options = { rename: { country: 'entity' }, drop: ['Secret', 'typo'], retype: { n: 'decimal(4,2)' } };
    const { output, cause } = await setUp({ stores, options }).run();
    expect(cause).toBeUndefined();
    expect(output.notes).toEqual(['drop names "typo", which no file has']);
    expect(await select(dock, 'FROM t ORDER BY n')).toEqual([
      ['Fiji', '1.00', 'a.csv'],
      ['Tonga', '2.50', 'b.csv'],
    ]);

    for (const file of ['a', 'b']) stores.uploads.remove(`drops/${file}.csv`);
    await setUp({ stores, options: { rename: { entity: 'place' } } }).run();
    expect(await select(dock, 'SELECT place, n FROM t ORDER BY n')).toEqual([
      ['Fiji', '1.00'],
      ['Tonga', '2.50'],
    ]);
  });

  test.each([
    ['gone', ({ stores }) => stores.uploads.remove('drops/a.csv')],
    ['replaced by a refused one', ({ upload, run }) => (upload('a.csv', 'id,Qty\n1,"5\n'), run())],
  ])('a changed rename or drop must reach the rows whose upload is %s', async (_what, lose) => {
    const { dock, stores, run, upload } = setUp({ options: { rename: { Qty: 'quantity' } } });
    upload('a.csv', 'id,Qty\n1,5\n');
    await run();
    await lose({ stores, upload, run });
    upload('b.csv', 'id,Qty\n2,6\n');
    const cause = async (options) => (await setUp({ stores, options }).run()).cause;
    expect(await cause({ rename: { Qty: 'units' } })).toContain("Add quantity: 'units' to rename.");
    expect(await cause({ drop: ['qty'] })).toContain("Add 'quantity' to drop.");
    expect(await cause({})).toContain("Add quantity: 'qty' to rename.");
    await cause({ rename: { Qty: 'units', quantity: 'units' } });
    expect(await select(dock, 'FROM t ORDER BY id')).toEqual([
      ['1', '5', 'a.csv'],
      ['2', '6', 'b.csv'],
    ]);
  });

  test('surveys and publishes more files than one call has time for', async () => {
    const { dock, run, upload } = setUp({ pace: { workingMs: -1 } });
    for (let id = 0; id < 520; id++) upload(`${id}.csv`, 'id,n\n');
    const { error, visited } = await run();
    expect(error).toBeUndefined();
    expect(['Survey', 'Publish'].map((name) => visited.filter((state) => state === name).length)).toEqual([2, 3]);
    expect(dock.lake.keys('state/drops/files/')).toHaveLength(520);
  });
});

describe('Terraform', () => {
  test('the text crawler reads the folder with single slashes, as one table', () => {
    const { s3_target, configuration } = stack.resources['aws_glue_crawler.folder-drops-text'];
    expect(s3_target[0].path).toBe('s3://acme-test-landing-123456789012-us-east-1/drops/');
    expect(JSON.parse(configuration).Grouping.TableLevelConfiguration).toBe(2);
  });

  test('a crawler of a catalog table writes out the grouping that Glue would add', () => {
    const { catalog_target, configuration, schema_change_policy } =
      stack.resources['aws_glue_crawler.folder-drops-parquet'];
    expect(catalog_target).toEqual([{ database_name: 'acme_test', tables: ['drops'] }]);
    expect(JSON.parse(configuration).Grouping).toEqual({ TableGroupingPolicy: 'CombineCompatibleSchemas' });
    expect(schema_change_policy.delete_behavior).toBe('LOG');
    expect(stack.resources['aws_glue_catalog_table.folder-drops'].lifecycle).toMatchObject({
      prevent_destroy: true,
      ignore_changes: expect.arrayContaining(['storage_descriptor[0].columns']),
    });
  });

  test('the table projects the partition that stray dates go to', () => {
    expect(stack.resources['aws_glue_catalog_table.files-trips'].parameters['projection.dt.range']).toMatch(
      /^2019-12,NOW\+3653DAYS$/,
    );
  });

  test("an upload starts its own dataset's machine only", () => {
    const { detail } = JSON.parse(stack.resources['aws_cloudwatch_event_rule.files-trips-upload'].event_pattern);
    expect(detail.object).toEqual({ key: [{ prefix: 'trips/' }] });
  });

  test('only a folder has a Glue job, which may read its script and not change it', () => {
    const [{ name, command }, ...others] = stack.ofType('aws_glue_job');
    expect([name, others]).toEqual(['acme-test-drops-spark', []]);
    const role = roleStatements(stack, 'folder-drops-spark-role');
    const arn = command.script_location.replace('s3://', 'arn:aws:s3:::');
    expect(['s3:GetObject', 's3:PutObject'].map((action) => allows(role, action, arn))).toEqual([true, false]);
  });

  test("only a dataset's function writes its table, and no role changes uploads or code", () => {
    const object = (purpose, key) => `arn:aws:s3:::acme-test-${purpose}-123456789012-us-east-1/${key}`;
    const keys = [
      'tables/drops/v1/x',
      'state/drops/x',
      'staging/drops/x',
      'code/drops/convert.py',
      'tables/trips/v1/x',
    ];
    const targets = [...keys.map((key) => object('lake', key)), object('landing', 'drops/x')];
    const writable = (statements) => targets.filter((arn) => allows(statements, 's3:PutObject', arn));
    const [converter, spark] = ['converter', 'spark'].map((part) => roleStatements(stack, `folder-drops-${part}-role`));
    const uploader = statementsOf(stack.resources['aws_iam_policy.folder-drops-uploader'].policy);
    expect([converter, spark, uploader].map(writable)).toEqual([targets.slice(0, 3), [targets[2]], [targets[5]]]);
    expect([converter, spark, uploader].map((each) => allows(each, 's3:GetObjectVersion', targets[5]))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('the functions share one layer', () => {
    expect(stack.ofType('aws_lambda_layer_version')).toHaveLength(1);
    const layers = stack.ofType('aws_lambda_function').map((each) => each.layers);
    expect(layers).toEqual(Array(2).fill(['${aws_lambda_layer_version.lake-duckdb.arn}']));
  });

  test('a prefix with stray slashes gives the same crawler', () => {
    const lake = new Lake(new TerraformStack(new App(), 'own'), { deployment: deployment(testPlatform({}), 'test') });
    const tables = [{ name: 'out', prefix: 'runs/' + '/out' }];
    const { crawler } = new Crawler(lake, 'c', { name: 'c', lake, key: lake.key, maintains: 'table', tables });
    expect(crawler.s3TargetInput[0].path).toMatch(/-us-east-1\/runs\/out\/$/);
  });
});
