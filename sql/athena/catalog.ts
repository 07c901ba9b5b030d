import { suggest } from '../../model/core/text';
import { compile } from './compile';
import type { Relation } from './declared-relations';
import { explained, notLocal, NotLocal } from './errors';
import { parseStatement } from './parse-query';
import type { Catalog, Rows } from './scope';
import { declaredType } from './types';

/** Finds a name as Athena does: alone, after the database, or after the catalog and the database. */
export function findRelation(
  relations: ReadonlyMap<string, Relation>,
  databases: readonly string[],
  path: readonly string[],
): Relation {
  const [name = '', database, catalog = 'awsdatacatalog', ...more] = path.toReversed();
  if ((database && !databases.includes(database)) || catalog !== 'awsdatacatalog' || more.length > 0) {
    notLocal(`${path.join('.')}, which is outside the database ${databases.join(' or ')}`);
  }
  const relation = relations.get(name);
  if (relation) return relation;
  throw new NotLocal(`No table or view is named "${name}". ${suggest(name, [...relations.keys()], 'Declared')}`);
}

/** Knows types and no rows: enough to check a statement, or to learn the types of its result. */
export function typesOnly(find: (path: readonly string[]) => Relation): Catalog {
  return {
    table(path) {
      const { columns = notLocal('a folder, whose columns are not declared') } = find(path);
      return { sql: '', columns: columns.map(({ name, type }) => ({ name, type: declaredType(type) })) };
    },
  };
}

/** @param place starts the message of a fault, as in `view "catch": `. */
export function compileSql(sql: string, catalog: Catalog, place = ''): Rows {
  return explained(sql, () => compile(parseStatement(sql).query, catalog), place);
}
