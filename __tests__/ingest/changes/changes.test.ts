import fc from 'fast-check';
import { stream } from 'lakewright';
import { Validator } from '../../../engine/streams/validator';

const NOW = Date.parse('2025-03-04T05:06:07Z');
const id = { type: 'bigint', required: true };

async function decode(changes, columns, records) {
  const declared = stream('changes', { changes, columns: { id, ...columns } });
  expect(declared.faults).toEqual([]);
  const sources = records.map((record, index) => ({
    id: `r${index}`,
    arrivedAt: NOW,
    data: Buffer.from(typeof record === 'string' ? record : JSON.stringify(record)),
  }));
  const { rows, rejections, dropped, undeclared } = await new Validator(declared).validate(sources, NOW);
  const landed = rows.map(({ json }) => JSON.parse(json));
  return { landed, dropped, undeclared, reasons: rejections.map(({ reason }) => reason) };
}

/** The records are given in their true order, and each has the next id. */
async function expectOrdered(format, records) {
  const { landed, reasons } = await decode(format, {}, records.toReversed());
  expect(reasons).toEqual([]);
  expect(new Set(landed.map((row) => row.change_order)).size).toBe(records.length);
  const sorted = landed.toSorted((a, b) => (a.change_order < b.change_order ? -1 : 1));
  expect(sorted.map((row) => Number(row.id))).toEqual(records.map((_, index) => index));
}

describe('Debezium', () => {
  const source = { connector: 'postgresql', lsn: 500, ts_ms: 1_709_287_200_123 };
  const change = (after, more = {}) => ({ op: 'u', before: null, after: { id: 1, ...after }, source, ...more });
  const withSchema = (field, value) => ({
    schema: { fields: [{ field: 'after', fields: [{ field: 'value', ...field }] }] },
    payload: change({ value }),
  });
  const binary = (scale) => ({ name: 'org.apache.kafka.connect.data.Decimal', parameters: { scale } });

  test('inserts, updates and deletes land, and tombstones and messages land nothing', async () => {
    const { landed, reasons } = await decode('debezium', { status: { type: 'string', oneOf: ['new', 'paid'] } }, [
      change({ status: 'new' }, { op: 'r' }),
      { schema: null, payload: change({ status: 'paid' }) },
      { op: 'd', before: { id: 1, status: '' }, after: null, source },
      { schema: null, payload: null },
      'null',
      '',
      { op: 'm', message: {}, source },
    ]);
    expect(reasons).toEqual([]);
    expect(landed.map((row) => [row.change_op, row.status])).toEqual([
      ['insert', 'new'],
      ['update', 'paid'],
      ['delete', undefined],
    ]);
    expect(landed[0].changed_at).toMatch(/^2024-03-01.10:00:00.123/);
  });

  test.each([
    ['decimal(12,2)', change({ value: 'B9A=' }), '20.00'],
    ['decimal(12,2)', change({ value: '+w==' }), '-0.05'],
    ['decimal(12,2)', change({ value: '12.50' }), '12.50'],
    ['decimal(12,2)', change({ value: { scale: 1, value: 'fQ==' } }), '12.50'],
    ['decimal(12,3)', withSchema(binary('2'), 'B9A='), '20.000'],
    ['decimal(12,0)', withSchema({ type: 'string' }, '1234'), '1234'],
    ['string', withSchema(binary('2'), 'B9A='), '20.00'],
    ['string', change({ value: 'B9A=' }), 'B9A='],
    ['array<decimal(5,2)>', withSchema({ items: binary('2') }, ['B9A=']), ['20.00']],
    ['json', change({ value: '{"a": [1.10]}' }), '{"a":[1.10]}'],
    ['date', change({ value: -1 }), '1969-12-31'],
    ['timestamp', change({ value: 1_709_287_200_123_456 }), /^2024-03-01.10:00:00.123456/],
    ['timestamp', change({ value: 1_709_287_200_123 }), /^2024-03-01.10:00:00.123/],
    ['timestamp', change({ value: '2024-03-01T11:00:00+01:00' }), /^2024-03-01.10:00:00/],
    ['timestamp', withSchema({ name: 'io.debezium.time.MicroTimestamp' }, -1), /^1969-12-31.23:59:59.999999/],
    ['timestamp', withSchema({ type: 'int64' }, 1_709_287_200), /^2024-03-01.10:00:00/],
    ['int', change({ value: 19_783 }), 19_783],
  ])('a %s column reads %j', async (value, record, expected) => {
    const { landed, reasons } = await decode('debezium', { value }, [record]);
    expect(reasons).toEqual([]);
    expect(landed[0].value).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  });

  test('every binary decimal keeps all of its digits', async () => {
    const amounts = fc.sample(fc.bigInt(1n - 10n ** 38n, 10n ** 38n - 1n), { seed: 1, numRuns: 200 });
    const base64 = (amount) =>
      Buffer.from(BigInt.asUintN(128, amount).toString(16).padStart(32, '0'), 'hex').toString('base64');
    const { landed } = await decode(
      'debezium',
      { value: 'decimal(38,9)' },
      amounts.map((each) => change({ value: base64(each) })),
    );
    expect(landed.map(({ value }) => BigInt(value.replace('.', '')))).toEqual(amounts);
  });

  test.each([
    ['decimal(12,2)', '1234', { decimals: 'text' }, /^1234/],
    ['decimal(12,2)', '1234', { decimals: 'binary' }, /^-26588.24/],
    ['timestamp', 86_400_000_000_000, { times: 'microseconds' }, /^1972-09-27/],
    ['timestamp', 86_400_000_000_000, { times: 'milliseconds' }, /^4707-11-29/],
  ])('a %s of %j is in doubt until %j decides', async (type, value, option, expected) => {
    const read = (changes) => decode(changes, { value: type }, [change({ value })]);
    expect((await read('debezium')).reasons).toEqual([expect.stringContaining(`changes.${Object.keys(option)}`)]);
    expect((await read({ format: 'debezium', ...option })).landed[0].value).toMatch(expected);
  });

  test('a large value that an update leaves out is named, or taken from the old row', async () => {
    const left = '__debezium_unavailable_value';
    const columns = { note: { type: 'string', aliases: ['body'] }, tags: 'array<string>' };
    const { landed } = await decode('debezium', columns, [
      change({ body: left, tags: [left] }),
      change({ body: left }, { before: { id: 1, body: 'long' } }),
      change({ body: `${left}s`, tags: null }),
    ]);
    expect(landed.map((row) => [row.note, row.tags, row.unchanged_columns])).toEqual([
      [undefined, undefined, ['note', 'tags']],
      ['long', undefined, undefined],
      [`${left}s`, undefined, undefined],
    ]);
  });

  const at = (connector, places) =>
    places.map(([op, place], index) =>
      change({ id: index }, { op, source: { connector, ts_ms: NOW - index, ...place } }),
    );

  test("PostgreSQL's changes sort by the log, also those of a transaction that was open during the snapshot", () =>
    expectOrdered(
      'debezium',
      at('postgresql', [
        ['u', { lsn: 99 }],
        ['r', { lsn: 500, sequence: '[null,"500"]' }],
        ['u', { lsn: 450, sequence: '["500","450"]' }],
        ['u', { lsn: 460, sequence: '["500","460"]' }],
        ['u', { lsn: 1000, sequence: '["600","1000"]' }],
      ]),
    ));

  test("MySQL's changes sort by file, position and row", () =>
    expectOrdered(
      'debezium',
      at('mysql', [
        ['r', { file: '', pos: 0, row: 0 }],
        ['r', { file: 'bin.999999', pos: 90, row: 0 }],
        ['u', { file: 'bin.999999', pos: 90, row: 0 }],
        ['u', { file: 'bin.999999', pos: 90, row: 1 }],
        ['u', { file: 'bin.999999', pos: 100, row: 0 }],
        ['u', { file: 'bin.1000000', pos: 4, row: 0 }],
      ]),
    ));

  test.each([
    [{ op: 't', source }, 'The source table was emptied'],
    [{ id: 1 }, 'op is missing'],
    [change({}, { op: 'constructor' }), 'must be one of c, r, u, d'],
    [change({}, { source: { ...source, connector: 'mongodb' } }), 'must be one of postgresql, mysql, mariadb'],
    [change({}, { source: { ...source, lsn: null } }), 'source.lsn is missing'],
    [change({}, { op: 'd' }), 'no row in "before"'],
  ])('%j is rejected', async (record, reason) => {
    expect(await decode('debezium', {}, [record])).toMatchObject({
      landed: [],
      reasons: [expect.stringContaining(reason)],
    });
  });
});

describe('DMS', () => {
  const change = (operation, data, metadata = {}) => ({
    data,
    metadata: { 'record-type': 'data', operation, timestamp: '2024-03-01T10:00:05.000001Z', ...metadata },
  });
  const control = (operation) => ({ control: {}, metadata: { 'record-type': 'control', operation } });

  test('a load comes before every change, and changes sort by their commit', () =>
    expectOrdered('dms', [
      change('load', { id: 0 }, { timestamp: '2024-03-02T00:00:00Z' }),
      change('insert', { id: 1 }, { 'commit-timestamp': '2024-03-01T09:00:00Z', timestamp: '2024-03-01T11:00:00Z' }),
      change('update', { id: 2 }, { 'commit-timestamp': '2024-03-01T10:00:00.5Z', 'transaction-record-id': 9 }),
      change('update', { id: 3 }, { 'commit-timestamp': '2024-03-01T10:00:00.5Z', 'transaction-record-id': 10 }),
      change('delete', { id: 4 }),
    ]));

  test('the change sequence decides where the task adds it, and needs no column', async () => {
    const sequence = (number) => `2024030110000000${String(number).padStart(19, '0')}`;
    const records = [9, 10].map((number, id) => change('update', { id, change_seq: sequence(number) }));
    await expectOrdered('dms', records);
    expect((await decode('dms', {}, records)).undeclared.size).toBe(0);
  });

  test('an update of the key also deletes the old key', async () => {
    const moved = (old) => ({ ...change('update', { id: 2, name: 'b' }), 'before-image': { id: old, name: 'a' } });
    const { landed } = await decode('dms', { name: 'string' }, [moved(1), moved(2)]);
    expect(landed.map((row) => `${row.change_op} ${row.id}`)).toEqual(['update 2', 'delete 1', 'update 2']);
  });

  test('control records are dropped, but a truncation and a rounded key are rejected', async () => {
    const withId = (digits) => JSON.stringify(change('insert', { id: 7 })).replace(':7', `:${digits}`);
    const records = [
      control('create-table'),
      control('truncate-table'),
      withId('1.234567890123457E+17'),
      withId('123456789012345678'),
    ];
    const { landed, dropped, reasons } = await decode('dms', {}, records);
    expect([landed.length, dropped]).toEqual([1, 1]);
    expect(reasons).toEqual([expect.stringContaining('was emptied'), expect.stringContaining('may have lost digits')]);
  });
});

describe('DynamoDB', () => {
  const change = (eventName, key, time, more = {}) => {
    const Keys = { id: { N: `${key}` } };
    return {
      eventName,
      dynamodb: { ApproximateCreationDateTime: time, Keys, ...(eventName !== 'REMOVE' && { NewImage: Keys }), ...more },
    };
  };

  test('typed values become plain ones, with every digit', async () => {
    const columns = {
      price: 'decimal(38,2)',
      tags: 'array<string>',
      sizes: 'array<int>',
      box: 'struct<open:boolean,parts:array<string>>',
      gone: 'string',
    };
    const NewImage = {
      id: { N: '1' },
      price: { N: '123456789012345678901234567890.12' },
      tags: { SS: ['a', 'b'] },
      sizes: { NS: ['1', '2'] },
      box: { M: { open: { BOOL: false }, parts: { L: [{ S: 'lid' }, { B: 'AQ==' }] } } },
      gone: { NULL: true },
    };
    const { landed } = await decode('dynamodb', columns, [change('INSERT', 1, NOW, { NewImage })]);
    expect(landed).toMatchObject([
      {
        price: NewImage.price.N,
        tags: ['a', 'b'],
        sizes: [1, 2],
        box: { open: false, parts: ['lid', 'AQ=='] },
        change_op: 'insert',
      },
    ]);
    expect(landed[0].gone).toBeUndefined();
  });

  test('a number keeps its digits in a json column and in a string column', async () => {
    const digits = ['0.0000001', '1.50', '123456789012345678901234567890'];
    const NewImage = { id: { N: '1' }, extra: { NS: digits }, code: { N: digits[2] }, ratio: { N: digits[0] } };
    const columns = { extra: 'json', code: 'string', ratio: 'double' };
    const { landed } = await decode('dynamodb', columns, [change('INSERT', 1, NOW, { NewImage })]);
    expect(landed).toMatchObject([{ extra: `[${digits}]`, code: digits[2], ratio: 1e-7 }]);
  });

  test('changes sort by their time in any unit, then by sequence, then with a delete last', () =>
    expectOrdered('dynamodb', [
      change('INSERT', 0, NOW / 1000, { SequenceNumber: '900' }),
      change('MODIFY', 1, NOW / 1000, { SequenceNumber: '1000' }),
      change('MODIFY', 2, NOW * 1000 + 1),
      change('MODIFY', 3, NOW + 1),
      change('REMOVE', 4, NOW + 1),
    ]));

  test('an update without its new image is rejected, so that it blanks no row', async () => {
    const { reasons } = await decode('dynamodb', {}, [change('MODIFY', 1, NOW, { NewImage: undefined })]);
    expect(reasons).toEqual([expect.stringContaining('no NewImage')]);
  });
});

test.each([
  [{ changes: 'debezim' }, 'Use one of "debezium", "dms", "dynamodb"'],
  [{ changes: { format: 'dms', times: 'microseconds' } }, 'applies to Debezium only'],
  [{ changes: 'dms', transform: './own.ts' }, 'transform cannot go with changes'],
  [{ changes: 'dms', partition: { by: 'at' } }, 'a delete may carry nothing except its key'],
  [{ changes: 'dms', columns: { change_op: 'string' } }, 'the name of a generated column'],
])('%j is a declaration error', (options, message) => {
  expect(stream('changes', { columns: { id, at: 'timestamp' }, ...options }).faults).toEqual([
    expect.stringContaining(message),
  ]);
});
