import { digestOf } from '../core/digest';
import { DeclarationError, LakewrightError } from '../core/errors';
import { Layout } from '../core/layout';
import { storedName } from '../core/renames';
import { suggest } from '../core/text';
import type { Platform } from '../platform/platform';
import { breaches, type Breach } from './breaches';
import { presentName, renameHint } from './renames';
import { datasetShape, LOCKED_KINDS, shapesOf, type LockEntry, type Shape, type Stored } from './shapes';

export const LOCK_FORMAT = 1;

/** What stored data has been written as, by stored name. Entries are never removed. */
export type Lock = ReadonlyMap<string, LockEntry>;

function consequence(name: string, { version }: LockEntry, found: readonly Breach[], now?: Shape): string {
  const command = `"lakewright accept ${name}"`;
  if (!now) return `List it again, or run ${command}: its pipeline and table go, and its data stays.`;
  if (found.every(({ keepsFiles }) => keepsFiles)) {
    const effects = new Set(found.map(({ effect = 'queries stop showing what it hides' }) => effect));
    return `Undo that, or run ${command}: ${[...effects].join('; ')}.`;
  }
  return `Stored files cannot follow. Undo that, or run ${command}: the table starts empty at v${version + 1}, and ${LOCKED_KINDS[now.kind].refiller} refills it.`;
}

/** Where a dataset has gone and one of its kind is new, the likely cause is a rename. */
function datasetHint(name: string, { kind }: LockEntry, lock: Lock, shapes: ReadonlyMap<string, Shape>): string {
  const added = [...shapes].filter(([key, shape]) => shape.kind === kind && !lock.has(key));
  const names = added.map(([key, { renamedTo = key }]) => `"${renamedTo}"`);
  return LOCKED_KINDS[kind].takesRenamedFrom && names.length > 0
    ? `If it is now ${names.join(' or ')}, give that renamedFrom: '${name}'. `
    : '';
}

/** The lock's entry for a name that a user gives. A renamed dataset may have taken the name of one that is gone. */
export function entryName(lock: Lock, platform: Platform, name: string, deleteData = false): string {
  const gone = shapesOf(platform).has(name) ? undefined : lock.get(name);
  if (gone && (deleteData || !gone.retired)) return name;
  return storedName(platform.datasets.find((dataset) => dataset.name === name) ?? { name });
}

/** The lock with the platform's safe changes added. Throws on any change that has not been accepted. */
export function advance(lock: Lock, platform: Platform): Lock {
  const shapes = shapesOf(platform);
  const errors = [...lock].flatMap(([name, entry]) => {
    const now = shapes.get(name);
    const found = [...breaches(entry, now)];
    if (found.length === 0) return [];
    const what = [...new Set(found.map((breach) => breach.what))].join('; ');
    const shown = now?.renamedTo ?? name;
    const hint = now ? renameHint(entry, now) : datasetHint(name, entry, lock, shapes);
    return `${entry.kind} "${shown}": ${what}. ${hint}${consequence(shown, entry, found, now)}`;
  });
  if (errors.length > 0) throw new DeclarationError(errors);
  const next = new Map(lock);
  for (const [name, shape] of shapes) {
    const { version = 1, filedSince, accepted, formerColumns } = lock.get(name) ?? {};
    next.set(name, { version, filedSince, accepted, ...shape, formerColumns });
  }
  return next;
}

/** The entry that lets the present declaration of `name` past the lock. */
export function accepted(lock: Lock, platform: Platform, name: string, deleteData: boolean): LockEntry {
  const key = entryName(lock, platform, name, deleteData);
  const was = lock.get(key);
  if (!was) throw new LakewrightError(`The lock has no "${name}". ${suggest(name, [...lock.keys()], 'Locked')}`);
  const now = shapesOf(platform).get(key);
  if (deleteData) {
    if (now) throw new LakewrightError(`The platform still lists "${name}". Remove it before giving up its data.`);
    return { ...was, retired: 'data-deleted' };
  }
  if ([...breaches(was, now)].length === 0) throw new LakewrightError(`"${name}" has no breaking change to accept.`);
  return now ? entryAfter(was, now) : { ...was, retired: 'data-kept' };
}

/** Whether the lock refuses the present declaration of `name`. */
export function needsAccept(lock: Lock, platform: Platform, name: string): boolean {
  const key = entryName(lock, platform, name);
  const was = lock.get(key);
  return was !== undefined && [...breaches(was, shapesOf(platform).get(key))].length > 0;
}

/** The lock as if it had today's periods, for a dry run that shows what accepting them would delete. */
export function withExpiryAccepted(lock: Lock, platform: Platform): Lock {
  const shapes = shapesOf(platform);
  return new Map(
    [...lock].map(([name, entry]) => {
      const { expireAfter, expireSourcesAfter } = shapes.get(name) ?? entry;
      return [name, { ...entry, expireAfter, expireSourcesAfter }];
    }),
  );
}

/** Whether a row's partition tells the same time in both. Another `since` moves a file set's undated rows. */
function isFiledAlike({ kind, partition: was }: Shape, now: Shape): boolean {
  if (!was || !now.partition || kind !== now.kind) return false;
  const keepsStrays = !LOCKED_KINDS[kind].keepsStrayDates || was.since === now.partition.since;
  return keepsStrays && (was.by && presentName(now, was.by)) === now.partition.by;
}

function entryAfter(was: LockEntry, now: Shape): LockEntry {
  if (![...breaches(was, now)].every(({ keepsFiles }) => keepsFiles)) {
    const filedSince = isFiledAlike(was, now) ? (was.filedSince ?? was.version) : undefined;
    return { version: was.version + 1, filedSince, accepted: digestOf(JSON.stringify(now), 12), ...now };
  }
  const former = new Map(Object.entries(was.formerColumns ?? {}));
  for (const [column, type] of Object.entries(was.columns)) {
    if (now.columns[column] !== type) former.set(column, [...new Set([...(former.get(column) ?? []), type])]);
  }
  return {
    version: was.version,
    filedSince: was.filedSince,
    accepted: was.accepted,
    ...now,
    formerColumns: former.size > 0 ? Object.fromEntries(former) : undefined,
  };
}

/** What the files that were written as `was` cannot follow in a dataset's present declaration. */
export function misfits(was: LockEntry, dataset: Stored): string[] {
  return [
    ...new Set([...breaches(was, datasetShape(dataset))].flatMap(({ what, keepsFiles }) => (keepsFiles ? [] : what))),
  ];
}

/** The entry for a dataset's present declaration: at the version of `was` if its files can stay, or else at the next. */
export function following(was: LockEntry, dataset: Stored): LockEntry {
  return entryAfter(was, datasetShape(dataset));
}

export function firstEntry(dataset: Stored, version: number): LockEntry {
  return { version, ...datasetShape(dataset) };
}

export function layoutOf(lock: Lock): Layout {
  return new Layout().with([...lock].map(([name, { version, filedSince }]) => [name, version, filedSince]));
}

/** Retired datasets whose data was given up. */
export function deletedIn(lock: Lock): string[] {
  return [...lock].flatMap(([name, { retired }]) => (retired === 'data-deleted' ? [name] : [])).sort();
}
