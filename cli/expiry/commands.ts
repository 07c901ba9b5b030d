import type { Command } from 'commander';
import { assertLakeExists } from '../core/existing-lake';
import { optionsOf } from '../core/options';

export function register(program: Command): void {
  program
    .command('expire')
    .description('delete what is older than expireAfter now, as AWS does daily')
    .argument('[dataset]', 'without it, every dataset that expires')
    .option('--env <environment>', 'a deployed environment instead of the local lake')
    .option('--dry-run', 'say what would be deleted, and change nothing')
    .hook('preAction', assertLakeExists)
    .action(async (dataset: string | undefined, _options, command: Command) =>
      (await import('./expire')).expireCommand(dataset, optionsOf(command)),
    );
}
