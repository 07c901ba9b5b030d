import { keyedTable, stream } from 'lakewright';
import { erasedPeople } from '../../../engine/erased/list';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { replayStream } from '../../../engine/repair/replay-stream';
import { answerFirehose } from '../../../engine/streams/firehose';
import { KeptRecords } from '../../../engine/streams/kept';
import { loadValidator } from '../../../engine/streams/load-validator';
import { refresh } from '../../../engine/tables/refresh';
import { validatorSettings } from '../../../model/streams/validator-settings';
import { jsonLines } from '../repair/lake';
import { lakeOf } from './support';

const who = { type: 'string', identifies: 'customer' };
const columns = { id: { type: 'int', required: true }, who, email: 'string' };
const [ann, bob, cy] = [
  { who: 'ann-1', email: 'secret' },
  { who: 'bob', email: 'b', extra: 'more' },
  { who: 'cy', email: 'kept' },
];

const tagged = (row) =>
  row &&
  Object.fromEntries(
    Object.entries(row).map(([name, value]) => [name, typeof value === 'number' ? { N: `${value}` } : { S: value }]),
  );

/** Each writes the nth change. Without an earlier row it is an insert, and without a new one a delete. */
const WRITERS = {
  debezium: (n, before, after) => ({
    op: before ? (after ? 'u' : 'd') : 'c',
    before,
    after,
    source: { connector: 'postgresql', lsn: n, ts_ms: 1_780_000_000_000 },
  }),
  dms: (n, before, after) => ({
    data: after ?? before,
    'before-image': after && before,
    metadata: { operation: before ? (after ? 'update' : 'delete') : 'insert', timestamp: `2026-06-01T00:00:0${n}Z` },
  }),
  dynamodb: (n, before, after) => ({
    eventName: before ? (after ? 'MODIFY' : 'REMOVE') : 'INSERT',
    dynamodb: { ApproximateCreationDateTime: 1_780_000_000 + n, OldImage: tagged(before), NewImage: tagged(after) },
  }),
};

function changeLake(format, more = {}, options = {}) {
  const changes = stream('changes', { changes: format, columns: { ...columns, ...more } });
  const lake = lakeOf({ datasets: [changes], tables: [keyedTable('orders', { from: changes, key: ['id'] })] }, options);
  return {
    ...lake,
    changes,
    /** Lands the records before or after ann-1 is erased. */
    async land(when, records) {
      if (when === 'after') await lake.erase(['ann-1']);
      await lake.run(changes, { a: jsonLines(records) });
      if (when === 'before') expect((await lake.erase(['ann-1'])).status).toBe('erased');
    },
    async orders(selected = 'id, who') {
      await refresh(lake.target, { full: true });
      return (await lake.rows(`SELECT ${selected} FROM orders ORDER BY 1`)).map((row) => Object.values(row).join());
    },
  };
}

describe.each(['before', 'after'])('a change that came %s the erasure', (when) => {
  test.each(Object.entries(WRITERS))('from %s loses her earlier image, and keeps the rest', async (format, write) => {
    const lake = changeLake(format);
    await lake.land(when, [
      write(1, { id: 7, ...ann }, { id: 7, ...bob }),
      write(2, { id: 8, ...cy, email: 'kept of ann-1' }, { id: 8, ...bob }),
    ]);
    expect([await lake.holding('secret', '"ann-1'), (await lake.holding('kept')).length]).toEqual([[], 1]);
    expect(await rebuildStream(lake.target, lake.changes)).toMatchObject({ rewritten: 0, carried: 0 });
    const wider = changeLake(format, { extra: 'string' }, { folder: lake.folder });
    await rebuildStream(wider.target, wider.changes);
    expect(await wider.orders('id, who, extra')).toEqual(['7,bob,more', '8,bob,more']);
  });

  test('keeps a large value that only her image had', async () => {
    const lake = changeLake('debezium', { extra: 'string' });
    const after = { id: 7, ...bob, extra: '__debezium_unavailable_value' };
    await lake.land(when, [{ schema: {}, payload: WRITERS.debezium(1, { id: 7, ...ann, extra: 'large' }, after) }]);
    await rebuildStream(lake.target, lake.changes);
    expect([await lake.orders('who, extra'), await lake.holding('secret')]).toEqual([['bob,large'], []]);
  });

  test('still deletes the old key that was hers, and keeps none of her values under it', async () => {
    const lake = changeLake('dms', { email: { type: 'string', required: true } });
    await lake.land(when, [
      WRITERS.dms(1, null, { id: 7, ...cy }),
      WRITERS.dms(2, { id: 7, ...ann }, { id: 8, ...bob }),
    ]);
    await rebuildStream(lake.target, lake.changes);
    expect([await lake.orders(), await lake.holding('secret', 'ann-1')]).toEqual([['8,bob'], []]);
  });

  test("can be replayed if it was rejected and is someone else's", async () => {
    const lake = changeLake('debezium', { extra: 'date' });
    const before = { id: 7, email: 'secret', long: 'x'.repeat(1000), who: 'ann-1' };
    await lake.land(when, [
      WRITERS.debezium(1, before, { id: 7, ...bob }),
      { ...WRITERS.debezium(2, before, { id: 7, ...cy }), op: '?' },
    ]);
    expect([await lake.holding('secret', 'ann-1'), (await lake.rejects(lake.changes)).length]).toEqual([[], 2]);
    const fixed = changeLake('debezium', { extra: 'string' }, { folder: lake.folder, versions: { changes: 2 } });
    await replayStream(fixed.target, fixed.changes);
    expect(await fixed.rows('SELECT who FROM changes')).toEqual([{ who: 'bob' }]);
  });

  test.each([
    ['meets', '[a-z]+(-1)?'],
    ['breaks', '[a-z]+'],
  ])('goes if it is a delete whose id %s its contract', async (_name, pattern) => {
    const lake = changeLake('debezium', { who: { ...who, pattern } });
    await lake.land(when, [
      ...[7, 8, 9].map((id) => WRITERS.debezium(1, null, { id, ...bob })),
      WRITERS.debezium(2, { id: 7, ...ann }),
      WRITERS.debezium(3, { id: 8, who: '', email: '' }),
      WRITERS.debezium(4, { id: 6, ...cy }),
    ]);
    expect([await lake.orders(), await lake.holding('secret', 'ann-1')]).toEqual([['9,bob'], []]);
    expect(await lake.rows("SELECT id, who FROM changes WHERE change_op = 'delete' ORDER BY 1")).toEqual([
      { id: 6, who: 'cy' },
      { id: 8, who: null },
    ]);
  });
});

test('an id in an earlier image is decoded as one in a row is', async () => {
  const lake = changeLake('debezium', { who: { ...who, type: 'bigint' } });
  const fields = [{ field: 'who', name: 'org.apache.kafka.connect.data.Decimal', parameters: { scale: '0' } }];
  const schema = { fields: ['before', 'after'].map((field) => ({ field, fields })) };
  const row = (id, email) => ({ id: 7, who: Buffer.of(id).toString('base64'), email });
  const befores = [row(12, 'secret'), row(13, 'kept'), { ...row(13, 'kept'), who: {} }];
  await lake.run(lake.changes, {
    a: jsonLines(befores.map((before, n) => ({ schema, payload: WRITERS.debezium(n, before, row(14, 'b')) }))),
  });
  expect((await lake.erase(['12'])).removed).toEqual({ changes: { sources: 1 } });
  expect([await lake.holding('secret'), (await lake.holding('kept')).length]).toEqual([[], 1]);
});

test("the delete of someone else's old key keeps nothing of her new row", async () => {
  const lake = changeLake('dms');
  await lake.land('before', [
    WRITERS.dms(1, null, { id: 7, ...bob }),
    WRITERS.dms(2, { id: 7, who: 'bob' }, { id: 8, ...ann }),
  ]);
  await rebuildStream(lake.target, lake.changes);
  expect([await lake.orders(), await lake.holding('secret', 'ann-1')]).toEqual([[], []]);
});

test('the deployed validator stores no version of her image, and drops no row for it', async () => {
  const lake = changeLake('debezium', {}, { isVersioned: true });
  const { changes, target } = lake;
  await lake.erase(['ann-1']);
  const data = btoa(JSON.stringify(WRITERS.debezium(1, { id: 7, ...ann }, { id: 7, ...bob })));
  const report = jest.fn();
  await answerFirehose(
    { records: [{ recordId: 'a', approximateArrivalTimestamp: Date.now(), data }] },
    {
      validator: Object.assign(loadValidator(changes), { erasedPeople: erasedPeople(target.store('lake'), changes) }),
      kept: new KeptRecords(target.store('lake'), validatorSettings(target.deployment, changes)),
      report,
    },
  );
  expect(report.mock.calls[0][0]).toMatchObject({ LandedRows: 1, DroppedRows: 0 });
  expect([await lake.holding('secret', 'ann-1'), (await lake.holding('bob')).length]).toEqual([[], 1]);
});
