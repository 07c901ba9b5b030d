import { sumOf } from '../../model/core/lists';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { endsBy } from '../../model/expiry/mark';
import { closedBefore } from '../core/closed';
import { packEnvelopes } from '../streams/envelope';
import { covers, startOf } from '../core/feeds';
import { withRowTable } from '../streams/parquet-rows';
import { assertFits, inTasks, type Job, type Phase, type Weighed } from './procedure';
import type { RebuildRequest } from './requests';
import { scanning, type Scan } from './scan';
import { formerNames, type StoredColumns } from './stored-columns';
import { EVERY_PARTITION, storedPartitions, type StoredPartition } from './table-files';
import { stageLosses, trace, type Losses } from './trace';
import { earlierVersions, hasExpired } from './versions';
import { withWorkspace, type RowFile, type Workspace } from './workspace';

const ROWS_AT_ONCE = 10_000;

interface Task {
  readonly version: number;
  readonly partitions: readonly StoredPartition[];
}

/** What some partitions of an earlier table version hold that no source gives. */
export interface History {
  readonly version: number;
  /** Those rows, as today's rules have them. */
  readonly rows: readonly RowFile[];
  /** Those that today's rules reject, and why one of them is. */
  readonly left: { readonly rows: number; readonly reason?: string };
  readonly losses?: Losses;
}

/** Makes the table `sourceless`: the rows of the view `earlier` that were not traced, as JSON under today's names. */
async function selectSourceless({ stream }: Job<unknown>, workspace: Workspace, stored: StoredColumns): Promise<void> {
  const asStored = [...stored.keys()].filter((name) => name !== 'record_id' && name !== 'dt').map(quoteName);
  const declared = stream.columns.flatMap((column) => {
    const names = [column.name, ...formerNames(column, stream, stored)].filter((name) => stored.has(name));
    // As text, because nesting one JSON value in another would round its long numbers.
    const values = names.map((name) => `to_json(${quoteName(name)})::VARCHAR`);
    return names.length > 0 ? `'"${column.name}":' || coalesce(${values.join(', ')}, 'null')` : [];
  });
  const content = `to_json(struct_pack(${asStored.join(', ')}))::VARCHAR`;
  const json = declared.length > 0 ? `'{' || concat_ws(',', ${declared.join(', ')}) || '}'` : content;
  // A row without an id gets one from its content, so that it is the same in every rebuild.
  const madeUp = `'c' || md5(dt || content) || '-' || row_number() OVER (PARTITION BY dt, content) || '-0'`;
  const id = stored.has('record_id') ? 'record_id' : 'NULL::VARCHAR';
  await workspace.run(`CREATE TEMP TABLE sourceless AS
    SELECT DISTINCT ON (record_id) dt, json, record_id FROM (
      SELECT dt, json, coalesce(record_id, ${madeUp}) AS record_id FROM (
        SELECT dt, ${content} AS content, ${json} AS json, ${id} AS record_id
        FROM earlier WHERE ${id} IS NULL OR ${id} IN (FROM untraced)))`);
}

/** The rows are checked as any row is, because a cast could round or misread their values. */
function convertSourceless(job: Job<RebuildRequest>, workspace: Workspace): Promise<Pick<History, 'rows' | 'left'>> {
  return withRowTable(workspace.database, 'converted', job.stream.tableColumns, async (table) => {
    const left = { rows: 0, reason: undefined as string | undefined };
    const total = await workspace.count('sourceless');
    for (let start = 0; start < total; start += ROWS_AT_ONCE) {
      const page = await workspace.rows<{ dt: string; json: string; record_id: string }>(
        `FROM sourceless WHERE rowid >= ${start} AND rowid < ${start + ROWS_AT_ONCE}`,
      );
      const carried = page.map(({ dt, json, record_id: id }) => ({
        dt,
        // It is all that is known of when the row arrived.
        arrivedAt: startOf(dt),
        json: `${json.slice(0, -1)},"record_id":${JSON.stringify(id)}}`,
      }));
      const records = packEnvelopes(carried).map((data) => ({ id: 'carried', arrivedAt: 0, data }));
      const { rows, rejections } = await job.validator.validate(records);
      left.rows += rejections.length;
      left.reason ??= rejections[0]?.reason;
      await table.add(rows.filter(({ dt }) => covers(job.request.range, dt)));
    }
    return { rows: await workspace.stageRows(table), left };
  });
}

export const carryingHistory: Phase<RebuildRequest, Task, History> = {
  name: 'history',
  title: 'Reading earlier versions of the table',
  async *plan(job, after = '0') {
    const [reached, lastRead] = after.split(' ');
    const closed = await closedBefore(job.work.store, job.stream);
    for (const { version, table, isReadable } of await earlierVersions(job)) {
      if (!isReadable || version < Number(reached)) continue;
      const from = version === Number(reached) ? lastRead : undefined;
      async function* partitions(): AsyncIterable<Weighed<StoredPartition>> {
        for await (const item of storedPartitions(job.work.store, table, EVERY_PARTITION, from)) {
          if (endsBy(item.dt, closed)) continue;
          const bytes = sumOf(item.files, (file) => file.bytes);
          assertFits(job, item.dt, bytes);
          yield { after: `${version} ${item.dt}`, item, bytes, objects: item.files.length, partitions: 1 };
        }
      }
      for await (const { after: next, task } of inTasks(partitions(), job.limits))
        yield { after: next, task: task && { version, partitions: task } };
    }
  },
  run: (job, { version, partitions }) =>
    withWorkspace(job, async (workspace) => {
      const stored = await workspace.viewStored(
        'earlier',
        partitions.flatMap(({ files }) => files),
      );
      const id = stored.has('record_id') ? 'record_id' : 'NULL::VARCHAR';
      await workspace.run(
        `CREATE TEMP TABLE untraced AS SELECT DISTINCT ${id} AS record_id FROM earlier WHERE ${id} IS NOT NULL`,
      );
      // Today's partitions may be longer or shorter than these, and a month is the longest.
      const near = { first: partitions[0]!.dt.slice(0, 7), last: `${partitions.at(-1)!.dt}~` };
      await trace(workspace, await job.work.results<Scan>(scanning.name), near);
      await selectSourceless(job, workspace, stored);
      // Rows of other periods are not missed until those are rebuilt, and expired ones never are.
      const { first, last } = job.request.range;
      await workspace.run(`DELETE FROM traced WHERE record_id IN (SELECT ${id} FROM earlier
        WHERE dt < left(${quoteText(first)}, length(dt)) OR left(dt, ${last.length}) > ${quoteText(last)}
          OR ${await hasExpired(job, stored)})`);
      const losses = await stageLosses(workspace, ['rejected', 'dropped'], false);
      return { version, losses, ...(await convertSourceless(job, workspace)) };
    }),
};
