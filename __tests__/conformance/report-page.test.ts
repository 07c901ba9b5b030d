import { check, dashboard, dataSet, derivedTable, files, sql } from 'lakewright';
import { existsSync, utimesSync } from 'node:fs';
import { basename, join } from 'node:path';
import { refresh } from '../../engine/tables/refresh';
import { manifestKey, prefixesOf } from '../../model/files/file-keys';
import { writeReport } from '../../report/report';
import { lists, sales } from '../modules/dashboards/fixtures';
import { open, reportOn } from '../report/browser';
import { lakeWith, salesRows } from '../report/local-lake';
import { lakewright } from '../support/cli';
import { tempFolder } from '../support/files';

const data = dataSet(sales);
const rows = { count: '*' };
const boardOf = (visuals, select, filters = []) =>
  reportOn({ datasets: [sales], dashboards: [dashboard('board', { sheets: [{ title: 'S', filters, visuals }] })] }, [
    [sales, select],
  ]);

const boxesOf = (locator) => locator.evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

let everything;
beforeAll(async () => {
  everything = await reportOn(lists, [[sales, salesRows(2000)]]);
});

describe('the view', () => {
  test('survives a reload, and going away and back', async () => {
    const { page, card, choose, kpi, figures, complaints } = await open(everything);
    await choose('Shop', 'Shop 3');
    await choose('Shop', '(none)');
    await page.getByLabel('Sold at, from').fill('2025-01-02');
    const stacked = await figures('Stacked');
    await card('Details').scrollIntoViewIfNeeded();
    const view = async () => {
      await page.waitForSelector('body.drawn');
      const legend = await card('Grouped').locator('.legend').innerHTML();
      return [
        await kpi('Rows'),
        await page.evaluate(() => scrollY),
        await card('Stacked').locator('tbody tr').count(),
        legend,
      ];
    };
    const before = await view();
    expect(Number(before[0])).toBeLessThan(300);
    expect(before[1]).toBeGreaterThan(0);
    expect(before[2]).toBe(stacked.length);

    await page.reload();
    expect(await view()).toEqual(before);
    await page.goto('about:blank');
    await page.goBack();
    expect(await view()).toEqual(before);

    await page.getByRole('link', { name: 'Tables' }).click();
    await page.getByRole('button', { name: 'Clear' }).click();
    expect(await kpi('Rows')).toBe('2,000');
    await page.goBack();
    await card('Rows').getByText(before[0], { exact: true }).waitFor();
    expect(complaints).toEqual([]);
  });

  test.each([1400, 390])('has every card in its place before the script runs, at %d px', async (width) => {
    const places = async (options) => {
      const { page } = await open(everything, width, options);
      const [{ y: top }, ...cards] = await boxesOf(page.locator('h2, .card'));
      return cards.map(({ y, height }) => [Math.round(y - top), Math.round(height)]);
    };
    expect(await places({ javaScriptEnabled: false })).toEqual(await places({}));
  });
});

test('an empty period is zero for a count or a sum, and a gap for an average', async () => {
  const value = [rows, { sum: 'units' }, { average: 'units' }];
  const select = "FROM (VALUES (DATE '2024-01-01', 4), (DATE '2024-01-03', 6)) rows(day, units)";
  const { drawn, card } = await open(await boardOf([data.line({ title: 'Line', by: 'day', value })], select));
  expect(await drawn('Line')).toEqual([
    [1, 0, 1],
    [4, 0, 6],
    [4, null, 6],
  ]);
  const average = await card('Line').locator('path[stroke="#3a9d78"][fill="none"]').getAttribute('d');
  expect(average).not.toContain('L');
});

describe('a lake with only the samples of one dataset, and a refused file', () => {
  const lake = tempFolder();
  let report;
  beforeAll(async () => {
    await lakewright(['run', 'fish_catch', '--lake', lake]);
    await lakewright(['run', 'green_trips', join(tempFolder({ 'cut.csv': 'a,b\n"1' }), 'cut.csv'), '--lake', lake]);
    await lakewright(['report', '--lake', lake]);
    report = await open(join(lake, 'report.html'));
  });

  test('marks the samples, and gives its lake and time', async () => {
    const { page, card } = report;
    expect(await page.locator('#dashboard-mackerel .hint').innerText()).toContain('The rows in fish_catch are samples');
    expect(await card('All years').locator('.badge').innerText()).toBe('sample data');
    expect(await page.locator('#dashboard-taxi .badge').count()).toBe(0);
    const [, name, time] = /^Local lake (.*), read on (.*)$/.exec(await page.locator('.origin').innerText());
    expect(name).toBe(basename(lake));
    expect(Date.now() - Date.parse(time)).toBeLessThan(600_000);
  });

  test('names each empty dataset and the command that loads it', async () => {
    expect(await report.card('Trips').innerText()).toContain(
      'green_trips has no rows. Load it with lakewright run green_trips',
    );
    expect(await report.card('Conditions').innerText()).toContain('lakewright run weather');
  });

  test('names the refused file, without its folder', async () => {
    expect(await report.page.locator('#datasets').innerText()).toMatch(/\scut\.csv was refused: \w/);
  });

  test.each([['report'], ['query', 'weather']])('%s refuses a mistyped --lake', async (...command) => {
    const { status, stderr } = await lakewright([...command, '--lake', `${lake}x`]);
    expect([status, stderr]).toEqual([1, expect.stringContaining(`There is no local lake at ${lake}x`)]);
    expect(existsSync(`${lake}x`)).toBe(false);
  });

  test('on a phone, its legends, reasons and diagrams are whole and in view', async () => {
    const { page } = await open(join(lake, 'report.html'), 390);
    const parts = page.locator('.legend button, #datasets td, .diagram rect').locator('visible=true');
    const boxes = await boxesOf(parts);
    expect(boxes.length).toBeGreaterThan(40);
    expect(boxes.filter(({ left, right }) => left < 0 || right > 390)).toEqual([]);
    expect(await page.locator('.legend button').allInnerTexts()).toContain('Korea (South)');
    const heights = (await boxesOf(page.locator('.diagram rect').locator('visible=true'))).map(({ height }) => height);
    expect(Math.min(...heights)).toBeGreaterThan(44);
  });
});

test('a table that is wider than its card says so', async () => {
  const { card, figures } = await open(everything, 390);
  await figures('Products');
  await figures('Grouped');
  await card('Grouped').getByText('Scroll sideways').waitFor();
  expect(await card('Products').getByText('Scroll sideways').isVisible()).toBe(false);
});

test('the filters can be used from the keyboard', async () => {
  const { page, kpi } = await open(everything);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const openMenus = () => page.locator('details[open]').count();
  await page.getByLabel('Year: All').focus();
  await press('Enter', 'ArrowDown', 'ArrowDown', 'Space', 'Escape');
  expect([await focused(page), await openMenus()]).toEqual(['Year: 999', 0]);
  expect(await kpi('Rows')).not.toBe('2,000');

  await press('Enter', 'Tab', 'Tab');
  expect([await focused(page), await openMenus()]).toEqual(['Returned: All', 0]);

  await page.getByRole('button', { name: 'Clear' }).focus();
  await press('Enter');
  expect([await focused(page), await kpi('Rows')]).toEqual(['Clear', '2,000']);
  expect(await page.getByRole('group', { name: 'Sold at' }).count()).toBe(1);
});

test('the figures behind a chart are not rounded to its format, and a search ignores accents', async () => {
  const value = { sum: 'margin', format: { decimals: 0 } };
  const select = "SELECT if(i = 0, 'São Paulo', 'Shop ' || i) AS shop, 1.7317 AS margin FROM range(12) rows(i)";
  const file = await boardOf([data.bar({ title: 'Bar', by: 'shop', value })], select, [data.filter('shop')]);
  const { page, figures } = await open(file);
  expect(await figures('Bar')).toContainEqual(['São Paulo', '1.7317']);
  await page.getByLabel('Shop: All').click();
  await page.getByLabel('Search Shop').fill('sao');
  expect(await page.locator('.options label').allInnerTexts()).toEqual(['São Paulo']);
});

test.each([1400, 390])('the labels of 35 bars do not overlap at %d px', async (width) => {
  const visuals = [false, true].map((horizontal) =>
    data.bar({ title: `${horizontal}`, by: 'shop', value: rows, horizontal }),
  );
  const { card } = await open(
    await boardOf(visuals, "SELECT 'Corner shop ' || i AS shop FROM range(35) rows(i)"),
    width,
  );
  for (const [title, start, end] of [
    ['false', 'left', 'right'],
    ['true', 'top', 'bottom'],
  ]) {
    const labels = await boxesOf(card(title).locator('svg text', { hasText: 'Corner' }));
    expect(labels.length).toBeGreaterThan(15);
    labels.sort((a, b) => a[start] - b[start]);
    expect(labels.slice(1).filter((label, at) => label[start] < labels[at][end] - 0.5)).toEqual([]);
  }
});

test('the page and its charts follow a dark theme', async () => {
  const { page, card } = await open(everything);
  const brightness = (locator, property) =>
    locator.evaluate((each, name) => Number(/\d+/.exec(getComputedStyle(each)[name])), property);
  const contrast = async () =>
    (await brightness(card('Weekly'), 'backgroundColor')) -
    (await brightness(card('Weekly').locator('svg text').first(), 'fill'));
  expect(await contrast()).toBeGreaterThan(120);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await contrast()).toBeLessThan(-120);
});

test("each table shows its freshness, checks and lineage, and a sheet warns of its tables' failures", async () => {
  const [late, prompt] = ['late', 'prompt'].map((name) => files(name, { columns: { n: 'int' }, freshness: '1 hour' }));
  const sums = derivedTable('sums', { columns: { n: 'bigint' }, sql: sql`SELECT sum(n) + 987650 AS n FROM ${late}` });
  const checks = [
    check('small', { sql: sql`SELECT n FROM ${sums} WHERE n > 1` }),
    check('distinct_n', { table: prompt, unique: ['n'] }),
  ];
  const visuals = [dataSet(sums).kpi({ title: 'Rows', value: rows })];
  const declared = {
    datasets: [late, prompt],
    tables: [sums],
    checks,
    dashboards: [dashboard('board', { sheets: [{ title: 'S', visuals }] })],
  };
  const { target, report } = await lakeWith(declared, [
    [late, 'SELECT 4 AS n'],
    [prompt, 'SELECT 1 AS n'],
  ]);
  const then = new Date('2020-01-02T03:04:00Z');
  utimesSync(target.store('lake').location('tables/late/v1/rows.parquet'), then, then);
  for (const [dataset, uploadedAt] of [
    [late, then],
    [prompt, new Date()],
  ]) {
    const prefixes = prefixesOf(target.project.layout, dataset);
    const landed = { table: prefixes.table, rows: 1, rejectedParts: [], upload: { uploadedAt } };
    const manifest = { version: 1, file: 'rows', published: true, landed };
    await target.store('lake').put(manifestKey(prefixes, 'rows'), JSON.stringify(manifest));
  }
  const shown = async () => {
    await writeReport(target, report);
    const { page, cells } = await open(report);
    const tables = Object.fromEntries((await cells(page.locator('#datasets'))).map((row) => [row[0], row.slice(5)]));
    return { ...tables, hint: await page.locator('.sheet .hint').innerText(), text: await page.innerText('body') };
  };
  expect((await shown()).sums.slice(0, 2)).toEqual([
    expect.stringMatching(/^never.*lakewright refresh/s),
    'small: not run yet',
  ]);

  await refresh(target);
  const after = await shown();
  expect(after.late).toEqual([
    expect.stringMatching(/^2020-01-02 03:04 UTC\nNothing has landed for 1 hour/),
    '–',
    'Read by sums',
  ]);
  expect(after.prompt).toEqual([expect.stringContaining('Within its limit of 1 hour'), 'distinct_n: passed', '–']);
  expect(after.sums).toEqual([
    expect.stringMatching(/^[\d :-]+UTC$/),
    'small: 1 failing row',
    'Reads late\nRead by board (dashboard)',
  ]);
  expect(after.hint).toMatch(/^late may be out of date.*\nsums fails the check small: 1 failing row$/);
  expect(after.text).not.toContain('987654');
});
