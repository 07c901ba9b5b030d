import { sumOf } from '../core/lists';
import type { WarehouseExport } from '../warehouse/export';
import { DEFAULT_BASE_CAPACITY } from '../warehouse/settings';
import type { WarehouseTable } from '../warehouse/table';
import { ASSUMED, NOTES } from './assumptions';
import { idleUsage } from './idle';
import { NOTHING, type Facts, type Share } from './share';
import { filesPerMonth } from './uploads';
import { DAYS_IN_MONTH, GB, HOURS_IN_MONTH, runsOf, type Usage } from './usage';

/** The workflow's runs, which all tables share. */
export function warehouseShare(facts: Facts): Share {
  if (!facts.find('aws_sfn_state_machine', 'warehouse', 'elt')) return NOTHING;
  const schedule = facts.find('aws_scheduler_schedule', 'warehouse', 'elt');
  const scheduled = schedule ? runsOf(String(schedule.values.schedule_expression)) : 0;
  const sources = new Set(
    facts.platform.warehouse.flatMap((each) => (each.kind === 'warehouse-table' ? each.from : [])),
  );
  const loads = sumOf([...sources], ({ name }) => filesPerMonth(name, facts));
  const { idle, loading } = ASSUMED.warehouseTransitions;
  const hours = Math.min(HOURS_IN_MONTH, (loads * ASSUMED.serverlessMinutesPerLoad) / 60);
  const workgroup = facts.find('aws_redshiftserverless_workgroup', 'warehouse');
  const transitions = scheduled * (workgroup ? idle.serverless : idle.cluster) + loads * loading;
  const running: Usage = ['states.transition', transitions / 1000];
  if (workgroup) {
    const compute: Usage = ['redshift.serverless', hours * Number(workgroup.values.base_capacity)];
    return { usage: [running, compute], notes: [NOTES.serverless] };
  }
  const advice = 'If it is seldom queried, give the warehouse serverless: {} in place of its cluster.';
  const removes = facts.all('aws_redshift_cluster', 'warehouse').flatMap(idleUsage);
  return {
    usage: [running],
    alternatives: [{ advice, removes, adds: [['redshift.serverless', hours * DEFAULT_BASE_CAPACITY]] }],
  };
}

export function warehouseTableShare({ from, merge }: WarehouseTable, facts: Facts): Share {
  if (!facts.find('aws_sfn_state_machine', 'warehouse', 'elt')) return NOTHING;
  // A merged table also keeps every file's rows.
  return {
    usage: [['redshift.storage', (facts.bytesPerMonth(from) / GB) * facts.monthsStored(from) * (merge ? 2 : 1)]],
  };
}

export function exportShare(table: WarehouseExport, facts: Facts): Share {
  const files = filesPerMonth(table.from.from.name, facts);
  if (files === 0 || !facts.find('aws_sfn_state_machine', 'warehouse', 'elt')) return NOTHING;
  const crawls = table.partitionBy ? Math.min(files, DAYS_IN_MONTH) : 0;
  return {
    usage: [
      ['glue.crawler', crawls * ASSUMED.crawlDpuHours],
      ['s3.storage', (facts.bytesPerMonth(table) / GB) * facts.monthsStored(table)],
    ],
    notes: crawls > 0 ? [NOTES.exports] : [],
  };
}
