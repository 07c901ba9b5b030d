import Module, { createRequire } from 'node:module';
import { join, resolve, sep } from 'node:path';
import { register } from 'tsx/cjs/api';

interface Loader {
  _resolveFilename(request: string, parent?: Pick<Module, 'filename'>, ...options: unknown[]): string;
  readonly _extensions: Record<'.js', (module: Module, path: string) => unknown>;
}

type Exports = Record<string, unknown>;

const isOwn = (path?: string): boolean => path?.startsWith(join(__dirname, '..') + sep) ?? false;

/** Lakewright's own files are compiled already, and load in half the time without the hooks of tsx. */
function registerTypeScript(): () => void {
  const loader = Module as unknown as Loader;
  const [resolveOwn, loadOwn] = [loader._resolveFilename, loader._extensions['.js']];
  const unregister = register();
  const [resolveAny, loadAny] = [loader._resolveFilename, loader._extensions['.js']];
  loader._resolveFilename = (request, parent, ...options) =>
    // Users' files get the copy of Lakewright that is running, wherever they are.
    /^lakewright(\/|$)/.test(request)
      ? resolveOwn.call(Module, request, module)
      : (isOwn(parent?.filename) ? resolveOwn : resolveAny).call(Module, request, parent, ...options);
  loader._extensions['.js'] = (loaded, path) => (isOwn(path) ? loadOwn : loadAny)(loaded, path);
  return () => {
    unregister();
    loader._resolveFilename = resolveOwn;
    loader._extensions['.js'] = loadOwn;
  };
}

const PRINTERS = ['log', 'info', 'debug', 'dir'] as const;
let diversions = 0;
let printers: object = {};

/** Sends what users' code logs to stderr, where it spoils no result, until the returned function is called. */
export function divertConsole(): () => void {
  if (diversions++ === 0) {
    printers = Object.fromEntries(PRINTERS.map((name) => [name, Reflect.get(console, name)]));
    for (const name of PRINTERS) console[name] = (...values: unknown[]) => console.error(...values);
  }
  return () => void (--diversions === 0 && Object.assign(console, printers));
}

function load(path: string): Exports {
  const restore = divertConsole();
  try {
    return createRequire(resolve(path))(resolve(path)) as Exports;
  } finally {
    restore();
  }
}

let staysRegistered = false;

/** Loads a user's TypeScript or JavaScript module, such as a transform, which may import more while it runs. */
export function loadUserModule(path: string): Exports {
  if (!staysRegistered) registerTypeScript();
  staysRegistered = true;
  return load(path);
}

/** Loads a module that only declares. The hooks are removed afterwards, because they slow every later import. */
export function loadDeclarations(path: string): Exports {
  if (staysRegistered) return load(path);
  const unregister = registerTypeScript();
  try {
    return load(path);
  } finally {
    unregister();
  }
}
