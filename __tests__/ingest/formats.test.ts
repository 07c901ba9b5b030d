import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { openFile } from '../../engine/convert/open';
import { readRecords } from '../../engine/streams/file-records';
import { JsonUnwrapper } from '../../ingest/formats/json-unwrapper';
import { declare, validate } from '../engine/streams/support';
import { useReader } from './support';

const { convert, database, fileOf, query } = useReader();

const COLUMNS = { id: 'bigint', title: 'string', size: 'bigint' };
const textOf = (rows) => rows.map((row) => Object.keys(COLUMNS).map((name) => row[name] ?? '∅')).join(' / ');

async function opened(content, read) {
  await openFile(database(), await fileOf(content), 'opened', { read });
  return query('FROM opened');
}

/** A file set, `query --file`, one record of a stream, and a file that is sent to a stream. */
async function everywhere(content, read = {}) {
  const file = await convert(content, { columns: COLUMNS, read });
  expect(file.faults).toEqual([]);
  const records = [];
  for await (const some of readRecords(await fileOf(content), declare(COLUMNS, { read })))
    records.push(...some.map(({ data }) => data));
  const streams = [await validate(COLUMNS, [content], { read }), await validate(COLUMNS, records, { read })];
  expect(streams.flatMap(({ reasons }) => reasons)).toEqual([]);
  return [await file.values(), await opened(content, read), ...streams.map(({ landed }) => landed)].map(textOf);
}

const W3C = '#Version: 1.0\n#Fields: id title size\n';
const ESCAPED = { escape: '\\' };

test.each([
  ['spaces', 'id title size\n1 "GET /a, b" 5\n2 - -\n3 x 6\n', {}, '1,GET /a, b,5 / 2,∅,∅ / 3,x,6'],
  ['spaces and only words', 'id title size\n1 "a b" 5\n', { delimiter: ' ' }, '1,a b,5'],
  ['a #Fields line over tabs', `${W3C}1\ta b\t-\n2\t-\t7\n`, {}, '1,a b,∅ / 2,∅,7'],
  [
    'a quote that a line of a log leaves open',
    `${W3C}1\t"a\t5\n2\t"b c"\t6\n3\td"\t7\n`,
    {},
    '1,"a,5 / 2,b c,6 / 3,d",7',
  ],
  ['a #Fields line that comes again', `${W3C}1 a 5\n#Date: " 2026\n${W3C}2 b 6\n`, {}, '1,a,5 / 2,b,6'],
  ['comments', '# one, "two\nid,title,size\n1,a,5\n#2,b,6\n3,#c,7\n# end\n', { comment: '#' }, '1,a,5 / 3,#c,7'],
  ['escaped quotes', 'id,title,size\n1,"12\\"",5\n2,"a\\\\",6\n3,"b""c",7\n', ESCAPED, '1,12",5 / 2,a\\,6 / 3,b"c,7'],
  [
    'escaped delimiters',
    'id|title|size\n1|a\\|b|5\n2|c\\\nd\\te|\\N\n3|\\N|1\n',
    ESCAPED,
    '1,a|b,5 / 2,c\nd\te,∅ / 3,∅,1',
  ],
  ['a backslash that escapes nothing', 'id,title,size\n1,C:\\,5\n', {}, '1,C:\\,5'],
  [
    'a wrapper',
    '{"n":"]","Records":[{"id":1,"title":"}\\"","size":5},\n{"id":2}],"x":[{}]}',
    { rowsAt: 'Records' },
    '1,}",5 / 2,∅,∅',
  ],
  [
    'a deep wrapper on each line',
    '{"a":{"b":[{"id":1}]}}\n{"b":[{"id":9}],"a":{"b":[{"id":2}]}}',
    { rowsAt: 'a.b' },
    '1,∅,∅ / 2,∅,∅',
  ],
  ['type tags', '{"Item":{"id":{"N":"1"},"title":{"S":"a"},"size":{"NULL":true}}}', { typedJson: 'dynamodb' }, '1,a,∅'],
  ['Windows punctuation', Buffer.from('id;title\n1;\x80\x92\n', 'latin1'), { encoding: 'windows-1252' }, '1,€’,∅'],
  ['another encoding', Buffer.from('id;title;size\n1;K\xe8;5\n', 'latin1'), { encoding: 'cp1250' }, '1,Kč,5'],
])('reads %s', async (_name, content, read, rows) => {
  expect(await everywhere(content, read)).toEqual(Array(4).fill(rows));
});

test.each([
  ['escapes', `id,title,size\n${'1,"a\\"b",2\n2,c\\\\d,3\n3,e,4\n'.repeat(100)}`, ESCAPED, ['a"b', 'c\\d', 'e']],
  ['comments', `title,id\n${'a,1\n#b,2\n'.repeat(150)}`, { comment: '#' }, ['a']],
  ['spaces', `id title size\n${'1 "a b" 2\n2 - 3\n3  4\n'.repeat(100)}`, {}, ['a b', null]],
])('many rows with %s are read as a few are', async (_name, content, read, titles) => {
  const { table } = await convert(content, { columns: COLUMNS, read });
  expect((await query(`SELECT DISTINCT title FROM ${table} ORDER BY 1`)).map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['id,title,size\n1,"12\\"",5\n2,"14\\"",6\n', /escape/],
  ['id|title|size\n1|a\\|b|5\n2|c|6\n', /escape/],
  ['{"Records":[{"id":1}]}', /rows-?at to 'Records'/i],
  ['{"Item":{"id":{"N":"1"}}}', /typed-?json/i],
  ['', /allow-?empty/i],
  [`${W3C}1 a 5\n#Fields: id size title\n2 6 b\n`, /second table starts on line 4/],
  [Buffer.from('ORC\n\x06\x12'), /is ORC/],
  [Buffer.from('Obj\x01\x04'), /is Avro/],
])('%j is refused with what it needs', async (content, cause) => {
  expect((await convert(content, { columns: COLUMNS })).faults[0].cause).toMatch(cause);
  await expect(opened(content, {})).rejects.toThrow(cause);
});

test.each([
  ['{"Records":[{"id":1}]}\n{"rows":[{"id":2}]}', 2, /nothing at "Records"/],
  ['{"Records":[{"id":1},\n{"id":"x"}]}', 2, /Not a valid bigint/],
  ['{"Records":[{"id":1}],\n"next":', 2, /cut off/],
])('the wrapped %j is refused at its line', async (content, line, cause) => {
  const { faults } = await convert(content, { columns: COLUMNS, read: { rowsAt: 'Records' } });
  expect(faults).toMatchObject([{ line, cause: expect.stringMatching(cause) }]);
});

test.each([
  ['a document with a list beside other keys', '{"id":1,"items":[{"a":1}]}', {}, ['id', 'items']],
  ['a document that is said to be the row', '{"items":[{"a":1}]}', { rowsAt: '$' }, ['items']],
  ['one column of addresses', 'address\n12 High Street\n14 Long Road\n', {}, ['address']],
  ['spaces beside commas', 'full name,home town\nAnn Lee 1,Bath\nBo Ek 2,York\n', {}, ['full_name', 'home_town']],
  ['a name that starts as ORC does', 'ORC\nabc\n', { header: true }, ['orc']],
])('%s needs no such option', async (_name, content, read, names) => {
  expect(Object.keys((await opened(content, read))[0])).toEqual(names);
});

test('a log without a header asks, and is then cut at its spaces', async () => {
  const content = 'h2 2026-01-01T10:00:00Z 200 "Agent (a, b)"\nh2 2026-01-01T10:00:01Z 404 "Agent (c, d)"\n';
  await expect(opened(content, {})).rejects.toThrow('--no-header');
  expect((await opened(content, { header: false })).map((row) => row.column_4)).toEqual([
    'Agent (a, b)',
    'Agent (c, d)',
  ]);
});

test.each(['', ' \n', gzipSync('')])('an empty delivery %j has no rows if that is allowed', async (content) => {
  expect(await convert(content, { columns: COLUMNS, read: { allowEmpty: true } })).toMatchObject({
    rows: 0,
    parts: [],
  });
});

test('gzip that is cut off is not taken for an empty delivery', async () => {
  const { faults } = await convert(gzipSync('id\n1\n').subarray(0, 10), {
    columns: COLUMNS,
    read: { allowEmpty: true },
  });
  expect(faults[0].cause).toMatch(/gzip/);
});

test('a month is its first day in a declared date column, and otherwise text', async () => {
  expect(await (await convert('month\n2027-03\n', { columns: { month: 'date' } })).values()).toEqual([
    { month: '2027-03-01' },
  ]);
  expect(await opened('season,n\n2011-12,1\n', {})).toEqual([{ season: '2011-12', n: '1' }]);
});

test('the rows of a wrapper are the same wherever its chunks end', () => {
  const property = fc.property(
    fc.array(fc.jsonValue()),
    fc.jsonValue(),
    fc.nat(2),
    fc.integer({ min: 1, max: 9 }),
    (rows, other, indent, size) => {
      const bytes = Buffer.from(JSON.stringify({ rows: other, data: { other, rows, more: other } }, null, indent));
      const unwrapper = new JsonUnwrapper('data.rows');
      const kept = [];
      for (let at = 0; at < bytes.length; at += size) kept.push(unwrapper.push(bytes.subarray(at, at + size)));
      const text = Buffer.concat(kept).toString();
      expect([JSON.stringify(JSON.parse(text)), text.split('\n').length]).toEqual([
        JSON.stringify(rows),
        bytes.toString().split('\n').length,
      ]);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 200 });
});

describe('in a file, a Parquet file and a stream alike', () => {
  async function outcomes(column, values) {
    const columns = { id: 'int', v: column };
    const rows = Array(40)
      .fill(values)
      .flat()
      .map((v, id) => ({ id, v }));
    const text = (v) => (typeof v === 'object' ? JSON.stringify(v) : String(v));
    const contents = [
      rows.map((row) => JSON.stringify(row)).join('\n'),
      `id,v\n${rows.map(({ id, v }) => `${id},"${text(v).replaceAll('"', '""')}"`).join('\n')}`,
      { parquet: `FROM (VALUES ${rows.map(({ id, v }) => `(${id}, '${text(v)}')`)}) t(id, v)` },
    ];
    const found = [(await validate(columns, rows)).landed];
    for (const content of contents)
      found.push(await (await convert(content, { columns, maxRejectedRows: 999 })).values());
    return found.map((landed) => [...new Set(landed.map(({ v }) => String(v).replace(/T(.*)\.000Z/, ' $1')))]);
  }

  test.each([
    ['json', [{ a: [1, 'x'] }, 5, true, 'plain', '[1]'], ['{"a":[1,"x"]}', '5', 'true', '"plain"', '[1]']],
    [{ type: 'string', oneOf: ['a', 'b'] }, ['a', 'A', 'c', 'b'], ['a', 'b']],
    [{ type: 'string', pattern: /^\p{Lu}$/u }, ['É', 'e', 'AB'], ['É']],
    [{ type: 'int', min: -1, max: 2 }, [-2, -1, 2, 3], ['-1', '2']],
    [{ type: 'decimal(30,20)', max: 0.1 }, ['0.1', '0.10000000000000000001'], ['0.10000000000000000000']],
    [{ type: 'timestamp', max: '2020-01-31' }, ['2020-01-31', '2020-01-31 00:00:00.000001'], ['2020-01-31 00:00:00']],
  ])('a column of %j takes of %j just %j', async (column, values, landed) => {
    expect(await outcomes(column, values)).toEqual(Array(4).fill(landed));
  });
});
