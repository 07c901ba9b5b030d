import { stream } from 'lakewright';
import { describeReplay } from '../../../cli/operate/describe-repair';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { rejectionsOf } from '../../../engine/repair/rejections';
import { replayStream } from '../../../engine/repair/replay-stream';
import { runStream } from '../../../engine/stream-runs/run-stream';
import { asRecords, deliver, fileOf, jsonLines, transformOf } from '../repair/lake';
import { afterEachKill, expiringLake, today } from './lake';

afterEach(() => jest.restoreAllMocks());

const eventsWith = (options = {}) =>
  stream('events', {
    columns: { who: 'string', n: 'int', at: 'date' },
    partition: { by: 'at' },
    expireAfter: '10 days',
    ...options,
  });
const events = eventsWith();
const lakeOf = (dataset = events, ...more) => expiringLake({ datasets: [dataset] }, ...more);
const send = (lake, day, rows, dataset = events) => deliver(lake.target, dataset, asRecords(rows), Date.parse(day));
const people = async (lake) => (await lake.rows('SELECT who FROM events ORDER BY 1')).flat();

/** On 20 March, the partitions before 10 March have expired. */
async function filled(dataset = events) {
  today('2025-03-20');
  const lake = lakeOf(dataset);
  await send(
    lake,
    '2025-03-01',
    [
      { who: 'gone-a', at: '2025-03-01' },
      { who: 'gone-rejected', n: 'x' },
    ],
    dataset,
  );
  await send(
    lake,
    '2025-03-09',
    [
      { who: 'live-early', at: '2025-03-10' },
      { who: 'gone-rejected-too', n: 'x' },
    ],
    dataset,
  );
  const late = [
    { who: 'gone-late', at: '2025-03-09' },
    { who: 'live-b', at: '2025-03-19' },
  ];
  await send(lake, '2025-03-19', [...late, { who: 'live-rejected', n: 'x', at: '2025-03-02' }], dataset);
  await lake.putOn('2025-03-05', 'lake', 'errors/events/failed/old', 'gone-error');
  await lake.putOn('2025-03-15', 'lake', 'errors/events/failed/new', '');
  return lake;
}

test('deletes expired partitions with their sources and rejections, also where a batch has live ones too', async () => {
  const lake = await filled();
  const before = await lake.texts();
  const dry = await lake.expire({ dryRun: true });
  expect(await lake.texts()).toEqual({ ...before, 'state/events/lease.json': expect.anything() });

  const done = await lake.expire({ limits: { objects: 1, tasks: 1 } });
  expect(done).toEqual(dry);
  expect(done.counts).toMatchObject({ partitions: 2, sources: 3, rejections: 3 });
  expect(await people(lake)).toEqual(['live-b', 'live-early']);
  expect(await lake.found('gone-', 'live-early', 'live-rejected')).toEqual(['live-early', 'live-rejected']);
  expect(await lake.keys('errors/')).toEqual(['errors/events/failed/new']);
  expect(await rejectionsOf(lake.target, events)).toMatchObject({ rows: 1 });
  expect(await rebuildStream(lake.target, events)).toMatchObject({ rewritten: 0, carried: 0 });
  expect(Object.values((await lake.expire()).counts)).toEqual([0, 0, 0, 0, 0, 0]);

  today('2025-03-30');
  await lake.expire();
  expect((await lake.keys('')).filter((key) => !key.startsWith('state/'))).toEqual([]);
});

test('a run that is killed at any write loses no live row, and the next one finishes its work', async () => {
  const { contents, expected } = await afterEachKill(await filled(), { datasets: [events] }, async (lake) =>
    Object.entries(await lake.texts()).filter(([key]) => !key.endsWith('lease.json')),
  );
  expect(contents.length).toBeGreaterThan(8);
  for (const content of contents) expect(content).toEqual(expected);
});

test('no run, replay or rebuild brings an expired partition back, until the period is longer', async () => {
  const lake = await filled();
  const file = fileOf(
    'late.jsonl',
    jsonLines([
      { who: 'gone-again', at: '2025-03-03' },
      { who: 'live-c', at: '2025-03-10' },
    ]),
  );
  await lake.expire();
  expect(await runStream(lake.target, events, [file])).toMatchObject({
    landed: 1,
    dropped: 1,
    notes: ['1 row dropped, whose partitions have expired'],
  });
  const mended = eventsWith({ transform: transformOf('(row) => ({ ...row, n: null })') });
  const replayed = await replayStream(lakeOf(mended, lake.folder).target, mended);
  expect(describeReplay('events', replayed)).toBe(
    'events: 1 rejection tried, 0 rows replayed, 0 still rejected\n  1 row dropped, whose partitions have expired',
  );
  await rebuildStream(lake.target, events);
  expect(await people(lake)).toEqual(['live-b', 'live-c', 'live-early']);
  await lake.expire();
  expect(await lake.found('gone-again')).toEqual([]);

  const longer = eventsWith({ expireAfter: '1 month' });
  expect(await runStream(lakeOf(longer, lake.folder).target, longer, [file])).toMatchObject({ landed: 2 });
});

test('old rows land in a lake that has had no run of expire', async () => {
  const lake = lakeOf();
  await runStream(lake.target, events, [fileOf('a.jsonl', jsonLines([{ who: 'sample', at: '2020-01-01' }]))]);
  expect(await people(lake)).toEqual(['sample']);
});

test('a transform that dates live rows as expired loses them no source, and its rebuild asks first', async () => {
  const lake = await filled();
  const wrong = eventsWith({ transform: transformOf("(row) => ({ ...row, at: '2024-01-01' })") });
  await lakeOf(wrong, lake.folder).expire();
  await expect(rebuildStream(lakeOf(wrong, lake.folder).target, wrong)).rejects.toThrow('no longer gives 2 rows');
});

describe('under a transform that misdates some rows', () => {
  const withCode = (code) => eventsWith({ transform: transformOf(code) });
  const right = withCode('(input) => input.rows ?? input');
  const wrong = withCode(
    "(input) => (input.rows ?? [input]).map((row) => /misdated/.test(row.who) ? { ...row, n: 1, at: '2024-01-01' } : row)",
  );
  const [old, recent] = [{ at: '2025-03-02' }, { at: '2025-03-19' }];

  test.each([
    ['a batch with an index', '2025-03-19', false],
    ['a batch without one', '2025-03-02', true],
  ])('the source of every live row stays, and the others go: %s', async (_, day, isUnindexed) => {
    today('2025-03-20');
    const lake = lakeOf(right);
    const both = [
      { who: 'half', ...old },
      { who: 'misdated-b', ...recent },
    ];
    const rows = [{ who: 'gone', ...old }, { who: 'misdated-a', ...recent }, { rows: both }, { who: 'ok', ...recent }];
    await send(lake, day, rows, right);
    const index = (await lake.keys('sources/')).filter((key) => key.includes('.feeds'));
    if (isUnindexed) await lake.target.store('lake').delete(index);
    await lakeOf(wrong, lake.folder).expire({ limits: { objects: 1, tasks: 1 } });
    expect(await rebuildStream(lake.target, right)).toMatchObject({ rewritten: 0, carried: 0 });
    expect(await people(lake)).toEqual(['misdated-a', 'misdated-b', 'ok']);
    expect(await lake.found('gone')).toEqual([]);
  });

  test('a row that was dropped as expired on arrival, or is rejected, can be rebuilt until its arrival expires', async () => {
    today('2025-03-20');
    const lake = lakeOf(wrong);
    const rejected = [
      { who: 'half', ...old },
      { who: 'misdated-rejected', n: 'x', ...recent },
    ];
    await send(lake, '2025-03-19', [{ rows: rejected }], right);
    await lake.expire();
    await runStream(lake.target, wrong, [fileOf('a.jsonl', jsonLines([{ who: 'misdated-late', ...recent }]))]);
    await lake.expire();
    const mended = withCode('(input) => (input.rows ?? [input]).map((row) => ({ ...row, n: 1 }))');
    await rebuildStream(lakeOf(mended, lake.folder).target, mended);
    expect(await people(lake)).toEqual(['misdated-late', 'misdated-rejected']);
    today('2025-03-31');
    await lake.expire();
    expect(await lake.keys('sources/')).toEqual([]);
  });

  test('a row that is only in an earlier version keeps its source', async () => {
    today('2025-03-20');
    const lake = lakeOf(right);
    await send(
      lake,
      '2025-03-02',
      [
        { who: 'gone', ...old },
        { who: 'misdated', ...recent },
      ],
      right,
    );
    await lakeOf(wrong, lake.folder, 2).expire();
    expect(await rebuildStream(lakeOf(right, lake.folder, 2).target, right)).toMatchObject({ carried: 0 });
    expect(await lake.found('gone')).toEqual([]);
  });
});

test('a batch of an ORC table, whose ids cannot be read, stays until all of its rows have expired', async () => {
  today('2025-03-20');
  const lake = lakeOf();
  await send(lake, '2025-03-02', [
    { who: 'first', at: '2025-03-02' },
    { who: 'second', at: '2025-03-19' },
  ]);
  const store = lake.target.store('lake');
  for (const key of await lake.keys('tables/')) await store.delete([key]).then(() => store.put(`${key}.orc`, 'ORC'));
  await lake.expire();
  expect(await lake.found('first', 'second')).toEqual(['first', 'second']);
  today('2025-03-30');
  await lake.expire();
  expect(await lake.keys('sources/')).toEqual([]);
});

test('rows outlive their sources through a rebuild into a new version, and expire in both versions', async () => {
  const lake = await filled(eventsWith({ expireAfter: undefined, expireSourcesAfter: '5 days' }));
  expect((await lake.expire()).counts).toMatchObject({ partitions: 0, sources: 2 });
  expect(await lake.found('gone-rejected')).toEqual([]);
  const monthly = eventsWith({ partition: { by: 'at', every: 'month' }, expireSourcesAfter: '5 days' });
  const next = lakeOf(monthly, lake.folder, 2);
  await rebuildStream(next.target, monthly);
  await next.expire();
  expect(await people(next)).toEqual(['gone-a', 'gone-late', 'live-b', 'live-early']);

  today('2025-04-10');
  expect((await next.expire()).counts.partitions).toBe(0);
  today('2025-04-11');
  expect((await next.expire()).counts.partitions).toBe(5);
  expect(await next.keys('tables/')).toEqual([]);
});

test('a version that is partitioned by another time expires only after a rebuild, and then whole', async () => {
  const lake = lakeOf(events, (await filled(eventsWith({ partition: undefined }))).folder, 2, 2);
  await expect(lake.expire()).rejects.toThrow('only under tables/events/v1/');
  await rebuildStream(lake.target, events);
  await lake.expire();
  expect([await people(lake), await lake.keys('tables/events/v1/')]).toEqual([['live-b', 'live-early'], []]);
});

describe('after an expiry and a change of partition.by', () => {
  async function changed(dataset) {
    const { folder, expire } = await filled(eventsWith({ partition: undefined }));
    await expire();
    return lakeOf(dataset, folder, 2, 2);
  }

  test('a row whose stored date has expired is no loss', async () => {
    const lake = await changed(events);
    expect(await rebuildStream(lake.target, events)).toMatchObject({ dropped: 0 });
    await lake.expire();
    expect(await rebuildStream(lake.target, events)).toMatchObject({ rewritten: 0, dropped: 0 });
    expect(await people(lake)).toEqual(['live-b']);
  });

  test('a live row that the transform dates as expired still is', async () => {
    const wrong = eventsWith({ transform: transformOf("(row) => ({ ...row, at: '2024-01-01' })") });
    await expect(rebuildStream((await changed(wrong)).target, wrong)).rejects.toThrow('no longer gives 1 row ');
  });
});

test('a stream that is partitioned by arrival expires by it', async () => {
  const arriving = eventsWith({ partition: undefined });
  const lake = await filled(arriving);
  await lake.expire();
  expect(await people(lake)).toEqual(['gone-late', 'live-b']);
  expect(await lake.found('gone-a', 'live-early', 'gone-rejected')).toEqual([]);
});
