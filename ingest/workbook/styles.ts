import type { Archive } from './archive';

/** What a cell's number format says that its number is. */
export interface NumberStyle {
  readonly kind: 'number' | 'date' | 'timestamp' | 'time' | 'duration';
  /** The digits of a code with leading zeros, such as a postcode. The first entry that a number is within counts. */
  readonly widths?: readonly { readonly upTo: number; readonly digits: number }[];
}

export const PLAIN_NUMBER: NumberStyle = { kind: 'number' };

const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, step) => from + step);
const alike = (code: string, ids: number[]): [string, string][] => ids.map((id) => [String(id), code]);

/** The formats of dates and times that a workbook names by number alone (ECMA-376, part 1, 18.8.30), by their kind. */
const BUILT_IN = new Map([
  ...alike('y-m-d', [...range(14, 17), ...range(27, 31), ...range(34, 36), ...range(50, 58), ...range(71, 74), 81]),
  ...alike('y-m-d h:mm', [22, 77]),
  ...alike('h:mm', [...range(18, 21), 32, 33, 45, 47, 75, 76, 78, 80]),
  ...alike('[h]:mm', [46, 79]),
]);

/** Quoted text, an escaped or padding character, and a colour, condition or locale in brackets. */
const LITERALS = /"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^[\]]*\]|general/g;

/** A zero makes Excel show a digit in its place and in each one after it, whatever stands between them. */
const digitsOf = (section = ''): number => /^#*(0[0#]{1,29})$/.exec(section.replace(/[-() ]/g, ''))?.[1]?.length ?? 0;

export function styleOf(code: string): NumberStyle {
  const sections = code.toLowerCase().replace(LITERALS, '').split(';');
  const limits = [...code.matchAll(/\[<(=?)(\d+)\]/g)].map(([, orEqual, limit]) => Number(limit) - (orEqual ? 0 : 1));
  const widths = [...limits, Infinity].map((upTo, index) => ({ upTo, digits: digitsOf(sections[index]) }));
  if (widths.some(({ digits }) => digits > 0)) return { kind: 'number', widths };
  const [symbols = ''] = sections;
  if (/\[[hms]/.test(symbols)) return { kind: 'duration' };
  const hasClock = /[hs]/.test(symbols);
  // An m is a minute beside hours or seconds, and otherwise a month.
  if (/[yd]/.test(symbols)) return { kind: hasClock ? 'timestamp' : 'date' };
  return hasClock ? { kind: 'time' } : symbols.includes('m') ? { kind: 'date' } : PLAIN_NUMBER;
}

/** The style of each cell format, in the order by which cells refer to them. */
export async function readStyles(archive: Archive, part?: string): Promise<NumberStyle[]> {
  if (!part) return [];
  const styles = new Map([...BUILT_IN].map(([id, code]) => [id, styleOf(code)]));
  const ids: string[] = [];
  // Named styles and conditional formats have elements of the same names.
  let list: string | undefined;
  await archive.read(part, {
    open(name, { numFmtId = '0', formatCode = '' }) {
      if (name === 'numFmts' || name === 'cellXfs') list = name;
      if (name === 'numFmt' && list === 'numFmts') styles.set(numFmtId, styleOf(formatCode));
      if (name === 'xf' && list === 'cellXfs') ids.push(numFmtId);
    },
    close(name) {
      if (name === list) list = undefined;
    },
  });
  return ids.map((id) => styles.get(id) ?? PLAIN_NUMBER);
}
