import { derivedTable, readers, sql, stream } from 'lakewright';
import { findingsOf } from '../../review/review';
import { synthesized } from '../support/synth';
import { change, plan, reviewOf } from './plans';

const secret = { type: 'string', sensitive: true };

function lake(columns, granted = () => []) {
  const events = stream('events', { columns: { id: 'int', ...columns } });
  const ids = derivedTable('ids', { columns: { id: 'int' }, sql: sql`SELECT id FROM ${events}` });
  const datasets = granted({ events, ids });
  const groups = datasets.length > 0 ? [readers('support', { datasets, sensitive: true })] : [];
  return synthesized({ datasets: [events], tables: [ids], readers: groups })('lake').resources;
}

function readerNotes(was, now) {
  const changes = Object.entries(now)
    .filter(([address]) => /^aws_(glue_catalog_table|iam_(role_)?policy)\./.test(address))
    .map(([address, values]) => change(address, was[address] ?? null, values));
  const notes = findingsOf(reviewOf(plan(changes))).flatMap((finding) => finding.notes);
  return notes.filter(({ topic }) => topic === 'reader').map(({ level, text }) => `${level}: ${text}`);
}

const [marked, plain] = [lake({ email: secret }), lake({ email: 'string' })];

test("a new reader is shown, and blocks if its table has a sensitive column, but a pipeline's own roles are no readers", () => {
  const read = lake({ email: secret }, ({ events, ids }) => [events, ids]);
  expect(readerNotes(marked, read)).toEqual([
    'block: can now read `events`, with the sensitive `email`',
    'show: can now read `ids`',
  ]);
  expect(readerNotes(read, read)).toEqual([]);
  expect(readerNotes({}, marked)).toEqual([]);
});

test("a policy of one's own counts too, whatever part of the files it covers", () => {
  const own = (Resource) => ({
    ...marked,
    'aws_iam_policy.own': { policy: JSON.stringify({ Statement: [{ Effect: 'Allow', Action: 's3:Get*', Resource }] }) },
  });
  const bucket = 'arn:aws:s3:::acme-test-lake-123456789012-us-east-1';
  for (const objects of ['tables/*', 'tables/events/v1/dt=2025-01-01/*']) {
    expect(readerNotes(marked, own(`${bucket}/${objects}`))).toEqual([expect.stringMatching(/^block: .*`events`/)]);
  }
  expect(readerNotes(marked, own(`${bucket}/tables/events_2/*`))).toEqual([]);
});

test('a sensitive column blocks when it is added or loses its mark, and not when it is marked or renamed', () => {
  expect(readerNotes(plain, marked)).toEqual(['show: column `email` becomes sensitive']);
  expect(readerNotes(marked, plain)).toEqual([expect.stringMatching(/^block: column `email` is no longer sensitive/)]);
  expect(readerNotes(plain, lake({ email: 'string', phone: secret }))).toEqual([
    expect.stringMatching(/^block: .*`phone`/),
  ]);
  expect(readerNotes(marked, lake({ address: { ...secret, renamedFrom: 'email' } }))).toEqual([]);
});

test('deleting a table blocks only if it keeps its history', () => {
  const events = stream('events', { columns: { day: 'date' }, partition: { by: 'day' }, expireAfter: '30 days' });
  const daily = { columns: { day: 'date' }, sql: sql`SELECT DISTINCT day FROM ${events}`, incremental: { by: 'day' } };
  const tables = ['keep', 'follow'].map((onExpiry) => derivedTable(onExpiry, { ...daily, onExpiry }));
  const { resources } = synthesized({ datasets: [events], tables })('lake');
  const passes = (address) => reviewOf(plan([change(address, resources[address], null)])).passed;
  expect(tables.map(({ name }) => passes(`aws_glue_catalog_table.table-${name}`))).toEqual([false, true]);
});
