import { unzipSync } from 'fflate';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cutText, START } from '../ingest/formats/cutter';
import { planRead, type ReadPlan } from '../ingest/formats/plan';
import { files as declareFiles } from '../model/files/files';
import { HEAD_BYTES } from '../model/files/read-limits';
import { cli, median, printTable, projectRoot, scratch, timeCommand } from './measure';

const root = join(scratch, 'landing');
const ROWS_PER_FILE = 100;

const CONFIG = `import { awsFiles, files, folder, platform } from 'lakewright';
export default platform({
  name: 'bench',
  environments: { dev: { account: '111111111111', region: 'us-east-1' } },
  datasets: [files('declared', { columns: { id: 'bigint', day: 'date', note: 'string', amount: 'double' } }), folder('discovered'),
    files('flows', awsFiles.vpcFlowLogs), files('flows_alone', { ...awsFiles.vpcFlowLogs, batchEvery: undefined }), files('trail', awsFiles.cloudTrail)],
});`;

function write(path: string, content: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

function writeFiles(count: number): string {
  const folder = join(root, `${count}-files`);
  for (let file = 0; file < count; file++) {
    const rows = Array.from({ length: ROWS_PER_FILE }, (_, row) => {
      const id = file * ROWS_PER_FILE + row;
      return `${id},2024-03-${10 + (id % 20)},"note ${id % 97}, quoted",${(id % 9973) / 100}\n`;
    });
    write(join(folder, `${file % 10}/${file}.csv`), `id,day,note,amount\n${rows.join('')}`);
  }
  return folder;
}

function timeManyFiles(): void {
  const prepare = (): void => rmSync(join(root, '.lake'), { recursive: true, force: true });
  const rows = [1, 300, 3000].flatMap((files) => {
    const folder = writeFiles(files);
    return ['declared', 'discovered'].map((dataset) => {
      const runs = files > 300 ? 1 : 3;
      const timing = timeCommand([process.execPath, cli, 'run', dataset, folder], { cwd: root, prepare, runs });
      const expected = `${(files * ROWS_PER_FILE).toLocaleString('en-US')} rows landed`;
      if (!timing.stdout.includes(expected)) throw new Error(`Expected ${expected}: ${timing.stdout}`);
      const { seconds, peakMegabytes } = timing;
      return { dataset, files, seconds, 'ms per file': (1000 * seconds) / files, 'peak MB': peakMegabytes };
    });
  });
  printTable(`lakewright run on files of ${ROWS_PER_FILE} rows`, rows);
}

const LOG_START = Date.UTC(2026, 0, 1) / 1000;

/** The text of a log, given the time of each row in seconds. */
const LOGS: Readonly<Record<string, (times: number[]) => string>> = {
  flows: (times) =>
    'version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status\n' +
    times
      .map(
        (at) =>
          `2 111111111111 eni-0a1b2c3d 10.0.${at % 251}.4 10.0.1.${at % 199} ${at % 65_536} 443 6 ${at % 90} ${at % 9973} ${at} ${at + 60} ACCEPT OK\n`,
      )
      .join(''),
  trail: (times) =>
    JSON.stringify({
      Records: times.map((at) => ({
        eventVersion: '1.09',
        userIdentity: {
          type: 'AssumedRole',
          arn: `arn:aws:sts::111111111111:assumed-role/app/${at % 97}`,
          accountId: '111111111111',
        },
        eventTime: new Date(at * 1000).toISOString().replace('.000', ''),
        eventSource: 's3.amazonaws.com',
        eventName: 'GetObject',
        awsRegion: 'us-east-1',
        sourceIPAddress: `10.0.${at % 251}.4`,
        requestParameters: { bucketName: 'assets', key: `images/${at}.png` },
        responseElements: null,
        eventID: `event-${at}`,
        readOnly: true,
      })),
    }),
};

/** The logs of a week. */
function writeLogs(kind: string, count: number, rows: number): string {
  const folder = join(root, `${kind}-${count}-${rows}`);
  for (let file = 0; file < count; file++) {
    const start = LOG_START + Math.floor((file * 7 * 86_400) / count);
    const text = LOGS[kind]!(Array.from({ length: rows }, (_, row) => start + row));
    write(join(folder, `${Math.floor(start / 86_400)}/${start}.gz`), gzipSync(text));
  }
  return folder;
}

function timeSmallLogs(): void {
  const prepare = (): void => rmSync(join(root, '.lake'), { recursive: true, force: true });
  const cases = [
    ['flows', 'flows', 10_000, 20],
    ['flows', 'flows', 10_000, 100],
    ['trail', 'trail', 10_000, 10],
    ['flows_alone', 'flows', 1000, 20],
  ] as const;
  const results = cases.map(([dataset, kind, files, rows]) => {
    const command = [process.execPath, cli, 'run', dataset, writeLogs(kind, files, rows)];
    const { stdout, seconds, peakMegabytes } = timeCommand(command, { cwd: root, prepare, runs: 1 });
    if (!stdout.includes(`${(files * rows).toLocaleString('en-US')} rows landed`)) throw new Error(stdout);
    const stored = readdirSync(join(root, '.lake/lake/tables'), { recursive: true, encoding: 'utf8' });
    const parts = stored.filter((path) => path.endsWith('.parquet')).length;
    return {
      dataset,
      files,
      'rows in each': rows,
      'ms per file': (1000 * seconds) / files,
      'Parquet files': parts,
      'peak MB': peakMegabytes,
    };
  });
  printTable('lakewright run on small gzip logs', results);
}

function unpack(asset: string): string {
  const folder = join(root, asset);
  const entries = unzipSync(readFileSync(join(root, 'out/stacks/dev-lake/assets', `${asset}.zip`)));
  for (const [name, content] of Object.entries(entries)) write(join(folder, name), content);
  return folder;
}

/** What a new Lambda environment runs before its first event, and what the first conversion adds. */
function timeColdStarts(): void {
  execFileSync(process.execPath, [cli, 'synth', '--out', 'out'], { cwd: root, stdio: 'ignore' });
  const canLoadLayer = process.platform === 'linux' && process.arch === 'arm64';
  const env = {
    NODE_PATH: join(canLoadLayer ? join(unpack('lake-duckdb'), 'nodejs') : projectRoot, 'node_modules'),
    LAKEWRIGHT_DEPLOYMENT: 'bench-dev',
    LAKEWRIGHT_BUCKET: 'lake',
    LAKEWRIGHT_LANDING_BUCKET: 'landing',
    LAKEWRIGHT_SCRATCH: join(root, 'scratch'),
    AWS_REGION: 'us-east-1',
  };
  const milliseconds = (cwd: string, module: string): number => {
    const script = `const start = performance.now(); require('${module}'); console.log(performance.now() - start)`;
    const once = (): number => Number(execFileSync(process.execPath, ['-e', script], { cwd, env, stdio: 'pipe' }));
    return median(Array.from({ length: 7 }, once));
  };
  printTable('Cold start', [
    { loads: "a file set's function", ms: milliseconds(unpack('files-declared-converter'), './index.js') },
    { loads: "a folder's function", ms: milliseconds(unpack('folder-discovered-converter'), './index.js') },
    { loads: 'the DuckDB layer, at the first conversion', ms: milliseconds(scratch, '@duckdb/node-bindings') },
  ]);
}

/** The one step of a large file that is not parallel. */
async function timeCutting(): Promise<void> {
  const spec = declareFiles('cut', { columns: { id: 'bigint', note: 'string' } });
  const textOf = (start: string, row: (id: number) => string, end = ''): Buffer =>
    Buffer.from(start + Array.from({ length: 1e6 }, (_, id) => row(id)).join('') + end);
  const note = (id: number): string => `the note of row ${id}, which is about as long as a few columns together`;
  const plain = textOf('id;note\n', (id) => `${id};${note(id)}\n`);
  const array = textOf('[', (id) => `${JSON.stringify({ id, note: note(id) })},\n`, '{"id":0}]');
  const quoted = textOf('id,note\n', (id) => `"${id}","${note(id)}"\n`);
  const packed = gzipSync(plain);
  const inputs = [
    ['CSV', plain, plain, START],
    ['CSV, every field quoted', quoted, quoted, START],
    ['a JSON array', array, array, START],
    ['gzip', packed, plain, START],
    ['gzip, passing over what an earlier call has cut', packed, plain, { offset: plain.length, line: 1e6 + 2 }],
  ] as const;
  const rows = [];
  for (const [input, stored, text, from] of inputs) {
    const plan = planRead(stored.subarray(0, HEAD_BYTES), stored.length, spec) as ReadPlan;
    const start = performance.now();
    let pieces = 0;
    for await (const { end } of cutText([stored], plan, 2 ** 24, from)) if (end) pieces++;
    rows.push({ input, pieces, 'MB of text a second': text.length / 1000 / (performance.now() - start) });
  }
  printTable('Cutting a million rows in memory into pieces of 16 MiB', rows);
}

export async function run(): Promise<void> {
  write(join(root, 'lakewright.config.ts'), CONFIG);
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(projectRoot, join(root, 'node_modules/lakewright'));
  await timeCutting();
  timeManyFiles();
  timeSmallLogs();
  timeColdStarts();
}
