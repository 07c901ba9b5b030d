import { groupBy } from '../../model/core/lists';
import { partitionOf, PROJECTED_DAYS_AHEAD, type Partitioning } from '../../model/core/partitioning';
import { DAY_MS } from '../../model/core/time';
import { inOrder } from '../../runtime/in-order';
import { isEnvelope } from '../streams/envelope';
import { covers, overlap, ROWLESS, type Feeds, type Span } from '../core/feeds';
import {
  arrivalOf,
  type ArrivalRange,
  listedOf,
  type Listed,
  type ListedBatch,
  type PackedRecord,
} from '../streams/kept';
import { inSlices, withRowTable, type RowTable, type TableRow } from '../streams/parquet-rows';
import type { Rejection, SourceRecord, ValidRow, Verdict } from '../streams/records';
import { findingsOf, unfamiliar, type BatchFindings } from './findings';
import { inTasks, type Done, type Job, type Phase, type Weighed } from './procedure';
import { rejectStoreOf, type BatchRef } from './recover';
import type { RebuildRequest } from './requests';
import { EVERY_PARTITION } from './table-files';
import { isWhole, within, type PartitionRange } from './time-range';
import { earlierVersions } from './versions';
import { Staging } from './work-area';
import { textColumns, withWorkspace, type RowFile } from './workspace';

type Rebuild = Job<RebuildRequest>;
type Source = BatchRef & { readonly feeds?: Feeds };

/** What today's code makes of some batches of sources. */
export interface Scan {
  readonly batches: number;
  /** Their rows in the range. */
  readonly fresh: readonly RowFile[];
  /** The key of what became of everything else, in `OUTCOME_COLUMNS`. */
  readonly outcomes?: string;
  /** The key of their `BatchFindings`. */
  readonly findings?: string;
  /** Where the table can hold rows of them. */
  readonly fed: readonly Span[];
  /** When the first of them arrived. */
  readonly since: number;
  /** Rows that arrived in the range and are filed before it. */
  readonly late: { readonly rows: number; readonly first?: string };
}

/** `listed` is a rejection that `rejects` shows already, and `rowless` a record that gives no row in the range. */
export type OutcomeKind = 'elsewhere' | 'rejected' | 'listed' | 'rowless';

/** `record_id` is that of a row, an input or a record. */
export const OUTCOME_COLUMNS = textColumns('record_id', 'dt', 'kind', 'reason');

const hasHistory = async (job: Rebuild): Promise<boolean> =>
  (await earlierVersions(job)).some(({ isReadable }) => isReadable);

/** When the records of the range can have arrived. An event can be sent at any later time, and a little early. */
export async function arrivalsOf(job: Rebuild): Promise<ArrivalRange> {
  // An earlier version may be partitioned otherwise, so only all of the sources tell which of its rows have none.
  if (await hasHistory(job)) return {};
  const { from, to } = job.request.range;
  if (job.stream.partition.by === undefined) return { from, to };
  return { from: from === undefined ? undefined : Math.max(0, from - PROJECTED_DAYS_AHEAD * DAY_MS) };
}

/** Where the table can hold rows of a batch: by its index entries, or else by when it arrived. */
function fedBy({ name, feeds }: Source, { by, every }: Partitioning): readonly Span[] {
  if (feeds) return feeds.spans;
  const { first, last } = arrivalOf(name);
  const at = (time: number): string => partitionOf(new Date(time).toISOString(), every);
  return [by === undefined ? { first: at(first), last: at(last) } : EVERY_PARTITION];
}

function mayFeed({ name, feeds }: ListedBatch, range: PartitionRange): boolean {
  const { first, last } = arrivalOf(name);
  const arrivedInRange = first < (range.to ?? Infinity) && last >= (range.from ?? 0);
  return !feeds || feeds.rowless || arrivedInRange || feeds.spans.some((span) => overlap(span, range));
}

const outcome = (id: string, kind: OutcomeKind, dt = '', reason?: string): TableRow => ({
  dt,
  json: JSON.stringify({ record_id: id, kind, reason }),
});

function outcomesOf(
  records: readonly SourceRecord[],
  { rows, firstRows, rejections }: Verdict,
  outside: readonly ValidRow[],
  before: readonly Rejection[],
): TableRow[] {
  const rowless = records.filter((_record, index) => firstRows[index] === (firstRows[index + 1] ?? rows.length));
  return [
    ...outside.map(({ id, dt }) => outcome(id, 'elsewhere', dt)),
    ...unfamiliar(before, rejections).map(({ id, reason }) => outcome(id, 'rejected', '', reason)),
    ...rejections.map(({ id, reason }) => outcome(id, 'listed', '', reason)),
    ...rowless.map(({ id }) => outcome(id, 'rowless')),
  ];
}

/** Passes batches through today's code, one after another. */
class Scanner {
  readonly findings: BatchFindings[] = [];
  readonly fed = new Map<string, Span>();
  readonly late = { rows: 0, first: undefined as string | undefined };
  readonly staging: Staging;
  rejections = 0;

  constructor(
    private readonly job: Rebuild,
    private readonly arrivals: ArrivalRange,
    private readonly hasHistory: boolean,
    private readonly fresh: RowTable,
    private readonly outcomes: RowTable,
  ) {
    this.staging = new Staging(job.work);
  }

  async scan(source: Source, records: readonly PackedRecord[], open: () => Promise<Listed[]>): Promise<void> {
    const { range } = this.job.request;
    // An envelope carries rows of a record that is kept itself.
    const originals = records.filter(
      (record) => (record.isPlain || !isEnvelope(record.data)) && within(record.arrivedAt, this.arrivals),
    );
    const fed = fedBy(source, this.job.stream.partition);
    const hasFed = this.hasHistory || isWhole(range) || fed.some((span) => overlap(span, range));
    if (!hasFed && !(await this.feedsToday(originals))) return;
    for (const span of fed) this.fed.set(`${span.first} ${span.last}`, span);

    const before = await open();
    const listed = groupBy(before, (line) => line.source);
    const today = { originals, rows: [] as ValidRow[], rejections: [] as Rejection[], skipped: [] as Rejection[] };
    const partitions = new Set<string>();
    for (const slice of inSlices(originals)) {
      const verdict = await this.job.validator.validate(slice);
      const [inside, outside] = this.divide(verdict.rows);
      const isListed = listed.size > 0 && verdict.rejections.length + outside.length > 0;
      const listedHere = isListed ? slice.flatMap(({ id }) => listed.get(id) ?? []) : [];
      for (const { dt } of inside) partitions.add(dt);
      if (verdict.dropped + listedOf(verdict).length > 0) partitions.add(ROWLESS);
      this.countLate(outside);
      await this.fresh.add(inside);
      await this.outcomes.add(outcomesOf(slice, verdict, outside, listedHere));
      // Rows matter to the ledger only where some of them must wait for another range.
      if (listedHere.length > 0 && outside.length > 0) today.rows = today.rows.concat(verdict.rows);
      for (const rejection of verdict.rejections) today.rejections.push(rejection);
      for (const line of verdict.skipped) today.skipped.push(line);
    }
    await this.index(source, partitions);
    if (before.length + listedOf(today).length === 0) return;
    const findings = findingsOf({ name: source.name, records }, before, today, range);
    this.findings.push(findings);
    this.rejections += findings.open.length + findings.newly.length + findings.enveloped.length;
  }

  private divide(rows: readonly ValidRow[]): [inside: readonly ValidRow[], outside: readonly ValidRow[]] {
    const { range } = this.job.request;
    const outside = isWhole(range) ? [] : rows.filter(({ dt }) => !covers(range, dt));
    return [outside.length === 0 ? rows : rows.filter(({ dt }) => covers(range, dt)), outside];
  }

  /** Whether today's code gives a row in the range. If not, and none was ever there, the batch is left as it is. */
  private async feedsToday(records: readonly SourceRecord[]): Promise<boolean> {
    const late = { ...this.late };
    for (const slice of inSlices(records)) {
      const [inside, outside] = this.divide((await this.job.validator.validate(slice)).rows);
      this.countLate(outside);
      if (inside.length === 0) continue;
      // The scan that follows counts them again.
      Object.assign(this.late, late);
      return true;
    }
    return false;
  }

  /** Only a rebuild of the whole table knows where all rows of a batch are, and can give it its first entry. */
  private async index({ name, feeds }: Source, partitions: ReadonlySet<string>): Promise<void> {
    const isDue = feeds
      ? [...partitions].some((dt) => (dt === ROWLESS ? !feeds.rowless : !feeds.spans.some((span) => covers(span, dt))))
      : isWhole(this.job.request.range);
    if (isDue) await rejectStoreOf(this.job, {}, this.staging).kept.putFeeds(name, partitions);
  }

  private countLate(outside: readonly ValidRow[]): void {
    const { range } = this.job.request;
    for (const { dt, arrivedAt } of outside) {
      if (dt >= range.first || !within(arrivedAt, range)) continue;
      this.late.rows++;
      if (this.late.first === undefined || dt < this.late.first) this.late.first = dt;
    }
  }
}

async function scanAll(
  job: Rebuild,
  sources: readonly Source[],
  scanner: Scanner,
  rows: () => number,
): Promise<number> {
  const { limits } = job;
  const deadline = Date.now() + limits.milliseconds;
  const loaded = inOrder(sources, async (source) => {
    const store = rejectStoreOf(job, source);
    const open = (): Promise<Listed[]> => store.openIn(source.name);
    // A rowless batch is mostly unrelated to the range, and its many rejections are then never needed.
    const [records, early] = await Promise.all([
      store.kept.fetchSources(source.name),
      source.feeds?.rowless ? undefined : open(),
    ]);
    return { source, records, open: async () => early ?? open() };
  });
  let done = 0;
  for await (const { source, records, open } of loaded) {
    await scanner.scan(source, records(), open);
    done++;
    if (rows() >= 2 * limits.rows || scanner.rejections >= limits.rejections || Date.now() > deadline) break;
  }
  return done;
}

export const scanning: Phase<RebuildRequest, Source[], Scan> = {
  name: 'scan',
  title: 'Transforming the kept sources',
  async *plan(job, after) {
    const { range, allSources } = job.request;
    const readsAll = allSources || (await hasHistory(job));
    async function* sources(): AsyncIterable<Weighed<Source>> {
      for await (const batch of rejectStoreOf(job).kept.batches('sources', await arrivalsOf(job), after)) {
        const { name, feeds, bytes } = batch;
        yield readsAll || mayFeed(batch, range)
          ? { after: name, item: { name, feeds }, bytes, objects: 1 }
          : { after: name };
      }
    }
    yield* inTasks(sources(), job.limits);
  },
  run: (job, sources) =>
    withWorkspace(job, (workspace) =>
      withRowTable(workspace.database, 'fresh', job.stream.tableColumns, (fresh) =>
        withRowTable(
          workspace.database,
          'outcomes',
          OUTCOME_COLUMNS,
          async (outcomes): Promise<Scan & Done<Source[]>> => {
            const scanner = new Scanner(job, await arrivalsOf(job), await hasHistory(job), fresh, outcomes);
            const batches = await workspace.besideThisThread(async () => {
              const done = await scanAll(job, sources, scanner, () => fresh.size + outcomes.size);
              await fresh.finish();
              await outcomes.finish();
              return done;
            });
            const { findings, fed, late, staging } = scanner;
            return {
              batches,
              fresh: await workspace.stageRows(fresh),
              outcomes: outcomes.size > 0 ? (await workspace.stage(`FROM ${outcomes.name}`)).key : undefined,
              findings: findings.length > 0 ? await job.work.put(Buffer.from(JSON.stringify(findings))) : undefined,
              fed: [...fed.values()],
              since: arrivalOf(sources[0]!.name).first,
              late,
              change: staging.change,
              rest: batches < sources.length ? sources.slice(batches) : undefined,
            };
          },
        ),
      ),
    ),
};
