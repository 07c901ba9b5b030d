import { hiveType } from '../../model/core/column-types';
import type { Declaration, Table } from '../../model/core/declaration';
import { DeclarationError } from '../../model/core/errors';
import { withSources } from '../../model/platform/catalog';
import type { Platform } from '../../model/platform/platform';
import { contentsOf } from '../../model/warehouse/declarations';
import { Sensitivity } from './sensitive-columns';

/** A reader group, a dashboard, or a table or view of the warehouse, from which the warehouse's reader can select. */
type Reader = Declaration & { readonly sensitive?: boolean };

const placeOf = ({ kind, name }: Declaration): string => `${kind} "${name}"`;
const variableOf = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** A table with the other columns of one that a reader lists. It is stored apart, so it grants nothing on its sources. */
function standIn(listed: Declaration, sensitivity: Sensitivity): string | undefined {
  const hidden = sensitivity.columnsOf(listed);
  const { columns, tableColumns = [] } = listed as Partial<Table> & { readonly columns?: Table['tableColumns'] };
  const open = (columns ?? tableColumns).filter(({ name }) => !hidden.has(name));
  if (open.length === 0) return undefined;
  const types = open.map(({ name, type }) => `${name}: '${hiveType(type)}'`).join(', ');
  const select = `SELECT ${open.map(({ name }) => `"${name}"`).join(', ')} FROM \${${variableOf(listed.name)}}`;
  return `derivedTable('${listed.name}_public', { columns: { ${types} }, sql: sql\`${select}\` })`;
}

function errorsOf(reader: Reader, sensitivity: Sensitivity): string[] {
  if (reader.sensitive) return [];
  return reader.uses.flatMap((listed) => {
    // Athena reads a view's tables as its caller, who can then read their files in S3 too.
    const holder = [listed, ...withSources([listed])].find((table) => sensitivity.columnsOf(table).size > 0);
    const [found] = holder ? sensitivity.columnsOf(holder) : [];
    if (!holder || !found) return [];
    const [column, origin] = [`${holder.name}.${found[0]}`, found[1]];
    const what = `the sensitive column ${column}${origin === column ? '' : `, which comes from ${origin}`}`;
    if (reader.kind === 'warehouse-table') {
      return `${placeOf(reader)}: the warehouse's reader could select ${what}. Set sensitive: true if it may.`;
    }
    const path = holder === listed ? '' : ` through ${placeOf(listed)}, because a view hides nothing of its tables`;
    const table = standIn(listed, sensitivity);
    const instead = table ? `, or give it this table in place of "${listed.name}": ${table}` : '.';
    return `${placeOf(reader)}: it could read ${what}${path}. Set sensitive: true if it may${instead}`;
  });
}

/** Throws a declaration error for each reader that could reach a sensitive column and does not say that it may. */
export function assertSensitiveAccess(platform: Platform, readers?: readonly Reader[]): void {
  const { tables, views } = contentsOf(platform.warehouse);
  const all = readers ?? [...platform.readers, ...platform.dashboards, ...tables, ...views];
  const errors = all.flatMap((reader) => errorsOf(reader, Sensitivity.of(platform)));
  if (errors.length > 0) throw new DeclarationError(errors);
}
