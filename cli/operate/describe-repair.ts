import { count } from '../../model/core/text';
import { describeExpiredRows } from '../../model/expiry/mark';
import { visible } from '../../runtime/terminal-text';
import type { Rebuilt, Replayed, Reports } from '../../engine/repair/requests';
import type { Finished } from '../../engine/repair/run-repair';
import { MENDED } from '../../engine/repair/work-area';

const withDetails = (headline: string, details: readonly (string | false | undefined)[]): string =>
  [headline, ...details.filter(Boolean)].join('\n  ');

export function describeReplay(name: string, replayed: Finished<Replayed>, dryRun = false): string {
  const { tried, rows, expired, stillRejected, reason, mended } = replayed;
  const outcome = `${count(rows, 'row')} ${dryRun ? 'would be ' : ''}replayed`;
  const left = count(stillRejected, 'still rejected', 'still rejected');
  return withDetails(`${name}: ${count(tried, 'rejection')} tried, ${outcome}, ${left}`, [
    reason && `the first: ${visible(reason)}`,
    expired > 0 && describeExpiredRows(expired, dryRun),
    mended && MENDED,
  ]);
}

export function describeRebuild(name: string, rebuilt: Finished<Rebuilt>, dryRun = false): string {
  const { rewritten, partitions, carried, excluded, rejected, dropped, notes, mended } = rebuilt;
  return withDetails(`${name}: ${count(rewritten, 'partition')} ${dryRun ? 'would be ' : ''}rewritten`, [
    ...partitions.map(
      ({ dt, before, after, unchanged }) =>
        `${dt}: ${count(before, 'row')} before, ${count(after, 'row')} after, ${count(unchanged, 'unchanged', 'unchanged')}`,
    ),
    rewritten > partitions.length && `and ${count(rewritten - partitions.length, 'more partition')}`,
    carried > 0 && `kept as stored, having no kept source: ${count(carried, 'row')}`,
    excluded > 0 &&
      `excluded: ${count(excluded, 'row')}. Their sources stay, so this is no erasure. To remove a person, use: lakewright erase`,
    rejected > 0 &&
      `had landed, and rejected by today's code: ${count(rejected, 'row')}. See "lakewright rejects ${name}".`,
    dropped > 0 && `had landed, and dropped by today's code: ${count(dropped, 'row')}`,
    ...notes.map(visible),
    mended && MENDED,
  ]);
}

type Describe<Report> = (name: string, report: Finished<Report>, dryRun?: boolean) => string;

const DESCRIPTIONS: { readonly [Kind in keyof Reports]: Describe<Reports[Kind]> } = {
  replay: describeReplay,
  rebuild: describeRebuild,
};

export const describeRepair = <Kind extends keyof Reports>(
  kind: Kind,
  ...about: Parameters<Describe<Reports[Kind]>>
): string => DESCRIPTIONS[kind](...about);
