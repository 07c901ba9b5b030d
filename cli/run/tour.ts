import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { LakewrightError } from '../../model/core/errors';
import { reportIn, type GlobalOptions } from '../core/options';
import { openTarget } from '../core/target';
import { run } from './run';

/** In a process of its own, so that it runs beside the samples. */
function synthElsewhere(config: string): Promise<{ readonly failed: boolean; readonly output: string }> {
  return new Promise((resolve) => {
    const args = [join(__dirname, '../main.js'), 'synth', '--config', config];
    execFile(process.execPath, args, (error, stdout, stderr) =>
      resolve({ failed: error !== null, output: (stderr + stdout).trim() }),
    );
  });
}

/** Synthesizes every environment, runs every sample, writes the report, and says what to try next. */
export async function tour(options: GlobalOptions): Promise<void> {
  const synth = synthElsewhere(options.config);
  const target = await openTarget(options);
  console.log(`Samples, into ${options.lake}\n`);
  await run(target);

  const report = reportIn(options);
  await (await import('../../report/report')).writeReport(target, report);
  const { failed, output } = await synth;
  if (failed) throw new LakewrightError(output);
  console.log(`\n${output}\nWrote the dashboards to ${report}`);

  const last = target.project.platform.datasets.findLast(({ samples }) => samples.length > 0);
  console.log(`\nNext, try:\n\n  npx lakewright query "SELECT * FROM ${last?.name} LIMIT 5"`);
}
