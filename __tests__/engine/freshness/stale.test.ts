import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { files, stream } from 'lakewright';
import { staleDatasets } from '../../../engine/freshness/stale';
import { Layout } from '../../../model/core/layout';
import { manifestKey, prefixesOf } from '../../../model/files/file-keys';
import { deployment } from '../../../model/platform/deployment';
import { FolderStore } from '../../../runtime/folder-store';
import { tempFolder } from '../../support/files';
import { synthesized, testPlatform } from '../../support/synth';

const NOW = Date.parse('2025-03-04T12:00:00Z');
const columns = { id: 'int' };
const datasets = [
  stream('events', { columns, freshness: '2 hours' }),
  files('prices', { columns, freshness: '3 days' }),
  stream('quiet', { columns }),
];

/** @param ages in hours, by key. */
function staleWith(ages, others = {}) {
  const folder = tempFolder({ ...Object.fromEntries(Object.keys(ages).map((key) => [key, ''])), ...others });
  for (const [key, hours] of Object.entries(ages)) utimesSync(join(folder, key), 0, NOW / 1000 - hours * 3600);
  const platform = testPlatform({ datasets });
  const project = { platform, folder, layout: new Layout() };
  return staleDatasets(
    { project, deployment: deployment(platform, 'test'), store: () => new FolderStore(folder) },
    NOW,
  );
}

test('a dataset is stale once no rows have landed for its freshness, whatever was rejected', async () => {
  expect(await staleWith({ 'tables/events/v1/dt=2025-03-04/a': 3, 'rejected/events/a': 0 })).toEqual([
    { name: 'events', message: 'Nothing has landed for 2 hours. The last rows landed at 2025-03-04T09:00:00.000Z.' },
    { name: 'prices', message: 'Nothing has landed for 3 days. Its table is empty.' },
  ]);
});

test('late rows in an old partition count as landed', async () => {
  const ages = {
    'tables/events/v1/dt=2025-03-04/a': 3,
    'tables/events/v1/dt=2024-01-01/a': 1,
  };
  const prefixes = prefixesOf(new Layout(), datasets[1]);
  const landed = { table: prefixes.table, rows: 1, upload: { uploadedAt: new Date(NOW - 71 * 3_600_000) } };
  const manifest = JSON.stringify({ version: 1, file: 'a', landed });
  expect(await staleWith(ages, { [manifestKey(prefixes, 'a')]: manifest })).toEqual([]);
});

test("the alarm covers the freshness within CloudWatch's limits, and takes silence for a failure", () => {
  const alarms = synthesized({ datasets })('lake').ofType('aws_cloudwatch_metric_alarm');
  const breaching = alarms.filter((alarm) => alarm.treat_missing_data === 'breaching');
  expect(breaching.map((alarm) => [alarm.dimensions.Dataset, alarm.period, alarm.evaluation_periods]).sort()).toEqual([
    ['events', 300, 24],
    ['prices', 3600, 72],
  ]);
  expect(breaching[0]).toMatchObject({
    metric_name: 'LandedRows',
    comparison_operator: 'LessThanThreshold',
    threshold: 1,
  });
});

test.each(['8 days', '7 minutes', '1445 minutes', 7200])('a freshness of %j is a declaration error', (freshness) => {
  expect(stream('events', { columns, freshness }).faults).toEqual([
    expect.stringContaining("from '5 minutes' to '7 days'"),
  ]);
});
