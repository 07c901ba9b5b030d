import { expiryBreaches } from '../../model/lock/breaches';
import { accepted, entryName, layoutOf, needsAccept } from '../../model/lock/lock';
import { LOCKED_KINDS, type LockEntry } from '../../model/lock/shapes';
import type { Platform } from '../../model/platform/platform';
import { readLock, writeLock } from '../../stacks/lock-file';
import { LakeLock } from '../core/lake-lock';
import type { GlobalOptions } from '../core/options';
import { loadPlatform, projectFolder } from '../core/project';

export function accept(name: string, { config, lake, deleteData }: GlobalOptions & { deleteData: boolean }): string {
  return acceptIn(loadPlatform(config), projectFolder(config), lake, name, deleteData);
}

/** Lets a change past the project's lock and the local lake's, or past the one that refuses it. Says what follows. */
export function acceptIn(platform: Platform, folder: string, lake: string, name: string, deleteData = false): string {
  const lock = readLock(folder);
  const dataset = platform.datasets.find((each) => each.name === name);
  const local = dataset && !deleteData ? new LakeLock(lake, layoutOf(lock)).accept(dataset) : undefined;
  if (local && !needsAccept(lock, platform, name)) {
    return `${name}: the table starts empty in ${lake}, and ${LOCKED_KINDS[local.kind].refiller} refills it. No environment is affected.`;
  }
  const entry = accepted(lock, platform, name, deleteData);
  const key = entryName(lock, platform, name, deleteData);
  const next = new Map(lock).set(key, entry);
  writeLock(folder, next);
  const outcome = describeOutcome(entry, lock.get(key), layoutOf(next).table({ name: key }));
  return `${name}: ${outcome} Commit lakewright.lock.json with the change.`;
}

function describeOutcome(entry: LockEntry, before: LockEntry | undefined, location: string): string {
  const { retired, version, kind, columns } = entry;
  if (retired === 'data-deleted') return 'retired. Once this is applied, S3 expires its data, sources and uploads.';
  if (retired) return 'retired. Its data stays in the lake.';
  if (version === before?.version) {
    // A column that is renamed without `renamedFrom` is one column removed and one added.
    const added = Object.keys(columns).filter((column) => !Object.hasOwn(before.columns, column));
    const unfilled =
      added.length > 0
        ? `, whose rows have no ${added.join(', ')} until ${LOCKED_KINDS[kind].refiller} reads them again`
        : '';
    const expiring = [...expiryBreaches(before, entry)].map(({ effect }) => ` From now on, ${effect}.`);
    return `accepted. The table keeps its files${unfilled}.${expiring.join('')}`;
  }
  return `the table starts empty at ${location}. Once this is applied, ${LOCKED_KINDS[kind].refiller} refills it.`;
}
