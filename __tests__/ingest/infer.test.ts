import { readdirSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { files } from 'lakewright';
import { infer } from '../../cli/files/infer';
import { inferFile, inferStream } from '../../engine/convert/infer';
import { openFile } from '../../engine/convert/open';
import { columnsOf, mergeSchemas } from '../../ingest/infer/schema';
import { hiveType } from '../../model/core/column-types';
import { lakewright } from '../support/cli';
import { describeWithSharedData, sharedData } from '../support/files';
import { FILES, quoted } from './cases';
import { specOf, useReader } from './support';

const { convertPath, database, fileOf, query } = useReader();

const schemaOf = async (content, read?) => inferFile(await fileOf(content), { read, database: database() });
const typesIn = (schema) => Object.fromEntries(columnsOf(schema).map(({ name, type }) => [name, hiveType(type)]));
const column = (values) => `id,value\n${values.map((value, index) => `${index},${quoted(value)}\n`).join('')}`;

async function opened(path, sql = 'SELECT COLUMNS(*)::varchar FROM s3object') {
  await openFile(database(), path, 's3object');
  return query(sql);
}

describe('inference', () => {
  test.each([
    [['1', '', '-2'], 'bigint'],
    [['1', '2.5'], 'double'],
    [['1', '2,5'], 'double'],
    [['1,234', '1,234,567'], 'bigint'],
    [['1', '(17.75)', '2.50-'], 'double'],
    [['2019', '(2020)'], 'string'],
    [['08123', '10001'], 'string'],
    [['+4930123456'], 'string'],
    [['12e3'], 'string'],
    [['9007199254740993', '0.5'], 'string'],
    [['99999999999999999999', '1'], 'decimal(38,0)'],
    [['0.12345678901234567891'], 'string'],
    [['1', 'NA'], 'bigint'],
    [['US', 'NA'], 'string'],
    [['NA'], 'string'],
    [['true', 'FALSE'], 'boolean'],
    [['Y', 'N'], 'string'],
    [['2020-01-31', '2020-01-31 10:00'], 'timestamp'],
    [['03/04/2020', '25/04/2020'], 'date'],
    [['2020-02-30'], 'string'],
    [['', ''], 'string'],
  ])('%j is %s', async (values, type) => {
    expect(typesIn(await schemaOf(column(values))).value).toBe(type);
  });

  test.each([
    [['03/04/2020'], 'dateOrder'],
    [['1,234'], 'decimalMark'],
  ])('%j stays text, with the option that settles it', async (values, option) => {
    const schema = await schemaOf(column(values));
    expect([typesIn(schema).value, schema.notes]).toEqual(['string', [expect.stringContaining(`read.${option}`)]]);
  });

  test.each([
    ['2.5', 'double'],
    ['007', 'string'],
  ])('%s far down a file widens its column to %s', async (last, type) => {
    const content = gzipSync(column([...Array(3000).fill('1'), last]));
    expect(typesIn(await inferStream(Readable.from([content.subarray(0, 1), content.subarray(1)]))).value).toBe(type);
  });

  test.each([
    ['3/4/2020', '3/4/2020', 'string'],
    ['3/4/2020', '3/25/2020', 'date'],
    ['3/25/2020', '3/4/2020 9:30', 'timestamp'],
    ['3/25/2020', '25/3/2020', 'string'],
    ['3/25/2020', '2/29/2021', 'string'],
  ])('%s many times and then %s is %s', async (first, last, type) => {
    expect(typesIn(await schemaOf(column([...Array(500).fill(first), last]))).value).toBe(type);
  });

  test.each(FILES.filter(({ rows, read, name }) => rows?.length === 3 && !read && !/JSON|Parquet|other/.test(name)))(
    'finds the same columns in a file with $name',
    async ({ content }) => {
      const { city_name, amount, id } = typesIn(await schemaOf(content));
      expect([city_name, amount, id]).toEqual(['string', 'double', expect.stringMatching(/bigint|double/)]);
    },
  );

  test.each([
    ['a title with a comma', 'Sales, 2020\n\nid,name,amount\n1,a,2\n', ['id', 'name', 'amount']],
    ['a padded title', 'Sales;;\n;;\nid;name;amount\n1;a;2,5\n', ['id', 'name', 'amount']],
    ['a title over years', 'Catch\ncountry,2019,2020\nFiji,1,2\n', ['country', '_2019', '_2020']],
    ['years', 'country,2019\nFiji,1\nPeru,2\n', ['country', '_2019']],
    ['one column', 'name\nAda\nGrace\n', ['name']],
    ['one column with commas', 'name\n"Lovelace, Ada"\nHopper; Grace\n', ['name']],
    ['an empty last column', 'id,note\n1,\n2,\n', ['id', 'note']],
    ['an unnamed index', ',a\n0,x\n1,y\n', ['column_1', 'a']],
    [
      'awkward names',
      'Price ($),Price (%),Größe,名前,a,a,dt\n1,2,3,4,5,6,7\n',
      ['price', 'price_2', 'gro_e', 'column_4', 'a', 'a_2', 'dt_2'],
    ],
  ])('finds the header of %s, and reads the file by it', async (_name, content, names) => {
    const columns = columnsOf(await schemaOf(content));
    expect(columns.map(({ name }) => name)).toEqual(names);
    expect(await convertPath(await fileOf(content), { columns })).toMatchObject({
      missingColumns: [],
      undeclaredColumns: [],
    });
  });

  test.each([
    '1,Rome,12.5\n2,Oslo,7\n',
    'Rome;25.04.2020\nOslo;26.04.2020\n',
    '7\n8\n',
    'Rome,1,NA\nOslo,2,3\n',
    'Rome,1\nOslo,NA\nBern,3\n',
    'Rome,1990\nOslo,1985\n',
    'Rome,Italy\nOslo,Norway\nMilan,Italy\n',
    'Sales,sales@example.com\nSupport,help.desk@example.org\n',
    'https://example.com/a\nhttp://example.org\n',
    '/var/log/a,old\n/etc/hosts,new\n',
    'SKU-1,Chair\nSKU-20,Table\n',
    'IT,Italy\nNO,Norway\nCH,Switzerland\nPE,Peru\n',
    '0f8fad5b-d9cb-469f-a165-70867728950e\n7c9e6679-7425-40de-944b-e07fc1f90ae7\n',
    'Chair,$5.50\nTable,"$1,200"\n',
    'Rome,10:30\nOslo,9:05\n',
    'Rome,true\nOslo,false\n',
    '2026-02-10,Corner Shop,20.59\n',
  ])('never takes the first values of %j for names', async (content) => {
    expect((await schemaOf(content)).faults[0].cause).toMatch(/looks like values.*read\.header/);
    expect((await schemaOf(content, { header: true })).faults).toBeUndefined();
    await openFile(database(), await fileOf(content), 'headless', { read: { header: false } });
    expect(await query('FROM headless')).toHaveLength(content.split('\n').length - 1);
  });

  test.each([
    'town,land\nRome,Italy\nMilan,Italy\n',
    'town,land\nRome,Italy\ntown,land\nOslo,Norway\n',
    'team,email\nSales,sales@example.com\n',
    'color,link\ncolor,https://example.com/a\nsize,https://example.com/b\n',
    'col1,col2\nval1,val2\nval3,val4\n',
    'round,Team 1,Team 2\nfinal,Team 3,Team 1\n',
    'address1,town\n1 High Street,Bath\n2 Long Road,York\n',
    'sha256\n0f8fad5bd9cb469fa16570867728950e\n',
    'ICD10,Disease\nA00,Cholera\nB05,Measles\n',
    'SRC,DST\nFCO,OSL\nZRH,LIM\nOSL,FCO\n',
    'region,NA,EU\nshoes,1,2\n',
    'land,2019,2020\nFiji,2019,5\nPeru,7,8\n',
    'land,1,2,3\nFiji,1,3,2\nPeru,2,1,3\n',
  ])('takes the first row of %j for names', async (content) => {
    const { fields } = await schemaOf(content);
    expect(fields.map(({ name }) => name).join()).toBe(content.split('\n')[0]);
  });

  test.each([
    ['units', 'town,mass,day\n,kg,UTC\na,1,2020-01-01\nb,2,2020-01-02\n'],
    ['a currency sign', 'town,day,price\n,,$\na,Mon,1\n'],
    ['a title as wide as the table', 'Sales,North,Internal\ntown,mass,price\na,1,2\nb,3,4\n'],
  ])('never takes %s and a header for names and values', async (_name, content) => {
    expect((await schemaOf(content)).faults).toMatchObject([{ line: 2, cause: expect.stringContaining('units') }]);
    expect(Object.values(typesIn(await schemaOf(content, { header: true })))).toEqual(['string', 'string', 'string']);
  });

  test.each(['a,NA,n/a', 'a,none given,5'])('a first row of %s is data', async (first) => {
    expect((await schemaOf(`town,mass,price\n${first}\n${'b,1,2\n'.repeat(5)}`)).faults).toBeUndefined();
  });

  test('a currency sign above others is data', async () => {
    expect((await schemaOf('stars,tier\n,$\n4,$$\n')).faults).toBeUndefined();
  });

  test('notes below a large table leave its types alone', async () => {
    const schema = await schemaOf(`id,text\n${`1,${'x'.repeat(500)}\n`.repeat(2500)}\nSource: the shop,\n`);
    expect([typesIn(schema).id, schema.notes]).toEqual(['bigint', []]);
  });

  test('debts are negative, and amounts with a currency sign stay text', async () => {
    const path = await fileOf('owed;price\n(1.017,75);$5\n2,50-;$6\n');
    expect(await opened(path)).toEqual([
      { owed: '-1017.75', price: '$5' },
      { owed: '-2.5', price: '$6' },
    ]);
    expect((await inferFile(path)).notes).toEqual(['price stays text. If it holds amounts, declare it as a decimal.']);
  });

  test('a huge number far down JSON widens its column', async () => {
    expect(typesIn(await schemaOf(`${'{"a":1}\n'.repeat(250)}{"a":1e21}`)).a).toBe('double');
  });

  test('a two-digit year names its option', async () => {
    expect((await schemaOf(column(['25-Apr-20']))).notes).toEqual([expect.stringContaining('read.twoDigitYearsFrom')]);
  });

  test('JSON keeps its nesting, and its strings stay text', async () => {
    const lines = [
      { zip: '10001', at: '2020-01-01T00:00:00Z', user: { userId: 1 }, tags: [], mixed: 1, byDay: { '2020-01-01': 1 } },
      { user: { name: 'a' }, tags: [1, 2.5], mixed: { a: 1 }, byDay: { 1: 2 } },
    ];
    expect(typesIn(await schemaOf(lines.map((line) => JSON.stringify(line)).join('\n')))).toEqual({
      zip: 'string',
      at: 'timestamp',
      user: 'struct<userid:bigint,name:string>',
      tags: 'array<double>',
      mixed: 'string',
      byday: 'map<string,bigint>',
    });
  });

  test('a JSON array has the types of its objects, and an empty one has none', async () => {
    const path = await fileOf('[\n  {"id": 1, "price": 8.0},\n  {\n"id": 2, "tags": [\n"a"]}\n]');
    expect(await opened(path)).toEqual([
      { id: '1', price: '8.0', tags: null },
      { id: '2', price: null, tags: '[a]' },
    ]);
    expect((await schemaOf('[]')).faults).toEqual([{ cause: expect.stringContaining('The file is empty.') }]);
  });

  test('files that disagree merge into one schema that does not depend on an empty column', async () => {
    const contents = [
      'Order ID,note,total\n1,,2\n',
      'order_id;note;total;day\n2;7;2,5;2020-01-01\n',
      { parquet: 'SELECT 3 AS orderId, now() AS day' },
    ];
    const schemas = [];
    for (const content of contents) schemas.push(JSON.parse(JSON.stringify(await schemaOf(content))));
    expect(typesIn(schemas.reduce(mergeSchemas))).toEqual({
      order_id: 'bigint',
      note: 'bigint',
      total: 'double',
      day: 'timestamp',
    });
  });

  test('every file converts by the schema that was merged from them all', async () => {
    const values = [
      '',
      '1',
      '-0',
      '1.5',
      '1,5',
      '1.234',
      '1,234',
      '1,234.5',
      '1.234,5',
      '1e3',
      '(1.50)',
      '1,50-',
      '01',
      '9007199254740993',
      '1'.repeat(25),
      'true',
      '2020-01-02',
      '2020-01-02 03:04',
      '1/2/2020',
      '13/2/2020',
      '2/13/2020',
      ' ',
      'x',
    ];
    const file = fc.tuple(
      fc.constantFrom(',', ';'),
      fc.array(fc.tuple(fc.constantFrom(...values), fc.constantFrom(...values)), { maxLength: 3 }),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(file, { minLength: 1, maxLength: 2 }), async (folder) => {
        const contents = folder.map(([delimiter, rows]) =>
          [['a', 'b'], ...rows].map((row) => row.map(quoted).join(delimiter)).join('\n'),
        );
        const columns = columnsOf(
          (await Promise.all(contents.map((content) => schemaOf(content)))).reduce(mergeSchemas),
        );
        for (const content of contents) {
          const { faults } = await convertPath(await fileOf(content), { columns });
          // Another file can turn the column that settled a spelling into text.
          const excused = ({ cause }) => contents.length > 1 && /settles it/.test(cause);
          expect(faults.filter((fault) => !excused(fault))).toEqual([]);
        }
      }),
      { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 50) },
    );
  });
});

describe('lakewright infer', () => {
  test('prints a declaration that reads the file', async () => {
    const path = await fileOf("Order ID;Owner's %;source_file;day\n1;0,5;a;03/04/2020\n", 'Shop Sales 2020-04.csv');
    const { stdout, status } = await lakewright(['infer', path, '--date-order', 'day-first']);
    expect([status, stdout]).toEqual([
      0,
      `import { files } from 'lakewright';

export const shopSalesFiles = files('shop_sales', {
  columns: {
    order_id: 'bigint',
    owner_s: 'double',
    source_file_2: { type: 'string', aliases: ['source_file'] },
    day: 'date',
  },
  read: { dateOrder: 'day-first' },
});
`,
    ]);
    const declared = new Function('files', stdout.replace(/^[^]*?= /, 'return '))(files);
    expect(declared.faults).toEqual([]);
    expect(await (await convertPath(path, declared)).values()).toEqual([
      { order_id: '1', owner_s: '0.5', source_file_2: 'a', day: '2020-04-03' },
    ]);
  });

  test('names the flag that settles a refusal', async () => {
    await expect(infer([await fileOf(Buffer.from('a\n\xe9\n', 'latin1'))], {})).rejects.toThrow(
      /line 2: .* --encoding/,
    );
  });
});

describe('a file as a table', () => {
  test('a large one is read where it is', async () => {
    const path = await fileOf(`id,text\n${`1,${'x'.repeat(200)}\n`.repeat(6000)}0.5,\n`);
    expect(await opened(path, 'SELECT sum(id) AS ids FROM s3object')).toEqual([{ ids: 6000.5 }]);
  });

  test('one without rows has its columns', async () => {
    expect(await opened(await fileOf('a,b\n'), 'SELECT count(b)::int AS rows FROM s3object')).toEqual([{ rows: 0 }]);
  });

  test('a malformed one is refused', async () => {
    await expect(opened(await fileOf('a,b\n1,2\n3,4,5\n'))).rejects.toThrow(/line 3, value "5": Field 3/);
  });
});

describeWithSharedData('real files', () => {
  const typed = (type, names) => Object.fromEntries(names.split(' ').map((name) => [name, type]));
  const trips = specOf({
    columns: {
      ...typed('int', 'vendorid ratecodeid pulocationid dolocationid passenger_count payment_type trip_type'),
      ...typed('timestamp', 'lpep_pickup_datetime lpep_dropoff_datetime'),
      ...typed('double', 'pickup_longitude pickup_latitude dropoff_longitude dropoff_latitude trip_distance'),
      ...typed('decimal(10,2)', 'fare_amount extra mta_tax tip_amount tolls_amount ehail_fee total_amount'),
      ...typed('decimal(10,2)', 'improvement_surcharge congestion_surcharge'),
      store_and_fwd_flag: 'string',
    },
    partition: { by: 'lpep_pickup_datetime', since: '2013-08-01' },
  });

  test('a month of taxi trips', async () => {
    const { table, parts } = await convertPath(sharedData('taxi/green_tripdata_2020-04.csv.gz'), trips);
    const [answers] = await query(`SELECT count(*), sum(total_amount), count(*) - count(vendorid),
      count(DISTINCT lpep_pickup_datetime::date), min(year(lpep_pickup_datetime)) FROM ${table}`);
    expect(Object.values(answers)).toEqual(['35612', '701002.26', '11110', '35', '2009']);
    expect(parts[0].partition).toBe('2013-07');
  });

  test('every taxi layout, rows wider than their header included', async () => {
    const [declared, inferred] = [[], []];
    for (const name of readdirSync(sharedData('taxi/layouts')).sort()) {
      declared.push((await convertPath(sharedData('taxi/layouts', name), trips)).rows);
      inferred.push((await opened(sharedData('taxi/layouts', name))).length);
    }
    expect([declared, inferred]).toEqual(Array(2).fill([7, 4, 4, 4, 8, 8, 8]));
  });

  test('a truncated upload is refused at its last line', async () => {
    const path = sharedData('taxi/truncated_upload.csv');
    const line = readFileSync(path, 'utf8').split('\n').length;
    expect((await convertPath(path, trips)).faults).toMatchObject([{ line, value: '2,2019-01-01 00:16' }]);
  });

  test('NA and N/A stay text', async () => {
    const zones = await opened(sharedData('taxi/taxi_zone_lookup.csv'));
    expect(zones).toHaveLength(265);
    expect(zones.flatMap(Object.values)).toEqual(expect.arrayContaining(['NA', 'N/A']));
  });

  test('fisheries files that disagree make one table, and Parquet equals its CSV', async () => {
    const catches = specOf({
      columns: {
        ...typed('int', 'year uncertainty_score'),
        ...typed('double', 'tonnes landed_value'),
        ...typed('string', 'area_name area_type data_layer scientific_name functional_group commercial_group'),
        ...typed('string', 'fishing_sector catch_type reporting_status gear_type end_use_type'),
        common_name: { type: 'string', aliases: ['fish_name'] },
        fishing_entity: { type: 'string', aliases: ['country'] },
      },
    });
    const read = (name) => convertPath(sharedData('fisheries', `SAU-${name}`), catches);
    const [text, parquet, seas] = [
      await read('EEZ-242-v48-0.csv.gz'),
      await read('EEZ-242-v48-0.parquet'),
      await read('HighSeas-71-v48-0.csv.gz'),
    ];
    expect([text.rows, parquet.rows, seas.rows]).toEqual([27_049, 27_049, 26_720]);
    expect(await query(`FROM ${text.table} EXCEPT ALL FROM ${parquet.table}`)).toEqual([]);
    expect(await query(`SELECT DISTINCT area_name, area_type FROM ${seas.table}`)).toEqual([
      { area_name: 'Pacific, Western Central', area_type: 'high_seas' },
    ]);
  });

  test('csv-spectrum, quoted line breaks included', async () => {
    const names = readdirSync(sharedData('csv-spectrum/csvs'));
    expect(names).toHaveLength(11);
    for (const name of names) {
      const json = readFileSync(sharedData('csv-spectrum/json', name.replace('.csv', '.json')), 'utf8');
      expect(await opened(sharedData('csv-spectrum/csvs', name))).toEqual(
        JSON.parse(json, (_key, value) => value || null),
      );
    }
  });
});
