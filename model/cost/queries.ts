import { distinctDataSets } from '../dashboards/dashboard';
import type { DataSet } from '../dashboards/data-set';
import { sumOf } from '../core/lists';
import type { Declaration } from '../core/declaration';
import type { Period } from '../core/partitioning';
import { storedSources } from '../platform/catalog';
import { isReadWhole } from '../tables/by-time';
import { isStoredTable, type Job } from '../tables/graph';
import { ASSUMED, NOTES } from './assumptions';
import { NOTHING, type Facts, type Share } from './share';
import { filesPerMonth } from './uploads';
import { DAYS_IN_MONTH, GB, HOURS_IN_MONTH, runsOf, SECONDS_IN_MONTH, type Usage } from './usage';

/** Athena bills a query for this much at least. */
const LEAST_SCAN_BYTES = 10 * 2 ** 20;

const scans = (queries: number, bytes: number): Usage[] => [
  ['athena.scan', (queries * Math.max(bytes, LEAST_SCAN_BYTES)) / 2 ** 40],
];

/** How often in a month the rows of a table can change. */
function changesOf(table: Declaration, facts: Facts): number {
  if (table.uses.length > 0) return sumOf(table.uses, (used) => changesOf(used, facts));
  return (
    (facts.volumes.streams.get(table.name)?.rowsPerSecond ?? 0) * SECONDS_IN_MONTH + filesPerMonth(table.name, facts)
  );
}

function importsOf({ refresh, source }: DataSet, facts: Facts): number {
  if (refresh === 'hourly') return HOURS_IN_MONTH;
  if (refresh === 'after load') return Math.min(HOURS_IN_MONTH, changesOf(source, facts));
  return refresh?.startsWith('daily') ? DAYS_IN_MONTH : DAYS_IN_MONTH / 7;
}

const PERIODS_IN_MONTH: Readonly<Record<Period, number>> = { hour: HOURS_IN_MONTH, day: DAYS_IN_MONTH, month: 1 };

/** The mean of the bytes that a job reads, in each of a month's `runs`. */
function scannedBy(job: Job, runs: number, facts: Facts): number {
  const read = (tables: readonly Declaration[], months: number): number =>
    sumOf(tables, (table) => facts.bytesPerMonth(table) * Math.min(months, facts.monthsStored(table)));
  const sources = storedSources(job.uses);
  const everything = read(sources, Infinity);
  if (job.kind === 'keyed-table') {
    // A merge reads the latest changes, and the table that they go into. With `uniqueBy` it needs all changes.
    const needsAll = job.from.kind === 'stream' && job.from.uniqueBy.length > 0;
    return (needsAll ? everything : read(sources, 1 / DAYS_IN_MONTH)) + read([job], Infinity);
  }
  const window = job.kind === 'derived-table' ? job.incremental : undefined;
  if (!window) return everything;
  const whole = sources.filter((source) => isReadWhole(source, window));
  const months = 1 / PERIODS_IN_MONTH[window.every] + (window.beforeSeconds + window.afterSeconds) / SECONDS_IN_MONTH;
  const ranged = sources.filter((source) => !whole.includes(source));
  // A change in a source that is read whole replaces every period.
  const full = Math.min(1, sumOf(whole, (source) => changesOf(source, facts)) / runs);
  return full * everything + (1 - full) * (read(whole, Infinity) + read(ranged, months));
}

/** A run sends no query unless a source has changed. */
export function refreshShare(job: Job, facts: Facts): Share {
  const isTable = isStoredTable(job);
  const resource = isTable ? ['aws_glue_catalog_table', 'table'] : ['aws_cloudwatch_metric_alarm', 'check'];
  if (!facts.find(...(resource as [string, string]), job.name)) return NOTHING;
  const queries = Math.min(job.schedule ? runsOf(job.schedule) : HOURS_IN_MONTH, changesOf(job, facts));
  if (queries === 0) return NOTHING;
  const bytes = scannedBy(job, queries, facts);
  return {
    usage: [
      ...scans(queries, bytes),
      ['states.transition', (queries * ASSUMED.transitionsPerRefresh) / 1000],
      ['s3.storage', isTable ? (facts.bytesPerMonth(job) / GB) * facts.monthsStored(job) : 0],
    ],
    alternatives: [
      {
        advice: `Give "${job.name}" schedule: '1 day'.`,
        removes: scans(queries, bytes),
        adds: scans(DAYS_IN_MONTH, scannedBy(job, DAYS_IN_MONTH, facts)),
      },
    ],
    notes: [NOTES.scans, NOTES.tables],
  };
}

/** Each import into SPICE reads its whole table. */
export function dashboardsShare(facts: Facts): Share {
  const imported = distinctDataSets(facts.platform.dashboards.flatMap(({ dataSets }) => dataSets)).filter(
    ({ id, engine, refresh }) =>
      refresh && engine === 'athena' && facts.find('aws_quicksight_data_set', 'dashboard', 'data', id),
  );
  const alternatives = imported.map((data) => {
    const bytes = facts.bytesPerMonth(data.source) * facts.monthsStored(data.source);
    return {
      advice: `Refresh the data set of "${data.source.name}" daily.`,
      removes: scans(importsOf(data, facts), bytes),
      adds: scans(DAYS_IN_MONTH, bytes),
    };
  });
  return {
    usage: alternatives.flatMap(({ removes }) => removes),
    alternatives,
    notes: imported.length > 0 ? [NOTES.scans] : [],
  };
}
