import { Command } from 'commander';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { register } from '../../cli/query/commands';
import { UsageError } from '../../model/core/errors';
import { cliPath } from '../support/cli';
import { tempFolder } from '../support/files';
import { startAthena } from '../engine/query/support';

const folder = tempFolder({
  'lakewright.config.ts': `
    import { platform, savedQuery, sql, view } from 'lakewright';
    const numbers = view('numbers', { columns: { n: 'int' }, sql: sql\`SELECT * FROM (VALUES 1, 2) t(n)\` });
    const above = savedQuery('above', { parameters: { least: 'int' }, sql: ({ least }) => sql\`SELECT n FROM \${numbers} WHERE n > \${least}\` });
    export default platform({
      name: 'acme', environments: { dev: { account: '123456789012', region: 'us-east-1' } }, views: [numbers], queries: [above],
    });`,
  'prices.csv': 'Price list\n\nCity;Unit Price;Sold\nSuva;1,5;7\nOslo;2,25;\n',
  'dates.csv': 'day\n03/04/2020\n',
});

async function cli(args, started = (child) => child.stdin.end(), env = {}) {
  const child = spawn(process.execPath, [cliPath, 'query', ...args], { cwd: folder, env: { ...process.env, ...env } });
  started(child);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

/** Without a project, in this process. */
async function onFile(statement, file, ...args) {
  jest.spyOn(console, 'error').mockImplementation();
  const write = jest.spyOn(process.stdout, 'write').mockImplementation(() => true);
  const program = new Command().exitOverride().configureOutput({ writeErr: () => undefined });
  register(program);
  try {
    const source = file ? ['--file', join(folder, file)] : [];
    await program.parseAsync(['query', statement, '--format', 'csv', ...source, ...args], { from: 'user' });
    return write.mock.calls.map(([chunk]) => chunk).join('');
  } finally {
    write.mockRestore();
  }
}

test('a saved query and a view run by name, and SQL can come from stdin', async () => {
  const [saved, piped] = await Promise.all([
    cli(['above', '--param', 'least=1', '--format', 'json']),
    cli(['-'], (child) => child.stdin.end('Numbers\n')),
  ]);
  expect(saved).toEqual({ status: 0, stdout: '[\n{"n":2}\n]\n', stderr: '' });
  expect(piped).toEqual({ status: 0, stdout: 'n\n-\n1\n2\n(2 rows)\n', stderr: '' });
});

test("--file reads a file as people save it, with Athena's arithmetic", async () => {
  expect(await onFile('SELECT s.city, unit_price, sold / 2 FROM S3Object s', 'prices.csv')).toBe(
    'city,unit_price,_col2\nSuva,1.5,3\nOslo,2.25,\n',
  );
  expect(await onFile('SELECT month(day) AS m FROM s3object', 'dates.csv', '--date-order', 'day-first')).toBe('m\n4\n');
  await expect(onFile('SELECT * FROM prices', 'prices.csv')).rejects.toThrow(
    'With --file, the only table is s3object.',
  );
});

test('the built command tells the errors of --file apart', async () => {
  const [refused, misused] = await Promise.all([
    cli(['SELECT 1 / 0 FROM s3object', '--file', 'dates.csv', '--date-order', 'day-first']),
    cli(['SELECT 1', '--file', 's3://bucket/folder/']),
  ]);
  expect(refused).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(/^.*by zero.*\n$/) });
  expect(misused.status).toBe(2);
});

test.each([
  [' ', undefined],
  ['SELECT 1', undefined, '--delimiter', ';'],
  ['SELECT 1', 'prices.csv', '--param', 'a=1'],
  ['SELECT 1', undefined, '--file', 's3://bucket/folder/'],
])('wrong usage is told apart (%#)', (...args) => expect(onFile(...args)).rejects.toBeInstanceOf(UsageError));

test('an interrupt cancels the query on Athena', async () => {
  let child;
  const athena = await startAthena({
    StartQueryExecution: () => ({ QueryExecutionId: 'q1' }),
    GetQueryExecution: () => new Promise(() => child.kill('SIGINT')),
    StopQueryExecution: () => ({}),
  });
  const identity = '<GetCallerIdentityResult><Account>123456789012</Account></GetCallerIdentityResult>';
  const sts = createServer((_, reply) => reply.end(`<Response>${identity}</Response>`)).listen(0, '127.0.0.1');
  await once(sts, 'listening');
  const outcome = await cli(['above', '--param', 'least=1', '--env', 'dev'], (started) => (child = started), {
    AWS_ENDPOINT_URL_STS: `http://127.0.0.1:${sts.address().port}`,
  });
  athena.stop();
  sts.close();
  expect(outcome).toEqual({ status: 1, stdout: '', stderr: 'Interrupted. Query q1 was cancelled.\n' });
  expect(athena.calls.at(0).QueryString).toBe(`SELECT n FROM "numbers" WHERE n > CAST('1' AS integer)`);
  expect(athena.calls.at(-1)).toEqual({ action: 'StopQueryExecution', QueryExecutionId: 'q1' });
});
