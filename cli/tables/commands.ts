import { Option, type Command } from 'commander';
import { optionsOf } from '../core/options';

const ENV = ['--env <environment>', 'a deployed environment instead of the local lake'] as const;

export function register(program: Command): void {
  program
    .command('refresh')
    .description('bring derived and keyed tables up to date')
    .argument('[table]', 'with the tables that it reads; without it, every table')
    .option('--full', 'build it anew beside the rows that readers see, and then swap')
    .addOption(
      new Option('--history <loss>', "with --full: convert a table's history to today's columns, or drop it").choices([
        'convert',
        'drop',
      ]),
    )
    .addOption(new Option('--compact', 'merge small files and delete old ones, as AWS does daily').conflicts('full'))
    .option(...ENV)
    .action(async (table: string | undefined, _options, command: Command) =>
      (await import('./refresh')).refreshCommand(table, optionsOf(command)),
    );

  program
    .command('check')
    .description('refresh the tables, and run the checks and freshness limits')
    .option(...ENV)
    .action(async (_options, command: Command) => (await import('./check')).checkCommand(optionsOf(command)));
}
