import { readFileSync } from 'node:fs';
import { files, warehouseExport, warehouseTable } from 'lakewright';
import * as shop from '../../../pipelines/shop';
import * as checks from '../../../pipelines/shop/checks';
import * as tables from '../../../pipelines/shop/tables';
import { jsonLines } from '../repair/lake';

// The shop, and a file set that goes to the warehouse and comes back as an export.

export const { events, orderChanges } = shop;
export const invoices = files('invoices', {
  columns: { id: 'int', user_id: { type: 'string', identifies: 'customer' }, email: 'string', total: 'int' },
  maxRejectedRows: 5,
});
const loaded = warehouseTable('invoices', { from: invoices, merge: { key: ['id'] } });
const billed = warehouseExport('billed', {
  from: loaded,
  columns: { email: { type: 'string', sql: 'email' }, total: { type: 'bigint', sql: 'sum(total)' } },
  groupBy: ['email'],
});

export const lists = {
  datasets: [events, orderChanges, invoices],
  tables: Object.values(tables),
  checks: Object.values(checks),
  warehouse: [loaded, billed],
};

/** Long enough not to turn up by chance in compressed bytes. Another customer's id starts with it. */
export const HER = 'customer-ann';
export const NEEDLES = [HER, 'ann@example.com'];

const renamed = (text: string) =>
  text.replaceAll('u2@', 'ann@').replaceAll('"u2"', `"${HER}"`).replaceAll('"u3"', `"${HER}e"`);
const sampleOf = ({ samples: [path] }) => renamed(readFileSync(path, 'utf8'));
const badEvent = (user_id, email) => ({ message_id: 'x', user_id, email, name: 'unknown', sent_at: '2026-03-02' });

/** Her order was someone else's at first. */
const BEFORE_HER = {
  op: 'c',
  after: { id: 1, user_id: 'u1', status: 'placed' },
  source: { connector: 'postgresql', lsn: 1, ts_us: 1772445000000000 },
};

export const INPUTS = {
  events: `${sampleOf(events)}${jsonLines([badEvent(HER, NEEDLES[1]), badEvent('u1', 'u1@example.com')])}{"user_id":"${HER}",\n`,
  order_changes: `${sampleOf(orderChanges)}${jsonLines([BEFORE_HER])}`,
  invoices: renamed(
    `id,user_id,email,total\n1,"u2",u2@example.com,5\n2,"u3",u3@example.com,6\n3,"u2",u2@example.com,x\n4,u1,,x\n`,
  ),
};

/** What each table must hold after the erasure, as SQL for before it. */
export const OTHERS = {
  events: `WHERE user_id <> '${HER}' ORDER BY record_id`,
  order_changes: `WHERE user_id IS DISTINCT FROM '${HER}' ORDER BY record_id`,
  invoices: `WHERE user_id <> '${HER}' ORDER BY id`,
  orders: `WHERE user_id <> '${HER}' ORDER BY id`,
  sessions: `WHERE user_id <> '${HER}' ORDER BY user_id, started_at`,
  billed: `WHERE email <> '${NEEDLES[1]}' ORDER BY email`,
};

export const rowsOf = (query, isFiltered: boolean) =>
  Promise.all(
    Object.entries(OTHERS).map(([table, rest]) =>
      query(`SELECT * FROM ${table} ${isFiltered ? rest : rest.replace(/.*(?=ORDER)/, '')}`),
    ),
  );
