import { stream } from 'lakewright';

/** What visitors do in the shop. Browsers retry, and a phone that was offline sends its events days late. */
export const events = stream('events', {
  description: 'Page views, searches and purchases',
  columns: {
    message_id: { type: 'string', required: true, comment: 'The same for every retry of one event' },
    user_id: { type: 'string', required: true, identifies: 'customer' },
    email: { type: 'string', sensitive: true },
    name: { type: 'string', required: true, oneOf: ['page_view', 'search', 'add_to_cart', 'purchase'] },
    properties: 'json',
    sent_at: { type: 'timestamp', required: true },
  },
  partition: { by: 'sent_at', every: 'day', since: '2026-01-01' },
  uniqueBy: ['message_id'],
  compact: true,
  expireAfter: '13 months',
  // Synthetic.
  samples: ['./samples/events.jsonl'],
});

/** Debezium's feed of the PostgreSQL table `orders`. */
export const orderChanges = stream('order_changes', {
  description: 'Every change of an order',
  changes: { format: 'debezium', decimals: 'binary', times: 'microseconds' },
  columns: {
    id: { type: 'bigint', required: true },
    user_id: { type: 'string', identifies: 'customer' },
    status: 'string',
    total: 'decimal(12,2)',
    note: 'string',
    placed_at: 'timestamp',
  },
  partition: { by: 'changed_at', every: 'day', since: '2026-01-01' },
  // Synthetic.
  samples: ['./samples/order-changes.jsonl'],
});
