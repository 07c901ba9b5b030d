import { quoteName } from '../../model/core/sql-text';
import { readVersioned } from '../../runtime/stored-json';
import { closedBefore } from '../core/closed';
import type { Job } from './procedure';
import type { StoredColumns } from './stored-columns';
import { storedPartitions } from './table-files';

/** Says that a table version holds all that its predecessors held, so that no later rebuild reads those again. */
interface Succession {
  readonly version: 1;
  readonly table: number;
}

export interface EarlierVersion {
  readonly version: number;
  readonly table: string;
  /** ORC is not. A change of format starts a new version, so one file speaks for all. */
  readonly isReadable: boolean;
}

type OfStream = Pick<Job<unknown>, 'work' | 'stream'>;

const successionKey = ({ stream }: OfStream): string => `${stream.state}succession.json`;

/** The key and text that say that the present version has taken over from all earlier ones. */
export const succession = (job: Job<unknown>): [key: string, text: string] => [
  successionKey(job),
  JSON.stringify({ version: 1, table: job.stream.version } satisfies Succession),
];

async function versionsUpTo(job: OfStream, newest: number): Promise<EarlierVersion[]> {
  const { work, stream } = job;
  if (newest === 0) return [];
  const oldest = (await readVersioned<Succession>(work.store, successionKey(job)))?.value.table ?? 1;
  const versions: EarlierVersion[] = [];
  for (let version = oldest; version <= newest; version++) {
    const table = `${stream.tableRoot}v${version}/`;
    for await (const { files } of storedPartitions(work.store, table)) {
      versions.push({ version, table, isReadable: !files[0]!.key.endsWith('.orc') });
      break;
    }
  }
  return versions;
}

/** The versions that hold files which no rebuild has yet carried over in full, oldest first. */
export const earlierVersions = (job: OfStream): Promise<EarlierVersion[]> => versionsUpTo(job, job.stream.version - 1);

/** Those, and the present version if it holds files. */
export const storedVersions = (job: OfStream): Promise<EarlierVersion[]> => versionsUpTo(job, job.stream.version);

/** A test in SQL for the rows of an earlier version that have expired by their stored value of today's `partition.by`. */
export async function hasExpired({ work, stream }: OfStream, stored: StoredColumns): Promise<string> {
  const [{ by = '' }, closed] = [stream.partition, await closedBefore(work.store, stream)];
  const isTime = /^(DATE|TIMESTAMP)/.test(stored.get(by) ?? '');
  return closed !== undefined && isTime ? `epoch_ms(${quoteName(by)}) < ${closed}` : 'false';
}
