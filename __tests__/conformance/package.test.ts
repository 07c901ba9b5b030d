import { join } from 'node:path';
import { tempFolder } from '../support/files';
import { committedCopy, expectProjectWorks, shell } from '../support/installed';

// The tutorial's test installs the tarball.
test('installed from a git URL, init makes a project that works, with types', async () => {
  const outside = tempFolder({ 'package.json': '{}' });
  await shell(outside, 'npm', 'install', `git+file://${await committedCopy()}`);
  await shell(outside, 'npx', '--no', 'lakewright', 'init', 'shop');
  const project = join(outside, 'shop');
  await shell(project, 'npm', 'install');
  await expectProjectWorks(project);
}, 900_000);
