import { derivedTable, files, folder, sql, stream, view, warehouseExport, warehouseTable } from 'lakewright';
import { costMarkdown } from '../../cli/review/print-cost';
import { pricingOf } from '../../engine/cost/pricing';
import { dollars, estimate } from '../../model/cost/estimate';
import { runsOf } from '../../model/cost/usage';
import { deployment } from '../../model/platform/deployment';
import { declaredResources } from '../../stacks/declared-resources';
import { lakewright } from '../support/cli';
import { tempFolder } from '../support/files';
import { testPlatform } from '../support/synth';

const columns = { n: 'int', day: 'date' };
const events = (options = {}) => stream('events', { columns, ...options });
const resourcesOf = (lists, environment) => declaredResources(deployment(testPlatform(lists, environment), 'test'));
const pricing = (datasets, { folder = tempFolder(), rates = {}, month = 1, ...lists } = {}) =>
  pricingOf({ platform: testPlatform({ datasets, ...lists }), folder }, rates, month);
const usd = ({ lines }, pattern: RegExp) =>
  lines
    .filter(({ dataset, price }) => pattern.test(`${dataset} ${price}`))
    .reduce((sum, line) => sum + line.monthlyUsd, 0);

const direct = resourcesOf({ datasets: [events()] });
const kinesis = resourcesOf({ datasets: [events({ source: 'kinesis' })] });

// Worked by hand from AWS's prices, for Firehose and the requests that it causes.
test.each([
  [100, false, 62],
  [5000, false, 3006],
  [100, true, 6],
  [5000, true, 179],
])('%d rows of 200 bytes a second, with pack: %s, cost about $%d', async (rowsPerSecond, pack, worked) => {
  const bill = estimate(direct, await pricing([events({ pack, volume: { rowsPerSecond, bytesPerRow: 200 } })]));
  const idle = estimate(direct, await pricing([events()]));
  expect(Math.abs((bill.monthlyUsd - idle.monthlyUsd) / worked - 1)).toBeLessThan(0.1);
  expect(bill.saving?.advice).toEqual(pack ? undefined : expect.stringContaining('pack: true'));
});

test('following the advice saves what it says', async () => {
  const volume = { rowsPerSecond: 1000, bytesPerRow: 200 };
  const before = estimate(kinesis, await pricing([events({ source: 'kinesis', volume })]));
  const after = estimate(kinesis, await pricing([events({ source: 'kinesis', volume, pack: true })]));
  expect(before.monthlyUsd - after.monthlyUsd).toBeCloseTo(before.saving.monthlyUsd);
  // Each record is rounded up to 1 KB: 2.628 billion KB at 8 cents a GB.
  expect(usd(before, /on-demand.in/)).toBeCloseTo(200.5, 1);
});

test('storage grows by the month, and a rate takes its row size from the samples', async () => {
  const sample = `${tempFolder({ 'a.jsonl': '{"n":1}\n{"n":123}\n' })}/a.jsonl`;
  const at = (month) => pricing([events({ samples: [sample] })], { rates: { rowsPerSecond: 1000 }, month });
  expect((await at(1)).volumes.streams.get('events')).toEqual({ rowsPerSecond: 1000, bytesPerRow: 8 });
  expect(usd(estimate(direct, await at(3)), /storage/)).toBeCloseTo(5 * usd(estimate(direct, await at(1)), /storage/));
  await expect(pricing([events()], { rates: { rowsPerSecond: 1 } })).rejects.toThrow('Give it volume.bytesPerRow');
});

test('a million small files cost under a tenth in batches, but large ones still take a run each', async () => {
  const billOf = async (bytesPerFile, batchEvery) => {
    const datasets = [files('logs', { columns, batchEvery, volume: { filesPerDay: 33_000, bytesPerFile } })];
    return estimate(resourcesOf({ datasets }), await pricing(datasets));
  };
  const [batched, alone] = [await billOf(20_000, '15 minutes'), await billOf(20_000, undefined)];
  expect(batched.monthlyUsd).toBeLessThan(alone.monthlyUsd / 10);
  expect(usd(await billOf(5e6, '15 minutes'), /states/)).toBeCloseTo(usd(alone, /states/) + 0.58, 1);
});

test('a folder pays for crawls on each run, and an export only for each new day', async () => {
  const volume = { filesPerDay: 24, bytesPerFile: 1e6 };
  const datasets = [files('sales', { columns, volume }), folder('drop', { schedule: '1 hour', volume })];
  const table = warehouseTable('loaded', { from: datasets[0] });
  const warehouse = [table, warehouseExport('facts', { from: table, columns, partitionBy: 'day' })];
  const resources = resourcesOf({ datasets, warehouse }, { warehouse: { nodes: 2 } });
  const bill = estimate(resources, await pricing(datasets, { warehouse }));
  const crawlers = resources.filter(({ type, name }) => type === 'aws_glue_crawler' && name.startsWith('folder-'));
  expect(usd(bill, /^drop glue.crawler/) / crawlers.length).toBeCloseTo(53.5, 1);
  expect(usd(bill, /^facts glue.crawler/)).toBeCloseTo(2.23);
  expect([usd(bill, /ra3.large/), usd(bill, /vpc/)]).toEqual([expect.closeTo(792.78), expect.closeTo(14.6)]);
});

test("an import's listings grow with its bucket, and are not taken for runs of its folder", async () => {
  const drop = folder('drop', { volume: { filesPerDay: 24_000, bytesPerFile: 1000 } });
  const plain = resourcesOf({ datasets: [drop] });
  const imported = resourcesOf({ datasets: [drop] }, { imports: [{ dataset: drop, from: 's3://theirs/' }] });
  const added = async (month, pattern) => {
    const priced = await pricing([drop], { month });
    return usd(estimate(imported, priced), pattern) - usd(estimate(plain, priced), pattern);
  };
  // 730 runs list a month's 730,000 more names twice, at half a cent for a million.
  expect((await added(2, /s3.put/)) - (await added(1, /s3.put/))).toBeCloseTo(5.33);
  expect(await added(1, /glue/)).toBe(0);
});

test('an hourly table scans a day of its source if it is incremental, all of it if not, and nothing while that is idle', async () => {
  const source = (volume) => events({ partition: { by: 'day' }, volume });
  const listsOf = (dataset) => {
    const daily = { columns: { day: 'date' }, sql: sql`SELECT DISTINCT day FROM ${dataset}` };
    return {
      datasets: [dataset],
      tables: [derivedTable('whole', daily), derivedTable('recent', { ...daily, incremental: { by: 'day' } })],
    };
  };
  const resources = resourcesOf(listsOf(source()));
  const billAt = async (volume) => {
    const { datasets, tables } = listsOf(source(volume));
    return estimate(resources, await pricing(datasets, { tables }));
  };
  const bill = await billAt({ rowsPerSecond: 1000, bytesPerRow: 200 });
  // 730 queries of half a month's 105 GB, and of a day's.
  expect([usd(bill, /^whole athena/), usd(bill, /^recent athena/)]).toEqual([
    expect.closeTo(174.5, 0),
    expect.closeTo(11.5, 0),
  ]);
  expect(usd(await billAt(), /athena/)).toBe(0);
});

test('an incremental table is priced at all rows of a source that it reads whole, also through a view', async () => {
  const volume = { rowsPerSecond: 1000, bytesPerRow: 200 };
  const [byArrival, byDay] = [events({ volume }), stream('dated', { columns, partition: { by: 'day' }, volume })];
  const idle = files('idle', { columns });
  const shown = view('shown', { columns, sql: sql`SELECT n, day FROM ${byArrival}` });
  const daily = (name, from) =>
    derivedTable(name, { columns, sql: sql`SELECT n, day FROM ${from}`, incremental: { by: 'day' } });
  const tables = [
    daily('direct', byArrival),
    daily('viewed', shown),
    daily('joined', sql`${byDay} JOIN ${idle} USING (n, day)`),
  ];
  const [datasets, lists] = [[byArrival, byDay, idle], { tables, views: [shown] }];
  const resources = tables.map(({ name }) => ({ type: 'aws_glue_catalog_table', name: `table-${name}`, values: {} }));
  const bill = estimate(resources, await pricing(datasets, lists));
  expect(tables.map(({ name }) => Math.round(usd(bill, new RegExp(`^${name} athena`))))).toEqual([174, 174, 11]);
});

test("a user's prices replace the listed ones, and a wrong one is refused", async () => {
  const withPrices = (text) => pricing([events()], { folder: tempFolder({ 'lakewright.prices.json': text }) });
  expect(usd(estimate(direct, await withPrices('{"kms.key": 3}')), /^\(lake\) kms/)).toBe(3);
  await expect(withPrices('{"kms.keys": 3}')).rejects.toThrow('kms.key');
  await expect(withPrices('{"kms.key": -1}')).rejects.toThrow('US dollars');
  await expect(withPrices('{')).rejects.toThrow('is not JSON');
});

test.each([
  ['rate(60 minutes)', 730],
  ['cron(0 6 * * ? *)', 730 / 24],
  ['cron(0/15 8-17 ? * MON-FRI *)', (40 * 5 * 730) / 24 / 7],
  ['cron(0 22-1 1,L * ? *)', 8],
  ['cron(0 0 ? JAN,JUL 2#1 *)', 1 / 6],
])('%s fires %d times a month', (expression, runs) => expect(runsOf(expression)).toBeCloseTo(runs));

const planOf = (before, after) => ({
  resource_changes: after.map(({ type, name, values }) => {
    const earlier = before.find((each) => each.type === type && each.name === name);
    return { type, name, change: { before: earlier?.values ?? null, after: values } };
  }),
});

test('the review shows what a plan adds, and nothing where the bill stays the same', async () => {
  const priced = await pricing([events()]);
  expect(costMarkdown([planOf(direct, kinesis)], priced)).toMatch(
    /Estimated cost: `\+\$29\.\d\d` a month.*\n\n- `events`, Kinesis: `\+\$29\.20`\n/,
  );
  expect(costMarkdown([planOf(direct, direct)], priced)).toBe('');
});

test('the command prints lines that add up to its total', async () => {
  const { stdout } = await lakewright(['cost', '--env', 'dev', '--format', 'json', '--files-per-day', '10']);
  const [dev, ...others] = JSON.parse(stdout).environments;
  expect([dev.name, others, dev.monthlyUsd]).toEqual(['dev', [], expect.closeTo(usd(dev, /./))]);
  expect(usd(dev, /^people kinesis/)).toBeCloseTo(29.2);
  expect(usd(dev, /^green_trips lambda/)).toBeGreaterThan(0);
});

const busy = { rowsPerSecond: 500, bytesPerRow: 200 };
const sales = (filesPerDay) => files('sales', { columns, volume: { filesPerDay, bytesPerFile: 1e8 } });

test.each([
  ['pack', events({ volume: busy }), events({ volume: busy, pack: false })],
  ['rowsPerRecord', events({ volume: busy }), events({ volume: { ...busy, rowsPerRecord: 1 } })],
  ['filesPerDay', sales(1000), sales(10)],
])('the review shows a change to %s alone', async (_, old, changed) => {
  const [before, after] = [old, changed].map((dataset) => resourcesOf({ datasets: [dataset] }));
  const [was, priced] = [await pricing([old]), await pricing([changed])];
  const [from, to] = [estimate(before, was), estimate(after, priced)].map(({ monthlyUsd }) => dollars(monthlyUsd));
  expect(costMarkdown([planOf(before, after)], priced)).toContain(`from \`${from}\` to \`${to}\``);
  expect(costMarkdown([planOf(after, after)], priced)).toBe('');
});
