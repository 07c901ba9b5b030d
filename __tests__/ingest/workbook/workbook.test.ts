import fc from 'fast-check';
import { zipSync } from 'fflate';
import { readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { inferFile } from '../../../engine/convert/infer';
import { openFile } from '../../../engine/convert/open';
import { isWorkbook, readFormat } from '../../../ingest/formats/head';
import { columnsOf } from '../../../ingest/infer/schema';
import { styleOf } from '../../../ingest/workbook/styles';
import { hiveType } from '../../../model/core/column-types';
import { useReader } from '../support';
import { raw, SHEET, stored, workbook } from './build';

const { convert, database, fileOf, query } = useReader();

const FROM_1904 = '<workbookPr date1904="1"/>';

async function rowsOf(content, columns, read = {}) {
  const result = await convert(content, { columns, read });
  return result.faults?.length ? result.faults : (await result.values()).map(Object.values);
}

/** The values that cells give in a column of one type, or the faults. */
async function valuesOf(cells, type, { read, ...options } = {}) {
  const content = workbook([['id', 'value'], ...cells.map((cell, id) => [id, cell])], options);
  const rows = await rowsOf(content, { id: 'int', value: type }, read);
  return rows.map((row) => (Array.isArray(row) ? row[1] : row));
}

const causeOf = async (content, read = {}) => (await rowsOf(content, { id: 'int' }, read))[0].cause;
const fault = (line, cause) => expect.objectContaining({ line, cause: expect.stringMatching(cause) });
const replacing = (part, pattern, text) => (parts) => ({ ...parts, [part]: parts[part].replace(pattern, text) });

describe('numbers', () => {
  test('the noise of binary arithmetic is dropped, and real digits are not', async () => {
    const noisy = [
      stored('1234.5599999999999'),
      0.1 + 0.2,
      stored('7.0000000000000007E-2'),
      stored('-2.9999999999999996'),
    ];
    expect(await valuesOf(noisy, 'decimal(10,2)')).toEqual(['1234.56', '0.30', '0.07', '-3.00']);
    expect(await valuesOf([stored('1.005', '0.00')], 'decimal(10,2)')).toEqual([fault(2, /would be rounded/)]);
  });

  test('a whole number keeps every digit, and a code its leading zeros', async () => {
    const cells = [stored('9007199254740993'), stored('1.5E+3'), stored(8123, '00000'), stored(0.15, 9)];
    expect(await valuesOf(cells, 'string')).toEqual(['9007199254740993', '1500', '08123', '0.15']);
  });

  test('a code keeps its leading zeros whatever stands between its digits', async () => {
    const zip = '[<=99999]00000;00000\\-0000';
    const codes = ['00000-0000', '000\\-00\\-0000', '0#" "##" "##" "###', '"No. "000000000;@', zip];
    const cells = [...codes.map((code) => stored(81234567, code)), stored(8123, zip)];
    expect(await valuesOf(cells, 'string')).toEqual([...codes.map(() => '081234567'), '08123']);
    const amounts = ['0.00', '#,##0', '00%', '0 "kg"', '0.00E+00', '###-####', '0;00'].map((code) => stored(5, code));
    expect(await valuesOf(amounts, 'string')).toEqual(amounts.map(() => '5'));
  });

  test.each([3, 3000])('the sum of %i divided cells is no row', async (length) => {
    const nets = Array.from({ length }, (_, index) => (100 + 19.99 * index) / 1.19);
    const sum = raw(`<f>SUM(B:B)</f><v>${nets.reduce((a, b) => a + b)}</v>`);
    const endingIn = (label) =>
      convert(workbook([['item', 'net'], ...nets.map((net) => ['a', net]), [label, sum]]), {
        columns: { item: 'string', net: 'double' },
      });
    expect((await endingIn(null)).faults).toEqual([fault(length + 2, /read\.totalRows/)]);
    expect(await endingIn('Total')).toMatchObject({ rows: length, skippedLines: 1 });
  });

  test('a stored 1.234 is never 1234, whatever the option or the cells of text say', async () => {
    const german = { read: { decimalMark: ',' } };
    expect(await valuesOf([1.234, '1.234,50'], 'double', german)).toEqual(['1.234', '1234.5']);
    expect(await valuesOf([1.234, '1.234,50'], 'double')).toEqual([fault(3, /read\.decimalMark/)]);
    expect(await valuesOf([1.234, '1,234'], 'double')).toEqual([fault(3, /read\.decimalMark/)]);
    expect(await valuesOf([1.234, '1,234.50', '1,234'], 'double')).toEqual(['1.234', '1234.5', '1234.0']);
    expect(await valuesOf([7, '1,5'], 'double')).toEqual(['7.0', '1.5']);
  });
});

describe('dates and times', () => {
  test('both epochs give the same day, whatever the order of its format', async () => {
    const days = (serial) => [stored(serial, 14), stored(serial, 'dd/mm/yyyy'), stored(serial, 22)];
    const expected = ['2024-04-03', '2024-04-03', '2024-04-03'];
    expect(await valuesOf(days(45385), 'date', { read: { dateOrder: 'month-first' } })).toEqual(expected);
    expect(await valuesOf(days(45385 - 1462), 'date', { settings: FROM_1904 })).toEqual(expected);
  });

  test('times are kept to the millisecond, also where the format hides them', async () => {
    const cells = [
      stored('45385.586909722224', 22),
      stored(45385.5, 14),
      stored('45385.99999999999', 22),
      stored(45385 + 0.25 / 86400, 22),
    ];
    expect(await valuesOf([...cells, raw('<v>2024-04-03T10:00:00Z</v>', 'd')], 'timestamp')).toEqual([
      '2024-04-03 14:05:09',
      '2024-04-03 12:00:00',
      '2024-04-04 00:00:00',
      '2024-04-03 00:00:00.25',
      '2024-04-03 10:00:00',
    ]);
    expect(await valuesOf([stored(0.75, 20), stored(1.5, '[h]:mm')], 'string')).toEqual(['18:00:00', '36:00:00']);
  });

  test('days that never were, and plain numbers, are bad rows', async () => {
    expect(await valuesOf([stored(59, 14), stored(61, 14)], 'date')).toEqual(['1900-02-28', '1900-03-01']);
    const bad = await valuesOf([stored(0, 14), stored(60, 14), stored(-1, 14), stored(3e6, 14), 45385], 'date');
    expect(bad.map(({ line }) => line)).toEqual([2, 3, 4, 5, 6]);
    const read = { numericDates: 'excel' };
    expect(await valuesOf([45385], 'date', { read })).toEqual(['2024-04-03']);
    expect((await valuesOf([45385], 'date', { read, settings: FROM_1904 }))[0].cause).toMatch(/from 1904/);
  });

  test.each(
    Object.entries({
      number: ['General', '#,##0.00 "days"', '0.0\\h', '[Red]0.00;[Magenta]-0', '0.00E+00', '[$USD] 0', '0_m', '@'],
      date: ['mmm', 'd-mmm-yy', '[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy', 'DD.MM.YYYY;@'],
      timestamp: ['yyyy-mm-dd h:mm:ss'],
      time: ['h:mm AM/PM', 'mm:ss.0'],
      duration: ['[h]:mm', '[mm]:ss'],
    }),
  )('formats of the kind %s', (kind, codes) => {
    expect(codes.filter((code) => styleOf(code).kind !== kind)).toEqual([]);
  });
});

describe('formulas and errors', () => {
  test('a formula gives its stored result', async () => {
    const cells = [
      raw('<f>1+1</f><v>2</v>'),
      raw('<f>A1</f><v>0</v>'),
      raw('<f>"a"</f><v>a</v>', 'str'),
      raw('<f>""</f><v/>', 'str'),
      true,
    ];
    expect(await valuesOf(cells, 'string')).toEqual(['2', '0', 'a', null, 'TRUE']);
  });

  test('a formula that was never calculated is neither null nor 0', async () => {
    const uncalculated = [fault(2, /cell B2 has not been calculated/)];
    const settings = '<calcPr fullCalcOnLoad="1"/>';
    expect(await valuesOf([raw('<f>1+1</f><v/>')], 'int')).toEqual(uncalculated);
    expect(await valuesOf([raw('<f>1+1</f><v>0</v>')], 'int', { settings })).toEqual(uncalculated);
    expect(await valuesOf([raw('<f>1+1</f><v>2</v>'), 0], 'int', { settings })).toEqual(['2', '0']);
  });

  test('an error is a bad value, unless it is declared to be null', async () => {
    const cells = [raw('<f>1/0</f><v>#DIV/0!</v>', 'e'), 1];
    expect(await valuesOf(cells, 'int')).toMatchObject([{ line: 2, column: 'value', value: '#DIV/0!' }]);
    expect(await valuesOf(cells, 'int', { read: { nullValues: ['#DIV/0!'] } })).toEqual([null, '1']);
  });
});

describe('text', () => {
  test('any text lands as it is', async () => {
    const unit = fc.constantFrom(...'aN,;"\\ \n\r\t&<é😀#');
    const texts = fc.sample(fc.string({ unit, minLength: 1 }), { seed: 1, numRuns: 400 });
    expect(await valuesOf(texts, 'string')).toEqual(texts);
    expect(await valuesOf(texts, 'string', { read: { decimalMark: ',' } })).toEqual(texts);
  });

  test('runs are joined, escapes undone and reading aids left out', async () => {
    const rich = '<r><rPr><b/></rPr><t>東</t></r> <r><t>京_x000D__x005F_x0041_</t></r><rPh><t>とう</t></rPh>';
    const edit = replacing('xl/sharedStrings.xml', '<t>rich</t>', rich);
    const cells = ['rich', raw(`<is>${rich}</is>`, 'inlineStr')];
    expect(await valuesOf(cells, 'string', { edit })).toEqual(['東京\r_x0041_', '東京\r_x0041_']);
  });
});

describe('the layout of a sheet', () => {
  const columns = { id: 'int', note: 'string', amount: 'decimal(10,2)' };
  const report = [
    ['Sales in April'],
    [],
    ['ID', 'Note', 'Amount'],
    [1, 'two\nlines', 10.5],
    [2],
    [3, null, stored('1234.5599999999999')],
    ['Total', null, raw('<f>SUM(C4:C6)</f><v>1245.06</v>')],
    [],
    ['Prepared by finance'],
  ];

  test.each([0, 2])(
    'titles, totals and notes are skipped and listed by their rows, with a margin of %d',
    async (margin) => {
      const rows = report.map((row) => [...Array(margin).fill(null), ...row]);
      const edit = replacing(SHEET, '</sheetData>', '</sheetData><mergeCells><mergeCell ref="A1:E1"/></mergeCells>');
      const result = await convert(workbook(rows, { edit }), { columns });
      expect((await result.values()).map(Object.values)).toEqual([
        ['1', 'two\nlines', '10.50'],
        ['2', null, null],
        ['3', null, '1234.56'],
      ]);
      expect(result.rejected.map(({ line, skipped }) => skipped && line)).toEqual([1, 7, 9]);
      expect(readdirSync(database().scratch).filter((name) => name.startsWith('lakewright-'))).toEqual([]);
    },
  );

  test('without a header, the fields are counted from column A', async () => {
    expect(await rowsOf(workbook([[null, 'a']]), columns, { header: false })).toEqual([[null, 'a', null]]);
  });

  test('options for text do not change how a workbook is read', async () => {
    const read = { delimiter: '|', encoding: 'windows-1252' };
    expect(await valuesOf(['é|,'], 'string', { read })).toEqual(['é|,']);
  });

  test('prefixes and cells without references are read', async () => {
    const edit = (parts) => ({ ...parts, [SHEET]: parts[SHEET].replace(/ r="\w+"/g, '').replace(/<(\/?)/g, '<$1x:') });
    expect(await valuesOf(['a', 'b'], 'string', { edit })).toEqual(['a', 'b']);
  });

  test('an empty sheet is an empty file', async () => {
    expect(await causeOf(workbook([]))).toMatch(/read\.allowEmpty/);
    expect(await rowsOf(workbook([]), columns, { allowEmpty: true })).toEqual([]);
  });
});

describe('several sheets', () => {
  const edit = replacing('xl/workbook.xml', 'name="Rates"', 'name="Rates" state="hidden"');
  const sales = [
    ['id', 'day', 'amount', 'paid'],
    [1, stored(45385, 14), 1.234, true],
    [2, stored(45386, 14), 2, false],
  ];
  const content = workbook({ Rates: [['id'], [9]], 'P&L': sales }, { edit });

  test('need a choice, and the refusal lists them', async () => {
    expect(await causeOf(content)).toBe(
      'The workbook has 2 sheets: "Rates" (hidden), "P&L". Set read.sheet to the one to read.',
    );
    expect(await causeOf(content, { sheet: 'May' })).toMatch('no sheet "May", only "Rates" (hidden), "P&L"');
    expect(await rowsOf(content, { id: 'int' }, { sheet: 'p&l' })).toEqual([['1'], ['2']]);
  });

  test('a chart is no sheet to choose', async () => {
    const edit = replacing('xl/_rels/workbook.xml.rels', '/worksheet"', '/chartsheet"');
    expect(await rowsOf(workbook({ Chart: [], Data: [['id'], [1]] }, { edit }), { id: 'int' })).toEqual([['1']]);
  });

  test('are inferred and queried by the same choice', async () => {
    const [path, read] = [await fileOf(content), { sheet: 'P&L' }];
    const types = columnsOf(await inferFile(path, { read }), []).map(({ type }) => hiveType(type));
    expect(types).toEqual(['bigint', 'date', 'double', 'boolean']);
    await expect(openFile(database(), path, 'sheet')).rejects.toThrow(/"P&L"\. Set --sheet/);
    await openFile(database(), path, 'sheet', { read });
    expect(await query('SELECT sum(amount) AS sum, max(day) AS day FROM sheet')).toEqual([
      { sum: 3.234, day: '2024-04-04' },
    ]);
  });
});

describe('refusals', () => {
  const rows = [['id'], [12345]];
  const edited = (part, pattern, text) => workbook(rows, { edit: replacing(part, pattern, text) });

  /** The same archive, with another unpacked size in a part's entry of the list at its end. */
  function claiming(part, bytes) {
    const content = workbook(rows);
    content.writeUInt32LE(bytes, content.lastIndexOf(part) - 22);
    return content;
  }

  const flipped = workbook(rows, { level: 0 });
  flipped.write('9', flipped.indexOf('12345'));

  test.each([
    ['an .xls file', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /\.xls workbook, or one with a password/],
    ['another zip archive', Buffer.from(zipSync({ 'a.csv': Buffer.from('id\n1\n') })), /zip archive, and no \.xlsx/],
    ['a Word document', edited('xl/workbook.xml', /workbook/g, 'document'), /zip archive, and no \.xlsx/],
    ['an .xlsb file', edited('_rels/.rels', 'workbook.xml', 'workbook.bin'), /\.xlsb/],
    ['a gzipped workbook', gzipSync(workbook(rows)), /inside gzip/],
    ['a cut file', workbook(rows).subarray(0, -30), /damaged or cut off/],
    ['a changed byte', flipped, /damaged/],
    ['cut XML', edited(SHEET, '</sheetData></worksheet>', ''), /damaged/],
    ['rows out of order', edited(SHEET, '<row r="2"', '<row r="1"'), /damaged/],
    ['a missing string', edited(SHEET, '<v>0</v>', '<v>7</v>'), /damaged/],
    ['an entity of its own', edited(SHEET, /^(.*)12345/, '<!DOCTYPE a [<!ENTITY e "1">]>$1&e;'), /damaged/],
    ['a sheet that holds more than it says', claiming(SHEET, 100), /damaged/],
    ['a large sheet', claiming(SHEET, 2 ** 31 + 1), /the sheet takes more than 2048 MiB/],
    ['many texts', claiming('xl/sharedStrings.xml', 2 ** 29 + 1), /texts take more than 512 MiB/],
    ['a long cell', workbook([['id'], ['a'.repeat(100_001)]]), /more than 100,000 characters/],
    ['too many rows', edited(SHEET, '<row r="2"', '<row r="1048577"'), /more rows than Excel/],
    ['too many columns', edited(SHEET, 'r="A2"', 'r="GJI2"'), /more than 5,000 columns/],
  ])('%s', async (_name, content, cause) => {
    expect(await causeOf(content)).toMatch(cause);
  });

  test('a workbook that is too large to read whole is refused by its first bytes', () => {
    expect([2 ** 29, 2 ** 29 + 1].map((size) => isWorkbook(workbook(rows), size))).toEqual([true, false]);
    expect(() => readFormat(workbook(rows), 2 ** 29 + 1)).toThrow(/more than 512 MiB/);
  });
});
