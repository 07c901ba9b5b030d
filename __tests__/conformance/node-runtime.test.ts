import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { execute } from '../support/cli';
import { tempFolder } from '../support/files';
import { duckDbForNode24 } from '../support/node24';
import { shippedStacks } from '../support/shipped';

// These use the Node that Lambda has. disposable.test.ts imports and lands a file on it too.
const { stacks } = shippedStacks();
const functions = ['lake', 'warehouse', 'dashboards'].flatMap((purpose) => {
  const { folder, ofType } = stacks[`staging-${purpose}`];
  return ofType('aws_lambda_function').map((each) => ({ ...each, folder }));
});
const unpacked = ({ folder, filename }) =>
  tempFolder(unzipSync(readFileSync(join(folder, filename.replace('${path.module}', '.')))));

async function onNode24(script: string, args: string[], env = {}) {
  const { status, stdout, stderr } = await execute('node24', ['-e', script, ...args], { env });
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
}

test('each function starts on its runtime, with no warning', async () => {
  const lake = stacks['staging-lake'];
  const code = lake.ofType('aws_lambda_layer_version').filter(({ layer_name }) => !layer_name.endsWith('duckdb'));
  const layers = [duckDbForNode24(), ...code.map((each) => join(unpacked({ ...each, ...lake }), 'nodejs'))];
  const NODE_PATH = layers.map((layer) => join(layer, 'node_modules')).join(':');
  const variables = Object.assign({}, ...functions.map(({ environment }) => environment.variables));
  const script = `for (const folder of process.argv.slice(1))
    console.log('nodejs' + parseInt(process.versions.node) + '.x', typeof require(folder + '/index.js').handler)`;
  const started = await onNode24(script, functions.map(unpacked), { ...variables, NODE_PATH });
  expect(started.trim().split('\n')).toEqual(functions.map(({ runtime }) => `${runtime} function`));
});

test('a validator transforms packed rows there, and keeps their source', async () => {
  const written = [];
  const bucket = createServer((request, reply) => {
    written.push(request.url);
    request.resume().on('end', () => reply.writeHead(200, { etag: '"1"' }).end());
  });
  await once(bucket.listen(0, '127.0.0.1'), 'listening');
  const validator = functions.find(({ function_name }) => function_name.endsWith('-weather-validator'));
  const rows = ['Suva', 'Nadi'].map((name) => JSON.stringify({ name, dt: 1727308800, main: { temp: 300 } }));
  const records = [{ recordId: '1', approximateArrivalTimestamp: Date.now(), data: btoa(rows.join('\n')) }];
  const script = `require(process.argv[1] + '/index.js').handler(JSON.parse(process.argv[2]))
    .then(({ records }) => console.log(atob(records[0].data)))`;
  const env = { ...validator.environment.variables, AWS_ENDPOINT_URL: `http://127.0.0.1:${bucket.address().port}` };
  const output = await onNode24(script, [unpacked(validator), JSON.stringify({ records })], env).finally(() =>
    bucket.close(),
  );
  expect(output.match(/"city":"\w+"/g)).toEqual(['"city":"Suva"', '"city":"Nadi"']);
  expect(written).toContainEqual(expect.stringContaining('/sources/weather/'));
});
