import { build, transform } from 'esbuild';
import { deflateSync } from 'fflate';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const FOR_NODE = { platform: 'node', target: 'node20', minify: true, logLevel: 'error' } as const;

/** What a handler imports only when needed goes into files of its own, so that a cold start does not parse it. */
async function bundleHandler(root: string, source: string, outdir: string): Promise<void> {
  const { outputFiles } = await build({
    ...FOR_NODE,
    absWorkingDir: root,
    entryPoints: [{ in: source, out: 'index' }],
    outdir,
    bundle: true,
    // esbuild splits only ES modules, and Node loads CommonJS sooner.
    format: 'esm',
    splitting: true,
    chunkNames: '[hash]',
    mainFields: ['module', 'main'],
    alias: { '@aws-sdk/credential-provider-node': './scripts/lambda-credentials.ts' },
    // The native binary comes from the shared layer.
    external: ['@duckdb/node-bindings'],
    write: false,
  });
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir, { recursive: true });
  const asCommonJs = { ...FOR_NODE, format: 'cjs', supported: { 'dynamic-import': false } } as const;
  await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { code } = await transform(text, asCommonJs);
      writeFileSync(path, code);
      writeFileSync(`${path}.deflate`, deflateSync(Buffer.from(code)));
    }),
  );
}

/** Each `lambda/NAME.ts` becomes the folder `dist/bundles/NAME/`, which synth zips with its settings. */
export async function bundleHandlers(root: string, dist: string): Promise<void> {
  const sources = readdirSync(join(root, 'lambda')).filter((name) => name.endsWith('.ts'));
  await Promise.all(
    sources.map((name) => bundleHandler(root, `lambda/${name}`, join(dist, 'bundles', basename(name, '.ts')))),
  );
}
