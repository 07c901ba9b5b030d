import fc from 'fast-check';
import { commit, needsReading } from '../../../engine/landing/commit';
import { finish, removeFile } from '../../../engine/landing/finish';
import { listManifests, readManifest } from '../../../engine/landing/manifests';
import { readRequest } from '../../../engine/landing/requests';
import { resultOf } from '../../../engine/landing/staging';
import { Layout } from '../../../model/core/layout';
import { fileId, partKey, prefixesOf, reportKey } from '../../../model/files/file-keys';
import { stateOf } from '../../../model/files/manifest';
import { disturbed, memoryLake, memoryUploads } from './world';

const dataset = { name: 'trips' };
const prefixes = prefixesOf(new Layout(), dataset);
const newDock = () => ({ dataset: 'trips', prefixes, lake: memoryLake(), uploads: memoryUploads() });
let tries = 0;

/** An upload lists its partitions, as in "a,b", or is "bad". Each part holds the version that it came from. */
async function convert(dock, attempt) {
  const { version } = attempt.upload;
  const content = dock.uploads.read(version).toString();
  if (content === 'bad') return { faults: [{ cause: `${version} is bad.` }] };
  const id = String(++tries);
  const prefix = `${prefixes.staging}${id}/`;
  const parts = content
    .split(',')
    .map((partition) => ({ staged: prefix + partition, bytes: version.length, partition }));
  for (const { staged } of parts) await dock.lake.put(staged, version);
  const conversion = { status: 'converted', rows: 1, parts, rejectedRows: 0, faults: [], rejectedParts: [] };
  return resultOf(dock, { attempt }, [conversion], { id, engine: 'duckdb', spec: { columns: [] } });
}

/** One run, whose steps are each repeated until they get through, as the state machine repeats them. */
async function land(dock, input) {
  const step = (work) => work().catch((error) => (error.message === 'crash' ? step(work) : Promise.reject(error)));
  const { action, attempt } = await step(() => readRequest(dock, input));
  if (action === 'remove') await step(() => commit(dock, attempt, 'removed'));
  else if (
    await step(async () => needsReading(dock, attempt, await readManifest(dock.lake, dock.prefixes, attempt.file)))
  ) {
    await step(async () => commit(dock, attempt, await convert(dock, attempt)));
  }
  return (await step(() => finish(dock, attempt))).status;
}

const table = ({ lake }, prefix = 'tables/') =>
  Object.fromEntries(lake.keys(prefix).map((key) => [/dt=(\w+)/.exec(key)[1], lake.read(key).toString()]));

const contents = fc.array(fc.constantFrom('a', 'a,b', 'b,c', 'c', 'bad'), { minLength: 1, maxLength: 4 });
const crashes = fc.array(fc.nat(160), { maxLength: 6 });

test('repeated, racing and late events, with crashes anywhere, end on the newest readable upload', () =>
  fc.assert(
    fc.asyncProperty(
      fc.scheduler(),
      contents,
      fc.array(fc.nat(3), { maxLength: 3 }),
      crashes,
      async (order, uploads, repeats, at) => {
        const dock = newDock();
        const gate = () => order.schedule(Promise.resolve());
        const shaky = disturbed(dock, gate, at);
        const runs = [];
        const uploading = async () => {
          for (const [index, content] of uploads.entries()) {
            await gate();
            const event = dock.uploads.add('trips/f.csv', content);
            const deliveries = [index, ...repeats].filter((each) => each === index);
            runs.push(...deliveries.map(() => land(shaky, event)));
          }
          await Promise.all(runs);
        };
        await order.waitFor(uploading());

        const good = uploads.findLastIndex((content) => content !== 'bad');
        const refused = uploads.at(-1) === 'bad';
        expect(table(dock)).toEqual(
          Object.fromEntries(uploads[good]?.split(',').map((dt) => [dt, `v${good + 1}`]) ?? []),
        );
        const reports = dock.lake.keys('rejected/').map((key) => JSON.parse(dock.lake.read(key)).message);
        expect(reports).toEqual(refused ? [`f.csv was refused: v${uploads.length} is bad.`] : []);
        expect((await listManifests(dock.lake, prefixes)).map(stateOf)).toEqual([refused ? 'refused' : 'landed']);
      },
    ),
    { seed: 9, numRuns: 300 },
  ));

test('a removal wins over every event of the uploads before it, in any order', () =>
  fc.assert(
    fc.asyncProperty(fc.scheduler(), contents, crashes, async (order, uploads, at) => {
      const dock = newDock();
      const shaky = disturbed(dock, () => order.schedule(Promise.resolve()), at);
      const events = uploads.map((content) => dock.uploads.add('trips/f.csv', content));
      const inputs = [...events, { action: 'remove', file: 'f.csv' }, ...events];
      await order.waitFor(Promise.all(inputs.map((input) => land(shaky, input))));
      expect([...dock.lake.keys('tables/'), ...dock.lake.keys('rejected/')]).toEqual([]);
    }),
    { seed: 9, numRuns: 100 },
  ));

test('a publisher that stalls while a newer upload lands mends what it then overwrites', async () => {
  const dock = newDock();
  const [first, second] = ['a,b', 'b,c'].map((content) => dock.uploads.add('trips/f.csv', content));
  let overtaking;
  async function copy(from, to) {
    const body = dock.lake.read(from);
    await (overtaking ??= land(dock, second));
    await dock.lake.put(to, body);
  }
  expect(await land({ ...dock, lake: { ...dock.lake, copy } }, first)).toBe('superseded');
  expect(table(dock)).toEqual({ b: 'v2', c: 'v2' });
  expect(dock.lake.keys('staging/')).toHaveLength(2);
});

test('removed rows come back only on request or with a new upload', async () => {
  const dock = newDock();
  const event = dock.uploads.add('trips/f.csv', 'a');
  await land(dock, event);
  await removeFile(dock, 'f.csv');
  expect(await land(dock, event)).toBe('removed');
  expect([table(dock), dock.lake.keys('staging/')]).toEqual([{}, []]);
  await land(dock, { action: 'land', file: 'f.csv' });
  expect(table(dock)).toEqual({ a: 'v1' });
  await removeFile(dock, 'f.csv');
  await land(dock, dock.uploads.add('trips/f.csv', 'b'));
  expect(table(dock)).toEqual({ b: 'v2' });
  await expect(removeFile(dock, 'g.csv')).rejects.toThrow('files "trips" has no file "g.csv"');
});

test('rows stay after their staged copies have expired, and can be removed after their upload has', async () => {
  const dock = newDock();
  await land(dock, dock.uploads.add('trips/f.csv', 'a'));
  await dock.lake.delete(dock.lake.keys('staging/'));
  expect(await land(dock, dock.uploads.add('trips/f.csv', 'bad'))).toBe('refused');
  expect(table(dock)).toEqual({ a: 'v1' });
  await removeFile({ ...dock, uploads: memoryUploads() }, 'f.csv');
  expect([table(dock), dock.lake.keys('rejected/')]).toEqual([{}, []]);
});

test("a table's earlier version keeps its rows through a rebuild, but not through a removal", async () => {
  const dock = newDock();
  const next = { ...dock, prefixes: prefixesOf(new Layout(new Map([['trips', 2]])), dataset) };
  await land(dock, dock.uploads.add('trips/f.csv', 'a'));
  await land(next, { action: 'land', file: 'f.csv' });
  expect(dock.lake.keys('tables/').map((key) => key.split('/')[2])).toEqual(['v1', 'v2']);
  await removeFile(next, 'f.csv');
  expect(dock.lake.keys('tables/')).toEqual([]);
});

test('an event finds its upload whether or not S3 encoded the key', async () => {
  const dock = newDock();
  const fileOf = async (key, spelled) => {
    const { object } = dock.uploads.add(key, 'a').detail;
    return (await readRequest(dock, { detail: { object: { ...object, key: spelled } } }))?.attempt.file;
  };
  expect(await fileOf('trips/a+b.csv', 'trips/a+b.csv')).toBe('a+b.csv');
  expect(await fileOf('trips/a b.csv', 'trips/a+b.csv')).toBe('a b.csv');
  expect(await fileOf('trips/é & 100%.csv', 'trips/%C3%A9+%26+100%25.csv')).toBe('é & 100%.csv');
  expect(await fileOf('trips/100%.csv', 'trips/100%.csv')).toBe('100%.csv');
  for (const clutter of ['trips/2020/', 'trips/x/.DS_Store', 'trips/_SUCCESS']) {
    expect(await fileOf(clutter, clutter)).toBeUndefined();
  }
});

test('stored names are frozen, tell folders apart and are never hidden from Athena', () => {
  expect(partKey(prefixes, '2020/trips.csv.gz', '2020-04', 0)).toMatchInlineSnapshot(
    `"tables/trips/v1/dt=2020-04/trips-csv-gz-bd0b4b061ffb3f89a9996435-0.parquet"`,
  );
  expect(reportKey(prefixes, '2020/trips.csv.gz')).toMatchInlineSnapshot(
    `"rejected/trips/trips-csv-gz-bd0b4b061ffb3f89a9996435.json"`,
  );
  expect(fileId('a/x.csv')).not.toBe(fileId('b/x.csv'));
  for (const file of ['_x.csv', '.x', '日本', 'dt=1/../x']) expect(fileId(file)).toMatch(/^[a-z][\w-]+$/);
});
