import { Exports } from '../../../engine/warehouse/exports';
import { FolderStore } from '../../../runtime/folder-store';
import { tempFolder } from '../../support/files';

test('a partition without files leaves the catalog, and that needs no crawl', async () => {
  const store = new FolderStore(tempFolder({ 'v1/who=ann2/part-00000.parquet': '' }));
  const registered = ['ann', 'ann2'].map((who) => ({
    values: [who],
    location: store.location(`v1/who=${who}/`),
    columns: [],
  }));
  const catalog = { partitions: async () => registered, forget: jest.fn() };
  const spec = { exports: [{ name: 'split', prefix: 'v1/', partitionBy: 'who', columns: [], definition: 'd' }] };
  const duties = [
    { duty: 'current', name: 'd' },
    { duty: 'crawl', name: 'split' },
  ];
  const exporter = new Exports({ spec, store, catalog, database: { query: async () => duties } });
  expect(await exporter.next({ failedExports: {} })).toMatchObject({ exports: ['split'], uncrawled: [] });
  expect(catalog.forget.mock.calls).toEqual([['split', [registered[0]]]]);
});
