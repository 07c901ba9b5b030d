import { spectrumView } from 'lakewright';
import { dailyUsers, orders } from './tables';

/** Read in place, so Redshift stores none of their rows. */
export const shopViews = [spectrumView('orders', { from: orders }), spectrumView('daily_users', { from: dailyUsers })];
