import { randomUUID } from 'node:crypto';
import { LIST, listValue, VARCHAR, type DuckDBConnection, type DuckDBListValue } from '@duckdb/node-api';
import { NameMatcher } from '../../ingest/values/column-names';
import { duckdbType, type Field } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { SOURCE_FILE } from '../../model/files/files';
import { SOURCE_LINE } from '../../model/files/row-numbers';
import type { People } from '../../model/privacy/subjects';
import { growingIfNeeded } from '../../runtime/duckdb-memory';
import type { ErasedValues, Values } from './changes';

/** People whose ids are all known, as an erasure's are. A list has only their hashes. */
export interface Named extends People {
  readonly subject: string;
  readonly ids: readonly string[];
}

/** What one Parquet file holds of the people. */
export interface Sifted {
  readonly rows: number;
  readonly theirs: number;
  /** False if it lacks a column that identifies them. */
  readonly hasIds: boolean;
  recordIds(): Promise<string[]>;
  /** How many of their rows came from each upload. */
  bySourceFile(): Promise<Map<string, number>>;
  readonly values: ErasedValues;
  /** For the values that one of their rows has in these columns: the last `source_line` of others with the same, or 0. */
  lastOfOthers(columns: readonly Field[]): Promise<(values: Values) => number>;
  /** Writes the other rows, in their order, to a new file. */
  writeRest(path: string): Promise<void>;
}

const RECORD_ID = 'record_id';

/** Finds people's rows in Parquet files. Ids go to DuckDB as values, never as SQL. */
export class ParquetSieve {
  private readonly names: NameMatcher;
  private readonly sought = `sought_${randomUUID().replaceAll('-', '')}`;
  private ready?: Promise<void>;

  /** @param recordIds of the people's rows, for those that have no id of their own. */
  constructor(
    private readonly connection: DuckDBConnection,
    private readonly columns: readonly Column[],
    private readonly people: People | Named,
    private readonly recordIds: readonly string[] = [],
  ) {
    this.names = new NameMatcher(columns);
  }

  /** @param table what to select a file's rows from. */
  async sift(table: string): Promise<Sifted> {
    await (this.ready ??= this.prepare());
    const stored = (await this.connection.run(`FROM ${table} LIMIT 0`)).columnNames();
    const fields = this.names.match(stored).flatMap((target, index) => {
      const { identifies: subject, type } = this.columns[target] ?? {};
      return subject ? { subject, target, value: asText(stored[index] as string, type?.kind !== 'string') } : [];
    });
    const hasIds = this.columns.every(
      ({ identifies }, index) => !identifies || fields.some(({ target }) => target === index),
    );
    if (!('ids' in this.people)) for (const field of fields) await this.seekListed(table, field);
    const tests = fields.map(({ subject, value }) => this.isSought(value, subject));
    if (this.recordIds.length > 0 && stored.includes(RECORD_ID)) {
      const lacksId = hasIds ? fields.map(({ value }) => `${value} IS NULL`).join(' OR ') : 'true';
      tests.push(`(${lacksId}) AND ${this.isSought(RECORD_ID, '')}`);
    }
    const isTheirs = `coalesce(${tests.join(' OR ') || 'false'}, false)`;
    const [counts = []] = await this.rows(`SELECT count(*), count(*) FILTER (${isTheirs}) FROM ${table}`);
    const [rows = 0, theirs = 0] = counts.map(Number);
    const withId = `SELECT ${RECORD_ID} FROM ${table} WHERE ${isTheirs} AND ${RECORD_ID} IS NOT NULL`;
    const ties = new Map<string, Promise<Map<string, number>>>();
    return {
      rows,
      theirs,
      hasIds,
      recordIds: async () => (theirs > 0 && stored.includes(RECORD_ID) ? (await this.rows(withId)).map(String) : []),
      bySourceFile: async () => {
        const counted = await this.rows(
          `SELECT ${SOURCE_FILE.name}, count(*) FROM ${table} WHERE ${isTheirs} GROUP BY 1`,
        );
        return new Map(counted.map(([file, count]) => [String(file), Number(count)]));
      },
      values: async (columns) => {
        const texts = this.textsOf(stored, columns).join(', ');
        return theirs > 0 ? ((await this.rows(`SELECT ${texts} FROM ${table} WHERE ${isTheirs}`)) as Values[]) : [];
      },
      lastOfOthers: async (columns) => {
        const tie = `[${this.textsOf(stored, columns).join(', ')}]`;
        if (!ties.has(tie)) ties.set(tie, this.lastLines(table, isTheirs, tie));
        const last = await ties.get(tie);
        return (values) => last?.get(JSON.stringify(values)) ?? 0;
      },
      writeRest: async (path) =>
        void (await this.rows(`COPY (FROM ${table} WHERE NOT ${isTheirs}) TO ${quoteText(path)} (FORMAT parquet)`)),
    };
  }

  private textsOf(stored: readonly string[], columns: readonly Field[]): string[] {
    const declared = this.names.match(stored).map((target, index) => this.columns[target]?.name ?? stored[index]);
    return columns.map(({ name, type }) => {
      const own = stored[declared.indexOf(name)];
      return `CAST(TRY_CAST(${own ? quoteName(own) : 'NULL'} AS ${duckdbType(type)}) AS VARCHAR)`;
    });
  }

  private async lastLines(table: string, isTheirs: string, tie: string): Promise<Map<string, number>> {
    const rows = await this.rows(`SELECT ${tie}, max(${SOURCE_LINE.name}) FROM ${table}
      WHERE NOT ${isTheirs} AND ${tie} IN (SELECT ${tie} FROM ${table} WHERE ${isTheirs}) GROUP BY 1`);
    return new Map(rows.map(([values, line]) => [JSON.stringify((values as DuckDBListValue).items), Number(line)]));
  }

  private isSought(value: string, subject: string): string {
    return `${value} IN (SELECT id FROM ${this.sought} WHERE subject = ${quoteText(subject)})`;
  }

  private async prepare(): Promise<void> {
    await this.connection.run(`CREATE TEMP TABLE ${this.sought} (subject VARCHAR, id VARCHAR)`);
    if ('ids' in this.people) await this.seek(this.people.subject, this.people.ids);
    await this.seek('', this.recordIds);
  }

  private async seekListed(table: string, { subject, value }: { subject: string; value: string }): Promise<void> {
    const listed: string[] = [];
    const distinct = `SELECT DISTINCT ${value} FROM ${table} WHERE ${value} IS NOT NULL`;
    for await (const chunk of await this.connection.run(distinct))
      for (const id of chunk.getColumnValues(0) as string[]) if (this.people.has(subject, id)) listed.push(id);
    await this.seek(subject, listed);
  }

  private async seek(subject: string, ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    const values = [subject, listValue(ids)];
    await this.connection.run(`INSERT INTO ${this.sought} SELECT $1, unnest($2)`, values, [VARCHAR, LIST(VARCHAR)]);
  }

  private async rows(sql: string): Promise<unknown[][]> {
    return (await growingIfNeeded(this.connection, () => this.connection.runAndReadAll(sql))).getRows();
  }
}

/** An earlier version of the table, or an upload, may hold a whole number as `42.0`, `042` or `1,042`. */
function asText(name: string, isNumber: boolean): string {
  const text = `CAST(${quoteName(name)} AS VARCHAR)`;
  if (!isNumber) return text;
  const digits = `regexp_replace(${text}, '[, ](\\d{3})', '\\1', 'g')`;
  return `CASE WHEN typeof(${quoteName(name)}) LIKE '%INT%' THEN ${text} ELSE CAST(TRY_CAST(${digits} AS BIGINT) AS VARCHAR) END`;
}
