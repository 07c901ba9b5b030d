import { generatedColumn, type Column } from '../core/columns';
import type { Faults } from '../core/faults';
import type { Partitioning } from '../core/partitioning';
import { oneOf } from '../core/rules';

export const CHANGE_FORMATS = ['debezium', 'dms', 'dynamodb'] as const;
export type ChangeFormat = (typeof CHANGE_FORMATS)[number];

export const CHANGE_OPS = ['insert', 'update', 'delete'] as const;
export type ChangeOp = (typeof CHANGE_OPS)[number];

/** `decimals` and `times` decide what a Debezium record without its schema does not show. */
export interface ChangesOptions {
  /** The tool that writes the changes. */
  readonly format: ChangeFormat;
  /** `'binary'` for the connector's default, or `'text'` for `decimal.handling.mode=string`. @default a value that could be both is rejected */
  readonly decimals?: 'binary' | 'text';
  /** What a number in a timestamp column counts. @default what its size shows, and a number that could be both is rejected */
  readonly times?: 'milliseconds' | 'microseconds';
}

/** The columns that a stream of changes gains, as its row type sees them. */
export type ChangeColumns = {
  readonly change_op: { readonly type: 'string'; readonly required: true; readonly oneOf: typeof CHANGE_OPS };
  readonly change_order: { readonly type: 'string'; readonly required: true };
  readonly changed_at: { readonly type: 'timestamp'; readonly required: true };
  readonly unchanged_columns: 'array<string>';
};

export const CHANGE_OP = generatedColumn('change_op', 'insert, update or delete. A row of a snapshot is an insert');
export const CHANGE_ORDER = generatedColumn('change_order', 'Sorts the changes of one row as the database made them');
export const CHANGED_AT: Column = {
  ...generatedColumn('changed_at', 'When the database made the change'),
  type: { kind: 'timestamp' },
};
export const UNCHANGED_COLUMNS: Column = {
  ...generatedColumn('unchanged_columns', 'Columns that are null here because an update left their large values out'),
  type: { kind: 'array', element: { kind: 'string' } },
  required: false,
};

export const CHANGE_COLUMNS = [CHANGE_OP, CHANGE_ORDER, CHANGED_AT, UNCHANGED_COLUMNS];

export function readChanges(faults: Faults, input: unknown): ChangesOptions | undefined {
  if (input === undefined) return undefined;
  const rules = {
    format: oneOf(...CHANGE_FORMATS),
    decimals: oneOf('binary', 'text'),
    times: oneOf('milliseconds', 'microseconds'),
  };
  if (typeof input === 'string') return { format: faults.value('changes', input, rules.format) ?? 'debezium' };
  const { format = 'debezium', ...debezium } = faults.options('changes', input, rules, ['format']);
  for (const option of format === 'debezium' ? [] : Object.keys(debezium)) {
    faults.add(`changes.${option} applies to Debezium only. Remove it.`);
  }
  return { format, ...debezium };
}

/** Adds an error for each other option of a stream that cannot go with `changes`. */
export function checkBesideChanges(
  faults: Faults,
  { transform, csv }: { readonly transform?: unknown; readonly csv?: unknown },
  { by = CHANGED_AT.name }: Partitioning,
  uniqueBy: readonly string[],
): void {
  for (const [option, value] of Object.entries({ transform, csv })) {
    if (value !== undefined)
      faults.add(`${option} cannot go with changes, which decodes each record itself. Remove it.`);
  }
  if (uniqueBy.length > 0 && ![CHANGE_ORDER, CHANGE_OP].every(({ name }) => uniqueBy.includes(name))) {
    faults.add(
      `uniqueBy would take different changes of one row for repeats. Remove it, since a keyed table needs none, or add ` +
        `"${CHANGE_ORDER.name}" and "${CHANGE_OP.name}" to it.`,
    );
  }
  if (by !== CHANGED_AT.name) {
    faults.add(
      `partition.by is "${by}", but a delete may carry nothing except its key. Use "${CHANGED_AT.name}", or leave it out.`,
    );
  }
}
