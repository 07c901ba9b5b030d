import { basename } from 'node:path';
import type { Verdict } from '../streams/records';
import { countUndeclared } from '../streams/validator';
import { count, show } from '../../model/core/text';
import { describeExpiredRows } from '../../model/expiry/mark';
import { describeErased, describeNullWords } from '../../model/files/read-results';
import { visible } from '../../runtime/terminal-text';
import { kindOf } from '../repair/rejections';
import type { RunSummary } from '../core/run-summary';

const MOST_KINDS = 10;

/** Sums up a run in a few lines, however many rows it rejects. */
export class Tally {
  landed = 0;
  rejected = 0;
  /** About whole files, a line each. */
  readonly remarks: string[] = [];
  private dropped = 0;
  private erased = 0;
  private expired = 0;
  private skipped = 0;
  private nullWords = 0;
  private readonly kinds = new Map<string, { times: number; reason: string; place: string }>();
  private readonly undeclared = new Map<string, number>();

  add(path: string, { rows, rejections, dropped, erased, expired, skipped, nullWords, undeclared }: Verdict): void {
    this.landed += rows.length;
    this.rejected += rejections.length;
    this.dropped += dropped;
    this.erased += erased.length;
    this.expired += expired?.length ?? 0;
    this.skipped += skipped.length;
    this.nullWords += nullWords;
    undeclared.forEach((times, key) => countUndeclared(this.undeclared, key, times));
    for (const { reason, source } of rejections) {
      this.note(kindOf(reason), { times: 1, reason, place: `${basename(path)}, record ${source.split('.')[1]}` });
    }
  }

  merge(other: Tally): void {
    this.landed += other.landed;
    this.rejected += other.rejected;
    this.dropped += other.dropped;
    this.erased += other.erased;
    this.expired += other.expired;
    this.skipped += other.skipped;
    this.nullWords += other.nullWords;
    this.remarks.push(...other.remarks);
    other.undeclared.forEach((times, key) => countUndeclared(this.undeclared, key, times));
    other.kinds.forEach((example, kind) => this.note(kind, example));
  }

  summary(dataset: string): RunSummary {
    const kinds = [...this.kinds.values()].sort((a, b) => b.times - a.times);
    const notes = kinds.map(({ times, reason, place }) => {
      return `rejected: ${reason} (${place}${times > 1 ? `, and ${count(times - 1, 'more', 'more')} like it` : ''})`;
    });
    const unlisted = kinds.reduce((left, { times }) => left - times, this.rejected);
    if (unlisted > 0)
      notes.push(`rejected: ${count(unlisted, 'other')}. List them with: lakewright rejects ${dataset}`);
    if (this.undeclared.size > 0) {
      const keys = [...this.undeclared].map(([key, times]) => `${show(key)} (${count(times, 'time')})`);
      const more = keys.length > MOST_KINDS ? ' and more' : '';
      notes.push(`not declared, so not stored: ${keys.slice(0, MOST_KINDS).join(', ')}${more}`);
    }
    const { landed, rejected, dropped, skipped, nullWords } = this;
    if (skipped > 0) notes.push(`${count(skipped, 'line')} skipped as titles, notes or totals`);
    if (this.erased > 0) notes.push(describeErased(this.erased));
    if (this.expired > 0) notes.push(describeExpiredRows(this.expired));
    if (nullWords > 0) notes.push(describeNullWords(nullWords));
    notes.push(...this.remarks);
    return { dataset, landed, rejected, dropped, skipped, notes: notes.map(visible) };
  }

  private note(kind: string, example: { times: number; reason: string; place: string }): void {
    const known = this.kinds.get(kind);
    if (known) known.times += example.times;
    else if (this.kinds.size < MOST_KINDS) this.kinds.set(kind, example);
  }
}
