import { cpSync, utimesSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { localTarget } from '../../../cli/core/target';
import { expire } from '../../../engine/expiry/expire';
import { withLocalLake } from '../../../engine/query/local-lake';
import { describeResult } from '../../../engine/tables/describe';
import { refresh } from '../../../engine/tables/refresh';
import { Layout } from '../../../model/core/layout';
import { listAll } from '../../../runtime/object-store';
import { tempFolder } from '../../support/files';
import { testPlatform } from '../../support/synth';
import { intercepted, mortal } from '../repair/lake';

const realNow = Date.now;

/** Moves the clock to noon of a day, from where it runs on. */
export function today(day: string) {
  const offset = Date.parse(`${day}T12:00:00Z`) - realNow();
  jest.spyOn(Date, 'now').mockImplementation(() => realNow() + offset);
}

/** A local lake whose first dataset expires. With `folder`, it is an earlier lake under new declarations. */
export function expiringLake(lists, folder = tempFolder(), version = 1, filedSince = 1) {
  const [dataset] = lists.datasets;
  const layout = new Layout().with([[dataset.name, version, filedSince]]);
  const target = localTarget({ platform: testPlatform(lists, { warehouse: {} }), folder, layout }, folder);
  const keys = async (prefix, purpose = 'lake') => (await listAll(target.store(purpose), prefix)).map(({ key }) => key);
  return {
    folder,
    target,
    keys,
    expire: (options?) => expire(target, dataset, options),
    refresh: async (request?) => (await refresh(target, request)).map(describeResult),
    rows: async (sql) => (await withLocalLake(target, (lake) => lake.rows(sql))).map(Object.values),
    /** Every object of both buckets as text, by key. */
    async texts() {
      const texts = {};
      for (const store of ['lake', 'landing'].map(target.store)) {
        for (const { key } of await listAll(store, '')) {
          const { body } = await store.get(key);
          texts[key] = (key.endsWith('.gz') ? gunzipSync(body) : body).toString();
        }
      }
      return texts;
    },
    /** Those of these words that some object holds. */
    async found(...words) {
      const all = Object.values(await this.texts()).join();
      return words.filter((word) => all.includes(word));
    },
    /** Stores an object as if it had been written on a day. */
    async putOn(day, purpose, key, text) {
      await target.store(purpose).put(key, text);
      utimesSync(target.store(purpose).location(key), new Date(day), new Date(day));
    },
  };
}

/**
 * Kills a run at each of its own writes in turn, each time on a copy of the lake, and then runs it again.
 * The writes of the lease and of the work area are those of every repair, whose tests kill those.
 */
export async function afterEachKill(start, lists, contentOf) {
  const copy = () => {
    const folder = tempFolder();
    cpSync(start.folder, folder, { recursive: true, preserveTimestamps: true });
    return expiringLake(lists, folder);
  };
  const [whole, keys, contents] = [copy(), [], []];
  await expire(
    intercepted(whole.target, (_method, key) => keys.push(String(key))),
    lists.datasets[0],
  );
  for (const [fatal, key] of keys.entries()) {
    if (/\/(work\/|lease)/.test(key)) continue;
    const lake = copy();
    await expect(expire(mortal(lake.target, fatal).target, lists.datasets[0])).rejects.toThrow('killed');
    await lake.expire();
    contents.push(await contentOf(lake));
  }
  return { contents, expected: await contentOf(whole) };
}
