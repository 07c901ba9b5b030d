import { isSharedValue, type XmlLayout } from './xml-layout';
import type { XmlNode } from './xml-tree';

const MOST_CHARACTERS = 64 * 2 ** 20;
/** About what one value takes in memory besides its text. */
const OVERHEAD = 64;

type Value = readonly [name: string, text: string];

/** Collects ahead what an element shares with its rows, if it spans blocks. The rows then need not wait for its end. */
export class LateValues {
  /** By the id of the element. */
  readonly byElement = new Map<number, Value[]>();
  private size = 0;

  constructor(private readonly layout: XmlLayout) {}

  /** Takes in the elements that have ended. They must be pruned before the next call. */
  add(parent: XmlNode, depth = 0): void {
    if (depth === this.layout.depth) return;
    for (const element of parent.children) {
      if (element.closed && !this.byElement.has(element.id)) continue;
      const values = this.byElement.get(element.id) ?? [];
      this.byElement.set(element.id, values);
      for (const child of element.children) if (isSharedValue(this.layout, child)) values.push(this.kept(child));
      this.add(element, depth + 1);
    }
  }

  private kept({ name, text }: XmlNode): Value {
    this.size += text.length + OVERHEAD;
    if (this.size > MOST_CHARACTERS) throw new Error('the values that its XML rows share take more than 64 MiB.');
    // A slice of a string would keep its whole block in memory.
    return [name, structuredClone(text)];
  }
}
