import { gzipSync } from 'node:zlib';
import { stream } from 'lakewright';
import { changeList, erasedPeople } from '../../../engine/erased/list';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { replayStream } from '../../../engine/repair/replay-stream';
import { answerFirehose } from '../../../engine/streams/firehose';
import { KeptRecords } from '../../../engine/streams/kept';
import { loadValidator } from '../../../engine/streams/load-validator';
import { validatorSettings } from '../../../model/streams/validator-settings';
import { asRecords, deliver, jsonLines, transformOf } from '../repair/lake';
import { lakeOf } from './support';

const columns = { who: { type: 'string', identifies: 'customer' }, n: 'int', note: 'string', at: 'date' };
const visits = stream('visits', { columns, partition: { by: 'at' } });
const row = (who, n, more = {}) => ({ who, n, at: `2024-03-0${1 + (n % 2)}`, note: `of ${who}!`, ...more });
const ALL = 'SELECT * FROM visits ORDER BY record_id';

/** Erases ann-1. Gives the receipt, once a rebuild has shown that the sources still give everyone else's rows. */
async function erased(lake, dataset = visits, id = 'ann-1', isHers = ({ who }) => who === id) {
  const before = await lake.rows(ALL);
  const receipt = await lake.erase([id]);
  expect([receipt.status, await lake.rows(ALL)]).toEqual(['erased', before.filter((each) => !isHers(each))]);
  expect(await rebuildStream(lake.target, dataset)).toMatchObject({ rewritten: 0, carried: 0 });
  return receipt;
}

test('others keep their rows and record ids, whatever kind of record they share with her', async () => {
  const lake = lakeOf({ datasets: [visits] }, { isVersioned: true });
  const people = ['bob', 'ann-1', 'ann-12', 'ann-1', 'joann-1x'];
  const rows = people.map((who, n) => row(who, n));
  const csv = `Export for ann-1\n\nwho,n,at\n${people.map((who, n) => `${who},${n},2024-03-0${n + 1}\n`).join('')}`;
  const xml = `<all>${people.map((who) => `<visit><who>${who}</who><at>2024-03-01</at></visit>`).join('')}</all>`;
  const logEvents = rows.map((each) => ({ id: '1', timestamp: 1, message: JSON.stringify(each) }));
  const records = [
    jsonLines(rows),
    JSON.stringify(rows, null, 2),
    csv,
    xml,
    gzipSync(jsonLines(rows)),
    gzipSync(JSON.stringify({ messageType: 'DATA_MESSAGE', logEvents })),
    Buffer.from(`\ufeff${jsonLines(rows)}`, 'utf16le'),
    jsonLines(rows).replaceAll('ann-1', '\\u0061nn-1'),
  ];
  await deliver(
    lake.target,
    visits,
    records.map((record) => Buffer.from(record)),
  );
  expect(await lake.rows('SELECT count(*) AS n FROM visits')).toEqual([{ n: 40 }]);
  expect((await erased(lake)).removed.visits).toMatchObject({ table: 16, 'skipped lines': 1 });
  expect(await lake.holding('ann-1"', 'ann-1!', 'ann-1,', 'ann-1<', 'ann-1\n', 'nn-1!')).toEqual([]);
});

test('what gives no row goes by its id where it has one, and otherwise by its bytes', async () => {
  const lake = lakeOf({ datasets: [visits] }, { isVersioned: true });
  const hers = [
    JSON.stringify(row('ann-1', 1, { n: 'x' })),
    '{"who":"ann-1","note":"secret',
    gzipSync('ann-1 secret').subarray(0, -4),
  ];
  const others = [
    JSON.stringify(row('bob', 2, { n: 'x', note: 'met ann-1' })),
    '{"who":"ann-12",',
    '{"who":"ann-1.5",',
    '{"who":"jo.ann-1",',
  ];
  const shared = `${jsonLines([row('bob', 3, { n: 'y' })])}{"who":"ann-1","note":"secret",\n${jsonLines([row('bob', 4)])}`;
  await deliver(
    lake.target,
    visits,
    [...hers, ...others, shared].map((record) => Buffer.from(record)),
  );
  const before = await lake.rejects(visits);
  await erased(lake);
  expect(await lake.holding('secret', 'of ann-1')).toEqual([]);
  const after = await lake.rejects(visits);
  expect([before.length, after.length]).toEqual([9, 5]);
  expect(before).toEqual(expect.arrayContaining(after));

  const lenient = stream('visits', { columns: { ...columns, n: 'string' }, partition: { by: 'at' } });
  expect(await replayStream(lakeOf({ datasets: [lenient] }, { folder: lake.folder }).target, lenient)).toMatchObject({
    rows: 2,
  });
});

test('the transform shows whose a source is, and others keep the rows that they got from her input', async () => {
  const code = `({ from, to, skip }) => { console.log(from); return skip ? null : [from, to].map((name) => ({ who: name.toLowerCase(), at: '2024-03-01' })) }`;
  const chats = stream('visits', { columns, partition: { by: 'at' }, transform: transformOf(code) });
  const lake = lakeOf({ datasets: [chats] });
  const inputs = [
    { from: 'ANN-1', to: 'BOB' },
    { from: 'CY', to: 'ANN-1' },
    { from: 'CY', to: 'BOB' },
    { from: 'ann-1', skip: true },
  ];
  const said = jest.spyOn(console, 'error').mockImplementation();
  await deliver(lake.target, chats, [...asRecords(inputs), Buffer.from(jsonLines(inputs))]);
  // Then only the transform can tell.
  await rebuildStream(lake.target, chats, { exclude: "who = 'ann-1'" });
  said.mockClear();
  expect((await lake.erase(['ann-1'])).removed).toEqual({ visits: { sources: 6 } });
  expect(said).not.toHaveBeenCalled();
  await erased(lake, chats);
  said.mockRestore();
  expect(await lake.holding('ANN-1', 'ann-1')).toEqual([]);
  expect(await lake.rows('SELECT count(*) AS n FROM visits')).toEqual([{ n: 8 }]);
});

test("a row leads to its source when today's transform no longer gives its id", async () => {
  const withCode = (code) => stream('visits', { columns, partition: { by: 'at' }, transform: transformOf(code) });
  const first = withCode(`({ name }) => ({ who: name.toLowerCase(), at: '2024-03-01' })`);
  const { folder, target } = lakeOf({ datasets: [first] });
  await deliver(target, first, asRecords([{ name: 'ANN-1' }, { name: 'BOB' }]));
  const lake = lakeOf({ datasets: [withCode('() => null')] }, { folder });
  expect((await lake.erase(['ann-1'])).removed).toEqual({ visits: { table: 1, sources: 1 } });
  expect([await lake.holding('ANN-1'), (await lake.holding('BOB')).length]).toEqual([[], 1]);
});

test('a batch shows her without her id in its bytes: by a row, an escape or gzip, also after another erasure', async () => {
  const code = `(input) => ({ ...input, who: input.who.toLowerCase() })`;
  const first = stream('visits', { columns, partition: { by: 'at' }, transform: transformOf(code) });
  const { folder, target } = lakeOf({ datasets: [first] });
  const others = asRecords(['a', 'b', 'c', 'd', 'e'].map((who, n) => row(who, n)));
  const rejected = JSON.stringify(row('ann-1', 1, { n: 'x', note: 'secret' }));
  const hers = [
    Buffer.from(JSON.stringify(row('ANN-1', 1, { note: 'secret' }))),
    Buffer.from(rejected.replace('ann', '\\u0061nn')),
    gzipSync(rejected),
  ];
  for (const [place, record] of hers.entries()) await deliver(target, first, others.toSpliced(2 * place, 0, record));
  const lake = lakeOf({ datasets: [visits] }, { folder });
  await lake.erase(['b']);
  expect((await erased(lake)).removed.visits).toMatchObject({ table: 1, sources: 3 });
  expect([await lake.holding('secret'), (await lake.rows(ALL)).length]).toEqual([[], 12]);
});

test('a source leads to rows that landed before their column of ids was declared', async () => {
  const { who: _who, ...anonymous } = columns;
  const first = stream('visits', { columns: anonymous, partition: { by: 'at' } });
  const { folder, target } = lakeOf({ datasets: [first] });
  await deliver(target, first, asRecords([row('ann-1', 1), row('bob', 3)]));
  const lake = lakeOf({ datasets: [visits] }, { folder });
  await lake.erase(['ann-1']);
  expect([await lake.rows('SELECT note FROM visits'), await lake.holding('ann-1')]).toEqual([
    [{ note: 'of bob!' }],
    [],
  ]);
});

test('an id that is a number takes no row in which it is only a quantity', async () => {
  const numbered = stream('visits', {
    columns: { ...columns, who: { type: 'bigint', identifies: 'customer' } },
    partition: { by: 'at' },
  });
  const lake = lakeOf({ datasets: [numbered] });
  await deliver(
    lake.target,
    numbered,
    asRecords([row(1234, 1), row('1,234.0', 3, { at: 'x' }), row(7, 1234), row(7, 1234, { at: 'x' })]),
  );
  const { removed } = await erased(lake, numbered, '1234', ({ who }) => String(who) === '1234');
  expect([removed.visits, (await lake.rejects(numbered)).length]).toEqual([
    { table: 1, sources: 2, 'rejected rows': 1 },
    1,
  ]);
});

test("Firehose's errors lose her, and a replay lands the others of the same record", async () => {
  const lake = lakeOf({ datasets: [visits] }, { isVersioned: true });
  const failure = (data) => ({ rawData: btoa(data), arrivalTimestamp: Date.now(), errorCode: 'X', errorMessage: data });
  const finished = (who, id) => ({ who, at: '2024-03-01', record_id: id });
  const store = lake.target.store('lake');
  const raw = [[row('ann-1', 1), row('bob', 1)], [row('ann-1', 2)], [row('cy', 1)]];
  await store.put('errors/visits/processing-failed/a', jsonLines(raw.map(jsonLines).map(failure)));
  await store.put(
    'errors/visits/format-conversion-failed/b',
    jsonLines([failure(jsonLines([finished('ann-1', 'a-0-0'), finished('di', 'b-0-0')]))]),
  );
  expect((await lake.erase(['ann-1'])).removed).toEqual({ visits: { "Firehose's errors": 3 } });
  expect(await lake.holding('ann-1')).toEqual([]);
  await replayStream(lake.target, visits);
  expect([await lake.rows('SELECT who FROM visits ORDER BY 1'), await lake.rejects(visits)]).toEqual([
    [{ who: 'bob' }, { who: 'cy' }, { who: 'di' }],
    [],
  ]);
});

test('a record that comes later lands and is kept without her, until her entry is lifted', async () => {
  const lake = lakeOf({ datasets: [visits] }, { isVersioned: true });
  const store = lake.target.store('lake');
  await lake.erase(['ann-1']);
  const validator = Object.assign(loadValidator(visits), { erasedPeople: erasedPeople(store, visits) });
  const data = btoa(jsonLines([row('ann-1', 1), row('bob', 1), row('ann-1', 1, { n: 'x' })]));
  const around = {
    validator,
    kept: new KeptRecords(store, validatorSettings(lake.target.deployment, visits)),
    report() {},
  };
  const { records } = await answerFirehose(
    { records: [{ recordId: 'a', approximateArrivalTimestamp: Date.now(), data }] },
    around,
  );
  expect(JSON.parse(atob(records[0].data))).toMatchObject({ who: 'bob', record_id: expect.stringMatching(/-1-0$/) });
  const file = { 'a.jsonl': jsonLines([row('ann-1', 1), row('cy', 1)]) };
  expect((await lake.run(visits, file))[0]).toMatchObject({ landed: 1, notes: ['1 row of erased people left out'] });
  expect(await lake.holding('ann-1')).toEqual([]);

  expect(await changeList(store, 'customer', 'delete', ['ann-1', 'bob'])).toBe(1);
  expect((await lake.run(visits, file))[0]).toMatchObject({ landed: 2 });
});

test('a dry run and a stopped run change nothing, and a real one only the objects with a match', async () => {
  const lake = lakeOf({ datasets: [visits] });
  await deliver(lake.target, visits, asRecords(Array.from({ length: 60 }, (_, n) => row('anonymous', 2 * n))));
  await deliver(lake.target, visits, asRecords([row('ann-1', 1), row('bob', 1)]));
  async function objects() {
    const found = [];
    for await (const { key, etag } of lake.target.store('lake').list(''))
      if (!key.startsWith('state/')) found.push(`${key} ${etag}`);
    return found;
  }
  const before = await objects();
  expect((await lake.erase(['ann-1'], { dryRun: true })).found.visits.counts).toEqual({ table: 1, sources: 1 });
  expect(await lake.erase(['anonymous'])).toMatchObject({
    status: 'stopped',
    large: ['60 rows of the 62 in "visits"'],
  });
  expect([await objects(), await erasedPeople(lake.target.store('lake'), visits)()]).toEqual([before, undefined]);
  await lake.erase(['ann-1']);
  expect((await objects()).filter((each) => !before.includes(each))).toHaveLength(2);
  expect((await lake.erase(['anonymous'], { allowLargeShare: true })).removed.visits.table).toBe(60);
});

test('a second column of ids finds rows that landed before it was declared', async () => {
  const { folder, target } = lakeOf({ datasets: [visits] });
  await deliver(
    target,
    visits,
    asRecords([row('bob', 1, { payee: 'ann-1', note: 'secret' }), row('bob', 3, { payee: 'cy' })]),
  );
  const both = stream('visits', { columns: { ...columns, payee: columns.who }, partition: { by: 'at' } });
  const lake = lakeOf({ datasets: [both] }, { folder });
  await lake.erase(['ann-1']);
  expect([await lake.rows('SELECT n FROM visits'), await lake.holding('secret')]).toEqual([[{ n: 3 }], []]);
});

test("someone else's long rejected row outlasts her input whole, and can be replayed or erased later", async () => {
  const withType = (n) =>
    stream('visits', {
      columns: { ...columns, n },
      partition: { by: 'at' },
      transform: transformOf('(input) => input.rows'),
    });
  const lake = lakeOf({ datasets: [withType('int')] });
  const long = (who) => ({ note: `of ${who}!${'x'.repeat(2000)}`, n: 'bad', at: '2024-03-01', who });
  await deliver(lake.target, withType('int'), asRecords([{ rows: [row('ann-1', 1), long('bob'), long('cy')] }]));
  for (const id of ['ann-1', 'cy']) await lake.erase([id]);
  expect(await lake.holding('ann-1', 'of cy')).toEqual([]);
  const lenient = withType('string');
  const fixed = lakeOf({ datasets: [lenient] }, { folder: lake.folder, versions: { visits: 2 } });
  await replayStream(fixed.target, lenient);
  expect(await fixed.rows('SELECT who, length(note) AS n FROM visits')).toEqual([{ who: 'bob', n: 2007 }]);
});
