import { compileSql, findRelation, typesOnly } from './catalog';
import { relationsOf } from './declared-relations';
import { mayRunOnAthena } from './errors';
import type { Catalog } from './scope';
import { typeName } from './types';
import { isJson } from '../../model/core/column-types';
import { LakewrightError } from '../../model/core/errors';
import { namedTables } from '../../model/core/named-tables';
import { STRING } from '../../model/core/sql-text';
import { isView, withSources } from '../../model/platform/catalog';
import { namesOf, type Deployment } from '../../model/platform/deployment';
import { savedQuerySql, type SavedQuery } from '../../model/views/saved-query';
import type { DerivedTable } from '../../model/tables/derived-table';
import type { Job } from '../../model/tables/graph';
import { renderSql, sql } from '../../model/views/sql';
import { viewSql, type View } from '../../model/views/view';

function statementOf(declaration: View | SavedQuery | Job): string {
  switch (declaration.kind) {
    case 'view':
    case 'derived-table':
      return viewSql(declaration);
    case 'query':
      return savedQuerySql(declaration, () => 'NULL');
    case 'keyed-table':
      return renderSql(sql`SELECT 1 FROM ${declaration.from} WHERE ${declaration.deletedWhen ?? true}`);
    case 'check':
      return renderSql(declaration.sql);
  }
}

/** A `json` column is text. The cast of a JSON value to text fails for an object, and takes the quotes off a string. */
function checkJsonColumns({ tableColumns, sql }: View | DerivedTable, catalog: Catalog, place: string): void {
  const declared = tableColumns.filter(({ type }) => isJson(type)).map(({ name }) => name);
  if (declared.length === 0) return;
  for (const { name, type } of compileSql(`SELECT * FROM (\n${renderSql(sql)}\n)`, catalog, place).columns) {
    if (typeName(type) !== 'json' || !declared.includes(`${name}`.toLowerCase())) continue;
    throw new LakewrightError(
      `${place}"${name}" is a JSON value, but a json column holds its text. Put it in json_format().`,
    );
  }
}

/**
 * Glue and Athena store SQL unread, so a mistake would show only when someone runs it. This throws for SQL that Athena
 * is known to refuse, such as a column that its table no longer has. What the local lake does not know passes.
 */
export function checkSql(declaration: View | SavedQuery | Job, deployment: Deployment): void {
  if (declaration.kind === 'view' || declaration.kind === 'query') return checkStatement(declaration, deployment);
  // The writer must find each source by its name, also in the views that a job reads.
  const views = withSources(declaration.uses).filter(isView) as View[];
  for (const each of [...views, declaration]) checkStatement(each, deployment, declaration);
}

/** A name in plain text would bring neither the order of creation, nor the grants, nor a refresh after an erasure. */
function checkNames(declaration: View | SavedQuery | Job, { platform }: Deployment, job?: Job): void {
  const databases = platform.environments.map((environment) => namesOf(platform, environment).database);
  const [used, declared] = [relationsOf(declaration.uses), relationsOf(platform.declarations)];
  const place = `${declaration.kind} "${declaration.name}": `;
  for (const path of namedTables(statementOf(declaration), STRING)) {
    const [name = '', database] = path.toReversed();
    const isOwn = database !== undefined && databases.includes(database);
    if (job && isOwn) {
      throw new LakewrightError(
        `${place}"${path.join('.')}" names its database, so ${job.kind} "${job.name}" cannot keep track of it. Write only its declaration in a \${…}.`,
      );
    }
    if ((database === undefined || (isOwn && declaration.kind !== 'query')) && !used.has(name) && declared.has(name))
      throw new LakewrightError(`${place}"${name}" is written as text. Put its declaration in a \${…}.`);
  }
}

function checkStatement(declaration: View | SavedQuery | Job, deployment: Deployment, job?: Job): void {
  // Nothing is downstream of a saved query.
  if (declaration.check || declaration.kind !== 'query') checkNames(declaration, deployment, job);
  if (!declaration.check) return;
  const used = relationsOf(declaration.uses, deployment.platform);
  const catalog = typesOnly((path) => findRelation(used, [deployment.names.database], path));
  const place = `${declaration.kind} "${declaration.name}": `;
  try {
    compileSql(statementOf(declaration), catalog, place);
    if (declaration.kind === 'view' || declaration.kind === 'derived-table')
      checkJsonColumns(declaration, catalog, place);
  } catch (error) {
    if (!mayRunOnAthena(error)) throw error;
  }
}
