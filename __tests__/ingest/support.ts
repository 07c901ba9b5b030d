import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { files } from 'lakewright';
import { withDuckDb } from '../../runtime/duckdb';
import { convertFile, READER_SETTINGS } from '../../engine/convert/convert';
import { quotePath } from '../../model/core/duckdb-paths';
import { assertValid } from '../../model/core/declaration';
import { tempFolder } from '../support/files';

export const NOW = Date.parse('2024-06-15T00:00:00Z');

export function specOf(options) {
  const declared = files('sample', options);
  assertValid(declared);
  return declared;
}

/** One database for a whole test file. */
export function useReader() {
  let database, close, closed;
  beforeAll(async () => {
    database = await new Promise((opened) => {
      closed = withDuckDb((each) => new Promise((done) => ((close = done), opened(each))), READER_SETTINGS);
    });
  });
  afterAll(() => (close(), closed));

  const query = async (sql) => (await database.connection.runAndReadAll(sql)).getRowObjectsJson();

  /** A conversion with what its files hold. Every value is text, as DuckDB prints it. */
  async function withContents(conversion, folder) {
    if (conversion.status === 'refused') return conversion;
    const paths = conversion.parts.map(({ path }) => quotePath(join(folder, path)));
    const table = `read_parquet([${paths}], hive_partitioning = false)`;
    const lines = conversion.rejectedParts.flatMap((path) =>
      readFileSync(join(folder, path), 'utf8').trim().split('\n'),
    );
    const values = (limit = 1000) =>
      paths.length === 0 ? [] : query(`SELECT COLUMNS(*)::varchar FROM ${table} LIMIT ${limit}`);
    return { ...conversion, table, values, rejected: lines.map((line) => JSON.parse(line)) };
  }

  async function convertPath(path, spec, request = {}) {
    const outputFolder = tempFolder();
    const conversion = await convertFile(database, { path, spec, outputFolder, now: NOW, ...request });
    return { ...(await withContents(conversion, outputFolder)), outputFolder };
  }

  /** `content` may be a query, whose rows become a Parquet file. */
  async function fileOf(content, name = 'input') {
    const path = join(tempFolder(content.parquet ? {} : { [name]: content }), name);
    if (content.parquet) await query(`COPY (${content.parquet}) TO '${path}' (FORMAT parquet)`);
    return path;
  }

  const convert = async (content, options, request = {}) =>
    convertPath(await fileOf(content), specOf(options), request);
  return { query, fileOf, convert, convertPath, withContents, database: () => database };
}
