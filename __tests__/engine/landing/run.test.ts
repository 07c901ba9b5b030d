import { files, folder } from 'lakewright';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { localTarget } from '../../../cli/core/target';
import { carryOver, landAgain, runFiles } from '../../../engine/landing/run-files';
import { startUpload } from '../../../engine/landing/upload';
import { backlogOf } from '../../../engine/discovery/backlog';
import { localFolder, runFolder } from '../../../engine/discovery/run-folder';
import { survey } from '../../../engine/discovery/survey';
import { fileStates } from '../../../engine/repair/file-states';
import { FolderStore } from '../../../runtime/folder-store';
import { withDuckDb } from '../../../runtime/duckdb';
import { Layout } from '../../../model/core/layout';
import { fishCatch } from '../../../pipelines/fisheries';
import { greenTrips } from '../../../pipelines/taxi';
import { uploads } from '../../../pipelines/uploads';
import { describeWithSharedData, sharedData, tempFolder } from '../../support/files';
import { testPlatform } from '../../support/synth';

const query = (sql) => withDuckDb(async ({ connection }) => (await connection.runAndReadAll(sql)).getRowsJson());

function project(dataset, contents = {}) {
  const root = tempFolder(contents);
  const lake = join(root, '.lake');
  const target = localTarget(
    { platform: testPlatform({ datasets: [dataset] }), folder: root, layout: new Layout() },
    lake,
  );
  const table = `read_parquet('${lake}/lake/tables/**/*.parquet', union_by_name = true)`;
  const select = (sql) => query(`WITH t AS (FROM ${table}) ${sql}`);
  const runner = dataset.kind === 'files' ? runFiles : runFolder;
  return {
    root,
    target,
    select,
    run: (...paths) =>
      runner(
        target,
        dataset,
        paths.map((path) => resolve(root, path)),
      ),
  };
}

const visits = files('visits', { columns: { id: 'int', day: 'date' }, partition: { by: 'day', since: '2020-01-01' } });

test('a file that is written to while it is read does not land', async () => {
  const dataset = files('visits', { columns: { id: 'int' } });
  const { root, target } = project(dataset, { 'a.csv': 'id\n1\n' });
  const path = join(root, 'a.csv');
  const growing = async () => writeFileSync(path, 'id\n1\n2\n');
  await expect(startUpload(target, dataset, { file: 'a.csv', path })(growing)).rejects.toThrow('changed while');
});

test('a file is known by its path, and running it again replaces its rows in every partition', async () => {
  const { root, run, select, target } = project(visits, {
    'a/x.csv': 'id,day\n1,2020-01-01\n2,2020-02-01\n',
    'b/x.csv': 'id,day\n3,1999-01-01\n',
    'b/.DS_Store': '\0',
  });
  expect(await run('.')).toMatchObject({
    landed: 3,
    refusals: [],
    notes: [expect.stringMatching(/^b\/x.csv: rows whose day is empty or outside 2020-01 to .* have the dt 2019-12$/)],
  });
  writeFileSync(join(root, 'a/x.csv'), 'id,day,more\n4,2020-02-01,x\n');
  expect(await run('b/../a/x.csv', 'a')).toMatchObject({
    landed: 1,
    notes: ['a/x.csv: not declared, so left out: more'],
  });
  await landAgain(target, visits, ['b/x.csv']);
  expect(await select('SELECT id, dt, source_file FROM t ORDER BY id')).toEqual([
    [3, '2019-12', 'b/x.csv'],
    [4, '2020-02', 'a/x.csv'],
  ]);
});

test('a refused file keeps its earlier rows and stops no other file; a missing one stops the run first', async () => {
  const { root, run, select } = project(visits, {
    'a.csv': 'id,day\n1,2020-01-01\n',
    'b.csv': 'id,day\n2,2020-01-01\n',
  });
  await run('a.csv');
  await expect(run('b.csv', 'c.csv')).rejects.toThrow(/c\.csv does not exist\.$/);
  expect(await select('SELECT id FROM t')).toEqual([[1]]);
  writeFileSync(join(root, 'a.csv'), 'id,day\nx,2020-01-01\n');
  expect(await run('a.csv', 'b.csv')).toMatchObject({
    landed: 1,
    refusals: [expect.stringMatching(/^a\.csv was refused: line 2/)],
  });
  expect(await select('SELECT id FROM t ORDER BY id')).toEqual([[1], [2]]);
});

test.each([0, 1, 2])(
  'rows are carried whole from a replacement that was killed after publishing %i parts',
  async (parts) => {
    const { root, run, target } = project(visits, { 'a.csv': 'id,day\n1,2020-01-01\n2,2020-02-01\n3,2020-04-01\n' });
    await run('a.csv');
    writeFileSync(join(root, 'a.csv'), 'id,day\n4,2020-01-01\n5,2020-02-01\n6,2020-03-01\n');
    const { copy } = FolderStore.prototype;
    let copies = 0;
    const killing = jest.spyOn(FolderStore.prototype, 'copy').mockImplementation(async function (...keys) {
      if (copies++ >= parts) throw new Error('killed');
      return copy.apply(this, keys);
    });
    await expect(run('a.csv')).rejects.toThrow('killed');
    killing.mockRestore();
    rmSync(target.store('landing').location('visits/a.csv'));

    const next = files('visits', { columns: { id: 'int', day: 'date' } });
    const layout = new Layout(new Map([['visits', 2]]));
    const accepted = localTarget(
      { platform: testPlatform({ datasets: [next] }), folder: root, layout },
      join(root, '.lake'),
    );
    expect(await carryOver(accepted, next, ['a.csv'])).toMatchObject({ landed: 3, refusals: [] });
    for (const version of ['v1', 'v2']) {
      const parts = `'${root}/.lake/lake/tables/visits/${version}/**/*.parquet'`;
      expect(await query(`SELECT id FROM ${parts} ORDER BY id`)).toEqual([[4], [5], [6]]);
    }
  },
);

test.each([visits, folder('visits')])('three runs of one file at once land it once, in $kind', async (dataset) => {
  const { root, run, select } = project(dataset);
  for (const month of ['01', '02']) {
    writeFileSync(join(root, 'a.csv'), `id,day\n1,2020-${month}-01\n2,2020-03-01\n`);
    await Promise.all([run('a.csv'), run('a.csv'), run('a.csv')]);
    expect(await select('SELECT day FROM t ORDER BY id')).toEqual([[`2020-${month}-01`], ['2020-03-01']]);
  }
});

test("a folder's slow survey of an old version does not keep the newer one from landing", async () => {
  const dataset = folder('visits');
  const { target } = project(dataset);
  const dock = localFolder(target, dataset);
  const upload = (text) => target.store('landing').put('visits/a.csv', text);
  await upload('id\n1\n');
  const listedEarly = await dock.uploads.current('visits/');
  await upload('id\n22\n');
  await survey(dock);
  await survey({ ...dock, uploads: { ...dock.uploads, current: async () => listedEarly } });
  expect((await backlogOf(dock)).tasks).toHaveLength(1);
});

test('the samples of uploads land once, with quoted commas and line breaks, under one set of types', async () => {
  const { run, select } = project(uploads);
  await run(uploads.samples[0] + '/north');
  expect((await run(uploads.samples[0] + '/south')).notes).toContain('1 earlier file rewritten to agree with them');
  expect(await run(...uploads.samples)).toMatchObject({ landed: 7, refusals: [] });
  expect(await select('SELECT count(*)::int, sum(quantity), sum(amount) FROM t')).toEqual([[7, 18.5, '267.30']]);
  expect(await select('SELECT * EXCLUDE (source_file) FROM t WHERE order_id IN (1001, 1002) ORDER BY 1')).toEqual([
    ['1001', '2024-03-01', 'Rope, 10 m', 2, '31.80', null, null],
    ['1002', '2024-03-01', 'Lantern', 1, '24.50', 'Leave at the gate,\nnot at the door', null],
  ]);
});

test('running the same files under a changed declaration leaves nothing of the old one', async () => {
  const { root, run, select, target } = project(folder('f', { rename: { n: 'first' } }), {
    'a.csv': 'n,id\n1,1\nNA,2\n',
  });
  await run('a.csv');
  await runFolder(target, folder('f', { rename: { n: 'second' }, read: { nullValues: ['NA'] } }), [
    join(root, 'a.csv'),
  ]);
  expect(await select('SELECT column_name, column_type FROM (DESCRIBE t)')).toEqual([
    ['second', 'BIGINT'],
    ['id', 'BIGINT'],
    ['source_file', 'VARCHAR'],
  ]);
});

test('names that differ only in letter case are two columns of a folder, in any order of arrival', async () => {
  const { run, select } = project(folder('f'), {
    'a.csv': 'line,Tag\na,UPPER\n',
    'b.csv': 'line,Tag,tag\nb,UPPER,lower\n',
    'c.csv': 'line,tag,Tag\nc,lower,UPPER\n',
  });
  for (const file of ['a.csv', 'b.csv', 'c.csv']) await run(file);
  expect(await select('SELECT line, tag, tag_2 FROM t ORDER BY line')).toEqual([
    ['a', null, 'UPPER'],
    ['b', 'lower', 'UPPER'],
    ['c', 'lower', 'UPPER'],
  ]);
});

test('rows whose upload is gone do not take the meaning that a later file gives their column', async () => {
  const { run, target } = project(folder('f'), { 'a.csv': 'n,Tag\n1,UPPER\n', 'b.csv': 'n,Tag,tag\n2,UPPER,lower\n' });
  await run('a.csv');
  rmSync(target.store('landing').location('f/a.csv'));
  await expect(run('b.csv')).rejects.toThrow('"Tag" is stored as tag, which now means "tag"');
});

describe('after a change of options, rows whose upload is gone', () => {
  const row = (n) => JSON.stringify({ 'Net €': n, 'Net $': -n, Größe: n, tax: [{ 'Rate %': n }] });
  async function change(options, later = row(2)) {
    const { root, run, select, target } = project(folder('f'), { a: row(1), b: later });
    await run('a');
    rmSync(target.store('landing').location('f/a'));
    await runFolder(target, folder('f', { read: { nullValues: ['-'] }, ...options }), [join(root, 'b')]);
    return select('SELECT to_json(list(r ORDER BY net)) FROM (SELECT * EXCLUDE (source_file) FROM t) r');
  }

  test('keep their columns with the other files', async () => {
    expect(JSON.parse(await change({}))).toEqual(
      [1, 2].map((n) => ({ net: n, net_2: -n, gro_e: n, tax: [{ rate: n }] })),
    );
  });

  test('are not read into another column, or left in one of their own', async () => {
    await expect(change({}, '{"net": 2}')).rejects.toThrow('"Net €" is stored as net, which now means "net"');
    await expect(change({ rename: { Größe: 'size' } })).rejects.toThrow("Add gro_e: 'size' to rename.");
    await expect(change({ drop: ['Net $'] })).rejects.toThrow("Add 'net_2' to drop.");
  });
});

test.each([
  [{ drop: ['Id'] }, { id: 'u-1' }],
  [{ drop: ['id'] }, { id: '7' }],
  [{ rename: { Id: 'legacy' } }, { id: 'u-1', legacy: '7' }],
])('%j means one of the keys id and Id', async (options, row) => {
  const { run, select } = project(folder('f', options), { 'a.jsonl': '{"id": "u-1", "Id": 7}\n' });
  await run('a.jsonl');
  expect(
    JSON.parse(await select('SELECT to_json(r) FROM (SELECT COLUMNS(* EXCLUDE (source_file))::varchar FROM t) r')),
  ).toEqual(row);
});

describe.each([
  files('sales', { columns: { id: 'int', amount: 'decimal(8,2)' } }),
  folder('sales', { retype: { amount: 'decimal(8,2)' } }),
])('in $kind', (dataset) => {
  test('a column holds one currency across files', async () => {
    const { run, select } = project(dataset, {
      'euros.csv': 'id;amount\n1;1.234,50 €\n',
      'dollars.csv': 'id,amount\n2,"$1,000.00"\n',
    });
    await run('euros.csv');
    expect((await run('dollars.csv')).refusals).toEqual([
      expect.stringMatching(/^dollars.csv was refused: line 2, column amount.*€/),
    ]);
    expect(await select('SELECT amount::double FROM t')).toEqual([[1234.5]]);
  });

  test('skipped lines are counted and told', async () => {
    const { run } = project(dataset, { 'a.csv': 'Sales\n\nid,amount\n1,2.50\n2,3.50\n' });
    expect(await run('a.csv')).toMatchObject({
      landed: 2,
      skipped: 1,
      notes: expect.arrayContaining([expect.stringContaining('1 line skipped')]),
    });
  });

  test('a file that nests 3,000 deep is refused, and does not stay waiting', async () => {
    const { run, target } = project(dataset, {
      'deep.jsonl': `{"id": 1, "amount": ${'['.repeat(3000)}${']'.repeat(3000)}}\n`,
    });
    expect((await run('deep.jsonl')).refusals).toEqual([
      expect.stringMatching(/^deep.jsonl was refused: line 1.*levels/),
    ]);
    expect((await fileStates(target, dataset)).map(({ state }) => state)).toEqual(['refused']);
  });
});

test("a folder keeps a file's own source_file and dt columns", async () => {
  const { run, select } = project(folder('f'), { 'a.csv': 'source_file,dt\nmine,x\n' });
  await run('a.csv');
  expect(await select('SELECT source_file_2, dt, source_file FROM t')).toEqual([['mine', 'x', 'a.csv']]);
});

test.each([
  [{ rename: { a: 'B c' } }, 'rename["a"] is "B c". Use lower-case letters'],
  [{ rename: { a: 'source_file' } }, 'the name of a generated column'],
  [{ rename: { a: 'b', B: 'c' } }, 'rename["a"] is "b", which is itself renamed'],
  [{ rename: { a: 'b' }, drop: ['b'] }, 'rename["a"] is "b", which is itself dropped'],
  [{ rename: { 'A a': 'b' }, drop: ['a_a'] }, 'but drop lists it too'],
  [{ retype: { a: 'intt' } }, 'retype["a"] is "intt". Did you mean "int"?'],
  [{ read: { ignoreColumns: ['a'] } }, 'Use drop.'],
  [{ schedule: 'daily' }, 'schedule is "daily"'],
])('a folder with %j is refused', (options, fault) => {
  expect(folder('f', options).faults).toEqual([expect.stringContaining(fault)]);
});

test.each([fishCatch, greenTrips])('every sample row of $name lands', async (dataset) => {
  const rows = dataset.samples.flatMap((path) => readFileSync(path, 'utf8').trim().split('\n').slice(1));
  expect(await project(dataset).run(...dataset.samples)).toMatchObject({ landed: rows.length, refusals: [] });
});

describeWithSharedData('real files', () => {
  test('April 2020 lands whole, with its trip from 2009, beside every earlier layout', async () => {
    const { run, select } = project(greenTrips);
    await run(sharedData('taxi/green_tripdata_2020-04.csv.gz'));
    const totals =
      'count(*)::int, sum(total_amount), (count(*) - count(vendorid))::int, count(DISTINCT lpep_pickup_datetime::date)::int';
    expect(await select(`SELECT ${totals}, min(dt) FROM t`)).toEqual([[35_612, '701002.26', 11_110, 35, '2009-01']]);
    const { landed, refusals } = await run(sharedData('taxi/layouts'), sharedData('taxi/truncated_upload.csv'));
    expect([landed, refusals]).toEqual([43, [expect.stringMatching(/truncated_upload\.csv was refused: line \d+/)]]);
  });

  test('both fisheries exports land in one table', async () => {
    const { run, select } = project(fishCatch);
    const exports = readdirSync(sharedData('fisheries')).filter((name) => name.endsWith('.csv.gz'));
    await run(...exports.map((name) => sharedData('fisheries', name)));
    expect(await select('SELECT count(fishing_entity)::int, count(common_name)::int FROM t')).toEqual([
      [53_769, 53_769],
    ]);
  });
});
