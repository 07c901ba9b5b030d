const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };
const LAST_CODE_POINT = 0x10ffff;
/** As much as a stream reads of one record. */
const LONGEST_DECODED = 2 ** 25;

const withoutBackslashes = (text: string): string =>
  text.replace(/\\(?:u[\dA-Fa-f]{4}|[bfnrt]|\W)/g, (escape) =>
    escape[1] === 'u' ? String.fromCharCode(parseInt(escape.slice(2), 16)) : (CONTROLS[escape[1]!] ?? escape[1]!),
  );

const withoutEntities = (text: string): string =>
  text.replace(/&(?:#(\d+|x[\dA-Fa-f]+)|(amp|lt|gt|quot|apos));/g, (entity, code?: string, name = '') => {
    const point = Number(`0${code}`);
    return ENTITIES[name as string] ?? (point <= LAST_CODE_POINT ? String.fromCodePoint(point) : entity);
  });

/** For JSON, XML and delimited text, each with what its escapes start with. */
const DECODERS: readonly (readonly [start: string, decode: (text: string) => string])[] = [
  ['\\', withoutBackslashes],
  ['&', withoutEntities],
  ['""', (text) => text.replaceAll('""', '"')],
];

/** Whether an id has a character that some format must write otherwise, such as a quote. */
export const mayBeEscaped = (id: string): boolean => /[^\w.@+|: -]/.test(id);

export const unescaped = (text: string): string => DECODERS.reduce((each, [, decode]) => decode(each), text);

/**
 * Whether a text passes a test as it is, or with one format's escapes decoded.
 * @param depth how many formats may lie within each other, as JSON does in a string of JSON.
 */
export function inAnyReading(text: string | Buffer, test: (reading: string | Buffer) => boolean, depth = 2): boolean {
  if (test(text)) return true;
  return DECODERS.some(([start, decode]) => {
    if (depth === 0 || !text.includes(start)) return false;
    const encoded = text.slice(0, LONGEST_DECODED).toString();
    const decoded = decode(encoded);
    return decoded !== encoded && inAnyReading(decoded, test, depth - 1);
  });
}
