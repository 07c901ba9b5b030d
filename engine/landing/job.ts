import { randomUUID } from 'node:crypto';
import { batchesOf, sumOf } from '../../model/core/lists';
import type { ReadSpec, Refused } from '../../model/files/read-results';
import { concurrently } from '../../runtime/concurrently';
import { listAll } from '../../runtime/object-store';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import { conclude } from '../../ingest/formats/conclude';
import { respecForCurrencies, storedCurrencies } from '../core/currencies';
import { cutUpload, planUpload, type Cut } from './cut-upload';
import type { StagedPiece } from './duckdb-engine';
import { joinErased } from './erased-parts';
import type { Dock } from './file-set';
import type { Pace } from './pieces';
import { resultOf, type Converted, type Staged, type Task } from './staging';

/** A new account runs ten functions at once, and the validators of its streams need some of them. */
const MOST_LANES = 8;
const MOST_FILES_IN_BATCH = 50;
/** About how much smaller Parquet is than its text. */
const PARQUET_RATIO = 8;

/** One of `of` functions that share a job's work. */
export interface Lane {
  readonly index: number;
  readonly of: number;
}

/** What the state machine does next for a job. */
export type JobStep = { readonly job: string } & (
  { readonly next: 'cut' } | { readonly next: 'check'; readonly lanes: readonly Lane[] }
);

interface Entry<T extends Task> {
  readonly task: T;
  /** Without one, the upload or each of the task's parts is converted whole. */
  readonly cut?: Cut | Refused;
  /** The last round that has to check it. */
  readonly round: number;
}

/** It is stored, because a run's own data is too small for thousands of files. */
interface Ledger<T extends Task> {
  readonly version: 1;
  readonly spec: ReadSpec;
  readonly entries: readonly Entry<T>[];
  /** How many entries have been cut to their end. */
  readonly cutCount: number;
  /** A file is checked again when one of its pieces shows how to read the others, such as their date order. */
  readonly round: number;
}

/** What one call converts at once: a piece, a published part or a whole upload. */
interface Unit {
  readonly entry: Entry<Task>;
  readonly index: number;
  /** Where its result is stored. */
  readonly key: string;
  /** About its bytes as text. */
  readonly weight: number;
}

/**
 * Converts files by many calls of a function: it cuts the large ones, checks the pieces in parallel, and decides on each
 * file as a whole. All that it knows is in staging, so any call can be repeated.
 */
export class Job<T extends Task> {
  /** Holds all of the job's objects. */
  readonly prefix: string;

  constructor(
    private readonly dock: Dock,
    private readonly pace: Pace,
    readonly id: string = randomUUID(),
  ) {
    this.prefix = `${dock.prefixes.staging}${id}/`;
  }

  async begin(spec: ReadSpec, tasks: readonly T[]): Promise<JobStep> {
    await this.save({ version: 1, spec, entries: tasks.map((task) => ({ task, round: 0 })), cutCount: 0, round: 0 });
    return { job: this.id, next: 'cut' };
  }

  async cut(): Promise<JobStep> {
    const { dock, pace } = this;
    const { value: ledger, etag } = await this.read<Ledger<T>>('ledger');
    // Cutting can stop after any piece, so it needs less time in hand than a conversion does.
    const stopAt = Date.now() + 2 * pace.workingMs;
    const cutting = { dock, spec: ledger.spec, pieceBytes: pace.pieceBytes, prefix: `${this.prefix}pieces/`, stopAt };
    const entries = [...ledger.entries];
    let { cutCount } = ledger;
    for (const entry of entries.slice(cutCount)) {
      const cut = entry.task.from ? undefined : await cutUpload(cutting, entry.task.attempt, entry.cut as Cut);
      entries[cutCount] = { ...entry, cut };
      if (cut?.status === 'cut' && cut.rest) break;
      cutCount++;
      if (Date.now() > stopAt) break;
    }
    const next = { ...ledger, entries, cutCount };
    await this.save(next, etag);
    return cutCount < entries.length ? { job: this.id, next: 'cut' } : this.checkStep(next);
  }

  /** Converts what is left of one lane's share. False: time ran out, so call it again. */
  async check(lane: Lane): Promise<boolean> {
    const { dock } = this;
    const stopAt = Date.now() + this.pace.workingMs;
    const { value: ledger } = await this.read<Ledger<T>>('ledger');
    const done = await this.resultKeys();
    const batches = this.batchesOf(ledger)
      .filter((_batch, index) => index % lane.of === lane.index)
      .map((batch) => batch.filter(({ key }) => !done.has(key)))
      .filter((batch) => batch.length > 0);
    const { withStager } = await import('./duckdb-engine');
    return withStager(dock, ledger.spec, async (stager) => {
      for (const [position, batch] of batches.entries()) {
        if (position > 0 && Date.now() > stopAt) return false;
        await concurrently(batch, async ({ entry: { task, cut }, index, key }) => {
          const prefix = `${this.prefix}output/${randomUUID()}-`;
          const result =
            cut?.status === 'cut'
              ? await stager.piece(task, cut, cut.pieces[index]!, prefix)
              : await stager.whole(task, task.from?.[index], prefix);
          await dock.lake.put(key, JSON.stringify({ version: 1, result }));
        });
      }
      return true;
    });
  }

  /** What became of each task, unless some need another round of checks first. */
  async conclude(): Promise<Converted<T>[] | JobStep> {
    const { value: ledger, etag } = await this.read<Ledger<T>>('ledger');
    const done = await this.resultKeys();
    // The call before this one began a round, and its reply was lost.
    if (
      this.batchesOf(ledger)
        .flat()
        .some(({ key }) => !done.has(key))
    )
      return this.checkStep(ledger);

    const { spec, entries, round } = ledger;
    const outcomes = await concurrently([...entries.entries()], ([index, entry]) => this.outcomeOf(spec, entry, index));
    if (outcomes.every((outcome) => Array.isArray(outcome))) {
      const staging = { id: this.id, engine: 'duckdb', spec } as const;
      return entries.map(({ task }, index) => ({ task, result: resultOf(this.dock, task, outcomes[index]!, staging) }));
    }
    const replanned = entries.map((entry, index) => {
      const outcome = outcomes[index]!;
      return Array.isArray(outcome) ? entry : { ...entry, cut: outcome, round: round + 1 };
    });
    const next = { ...ledger, entries: replanned, round: round + 1 };
    await this.save(next, etag);
    return this.checkStep(next);
  }

  /** Deletes the copies of pieces, and all output that these results do not name. */
  async tidy(kept: readonly Converted<T>[]): Promise<void> {
    const { lake } = this.dock;
    const landings = kept.flatMap(({ result }) => ('landed' in result ? result.landed : []));
    const named = new Set(
      landings.flatMap(({ parts, rejectedParts }) => [...parts, ...rejectedParts]).map(({ staged }) => staged),
    );
    const objects = [
      ...(await listAll(lake, `${this.prefix}pieces/`)),
      ...(await listAll(lake, `${this.prefix}output/`)),
    ];
    await lake.delete(objects.map(({ key }) => key).filter((key) => !named.has(key)));
  }

  /** Stores a document of the job, and gives its key. */
  async write(name: string, value: object, etag?: string): Promise<string> {
    const key = `${this.prefix}${name}.json`;
    await this.dock.lake.put(key, JSON.stringify(value), etag === undefined ? undefined : { etag });
    return key;
  }

  /** What `make` gave the first time that any call asked for this name. */
  async once<V>(name: string, make: () => Promise<V>): Promise<V> {
    type Kept = { readonly version: 1; readonly value: V };
    const keep = async (kept?: Kept): Promise<Kept | undefined> =>
      kept ? undefined : { version: 1, value: await make() };
    return (await changeJson<Kept>(this.dock.lake, `${this.prefix}${name}.json`, keep)).after!.value;
  }

  async read<V extends { readonly version: 1 }>(name: string): Promise<{ value: V; etag: string }> {
    return this.readKey(`${this.prefix}${name}.json`);
  }

  private async readKey<V extends { readonly version: 1 }>(key: string): Promise<{ value: V; etag: string }> {
    const stored = await readVersioned<V>(this.dock.lake, key);
    if (!stored) throw new Error(`${this.dock.lake.location(key)} is missing`);
    return stored;
  }

  /** With `etag`, a call that was given up on cannot undo the work of the one that took its place. */
  private async save(ledger: Ledger<T>, etag?: string): Promise<void> {
    await this.write('ledger', ledger, etag);
  }

  private async resultKeys(): Promise<Set<string>> {
    return new Set((await listAll(this.dock.lake, `${this.prefix}results/`)).map(({ key }) => key));
  }

  private unitsOf(entry: Entry<Task>, position: number): Unit[] {
    const { task, cut, round } = entry;
    if (cut?.status === 'refused') return [];
    const weights = cut?.pieces.map(() => this.pace.pieceBytes) ??
      task.from?.map(({ bytes }) => bytes * PARQUET_RATIO) ?? [task.attempt.upload.bytes];
    const keyOf = (index: number): string => `${this.prefix}results/${position}-${round}-${index}.json`;
    return weights.map((weight, index) => ({ entry, index, key: keyOf(index), weight }));
  }

  /** The work of the present round, in batches that fit on a function's disk. */
  private batchesOf({ entries, round }: Ledger<T>): Unit[][] {
    const units = entries.flatMap((entry, position) => (entry.round === round ? this.unitsOf(entry, position) : []));
    return batchesOf(units, ({ weight }) => weight, this.pace.pieceBytes, MOST_FILES_IN_BATCH);
  }

  private checkStep(ledger: Ledger<T>): JobStep {
    const of = Math.min(this.batchesOf(ledger).length, MOST_LANES);
    return { job: this.id, next: 'check', lanes: Array.from({ length: of }, (_, index) => ({ index, of })) };
  }

  /** What the entry's sources gave, or the same cut with the plan to read it by again. */
  private async outcomeOf(jobSpec: ReadSpec, entry: Entry<T>, position: number): Promise<Staged[] | Cut> {
    const { cut } = entry;
    const results = <R>(): Promise<R[]> =>
      concurrently(
        this.unitsOf(entry, position),
        async ({ key }) => (await this.readKey<{ version: 1; result: R }>(key)).value.result,
      );
    if (cut?.status !== 'cut') return cut ? [cut] : results<Staged>();

    const [pieces, spec] = [await results<StagedPiece>(), cut.spec ?? jobSpec];
    const outcome = conclude(
      cut.plan,
      spec,
      pieces.map(({ findings }) => findings),
    );
    if (outcome.status === 'again') return { ...cut, plan: outcome.plan };
    if (outcome.status === 'refused') return [outcome];
    if (cut.ending) return [cut.ending];

    const { dock } = this;
    const respec = await respecForCurrencies(outcome, spec, storedCurrencies(dock.lake, dock.prefixes.state));
    if (respec) {
      const plan = await planUpload(dock, respec, entry.task.attempt);
      return plan.status === 'refused' ? [plan] : { ...cut, plan, spec: respec };
    }
    const parts = pieces.flatMap((piece) => piece.parts);
    const rejectedParts = pieces.flatMap((piece) => piece.rejectedParts);
    const erasedRows = sumOf(pieces, (piece) => piece.erasedRows ?? 0);
    const erased = joinErased(...pieces.map((piece) => piece.erasedParts));
    return [{ ...outcome, status: 'converted', parts, rejectedParts, erasedRows, ...erased }];
  }
}
