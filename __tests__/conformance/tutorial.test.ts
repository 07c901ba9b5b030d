import { readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../support/files';
import { follow } from '../support/follow-page';
import { committedCopy, expectProjectWorks, shell } from '../support/installed';
import { startMoto } from '../support/servers';
import { keepStateLocally } from '../support/terraform';

jest.setTimeout(900_000);

const folder = tempFolder();
let moto;
afterAll(() => moto?.stop());

beforeAll(async () => {
  const copy = await committedCopy();
  await shell(copy, 'npm', 'ci');
  await shell(copy, 'npm', 'pack');
  await shell(folder, 'npm', 'init', '-y');
  await shell(
    folder,
    'npm',
    'install',
    join(
      copy,
      readdirSync(copy).find((name) => name.endsWith('.tgz')),
    ),
  );
});

test('from the packed tarball in an empty folder, the tutorial works as it is written, with moto for AWS', async () => {
  async function prepare(command: string, cwd: string) {
    // The page has this step in a block that is not run, since its output varies.
    if (command.startsWith('cd ')) await shell(join(cwd, command.slice('cd '.length)), 'npm', 'install');
    if (!command.startsWith('terraform')) return {};
    // In place of the bootstrap stack, which the reader has applied.
    keepStateLocally(join(cwd, 'cdktf.out/stacks/dev-lake'));
    moto ??= await startMoto();
    return moto.env;
  }
  const project = await follow('tutorial.md', { installedIn: folder, prepare });
  expect(readFileSync(join(project, '.lake/report.html'), 'utf8')).toContain('Revenue by day');
  await shell(project, 'npm', 'test');
});

test('with the same packages, init makes a project that works, with types', async () => {
  await shell(folder, 'npx', '--no', 'lakewright', 'init', 'second');
  renameSync(join(folder, 'shop/node_modules'), join(folder, 'second/node_modules'));
  await expectProjectWorks(join(folder, 'second'));
});
