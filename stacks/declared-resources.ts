import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Deployment } from '../model/platform/deployment';
import { App } from '../modules/core/cdktf';
import { withQuickSynth } from '../modules/core/quick-synth';
import { addEnvironment } from './environment';

/** A resource as synth writes it, with its arguments under Terraform's names. */
export interface DeclaredResource {
  readonly type: string;
  readonly name: string;
  readonly values: Readonly<Record<string, unknown>>;
}

/** The resources of the stack that was synthesized into `folder`. */
export function resourcesIn(folder: string): DeclaredResource[] {
  const { resource = {} } = JSON.parse(readFileSync(join(folder, 'cdk.tf.json'), 'utf8')) as {
    resource?: Record<string, Record<string, DeclaredResource['values']>>;
  };
  return Object.entries(resource).flatMap(([type, named]) =>
    Object.entries(named).map(([name, values]) => ({ type, name, values })),
  );
}

/** The resources of all of an environment's stacks. It changes neither the synth folder nor the lock. */
export function declaredResources(deployment: Deployment): DeclaredResource[] {
  const outdir = mkdtempSync(join(tmpdir(), 'lakewright-resources-'));
  try {
    return withQuickSynth(() => {
      const app = new App({ outdir, stackTraces: false });
      const stacks = addEnvironment(app, deployment);
      app.synth();
      return stacks.flatMap((stack) => resourcesIn(join(outdir, 'stacks', stack.node.id)));
    });
  } finally {
    rmSync(outdir, { recursive: true, force: true });
  }
}
