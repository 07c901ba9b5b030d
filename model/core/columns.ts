import { parseType, type ColumnType, type Field } from './column-types';
import { CONTRACT_RULES, readContract, type Contract } from './contracts';
import { messageOf } from './errors';
import type { Faults, Resolved } from './faults';
import { description, either, flag, isRecord, listOf, matching, text } from './rules';
import { count, show } from './text';

export interface Column extends Field {
  readonly required: boolean;
  /** Other names that inputs use for it, with its former names. */
  readonly aliases: readonly string[];
  /** From `renamedFrom`, in lower case. Files that were written before a rename hold its values under these. */
  readonly formerNames?: readonly string[];
  readonly comment?: string;
  readonly contract?: Contract;
  /** As it is declared. Where it is not, lineage decides: see `Sensitivity`. */
  readonly sensitive?: boolean;
  /** The subject whose ids it holds, which `erase` looks for. */
  readonly identifies?: string;
}

export const MOST_COLUMNS = 1000;

const columnName = matching(
  /^[A-Za-z_]\w{0,126}$/,
  'up to 127 letters, digits and underscores, not starting with a digit',
);

/** A column that Lakewright fills in. */
export function generatedColumn(name: string, comment: string): Column {
  return { name, type: { kind: 'string' }, required: true, aliases: [], comment };
}

const RULES = {
  type: text(131_072),
  required: flag,
  aliases: listOf(text(255)),
  comment: description,
  sensitive: flag,
};

/** Only the columns that input lands in take these. Elsewhere nothing would enforce them. */
const DATASET_RULES = {
  ...RULES,
  ...CONTRACT_RULES,
  renamedFrom: either(columnName, listOf(columnName)),
  identifies: matching(/^[a-z][a-z\d_]{0,39}$/, "a word in lower case, like 'customer'"),
};

/** Each of their values has one form as text. */
export const ID_KINDS: readonly ColumnType['kind'][] = ['string', 'int', 'bigint'];

/** Checks and resolves a declaration's `columns`. Names come out in lower case, as Glue stores them. */
export function readColumns(faults: Faults, input: unknown, reserved: readonly string[] = []): Column[] {
  return readAll(faults, input, reserved, RULES);
}

/** The same for a stream or a file set, whose columns take more options. */
export function readDatasetColumns(faults: Faults, input: unknown, reserved: readonly string[]): Column[] {
  return readAll(faults, input, reserved, DATASET_RULES);
}

function readAll(faults: Faults, input: unknown, reserved: readonly string[], rules: typeof RULES): Column[] {
  if (input === undefined) return [];
  const entries = isRecord(input) ? Object.entries(input) : [];
  if (entries.length === 0 || entries.length > MOST_COLUMNS) {
    faults.add(
      `columns has ${count(entries.length, 'entry', 'entries')}. Declare 1 to ${MOST_COLUMNS}, as in { city: 'string' }.`,
    );
  }
  const owners = new Map<string, string>();
  return entries.map(([name, options]) => {
    const column = readColumn(faults, name, options, rules);
    if (reserved.includes(column.name)) {
      faults.add(`columns.${name} has the name of a generated column. Rename it, and list "${name}" in its aliases.`);
    }
    for (const former of column.formerNames?.filter((each) => reserved.includes(each)) ?? []) {
      faults.add(
        `columns.${name}.renamedFrom is "${former}", which is a generated column. List it in aliases instead.`,
      );
    }
    // Aliases match exactly before they match in another case, so `Id` can be the alias of a column beside `id`.
    for (const key of new Set([column.name, ...column.aliases])) {
      const owner = owners.get(key);
      if (owner) faults.add(`columns.${owner} and columns.${name} both answer to "${key}". Rename one.`);
      owners.set(key, name);
    }
    return column;
  });
}

function readColumn(faults: Faults, name: string, input: unknown, rules: typeof RULES): Column {
  const path = `columns.${name}`;
  faults.value(`the name of ${path}`, name, columnName);
  const given: Resolved<typeof DATASET_RULES> = faults.options(
    path,
    typeof input === 'string' ? { type: input } : input,
    rules,
    ['type'],
  );
  const { required, aliases, comment, sensitive, identifies } = given;
  const type = readType(faults, path, given.type ?? 'string');
  const formerNames = [...new Set([given.renamedFrom ?? []].flat().map((former) => former.toLowerCase()))];
  if (formerNames.includes(name.toLowerCase())) faults.add(`${path}.renamedFrom has its own name. Remove that.`);
  const contract = readContract(faults, path, type, given);
  if (identifies && (!ID_KINDS.includes(type.kind) || given.type === 'json')) {
    faults.add(`${path}.identifies needs the type string, int or bigint. Give the id a column of its own.`);
  }
  return {
    name: name.toLowerCase(),
    type,
    required: required ?? false,
    aliases: [...new Set([...(aliases ?? []), ...formerNames])],
    ...(formerNames.length > 0 && { formerNames }),
    ...(comment && { comment }),
    ...(contract && { contract }),
    ...(sensitive !== undefined && { sensitive }),
    ...(identifies && { identifies }),
  };
}

function readType(faults: Faults, path: string, source: string): ColumnType {
  try {
    return parseType(source);
  } catch (error) {
    faults.add(`${path} has the type ${show(source)}. ${messageOf(error)}`);
    return { kind: 'string' };
  }
}
