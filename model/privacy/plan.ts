import type { Column } from '../core/columns';
import type { Declaration } from '../core/declaration';
import type { Place } from '../core/names';
import { distinctDataSets } from '../dashboards/dashboard';
import { fileSettings, type FileSettings } from '../files/file-settings';
import type { Files } from '../files/files';
import type { Deployment } from '../platform/deployment';
import { withDownstream } from '../platform/downstream';
import { tuningOf } from '../platform/environment';
import type { Platform } from '../platform/platform';
import { repairSettings, type RepairSettings } from '../repair/settings';
import { STREAM_SOURCES } from '../streams/sources';
import type { Stream } from '../streams/stream';
import { isCompacted } from '../tables/compacted';
import { jobId, needsOf } from '../tables/graph';
import { derivedPrefix } from '../tables/names';
import { warehousePaths } from '../warehouse/names';
import { erasedChangesOf, type ErasedChanges } from './erased-changes';
import { eraseFunctionName, LIST_LIFE_SECONDS } from './names';
import { identifiesPeople, subjectsIn } from './subjects';

export type PersonalDataset = Stream | Files;

/** The Parquet files of a table that is made from a dataset, and their columns that hold its ids unchanged. */
export interface IdCopies {
  readonly place: 'derived and keyed tables' | 'exports';
  readonly prefix: string;
  readonly columns: readonly Column[];
}

/** What erasing from one dataset needs to know of it, as plain JSON. The paths are prefixes in the lake bucket. */
export type EraseSettings = Readonly<Record<'name' | 'state' | 'staging' | 'tableRoot' | 'table', string>> & {
  readonly erasedChanges?: ErasedChanges;
  readonly copies: readonly IdCopies[];
} & (
    | { readonly kind: 'stream'; readonly stream: RepairSettings }
    | { readonly kind: 'files'; readonly files: FileSettings }
  );

/** A copy that no erasure can change. */
export interface OutOfReach {
  readonly what: string;
  /** How long it is kept. Absent: until someone deletes it. */
  readonly hours?: number;
}

/** Where one subject's rows can be, as plain JSON. */
export interface ErasurePlan {
  readonly datasets: readonly string[];
  /** Their columns of ids, as in `events.user_id`. */
  readonly columns: readonly string[];
  /** The writer's jobs that read those, by whatever path. A check has no prefix. */
  readonly jobs: readonly { readonly id: string; readonly prefix?: string }[];
  /** The ids of all the writer's jobs, whatever they read. */
  readonly declaredJobs: readonly string[];
  /** The checks that can hold one of those tables back. An erasure does not wait for them. */
  readonly holds: readonly { readonly id: string; readonly name: string }[];
  readonly warehouse?: {
    readonly tables: readonly string[];
    readonly exports: readonly { readonly name: string; readonly root: string; readonly table: string }[];
    readonly staging: string;
  };
  /** The ids of the data sets that QuickSight has imported. */
  readonly spice: readonly string[];
  /** After this long, every row that passed a validator before it knew of the erasure has landed. */
  readonly settleSeconds: number;
  readonly outOfReach: readonly OutOfReach[];
}

/** For the function that takes each erasure through its steps. */
export interface CoordinatorSettings {
  readonly place: Place;
  /** By subject. */
  readonly plans: Readonly<Record<string, ErasurePlan | undefined>>;
  /** The name of each dataset's erase function. */
  readonly functions: Readonly<Record<string, string>>;
}

/** The validator's own time, and a margin for Firehose's delivery. */
const DELIVERY_SECONDS = 360;
/** Thirty days as an object, and thirty as a noncurrent version. */
const RESULTS_HOURS = 60 * 24;

export const personalDatasets = ({ datasets }: Platform): PersonalDataset[] =>
  datasets.filter((dataset): dataset is PersonalDataset => dataset.kind !== 'folder' && identifiesPeople(dataset));

export const subjectsOf = (platform: Platform): string[] => [
  ...new Set(personalDatasets(platform).flatMap(subjectsIn)),
];

export function eraseSettings(
  deployment: Deployment,
  dataset: PersonalDataset,
  copies: readonly IdCopies[],
): EraseSettings {
  const { platform, layout } = deployment;
  const common = {
    name: dataset.name,
    state: layout.state(dataset),
    staging: layout.staging(dataset),
    tableRoot: layout.tableRoot(dataset),
    table: layout.table(dataset),
    erasedChanges: erasedChangesOf(platform, layout, dataset),
    copies,
  };
  return dataset.kind === 'stream'
    ? { ...common, kind: 'stream', stream: repairSettings(deployment, dataset) }
    : { ...common, kind: 'files', files: fileSettings(layout, dataset) };
}

function outOfReachInAws(
  { environment }: Deployment,
  datasets: readonly PersonalDataset[],
  inRedshift: boolean,
): OutOfReach[] {
  const buffers = datasets.flatMap((dataset): OutOfReach[] => {
    const foreign = [...environment.feeds, ...environment.imports].some((each) => each.dataset === dataset);
    if (foreign) return [{ what: `the existing stream or bucket that "${dataset.name}" reads` }];
    if (dataset.kind !== 'stream') return [];
    return STREAM_SOURCES[dataset.source].hasShards
      ? [{ what: `the Kinesis stream of "${dataset.name}"`, hours: tuningOf(dataset, environment).retentionHours }]
      : [];
  });
  const snapshotDays = environment.warehouse?.serverless ? 1 : (environment.warehouse?.snapshotDays ?? 0);
  const snapshots = [
    { what: "Redshift's automatic snapshots, and its deleted rows until it vacuums them", hours: snapshotDays * 24 },
    { what: "Redshift's manual and final snapshots" },
  ];
  return [...buffers, { what: "Athena's query results", hours: RESULTS_HOURS }, ...(inRedshift ? snapshots : [])];
}

export function erasurePlan(deployment: Deployment, subject: string, isLocal: boolean): ErasurePlan {
  const { platform, environment, layout, names } = deployment;
  const datasets = personalDatasets(platform).filter((dataset) => subjectsIn(dataset).includes(subject));
  const fed = withDownstream(platform, datasets);
  const reached = <T extends Declaration>(all: readonly T[]): T[] => all.filter((each) => fed.has(each));
  const tables = [...reached(platform.tables), ...(isLocal ? [] : datasets.filter(isCompacted))];
  const needed = new Set(reached(platform.tables).flatMap((table) => needsOf(table, platform)));
  const hasWarehouse = isLocal || (environment.warehouse !== undefined && !environment.warehouse.retired);
  const inWarehouse = (kind: string): Declaration[] => reached(platform.warehouse).filter((each) => each.kind === kind);
  const loaded = hasWarehouse ? inWarehouse('warehouse-table') : [];
  const dataSets = isLocal || !environment.quicksight ? [] : platform.dashboards.flatMap((each) => each.dataSets);
  const buffers = datasets.map((each) => (each.kind === 'stream' ? tuningOf(each, environment).bufferSeconds : 0));
  return {
    datasets: datasets.map(({ name }) => name),
    columns: datasets.flatMap((dataset) =>
      dataset.columns.flatMap(({ name, identifies }) => (identifies === subject ? `${dataset.name}.${name}` : [])),
    ),
    jobs: [
      ...tables.map((table) => ({ id: jobId(table), prefix: derivedPrefix(table) })),
      ...reached(platform.checks).map((check) => ({ id: jobId(check) })),
    ],
    declaredJobs: [...platform.tables, ...platform.checks, ...platform.datasets.filter(isCompacted)].map(jobId),
    holds: platform.checks
      .filter((check) => needed.has(check))
      .map((check) => ({ id: jobId(check), name: check.name })),
    warehouse:
      loaded.length === 0
        ? undefined
        : {
            tables: loaded.map(({ name }) => name),
            exports: inWarehouse('export').map((each) => ({
              name: each.name,
              root: layout.tableRoot(each),
              table: layout.table(each),
            })),
            staging: warehousePaths(layout).staging,
          },
    spice: distinctDataSets(dataSets)
      .filter(({ refresh, source }) => refresh && fed.has(source))
      .map(({ id }) => `${names.prefix}-${id}`),
    settleSeconds: isLocal ? 0 : LIST_LIFE_SECONDS + Math.max(0, ...buffers) + DELIVERY_SECONDS,
    outOfReach: [
      ...(isLocal
        ? [{ what: 'the files that you ran, and reports or query results that you saved' }]
        : outOfReachInAws(deployment, datasets, inWarehouse('warehouse-table').length > 0 && !!environment.warehouse)),
      ...reached(platform.tables).flatMap(({ name, onExpiry }) =>
        onExpiry === 'keep' ? { what: `what "${name}" keeps of expired periods` } : [],
      ),
    ],
  };
}

export function coordinatorSettings(deployment: Deployment): CoordinatorSettings {
  const { platform, names } = deployment;
  return {
    place: names.place,
    plans: Object.fromEntries(
      subjectsOf(platform).map((subject) => [subject, erasurePlan(deployment, subject, false)]),
    ),
    functions: Object.fromEntries(
      personalDatasets(platform).map((each) => [each.name, eraseFunctionName(names, each)]),
    ),
  };
}
