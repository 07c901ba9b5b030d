import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { derivedTable, keyedTable, sql, stream } from 'lakewright';
import { assertAsStored, readIds } from '../../cli/privacy/read-ids';
import { assertErasable } from '../../sql/sensitive/erasable';
import { cliPath, execute, lakewright } from '../support/cli';
import { projectRoot, tempFolder } from '../support/files';
import { testEnvironment, testPlatform } from '../support/synth';

const idsIn = (content) => readIds([], join(tempFolder({ ids: content }), 'ids'), (text) => text === 'user_id');

test.each([
  ['u1\nu 2\n'],
  ['\ufeffuser_id\r\n"u1"\r\n\r\n u 2 \r\nu1'],
  ['user_id;;\ru1;;\r;;\ru 2;;'],
  [Buffer.from('\ufeffu1\t\r\nu 2\t\r\n', 'utf16le')],
])('a file of ids is read as people save it: %j', async (content) => {
  expect(await idsIn(content)).toEqual(['u1', 'u 2']);
});

test.each([
  ['u1\nu2,Ann\n', 'line 2, has several values'],
  ['user_id\n\n', 'There is no id'],
  ['Requests\n\nuser_id\nu2\n', 'line 3, is a header'],
  [Buffer.from('Zoë', 'latin1'), 'is not UTF-8'],
])('a file of ids is refused, without quoting one: %j', async (content, cause) => {
  const { message } = await idsIn(content).catch((error) => error);
  expect([message, /u2|Zo/.test(message)]).toEqual([expect.stringContaining(cause), false]);
});

test('an id is refused where a column of numbers would hold it otherwise', () => {
  const { columns } = stream('visits', { columns: { who: 'bigint', name: 'string' } });
  for (const id of ['042', '42.0', '1,042']) expect(() => assertAsStored(['7', id], columns)).toThrow('Id number 2');
  expect(() => assertAsStored(['042', '42', 'ann', '9007199254740993'], columns)).not.toThrow();
  expect(() => assertAsStored(['042'], columns.slice(1))).not.toThrow();
});

test('the command refuses an empty id and an unknown subject, and reads stdin', async () => {
  const lake = ['--lake', tempFolder()];
  const [empty, unknown, piped] = await Promise.all([
    lakewright(['erase', 'customer', 'u1', ' ', ...lake]),
    lakewright(['erase', 'ann@example.com', 'x', ...lake]),
    execute('bash', [
      '-c',
      'printf "a\\nb\\n" | "$@"',
      '-',
      process.execPath,
      cliPath,
      'erase',
      'customer',
      '-',
      '--lift',
      ...lake,
    ]),
  ]);
  expect([empty.status, empty.stderr]).toEqual([1, 'An id is empty. Nothing was erased.\n']);
  expect([unknown.status, unknown.stderr]).toEqual([
    1,
    expect.stringMatching(/^No column identifies that subject[^@]*customer/),
  ]);
  expect(piped.stdout).toContain('0 customer ids lifted, and 2 not on the list');
});

test('an erasure deletes the report in the local lake, and a dry run does not', async () => {
  const config = `import { platform, stream } from ${JSON.stringify(join(projectRoot, 'dist'))};
    const visits = stream('visits', { columns: { who: { type: 'string', identifies: 'customer' } } });
    export default platform({ name: 'acme', environments: ${JSON.stringify({ test: testEnvironment })}, datasets: [visits] });`;
  const cwd = tempFolder({ 'lakewright.config.ts': config, '.lake/report.html': 'u1' });
  for (const flags of [['--dry-run'], []]) {
    const { status } = await lakewright(['erase', 'customer', 'u1', ...flags], { cwd });
    expect([status, existsSync(join(cwd, '.lake/report.html'))]).toEqual([0, flags.length > 0]);
  }
});

describe('a declaration that would keep a person through an erasure', () => {
  const columns = {
    who: { type: 'string', identifies: 'customer', required: true },
    email: { type: 'string', sensitive: true },
    at: { type: 'timestamp', required: true },
    page: 'string',
    seconds: 'int',
    plan: { type: 'string', sensitive: false },
    pin: { type: 'int', sensitive: true },
  };
  const visits = stream('visits', { columns, partition: { by: 'at' }, expireAfter: '13 months' });
  const keeping = (value, options = {}, from = visits) =>
    derivedTable('daily', {
      columns: { day: 'date', value: { type: 'string', ...options } },
      sql: sql`SELECT CAST(at AS date) AS day, CAST(${value} AS varchar) AS value FROM ${from} GROUP BY 1`,
      incremental: { by: 'day' },
      onExpiry: 'keep',
    });
  const check =
    (tables, datasets = [visits]) =>
    () =>
      assertErasable(testPlatform({ datasets, tables }));

  test('is refused', () => {
    expect(check([keeping(sql`max(who)`)])).toThrow('its column value comes from visits.who');
    expect(check([keeping(sql`max(upper(email))`)])).toThrow('its column value comes from visits.email');
    expect(check([keyedTable('last', { from: visits, key: ['who'], orderBy: ['at'], onExpiry: 'keep' })])).toThrow(
      "Set onExpiry: 'follow'",
    );
    expect(check([], [stream('visits', { columns, format: 'orc' })])).toThrow('no one can be erased from ORC');
    expect(check([], [stream('visits', { columns: { who: { type: 'double', identifies: 'customer' } } })])).toThrow(
      'needs the type string',
    );
  });

  test.each([
    [sql`max(page)`, 'page'],
    [sql`array_join(array_agg(record_id), ',')`, 'record_id'],
    [sql`min(at)`, 'at'],
    [sql`sum(max(seconds)) OVER ()`, 'seconds'],
    [sql`sum(pin)`, 'pin'],
  ])('is history with any value of a row: %#', (value, column) => {
    expect(check([keeping(value)])).toThrow(`its column value comes from visits.${column}.`);
  });

  test('is history with an id, even one that is declared safe', () => {
    const safe = { type: 'string', sensitive: false };
    const follows = { onExpiry: 'follow', incremental: { by: 'day' } };
    const query = sql`SELECT CAST(at AS date) AS day, who, page FROM ${visits}`;
    const open = derivedTable('open', { columns: { day: 'date', who: safe, page: safe }, sql: query, ...follows });
    const kept = (column, type = 'string') =>
      derivedTable('kept', {
        columns: { day: 'date', value: type },
        sql: sql`SELECT day, ${column} AS value FROM ${open}`,
        ...follows,
        onExpiry: 'keep',
      });
    for (const type of ['string', safe])
      expect(check([open, kept(sql`who`, type)])).toThrow('its column value comes from visits.who');
    expect(check([open, kept(sql`page`)])).not.toThrow();
  });

  test('is history by the exact time of each row', () => {
    const options = { sql: sql`SELECT at FROM ${visits}`, incremental: { by: 'at' }, onExpiry: 'keep' };
    expect(check([derivedTable('times', { columns: { at: 'timestamp' }, ...options })])).toThrow('from visits.at');
  });

  test('is not one that keeps only totals, what is declared safe, or rows without ids', () => {
    for (const value of [sql`count(DISTINCT who)`, sql`sum(seconds) / count(*)`, sql`avg(seconds)`, sql`max(plan)`])
      expect(check([keeping(value)])).not.toThrow();
    expect(check([keeping(sql`max(page)`, { sensitive: false })])).not.toThrow();
    const pages = stream('pages', {
      columns: { at: columns.at, page: 'string' },
      partition: { by: 'at' },
      expireAfter: '13 months',
    });
    expect(check([keeping(sql`max(page)`, {}, pages)], [visits, pages])).not.toThrow();
  });
});
