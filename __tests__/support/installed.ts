import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from './cli';
import { projectRoot, tempFolder } from './files';

export async function shell(cwd, program, ...args) {
  const { status, stdout, stderr } = await execute(program, args, {
    cwd,
    env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false' },
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Packing rebuilds dist, which other tests are using, so both sources come from a copy. */
export async function committedCopy() {
  const copy = tempFolder();
  await shell(
    projectRoot,
    'sh',
    '-c',
    'git ls-files -co --exclude-standard -z | tar -c --null -T - --ignore-failed-read | tar -x -C "$0"',
    copy,
  );
  await shell(copy, 'git', 'init', '--quiet');
  await shell(copy, 'git', 'add', '.');
  await shell(
    copy,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '-m',
    'Copy',
  );
  return copy;
}

const ownStack = /^```ts\n(import \{ AwsProvider.*?)^```/ms.exec(
  readFileSync(join(projectRoot, 'docs/environments.md'), 'utf8'),
)[1];

/** Tries a project that `init` has made and whose packages are installed. */
export async function expectProjectWorks(project: string) {
  expect(await shell(project, 'npm', 'start')).toMatch(/orders: 3 rows landed, 1 rejected.*dev-lake/s);
  expect(
    await shell(project, 'npx', '--no', 'lakewright', 'query', 'SELECT count(*) AS n FROM orders', '--format', 'csv'),
  ).toMatch(/^n\s+3\s*$/);
  expect(await shell(project, 'npx', '--no', 'cdktf', 'synth')).toContain('dev-lake');

  const own = join(project, 'own');
  mkdirSync(own);
  writeFileSync(join(own, 'stack.ts'), ownStack);
  await shell(own, 'npx', '--no', 'tsx', 'stack.ts');
  const { resource } = JSON.parse(readFileSync(join(own, 'cdktf.out/stacks/mine/cdk.tf.json'), 'utf8'));
  expect(resource.aws_kinesis_stream['stream-clicks'].shard_level_metrics).toEqual(['IncomingBytes']);
  await shell(project, 'npm', 'test');

  writeFileSync(
    join(project, 'wrong.ts'),
    "import { stream } from 'lakewright';\nstream('a', { columns: { id: 'integer' } });",
  );
  await expect(shell(project, 'npm', 'test')).rejects.toThrow(/wrong.ts\(2/);
}
