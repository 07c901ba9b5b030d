import { files, stream } from 'lakewright';
import { sendFiles } from '../../../engine/send/send-files';
import { sendRecords } from '../../../engine/send/send-records';
import { today } from '../expiry/lake';
import { fileOf, lakeOf } from '../repair/lake';

afterEach(() => jest.restoreAllMocks());
beforeEach(() => today('2025-03-20'));

const options = { columns: { n: 'int', at: 'date' }, partition: { by: 'at', every: 'day' } };
const old = fileOf('old.csv', 'n,at\n1,2025-03-01\n2,2025-03-09\n3,2025-03-10\n');
const NOTE = '  expired, so dropped on arrival or deleted by a coming expiry:';

test.each([
  ['10 days', [`${NOTE} 2 rows dated before 2025-03-10`]],
  ['19 days', []],
  [undefined, []],
])('send counts the expired rows for a stream that expires after %s', async (expireAfter, notes) => {
  const events = stream('events', { ...options, expireAfter });
  const { target, folder } = lakeOf(events);
  expect((await sendRecords(target, events, [old], { lake: folder, dryRun: true })).slice(1)).toEqual(notes);
});

test('send names the files that have expired rows, and an undated row is none', async () => {
  const sales = files('sales', { ...options, expireAfter: '10 days' });
  const live = fileOf('live.csv', 'n,at\n1,2025-03-10\n2,\n');
  expect((await sendFiles(lakeOf(sales).target, sales, [old, live], { dryRun: true })).slice(1)).toEqual([
    `${NOTE} the rows of old.csv that are dated before 2025-03-10`,
  ]);
});
