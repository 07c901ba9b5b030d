import { gzipSync } from 'node:zlib';

/* Files with their right answers. */

export const SALES = {
  id: { type: 'int', required: true },
  city_name: { type: 'string', aliases: ['town'] },
  amount: 'decimal(10,2)',
  sold_on: 'date',
};

const HEADER = 'id,city_name,amount,sold_on';
const CLEAN = `${HEADER}\n1,Zürich,1234.5,2020-04-03\n2,"Paris, TX",0.25,2020-04-25\n3,,,\n`;
const ROWS = [
  ['1', 'Zürich', '1234.50', '2020-04-03'],
  ['2', 'Paris, TX', '0.25', '2020-04-25'],
  ['3', null, null, null],
];
const separated = (delimiter) => CLEAN.replace(/,(?! )/g, delimiter);
const dated = (first, second) => CLEAN.replace('2020-04-03', first).replace('2020-04-25', second);
const JSON_LINES =
  '{"id":1,"city_name":"Zürich","amount":1234.5,"sold_on":"2020-04-03"}\n' +
  '{"Sold On": "2020-04-25", "ID": 2.0, "town": "Paris, TX", "amount": "0.25"}\r\n\n{"id":3,"amount":null}';
const OBJECTS = JSON_LINES.split(/[\r\n]+/);
const ARRAY = `[${OBJECTS}]`;
const indented = (value) => JSON.stringify(value, null, 2);
/** Its objects start on lines 2, 8 and 14. */
const INDENTED = indented(JSON.parse(ARRAY));
const PARQUET = `FROM (VALUES (1, 'Zürich', 1234.5, DATE '2020-04-03'), (2, 'Paris, TX', 0.25, '2020-04-25'), (3, NULL, NULL, NULL))
  t(id, city_name, amount, sold_on)`;
const parquetWith = (replaced) => ({ parquet: `SELECT * REPLACE (${replaced}) ${PARQUET}` });

const SAME = {
  clean: CLEAN,
  semicolons: separated(';'),
  tabs: separated('\t'),
  pipes: separated('|'),
  'semicolons and decimal commas': separated(';').replace(/(\d)\.(\d)/g, '$1,$2'),
  'quoted decimal commas': CLEAN.replace(/\d+\.\d+/g, (number) => `"${number.replace('.', ',')}"`),
  'German thousands': separated(';').replace('1234.5', '1.234,5').replace('0.25', '0,25'),
  'English thousands': CLEAN.replace('1234.5', '"1,234.50"'),
  'French thousands': separated(';').replace('1234.5', '1\u202f234,5').replace('0.25', ',25'),
  exponents: CLEAN.replace('1234.5', '1.2345E+03').replace('0.25', '25e-2'),
  'a byte order mark': `\ufeff"id"${CLEAN.slice(2)}`,
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  CR: CLEAN.replaceAll('\n', '\r'),
  'mixed line ends': CLEAN.replace('03\n', '03\r\n').replace('25\n', '25\r'),
  'no last line end': CLEAN.trimEnd(),
  'blank rows': `\n${CLEAN.replaceAll('\n', '\n\n,,,\n  \n')}`,
  'a title': `Sales; by city, 2020\nExported by "the shop",,,\n\n${CLEAN}`,
  "Excel's separator line": `sep=;\n${separated(';')}`,
  'other names': CLEAN.replace(HEADER, 'ID ,Town, Amount,soldOn'),
  'another order': 'id,sold_on,amount,city_name\n1,2020-04-03,1234.5,Zürich\n2,2020-04-25,.25,"Paris, TX"\n3,,,\n',
  'spaces after delimiters': separated(', '),
  'every field quoted': `${HEADER}\n"1","Zürich","1234.5","2020-04-03"\n"2","Paris, TX","0.25","2020-04-25"\n"3","","",""\n`,
  'empty trailing fields': CLEAN.replaceAll('\n', ',,\n').replace('sold_on,,', 'sold_on'),
  'empty trailing names': CLEAN.replaceAll('\n', ',\n'),
  '1.0 in an int column': CLEAN.replace(/^\d/gm, '$&.0'),
  'day first': dated('03/04/2020', '25/04/2020'),
  'month first': dated('4/3/2020', '4/25/2020'),
  'dotted dates': dated('3.4.2020', '25.04.2020'),
  'month names': dated('03-Apr-2020', '"Saturday, April 25th, 2020"'),
  'dates at midnight': dated('2020/4/3 00:00:00', '20200425'),
  'UTF-16 from a spreadsheet': Buffer.from(`\ufeff${separated('\t')}`, 'utf16le'),
  'big-endian UTF-16': Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(),
  'comments above the header': `# a, b, c, d\n# e\n${CLEAN}`,
  'a row of totals': `${CLEAN}Total,,"1,234.75",\n`,
  'totals with decimal commas': `${separated(';')};Gesamt:;1234.75;\n`.replace(/(\d)\.(\d)/g, '$1,$2'),
  'totals and a count': `${CLEAN},Grand Total,1234.75,\n\n(4 rows affected)\n`,
  "a database shell's rule and count": `${CLEAN.replace('\n', '\n--,---------,------,-------\n')}\n(3 rows affected)\n`,
  'the header again': CLEAN.replace('\n3,', `\n${HEADER.toUpperCase()}\n3,`),
  'words for null in columns that are not text': CLEAN.replace('3,,,', '3,,N/A,null'),
  'a Markdown fence': `\`\`\`csv\n${CLEAN}\`\`\`\n`,
  'a closing Ctrl-Z': `${CLEAN}\x1a`,
  gzip: gzipSync(CLEAN),
  'gzip in two members': Buffer.concat([gzipSync(CLEAN.slice(0, 40)), gzipSync(CLEAN.slice(40))]),
  'JSON Lines': JSON_LINES,
  'concatenated JSON': OBJECTS.join(''),
  'gzipped JSON Lines': gzipSync(JSON_LINES),
  'a JSON array': ARRAY,
  'an indented JSON array': `\ufeff${INDENTED.replaceAll('\n', '\r\n')}\r\n`,
  'a gzipped JSON array': gzipSync(ARRAY),
  'a JSON array in UTF-16': Buffer.from(`\ufeff${INDENTED}`, 'utf16le'),
  'a JSON array for each page': OBJECTS.map((object) => `[${object}]\n`).join(''),
  'indented JSON objects': JSON.parse(ARRAY).map(indented).join('\n'),
  Parquet: parquetWith('amount::decimal(10,2) AS amount'),
  'Parquet as pandas writes it': parquetWith(
    'id::double AS id, amount::float AS amount, sold_on::timestamp_ns AS sold_on',
  ),
  'Parquet of text': parquetWith("id::varchar AS id, strftime(sold_on, '%d/%m/%Y') AS sold_on"),
};

const SETTLED = {
  'Windows-1252': [Buffer.from(CLEAN, 'latin1'), { encoding: 'windows-1252' }],
  'UTF-16 without a mark': [Buffer.from(separated('\t'), 'utf16le'), { encoding: 'utf-16le' }],
  'no header': [CLEAN.slice(HEADER.length + 1), { header: false }],
  'a declared date order': [dated('03/04/2020', '2020-04-25'), { dateOrder: 'day-first' }],
  'two-digit years': [dated('4/3/20', '4/25/20'), { twoDigitYearsFrom: 1950 }],
  'Excel day numbers': [dated('43924', '43946'), { numericDates: 'excel' }],
  subtotals: [CLEAN.replace('\n2,', '\n,Zürich Total,1234.5,\n2,'), { totalRows: 'skip' }],
  'totals without a label': [`${CLEAN},,1234.75,\n`, { totalRows: 'skip' }],
  'words for null': [CLEAN.replace('3,,,', '3,\\N,NA,NA'), { nullValues: ['NA', '\\N'] }],
};

const filler = (row, rows = 300) => `${row}\n`.repeat(rows);
const withRow = (row) => `${CLEAN}${row}\n`;

/** The file, then its fault: line, column, value and cause. */
const REFUSED = {
  'a fraction in an int': [withRow('4.5,,,'), 5, 'id', '4.5', /would be rounded/],
  'a third decimal': [withRow('4,,1.005,'), 5, 'amount', '1.005', /More digits than decimal\(10,2\)/],
  'a missing required value': [withRow(',Rome,,'), 5, 'id', '', /required/],
  'a dash in a number': [withRow('4,,-,'), 5, 'amount', '-', /read\.nullValues/],
  'an ambiguous date': [dated('03/04/2020', '04/04/2020'), 2, 'sold_on', '03/04/2020', /read\.dateOrder/],
  'dates in both orders': [dated('13/04/2020', '04/25/2020'), 3, 'sold_on', '04/25/2020', /Other dates .* day-first/],
  'an ambiguous number': [withRow('4,,"1,234",'), 5, 'amount', '1,234', /read\.decimalMark/],
  'an ambiguous point': [`${HEADER.replaceAll(',', ';')}\n1.000;;;\n`, 2, 'id', '1.000', /read\.decimalMark/],
  'the other decimal mark': [withRow('4,,"1,5",'), 5, 'amount', '1,5', /decimal mark is '\.'/],
  'a cut-off row': [`${CLEAN}4,Ro`, 5, undefined, '4,Ro', /2 of 4 fields/],
  'a value past the header': [withRow('4,Rome,1,,x'), 5, undefined, 'x', /Field 5/],
  'an open quote': [withRow('4,"Rome,1,\n5,,,'), 5, undefined, undefined, /not closed/],
  'a quote that swallows rows': [withRow('4,"Rome,1,\n5,"Oslo",,'), 5, undefined, undefined, /not closed/],
  'text after a quote': [withRow('4,"Ro"me,,'), 5, undefined, '4,"Ro"me,,', /closing quote/],
  'a second header': [withRow('amount,id'), 5, undefined, 'amount,id', /second table starts on line 5/],
  'a fault below quoted line breaks': [withRow('4,"a\r\nb\nc",,\n\nx,b,1,'), 9, 'id', 'x', /Not a valid int/],
  'a fault far down': [withRow(`${filler('4,"a\nb",1.5,')}5,,,2021-02-29`), 605, 'sold_on', '2021-02-29', /No such/],
  'bytes that are not UTF-8': [Buffer.from(CLEAN, 'latin1'), 2, undefined, undefined, /read\.encoding/],
  'totals that do not add up': [withRow(',Total,9,'), 5, undefined, ',Total,9,', /read\.totalRows/],
  'a sum without a label': [withRow(',,1234.75,'), 5, undefined, ',,1234.75,', /read\.totalRows/],
  'a subtotal far down': [
    `town,id\n${filler('a,1')}"Sub-total (EUR):",300\nb,1\n`,
    302,
    undefined,
    '"Sub-total (EUR):",300',
    /totalRows/,
  ],
  'a fault below rewritten rows': [
    withRow(`${filler('4,,,4/25/2020')}5,,,4/31/2020`),
    305,
    'sold_on',
    '4/31/2020',
    /No such/,
  ],
  'a subtotal below rows that start with a number': [
    `id,amount,town,sold_on\n${filler('1,2,a,')},,Total,2020\n1,2,a,\n`,
    302,
    undefined,
    ',,Total,2020',
    /totalRows/,
  ],
  'a NUL byte in the header': [`\0${CLEAN}`, 1, undefined, undefined, /NUL byte/],
  'UTF-16 without a mark or the option': [Buffer.from(CLEAN, 'utf16le'), 1, undefined, undefined, /read\.encoding/],
  'cut-off gzip': [gzipSync(CLEAN).subarray(0, -6), undefined, undefined, undefined, /gzip/],
  'a rename': [CLEAN.replace('amount', 'amt'), 1, 'amount', undefined, /aliases: \["amt"\]/],
  'a missing required column': ['amount\n1\n', 1, 'id', undefined, /required/],
  'one column twice': ['id,city_name,Town\n1,a,b\n', 1, 'city_name', undefined, /"city_name" and "Town"/],
  'one name twice': ['id,id\n1,2\n', 1, 'id', undefined, /both name/],
  'no header': ['1,Rome,1,\n', 1, undefined, '1,Rome,1,', /read\.header/],
  nothing: ['\n', undefined, undefined, undefined, /empty/],
  'a workbook': [Buffer.from('504b030414000600', 'hex'), undefined, undefined, undefined, /workbook/],
  'a row past the limit': [withRow(`4,${'x'.repeat(2_000_001)},,`), 5, undefined, undefined, /longer than 2,000,000/],
  'too many columns': [`id${',x'.repeat(5000)}\n`, 1, undefined, undefined, /5,000 columns/],
  'cut-off JSON': [`${JSON_LINES}\n{"id":4`, 5, undefined, '{"id":4', /JSON object/],
  'a JSON number that would be rounded': ['{"id":1.0000000000000000001}', 1, 'id', '1.0000000000000000001', /rounded/],
  'a bad value in a JSON array': [INDENTED.replace('"0.25"', '0.255'), 8, 'amount', '0.255', /rounded/],
  'a JSON array that is cut off in an object': [INDENTED.slice(0, -9), 14, undefined, undefined, /cut off/],
  'a JSON array that is cut off after an object': [INDENTED.slice(0, -1), 18, undefined, undefined, /cut off/],
  'a line break in a JSON string': [
    INDENTED.replace('Paris, ', 'Paris,\n'),
    8,
    undefined,
    undefined,
    /whole JSON object/,
  ],
  'a JSON array of arrays': ['[\n["id"],\n[1]]', 2, undefined, undefined, /one object for each row/],
  'a JSON array of numbers': ['[1,2]', 1, undefined, undefined, /one object for each row/],
  'a JSON array of texts': ['[\n"id",\n"a"]', 2, undefined, undefined, /one object for each row/],
  'a null in a JSON array': ['[{"id":1},\nnull]', 2, undefined, undefined, /one object for each row/],
  'text after a JSON array': [`${ARRAY}\ndone\n`, 2, undefined, undefined, /whole JSON object/],
  'a JSON array that is not UTF-8': [Buffer.from(INDENTED, 'latin1'), 2, undefined, undefined, /read\.encoding/],
  'a JSON object past the limit': [`[{"town":"${'x'.repeat(2e6)}"}]`, 1, undefined, undefined, /2,000,000/],
  'a comment above a JSON array': [`// sales\n${INDENTED}`, 1, undefined, undefined, /no comments/],
  'NaN in a JSON array': [INDENTED.replace('null', 'NaN'), 14, undefined, undefined, /NaN/],
  'a comment above JSON': [`# sales\n${JSON_LINES}`, 1, undefined, '# sales', /JSON object/],
  'a JSON key twice': ['{"Id":1,"ID":2}', 1, 'id', '2', /both name/],
  'a JSON rename far down': [`${filler('{"id":1}')}{"id":2,"amt":3}`, undefined, 'amount', undefined, /aliases/],
  'a fraction in Parquet': [parquetWith('(id / 2 + 0.5)::double AS id'), 2, 'id', '1.5', /rounded/],
  'a null in required Parquet': [parquetWith('nullif(id, 3) AS id'), 3, 'id', undefined, /required/],
  'a time in a Parquet date': [
    parquetWith('sold_on + INTERVAL (id - 1) HOUR AS sold_on'),
    2,
    'sold_on',
    '2020-04-25 01:00:00',
    /time of day/,
  ],
  'a Parquet rename': [{ parquet: 'SELECT 1 AS id, 2 AS amt' }, undefined, 'amount', undefined, /aliases/],
  'cut-off Parquet': [Buffer.from('PAR1\x15\x04 and no footer'), undefined, undefined, undefined, /Parquet/],
};

const TOWN = 'x'.repeat(500);
/** Larger than the start of a file that its plan is made from. */
const LARGE = `town,id,amount\n${`${TOWN},1,2\n`.repeat(2500)}`;
const LARGE_ROWS = Array(2500).fill(['1', TOWN, '2.00', null]);
const BELOW_LARGE = [
  { name: 'notes', content: `${LARGE},,\nSource: the shop\n"Prices are net, in euros"\n`, rows: LARGE_ROWS },
  {
    name: 'a note and blank rows',
    content: `${LARGE}\nSource: the shop,,\n${',,\n'.repeat(50_000)}`,
    read: { noteRows: 'skip' },
    rows: LARGE_ROWS,
  },
  { name: 'a count, in gzip', content: gzipSync(`${LARGE}\n(2500 rows affected)\n`), rows: LARGE_ROWS },
  { name: 'sums to skip', content: `${LARGE},2500,5000\n`, read: { totalRows: 'skip' }, rows: LARGE_ROWS },
  {
    name: 'figures to keep',
    content: `${LARGE},2500,5000\n`,
    read: { totalRows: 'keep' },
    rows: [...LARGE_ROWS, ['2500', null, '5000.00', null]],
  },
  { name: 'a last row that lacks a town', content: `${LARGE},7,8\n`, rows: [...LARGE_ROWS, ['7', null, '8.00', null]] },
  { name: 'totals', content: `${LARGE}Total EUR,2500,"€5,000.00"\n`, rows: LARGE_ROWS },
  {
    name: 'a company',
    content: `${LARGE}Total Energies,7,8\n`,
    rows: [...LARGE_ROWS, ['7', 'Total Energies', '8.00', null]],
  },
  {
    name: 'sums with an unknown label',
    content: `${LARGE}Razem,2500,5000\n`,
    rows: [...LARGE_ROWS, ['2500', 'Razem', '5000.00', null]],
  },
  {
    name: 'an average and totals',
    content: `${LARGE}Average,1,2\nTotal,2500,5000\n`,
    fault: { line: 2503, value: 'Total,2500,5000', cause: /read\.totalRows/ },
  },
  {
    name: 'an average and totals to skip',
    content: `${LARGE}Average,1,2\nTotal,2500,5000\n`,
    read: { totalRows: 'skip' },
    rows: LARGE_ROWS,
  },
  {
    name: 'sums without a label',
    content: `${LARGE},2500,5000\n\nSource: the shop\n`,
    fault: { line: 2502, value: ',2500,5000', cause: /read\.totalRows/ },
  },
  {
    name: 'a bad value and then sums',
    content: `${LARGE}a,x,1\n,2500,5000\n`,
    fault: { line: 2502, column: 'id', value: 'x', cause: /Not a valid int/ },
  },
].map((file) => ({ ...file, name: `${file.name} below a large table` }));

const OWING = 'town,id,amount\na,1,$100.00\nb,2,(20.25)\nc,4,200.00-\nd,8, $ - \n';
const OWING_ROWS = ['100.00', '-20.25', '-200.00', '0.00'].map((amount, n) => [`${2 ** n}`, 'abcd'[n], amount, null]);
const BELOW_OWING = [
  ...['Total,,120.25-', 'Summe,,($120.25)', 'Total (USD),15,-120.25'].map((last) => ({ last, rows: OWING_ROWS })),
  ...[',,(120.25)', 'Total,15, $ - ', 'Total,15,-120.24'].map((last) => ({
    last,
    fault: { line: 6, value: last, cause: /read\.totalRows/ },
  })),
  { last: 'e,15,1', rows: [...OWING_ROWS, ['15', 'e', '1.00', null]] },
].map(({ last, ...answer }) => ({
  name: `${JSON.stringify(last)} below amounts`,
  content: `${OWING}${last}\n`,
  ...answer,
}));

const BRACKETS = '"}],[{é\\'.repeat(60);
/** Larger than the blocks that it is read in. */
const largeArray = (last) => indented([...Array(2500).fill({ id: 1, town: BRACKETS }), last]);

export const FILES = [
  { name: 'an empty JSON array', content: '[ ]\n', rows: [] },
  {
    name: 'a large JSON array',
    content: largeArray({ id: 2, sold_on: '4/25/2020' }),
    rows: [...Array(2500).fill(['1', BRACKETS, null, null]), ['2', null, null, '2020-04-25']],
  },
  {
    name: 'a fault far down a JSON array',
    content: largeArray({ id: 'x' }),
    fault: { line: 10_002, column: 'id', value: 'x', cause: /Not a valid int/ },
  },
  ...BELOW_OWING,
  {
    name: 'a currency for each column',
    content: 'id,amount\n$1,€2.50\n',
    rows: [['1', null, '2.50', null]],
  },
  {
    name: 'whole euros or three decimals',
    content: 'id\tamount\n1\t1.250 €\n2\t950 €\n',
    fault: { line: 2, column: 'amount', value: '1.250 €', cause: /read\.decimalMark/ },
  },
  ...BELOW_LARGE,
  ...Object.entries(SAME).map(([name, content]) => ({ name, content, rows: ROWS })),
  ...Object.entries(SETTLED).map(([name, [content, read]]) => ({ name, content, read, rows: ROWS })),
  ...Object.entries(REFUSED).map(([name, [content, line, column, value, cause]]) => ({
    name,
    content,
    fault: { line, column, value, cause },
  })),
  {
    name: 'totals and a note below many rows',
    content: `town,id\n${filler('a,1')}TOTAL,300\n,\nSource: the shop\n`,
    rows: Array(300).fill(['1', 'a', null, null]),
  },
  {
    name: 'a row named Total that is data',
    content: 'town,id\na,1\nb,2\nTotal,3\n',
    read: { totalRows: 'keep' },
    rows: ['a', 'b', 'Total'].map((town, index) => [`${index + 1}`, town, null, null]),
  },
  { name: 'only a header', content: HEADER, rows: [] },
  {
    name: 'a date order that shows far down',
    content: `${HEADER}\n${filler('1,,,03/04/2020')}2,,,04/25/2020\n`,
    rows: [...Array(300).fill(['1', null, null, '2020-03-04']), ['2', null, null, '2020-04-25']],
  },
  {
    name: 'rewritten dates beside quoted text, nulls and a plain row',
    content: `${HEADER}\n${filler('1,"a, ""b""",2.5,"4/25/2020"')}2,,,\n3,c,,2020-01-02\n4,d,1e1,"Apr 3, 2020"\n`,
    rows: [
      ...Array(300).fill(['1', 'a, "b"', '2.50', '2020-04-25']),
      ['2', null, null, null],
      ['3', 'c', null, '2020-01-02'],
      ['4', 'd', '10.00', '2020-04-03'],
    ],
  },
  {
    name: 'euros that show far down',
    content: `id;amount\n${filler('1;2')}2;1.234,50\u00a0€\n`,
    rows: [...Array(300).fill(['1', null, '2.00', null]), ['2', null, '1234.50', null]],
  },
  {
    name: 'thousands that show far down',
    content: `${HEADER}\n${filler('1,,"1,234",')}2,,"1,000.5",\n`,
    rows: [...Array(300).fill(['1', null, '1234.00', null]), ['2', null, '1000.50', null]],
  },
  {
    name: 'text as it is',
    content: 'id,town\n1, 5" NA \n2,"a\r\n""b"""\n',
    rows: [
      ['1', ' 5" NA ', null, null],
      ['2', 'a\r\n"b"', null, null],
    ],
  },
  {
    name: 'Windows punctuation',
    content: Buffer.from('id,town\n1,\x80\x96\n', 'latin1'),
    read: { encoding: 'windows-1252' },
    rows: [['1', '€–', null, null]],
  },
];

export const TYPES = {
  flag: 'boolean',
  small: 'int',
  large: 'bigint',
  real: 'double',
  money: 'decimal(6,2)',
  fine: 'decimal(38,20)',
  day: 'date',
  time: 'timestamp',
  text: 'string',
  list: 'array<decimal(20,1)>',
  lookup: 'map<int,timestamp>',
  record: 'struct<user_id:bigint,tags:array<string>,at:struct<day:date>>',
};

/** For each column of TYPES: text, and the value that it is or the cause that refuses it. */
export const VALUES = {
  flag: { TRUE: 'true', n: 'false', ' 1 ': 'true', 2: /valid boolean/ },
  small: {
    '+7': '7',
    '007': '7',
    '1.00': '1',
    '1e3': '1000',
    '−5': '-5',
    '-2147483648': '-2147483648',
    2147483648: /range/,
    '0x10': /valid/,
    '1_000': /valid/,
    '1e-1': /rounded/,
    '-': /nullValues/,
  },
  large: {
    '9223372036854775807': '9223372036854775807',
    '9223372036854775808': /range/,
    "1'234'567": '1234567',
    '1.23457E+15': /shortened/,
  },
  real: {
    '-73.958816528320312': '-73.95881652832031',
    '5.': '5.0',
    '1e999': /range/,
    '1e-999': '0.0',
    '-0.0': '0.0',
    NaN: /nullValues/,
    inf: /valid/,
    '9007199254740993': /rounded/,
    '12%': /percentage/,
  },
  money: {
    '9999.99': '9999.99',
    '0001.500': '1.50',
    '-0.00': '0.00',
    10000: /range/,
    0.001: /rounded/,
    $5: '5.00',
    '-$1,234.50': '-1234.50',
    '$-2': '-2.00',
    '($3.50)': '-3.50',
    ' $   (4.50)': '-4.50',
    ' $-   ': '0.00',
    '6.5 $': '6.50',
    '(7 $)': '-7.00',
    '(20.25)': '-20.25',
    '20.25-': '-20.25',
    '€5': /amounts are in \$/,
    '-$-5': /valid/,
    '(-5)': /valid/,
    '(5': /valid/,
    '20.-': /valid/,
    '5$6': /valid/,
    $$5: /valid/,
    $: /valid/,
    '1 234.5': '1234.50',
  },
  fine: { '123456789012345678.12345678901234567891': '123456789012345678.12345678901234567891' },
  day: {
    '2020-02-29': '2020-02-29',
    '1900-02-29': /No such/,
    '0001-01-01': '0001-01-01',
    '1 Sept 2020': '2020-09-01',
    '2020-01-01 10:00': /time of day/,
    '1/2/20': /twoDigitYearsFrom/,
    43924: /numericDates/,
    '0000-00-00': /No such/,
  },
  time: {
    '2020-04-01T00:30:00+02:00': '2020-03-31 22:30:00',
    '2020-04-01 23:30:00.25 -0130': '2020-04-02 01:00:00.25',
    '2020-04-01T10:00:00.123456000Z': '2020-04-01 10:00:00.123456',
    'Apr 1 2020 12:05 AM': '2020-04-01 00:05:00',
    'Wed, 01 Apr 2020 1:05:09 pm GMT': '2020-04-01 13:05:09',
    '1500-01-01': '1500-01-01 00:00:00',
    '2020-04-01 10:00:00.1234567': '2020-04-01 10:00:00.123456',
    1585699200: '2020-04-01 00:00:00',
    '2020-04-01 24:00:00': /No such/,
    '2020-04-01 10:00 EST': /valid/,
  },
  text: { 'N/A': 'N/A', ' a ': ' a ', 'a\0b': 'a\0b', '😀\\': '😀\\' },
  list: {
    '[1, null, "2.5", 1234567890123456789.1]': '[1.0, NULL, 2.5, 1234567890123456789.1]',
    '[]': '[]',
    '[1.25]': /rounded/,
    '{}': /valid array/,
    '[1': /valid array/,
  },
  lookup: {
    '{"1": "2020-01-01T01:00:00+01:00", "2": null}': "{1='2020-01-01 00:00:00', 2=NULL}",
    '{"1": null, "01": null}': /twice/,
    '{"x": null}': /valid int/,
  },
  record: {
    '{"userId": 9007199254740993, "tags": [1.10, {"a": 1}], "at": {"day": "2020-1-2"}, "extra": 1}': `{'user_id': 9007199254740993, 'tags': [1.10, '{"a":1}'], 'at': {'day': 2020-01-02}}`,
    '{"userId": 1, "tags": null}': "{'user_id': 1, 'tags': NULL, 'at': NULL}",
    '{"at": {"day": "soon"}}': /valid date/,
    '{"tags": ["\\ud800"]}': /surrogate/,
  },
};

export const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** A row for each of VALUES, as delimited text and as JSON Lines. */
export const VALUE_CASES = Object.entries(VALUES).flatMap(([column, cases]) =>
  Object.entries(cases).map(([text, answer]) => ({ column, text, answer })),
);
const names = Object.keys(TYPES);
const VALUE_OBJECTS = VALUE_CASES.map(({ column, text }) => JSON.stringify({ [column]: text }));
export const VALUE_FILES = {
  delimited: [
    names,
    ...VALUE_CASES.map(({ column, text }) => names.map((name) => (name === column ? quoted(text) : ''))),
  ].join('\n'),
  json: `\n${VALUE_OBJECTS.join('\n')}`,
  'JSON array': `[\n${VALUE_OBJECTS.join(',\n')}]`,
};
