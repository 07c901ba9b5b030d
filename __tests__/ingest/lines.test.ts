import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { inferFile } from '../../engine/convert/infer';
import { openFile } from '../../engine/convert/open';
import { readRecords } from '../../engine/streams/file-records';
import { checkRows } from '../../ingest/formats/check';
import { conclude } from '../../ingest/formats/conclude';
import { planRead } from '../../ingest/formats/plan';
import { columnsOf, mergeSchemas } from '../../ingest/infer/schema';
import { declare, validate } from '../engine/streams/support';
import { specOf, useReader } from './support';

const { convert, convertPath, database, fileOf, query } = useReader();

const STOCK = { item: 'string', qty: 'int', price: 'double' };
const linesOf = (text) => `${text.replaceAll(' / ', '\n').replace(/^_$/gm, '')}\n`;

/** The first field of each row that lands and the text of each skipped line, or the first cause. */
async function asFile(content, columns, read) {
  const result = await convert(content, { columns, read });
  if (result.status === 'refused') return { cause: result.faults[0].cause };
  const landed = (await result.values()).map((row) => Object.values(row)[0] ?? '');
  expect(result.skippedLines ?? 0).toBe(result.rejected.length);
  return { landed: landed.join(), skipped: result.rejected.map(({ row }) => row).sort() };
}

async function asRecords(records, columns, options) {
  const { landed, reasons, skipped } = await validate(columns, records, options);
  if (reasons.length > 0) return { cause: reasons[0] };
  const first = Object.keys(columns)[0];
  return { landed: landed.map((row) => row[first] ?? '').join(), skipped: skipped.map(({ input }) => input).sort() };
}

/** A file set, one record of a stream with and without a transform, and a file that is sent to a stream. */
async function everywhere(text, columns, read = {}) {
  const content = linesOf(text);
  const records = [];
  for await (const some of readRecords(await fileOf(content), declare(columns, { read })))
    records.push(...some.map(({ data }) => data));
  return Promise.all([
    asFile(content, columns, read),
    asRecords([content], columns, { read }),
    asRecords([content], columns, { read, transform: (row) => row }),
    asRecords(records, columns, { read }),
  ]);
}

const each = (outcome) => Array(4).fill(outcome);

describe('below a header of item, qty and price', () => {
  const read = (body, options?) => everywhere(`item;qty;price / ${body}`, STOCK, options);

  test.each([
    ['a;1;7 / b;3;2 / Total Wine;4;9', 'a,b,Total Wine'],
    ['a;1;7 / b;3;2 / Dim Sum;4;9', 'a,b,Dim Sum'],
    ['a;1;7 / b;3;2 / Total SPA;4;9', 'a,b,Total SPA'],
    ['a;100;1 / b;200;2 / c;300;3', 'a,b,c'],
    ['a;1;7 / b;3;2 / ;4;10', 'a,b,'],
    ['a;0;0 / b;0;0 / ;0;0', 'a,b,'],
    ['a;1;84.03 / b;3;16.80 / ;4;100.85', 'a,b,'],
    ['a;1;84.03 / b;3;16.80 / ;5;100.83', 'a,b,'],
    ['a;1;0.1 / b;1;-0.1 / ;;0.1', 'a,b,'],
    ['a;1;1700000000000 / ;1;1700000000001', 'a,'],
    ['a;1;5 / b;1;6 / ;2;11 / c;1;1', 'a,b,,c'],
    ['Good;1;7 / Poor;3;2 / Average;2;4.5', 'Good,Poor,Average'],
    ['a;1;7 / Buy new tiles;; / Call the plumber;;', 'a,Buy new tiles,Call the plumber'],
    ['a;1;7 / _ / Buy new tiles;; / b;1;1', 'a,Buy new tiles,b'],
    ['a;1;7 / Total;;', 'a,Total'],
    ['a;1;7 / item;2;3', 'a,item'],
  ])('%s is all data', async (body, landed) => {
    expect(await read(body)).toEqual(each({ landed, skipped: [] }));
  });

  test.each([
    ['a;1;0.1 / b;3;0.2', ['Total;4;0.3']],
    ['a;1;0.1 / b;3;0.2', ['Total;4;0.30000000000000004']],
    ['a;1;1.234,50 / b;3;10,00', ['Grand total:;;1.244,50 €']],
    ['a;1;10.00 / b;NA;(30.25)', ['Total EUR;1;20.25-']],
    ['a;1;7 / b;3;2', ['Summe;4;-', 'Source: the shop']],
    ['a;1;7 / b;3;2 / _', ['Source: the shop', 'Prices are net']],
    ['a;1;7 / b;3;2', ['(2 rows affected)']],
    ['a;1;7 / b;3;2', ['ITEM;QTY;PRICE']],
  ])('%s has %j skipped', async (body, skipped) => {
    expect(await read([body, ...skipped].join(' / '))).toEqual(each({ landed: 'a,b', skipped: skipped.toSorted() }));
  });

  test.each([
    ['a;1;7 / b;3;2 / Total;4;10', 'totalRows', 'a,b,Total'],
    ['a;1;7 / b;3;2 / Total;4;9.01', 'totalRows', 'a,b,Total'],
    ['Total;4;9 / a;1;7 / b;3;2', 'totalRows', 'Total,a,b'],
    ['a;1;7 / Subtotal;1;7 / b;3;2', 'totalRows', 'a,Subtotal,b'],
    ['a;1;7 / b;3;2 / ;4;9', 'totalRows', 'a,b,'],
    ['a;1;84,03 / b;3;210,08 / ;4;294,12', 'totalRows', 'a,b,'],
    ['a;1;84,03 / b;3;210,08 / Total;4;294,12', 'totalRows', 'a,b,Total'],
    ['a;1;7 / b;3;2 / Total;4;9 / Average;2;4.5', 'totalRows', 'a,b,Total,Average'],
    ['a;1;7 / East Total;1;7 / b;3;2 / West Total;3;2 / Total;4;9', 'totalRows', 'a,East Total,b,West Total,Total'],
    ['a;1;7 / b;3;2 / _ / Buy tiles;; / Sand;;', 'noteRows', 'a,b,Buy tiles,Sand'],
  ])('%s asks for %s, and either answer works', async (body, option, kept) => {
    expect(await read(body)).toEqual(each({ cause: expect.stringContaining(`read.${option}`) }));
    expect(await read(body, { [option]: 'keep' })).toEqual(each({ landed: kept, skipped: [] }));
    expect(await read(body, { [option]: 'skip' })).toMatchObject(each({ landed: 'a,b' }));
  });

  test('a short line directly below may be a row that was cut off', async () => {
    expect(await read('a;1;7 / b')).toEqual(each({ cause: expect.stringMatching(/cut off.*read\.noteRows/) }));
    expect(await read('a;1;7 / b', { noteRows: 'skip' })).toEqual(each({ landed: 'a', skipped: ['b'] }));
  });

  test.each([
    ['_ / Region;Count;Sum / East;4;9', 5],
    [';; / By region;; / Region;Count; / East;4;', 6],
  ])('the second table %s is named by its line', async (below, line) => {
    const cause = expect.stringContaining(`start on line ${line}`);
    expect(await read(`a;1;7 / b;3;2 / ${below}`)).toEqual(each({ cause }));
    await expect(open(`item;qty;price / a;1;7 / b;3;2 / ${below}`)).rejects.toThrow(`start on line ${line}`);
    const long = `item;qty;price / ${'a;1;7 / '.repeat(500)}${below}`;
    await expect(open(long)).rejects.toThrow(`start on line ${line + 498}`);
    expect(await convert(linesOf(long), { columns: STOCK, maxRejectedRows: 5 })).toMatchObject({ status: 'refused' });
    expect((await validate(STOCK, [linesOf(long)])).landed.filter(({ item }) => item === 'East')).toEqual([]);
  });

  test.each([
    ['a;1;7 / b;few;low / c;1;1', {}],
    ['a;1;7 / _ / b;few;2 / c;1;1', {}],
    ['a;1;7 / _ / b;5 kg;NA / c;1;1', {}],
    ['a;1;7 / _ / c;1;1 / b;few;low', {}],
    ['a;1;7 / _ / b;few;low / c;1;1', { noteRows: 'keep' }],
  ])('%s has a bad row and no second table', async (body, read) => {
    const content = linesOf(`item;qty;price / ${body}`);
    expect(await convert(content, { columns: STOCK, read, maxRejectedRows: 1 })).toMatchObject({ rows: 2 });
    expect((await validate(STOCK, [content], { read })).landed).toHaveLength(2);
  });

  test('a second header with other names is named by its line', async () => {
    expect(await read('a;1;7 / item;price;qty / b;2;3')).toEqual(each({ cause: expect.stringContaining('line 3') }));
  });
});

describe('a number such as 1.000', () => {
  const read = async (text, type, options?) => {
    const [file, record, , sent] = await everywhere(text, { n: type, x: 'double' }, options);
    return [file, record, sent].map(({ landed, cause }) => landed?.split(',').map(Number) ?? cause);
  };
  const all = (outcome) => Array(3).fill(outcome);

  test.each([
    ['n\tx / 1.000\t1 / 850\t2', 'bigint'],
    ['n\tx / 1.000\t1 / 850\t2', 'double'],
    ['n,x / 1.000,1 / 850,2', 'bigint'],
    ['n|x / 1.000|1.200 / 850|2', 'decimal(9,0)'],
    ['n,x / 1.000 €,1.200 / 850 €,2', 'double'],
  ])('in %j as %s asks, and either answer works', async (text, type) => {
    expect(await read(text, type)).toEqual(all(expect.stringContaining('read.decimalMark')));
    expect(await read(text, type, { decimalMark: ',' })).toEqual(all([1000, 850]));
    expect(await read(text, type, { decimalMark: '.' })).toEqual(all([1, 850]));
  });

  test.each([
    ['n,x / 1.000,1 / 2.125,2', 'double', [1, 2.125]],
    ['#Fields: n x / 1.125\t1', 'double', [1.125]],
    ['n\tx / 1.125\t1 / 2\t0.125', 'double', [1.125, 2]],
    [`n,x / ${'1.000,1.200 / '.repeat(3)}2,0.5`, 'int', [1, 1, 1, 2]],
    [`n|x / ${'1.230|1 / '.repeat(3)}1.234,50|1`, 'double', [1230, 1230, 1230, 1234.5]],
    [`n|x / ${'1.230|1 / '.repeat(300)}1.234,50|1`, 'double', [...Array(300).fill(1230), 1234.5]],
  ])('is clear in case %#', async (text, type, landed) => expect(await read(text, type)).toEqual(all(landed)));

  test('has a decimal point between tabs without a header, as programs write them', async () => {
    const { landed } = await validate({ n: 'double', x: 'int' }, ['1.125\t1'], { csv: { header: ['n', 'x'] } });
    expect(landed).toEqual([{ n: 1.125, x: 1 }]);
  });

  test.each([3, 300])('does not hide that a file has both marks, below %i rows', async (rows) => {
    const content = `n|x\n${'1.230|1\n'.repeat(rows)}0.5|1\n1.234,50|1\n`;
    const result = await convert(content, { columns: { n: 'double', x: 'int' }, maxRejectedRows: 500 });
    expect(result.faults).toMatchObject([{ cause: expect.stringContaining("other numbers' decimal mark") }]);
  });
});

describe('where the first column is typed', () => {
  const read = (body) => everywhere(`day,qty / 2024-01-01,1 / 2024-01-02,2 / ${body}`, { day: 'date', qty: 'int' });

  test.each(['Total,99', 'Source: the shop', '_ / Source: the shop,', '_ / 2024 is provisional'])(
    '%s cannot be a row',
    async (last) => {
      expect(await read(last)).toEqual(each({ landed: '2024-01-01,2024-01-02', skipped: [last.split(' / ').at(-1)] }));
    },
  );

  test.each(['soon,3', 'soon,', 'Feb 30 2024,', '2024-01-0'])('%s is a bad row', async (last) => {
    expect(await read(last)).toEqual(each({ cause: expect.stringMatching(/Not a valid date|cut off|No such/) }));
  });
});

test.each(['Confidential', '2 records exported', 'Source: the shop,'])(
  'noteRows skips %s below numbers',
  async (note) => {
    const outcomes = await everywhere(
      `id,name / 1,a / 2,b / ${note}`,
      { id: 'int', name: 'string' },
      { noteRows: 'skip' },
    );
    expect(outcomes).toEqual(each({ landed: '1,2', skipped: [note] }));
  },
);

test('a header of one name that comes again asks, and either answer works', async () => {
  const read = (options) => everywhere('word / a / word / b', { word: 'string' }, options);
  expect(await read({})).toEqual(each({ cause: expect.stringContaining('read.noteRows') }));
  expect(await read({ noteRows: 'skip' })).toEqual(each({ landed: 'a,b', skipped: ['word'] }));
  expect(await read({ noteRows: 'keep' })).toEqual(each({ landed: 'a,word,b', skipped: [] }));
});

test('a value that repeats the title of one column is data', async () => {
  expect(await asFile(linesOf('Acme / _ / firm / Acme / b'), { firm: 'string' }, {})).toEqual({
    landed: 'Acme,b',
    skipped: ['Acme'],
  });
});

test.each(['name,city', '"name","city"'])('the header %s of a joined export is skipped far down', async (header) => {
  const content = `\ufeff${header}\n${'a,b\n'.repeat(150)}`.repeat(2);
  expect(await convert(content, { columns: { name: 'string', city: 'string' } })).toMatchObject({
    rows: 300,
    skippedLines: 1,
  });
});

test('no summary below the totals lands in a stream', async () => {
  const { landed } = await validate(STOCK, [linesOf('item,qty / a,1 / b,3 / Total,4 / Average,2 / Median,2')]);
  expect(landed.map(({ item }) => item)).toEqual(['a', 'b']);
});

test('a broken line of JSON takes no other line with it', async () => {
  const content = `{"qty":1}\n{"item":"x\n${' {"qty":2}\n'.repeat(50)}`;
  expect(await convert(content, { columns: STOCK, maxRejectedRows: 1 })).toMatchObject({ rows: 51, rejectedRows: 1 });
});

test.each([0, 300])('a rejected row below %i others gives no column its currency', async (above) => {
  const content = `qty,price\n${'1,2\n'.repeat(above)}x,$5\n2,€6\n3,€7\n`;
  const result = await convert(content, { columns: STOCK, maxRejectedRows: 5 });
  expect(result).toMatchObject({ rows: above + 2, currencies: { price: '€' } });
});

describe('above the header', () => {
  test.each([['Stock'], ['Stock;;', 'Made;today;'], ['# a;b;c', '# d']])('%j is skipped', async (...titles) => {
    const outcomes = await everywhere(`${titles.join(' / ')} / item;qty;price / a;1;7`, STOCK);
    expect(outcomes).toEqual(each({ landed: 'a', skipped: titles.toSorted() }));
  });

  test.each(['Stock', 'Stock;;', '"Stock; all";;'])('%s is skipped again in a joined export', async (title) => {
    const part = (rows) => `${title} / _ / item;qty;price / ${Array(rows).fill('a;1;7').join(' / ')}`;
    const skipped = [title, title, 'item;qty;price'];
    expect(await everywhere(`${part(1)} / ${part(1)}`, STOCK)).toEqual(each({ landed: 'a,a', skipped }));
    const long = linesOf(`${part(150)} / \ufeff${part(150)}`);
    expect(await convert(long, { columns: STOCK })).toMatchObject({ rows: 300, skippedLines: 3 });
  });

  test('a line that could be a row asks for headerLine', async () => {
    const content = linesOf('b;3;2 / item;qty;price / a;1;7');
    const cause = expect.stringContaining('read.headerLine to 2');
    expect([await asFile(content, STOCK, {}), await asRecords([content], STOCK, {})]).toEqual([{ cause }, { cause }]);
    expect(await asFile(content, STOCK, { headerLine: 2 })).toEqual({ landed: 'a', skipped: ['b;3;2'] });
  });

  test('an earlier table with fewer columns is no title', async () => {
    const outcomes = await everywhere('item,qty / a,1 / b,2 / item,qty,price / c,3,4', STOCK);
    expect(outcomes).toEqual(each({ cause: expect.stringContaining('line 4') }));
  });
});

async function open(text, read = {}) {
  await openFile(database(), await fileOf(linesOf(text)), 'opened', { read });
  const rows = await query('SELECT COLUMNS(*)::varchar FROM opened');
  return [Object.keys(rows[0]), ...rows.map(Object.values)].map(String).join(' / ');
}

describe('where two delimiters cut the first row', () => {
  test.each([
    ['Tag;Umsatz, EUR / 25.04.2024;10,50', ';', 'tag,umsatz_eur / 2024-04-25,10.5'],
    ['Ort;Umsatz, EUR / Ulm;10,50 / Hof;1,25 / Summe;11,75', ';', 'ort,umsatz_eur / Ulm,10.5 / Hof,1.25'],
    ['Ort;Umsatz, EUR / Ulm;10,50 / _ / Quelle: Amt, 2024', ';', 'ort,umsatz_eur / Ulm,10.5'],
    ['Ort, Land;Umsatz, EUR / Ulm, DE;10,50', ';', 'ort_land,umsatz_eur / Ulm, DE,10.5'],
    ['Name\tCity, State / Ann\tAustin, TX', '\t', 'name,city_state / Ann,Austin, TX'],
  ])('%j asks, and the answer works', async (text, delimiter, table) => {
    await expect(open(text)).rejects.toThrow(/Set --delimiter to '.+' or '.+'/);
    expect(await open(text, { delimiter })).toBe(table);
  });

  test.each([
    ['id,tags / 1,a;b / 2,c;d / 3,e;f', 'id,tags / 1,a;b / 2,c;d / 3,e;f'],
    ['id,tags (a|b) / 1,x|y / 2,z', 'id,tags_a_b / 1,x|y / 2,z'],
    ['id,"tags; all" / 1,"a;b"', 'id,tags_all / 1,a;b'],
    ['Ort;"Umsatz, EUR" / Ulm;"10,50"', 'ort,umsatz_eur / Ulm,10.5'],
    ['Ort;Umsatz, EUR / Ulm;10,50 / Hof;20', 'ort,umsatz_eur / Ulm,10.5 / Hof,20.0'],
    ['sep=; / Ort;Umsatz, EUR / Ulm;10,50', 'ort,umsatz_eur / Ulm,10.5'],
  ])('%j shows which is meant', async (text, table) => expect(await open(text)).toBe(table));

  test.each([
    ['1,a;b', { id: 'int', tags: 'string' }, { landed: '1', skipped: [] }],
    ['25.04.2024;10,50', { day: 'date', net: 'double' }, { landed: '2024-04-25', skipped: [] }],
    ['Ann,a;b / Bob,c', { name: 'string', tags: 'string' }, { landed: 'Ann,Bob', skipped: [] }],
    ['Ann;10,50', { name: 'string', net: 'double' }, { cause: expect.stringContaining('read.delimiter') }],
  ])('without a header, %j is judged by the declared types', async (text, columns, outcome) => {
    expect(await asFile(linesOf(text), columns, { header: false })).toEqual(outcome);
    expect(await asRecords([linesOf(text)], columns, { csv: { header: Object.keys(columns) } })).toEqual(outcome);
  });
});

describe('without declared columns', () => {
  test.each([
    ['pet,town, / Rex,Bath,old / Tom,York,new', 'pet,town,column_3 / Rex,Bath,old / Tom,York,new'],
    ['Index,Rents / Unit,Euro / _ / Day,Rent / 2026-01-01,2.5', 'day,rent / 2026-01-01,2.5'],
    ['Made,by us, / _ / On,2026-01-25, / _ / Land,Code,2024, / Fiji,FJ,10,', 'land,code,_2024 / Fiji,FJ,10'],
    ['app,version,ids / a,2.10,"4,5" / b,2.1,"6,70"', 'app,version,ids / a,2.10,4,5 / b,2.1,6,70'],
    ['land,mass / NA,N/A / US,\\N / FJ,4', 'land,mass / NA, / US, / FJ,4'],
    ['sku,note / 100,a / 101,b / Gift card,', 'sku,note / 100,a / 101,b / Gift card,'],
    ['pet,age, / Rex,unknown,vip / Tom,3, / Kit,4,', 'pet,age,column_3 / Rex,unknown,vip / Tom,3, / Kit,4,'],
    ['room,pet / Hall,Rex / _ / Annex,Tom / 101,Kit', 'room,pet / Hall,Rex / Annex,Tom / 101,Kit'],
    ['Street Name,Zip Code / 12 Main St,10001', 'street_name,zip_code / 12 Main St,10001'],
    ['amount / 12,50 / 3,75', 'amount / 12.5 / 3.75'],
    ['amount / 4 / 12,50 / 3,75 / 1,5', 'amount / 4.0 / 12.5 / 3.75 / 1.5'],
    ['Pets / pet,age / Rex,1', 'pet,age / Rex,1'],
    ['Pets / _ / pet,town / Rex,Bath', 'pet,town / Rex,Bath'],
    ['Sales / 2023,2024 / 1,2', '_2023,_2024 / 1,2'],
    ['\ufeffpet,town / Rex,Bath / \ufeffpet,town / Tom,York', 'pet,town / Rex,Bath / Tom,York'],
    ['\ufeffpet,age / Rex,1 / \ufeffpet,age / Tom,2', 'pet,age / Rex,1 / Tom,2'],
    ['Pets / _ / pet,town / Rex,Bath / _ / Pets / _ / pet,town / Tom,York', 'pet,town / Rex,Bath / Tom,York'],
    ['pet,town / Rex,Bath / _ / Tom,York', 'pet,town / Rex,Bath / Tom,York'],
    ['Tag,tag / A,b', 'tag_2,tag / A,b'],
    ['{"id":"a","Id":7}', 'id,id_2 / a,7'],
    ['pet,town / _ / Rex,Bath / _ / Tom,York', 'pet,town / Rex,Bath / Tom,York'],
  ])('%s is read as %s', async (text, table) => expect(await open(text)).toBe(table));

  test.each([
    ['pet,town / Rex,Bath / Tom,York,moved / Kit,Hull,left / Bo,Ely,gone', /line 3.*Field 3/],
    ['pet,age / Rex,1 / _ / pet,age,town / Tom,2,York', /second table starts on line 4/],
    ['pet, / Rex,Bath / Tom,York', /--header-line .* 1 or 2/],
    ['2026-03-01,Bakery,4.20', /--no-header/],
    [`${'{"a":'.repeat(3000)}1${'}'.repeat(3000)}`, /more than 200 levels/],
  ])('%.60s is refused', async (text, cause) => expect(open(text)).rejects.toThrow(cause));

  test.each([
    ['Kunde / Meier, A / Schulz, B', 1, 'kunde / Meier, A / Schulz, B'],
    ['Kunde / Koch / Meier, A / Schulz, B / Lang, C', 1, 'kunde / Koch / Meier, A / Schulz, B / Lang, C'],
    ['Ort / Ulm, 89073 / Hof, 95028', 1, 'ort / Ulm, 89073 / Hof, 95028'],
    ['tags / a;b / c;d', 1, 'tags / a;b / c;d'],
    ['Pets / pet,town / Rex,Bath', 2, 'pet,town / Rex,Bath'],
  ])('%s asks which line is the header', async (text, headerLine, table) => {
    await expect(open(text)).rejects.toThrow(/one column\. Set --header-line .* 1 or/);
    expect(await open(text, { headerLine })).toBe(table);
  });
});

test('a large file is judged by exact sums too', async () => {
  const shops = `item,qty,price\n${`${'Shop'.padEnd(200, 'p')},0,200.10\n`.repeat(6000)}`;
  const rowsWith = async (last) => (await convert(shops + last, { columns: STOCK })).rows;
  expect(await rowsWith('Total Wine,1,12345.45\n')).toBe(6001);
  expect(await rowsWith('Total,0,1200600\n')).toBe(6000);
  expect(await rowsWith('Total,0,1200600.01\n')).toBeUndefined();
});

test('millions of blank lines are counted', async () => {
  const content = gzipSync(`item,qty,price\na,1,2\n${'\n'.repeat(5e6)}b,x,2\n`);
  expect((await convert(content, { columns: STOCK })).faults).toMatchObject([{ line: 5_000_003, value: 'x' }]);
});

test('a missing required column is named, with only an alias whose values fit', async () => {
  const columns = { left_at: { type: 'timestamp', required: true }, start_lat: 'double' };
  const causeFor = async (value) =>
    (await convert(`start_at,x\n${value},1\n`, { columns: { ...columns, x: 'int' } })).faults;
  const fault = (cause) => [{ line: 1, column: 'left_at', cause: expect.stringMatching(cause) }];
  expect(await causeFor('2020-01-01 10:00')).toEqual(fault(/required.*aliases: \["start_at"\]/));
  expect(await causeFor('north')).toEqual(fault(/does not have it\.$/));
});

test('JSON whose array names more columns than its wrapper asks for rowsAt', async () => {
  const content = '{"item":"export","rows":[{"item":"a","qty":1},{"item":"b","qty":2}]}';
  expect(await asFile(content, STOCK, {})).toEqual({ cause: expect.stringContaining("rowsAt to 'rows'") });
  expect(await asFile(content, STOCK, { rowsAt: 'rows' })).toEqual({ landed: 'a,b', skipped: [] });
  expect(await asFile(content, STOCK, { ignoreColumns: ['rows'] })).toEqual({ landed: 'export', skipped: [] });
  const order = '{"item":"a","qty":3,"price":1,"parts":[{"item":"b","qty":1}]}';
  expect(await asFile(order, STOCK, {})).toEqual({ landed: 'a', skipped: [] });
});

test('names with different symbols are different columns', async () => {
  const contents = ['Amount €\n1\n', 'Amount $\n2\n', 'amount (€)\n3\n', 'Amount\n4\n', '% amount\n5\n'];
  const schemas = await Promise.all(contents.map(async (content) => inferFile(await fileOf(content))));
  const columns = columnsOf(schemas.reduce(mergeSchemas));
  const filled = [];
  for (const content of contents) {
    const [row] = await (await convertPath(await fileOf(content), { columns })).values();
    filled.push(...Object.keys(row).filter((name) => row[name]));
  }
  expect(filled).toEqual(['amount_2', 'amount_3', 'amount_2', 'amount', 'amount_4']);
  const joined = columnsOf(mergeSchemas(schemas[0], schemas[3]));
  expect(await (await convertPath(await fileOf(contents[3]), { columns: joined })).values()).toEqual([{ amount: '4' }]);
  const declared = { id: 'int', price: { type: 'int', aliases: ['Net €'] } };
  const statusOf = async (name) => (await convert(`id,${name}\n1,2\n`, { columns: declared })).status;
  expect([await statusOf('Price $'), await statusOf('net'), await statusOf('Net $')]).toEqual([
    'converted',
    'converted',
    'refused',
  ]);
});

test('an exact name picks one of two keys that differ in letter case', async () => {
  const content = '{"id":"a","Id":"b"}\n'.repeat(150);
  const idWith = async (id, read) => (await (await convert(content, { columns: { id }, read })).values()).at(-1).id;
  expect(await idWith('string', { ignoreColumns: ['Id'] })).toBe('a');
  expect(await idWith({ type: 'string', aliases: ['Id'] }, { ignoreColumns: ['id'] })).toBe('b');
});

test('no row of a file without totals is skipped', async () => {
  const name = fc.constantFrom(
    '',
    '',
    'Acme',
    'Total Wine',
    'Dim Sum',
    'Colgate Total',
    'Average',
    'Summers',
    'Buy tiles',
  );
  const figure = fc.oneof(fc.constant(''), fc.nat(3).map(String), fc.constantFrom('0.5', '1.50', '200'));
  const row = fc.tuple(
    name,
    figure.filter((text) => !text.includes('.')),
    figure,
    fc.constantFrom('\n', '\n', '\n', '\n\n'),
  );
  const spec = specOf({ columns: STOCK });
  let landedFiles = 0;
  const numRuns = Number(process.env.PROPERTY_RUNS ?? 1500);
  const files = fc.sample(fc.array(fc.noBias(row), { minLength: 1, maxLength: 6 }), { seed: 12, numRuns });
  for (const rows of files) {
    const lines = rows.map(([item, qty, price, end]) => `${item},${qty},${price}${end}`);
    const content = Buffer.from(`item,qty,price\n${lines.join('')}`);
    let outcome = { status: 'again', plan: planRead(content, content.length, spec) };
    while (outcome.status === 'again') {
      const { plan } = outcome;
      outcome = conclude(plan, spec, [await checkRows({ plan, spec, source: { chunks: [content] } }, () => true)]);
    }
    const filled = lines.filter((line) => !line.startsWith(',,\n')).length;
    const isAsked = outcome.status === 'refused' && /read\.(total|note)Rows/.test(outcome.faults[0].cause);
    if (!isAsked && (outcome.rows !== filled || outcome.skippedLines)) throw new Error(`A row is lost in ${content}`);
    landedFiles += Number(!isAsked);
  }
  expect(landedFiles).toBeGreaterThan(0.9 * numRuns);
});
