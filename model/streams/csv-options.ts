import type { Faults } from '../core/faults';
import { listOf, text } from '../core/rules';
import { repeated, show } from '../core/text';

export interface CsvOptions {
  /**
   * The header that a record leaves out: the names of its fields, in order. The order of `columns` never matters.
   * @default a record of CSV without a header is rejected
   */
  readonly header?: readonly string[];
  /** Fields that a transform gets as they were typed, though they look like numbers or dates. @default none */
  readonly asTyped?: readonly string[];
}

export function readCsvOptions(faults: Faults, input: unknown, hasTransform: boolean): CsvOptions {
  const csv = faults.options('csv', input, { header: listOf(text()), asTyped: listOf(text()) });
  if (csv.header?.length === 0) faults.add('csv.header is empty. Name the fields, or remove it.');
  for (const name of repeated((csv.header ?? []).map((each) => each.toLowerCase()))) {
    faults.add(`csv.header has ${show(name)} twice. Give each field its own name.`);
  }
  if (csv.asTyped && !hasTransform) {
    faults.add('csv.asTyped applies to a transform only. Remove it, and declare such fields as string columns.');
  }
  return csv;
}
