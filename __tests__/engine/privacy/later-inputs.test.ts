import { gzipSync } from 'node:zlib';
import { files, stream } from 'lakewright';
import { erasedPeople } from '../../../engine/erased/list';
import { answerFirehose } from '../../../engine/streams/firehose';
import { KeptRecords } from '../../../engine/streams/kept';
import { loadValidator } from '../../../engine/streams/load-validator';
import { validatorSettings } from '../../../model/streams/validator-settings';
import { jsonLines, transformOf } from '../repair/lake';
import { lakeOf } from './support';

const columns = { who: { type: 'string', identifies: 'customer' }, n: 'int', note: 'string' };

/** A lake from which ann-1 has been erased. */
async function lakeWith(dataset, ids = ['ann-1']) {
  const lake = lakeOf({ datasets: [dataset] }, { isVersioned: true });
  await lake.erase(ids);
  return lake;
}

/** Gives the lake, and the inputs that were rejected or skipped. */
async function afterArrival(dataset, records, ids = undefined) {
  const lake = await lakeWith(dataset, ids);
  const store = lake.target.store('lake');
  const event = {
    records: records.map((record, n) => ({
      recordId: `r${n}`,
      approximateArrivalTimestamp: Date.now(),
      data: Buffer.from(record).toString('base64'),
    })),
  };
  const report = jest.fn();
  await answerFirehose(event, {
    validator: Object.assign(loadValidator(dataset), { erasedPeople: erasedPeople(store, dataset) }),
    kept: new KeptRecords(store, validatorSettings(lake.target.deployment, dataset)),
    putBack: async () => undefined,
    report,
  });
  return { lake, counts: report.mock.calls[0][0], listed: (await lake.rejects(dataset)).map(({ input }) => input) };
}

test("a stream keeps no later input that gives no row and mentions her, and keeps everyone else's", async () => {
  const hers = [
    '{"who":"ann-1","note":"secret',
    '{"n":"x","note":"secret of ann-1"}',
    gzipSync('ann-1 secret').subarray(0, -4),
    gzipSync(`ann-1 secret${' '.repeat(2 ** 21)}`).subarray(0, -4),
  ];
  const others = ['{"who":"ann-12",', '{"who":"jo.ann-1",', '{"who":"bob","n":"x","note":"met ann-1"}'];
  const shared = ['{"who":"cy"}\n{"who":"ann-1","secret\n{"who":"di"}', 'Secret of ann-1\n\nwho,n,note\ned,1,\n'];
  const landing = '{"note":"about ann-1"}';
  const { lake, counts, listed } = await afterArrival(stream('visits', { columns }), [
    ...hers,
    ...others,
    ...shared,
    landing,
  ]);
  expect(counts).toMatchObject({ LandedRows: 4, RejectedRows: 3, DroppedRows: 6 });
  expect([listed.sort(), await lake.holding('secret', 'Secret')]).toEqual([others.sort(), []]);
  expect(await lake.holding('about ann-1')).toHaveLength(1);
});

test.each([
  ['drops', 'return null'],
  ['drops in a list', 'return [null]'],
  ['throws on', 'throw new Error("no")'],
  ['empties and then drops', 'delete input.user; return []'],
  ['makes a bad row without an id of', 'return { n: "x" }'],
])('nor an input with her nested id that the transform %s', async (_name, code) => {
  const visits = stream('visits', { columns, transform: transformOf(`(input) => { ${code} }`) });
  const inputs = [{ user: { id: 'ann-1', mail: 'secret' } }, { user: { id: 'ann-12', mail: 'kept' } }];
  const { lake } = await afterArrival(visits, [jsonLines(inputs)]);
  await lake.run(visits, { 'a.jsonl': jsonLines(inputs) });
  expect(await lake.holding('ann-1', 'secret')).toEqual([]);
  expect((await lake.holding('kept')).filter((name) => name.endsWith('.records.gz'))).toHaveLength(2);
});

test("an input that mentions her stays if its rejected row is another's, but not for another subject's id", async () => {
  const rides = stream('visits', {
    columns: { ...columns, driver: { type: 'string', identifies: 'driver' } },
    transform: transformOf(`({ row }) => ({ ...row, n: 'x' })`),
  });
  const inputs = [
    { row: { who: 'bob' }, note: 'kept by ann-1' },
    { row: { driver: 'dan' }, note: 'secret of ann-1' },
  ];
  const { lake, listed } = await afterArrival(rides, [jsonLines(inputs)]);
  expect([listed, await lake.holding('secret')]).toEqual([['{"who":"bob","n":"x"}'], []]);
  expect(await lake.holding('kept by')).toHaveLength(1);
});

test("a number in a later input is an id only under the column's name", async () => {
  const visits = stream('visits', { columns });
  const hers = ['{"who":57,"secret', '{"n":1, "Who" : "57","secret', '<row><who>57</who><note>secret'];
  const others = ['{"who":58,"n":57,', '{"n":"57","note":"57 kept', 'who,n,note\n58,57\n'];
  const { lake, listed } = await afterArrival(visits, [...hers, ...others], ['57']);
  expect([listed.sort(), await lake.holding('secret')]).toEqual([['58,57', ...others.slice(0, 2).sort()], []]);
});

test("the words of a broken line's reason are no mention", async () => {
  const visits = stream('visits', { columns });
  const lake = lakeOf({ datasets: [visits] });
  await lake.erase(['2', '3', 'fields', 'JSON']);
  const runs = await lake.run(visits, {
    'a.csv': 'who,n,note\nbob,1,a\ncy,1\ndi,1,b\n',
    'b.jsonl': '{"who":"bob"}\n{"who\n',
  });
  expect(runs[0]).toMatchObject({ landed: 3, rejected: 2 });
});

test.each([
  ['CSV', 'Secret of ann-1\n\nwho,n,note\nbob,1,met ann-1\nann-1,1,secret,more\nann-12,1,kept,more\ncy,x,met ann-1\n'],
  [
    'JSON',
    '{"who":"bob","note":"met ann-1"}\n{"who":"ann-1","secret\n{"who":"ann-12","kept\n{"who":"cy","n":"x","note":"ann-1"}\n',
  ],
])("a later file of %s loses her broken lines, and keeps everyone else's", async (_name, text) => {
  const bills = files('bills', { columns, maxRejectedRows: 5 });
  const lake = await lakeWith(bills);
  await lake.run(bills, { a: text });
  expect(await lake.holding('secret', 'Secret')).toEqual([]);
  expect(await lake.rows('SELECT who, note FROM bills')).toEqual([{ who: 'bob', note: 'met ann-1' }]);
  for (const text of ['kept', 'cy'])
    expect(await lake.holding(text)).toEqual(
      expect.arrayContaining([expect.stringMatching(/^landing/), expect.stringMatching(/^lake.rejected/)]),
    );
});

describe.each([stream('visits', { columns }), files('visits', { columns, maxRejectedRows: 9 })])('$kind', (visits) => {
  test.each(['before', 'after'])('a broken line that came %s the erasure goes if it escapes her id', async (when) => {
    const hers = String.raw`{"who":"ann\u002Bx@a.com","secret
{"note":"secret of\nann+x@a.com`;
    const others = String.raw`{"who":"jo\u002Bann+x@a.com","kept
{"who":"ann+x@a.com\u002Eau","kept`;
    const lake = lakeOf({ datasets: [visits] });
    if (when === 'after') await lake.erase(['ann+x@a.com']);
    await lake.run(visits, { a: `{"who":"bob"}\n${hers}\n${others}\n` });
    if (when === 'before') await lake.erase(['ann+x@a.com']);
    expect([await lake.holding('secret'), (await lake.rejects(visits)).length]).toEqual([[], 2]);
  });
});
