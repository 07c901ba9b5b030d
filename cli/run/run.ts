import { setFlagsFromString } from 'node:v8';
import { LakewrightError } from '../../model/core/errors';
import { findDeclared } from '../core/project';
import type { Target } from '../../engine/core/target';
import { describeRun } from '../../engine/core/run-summary';
import { runApart } from '../../engine/samples/run-apart';
import type { RunOptions } from '../../engine/stream-runs/run-stream';

/** Sends files, or the declared samples, through the deployed code into the local lake. */
export async function run(
  target: Target,
  name?: string,
  paths: readonly string[] = [],
  options: RunOptions = {},
): Promise<void> {
  const { datasets } = target.project.platform;
  const chosen = name === undefined ? datasets : [findDeclared(datasets, name)];
  const runnable = chosen.filter(({ samples }) => paths.length + samples.length > 0);
  if (runnable.length === 0) {
    const subject = name === undefined ? 'No dataset declares samples' : `"${name}" declares no samples`;
    throw new LakewrightError(`${subject}. Name a file: lakewright run ${name ?? 'DATASET'} FILE.`);
  }
  // Rows die young. If V8 once sees a few of them survive, it allocates all later ones as old, and a run takes a third longer.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const refusals: string[] = [];
  for (const dataset of runnable) {
    target.willWrite?.(dataset);
    for (const summary of await runApart(target, dataset, paths, options)) {
      console.log(describeRun(summary));
      refusals.push(...(summary.refusals ?? []));
    }
  }
  refusals.push(...(await (await import('../tables/refresh')).refreshAfter(target, runnable)));
  if (refusals.length > 0) throw new LakewrightError(refusals.join('\n'));
}
