import type { Field } from '../../model/core/column-types';
import { quoteText } from '../../model/core/sql-text';
import { endsBy } from '../../model/expiry/mark';
import type { StreamExpiry } from '../../model/expiry/settings';
import { spanOf } from '../../model/tables/periods';
import { ROWLESS } from '../core/feeds';
import { inTasks, type Weighed } from '../repair/procedure';
import { storedPartitions, type TableFile } from '../repair/table-files';
import { storedVersions } from '../repair/versions';
import { RECORD_OF_ROW, textColumns, withWorkspace, type Workspace } from '../repair/workspace';
import { isEnvelope } from '../streams/envelope';
import { listedOf } from '../streams/kept';
import { inSlices, withRowTable, type RowTable } from '../streams/parquet-rows';
import { rowsByRecord, type SourceRecord } from '../streams/records';
import type { Validator } from '../streams/validator';
import { dueBatches, type Due } from './due-batches';
import { horizonsOf } from './horizons';
import { inTurn, type Counts, type ExpiryJob, type ExpiryPhase } from './job';
import { deleteBatch, storeOf, trimBatch, type MixedBatch } from './source-batches';

// A faulty transform can give a live row an expired date. So today's code only proposes which records of a mixed
// batch go, and the ids of the table's rows decide.

type Job = ExpiryJob<StreamExpiry>;

/** `doubtful` marks a record that stays unless the table shows that its rows have expired. */
const CANDIDATE_COLUMNS: Field[] = [...textColumns('record', 'dt'), { name: 'doubtful', type: { kind: 'boolean' } }];

interface Proposal {
  readonly batches: readonly MixedBatch[];
  /** The key of the records that today's code would let go, in `CANDIDATE_COLUMNS`. */
  readonly candidates?: string;
}

interface Lookup {
  readonly files: readonly TableFile[];
  readonly candidates: readonly string[];
}

interface Sightings {
  /** The keys of the candidates that were looked for. */
  readonly candidates: readonly string[];
  /** The key of those that have rows in the files, each with whether one of the rows is live. */
  readonly found?: string;
}

interface Trim extends Proposal {
  readonly found: readonly string[];
}

function inWorkspace<T>(job: Job, work: (workspace: Workspace) => Promise<T>): Promise<T> {
  const validator = job.validator as Validator;
  return withWorkspace({ ...job, stream: job.settings.stream, validator, validatorWith: () => validator }, work);
}

/** Adds the records of which today's code gives no live row, unless they must stay until their arrival has expired. */
async function propose(job: Job, { name, feeds }: Due, before: number, candidates: RowTable): Promise<MixedBatch> {
  const store = storeOf(job);
  const [records, open] = await Promise.all([store.kept.sources(name), store.openIn(name)]);
  const listed = new Set(open.map(({ source }) => source));
  const fed = new Set<string>();
  for (const slice of inSlices(records)) {
    const verdict = await (job.validator as Validator).validate(slice);
    for (const { source } of listedOf(verdict)) listed.add(source);
    const proposed = rowsByRecord(verdict).flatMap((rows, index) => {
      const { id, arrivedAt, data } = slice[index] as SourceRecord;
      const live = rows.map(({ dt }) => dt).filter((dt) => !endsBy(dt, before));
      const isRecent = arrivedAt >= before;
      if (isRecent && (rows.length === 0 || listed.has(id))) live.push(ROWLESS);
      for (const dt of live) fed.add(dt);
      // The transform may have misdated it when it arrived, so that its rows were dropped as expired.
      const doubtful = isRecent && job.settings.hasTransform && !isEnvelope(data);
      return live.length > 0 ? [] : { dt: '', json: JSON.stringify({ record: id, doubtful }) };
    });
    await candidates.add(proposed);
  }
  return { name, feeds, fedToday: [...fed] };
}

/** Deletes the batches that have expired whole, and reads the mixed ones. */
export const expiringSources: ExpiryPhase<Due[], StreamExpiry, Proposal & Counts> = {
  name: 'sources',
  title: 'Deleting expired sources',
  plan: (job, after) => inTasks(dueBatches(job, after), job.limits),
  run: (job, due) =>
    inWorkspace(job, (workspace) =>
      withRowTable(workspace.database, 'proposed', CANDIDATE_COLUMNS, async (table) => {
        const { rows = 0 } = await horizonsOf(job);
        const batches: MixedBatch[] = [];
        const done = await inTurn(job, due, async (batch) => {
          if (batch.state === 'whole') return deleteBatch(job, batch.name);
          batches.push(await propose(job, batch, rows, table));
          return {};
        });
        await table.finish();
        const staged = table.size > 0 ? await workspace.stage(`FROM ${table.name}`) : undefined;
        return { ...done, batches, candidates: staged?.key };
      }),
    ),
};

/** The files that can hold rows of a candidate, in the present version and in those that it has not taken over. */
async function* filesToSearch(job: Job, after = '0'): AsyncIterable<Weighed<Lookup>> {
  const { work, settings } = job;
  const proposals = (await work.results<Proposal>(expiringSources.name)).flatMap(({ batches, candidates }) => {
    // As times, because an earlier version's partitions may be of another length.
    const spans = batches.flatMap(
      ({ feeds }) =>
        feeds?.spans.map(({ first, last }) => [spanOf(first)[0], spanOf(last)[1]]) ?? [[-Infinity, Infinity]],
    );
    return candidates ? { candidates, spans } : [];
  });
  if (proposals.length === 0) return;
  const [reached, lastKey = ''] = after.split(' ');
  for (const { version, table } of await storedVersions({ work, stream: settings.stream })) {
    if (version < Number(reached)) continue;
    for await (const { dt, files } of storedPartitions(work.store, table)) {
      const [start, end] = spanOf(dt);
      const feeders = proposals.filter(({ spans }) => spans.some(([from, to]) => from! < end && start < to!));
      const candidates = feeders.map((proposal) => proposal.candidates);
      for (const file of candidates.length > 0 ? files : []) {
        if (version === Number(reached) && file.key <= lastKey) continue;
        yield { after: `${version} ${file.key}`, item: { files: [file], candidates }, objects: 1, bytes: file.bytes };
      }
    }
  }
}

/** Only one column of the files is read, so a task takes more bytes than one that transforms them. */
const MORE_BYTES = 8;

/** Each file is read once, however many batches have fed it. */
export const lookingUp: ExpiryPhase<Lookup, StreamExpiry, Sightings> = {
  name: 'look-up',
  title: 'Looking for the rows of their records',
  async *plan(job, from) {
    const limits = { ...job.limits, bytes: job.limits.bytes * MORE_BYTES };
    for await (const { after, task = [] } of inTasks(filesToSearch(job, from), limits)) {
      const candidates = [...new Set(task.flatMap((each) => each.candidates))];
      yield { after, task: { files: task.flatMap(({ files }) => files), candidates } };
    }
  },
  run: (job, { files, candidates }) =>
    inWorkspace(job, async (workspace) => {
      if (!(await workspace.viewStored('stored', files)).has('record_id')) return { candidates };
      const { rows } = await horizonsOf(job);
      const live = [...new Set(files.map(({ dt }) => dt))].filter((dt) => !endsBy(dt, rows));
      const { key } = await workspace.stage(`
        SELECT DISTINCT ${RECORD_OF_ROW} AS record, list_contains([${live.map(quoteText).join()}]::TEXT[], dt) AS live
        FROM stored WHERE ${RECORD_OF_ROW} IN (SELECT record FROM ${await workspace.staged(candidates, [])})`);
      return { candidates, found: key };
    }),
};

async function expiredRecords(job: Job, { candidates, found }: Trim): Promise<Set<string>> {
  if (!candidates) return new Set();
  return inWorkspace(job, async (workspace) => {
    const columns: Field[] = [...textColumns('record'), { name: 'live', type: { kind: 'boolean' } }];
    const rows = await workspace.rows<{ record: string }>(`
      SELECT record FROM ${await workspace.staged([candidates], [])} AS proposed
      LEFT JOIN ${await workspace.staged(found, columns)} AS found USING (record)
      GROUP BY record HAVING NOT coalesce(bool_or(live), bool_or(doubtful))`);
    return new Set(rows.map(({ record }) => record));
  });
}

export const trimming: ExpiryPhase<Trim, StreamExpiry> = {
  name: 'trim',
  title: 'Deleting expired records',
  async *plan({ work }, after = '') {
    const sightings = await work.results<Sightings>(lookingUp.name);
    for (const { task, batches, candidates } of await work.results<Proposal>(expiringSources.name)) {
      const found = sightings.flatMap(
        (each) => (candidates && each.candidates.includes(candidates) && each.found) || [],
      );
      if (task > after && batches.length > 0) yield { after: task, task: { batches, candidates, found } };
    }
  },
  async run(job, task) {
    const [{ rows = 0 }, expired] = await Promise.all([horizonsOf(job), expiredRecords(job, task)]);
    const { rest, ...counts } = await inTurn(job, task.batches, (batch) => trimBatch(job, batch, expired, rows));
    return { ...counts, rest: rest && { ...task, batches: rest } };
  },
};
