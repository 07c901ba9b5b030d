import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { withDuckDb } from '../../../runtime/duckdb';
import { PreconditionFailed } from '../../../runtime/object-store';
import { PACE } from '../../../engine/landing/pieces';
import { runStep } from '../../../engine/landing/steps';
import { download } from '../../../engine/landing/uploads';
import { duckdbType, parseType } from '../../../model/core/column-types';
import { tempFolder } from '../../support/files';

/** A bucket in memory. Every call completes at once, so a test decides how calls interleave. */
export function memoryLake() {
  const objects = new Map();
  let writes = 0;
  const write = (key, body) => objects.set(key, { body: Buffer.from(body), etag: String(++writes) }).get(key).etag;
  const read = (key) => {
    if (!objects.has(key)) throw new Error(`NoSuchKey: ${key}`);
    return objects.get(key).body;
  };
  const head = (key) =>
    objects.has(key) && { key, size: read(key).length, etag: objects.get(key).etag, modified: new Date(0) };
  const keys = (prefix) => [...objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  return {
    objects,
    keys,
    read,
    location: (key) => `s3://lake/${key}`,
    head: async (key) => head(key) || undefined,
    get: async (key) => objects.get(key),
    async put(key, body, precondition) {
      if (precondition && objects.get(key)?.etag !== precondition.etag) throw new PreconditionFailed(key);
      return write(key, body);
    },
    async *list(prefix, after = '') {
      yield* keys(prefix)
        .filter((key) => key > after)
        .map(head);
    },
    delete: async (gone) => gone.forEach((key) => objects.delete(key)),
    copy: async (from, to) => void write(to, read(from)),
    fetchFile: async (key, path) => (writeFileSync(path, read(key)), path),
    storeFile: async (key, path) => void write(key, readFileSync(path)),
  };
}

/** A versioned landing bucket. `add` gives the event that S3 would send; `bytes` overstates the size. */
export function memoryUploads() {
  const stored = [];
  const deleted = new Set();
  const versions = (key) => stored.filter((each) => each.key === key).map(({ upload }) => upload);
  const read = (version) => stored.find(({ upload }) => upload.version === version).body;
  const uploads = {
    read,
    add(key, content, bytes = Buffer.byteLength(content)) {
      const upload = { version: `v${stored.length + 1}`, bytes, uploadedAt: '2025-01-01T00:00:00.000Z' };
      stored.unshift({ key, upload, body: Buffer.from(content) });
      deleted.delete(key);
      return { source: 'aws.s3', detail: { object: { key, size: bytes, 'version-id': upload.version } } };
    },
    remove: (key) => deleted.add(key),
    location: (key) => `s3://landing/${key}`,
    versions: async (key) => versions(key),
    current: async (prefix) =>
      new Map(
        stored
          .map(({ key }) => [key, versions(key)[0]])
          .filter(([key]) => key.startsWith(prefix) && !deleted.has(key))
          .sort(),
      ),
    fetch: (...request) => download(uploads, ...request),
    stream: async (_key, { version }, range = []) => Readable.from([read(version).subarray(...range)]),
  };
  return uploads;
}

/** The same buckets, but each call waits for `gate`, and may crash before or after it takes effect. */
export function disturbed(dock, gate, crashes) {
  let calls = 0;
  const wrap = (target, names) => ({
    ...target,
    ...Object.fromEntries(
      names.map((name) => [
        name,
        async (...args) => {
          await gate();
          const call = calls++;
          if (crashes.includes(2 * call)) throw new Error('crash');
          const result = await target[name](...args);
          if (crashes.includes(2 * call + 1)) throw new Error('crash');
          return result;
        },
      ]),
    ),
  });
  return {
    ...dock,
    lake: wrap(dock.lake, ['head', 'get', 'put', 'copy', 'delete']),
    uploads: wrap(dock.uploads, ['versions']),
  };
}

/** Carries out a stored job as the Spark script does, with DuckDB. */
export async function fakeSpark({ lake }, { Arguments }) {
  const keyOf = (url) => url.replace(/^s3:\/\/[^/]+\//, '');
  const job = JSON.parse((await lake.get(keyOf(Arguments['--job']))).body);
  await withDuckDb(async ({ connection, scratch }) => {
    const types = job.columns.map(
      ({ name, type }) => `"${name}" ${duckdbType(parseType(type.replaceAll('_ntz', '')))}`,
    );
    await connection.run(`CREATE TABLE checked (${types})`);
    for (const [group, urls] of job.inputs.entries()) {
      const paths = await Promise.all(
        urls.map((url, index) => lake.fetchFile(keyOf(url), join(scratch, `${group}-${index}`))),
      );
      await connection.run(
        `INSERT INTO checked BY NAME FROM read_parquet(${JSON.stringify(paths).replaceAll('"', "'")})`,
      );
    }
    for (const [index, { name, rows }] of job.files.entries()) {
      const path = join(scratch, `${index}.parquet`);
      const { rowsChanged } = await connection.run(`COPY (FROM checked WHERE ${job.fileColumn} = $1) TO '${path}'`, [
        name,
      ]);
      if (rowsChanged !== rows) throw new Error(`${name} has ${rows} rows, but ${rowsChanged} were written.`);
      if (rows > 0) await lake.storeFile(`${keyOf(job.output)}file-index=${index}/part-0.parquet`, path);
    }
  });
  return { JobRunState: 'SUCCEEDED' };
}

/** The tasks that both kinds of state machine have, and what they were asked to do. */
export function landingTasks(dock, Steps, pace = {}) {
  const [events, counts, jobs, started] = [[], [], [], []];
  const steps = new Steps(dock, {
    deployment: 'acme-test',
    pace: { ...PACE, ...pace },
    start: async (input) => started.push(input),
    count: (each) => counts.push(each),
  });
  const tasks = {
    '-converter': (event) => runStep(steps, event),
    'glue:startJobRun.sync': (request) => (jobs.push(request), fakeSpark(dock, request)),
    'events:putEvents': ({ Entries }) => void events.push(...Entries),
  };
  return { tasks, events, counts, jobs, started };
}

/** Queries the published Parquet, as `t`. Files that disagree on a type are an error, as they are in Athena. */
export async function select({ lake, prefixes }, sql) {
  const parts = lake.keys(prefixes.table);
  const folder = tempFolder(Object.fromEntries(parts.map((key) => [key, lake.read(key)])));
  return withDuckDb(
    async ({ connection }) => {
      const rows = async (query) => (await connection.runAndReadAll(query)).getRowsJson();
      const files = `'${folder}/**/*.parquet'`;
      const mixed = `SELECT name FROM parquet_schema(${files}) WHERE type IS NOT NULL GROUP BY 1 HAVING count(DISTINCT (type, converted_type)) > 1`;
      expect(await rows(mixed)).toEqual([]);
      return rows(`WITH t AS (FROM read_parquet(${files}, union_by_name = true)) ${sql}`);
    },
    { threads: '1' },
  );
}
