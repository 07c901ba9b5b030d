import type { Partitioning } from '../../model/core/partitioning';
import { periodAt } from '../../model/tables/periods';
import type { ObjectStore } from '../../runtime/object-store';
import { closedBefore, type Closable } from '../core/closed';
import { rowsByRecord, type ValidRow, type Verdict } from './records';
import type { Validator } from './validator';

/** The mark moves once a day, and a function can live for hours. */
const REREAD_MS = 60_000;

function without(verdict: Verdict, firstLive: string): Verdict {
  const expired = verdict.rows.filter(({ dt }) => dt < firstLive);
  if (expired.length === 0) return verdict;
  const rows: ValidRow[] = [];
  const firstRows = rowsByRecord(verdict).map((own) => {
    const first = rows.length;
    for (const row of own) if (row.dt >= firstLive) rows.push(row);
    return first;
  });
  return { ...verdict, rows, firstRows, dropped: verdict.dropped + expired.length, expired };
}

/** The same validator, which also drops the rows of expired partitions. */
export function droppingExpired(
  validator: Validator,
  store: ObjectStore,
  stream: Closable & { readonly partition: Partitioning },
): Validator {
  if (!stream.expiry?.expireAfter) return validator;
  let known = { at: -Infinity, firstLive: '' };
  const validate: Validator['validate'] = async (...input) => {
    if (Date.now() - known.at > REREAD_MS) {
      const closed = await closedBefore(store, stream);
      known = { at: Date.now(), firstLive: closed === undefined ? '' : periodAt(closed, stream.partition.every) };
    }
    return without(await validator.validate(...input), known.firstLive);
  };
  return Object.assign(Object.create(validator) as Validator, { validate });
}
