import { Skipped, Unreadable } from './unreadable';
import { isSharedValue, SUMMARY, type XmlLayout, type XmlRules } from './xml-layout';
import type { XmlNode, XmlTree } from './xml-tree';
import { isLeaf, namesIn, objectOf, typeFinder, type TypeFinder } from './xml-values';

export type XmlInput = Record<string, unknown> | Unreadable;

type Values = XmlNode['attributes'];

function faultIn(element: XmlNode): string | undefined {
  return element.children.reduce((fault, child) => fault ?? faultIn(child), element.fault);
}

/** Takes the rows out of a tree as they end. */
export class XmlRows {
  private readonly typeOf: TypeFinder;
  /** The first name at the rows' level that has attributes or children. */
  private firstName?: string;
  private readonly misplaced: Unreadable[] = [];

  /** @param ahead what each element that spans blocks shares with its rows, by its id. */
  constructor(
    private readonly tree: XmlTree,
    private readonly layout: XmlLayout,
    private readonly rules: XmlRules,
    private readonly ahead?: ReadonlyMap<number, Values>,
  ) {
    this.typeOf = typeFinder(rules.columns);
  }

  take(): XmlInput[] {
    const rows: XmlInput[] = [];
    this.drain(this.tree.document, this.layout.depth, rows, []);
    // These come last, so that they take no row's id.
    return this.tree.document.closed ? rows.concat(this.misplaced) : rows;
  }

  /**
   * Takes the finished rows that lie `depth` levels below the children of `parent` out of the tree.
   * @param outer the values that the elements around `parent` give its rows.
   */
  private drain(parent: XmlNode, depth: number, rows: XmlInput[], outer: Values): void {
    const { layout, tree } = this;
    const isValue = (child: XmlNode): boolean => parent !== tree.document && isSharedValue(layout, child);
    const own = parent.attributes
      .filter(([name]) => layout.isShared(name))
      .concat(this.ahead?.get(parent.id) ?? parent.children.filter(isValue).map(({ name, text }) => [name, text]));
    const shared = outer.filter(([name]) => !own.some(([inner]) => inner === name)).concat(own);
    for (const child of parent.children) {
      if (isValue(child)) continue;
      if (depth > 0) {
        this.drain(child, depth - 1, rows, shared);
        this.noteIfMisplaced(child);
      } else {
        if (tree.knownUnended.has(child.id))
          for (const row of this.swallowedBy(child)) rows.push(this.inputOf(row, shared));
        if (!child.closed) tree.assertShort(child);
        else if (this.isInput(child, parent)) rows.push(this.inputOf(child, shared));
      }
    }
    if (parent.closed) {
      if (parent.fault) rows.push(new Unreadable(parent.fault, `<${parent.name}>`));
      return;
    }
    const keepsValues = !this.ahead?.has(parent.id);
    parent.children = parent.children.filter((child) => !child.closed || (keepsValues && isValue(child)));
    if (parent.hasChildren) parent.text = '';
  }

  /** Nothing else would show a row that stands above the rows' level and has only attributes. */
  private noteIfMisplaced(element: XmlNode): void {
    const { name, line, closed, hasChildren, fault } = element;
    if (!closed || hasChildren || fault || !this.layout.isRowName(name) || !namesIn(element).some(this.typeOf)) return;
    const reason = `<${name}> on line ${line} stands above the level of the other rows. Put it beside them.`;
    this.misplaced.push(new Unreadable(reason, JSON.stringify(objectOf(element, this.typeOf))));
  }

  /** Text beside the rows, such as a count or a title, is about the list. */
  private isInput(element: XmlNode, parent: XmlNode): boolean {
    if (!isLeaf(element)) this.firstName ??= element.name;
    if (!isLeaf(element) || element.fault || element.name === this.firstName) return true;
    return parent === this.tree.document || this.typeOf(element.name) !== undefined;
  }

  /**
   * Takes out of a row without an end tag the rows of other names that follow it. A child that has no row's name, but
   * names as many columns as come before it, is rejected by itself so that it is counted.
   */
  private swallowedBy(row: XmlNode): XmlNode[] {
    const columnsIn = (element: XmlNode): Set<string> => new Set(namesIn(element).filter(this.typeOf));
    const [own, swallowed]: [XmlNode[], XmlNode[]] = [[], []];
    const columns = columnsIn({ ...row, children: [] });
    for (const child of row.children) {
      const named = child.closed && !this.typeOf(child.name) ? columnsIn(child).size : 0;
      const isRow = named > 0 && this.layout.isRowName(child.name);
      const mayBeRow = named > 0 && !isRow && named >= columns.size;
      if (mayBeRow)
        child.fault ??= `<${child.name}> could be a row, or a part of the <${row.name}> on line ${row.line}, which has no end tag.`;
      (isRow || mayBeRow ? swallowed : own).push(child);
      if (this.typeOf(child.name)) columns.add(child.name);
    }
    row.children = own;
    row.start = swallowed.at(-1)?.start ?? row.start;
    return swallowed;
  }

  private inputOf(element: XmlNode, shared: Values): XmlInput {
    const { name } = element;
    const { rowName = this.firstName } = this.layout;
    const own = objectOf(element, this.typeOf);
    if (rowName && name !== rowName && SUMMARY.test(name))
      return new Unreadable(`<${name}> sums up the <${rowName}> rows. Take it out.`, JSON.stringify(own));
    const isRow = this.layout.isRowName(name);
    const around = isRow && shared.length > 0 && objectOf({ attributes: shared, children: [], text: '' }, this.typeOf);
    const row = around ? { ...around, ...own } : own;
    const fault = faultIn(element);
    if (fault) return new Unreadable(fault, JSON.stringify(row));
    if (isRow) return row;
    if (this.rules.noteRows === 'skip') return new Skipped(`A note beside the <${rowName}> rows.`, JSON.stringify(own));
    if (isLeaf(element) && this.typeOf(name)) {
      const stray = `<${name}> on line ${element.line} stands outside the <${rowName}> rows, which have that column themselves. `;
      return new Unreadable(
        `${stray}Set read.noteRows to 'skip' to leave it out.`,
        JSON.stringify({ [name]: element.text }),
      );
    }
    // Without the shared values, it is rejected like any input that names no column.
    if (!namesIn(element).some(this.typeOf)) return own;
    const doubt =
      `<${name}> on line ${element.line} could be a row, or a note beside the <${rowName}> rows. ` +
      "Set read.noteRows to 'skip' to leave such elements out, or to 'keep' if they are data.";
    return new Unreadable(doubt, JSON.stringify(own), own);
  }
}
