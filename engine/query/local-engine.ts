import { BOOLEAN, DuckDBScalarFunction, VARCHAR, type DuckDBConnection } from '@duckdb/node-api';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { LakewrightError, messageOf } from '../../model/core/errors';
import { asJson, asText, javaNumber } from '../../sql/athena/as-text';
import { notLocalMessage } from '../../sql/athena/errors';
import { NORMAL_JSON, normalJson } from '../../sql/athena/json-text';
import type { Rows } from '../../sql/athena/scope';
import { isFloat, isInterval, isNested, isNumber, type Type } from '../../sql/athena/types';
import { RAISED, type Value } from '../../sql/athena/values';
import { BOUNDED_MEMORY } from '../../runtime/duckdb-memory';
import { copiedLines } from './copied-lines';
import type { Cell, CellKind, Result } from './result';
import { cellsOf, copyForm, type LineFormat } from './row-formats';

function cellKind(type: Type): CellKind {
  if (isNested(type) || type.kind === 'json') return 'json';
  return isNumber(type) ? 'number' : type.kind === 'boolean' ? 'boolean' : 'text';
}

/** A value as Athena writes it in a result. */
function cellText(value: Value): string {
  if (isFloat(value.type)) return javaNumber(value.sql);
  if (value.type.kind === 'varbinary') return `rtrim(regexp_replace(lower(hex(${value.sql})), '..', '\\0 ', 'g'))`;
  return asText(value) ?? asJson(value, 'printed');
}

/** DuckDB's error in the terms of the user's query. What follows its first paragraph is about generated SQL. */
export function engineError(error: unknown): LakewrightError {
  if (error instanceof LakewrightError) return error;
  const [message = ''] = messageOf(error).split('\n\nLINE ');
  const [, raised] = message.split(RAISED);
  if (raised) return new LakewrightError(raised);
  if (message.includes('TRY can not be used'))
    return new LakewrightError(notLocalMessage('TRY around this expression'));
  const [, category = '', cause = message] =
    /^(?:.*\n)??(?:Error: )?([A-Za-z ]+) Error: (?!Attempting)(.*)/.exec(message) ?? [];
  const unsupported =
    /Binder|Parser|Not implemented|Catalog/.test(category) || /perl operator|invalid escape/.test(cause);
  return new LakewrightError(unsupported ? notLocalMessage(`this query (${cause})`) : `The query failed: ${cause}`);
}

// The first moves a repeated expression out of TRY, where it then fails. The second doubles a large LIMIT's time.
const SETTINGS = { disabled_optimizers: 'common_subexpressions,late_materialization' };

/** Opens a DuckDB that can run compiled SQL. */
export function withEngine<T>(work: (database: Database) => Promise<T>, memory = BOUNDED_MEMORY): Promise<T> {
  const settings = { ...SETTINGS, ...memory };
  return withDuckDb((database) => {
    database.connection.registerScalarFunction(
      DuckDBScalarFunction.create({
        name: NORMAL_JSON,
        parameterTypes: [VARCHAR, BOOLEAN],
        returnType: VARCHAR,
        mainFunction(_info, input, output) {
          for (const [row, [json, sorted]] of input.getRows().entries()) {
            output.setItem(row, typeof json === 'string' ? normalJson(json, sorted === true) : null);
          }
          output.flush();
        },
      }),
    );
    return work(database);
  }, settings);
}

/**
 * Compiled SQL as a result. The query runs when its rows are read.
 * @param hold no row is given before it resolves. If it rejects, the query is stopped.
 */
export function resultOfCompiled(
  connection: DuckDBConnection,
  { sql, columns: typed }: Rows,
  hold?: Promise<void>,
): Result {
  const columns = typed.map(({ name, type }, index) => ({
    name: name ?? `_col${index}`,
    kind: cellKind(type),
    sql: `c${index}`,
    isAnyText: type.kind === 'varchar' || cellKind(type) === 'json' || isFloat(type) || isInterval(type),
  }));
  const names = columns.map((column) => column.sql).join();
  const texts = typed.map(({ type }, index) => cellText({ sql: `c${index}`, type }));
  const source = `(SELECT ${texts.join(', ')} FROM (${sql}) AS result(${names})) AS texts(${names})`;

  async function* lines(format: LineFormat | 'cells'): AsyncIterable<Buffer> {
    const { items, options } = copyForm(format, columns);
    try {
      yield* copiedLines(connection, `SELECT ${items} FROM ${source}`, options, hold);
    } catch (error) {
      throw engineError(error);
    }
  }
  async function* batches(): AsyncIterable<Cell[][]> {
    for await (const block of lines('cells')) yield cellsOf(block);
  }
  return { columns: columns.map(({ name, kind }) => ({ name, kind })), batches: batches(), lines };
}
