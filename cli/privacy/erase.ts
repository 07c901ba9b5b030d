import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import type { Target } from '../../engine/core/target';
import { changeList } from '../../engine/erased/list';
import type { ErasureRequest } from '../../engine/privacy/erasure';
import type { Report } from '../../engine/privacy/receipt';
import { columnFinder } from '../../ingest/values/column-names';
import type { Column } from '../../model/core/columns';
import { LakewrightError } from '../../model/core/errors';
import { count, suggest } from '../../model/core/text';
import { erasurePlan, personalDatasets, subjectsOf } from '../../model/privacy/plan';
import { assertErasable } from '../../sql/sensitive/erasable';
import { reportIn, type GlobalOptions } from '../core/options';
import { openTarget } from '../core/target';
import { describeLarge, describeReceipt, describeSearch, describeUnfinished } from './describe-erasure';
import { assertAsStored, readIds } from './read-ids';

interface Options extends GlobalOptions {
  readonly env?: string;
  readonly file?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly allowLargeShare?: boolean;
  readonly concurrency?: number;
  readonly lift?: boolean;
}

function idColumns({ project: { platform } }: Target, subject: string): Column[] {
  const columns = personalDatasets(platform).flatMap((dataset) =>
    dataset.columns.filter(({ identifies }) => identifies === subject),
  );
  if (columns.length > 0) return columns;
  const subjects = subjectsOf(platform);
  // Someone who forgets the subject has typed an id in its place, so the message does not repeat it.
  throw new LakewrightError(
    subjects.length > 0
      ? `No column identifies that subject. ${suggest(subject, subjects, 'Subjects')}`
      : "No column identifies anyone. Mark each column of ids, as in { type: 'string', identifies: 'customer' }.",
  );
}

/** Asks at a terminal. Anywhere else, only the flag says yes. */
async function confirm(question: string, flag: string): Promise<void> {
  if (!process.stdin.isTTY) throw new LakewrightError(`${question} Add ${flag} to go on. Nothing was erased.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} Type "erase" to go on: `).finally(() => terminal.close());
  if (answer.trim() !== 'erase') throw new LakewrightError('Nothing was erased.');
}

async function run(target: Target, request: Omit<ErasureRequest, 'id'>, { concurrency }: Options): Promise<Report> {
  const named = { ...request, id: randomUUID() };
  if (target.local) return (await import('../../engine/privacy/local-erasure')).eraseLocally(target, named);
  return (await import('../../engine/privacy/deployed-erasure')).eraseDeployed(target, named, concurrency);
}

async function carryOut(target: Target, request: Omit<ErasureRequest, 'id'>, options: Options): Promise<void> {
  const report = await run(target, request, options);
  // The report has a copy of some rows, and is quickly written again.
  if (target.local && 'removed' in report) rmSync(reportIn(options), { force: true });
  switch (report.status) {
    case 'searched':
      return console.log(describeSearch(report, erasurePlan(target.deployment, request.subject, target.local)));
    case 'stopped':
      await confirm(
        `${describeLarge(report.large)}, which is a large share for people to have.`,
        '--allow-large-share',
      );
      return carryOut(target, { ...request, allowLargeShare: true }, options);
    case 'erased':
      return console.log(describeReceipt(report));
    case 'incomplete':
      console.log(describeReceipt(report));
      throw new LakewrightError(describeUnfinished(report));
  }
}

export async function erase(subject: string, given: readonly string[], options: Options): Promise<void> {
  const target = await openTarget(options);
  const columns = idColumns(target, subject);
  const findColumn = columnFinder([...columns, { name: subject }, { name: 'id' }]);
  const ids = await readIds(given, options.file, (text) => findColumn(text) !== undefined);
  assertAsStored(ids, columns);
  const { env, dryRun, allowLargeShare } = options;
  if (options.lift) {
    const lifted = await changeList(target.store('lake'), subject, 'delete', ids);
    return console.log(
      `${count(lifted, `${subject} id`)} lifted, and ${ids.length - lifted} not on the list. No row is restored.`,
    );
  }
  assertErasable(target.project.platform);
  if (env !== undefined && !dryRun && !options.yes)
    await confirm(`This erases ${count(ids.length, `${subject} id`)} from ${env}, and cannot be undone.`, '--yes');
  await carryOut(target, { subject, ids, dryRun, allowLargeShare }, options);
}
