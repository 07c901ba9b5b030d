import { appendFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { walkText } from '../../ingest/formats/bytes';
import { checkRows } from '../../ingest/formats/check';
import { conclude } from '../../ingest/formats/conclude';
import { parseRow } from '../../ingest/formats/json-rows';
import { isWrapped } from '../../ingest/formats/json-unwrapper';
import { JsonWalker } from '../../ingest/formats/json-walker';
import { storedAs, type ReadPlan } from '../../ingest/formats/plan';
import { withLineEnd, type RawRow } from '../../ingest/formats/rows';
import { RowWalker, type RowVisitor } from '../../ingest/formats/walker';
import { parseExact } from '../../ingest/values/json';
import type { ReadSpec } from '../../model/files/read-results';
import { fileChunks } from '../../runtime/local-file';
import { linesOf } from '../landing/manifests';
import type { ErasureJob } from './job';

/** A local file of delimited text or JSON. */
export interface TextFile {
  readonly path: string;
  readonly plan: ReadPlan;
  readonly spec: ReadSpec;
}

interface Visitor {
  /** @param isTheirs by the row's own id. Undefined: it has none that can be read. */
  row(row: RawRow, line: number, isTheirs: boolean | undefined): void;
  blank?(text: string): void;
  afterBlock?(): void;
}

/** A row as an object, unless it has not the header's shape. */
function objectOf({ plan, spec }: TextFile, { text, fields, textAfterQuote }: RawRow): unknown {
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

async function walk(job: ErasureJob, file: TextFile, visitor: Visitor): Promise<void> {
  const { path, plan } = file;
  const headerLine = plan.format === 'delimited' ? plan.dialect.headerLine : 0;
  const rows: RowVisitor = {
    plain: [],
    row: (row, line) => visitor.row(row, line, job.owns(objectOf(file, row))),
    outside: (row, line) => visitor.row(row, line, line === headerLine ? false : undefined),
    blankRows: (text) => visitor.blank?.(text),
  };
  const walker =
    plan.format === 'delimited'
      ? new RowWalker(plan.dialect, rows, { survivesOpenQuote: true })
      : new JsonWalker(plan.isArray ?? false, rows);
  await walkText({ chunks: fileChunks(path, 1), ...storedAs(plan) }, walker, () => (visitor.afterBlock?.(), true));
}

/** Which lines of a file give no row. */
interface Rowless {
  has(line: number): boolean;
  /** The line of its totals, which would no longer add up, and would give away the rows that are cut. */
  readonly totals?: number;
}

async function rowlessIn({ path, plan, spec }: TextFile): Promise<Rowless> {
  const lines = new Set<number | undefined>();
  const source = { chunks: fileChunks(path, 1), ...storedAs(plan) };
  const findings = await checkRows({ plan, spec, source, isLarge: false }, (block) => {
    for (const { line } of linesOf(block?.rejected ?? '')) lines.add(line);
    return true;
  });
  const outcome = conclude(plan, spec, [findings!]);
  if (outcome.status === 'again') return rowlessIn({ path, plan: outcome.plan, spec });
  if (outcome.status === 'refused') return { has: () => true };
  return {
    has: (line) => lines.has(line),
    totals: plan.format === 'delimited' ? plan.footer?.unproven?.line : undefined,
  };
}

/** How rows are put together again, so that the dataset reads them as it did. */
interface Framing {
  readonly start: string;
  readonly between: string;
  readonly end: string;
  readonly after: string;
}

function framingOf(plan: ReadPlan): Framing {
  const { rowsAt } = plan.notation;
  if (!plan.isArray)
    return { start: '', between: '', end: '', after: plan.format === 'delimited' ? plan.dialect.lineEnd : '\n' };
  const path = isWrapped(rowsAt) ? rowsAt.split('.') : [];
  const opening = path.map((key) => `{${JSON.stringify(key)}:`).join('');
  return { start: `${opening}[\n`, between: ',\n', end: `\n]${'}'.repeat(path.length)}\n`, after: '' };
}

export interface Cut {
  /** The text of each row that goes. */
  readonly rows: readonly string[];
  /** @param textOf writes a row that stays. */
  writeRest(path: string, textOf?: (row: RawRow) => string): Promise<void>;
}

/** Finds the people's rows in a text: those with their id, and those that land no row, name no one else and hold an id. */
export async function cutText(job: ErasureJob, file: TextFile): Promise<Cut> {
  const suspects: { text: string; line: number; isTheirs?: boolean }[] = [];
  await walk(job, file, {
    row: ({ text }, line, isTheirs) =>
      void ((isTheirs ?? job.mentions.in(text)) && suspects.push({ text, line, isTheirs })),
  });
  const rowless: Rowless = suspects.length > 0 ? await rowlessIn(file) : { has: () => false };
  const cut = suspects.filter(({ line, isTheirs }) => isTheirs ?? rowless.has(line));
  // Several items of an array can share a line.
  const places = new Set(cut.map(({ line, text }) => `${line} ${text}`));
  return {
    rows: cut.map(({ text }) => text),
    async writeRest(path, textOf = ({ text }) => text) {
      const { plan } = file;
      const { start, between, end, after } = framingOf(plan);
      // The mark says that the text is UTF-8 now, whatever encoding the dataset declares.
      let waiting = ((file.spec.read?.encoding ?? 'utf-8') === 'utf-8' ? '' : '\ufeff') + start;
      let kept = 0;
      const flush = (): void => {
        if (waiting) appendFileSync(path, plan.gzip ? gzipSync(waiting) : waiting);
        waiting = '';
      };
      writeFileSync(path, '');
      await walk(job, file, {
        row(row, line) {
          if (line === rowless.totals || places.has(`${line} ${row.text}`)) return;
          waiting += (kept++ > 0 ? between : '') + textOf(row) + after;
        },
        blank: (text) => (waiting += withLineEnd(text, after)),
        afterBlock: flush,
      });
      // An empty file would be refused.
      waiting += kept === 0 && plan.format === 'json' && !plan.isArray ? '[]\n' : end;
      flush();
    },
  };
}
