import type { Column } from './columns';

/** A Glue table has this parameter if some of its columns are sensitive. It lists them with commas, for review to read. */
export const SENSITIVE_PARAMETER = 'lakewright.sensitive';

export const HIDDEN = '(hidden)';

type Marks = Pick<Column, 'sensitive' | 'identifies'>;

/**
 * A broken row can put a sensitive value in any column, so the messages about such a dataset quote no value at all.
 * Nor do those about people who can be erased, because no erasure reaches a log.
 */
export const hidesValues = ({ columns = [] }: { readonly columns?: readonly Marks[] }): boolean =>
  columns.some(({ sensitive, identifies }) => sensitive || identifies);

/** The places where Lakewright's messages quote input. */
const QUOTATIONS = [
  /(?<=^(?:\S+|The row) is ).*(?=, (?:which|but) )/s,
  /(?<=gave the number |wrote it as )\S*\d/g,
  // From the first double quote to the last. A value that is cut short ends in an ellipsis instead.
  /"(?:.*["…]|.*)/s,
];

export function withoutValues(message: string): string {
  return QUOTATIONS.reduce((text, quotation) => text.replace(quotation, HIDDEN), message);
}

/** The column that a path such as `tags.home[2]` starts in. The rest may hold the keys of a map, which are values. */
export const columnOfPath = (path: string): string => /^\.?[^.[]*/.exec(path)?.[0] ?? '';
