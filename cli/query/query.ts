import { text } from 'node:stream/consumers';
import { LakewrightError, UsageError } from '../../model/core/errors';
import { quoteName } from '../../model/core/sql-text';
import { suggest } from '../../model/core/text';
import type { Platform } from '../../model/platform/platform';
import type { GlobalOptions } from '../core/options';
import { readOptionsOf } from '../files/infer-options';
import type { Format } from './format-option';
import { printResult } from './print';
import type { Result } from '../../engine/query/result';

export interface QueryOptions {
  readonly format: Format;
  readonly param?: readonly string[];
  readonly env?: string;
  readonly file?: string;
}

export async function query(argument: string, options: GlobalOptions & QueryOptions): Promise<void> {
  const { format, file, param = [] } = options;
  const given = (argument === '-' ? await text(process.stdin) : argument).trim();
  if (given === '') throw new UsageError('The query is empty. Give SQL, or the name of a table, view or saved query.');
  const print = (result: Result): Promise<void> => printResult(result, format);
  const read = readOptionsOf(options);

  if (file !== undefined) {
    if (param.length > 0) throw new UsageError(ONLY_SAVED);
    const { queryFile } = await import('./file');
    return queryFile(file, given, read, print);
  }
  if (Object.keys(read).length > 0) throw new UsageError('The options that say how to read a file need --file.');

  const { openTarget } = await import('../core/target');
  const target = await openTarget(options);
  const sql = await statementFor(given, target.project.platform, param);
  if (target.local) {
    const { withLocalLake } = await import('../../engine/query/local-lake');
    return withLocalLake(target, async (lake) => print(await lake.query(sql)));
  }
  const { runOnAthena } = await import('./athena');
  return print(await runOnAthena(target.deployment, sql));
}

const ONLY_SAVED = '--param is for a saved query that is run by its name.';

async function statementFor(given: string, platform: Platform, assignments: readonly string[]): Promise<string> {
  const name = given.toLowerCase();
  const saved = platform.queries.find((each) => each.name === name);
  if (saved) return (await import('../../engine/query/parameters')).boundSql(saved, assignments);
  const { relationsOf } = await import('../../sql/athena/declared-relations');
  const tables = [...relationsOf(platform.declarations).keys()];
  const isName = /^[\w-]+$/.test(name);
  if (isName && !tables.includes(name)) {
    const known = [...platform.queries.map((each) => each.name), ...tables];
    throw new LakewrightError(`No saved query, view or table is named "${given}". ${suggest(name, known, 'Declared')}`);
  }
  if (assignments.length > 0) throw new UsageError(ONLY_SAVED);
  return isName ? `SELECT * FROM ${quoteName(name)}` : given;
}
