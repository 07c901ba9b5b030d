import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { probes } from '../aws/probes';
import { execute, lakewright } from '../support/cli';
import { tempFolder } from '../support/files';
import { startMoto } from '../support/servers';

// How `npm run test:aws` starts and cleans up, with a script in Terraform's place. deploy.test.ts runs its checks.
const account = { LAKEWRIGHT_TEST_ACCOUNT: '123456789012' };

let moto;
beforeAll(async () => (moto = await startMoto()));
afterAll(() => moto.stop());

/** `cases` are shell cases on a call, like "apply lake". */
async function trial(env, cases = '', ...args: string[]) {
  const folder = tempFolder({
    calls: '',
    terraform: `#!/bin/sh\ncall="$1 \${PWD##*-}"\necho "$call" >> "$(dirname "$0")/calls"\ncase "$call" in ${cases} esac\n`,
  });
  chmodSync(join(folder, 'terraform'), 0o755);
  const outcome = await execute(process.execPath, ['--require', 'tsx/cjs', '__tests__/aws/main.ts', ...args], {
    env: { ...moto.env, TERRAFORM_BINARY_NAME: join(folder, 'terraform'), LAKEWRIGHT_TEST_ACCOUNT: '', ...env },
  });
  const calls = readFileSync(join(folder, 'calls'), 'utf8').match(/^(apply|destroy).*/gm) ?? [];
  return { ...outcome, calls, folder: /--remove "(.*)"/.exec(outcome.stdout)?.[1] };
}

test.each([
  ['no account', {}, 2, 'LAKEWRIGHT_TEST_ACCOUNT=111111111111'],
  ['no region', { ...account, AWS_REGION: '' }, 2, 'which AWS bills'],
  ['another account', { LAKEWRIGHT_TEST_ACCOUNT: '999999999999' }, 1, 'the credentials are of account 123456789012'],
])('it refuses to start with %s', async (_, env, status, message) => {
  expect(await trial(env)).toMatchObject({ status, stderr: expect.stringContaining(message), calls: [] });
});

test('each pipeline that fails is named, and everything is destroyed', async () => {
  const { status, stdout, calls } = await trial(
    account,
    'apply*) echo "apply as $AWS_ACCESS_KEY_ID" >> "$(dirname "$0")/calls";;',
  );
  expect(stdout.match(/^\| The \w+ pipeline .* \| no \| lakewright (send|load) /gm).length).toBeGreaterThan(5);
  expect(stdout).toContain('| The apply role deploys the lake and the warehouse | yes |');
  expect(stdout).toContain('| QuickSight takes the dashboards | not run |');
  // The keys of a role's session start with ASIA.
  expect(calls.filter((call) => call.includes(' as ')).map((call) => call.includes('ASIA'))).toEqual([
    false,
    true,
    true,
    true,
  ]);
  expect(calls.slice(-3)).toEqual(['destroy warehouse', 'destroy lake', 'destroy bootstrap']);
  expect(status).toBe(1);
});

test('an interruption stops Terraform, and what it had begun is destroyed', async () => {
  const waits = `'apply lake') trap 'exit 1' INT; kill -INT $PPID; while :; do sleep 0.1; done;;`;
  const { status, stderr, calls, folder } = await trial(account, `${waits} 'destroy lake') kill -INT $PPID;;`);
  expect(calls).toEqual(['apply bootstrap', 'apply lake', 'destroy lake', 'destroy bootstrap']);
  expect([status, existsSync(folder)]).toEqual([1, false]);
  expect(stderr).toContain('Interrupted.');
});

test('a stack that cannot be destroyed keeps its state, for --remove', async () => {
  const { status, stderr, calls, folder } = await trial(account, `[ad]*' warehouse') echo no capacity; exit 1;;`);
  expect(calls.slice(2)).toEqual(['apply warehouse', 'destroy warehouse', 'destroy warehouse', 'destroy lake']);
  expect(stderr).toMatch(/no capacity.*still cost money: warehouse, bootstrap/s);
  expect(status).toBe(1);

  expect(await trial(account, '', '--remove', folder)).toMatchObject({
    status: 0,
    calls: ['destroy warehouse', 'destroy bootstrap'],
  });
  expect(existsSync(folder)).toBe(false);
});

test("each probe passes on the local lake, so a failure on AWS is AWS's answer", async () => {
  const cwd = tempFolder();
  const write = (name, content) => (writeFileSync(join(cwd, name), content), join(cwd, name));
  const declare = async (widened) =>
    void write(
      'lakewright.config.ts',
      `import { platform } from 'lakewright';
      import { probeDeclarations } from ${JSON.stringify(join(__dirname, '../aws/probes'))};
      const environments = { a: { account: '123456789012', region: 'us-east-1' } };
      export default platform({ name: 'lw', environments, ...probeDeclarations(${widened}) });`,
    );
  await declare(false);
  const locally = async (command, ...args) => {
    const { status, stdout, stderr } = await lakewright([command === 'send' ? 'run' : command, ...args.slice(0, -2)], {
      cwd,
    });
    if (status !== 0) throw new Error(stderr);
    return stdout;
  };
  const subject = {
    environment: 'a',
    lakewright: locally,
    eventually: (check) => check(),
    write,
    asReader: async (query) =>
      (await locally('query', query.replace('warehouse.', ''), '--format', 'csv', '--env', 'a'))
        .trim()
        .split(/\r?\n/)
        .slice(1),
    widen: () => declare(true),
  };
  const answers = [];
  for (const probe of Object.values(probes(subject))) answers.push(await probe());
  expect(answers.at(-1)).toMatch(/^from \d+ seconds/);
});
