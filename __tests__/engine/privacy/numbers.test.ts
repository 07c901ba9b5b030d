import { files, stream } from 'lakewright';
import { workbook } from '../../ingest/workbook/build';
import { asRecords, deliver, jsonLines, transformOf } from '../repair/lake';
import { lakeOf } from './support';

const columns = { agent_id: { type: 'bigint', identifies: 'customer' }, qty: 'int', day: 'date', note: 'string' };
const DATASETS = {
  stream: stream('sales', { columns }),
  'file set': files('sales', { columns, maxRejectedRows: 20 }),
};

/** Lines with `secret` are hers. Each of the others has a word of its own that starts with `kept`. */
const TEXTS = {
  JSON: [
    '{"agent_id":7,"qty":1}',
    '{"agent_id":null,"qty":12,"day":"x","note":"keptA"}',
    '{"qty":12.0,"day":"x","note":"keptB of 12"}',
    `{"day":"x","note":"keptC of 12 ${'x'.repeat(1000)}"}`,
    '{"agent_id":"seven","qty":12,"note":"keptD"}',
    '{"agent_id":7,"qty":12,"note":"keptE',
    '{"agent_id":12.5,"note":"keptF',
    '{"agent_id":7,"qty":-12,"note":"keptG',
    '{"agent_id":7,"note":"keptH paid 12 EUR',
    '{"agent_id":" 12","note":"secret',
    '{"note":"<qty>","agent_id":12,"day":"secret',
    '{"agent_id":12,"day":"x","note":"secret"}',
    '{"agent_id":[7,12],"note":"secret"}',
    '{"agent_id":"no. 12","note":"secret"}',
    '{"sale":{"agent_id":12},"day":"x","note":"secret"}',
    ...['12', '12.0', '1.2e1', '"012"', '"12.00"'].map((id) => `{"agent_id":${id},"note":"secret`),
  ],
  CSV: [
    'agent_id,qty,day,note',
    '7,1,,',
    ',12,x,keptA',
    'seven,12,,keptB',
    '12,1,x,secret',
    'no. 12,1,,secret',
    '7,2,,',
  ],
};

describe.each(Object.entries(DATASETS))('in a %s', (_kind, sales) => {
  describe.each(Object.entries(TEXTS))('of %s', (_format, lines) => {
    test.each(['before', 'after'])('a number that came %s the erasure is an id only in its column', async (when) => {
      const lake = lakeOf({ datasets: [sales] });
      if (when === 'after') await lake.erase(['12']);
      await lake.run(sales, { a: `${lines.join('\n')}\n` });
      if (when === 'before') expect((await lake.erase(['12'])).status).toBe('erased');
      const kept = lines.join().match(/kept\w/g);
      const listed = JSON.stringify(await lake.rejects(sales));
      expect([kept.filter((word) => listed.includes(word)), await lake.holding('secret')]).toEqual([kept, []]);
      for (const word of kept)
        expect(await lake.holding(word)).toContainEqual(expect.stringMatching(/^landing|\.records\.gz$/));
    });
  });

  test('a broken line of CSV goes if it writes her number as the column would read it', async () => {
    const lake = lakeOf({ datasets: [sales] });
    const hers = ['4711.0', '"4,711"', '04711'].map((id) => `${id},1,,secret,more`);
    const others = ['4711.5', '4711.0.1', '14711.0', 'v4711.0', '4,711', '10:05:00'].map((id) => `${id},1,,kept,more`);
    await lake.run(sales, { a: ['agent_id,qty,day,note', '7,1,,', ...hers, ...others, '7,2,,', ''].join('\n') });
    await lake.erase(['4711', '5']);
    expect([await lake.holding('secret'), (await lake.rejects(sales)).length]).toEqual([[], others.length]);
  });
});

test.each(['before', 'after'])(
  'her number counts %s the erasure where its comma could be either mark',
  async (when) => {
    const sales = DATASETS['file set'];
    const lake = lakeOf({ datasets: [sales] });
    if (when === 'after') await lake.erase(['4711']);
    await lake.run(sales, { a: 'agent_id,qty,day,note\n7,1,,\n"4,711",1,x,secret\n"4,712",1,x,kept\n7,2,,\n' });
    if (when === 'before') expect((await lake.erase(['4711'])).status).toBe('erased');
    expect([await lake.holding('secret'), (await lake.rejects(sales)).length]).toEqual([[], 1]);
  },
);

test.each(['a file', 'one record'])(
  "a stream's row of CSV from %s whose date is in doubt goes by its id",
  async (from) => {
    const sales = DATASETS.stream;
    const lake = lakeOf({ datasets: [sales] });
    function send(name) {
      const rows = ['12,1,03/04/2026,secret', '13,1,03/04/2026,second', `7,12,03/04/2026,kept${name}`, '8,13,,'];
      const text = ['agent_id,qty,day,note', ...rows, ''].join('\n');
      return from === 'a file' ? lake.run(sales, { [name]: text }) : deliver(lake.target, sales, [Buffer.from(text)]);
    }
    await send('A');
    for (const id of ['13', '12']) expect((await lake.erase([id])).status).toBe('erased');
    if (from === 'a file') await send('B');
    const kept = JSON.stringify(await lake.rejects(sales)).match(/kept\w/g);
    expect([await lake.holding('secret', 'second'), kept.length]).toEqual([[], from === 'a file' ? 2 : 1]);
    for (const word of kept) expect((await lake.holding(word)).join()).toContain('.records.gz');
  },
);

test("a workbook's rejected rows are judged by their columns", async () => {
  const sales = DATASETS['file set'];
  const lake = lakeOf({ datasets: [sales] });
  const rows = [
    [7, 1, null, 'a'],
    [null, 12, 'x', 'kept'],
    [7, 12, 'x', 'kept'],
    [12, 1, 'x', 'secret'],
    [7, 2, null, 'b'],
  ];
  await lake.run(sales, { 'a.xlsx': workbook([Object.keys(columns), ...rows]) });
  expect((await lake.erase(['12'])).status).toBe('erased');
  expect([await lake.holding('secret'), (await lake.rejects(sales)).length]).toEqual([[], 2]);
});

test('in a column of text, 12.0 is another id than 12', async () => {
  const sales = stream('sales', { columns: { ...columns, agent_id: { type: 'string', identifies: 'customer' } } });
  const lake = lakeOf({ datasets: [sales] });
  await lake.run(sales, { a: '{"agent_id":"12.0","kept\n{"agent_id":"12","secret\n{"qty":1}\n' });
  await lake.erase(['12']);
  expect([await lake.holding('secret'), (await lake.rejects(sales)).length]).toEqual([[], 1]);
});

test("a transform's input can hold her number anywhere, unless it names the column", async () => {
  const sales = stream('sales', { columns, transform: transformOf('() => { throw new Error("no") }') });
  const lake = lakeOf({ datasets: [sales] });
  const other = { agent_id: null, qty: 12 };
  await lake.run(sales, { a: jsonLines([{ user: { id: 12 }, note: 'secret' }, other]) });
  await lake.erase(['12']);
  expect(await lake.holding('secret')).toEqual([]);
  expect(await lake.rejects(sales)).toMatchObject([{ input: JSON.stringify(other) }]);
});

test("a change's position or quantity is no id", async () => {
  const sales = stream('sales', { columns, changes: 'debezium' });
  const lake = lakeOf({ datasets: [sales] });
  const source = { connector: 'postgresql', lsn: 12, ts_ms: 1_780_000_000_000 };
  const inputs = [
    { op: 'c', source, after: { agent_id: null, qty: 12, day: 'x' } },
    { op: '?', source, after: { agent_id: 7, qty: 12 } },
    { op: '?', source, after: { agent_id: 12, note: 'secret' } },
  ];
  await deliver(lake.target, sales, asRecords(inputs));
  const before = await lake.rejects(sales);
  await lake.erase(['12']);
  expect([await lake.rejects(sales), await lake.holding('secret')]).toEqual([
    before.filter(({ input }) => !input.includes('secret')),
    [],
  ]);
});
