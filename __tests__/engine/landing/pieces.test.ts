import fc from 'fast-check';
import { files } from 'lakewright';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { Stager } from '../../../engine/landing/duckdb-engine';
import { Job } from '../../../engine/landing/job';
import { chunksOf } from '../../../model/core/lists';
import { Layout } from '../../../model/core/layout';
import { fileSettings } from '../../../model/files/file-settings';
import { HEAD_BYTES, LONGEST_ROW } from '../../../model/files/read-limits';
import { useReader } from '../../ingest/support';
import { tempFolder } from '../../support/files';
import { memoryLake, memoryUploads } from './world';

const { database, query, fileOf } = useReader();

// Opening a database for each call of each step would take most of the time.
jest.mock('../../../engine/landing/duckdb-engine', () => {
  const { Stager } = jest.requireActual('../../../engine/landing/duckdb-engine');
  return { Stager, withStager: (dock, spec, work) => work(new Stager(database(), dock, spec)) };
});

const columns = { id: 'int', day: 'date', amount: 'decimal(12,3)', note: 'string' } as const;

/** What a user can see of a result: its counts, its rows in order, and its rejected rows and skipped lines. */
async function essence({ lake }, result) {
  if (result.faults) return { refused: result.faults };
  const { parts, rejectedParts, ...counts } = { ...result.landed, id: undefined };
  const folder = tempFolder(Object.fromEntries(parts.map(({ staged }, index) => [index, lake.read(staged)])));
  const paths = parts.map((_part, index) => `'${join(folder, String(index))}'`);
  const values = parts.length === 0 ? [] : await query(`SELECT COLUMNS(*)::varchar FROM read_parquet([${paths}])`);
  return {
    ...JSON.parse(JSON.stringify(counts)),
    values,
    rejected: rejectedParts.map(({ staged }) => lake.read(staged)).join(''),
  };
}

/** Converts an upload whole and in pieces. With a `workingMs` of -1, each call stops after one piece. */
async function bothWays(content, options, pieceBytes, workingMs = 60_000) {
  const uploads = memoryUploads();
  const set = { ...fileSettings(new Layout(), files('sales', { columns, ...options })), lake: memoryLake(), uploads };
  uploads.add('sales/a', content);
  const { stream } = uploads;
  uploads.stream = async (...request) => {
    const [bytes] = await (await stream(...request)).toArray();
    return Readable.from(bytes.length > HEAD_BYTES ? [bytes] : chunksOf(bytes, bytes.length > 5000 ? 5000 : 7));
  };
  const task = { attempt: { file: 'a', upload: (await uploads.versions('sales/a'))[0] } };
  const whole = await essence(set, await new Stager(database(), set, set.spec).convert(task));

  const job = new Job(set, { pieceBytes, workingMs });
  let step = await job.begin(set.spec, [task]);
  while (step.next === 'cut') step = await job.cut();
  for (; !Array.isArray(step); step = await job.conclude()) {
    for (const lane of step.lanes) while (!(await job.check(lane)));
  }
  const { entries, round } = (await job.read('ledger')).value;
  return { whole, inPieces: await essence(set, step[0].result), pieces: entries[0].cut?.pieces?.length ?? 1, round };
}

const often = (usual, ...rare) =>
  fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...usual) }, { weight: 1, arbitrary: fc.constantFrom(...rare) });

const row = fc.record({
  id: often(['1', '22', '333'], 'x', ''),
  day: often(['2020-01-05', '2020-01-06', '03/04/2020', ''], '25/04/2020', '25/04/2020', '04/25/2020'),
  amount: often(['1', '2', '1,250', ''], '2,5', '2,5', '2.5', '3 €', '$4'),
  note: fc.constantFrom('plain', 'é€😀', 'a\nb', '\r\n\r\n', '\n1;2020-01-05;1;x\n', '"\n"', 'a\rb', '\ufeff', '],{"'),
});
const lineEnd = fc.constantFrom('\n', '\r\n', '\r');
const quoted = (value) => (/["\r\n;]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);

const delimited = fc
  .record({
    header: fc.constantFrom('note;id;day;amount', '"note\n";id;day;amount'),
    title: fc.constantFrom([], [], ['Sales by day', '']),
    lines: fc.array(
      fc.oneof(
        {
          weight: 25,
          arbitrary: row.map(({ note, ...others }) => [note, ...Object.values(others)].map(quoted).join(';')),
        },
        {
          weight: 1,
          arbitrary: fc.constantFrom('', 'a 5" nail;1;;', '\ufeffa;1;;', 'note;id;day;amount', '"open;1;;', 'short;1'),
        },
      ),
      { minLength: 4, maxLength: 12 },
    ),
    footer: fc.constantFrom([], [], ['', 'Exported on Monday', '', 'Page 1'], ['Total;7;;9']),
    lineEnd,
    isEnded: fc.boolean(),
  })
  .map(
    ({ title, header, lines, footer, lineEnd, isEnded }) =>
      [...title, header, ...lines, ...footer].join(lineEnd) + (isEnded ? lineEnd : ''),
  );

const json = fc
  .record({
    rows: fc.array(
      fc.tuple(row, often([{}], { extra: 1 })).map((parts) => Object.assign({}, ...parts)),
      { minLength: 3, maxLength: 8 },
    ),
    layout: fc.constantFrom(
      (rows) => rows.map((each) => JSON.stringify(each)).join('\n'),
      (rows) => rows.map((each) => `${JSON.stringify(each)}\r\n\r\n`).join(''),
      (rows) => rows.map((each) => JSON.stringify(each, null, 1)).join('\n'),
      (rows) => rows.map((each) => JSON.stringify(each)).join(''),
      (rows) => JSON.stringify(rows),
      (rows) => `${JSON.stringify(rows, null, 1)}\n`,
    ),
    lost: often([0], 1, 2, 9),
  })
  .map(({ rows, layout, lost }) => layout(rows).slice(0, -lost || undefined));

const escaped = (value) => value.replace(/\r\n|[\r\n"\\ ]/g, '\\$&') || '\\N';

/** Each with the options that it needs. */
const dialects = fc.oneof(
  fc
    .tuple(fc.array(fc.oneof({ weight: 4, arbitrary: row }, fc.constant()), { minLength: 4, maxLength: 10 }), lineEnd)
    .map(([rows, end]) => {
      const lines = rows.map((each) => (each ? Object.values(each).map(escaped).join(' ') : '# a "comment \\'));
      return [['id day amount note', ...lines, ''].join(end), { delimiter: ' ', escape: '\\', comment: '#' }];
    }),
  fc.tuple(fc.array(row, { minLength: 3, maxLength: 8 }), fc.nat(1)).map(([items, indent]) => {
    return [JSON.stringify({ before: [{ id: 9 }], data: { items }, after: 1 }, null, indent), { rowsAt: 'data.items' }];
  }),
);

const STORAGE = {
  plain: (text) => [text],
  marked: (text) => [`\ufeff${text}`],
  gzip: (text) => [gzipSync(text)],
  'utf-16': (text) => [Buffer.from(`\ufeff${text}`, 'utf16le')],
  'windows-1252 in gzip': (text) => [
    gzipSync(Buffer.from(text.replace(/[^\0-\xff]/g, '?'), 'latin1')),
    { encoding: 'windows-1252' },
  ],
};

test.each([
  ['delimited text', delimited.map((text) => [text])],
  ['JSON', json.map((text) => [text])],
  ['escaped text or wrapped JSON', dialects],
])(
  '%s converted in pieces equals the same file converted whole',
  async (_format, texts) => {
    const seen = { landed: 0, refused: 0, rejected: 0, cut: 0 };
    const numRuns = Number(process.env.LAKEWRIGHT_TEST_RUNS ?? 20);
    const settings = fc.record({
      storage: fc.constantFrom(...Object.keys(STORAGE)),
      maxRejectedRows: fc.constantFrom(0, 2, 100, 100),
      read: fc.constantFrom({}, { dateOrder: 'day-first', decimalMark: ',' }),
      pieceBytes: fc.integer({ min: 5, max: 120 }),
      workingMs: fc.constantFrom(-1, 60_000),
    });
    await fc.assert(
      fc.asyncProperty(
        texts,
        settings,
        async ([text, dialect], { storage, maxRejectedRows, read, pieceBytes, workingMs }) => {
          const [content, encoding] = STORAGE[storage](text);
          const options = { maxRejectedRows, read: { ...read, ...dialect, ...encoding } };
          const { whole, inPieces, pieces } = await bothWays(content, options, pieceBytes, workingMs);
          expect(inPieces).toEqual(whole);
          if (pieces > 1)
            for (const kind of ['cut', whole.refused ? 'refused' : whole.rejectedRows ? 'rejected' : 'landed'])
              seen[kind]++;
        },
      ),
      { seed: 12, numRuns },
    );
    expect(Object.keys(seen).filter((kind) => seen[kind] === 0)).toEqual([]);
  },
  600_000,
);

describe('past the start that planning reads', () => {
  const filler = `id;day;amount;note\n${`1;03/04/2020;1,250;"${'x\n'.repeat(5000)}"\n`.repeat(120)}`;
  const lastLine = 2 + 120 * 5001;

  test('one value in the last piece decides the date order and the decimal mark of every piece', async () => {
    const { whole, inPieces, pieces, round } = await bothWays(`${filler}2;25/04/2020;2,5;y\n`, {}, 300_000);
    expect(inPieces).toEqual(whole);
    expect([pieces > 2, round > 0, inPieces.rows]).toEqual([true, true, 121]);
    expect(inPieces.values[0]).toMatchObject({ day: '2020-04-03', amount: '1.250' });
  });

  test.each([
    ['a bad value', (text) => `${text}x;;;\n`, lastLine],
    ['bytes that are not UTF-8', (text) => Buffer.from(`${text}2;;;\xe9\n`, 'latin1'), lastLine],
    ['a quote that never closes', (text) => `${text}2;;;"${'y\n'.repeat(5 * LONGEST_ROW)}`, lastLine],
    ['gzip that is cut off', (text) => gzipSync(text, { level: 0 }).subarray(0, -20), undefined],
  ])('%s refuses the file at its true line', async (_what, spoil, line) => {
    const { whole, inPieces } = await bothWays(
      spoil(filler),
      { read: { dateOrder: 'day-first', decimalMark: ',' } },
      300_000,
    );
    expect(inPieces).toEqual(whole);
    expect(inPieces.refused[0].line).toBe(line);
  });

  test.each([
    ['CSV', 'id,note\n', (id, note) => `${id},${note}\n`, ''],
    ['JSON Lines', '', (id, note) => `${JSON.stringify({ id, note })}\n`, ''],
    ['a JSON array', '[{"id":0}', (id, note) => `,${JSON.stringify({ id, note })}`, ']'],
  ])('pieces of %s that DuckDB reads in place lose no first row', async (_format, start, rowOf, end) => {
    const rows = Array.from({ length: 350 }, (_, id) => rowOf(id, 'x'.repeat(10_000)));
    const { whole, inPieces, pieces } = await bothWays(start + rows.join('') + end, {}, HEAD_BYTES);
    expect(inPieces).toEqual(whole);
    expect([pieces > 1, inPieces.values.at(-1).id]).toEqual([true, '349']);
  });

  test('a totals row is skipped if it adds up over all the pieces', async () => {
    const text = `note,amount\n${`${'x'.repeat(10_000)},1.5\n`.repeat(120)}Total,180\n`;
    const { whole, inPieces } = await bothWays(text, {}, 300_000);
    expect(inPieces).toEqual(whole);
    expect(inPieces).toMatchObject({ rows: 120, skippedLines: 1 });
  });
});

describe('Parquet', () => {
  async function parquetOf(id) {
    const path = await fileOf('');
    await query(
      `COPY (SELECT ${id} AS id, md5(range::varchar) AS note FROM range(7000)) TO '${path}' (FORMAT parquet, ROW_GROUP_SIZE 2048)`,
    );
    return readFileSync(path);
  }
  const oneBad = "CASE range WHEN 6500 THEN 'x' ELSE range::varchar END";

  test.each([
    ['several row groups in a piece', 'range::int', 0, 300_000, 2],
    ['several pieces of a row group', 'range::int', 0, 100_000, 7],
    ['a rejected row', oneBad, 1, 140_000, 4],
    ['a refusal', oneBad, 0, 140_000, 4],
  ])('is the same by ranges of rows, with %s', async (_what, id, maxRejectedRows, pieceBytes, count) => {
    const { whole, inPieces, pieces } = await bothWays(await parquetOf(id), { maxRejectedRows }, pieceBytes);
    expect(inPieces).toEqual(whole);
    expect([pieces, (whole.refused ?? whole.faults)[0]?.line]).toEqual([count, id === oneBad ? 6501 : undefined]);
  });

  test.each([1, 5000])('is refused alike without its last %i bytes', async (lost) => {
    const { whole, inPieces } = await bothWays((await parquetOf('range::int')).subarray(0, -lost), {}, 100_000);
    expect([inPieces, whole.refused.length]).toEqual([whole, 1]);
  });
});

test.each([
  ['\r\n', ['', '"By\nregion"', 'May;;', ';;', 'Sums'], true],
  ['\n', ['"";""', 'a', 'b', 'c'], true],
  ['\r', ['', 'a', 'b', 'c', 'd'], false],
])('a second table is found wherever the cuts fall: %j %j', async (lineEnd, between, isRefused) => {
  const lines = ['note;id;day;amount', 'a;1;;', 'b;2;;', ...between, 'Region;Count;;', 'East;4;;'];
  for (let pieceBytes = 5; pieceBytes < 60; pieceBytes += 3) {
    const { whole, inPieces } = await bothWays(lines.join(lineEnd), { maxRejectedRows: 9 }, pieceBytes);
    expect([inPieces, 'refused' in whole]).toEqual([whole, isRefused]);
  }
});
