import { faultsOf, type Declaration, type Table } from '../core/declaration';
import type { Faults } from '../core/faults';
import { anything, description, flag, listOf, rule, schedule, text, type Schedule } from '../core/rules';
import { quoteName } from '../core/sql-text';
import { isDeclaration } from '../platform/kinds';
import { athenaSql, sql, sqlTemplate, verbatim, type Sql } from '../views/sql';
import { namedColumns } from './declaring';

type Columns<R> = readonly (keyof NoInfer<R> & string)[];

interface CommonOptions {
  /** While it fails, the tables built on what it reads keep their rows and are not refreshed. @default false */
  readonly holdBack?: boolean;
  /** When AWS runs it, besides after each refresh of a table that it reads. @default '1 hour' if it reads only datasets */
  readonly schedule?: Schedule;
  /** Says in its alarm what a failure means. @default none */
  readonly description?: string;
}

interface QueryForm {
  /** One SELECT, in Athena's SQL. Each of its rows is a failure. A stream is read without its repeats. */
  readonly sql: Sql;
  /** Set it to false if synth refuses SQL that Athena runs. @default true */
  readonly check?: boolean;
}

interface UniqueForm<R> {
  readonly table: Table<R>;
  /** No two rows may agree in all of these columns. A row with a null in one of them passes. */
  readonly unique: Columns<R>;
}

interface ReferenceForm<R, Other> {
  readonly table: Table<R>;
  /** Their values must be in a row of `references`. A row with a null in one of them passes. */
  readonly columns: Columns<R>;
  /** The table and the columns to look the values up in. */
  readonly references: { readonly table: Table<Other>; readonly columns: Columns<Other> };
}

export type CheckOptions<R = unknown, Other = unknown> = CommonOptions &
  (QueryForm | UniqueForm<R> | ReferenceForm<R, Other>);

export interface Check extends Declaration<'check'> {
  readonly sql: Sql;
  readonly holdBack: boolean;
  /** An EventBridge Scheduler expression. */
  readonly schedule?: string;
  readonly description?: string;
  readonly check: boolean;
}

const COMMON = { holdBack: flag, schedule, description };
const columnNames = listOf(text());
const table = rule<Table>(
  'a table or view with declared columns',
  (value) => isDeclaration(value) && 'tableColumns' in value,
);

/**
 * Declares a query whose rows are failures. It runs after its tables refresh, and raises an alarm when it finds any.
 *
 * @example
 * check('no_empty_days', { sql: sql`SELECT day FROM ${dailyUsers} WHERE users = 0` });
 * check('one_row_a_day', { table: dailyUsers, unique: ['day'], holdBack: true });
 * check('known_buyers', { table: orders, columns: ['user_id'], references: { table: users, columns: ['id'] } });
 */
export function check<R, Other>(name: string, options: CheckOptions<R, Other>): Check {
  const faults = faultsOf('check', name);
  const has = (option: string): boolean => option in Object(options);
  const read = has('unique') ? readUnique : has('references') ? readReference : readQuery;
  const given: Form = read(faults, options);
  const query = athenaSql(faults, given.sql);
  return {
    kind: 'check',
    name,
    sql: query,
    holdBack: given.holdBack ?? false,
    schedule: given.schedule,
    description: given.description,
    check: given.check ?? true,
    uses: query.uses,
    faults: faults.found,
  };
}

type Form = Partial<Pick<Check, 'sql' | 'holdBack' | 'schedule' | 'description' | 'check'>>;

function readQuery(faults: Faults, options: unknown): Form {
  return faults.options('', options, { sql: sqlTemplate, check: flag, ...COMMON }, ['sql']);
}

function quoted(faults: Faults, path: string, names: readonly string[] | undefined, owner?: Table): string[] {
  return namedColumns(faults, path, names, owner?.tableColumns ?? []).map(({ name }) => quoteName(name));
}

const allPresent = (columns: readonly string[]): Sql =>
  verbatim(columns.map((column) => `${column} IS NOT NULL`).join(' AND '));

function readUnique(faults: Faults, options: unknown): Form {
  const given = faults.options('', options, { table, unique: columnNames, ...COMMON }, ['table', 'unique']);
  const columns = quoted(faults, 'unique', given.unique, given.table);
  const key = verbatim(columns.join(', '));
  const query =
    given.table &&
    sql`SELECT ${key}, count(*) AS row_count FROM ${given.table}
WHERE ${allPresent(columns)} GROUP BY ${key} HAVING count(*) > 1`;
  return { ...given, sql: query };
}

function readReference(faults: Faults, options: unknown): Form {
  const rules = { table, columns: columnNames };
  const given = faults.options('', options, { ...rules, references: anything, ...COMMON }, ['table', 'columns']);
  const other = faults.options('references', given.references, rules, ['table', 'columns']);
  if (given.columns && other.columns && given.columns.length !== other.columns.length) {
    faults.add('columns and references.columns differ in length. Name one column there for each column here.');
  }
  const own = quoted(faults, 'columns', given.columns, given.table).map((column) => `child.${column}`);
  const theirs = quoted(faults, 'references.columns', other.columns, other.table).map((column) => `parent.${column}`);
  const key = verbatim(own.join(', '));
  const matching = verbatim(own.map((column, index) => `${column} = ${theirs[index]}`).join(' AND '));
  const query =
    given.table &&
    other.table &&
    sql`SELECT ${key}, count(*) AS row_count FROM ${given.table} child LEFT JOIN ${other.table} parent ON ${matching}
WHERE ${allPresent(own)} AND ${verbatim(`${theirs[0]}`)} IS NULL GROUP BY ${key}`;
  return { ...given, sql: query };
}
