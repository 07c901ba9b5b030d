import { dirname, join } from 'node:path';

/** A file of the built package, such as `builtFile('bundles/validator')`. */
export function builtFile(path: string): string {
  return join(dirname(require.resolve('lakewright/package.json')), 'dist', path);
}
