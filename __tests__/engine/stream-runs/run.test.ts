import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { openLocalLake } from '../../../cli/core/target';
import { run as runCommand } from '../../../cli/run/run';
import { acceptIn } from '../../../cli/synth/accept';
import { createHandler } from '../../../lambda/validator';
import { validatorSettings } from '../../../model/streams/validator-settings';
import { weather } from '../../../pipelines/weather';
import { readLock } from '../../../stacks/lock-file';
import { lakewright } from '../../support/cli';
import { describeWithSharedData, sharedData, tempFolder } from '../../support/files';
import { declare, PEOPLE } from '../streams/support';
import { run, targetOf } from './support';

const SALES = { first_name: 'string', amount: 'decimal(10,2)', day: 'date' };

test('files as people save them give the rows of a clean one', async () => {
  const rows = [
    { first_name: 'Zoë', amount: 1234.5, day: '2024-12-31' },
    { first_name: 'A "B"\nC', amount: 2, day: '2024-04-03' },
  ];
  const csv = 'first_name,amount,day\nZoë,1234.5,2024-12-31\n"A ""B""\nC",2,2024-04-03';
  const files = {
    'array.json': `\ufeff${JSON.stringify(rows, null, 2)}`,
    'lines.txt.gz': gzipSync(rows.map((row) => JSON.stringify(row)).join('\r\n')),
    'clean.csv': csv,
    'unicode.txt': Buffer.from(`\ufeff${csv}`, 'utf16le'),
    'german.csv':
      '\ufeffSales;;\r\n\r\nFirst Name;AMOUNT;Day\r\nZoë;1.234,50;31.12.2024\r\n;;\r\n"A ""B""\nC";2;03.04.2024\r\n',
    'american.tsv': 'day\tamount\tfirst_name\n12/31/2024\t1,234.50\tZoë\nApr 3, 2024\t2\t"A ""B""\nC"\n',
    'rows.xml': `<r>${rows.map((row) => `<s day="${row.day}" amount="${row.amount}"><first_name>${row.first_name}</first_name></s>`).join('')}</r>`,
  };
  const { notes, refusals, select } = await run(declare(SALES), files);
  expect([...notes, ...refusals]).toEqual(['1 line skipped as titles, notes or totals']);
  expect(await select('first_name, amount::varchar, day, count(*)', 'GROUP BY ALL ORDER BY 1')).toEqual([
    ['A "B"\nC', '2.00', '2024-04-03', '7'],
    ['Zoë', '1234.50', '2024-12-31', '7'],
  ]);
});

test('a row that is ambiguous or broken is rejected with its cause, and the rest land', async () => {
  const text = 'first_name;amount;day;note\nA;1.234;;\nB;1;03/04/2024;\n"C;1;;\nD;1;2024-01-01;x\nE;x;;\nF;y;;\nG;1';
  expect(await run(declare(SALES), { 'a.csv': text })).toMatchObject({
    landed: 1,
    rejected: 6,
    notes: [
      'rejected: amount is "x". Not a valid decimal(10,2). (a.csv, record 5, and 1 more like it)',
      expect.stringMatching(/^rejected: amount is "1.234". The separator could mark .* \(a.csv, record 1\)$/),
      expect.stringMatching(/^rejected: day is "03\/04\/2024". The day or the month .* \(a.csv, record 2\)$/),
      expect.stringMatching(/^rejected: Text follows a closing quote.* \(a.csv, record 3\)$/),
      expect.stringMatching(/^rejected: The row has 2 of 4 fields.* \(a.csv, record 7\)$/),
      'not declared, so not stored: "note" (1 time)',
    ],
  });
});

test.each([
  ['totals', 'A;1,50;\nB;1.000,25;\nTotal;1.001,75;\n', 'A,B', 0],
  ['totals without a label', 'A;10;\nB;20;\n;30;\n', 'A,B', 1],
  ['subtotals', 'A;1;\nB;2;\nSubtotal;3;\nC;4;\nD;5;\nSubtotal;9;\nGrand Total;12;', 'A,B,C,D', 2],
  ['totals and notes', 'A;1;\nB;2;\nTotal;3;\n;;\nSource: our shop;;\nAll in euros;;', 'A,B', 2],
  ['a second table', 'A;1;\namount;first_name;day\n2;3;\nFirst_Name;Amount;Day\nB;2;', 'A,B', 1],
  ['dates in both orders', 'A;1;01/02/2024\nB;1;13/02/2024\nC;1;02/14/2024\nD;1;03/04/2024', 'B,C', 2],
  ['a row that may be totals', 'A;1;\nB;2;\nTotal;7;\nC;10;\nA long name;;', 'A,A long name,B,C', 1],
])('a sheet with %s lands its data alone', async (_what, body, names, summaries) => {
  const { rejected, select } = await run(declare(SALES), { 'a.csv': `first_name;amount;day\n${body}` });
  expect([await select("string_agg(first_name, ',' ORDER BY first_name)"), rejected]).toEqual([[[names]], summaries]);
});

test.each([
  ['columns', undefined],
  ['a transform', './same.ts'],
])('the last row of a long file settles how the first are spelled, for %s', async (_reader, transform) => {
  const name = 'x'.repeat(200);
  const rows = `${name}\t1.234\t\n`.repeat(1500) + `${name}\t1.234\t01/03/2024\n`.repeat(1500);
  const files = { 'a.tsv': `first_name\tamount\tday\n${rows}B\t1.234,5\t20/03/2024` };
  const folder = tempFolder({ ...files, 'same.ts': 'export default (row) => row;' });
  const { rejected, select } = await run(
    declare(SALES, { transform: transform && join(folder, transform) }),
    files,
    folder,
  );
  expect([rejected, await select('amount::varchar, day, count(*)', 'GROUP BY ALL ORDER BY 2')]).toEqual([
    0,
    [
      ['1234.00', '2024-03-01', '1500'],
      ['1234.50', '2024-03-20', '1'],
      ['1234.00', null, '1500'],
    ],
  ]);
});

test('a scrap of a JSON file is rejected, and so is a value that could be a repeated header', async () => {
  const files = { 'a.jsonl': '{"word":"a"}\nscrap}\n', 'b.csv': 'word\nword\n' };
  const { rejected, select } = await run(declare({ word: 'string' }), files);
  expect([rejected, await select('word', 'ORDER BY 1')]).toEqual([2, [['a']]]);
});

test('every type reaches Parquet whole', async () => {
  const values = {
    id: ['bigint', '9223372036854775807', '9223372036854775807'],
    price: ['decimal(38,2)', '123456789012345678901234567890123456.78', '123456789012345678901234567890123456.78'],
    ratio: ['double', '0.30000000000000004', '0.30000000000000004'],
    seen: ['timestamp', '"2024-01-01T00:00:00.123456+01:00"', '2023-12-31 23:00:00.123456'],
    order: [
      'array<struct<On:boolean,day:date>>',
      '[{"ON":"y","day":"0001-01-01"},null]',
      "[{'on': true, 'day': 0001-01-01}, NULL]",
    ],
    labels: ['map<string,int>', '{"Ab":1,"ab":null}', '{Ab=1, ab=NULL}'],
    byday: ['map<date,decimal(20,1)>', '{"2024-1-2":1234567890123456789.1}', '{2024-01-02=1234567890123456789.1}'],
  };
  const entries = Object.entries(values);
  const stream = declare(Object.fromEntries(entries.map(([name, [type]]) => [name, type])), { format: 'orc' });
  const { select } = await run(stream, { a: `{${entries.map(([name, [, json]]) => `"${name}":${json}`)}}` });
  expect(await select('COLUMNS(* EXCLUDE (record_id, dt))::varchar')).toEqual([entries.map(([, [, , text]]) => text)]);
});

test('equal records stay apart, and a repeated run replaces its own rows and rejections', async () => {
  const files = { 'a.jsonl': '{"age":1}\n{"age":1}\n{"age":"x"}\n' };
  const first = await run(declare(PEOPLE), files);
  const ids = await first.select('record_id, dt');
  expect(new Set(ids.map(String)).size).toBe(2);

  const clock = jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 9e7);
  const again = await run(declare(PEOPLE), files, first.folder).finally(() => clock.mockRestore());
  expect([again.keys, await again.select('record_id, dt')]).toEqual([first.keys, ids]);

  const fixed = await run(declare({ age: 'string' }), files, first.folder);
  expect(fixed.landed).toBe(3);
  expect(fixed.keys.map((key) => key.split('/')[0]).filter((root) => root !== 'state')).toEqual(['sources', 'tables']);
});

test.each([
  ['is refused', {}, false, '1,2', 1],
  ['replaces its rows with --replace', { changed: 'replace' }, false, '2,3', 0],
  ['adds to them with --append', { changed: 'append' }, false, '1,2,2,3', 1],
  ['replaces its rows if it is a sample', {}, true, '2,3', 0],
  ['adds to them with --append even then', { changed: 'append' }, true, '1,2,2,3', 1],
])('a changed file under a known path %s', async (what, options, isSample, ages, rejections) => {
  const folder = tempFolder({ 'a.csv': 'age\n1\n2\nx' });
  const stream = declare(PEOPLE, { samples: isSample ? [join(folder, 'a.csv')] : [] });
  await run(stream, { 'a.csv': '' }, folder);
  writeFileSync(join(folder, 'a.csv'), 'age\n2\n3');
  const { select, keys, refusals } = await run(stream, { 'a.csv': '' }, folder, options);
  expect(await select("string_agg(age, ',' ORDER BY age)")).toEqual([[ages]]);
  expect(keys.filter((key) => key.startsWith('rejected/'))).toHaveLength(rejections);
  expect(refusals).toEqual(what === 'is refused' ? [expect.stringMatching(/has changed.*--replace.*--append/)] : []);
});

test('the local lake refuses a declaration that its files cannot follow, until it is accepted', async () => {
  const folder = tempFolder({ 'a.json': '{"age":1.5}' });
  const lake = join(folder, 'lake');
  const projectOf = (columns) => targetOf(declare(columns), folder).project;
  const open = (columns) => openLocalLake(projectOf(columns), lake);
  const log = jest.spyOn(console, 'log').mockReturnValue();
  // Nothing lands, so the type is still free.
  await runCommand(open({ age: 'int' }), 'events', [join(folder, 'a.json')]);
  await runCommand(open({ age: 'double' }), 'events', [join(folder, 'a.json')]);
  await runCommand(open({ name: 'string' }), 'events', [join(folder, 'a.json')]).finally(() => log.mockRestore());

  expect(open({ age: 'double', more: 'int' }).deployment.layout.version({ name: 'events' })).toBe(1);
  expect(() => open({ age: 'int' })).toThrow('column age returns as int, but stored files hold it as double');
  expect(acceptIn(projectOf({ age: 'int' }).platform, folder, lake, 'events')).toContain('No environment is affected');
  expect(open({ age: 'int' }).deployment.layout.version({ name: 'events' })).toBe(2);
  expect(readLock(folder).size).toBe(0);
});

test('rows that straddle the blocks of a large file stay whole', async () => {
  const name = `é\n${'😀'.repeat(2000)}`;
  const rows = (row) => Array.from({ length: 300 }, (_, age) => row(age)).join('\r\n');
  const { select } = await run(declare(PEOPLE), {
    'a.jsonl': rows((age) => JSON.stringify({ firstname: name, age })),
    'a.csv.gz': gzipSync(`firstname,age\r\n${rows((age) => `"${name}",${age}`)}`),
    'a.xml': `<l>${rows((age) => `<p><firstname>${name}</firstname><age>${age}</age></p>`)}</l>`,
  });
  expect(await select('firstname, count(*), sum(age)', 'GROUP BY 1')).toEqual([[name, '900', `${3 * 150 * 299}`]]);
});

test('a row of CSV is kept as it was read, and has the size limit of any record', async () => {
  const files = { 'a.csv': `firstname,age\nA,1\n${'x'.repeat(2 ** 20)},2` };
  const folder = tempFolder({ ...files, 'older.ts': 'export default (row) => ((row.age *= 2), row);' });
  const { notes, keys, select } = await run(declare(PEOPLE, { transform: join(folder, 'older.ts') }), files, folder);
  expect([await select('age'), notes]).toEqual([[[2]], [expect.stringContaining('about 1 MB in one record')]]);
  const kept = keys
    .filter((key) => key.startsWith('sources/'))
    .map((key) => gunzipSync(readFileSync(join(folder, 'lake/lake', key))).toString());
  expect(kept.map((text) => text.split('\n')[1].slice(0, 99))).toContain('{"firstname":"A","age":"1"}');
});

test('a file that cannot be read is refused, lands nothing and stops no other', async () => {
  const long = `{"firstname":"${'x'.repeat(1000)}"}\n`.repeat(3000);
  const files = {
    'cut.gz': gzipSync(long).subarray(0, -20),
    'utf16.csv': Buffer.from('age\n1', 'utf16le'),
    'latin.csv': Buffer.from('firstname\nZoë', 'latin1'),
    'other.csv': 'x,y\n1,2',
    'empty.csv': '',
    'good.json': '{"age":1}',
  };
  const { landed, refusals, keys } = await run(declare(PEOPLE), { ...files, absent: '' }, tempFolder(files));
  const causes = [
    /cut.gz .*cut off/,
    /not UTF-8/,
    /not UTF-8/,
    /no CSV header/,
    /empty.csv is refused: The file has no header/,
    /absent does not exist/,
  ];
  expect(refusals).toEqual(causes.map((cause) => expect.stringMatching(cause)));
  expect([landed, keys.filter((key) => /^(sources|tables)/.test(key)).length]).toEqual([1, 2]);
});

test('weather in XML keeps its one description, and flat CSV lands no empty observation', async () => {
  const { notes, select } = await run(weather, {
    'a.xml': '<o name="A" dt="1727335125"><main temp="1.5"/><weather description="fog"/></o>',
    'b.csv': 'name,dt,main\nB,1727335125,Clouds',
  });
  expect(await select('city, description, temperature')).toEqual([['A', 'fog', 1.5]]);
  expect(notes).toEqual([expect.stringContaining('main is not an object')]);
});

test('the handler stores, puts back and reports through the SDK', async () => {
  const requests = [];
  const server = createServer(async (request, response) => {
    const call = request.headers['x-amz-target'] ?? `${request.method} ${request.url}`;
    requests.push({ call, body: await buffer(request) });
    response.end(request.method === 'PUT' ? '' : '{"FailedPutCount":0,"RequestResponses":[{"RecordId":"1"}]}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = { AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}`, LAKEWRIGHT_DEPLOYMENT: 'acme-dev' };
  jest.replaceProperty(process, 'env', { ...process.env, ...endpoint });
  const log = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    const settings = JSON.parse(JSON.stringify(validatorSettings(targetOf(weather, '.').deployment, weather)));
    const handler = createHandler(settings, { default: (input) => input });
    const text = JSON.stringify([1727335125, 1727435125, 5].map((observed_at) => ({ city: 'A', observed_at, x: 1 })));
    const { records } = await handler({
      records: [{ recordId: '1', approximateArrivalTimestamp: 1.8e12, data: btoa(text) }],
    });

    expect(records).toMatchObject([{ recordId: '1', result: 'Ok', metadata: { partitionKeys: { dt: '2024-09-26' } } }]);
    expect(requests.map(({ call }) => call).sort()).toEqual([
      'Firehose_20150804.PutRecordBatch',
      expect.stringContaining('PUT /acme-dev-lake-111111111111-us-east-1/rejected/weather/2027-01-15/080000.000-'),
      expect.stringMatching(/^PUT .*\/sources\/weather\/.*\.feeds-\w+_2024-09-26_2024-09-27_rowless\?/),
      expect.stringContaining('PUT /acme-dev-lake-111111111111-us-east-1/sources/weather/2027-01-15/080000.000-'),
    ]);
    expect(gunzipSync(requests[0].body).toString()).toContain(`\n${text}\n`);
    expect(JSON.parse(log.mock.lastCall[0])).toMatchObject({
      LandedRows: 1,
      RejectedRows: 1,
      UndeclaredKeys: 2,
      undeclaredKeys: ['x'],
    });
  } finally {
    jest.restoreAllMocks();
    server.close().closeAllConnections();
  }
});

describeWithSharedData('the real weather records', () => {
  test('land but for the 404 body, and give the known answers', async () => {
    const lake = ['--lake', tempFolder()];
    const ran = await lakewright(['run', 'weather', sharedData('weather/world_cities_2024-09-26.json'), ...lake]);
    expect(ran.status).toBe(0);
    expect(ran.stdout).toMatch(/^weather: 370 rows landed, 1 rejected, 0 dropped\n.*404: city not found/);
    const hottest = ['Beijing', 'Tokyo', 'Singapore'].map((city) => `max(temperature) FILTER (WHERE city = '${city}')`);
    const sql = `SELECT count(*), sum(humidity), min(dt), max(dt), ${hottest} FROM weather_deduplicated`;
    const { stdout } = await lakewright(['query', sql, '--format', 'csv', ...lake]);
    expect(stdout.trim().split(/\r?\n/)[1]).toBe('370,25612,2024-09-26,2024-09-26,296.09,302.16,302.8');
  });
});
