import { LakewrightError, messageOf } from '../../model/core/errors';
import { BOOKS, BOOKS_FORMAT } from '../../sql/redshift/books';

export type Row = Readonly<Record<string, string | null>>;

/** Redshift, or the DuckDB that stands for it locally. A failure carries the database's own message. */
export interface Database {
  /** Every value as text. */
  query<R = Row>(sql: string): Promise<R[]>;
  /** One statement, outside any transaction. */
  execute(sql: string): Promise<void>;
  transaction(statements: readonly string[]): Promise<void>;
}

export async function assertBooksFormat(database: Pick<Database, 'query'>): Promise<void> {
  const [row] = await database.query(`SELECT version FROM ${BOOKS.format}`);
  if (Number(row?.version) === BOOKS_FORMAT) return;
  throw new LakewrightError(
    `The warehouse's records have format ${row?.version}, from a later release. Upgrade Lakewright.`,
  );
}

/** Puts what was being done before the message of a failure. */
export async function explained(subject: string, work: Promise<void>): Promise<void> {
  await work.catch((error: unknown) => {
    throw new LakewrightError(`${subject}: ${messageOf(error)}`);
  });
}
