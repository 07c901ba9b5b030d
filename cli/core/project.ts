import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Declaration } from '../../model/core/declaration';
import { LakewrightError, messageOf } from '../../model/core/errors';
import { isRecord } from '../../model/core/rules';
import { suggest } from '../../model/core/text';
import { advance, layoutOf, type Lock } from '../../model/lock/lock';
import type { Platform } from '../../model/platform/platform';
import { readLock } from '../../stacks/lock-file';
import { loadDeclarations } from '../../runtime/user-modules';
import type { Project } from '../../engine/core/target';

export const projectFolder = (config: string): string => dirname(resolve(config));

/** Refuses a platform that the lock refuses, because its code would misread or spoil what is stored. */
export function loadProject(
  config: string,
  amended: (lock: Lock, platform: Platform) => Lock = (lock) => lock,
): Project {
  const platform = loadPlatform(config);
  const folder = projectFolder(config);
  return { platform, folder, layout: layoutOf(advance(amended(readLock(folder), platform), platform)) };
}

export function loadPlatform(config: string): Platform {
  if (!existsSync(config)) {
    throw new LakewrightError(
      `${config} does not exist. Name the platform with --config, or start one with "lakewright init DIR".`,
    );
  }
  let exported: unknown;
  try {
    exported = loadDeclarations(config).default;
  } catch (error) {
    throw error instanceof LakewrightError
      ? error
      : new LakewrightError(`${config} cannot be loaded: ${messageOf(error)}`);
  }
  if (isRecord(exported) && exported.kind === 'platform') return exported as unknown as Platform;
  throw new LakewrightError(`${config} exports no platform. End it with: export default platform({ … }).`);
}

/** The declaration that a user named on the command line. */
export function findDeclared<T extends Declaration>(declarations: readonly T[], name: string, noun = 'dataset'): T {
  const found = declarations.find((declaration) => declaration.name === name);
  if (found) return found;
  const known = declarations.map((declaration) => declaration.name);
  throw new LakewrightError(`No ${noun} is named "${name}". ${suggest(name, known, 'Declared')}`);
}
