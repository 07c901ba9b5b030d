import { execFileSync, execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { codeHash, deflate, zip } from '../modules/core/zip';

const root = join(__dirname, '..');
const packageFor = (architecture: string): string => `@duckdb/node-bindings-linux-${architecture}`;
const BINARY_PACKAGE = packageFor('arm64');
const BINARY_FILES = ['LICENSE', 'duckdb.node', 'libduckdb.so'];
/** Where Lambda's Node runtime finds the module that the bundles leave out. */
const IN_LAYER = 'nodejs/node_modules/@duckdb/node-bindings';
/** Terraform sends the archive in the request, which Lambda limits. */
const LARGEST_DIRECT_UPLOAD = 50 * 2 ** 20;

interface Pinned {
  readonly version: string;
  readonly integrity: string;
}

function readJson<T>(path: string): T {
  return JSON.parse(readFileSync(path, 'utf8')) as T;
}

function pinned(name = BINARY_PACKAGE): Pinned {
  const lock = readJson<{ packages: Record<string, Pinned> }>(join(root, 'package-lock.json'));
  return lock.packages[`node_modules/${name}`] as Pinned;
}

/** Unpacks the pinned binary package below `scratch`, and returns its folder. */
export function downloadBinary(scratch: string, architecture = 'arm64'): string {
  const name = packageFor(architecture);
  const { version, integrity } = pinned(name);
  const command = `npm pack ${name}@${version} --json --prefer-offline --pack-destination "${scratch}"`;
  const [packed] = JSON.parse(execSync(command, { cwd: root, encoding: 'utf8' })) as [Pinned & { filename: string }];
  if (packed.integrity !== integrity) throw new Error(`${name} differs from the one in package-lock.json.`);
  execFileSync('tar', ['-xzf', packed.filename], { cwd: scratch });
  return join(scratch, 'package');
}

/** Only a Linux machine on Arm has Lambda's binary installed. */
function installedBinary(): string | undefined {
  const manifest = join(root, 'node_modules', BINARY_PACKAGE, 'package.json');
  return existsSync(manifest) && readJson<Pinned>(manifest).version === pinned().version
    ? dirname(manifest)
    : undefined;
}

export function layerArchive(binaryFolder: string): Buffer {
  const binaries = BINARY_FILES.map(
    (name) => [`${IN_LAYER}/${name}`, deflate(readFileSync(join(binaryFolder, name)))] as const,
  );
  const archive = zip({
    [`${IN_LAYER}/index.js`]: deflate("module.exports = require('./duckdb.node');\n"),
    ...Object.fromEntries(binaries),
  });
  if (archive.length > LARGEST_DIRECT_UPLOAD) throw new Error('The DuckDB layer is too large to upload directly.');
  return archive;
}

/** Builds can run side by side, so none may see half a file. */
function placeFile(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  write(draft);
  renameSync(draft, path);
}

function fillCache(cached: string): void {
  const scratch = mkdtempSync(join(tmpdir(), 'lakewright-layer-'));
  try {
    const archive = layerArchive(installedBinary() ?? downloadBinary(scratch));
    placeFile(cached, (draft) => writeFileSync(draft, archive));
    placeFile(`${cached}.sha256`, (draft) => writeFileSync(draft, codeHash(archive)));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Puts the layer, and its hash so that synth need not compute it, in `dist/layers/`. */
export function buildDuckDbLayer(dist: string): void {
  const recipe = [pinned().integrity, readFileSync(__filename), readFileSync(join(root, 'modules/core/zip.ts'))];
  const name = Buffer.from(codeHash(Buffer.from(recipe.join())), 'base64').toString('hex', 0, 8);
  const cached = join(root, 'node_modules/.cache/lakewright', `duckdb-${name}.zip`);
  if (!existsSync(`${cached}.sha256`)) fillCache(cached);

  const shipped = join(dist, 'layers/duckdb.zip');
  const hashOf = (path: string): string => (existsSync(`${path}.sha256`) ? readFileSync(`${path}.sha256`, 'utf8') : '');
  if (hashOf(shipped) === hashOf(cached)) return;
  for (const end of ['', '.sha256']) placeFile(shipped + end, (draft) => copyFileSync(cached + end, draft));
}
