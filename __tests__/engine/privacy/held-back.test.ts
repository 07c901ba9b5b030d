import { check, derivedTable, sql, stream } from 'lakewright';
import { describeUnfinished } from '../../../cli/privacy/describe-erasure';
import { refresh } from '../../../engine/tables/refresh';
import { lakeOf } from './support';

test('a check that fails holds back no erasure, but does hold back the next refresh', async () => {
  const bills = stream('bills', { columns: { who: { type: 'string', identifies: 'customer' }, n: 'int' } });
  const copy = derivedTable('copy', { columns: { who: 'string' }, sql: sql`SELECT who FROM ${bills}` });
  const checks = [check('positive', { sql: sql`SELECT * FROM ${bills} WHERE n < 0`, holdBack: true })];
  const lake = lakeOf({ datasets: [bills], tables: [copy], checks });
  await lake.run(bills, { a: '{"who":"ann-1","n":1}' });
  await refresh(lake.target);
  await lake.run(bills, { b: '{"who":"bob","n":-1}' });
  expect(await lake.erase(['ann-1'])).toMatchObject({ status: 'erased', failingChecks: ['positive'] });
  await lake.run(bills, { c: '{"who":"cy","n":1}' });
  await refresh(lake.target);
  expect([await lake.rows('SELECT who FROM copy'), await lake.holding('ann-1')]).toEqual([[{ who: 'bob' }], []]);
});

test('a plain rerun is advised only where nothing has failed', () => {
  expect(describeUnfinished({ failures: [] })).toBe('The erasure is incomplete. Run the command again.');
  expect(describeUnfinished({ failures: ['No.'] })).toMatch(/^No\.\n.*Correct what is named above/);
});
