import { PLACES, type Counts, type Place } from '../../engine/privacy/found';
import { countsByDataset, remadeBy, type Receipt, type Report } from '../../engine/privacy/receipt';
import { count } from '../../model/core/text';
import type { ErasurePlan } from '../../model/privacy/plan';

function describeCounts(heading: string, byDataset: Readonly<Record<string, Counts>>): string[] {
  const lines = Object.entries(byDataset).flatMap(([dataset, counts]) =>
    Object.entries(counts).map(([place, amount]) => `  ${dataset}, ${place}: ${count(amount, PLACES[place as Place])}`),
  );
  return lines.length > 0 ? [`${heading}:`, ...lines] : [`${heading}: nothing`];
}

const listed = (heading: string, names: readonly string[]): string[] =>
  names.length > 0 ? [`${heading}: ${names.join(', ')}`] : [];

export const describeLarge = (large: readonly string[]): string => `That is ${large.join(', and ')}`;

export function describeSearch(report: Extract<Report, { status: 'searched' }>, plan: ErasurePlan): string {
  const { subject, ids, found, large } = report;
  return [
    `${count(ids, `${subject} id`)}${report.listed > 0 ? `, of which ${report.listed} erased before` : ''}. Nothing was changed.`,
    ...describeCounts('Would be removed', countsByDataset(found)),
    ...listed('Would be made again', remadeBy(plan)),
    ...Object.values(found).flatMap(({ obstacles }) => obstacles),
    ...(large.length > 0 ? [`${describeLarge(large)}, so it needs --allow-large-share.`] : []),
  ].join('\n');
}

export function describeReceipt(receipt: Receipt & { readonly location: string }): string {
  const {
    status,
    subject,
    ids,
    removed,
    remade,
    deleted = [],
    remaining,
    failingChecks = [],
    outOfReach,
    location,
  } = receipt;
  return [
    `${count(ids, `${subject} id`)} ${status === 'erased' ? 'erased' : 'erased in part'}.`,
    ...describeCounts('Removed', removed),
    ...listed(status === 'erased' ? 'Made again' : 'To be made again', remade),
    ...listed('Deleted, because they are no longer declared', deleted),
    ...listed('Made without waiting for these checks, which do not pass', failingChecks),
    ...describeCounts('Found by a last search', remaining),
    'Out of reach:',
    ...outOfReach.map(({ what, until }) => `  ${what}${until ? `, until ${until.slice(0, 10)}` : ''}`),
    `Receipt: ${location}`,
  ].join('\n');
}

/** A failure would only come again. Without one, the last search found rows that arrived during the erasure. */
export function describeUnfinished({ failures }: Receipt): string {
  const next = failures.length > 0 ? 'Correct what is named above, and then run' : 'Run';
  return [...failures, `The erasure is incomplete. ${next} the command again.`].join('\n');
}
