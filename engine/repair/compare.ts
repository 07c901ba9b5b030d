import { groupBy, sumOf } from '../../model/core/lists';
import { quoteName } from '../../model/core/sql-text';
import { endsBy } from '../../model/expiry/mark';
import { closedBefore } from '../core/closed';
import { overlap, type Span } from '../core/feeds';
import { noteRewrite } from './rewrites';
import { carryingHistory, type History } from './history';
import { assertFits, inTasks, type Job, type Phase, type Weighed } from './procedure';
import type { PartitionChange, RebuildRequest } from './requests';
import { scanning, type Scan } from './scan';
import { carriedColumns, leftUnderFormerNames, rowHash, shownColumns, type StoredColumns } from './stored-columns';
import { storedPartitions, type StoredPartition } from './table-files';
import { isWhole } from './time-range';
import { stageLosses, trace, type Losses } from './trace';
import { Staging } from './work-area';
import { withWorkspace, type RowFile, type Workspace } from './workspace';

type Rebuild = Job<RebuildRequest>;

/** A partition's files, and the keys of the work area's files that have new rows for it. */
interface Partition extends StoredPartition {
  readonly fresh: readonly string[];
  /** By table version. */
  readonly history: readonly (readonly [version: number, key: string])[];
}

/** Rows that today's code would move across the edge of the range, and the partitions outside that this touches. */
export interface Crossing extends Span {
  readonly rows: number;
}

export interface Comparison {
  /** Those that differ. */
  readonly partitions: readonly PartitionChange[];
  readonly carried: number;
  /** Values of carried rows that stay under a former name, because the renamed column cannot take them. */
  readonly unfit: number;
  readonly excluded: number;
  readonly losses?: Losses;
  readonly crossing?: Crossing;
  /** The key of the ids of rows that these partitions do not hold yet, and others may. */
  readonly newcomers?: string;
}

export async function crossingOf(workspace: Workspace, from: string): Promise<Crossing | undefined> {
  const [found] = await workspace.rows<Crossing>(
    `SELECT count(DISTINCT record_id)::DOUBLE AS rows, min(dt) AS first, max(dt) AS last FROM ${from}`,
  );
  return found?.rows ? found : undefined;
}

/** The partitions of the range that hold rows or get some, in order. */
async function* partitionsOf(job: Rebuild, after?: string): AsyncIterable<Weighed<Partition>> {
  const { work, stream, request } = job;
  const incoming = new Map<string, { rows: number; bytes: number; fresh: string[]; history: [number, string][] }>();
  const add = ({ key, bytes, partitions }: RowFile, version?: number): void => {
    for (const [dt, rows] of Object.entries(partitions)) {
      const entry = incoming.get(dt) ?? { rows: 0, bytes: 0, fresh: [], history: [] };
      if (version === undefined) entry.fresh.push(key);
      else entry.history.push([version, key]);
      incoming.set(dt, { ...entry, rows: entry.rows + rows, bytes: entry.bytes + bytes });
    }
  };
  for (const { fresh } of await work.results<Scan>(scanning.name)) for (const file of fresh) add(file);
  for (const { rows, version } of await work.results<History>(carryingHistory.name))
    for (const file of rows) add(file, version);

  const weighed = ({ dt, files }: StoredPartition): Weighed<Partition> => {
    const { rows = 0, bytes: fetched = 0, fresh = [], history = [] } = incoming.get(dt) ?? {};
    const bytes = sumOf(files, (file) => file.bytes);
    assertFits(job, dt, bytes + fetched);
    return { after: dt, item: { dt, files, fresh, history }, rows, bytes, objects: files.length, partitions: 1 };
  };
  const due = [...incoming.keys()]
    .filter((dt) => dt > (after ?? ''))
    .sort()
    .reverse();
  const closed = await closedBefore(work.store, stream);
  for await (const partition of storedPartitions(work.store, stream.table, request.range, after)) {
    // A killed expiry has left it, perhaps without its sources.
    if (endsBy(partition.dt, closed)) continue;
    while (due.length > 0 && due.at(-1)! <= partition.dt) {
      const dt = due.pop()!;
      if (dt < partition.dt) yield weighed({ dt, files: [] });
    }
    yield weighed(partition);
  }
  for (const dt of due.reverse()) yield weighed({ dt, files: [] });
}

/** Works out what some neighbouring partitions will hold, and how that differs from what they hold now. */
class Comparer {
  private readonly span: Span;
  private stored: StoredColumns = new Map();

  constructor(
    private readonly job: Rebuild,
    private readonly workspace: Workspace,
    private readonly partitions: readonly Partition[],
  ) {
    this.span = { first: partitions[0]!.dt, last: partitions.at(-1)!.dt };
  }

  async compare(staging: Staging): Promise<Comparison> {
    const { job, workspace } = this;
    await this.viewStored();
    await this.viewFresh();
    const { sourceless, ...fates } = await this.traceMissing();
    const sources = ['FROM fresh'];
    const kept = sourceless ? await this.carry() : { carried: 0, unfit: 0 };
    if (sourceless) sources.push('FROM carried');
    const inherited = await this.inherit();
    if (inherited > 0) sources.push('FROM inherited');
    const excluded = await this.select(sources.join(' UNION ALL BY NAME '));
    const partitions = await this.differences();

    const changed = new Set(partitions.map(({ dt }) => dt));
    if (changed.size > 0 && !job.request.dryRun) {
      await workspace.stageTableFiles('rebuilt', [...changed], staging);
      const replaced = this.partitions.flatMap(({ dt, files }) => (changed.has(dt) ? files : []));
      staging.delete(replaced.map(({ key }) => key));
      // Rows that replace none are new to the table, and so they land.
      const added = replaced.length > 0 ? staging.keys.map((key) => ({ key, modified: 0 })) : [];
      await noteRewrite(staging, job.work.state, [...replaced, ...added]);
    }
    const carried = kept.carried + inherited;
    return { partitions, ...kept, carried, excluded, ...fates, newcomers: await this.stageNewcomers() };
  }

  private async viewStored(): Promise<void> {
    this.stored = await this.workspace.viewStored(
      'raw',
      this.partitions.flatMap(({ files }) => files),
    );
    // A table, because a view would open every file again for each statement.
    await this.workspace.run(`CREATE TEMP TABLE stored AS
      SELECT dt, record_id, ${rowHash(this.job.stream)} AS hash FROM (SELECT ${shownColumns(this.job.stream, this.stored)} FROM raw)`);
  }

  private async staged(keys: readonly string[]): Promise<string> {
    const files = await this.workspace.staged([...new Set(keys)], this.job.stream.tableColumns);
    return `FROM ${files} WHERE dt BETWEEN '${this.span.first}' AND '${this.span.last}'`;
  }

  private async viewFresh(): Promise<void> {
    const rows = await this.staged(this.partitions.flatMap(({ fresh }) => fresh));
    // A retry may have kept a record twice. That is rare, and much cheaper to rule out than to mend.
    const [{ twice }] = (await this.workspace.rows(
      `SELECT count(*) <> count(DISTINCT hash(record_id)) AS twice ${rows}`,
    )) as [{ twice: boolean }];
    await this.workspace.run(
      twice
        ? `CREATE TEMP TABLE fresh AS SELECT DISTINCT ON (record_id) * ${rows}`
        : `CREATE TEMP VIEW fresh AS ${rows}`,
    );
  }

  /** What has become of the stored rows that today's code does not give in their place. */
  private async traceMissing(): Promise<Pick<Comparison, 'losses' | 'crossing'> & { sourceless: boolean }> {
    const { job, workspace, span } = this;
    await workspace.run(
      'CREATE TEMP TABLE untraced AS SELECT DISTINCT record_id FROM stored ANTI JOIN fresh USING (dt, record_id)',
    );
    if ((await workspace.count('untraced')) === 0) return { sourceless: false };
    const scans = await job.work.results<Scan>(scanning.name);
    await trace(
      workspace,
      scans.filter(({ fed }) => fed.some((each) => overlap(each, span))),
      span,
    );
    return {
      sourceless: (await workspace.count('untraced')) > 0,
      losses: await stageLosses(workspace, ['rejected', 'listed', 'dropped'], true),
      crossing: await crossingOf(workspace, "traced WHERE kind = 'elsewhere'"),
    };
  }

  private async carry(): Promise<Pick<Comparison, 'carried' | 'unfit'>> {
    const { job, workspace, stored } = this;
    await workspace.run(`CREATE TEMP TABLE carried AS FROM (SELECT ${carriedColumns(job.stream, stored)} FROM raw)
      WHERE record_id IS NULL OR record_id IN (FROM untraced)`);
    let unfit = 0;
    for (const [name, isLeft] of leftUnderFormerNames(job.stream, stored)) {
      const left = await workspace.count(`carried WHERE ${isLeft}`);
      if (left === 0) await workspace.run(`ALTER TABLE carried DROP COLUMN ${quoteName(name)}`);
      unfit += left;
    }
    return { carried: await workspace.count('carried'), unfit };
  }

  /** Takes the rows that only earlier versions hold, each from the newest that does. Returns how many there are. */
  private async inherit(): Promise<number> {
    const versions: string[] = [];
    for (const [version, files] of groupBy(
      this.partitions.flatMap(({ history }) => history),
      ([each]) => each,
    ))
      versions.push(`SELECT *, ${version} AS "its version" ${await this.staged(files.map(([, key]) => key))}`);
    if (versions.length === 0) return 0;
    await this.workspace.run(`CREATE TEMP TABLE inherited AS
      SELECT DISTINCT ON (record_id) * EXCLUDE ("its version") FROM (${versions.join(' UNION ALL ')})
      ANTI JOIN stored USING (record_id) ORDER BY "its version" DESC`);
    return this.workspace.count('inherited');
  }

  /** Makes the view `rebuilt`. Returns how many rows the exclusion has left out. */
  private async select(rows: string): Promise<number> {
    const { job, workspace } = this;
    if (job.request.exclude === undefined) {
      await workspace.run(`CREATE TEMP VIEW rebuilt AS ${rows}`);
      return 0;
    }
    const [{ exclusionSql }, { engineError }] = await Promise.all([
      import('./exclusion'),
      import('../query/local-engine'),
    ]);
    await workspace.run(
      `CREATE TEMP TABLE candidates AS SELECT *, row_number() OVER () AS "row number" FROM (${rows})`,
    );
    await workspace
      .run(`CREATE TEMP TABLE excluded AS ${exclusionSql(job.stream, job.request.exclude)}`)
      .catch((error: unknown) => Promise.reject(engineError(error)));
    await workspace.run(`CREATE TEMP VIEW rebuilt AS
      SELECT * EXCLUDE ("row number") FROM candidates WHERE "row number" NOT IN (FROM excluded)`);
    return workspace.count('excluded');
  }

  /** A partition differs unless both sides have the same rows, each as often. Equal sums of hashes tell the latter. */
  private differences(): Promise<PartitionChange[]> {
    return this.workspace.rows<PartitionChange>(`
      WITH
        old AS (SELECT dt, count(*) AS n, sum(hash) AS total FROM stored GROUP BY dt),
        new AS (
          SELECT dt, count(*) AS n, sum(hash) AS total, count(*) FILTER (hash IN (SELECT hash FROM stored)) AS same
          FROM (SELECT dt, ${rowHash(this.job.stream)} AS hash FROM rebuilt) GROUP BY dt)
      SELECT dt, coalesce(old.n, 0)::DOUBLE AS before, coalesce(new.n, 0)::DOUBLE AS after,
        coalesce(same, 0)::DOUBLE AS unchanged
      FROM old FULL JOIN new USING (dt)
      WHERE before <> unchanged OR after <> unchanged OR old.total <> new.total ORDER BY dt`);
  }

  private async stageNewcomers(): Promise<string | undefined> {
    const { job, workspace } = this;
    if (isWhole(job.request.range) || job.stream.partition.by === undefined) return undefined;
    const newcomers = 'fresh ANTI JOIN stored USING (record_id)';
    if ((await workspace.count(newcomers)) === 0) return undefined;
    return (await workspace.stage(`SELECT record_id FROM ${newcomers}`)).key;
  }
}

/** The table is listed after the sources were read, so a row that has arrived since is carried over as it is. */
export const comparing: Phase<RebuildRequest, Partition[], Comparison> = {
  name: 'compare',
  title: 'Rebuilding partitions',
  isSql: true,
  plan: (job, after) => inTasks(partitionsOf(job, after), job.limits),
  run: (job, partitions) =>
    withWorkspace(job, async (workspace) => {
      const staging = new Staging(job.work);
      return { ...(await new Comparer(job, workspace, partitions).compare(staging)), change: staging.change };
    }),
};
