import { cpSync, writeFileSync } from 'node:fs';
import { files, folder, stream } from 'lakewright';
import { runFiles } from '../../../engine/landing/run-files';
import { runFolder } from '../../../engine/discovery/run-folder';
import { fileStates } from '../../../engine/repair/file-states';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { RejectStore } from '../../../engine/repair/reject-store';
import { rejectionsOf } from '../../../engine/repair/rejections';
import { rebuildFiles, removeRows, replayFiles } from '../../../engine/repair/repair-files';
import { replayStream } from '../../../engine/repair/replay-stream';
import { sendFiles } from '../../../engine/send/send-files';
import { datasetStatus, fileStatus } from '../../../cli/operate/status';
import { partitionRange, timeRange } from '../../../engine/repair/time-range';
import { rowsOf } from '../../../engine/query/result';
import { writeParquet } from '../../../engine/stream-runs/write-parquet';
import { runStream } from '../../../engine/stream-runs/run-stream';
import { repairSettings } from '../../../model/repair/settings';
import { tempFolder } from '../../support/files';
import { acceptPuts, awsError, fakeAws } from '../../support/fake-aws';
import { asRecords, deliver, fileOf, glueTable, intercepted, jsonLines, lakeOf, transformOf } from './lake';

const aws = fakeAws();
const events = (options = {}, columns = {}) =>
  stream('events', { columns: { n: 'int', at: 'timestamp', ...columns }, partition: { by: 'at' }, ...options });
const on = (day, n) => ({ n, at: `2024-03-0${day} 12:00:00` });
const numbers = async (lake, table = 'events') =>
  (await lake.rows(`SELECT n FROM ${table} ORDER BY n`)).map(({ n }) => n);
const killed = () => Promise.reject(new Error('killed'));
const NOON = Date.parse('2024-03-05T12:00:00Z');

describe('replay', () => {
  const doubling = transformOf('(input) => input.values.map((n) => ({ n: n * 2, at: input.at }))');
  const [narrow, wide] = [events({ transform: doubling }), events({ transform: doubling }, { n: 'bigint' })];

  test('to an ORC table goes through Firehose: after a kill, every row is there once and none is transformed twice', async () => {
    const [narrow, wide] = ['int', 'bigint'].map((n) => events({ transform: doubling, format: 'orc' }, { n }));
    const before = lakeOf(narrow, tempFolder(), { local: false });
    await deliver(
      before.target,
      narrow,
      asRecords([
        { ...on(1), values: [1, 3e9, 4e9] },
        { ...on(2), values: [5e9, 0.25] },
      ]),
    );
    expect(await before.rejects()).toHaveLength(4);

    const after = lakeOf(wide, before.folder, { local: false });
    const stored = acceptPuts(aws);
    aws.answers.GetTable = () => glueTable(narrow);
    await expect(replayStream(after.target, wide)).rejects.toThrow(
      'column n is bigint here and int there. Deploy first',
    );
    aws.answers.GetTable = () => glueTable(wide);
    const untouched = await after.snapshot();
    expect(await replayStream(after.target, wide, { dryRun: true })).toMatchObject({
      tried: 4,
      rows: 3,
      stillRejected: 1,
    });
    expect([await after.snapshot(), stored]).toEqual([untouched, []]);

    const beforeLedger = (_method, key) => key.includes('open-rejections') && killed();
    await expect(replayStream(intercepted(after.target, beforeLedger), wide)).rejects.toThrow('killed');
    await replayStream(after.target, wide);
    await deliver(after.target, wide, stored.splice(0));
    expect(await numbers(after, 'events_deduplicated')).toEqual([2, 6e9, 8e9, 10e9]);

    expect(await replayStream(after.target, wide)).toMatchObject({ tried: 1, rows: 0, stillRejected: 1 });
    expect(stored).toEqual([]);
    expect(await after.rejects()).toMatchObject([{ reason: expect.stringContaining('0.5') }]);
  });

  test('takes a range of arrival, and files a row under its first arrival', async () => {
    const [strict, fixed] = ['int', 'double'].map((n) =>
      stream('events', { columns: { n }, partition: { since: '2024-01-01' } }),
    );
    const { target, folder } = lakeOf(strict);
    await deliver(target, strict, asRecords([{ n: 1.5 }]), NOON);
    await deliver(target, strict, asRecords([{ n: 2.5 }]), NOON + 3_600_000);
    const lake = lakeOf(fixed, folder, { version: 2 });
    await replayStream(lake.target, fixed, { range: timeRange({ to: '2024-03-05T12' }) });
    expect(await lake.rows('SELECT n, dt FROM events')).toEqual([{ n: 1.5, dt: '2024-03-05' }]);
    expect(await lake.rejects()).toMatchObject([{ input: '{"n":2.5}' }]);
  });

  test('a row stays open alone when its whole input fails, so its siblings are not sent again', async () => {
    const { target, folder } = lakeOf(narrow);
    await deliver(target, narrow, asRecords([{ ...on(1), values: [1, 3e9] }]));
    const throwing = events({ transform: transformOf('() => { throw new Error("broken") }') });
    expect(await replayStream(lakeOf(throwing, folder).target, throwing)).toMatchObject({
      rows: 0,
      reason: 't.js:1: broken',
    });
    const lake = lakeOf(wide, folder);
    await replayStream(lake.target, wide);
    expect(await numbers(lake)).toEqual([2, 6e9]);
  });

  describe('of one row among several', () => {
    const listing = (change) =>
      events({ transform: transformOf(`({ values, at }) => values${change}.map((n) => n && { n, at })`) });
    async function replayed(values, change) {
      const [first, fixed] = [listing(''), listing(change)];
      const { target, folder } = lakeOf(first);
      await deliver(target, first, asRecords([{ ...on(1), values }]));
      const lake = lakeOf(fixed, folder);
      const { reason } = await replayStream(lake.target, fixed);
      const after = [await numbers(lake), reason];
      await rebuildStream(lake.target, fixed, { allowDrops: true });
      return { after, rebuilt: await numbers(lake), open: await lake.rejects() };
    }
    const repair = '.map((n) => (n === "x" ? 9 : n))';
    const waits = [[1, 3], expect.stringContaining('Use "lakewright rebuild"')];

    test.each([
      ['repaired in place', repair, [[1, 3, 9], undefined], [1, 3, 9]],
      ['dropped in place', '.map((n) => (n === "x" ? null : n))', [[1, 3], undefined], [1, 3]],
      ['filtered out', '.filter((n) => n !== "x")', waits, [1, 3]],
      ['repaired and sorted', `${repair}.sort()`, waits, [1, 3, 9]],
      ['repaired behind a dropped one', `${repair}.slice(1)`, waits, [3, 9]],
    ])('%s doubles and loses none', async (_how, change, after, rebuilt) =>
      expect(await replayed([1, 'x', 3], change)).toEqual({ after, rebuilt, open: [] }),
    );

    test('sends no landed row again where the rejection does not say which have', async () => {
      const plain = listing('');
      const lake = lakeOf(plain);
      await deliver(lake.target, plain, asRecords([{ ...on(1), values: [1, 'x', 3] }]));
      const store = new RejectStore(lake.store, repairSettings(lake.target.deployment, plain));
      for await (const { name, open } of store.openBatches({}))
        await store.record({ name, open: open.map((each) => ({ ...each, siblings: undefined })) });
      expect(await replayStream(lake.target, plain)).toMatchObject({ rows: 0, stillRejected: 1 });
    });

    test.each([
      ['each was rejected', '({ rows }) => rows.map((row) => ({ ...row, n: "x" }))'],
      ['their input was', '() => { throw new Error("bug") }'],
    ])('sends only what a rebuild of one day has left, where %s', async (_what, code) => {
      const [broken, fixed] = [code, '({ rows }) => rows'].map((each) => events({ transform: transformOf(each) }));
      const { target, folder } = lakeOf(broken);
      await deliver(target, broken, asRecords([{ rows: [on(1, 1), on(2, 2), on(3, 'bad'), on(3, 3)] }]));
      const lake = lakeOf(fixed, folder);
      await rebuildStream(lake.target, fixed, { from: '2024-03-02', to: '2024-03-02' });
      expect(await replayStream(lake.target, fixed)).toMatchObject({ rows: 2, stillRejected: 1 });
      expect([await numbers(lake), await lake.rejects()]).toMatchObject([
        [1, 2, 3],
        [{ input: expect.stringContaining('bad') }],
      ]);
    });

    test('a rebuild counts a landed row that moves to the place of a rejected one and is rejected there', async () => {
      const [first, stricter] = [listing(''), listing('.slice(1).map((n) => n + 0.5)')];
      const { target, folder } = lakeOf(first);
      await deliver(target, first, asRecords([{ ...on(1), values: ['x', 1] }]));
      await expect(rebuildStream(lakeOf(stricter, folder).target, stricter)).rejects.toThrow(
        'rejects 1 row that had landed',
      );
    });

    test('sends all that its input now gives, where none had landed', async () =>
      expect((await replayed(['1 2 3'], '[0].split(" ")')).after).toEqual([[1, 2, 3], undefined]));
  });

  test("lists and recovers every shape of Firehose's error output", async () => {
    const lake = lakeOf(narrow);
    const raw = (n) => ({ ...on(1), values: [n] });
    const row = (n) => `{"n":${n},"at":"2024-03-01T12:00:00.000Z","record_id":"abc${n}-0-0"}\n`;
    const failed = (data, fields) => ({
      rawData: btoa(typeof data === 'string' ? data : JSON.stringify(data)),
      arrivalTimestamp: NOON,
      ...fields,
    });
    const crash = { errorCode: 'Lambda.FunctionError', errorMessage: 'Timed out' };
    // The validator kept this record, and its row landed, before Firehose counted it as failed.
    await deliver(lake.target, narrow, asRecords([raw(1)]), NOON);
    const output = {
      'processing-failed': jsonLines([failed(raw(1), crash), failed(raw(2), crash), failed(raw(2), crash)]),
      'format-conversion-failed': jsonLines([
        failed(row(11) + row(13), { lastErrorCode: 'DataFormatConversion.MalformedData', lastErrorMessage: 'Bad' }),
        failed(row(15), { ErrorCode: 'DataFormatConversion.ParseError', ErrorMessage: 'Worse' }),
      ]),
      activePartitionExceeded: `${jsonLines([failed(row(17), { errorCode: 'Exceeded', arrivalTimestamp: undefined })])}{"cut`,
    };
    for (const [type, body] of Object.entries(output)) await lake.store.put(`errors/events/${type}/2024-03-05/a`, body);

    expect((await rejectionsOf(lake.target, narrow)).reasons).toEqual([
      { count: 3, reason: 'Firehose processing-failed: Lambda.FunctionError: Timed out' },
      { count: 2, reason: 'Firehose format-conversion-failed: DataFormatConversion.MalformedData: Bad' },
      { count: 1, reason: 'Firehose activePartitionExceeded: Exceeded' },
      { count: 1, reason: 'Firehose activePartitionExceeded: This line of the error output holds no record.' },
      { count: 1, reason: 'Firehose format-conversion-failed: DataFormatConversion.ParseError: Worse' },
    ]);
    const expected = { tried: 8, rows: 7, stillRejected: 1 };
    expect(await replayStream(lake.target, narrow, { dryRun: true })).toMatchObject(expected);
    const beforeMark = (_method, key) => key.includes('recovered-errors/processing') && killed();
    await expect(replayStream(intercepted(lake.target, beforeMark), narrow)).rejects.toThrow('killed');
    expect(await replayStream(lake.target, narrow)).toMatchObject(expected);
    expect(await numbers(lake, 'events_deduplicated')).toEqual([2, 4, 4, 11, 13, 15, 17]);
    expect(await lake.rejects()).toMatchObject([{ input: '{"cut' }]);
    await rebuildStream(lake.target, narrow);
    expect(await numbers(lake)).toEqual([2, 4, 4, 11, 13, 15, 17]);
  });
});

describe('rebuild of a stream', () => {
  const wrong = events({
    transform: transformOf(
      '({ n, at }) => { if (n === 3) throw new Error("bug"); return n === 4 ? null : { n: n + 100, at } }',
    ),
  });
  const right = events({
    transform: transformOf('(input) => { if (input.n === 5) throw new Error("test data"); return input }'),
  });
  const input = fileOf(
    'events.jsonl',
    jsonLines([on(1, 1), on(2, 2), on(2, 3), on(2, 4), on(2, 5), on(3, 6), on(3, 3)]),
  );
  const secondDay = { from: '2024-03-02', to: '2024-03-02', allowRejects: true };
  const addSourceless = ({ store, layout }, n, id = `old${n}-0-0`) =>
    writeParquet(store, layout, right, `old${n}`, [
      [{ dt: '2024-03-02', json: JSON.stringify({ ...on(2, n), record_id: id }) }],
    ]);

  const shipped = tempFolder();
  beforeAll(() => runStream(lakeOf(wrong, shipped).target, wrong, [input]));
  function afterBadRelease(declared = right, options = {}) {
    const copy = tempFolder();
    cpSync(shipped, copy, { recursive: true });
    return lakeOf(declared, copy, options);
  }

  test('gives the rows and rejections of a clean run, and leaves other days untouched', async () => {
    const [lake, clean] = [afterBadRelease(), lakeOf(right)];
    await runStream(clean.target, right, [input]);
    const otherDays = async () => (await lake.snapshot('tables/')).filter((key) => !key.includes('03-02'));
    const [everything, others] = [await lake.snapshot(), await otherDays()];
    const expected = { partitions: [{ dt: '2024-03-02', before: 2, after: 3, unchanged: 0 }], rejected: 1 };
    expect(await rebuildStream(lake.target, right, { ...secondDay, dryRun: true })).toMatchObject(expected);
    expect(await lake.snapshot()).toEqual(everything);

    expect(await rebuildStream(lake.target, right, secondDay)).toMatchObject(expected);
    const day = "SELECT * FROM events WHERE dt = '2024-03-02' ORDER BY n";
    expect(await lake.rows(day)).toEqual(await clean.rows(day));
    expect(await otherDays()).toEqual(others);
    // The third day's rejection waits for its own rebuild, or a replay.
    expect(
      (await lake.rejects()).map(({ reason, input }) => [reason, JSON.parse(input).at.slice(8, 10)]).sort(),
    ).toEqual([
      ['t.js:1: bug', '03'],
      ['t.js:1: test data', '02'],
    ]);
    expect((await rebuildStream(lake.target, right, secondDay)).partitions).toEqual([]);

    await runStream(lake.target, right, [input]);
    expect([await numbers(lake), (await lake.rejects()).length]).toEqual([[1, 2, 3, 3, 4, 6], 1]);
  });

  test('takes no landed row out unasked, as a new required column would', async () => {
    const stricter = events({}, { tenant: { type: 'string', required: true } });
    const lake = afterBadRelease(stricter);
    const everything = await lake.snapshot('tables/');
    await expect(rebuildStream(lake.target, stricter)).rejects.toThrow(
      /rejects 4 rows that had landed, so no partition was changed\. It needs --allow-rejects.*tenant: The column is required/,
    );
    const { notes } = await rebuildStream(lake.target, stricter, { dryRun: true });
    expect([notes, await lake.snapshot('tables/')]).toEqual([[expect.stringContaining('--allow-rejects')], everything]);
  });

  test('lists an input that was dropped before, and is rejected today', async () => {
    const strict = events({
      transform: transformOf('(input) => { if (input.n === 4) throw new Error("four"); return input }'),
    });
    const lake = afterBadRelease(strict);
    expect(await rebuildStream(lake.target, strict)).toMatchObject({ rejected: 0 });
    expect([await numbers(lake), await lake.rejects()]).toMatchObject([
      [1, 2, 3, 3, 5, 6],
      [{ reason: 't.js:1: four' }],
    ]);
  });

  test('counts the rows that arrived in its range and are filed before it', async () => {
    const lake = lakeOf(right);
    await deliver(lake.target, right, asRecords([on(1, 1), on(2, 2), on(5, 3), on(6, 4)]), NOON);
    await deliver(lake.target, right, asRecords([on(1, 6)]), NOON - 86_400_000);
    const notes = async (from) => (await rebuildStream(lake.target, right, { from })).notes;
    expect(await notes('2024-03-05')).toEqual([expect.stringMatching(/: 2 rows\. --from 2024-03-01 takes those too/)]);
    expect(await notes('2024-03-01')).toEqual([]);
  });

  test('keeps rows without a source and rows that arrive meanwhile, and applies an exclusion to the rest', async () => {
    const lake = afterBadRelease();
    await addSourceless(lake, 50);
    await addSourceless(lake, 51, null);
    await addSourceless(lake, 52);
    await addSourceless(lake, null);
    let arrival;
    const busy = intercepted(
      lake.target,
      (method) => method === 'storeFile' && (arrival ??= deliver(lake.target, right, asRecords([on(2, 60)]))),
    );
    expect(await rebuildStream(busy, right, { ...secondDay, exclude: 'n IN (4, 52) -- tests' })).toMatchObject({
      carried: 5,
      excluded: 2,
    });
    expect(await numbers(lake)).toEqual([2, 3, 50, 51, 60, 101, 106, null]);
    await expect(rebuildStream(lake.target, right, { exclude: 'm = 1' })).rejects.toThrow(/^--exclude: .*\bm\b/);
  });

  test('refuses to move a row out of or into the range, and names the range that holds both days', async () => {
    const moving = events({ transform: transformOf('({ n, at }) => ({ n, at: n === 1 ? "2024-03-04" : at })') });
    const lake = lakeOf(moving);
    await runStream(lake.target, events(), [input]);
    const table = await lake.snapshot('tables/');
    for (const day of ['2024-03-01', '2024-03-04']) {
      await expect(rebuildStream(lake.target, moving, { from: day, to: day, allSources: true })).rejects.toThrow(
        /moves 1 row .* --from 2024-03-01 --to 2024-03-04\.$/,
      );
    }
    // By the index, the row's batch has nothing to do with the day that it would move to.
    expect(await rebuildStream(lake.target, moving, { from: '2024-03-04', to: '2024-03-04' })).toMatchObject({
      rewritten: 0,
    });
    expect(await lake.snapshot('tables/')).toEqual(table);
  });

  test('carries history into a new version with other types and partitions', async () => {
    const next = events(
      { partition: { by: 'at', every: 'month' }, transform: transformOf('(input) => ({ ...input, tag: "new" })') },
      { n: 'decimal(3,1)', tag: 'string' },
    );
    const old = afterBadRelease();
    await addSourceless(old, 50);
    await addSourceless(old, 51, null);
    await addSourceless(old, 5000);
    const [lake, first] = [lakeOf(next, old.folder, { version: 2 }), await old.snapshot('tables/events/v1/')];
    const { notes } = await rebuildStream(lake.target, next);
    expect(notes).toEqual([
      expect.stringMatching(/^1 row without a kept source cannot follow and stay.* in v1: n is 5000/),
    ]);
    expect((await rebuildStream(lake.target, next, { from: '2024-03', to: '2024-03' })).partitions).toEqual([]);
    expect(
      await lake.rows('SELECT tag, dt, count(*) AS c, sum(n) AS total FROM events GROUP BY 1, 2 ORDER BY 1'),
    ).toEqual([
      { tag: 'new', dt: '2024-03', c: 7, total: 24 },
      { tag: null, dt: '2024-03', c: 2, total: 101 },
    ]);
    expect(await old.snapshot('tables/events/v1/')).toEqual(first);
  });

  test('keeps every type exact, from sources and from an earlier version', async () => {
    const columns = {
      big: 'bigint',
      money: 'decimal(30,4)',
      x: 'double',
      day: 'date',
      deep: 'array<struct<k:map<string,timestamp>,ok:boolean>>',
      text: 'string',
    };
    const [rich, monthly] = [events({}, columns), events({ partition: { by: 'at', every: 'month' } }, columns)];
    const record = {
      ...on(1, 1),
      big: '9223372036854775807',
      money: '12345678901234567890.1234',
      x: 0.1,
      day: '2024-02-29',
      deep: [{ k: { Key: '2024-01-01T00:00:00.123Z' }, ok: true }],
      text: 'a "b"\n😀',
    };
    const lake = lakeOf(rich);
    await deliver(lake.target, rich, asRecords([record, on(1, 2)]));
    const all =
      'SELECT CAST(big AS varchar) AS big, CAST(money AS varchar) AS money, x, day, deep, text, record_id FROM events ORDER BY n';
    const rows = await lake.rows(all);
    expect(await rebuildStream(lake.target, rich)).toMatchObject({ partitions: [], carried: 0 });
    await lake.store.delete((await lake.snapshot('sources/')).map((entry) => entry.split(' ')[0]));
    const next = lakeOf(monthly, lake.folder, { version: 2 });
    expect(await rebuildStream(next.target, monthly)).toMatchObject({ carried: 2, notes: [] });
    expect(await next.rows(all)).toEqual(rows);
  });

  test('refuses a deployed ORC table, and a stream that is not deployed', async () => {
    const orc = events({ format: 'orc' });
    await expect(rebuildStream(lakeOf(orc, tempFolder(), { local: false }).target, orc)).rejects.toThrow(
      "is stored as ORC, and a rebuild writes Parquet only. Set format: 'parquet'",
    );
    aws.answers.GetTable = () => awsError(400, 'EntityNotFoundException');
    await expect(rebuildStream(afterBadRelease(right, { local: false }).target, right)).rejects.toThrow(
      'it has no table. Deploy first',
    );
  });

  test('status counts open rejections and says when rows last landed', async () => {
    const { target } = afterBadRelease();
    expect(await rowsOf(await datasetStatus(target, [right], Date.now() + 7_500_000))).toMatchObject([
      { dataset: 'events', age: '2 hours', rejected_rows: 2 },
    ]);
  });
});

describe('files', () => {
  const trips = (n, more = {}) => files('trips', { columns: { n, at: 'date' }, partition: { by: 'at' }, ...more });
  const inputs = {
    'jan.csv': 'n,at\n1,2024-01-01\n',
    'feb.csv': 'n,at\n2,2024-02-01\n',
    'big.csv': 'n,at\n3000000000,2024-03-01\n',
  };
  const states = async ({ target }) =>
    Object.fromEntries(
      (await fileStates(target, target.project.platform.datasets[0])).map(({ file, state }) => [file, state]),
    );
  const options = () => ({ lake: tempFolder() });

  test('a refused file is replayed, a file is removed, and a rebuild fills the next version without it', async () => {
    const [narrow, wide, retyped] = [trips('int'), trips('bigint'), trips('double')];
    const first = lakeOf(narrow, tempFolder(inputs));
    await runFiles(
      first.target,
      narrow,
      Object.keys(inputs).map((name) => `${first.folder}/${name}`),
    );
    await first.target.store('landing').put('trips/unseen.csv', 'n,at\n4,2024-04-01\n');
    expect(await states(first)).toEqual({
      'big.csv': 'refused',
      'feb.csv': 'landed',
      'jan.csv': 'landed',
      'unseen.csv': 'waiting',
    });
    expect(await first.rejects()).toMatchObject([
      { id: 'big.csv', reason: expect.stringContaining('line 2, column n') },
    ]);

    const lake = lakeOf(wide, first.folder);
    expect((await replayFiles(lake.target, wide, {}, { ...options(), dryRun: true })).lines).toEqual([
      'trips: 2 files would be read again',
      '  big.csv (refused)',
      '  unseen.csv (waiting)',
    ]);
    await replayFiles(lake.target, wide, {}, options());
    await expect(removeRows(lake.target, wide, 'jen.csv', options())).rejects.toThrow('Did you mean "jan.csv"?');
    await removeRows(lake.target, wide, 'jan.csv', options());
    expect(await numbers(lake, 'trips')).toEqual([2, 4, 3e9]);
    const february = await rebuildFiles(lake.target, wide, {
      ...options(),
      from: '2024-02',
      to: '2024-02',
      dryRun: true,
    });
    expect(february.lines.slice(1)).toEqual(['  feb.csv (landed)']);

    const next = lakeOf(retyped, first.folder, { version: 2 });
    expect(await states(next)).toMatchObject({ 'feb.csv': 'outdated', 'jan.csv': 'removed' });
    expect((await rebuildFiles(next.target, retyped, options())).failures).toEqual([]);
    expect(await numbers(next, 'trips')).toEqual([2, 4, 3e9]);
  });

  test('a rebuild carries over the rows whose upload is gone or refused, or counts those that cannot follow', async () => {
    const first = lakeOf(trips('bigint'), tempFolder(inputs));
    await runFiles(
      first.target,
      trips('bigint'),
      Object.keys(inputs).map((name) => `${first.folder}/${name}`),
    );
    await first.target.store('landing').delete(['trips/big.csv']);
    writeFileSync(`${first.folder}/feb.csv`, 'n,at\nx,2024-02-01\n');
    await runFiles(first.target, trips('bigint'), [`${first.folder}/feb.csv`]);

    const narrow = lakeOf(trips('int'), first.folder, { version: 2 });
    expect(await rowsOf(await fileStatus(narrow.target, trips('int')))).toMatchObject([
      { rows: 0 },
      { rows: 0 },
      { rows: 0 },
    ]);
    expect((await rebuildFiles(narrow.target, trips('int'), options())).failures).toEqual([
      expect.stringMatching(/^feb.csv was refused/),
      expect.stringMatching(/^big.csv was refused.*3000000000/s),
      'The table lacks 1 row of big.csv, kept under tables/trips/v1/.',
    ]);
    expect(await numbers(narrow, 'trips')).toEqual([1, 2]);

    const wide = lakeOf(trips('decimal(12,2)'), first.folder, { version: 3 });
    expect((await rebuildFiles(wide.target, trips('decimal(12,2)'), options())).failures).toHaveLength(1);
    expect(await numbers(wide, 'trips')).toEqual([1, 2, 3e9]);
    expect(await states(wide)).toEqual({ 'big.csv': 'landed', 'feb.csv': 'refused', 'jan.csv': 'landed' });
  });

  test("a folder's file is removed, and stays out of a rebuild", async () => {
    const drop = folder('drop');
    const lake = lakeOf(drop, tempFolder(inputs));
    await runFolder(lake.target, drop, [`${lake.folder}/jan.csv`, `${lake.folder}/feb.csv`]);
    await removeRows(lake.target, drop, 'jan.csv', options());
    await rebuildFiles(lake.target, drop, options());
    expect(await numbers(lake, '"drop"')).toEqual([2]);
  });

  test('send checks every file first, skips what is uploaded, and replaces nothing unasked', async () => {
    const dataset = trips('int');
    const lake = lakeOf(dataset);
    const from = tempFolder({ ...inputs, '2023/jan.csv': 'n,at\n9,2023-01-01\n', '2023/.DS_Store': '' });
    const send = (names, more?) =>
      sendFiles(
        lake.target,
        dataset,
        names.map((name) => `${from}/${name}`),
        more,
      );
    await expect(send(['jan.csv', 'big.csv'])).rejects.toThrow(/nothing was sent.*big.csv was refused: line 2/s);
    await expect(send(['jan.csv', '2023/jan.csv'])).rejects.toThrow('Several files are named jan.csv');
    await send(['jan.csv'], { dryRun: true });
    expect(await states(lake)).toEqual({});
    await send(['jan.csv']);
    expect((await send(['jan.csv', '2023']))[1]).toBe('  skipped: 1 file uploaded already');
    expect(await states(lake)).toEqual({ '2023/jan.csv': 'waiting', 'jan.csv': 'waiting' });
    await expect(send(['2023/jan.csv'])).rejects.toThrow('jan.csv exists with other content');
    await send(['2023/jan.csv'], { replace: true });
    expect(String((await lake.target.store('landing').get('trips/jan.csv')).body)).toContain('2023');
  });

  test('a deployed rebuild runs the state machine for each file, resumes, and reports a refusal', async () => {
    const dataset = trips('int');
    const lake = lakeOf(dataset, tempFolder(), { local: false });
    for (const name of ['a.csv', 'b.csv']) await lake.target.store('landing').put(`trips/${name}`, '');
    const started = () =>
      aws.calls
        .splice(0)
        .filter(({ operation }) => operation === 'StartExecution')
        .map(({ input }) => JSON.parse(input.input).file)
        .sort();
    let second = awsError(400, 'AccessDeniedException');
    aws.answers = {
      GetTable: () => glueTable(dataset),
      StartExecution: ({ input }) => ({ executionArn: JSON.parse(input).file }),
      DescribeExecution: ({ executionArn }) => (executionArn === 'a.csv' ? { status: 'SUCCEEDED' } : second),
    };
    const same = options();
    await expect(rebuildFiles(lake.target, dataset, same)).rejects.toThrow('AccessDenied');
    expect(started()).toEqual(['a.csv', 'b.csv']);
    second = { status: 'FAILED', cause: 'b.csv was refused' };
    expect((await rebuildFiles(lake.target, dataset, same)).failures).toEqual(['b.csv was refused']);
    expect(started()).toEqual(['b.csv']);
  });
});

describe('times', () => {
  test.each([
    ['2024-02', '2024-02-01T00:00Z', '2024-03-01T00:00Z'],
    ['2024-02-29', '2024-02-29T00:00Z', '2024-03-01T00:00Z'],
    ['2024-02-29-23', '2024-02-29T23:00Z', '2024-03-01T00:00Z'],
    ['2024-02-29 14:30', '2024-02-29T14:30Z', '2024-02-29T14:31Z'],
    ['2024-02-29T14:30:05+02:00', '2024-02-29T12:30:05Z', '2024-02-29T12:30:06Z'],
  ])('%s is included whole', (time, from, to) => {
    expect(timeRange({ from: time, to: time })).toEqual({ from: Date.parse(from), to: Date.parse(to) });
  });

  test('counts back from now', () => expect(timeRange({ from: '2 hours ago' }, NOON).from).toBe(NOON - 7_200_000));

  test.each(['2023-02-29', '03/04/2024', 'yesterday', '2024-01-01T24', ''])('refuses "%s"', (from) => {
    expect(() => timeRange({ from })).toThrow('Use a UTC time like');
  });

  test('refuses a reversed range, and one that cuts a partition', () => {
    expect(() => timeRange({ from: '2024-02', to: '2024-01' })).toThrow('is after --to');
    expect(() => partitionRange({ to: '2024-02-10' }, 'month')).toThrow('Use --to 2024-02.');
    expect(partitionRange({ from: '2024-02-10', to: '2024-02-10' }, 'hour')).toMatchObject({
      first: '2024-02-10-00',
      last: '2024-02-10-23',
    });
  });
});
