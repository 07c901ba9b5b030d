import { storedName } from '../core/renames';
import { BATCH } from '../files/batches';
import type { Files } from '../files/files';
import type { Folder } from '../folders/folder';
import { ASSUMED, NOTES } from './assumptions';
import { NOTHING, type Facts, type Share } from './share';
import { DAYS_IN_MONTH, GB, lambdaUsage, runsOf, type Usage } from './usage';

export const filesPerMonth = (name: string, { volumes }: Facts): number =>
  (volumes.uploads.get(name)?.filesPerDay ?? 0) * DAYS_IN_MONTH;

/**
 * Each upload is kept, and so is its Parquet.
 * @param landings how many files or batches are landed.
 */
function landingUsage(dataset: Files | Folder, facts: Facts, landings: number): Usage[] {
  const { kind, name } = dataset;
  const { calls, secondsPerFile, bytesPerSecond, writes } = ASSUMED.converter;
  const files = filesPerMonth(name, facts);
  const bytes = files * (facts.volumes.uploads.get(name)?.bytesPerFile ?? 0);
  const months = facts.monthsBilled(dataset);
  const converter = facts.find('aws_lambda_function', kind, storedName(dataset), 'converter');
  return [
    ...lambdaUsage(converter, landings * calls, landings * secondsPerFile + bytes / bytesPerSecond),
    ['s3.put', (landings * writes) / 1000],
    ['s3.storage', (bytes / GB) * (months.sources + months.rows / ASSUMED.compression)],
  ];
}

/** What it takes to note each upload, and to look for them at each of `runs`. */
function batchingUsage(dataset: Files, facts: Facts, runs: number): Usage[] {
  const { secondsPerFile, writesPerFile, callsPerRun, secondsPerRun, transitionsPerRun } = ASSUMED.batches;
  const files = filesPerMonth(dataset.name, facts);
  const converter = facts.find('aws_lambda_function', 'files', storedName(dataset), 'converter');
  return [
    ...lambdaUsage(converter, files + runs * callsPerRun, files * secondsPerFile + runs * secondsPerRun),
    ['s3.put', (files * writesPerFile + runs) / 1000],
    ['states.transition', (runs * transitionsPerRun) / 1000],
  ];
}

export function filesShare(dataset: Files, facts: Facts): Share {
  const files = filesPerMonth(dataset.name, facts);
  const schedule = facts.find('aws_scheduler_schedule', 'files', storedName(dataset), 'batch');
  if (files === 0 && !schedule) return NOTHING;
  const runs = schedule ? runsOf(String(schedule.values.schedule_expression)) : 0;
  const size = facts.volumes.uploads.get(dataset.name)?.bytesPerFile ?? 0;
  const batches = Math.max(Math.min(runs, files), files / BATCH.files, (files * size) / BATCH.bytes);
  const landings = schedule && size <= BATCH.fileBytes ? batches : files;
  return {
    usage: [
      ...landingUsage(dataset, facts, landings),
      ['states.transition', (landings * ASSUMED.converter.transitions) / 1000],
      ...(schedule ? batchingUsage(dataset, facts, runs) : []),
    ],
    notes: [NOTES.converter, ...(schedule ? [NOTES.batches] : []), NOTES.compression],
  };
}

export function folderShare(dataset: Folder, facts: Facts): Share {
  const { name } = dataset;
  const files = filesPerMonth(name, facts);
  if (files === 0) return NOTHING;
  const schedule = facts.find('aws_scheduler_schedule', 'folder', storedName(dataset), 'schedule');
  const crawlers = facts.all('aws_glue_crawler', 'folder', storedName(dataset)).length;
  // A run that finds no new file ends at once.
  const running = (runs: number): Usage[] => [
    ['glue.crawler', Math.min(runs, files) * crawlers * ASSUMED.crawlDpuHours],
    ['glue.job', Math.min(runs, files) * ASSUMED.jobDpuHours],
    ['states.transition', (Math.min(runs, files) * ASSUMED.folderTransitions) / 1000],
  ];
  const runs = running(schedule ? runsOf(String(schedule.values.schedule_expression)) : DAYS_IN_MONTH);
  return {
    usage: [...landingUsage(dataset, facts, files), ...runs],
    alternatives: [
      { advice: `Declare the columns of "${name}" with files(), which needs no crawler.`, removes: runs, adds: [] },
    ],
    notes: [NOTES.converter, NOTES.folder, NOTES.compression],
  };
}
