import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

test.each(['lakewright', 'lakewright/cdktf'])('an ES module can import each export of %s by name', (entry) => {
  const script = `import * as named from '${entry}';
    console.log(JSON.stringify([Object.keys(named), Object.keys(named.default)]));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '--eval', script], {
    cwd: join(__dirname, '../..'),
  });
  const [importable, exported] = JSON.parse(String(printed));
  expect(exported).not.toEqual([]);
  expect(importable).toEqual(expect.arrayContaining(exported));
});
