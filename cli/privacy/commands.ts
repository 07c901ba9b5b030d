import { Option, type Command } from 'commander';
import { assertLakeExists } from '../core/existing-lake';
import { optionsOf } from '../core/options';

export function register(program: Command): void {
  program
    .command('erase')
    .description('remove people from everything that holds their rows, and keep them out')
    .argument('<subject>', "what their columns identify, such as 'customer'")
    .argument('[ids...]', 'their ids, or - to read one from each line of stdin')
    .option('--file <path>', 'a file with one id on each line')
    .option('--env <environment>', 'a deployed environment instead of the local lake')
    .option('--dry-run', 'count their rows in each place, and change nothing')
    .option('--yes', 'with --env: do not ask first')
    .option('--allow-large-share', 'go on even if they have over a fifth of the rows of a table')
    .addOption(
      new Option('--concurrency <functions>', 'how many functions work at once in AWS (default: 4)').argParser(Number),
    )
    .addOption(
      new Option('--lift', 'take them off the list, so that their new rows land again').conflicts([
        'dryRun',
        'allowLargeShare',
        'concurrency',
      ]),
    )
    .hook('preAction', assertLakeExists)
    .action(async (subject: string, ids: string[], _options, command: Command) =>
      (await import('./erase')).erase(subject, ids, optionsOf(command)),
    );
}
