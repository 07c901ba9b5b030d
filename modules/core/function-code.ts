import type { IConstruct } from 'constructs';
import { readdirSync, readFileSync } from 'node:fs';
import { builtFile } from './built-file';
import { bundleUserCode } from './user-code';
import { codeHash, deflate, uncompressed, zip, type Deflated } from './zip';

export interface FunctionCode {
  /** The name of the file in `lambda/` that exports `createHandler(settings, userModule)`. */
  readonly handler: string;
  /** The handler's code comes from `Packager.layer`, which keeps the zips of many like functions small. */
  readonly isHandlerInLayer?: boolean;
  /** Stored in the zip as JSON, because environment variables stop at 4 KB. */
  readonly settings?: unknown;
  /** The absolute path of a user's module. */
  readonly userCode?: string;
}

const packageOf = (handler: string): string => `lakewright-${handler}`;

function builtRuntime(handler: string): [name: string, file: Deflated][] {
  const folder = builtFile(`bundles/${handler}`);
  const read = (name: string): Buffer<ArrayBuffer> => readFileSync(`${folder}/${name}`);
  const names = readdirSync(folder).filter((name) => name.endsWith('.js'));
  return names.sort().map((name) => [name, deflate(read(name), read(`${name}.deflate`))]);
}

/** Packs the functions of one app, doing the work that they share once. */
export class Packager {
  private static readonly ofApp = new WeakMap<IConstruct, Packager>();
  private readonly entries = new Map<string, Deflated>();
  private readonly runtimes = new Map<string, [name: string, file: Deflated][]>();
  private readonly userModules = new Map<string, Deflated | undefined>();

  static of(scope: IConstruct): Packager {
    const packager = this.ofApp.get(scope.node.root) ?? new Packager();
    this.ofApp.set(scope.node.root, packager);
    return packager;
  }

  /** The zip is made when asked for, by which time every user module is known. Only its hash is kept in memory. */
  prepare(code: FunctionCode): { archive(): Buffer; hash(): string } {
    const { userCode } = code;
    if (userCode) this.userModules.set(userCode, this.userModules.get(userCode));
    let hash: string | undefined;
    const archive = (): Buffer => {
      const packed = this.pack(code);
      hash ??= codeHash(packed);
      return packed;
    };
    return { archive, hash: () => (hash ??= codeHash(this.pack(code))) };
  }

  /** The zip of a layer that holds a handler's code. */
  layer(handler: string): Buffer {
    return zip(this.runtime(handler, `nodejs/node_modules/${packageOf(handler)}`));
  }

  private pack({ handler, isHandlerInLayer, settings = {}, userCode }: FunctionCode): Buffer {
    const parts = ["require('./settings.json')", ...(userCode ? ["require('./user.js')"] : [])];
    const runtime = isHandlerInLayer ? packageOf(handler) : './runtime';
    return zip({
      'index.js': this.entry(`exports.handler = require('${runtime}').createHandler(${parts.join(', ')});\n`),
      ...(!isHandlerInLayer && this.runtime(handler, 'runtime')),
      'settings.json': uncompressed(JSON.stringify(settings)),
      ...(userCode && { 'user.js': this.userModule(userCode) }),
    });
  }

  private entry(code: string): Deflated {
    const entry = this.entries.get(code) ?? deflate(code);
    this.entries.set(code, entry);
    return entry;
  }

  private runtime(handler: string, folder: string): Record<string, Deflated> {
    const files = this.runtimes.get(handler) ?? builtRuntime(handler);
    this.runtimes.set(handler, files);
    return Object.fromEntries(files.map(([name, file]) => [`${folder}/${name}`, file]));
  }

  private userModule(path: string): Deflated {
    if (!this.userModules.get(path)) {
      const pending = [...this.userModules.keys()].filter((each) => !this.userModules.get(each));
      for (const [each, bundle] of bundleUserCode(pending)) this.userModules.set(each, deflate(bundle));
    }
    return this.userModules.get(path) as Deflated;
  }
}
