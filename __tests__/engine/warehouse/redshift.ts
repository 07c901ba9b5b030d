import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import type { PGlite } from '@electric-sql/pglite';
import { withDuckDb } from '../../../runtime/duckdb';
import { quoteName, quoteText } from '../../../model/core/sql-text';

// PostgreSQL reads a literal as Redshift does when an E stands before it.
const LITERAL = String.raw`'(?:[^'\\]|\\[^]|'')*'`;
const withEscapes = (sql: string) =>
  sql.replace(new RegExp(`"[^"]*"|--.*|\\$\\$[^]*?\\$\\$|(${LITERAL})`, 'g'), (all, literal) =>
    literal ? `E${all}` : all,
  );

const COPY = new RegExp(`^COPY (\\w+) FROM (${LITERAL}) IAM_ROLE ${LITERAL} FORMAT AS PARQUET MANIFEST$`);
const UNLOAD = new RegExp(
  `^UNLOAD \\((${LITERAL})\\) TO (${LITERAL}) IAM_ROLE ${LITERAL} FORMAT AS PARQUET (?:PARTITION BY \\((\\w+)\\) )?`,
);
const PARQUET_TYPES = {
  'character varying': 'VARCHAR',
  'double precision': 'DOUBLE',
  'timestamp without time zone': 'TIMESTAMP',
};

const parquetType = (type: string) =>
  PARQUET_TYPES[type.replace(/(varying)\(.*/, '$1')] ?? type.replace('numeric', 'decimal').toUpperCase();

const leastBytes = (precision: number) => Math.ceil((precision * Math.log2(10) + 1) / 8);

/** Redshift knows a decimal of over 18 digits by its size in bytes and its scale. */
const bySize = (type: string, bytesOf) =>
  type.replace(/^DECIMAL\((\d+)/, (all, precision) => (precision > 18 ? `DECIMAL(${bytesOf(precision)} bytes` : all));

async function storedTypes(connection, path: string, file: string) {
  const result = await connection.runAndReadAll(`SELECT * FROM ${file} LIMIT 0`);
  const sizes = new Map(
    (await connection.runAndReadAll(`SELECT name, type_length FROM parquet_schema(${path})`)).getRows(),
  );
  return result
    .columnTypes()
    .map((type, index) => bySize(String(type), () => sizes.get(result.columnName(index))))
    .join();
}

/**
 * PostgreSQL in Redshift's place. It runs the statements as they are sent, under the sender's privileges, but for
 * storage clauses and external schemas, which it drops, and COPY and UNLOAD, which it carries out as AWS documents them.
 */
export class Redshift {
  /** Every statement that has been sent. */
  readonly log: string[] = [];
  /** The bucket, as the role of COPY and UNLOAD sees it. */
  bucket;

  private constructor(private readonly pg: PGlite) {}

  static async start() {
    // PGlite uses dynamic imports, which Jest's own loader refuses.
    const load = runInThisContext('process').getBuiltinModule('module').createRequire(__filename);
    return new Redshift(await load('@electric-sql/pglite').PGlite.create());
  }

  async reset() {
    this.log.length = 0;
    await this.pg.exec(`
      DROP SCHEMA IF EXISTS lakewright, warehouse, lake CASCADE;
      DO $$ DECLARE name text; BEGIN
        FOR name IN SELECT rolname FROM pg_roles WHERE rolname LIKE 'lakewright%' LOOP
          EXECUTE format('DROP OWNED BY %I; DROP ROLE %1$I', name);
        END LOOP;
      END $$`);
  }

  stop() {
    return this.pg.close();
  }

  /** One transaction. Gives the last statement's result, with every value as text. */
  run(statements: string[], user?: string) {
    return this.pg.transaction(async (tx) => {
      if (user) await tx.query(`SET LOCAL ROLE ${user}`);
      let result;
      for (const sql of statements) {
        this.log.push(sql);
        if (Buffer.byteLength(sql) > 100_000) throw new Error('The statement is over 100 KB');
        if (COPY.test(sql)) await this.copy(tx, COPY.exec(sql));
        else if (UNLOAD.test(sql)) await this.unload(tx, UNLOAD.exec(sql));
        else result = await textRows(tx, withEscapes(portable(sql)));
      }
      return result;
    });
  }

  async rows(sql: string, user?: string) {
    return (await this.run([sql], user)).rows.map((row) => row.map((value) => value ?? '').join());
  }

  private async copy(tx, [, table, manifest]) {
    const keyOf = (url: string) => url.replace(/^s3:\/\/[^/]+\//, '');
    const { entries } = JSON.parse((await this.bucket.get(keyOf(await valueOf(tx, manifest)))).body);
    const columns = await columnsOf(tx, table);
    await withDuckDb(async ({ connection, scratch }) => {
      for (const { url, meta } of entries) {
        const size = (await this.bucket.head(keyOf(url)))?.size;
        if (size !== meta.content_length) throw new Error(`Spectrum Scan Error: ${url} has ${size} bytes`);
        const path = quoteText(await this.bucket.fetchFile(keyOf(url), join(scratch, 'part.parquet')));
        const file = `read_parquet(${path}, hive_partitioning = false)`;
        const found = await storedTypes(connection, path, file);
        if (found !== columns.map(([, type]) => bySize(parquetType(type), leastBytes)).join()) {
          throw new Error(`Spectrum Scan Error: ${url} has an incompatible Parquet schema: ${found}`);
        }
        const rows = (await connection.runAndReadAll(`SELECT CAST(COLUMNS(*) AS varchar) FROM ${file}`)).getRows();
        const byPosition = rows.map((row) => Object.fromEntries(row.map((value, index) => [columns[index][0], value])));
        await tx.query(`INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1::text::json)`, [
          JSON.stringify(byPosition),
        ]);
      }
    });
  }

  private async unload(tx, [, query, url, partition]) {
    const prefix = (await valueOf(tx, url)).replace(/^s3:\/\/[^/]+\//, '');
    await tx.query(`CREATE TEMP TABLE unloaded ON COMMIT DROP AS ${withEscapes(await valueOf(tx, query))}`);
    const columns = await columnsOf(tx, 'unloaded');
    const { rows } = await textRows(tx, 'SELECT * FROM unloaded');
    if (partition && new RegExp(`' AS varchar\\(\\d+\\)\\) AS ${partition}`).test(query))
      throw new Error('Cannot partition by a literal');
    const folder = columns.findIndex(([name]) => name === partition);
    const stored = columns.flatMap(([name, type], index) =>
      index === folder ? [] : `CAST(v[${index + 1}] AS ${parquetType(type)}) AS ${quoteName(name)}`,
    );
    await withDuckDb(async ({ connection, scratch }) => {
      const [json, parquet] = [join(scratch, 'rows.json'), join(scratch, 'rows.parquet')];
      for (const value of new Set(rows.map((row) => row[folder]))) {
        writeFileSync(json, rows.flatMap((v) => (v[folder] === value ? JSON.stringify({ v }) : [])).join('\n'));
        await connection.run(
          `COPY (SELECT ${stored} FROM read_json('${json}', columns = {v: 'varchar[]'})) TO '${parquet}'`,
        );
        await this.bucket.storeFile(`${prefix}${partition ? `${partition}=${value}/` : ''}000.parquet`, parquet);
      }
    });
  }
}

function portable(sql: string) {
  return sql
    .replace(/^SET LOCAL SESSION AUTHORIZATION/, 'SET LOCAL ROLE')
    .replace(/^(CREATE (TEMP )?TABLE .*) DISTSTYLE .*/, '$1')
    .replace(/^(CREATE USER \w+ PASSWORD) DISABLE$/, '$1 NULL')
    .replace(/^GRANT TEMP ON DATABASE \S+/, 'GRANT TEMP ON DATABASE postgres')
    .replace(/ WITH NO SCHEMA BINDING$/, '')
    .replace(/^CREATE EXTERNAL SCHEMA (IF NOT EXISTS \w+) .*/, 'CREATE SCHEMA $1');
}

const AS_TEXT = Object.fromEntries([16, 20, 21, 23, 700, 701, 1082, 1114].map((type) => [type, String]));
const textRows = (tx, sql: string) => tx.query(sql, [], { rowMode: 'array', parsers: AS_TEXT });
const valueOf = async (tx, literal: string) => (await textRows(tx, `SELECT E${literal}`)).rows[0][0];

async function columnsOf(tx, table: string) {
  const where = `attrelid = '${table}'::regclass AND attnum > 0`;
  return (
    await textRows(
      tx,
      `SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE ${where} ORDER BY attnum`,
    )
  ).rows;
}

/** Undefined for the admin. */
const userOf = ({ DbUser, SecretArn }) => (SecretArn?.endsWith('/loader') ? 'lakewright_loader' : DbUser);

/** The Data API's calls. A statement runs only once it has been asked about, or on `finishAll`. */
export class DataApiService {
  readonly statements = new Map();
  private readonly tokens = new Map();

  constructor(private readonly redshift: Pick<Redshift, 'run'>) {}

  readonly calls = {
    ExecuteStatement: ({ Sql, ...request }) => this.submit({ ...request, Sqls: [Sql] }, 0),
    BatchExecuteStatement: (request) => this.submit(request, userOf(request) ? 1 : 0),
    DescribeStatement: async ({ Id }) => {
      const statement = this.statements.get(Id);
      return statement.looksLeft-- > 0 ? { Id, Status: 'STARTED' } : { Id, ...(await this.finish(statement)) };
    },
    GetStatementResult: ({ Id, NextToken = '0' }) => {
      const { fields, rows } = this.statements.get(Id).result;
      const [start, end] = [Number(NextToken), Number(NextToken) + 50];
      return {
        ColumnMetadata: fields.map(({ name }) => ({ name })),
        Records: rows
          .slice(start, end)
          .map((row) => row.map((value) => (value === null ? { isNull: true } : { stringValue: value }))),
        NextToken: end < rows.length ? String(end) : undefined,
      };
    },
    CancelStatement: ({ Id }) => ({ Status: Boolean((this.statements.get(Id).outcome ??= { Status: 'ABORTED' })) }),
  };

  /** Lets the statements of stopped runs run after all. */
  async finishAll() {
    for (const statement of this.statements.values()) await this.finish(statement);
  }

  private submit({ Sqls, ClientToken, ...connection }, looksLeft: number) {
    if (connection.WorkgroupName && (connection.DbUser || connection.ClusterIdentifier))
      throw new Error('ValidationException');
    const DbUser = userOf(connection);
    if (!(Sqls.length >= 1 && Sqls.length <= 40 && ClientToken.length <= 64)) throw new Error('ValidationException');
    if (!this.tokens.has(ClientToken)) {
      const Id = `statement-${this.statements.size}`;
      this.tokens.set(ClientToken, Id);
      this.statements.set(Id, { Sqls, DbUser, looksLeft });
    }
    return { Id: this.tokens.get(ClientToken) };
  }

  private finish(statement) {
    return (statement.outcome ??= this.redshift.run(statement.Sqls, statement.DbUser).then(
      (result) => Object.assign(statement, { result }) && { Status: 'FINISHED' },
      (error) => ({ Status: 'FAILED', Error: `ERROR: ${error.message}` }),
    ));
  }
}
