import { hiveType } from '../../model/core/column-types';
import { endsBy, type ExpiryMark } from '../../model/expiry/mark';
import { firstWholePeriod, type HistorySpec } from '../../model/tables/history';
import { isBookkeeping, REST } from '../../model/tables/names';
import type { HistoryChoice } from '../../model/tables/protocol';
import type { JobSpec } from '../../model/tables/spec';
import type { Build } from '../../model/tables/state';
import { storedColumns } from '../../sql/tables/statements';
import { keptColumn } from '../../sql/tables/history';

/** The mark of each expiring dataset that has one, by its key. */
export type Marks = Readonly<Record<string, ExpiryMark>>;

/** Whether a period of the table, or a partition that a keyed table reads, is history. */
export const isSealed = (job: JobSpec, { history }: Build, period: string): boolean =>
  endsBefore(job, period, history?.sealedBefore);

const endsBefore = (job: JobSpec, period: string, time: number | undefined): boolean =>
  period !== REST && period !== job.history?.catchAll && endsBy(period, time);

/** Tells the same of a partition as `isSealed` will after `sealDue`. */
export function isDue(job: JobSpec, { history }: Build, marks: Marks): (partition: string) => boolean {
  const time = Math.max(history?.sealedBefore ?? -Infinity, ...dueTimes(job, marks));
  return (partition) => endsBefore(job, partition, time);
}

function boundary({ routes }: HistorySpec, timeOf: (mark: string) => number | undefined): number[] {
  return routes.flatMap(({ mark, steps }) => {
    const time = timeOf(mark);
    return time === undefined ? [] : firstWholePeriod(time, steps);
  });
}

const dueTimes = ({ history }: JobSpec, marks: Marks): number[] =>
  history ? boundary(history, (key) => marks[key]?.dueBefore) : [];

/** A changed definition can read further back, or another dataset, so that more of its periods have lost their rows. */
export function sealClosed(job: JobSpec, build: Build, marks: Marks): void {
  const [spec, { history }] = [job.history, build];
  if (!spec || !history) return;
  history.sealedBefore = Math.max(history.sealedBefore, ...boundary(spec, (key) => marks[key]?.closedBefore));
}

/**
 * Turns into history what the expired partitions gave, which lets the expiry delete them.
 * @param marks as they were before the build was brought up to date.
 */
export function sealDue(job: JobSpec, build: Build, marks: Marks): void {
  const spec = job.history;
  const times = dueTimes(job, marks);
  if (!spec || times.length === 0) return;
  const { sealedBefore = -Infinity, released = {}, hasRows } = build.history ?? {};
  for (const { mark } of spec.routes) {
    if (marks[mark]) released[mark] = Math.max(released[mark] ?? -Infinity, marks[mark].dueBefore);
  }
  build.history = { grain: spec.grain, sealedBefore: Math.max(sealedBefore, ...times), released };
  const periods = Object.keys(build.changes?.seen ?? build.periods);
  build.history.hasRows = hasRows || periods.some((period) => isSealed(job, build, period));
}

/** Why a new build cannot take over the history of the one in use, unless it can or the user has chosen the loss. */
export function historyLoss(job: JobSpec, live: Build | undefined, choice?: HistoryChoice): string | undefined {
  if (!live?.history?.hasRows || choice === 'drop') return undefined;
  const spec = job.history;
  const refusal = (what: string, remedy: HistoryChoice, effect: string): string =>
    `It holds history that its sources no longer have, and ${what}. Undo that, or run "lakewright refresh ${job.name} --full --history ${remedy}" to ${effect}.`;
  if (!spec) return refusal("onExpiry is no longer 'keep'", 'drop', 'delete that history');
  if (spec.grain !== live.history.grain)
    return refusal(`that goes by ${live.history.grain}, not by ${spec.grain}`, 'drop', 'delete that history');
  if (choice === 'convert') return undefined;
  const types = new Map(storedColumns(job).map((column) => [keptColumn(spec, live, column)?.name, column.type]));
  for (const { name, type } of live.columns.filter((column) => !isBookkeeping(column.name))) {
    const now = types.get(name);
    if (!now) return refusal(`the column ${name} is gone`, 'convert', 'keep the history without it');
    const [from, to] = [hiveType(type), hiveType(now)];
    if (from !== to && !(from === 'int' && to === 'bigint'))
      return refusal(`the column ${name} changes from ${from} to ${to}`, 'convert', 'cast the kept values');
  }
  return undefined;
}
