import { setTimeout } from 'node:timers/promises';
import { files, stream } from 'lakewright';
import { lastInFiles, lastInStream } from '../../../engine/freshness/last-landed';
import { staleDatasets } from '../../../engine/freshness/stale';
import { rebuildStream } from '../../../engine/repair/rebuild-stream';
import { rebuildFiles } from '../../../engine/repair/repair-files';
import { healthReader } from '../../../report/table-health';
import { jsonLines } from '../repair/lake';
import { lakeOf } from '../privacy/support';

const options = { columns: { who: { type: 'string', identifies: 'customer' }, n: 'int' }, freshness: '1 hour' };
const rowsOf = (...people) => jsonLines(people.map((who) => ({ who, n: 1 })));
const reported = async ({ target }, dataset) => (await (await healthReader(target))(dataset)).updatedAt;
const HOUR = 3_600_000;

test("no erasure or rebuild moves a stream's last landing, and new rows do", async () => {
  const visits = stream('visits', options);
  const lake = lakeOf({ datasets: [visits] });
  const last = () => lastInStream(lake.target, visits, Date.now());
  await lake.run(visits, { a: rowsOf('ann', 'bob', 'cy', 'di') });
  await setTimeout(10);
  await lake.run(visits, { b: rowsOf('ann') });
  const landed = await last();
  for (const rewrite of [
    () => lake.erase(['ann']),
    () => lake.erase(['bob']),
    () => rebuildStream(lake.target, visits, { exclude: "who = 'cy'" }),
  ]) {
    await rewrite();
    expect([await last(), await reported(lake, visits)]).toEqual([landed, landed]);
  }
  const staleAt = (now) => staleDatasets(lake.target, now).then(({ length }) => length);
  expect([await staleAt(landed + HOUR), await staleAt(landed + HOUR + 1)]).toEqual([0, 1]);
  await lake.run(visits, { c: rowsOf('eve') });
  expect(await last()).toBeGreaterThan(landed);
});

test("no erasure, rebuild or refusal moves a file set's last landing, and new rows do", async () => {
  const bills = files('bills', options);
  const lake = lakeOf({ datasets: [bills] });
  await lake.run(bills, { a: rowsOf('ann', 'bob') });
  const landed = await lastInFiles(lake.target, bills);
  await lake.erase(['ann']);
  await rebuildFiles(lake.target, bills, { lake: lake.folder });
  await lake.run(bills, { a: '{"n":"many"}' });
  expect(await staleDatasets(lake.target, landed + HOUR)).toEqual([]);
  expect([await lastInFiles(lake.target, bills), await reported(lake, bills)]).toEqual([landed, landed]);
  await lake.run(bills, { a: rowsOf('bob') });
  expect(await lastInFiles(lake.target, bills)).toBeGreaterThan(landed);
});
