import { cause } from '../../model/files/read-causes';
import { LONGEST_ROW } from '../../model/files/read-limits';
import { FileFault } from '../values/refusal';
import type { Walker } from './bytes';
import { JsonScanner, NEEDS_MORE } from './json-splitter';
import { endOfPlainRow } from './plain';
import { countLines } from './rows';
import type { RowVisitor } from './walker';

/** Walks the documents of a JSON text: one on each line, one after another, or the items of arrays. */
export class JsonWalker implements Walker {
  readonly takesPartLines = true;
  private readonly scanner = new JsonScanner();
  /** A document that has not ended yet. */
  private rest = '';

  /** @param line the one that the text starts on. */
  constructor(
    private readonly isArray: boolean,
    private readonly visitor: RowVisitor,
    private line = 1,
  ) {}

  get openLength(): number {
    return this.rest.length;
  }

  walk(block: string, isLast = false): void {
    const { scanner, visitor } = this;
    const text = this.rest + block;
    let [at, counted] = [0, 0];
    const lineAt = (position: number): number => (this.line += countLines(text, counted, (counted = position)));
    while ((at = scanner.startOfDocument(text, at)) < text.length) {
      if (!this.isArray) lineAt(at);
      const plainEnd = this.isArray ? this.plainObjects(text, at) : this.plainLines(text, at);
      if (plainEnd > at) {
        at = plainEnd;
        if (!this.isArray) counted = at;
        continue;
      }
      let end = scanner.endOfDocument(text, at, isLast);
      // In JSON Lines, a broken line takes no other line with it.
      if (scanner.isBroken && !this.isArray) end = text.indexOf('\n', at) + 1 || end;
      const line = lineAt(at);
      if (scanner.isTooDeep) this.refuse(cause('tooDeep'));
      if ((end === NEEDS_MORE ? text.length : end) - at > LONGEST_ROW)
        this.refuse(cause(this.isArray ? 'brokenArray' : 'longRow'));
      if (end === NEEDS_MORE) break;
      visitor.row({ text: text.slice(at, end).trimEnd(), fields: [], end, lines: 1 }, line);
      at = end;
    }
    lineAt(at);
    this.rest = text.slice(at);
  }

  end(): void {
    this.walk('', true);
    if (this.scanner.inArray) this.refuse(cause('brokenArray'));
  }

  refuse(reason: string): never {
    throw new FileFault({ line: this.line, cause: reason });
  }

  /** Takes a run of plain objects of an array, and starts a line for each. */
  private plainObjects(text: string, from: number): number {
    const { plain } = this.visitor;
    const objects: string[] = [];
    let at = from;
    for (let end; (end = endOfPlainRow(plain, text, at)) > at && end - at <= LONGEST_ROW;) {
      objects.push(text.slice(at, end));
      at = this.scanner.startOfDocument(text, end);
    }
    if (objects.length > 0) this.visitor.plainRows?.(`${objects.join('\n')}\n`, objects.length);
    return at;
  }

  /** Takes a run of plain objects that each fill a line, and counts their lines. */
  private plainLines(text: string, from: number): number {
    const { plain } = this.visitor;
    let [at, rows] = [from, 0];
    for (let end; (end = endOfPlainRow(plain, text, at)) > at && end - at <= LONGEST_ROW; at = end + 1, rows++) {
      if (text[end] === '\r') end++;
      if (text[end] !== '\n') break;
    }
    if (rows > 0) this.visitor.plainRows?.(text.slice(from, at), rows);
    this.line += rows;
    return at;
  }
}
