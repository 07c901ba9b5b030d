import type { Declaration } from '../core/declaration';
import { daysIn, expiryOf } from '../core/expiry';
import type { Faults } from '../core/faults';
import type { Layout } from '../core/layout';
import type { Period } from '../core/partitioning';
import { oneOf } from '../core/rules';
import { DAY_MS } from '../core/time';
import { markKey } from '../expiry/mark';
import { storedSources } from '../platform/catalog';
import { narrowed } from '../platform/kinds';
import { isReadWhole, timePartitionOf } from './by-time';
import type { Incremental } from './derived-table';
import type { StoredTable } from './graph';
import { periodAt, spanOf } from './periods';

/** What a table does with the rows that it has made from expired ones. */
export type OnExpiry = 'follow' | 'keep';

export const onExpiry = oneOf('follow', 'keep');

type Step = Pick<Incremental, 'every' | 'beforeSeconds' | 'afterSeconds'>;

/** One way in which the expiry of a dataset's rows reaches a table. */
interface Route {
  readonly dataset: Declaration;
  /** The incremental tables on the way, from the dataset on. */
  readonly steps: readonly Step[];
  /** The source that is read whole on the way, so that its expiry changes every period. */
  readonly whole?: string;
}

/** What the writer needs to keep a table's history, as plain JSON. */
export interface HistorySpec {
  /** `mark` is the key of the dataset's `ExpiryMark`. */
  readonly routes: readonly { readonly mark: string; readonly steps: readonly Step[] }[];
  /** The length of the table's periods, or of the partitions that a keyed table reads. */
  readonly every: Period;
  /** Rows without a period have no history. */
  readonly catchAll?: string;
  /** Says in words what one row or period stands for. Kept rows cannot follow a change of it. */
  readonly grain: string;
  /** The former names of renamed columns. */
  readonly formerNames: Readonly<Record<string, readonly string[]>>;
}

type Reader = Pick<Declaration, 'uses'> & { readonly incremental?: Incremental };

const known = new WeakMap<Declaration, readonly Route[]>();

/** The routes by which a declaration loses rows. A table that keeps its history loses none. */
function routesOutOf(declaration: Declaration): readonly Route[] {
  const table = narrowed(declaration);
  if (expiryOf(table)?.expireAfter) return [{ dataset: table, steps: [] }];
  if ('onExpiry' in table && table.onExpiry === 'keep') return [];
  if (!known.has(table)) known.set(table, routesInto(table));
  return known.get(table) as Route[];
}

function routesInto({ uses, incremental }: Reader): Route[] {
  const routes = storedSources(uses).flatMap((source) =>
    routesOutOf(source).map((route): Route => {
      if (!incremental || isReadWhole(source, incremental))
        return { dataset: route.dataset, steps: [], whole: source.name };
      const { every, beforeSeconds, afterSeconds } = incremental;
      return { ...route, steps: [...route.steps, { every, beforeSeconds, afterSeconds }] };
    }),
  );
  const identity = ({ dataset, steps, whole }: Route): string => JSON.stringify([dataset.name, steps, whole]);
  return [...new Map(routes.map((route) => [identity(route), route])).values()];
}

/** The datasets whose expiry reaches a table, directly or through tables that follow them. */
export const expiringSourcesOf = (table: Reader): Declaration[] => [
  ...new Set(routesInto(table).map(({ dataset }) => dataset)),
];

/** Neither answer is safe for every table: one loses history, and the other may keep personal data. */
export function requireOnExpiry(faults: Faults, given: OnExpiry | undefined, table: Reader): void {
  const [dataset] = expiringSourcesOf(table);
  if (given || !dataset) return;
  faults.add(
    `onExpiry is missing, and the rows of "${dataset.name}" expire. Use 'follow' to lose what was made from ` +
      "expired rows, or 'keep' to keep it as history.",
  );
}

const LONGEST_SECONDS: Readonly<Record<Period, number>> = { hour: 3600, day: 86_400, month: 31 * 86_400 };

/** A derived table keeps its history a period at a time, so each period must be whole before its rows expire. */
export function checkKeptPeriods(faults: Faults, table: Reader): void {
  if (!table.incremental) {
    return faults.add(
      "onExpiry is 'keep', but without incremental each refresh replaces every row. Add incremental, or use 'follow'.",
    );
  }
  for (const { dataset, steps, whole } of routesInto(table)) {
    const expireAfter = expiryOf(dataset)?.expireAfter as string;
    const seconds = steps.map((step) => step.beforeSeconds + LONGEST_SECONDS[step.every] + step.afterSeconds);
    const days = Math.ceil((seconds.reduce((sum, each) => sum + each, 0) * 1000) / DAY_MS);
    if (whole) {
      faults.add(
        `onExpiry is 'keep', but "${whole}" is read whole, so every period changes when rows of "${dataset.name}" expire. ` +
          "Read it by a range of time, or use 'follow'.",
      );
    } else if (days > daysIn(expireAfter).fewest) {
      faults.add(
        `onExpiry is 'keep', but one period reads up to ${days} days of "${dataset.name}", which expires after ` +
          `'${expireAfter}'. Use shorter periods, or a longer expireAfter.`,
      );
    }
  }
}

export function historySpec(table: StoredTable, layout: Layout): HistorySpec | undefined {
  if (table.onExpiry !== 'keep') return undefined;
  const routes = routesInto(table).map(({ dataset, steps }) => ({ mark: markKey(layout.state(dataset)), steps }));
  const renamed = table.tableColumns.flatMap(({ name, formerNames }) => (formerNames ? [[name, formerNames]] : []));
  const common = { routes, formerNames: Object.fromEntries(renamed) as HistorySpec['formerNames'] };
  switch (table.kind) {
    case 'derived-table': {
      const { by, every } = table.incremental as Incremental;
      return { ...common, every, grain: `the ${every} of ${by}` };
    }
    case 'keyed-table': {
      const { partition } = table.from;
      const first = (name: string): string => common.formerNames[name]?.toSorted()[0] ?? name;
      const grain = `the key ${table.key.map(first).join(', ')}`;
      return partition && { ...common, every: partition.every, catchAll: timePartitionOf(table.from)?.catchAll, grain };
    }
  }
}

/** The start of the first period that reads nothing from before `time`, at the end of a route. */
export function firstWholePeriod(time: number, steps: readonly Step[]): number {
  return steps.reduce(
    (start, { every, beforeSeconds }) => spanOf(periodAt(start + beforeSeconds * 1000 - 1, every))[1],
    time,
  );
}
