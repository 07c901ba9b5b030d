import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { files } from 'lakewright';
import { READER_SETTINGS } from '../../engine/convert/convert';
import { findDialect } from '../../ingest/formats/dialect';
import { shapeFault } from '../../ingest/formats/line-roles';
import { planRead } from '../../ingest/formats/plan';
import { isBlank, withLineEnd } from '../../ingest/formats/rows';
import { RowWalker } from '../../ingest/formats/walker';
import { catchAllPartition, projectedPartitioning } from '../../model/files/read-partitions';
import { describeConversion, describeRefusal } from '../../model/files/read-results';
import { FILES, quoted, SALES, TYPES, VALUE_CASES, VALUE_FILES } from './cases';
import { DIALECTS, EDGY_TIMES, edgyJson, edgyText, text } from './generated';
import { specOf, useReader } from './support';

const mockPlainRows = { enabled: true };
jest.mock('../../ingest/formats/plain', () => {
  const actual = jest.requireActual('../../ingest/formats/plain');
  return {
    ...actual,
    compilePlain: (patterns) => actual.compilePlain(mockPlainRows.enabled ? patterns : []),
    nearlyPlainRow: (...row) => (mockPlainRows.enabled ? actual.nearlyPlainRow(...row) : undefined),
    plainValue: (...column) => (mockPlainRows.enabled ? actual.plainValue(...column) : undefined),
  };
});

const { convert, convertPath, fileOf, query } = useReader();
const rowsOf = async (result) => (result.status === 'refused' ? result : (await result.values(1e6)).map(Object.values));

describe('files as people save them', () => {
  test.each(FILES.filter(({ rows }) => rows))('reads $name', async ({ content, read, rows }) => {
    expect(await rowsOf(await convert(content, { columns: SALES, read }))).toEqual(rows);
  });

  test.each(FILES.filter(({ fault }) => fault))('refuses $name', async ({ content, fault }) => {
    const { status, faults, outputFolder } = await convert(content, { columns: SALES });
    expect({ status, faults }).toEqual({
      status: 'refused',
      faults: [{ ...fault, cause: expect.stringMatching(fault.cause) }],
    });
    expect(readdirSync(outputFolder)).toEqual([]);
  });

  test.each(Object.keys(VALUE_FILES))('reads each value of %s text exactly, or sets its row aside', async (format) => {
    const result = await convert(VALUE_FILES[format], { columns: TYPES, maxRejectedRows: 1000 });
    const landed = await result.values();
    const readings = VALUE_CASES.map(({ column, text }, index) => {
      const fault = result.rejected.find(({ line }) => line === index + 2);
      return [column, text, fault ? fault.cause : landed.shift()[column]];
    });
    expect(readings).toEqual(
      VALUE_CASES.map(({ column, text, answer }) => [
        column,
        text,
        answer instanceof RegExp ? expect.stringMatching(answer) : answer,
      ]),
    );
    expect(result.rejected.map(({ column }) => column)).toEqual(expect.arrayContaining(['list[0]', 'record.at.day']));
    expect(result.undeclaredColumns).toEqual(['record.extra']);
  });

  test('reads nested keys in any order and spelling, in plain rows and in others', async () => {
    const plain = '{"Items":[{"unitPrice":1.5,"SKU":"a","size":{"In Cm":2}},null,{"SKU":"b"}]}\n';
    const content = `${plain.repeat(150)}{"items":[{"sku":"a","unit_price":"1.5","size":{"inCm":2}},null,{"sku":"b"}]}\n`;
    const columns = { items: 'array<struct<sku:string,unit_price:decimal(4,2),size:struct<in_cm:int>>>' };
    const { table } = await convert(content, { columns });
    const items = [
      { sku: 'a', unit_price: '1.50', size: { in_cm: 2 } },
      null,
      { sku: 'b', unit_price: null, size: null },
    ];
    expect(await query(`SELECT items, count(*)::int AS rows FROM ${table} GROUP BY 1`)).toEqual([{ items, rows: 151 }]);
  });

  test('reads Unix times in the declared unit', async () => {
    const times = async (numericDates, content) =>
      rowsOf(await convert(content, { columns: { at: 'timestamp' }, read: { numericDates } }));
    expect(await times('unix-seconds', '{"at":1585699200.5}\n{"at":-0.25}')).toEqual([
      ['2020-04-01 00:00:00.5'],
      ['1969-12-31 23:59:59.75'],
    ]);
    expect(await times('unix-milliseconds', 'at\n1585699200001')).toEqual([['2020-04-01 00:00:00.001']]);
  });

  test('reads gzipped Parquet, and a name that looks like a pattern', async () => {
    const parquet = readFileSync(await fileOf({ parquet: 'SELECT 7 AS id' }));
    for (const content of [parquet, gzipSync(parquet)]) {
      const path = await fileOf(content, "id=1/it's [a]*.csv");
      expect(await rowsOf(await convertPath(path, specOf({ columns: { id: 'bigint' } })))).toEqual([['7']]);
    }
  });

  test('refuses a file past the size limit from its first bytes', () => {
    expect(planRead(Buffer.from('id\n'), 201 * 2 ** 30, specOf({ columns: SALES })).faults[0].cause).toMatch(/200 GiB/);
  });
});

describe('columns', () => {
  test('a missing one is null and an undeclared one is named', async () => {
    const missing = await convert('id,amount\n1,2\n', { columns: SALES });
    const extra = await convert(',id,note\n0,1,x\n', { columns: { id: 'int' } });
    expect([...describeConversion('a.csv', missing), ...describeConversion('b.csv', extra)]).toEqual([
      'a.csv: not in the file, so null: city_name, sold_on',
      'b.csv: not declared, so left out: column_1, note',
    ]);
  });

  test('what is left out below the table is named', async () => {
    const result = await convert('town,id\na,1\nb,2\nTotal,3\n', { columns: { town: 'string', id: 'int' } });
    expect(describeConversion('a.csv', result)).toEqual(['a.csv: 1 line skipped as titles, notes or totals']);
  });

  test('an ignored one is no rename', async () => {
    const result = await convert('id,Note\n1,x\n', { columns: SALES, read: { ignoreColumns: ['note'] } });
    expect(result).toMatchObject({ rows: 1, undeclaredColumns: [] });
  });

  test('a column that is empty in one file keeps its declared type', async () => {
    const typesOf = async (content) => {
      const { table } = await convert(content, { columns: SALES }, { sourceFile: "it's.csv" });
      return query(`SELECT typeof(city_name) AS city, typeof(amount) AS amount, source_file FROM ${table}`);
    };
    const declared = [{ city: 'VARCHAR', amount: 'DECIMAL(10,2)', source_file: "it's.csv" }];
    expect(await typesOf('id,town,amount\n1,Rome,2\n')).toEqual(declared);
    expect(await typesOf('id,town,amount\n1,,\n')).toEqual(declared);
  });

  test('a wrong read option is a fault of the declaration', () => {
    expect(files('sales', { columns: SALES, read: { dateOrder: 'dmy' } }).faults).toEqual([
      'files "sales": read.dateOrder is "dmy". Use one of "day-first", "month-first".',
    ]);
  });
});

describe('maxRejectedRows', () => {
  const content = 'id,amount\n1,1\nx,2\n3,"a\nb"\n4,4\n';

  test('sets bad rows aside with their text', async () => {
    expect(await convert(content, { columns: SALES, maxRejectedRows: 2 })).toMatchObject({
      rows: 2,
      rejectedRows: 2,
      rejected: [
        { line: 3, column: 'id', value: 'x', cause: 'Not a valid int.', row: 'x,2' },
        { line: 4, column: 'amount', row: '3,"a\nb"' },
      ],
    });
  });

  test('refuses the file at one more', async () => {
    expect(describeRefusal('a.csv', await convert(content, { columns: SALES, maxRejectedRows: 1 }))).toBe(
      [
        'a.csv was refused:',
        '  line 3, column id, value "x": Not a valid int.',
        '  line 4, column amount, value "a\\nb": Not a valid decimal(10,2).',
        '  More rows are bad than maxRejectedRows allows (1).',
      ].join('\n'),
    );
  });

  test('excuses the other decimal mark only once one is declared', async () => {
    const [content, options] = ['id;amount\n1;1,5\n2;2.5\n3;3.5\n', { columns: SALES, maxRejectedRows: 2 }];
    expect(await convert(content, options)).toMatchObject({ status: 'refused', faults: [{ line: 3, value: '2.5' }] });
    const declared = await convert(content, { ...options, read: { decimalMark: '.' } });
    expect(declared).toMatchObject({ rows: 2, faults: [{ line: 2, value: '1,5' }] });
  });

  test('does not excuse what is ambiguous', async () => {
    const result = await convert('id,sold_on\n1,03/04/2020\n', { columns: SALES, maxRejectedRows: 5 });
    expect(result.faults).toMatchObject([{ line: 2, cause: expect.stringContaining('read.dateOrder') }]);
  });
});

describe('partitions', () => {
  test.each([
    ['month', '2020-03-15', '2020-02', '2020-02-01', '2020-04'],
    ['day', '2020-03-01', '2020-02-29', '2020-02-29', '2020-04-01'],
    ['hour', '2020-01-01', '2019-12-31-23', '2019-12-31', '2020-04-01-07'],
  ])('by %s, null and stray dates go to the period before since', async (every, since, catchAll, projected, own) => {
    const partition = { by: 'at', every, since };
    const content = 'id,at\n1,2020-04-01 07:30\n2,2009-01-01\n3,\n4,2090-01-01\n';
    const { parts, table } = await convert(content, { columns: { id: 'int', at: 'timestamp' }, partition });
    expect(parts.map((part) => part.partition)).toEqual([catchAll, own]);
    expect(
      await query(`SELECT list(id ORDER BY id) AS ids FROM ${table} WHERE filename LIKE '%/dt=${catchAll}/%'`),
    ).toEqual([{ ids: [2, 3, 4] }]);
    expect([catchAllPartition(partition), projectedPartitioning(partition).since]).toEqual([catchAll, projected]);
  });
});

test('rows that are spread over more partitions than memory holds all land', async () => {
  const day = (n) => new Date(Date.UTC(2020, 0, 1 + (n % 200))).toISOString().slice(0, 10);
  const content = `id,sold_on\n${Array.from({ length: 400 }, (_, n) => `${n},${day(n)}\n`).join('')}`;
  await query("SET memory_limit = '50MB'");
  const result = await convert(content, { columns: SALES, partition: { by: 'sold_on', every: 'day' } }).finally(() =>
    query(`SET memory_limit = '${READER_SETTINGS.memory_limit}'`),
  );
  expect(result.parts).toHaveLength(200);
  expect(await query(`SELECT count(DISTINCT id)::int AS ids FROM ${result.table}`)).toEqual([{ ids: 400 }]);
});

describe('a large file, which DuckDB reads while it is checked', () => {
  const padding = 'x'.repeat(200);
  const large = `id,town,amount\n${`1,${padding},2\n`.repeat(6000)}`;
  const total = async ({ table }) =>
    (await query(`SELECT count(*)::int AS rows, sum(amount)::varchar AS amount FROM ${table}`))[0];

  test.each([
    ['plain rows and an empty line', '2,,1\n\n', '12001.00'],
    ['another line end far down', '2,,1\r\n', '12001.00'],
    ['a decimal mark that shows far down', '2,,0.5', '12000.50'],
    ['a spelling that needs rewriting far down', '2,,1e1\n', '12010.00'],
  ])('lands with %s', async (_name, last, amount) => {
    const progress = [];
    const result = await convert(large + last, { columns: SALES }, { onProgress: (done) => progress.push(done) });
    expect(await total(result)).toEqual({ rows: 6001, amount });
    expect(progress.at(-1)).toBe(1);
  });

  test('has its dates read as they stand, in the order that only the last one shows', async () => {
    const dated = `id,town,sold_on\n${`1,${padding},3/4/2020\n`.repeat(6000)}`;
    const days = async (last) => {
      const { table } = await convert(dated + last, { columns: SALES });
      return (await query(`SELECT DISTINCT sold_on FROM ${table} ORDER BY 1`)).map(({ sold_on }) => sold_on);
    };
    expect(await days('2,,2/29/2020\n')).toEqual(['2020-02-29', '2020-03-04']);
    expect(await days('2,,29/2/2020\n3,,2020-01-02\n')).toEqual(['2020-01-02', '2020-02-29', '2020-04-03']);
    expect((await convert(dated, { columns: SALES })).faults).toMatchObject([{ line: 2, value: '3/4/2020' }]);
  });

  test.each([0, 2])('lands in order as a JSON array that is indented by %i, and otherwise at its end', async (by) => {
    const rows = Array.from({ length: 3000 }, (_, id) => ({ id, town: `é},{${',€'.repeat(id === 9 ? 50_000 : 90)}` }));
    const [first, last] = [JSON.stringify(rows.slice(0, -2), null, by), JSON.stringify(rows.slice(-2), null, 2 - by)];
    const { table } = await convert(`${first.slice(0, -1)},${last.slice(1)}`, { columns: SALES });
    expect(await query(`SELECT id::int AS id, city_name AS town FROM ${table}`)).toEqual(rows);
  });

  test('is refused for a value far down that DuckDB would round', async () => {
    const { faults, outputFolder } = await convert(`${large}1.5,,1\n`, { columns: SALES });
    expect(faults).toMatchObject([{ line: 6002, column: 'id', value: '1.5' }]);
    expect(readdirSync(outputFolder)).toEqual([]);
  });
});

describe('properties', () => {
  test.each([
    ...DIALECTS.map((each) => ({
      name: JSON.stringify(each),
      content: edgyText(each, 1),
      read: { decimalMark: each.mark },
    })),
    { name: 'JSON', content: edgyJson(1) },
    ...EDGY_TIMES,
  ])('plain rows give what reading each value gives: $name', async ({ content, read: options }) => {
    const read = async () => {
      const result = await convert(content, { columns: TYPES, maxRejectedRows: 1e6, read: options });
      return { rows: await rowsOf(result), rejected: result.rejected };
    };
    const quickly = await read();
    mockPlainRows.enabled = false;
    const slowly = await read().finally(() => (mockPlainRows.enabled = true));
    expect(quickly.rows.length).toBeGreaterThan(300);
    expect(quickly.rejected.length).toBeGreaterThan(100);
    expect(quickly).toEqual(slowly);
  });

  test('any text survives any delimiter and line end', () => {
    const table = fc.array(fc.tuple(fc.nat().map(String), text, text), { maxLength: 6 });
    const ends = fc.infiniteStream(fc.constantFrom('\n', '\r\n', '\r', '\n\n'));
    fc.assert(
      fc.property(table, fc.constantFrom(',', ';', '\t', '|'), ends, (rows, delimiter, lineEnds) => {
        const field = (value) => (/["\r\n]/.test(value) || value.includes(delimiter) ? quoted(value) : value);
        const content = [['id', 'a', 'b'], ...rows]
          .map((row) => row.map(field).join(delimiter) + lineEnds.next().value)
          .join('');
        const whole = withLineEnd(content);
        const dialect = findDialect(whole);
        const found = [];
        const row = (raw) =>
          raw.fields.every(isBlank) || found.push(shapeFault(raw, dialect.header.length) ?? raw.fields);
        const walker = new RowWalker(dialect, { plain: [], row });
        walker.walk(whole);
        walker.end();
        expect(found).toEqual(rows);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('a file that is cut off or damaged anywhere lands or is refused', async () => {
    const sources = FILES.filter(({ rows }) => rows?.length === 3).map(({ content }) => content);
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...sources),
        fc.nat(),
        fc.option(fc.nat(255), { freq: 3 }),
        async (source, at, byte) => {
          const bytes = readFileSync(await fileOf(source));
          bytes[at % bytes.length] = byte;
          const result = await convert(byte === null ? bytes.subarray(0, at % bytes.length) : bytes, {
            columns: SALES,
          });
          if (result.status === 'refused') expect(result.faults[0].cause).not.toBe('');
          else expect(await result.values()).toHaveLength(result.rows);
        },
      ),
      { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 60) },
    );
  });
});
