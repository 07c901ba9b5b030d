import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { files } from 'lakewright';
import { listManifests } from '../../../engine/landing/manifests';
import { fileStates } from '../../../engine/repair/file-states';
import { rebuildFiles, removeRows } from '../../../engine/repair/repair-files';
import { prefixesOf } from '../../../model/files/file-keys';
import { withDuckDb } from '../../../runtime/duckdb';
import { listAll } from '../../../runtime/object-store';
import { workbook } from '../../ingest/workbook/build';
import { jsonLines } from '../repair/lake';
import { lakeOf } from './support';

const columns = { who: { type: 'string', identifies: 'customer' }, amount: 'int', note: 'string' };
const declare = (more = {}) => files('bills', { columns, ...more });
const ALL = 'SELECT who, amount, note FROM bills ORDER BY 1, 2';
const ROWS = [
  { who: 'ann-1', amount: 1, note: 'secret\nsecret' },
  { who: 'ann-12', amount: 2, note: 'Zoë, "a\\b"' },
  { who: 'bob', amount: 3, note: null },
];
const CSV = 'who,amount,note\r\nann-1,1,"secret\nsecret"\r\nann-12,2,"Zoë, ""a\\b"""\r\nbob,3,\r\n';

const SHEET = [Object.keys(columns), ...ROWS.map(Object.values)];

const parquet = () =>
  withDuckDb(async ({ connection, scratch }) => {
    const values = ROWS.map(({ who, amount, note }) => `('${who}', ${amount}, ${note && `'${note}'`})`);
    await connection.run(`COPY (FROM (VALUES ${values}) t("Who", amount, note)) TO '${scratch}/a' (FORMAT parquet)`);
    return readFileSync(join(scratch, 'a'));
  });

async function uploadOf({ target }) {
  const [{ key }] = await listAll(target.store('landing'), 'bills/');
  return (await target.store('landing').get(key)).body;
}

test.each([
  ['CSV with a title and totals', `Bills of ann-1\r\n\r\n${CSV}Total,6,\r\n`],
  ['gzip', gzipSync(CSV)],
  ['Windows-1252', Buffer.from(CSV, 'latin1'), { encoding: 'windows-1252' }],
  ['UTF-16', Buffer.from(`\ufeff${CSV}`, 'utf16le')],
  ['JSON Lines', jsonLines(ROWS)],
  ['an array on one line', JSON.stringify(ROWS)],
  ['wrapped JSON', JSON.stringify({ page: { rows: ROWS } }, null, 2), { rowsAt: 'page.rows' }],
  ['Parquet', parquet],
  ['a workbook', workbook(SHEET)],
])('an upload of %s loses her rows, and lands the same others again', async (_name, content, read = undefined) => {
  const bills = declare({ read });
  const lake = lakeOf({ datasets: [bills] }, { isVersioned: true });
  await lake.run(bills, { a: typeof content === 'function' ? await content() : content });
  expect(await lake.rows(ALL)).toEqual(ROWS);
  const manifest = async () =>
    (await listManifests(lake.target.store('lake'), prefixesOf(lake.target.deployment.layout, bills)))[0];
  const { uploadedAt } = (await manifest()).landed.upload;

  expect(await lake.erase(['ann-1'])).toMatchObject({ status: 'erased', removed: { bills: { table: 1 } } });
  expect([await lake.rows(ALL), await lake.holding('ann-1', 'secret')]).toEqual([ROWS.slice(1), []]);
  expect((await fileStates(lake.target, bills)).map(({ state }) => state)).toEqual(['landed']);
  expect((await rebuildFiles(lake.target, bills, { lake: lake.folder })).failures).toEqual([]);
  expect([await lake.rows(ALL), (await manifest()).landed]).toMatchObject([
    ROWS.slice(1),
    { rows: 2, upload: { uploadedAt } },
  ]);
});

const COMMENTS = {
  'xl/worksheets/_rels/sheet1.xml.rels':
    '<Relationships><Relationship Id="a" Type="x/comments" Target="../comments1.xml"/></Relationships>',
};

test.each([
  ['another sheet', workbook({ Other: [['x']], Bills: SHEET })],
  ['comments', workbook({ Bills: SHEET }, { edit: (parts) => ({ ...parts, ...COMMENTS }) })],
])('a workbook with %s is named and left whole, and its rows still go', async (_name, content) => {
  const bills = declare({ read: { sheet: 'Bills' } });
  const lake = lakeOf({ datasets: [bills] }, { isVersioned: true });
  await lake.run(bills, { 'a.xlsx': content });
  expect((await lake.erase(['nobody'])).status).toBe('erased');
  expect(await lake.erase(['ann-1'])).toMatchObject({
    status: 'incomplete',
    remaining: { bills: { uploads: 1 } },
    failures: [expect.stringMatching(/a\.xlsx is a workbook/)],
  });
  expect([await lake.rows(ALL), await uploadOf(lake)]).toEqual([ROWS.slice(1), Buffer.from(content)]);

  const landing = lake.target.store('landing');
  await landing.delete((await listAll(landing, 'bills/')).map(({ key }) => key));
  expect([(await lake.erase(['ann-1'])).status, await lake.holding('ann-1', 'secret')]).toEqual(['erased', []]);
  expect(await lake.rows(ALL)).toEqual(ROWS.slice(1));
});

test('the rest of a text stays as it was written, with a row of someone else that names her', async () => {
  const bills = declare({ maxRejectedRows: 5 });
  const lake = lakeOf({ datasets: [bills] });
  const lines = [
    'Who;Amount;Note;Extra',
    'bob;1;met ann-1;x',
    'ann-1;2;;y',
    '',
    ';3;ann-1;',
    'ann-1;oops;;',
    'broken;ann-1',
    'cy;oops;;z',
  ];
  await lake.run(bills, { a: gzipSync(lines.join('\n')) });
  expect((await lake.erase(['ann-1'])).removed.bills).toEqual({ table: 1, 'rejected rows': 2, uploads: 3 });
  expect(String(gunzipSync(await uploadOf(lake)))).toBe([0, 1, 3, 4, 7].map((at) => `${lines[at]}\n`).join(''));
  expect((await lake.rejects(bills)).map(({ input }) => input)).toEqual(['cy;oops;;z']);
});

test('a refused file and a removed one lose her, and stay as they are', async () => {
  const bills = declare({ columns: { ...columns, amount: { type: 'int', required: true } } });
  const lake = lakeOf({ datasets: [bills] }, { isVersioned: true });
  await lake.run(bills, { a: `${CSV}cy,oops,\r\n`, b: 'who,note\nann-1,secret\nbob,x\n', c: CSV });
  const { file } = (await fileStates(lake.target, bills))[2];
  await removeRows(lake.target, bills, file, { lake: lake.folder });
  expect((await lake.erase(['ann-1'])).removed.bills.uploads).toBe(3);
  expect([
    await lake.holding('ann-1', 'secret'),
    (await lake.holding('bob')).filter((name) => name.startsWith('landing')).length,
  ]).toEqual([[], 3]);
  expect((await fileStates(lake.target, bills)).map(({ state }) => state)).toEqual(['refused', 'refused', 'removed']);
});

test('the values that a refusal quoted before the column was marked are hidden', async () => {
  const first = declare({ columns: { ...columns, who: 'string' } });
  const { folder, run } = lakeOf({ datasets: [first] }, { isVersioned: true });
  await run(first, { a: 'who,amount,note\nann-1,secret,\nbob,1,\n' });
  const lake = lakeOf({ datasets: [declare()] }, { folder, isVersioned: true });
  expect([(await lake.erase(['ann-1'])).status, await lake.holding('secret')]).toEqual(['erased', []]);
});

test('an upload that cannot be cut into rows is left whole, and fails the erasure until it is deleted', async () => {
  const bills = declare();
  const lake = lakeOf({ datasets: [bills] }, { isVersioned: true });
  const unclosed = (rows) => JSON.stringify(rows).slice(0, -1);
  await lake.run(bills, { a: unclosed(ROWS), b: unclosed(ROWS.slice(1)), c: Buffer.from('28b52ffd0000', 'hex') });
  const { status, failures } = await lake.erase(['ann-1']);
  expect([status, String(await uploadOf(lake))]).toEqual(['incomplete', unclosed(ROWS)]);
  expect(failures).toEqual([
    expect.stringMatching(/a cannot be read as rows, and holds an id/),
    expect.stringMatching(/c cannot be .* searched/),
  ]);
  const landing = lake.target.store('landing');
  await landing.delete((await listAll(landing, '')).map(({ key }) => key).filter((key) => !key.endsWith('b')));
  expect([(await lake.erase(['ann-1'])).status, await lake.holding('ann-1')]).toEqual(['erased', []]);
});

test('rows that landed without their column of ids fail the erasure until a rebuild', async () => {
  const first = declare({ columns: { amount: 'int', note: 'string' } });
  const { folder, run } = lakeOf({ datasets: [first] }, { isVersioned: true });
  await run(first, { a: CSV });
  const bills = declare();
  const lake = lakeOf({ datasets: [bills] }, { folder, isVersioned: true });
  expect((await lake.erase(['ann-1'])).failures).toEqual([
    expect.stringContaining('Run "lakewright rebuild bills". If'),
  ]);
  await rebuildFiles(lake.target, bills, { lake: folder });
  expect([(await lake.erase(['ann-1'])).status, await lake.holding('secret'), await lake.rows(ALL)]).toEqual([
    'erased',
    [],
    ROWS.slice(1),
  ]);
});

test.each([
  [{ maxRejectedRows: 1 }, 'ann-1,secret,\r\n'],
  [{ batchEvery: '15 minutes' }, ''],
])('an old file that is uploaded again lands without her, and loses her too: %j', async (options, rejected) => {
  const bills = declare(options);
  const lake = lakeOf({ datasets: [bills] }, { isVersioned: true });
  await lake.run(bills, { a: CSV, b: CSV });
  await lake.erase(['ann-1']);
  const [summary] = await lake.run(bills, { c: CSV + rejected, d: CSV });
  expect([summary.landed, (await lake.rows(ALL)).length, await lake.holding('ann-1', 'secret')]).toEqual([4, 8, []]);
  expect((await fileStates(lake.target, bills)).map(({ state }) => state)).toEqual(Array(4).fill('landed'));
});

test('each file of a batch is counted without her rows', async () => {
  const bills = declare({ batchEvery: '15 minutes' });
  const lake = lakeOf({ datasets: [bills] });
  await lake.run(bills, { a: CSV, b: 'who,amount,note\nbob,1,\n', c: 'who,amount,note\nann-1,1,\n' });
  await lake.erase(['ann-1']);
  expect((await fileStates(lake.target, bills)).map(({ manifest }) => manifest.landed.rows)).toEqual([2, 1, 0]);
});

test.each([
  ['the decimal mark', 'who\tday\tamount\nann-1\t2026-01-01\t1.234,50\nbob\t2026-01-01\t2.500\n'],
  ['the order of dates', 'who,day,amount\nann-1,25/04/2026,1\nbob,03/04/2026,2\n'],
  ['that the last row is no total', 'who,day,amount\nann-1,2026-01-01,1\nbob,2026-01-01,2\ncy,2026-01-01,3\n,,5\n'],
  ['anything at all', 'ann-1,2026-01-01,1\n', { read: { header: false } }],
  [
    'the decimal mark of a batch',
    'who\tday\tamount\nann-1\t2026-01-01\t1.234,50\nbob\t2026-01-01\t2.500\n',
    { batchEvery: '15 minutes' },
  ],
])('the rest is read as before, although only her row showed %s', async (_name, text, options = {}) => {
  const bills = files('bills', { columns: { who: columns.who, day: 'date', amount: 'double' }, ...options });
  const lake = lakeOf({ datasets: [bills] });
  await lake.run(bills, { a: text, b: text.replaceAll('bob', 'bo') });
  const rows = (rest = '') => lake.rows(`SELECT who, day, amount FROM bills ${rest} ORDER BY 1, 3`);
  const others = await rows("WHERE who IS NULL OR who NOT IN ('ann-1', 'cy')");
  for (const id of text.includes('cy') ? ['ann-1', 'cy'] : ['ann-1', 'nobody']) await lake.erase([id]);
  expect([(await rebuildFiles(lake.target, bills, { lake: lake.folder })).failures, await rows()]).toEqual([
    [],
    others,
  ]);
});

test.each([
  ['an ambiguous number', 'bob\t2.345\n', 'Total\t3.345\n', ''],
  ['a hundred bad rows', 'bob\t2\tx\n'.repeat(100), 'Total\t1\n', ''],
  ['totals that may be data', 'bob\t2\n', 'Total\t4\n', 'Total\t4\n'],
])(
  'an upload that is refused for %s loses her row, and only totals that are certain',
  async (_name, rest, last, left) => {
    const bills = files('bills', { columns: { who: columns.who, amount: 'double' } });
    const lake = lakeOf({ datasets: [bills] });
    await lake.target.store('landing').put('bills/a', `who\tamount\nann-1\t1\n${rest}${last}`);
    expect(await lake.erase(['ann-1'])).toMatchObject({ status: 'erased' });
    expect(`${await uploadOf(lake)}`).toBe(`who\tamount\n${rest}${left}`);
  },
);

test('an upload whose nameless last row may be totals is left whole until the option decides', async () => {
  const text = 'who,amount,note\nann-1,1,\nbob,2,\n,3,\n';
  const outcomes = [];
  for (const totalRows of [undefined, 'skip', 'keep']) {
    const lake = lakeOf({ datasets: [declare({ read: { totalRows } })] });
    await lake.target.store('landing').put('bills/a', text);
    outcomes.push([(await lake.erase(['ann-1'])).status, `${await uploadOf(lake)}`]);
  }
  expect(outcomes).toEqual([
    ['incomplete', text],
    ['erased', 'who,amount,note\nbob,2,\n'],
    ['erased', 'who,amount,note\nbob,2,\n,3,\n'],
  ]);
});

test("an id that is a number is found however it is written, and not in someone else's rejected row", async () => {
  const bills = declare({
    columns: { ...columns, who: { type: 'bigint', identifies: 'customer' } },
    maxRejectedRows: 5,
  });
  const lake = lakeOf({ datasets: [bills] });
  await lake.run(bills, { a: 'who,amount,note\n"1,042",1,secret\n01042,2,secret\n"1,000,000",3,\n43,1042 eur,\n' });
  expect([(await lake.erase(['1042'])).status, await lake.holding('secret')]).toEqual(['erased', []]);
  expect((await lake.rejects(bills)).map(({ input }) => input)).toEqual(['43,1042 eur,']);
});
