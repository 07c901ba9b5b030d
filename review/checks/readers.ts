import { ALTERED, WRITTEN, type Change, type Check } from '../change';
import { coveredBy, MARKED_AT, sensitiveIn, type LakeTable } from '../lake-tables';
import { code, codeList } from '../notes';
import type { ResourceChange } from '../plan';
import { matches, parsePolicy } from '../policies/statements';
import type { Value } from '../value';
import { isView } from './destruction';
import { renamesIn } from './tables';

/** The roles that refresh, export and erase whatever is downstream of a dataset. No person queries through them. */
const SHARED_ROLES = /^(tables-writer|warehouse-elt-\w+|(stream|files)-\w+-erase)-role$/;
const DATASET_ROLES = /^(?:stream|files|folder)-(\w+)-[\w-]+-role$/;

/** The tables for which a resource is not part of the pipeline. */
function foreignTo({ type, name }: ResourceChange, tables: readonly LakeTable[]): readonly LakeTable[] {
  if (type !== 'aws_iam_role_policy') return tables;
  if (SHARED_ROLES.test(name)) return [];
  const owner = DATASET_ROLES.exec(name)?.[1];
  return owner ? tables.filter(({ dataset }) => dataset !== owner) : tables;
}

const READS = ['s3:getobject', 's3:getobjectversion'];

function tablesRead(holders: readonly Value[], tables: readonly LakeTable[]): LakeTable[] {
  const resources = holders
    .flatMap((holder) => parsePolicy(holder.text('policy') ?? '') ?? [])
    .filter(
      ({ effect, actions }) =>
        effect === 'Allow' && actions.some((action) => READS.some((read) => matches(action.toLowerCase(), read))),
    )
    .flatMap((statement) => statement.resources);
  const covered = new Set(resources.flatMap((resource) => coveredBy(resource, tables)));
  return tables.filter((table) => covered.has(table));
}

/** @param holdersIn the parts of the resource that have a `policy`. */
function newReader(types: readonly string[], holdersIn: (side: Value) => Value[]): Check {
  return {
    topic: 'reader',
    types,
    actions: WRITTEN,
    run(change) {
      const { resource, surroundings, before, after } = change;
      const tables = foreignTo(resource, surroundings.tables);
      if (tables.length === 0) return;
      const already = tablesRead(holdersIn(before), tables);
      const gained = tablesRead(holdersIn(after), tables).filter((table) => !already.includes(table));
      for (const { name, sensitive } of gained.filter((table) => table.sensitive.length > 0)) {
        change.block(`can now read ${code(name)}, with the sensitive ${codeList(sensitive)}`);
      }
      const open = gained.filter((table) => table.sensitive.length === 0);
      if (open.length > 0) change.show(`can now read ${codeList(open.map(({ name }) => name))}`);
    },
  };
}

const newReaders = [
  newReader(
    ['aws_iam_policy', 'aws_iam_role_policy', 'aws_iam_user_policy', 'aws_iam_group_policy', 'aws_s3_bucket_policy'],
    (policy) => [policy],
  ),
  newReader(['aws_iam_role'], (role) => role.items('inline_policy')),
];

/** A view that is no derived table's stores nothing, and its readers are judged by its tables. */
const isPlainView = (change: Change): boolean =>
  isView(change) && !change.surroundings.tables.some(({ name }) => name === change.after.text('name'));

const sensitiveColumns: Check = {
  topic: 'reader',
  types: ['aws_glue_catalog_table'],
  actions: ALTERED,
  run(change) {
    if (!MARKED_AT.some((path) => change.differs(path))) return;
    const [was, now] = [sensitiveIn(change.before), sensitiveIn(change.after)];
    if (was.join() === now.join() || isPlainView(change)) return;
    const has = (table: Value, name: string): boolean =>
      [...table.items('storage_descriptor.columns'), ...table.items('partition_keys')].some(
        (column) => column.text('name') === name,
      );
    const renames = renamesIn(change.after);
    const kept = was.map((name) => renames.get(name) ?? name);
    for (const name of now.filter((each) => !kept.includes(each))) {
      if (has(change.before, name)) change.show(`column ${code(name)} becomes sensitive`);
      else change.block(`whoever reads the table gains the sensitive column ${code(name)}`);
    }
    for (const name of kept.filter((each) => !now.includes(each) && has(change.after, each))) {
      change.block(`column ${code(name)} is no longer sensitive, so any reader may be given it`);
    }
  },
};

export const readerChecks = [...newReaders, sensitiveColumns];
