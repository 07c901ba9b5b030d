import { parseType, type Field } from '../core/column-types';
import { canBeShorter, EXPIRING, EXPIRY_OPTIONS, type Expiry } from '../core/expiry';
import { presentName, renameBreaches, type Renames } from './renames';
import { describeChange, isSafe, schemaChanges } from './schema-changes';
import { LOCKED_KINDS, type LockEntry, type Shape } from './shapes';

/** A change of a declaration that needs `accept`. */
export interface Breach {
  readonly what: string;
  /** Whether stored files can stay in the table once it is accepted. */
  readonly keepsFiles: boolean;
  /** What accepting it does, where the files stay. */
  readonly effect?: string;
}

const fieldsOf = (columns: readonly (readonly [string, string])[]): Field[] =>
  columns.map(([name, type]) => ({ name, type: parseType(type) }));

const describePartition = ({ partition, partitionKey = 'nothing' }: Shape, now: Renames): string =>
  partition ? `the ${partition.every} of ${partition.by ? presentName(now, partition.by) : 'arrival'}` : partitionKey;

/** @param now undefined where the platform no longer lists the table. */
export function* breaches(was: LockEntry, now: Shape | undefined): Generator<Breach> {
  if (!now) {
    if (!was.retired) yield { what: 'the platform no longer lists it', keepsFiles: true };
    return;
  }
  if (was.retired === 'data-deleted') yield { what: 'its data was given up for deletion', keepsFiles: false };
  const settings = [
    ['kind', was.kind, now.kind],
    ['format', was.format, now.format],
    ['partitioning', describePartition(was, now), describePartition(now, now)],
  ];
  for (const [setting, before, after] of settings) {
    if (before !== after) yield { what: `its ${setting} changes from ${before} to ${after}`, keepsFiles: false };
  }
  const [since, nextSince] = [was.partition?.since, now.partition?.since];
  const { keepsStrayDates } = LOCKED_KINDS[now.kind];
  // Stray dates are stored in the period before `since`, so moving it either way misplaces them.
  if (since && nextSince && (keepsStrayDates ? nextSince !== since : nextSince > since)) {
    yield { what: `partition.since changes from ${since} to ${nextSince}`, keepsFiles: !keepsStrayDates };
  }
  yield* columnBreaches(was, now);
  for (const breach of renameBreaches(was, now)) yield { ...breach, keepsFiles: true };
  yield* headerBreaches(was, now);
  yield* expiryBreaches(was, now);
}

/** A longer period needs no `accept`, and neither does the period of a new dataset. */
export function* expiryBreaches(was: Expiry, now: Expiry): Generator<Breach> {
  for (const option of EXPIRY_OPTIONS.filter((each) => canBeShorter(now[each], was[each]))) {
    yield {
      what: `${option} ${was[option] ? `changes from ${was[option]}` : 'is set'} to ${now[option]}`,
      keepsFiles: true,
      effect: `${EXPIRING[option]} that are older than ${now[option]} are deleted, which "lakewright expire --dry-run" counts`,
    };
  }
}

/** Even adding a name at the end is a breach, because old records then have too few fields. */
function* headerBreaches({ csvHeader: was = [] }: Shape, shape: Shape): Generator<Breach> {
  const { csvHeader: now = [], kind } = shape;
  const meaning = (header: readonly string[]): string => JSON.stringify(header.map((name) => presentName(shape, name)));
  const setting = `the order of fields in ${LOCKED_KINDS[kind].inputs} without a header`;
  if (was.length === 0 || meaning(was) === meaning(now)) return;
  yield {
    what: `${setting} changes from ${was.join(', ')} to ${now.join(', ') || 'none'}`,
    keepsFiles: true,
    effect: 'CSV without a header is read the new way, also when "replay" or "rebuild" reads what was sent before',
  };
}

function* columnBreaches(was: LockEntry, now: Shape): Generator<Breach> {
  const storedAs = { format: was.format, partitioned: was.partition !== undefined };
  const declared = fieldsOf(Object.entries(now.columns));
  for (const change of schemaChanges(fieldsOf(Object.entries(was.columns)), declared, storedAs)) {
    // The removal of a former name is reported by `renameBreaches`.
    if (change.change === 'removed' && Object.hasOwn(was.renamedColumns ?? {}, change.path)) continue;
    if (change.change === 'removed' && was.sensitiveColumns?.includes(change.path)) {
      // A reader of the table may fetch its files, and nothing would say any longer what they hold.
      yield { what: `${describeChange(change)}, but its sensitive values stay in the files`, keepsFiles: false };
    } else if (!isSafe(change)) yield { what: describeChange(change), keepsFiles: change.change === 'removed' };
  }
  const former = Object.entries(was.formerColumns ?? {}).flatMap(([name, types]) =>
    types.map((type) => [name, type] as const),
  );
  for (const change of schemaChanges(fieldsOf(former), declared, storedAs)) {
    if (change.change !== 'retyped') continue;
    yield {
      what: `column ${change.path} returns as ${change.after}, but stored files hold it as ${change.before}`,
      keepsFiles: false,
    };
  }
}
