import { parquetTable } from '../../model/core/duckdb-paths';
import { notingErased } from '../erased/changes';
import type { Sifted } from '../erased/parquet-sieve';
import { leadsOf, planVersions, type ErasurePhase, type Findings, type Stored } from './findings';
import type { ErasureJob } from './job';
import { siftAll, type Sifter } from './sifter';

/** Gives nothing for a file in which no one can tell whose rows it holds. */
function withSifted(
  { work }: ErasureJob,
  { key, version }: Stored,
  sifter: Sifter,
  use: (sifted?: Sifted) => Promise<void>,
): Promise<void> {
  if (key.endsWith('.orc')) return use();
  return sifter.withPath(async (copy) =>
    use(await sifter.sieve.sift(parquetTable([await work.store.fetchFile(key, copy, version)]))),
  );
}

function obstacleOf({ site: { dataset }, work }: ErasureJob, key: string, cause: string): string {
  const version = `${dataset.tableRoot}${key.slice(dataset.tableRoot.length).split('/')[0]}/`;
  const rebuild = `A file under ${work.store.location(version)} ${cause}. Run "lakewright rebuild ${dataset.name}"`;
  return version === dataset.table
    ? `${rebuild}. If a file's upload is gone, upload it again, or take its rows out with --remove.`
    : `${rebuild}, and delete that earlier version of the table.`;
}

async function rewrite(
  job: ErasureJob,
  stored: Stored,
  findings: Findings,
  sifter: Sifter,
  sifted?: Sifted,
): Promise<void> {
  const { kind, table } = job.site.dataset;
  // A stream's rows are also known by their record_id.
  if (!sifted || (!sifted.hasIds && kind === 'files')) {
    // Nothing reads a noncurrent version, so one that cannot be searched is deleted.
    if (!stored.isCurrent) return void findings.match(stored, {});
    findings.obstacles.push(
      obstacleOf(job, stored.key, sifted ? 'is older than a column of ids' : 'is ORC, which cannot be searched'),
    );
    if (!sifted) return;
  }
  findings.tableRows += sifted.rows;
  const place = stored.key.startsWith(table) ? 'table' : 'earlier table versions';
  if (sifted.theirs === 0 || !findings.match(stored, { [place]: sifted.theirs })) return;
  // A file's erased changes go with its manifest.
  if (kind === 'stream') {
    await notingErased(job.work.store, job.site.dataset)(job.people, sifted.values);
    findings.rewritten.push(stored);
  }
  if (sifted.theirs === sifted.rows) return findings.staging.delete([stored.key]);
  await sifter.withPath(async (path) => {
    await sifted.writeRest(path);
    await findings.staging.storeFile(stored.key, path);
  });
}

const rewriteAll = (job: ErasureJob, files: Stored[], recordIds?: string[]): ReturnType<ErasurePhase['run']> =>
  siftAll(
    job,
    files,
    (stored, findings, sifter) =>
      withSifted(job, stored, sifter, (sifted) => rewrite(job, stored, findings, sifter, sifted)),
    recordIds,
  );

const everyVersion: ErasurePhase['plan'] = (job, after) =>
  planVersions(job, [job.work.store, job.site.dataset.tableRoot], after);

/** Counts the matches among the rows that queries see. */
export const countingRows: ErasurePhase = {
  name: 'count',
  title: 'Counting rows',
  plan: (job, after) =>
    planVersions(job, [job.work.store, job.site.dataset.table], after, ({ isCurrent, size }) => isCurrent && size > 0),
  run: (job, files) => rewriteAll(job, files),
};

/** Rewrites each file of each version of the table that has a match in its column of ids. */
export const rewritingTable: ErasurePhase = {
  name: 'table',
  title: 'Searching the table',
  plan: everyVersion,
  run: (job, files) => rewriteAll(job, files),
};

/** Notes the `record_id` of each match, which leads to its source even if today's transform would not. */
export const findingRows: ErasurePhase = {
  name: 'find',
  title: 'Searching the table',
  plan: everyVersion,
  run: (job, files) =>
    siftAll(job, files, (stored, findings, sifter) =>
      withSifted(job, stored, sifter, async (sifted) => {
        if (sifted?.theirs !== 0) findings.keys.push(stored.key);
        for (const id of (await sifted?.recordIds()) ?? []) findings.ids.push(id);
      }),
    ),
};

/** Rewrites the files that `findingRows` has noted, and those in which a row of the people's sources lacks their id. */
export function rewritingFound(...sources: ErasurePhase[]): ErasurePhase {
  async function unseenRows(job: ErasureJob): Promise<string[]> {
    const seen = await leadsOf(job, 'ids', findingRows);
    return [...(await leadsOf(job, 'ids', ...sources))].filter((id) => !seen.has(id));
  }
  return {
    name: 'table',
    title: 'Rewriting the table',
    async *plan(job, after) {
      const [keys, unseen] = [await leadsOf(job, 'keys', findingRows), await unseenRows(job)];
      const isWanted = ({ key, size }: Stored): boolean => size > 0 && (unseen.length > 0 || keys.has(key));
      yield* planVersions(job, [job.work.store, job.site.dataset.tableRoot], after, isWanted);
    },
    run: async (job, files) => rewriteAll(job, files, await unseenRows(job)),
  };
}
