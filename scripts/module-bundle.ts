import { build } from 'esbuild';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';

const BUNDLE = 'declarations.js';

/** esbuild ends a file with this dead code, from which Node learns the names that an ES module can import. */
const EXPORTED_NAMES = /^0 && \(module\.exports = \{[^}]*\}\);$/m;

/**
 * Moves compiled files into one, because Node takes longer to find and open a small file than to run it. Each still runs
 * only when it is first imported, and leaves a file at its old path that hands out its exports.
 * @param apart the other files that `paths` import.
 */
export async function bundleModules(dist: string, paths: readonly string[], apart: string[]): Promise<void> {
  const idOf = (path: string): string => JSON.stringify(`./${relative(dist, path).replaceAll(sep, posix.sep)}`);
  const loaders = paths.map((path) => `${idOf(path)}: () => require(${idOf(path)})`);
  await build({
    absWorkingDir: dist,
    stdin: { contents: `module.exports = { ${loaders.join()} };`, resolveDir: dist },
    outfile: join(dist, BUNDLE),
    bundle: true,
    packages: 'external',
    external: apart,
    platform: 'node',
    target: 'node20',
    logLevel: 'error',
  });
  for (const path of paths) {
    const bundle = JSON.stringify(`./${relative(dirname(path), join(dist, BUNDLE))}`);
    const [names = ''] = EXPORTED_NAMES.exec(readFileSync(path, 'utf8')) ?? [];
    writeFileSync(path, `module.exports = require(${bundle})[${idOf(path)}]();\n${names}\n`);
  }
}
