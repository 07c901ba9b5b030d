import type { Command } from 'commander';
import { assertLakeExists } from '../core/existing-lake';
import { optionsOf, reportIn } from '../core/options';

export function register(program: Command): void {
  program
    .command('report')
    .description('render the dashboards from the local lake as one HTML file')
    .option('--out <file>', 'where to write it (default: report.html in the local lake)')
    .action(async (_options, command: Command) => {
      assertLakeExists(command);
      const options = optionsOf<{ out?: string }>(command);
      const [{ openTarget }, { writeReport }] = await Promise.all([
        import('../core/target'),
        import('../../report/report'),
      ]);
      const file = options.out ?? reportIn(options);
      await writeReport(await openTarget(options), file);
      console.log(file);
    });
}
