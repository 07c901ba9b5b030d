import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { quotePath } from '../../model/core/duckdb-paths';
import { duckdbType } from '../../model/core/column-types';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { LINE } from '../../model/privacy/erased-changes';
import { jobId } from '../../model/tables/graph';
import { buildName, buildPrefix, PERIOD } from '../../model/tables/names';
import type { JobSpec } from '../../model/tables/spec';
import { localManifestKey, type LocalManifest, type Merge, type Statement } from '../../model/tables/state';
import type { Database } from '../../runtime/duckdb';
import { growingIfNeeded } from '../../runtime/duckdb-memory';
import { listAll, type ObjectStore } from '../../runtime/object-store';
import { checkSql } from '../../sql/athena/check';
import type { Rows } from '../../sql/athena/scope';
import { nameList } from '../../sql/tables/select';
import { mergeSql } from '../../sql/tables/statements';
import type { Target } from '../core/target';
import { engineError, resultOfCompiled } from '../query/local-engine';
import { LakeCatalog } from '../query/local-lake';
import { buildFiles, liveBuild, readParquet, typedRows } from '../query/stored-tables';
import type { Answer, QueryEngine } from './query-engine';

const WORK = 'merged';

/** The lake, and what only the writer reads: the build with a table's history, and erased changes. */
class WriterCatalog extends LakeCatalog {
  readonly hidden = new Map<string, Rows>();

  override table(path: readonly string[]): Rows {
    return this.hidden.get(path.join('.')) ?? super.table(path);
  }
}

async function linesUnder(store: ObjectStore, prefix: string): Promise<Rows> {
  const paths = (await listAll(store, prefix)).map(({ key }) => quotePath(store.location(key)));
  const from = `FROM (SELECT unnest(string_split(content, chr(10))) AS ${LINE} FROM read_text([${paths.join(', ')}]))`;
  return typedRows([{ name: LINE, type: { kind: 'string' } }], from, quoteName);
}

/** Runs the writer's selects and merges on DuckDB. A build is a Parquet file for each period, and a list of them. */
export class LocalEngine implements QueryEngine {
  readonly graceMs = 0;
  private readonly answers = new Map<string, Answer>();

  constructor(
    private readonly target: Target,
    private readonly database: Database,
  ) {}

  async start(job: JobSpec, statement: Statement, token: string): Promise<string> {
    const failed = (error: unknown): Answer => ({ failure: engineError(error).message });
    this.answers.set(token, await this.run(job, statement).catch(failed));
    return token;
  }

  finish(query: string): Promise<Answer> {
    return Promise.resolve(this.answers.get(query) ?? { failure: 'The command that ran it was stopped.' });
  }

  private async run(job: JobSpec, statement: Statement): Promise<Answer> {
    const { project, deployment } = this.target;
    const declared = [...project.platform.tables, ...project.platform.checks].find((each) => jobId(each) === job.id);
    // DuckDB would read a source that the job does not list, and no later refresh would see it change.
    if (declared && statement.kind !== 'create') checkSql(declared, deployment);
    const lake = new WriterCatalog(this.database.connection, this.target);
    const live = job.history && (await liveBuild(this.target.store('lake'), job));
    if (live) lake.hidden.set(buildName(job, live.build.id), live.rows);
    const erased = job.kind === 'keyed-table' ? job.sources[1] : undefined;
    if (erased) lake.hidden.set(erased.relation, await linesUnder(this.target.store('lake'), erased.prefix as string));
    switch (statement.kind) {
      case 'merge':
        await this.merge(job, statement, await lake.translate(statement.source));
        return {};
      case 'select': {
        const { columns, batches } = resultOfCompiled(this.database.connection, await lake.compile(statement.sql));
        const rows = [];
        for await (const batch of batches) rows.push(...batch);
        return { result: { columns: columns.map(({ name }) => name), rows } };
      }
      case 'create':
      case 'optimize':
      case 'vacuum':
        return {};
    }
  }

  /** @param source the merge's SELECT, in DuckDB's SQL. */
  private async merge(
    job: JobSpec,
    { build, columns, periods, keepsRows, clauses }: Merge,
    source: string,
  ): Promise<void> {
    const { connection, scratch } = this.database;
    const store = this.target.store('lake');
    const files = { ...(await buildFiles(store, job, build)) };
    const kept = keepsRows ? periods.flatMap((period) => files[period] ?? []) : [];

    const types = columns.map(({ name, type }) => `${quoteName(name)} ${duckdbType(type)}`);
    await connection.run(`CREATE OR REPLACE TEMP TABLE ${WORK} (${types.join(', ')})`);
    if (kept.length > 0)
      await connection.run(`INSERT INTO ${WORK} SELECT ${nameList(columns)} ${readParquet(store, kept)}`);
    await growingIfNeeded(connection, () => connection.run(mergeSql(WORK, { source, clauses })));

    for (const period of periods) delete files[period];
    const filled = await connection.runAndReadAll(`SELECT DISTINCT ${PERIOD} FROM ${WORK}`);
    for (const period of filled.getRows().map(String)) {
      const name = `${period}-${randomUUID()}.parquet`;
      const path = join(scratch, name);
      await connection.run(`COPY (FROM ${WORK} WHERE ${PERIOD} = ${quoteText(period)}) TO ${quoteText(path)}`);
      files[period] = buildPrefix(job, build) + name;
      await store.storeFile(files[period], path, { isFinal: true });
    }
    const manifestKey = localManifestKey(job, build);
    await store.put(manifestKey, JSON.stringify({ version: 1, files } satisfies LocalManifest));
    const used = new Set([manifestKey, ...Object.values(files)]);
    const stored = await listAll(store, buildPrefix(job, build));
    await store.delete(stored.map(({ key }) => key).filter((key) => !used.has(key)));
  }
}
