import { sumOf } from '../../model/core/lists';

/** Where a dataset can hold a person, with what is counted there. */
export const PLACES = {
  table: 'row',
  'earlier table versions': 'row',
  sources: 'input',
  'rejected rows': 'line',
  'skipped lines': 'line',
  "Firehose's errors": 'input',
  uploads: 'row',
  ledgers: 'object',
  'derived and keyed tables': 'row',
  exports: 'row',
  'noncurrent versions': 'object',
} as const;

export type Place = keyof typeof PLACES;
export type Counts = Partial<Record<Place, number>>;

/** What a task, or a whole pass, has met. It is plain JSON. */
export interface Found {
  readonly counts: Counts;
  /** The first few objects that could not be searched or rewritten, each with what to do about it. */
  readonly obstacles: readonly string[];
  /** How many rows the table has in all. */
  readonly tableRows: number;
}

const MOST_OBSTACLES = 10;

export function merged(all: readonly Found[]): Found {
  const totals = Object.keys(PLACES).map((place) => [place, sumOf(all, ({ counts }) => counts[place as Place] ?? 0)]);
  return {
    counts: Object.fromEntries(totals.filter(([, total]) => total !== 0)) as Counts,
    obstacles: [...new Set(all.flatMap(({ obstacles }) => obstacles))].slice(0, MOST_OBSTACLES),
    tableRows: sumOf(all, ({ tableRows }) => tableRows),
  };
}

export function lineCounts(lines: readonly { readonly skipped?: true }[]): Counts {
  const skipped = lines.filter((line) => line.skipped).length;
  return { 'rejected rows': lines.length - skipped, 'skipped lines': skipped };
}
