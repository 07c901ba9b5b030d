import { appendFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { walkText } from '../../ingest/formats/bytes';
import { checkRows } from '../../ingest/formats/check';
import { conclude } from '../../ingest/formats/conclude';
import { parseRow } from '../../ingest/formats/json-rows';
import { isWrapped } from '../../ingest/formats/json-unwrapper';
import { JsonWalker } from '../../ingest/formats/json-walker';
import { isTotalsRow } from '../../ingest/formats/line-roles';
import { storedAs, type ReadPlan } from '../../ingest/formats/plan';
import { isBlank, withLineEnd, type RawRow } from '../../ingest/formats/rows';
import { RowWalker, type RowVisitor } from '../../ingest/formats/walker';
import { RowIds } from '../../ingest/records/row-ids';
import { parseExact } from '../../ingest/values/json';
import { cause } from '../../model/files/read-causes';
import type { ReadOptions } from '../../model/files/read-options';
import type { ReadSpec } from '../../model/files/read-results';
import { fileChunks } from '../../runtime/local-file';
import { linesOf } from '../landing/manifests';
import type { ErasureJob } from './job';

/** Delimited text or JSON, and how it is read. */
export interface Planned {
  readonly plan: ReadPlan;
  readonly spec: ReadSpec;
}

interface Visitor {
  row(row: RawRow, line: number, isInTable: boolean): void;
  blank?(text: string): void;
  afterBlock?(): void;
}

/** A row as an object, unless it has not the header's shape. */
function objectOf({ plan, spec }: Planned, { text, fields, textAfterQuote }: RawRow): unknown {
  if (plan.format !== 'delimited') return parseRow(text, parseExact, spec.read);
  const { targets } = plan;
  if (textAfterQuote || fields.length < targets.length || fields.slice(targets.length).some(Boolean)) return undefined;
  const object: Record<string, unknown> = {};
  for (const [position, target] of targets.entries()) {
    const column = spec.columns[target];
    if (column?.identifies && fields[position]) object[column.name] = fields[position];
  }
  return object;
}

/**
 * Tells whether a row of a file is theirs: by its own id, and without one by what it mentions.
 * A row that lands is no one's unless it has an id.
 */
export function judgeOf(job: ErasureJob, file: Planned): (row: RawRow, lands?: boolean) => boolean {
  const ids = new RowIds(file.spec.columns, file.plan.notation);
  return (row, lands) => {
    const input = objectOf(file, row);
    return ids.inInput(job.people, input) ?? (!lands && job.isMentioned(row.text, input));
  };
}

async function walk(path: string, plan: ReadPlan, visitor: Visitor): Promise<void> {
  const rows: RowVisitor = {
    plain: [],
    row: (row, line) => visitor.row(row, line, true),
    outside: (row, line) => visitor.row(row, line, false),
    blankRows: (text) => visitor.blank?.(text),
  };
  const walker =
    plan.format === 'delimited'
      ? new RowWalker(plan.dialect, rows, { survivesOpenQuote: true })
      : new JsonWalker(plan.isArray ?? false, rows);
  await walkText({ chunks: fileChunks(path, 1), ...storedAs(plan) }, walker, () => (visitor.afterBlock?.(), true));
}

/** What reading a whole file has shown. */
interface Survey {
  readonly plan: ReadPlan;
  /** The lines that give no row. Absent where the file is refused, so that none does. */
  readonly rowless?: ReadonlySet<number | undefined>;
}

/** It reads past any number of bad rows, because a file that is refused for them has its totals too. */
async function survey(path: string, { plan, spec }: Planned): Promise<Survey> {
  const [rowless, { maxRejectedRows = 0 }] = [new Set<number | undefined>(), spec];
  const lenient = { ...spec, maxRejectedRows: Infinity };
  const source = { chunks: fileChunks(path, 1), ...storedAs(plan) };
  let rejected = 0;
  const findings = await checkRows({ plan, spec: lenient, source, isLarge: false }, (block) => {
    for (const { line, skipped } of linesOf(block?.rejected ?? ''))
      if (skipped || ++rejected <= maxRejectedRows) rowless.add(line);
    return true;
  });
  const outcome = conclude(plan, lenient, [findings!]);
  if (outcome.status === 'again') return survey(path, { plan: outcome.plan, spec });
  const lands = outcome.status === 'checked' && outcome.rejectedRows <= maxRejectedRows;
  return { plan, rowless: lands ? rowless : undefined };
}

/** Totals would no longer add up, and would give away the rows that are cut. */
function totalsIn({ plan }: Survey): number[] {
  const { unproven, lines = [] } = (plan.format === 'delimited' && plan.footer) || {};
  const totals = [...lines.filter((each) => each.cause === cause('skippedTotals')), ...(unproven ? [unproven] : [])];
  return totals.map(({ line }) => line);
}

/** Whether only its sums show that a row may be totals. Without the people's rows, it would land unasked. */
function isUnlabelledDoubt(plan: ReadPlan, row: RawRow, line: number): boolean {
  const [first] = (plan.format === 'delimited' && plan.footer?.lines) || [];
  return first?.line === line && first.cause === cause('totals') && isBlank(row.fields[0] ?? '') && !isTotalsRow(row);
}

/** The options that say what the rows which are cut may have been the only ones to show. */
function shownBy({ plan, rowless }: Survey): ReadOptions {
  const { decimalMark, dateOrder } = plan.notation;
  const ofAny = { decimalMark, dateOrder, allowEmpty: true };
  if (plan.format !== 'delimited') return ofAny;
  const hasNotes = plan.footer?.lines.some((line) => line.cause === cause('skippedNote'));
  // A row that comes to stand last is data still.
  const ofLastRow = rowless && ({ totalRows: 'keep', noteRows: hasNotes ? undefined : 'keep' } as const);
  return { ...ofAny, ...ofLastRow, delimiter: plan.dialect.width > 1 ? plan.dialect.delimiter : undefined };
}

/** What stands around and between rows, so that the dataset reads them as it did. */
function framingOf(plan: ReadPlan): Record<'start' | 'between' | 'after' | 'end', string> {
  const { rowsAt } = plan.notation;
  const after = plan.format === 'delimited' ? plan.dialect.lineEnd : '\n';
  if (!plan.isArray) return { start: '', between: '', after, end: '' };
  const path = isWrapped(rowsAt) ? rowsAt.split('.') : [];
  const opening = path.map((key) => `{${JSON.stringify(key)}:`).join('');
  return { start: `${opening}[\n`, between: ',\n', after: '', end: `\n]${'}'.repeat(path.length)}\n` };
}

export interface Cut {
  /** The text of each row that goes. */
  readonly rows: readonly string[];
  /** How the rest is to be read. */
  readonly read: ReadOptions;
  /** Its last row may be totals or data, which the rest would no longer show. */
  readonly endsInDoubt: boolean;
  /** @param textOf writes a row that stays. */
  writeRest(path: string, textOf?: (row: RawRow) => string): Promise<void>;
}

/** Finds the people's rows in a text: those with their id, and those that land no row, name no one else and hold an id. */
export async function cutText(job: ErasureJob, path: string, file: Planned): Promise<Cut> {
  const surveyed = await survey(path, file);
  const { plan, rowless } = surveyed;
  const [judge, headerLine] = [judgeOf(job, { ...file, plan }), plan.format === 'delimited' && plan.dialect.headerLine];
  const rows: string[] = [];
  // Several items of an array can share a line.
  const places = new Set<string>();
  let endsInDoubt = false;
  await walk(path, plan, {
    row(row, line, isInTable) {
      endsInDoubt ||= isUnlabelledDoubt(plan, row, line);
      const lands = rowless?.has(line) === false;
      if (!(isInTable ? judge(row, lands) : line !== headerLine && !lands && job.isMentioned(row.text))) return;
      rows.push(row.text);
      places.add(`${line} ${row.text}`);
    },
  });

  async function writeRest(target: string, textOf = ({ text }: RawRow): string => text): Promise<void> {
    const [{ start, between, after, end }, totals] = [framingOf(plan), totalsIn(surveyed)];
    // The mark says that the text is UTF-8 now, whatever encoding the dataset declares.
    let waiting = ((file.spec.read?.encoding ?? 'utf-8') === 'utf-8' ? '' : '\ufeff') + start;
    let kept = 0;
    const flush = (): void => {
      if (waiting) appendFileSync(target, plan.gzip ? gzipSync(waiting) : waiting);
      waiting = '';
    };
    writeFileSync(target, '');
    await walk(path, plan, {
      row(row, line) {
        if (totals.includes(line) || places.has(`${line} ${row.text}`)) return;
        waiting += (kept++ > 0 ? between : '') + textOf(row) + after;
      },
      blank: (text) => (waiting += withLineEnd(text, after)),
      afterBlock: flush,
    });
    waiting += end;
    flush();
  }

  return { rows, read: shownBy(surveyed), endsInDoubt, writeRest };
}
