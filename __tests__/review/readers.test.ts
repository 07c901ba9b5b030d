import { derivedTable, files, readers, sql, stream, warehouseExport, warehouseTable } from 'lakewright';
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
    .filter(([address]) => /^aws_(glue_catalog_table|iam_(role|role_policy|policy))\./.test(address))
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

describe("a policy of one's own", () => {
  const bucket = (purpose) => `arn:aws:s3:::acme-test-${purpose}-123456789012-us-east-1`;
  const reading = (objects, Action = 's3:Get*', purpose = 'lake') => ({
    policy: JSON.stringify({ Statement: [{ Effect: 'Allow', Action, Resource: `${bucket(purpose)}/${objects}` }] }),
  });
  const notesOn = (address, values) =>
    readerNotes(marked, { ...marked, [address]: values }).filter((note) => /`events`/.test(note));
  const blocked = ['block: can now read `events`, with the sensitive `email`'];

  test.each([
    ['tables/*'],
    ['tables/events/v1/dt=2025-01-01/*'],
    ['tables/*/v1/dt=2025*'],
    ['tables/*.parquet'],
    ['tables/events/*', 's3:GetObjectVersion'],
    ['sources/events/*'],
    ['rejected/*'],
    ['derived/events/*'],
    ['events/*', 's3:GetObject', 'landing'],
  ])('counts whatever copy of the values it covers: %s', (...grant) => {
    expect(notesOn('aws_iam_policy.own', reading(...grant))).toEqual(blocked);
  });

  test.each([
    ['tables/events_2/*'],
    ['tables/ev*_2/*'],
    ['state/events/*'],
    ['code/*'],
    ['sources/events/*', 's3:PutObject'],
    ['*', 's3:GetObject', 'results'],
  ])('does not count for %s', (...grant) => expect(notesOn('aws_iam_policy.own', reading(...grant))).toEqual([]));

  test.each([
    'aws_iam_policy.warehouse-analysts',
    'aws_iam_role_policy.files-reader',
    'aws_iam_role_policy.stream-other-validator-role',
  ])("counts under a name like a pipeline's: %s", (address) => {
    expect(notesOn(address, reading('tables/events/*'))).toEqual(blocked);
  });

  test('counts inside a role', () => {
    expect(notesOn('aws_iam_role.own', { inline_policy: [reading('tables/events/*')] })).toEqual(blocked);
  });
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

test("an export's sensitive columns count as a table's do", () => {
  const exportWith = (email) => {
    const users = files('users', { columns: { id: 'int', email } });
    const table = warehouseTable('users', { from: users, sensitive: true });
    const emails = warehouseExport('emails', {
      from: table,
      columns: { id: 'int', email: 'string' },
      partitionBy: 'email',
    });
    const { resources } = synthesized(
      { datasets: [users], warehouse: [table, emails] },
      { warehouse: {} },
    )('warehouse');
    return Object.fromEntries(
      Object.entries(resources).filter(([address]) => /export-emails$|spectrum-role$/.test(address)),
    );
  };
  const hidden = exportWith(secret);
  expect(readerNotes({}, hidden)).toEqual(['block: can now read `emails`, with the sensitive `email`']);
  expect(readerNotes(hidden, exportWith('string'))).toEqual([
    expect.stringMatching(/^block: column `email` is no longer/),
  ]);
});
