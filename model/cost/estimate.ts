import type { Declaration } from '../core/declaration';
import { DAYS_TO_UNDO } from '../core/expiry';
import { sumOf } from '../core/lists';
import { storedName } from '../core/renames';
import { daysOfRows, daysOfSources } from '../expiry/kept-days';
import { narrowed } from '../platform/kinds';
import type { Platform } from '../platform/platform';
import { isStoredTable } from '../tables/graph';
import { ASSUMED, NOTES } from './assumptions';
import { idleUsage } from './idle';
import { importShare } from './imports';
import { PRICE_LIST, type PriceName, type Prices } from './prices';
import { dashboardsShare, refreshShare } from './queries';
import { NOTHING, type Facts, type Share, type Volumes } from './share';
import { streamShare } from './streams';
import { upkeepShares } from './upkeep';
import { filesShare, folderShare } from './uploads';
import { DAYS_IN_MONTH, SECONDS_IN_MONTH, type PricedResource, type Usage } from './usage';
import { exportShare, warehouseShare, warehouseTableShare } from './warehouse';

export interface CostLine {
  /** A declaration's name, or a shared part in parentheses, such as `(lake)`. */
  readonly dataset: string;
  readonly service: string;
  /** Its name in the table of prices. */
  readonly price: PriceName;
  readonly quantity: number;
  readonly unit: string;
  readonly monthlyUsd: number;
}

export interface Estimate {
  readonly monthlyUsd: number;
  readonly lines: readonly CostLine[];
  /** The one change that would save most, where any would save a dollar. */
  readonly saving?: { readonly advice: string; readonly monthlyUsd: number };
  readonly assumptions: readonly string[];
}

/** Everything but the resources that an estimate depends on. */
export interface Pricing {
  readonly platform: Platform;
  readonly volumes: Volumes;
  readonly prices: Prices;
  /** Which month of steady use is priced, from 1. Storage and scans grow with it, until rows expire. */
  readonly month: number;
}

function shareOf(declaration: Declaration, facts: Facts): Share {
  const declared = narrowed(declaration);
  // One side of a plan may not have the dataset.
  const isDeployed = facts.find('aws_lambda_function', declared.kind, storedName(declared));
  switch (declared.kind) {
    case 'stream':
      return isDeployed ? streamShare(declared, facts) : NOTHING;
    case 'files':
      return isDeployed ? filesShare(declared, facts) : NOTHING;
    case 'folder':
      return isDeployed ? folderShare(declared, facts) : NOTHING;
    case 'warehouse-table':
      return warehouseTableShare(declared, facts);
    case 'export':
      return exportShare(declared, facts);
    case 'derived-table':
    case 'keyed-table':
    case 'check':
      return refreshShare(declared, facts);
    case 'view':
    case 'query':
    case 'spectrum-view':
    case 'migration':
    case 'dashboard':
    case 'readers':
      return NOTHING;
  }
}

function factsOf(resources: readonly PricedResource[], { platform, volumes, month }: Pricing): Facts {
  const all: Facts['all'] = (type, ...parts) =>
    resources.filter((each) => each.type === type && `${each.name}-`.startsWith(`${parts.join('-')}-`));
  const bytesPerMonth = (table: Declaration): number => {
    const share = isStoredTable(table) ? ASSUMED.tableShare : 1;
    if (table.uses.length > 0) return sumOf(table.uses, bytesPerMonth) * share;
    const [stream, uploads] = [volumes.streams.get(table.name), volumes.uploads.get(table.name)];
    const streamed = stream ? stream.rowsPerSecond * stream.bytesPerRow * SECONDS_IN_MONTH : 0;
    const uploaded = uploads ? uploads.filesPerDay * uploads.bytesPerFile * DAYS_IN_MONTH : 0;
    return (streamed + uploaded) / ASSUMED.compression;
  };
  const monthsInUse = month - 0.5;
  const monthsOf = (days: number): number => Math.min(monthsInUse, days / DAYS_IN_MONTH);
  return {
    platform,
    volumes,
    all,
    find: (...query) => all(...query)[0],
    monthsInUse,
    monthsStored: (table) => monthsOf(daysOfRows(table)),
    monthsBilled: (dataset) => ({
      rows: monthsOf(daysOfRows(dataset) + DAYS_TO_UNDO),
      sources: monthsOf(daysOfSources(dataset) + DAYS_TO_UNDO),
    }),
    bytesPerMonth,
  };
}

/** A resource's name starts with its declaration's kind and name, or with the part of the platform that shares it. */
function ownerOf({ name }: PricedResource, { declarations }: Platform): string {
  const [first = ''] = name.split('-');
  if (first.startsWith('dashboard')) return '(dashboards)';
  const prefixOf = (each: Declaration): string => `${isStoredTable(each) ? 'table' : each.kind}-${storedName(each)}-`;
  return declarations.find((each) => `${name}-`.startsWith(prefixOf(each)))?.name ?? `(${first})`;
}

/** The monthly bill of one environment's resources. */
export function estimate(resources: readonly PricedResource[], pricing: Pricing): Estimate {
  const { platform, prices } = pricing;
  const facts = factsOf(resources, pricing);
  const usdOf = (usage: readonly Usage[]): number => sumOf(usage, ([price, quantity]) => prices[price] * quantity);
  const shares: (readonly [owner: string, Share])[] = [
    ...resources.map((each) => [ownerOf(each, platform), { usage: idleUsage(each) }] as const),
    ...platform.declarations.map((each) => [each.name, shareOf(each, facts)] as const),
    ...platform.datasets.flatMap((each) =>
      each.kind === 'stream' ? [] : [[each.name, importShare(each, facts)] as const],
    ),
    ['(warehouse)', warehouseShare(facts)],
    ...upkeepShares(facts),
    ['(dashboards)', dashboardsShare(facts)],
  ];

  const lines = new Map<string, CostLine>();
  for (const [dataset, { usage }] of shares) {
    for (const [price, more] of usage.filter(([, quantity]) => quantity > 0)) {
      const key = `${dataset} ${price}`;
      const [service, , unit] = PRICE_LIST[price];
      const quantity = more + (lines.get(key)?.quantity ?? 0);
      lines.set(key, { dataset, service, price, quantity, unit, monthlyUsd: usdOf([[price, quantity]]) });
    }
  }
  const [saving] = shares
    .flatMap(([, { alternatives = [] }]) => alternatives)
    .map(({ advice, removes, adds }) => ({ advice, monthlyUsd: usdOf(removes) - usdOf(adds) }))
    .filter(({ monthlyUsd }) => monthlyUsd >= 1)
    .sort((a, b) => b.monthlyUsd - a.monthlyUsd);
  return {
    monthlyUsd: sumOf([...lines.values()], ({ monthlyUsd }) => monthlyUsd),
    lines: [...lines].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, line]) => line),
    saving,
    assumptions: [...new Set(shares.flatMap(([, { notes = [] }]) => notes)), NOTES.uncounted],
  };
}

export const dollars = (usd: number): string => usd.toLocaleString('en-US', { style: 'currency', currency: 'USD' });
