import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLocalLake } from '../../engine/query/local-lake';
import { LakewrightError } from '../../model/core/errors';
import { FUNCTION_NAMES } from '../../sql/athena/calls';
import { projectRoot } from '../support/files';
import { testPlatform } from '../support/synth';
import { ANSWERS_FILE, cases } from './dialect-cases';
import { lakeOf, printed } from '../engine/query/support';

const answers = JSON.parse(readFileSync(ANSWERS_FILE, 'utf8'));
const outcomes = new Map();

const upTo = (last) =>
  `WITH RECURSIVE n(x) AS (SELECT 0 UNION ALL SELECT x + 1 FROM n WHERE x < ${last}) SELECT sum(x) FROM n`;

/** Not recorded from Trino but worked out by its rules, with the row that each prints or its error. */
const DOCUMENTED = [
  [upTo(10), '55'],
  [upTo(11), /at most 10 times/],
  [
    'WITH RECURSIVE a AS (SELECT 2 x), n(x) AS (SELECT x FROM a UNION SELECT n.x * a.x FROM n, a WHERE n.x < 8) SELECT sum(x) FROM n',
    '14',
  ],
  [
    'WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 0.5 FROM n WHERE x < 2) SELECT * FROM n',
    /types of the first/,
  ],
  ['SELECT count(v.x) FROM (VALUES 1, 2) v(x) TABLESAMPLE SYSTEM (0)', '0'],
  ['SELECT count(*) BETWEEN 300 AND 700 FROM UNNEST(sequence(1, 1000)) v(x) TABLESAMPLE BERNOULLI (50)', 'true'],
  [
    "SELECT to_char(TIMESTAMP '2020-01-02 15:04:05', 'yyyy/mm/dd hh24:mi:ss hh'), to_date('02.01.2020', 'dd.mm.yyyy')",
    '2020/01/02 15:04:05 03,2020-01-02',
  ],
  ["SELECT to_timestamp('2020-01-02 15', 'yyyy-mm-dd hh24')", '2020-01-02 15:00:00.000'],
  ["SELECT to_date('2020', 'YYYY')", /lower case/],
  ["SELECT parse_datetime('01/Feb/2020:10:00:00 +0100', 'dd/MMM/yyyy:HH:mm:ss Z')", '2020-02-01 10:00:00.000 +01:00'],
  [
    "SELECT parse_datetime('2020-02-01 10:00:00.123456Z', 'yyyy-MM-dd HH:mm:ss.SSSSSSZ')",
    '2020-02-01 10:00:00.123 UTC',
  ],
  [
    "SELECT strrpos('a.ö.c', '.'), strrpos('a.ö.c', '.', 2), strpos('aaa', 'aa', 2), strpos('a', 'a', 2), strrpos(NULL, 'a')",
    '4,2,2,0,',
  ],
  [
    'SELECT zip_with(ARRAY[1, 2], ARRAY[3], (x, y) -> x + y), trim_array(ARRAY[1, 2], 1), trim_array(ARRAY[1], 1)',
    '"[4,null]",[1],[]',
  ],
  [
    "SELECT multimap_agg(k, v ORDER BY v)['a'] FROM (VALUES ('a', 1), ('b', 2), ('a', 3), (NULL, 4)) p(k, v)",
    '"[1,3]"',
  ],
  [
    "SELECT TIMESTAMP '2024-01-01 01:00 +01:00' INTERSECT SELECT TIMESTAMP '2024-01-01 00:00 UTC'",
    /local lake.*--env/s,
  ],
  ["SELECT TIMESTAMP '2024-01-01 01:00' EXCEPT SELECT TIMESTAMP '2024-01-01 00:00'", '2024-01-01 01:00:00'],
  ["SELECT json_object('a': 1)", /local lake.*--env/s],
];

beforeAll(() =>
  withLocalLake(lakeOf(testPlatform({})), async (lake) => {
    for (const { line, sql } of [...cases, ...DOCUMENTED.map(([sql]) => ({ line: sql, sql }))])
      outcomes.set(line, await printed(lake.query(sql), 'csv').catch((error) => error));
  }),
);

test.each(cases)('$line', ({ line, local }) => {
  const outcome = outcomes.get(line);
  if (!local) expect(outcome.message).toMatch(/local lake.*--env/s);
  else if (answers[line] === null) expect(outcome).toBeInstanceOf(LakewrightError);
  else expect(outcome).toBe(answers[line]);
});

test.each(DOCUMENTED)('%s', (sql, answer) => {
  const outcome = outcomes.get(sql);
  if (answer instanceof RegExp) expect(outcome.message).toMatch(answer);
  else expect(outcome.message ?? outcome.split('\n')[1]).toBe(answer);
});

test('every function is in the manual and in a case', () => {
  const manual = readFileSync(join(projectRoot, 'docs/queries.md'), 'utf8');
  const tried = new Set([...outcomes.keys()].flatMap((line) => line.match(/\w+/g) ?? []));
  expect(FUNCTION_NAMES.filter((name) => !manual.includes(`\`${name}\``) || !tried.has(name))).toEqual([]);
});
