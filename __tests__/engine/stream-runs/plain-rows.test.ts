import { join } from 'node:path';
import { readRecords } from '../../../engine/streams/file-records';
import { KeptRecords } from '../../../engine/streams/kept';
import { PlainRow } from '../../../ingest/records/plain-rows';
import { repairSettings } from '../../../model/repair/settings';
import { TYPES } from '../../ingest/cases';
import { DIALECTS, edgyJson, edgyText } from '../../ingest/generated';
import { declare } from '../streams/support';
import { run, targetOf } from './support';

const mockPlainRows = { enabled: true };
jest.mock('../../../ingest/formats/plain', () => {
  const actual = jest.requireActual('../../../ingest/formats/plain');
  return { ...actual, compilePlain: (patterns) => actual.compilePlain(mockPlainRows.enabled ? patterns : []) };
});

/** All that a run leaves and says, and how many of its rows were plain. */
async function outcomeOf(stream, content) {
  const { folder, select, keys: _keys, ...summary } = await run(stream, { input: content });
  const target = targetOf(stream, folder);
  const kept = new KeptRecords(target.store('lake'), repairSettings(target.deployment, stream));
  const [sources, rejections] = [{}, {}];
  for await (const { name } of kept.batches('sources')) {
    for (const { id, data } of await kept.sources(name)) sources[id] = data.toString('latin1');
    for (const { id, reason, input } of (await kept.rejections(name)) ?? []) rejections[id] = [reason, input];
  }
  let plain = 0;
  for await (const records of readRecords(join(folder, 'input'), stream, true))
    plain += records.filter((record) => record instanceof PlainRow).length;
  // As text, so that a difference is quick to find.
  const rows = (await select('CAST(COLUMNS(*) AS VARCHAR)', 'ORDER BY record_id')).map((row) => JSON.stringify(row));
  return { plain, left: JSON.stringify({ summary, rows, sources, rejections }, null, 1).split('\n'), summary };
}

async function expectAsIfConverted(columns, options, content) {
  const stream = declare(columns, options);
  const quickly = await outcomeOf(stream, content);
  mockPlainRows.enabled = false;
  const slowly = await outcomeOf(stream, content).finally(() => (mockPlainRows.enabled = true));
  expect(slowly.plain).toBe(0);
  expect(quickly.left.filter((line, index) => line !== slowly.left[index]).slice(0, 5)).toEqual([]);
  expect(quickly.left).toHaveLength(slowly.left.length);
  return { plain: quickly.plain, ...quickly.summary };
}

describe('plain rows give what converting each value gives', () => {
  const anchored = (json) => json.replace(/^\{/gm, '{"id":1,');

  test.each([
    ...DIALECTS.map((each) => ({ name: JSON.stringify(each), content: edgyText(each, 2, 900), read: {} })),
    { name: 'a declared point', content: edgyText(DIALECTS[0], 3, 900), read: { decimalMark: '.' } },
    { name: 'a declared comma', content: edgyText(DIALECTS[1], 3, 900), read: { decimalMark: ',' } },
    { name: 'JSON', content: anchored(edgyJson(2, 2000)), read: {} },
  ])('$name', async ({ content, read }) => {
    const { plain, rejected } = await expectAsIfConverted({ id: 'int', ...TYPES }, { read }, content);
    expect(plain).toBeGreaterThan(100);
    expect(rejected).toBeGreaterThan(50);
  });

  const COLUMNS = { n: 'int', price: 'double', sold_at: 'timestamp', note: 'string' };
  const BY_HOUR = { partition: { by: 'sold_at', every: 'hour', since: '2020-01-01' } };
  const TIMES = ['2024-03-01', '2024-03-01 07:00:00', '2024-03-02T23:59:59.999999Z', '2019-12-31', '2999-01-01', ''];
  const lines = (line, amount = 600) => Array.from({ length: amount }, (_, n) => `${line(n)}\n`).join('');
  const sales = (price, delimiter = ',') =>
    lines((n) => [n, price(n), TIMES[n % 50] ?? TIMES[n % 3], `é${n}`].join(delimiter));
  const HEADER = 'n,price,sold_at,note\n';
  const thousandths = (n) => `${n + 1}.125`;

  test.each([
    ['times that no partition takes', HEADER + sales(String)],
    ['other names, and one that is not declared', `N,Price,Sold At,remark\n${sales(String)}`],
    ['a field named as the id of a row', `n,price,sold_at,record_id\n${sales(String)}`],
    ['a point that the file leaves open', HEADER + sales(thousandths)],
    ['a point that the file shows', HEADER + sales((n) => (n % 7 ? thousandths(n) : '0.5'))],
    ['a point that groups thousands', HEADER + sales((n) => (n < 300 ? n : n < 500 ? thousandths(n) : '"0,5"'))],
    ['both marks', HEADER + sales((n) => (n < 300 ? '0.5' : n < 500 ? thousandths(n) : '"0,5"'))],
    ['a point between semicolons', HEADER.replaceAll(',', ';') + sales((n) => (n < 300 ? n : thousandths(n)), ';')],
    ['a title, a blank line and totals', `Sales\n${HEADER}${sales(() => 1)}\nTotal,600,,\n`],
    ['a last row without a name that adds up', `${HEADER}${sales(() => 1)},600,,\n`],
    ['a second header that differs', `${HEADER}${sales(String)}price,n,sold_at,note\n${sales(String)}`],
    ['an open quote', `${HEADER}${sales(String)}1,1,2024-03-01,"a\n${sales(String)}`],
  ])('CSV with %s', async (_name, content) => {
    expect((await expectAsIfConverted(COLUMNS, BY_HOUR, content)).plain).toBeGreaterThan(100);
  });

  const object = (n, more = {}) => JSON.stringify({ n, sold_at: TIMES[n % 50] ?? TIMES[n % 3], note: 'a', ...more });

  test.each([
    ['lines', lines(object, 1000)],
    ['an array', `[${lines((n) => `${object(n)},`, 1000)}{}]`],
    ['text that is not ASCII', lines((n) => object(n, { note: `é😀"sold_at":"2021-01-01"` }), 1000)],
    ['keys that only some rows leave undeclared', lines((n) => object(n, n % 9 === 8 ? { b: 1 } : { a: n }), 1000)],
    [
      'a key that means a column by itself',
      lines((n) => object(n, n % 2 ? { N: 7, n: undefined } : n % 4 ? {} : { N: 7 }), 2000),
    ],
    ['a key named as the id of a row', lines((n) => object(n, n % 2 ? {} : { record_id: 'x' }), 2000)],
    ['broken lines', lines((n) => object(n).slice(0, n % 11 ? undefined : -2), 1000)],
  ])('JSON in %s', async (_name, content) => {
    expect((await expectAsIfConverted(COLUMNS, BY_HOUR, content)).plain).toBeGreaterThan(100);
  });

  test('no row is plain that has a key which DuckDB cannot read', async () => {
    const content = lines((n) => object(n, { '\ud800': 1 }), 1000);
    expect(await expectAsIfConverted(COLUMNS, {}, content)).toMatchObject({ plain: 0, landed: 1000 });
  });

  test.each([
    ['words for null', { read: { nullValues: ['a'] } }, COLUMNS],
    ['a contract', {}, { ...COLUMNS, n: { type: 'int', max: 500 } }],
    ['a required column that no row has', {}, { ...COLUMNS, other: { type: 'int', required: true } }],
  ])('no row is plain under %s', async (_name, options, columns) => {
    const good = lines((n) => (n === 0 ? object(0, { other: 1 }) : object(n)), 1000);
    expect((await expectAsIfConverted(columns, options, good)).plain).toBe(0);
  });
});
