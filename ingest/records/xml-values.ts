import { isScalar, type ColumnType, type Field } from '../../model/core/column-types';
import { groupBy } from '../../model/core/lists';
import { columnFinder } from '../values/column-names';

export interface XmlElement {
  /** Without a namespace prefix. */
  readonly name: string;
  readonly attributes: readonly (readonly [name: string, value: string])[];
  children: XmlElement[];
  /** Stays true when its children have been read and removed. */
  hasChildren: boolean;
  text: string;
}

export type TypeFinder = (name: string) => ColumnType | undefined;

type FieldFinder = (name: string) => Field | undefined;

const finders = new WeakMap<readonly Field[], FieldFinder>();

export function fieldFinder(fields: readonly Field[]): FieldFinder {
  let finder = finders.get(fields);
  if (!finder) {
    const find = columnFinder(fields);
    finders.set(fields, (finder = (name) => fields[find(name) ?? -1]));
  }
  return finder;
}

export function typeFinder(fields: readonly Field[]): TypeFinder {
  const find = fieldFinder(fields);
  return (name) => find(name)?.type;
}

export const isLeaf = ({ hasChildren, attributes }: XmlElement): boolean => !hasChildren && attributes.length === 0;

/** The names of an element's attributes and children. */
export function namesIn({ attributes, children }: XmlElement): string[] {
  const names = children.map(({ name }) => name);
  for (const [name] of attributes) names.push(name);
  return names;
}

const haveOneName = (elements: readonly XmlElement[]): boolean =>
  elements.every(({ name }) => name === elements[0]?.name);

/** XML shows a list either by repeating an element, or by wrapping the items in one. */
function listOf(elements: readonly XmlElement[], item: ColumnType): unknown {
  const [only] = elements;
  if (only && elements.length === 1) {
    const text = only.text.trim();
    if (isLeaf(only) && (text === '' || text.startsWith('['))) return text || [];
    const first = only.children[0]?.name;
    const isItem = !first || item.kind === 'map' || (item.kind === 'struct' && typeFinder(item.fields)(first));
    if (!isItem && haveOneName(only.children)) return only.children.map((child) => valueOf(child, item));
  }
  return elements.map((element) => valueOf(element, item));
}

function valueOf(element: XmlElement, type?: ColumnType): unknown {
  if (type?.kind === 'array') return listOf([element], type.element);
  if (isLeaf(element) || (type && isScalar(type) && element.children.length === 0)) return element.text.trim() || null;
  if (type?.kind === 'struct') return objectOf(element, typeFinder(type.fields));
  return objectOf(element, () => (type?.kind === 'map' ? type.value : undefined));
}

/** Attributes and children by name. A repeated name gives an array; text beside them is under `#text`. */
export function objectOf(
  { attributes, children, text }: Pick<XmlElement, 'attributes' | 'children' | 'text'>,
  typeOf?: TypeFinder,
): Record<string, unknown> {
  const asElements = attributes.map(([name, text]) => ({
    name,
    text,
    attributes: [],
    children: [],
    hasChildren: false,
  }));
  const groups = groupBy<XmlElement, string>([...asElements, ...children], ({ name }) => name);
  const entries: [string, unknown][] = [];
  groups.forEach((elements, name) => {
    const type = typeOf?.(name);
    if (type?.kind === 'array') entries.push([name, listOf(elements, type.element)]);
    else if (elements.length === 1) entries.push([name, valueOf(elements[0] as XmlElement, type)]);
    else entries.push([name, elements.map((element) => valueOf(element, type))]);
  });
  if (text.trim()) entries.push(['#text', text.trim()]);
  return Object.fromEntries(entries);
}
