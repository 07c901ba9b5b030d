import { storedName } from '../core/renames';
import type { Files } from '../files/files';
import type { Folder } from '../folders/folder';
import { ASSUMED, NOTES } from './assumptions';
import { NOTHING, type Facts, type Share } from './share';
import { filesPerMonth } from './uploads';
import { lambdaUsage, runsOf } from './usage';

const KEYS_PER_LISTING = 1000;

/** Copying files from an existing bucket, and listing it for those that no event announced. */
export function importShare(dataset: Files | Folder, facts: Facts): Share {
  const part = (type: string, ...name: string[]): ReturnType<Facts['find']> =>
    facts.find(type, dataset.kind, storedName(dataset), ...name);
  const schedule = part('aws_scheduler_schedule', 'import');
  if (!schedule) return NOTHING;
  const { secondsPerFile, writesPerFile, secondsPerListing, transitionsPerRun } = ASSUMED.importer;
  const files = filesPerMonth(dataset.name, facts);
  const runs = runsOf(String(schedule.values.schedule_expression));
  // Each run lists the bucket, and the lake's records of what it has copied.
  const listings = runs * 2 * Math.max(1, (files * facts.monthsInUse) / KEYS_PER_LISTING);
  // The files of a batched file set start the function, without a run.
  const started = part('aws_scheduler_schedule', 'batch') ? 0 : files;
  const seconds = files * secondsPerFile + listings * secondsPerListing;
  return {
    usage: [
      ...lambdaUsage(part('aws_lambda_function', 'import'), runs + files, seconds),
      ['s3.put', (files * writesPerFile + listings + runs) / 1000],
      ['states.transition', ((runs + started) * transitionsPerRun) / 1000],
    ],
    notes: files > 0 ? [NOTES.imports] : [],
  };
}
