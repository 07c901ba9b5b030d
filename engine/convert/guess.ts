import { isDeepStrictEqual } from 'node:util';
import { findDialect, type Dialect } from '../../ingest/formats/dialect';
import { readFormat, type Head } from '../../ingest/formats/head';
import { isStoredPlainly, planRead, storedAs, type DelimitedPlan } from '../../ingest/formats/plan';
import { PlainSurvey } from '../../ingest/infer/plain-survey';
import { columnsOf, type Schema } from '../../ingest/infer/schema';
import { DelimitedSurvey } from '../../ingest/infer/survey';
import { asRefusal } from '../../ingest/values/refusal';
import type { Column } from '../../model/core/columns';
import { quoteName } from '../../model/core/sql-text';
import { withFlagNames, type ReadOptions } from '../../model/files/read-options';
import type { ReadSpec, Refused } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { borrowedChunks, readHead, type Start } from '../../runtime/local-file';
import { isReadableInPlace, LARGE_FILE_BYTES } from './convert';
import { inferText, type InferOptions } from './infer';
import { selectInPlace } from './load-text';

/** A view that is yet to be confirmed. */
export interface Guess {
  readonly columns: readonly Column[];
  /** Gives the notes on the file once the view is known to equal that of `openFile`. It rejects as soon as it may not. */
  readonly confirmed: Promise<string[]>;
  /** What `inferFile` gives, whether the guess is right or wrong. */
  readonly schema: Promise<Schema | Refused>;
}

interface GuessedPlan {
  readonly start: Head;
  /** As it is found without knowing the columns. */
  readonly dialect: Dialect;
  readonly plan: DelimitedPlan;
  readonly spec: ReadSpec;
}

async function guessPlan({ head, size }: Start, read: ReadOptions): Promise<GuessedPlan | undefined> {
  try {
    const start = readFormat(head, size, read);
    if (start.format !== 'delimited' || !isStoredPlainly(start)) return undefined;
    const dialect = findDialect(start.text, read);
    const lines = head.subarray(0, head.lastIndexOf('\n') + 1);
    const schema = await inferText(start, [lines], read, new DelimitedSurvey(dialect, read));
    const spec = { columns: columnsOf(schema, []), read };
    const plan = planRead(head, size, spec);
    const isInPlace =
      plan.status === 'planned' && plan.format === 'delimited' && isReadableInPlace(plan, storedAs(plan));
    return isInPlace && spec.columns.length > 0 ? { start, dialect, plan, spec } : undefined;
  } catch (error) {
    // Only a read of the whole file may refuse it. Any other error is thrown again.
    asRefusal(error);
    return undefined;
  }
}

/**
 * Makes a large delimited file the view `table` at once, with the types that its start shows, so that a query can run
 * while one pass over the file confirms them. Undefined: the file is of another kind.
 */
export async function guessView(
  { connection }: Database,
  path: string,
  table: string,
  { read = {}, onProgress }: InferOptions = {},
): Promise<Guess | undefined> {
  const { head, size } = await readHead(path);
  const guessed = size < LARGE_FILE_BYTES ? undefined : await guessPlan({ head, size }, read);
  if (!guessed) return undefined;
  const { start, dialect, plan, spec } = guessed;
  await connection.run(`CREATE OR REPLACE VIEW ${quoteName(table)} AS ${selectInPlace(guessed, path)}`);

  const wrong = new Error(`The start of ${path} does not show how all of it is read.`);
  let onDoubt!: () => void;
  const doubted = new Promise<never>((_resolve, reject) => (onDoubt = () => reject(wrong)));
  const survey = new PlainSurvey(dialect, plan, spec, onDoubt);
  const chunks = borrowedChunks(path, size, onProgress);
  const schema = inferText(start, chunks, read, survey).catch(asRefusal);
  const confirmed = Promise.race([doubted, schema]).then((whole) => {
    if (whole.status === 'refused' || survey.hasFooter || !isDeepStrictEqual(columnsOf(whole, []), spec.columns))
      throw wrong;
    return whole.notes.map(withFlagNames);
  });
  return { columns: spec.columns, confirmed, schema };
}
