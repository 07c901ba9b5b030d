import { sumOf } from '../../model/core/lists';
import { cause } from '../../model/files/read-causes';
import type { Delimiter } from '../../model/files/read-options';
import { excerpt, FileFault } from '../values/refusal';
import { kindOf } from '../values/signs';
import { startsWithMisfit } from './footer';
import { isTypedColumn, startsTyped, type KnownColumn } from './header';
import { isValue } from './headerless';
import { shapeFault } from './line-roles';
import { isBelowGap, type NumberedRow } from './rows';

/** A text as one delimiter would cut it. */
export interface Reading {
  readonly delimiter: Delimiter;
  readonly header?: NumberedRow;
  readonly names: readonly string[];
  readonly body: readonly NumberedRow[];
  /** The lines of one field below the body. */
  readonly tail: readonly NumberedRow[];
}

/** How many lines are neither rows nor notes. */
function misfitsIn({ names, body, tail }: Reading): number {
  const [next] = tail;
  const areNotes = !next || isBelowGap(next, body.at(-1)) || startsWithMisfit(next, startsTyped(body));
  return body.filter((row) => shapeFault(row, names.length)).length + (areNotes ? 0 : tail.length);
}

/** Quotes stay in the fields where they enclose none, as `a,"b;c"` shows when it is cut at the semicolon. */
const quotesIn = ({ names, body }: Reading): number =>
  sumOf([names, ...body.map(({ fields }) => fields)], (fields) => fields.join().split('"').length - 1);

const isText = (field: string): boolean => isValue(field) && kindOf(field) === 'text';

/** Without a header, the declared types show whether each field is in its place. */
const hasWordsIn = ({ body }: Reading, columns: readonly KnownColumn[]): boolean =>
  body.every(({ fields }) => columns.some(({ type }, at) => isTypedColumn(type) && isText((fields[at] ?? '').trim())));

/**
 * Chooses between the best reading and others that cut the same first row. Where another fits the rows as well, and
 * nothing exact tells them apart, it asks.
 */
export function withoutRivals<T extends Reading>(
  text: string,
  best: T,
  others: readonly T[],
  columns: readonly KnownColumn[] = [],
): T {
  let left = [best, ...others.filter((other) => misfitsIn(other) <= misfitsIn(best))];
  const flaws: ((reading: Reading) => number)[] = [
    ({ delimiter }) => +!text.startsWith(`sep=${delimiter}`),
    (reading) => +(!reading.header && hasWordsIn(reading, columns)),
    quotesIn,
  ];
  for (const flaw of flaws) {
    if (left.length === 1) break;
    const fewest = Math.min(...left.map(flaw));
    left = left.filter((reading) => flaw(reading) === fewest);
  }
  const first = best.header ?? best.body[0];
  if (left.length === 1 || !first) return left[0] as T;
  const choices = left.map(({ delimiter }) => `'${delimiter.replace('\t', '\\t')}'`).join(' or ');
  throw new FileFault({
    line: first.line,
    value: excerpt(first.text),
    cause: cause('eitherDelimiter', choices),
  });
}
