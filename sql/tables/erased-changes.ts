import { trinoType, type Field } from '../../model/core/column-types';
import { quoteName, quoteText } from '../../model/core/sql-text';
import { LINE, type ChangeOutline } from '../../model/privacy/erased-changes';
import { DELETED } from '../../model/tables/names';
import type { KeyedSpec, Source } from '../../model/tables/spec';

/**
 * A delete in the place of each erased change, for `newestSelect`. Its key comes from a change that is left.
 * Its mark as a delete is null, which hides it as true does, but loses a tie in a stream to any change that is there.
 * @param changes a FROM clause with the changes at hand.
 */
export function erasedDeletes(table: KeyedSpec, changes: string): string {
  const { sources, key, columns, carried } = table;
  const { salt, hashed, plain } = table.outline as ChangeOutline;
  const item = (path: string): string => `json_extract_scalar(e.${LINE}, '$.${path}')`;
  const noted = ({ name, type }: Field): string => {
    const index = plain.findIndex((column) => column.name === name);
    return `TRY_CAST(${index >= 0 ? item(`values[${index}]`) : 'NULL'} AS ${trinoType(type)})`;
  };
  const valueOf = (column: Field): string =>
    key.includes(column.name) ? `k.${quoteName(column.name)}` : noted(column);
  const values = [...columns, ...carried].map((column) => `${valueOf(column)} AS ${quoteName(column.name)}`);
  const parts = hashed.map(({ name }) => `lower(to_hex(to_utf8(CAST(k.${quoteName(name)} AS varchar))))`);
  const matches = [
    `${item('hash')} = lower(to_hex(sha256(to_utf8(${[quoteText(salt), ...parts].join(" || ' ' || ")}))))`,
    ...plain.filter(({ name }) => key.includes(name)).map((column) => `${noted(column)} = ${valueOf(column)}`),
    // A line applies only to a table with the same key and order, whatever those columns were called then.
    ...[...hashed, ...plain].map(
      ({ name, aliases }, index) => `${item(`columns[${index}]`)} IN (${[name, ...aliases].map(quoteText).join(', ')})`,
    ),
    `${item(`columns[${hashed.length + plain.length}]`)} IS NULL`,
  ];
  return `SELECT ${values.join(', ')}, CAST(NULL AS boolean) AS ${DELETED}
FROM (SELECT DISTINCT ${key.map(quoteName).join(', ')} ${changes}) k
JOIN ${quoteName((sources[1] as Source).relation)} e ON ${matches.join(' AND ')}`;
}
