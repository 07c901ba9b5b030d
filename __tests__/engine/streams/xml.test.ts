import { join } from 'node:path';
import fc from 'fast-check';
import { readRecords } from '../../../engine/streams/file-records';
import { xmlInputs, xmlInputsInBlocks, xmlRules } from '../../../ingest/records/xml-reader';
import { tempFolder } from '../../support/files';
import { declare, validate } from './support';

const COLUMNS = { id: 'int', amount: 'int', city: 'string', note: 'string', tags: 'array<string>' };

const order = (id, name = 'order') => `<${name}><id>${id}</id><amount>5</amount></${name}>`;
const unended = (id) => `<order><id>${id}</id><amount>5</amount>`;
const [HEADER, TRAILER] = ['<header><id>9</id></header>', '<trailer><amount>10</amount></trailer>'];

async function read(text, options = {}) {
  const { landed, reasons, skipped, rows } = await validate(COLUMNS, [text], { read: options });
  return { ids: landed.map(({ id }) => id), landed, reasons, skipped, recordIds: rows.map(({ id }) => id) };
}

describe('the size of a file does not change its rows', () => {
  const value = fc
    .tuple(fc.constantFrom('id', 'amount', 'city', 'note', 'tags', 'other'), fc.constantFrom('', '1', 'a &amp; b'))
    .map(([name, text]) => `<${name}>${text}</${name}>`);
  const name = fc.constantFrom('order', 'order', 'order', 'header', 'group', 'total', 'row1', 'row2', 'tags', 'city');
  const attributes = fc.constantFrom('', '', '', ' id="2"', ' city="B" other="x"');
  const scrap = fc.constantFrom(
    '\n',
    'text',
    '<!-- c -->',
    '<![CDATA[<]]>',
    '&',
    '</order>',
    '<order>',
    '<group>',
    '<',
  );
  const element = (depth) =>
    fc
      .tuple(name, attributes, fc.array(content(depth - 1), { maxLength: 5 }))
      .map(([name, attributes, inner]) => `<${name}${attributes}>${inner.join('')}</${name}>`);
  const content = (depth) =>
    fc.oneof(
      { arbitrary: scrap, weight: 1 },
      { arbitrary: value, weight: 8 },
      ...(depth > 0 ? [{ arbitrary: element(depth), weight: 12 }] : []),
    );

  test('whatever its shape and damage, and wherever its blocks end', () => {
    const stream = declare(COLUMNS);
    const property = fc.asyncProperty(
      fc.array(fc.oneof(element(1), element(2), element(3)), { minLength: 1, maxLength: 2 }),
      fc.constantFrom(0, 0, 0, 3, 30),
      fc.integer({ min: 1, max: 120 }),
      fc.constantFrom(
        ...[undefined, 'skip', 'keep'].map((noteRows) => xmlRules({ ...stream, read: { noteRows } }, false)),
        xmlRules(stream, true),
      ),
      async (roots, cut, size, rules) => {
        const text = roots.join('').slice(0, -cut || undefined);
        const blocks = text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
        const inputs = [];
        for await (const some of xmlInputsInBlocks(() => blocks, rules)) inputs.push(...some);
        expect(inputs).toStrictEqual(xmlInputs(text, rules));
      },
    );
    return fc.assert(property, { seed: 5, numRuns: 500 });
  });

  const GAP = ' '.repeat(2 ** 18);
  const ROW = { id: '1', amount: '5' };

  test.each([
    ['a shared value after the rows', `<r>${order(1)}${GAP}<city>A</city></r>`, [{ ...ROW, city: 'A' }]],
    ['another section first', `<r><s><t><city>A</city></t>${GAP}</s><a><b>${order(1)}</b></a></r>`, [ROW]],
    [
      'a column that only a late row names',
      `<r><note>all</note>${order(1)}${GAP}<order note="own"/></r>`,
      [undefined, ROW, { note: 'own' }],
    ],
  ])('with %s', async (_what, text, expected) => {
    const rows = [];
    for await (const some of readRecords(join(tempFolder({ 'a.xml': text }), 'a.xml'), declare(COLUMNS)))
      rows.push(...some.map(({ row }) => row));
    expect(rows).toEqual(expected);
  });

  test('rows come out while the text is read, even below a missing end tag and above a shared value', async () => {
    const blocks = [`<r>${unended(0)}`, order(1), order(2), order(3), '<city>A</city></r>'];
    const counts = [];
    for await (const some of xmlInputsInBlocks(() => blocks, xmlRules(declare(COLUMNS), false)))
      counts.push(some.length);
    expect(counts).toEqual([0, 2, 1, 1, 0, 0]);
  });
});

describe('an element of another name beside the rows', () => {
  const text = `<r>${HEADER}${order(1)}${order(2)}${TRAILER}</r>`;
  const doubts = ['header', 'trailer'].map((name) => expect.stringMatching(`^<${name}> on line 1 .*read.noteRows`));

  test('is rejected if it lacks their fields, and the rows keep their ids', async () => {
    expect(await read(text)).toMatchObject({ ids: [1, 2], reasons: doubts, recordIds: ['r0-1-0', 'r0-2-0'] });
    expect(await read(`<r>${HEADER}${order(1)}${TRAILER}</r>`)).toMatchObject({ ids: [1], reasons: doubts });
  });

  test('does not draw the rows to its level, as repeated elements do', async () => {
    const list = `<list>${order(1)}${order(2)}</list>`;
    expect(await read(`<r>${HEADER}${list}${TRAILER}</r>`, { noteRows: 'skip' })).toMatchObject({
      ids: [1, 2],
      reasons: [],
    });
    expect((await read(`<r><a id="3"/><a id="4"/><b amount="1">${order(1)}</b></r>`)).ids).toEqual([3, 4]);
  });

  test('is what read.noteRows says', async () => {
    expect(await read(text, { noteRows: 'skip' })).toMatchObject({ ids: [1, 2], reasons: [], skipped: [{}, {}] });
    expect(await read(text, { noteRows: 'keep' })).toMatchObject({ ids: [9, 1, 2, undefined], reasons: [] });
  });

  test('is not shared if the rows have that column', async () => {
    const { landed, reasons } = await read('<r><note>all</note><o id="1"/><o id="2" note="own"/></r>');
    expect(landed).toEqual([{ id: 1 }, { id: 2, note: 'own' }]);
    expect(reasons).toEqual([expect.stringContaining('<note> on line 1 stands outside the <o> rows')]);
  });

  test('does not land on shared values alone', async () => {
    const { ids, reasons } = await read(`<r city="A"><header><made>today</made></header>${order(1)}</r>`);
    expect([ids, reasons]).toEqual([[1], [expect.stringContaining('no declared column')]]);
  });

  test.each([
    ['has all their fields', `${order(1)}${order(2)}${order(3, 'refund')}`],
    ['is repeated', `${order(1)}<void id="2"/><void id="3"/>`],
    ['names more columns', `<void id="1" why="x"/><void id="2"/>${order(3)}`],
    ['differs by its number', `${order(1, 'row1')}${order(2, 'row2')}<row3 id="3"/>`],
    ['names as many columns', '<a id="1" city="A"/><b id="2" note="B"/><c id="3" amount="1"/>'],
  ])('is a row if it %s', async (_what, rows) => {
    expect(await read(`<r>${rows}</r>`)).toMatchObject({ ids: [1, 2, 3], reasons: [] });
  });
});

test("a row above the others' level is rejected, and they keep their ids", async () => {
  const text = `<r><order id="9"/><link id="8"/><g><order id="1" note="${'&amp;'.repeat(600)}"/>${order(2)}</g></r>`;
  expect(await read(text)).toMatchObject({
    recordIds: ['r0-0-0', 'r0-1-0'],
    reasons: [expect.stringContaining('<order> on line 1 stands above the level')],
  });
});

describe('a missing end tag rejects its own row alone', () => {
  test.each([
    ['among rows', `<r>${order(1)}\n${unended(9)}\n${order(2)}${order(3)}</r>`, 'line 2: <order> has no end tag'],
    ['in the first row', `<r>${unended(9)}${order(1)}${order(2)}${order(3)}</r>`, '<order> has no end tag'],
    ['in the last row of a group', `<r><g>${order(1)}${unended(9)}</g><g>${order(2)}${order(3)}</g></r>`, '<order>'],
    [
      'above rows of another name',
      `<r>${order(1, 'refund')}${order(2)}${unended(9)}${order(3, 'refund')}</r>`,
      '<order>',
    ],
    ['of a value', `<r>${order(1)}<order><id>9<amount>5</amount></order>${order(2)}${order(3)}</r>`, '<id> has no'],
    ['of a group', `<r><g>${order(1)}<g>${order(2)}${order(3)}</g></r>`, '<g> has no end tag'],
    ['of a header', `<r><header><made>1</made>${order(1)}${order(2)}${order(3)}</r>`, '<header> has no end tag'],
  ])('%s', async (_where, text, reason) => {
    expect(await read(text)).toMatchObject({ ids: [1, 2, 3], reasons: [expect.stringContaining(reason)] });
  });

  test('and each element below it that could be a row of a new name', async () => {
    const { ids, reasons } = await read(`<r>${order(1)}${unended(9)}${order(2, 'refund')}${order(3, 'refund')}</r>`);
    expect([ids, reasons.map((reason) => /<(\w+)>.* no end tag/.exec(reason)?.[1])]).toEqual([
      [1],
      ['refund', 'refund', 'order'],
    ]);
  });

  test('but an element may lie within one of its name', async () => {
    const text = `<r><order id="1">${order(9)}</order>${order(2)}${unended(8)}${order(3)}</r>`;
    expect(await read(text)).toMatchObject({ ids: [1, 2, 3], reasons: [expect.stringContaining('no end tag')] });
  });
});
