import { Layout, TABLES_ROOT } from '../model/core/layout';
import { SENSITIVE_PARAMETER } from '../model/core/sensitive';
import { DEFINITION_PARAMETER, derivedPrefix } from '../model/tables/names';
import type { Plan } from './plan';
import { matches } from './policies/statements';
import { UnknownValue, Value } from './value';

/** A table with files in S3, as it is once the plans are applied. */
export interface LakeTable {
  readonly name: string;
  /** Each bucket and prefix that may hold its values, as `bucket/tables/events/v1/`. */
  readonly locations: readonly string[];
  /** The stored name of the dataset that it is the table of. */
  readonly dataset?: string;
  readonly sensitive: readonly string[];
}

/** An export has the list among its SerDe's parameters. */
export const MARKED_AT = ['parameters', 'storage_descriptor.ser_de_info.parameters'];

export const sensitiveIn = (table: Value): string[] =>
  MARKED_AT.flatMap((path) => table.at(path).key(SENSITIVE_PARAMETER).text()?.split(',') ?? []);

interface Found extends Pick<LakeTable, 'name' | 'sensitive'> {
  readonly location: string;
  readonly database?: string;
  readonly isDerived: boolean;
}

function read(table: Value): Found[] {
  try {
    const location = /^s3:\/\/(.+?)\/?$/.exec(table.text('storage_descriptor.location') ?? '')?.[1];
    const isDerived = table.at('parameters').key(DEFINITION_PARAMETER).text() !== undefined;
    const [name = '', database] = [table.text('name'), table.text('database_name')];
    return location || isDerived
      ? [{ name, database, isDerived, location: `${location}/`, sensitive: sensitiveIn(table) }]
      : [];
  } catch (error) {
    if (error instanceof UnknownValue) return [];
    throw error;
  }
}

/** The tables of all the plans, changed or not, because a policy of one stack may grant a table of another. */
export function lakeTablesIn(plans: Iterable<Plan>): LakeTable[] {
  const found = [...plans]
    .flatMap(({ resource_changes }) => resource_changes)
    .filter(({ type, mode, change }) => type === 'aws_glue_catalog_table' && mode !== 'data' && change.after)
    .flatMap(({ change }) => read(new Value(change.after, change.after_unknown, false, () => {})));
  // Terraform holds only the view of a derived table. Its files are in the bucket of its database's other tables.
  const buckets = new Map(
    found.flatMap(({ database, isDerived, location }) =>
      isDerived ? [] : [[database, location.split('/')[0]] as const],
    ),
  );
  return found.map((table) =>
    table.isDerived
      ? { ...table, locations: [`${buckets.get(table.database)}/${derivedPrefix(table)}`] }
      : withCopies(table),
  );
}

const IN_LAKE = new RegExp(`^([^/]+)-lake-(\\d{12}-[^/]+)/${TABLES_ROOT}(\\w+)/v\\d+/$`);

/** A dataset's values are also in its earlier versions, sources, rejections, uploads and compacted copy. */
function withCopies(table: Found): LakeTable {
  const [, prefix, place, name] = IN_LAKE.exec(table.location) ?? [];
  if (!name) return { ...table, locations: [table.location] };
  const layout = new Layout();
  const inLake = [
    ...layout.everything({ name }).filter((each) => each !== layout.state({ name })),
    derivedPrefix(table),
  ];
  const locations = [
    table.location,
    ...inLake.map((each) => `${prefix}-lake-${place}/${each}`),
    `${prefix}-landing-${place}/${layout.uploads({ name })}`,
  ];
  return { ...table, dataset: name, locations };
}

/** The tables of which a policy's resource covers some files. */
export function coveredBy(resource: string, tables: readonly LakeTable[]): LakeTable[] {
  const objects = resource === '*' ? resource : /^arn:[^:]*:s3:::(.*)$/s.exec(resource)?.[1];
  if (objects === undefined) return [];
  // Once a pattern has matched the folder, its rest may match any file. So may what follows a star in its last part.
  const folders = [...objects.matchAll(/\//g)].slice(1).map(({ index }) => objects.slice(0, index + 1));
  const patterns = [...folders, objects.replace(/(\/[^/*]*\*)[^/]*$/, '$1')];
  const [literal = ''] = objects.split(/[*?]/);
  const covers = (location: string): boolean =>
    literal.startsWith(location) || (location.startsWith(literal) && patterns.some((each) => matches(each, location)));
  return tables.filter(({ locations }) => locations.some(covers));
}
