import { compileSql, findRelation, typesOnly } from './catalog';
import { relationsOf } from './declared-relations';
import { mayRunOnAthena, refuse } from './errors';
import type { Catalog } from './scope';
import { typeName } from './types';
import { isJson } from '../../model/core/column-types';
import { LakewrightError } from '../../model/core/errors';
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

function checkStatement(declaration: View | SavedQuery | Job, { platform, names }: Deployment, job?: Job): void {
  if (!declaration.check) return;
  const databases = platform.environments.map((environment) => namesOf(platform, environment).database);
  const used = relationsOf(declaration.uses, platform);
  const catalog = typesOnly((path) => {
    const name = path.join('.');
    // A name in plain text would bring neither the order of creation nor the readers' grants.
    if (!used.has(name) && relationsOf(platform.declarations).has(name)) {
      refuse(`"${name}" is written as text. Put its declaration in a \${…}.`);
    }
    if (job && databases.includes(path.at(-2) ?? '')) {
      refuse(
        `"${name}" names its database, so ${job.kind} "${job.name}" cannot keep track of it. Write only its declaration in a \${…}.`,
      );
    }
    return findRelation(used, [names.database], path);
  });
  const place = `${declaration.kind} "${declaration.name}": `;
  try {
    compileSql(statementOf(declaration), catalog, place);
    if (declaration.kind === 'view' || declaration.kind === 'derived-table')
      checkJsonColumns(declaration, catalog, place);
  } catch (error) {
    if (!mayRunOnAthena(error)) throw error;
  }
}
