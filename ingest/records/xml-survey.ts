import { isScalar } from '../../model/core/column-types';
import { count } from '../../model/core/text';
import type { XmlNode } from './xml-tree';
import { isLeaf, namesIn, type TypeFinder } from './xml-values';

const MOST_NAMES = 250_000;

/** `row1` and `row2` count as one name. */
export const stemOf = (name: string): string => name.replace(/(?<!\d)\d+$/, '#');

/** The names of attributes and children that mean a column, and the stems of the others. */
interface Fields {
  readonly declared: Set<string>;
  readonly undeclared: Set<string>;
}

/** The elements of one name at one level, as far as they name a column. */
export interface Kind extends Fields {
  readonly name: string;
  /** The stems of their parents' names. */
  readonly parents: Set<string>;
  /** Whether one parent has several. */
  isRepeated: boolean;
  lastParent?: number;
}

export interface Level {
  /** By the stem of the name. */
  readonly kinds: Map<string, Kind>;
  /** The columns that have a value here in a later block than their parent's start tag. */
  readonly late: Set<string>;
}

/** Sums up the shape of a whole text, in memory that grows with its different names and not with its length. */
export class XmlSurvey {
  /** The roots are at level 0. */
  readonly levels: Level[] = [];
  /** The names of the children that each open element had in earlier blocks. */
  private readonly earlier = new Map<XmlNode, Fields>();
  private names = 0;
  private list?: { readonly root: XmlNode; item?: string; isMixed: boolean; isStructured: boolean };

  constructor(private readonly typeOf: TypeFinder) {}

  /** Whether the first root holds nothing but structured elements of one name. */
  get isList(): boolean {
    return this.list?.root.attributes.length === 0 && this.list.isStructured && !this.list.isMixed;
  }

  /** Takes in the elements that have ended. They must be pruned before the next call. */
  add(document: XmlNode): this {
    const [root] = document.children;
    const list = (this.list ??= root && { root, isMixed: false, isStructured: false });
    if (list && list.root === root) {
      for (const child of root.children) {
        list.isMixed ||= child.name !== (list.item ??= child.name);
        list.isStructured ||= !isLeaf(child);
      }
    }
    this.walk(document, 0, true);
    return this;
  }

  /** @param mayHoldRows false within the value of a nested column. */
  private walk(parent: XmlNode, depth: number, mayHoldRows: boolean): void {
    const level = (this.levels[depth] ??= { kinds: new Map(), late: new Set() });
    const isResumed = this.earlier.has(parent);
    for (const child of parent.children) {
      if (isLeaf(child)) {
        if (isResumed && this.typeOf(child.name)) this.remember(level.late, child.name);
        continue;
      }
      const type = depth > 0 ? this.typeOf(child.name) : undefined;
      const mayBeRow = mayHoldRows && (!type || isScalar(type));
      this.walk(child, depth + 1, mayBeRow);
      if (!child.closed) continue;
      if (mayBeRow) this.note(child, parent, level);
      this.forget(child);
    }
    if (parent.closed) return;
    const fields = this.earlier.get(parent) ?? { declared: new Set(), undeclared: new Set() };
    this.earlier.set(parent, fields);
    if (mayHoldRows) this.addNames(fields, namesIn(parent));
  }

  private note(element: XmlNode, parent: XmlNode, { kinds }: Level): void {
    const names = namesIn(element);
    const earlier = this.earlier.get(element);
    if (!earlier?.declared.size && !names.some(this.typeOf)) return;
    const name = stemOf(element.name);
    let kind = kinds.get(name);
    if (!kind) {
      kind = { name: element.name, declared: new Set(), undeclared: new Set(), parents: new Set(), isRepeated: false };
      kinds.set(name, kind);
    }
    if (kind.lastParent === parent.id) kind.isRepeated = true;
    else this.remember(kind.parents, stemOf(parent.name));
    kind.lastParent = parent.id;
    // Without its end tag, an element holds what follows it, and that is no field of its kind.
    this.addNames(kind, element.fault ? names.filter(this.typeOf) : names);
    for (const each of earlier?.declared ?? []) this.remember(kind.declared, each);
    if (element.fault) return;
    for (const each of earlier?.undeclared ?? []) this.remember(kind.undeclared, each);
  }

  private addNames({ declared, undeclared }: Fields, names: readonly string[]): void {
    for (const name of names) {
      if (declared.has(name)) continue;
      if (this.typeOf(name)) this.remember(declared, name);
      else this.remember(undeclared, stemOf(name));
    }
  }

  private remember(names: Set<string>, name: string): void {
    if (names.has(name)) return;
    names.add(name);
    if (++this.names > MOST_NAMES) throw new Error(`its XML has more than ${count(MOST_NAMES, 'different name')}.`);
  }

  private forget(element: XmlNode): void {
    const fields = this.earlier.get(element);
    if (!fields) return;
    this.names -= fields.declared.size + fields.undeclared.size;
    this.earlier.delete(element);
  }
}
