import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomUUID } from 'node:crypto';
import { constants, gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { localTarget } from '../../../cli/core/target';
import { eraseLocally } from '../../../engine/privacy/local-erasure';
import { withLocalLake } from '../../../engine/query/local-lake';
import { rejectsOf } from '../../../engine/repair/rejections';
import { runDataset } from '../../../engine/run/run-dataset';
import { Layout } from '../../../model/core/layout';
import { withDuckDb } from '../../../runtime/duckdb';
import { tempFolder } from '../../support/files';
import { testPlatform } from '../../support/synth';

/** A lake folder whose stores keep, as S3 does, each version that is replaced or deleted. They are in `noncurrent/`. */
function keepingVersions(target, folder) {
  const old = localTarget(target.project, join(folder, 'noncurrent'));
  const store = (purpose) => {
    const [real, shelf] = [target.store(purpose), old.store(purpose)];
    const spy = Object.create(real);
    const shelved = (key, version) => `${key}@${version}`;
    async function keep(key) {
      const found = await real.get(key);
      return () => found && shelf.put(shelved(key, found.etag), found.body);
    }
    const isCurrent = async (key, version) => version === undefined || (await real.head(key))?.etag === version;
    for (const method of ['put', 'storeFile']) {
      spy[method] = async (key, ...rest) => {
        const shelve = await keep(key);
        const result = await real[method](key, ...rest);
        await shelve();
        return result;
      };
    }
    return Object.assign(spy, {
      async delete(keys) {
        for (const key of keys) await (await keep(key))();
        await real.delete(keys);
      },
      get: async (key, version) => ((await isCurrent(key, version)) ? real.get(key) : shelf.get(shelved(key, version))),
      fetchFile: async (key, _path, version) =>
        (await isCurrent(key, version)) ? real.fetchFile(key) : shelf.fetchFile(shelved(key, version)),
      async *versions(prefix, after = '') {
        const all = [];
        for await (const found of real.list(prefix)) all.push({ ...found, version: found.etag, isCurrent: true });
        for await (const found of shelf.list(prefix)) {
          const [, key, version] = /(.*)@(.*)/.exec(found.key);
          if (!(await isCurrent(key, version))) all.push({ ...found, key, version, isCurrent: false });
        }
        yield* all.filter(({ key }) => key > after).sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
      },
      async deleteVersions(versions) {
        for (const { key, version } of versions) {
          if (await isCurrent(key, version)) throw new Error(`${key} would lose its current version`);
          await shelf.delete([shelved(key, version)]);
        }
      },
    });
  };
  return { ...target, store };
}

export function lakeOf(lists, { folder = tempFolder(), versions = {}, isVersioned = false, environment = {} } = {}) {
  const layout = new Layout(new Map(Object.entries(versions)));
  const project = { platform: testPlatform(lists, environment), folder, layout };
  const plain = localTarget(project, folder);
  const target = isVersioned ? keepingVersions(plain, folder) : plain;
  return {
    folder,
    target,
    rows: (sql: string) => withLocalLake(target, (lake) => lake.rows(sql)),
    run: (dataset, files) => {
      const source = tempFolder(files);
      return runDataset(
        target,
        dataset,
        Object.keys(files).map((name) => join(source, name)),
      );
    },
    erase: (ids, more = {}, on = target) => eraseLocally(on, { id: randomUUID(), subject: 'customer', ids, ...more }),
    async rejects(dataset) {
      const found = [];
      for await (const batch of rejectsOf(target, dataset)) found.push(...batch);
      return found;
    },
    holding: (...needles) => holding(objectsIn(folder), needles),
  };
}

export const objectsIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => [name, readFileSync(join(folder, name))]);

const GZIP = Buffer.of(0x1f, 0x8b, 8);

/** Every reading of some bytes: as they are, and out of gzip, zip, base64, UTF-16, Parquet and Avro's deflate. */
async function readings(bytes: Buffer, database, depth = 0): Promise<string[]> {
  const inner = [];
  if (bytes.toString('latin1', 0, 4) === 'PAR1') {
    const path = join(database.scratch, randomUUID());
    writeFileSync(path, bytes);
    const rows = await database.connection.runAndReadAll(`SELECT to_json(t)::VARCHAR FROM read_parquet('${path}') t`);
    inner.push(Buffer.from(rows.getRows().join('\n')));
  } else if (bytes.toString('hex', 0, 4) === '504b0304')
    inner.push(...Object.values(unzipSync(bytes)).map((part) => Buffer.from(part)));
  for (let at = -1; (at = bytes.indexOf(GZIP, at + 1)) >= 0;) {
    for (let end = bytes.length; end > at + 10 && end > bytes.length - 4096; end--) {
      try {
        inner.push(gunzipSync(bytes.subarray(at, end), { finishFlush: constants.Z_SYNC_FLUSH }));
        break;
      } catch {
        // Other bytes follow the gzip, or it is none.
      }
    }
  }
  const text = bytes.toString('latin1');
  inner.push(...[...text.matchAll(/"rawData":"([^"]+)"/g)].map(([, data]) => Buffer.from(data, 'base64')));
  const below = depth > 3 ? [] : await Promise.all(inner.map((each) => readings(each, database, depth + 1)));
  return [text.replaceAll('\0', ''), ...below.flat()];
}

/** The names of the objects that hold any of these texts, other than as the start of a longer word. */
export function holding(objects, needles: string[]) {
  const pattern = new RegExp(
    `(?:${needles.map((needle) => needle.replace(/[.|+]/g, '\\$&')).join('|')})(?![A-Za-z\\d])`,
  );
  return withDuckDb(async (database) => {
    const names = [];
    for (const [name, bytes] of objects)
      if ((await readings(bytes, database)).some((text) => pattern.test(text))) names.push(name);
    return names;
  });
}
