import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LakewrightError } from '../model/core/errors';
import { advance, deletedIn, layoutOf } from '../model/lock/lock';
import { deployment, type Deployment } from '../model/platform/deployment';
import type { Platform } from '../model/platform/platform';
import { projectionWarnings } from '../model/platform/projection-warnings';
import { quotaWarnings } from '../model/platform/quota-needs';
import { App } from '../modules/core/cdktf';
import { withQuickSynth } from '../modules/core/quick-synth';
import { addEnvironment } from './environment';
import { readLock, writeLock } from './lock-file';

export interface SynthesisOptions {
  /** Holds the config, and beside it the lock. */
  readonly folder: string;
  /** @default what the cdktf command asks for, or `cdktf.out` */
  readonly outdir?: string;
}

/**
 * Checks the platform against the lock, writes the stacks of every environment, and returns their names.
 *
 * @example
 * const stacks = synthesize(config, { folder: '.', outdir: 'cdktf.out' });
 */
export function synthesize(platform: Platform, options: SynthesisOptions): string[] {
  const lock = advance(readLock(options.folder), platform);
  const warnings = [...quotaWarnings(platform), ...projectionWarnings(platform, Date.now())];
  for (const warning of warnings) console.error(`Warning: ${warning}`);

  const outdir = options.outdir ?? process.env.CDKTF_OUTDIR ?? 'cdktf.out';
  if (statSync(outdir, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new LakewrightError(`${outdir} is a file. The stacks need a folder.`);
  mkdirSync(outdir, { recursive: true });
  const earlier = stacksIn(outdir);
  const app = new App({ outdir, stackTraces: false });
  const [layout, deleted] = [layoutOf(lock), deletedIn(lock)];
  const stacks = withQuickSynth(() =>
    platform.environments.flatMap(({ name }) => addEnvironment(app, deployment(platform, name, layout, deleted))),
  );
  const names = stacks.map((stack) => stack.node.id);
  // A remote run uploads the whole folder, so the code of a removed function must not linger.
  for (const name of names) rmSync(join(outdir, 'stacks', name, 'assets'), { recursive: true, force: true });
  withQuickSynth(() => app.synth());
  for (const name of earlier) if (!names.includes(name)) removeStack(join(outdir, 'stacks', name));
  writeLock(options.folder, lock);
  return names;
}

/**
 * For a user's own stack: checks the platform against the lock in `folder`, and follows its table versions and deletions.
 *
 * @example
 * const lake = new Lake(stack, { deployment: lockedDeployment(config, 'dev', '.') });
 */
export function lockedDeployment(platform: Platform, environmentName: string, folder: string): Deployment {
  const lock = advance(readLock(folder), platform);
  const locked = deployment(platform, environmentName, layoutOf(lock), deletedIn(lock));
  writeLock(folder, lock);
  return locked;
}

/** The stacks that the last synth wrote here, by its manifest. */
function stacksIn(outdir: string): string[] {
  const [manifest, folder] = [join(outdir, 'manifest.json'), join(outdir, 'stacks')];
  if (!existsSync(manifest) || !existsSync(folder)) return [];
  const listed = readFileSync(manifest, 'utf8');
  return readdirSync(folder).filter((name) => listed.includes(`"stacks/${name}"`));
}

/** A stack that is no longer declared could still be applied. What Terraform keeps beside it, such as state, stays. */
function removeStack(folder: string): void {
  for (const own of ['cdk.tf.json', 'metadata.json', 'assets'])
    rmSync(join(folder, own), { recursive: true, force: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
