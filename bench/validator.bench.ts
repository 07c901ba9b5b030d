import { buildSync } from 'esbuild';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { platform } from 'lakewright';
import type { FirehoseEvent } from '../engine/streams/firehose';
import { deployment } from '../model/platform/deployment';
import { validatorSettings } from '../model/streams/validator-settings';
import { bundleUserCode } from '../modules/core/user-code';
import { weather } from '../pipelines/weather';
import { cli, median, printTable, projectRoot, scratch, sharedData, timeCommand } from './measure';
import { batchOf, many, person } from './validator-inputs';

const REAL_WEATHER = sharedData('weather/world_cities_2024-09-26.json');

/** Both validators are timed bundled, as Lambda runs them. */
function bundledThroughput(): typeof import('./validator-throughput') {
  const outfile = join(scratch, 'throughput.js');
  buildSync({ entryPoints: [join(__dirname, 'validator-throughput.ts')], outfile, bundle: true, platform: 'node' });
  return createRequire(outfile)(outfile) as typeof import('./validator-throughput');
}

const COLD_START = `
const event = JSON.parse(require('node:fs').readFileSync('event.json', 'utf8'));
const now = () => [performance.now(), (process.cpuUsage().user + process.cpuUsage().system) / 1000];
const start = now();
const handler = require('./runtime').createHandler(require('./settings.json'), require('./user.js'));
const loaded = now();
handler(event).then(() => console.error(JSON.stringify([loaded[0] - start[0], ...now().map((end, at) => end - start[at])])));
`;

/** The built bundle in a new process, storing through the SDK to a server on loopback. */
async function coldStart(event: FirehoseEvent): Promise<void> {
  const folder = join(scratch, 'cold');
  const environments = { dev: { account: '111111111111', region: 'us-east-1' } };
  const deployed = deployment(platform({ name: 'bench', environments, datasets: [weather] }), 'dev');
  mkdirSync(folder);
  cpSync(join(projectRoot, 'dist/bundles/validator'), join(folder, 'runtime'), { recursive: true });
  writeFileSync(join(folder, 'settings.json'), JSON.stringify(validatorSettings(deployed, weather)));
  writeFileSync(join(folder, 'user.js'), [...bundleUserCode([weather.transform as string]).values()].join(''));
  writeFileSync(join(folder, 'index.js'), COLD_START);

  const s3 = createServer((request, response) => request.resume().on('end', () => response.end())).listen(
    0,
    '127.0.0.1',
  );
  await once(s3, 'listening');
  const env = {
    LAKEWRIGHT_DEPLOYMENT: 'bench-dev',
    AWS_ENDPOINT_URL: `http://127.0.0.1:${(s3.address() as AddressInfo).port}`,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'bench',
    AWS_SECRET_ACCESS_KEY: 'bench',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
  const rows = [];
  for (const records of [event.records.slice(0, 1), event.records]) {
    writeFileSync(join(folder, 'event.json'), JSON.stringify({ records }));
    const runs: number[][] = [];
    while (runs.length < 7) {
      runs.push(
        JSON.parse(
          (await promisify(execFile)(process.execPath, ['index.js'], { cwd: folder, env })).stderr,
        ) as number[],
      );
    }
    const [load = NaN, wall = NaN, cpu = NaN] = [0, 1, 2].map((at) => median(runs.map((run) => run[at] ?? NaN)));
    rows.push({ records: records.length, 'load ms': load, 'load to first reply ms': wall, 'its CPU ms': cpu });
  }
  s3.close();
  printTable("Validator: cold start, with the SDK and the storing of sources, without Node's own start or TLS", rows);
}

function localRuns(observations: readonly string[]): void {
  const write = (
    name: string,
    blocks: number,
    block: (index: number) => string | Buffer,
    [head, tail] = ['', ''],
  ): string => {
    const path = join(scratch, name);
    writeFileSync(path, head);
    for (let index = 0; index < blocks; index++) appendFileSync(path, block(index));
    appendFileSync(path, tail);
    return path;
  };
  const lines = (make: (index: number) => string) => (block: number) => `${many(10_000, block, make).join('\n')}\n`;
  const runs: [string, string, string[]][] = [
    ['371 real records', 'weather', [REAL_WEATHER]],
    [
      'JSON array',
      'weather',
      [write('w.json', 1000, (index) => `${index ? ',' : ''}${observations.join()}`, ['[', ']'])],
    ],
    ['JSON Lines, gzip', 'people', [write('p.jsonl.gz', 100, (index) => gzipSync(lines(person.json)(index)))]],
    ['CSV', 'people', [write('p.csv', 100, lines(person.csv), ['firstname,lastname,age\n', ''])]],
    ['XML', 'people', [write('p.xml', 30, lines(person.xml), ['<people>', '</people>'])]],
    [
      'all bad',
      'people',
      [
        write(
          'bad.jsonl',
          50,
          lines((index) => `{"age":"${index}?"}`),
        ),
      ],
    ],
    ['500 small files', 'people', many(500, 0, (index) => write(`${index}.json`, 1, () => person.json(index)))],
  ];
  const lake = join(scratch, 'lake');
  const prepare = (): void => rmSync(lake, { recursive: true, force: true });
  const rows = runs.map(([input, dataset, paths]) => {
    const command = [process.execPath, cli, 'run', dataset, ...paths, '--lake', lake];
    const { seconds, peakMegabytes, stdout } = timeCommand(command, {
      cwd: projectRoot,
      prepare,
      runs: paths[0] === REAL_WEATHER ? 5 : 1,
    });
    const MB = paths.reduce((sum, path) => sum + statSync(path).size, 0) / 1e6;
    return { input, MB, seconds, 'peak MB': peakMegabytes, result: stdout.split('\n')[0] ?? '' };
  });
  printTable('lakewright run on a stream', rows);
}

export async function run(): Promise<void> {
  if (!existsSync(REAL_WEATHER))
    return console.log('\nValidator: skipped, because the real weather records are absent.');
  const observations = (JSON.parse(readFileSync(REAL_WEATHER, 'utf8')) as unknown[]).map((each) =>
    JSON.stringify(each),
  );
  const event = batchOf((index) => observations[index % observations.length] as string);
  const { againstPowertools, erasures, shapes } = bundledThroughput();
  await againstPowertools(event);
  await erasures(event);
  await coldStart(event);
  await shapes();
  localRuns(observations);
}
