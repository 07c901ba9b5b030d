import { count } from '../../model/core/text';
import { coerce, unified } from './casts';
import { locatedAt, refuse } from './errors';
import { compileCondition, compileExpression, compileFilter } from './expressions';
import { matchable } from './functions/conditions';
import { instant } from './functions/dates';
import { sourceOf, type Source } from './rows';
import { Scope, type Field, type Output } from './scope';
import type { Alias, Join, Relation } from './syntax';
import { BIGINT, DOUBLE, typeName, VARCHAR } from './types';
import { eachOf, failIf, fieldsOf, type Value } from './values';

/** @param left the columns to its left, which UNNEST and LATERAL may read. */
export function compileRelation(relation: Relation, outer: Scope, left: readonly Field[] = [], alias?: Alias): Source {
  const { context } = outer;
  const beside = new Scope(context, left, outer);
  return locatedAt(relation.at, () => {
    switch (relation.kind) {
      case 'table': {
        const { path } = relation;
        const rows = (path.length === 1 && context.named.get(path.join())) || context.catalog.table(path);
        if (!rows.files) return sourceOf(rows, context, path.at(-1));
        const columns = [...rows.columns, { name: '$path', type: VARCHAR }];
        const { sql, fields } = sourceOf({ sql: rows.files.sqlWithPath, columns }, context, path.at(-1));
        return { sql, fields: fields.map((field, index) => ({ ...field, isHidden: index === rows.columns.length })) };
      }
      case 'derived':
        return sourceOf(context.compile(relation.query, relation.lateral ? beside : outer), context);
      case 'unnest': {
        const operands = relation.operands.map((operand) => compileExpression(operand, beside));
        return unnest(operands, relation.ordinality, beside, alias?.columns?.length);
      }
      case 'aliased': {
        const { sql, fields } = compileRelation(relation.relation, outer, left, relation.alias);
        return {
          sql,
          fields: renamed(
            relation.alias.columns ? fields.filter((each) => !each.isHidden) : fields,
            relation.alias,
          ).map((each) => ({ ...each, table: relation.alias.name })),
        };
      }
      case 'sampled': {
        const { sql, fields } = compileRelation(relation.relation, outer, left);
        const percent = coerce(compileExpression(relation.percent, new Scope(context)), DOUBLE, 'The percentage').sql;
        const share = failIf(`${percent} NOT BETWEEN 0 AND 100`, 'A sample is 0 to 100 percent', `${percent} / 100`);
        // Drawn in WHERE, the number would be drawn once for all the rows of an UNNEST.
        const drawn = `SELECT ${fields.map((field) => field.sql).join(', ')}, random() AS draw FROM ${sql}`;
        const select = `SELECT * EXCLUDE (draw) FROM (${drawn}) WHERE draw < ${share}`;
        const sample = sourceOf({ sql: select, columns: fields }, context);
        return {
          ...sample,
          fields: sample.fields.map((field, index) => ({ ...fields[index], sql: field.sql, type: field.type })),
        };
      }
      case 'join':
        return join(relation, outer, left);
    }
  });
}

export function renamed<T extends Output>(columns: readonly T[], alias: Alias): readonly T[] {
  const names = alias.columns;
  if (!names) return columns;
  if (names.length !== columns.length) {
    refuse(`"${alias.name}" names ${count(names.length, 'column')}, but has ${columns.length}.`);
  }
  return columns.map((column, index) => ({ ...column, name: names[index] }));
}

/** One list for each column that a value unnests to. */
function listsOf({ sql, type }: Value, spreadRows: boolean): (Value & Output)[] {
  if (type.kind === 'map') {
    return [
      { sql: `map_keys(${sql})`, type: type.key },
      { sql: `map_values(${sql})`, type: type.value },
    ];
  }
  if (type.kind !== 'array') return refuse(`UNNEST takes arrays and maps, not ${typeName(type)}.`);
  if (type.element.kind !== 'row' || !spreadRows) return [{ sql, type: type.element }];
  return fieldsOf({ sql: 'e', type: type.element }).map((field) => ({ ...field, sql: eachOf(sql, () => field.sql) }));
}

function unnest(operands: readonly Value[], ordinality: boolean, scope: Scope, namedColumns?: number): Source {
  const spread = operands.flatMap((operand) => listsOf(operand, true));
  // Athena lets one name stand for a whole row, as its manual does throughout.
  const whole = namedColumns !== undefined && namedColumns < spread.length + Number(ordinality);
  const lists = whole ? operands.flatMap((operand) => listsOf(operand, false)) : spread;
  const longest = `greatest(0, ${lists.map(({ sql }) => `len(${sql})`).join(', ')})`;
  const columns = ordinality ? [...lists, { sql: `generate_series(1, ${longest})`, type: BIGINT }] : lists;
  return sourceOf({ sql: `SELECT ${columns.map(({ sql }) => `unnest(${sql})`).join(', ')}`, columns }, scope.context);
}

function join({ side, on, using, ...sides }: Join, outer: Scope, before: readonly Field[]): Source {
  const left = compileRelation(sides.left, outer, before);
  const right = compileRelation(sides.right, outer, [...before, ...left.fields]);
  const joined = (condition?: string): string =>
    `(${left.sql} ${side.toUpperCase()} JOIN ${right.sql}${condition ? ` ON ${condition}` : ''})`;
  const fields = [...left.fields, ...right.fields];
  const compileOn = side === 'inner' ? compileFilter : compileCondition;
  if (!using) return { sql: joined(on && compileOn(on, new Scope(outer.context, fields, outer))), fields };

  const pairs = using.map((name) => {
    const find = (source: Source): Field => {
      const scope = new Scope(outer.context, source.fields);
      return scope.find(name, undefined, sides.right.at) ?? scope.missing(name);
    };
    const found = [find(left), find(right)] as const;
    const [a, b] = unified(found, `The two columns named "${name}"`);
    const sql = side === 'full' ? `coalesce(${a.sql}, ${b.sql})` : side === 'right' ? b.sql : a.sql;
    const condition = [`${instant(a)} = ${instant(b)}`, ...matchable(b)].join(' AND ');
    return { found, condition, merged: { name, sql, type: a.type } };
  });
  const others = fields.filter((field) => !pairs.some(({ found }) => found.includes(field)));
  return {
    sql: joined(pairs.map(({ condition }) => condition).join(' AND ')),
    fields: [...pairs.map(({ merged }) => merged), ...others],
  };
}
