import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listAll, PreconditionFailed } from '../../runtime/object-store';
import { tempFolder } from './files';

/** What the deployed code relies on, in S3 and in the local lake alike. */
export function behavesAsABucket(open) {
  test('a missing key is no error', async () => {
    const store = open();
    await store.delete(['none/x']);
    expect([await store.get('none/x'), await store.head('none/x'), await listAll(store, 'none/')]).toEqual([
      undefined,
      undefined,
      [],
    ]);
  });

  test('the current version of each object is listed, and can be read by its id', async () => {
    const store = open();
    for (const [key, text] of [
      ['kept/a', 'old'],
      ['kept/a', 'new'],
      ['kept/b', 'gone'],
    ])
      await store.put(key, text);
    await store.delete(['kept/b']);
    const current = [];
    for await (const found of store.versions('kept/')) if (found.isCurrent) current.push(found);
    expect(current.map(({ key }) => key)).toEqual(['kept/a']);
    expect((await store.get('kept/a', current[0].version)).body.toString()).toBe('new');
  });

  test('keys are listed in order, by any prefix, whatever characters they hold', async () => {
    const store = open();
    const keys = ["list/a b+c%20'é.csv", 'list/ab/deep/x', 'list/b'];
    await store.put(keys[0], 'first');
    for (const key of keys.slice(1).reverse()) await store.copy(keys[0], key);
    expect((await listAll(store, 'list/a')).map(({ key, size }) => [key, size])).toEqual([
      [keys[0], 5],
      [keys[1], 5],
    ]);
    const later = [];
    for await (const { key } of store.list('list/', keys[0])) later.push(key);
    expect(later).toEqual(keys.slice(1));
    await store.delete(keys.slice(0, 2));
    expect((await listAll(store, 'list/')).map(({ key }) => key)).toEqual(['list/b']);
  });

  test('a conditional write fails once another has been made', async () => {
    const store = open();
    const first = await store.put('state', '1', { absent: true });
    await expect(store.put('state', '2', { absent: true })).rejects.toThrow(PreconditionFailed);
    const second = await store.put('state', '3', { etag: first });
    await expect(store.put('state', '4', { etag: first })).rejects.toThrow(PreconditionFailed);
    expect(await store.get('state')).toEqual({ body: Buffer.from('3'), etag: second });
  });

  test('a file goes in and comes out whole', async () => {
    const store = open();
    const content = Buffer.alloc(6_000_000, 'lake');
    const folder = tempFolder({ in: content });
    await store.storeFile('files/large', join(folder, 'in'));
    expect(readFileSync(await store.fetchFile('files/large', join(folder, 'out'))).equals(content)).toBe(true);
  });
}
