import { check, sql } from 'lakewright';
import { orders, sessions } from './tables';

export const noNegativeTotals = check('no_negative_totals', {
  description: 'daily_revenue is not refreshed until the order is corrected.',
  sql: sql`SELECT id, total FROM ${orders} WHERE total < 0`,
  holdBack: true,
});

export const uniqueSessions = check('unique_sessions', { table: sessions, unique: ['user_id', 'started_at'] });

export const buyersHaveVisited = check('buyers_have_visited', {
  // Orders outlive the sessions in which they were placed.
  sql: sql`
    SELECT id, user_id FROM ${orders}
    WHERE placed_at >= (SELECT min(started_at) + INTERVAL '1' DAY FROM ${sessions})
      AND user_id NOT IN (SELECT user_id FROM ${sessions})`,
});
