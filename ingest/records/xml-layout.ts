import type { Field } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import type { ReadOptions } from '../../model/files/read-options';
import { stemOf, type Kind, type Level, type XmlSurvey } from './xml-survey';
import type { XmlNode } from './xml-tree';
import { fieldFinder, isLeaf } from './xml-values';

export const SUMMARY = /^((grand|sub)_?)?totals?$|^summary$/i;

export interface XmlRules {
  /** None when a transform takes the rows, whose names then say nothing about the input. */
  readonly columns: readonly Column[];
  readonly noteRows?: ReadOptions['noteRows'];
}

/** Which elements of a text are its rows. */
export interface XmlLayout {
  /** The rows' level. The roots are at 0. */
  readonly depth: number;
  /** The name that the other elements of that level are compared with. Undefined: no element names a column. */
  readonly rowName?: string;
  /** Whether rows may be read before a value that they share. */
  readonly hasLateValues: boolean;
  isRowName(name: string): boolean;
  /** Whether a name is that of a column which the rows leave to the elements around them. */
  isShared(name: string): boolean;
}

/** Whether an element gives its text to the rows beside and below it. */
export const isSharedValue = (layout: XmlLayout, element: XmlNode): boolean =>
  element.closed && isLeaf(element) && !element.fault && layout.isShared(element.name);

/** The first of those that rank highest, with ranks compared item by item. */
function best<Item>(items: readonly Item[], rankOf: (item: Item) => readonly [number, number]): Item | undefined {
  let [found, top]: [Item | undefined, readonly [number, number]] = [undefined, [0, 0]];
  for (const item of items) {
    const rank = rankOf(item);
    if ((rank[0] - top[0] || rank[1] - top[1]) > 0) [found, top] = [item, rank];
  }
  return found;
}

/** The columns that a level names. In a tie, a lone header and trailer do not add up to a row. */
function rankOfLevel({ kinds }: Level): [number, number] {
  const names = new Set<string>();
  let [fullest, isAnyRepeated] = [0, false];
  for (const { declared, isRepeated } of kinds.values()) {
    for (const name of declared) names.add(name);
    fullest = Math.max(fullest, declared.size);
    isAnyRepeated ||= isRepeated;
  }
  return [names.size, +(names.size > 0 && (isAnyRepeated || fullest === names.size))];
}

/**
 * The main kind is the repeated one that names the most columns, or the fullest of all if none is repeated. Another is
 * a kind of row too if it ranks as high, names more columns, has every field of the main one, or is repeated beside it.
 */
function rowKinds(all: readonly Kind[], columnsOf: (kind: Kind) => ReadonlySet<Field | undefined>): Kind[] {
  if (all.length < 2) return [...all];
  const kinds = all.every(({ name }) => SUMMARY.test(name)) ? all : all.filter(({ name }) => !SUMMARY.test(name));
  const main = best(kinds, (kind) => [+kind.isRepeated, columnsOf(kind).size]) as Kind;
  const [columns, undeclared] = [[...columnsOf(main)], [...main.undeclared]];
  const others = kinds.filter((kind) => {
    const own = columnsOf(kind);
    if (own.size > columns.length) return true;
    if (kind.isRepeated === main.isRepeated && own.size === columns.length) return kind !== main;
    if (kind.isRepeated && [...kind.parents].some((parent) => main.parents.has(parent))) return true;
    return columns.every((column) => own.has(column)) && undeclared.every((name) => kind.undeclared.has(name));
  });
  return [main, ...others];
}

/** The rows are at the level that names the most columns. Failing that, they are the roots, or the items of a list. */
export function xmlLayout({ levels, isList }: XmlSurvey, { columns, noteRows }: XmlRules): XmlLayout {
  const find = fieldFinder(columns);
  const level = best(levels, rankOfLevel);
  if (!level) return { depth: isList ? 1 : 0, hasLateValues: false, isRowName: () => true, isShared: () => false };
  const depth = levels.indexOf(level);
  const all = [...level.kinds.values()];
  const certain = rowKinds(all, ({ declared }) => new Set([...declared].map(find)));
  const kinds = noteRows === 'keep' ? all : certain;
  const stems = new Set<string>();
  const own = new Set<Field | undefined>([undefined]);
  for (const { name, declared } of kinds) {
    stems.add(stemOf(name));
    // A row such as <city id="1">Oslo</city> holds the column of its own name too.
    own.add(find(name));
    for (const each of declared) own.add(find(each));
  }
  const isShared = (name: string): boolean => !own.has(find(name));
  const rowName = certain[0]?.name;
  return {
    depth,
    rowName,
    hasLateValues: levels.some(({ late }, at) => at > 0 && at <= depth && [...late].some(isShared)),
    isRowName: (name) => name === rowName || stems.has(stemOf(name)),
    isShared,
  };
}
