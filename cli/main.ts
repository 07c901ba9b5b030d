#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { readFileSync } from 'node:fs';
import { LakewrightError, messageOf, UsageError } from '../model/core/errors';
import { escapeConsoleOutput } from './core/safe-console';
import * as expiry from './expiry/commands';
import * as files from './files/commands';
import * as init from './init/commands';
import * as operate from './operate/commands';
import * as privacy from './privacy/commands';
import * as query from './query/commands';
import * as report from './report/commands';
import * as review from './review/commands';
import * as run from './run/commands';
import * as synth from './synth/commands';
import * as tables from './tables/commands';
import * as warehouse from './warehouse/commands';

// The SDK prints this on Node 20 at every start, and the user can do nothing about it here.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

escapeConsoleOutput();

const program = new Command('lakewright')
  .description('Declare a dataset once. Get its AWS pipeline as Terraform, and run it on a laptop first.')
  .version(
    (JSON.parse(readFileSync(require.resolve('lakewright/package.json'), 'utf8')) as { version: string }).version,
  )
  .option('--config <file>', 'the platform', 'lakewright.config.ts')
  .option('--lake <dir>', 'the local lake', '.lake')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

// Commands import their work when they run, so that --help stays quick.
for (const feature of [synth, run, query, tables, files, report, review, operate, privacy, expiry, warehouse, init])
  feature.register(program);

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Error && error.name === 'NoSuchBucket') {
    console.error(
      "The environment's bucket does not exist. Deploy its lake stack first, or check its region and the platform's name.",
    );
    return 1;
  }
  // Errors of the file system and of AWS name their own cause. Anything else is a fault in Lakewright.
  const explained =
    error instanceof LakewrightError || (error instanceof Error && ('syscall' in error || '$metadata' in error));
  console.error(explained ? error.message : error);
  return error instanceof UsageError ? 2 : 1;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // The reader, such as `head`, has seen enough.
  if (error.code === 'EPIPE') process.exit();
  throw error;
});

process.on('unhandledRejection', (error) => {
  console.error(`A promise failed that nothing awaited: ${messageOf(error)}. In a transform, await every promise.`);
  process.exit(1);
});

/** A timer or a connection pool in a user's module would keep a finished command from ending. */
function exitOnceFlushed(): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}

void program
  .parseAsync()
  .catch((error: unknown) => (process.exitCode = exitCodeFor(error)))
  .then(() => setTimeout(exitOnceFlushed, 200).unref());
