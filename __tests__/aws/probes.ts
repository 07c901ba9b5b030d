import assert from 'node:assert/strict';
import { derivedTable, files, spectrumView, sql, stream, warehouseExport, warehouseTable } from 'lakewright';
import type { Subject } from './checks';

const values = {
  id: 'int',
  small: 'decimal(9,2)',
  medium: 'decimal(18,4)',
  wide: 'decimal(19,4)',
  day: 'date',
  at: 'timestamp',
} as const;

/** @param widened gives the stream one more column, as a later apply would. */
export function probeDeclarations(widened = false) {
  const columns = {
    ...values,
    wide: 'decimal(38,4)',
    counts: 'map<int,string>',
    ...(widened && { added: 'int' }),
  } as const;
  const probeFiles = files('probe_files', { columns: values });
  const table = warehouseTable('probe_rows', { from: probeFiles });
  const probeStream = stream('probe_stream', { columns });
  const ids = derivedTable('probe_ids', { columns: { id: 'int' }, sql: sql`SELECT id FROM ${probeStream}` });
  return {
    datasets: [probeStream, probeFiles],
    tables: [ids],
    warehouse: [
      table,
      spectrumView('probe_stream_deduplicated', { from: probeStream }),
      spectrumView('probe_ids', { from: ids }),
      warehouseExport('probe_whole', { from: table, columns: values }),
      warehouseExport('probe_by_day', { from: table, columns: values, partitionBy: 'day' }),
    ],
  };
}

const DECIMALS = ['9999999.99', '99999999999999.9999', '999999999999999.9999'];
const [small, medium, wide] = DECIMALS;
const ROWS = [
  { id: 1, small, medium, wide, day: '2024-02-29', at: '9999-12-31 23:59:59' },
  { id: 2, day: '1500-03-01' },
  { id: 3 },
];

export interface Probed extends Omit<Subject, 'inputsOf'> {
  /** Writes a file for `send`, and gives its path. */
  write(name: string, content: string): string;
  /** Queries Redshift as the warehouse's reader. Gives each row's values, joined by commas. */
  asReader(query: string): Promise<string[]>;
  /** Applies the declarations with `widened`. */
  widen(): Promise<void>;
}

/** Questions that AWS's documents leave open, in the order to ask them. Each throws, or may say what it found. */
export function probes({ environment, lakewright, eventually, write, asReader, widen }: Probed) {
  const deployed = (...args: string[]) => lakewright(...args, '--env', environment);
  const send = (dataset: string, name: string, rows: object[]) =>
    deployed('send', dataset, write(`${name}.jsonl`, rows.map((row) => JSON.stringify(row)).join('\n')));
  const select = async (sql: string) =>
    (await deployed('query', sql, '--format', 'csv')).trim().split(/\r?\n/).slice(1);
  const gives = (sql: string, ...rows: string[]) => eventually(async () => assert.deepEqual(await select(sql), rows));

  let streamed, loaded;
  const inStream = async (what: string, rest: string, ...rows: string[]) => {
    await (streamed ??= send(
      'probe_stream',
      'stream',
      ROWS.map((row) => ({ ...row, counts: { 7: 'Seven' } })),
    ));
    await gives(`SELECT ${what} FROM probe_stream_deduplicated ${rest}`, ...rows);
  };
  const inExport = async (sql: string, ...rows: string[]) => {
    await (loaded ??= send('probe_files', 'file', ROWS));
    await gives(sql, ...rows);
  };

  const inRedshift = (query: string, ...rows: string[]) =>
    eventually(async () => assert.deepEqual(await asReader(query), rows));

  return {
    'Firehose lands every row of a packed record': () => inStream('id', 'ORDER BY id', '1', '2', '3'),
    'Firehose keeps every digit of a decimal': () => inStream('small, medium, wide', 'WHERE id = 1', DECIMALS.join()),
    'Firehose reads dates, also before 1583': () =>
      inStream('day', 'WHERE id < 3 ORDER BY id', '2024-02-29', '1500-03-01'),
    'Firehose reads a map with integer keys': () => inStream('counts[7]', 'WHERE id = 1', 'Seven'),
    'Firehose keeps a time past 2262': () => inStream('year("at")', 'WHERE id = 1', '9999'),
    'UNLOAD writes an export without partitions': () =>
      inExport('SELECT id FROM probe_whole ORDER BY id', '1', '2', '3'),
    'COPY reads decimals of 4, 8 and 16 bytes': () =>
      inExport('SELECT small, medium, wide FROM probe_whole WHERE id = 1', DECIMALS.join()),
    'COPY and UNLOAD keep a time past 2262': () => inExport('SELECT year("at") FROM probe_whole WHERE id = 1', '9999'),
    'Athena filters a date partition beside a null one': () =>
      inExport("SELECT id FROM probe_by_day WHERE day > DATE '2024-01-01' OR day IS NULL ORDER BY id", '1', '3'),

    async "Spectrum reads a stream's view"() {
      await streamed;
      await inRedshift(
        'SELECT small, medium, wide FROM warehouse.probe_stream_deduplicated WHERE id = 1',
        DECIMALS.join(),
      );
    },
    async "Spectrum reads a derived table's view, after a new build"() {
      await deployed('refresh', 'probe_ids', '--full');
      await inRedshift('SELECT id FROM warehouse.probe_ids ORDER BY id', '1', '2', '3');
    },

    async 'Firehose writes a column that was added'() {
      await widen();
      const applied = Date.now();
      // Each row carries the time at which it was sent, so the first to keep its value shows how long the old schema lasted.
      const sendTime = () =>
        send('probe_stream', 'later', [{ id: 4, added: Math.round((Date.now() - applied) / 1000) }]);
      let first;
      await sendTime();
      await eventually(async () => {
        [first] = await select('SELECT added FROM probe_stream WHERE added IS NOT NULL ORDER BY added LIMIT 1');
        if (!first) await sendTime();
        assert.ok(first, 'No row has a value in the new column.');
      });
      return `from ${first} seconds after the apply`;
    },
  };
}

export interface Outcome {
  readonly question: string;
  readonly result: 'yes' | 'no' | 'not run';
  readonly detail?: string;
}

/** A Markdown table to paste into a report. It leaves out the account's number. */
export function outcomeTable(outcomes: readonly Outcome[], account: string) {
  const cell = (text: string) =>
    text
      .replaceAll(account, 'ACCOUNT')
      .replace(/\s+/g, ' ')
      .slice(0, 200)
      .replace(/[\\|<`]/g, '\\$&');
  const rows = outcomes.map(({ question, result, detail = '' }) => `| ${question} | ${result} | ${cell(detail)} |`);
  return ['| on AWS | result | detail |', '| --- | --- | --- |', ...rows].join('\n');
}
