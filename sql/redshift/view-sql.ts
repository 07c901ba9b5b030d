import { hiveType, isScalar, type Field } from '../../model/core/column-types';
import { quoteName } from '../../model/core/sql-text';
import { buildName } from '../../model/tables/names';
import type { Build } from '../../model/tables/state';
import { externalName, USERS } from '../../model/warehouse/names';
import type { IcebergViewSpec } from '../../model/warehouse/view-spec';
import { visibleRows } from '../tables/statements';
import { tableName } from './books';
import type { Dialect } from './dialect';

/** Redshift cuts an Iceberg table's text to this many bytes, without an error. */
const ICEBERG_TEXT_BYTES = 16_384;
/** A cut within a character can leave up to three bytes fewer. */
const LONGEST_WHOLE_TEXT = ICEBERG_TEXT_BYTES - 4;

/**
 * Fails on a text that may have been cut. A view cannot raise an error, so it casts the message to a number.
 * The cast is outside the CASE, so the result does not depend on which branches Redshift evaluates.
 */
function wholeText(name: string): string {
  const message = `Text of over ${LONGEST_WHOLE_TEXT} bytes may be cut. Read it in Athena`;
  const length = `CASE WHEN OCTET_LENGTH(${quoteName(name)}) > ${LONGEST_WHOLE_TEXT} THEN '${message}' ELSE '${ICEBERG_TEXT_BYTES}' END`;
  return `LEFT(${quoteName(name)}, CAST(${length} AS INTEGER))`;
}

/**
 * The rows of the build in use, as Athena's view shows them. Until the next build is whole, a new column is null and
 * a column with a new type is cast.
 */
export function buildSelect(dialect: Dialect, { source, columns }: IcebergViewSpec, build?: Build): string {
  const stored = (name: string): Field | undefined => build?.columns.find((each) => each.name === name);
  const selected = columns.map(({ name, type }) => {
    const found = stored(name)?.type;
    const value = found?.kind === 'string' ? wholeText(name) : found && isScalar(found) ? quoteName(name) : 'NULL';
    // A cast would keep Spectrum from skipping files by a filter on the column.
    if (found && hiveType(found) === hiveType(type)) return `${value} AS ${quoteName(name)}`;
    return `CAST(${value} AS ${dialect.type({ type })}) AS ${quoteName(name)}`;
  });
  if (!build) return `SELECT ${selected.join(', ')} WHERE false`;
  return `SELECT ${selected.join(', ')} FROM ${externalName(buildName({ name: source }, build.id))}${visibleRows(build)}`;
}

export const dropView = (name: string): string => `DROP VIEW IF EXISTS ${tableName(name)}`;

/** Replacing a view keeps the grants on it, but Redshift allows that only with the same columns. */
export function putView(name: string, select: string): string[] {
  return [
    `CREATE OR REPLACE VIEW ${tableName(name)} AS ${select} WITH NO SCHEMA BINDING`,
    `GRANT SELECT ON ${tableName(name)} TO ${USERS.reader}`,
    // An export that read the view would go out of date unnoticed, and could copy a sensitive column without its mark.
    `REVOKE ALL ON ${tableName(name)} FROM ${USERS.loader}`,
  ];
}
