import { build, type BuildOptions, type OutputFile } from 'esbuild';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { buildDuckDbLayer } from './duckdb-layer';
import { bundleHandlers } from './handler-bundles';
import { bundleModules } from './module-bundle';
import { sourceStamp } from './source-stamp';

const root = join(__dirname, '..');
const dist = join(root, 'dist');
const layers = 'model sql ingest runtime engine producer testing review report modules stacks lambda cli'.split(' ');
/** Hundreds of small files, of which every command loads many and a synth nearly all. */
const BUNDLED = ['index.js', 'model', 'sql', 'modules', 'stacks'];
/** `--help` needs only these, and is quicker without the bundle. */
const APART = ['core/errors', 'core/rules', 'core/text', 'files/read-options'].map((name) =>
  join(dist, `model/${name}.js`),
);

const EXPORTS_AS_GETTERS = /^__export\(\w+, \{([^}]*)\}\);\nmodule\.exports = __toCommonJS\(\w+\);$/m;

/**
 * esbuild exports through two layers of getters, which cost an eighth of a command's start and a twentieth of the time
 * that a row takes. No export is ever reassigned, so they can be plain values. A file with `export *` stays as it is.
 */
function withPlainExports(code: string): string {
  const [getters, members] = EXPORTS_AS_GETTERS.exec(code) ?? [];
  if (!getters || !members || code.includes('__reExport(')) return code;
  const functions = new Set([...code.matchAll(/^(?:async )?function\*? (\w+)/gm)].map(([, name]) => name));
  const [first, last] = [["Object.defineProperty(exports, '__esModule', { value: true });"], [] as string[]];
  // Functions come first, because two files that import each other may use them while they load.
  for (const [, name, value] of members.matchAll(/([\w$]+): \(\) => ([^,\n]+)/g))
    (functions.has(value) ? first : last).push(`exports.${name} = ${value};`);
  return `${code.replace(getters, () => first.join('\n'))}${last.join('\n')}\n`;
}

const DUCKDB_API = { name: '@duckdb/node-api', bundle: join(dist, 'bundles/duckdb-api.js') };

/** DuckDB's API is some 180 files, which take four times as long to load as one. */
async function bundleDuckDbApi(): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: [DUCKDB_API.name],
    outfile: DUCKDB_API.bundle,
    bundle: true,
    minifyWhitespace: true,
    platform: 'node',
    target: 'node20',
    external: ['@duckdb/node-bindings'],
    logLevel: 'error',
  });
}

function withBundledDuckDbApi(code: string, path: string): string {
  const bundle = `./${relative(dirname(path), DUCKDB_API.bundle).replaceAll(sep, '/')}`;
  return code.replaceAll(`require("${DUCKDB_API.name}")`, `require("${bundle}")`);
}

const PACKAGE_OPTIONS = {
  absWorkingDir: root,
  outdir: dist,
  outbase: root,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  supported: { 'dynamic-import': false },
  write: false,
  logLevel: 'error',
} satisfies BuildOptions;

/**
 * `query --file` starts sooner from one file. It loads no project, so it may have its own copy of every module but the
 * errors, which the CLI tells apart by their classes. The S3 store stays out because it is seldom needed.
 */
async function bundleFileQuery(): Promise<OutputFile[]> {
  const shared = ['model/core/errors', 'runtime/s3-store'];
  const { outputFiles } = await build({
    ...PACKAGE_OPTIONS,
    entryPoints: ['cli/query/file.ts'],
    bundle: true,
    packages: 'external',
    plugins: [
      {
        name: 'shared',
        setup: (bundler) =>
          bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
            const found = shared.find((name) => join(root, name) === join(resolveDir, path));
            return found ? { path: `../../${found}`, external: true } : undefined;
          }),
      },
    ],
  });
  return outputFiles;
}

/** File by file, so that a command runs only what it uses. */
async function compilePackage(): Promise<void> {
  const entryPoints = ['index.ts', ...layers.map((layer) => `${layer}/**/*.ts`)];
  const [{ outputFiles }, bundled] = await Promise.all([build({ ...PACKAGE_OPTIONS, entryPoints }), bundleFileQuery()]);
  // The bundle replaces the file of its name.
  for (const { path, text } of [...outputFiles, ...bundled]) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, withBundledDuckDbApi(withPlainExports(text), path), {
      mode: text.startsWith('#!') ? 0o755 : 0o644,
    });
  }
  for (const layer of layers.filter((name) => existsSync(join(root, name)))) {
    cpSync(join(root, layer), join(dist, layer), { recursive: true, filter: (path) => !path.endsWith('.ts') });
  }
  const isBundled = (path: string): boolean =>
    BUNDLED.includes(relative(dist, path).split(sep)[0]!) && !APART.includes(path);
  await bundleModules(dist, outputFiles.map(({ path }) => path).filter(isBundled), APART);
}

/** The script that the report inlines. */
async function bundleReportPage(): Promise<void> {
  const entry = join(root, 'report/browser/main.ts');
  await build({
    entryPoints: [entry],
    outfile: join(dist, 'bundles/report-page.js'),
    bundle: true,
    minify: true,
    format: 'iife',
    target: 'es2022',
    logLevel: 'error',
  });
}

async function main(): Promise<void> {
  if (process.argv.includes('--clean')) rmSync(dist, { recursive: true, force: true });
  const stampFile = join(dist, '.stamp');
  const stamp = sourceStamp([...layers, 'index.ts', 'scripts', 'package-lock.json'].map((path) => join(root, path)));
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  await Promise.all([
    compilePackage(),
    bundleDuckDbApi(),
    bundleHandlers(root, dist),
    bundleReportPage(),
    buildDuckDbLayer(dist),
  ]);
  writeFileSync(stampFile, stamp);
}

void main();
