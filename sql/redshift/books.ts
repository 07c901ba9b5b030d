import { quoteName } from '../../model/core/sql-text';
import { SCHEMAS } from '../../model/warehouse/names';
import type { Dialect } from './dialect';

/** Later releases must open these tables: change them only under a new format, with an upgrade. */
export const BOOKS_FORMAT = 1;

const COLUMNS = {
  format: 'version integer NOT NULL',
  /** One row: the term of the lease that may write. */
  worker: 'term bigint NOT NULL',
  /** What the setup has made. */
  objects: 'kind varchar(16) NOT NULL, name varchar(127) NOT NULL, definition varchar(65535) NOT NULL',
  migrations:
    'version bigint NOT NULL, name varchar(1024) NOT NULL, checksum varchar(64) NOT NULL, applied_at timestamp NOT NULL',
  /** A row for each file in each table. */
  loads:
    'table_name varchar(127) NOT NULL, source_file varchar(1024) NOT NULL, version varchar(1024) NOT NULL, ' +
    'signature varchar(64) NOT NULL, verified_rows bigint NOT NULL, uploaded_at timestamp NOT NULL, ' +
    'loaded_at timestamp NOT NULL',
  /** Tables whose changes no event has told of yet. */
  unannounced: 'table_name varchar(127) NOT NULL',
  /** An export whose row is missing, or holds another definition, is rewritten whole. */
  exports:
    'name varchar(127) NOT NULL, definition varchar(64) NOT NULL, sweep_due boolean NOT NULL, crawl_due boolean NOT NULL',
  /** Partitions whose files are behind the warehouse. */
  dirty: 'export_name varchar(127) NOT NULL, folder varchar(64) NOT NULL, partition_value varchar(65535)',
};

export const BOOKS = Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, `${SCHEMAS.books}.${name}`])) as {
  readonly [Name in keyof typeof COLUMNS]: string;
};

export const tableName = (name: string): string => `${SCHEMAS.tables}.${quoteName(name)}`;

/** Every row of every file of a merged table, so that a key's earlier row returns when its later one is withdrawn. */
export const historyName = (name: string): string => `${SCHEMAS.books}.${quoteName(`rows_${name}`)}`;

export const CREATE_SCHEMAS = [SCHEMAS.books, SCHEMAS.tables].map((schema) => `CREATE SCHEMA ${schema}`);

export const CREATE_BOOKS = [
  ...Object.entries(COLUMNS).map(([name, columns]) => `CREATE TABLE ${SCHEMAS.books}.${name} (${columns})`),
  `INSERT INTO ${BOOKS.format} VALUES (${BOOKS_FORMAT})`,
  `INSERT INTO ${BOOKS.worker} VALUES (0)`,
];

/**
 * Starts each of a worker's transactions. Stopping a run does not stop its SQL, so this makes that SQL either finish
 * before the next worker's or fail. Plain SQL has no way to raise an error but to break a NOT NULL.
 */
export function fence(dialect: Dialect, term: number): string[] {
  return [
    ...dialect.lock(BOOKS.worker),
    `UPDATE ${BOOKS.worker} SET term = CASE WHEN term <= ${term} THEN ${term} END`,
  ];
}

/** Replaces the record of something that the setup has made. Without a definition, it removes the record. */
export function recordObject({ text }: Dialect, kind: string, name: string, definition?: string): string[] {
  return [
    `DELETE FROM ${BOOKS.objects} WHERE kind = ${text(kind)} AND name = ${text(name)}`,
    ...(definition ? [`INSERT INTO ${BOOKS.objects} VALUES (${[kind, name, definition].map(text).join(', ')})`] : []),
  ];
}

export function timestampLiteral(time: string | number): string {
  return `CAST('${new Date(time).toISOString().replace('T', ' ').replace('Z', '')}' AS timestamp)`;
}
