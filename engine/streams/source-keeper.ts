import type { Batch, KeptRecords } from './kept';
import type { SourceRecord, Verdict } from './records';
import { redact } from './remainder';
import type { Validator } from './validator';

type Slice = readonly SourceRecord[];

/**
 * Stores one call's records while they are validated. Where anyone has been erased, the write waits for the verdicts,
 * because the bucket would keep even a version that is replaced at once.
 */
export class SourceKeeper {
  /** A write is under way. */
  isBusy: boolean;
  private readonly unjudged: Set<Slice>;
  private readonly redacted = new Map<SourceRecord, SourceRecord>();
  private readonly asTheyCame: Promise<unknown>;
  private storing?: Promise<unknown>;
  private decide?: (areClean: boolean) => void;

  constructor(
    private readonly around: { readonly validator: Validator; readonly kept: Pick<KeptRecords, 'putSources'> },
    private readonly batches: readonly Batch[],
    slices: readonly Slice[],
    mayHoldErased: boolean,
  ) {
    this.isBusy = !mayHoldErased;
    this.unjudged = new Set(mayHoldErased ? slices : []);
    const areClean = mayHoldErased ? new Promise<boolean>((resolve) => (this.decide = resolve)) : undefined;
    this.asTheyCame = Promise.all(batches.map((batch) => around.kept.putSources(batch, areClean)));
    void Promise.allSettled([this.asTheyCame]).then(() => (this.isBusy = false));
  }

  note(slice: Slice, verdict: Verdict): void {
    if (!this.unjudged.delete(slice) || verdict.erased.length + (verdict.trimmed?.length ?? 0) === 0) return;
    for (const [index, record] of redact(this.around.validator, slice, verdict).entries())
      if (record !== slice[index]) this.redacted.set(slice[index] as SourceRecord, record);
  }

  /** Wait for it before any row leaves. */
  stored(): Promise<unknown> {
    return (this.storing ??= this.store());
  }

  private async store(): Promise<void> {
    const { validator, kept } = this.around;
    // Rows leave early only from a very large batch.
    for (const slice of this.unjudged) this.note(slice, await validator.validate(slice));
    this.decide?.(this.redacted.size === 0);
    await this.asTheyCame;
    if (this.redacted.size === 0) return;
    const safe = (record: SourceRecord): SourceRecord => this.redacted.get(record) ?? record;
    await Promise.all(this.batches.map(({ name, records }) => kept.putSources({ name, records: records.map(safe) })));
  }
}
