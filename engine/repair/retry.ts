import {
  inputOf,
  lineageOf,
  NO_SIBLINGS,
  siblingsDigest,
  type Rejection,
  type SourceRecord,
  type ValidRow,
} from '../streams/records';
import { listedOf, type Listed } from '../streams/kept';
import type { Validator } from '../streams/validator';
import { groupBy } from '../../model/core/lists';
import { stillRejected } from './reject-store';

const SOURCE_GONE = 'Its source is no longer kept, so it cannot be tried again.';
const NEEDS_REBUILD =
  'Today\'s code changes the other rows of this input, which have landed, so this one cannot be told from them. Use "lakewright rebuild".';

/** Gives the rows that were rejected and pass today. The other rows of their records have landed. */
export async function retry(
  validator: Validator,
  chosen: readonly Rejection[],
  records: readonly SourceRecord[],
): Promise<{ rows: ValidRow[]; expired: number; open: Listed[] }> {
  if (records.length === 0)
    return { rows: [], expired: 0, open: chosen.map((each) => ({ ...each, reason: SOURCE_GONE })) };
  const [chosenIds, sources] = [new Set(chosen.map(({ id }) => id)), new Set(chosen.map(({ source }) => source))];
  const today = await validator.validate(records.filter(({ id }) => sources.has(id)));
  const [rowsOf, rejectionsOf] = [groupBy(today.rows, inputOf), groupBy(today.rejections, inputOf)];

  // A row's id is its place among the rows of its input, and a changed transform may put another row there.
  const tried: Rejection[] = [];
  const held: Rejection[] = [];
  // The rows of an envelope are finished, and keep their ids.
  const transformedInput = (each: Rejection): string | undefined =>
    each.id.startsWith(`${each.source}-`) ? inputOf(each) : undefined;
  for (const [input, rejections] of groupBy(chosen, transformedInput)) {
    const [first] = rejections as [Rejection];
    const others = (rowsOf.get(input) ?? []).filter(({ id }) => !chosenIds.has(id));
    const givesRows = rowsOf.has(input) || rejectionsOf.has(input);
    if (input === undefined || !givesRows || (first.siblings ?? NO_SIBLINGS) === siblingsDigest(others)) {
      for (const each of rejections) tried.push(each);
    } else if (first.siblings === NO_SIBLINGS) tried.push({ ...first, id: input });
    else for (const each of rejections) held.push({ ...each, reason: NEEDS_REBUILD });
  }
  const triedIds = new Set(tried.map(({ id }) => id));
  const wasTried = ({ id }: { readonly id: string }): boolean => lineageOf(id).some((each) => triedIds.has(each));
  const rejections = [...stillRejected(tried, today.rejections), ...held];
  return {
    rows: today.rows.filter(wasTried),
    expired: today.expired?.filter(wasTried).length ?? 0,
    open: [...listedOf({ rejections, skipped: today.skipped.filter(wasTried) })],
  };
}
