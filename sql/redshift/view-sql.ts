import { hiveType, isScalar, type Field } from '../../model/core/column-types';
import { quoteName } from '../../model/core/sql-text';
import { buildName, DELETED } from '../../model/tables/names';
import type { Build } from '../../model/tables/state';
import { externalName, USERS } from '../../model/warehouse/names';
import type { IcebergViewSpec } from '../../model/warehouse/view-spec';
import { tableName } from './books';
import type { Dialect } from './dialect';

/**
 * The rows of the build in use, as Athena's view shows them. Until the next build is whole, a new column is null and
 * a column with a new type is cast.
 */
export function buildSelect(dialect: Dialect, { source, columns }: IcebergViewSpec, build?: Build): string {
  const stored = (name: string): Field | undefined => build?.columns.find((each) => each.name === name);
  const selected = columns.map(({ name, type }) => {
    const found = stored(name)?.type;
    // A cast would keep Spectrum from skipping files by a filter on the column.
    if (found && hiveType(found) === hiveType(type)) return quoteName(name);
    const value = found && isScalar(found) ? quoteName(name) : 'NULL';
    return `CAST(${value} AS ${dialect.type({ type })}) AS ${quoteName(name)}`;
  });
  if (!build) return `SELECT ${selected.join(', ')} WHERE false`;
  const filter = stored(DELETED) ? ` WHERE NOT ${DELETED}` : '';
  return `SELECT ${selected.join(', ')} FROM ${externalName(buildName({ name: source }, build.id))}${filter}`;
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
