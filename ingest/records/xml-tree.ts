import { parser as saxParser, type Tag } from 'sax';
import { count } from '../../model/core/text';
import type { XmlElement } from './xml-values';

const DEEPEST = 100;
const MOST_UNENDED = 100_000;
/** Characters of one row, text or comment. */
const LONGEST_PART = 16 * 2 ** 20;
const ABOUT_THE_DOCUMENT = /^(xmlns(:|$)|xsi:|xml:)/;

/** An element with its place in the text. */
export interface XmlNode extends XmlElement {
  /** Counts the start tags, so it is the same in every pass. */
  readonly id: number;
  readonly line: number;
  /** How many characters came before its content. */
  start: number;
  children: XmlNode[];
  closed: boolean;
  /** The first error found in its own tags or text. */
  fault?: string;
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

const notWellFormed = (line: number, cause: string): string => `The XML is not well formed on line ${line}: ${cause}.`;

/** Parses XML as it comes, into a tree from which its reader removes what it has finished with. */
export class XmlTree {
  private readonly parser = saxParser(true);
  private elements = 0;
  readonly document = this.newNode('', []);
  /** The ids of the elements that turned out to have no end tag. */
  readonly unended = new Set<number>();
  private readonly open = [this.document];
  /** What the parser takes to be open, which includes the elements that were ended for it. */
  private readonly tags: XmlNode[] = [];
  /** How many elements the end tag at hand passes over. */
  private passed = 0;
  private lastTagAt = 0;

  /** @param knownUnended from an earlier pass. Each of them ends where the next element of its name starts. */
  constructor(readonly knownUnended: ReadonlySet<number> = new Set()) {
    // The parser's own limit on a long attribute or comment depends on where the text was cut.
    Object.assign(this.parser, { bufferCheckPosition: Infinity });
    this.parser.onopentag = (tag) => this.enter(tag as Tag);
    this.parser.onclosetag = () => this.leave();
    this.parser.ontext = this.parser.oncdata = (text) => void (this.current.text += text);
    this.parser.onerror = ({ message }) => {
      this.complain(message.replace(/\.?\n[^]*/, ''));
      this.parser.resume();
    };
  }

  write(text: string): this {
    this.parser.write(text);
    return this;
  }

  end(): this {
    this.parser.close();
    for (const { id } of this.tags) this.unended.add(id);
    if (this.open.length > 1) this.blame('has no end tag. The text may have been cut off');
    this.closeFrom(0);
    return this;
  }

  /** Refuses to go on with what would fill the memory: this open element, or else whatever follows the last tag. */
  assertShort(element?: XmlNode): void {
    if (this.parser.position - (element?.start ?? this.lastTagAt) <= LONGEST_PART) return;
    const what = element ? `the row <${element.name}> on line ${element.line}` : 'one text or comment';
    throw new Error(`${what} goes on past 16 MiB, and a stream takes about 1 MB in one record.`);
  }

  /** Forgets all that has ended. */
  prune(): void {
    this.assertShort();
    for (const element of this.open) {
      element.children = element.children.filter(({ closed }) => !closed);
      if (element.hasChildren) element.text = '';
    }
  }

  private get current(): XmlNode {
    return this.open.at(-1) as XmlNode;
  }

  private newNode(name: string, attributes: XmlElement['attributes']): XmlNode {
    const { line, position: start } = this.parser;
    const id = this.elements++;
    return { name, attributes, children: [], hasChildren: false, text: '', id, line: line + 1, start, closed: false };
  }

  private enter({ name, attributes }: Tag): void {
    // One document may follow another.
    (this.parser as { closedRoot?: boolean }).closedRoot = false;
    const values: [string, string][] = [];
    for (const key in attributes)
      if (!ABOUT_THE_DOCUMENT.test(key)) values.push([localName(key), attributes[key] as string]);
    const element = this.newNode(localName(name), values);
    if (this.knownUnended.size > 0) this.endNamesake(element.name);
    if (this.open.length > DEEPEST) this.fail(`It nests more than ${DEEPEST} levels`, this.open[DEEPEST - 1]);
    else {
      this.current.children.push(element);
      this.current.hasChildren = true;
    }
    this.open.push(element);
    this.lastTagAt = element.start;
    if (this.tags.push(element) + this.unended.size > MOST_UNENDED)
      throw new Error(`more than ${count(MOST_UNENDED, 'element')} have no end tag, or lie within one another.`);
  }

  private endNamesake(name: string): void {
    if (this.open.length > DEEPEST) return;
    for (let level = this.open.length - 1; this.knownUnended.has(this.open[level]!.id); level--) {
      if (this.open[level]!.name !== name) continue;
      this.blame('has no end tag');
      return this.closeFrom(level);
    }
  }

  private leave(): void {
    const element = this.tags.pop() as XmlNode;
    this.lastTagAt = this.parser.position;
    if (this.passed > 0) {
      this.passed--;
      this.unended.add(element.id);
      if (!element.closed) this.blame('has no end tag');
    }
    if (!element.closed) this.closeFrom(this.open.length - 1);
  }

  private closeFrom(level: number): void {
    while (this.open.length > level) (this.open.pop() as XmlNode).closed = true;
  }

  /** A missing end tag shows only later, so its fault names the line of the start tag. */
  private blame(cause: string): void {
    const { line, name } = this.current;
    this.current.fault ??= notWellFormed(line, `<${name}> ${cause}`);
  }

  private complain(cause: string): void {
    if (cause === 'Unexpected close tag') this.passed++;
    else if (cause !== 'Unclosed root tag') {
      // An end tag that matches no start tag is first reported as unexpected, but it ends nothing.
      this.passed = 0;
      this.fail(cause);
    }
  }

  private fail(cause: string, element = this.open[Math.min(this.open.length, DEEPEST) - 1] as XmlNode): void {
    element.fault ??= notWellFormed(this.parser.line + 1, cause);
  }
}
