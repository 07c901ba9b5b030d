import { awsFiles, files, keyedTable } from 'lakewright';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { localTarget } from '../../../cli/core/target';
import { noteUpload } from '../../../engine/landing/due-uploads';
import { runFiles } from '../../../engine/landing/run-files';
import { FileSteps } from '../../../engine/landing/steps';
import { fileStates } from '../../../engine/repair/file-states';
import { rejectsOf } from '../../../engine/repair/rejections';
import { rebuildFiles, removeRows, replayFiles } from '../../../engine/repair/repair-files';
import { Layout } from '../../../model/core/layout';
import { markKey } from '../../../model/expiry/mark';
import { fileSettings } from '../../../model/files/file-settings';
import { withDuckDb } from '../../../runtime/duckdb';
import { listAll } from '../../../runtime/object-store';
import { tempFolder } from '../../support/files';
import { allows, roleStatements } from '../../support/iam';
import { runStateMachine } from '../../support/state-machine';
import { synthesized, testPlatform } from '../../support/synth';
import { landingTasks, memoryLake, memoryUploads, select } from './world';

const declare = (options = {}, columns = {}) =>
  files('hits', {
    columns: { id: 'int', day: 'date', ...columns },
    partition: { by: 'day', every: 'day', since: '2024-01-01' },
    batchEvery: '5 minutes',
    ...options,
  });
const hits = declare();
const csv = (...ids) => `id,day\n${ids.map((id) => `${id},2024-01-0${1 + (id % 2)}\n`).join('')}`;

function lakeOf(root, dataset = hits, version = 1) {
  const lake = join(root, '.lake');
  const layout = Object.assign(new Layout(), { table: () => `tables/hits/v${version}/` });
  const target = localTarget({ platform: testPlatform({ datasets: [dataset] }), folder: root, layout }, lake);
  const rows = (at = version) =>
    withDuckDb(async ({ connection }) => {
      const sql = `SELECT id || ' ' || source_file FROM '${lake}/lake/tables/hits/v${at}/**/*.parquet' ORDER BY id::int`;
      return (await connection.runAndReadAll(sql)).getRows().flat();
    });
  return {
    target,
    rows,
    run: (path = '') => runFiles(target, dataset, [join(root, path)]),
    parts: async () => (await listAll(target.store('lake'), layout.table())).length,
    states: async () => (await fileStates(target, dataset)).map(({ file, state }) => `${file} ${state}`),
    async rejects() {
      const found = [];
      for await (const batch of rejectsOf(target, dataset))
        found.push(...batch.map(({ id, input }) => `${id} ${input}`));
      return found.sort();
    },
    rebuild: () => rebuildFiles(target, dataset, { lake }),
    replay: () => replayFiles(target, dataset, {}, { lake }),
    remove: (file) => removeRows(target, dataset, file, { lake }),
  };
}

describe('in the local lake', () => {
  test('files that are written differently share one part for each day, and each row keeps its own file', async () => {
    const root = tempFolder({
      "a'1.csv": csv(1, 2),
      'b.gz': gzipSync('day;id\n01.01.2024;3\n'),
      'c.json': '[{"ID": 4, "day": "2024-01-02"}]',
      'd.csv': csv(),
      'e.csv': `A title\n${csv(5, 6)}`,
      'f.csv': csv(7),
    });
    const lake = lakeOf(root);
    const rows = ["1 a'1.csv", "2 a'1.csv", '3 b.gz', '4 c.json', '5 e.csv', '6 e.csv', '7 f.csv'];
    for (let run = 0; run < 2; run++) {
      expect(await lake.run()).toMatchObject({
        landed: 7,
        skipped: 1,
        notes: [expect.stringMatching(/^e\.csv: 1 line/)],
      });
      expect([await lake.rows(), await lake.parts(), await lake.rejects()]).toEqual([rows, 2, ['e.csv A title']]);
    }

    await lake.remove('e.csv');
    expect([await lake.rows(), await lake.rejects()]).toEqual([rows.filter((row) => !row.endsWith('e.csv')), []]);
    expect((await lake.states()).slice(3)).toEqual(['d.csv landed', 'e.csv removed', 'f.csv landed']);
  });

  test('a bad file lands alone or is refused, and a bad new version keeps the rows of the last', async () => {
    const root = tempFolder({
      'a.csv': csv(1),
      'b.csv': `${csv(2)}x,2024-01-01\n`,
      'c.gz': gzipSync(csv(3)).subarray(0, -9),
      'd.csv': `A title\n${csv(4)}`,
    });
    const lake = lakeOf(root, declare({ maxRejectedRows: 1 }));
    expect(await lake.run()).toMatchObject({ landed: 3, rejected: 1, refusals: [expect.stringMatching(/^c\.gz/)] });
    writeFileSync(join(root, 'd.csv'), 'other\n1\n');
    expect((await lake.run('d.csv')).refusals).toHaveLength(1);
    expect(await lake.rows()).toEqual(['1 a.csv', '2 b.csv', '4 d.csv']);
    expect(await lake.states()).toEqual(['a.csv landed', 'b.csv landed', 'c.gz refused', 'd.csv refused']);
    expect(await lake.rejects()).toEqual(expect.arrayContaining(['b.csv x,2024-01-01', 'd.csv A title']));
  });

  test('rebuild takes a batch to the next version, with the rows of an upload that is gone, and a removal reaches both', async () => {
    const root = tempFolder({ 'a.csv': csv(1), 'b.csv': csv(3), 'c.csv': csv(5), 'd.csv': csv(7) });
    await lakeOf(root).run();
    rmSync(join(root, '.lake/landing/hits/b.csv'));
    const lake = lakeOf(root, declare({}, { id: 'bigint' }), 2);
    expect((await lake.rebuild()).failures).toEqual([]);
    const rows = ['1 a.csv', '3 b.csv', '5 c.csv', '7 d.csv'];
    expect([await lake.rows(1), await lake.rows(), await lake.parts()]).toEqual([rows, rows, 2]);
    await lake.remove('a.csv');
    expect([await lake.rows(1), await lake.rows()]).toEqual([rows.slice(1), rows.slice(1)]);
  });

  test('rows of an expired partition are left out, and counted once for the file that held them', async () => {
    const root = tempFolder({ 'a.csv': csv(1, 2, 4), 'b.csv': csv(3), 'c.csv': csv(6) });
    const lake = lakeOf(root, declare({ expireAfter: '30 days' }));
    const mark = { version: 1, closedBefore: Date.parse('2024-01-02') };
    await lake.target.store('lake').put(markKey('state/hits/'), JSON.stringify(mark));
    const { landed, dropped, notes } = await lake.run();
    expect([landed, dropped, notes.map((note) => note.slice(0, 8))]).toEqual([2, 3, ['a.csv: 2', 'c.csv: 1']]);
    expect(await lake.rows()).toEqual(['1 a.csv', '3 b.csv']);
  });

  test('replay lands the uploads of a killed run together, and rebuild lands them alone once batches are off', async () => {
    const root = tempFolder();
    const lake = lakeOf(root);
    for (const id of [1, 3]) await lake.target.store('landing').put(`hits/${id}.csv`, csv(id));
    await lake.replay();
    expect([await lake.rows(), await lake.parts()]).toEqual([['1 1.csv', '3 3.csv'], 1]);
    const { lines } = await lakeOf(root, declare({ batchEvery: undefined })).rebuild();
    expect(lines.join('\n')).toContain('2 rows landed');
    expect([await lake.rows(), await lake.parts()]).toEqual([['1 1.csv', '3 3.csv'], 2]);
  });
});

describe('in AWS', () => {
  const keyed = files('keyed', {
    columns: { id: { type: 'int', required: true }, n: { type: 'int', required: true } },
    batchEvery: '5 minutes',
  });
  const tables = [keyedTable('latest', { from: keyed, key: ['id'], orderBy: ['n'] })];
  const stack = synthesized({ datasets: [hits, keyed], tables })('lake');
  const { resources } = stack;

  test('uploads go to the function and a schedule starts the runs, unless a keyed table needs single files', () => {
    expect(resources['aws_cloudwatch_event_target.files-hits-upload'].arn).toMatch(/:function:.*-hits-converter$/);
    expect(resources['aws_scheduler_schedule.files-hits-batch'].schedule_expression).toBe('rate(5 minutes)');
    expect(resources['aws_cloudwatch_event_target.files-keyed-upload'].arn).toContain(':stateMachine:');
    expect(resources['aws_scheduler_schedule.files-keyed-batch']).toBeUndefined();
  });

  test("the function may start its own dataset's runs, and no other's", () => {
    const role = roleStatements(stack, 'files-hits-converter-role');
    const machineOf = (name) =>
      resources[`aws_lambda_function.files-${name}-converter`].environment.variables.LAKEWRIGHT_STATE_MACHINE;
    expect(['hits', 'keyed'].map((name) => allows(role, 'states:StartExecution', machineOf(name)))).toEqual([
      true,
      false,
    ]);
  });

  test('the scheduled run lands what was noted, and hands a bad file to a run that fails alone', async () => {
    const set = { ...fileSettings(new Layout(), hits), batched: true, lake: memoryLake(), uploads: memoryUploads() };
    const { tasks, started, events, counts } = landingTasks(set, FileSteps);
    const machine = JSON.parse(resources['aws_sfn_state_machine.files-hits-workflow'].definition);
    const run = (input) => runStateMachine(machine, input, tasks);
    const scheduled = JSON.parse(resources['aws_scheduler_schedule.files-hits-batch'].target.input);
    const uploads = [csv(1), csv(3), 'bad\n1\n'].map((text, index) => set.uploads.add(`hits/${index}.csv`, text));
    for (const event of [...uploads, uploads[0]]) await noteUpload(set, event);
    expect((await run(scheduled)).error).toBeUndefined();
    expect((await run(scheduled)).visited).not.toContain('Announce');
    expect([events.length, counts]).toEqual([1, [{ LandedRows: 2, UndeclaredKeys: 0 }]]);
    expect(await Promise.all(started.map(run))).toMatchObject([{ error: 'Lakewright.FileRefused' }]);

    const { name } = JSON.parse(set.lake.read('state/hits/batch.json'));
    expect((await run({ action: 'land', file: name })).error).toBeUndefined();
    expect(await select(set, 'SELECT id, source_file FROM t ORDER BY id')).toEqual([
      [1, '0.csv'],
      [3, '1.csv'],
    ]);
    expect(set.lake.keys('tables/')).toHaveLength(1);
  });
});

test("AWS's logs land in batches, and an interval that no schedule has is a declaration error", () => {
  expect(files('trail', awsFiles.cloudTrail).batchEvery).toBe('15 minutes');
  expect(declare({ batchEvery: '90 seconds' }).faults.join()).toContain('batchEvery');
});
