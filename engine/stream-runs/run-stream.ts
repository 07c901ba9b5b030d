import { basename, resolve } from 'node:path';
import { LakewrightError } from '../../model/core/errors';
import { count } from '../../model/core/text';
import { repairSettings, type RepairSettings } from '../../model/repair/settings';
import type { Stream } from '../../model/streams/stream';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { BOUNDED_MEMORY } from '../../runtime/duckdb-memory';
import { Progress } from '../../runtime/progress';
import { storedCurrencies } from '../core/currencies';
import type { RunSummary } from '../core/run-summary';
import type { Target } from '../core/target';
import { notingErased } from '../erased/changes';
import { erasedPeople, type ErasedPeople } from '../erased/list';
import { withDatasetLease } from '../repair/dataset-lease';
import { mendOldJournal } from '../repair/old-journal';
import { deferring, MENDED, Staging, type WorkArea } from '../repair/work-area';
import { droppingExpired } from '../streams/expired-rows';
import { fileId, NumberedRecord, readRecords } from '../streams/file-records';
import { KeptRecords } from '../streams/kept';
import { loadValidator } from '../streams/load-validator';
import { inSlices } from '../streams/parquet-rows';
import type { ValidRow } from '../streams/records';
import { redact } from '../streams/remainder';
import { RunLedger } from './run-ledger';
import { SourceBatches } from './source-batches';
import { Tally } from './tally';
import { writeParquet } from './write-parquet';

export interface RunOptions {
  /** What a changed file under a known path means. Without it, a sample replaces its rows and any other is refused. */
  readonly changed?: 'replace' | 'append';
}

/** One command's runs of files. Each file is staged, committed and published before the next. */
class StreamRun {
  readonly progress = new Progress();
  private readonly settings: RepairSettings;
  private readonly ledger: RunLedger;
  private readonly erasedPeople: ErasedPeople;
  /** The path that each content was run from in this command. */
  private readonly seen = new Map<string, string>();

  constructor(
    private readonly target: Target,
    private readonly stream: Stream,
    private readonly work: WorkArea,
    private readonly database: Database,
  ) {
    this.settings = repairSettings(target.deployment, stream);
    this.ledger = new RunLedger(work.store, this.settings);
    this.erasedPeople = erasedPeople(work.store, stream);
  }

  async runFile(path: string, { changed }: RunOptions): Promise<Tally> {
    const { ledger, work } = this;
    const [id, staging, tally] = [await fileId(path), new Staging(work), new Tally()];
    const predecessor = await ledger.predecessorOf(path, id);
    if (predecessor) tally.remarks.push(await this.succeed(staging, predecessor, path, changed));

    let run = (await ledger.read(id)) ?? { version: 1 as const, arrivedAt: Date.now(), keys: [] };
    if (this.seen.has(id)) tally.remarks.push(`skipped: ${path} has the same content as ${this.seen.get(id)}`);
    else {
      await ledger.remove(staging, id);
      await this.stage(staging, { path, id, arrivedAt: run.arrivedAt }, tally);
      // The columns' currencies outlast the run that first showed them.
      run = { ...run, keys: staging.keys.filter((key) => !key.startsWith(work.state)) };
    }
    await ledger.record(staging, id, path, this.isSample(path) ? run : { ...run, isReal: true });
    await work.putResult('run', { change: staging.change });
    await work.commit();
    await work.publishAll();
    this.seen.set(id, this.seen.get(id) ?? path);
    return tally;
  }

  private isSample(path: string): boolean {
    return this.stream.samples.includes(resolve(path));
  }

  /** Deals with the rows of what the path held before, and says what became of them. */
  private async succeed(
    staging: Staging,
    predecessor: string,
    path: string,
    changed: RunOptions['changed'],
  ): Promise<string> {
    const meaning = changed ?? (this.isSample(path) ? 'replace' : undefined);
    if (meaning === undefined) {
      throw new LakewrightError(
        `${path} has changed since it was last run. Add --replace to take its earlier rows out, or --append to keep them.`,
      );
    }
    if (meaning === 'append') return `${basename(path)} has changed, and its earlier rows stay`;
    if (await this.ledger.isHeldElsewhere(predecessor, path))
      return `${basename(path)} has changed, and its earlier rows stay because another file has the same content`;
    await this.ledger.remove(staging, predecessor);
    return `${basename(path)} has changed, so its earlier rows are replaced`;
  }

  private async stage(
    staging: Staging,
    file: { path: string; id: string; arrivedAt: number },
    tally: Tally,
  ): Promise<void> {
    const { stream, progress, work } = this;
    const validator = loadValidator(stream, storedCurrencies(deferring(work.store, staging), work.state));
    validator.erasedPeople = this.erasedPeople;
    validator.noteErased = notingErased(work.store, this.settings);
    const live = droppingExpired(validator, work.store, this.settings);
    const { path, id, arrivedAt } = file;
    const sources = new SourceBatches(new KeptRecords(work.store, this.settings, staging), id, arrivedAt);
    async function* validRows(): AsyncIterable<readonly ValidRow[]> {
      let position = 0;
      for await (const chunk of readRecords(path, stream, true)) {
        for (const slice of inSlices(chunk)) {
          const records = slice.map((record) => new NumberedRecord(`${id}.${++position}`, arrivedAt, record));
          const verdict = await live.validate(records);
          await sources.add(redact(validator, records, verdict), verdict);
          tally.add(path, verdict);
          yield verdict.rows;
        }
        progress.update(`${basename(path)}: ${count(position, 'record')} read`);
      }
      await sources.finish();
    }
    const { layout } = this.target.deployment;
    await writeParquet(staging, layout, stream, id, validRows(), this.database).finally(() => sources.stop());
  }
}

/** Sends each file's records through the validator into the local lake. A refused file lands nothing. */
export async function runStream(
  target: Target,
  stream: Stream,
  paths: readonly string[],
  options: RunOptions = {},
): Promise<RunSummary> {
  // A transform that cannot be loaded fails the command, not each file.
  loadValidator(stream);
  const tally = new Tally();
  const refusals: string[] = [];
  await withDatasetLease(target, stream, 'run', async (work) => {
    if ([await work.publishAll(), await mendOldJournal(work)].includes(true)) tally.remarks.push(MENDED);
    await withDuckDb(async (database) => {
      const run = new StreamRun(target, stream, work, database);
      for (const path of paths) {
        try {
          tally.merge(await run.runFile(path, options));
        } catch (error) {
          // After a commit, the next file must not be staged beside the committed one.
          if (!(error instanceof LakewrightError) || (await work.lease.read()).committed !== undefined) throw error;
          refusals.push(error.message);
          await work.sweep();
        } finally {
          run.progress.clear();
        }
      }
    }, BOUNDED_MEMORY);
  });
  return { ...tally.summary(stream.name), refusals };
}
