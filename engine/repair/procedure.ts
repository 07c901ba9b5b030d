import { LakewrightError } from '../../model/core/errors';
import type { RepairSettings } from '../../model/repair/settings';
import { storedCurrencies, type ClaimCurrencies } from '../core/currencies';
import { notingErased } from '../erased/changes';
import { erasedPeople } from '../erased/list';
import { droppingExpired } from '../streams/expired-rows';
import type { ValidRow } from '../streams/records';
import type { Validator } from '../streams/validator';
import { deferring, type Change, type Result, type WorkArea } from './work-area';

/** How work is cut into tasks. */
export interface Limits {
  /** A task takes batches or files until it has this many compressed bytes, */
  readonly bytes: number;
  /** or this many objects, */
  readonly objects: number;
  /** or this many rows, */
  readonly rows: number;
  /** or this many partitions. */
  readonly partitions: number;
  /** A task that holds this many rejections in memory leaves the rest to another, */
  readonly rejections: number;
  /** and so does a task or a plan that has run for this long. */
  readonly milliseconds: number;
  /** How many tasks are planned before they are run. */
  readonly tasks: number;
  /** The most Parquet that one task can hold on disk. A partition is never divided. */
  readonly diskBytes: number;
  /** For DuckDB. */
  readonly memoryMegabytes: number;
  /** How many tasks of a phase with `isSql` run at once in one process. Each may use that memory. */
  readonly sqlTasks: number;
}

export const LOCAL_LIMITS: Limits = {
  bytes: 2 ** 24,
  objects: 2000,
  rows: 500_000,
  partitions: 500,
  rejections: 100_000,
  milliseconds: Infinity,
  tasks: 500,
  diskBytes: Infinity,
  memoryMegabytes: 400,
  sqlTasks: 2,
};

/** A function has 15 minutes, 3 GB of memory and 10 GB of disk, and one batch may take five minutes to transform. */
export const FUNCTION_LIMITS: Limits = {
  ...LOCAL_LIMITS,
  bytes: 2 ** 25,
  rows: 2_000_000,
  milliseconds: 300_000,
  diskBytes: 4e9,
  memoryMegabytes: 1500,
  sqlTasks: 1,
};

/** Where the steps run: in a stream's repair function, or in the command's own process. */
export interface Site {
  readonly stream: RepairSettings;
  readonly validatorWith: (claim: ClaimCurrencies) => Validator;
  readonly limits: Limits;
  /** Where it is given, a replay sends its rows through Firehose instead of writing them. */
  readonly send?: (rows: readonly ValidRow[]) => Promise<void>;
}

/** All that the steps need, whatever the kind of dataset and of work. */
export interface AnyJob<Request = { readonly dryRun?: boolean }> {
  readonly request: Request;
  readonly work: WorkArea;
  readonly limits: Limits;
}

export interface Job<Request> extends Site, AnyJob<Request> {
  readonly validator: Validator;
}

/** Where a validator notes the currency of a column. A dry run notes none. */
export function claimsOf({ dryRun }: AnyJob['request'], { store, state }: WorkArea): ClaimCurrencies {
  return storedCurrencies(dryRun ? deferring(store, { put: () => Promise.resolve() }) : store, state);
}

export function jobOf<Request extends { readonly dryRun?: boolean }>(
  site: Site,
  request: Request,
  work: WorkArea,
): Job<Request> {
  const validator = site.validatorWith(claimsOf(request, work));
  validator.erasedPeople = erasedPeople(work.store, site.stream);
  if (!request.dryRun) validator.noteErased = notingErased(work.store, site.stream);
  return { ...site, request, work, validator: droppingExpired(validator, work.store, site.stream) };
}

/** A plan can stop after any of these, and go on from `after` in another function call. */
export interface Planned<Task> {
  readonly after: string;
  readonly task?: Task;
}

export interface Done<Task> extends Result {
  /** What the task had no room or time for. */
  readonly rest?: Task;
}

/** Tasks that can run in any order, at once, and more than once. Tasks and results are plain JSON. */
export interface Phase<Request, Task = unknown, Findings = object, J = Job<Request>> {
  /** Letters and hyphens. It starts the names of its tasks. */
  readonly name: string;
  /** For the progress line. */
  readonly title: string;
  /** Its tasks mostly wait for DuckDB, which writes files on one thread, so several can share a process. */
  readonly isSql?: boolean;
  plan(job: J, after?: string): AsyncIterable<Planned<Task>>;
  run(job: J, task: Task): Promise<Findings & Done<Task>>;
}

export interface Conclusion<Report> {
  readonly report: Report;
  /** Why nothing may be committed. */
  readonly refusal?: string;
  /** It is committed with the tasks' own changes. */
  readonly change?: Change;
}

/** One kind of repair. Its phases only stage changes: whether they are committed is decided once, at the end. */
export interface Procedure<Request, Report, J = Job<Request>> {
  readonly phases: readonly Phase<Request, unknown, object, J>[];
  conclude(job: J): Promise<Conclusion<Report>>;
}

/** An item of a listing, with what it counts towards each limit. Without `item`, it is only passed over. */
export interface Weighed<Item> extends Partial<Pick<Limits, 'bytes' | 'objects' | 'rows' | 'partitions'>> {
  readonly after: string;
  readonly item?: Item;
}

/** How many items may be passed over before a plan gets the chance to stop. */
const MOST_PASSED = 50_000;

/** Gathers items in order, and starts another task whenever a limit is reached. */
export async function* inTasks<Item>(
  items: AsyncIterable<Weighed<Item>> | Iterable<Weighed<Item>>,
  limits: Limits,
): AsyncIterable<Planned<Item[]>> {
  const measures = ['bytes', 'objects', 'rows', 'partitions'] as const;
  type Gathered = { items: Item[] } & Record<(typeof measures)[number] | 'passed', number>;
  const empty = (): Gathered => ({ items: [], passed: 0, bytes: 0, objects: 0, rows: 0, partitions: 0 });
  let [task, after] = [empty(), ''];
  for await (const next of items) {
    after = next.after;
    if (next.item === undefined) task.passed++;
    else task.items.push(next.item);
    for (const measure of measures) task[measure] += next[measure] ?? 0;
    if (task.passed < MOST_PASSED && measures.every((measure) => task[measure] < limits[measure])) continue;
    yield { after, task: task.items.length > 0 ? task.items : undefined };
    task = empty();
  }
  if (task.items.length > 0) yield { after, task: task.items };
}

/** Refuses a partition that one task cannot hold, before that task is started. */
export function assertFits({ stream, limits }: Site, dt: string, bytes: number): void {
  if (bytes <= limits.diskBytes) return;
  const gigabytes = (amount: number): string => `${(amount / 1e9).toFixed(1)} GB`;
  throw new LakewrightError(
    `stream "${stream.name}": partition ${dt} needs ${gigabytes(bytes)} of Parquet on disk, and a function has room for ${gigabytes(limits.diskBytes)}. Nothing was changed. Rebuild it with --here, on a machine with more disk.`,
  );
}
