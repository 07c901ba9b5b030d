import { derivedTable, keyedTable, sql } from 'lakewright';
import { events, orderChanges } from './index';

export const orders = keyedTable('orders', {
  description: 'Each order as it is now',
  from: orderChanges,
  key: ['id'],
});

export const sessions = derivedTable('sessions', {
  description: 'Visits. 30 minutes of silence end one, and only its first 24 hours count',
  columns: { user_id: 'string', started_at: 'timestamp', ended_at: 'timestamp', events: 'bigint', bought: 'boolean' },
  sql: sql`
    WITH marked AS (
      SELECT user_id, name, sent_at,
        lag(sent_at) OVER (PARTITION BY user_id ORDER BY sent_at) > sent_at - INTERVAL '30' MINUTE AS continues
      FROM ${events}
    ), placed AS (
      SELECT *, max(IF(continues, NULL, sent_at)) OVER (PARTITION BY user_id ORDER BY sent_at) AS started_at
      FROM marked
    )
    SELECT user_id, started_at, max(sent_at) AS ended_at, count(*) AS events, bool_or(name = 'purchase') AS bought
    FROM placed
    WHERE sent_at < started_at + INTERVAL '24' HOUR
    GROUP BY user_id, started_at`,
  // An event just before midnight can keep a session from starting, and the next day's events can continue one.
  incremental: { by: 'started_at', before: '30 minutes', after: '24 hours' },
  // It names people, so a session goes when its events do.
  onExpiry: 'follow',
});

export const dailyUsers = derivedTable('daily_users', {
  columns: { day: 'date', users: 'bigint', buyers: 'bigint' },
  sql: sql`
    SELECT CAST(sent_at AS date) AS day,
      count(DISTINCT user_id) AS users,
      count(DISTINCT IF(name = 'purchase', user_id)) AS buyers
    FROM ${events}
    GROUP BY 1`,
  incremental: { by: 'day' },
  onExpiry: 'keep',
});

// A change can reach an order of any day, so this one is computed whole.
export const dailyRevenue = derivedTable('daily_revenue', {
  columns: { day: 'date', orders: 'bigint', revenue: 'decimal(18,2)' },
  sql: sql`
    SELECT CAST(placed_at AS date) AS day, count(*) AS orders, sum(total) AS revenue
    FROM ${orders}
    WHERE status <> 'cancelled'
    GROUP BY 1`,
});
