import { passRequest, type PassRequest } from '../../model/privacy/passes';
import { LakewrightError } from '../../model/core/errors';
import { count } from '../../model/core/text';
import type { ErasurePlan } from '../../model/privacy/plan';
import { WRITER_RESULTS } from '../../model/tables/names';
import type { RunRequest } from '../../model/tables/protocol';
import { stateKey } from '../../model/tables/state';
import type { ObjectStore } from '../../runtime/object-store';
import { changeList, countListed } from '../erased/list';
import { readState } from '../tables/writer';
import type { Found } from './found';
import { destroyUnder } from './leftovers';
import { storeReceipt, type Report } from './receipt';
import { deleteUndeclared } from './undeclared-tables';

export interface ErasureRequest {
  /** Random. It names the receipt, and in AWS the execution. */
  readonly id: string;
  readonly subject: string;
  readonly ids: readonly string[];
  readonly dryRun?: boolean;
  /** The user has agreed to take out a large share of a table. */
  readonly allowLargeShare?: boolean;
}

/** What does an erasure's work: this process, or AWS. Each throws a `LakewrightError` if its work fails. */
export interface Engines {
  readonly lake: ObjectStore;
  /** The local lake has none. */
  readonly results?: ObjectStore;
  /** Gives what `work` gave the first time that it ended. In AWS the erasure is run again from its top at every call. */
  step<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** In AWS it ends the call, however short the wait. */
  wait(seconds: number): Promise<void>;
  pass(dataset: string, request: PassRequest): Promise<Found>;
  loadWarehouse(): Promise<void>;
  /** Runs the writer. A job that fails says so in its state. */
  refresh(request: RunRequest): Promise<void>;
  refreshSpice(dataSet: string): Promise<void>;
}

/** More than this share of a table, and at least this many rows, is likelier a mistake than a person. */
const LARGE = { share: 0.2, rows: 50 };

type ByDataset = Record<string, Found>;

function largeShares(counted: ByDataset): string[] {
  return Object.entries(counted).flatMap(([dataset, { counts, tableRows }]) => {
    const { table: rows = 0 } = counts;
    return rows >= LARGE.rows && rows > tableRows * LARGE.share
      ? `${count(rows, 'row')} of the ${tableRows.toLocaleString('en-US')} in "${dataset}"`
      : [];
  });
}

/** Takes some people out of everything that holds their rows. Each step can be killed and repeated. */
export class Erasure {
  constructor(
    private readonly plan: ErasurePlan,
    private readonly request: ErasureRequest,
    private readonly engines: Engines,
  ) {}

  async run(): Promise<Report> {
    const { plan, engines } = this;
    const { id, subject, ids, dryRun, allowLargeShare } = this.request;
    const startedAt = await engines.step('start', async () => new Date().toISOString());
    const about = { id, subject, ids: ids.length, startedAt };
    const large = allowLargeShare ? [] : largeShares(await this.passes('count'));
    if (dryRun) {
      const listed = await countListed(engines.lake, subject, ids);
      return { ...about, status: 'searched', large, listed, found: await this.passes('search') };
    }
    if (large.length > 0) return { ...about, status: 'stopped', large };

    await engines.step('list', () => changeList(engines.lake, subject, 'add', ids));
    const since = await engines.step('settle', () => engines.wait(plan.settleSeconds).then(() => Date.now()));
    const removed = await this.passes('remove', since);
    const failures = [...(await this.warehouse()), ...(await this.tables())];
    const undeclared = await engines.step('undeclared', () => deleteUndeclared(engines.lake, plan.declaredJobs));
    for (const dataSet of plan.spice)
      failures.push(...(await this.tried(`spice ${dataSet}`, () => engines.refreshSpice(dataSet))));
    const remaining = await this.passes('verify', since);
    const failingChecks = await this.failingChecks();
    return storeReceipt(engines.lake, plan, { ...about, removed, remaining, failures, failingChecks }, undeclared);
  }

  /** The checks that would have held a table back. */
  private async failingChecks(): Promise<string[] | undefined> {
    const failing: string[] = [];
    for (const { id, name } of this.plan.holds)
      if ((await readState(this.engines.lake, id))?.outcome?.status !== 'ok') failing.push(name);
    return failing.length > 0 ? failing : undefined;
  }

  private async passes(pass: PassRequest['pass'], since?: number): Promise<ByDataset> {
    const { engines } = this;
    const found: ByDataset = {};
    for (const dataset of this.plan.datasets)
      found[dataset] = await engines.step(`${pass} ${dataset}`, () =>
        engines.pass(dataset, passRequest(pass, since, this.request.id)),
      );
    return found;
  }

  /** A place that fails holds up no other. */
  private tried(name: string, work: () => Promise<unknown>): Promise<string[]> {
    return this.engines.step(name, () =>
      work().then(
        () => [],
        (error: unknown) => {
          if (error instanceof LakewrightError) return [error.message.slice(0, 2000)];
          throw error;
        },
      ),
    );
  }

  /** The warehouse follows the manifests, and its exports follow it. */
  private async warehouse(): Promise<string[]> {
    const { warehouse } = this.plan;
    if (!warehouse) return [];
    const { lake } = this.engines;
    return this.tried('warehouse', async () => {
      await this.engines.loadWarehouse();
      for (const { root, table } of warehouse.exports)
        await destroyUnder(lake, root, ({ key, isCurrent }) => !isCurrent || !key.startsWith(table));
      await destroyUnder(lake, warehouse.staging, ({ isCurrent }) => !isCurrent);
    });
  }

  /** Iceberg keeps a deleted value in its manifests, so each table is built anew and its old files are deleted. */
  private async tables(): Promise<string[]> {
    const { engines } = this;
    const { jobs } = this.plan;
    if (jobs.length === 0) return [];
    const buildsOf = async (job: string): Promise<string[]> => {
      const { live, next } = (await readState(engines.lake, job)) ?? {};
      return [live?.id, next?.id].filter((build) => build !== undefined);
    };
    const { at, old } = await engines.step('builds', async () => ({
      at: Date.now(),
      old: (await Promise.all(jobs.map(({ id }) => buildsOf(id)))).flat(),
    }));
    // A call that is repeated must not take the new builds for the old, so the note is stored before any begins.
    await engines.step('builds noted', () => engines.wait(0).then(() => true));
    const rebuild: RunRequest = { jobs: jobs.map(({ id }) => id), full: true, urgent: true };
    const failures = [...(await this.tried('rebuild', () => engines.refresh(rebuild)))];
    for (const { id, prefix } of jobs) {
      const failure = await this.tried(`table ${id}`, async () => {
        // A build that begins while the files are listed is not among those that are kept.
        const [started, kept] = [Date.now(), await buildsOf(id)];
        if (kept.some((build) => old.includes(build))) {
          const { reason = 'Its run did not end' } = (await readState(engines.lake, id))?.outcome ?? {};
          throw new LakewrightError(`"${id}" was not built anew, so it may still hold their rows: ${reason}`);
        }
        const isKept = (key: string): boolean => kept.some((build) => key.startsWith(`${prefix}${build}/`));
        if (prefix)
          await destroyUnder(engines.lake, prefix, ({ key, modified }) => !isKept(key) && +modified <= started);
        // A check's sample rows are in its state.
        await destroyUnder(engines.lake, stateKey(id), ({ isCurrent }) => !isCurrent);
      });
      failures.push(...failure);
    }
    const { results } = engines;
    if (results)
      await engines.step('results', () =>
        destroyUnder(results, WRITER_RESULTS, ({ modified }) => +modified < at - 1000).then(() => 0),
      );
    return failures;
  }
}
