import fc from 'fast-check';
import { queryFile } from '../../cli/query/file';
import { guessView } from '../../engine/convert/guess';
import { inferFile } from '../../engine/convert/infer';
import { openFile } from '../../engine/convert/open';
import { rowsOf } from '../../engine/query/result';
import { rulesOf } from '../../ingest/values/scalars';
import { SIGN_PATTERNS, signsOf } from '../../ingest/values/signs';
import { parseType } from '../../model/core/column-types';
import { useReader } from './support';

const { database, fileOf, query } = useReader();

const HEADER = 'id,Sold At,price,code,spare,text';
const row = (n) => `${n},2020-01-02 03:04:05,${n}.5,${n % 7},,${'x'.repeat(2000)}`;
const TABLE = Array.from({ length: 600 }, (_, n) => row(n));
/** Past the first MiB, where the guess does not see it. */
const endingIn = (...lines) => [HEADER, ...TABLE, ...lines, ''].join('\n');

async function guessed(path, read?) {
  const guess = await guessView(database(), path, 'guessed', { read });
  const notes = await guess.confirmed.catch(() => undefined);
  expect(await guess.schema).toEqual(await inferFile(path, { read }));
  return notes && { columns: guess.columns, notes };
}

test.each([
  ['plain rows', endingIn()],
  ['an empty line, quotes and a rare number', endingIn('', '"7",2020-01-02,1.5e-3,,,"a ""b"", c"')],
  ['a byte order mark, and no last line end', `\ufeff"i,d"${endingIn().slice(2, -1)}`],
  [
    'semicolons and decimal commas',
    endingIn().replaceAll(',', ';').replaceAll('.', ',').replaceAll('\n', '\r\n').trimEnd(),
  ],
  ['month-first dates', endingIn().replaceAll('2020-01-02 03:04:05', '1/25/2020 3:04')],
])('the guess is confirmed for %s, and is what a whole read gives', async (_name, content) => {
  const path = await fileOf(content);
  expect(await guessed(path)).toEqual(await openFile(database(), path, 'whole'));
  const summary = (table) => query(`SELECT count(*), sum(hash(t))::varchar AS hash FROM ${table} t`);
  expect(await summary('guessed')).toEqual(await summary('whole'));
});

test.each([
  ['a code with a leading zero', endingIn('1,2020-01-02,1.5,007,,a')],
  ['a fraction among whole numbers', endingIn('1,2020-01-02,1.5,7.0,,a')],
  ['a first value in an empty column', endingIn('1,2020-01-02,1.5,7,5,a')],
  ['a negative zero', endingIn('1,2020-01-02,-0.0,7,,a')],
  ['a word for null', endingIn('1,2020-01-02,NA,7,,a')],
  ['a declared null that looks like a number', endingIn('1,2020-01-02,1.5,-9,,a'), { nullValues: ['-9'] }],
  ['a day that does not exist', endingIn('1,2021-02-29,1.5,7,,a')],
  ['a short row', endingIn('1,2020-01-02', row(1))],
  ['a quote that is never closed', endingIn('1,2020-01-02,1.5,7,,"a')],
  ['a last row that may be totals', endingIn(',,180000.0,1795,,')],
  ['a row with another line end', endingIn(`${row(1)}\r`)],
  ['an empty line with another line end', endingIn('\r', row(1))],
  ['a header with another line end', endingIn().replace('\n', '\r\n')],
  [
    'a header in the names of the columns',
    `A b,C d\n${`x,${'y'.repeat(2000)}\n`.repeat(600)}a_b,c_d\nx,y\n`,
    { header: true },
  ],
])('the guess is not confirmed for %s', async (_name, content, read = {}) => {
  expect(await guessed(await fileOf(content), read)).toBeUndefined();
});

describe('a query that starts on a guess', () => {
  async function answer(sql, content) {
    const answers = [];
    await queryFile(await fileOf(content), sql, {}, async (result) => void answers.push(await rowsOf(result)));
    return answers;
  }
  const wrong = endingIn('1,2020-01-02,1.5,007,5,a');

  test.each([
    ['SELECT max(code) AS a FROM s3object', endingIn(), 6],
    ['SELECT min(code) AS a FROM s3object', wrong, '0'],
    ['SELECT sum(spare) AS a FROM s3object', wrong, 5],
  ])('answers once, by the types of the whole file: %s', async (sql, content, a) => {
    expect(await answer(sql, content)).toEqual([[{ a }]]);
  });

  test('describes the whole file', async () => {
    expect(await answer('DESCRIBE s3object', wrong)).toEqual([
      expect.arrayContaining([{ col_name: 'code', data_type: 'varchar' }]),
    ]);
  });

  test("fails with its own error, or with the file's refusal before that", async () => {
    const sql = 'SELECT id / code FROM s3object';
    await expect(answer(sql, endingIn())).rejects.toThrow(/by zero/);
    await expect(answer(sql, endingIn('1,2', row(1)))).rejects.toThrow(/line 602/);
  });
});

test("a value that a sign's pattern matches shows nothing else, and is plain", () => {
  const digits = fc.string({ unit: fc.constantFrom(...'0000159'), maxLength: 20, size: 'max' });
  const whole = fc.oneof(digits, fc.nat(2000).map(String), fc.constantFrom('', '0'));
  const parts = fc.tuple(fc.constantFrom('', '-'), whole, fc.constantFrom('', '.', ','), fc.oneof(digits, whole));
  const values = fc.sample(parts, { seed: 1, numRuns: 5000 }).map((each) => each.join(''));
  for (const [sign, types, mark, others = []] of [
    ['bigint', ['bigint', 'double', 'decimal(38,0)']],
    ['long', ['bigint', 'decimal(38,0)']],
    ['point', ['double'], '.', ['double']],
    ['point3', ['double'], '.'],
    ['comma', ['double'], ',', ['double']],
    ['comma3', ['double'], ','],
  ]) {
    const pattern = new RegExp(`^(?:${SIGN_PATTERNS[sign]})$`);
    const matched = values.filter((value) => pattern.test(value));
    expect(matched.length).toBeGreaterThan(20);
    expect(matched.filter((value) => signsOf(value).join() !== [...others, sign].join())).toEqual([]);
    for (const type of types.map(parseType)) {
      const plain = new RegExp(`^(?:${rulesOf(type).plainText(type, mark)})$`);
      expect(matched.filter((value) => !plain.test(value))).toEqual([]);
    }
  }
});
