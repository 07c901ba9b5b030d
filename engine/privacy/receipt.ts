import { RECEIPTS } from '../../model/privacy/names';
import type { ErasurePlan, OutOfReach } from '../../model/privacy/plan';
import type { ObjectStore } from '../../runtime/object-store';
import type { Counts, Found } from './found';
import type { Undeclared } from './undeclared-tables';

interface About {
  readonly id: string;
  readonly subject: string;
  /** How many there were. */
  readonly ids: number;
  readonly startedAt: string;
}

/** The record of an erasure. It names no one. Users keep it: never change its format without a migration. */
export interface Receipt extends About {
  readonly version: 1;
  readonly status: 'erased' | 'incomplete';
  readonly endedAt: string;
  /** By dataset. */
  readonly removed: Readonly<Record<string, Counts>>;
  /** The derived tables, checks, warehouse tables, exports and SPICE data sets that were made again from what is left. */
  readonly remade: readonly string[];
  /** What the last search found. */
  readonly remaining: Readonly<Record<string, Counts>>;
  /** The tables, checks and compacted copies that are no longer declared, and whose files it deleted. */
  readonly deleted?: readonly string[];
  /** Why it is incomplete. */
  readonly failures: readonly string[];
  /** The checks with `holdBack` that do not pass, and that its tables did not wait for. */
  readonly failingChecks?: readonly string[];
  /** Without `until`, it is there until someone deletes it. */
  readonly outOfReach: readonly { readonly what: string; readonly until?: string }[];
}

/** How a request ended. It is an execution's output. */
export type Report =
  | (Receipt & { readonly location: string })
  | (About & { readonly status: 'stopped'; readonly large: readonly string[] })
  | (About & {
      readonly status: 'searched';
      readonly large: readonly string[];
      /** How many of the ids are on the list already. */
      readonly listed: number;
      readonly found: Readonly<Record<string, Found>>;
    });

interface Results extends About, Pick<Receipt, 'failingChecks'> {
  readonly removed: Readonly<Record<string, Found>>;
  readonly remaining: Readonly<Record<string, Found>>;
  readonly failures: readonly string[];
}

export function countsByDataset(found: Readonly<Record<string, Found>>): Record<string, Counts> {
  const entries = Object.entries(found).map(([dataset, { counts }]) => [dataset, counts] as const);
  return Object.fromEntries(entries.filter(([, counts]) => Object.keys(counts).length > 0));
}

export const remadeBy = ({ warehouse, jobs, spice }: ErasurePlan): string[] => [
  ...(warehouse?.tables ?? []).map((name) => `warehouse.${name}`),
  ...(warehouse?.exports ?? []).map(({ name }) => name),
  ...jobs.map(({ id }) => id),
  ...spice.map((id) => `SPICE ${id}`),
];

export async function storeReceipt(
  lake: ObjectStore,
  plan: ErasurePlan,
  results: Results,
  { deleted, kept }: Undeclared,
): Promise<Report> {
  const now = Date.now();
  const remaining = countsByDataset(results.remaining);
  const failures = [...results.failures, ...Object.values(results.remaining).flatMap(({ obstacles }) => obstacles)];
  const histories = kept.map((name): OutOfReach => ({
    what: `"${name}", which keeps its history and is no longer declared`,
  }));
  const receipt: Receipt = {
    version: 1,
    ...results,
    status: failures.length + Object.keys(remaining).length === 0 ? 'erased' : 'incomplete',
    endedAt: new Date(now).toISOString(),
    removed: countsByDataset(results.removed),
    remade: remadeBy(plan),
    deleted: deleted.length > 0 ? deleted : undefined,
    remaining,
    failures,
    outOfReach: [...plan.outOfReach, ...histories].map(({ what, hours }) => ({
      what,
      until: hours === undefined ? undefined : new Date(now + hours * 3_600_000).toISOString(),
    })),
  };
  const key = `${RECEIPTS}${results.startedAt.slice(0, 10)}-${results.id}.json`;
  await lake.put(key, `${JSON.stringify(receipt, null, 2)}\n`);
  return { ...receipt, location: lake.location(key) };
}
