import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../../runtime/duckdb';
import type { Output } from './output';
import { checkRows, isUsable, type CheckRequest, type Findings } from '../../ingest/formats/check';
import { formatOf } from '../../ingest/formats/plan';

/** Selects the rows of the original file, for which they must all be plain. */
export function selectInPlace(
  { plan, spec, firstLine = 1 }: Pick<CheckRequest, 'plan' | 'spec' | 'firstLine'>,
  path: string,
): string {
  return formatOf(plan).select({ path, inPlace: true, hasHeader: firstLine === 1 }, plan, spec);
}

/** Characters. The first batch is small, so that DuckDB starts early; the others make files of a useful size. */
const BATCH_LENGTH = { first: 2 ** 27, later: 2 ** 29 };

interface Batch {
  readonly path: string;
  length: number;
  rows: number;
}

/** Checks a text and writes its good rows to disk in batches. DuckDB loads each while the next is checked. */
export async function loadInBatches(database: Database, request: CheckRequest, output: Output): Promise<Findings> {
  const paths: string[] = [];
  let batch: Batch | undefined;
  let loading = Promise.resolve();
  let loaded = 0;

  async function load({ path, length, rows }: Batch): Promise<void> {
    await loading;
    loading = output
      .write(formatOf(request.plan).select({ path }, request.plan, request.spec), { length, rows })
      .then((written) => {
        loaded += written;
        unlinkSync(path);
      });
    // It is awaited before the next batch, or at the end.
    loading.catch(() => {});
  }

  try {
    const findings = (await checkRows(request, async (block) => {
      if (block?.rejected) output.reject(block.rejected);
      if (!block?.text) return true;
      if (!batch) paths.push((batch = { path: join(database.scratch, randomUUID()), length: 0, rows: 0 }).path);
      appendFileSync(batch.path, block.text);
      batch.length += block.text.length;
      batch.rows += block.rows;
      if (batch.length >= (paths.length === 1 ? BATCH_LENGTH.first : BATCH_LENGTH.later)) {
        await load(batch);
        batch = undefined;
      }
      return true;
    })) as Findings;
    if (!isUsable(findings, request.spec)) return findings;
    if (batch) await load(batch);
    await loading;
    if (loaded !== findings.rows) throw new Error(`${findings.rows} rows were checked, but ${loaded} were written.`);
    return findings;
  } finally {
    await loading.catch(() => {});
    for (const path of paths.filter(existsSync)) unlinkSync(path);
  }
}

/**
 * Lets DuckDB load the file itself while it is being checked. Undefined: a row was not plain after all, so what
 * DuckDB wrote is worthless.
 */
export async function loadInPlace(
  database: Database,
  request: CheckRequest,
  path: string,
  output: Output,
): Promise<Findings | undefined> {
  let loading: Promise<number | undefined> | undefined;
  let findings: Findings | undefined;
  try {
    findings = await checkRows(request, (block) => {
      if (!block?.untouched) return false;
      if (block.rows === 0) return true;
      loading ??= output
        .write(selectInPlace(request, path), { length: block.text.length, rows: block.rows })
        .catch(() => undefined);
      return true;
    });
  } finally {
    // An interrupt is lost if the statement has not begun.
    const interrupts =
      findings && isUsable(findings, request.spec) ? undefined : setInterval(() => database.connection.interrupt(), 5);
    await loading;
    clearInterval(interrupts);
  }
  return !findings || !isUsable(findings, request.spec) || findings.rows === ((await loading) ?? 0)
    ? findings
    : undefined;
}
