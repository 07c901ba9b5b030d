import type { Column } from '../../model/core/columns';
import { isRecord } from '../../model/core/rules';
import {
  CHANGE_OP,
  CHANGE_ORDER,
  CHANGED_AT,
  UNCHANGED_COLUMNS,
  type ChangeFormat,
  type ChangesOptions,
} from '../../model/streams/changes';
import { NameMatcher } from '../values/column-names';
import { Context } from '../values/context';
import { RowConverter } from '../values/convert';
import { declaredNotation, POLICIES } from '../values/notation';
import type { Change, Declared, Decoder, Fields, ImageFinder } from './change';
import { debezium, debeziumBefore } from './debezium';
import { dms, dmsBeforeImage } from './dms';
import { dynamodb, dynamodbOldImage } from './dynamodb';

const DECODERS: Record<ChangeFormat, Decoder> = { debezium, dms, dynamodb };
const IMAGE_FINDERS: Record<ChangeFormat, ImageFinder> = {
  debezium: debeziumBefore,
  dms: dmsBeforeImage,
  dynamodb: dynamodbOldImage,
};

interface ChangeRules {
  readonly columns: readonly Column[];
  readonly changes?: ChangesOptions;
}

function declaredBy(columns: readonly Column[], options: ChangesOptions): Declared {
  const names = new NameMatcher(columns);
  return { options, columnOf: (field) => columns[names.find(field)] };
}

/** The ids that a delete's row has lost to their contracts. */
const lostIds = new WeakMap<object, Fields>();

/** They still say whose the row is. */
export const idsLostBy = (row: unknown): Fields | undefined => lostIds.get(row as object);

const withChange = (fields: Fields, { op, order, time, unchanged = [] }: Change): Fields => ({
  ...fields,
  [CHANGE_OP.name]: op,
  [CHANGE_ORDER.name]: order,
  [CHANGED_AT.name]: time,
  [UNCHANGED_COLUMNS.name]: op !== 'delete' && unchanged.length > 0 ? unchanged : null,
});

/**
 * A database may fill the columns of a delete that are not its key with stand-ins, such as 0 or empty text. A contract
 * would reject those, and the deleted row would live on. An id that meets its contract stays, for an erasure to find.
 */
function deleteRows(columns: readonly Column[], { columnOf }: Declared): (change: Change) => Fields {
  const context = new Context(declaredNotation(undefined, POLICIES.stream));
  const ids = new RowConverter(
    columns.filter(({ identifies, required }) => identifies && !required),
    context,
  );
  return (change) => {
    const kept: [string, unknown][] = [];
    context.nextValue();
    let lost: Fields | undefined;
    for (const [name, value] of Object.entries(change.fields)) {
      const column = columnOf(name);
      if (!column?.contract || column.required) kept.push([name, value]);
      else if (!column.identifies) continue;
      else if (Array.isArray(ids.convert({ [name]: value }))) kept.push([name, value]);
      else lost = { ...lost, [name]: value };
    }
    const row = withChange(Object.fromEntries(kept), change);
    if (lost) lostIds.set(row, lost);
    return row;
  };
}

/** The built-in transform of a stream that declares `changes`. Other streams have none. */
export function changeTransform({ columns, changes }: ChangeRules): ((record: unknown) => Fields[]) | undefined {
  if (!changes) return undefined;
  const declared = declaredBy(columns, changes);
  const deleteRow = deleteRows(columns, declared);
  return (record) =>
    DECODERS[changes.format](record, declared).map((change) =>
      change.op === 'delete' ? deleteRow(change) : withChange(change.fields, change),
    );
}

/** Gives a record without its earlier image if an id in that image is sought, and otherwise nothing. */
export type ImageRemover = (record: unknown, isSought: (column: Column, id: unknown) => boolean) => unknown;

export function imageRemover({ columns, changes }: ChangeRules): ImageRemover | undefined {
  if (!changes) return undefined;
  const [declared, find] = [declaredBy(columns, changes), IMAGE_FINDERS[changes.format]];
  return (record, isSought) => {
    const image = isRecord(record) ? find(record, declared) : undefined;
    if (!image) return undefined;
    const { fields, next } = image;
    for (const field in fields) {
      // Most updates keep the id, and the new row is judged anyway.
      if (fields[field] === next[field]) continue;
      const column = declared.columnOf(field);
      try {
        if (column?.identifies && isSought(column, image.decode(field, column))) return image.without();
      } catch {
        // What cannot be decoded is no id.
      }
    }
    return undefined;
  };
}

/** Debezium follows each delete with a record that is empty or `null`. It is no row, and no reason for an alarm. */
export function isTombstone(changes: ChangesOptions | undefined, text: string): boolean {
  return changes?.format === 'debezium' && /^(null\s*)?$/.test(text);
}
