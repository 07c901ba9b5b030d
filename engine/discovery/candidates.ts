import { parseType } from '../../model/core/column-types';
import { groupBy } from '../../model/core/lists';
import { SOURCE_FILE } from '../../model/files/files';
import type { Landing } from '../../model/files/manifest';
import { mergeSchemas, schemaOf, type Schema, type SeenField, type SeenType } from '../../ingest/infer/schema';
import { namesInFiles } from './columns';

/**
 * The schemas of uploads that have been inferred and not yet converted. Conversion may still refuse such a file, so its
 * columns join the folder's schema only afterwards. Files that have the same schema share one entry.
 */
export type Candidates = readonly (readonly [schema: Schema, files: readonly string[]])[];

export function withoutFiles(candidates: Candidates, files: ReadonlySet<string>): Candidates {
  const kept = candidates.map(([schema, own]) => [schema, own.filter((file) => !files.has(file))] as const);
  return kept.filter(([, own]) => own.length > 0);
}

export function withFiles(candidates: Candidates, added: ReadonlyMap<string, Schema>): Candidates {
  const entries = [
    ...withoutFiles(candidates, new Set(added.keys())),
    ...[...added].map(([file, schema]) => [schema, [file]] as const),
  ];
  const groups = [...groupBy(entries, ([schema]) => JSON.stringify(schema))];
  return groups.map(([schema, same]) => [JSON.parse(schema) as Schema, same.flatMap(([, files]) => files)]);
}

const storedField = ({ name, type }: SeenField): SeenField => ({ name, type: storedType(type), isStoredName: true });

function storedType(type: SeenType): SeenType {
  if (type.kind === 'struct') return { ...type, fields: type.fields.map(storedField) };
  if (type.kind === 'array') return { ...type, element: storedType(type.element) };
  return type.kind === 'map' ? { ...type, value: storedType(type.value) } : type;
}

/** The columns of rows that are in the table, named as in the files, so that each joins the same column of other files. */
export function schemaOfRows(landed: Landing | undefined): Schema {
  const columns = landed?.columns.filter(({ name }) => name !== SOURCE_FILE.name) ?? [];
  const inFiles = landed && namesInFiles(landed);
  const fields = columns.map(({ name, type }) => storedField({ name, type: parseType(type) }));
  return schemaOf(inFiles ? fields.map(({ name, type }) => ({ name: inFiles.get(name) ?? name, type })) : fields);
}

/**
 * A schema widened by the candidates that may still land.
 * @param earlierRows gives, for any other candidate, the rows of an earlier upload that the schema must hold instead.
 */
export function widenedBy(
  schema: Schema,
  candidates: Candidates,
  mayLand: (file: string) => boolean,
  earlierRows: (file: string) => Landing | undefined,
): Schema {
  const added = candidates.flatMap(([own, files]) => [
    ...(files.some(mayLand) ? [own] : []),
    ...files.filter((file) => !mayLand(file)).map((file) => schemaOfRows(earlierRows(file))),
  ]);
  return added.reduce(mergeSchemas, schema);
}
