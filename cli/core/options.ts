import { join } from 'node:path';
import type { Command } from 'commander';

/** What every command takes. */
export interface GlobalOptions {
  readonly config: string;
  readonly lake: string;
}

/** A command's own options, with the global ones. */
export function optionsOf<Own extends object = object>(command: Command): GlobalOptions & Own {
  return command.optsWithGlobals<GlobalOptions & Own>();
}

/** Where `report` writes unless it is told otherwise. */
export const reportIn = ({ lake }: GlobalOptions): string => join(lake, 'report.html');
