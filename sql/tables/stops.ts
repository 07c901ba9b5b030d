import { quoteText } from '../../model/core/sql-text';
import { CHANGE_ORDER, CHANGED_AT } from '../../model/streams/changes';

/** Why a statement may stop itself rather than write wrong rows. */
export const STOPS = {
  lakewright_log_restarted:
    "A change comes before another of its key in the database's log, but was made over a day after it. So the log has " +
    `started again, as after a failover or a restore. Set orderBy: ['${CHANGED_AT.name}', '${CHANGE_ORDER.name}'].`,
  lakewright_no_period:
    'Its SQL gives a row whose incremental.by is null, and such a row belongs to no period. Leave those rows out, ' +
    'use a column that is never null, or remove incremental.',
};

/**
 * The boolean `value`, or a failure of the statement where `condition` holds. Athena documents no function that fails,
 * so this casts the stop's name to a boolean.
 */
export const orStop = (value: string, condition: string, stop: keyof typeof STOPS): string =>
  `CAST(CASE WHEN ${condition} THEN ${quoteText(stop)} ELSE CAST((${value}) AS varchar) END AS boolean)`;

/** An engine's failure, or the reason if the statement stopped itself. Another failure may quote the statement. */
export const explainStop = (failure: string): string =>
  Object.entries(STOPS).find(([stop]) => new RegExp(`(?<!THEN ')${stop}`).test(failure))?.[1] ?? failure;
