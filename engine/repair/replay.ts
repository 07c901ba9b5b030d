import { sumOf } from '../../model/core/lists';
import { inOrder } from '../../runtime/in-order';
import { covers } from '../core/feeds';
import type { KeptRecords, Listed } from '../streams/kept';
import { withRowTable, type RowTable } from '../streams/parquet-rows';
import type { ValidRow } from '../streams/records';
import { inTasks, type Done, type Job, type Phase, type Procedure, type Weighed } from './procedure';
import { onDrafts, recovering, rejectStoreOf, type BatchRef } from './recover';
import type { Replayed, ReplayRequest } from './requests';
import { retry } from './retry';
import { within } from './time-range';
import { Staging } from './work-area';
import { withWorkspace } from './workspace';

/** A batch without an index entry is read by every rebuild, and needs none. */
async function widenIndex(kept: KeptRecords, batch: string, rows: readonly ValidRow[]): Promise<void> {
  const spans = rows.length > 0 ? (await kept.feeds(batch))?.spans : undefined;
  const partitions = [...new Set(rows.map(({ dt }) => dt))];
  const isNew = (dt: string): boolean => !spans?.some((span) => covers(span, dt));
  if (spans && partitions.some(isNew)) await kept.putFeeds(batch, partitions);
}

async function replayBatches(
  job: Job<ReplayRequest>,
  batches: readonly BatchRef[],
  table: RowTable,
  staging: Staging,
): Promise<Replayed & Done<BatchRef[]>> {
  const { request, limits, send } = job;
  // Rows that are sent cannot wait for a commit, and neither can the ledger that records them.
  const ledger = rejectStoreOf(job, {}, send ? undefined : staging);
  const deadline = Date.now() + limits.milliseconds;
  const isChosen = ({ arrivedAt, skipped }: Listed): boolean => !skipped && within(arrivedAt, request.range);
  const replayed = { tried: 0, rows: 0, expired: 0, stillRejected: 0, reason: undefined as string | undefined };
  const loaded = inOrder([...batches.entries()], async ([index, batch]) => {
    const store = rejectStoreOf(job, batch);
    const open = await store.openIn(batch.name);
    return { ...batch, index, open, records: open.some(isChosen) ? await store.kept.sources(batch.name) : [] };
  });
  for await (const { name, index, open, records } of loaded) {
    if (index > 0 && (table.size >= limits.rows || Date.now() > deadline))
      return { ...replayed, rest: batches.slice(index) };
    const chosen = open.filter(isChosen);
    const { rows, expired, open: left } = await retry(job.validator, chosen, records);
    replayed.tried += chosen.length;
    replayed.rows += rows.length;
    replayed.expired += expired;
    const rejected = left.filter(isChosen);
    replayed.stillRejected += rejected.length;
    replayed.reason ??= rejected[0]?.reason;
    if (request.dryRun || (rows.length === 0 && JSON.stringify(left) === JSON.stringify(chosen))) continue;
    await widenIndex(ledger.kept, name, rows);
    await (send ? send(rows) : table.add(rows));
    await ledger.record({ name, open: [...open.filter((each) => !isChosen(each)), ...left] });
  }
  return replayed;
}

const retrying: Phase<ReplayRequest, BatchRef[], Replayed> = {
  name: 'retry',
  title: 'Trying rejections',
  async *plan(job, after) {
    async function* batches(): AsyncIterable<Weighed<BatchRef>> {
      for await (const name of rejectStoreOf(job).batches(job.request.range, after))
        yield { after: name, item: { name }, objects: 1 };
    }
    yield* inTasks(batches(), job.limits);
  },
  run: (job, batches) =>
    withWorkspace(job, (workspace) =>
      withRowTable(workspace.database, 'replayed', job.stream.tableColumns, async (table) => {
        const staging = new Staging(job.work);
        const replayed = await replayBatches(job, batches, table, staging);
        await table.finish();
        if (table.size > 0) await workspace.stageTableFiles(table.name, [...table.partitions.keys()], staging);
        return { ...replayed, change: staging.change };
      }),
    ),
};

/** Passes a stream's open rejections through today's code. The rows that it accepts are committed with the ledger. */
export const replay: Procedure<ReplayRequest, Replayed> = {
  phases: [recovering(async ({ request }) => request.range), onDrafts(retrying), retrying],
  async conclude({ work }) {
    const results = await work.results<Replayed>(retrying.name);
    const total = (field: Exclude<keyof Replayed, 'reason'>): number => sumOf(results, (result) => result[field]);
    const reason = results.find((result) => result.reason !== undefined)?.reason;
    return {
      report: {
        tried: total('tried'),
        rows: total('rows'),
        expired: total('expired'),
        stillRejected: total('stillRejected'),
        reason,
      },
    };
  },
};
