import fc from 'fast-check';
import { commit, needsReading } from '../../../engine/landing/commit';
import { landDue, noteUpload } from '../../../engine/landing/due-uploads';
import { finish } from '../../../engine/landing/finish';
import { landBatchAgain } from '../../../engine/landing/land-batches';
import { listFiles, listManifests, readManifest } from '../../../engine/landing/manifests';
import { readRequest } from '../../../engine/landing/requests';
import { resultOf } from '../../../engine/landing/staging';
import { Layout } from '../../../model/core/layout';
import { fileId, prefixesOf } from '../../../model/files/file-keys';
import { stateOf } from '../../../model/files/manifest';
import { disturbed, memoryLake, memoryUploads } from './world';

// Here a part is a JSON list of rows, so that thousands of orders of events can be tried without DuckDB.
jest.mock('../../../engine/landing/batch-staging', () => ({ stageBatch: (...given) => mockStage(...given) }));
jest.mock('../../../engine/landing/batch-splitting', () => ({ splitBatch: (...given) => mockSplit(...given) }));

const prefixes = prefixesOf(new Layout(), { name: 'logs' });
const newSet = () => ({ dataset: 'logs', prefixes, batched: true, lake: memoryLake(), uploads: memoryUploads() });
let ids = 0;

async function stageRows({ lake }, rows) {
  const staged = `${prefixes.staging}${++ids}`;
  if (rows.length > 0) await lake.put(staged, JSON.stringify(rows));
  return rows.length > 0 ? [{ staged, bytes: JSON.stringify(rows).length }] : [];
}

/** An upload gives one row, which holds its name and version, unless it is "bad". */
async function mockStage(set, file, files) {
  const members = files.filter(({ upload }) => set.uploads.read(upload.version).toString() !== 'bad');
  const parts = await stageRows(
    set,
    members.map((each) => `${each.file} ${each.upload.version}`),
  );
  const converted = {
    status: 'converted',
    rows: members.length,
    parts,
    rejectedRows: 0,
    faults: [],
    rejectedParts: [],
  };
  const staging = { id: String(++ids), engine: 'duckdb', spec: { columns: [] } };
  return { ...resultOf(set, { attempt: { file, upload: files[0]?.upload } }, [converted], staging), members };
}

async function mockSplit(set, batch, { parts: [part] }, files) {
  const rows = JSON.parse((await set.lake.get(part.staged)).body);
  const ownerOf = (row) => files.find((file) => row.startsWith(file)) ?? batch;
  const shares = new Map();
  for (const name of [batch, ...files]) {
    const staged = await stageRows(
      set,
      rows.filter((row) => ownerOf(row) === name),
    );
    const parts = staged.map((each) => ({ ...each, key: part.key.replace(fileId(batch), fileId(name)) }));
    shares.set(name, { id: String(++ids), parts });
  }
  return shares;
}

const step = (work) => work().catch((error) => (error.message === 'crash' ? step(work) : Promise.reject(error)));

/** A run for one file, whose steps are repeated until they get through. */
async function runAlone(set, input) {
  const { action, attempt } = await step(() => readRequest(set, input));
  await step(async () => {
    if (action === 'remove') return commit(set, attempt, 'removed');
    if (!(await needsReading(set, attempt, await readManifest(set.lake, prefixes, attempt.file)))) return;
    const { landed, members } = await mockStage(set, attempt.file, [attempt]);
    await commit(set, attempt, members.length > 0 ? { landed } : { faults: [{ cause: 'Bad.' }] });
  });
  await step(() => finish(set, attempt));
}

async function runBatches(set) {
  const started = [];
  while ((await step(() => landDue(set, Infinity, async (event) => started.push(runAlone(set, event))))).more);
  await Promise.all(started);
}

async function rebuild(set) {
  const manifests = await step(() => listManifests(set.lake, prefixes));
  for (const { file } of manifests.filter(({ members }) => members)) await step(() => landBatchAgain(set, file));
}

const upload = (set, file, content = 'good') => set.uploads.add(`logs/${file}`, content);
const rowsIn = ({ lake }) =>
  lake
    .keys('tables/')
    .flatMap((key) => JSON.parse(lake.read(key)))
    .sort();
const states = async ({ lake }) => (await listFiles(lake, prefixes)).map((each) => `${each.file} ${stateOf(each)}`);

test('a kill before or after any call loses and doubles nothing, not even until the step is repeated', async () => {
  for (let at = 0, isReached = true; isReached; at++) {
    const set = newSet();
    isReached = false;
    const check = () => expect(new Set(rowsIn(set).map((row) => row[0])).size).toBe(rowsIn(set).length);
    const shaky = disturbed(set, async () => {}, { includes: (call) => call === at && (check(), (isReached = true)) });
    const deliver = async (...files) => {
      for (const event of files.map((file) => upload(set, ...file))) await step(() => noteUpload(shaky, event));
      await runBatches(shaky);
    };
    await deliver(['a'], ['b'], ['c'], ['d'], ['e', 'bad']);
    await deliver(['a'], ['b', 'bad'], ['f']);
    await runAlone(shaky, { action: 'remove', file: 'c' });
    expect(rowsIn(set)).toEqual(['a v6', 'b v2', 'd v4', 'f v8']);
    expect(await states(set)).toEqual(['a landed', 'b refused', 'c removed', 'd landed', 'e refused', 'f landed']);
    expect(set.lake.keys(`${prefixes.state}due/`)).toEqual([]);
  }
});

const file = fc.constantFrom('a', 'b', 'c');
const action = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      file,
      content: fc.constantFrom('good', 'good', 'bad'),
      events: fc.integer({ min: 1, max: 2 }),
    }),
  },
  { weight: 2, arbitrary: fc.constant('batch') },
  fc.constant('rebuild'),
  fc.record({ land: file }),
);

test('racing runs, repeated events, requests and crashes leave each file in the table once, at its newest', () =>
  fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      fc.array(action, { minLength: 3, maxLength: 10 }),
      fc.array(fc.nat(400), { maxLength: 6 }),
      fc.array(fc.nat(40), { minLength: 10, maxLength: 10 }),
      async (order, actions, crashes, pauses) => {
        const set = newSet();
        const gate = () => order.schedule(Promise.resolve());
        const shaky = disturbed(set, gate, crashes);
        const [runs, newest] = [[], new Map()];
        const play = async () => {
          for (const [index, each] of actions.entries()) {
            for (let pause = 0; pause < pauses[index]; pause++) await gate();
            if (each === 'batch') runs.push(runBatches(shaky));
            else if (each === 'rebuild') runs.push(rebuild(shaky));
            else if (newest.has(each.land)) runs.push(runAlone(shaky, { action: 'land', file: each.land }));
            else if (each.file) {
              const event = upload(set, each.file, each.content);
              newest.set(each.file, each.content === 'good' && `${each.file} ${event.detail.object['version-id']}`);
              for (let sent = 0; sent < each.events; sent++) runs.push(step(() => noteUpload(shaky, event)));
            }
          }
          await Promise.all(runs);
          await runBatches(shaky);
        };
        await order.waitFor(play());

        const rows = rowsIn(set);
        expect(new Set(rows.map((row) => row[0])).size).toBe(rows.length);
        expect(rows).toEqual(expect.arrayContaining([...newest.values()].filter(Boolean)));
        expect(await states(set)).toEqual(
          [...newest].map(([name, row]) => `${name} ${row ? 'landed' : 'refused'}`).sort(),
        );
      },
    ),
    { seed: 17, numRuns: 40 },
  ));

test.each(['good', 'bad'])(
  'a slow run for a %s upload does not undo the newer one that a batch has landed',
  async (content) => {
    const set = newSet();
    const { attempt } = await readRequest(set, upload(set, 'a', content));
    const { landed } = await mockStage(set, 'a', [attempt]);
    await noteUpload(set, upload(set, 'a'));
    await runBatches(set);
    await commit(set, attempt, content === 'good' ? { landed } : { faults: [{ cause: 'Bad.' }] });
    expect((await finish(set, attempt)).status).toBe('superseded');
    expect([rowsIn(set), await states(set)]).toEqual([['a v2'], ['a landed']]);
  },
);

test('more uploads than a batch holds land as one batch in each round', async () => {
  const set = newSet();
  for (let index = 0; index < 1001; index++) await noteUpload(set, upload(set, `${index}.log`));
  const round = async () => landDue(set, Infinity, jest.fn()).then(({ fresh, more }) => [fresh.length, more]);
  expect([await round(), await round(), await round()]).toEqual([
    [1000, true],
    [1, false],
    [0, false],
  ]);
  expect(set.lake.keys('tables/')).toHaveLength(2);
});

test('a call that runs out of time leaves the other uploads for the next', async () => {
  const set = newSet();
  const deliver = (name) => noteUpload(set, upload(set, name));
  await deliver('a').then(() => runBatches(set));
  await Promise.all(['a', 'b'].map(deliver));
  expect(await landDue(set, 0, jest.fn())).toMatchObject({ rest: ['b'], more: true });
  expect(await landDue(set, 0, jest.fn())).toMatchObject({ rest: [], more: false });
  expect(rowsIn(set)).toEqual(['a v2', 'b v3']);
});
