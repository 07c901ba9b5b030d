import { isScalar } from '../core/column-types';
import type { Column } from '../core/columns';
import { declared, faultsOf, type Table } from '../core/declaration';
import type { Faults } from '../core/faults';
import { description, flag, listOf, schedule, text, type Schedule } from '../core/rules';
import type { Files } from '../files/files';
import { plainColumns } from '../privacy/erased-changes';
import { CHANGE_OP, CHANGE_ORDER, CHANGED_AT, UNCHANGED_COLUMNS, type ChangeFormat } from '../streams/changes';
import type { Stream } from '../streams/stream';
import { checkedSql, sql, sqlTemplate, verbatim, type Sql } from '../views/sql';
import { HOURLY, namedColumns, readsClock } from './declaring';
import { onExpiry, requireOnExpiry, type OnExpiry } from './history';
import { isBookkeeping } from './names';

export interface KeyedTableOptions<R> {
  /** The stream or file set of changes. The table has its declared columns. */
  readonly from: Stream<R> | Files<R>;
  /** The required columns that tell one row from another. */
  readonly key: readonly (keyof NoInfer<R> & string)[];
  /**
   * The change with the greatest values wins, compared column by column. Null is the least value.
   * For a stream with `changes`, the database's order breaks ties, and Debezium's take only `changed_at` before it.
   * @default the database's order, for a stream with `changes`. Any other source needs it.
   */
  readonly orderBy?: readonly (keyof NoInfer<R> & string)[];
  /** A condition on a change that makes it a delete. For a stream with `changes`, the database's deletes always count. @default none */
  readonly deletedWhen?: Sql;
  /**
   * Required when a source has `expireAfter`. With 'follow', rows go when those that they were made from expire. With
   * 'keep', they stay as history, also through a full refresh. @default none
   */
  readonly onExpiry?: OnExpiry;
  /** How often AWS brings it up to date. @default '1 hour' */
  readonly schedule?: Schedule;
  /** The first line of its view in Athena, as a comment. @default none */
  readonly description?: string;
  /** Set it to false if synth refuses a `deletedWhen` that Athena runs. @default true */
  readonly check?: boolean;
}

export interface KeyedTable<R = unknown> extends Table<R, 'keyed-table'> {
  readonly from: Stream | Files;
  readonly key: readonly string[];
  readonly orderBy: readonly string[];
  readonly deletedWhen?: Sql;
  /** Whether a refresh fails once the database's log has started again, which makes its order wrong. */
  readonly watchesLog: boolean;
  readonly onExpiry?: OnExpiry;
  /** An EventBridge Scheduler expression. */
  readonly schedule: string;
  readonly description?: string;
  readonly check: boolean;
}

const IS_DELETE = verbatim(`${CHANGE_OP.name} = 'delete'`);

/** A delete that lacks a column of `orderBy` would lose to every change before it. */
function checkOrderOfChanges(faults: Faults, format: ChangeFormat, orderBy: readonly Column[]): void {
  for (const column of orderBy.filter((each) => each !== CHANGE_ORDER && each !== CHANGED_AT)) {
    // PostgreSQL fills in a stand-in such as 0, so `required` would not catch it.
    if (format === 'debezium') {
      faults.add(
        `orderBy names "${column.name}", but a delete may carry nothing except its key. ` +
          `Remove orderBy, or use ['${CHANGED_AT.name}', '${CHANGE_ORDER.name}'].`,
      );
    } else if (!column.required) {
      faults.add(
        `orderBy names "${column.name}", which a delete may lack. Remove orderBy, or set required: true on that ` +
          'column if every delete carries it.',
      );
    }
  }
}

/**
 * Declares a stored table of the newest change for each key. The order and repeats of delivery do not matter.
 *
 * @example
 * const orders = keyedTable('orders', { from: changes, key: ['id'], orderBy: ['lsn'], deletedWhen: sql`op = 'd'` });
 */
export function keyedTable<R>(name: string, options: KeyedTableOptions<R>): KeyedTable<Omit<R, 'unchanged_columns'>> {
  const faults = faultsOf('keyed-table', name);
  const rules = {
    from: declared<Stream | Files>('stream', 'files'),
    key: listOf(text()),
    orderBy: listOf(text()),
    deletedWhen: sqlTemplate,
    onExpiry,
    schedule,
    description,
    check: flag,
  };
  const given = faults.options('', options, rules, ['from', 'key']);
  const format = given.from?.kind === 'stream' ? given.from.changes?.format : undefined;
  if (given.from && !format && options.orderBy === undefined) {
    faults.add('orderBy is missing. Name the columns that say which change of a key is the newest.');
  }
  // The table fills in the values that this column lists as left out.
  const columns = (given.from?.columns ?? []).filter((column) => column !== UNCHANGED_COLUMNS);
  const key = namedColumns(faults, 'key', given.key, columns);
  const named = namedColumns(faults, 'orderBy', given.orderBy, columns);
  if (format) checkOrderOfChanges(faults, format, named);
  const orderBy = format ? [...new Set([...named, CHANGE_ORDER])] : named;
  for (const column of key.filter(({ required }) => !required)) {
    faults.add(`key names "${column.name}", which may be null. Set required: true on that column.`);
  }
  for (const column of [...key, ...orderBy].filter(({ type }) => !isScalar(type))) {
    faults.add(`"${column.name}" is nested, so it cannot be in key or orderBy. Name a column of a plain type.`);
  }
  for (const { name } of plainColumns(columns, key, orderBy)?.filter((each) => each.identifies ?? each.sensitive) ??
    []) {
    faults.add(
      `"${name}" is personal, and an erasure would have to keep its value to tell which change of a key is the newest. ` +
        'Take it out of orderBy, or in a key give it the type string.',
    );
  }
  for (const column of columns.filter((each) => isBookkeeping(each.name))) {
    faults.add(`from has the column "${column.name}", which is the name of a generated column. Rename it.`);
  }
  const own = given.deletedWhen && checkedSql(faults, 'deletedWhen', given.deletedWhen);
  const deletedWhen = !format ? own : own ? sql`${IS_DELETE} OR ${own}` : IS_DELETE;
  if (deletedWhen && (deletedWhen.uses.length > 0 || readsClock(deletedWhen))) {
    faults.add('deletedWhen reads a table or the present time. Use only the columns of the change.');
  }
  const uses = given.from ? [given.from] : [];
  requireOnExpiry(faults, options?.onExpiry, { uses });
  return {
    kind: 'keyed-table',
    name,
    tableColumns: columns,
    from: given.from as Stream | Files,
    key: key.map((column) => column.name),
    orderBy: orderBy.map((column) => column.name),
    deletedWhen,
    watchesLog: format === 'debezium' && given.orderBy === undefined,
    onExpiry: given.onExpiry,
    schedule: given.schedule ?? HOURLY,
    description: given.description,
    check: given.check ?? true,
    uses,
    faults: faults.found,
  };
}
