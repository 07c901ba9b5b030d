import type { Declaration } from '../core/declaration';
import { daysIn, expiryOf } from '../core/expiry';
import { narrowed } from '../platform/kinds';

/** About how many days of rows a table holds once it has stopped growing. A table that follows several has the most. */
export function daysOfRows(declaration: Declaration): number {
  const table = narrowed(declaration);
  if ('onExpiry' in table && table.onExpiry === 'keep') return Infinity;
  if (table.uses.length > 0) return Math.max(...table.uses.map(daysOfRows));
  const age = expiryOf(table)?.expireAfter;
  return age ? daysIn(age).mean : Infinity;
}

/** The same for a dataset's sources or uploads. */
export function daysOfSources(dataset: Declaration): number {
  const age = expiryOf(dataset)?.expireSourcesAfter;
  return age ? daysIn(age).mean : daysOfRows(dataset);
}
