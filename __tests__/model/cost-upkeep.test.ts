import { derivedTable, files, spectrumView, sql, stream } from 'lakewright';
import { pricingOf } from '../../engine/cost/pricing';
import { estimate } from '../../model/cost/estimate';
import { deployment } from '../../model/platform/deployment';
import { declaredResources } from '../../stacks/declared-resources';
import { testPlatform } from '../support/synth';

test('an idle platform pays for the scheduled runs of expiry, erasure, tables and Spectrum views', async () => {
  const events = stream('events', { columns: { n: 'int' }, expireAfter: '13 months' });
  const numbers = derivedTable('numbers', {
    columns: { n: 'int' },
    sql: sql`SELECT n FROM ${events}`,
    onExpiry: 'follow',
  });
  const people = files('people', { columns: { id: { type: 'string', identifies: 'customer' } } });
  const lists = {
    datasets: [events, people],
    tables: [numbers],
    warehouse: [spectrumView('numbers', { from: numbers })],
  };
  const platform = testPlatform(lists, { warehouse: {} });
  const pricing = await pricingOf({ platform, folder: __dirname }, {}, 1);
  const { lines } = estimate(declaredResources(deployment(platform, 'test')), pricing);
  const calls = lines.filter(({ price }) => price === 'lambda.requests');
  // Every hour, every day, or both.
  expect(Object.fromEntries(calls.map(({ dataset, quantity }) => [dataset, Math.round(quantity * 1e6)]))).toEqual({
    '(warehouse)': 730,
    events: 30,
    people: 30,
    '(tables)': 760,
  });
});
