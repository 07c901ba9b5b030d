import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { LakewrightError } from '../../model/core/errors';
import { backoff } from '../../runtime/backoff';
import { Lease, type LeaseRecord } from '../../runtime/lease';
import type { ObjectStore } from '../../runtime/object-store';
import type { Target } from '../core/target';
import { WorkArea } from './work-area';

const RENEW_MS = 15_000;
/** Nothing else shows that a process on another machine has died. */
const LAPSE_MS = 120_000;
const POLL_MS = { first: 5, longest: 500, growth: 1.5 };
const PROCESS = /^process (\d+) on (.*) \(\w+\)$/;

/** The holders that this process is running now. */
const ownHolders = new Set<string>();

function hasProcess(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** A holder is a process or a Step Functions execution. */
async function isRunning(holder: string, { renewedAt = 0 }: LeaseRecord): Promise<boolean> {
  const [, pid, host] = PROCESS.exec(holder) ?? [];
  if (pid === undefined) {
    const [{ SFNClient }, { isExecutionRunning }] = await Promise.all([
      import('@aws-sdk/client-sfn'),
      import('../../runtime/executions'),
    ]);
    return isExecutionRunning(new SFNClient({ region: holder.split(':')[3] }), holder);
  }
  if (host === hostname() && Number(pid) === process.pid) return ownHolders.has(holder);
  return Date.now() - renewedAt < LAPSE_MS && (host !== hostname() || hasProcess(Number(pid)));
}

/** @param state the dataset's state prefix. */
export const datasetLease = (store: ObjectStore, state: string): Lease =>
  new Lease(store, `${state}lease.json`, isRunning);

export async function describeHolder(lease: Lease, holder: string): Promise<string> {
  const { purpose = 'command' } = await lease.read();
  return `${/^[aeiou]/.test(purpose) ? 'an' : 'a'} ${purpose} (${holder.replace(/ \(\w+\)$/, '')})`;
}

export async function refusalWhileHeld(dataset: string, lease: Lease, holder: string): Promise<string> {
  const advice = PROCESS.test(holder) ? 'Try again when it has ended.' : 'Follow it with --attach, or try again later.';
  return `"${dataset}" is in use by ${await describeHolder(lease, holder)}. ${advice}`;
}

/** What `status` says of work that is under way or was cut short. */
export async function unfinishedWork(store: ObjectStore, state: string): Promise<string> {
  const record = await datasetLease(store, state).read();
  // Reading an execution takes a permission that `status` does not ask for.
  const isAlive = record.holder && (!PROCESS.test(record.holder) || (await isRunning(record.holder, record)));
  if (isAlive) return `${record.purpose} started`;
  return record.committed === undefined ? '' : 'partly published: run the command again';
}

/**
 * Runs `work` while this process holds the dataset's lease. On the local lake it waits for another holder, and in an
 * environment, where that may take hours, it refuses.
 */
export async function withDatasetLease<T>(
  target: Target,
  dataset: { readonly name: string },
  purpose: string,
  work: (area: WorkArea) => Promise<T>,
): Promise<T> {
  const [store, state] = [target.store('lake'), target.deployment.layout.state(dataset)];
  const lease = datasetLease(store, state);
  const holder = `process ${process.pid} on ${hostname()} (${randomUUID().slice(0, 8)})`;

  async function acquire(): Promise<number> {
    const pause = backoff(POLL_MS);
    for (let named = ''; ; await pause()) {
      const attempt = await lease.acquire(holder, undefined, purpose);
      if ('term' in attempt) return attempt.term;
      if (!('leftTo' in attempt) || attempt.leftTo === named) continue;
      named = attempt.leftTo;
      if (!target.local) throw new LakewrightError(await refusalWhileHeld(dataset.name, lease, named));
      console.error(`Waiting for ${await describeHolder(lease, named)} to finish with "${dataset.name}".`);
    }
  }

  ownHolders.add(holder);
  try {
    const holding = { term: await acquire(), holder };
    const area = new WorkArea(store, state, lease, holding);
    // A renewal that fails is not fatal: the commit is what finds out whether the lease was lost.
    const renewal = setInterval(() => void lease.renew(holding).catch(() => undefined), RENEW_MS).unref();
    try {
      return await work(area);
    } catch (error) {
      // The next holder sweeps too, and the first failure is the one to report.
      await area.sweep().catch(() => undefined);
      throw error;
    } finally {
      clearInterval(renewal);
      // The lease is free anyway once this holder has stopped.
      await lease.giveUp(holding).catch(() => undefined);
    }
  } finally {
    ownHolders.delete(holder);
  }
}
