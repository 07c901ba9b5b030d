import { MOST_COLUMNS } from '../../model/core/columns';
import { count } from '../../model/core/text';
import { HEAD_BYTES } from '../../model/files/read-limits';
import type { ReadOptions } from '../../model/files/read-options';
import type { Refused } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { walkText, type Chunks } from '../../ingest/formats/bytes';
import { borrowedChunks, readHead, type OnProgress } from '../../runtime/local-file';
import { columnFinder } from '../../ingest/values/column-names';
import { isWorkbook, readFormat, type Head } from '../../ingest/formats/head';
import { asRefusal, FileFault } from '../../ingest/values/refusal';
import { schemaOf, type Schema } from '../../ingest/infer/schema';
import { surveyOf, type Survey } from '../../ingest/infer/survey';
import { withSheet } from './workbook';

export interface InferOptions {
  readonly read?: ReadOptions;
  readonly onProgress?: OnProgress;
  /** For Parquet. @default one of its own */
  readonly database?: Database;
}

function withoutIgnored(schema: Schema, { ignoreColumns = [] }: ReadOptions = {}): Schema {
  const find = columnFinder(schema.fields);
  const ignored = new Set(ignoreColumns.map(find));
  const fields = schema.fields.filter((_field, index) => !ignored.has(index));
  if (fields.length > MOST_COLUMNS) {
    throw new FileFault({
      cause: `The file has ${count(fields.length, 'column')}. A table holds at most ${count(MOST_COLUMNS, 'column')}.`,
    });
  }
  return { ...schema, fields };
}

export async function inferText(
  head: Head,
  chunks: Chunks,
  read: ReadOptions = {},
  survey: Survey = surveyOf(head, read),
): Promise<Schema> {
  // A header that is too wide is refused before its rows are read.
  if (head.format === 'delimited') withoutIgnored(survey.schema(), read);
  const { gzip, encoding } = head;
  await walkText({ chunks, gzip, encoding, rowsAt: read.rowsAt, lineEnd: survey.lineEnd }, survey.walker);
  return withoutIgnored(survey.schema(), read);
}

async function inferParquet(path: string, gzip: boolean, { database, read }: InferOptions): Promise<Schema> {
  const [{ withDuckDb }, { columnTypeOf, openParquet }] = await Promise.all([
    import('../../runtime/duckdb'),
    import('./parquet'),
  ]);
  const infer = async (opened: Database): Promise<Schema> => {
    const { fields, close } = await openParquet(opened, { path, gzip });
    await close();
    return withoutIgnored(schemaOf(fields.map(({ name, type }) => ({ name, type: columnTypeOf(type) }))), read);
  };
  return database ? infer(database) : withDuckDb(infer);
}

/** The narrowest types that hold every value of a local file. All of it is read. */
export async function inferFile(path: string, options: InferOptions = {}): Promise<Schema | Refused> {
  const { head, size } = await readHead(path);
  if (isWorkbook(head, size)) return withSheet({ ...options, path }, (sheet) => inferFile(sheet.path, sheet));
  try {
    const start = readFormat(head, size, options.read);
    if (start.format === 'parquet') return await inferParquet(path, start.gzip, options);
    return await inferText(
      start,
      size === head.length ? [head] : borrowedChunks(path, size, options.onProgress),
      options.read,
    );
  } catch (error) {
    return asRefusal(error);
  }
}

/** The same for delimited text or JSON that is not on disk. */
export async function inferStream(
  chunks: AsyncIterable<Uint8Array>,
  { read }: InferOptions = {},
): Promise<Schema | Refused> {
  const rest = chunks[Symbol.asyncIterator]();
  const first: Uint8Array[] = [];
  let size = 0;
  for (let next; size <= HEAD_BYTES && !(next = await rest.next()).done; size += next.value.length)
    first.push(next.value);
  async function* all(): AsyncIterable<Uint8Array> {
    yield* first;
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  try {
    const start = readFormat(Buffer.concat(first).subarray(0, HEAD_BYTES), size, read);
    if (start.format === 'parquet')
      throw new FileFault({ cause: 'The file is Parquet, and too large to infer a schema from.' });
    return await inferText(start, all(), read);
  } catch (error) {
    return asRefusal(error);
  } finally {
    await rest.return?.();
  }
}
