import { MOST_FOOTER_ROWS, MOST_REPORTED_FAULTS } from '../../model/files/read-limits';
import type { ReadFault, ReadSpec } from '../../model/files/read-results';
import { textOf } from '../values/json';
import type { Notation } from '../values/notation';
import type { Problem } from '../values/problem';
import { asRefusal, excerpt, FileFault } from '../values/refusal';
import { walkText, type TextSource } from './bytes';
import { compilePlain } from './plain';
import { formatOf, type ReadPlan } from './plan';
import type { Rewriter } from './rewrite';
import type { NotData, Observed, RowReader } from './row-reader';
import type { RawRow } from './rows';
import type { RowVisitor, Run } from './walker';

/** What checking one block gave. */
export interface CheckedBlock {
  /** Good rows, all of them plain. */
  readonly text: string;
  readonly rows: number;
  /** Whether the file itself has exactly these rows, with at most empty lines between them. */
  readonly untouched: boolean;
  /** Rejected rows and skipped lines, as JSON Lines. */
  readonly rejected: string;
}

interface Counts {
  rows: number;
  rejectedRows: number;
  skippedLines: number;
  /** Those of the first rejected rows. */
  faults: ReadFault[];
  /** The first line that could be data or not, and the first value that could have two meanings. */
  doubt?: ReadFault;
  ambiguity?: ReadFault;
  /** Either of these ends the check: a value showed more of the notation, or a fault refuses the whole file. */
  detected?: Notation;
  fatal?: ReadFault;
}

/** What checking a file, or one piece of it, found. It is plain JSON, and `conclude` makes the file's result of it. */
export type Findings = Readonly<Counts> & Observed & { readonly nullWords: number };

/** Whether so many rows are rejected that the file is refused, even if the last of them turn out to be notes. */
export const isHopeless = (rejectedRows: number, { maxRejectedRows = 0 }: ReadSpec): boolean =>
  rejectedRows > maxRejectedRows + MOST_FOOTER_ROWS + MOST_REPORTED_FAULTS;

/** Whether the rows of this check can be part of the file's result. */
export function isUsable({ rejectedRows, doubt, ambiguity, detected, fatal }: Counts, spec: ReadSpec): boolean {
  return rejectedRows <= (spec.maxRejectedRows ?? 0) && !doubt && !ambiguity && !detected && !fatal;
}

function faultAt(line: number, { path, value, cause }: Problem): ReadFault {
  return { line, column: path?.slice(1), value: value === undefined ? undefined : excerpt(textOf(value)), cause };
}

/** Small files are read sooner than patterns for their rows are compiled. */
const ROWS_BEFORE_COMPILING = 100;

class RowChecker implements RowVisitor {
  plain: readonly RegExp[] = [];
  readonly counts: Counts = { rows: 0, rejectedRows: 0, skippedLines: 0, faults: [] };
  private rowsRead = 0;
  private nextCompile = ROWS_BEFORE_COMPILING;
  private rewrite?: Rewriter;
  private block = { text: '', rows: 0, untouched: true, rejected: '' };

  constructor(
    private readonly reader: RowReader,
    private readonly spec: ReadSpec,
    isLarge: boolean,
  ) {
    if (isLarge) this.plain = compilePlain(reader.plain());
  }

  /** Nothing further down could change the outcome. */
  get finished(): boolean {
    return this.counts.detected !== undefined || isHopeless(this.counts.rejectedRows, this.spec);
  }

  plainRows(text: string, rows: number): void {
    this.block.text += text;
    this.block.rows += rows;
    this.counts.rows += rows;
  }

  nearlyPlainRows(text: string, at: number, most: number): Run | undefined {
    const run = this.rewrite?.(text, at, most);
    if (!run?.rows) return undefined;
    this.block.untouched = false;
    this.plainRows(run.text, run.rows);
    return run;
  }

  blankRows(text: string): void {
    this.block.untouched &&= !/[^\r\n]/.test(text);
  }

  outside(row: RawRow, line: number): void {
    const other = this.reader.outside?.(row, line);
    if (other) this.skip(other, row, line);
  }

  row(row: RawRow, line: number, isSetOff?: boolean): void {
    if (this.finished) return;
    if (++this.rowsRead === this.nextCompile) this.compile();
    const { context } = this.reader;
    const { nullWords } = context;
    const result = this.reader.read(row, line, isSetOff);
    this.block.untouched = false;
    // Only a row that lands gives its column a currency.
    if (typeof result !== 'string') context.clues.currencies.clear();
    if (!context.clues.isEmpty) this.counts.detected = context.clues.firstDecides(context.notation);
    else if (typeof result === 'string') return this.plainRows(result, 1);
    else if ('skipped' in result) this.skip(result, row, line);
    else if (result.refusesFile) throw new FileFault(faultAt(line, result));
    else if (result.ambiguous) this.noteAmbiguity(faultAt(line, result));
    else this.reject(faultAt(line, result), row.text);
    context.nullWords = nullWords;
  }

  /** Undefined once nothing of this check will be kept. */
  takeBlock(): CheckedBlock | undefined {
    const { block } = this;
    this.block = { text: '', rows: 0, untouched: true, rejected: '' };
    return isUsable(this.counts, this.spec) ? block : undefined;
  }

  private compile(): void {
    this.nextCompile *= 4;
    if (this.plain.length === 0) this.plain = compilePlain(this.reader.plain(this.counts.ambiguity !== undefined));
    this.rewrite = this.reader.rewriter?.();
  }

  private noteAmbiguity(fault: ReadFault): void {
    if (!this.counts.ambiguity && this.plain.length > 0) this.plain = compilePlain(this.reader.plain(true));
    this.counts.ambiguity ??= fault;
  }

  private skip({ skipped: cause, isDoubt }: NotData, { text: row }: RawRow, line: number): void {
    this.block.untouched = false;
    this.counts.skippedLines++;
    if (isDoubt) this.counts.doubt ??= { line, value: excerpt(row), cause };
    else this.block.rejected += `${JSON.stringify({ line, skipped: true, cause, row })}\n`;
  }

  private reject(fault: ReadFault, row: string): void {
    this.counts.rejectedRows++;
    if (this.counts.faults.length < MOST_REPORTED_FAULTS) this.counts.faults.push(fault);
    const { line, column, value, cause } = fault;
    this.block.rejected += `${JSON.stringify({ line, column, value, cause, row })}\n`;
  }
}

export interface CheckRequest {
  readonly plan: ReadPlan;
  readonly spec: ReadSpec;
  readonly source: Pick<TextSource, 'chunks' | 'gzip' | 'encoding' | 'rowsAt'>;
  /** The line that the text starts on, where it is a piece of a file. @default 1 */
  readonly firstLine?: number;
  readonly isLarge: boolean;
}

/**
 * Checks every row of a text against its plan, before DuckDB casts a value.
 * @param take gets the good rows, block by block. If it gives false, checking stops without findings.
 */
export async function checkRows(
  { plan, spec, source, firstLine = 1, isLarge }: CheckRequest,
  take: (block: CheckedBlock | undefined) => Promise<boolean> | boolean,
): Promise<Findings | undefined> {
  const reader = formatOf(plan).reader(plan, spec);
  const checker = new RowChecker(reader, spec, isLarge);
  const lineEnd = plan.format === 'delimited' ? plan.dialect.lineEnd : '\n';
  let wanted = true;
  const afterBlock = async (): Promise<boolean> => !checker.finished && (wanted = await take(checker.takeBlock()));
  try {
    await walkText({ ...source, lineEnd, isContinued: firstLine > 1 }, reader.walker(checker, firstLine), afterBlock);
  } catch (error) {
    const [fatal] = asRefusal(error).faults;
    // The walk goes on to the end of its block, but what it meets after the check has finished does not count.
    if (!checker.finished) checker.counts.fatal = fatal;
  }
  return wanted ? { ...checker.counts, ...reader.observed(), nullWords: reader.context.nullWords } : undefined;
}
