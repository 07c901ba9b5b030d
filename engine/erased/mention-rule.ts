import type { People } from '../../model/privacy/subjects';

/** People who can also be found in text that has no columns. */
export interface Sought extends People {
  /** How much of a text is searched. */
  readonly reach: number;
  /** Whether an id stands in the text on its own, in one of its written forms. */
  isMentioned(subject: string, text: string | Buffer): boolean;
}

/** A quick first test, by byte or character code: no id stands on its own next to one that has a 1. */
export const IS_WORD = Uint8Array.from({ length: 256 }, (_, code) =>
  Number(/[A-Za-z\d]/.test(String.fromCharCode(code))),
);

// Scripts without spaces are left out, because their letters stand next to every id.
const LETTER = String.raw`(?:[\d\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}]|\\u00[c-fC-F]\w)`;
/** Between two letters or digits, each of these makes one longer id of both. */
const JOINER = '[-_.@+]';
const JOINS_BEFORE = new RegExp(`${LETTER}${JOINER}?$`, 'u');
const JOINS_AFTER = new RegExp(`^${JOINER}?${LETTER}`, 'u');
const CONTEXT = 8;

/** Whether this span of a text stands on its own, and is no part of a longer id. */
export function standsAlone(text: string | Buffer, from: number, to: number): boolean {
  const part = (start: number, end: number): string =>
    typeof text === 'string' ? text.slice(start, end) : text.toString('utf8', start, end);
  return !JOINS_BEFORE.test(part(Math.max(0, from - CONTEXT), from)) && !JOINS_AFTER.test(part(to, to + CONTEXT));
}

const KEY_AT_END = /(?:"([^"]*)"\s*:\s*"?|<([^<>\s]+)>\s*)$/;
const LONGEST_KEY = 300;

/** The key in JSON, or the element in XML, whose value starts at this place. Empty if there is none. */
export function keyBefore(text: string, at: number): string {
  const [, key, element] = KEY_AT_END.exec(text.slice(Math.max(0, at - LONGEST_KEY), at)) ?? [];
  return key ?? element ?? '';
}

/** Whether an id has a character that some format writes otherwise, such as a quote or an umlaut. */
export const mayBeEscaped = (id: string): boolean => /[^\w.@+|: -]/.test(id);

/** The ways in which JSON, delimited text and XML write an id. The first is the id itself. */
export function writtenForms(id: string): string[] {
  if (!mayBeEscaped(id)) return [id];
  const json = JSON.stringify(id).slice(1, -1);
  const escaped = (toCase: 'toLowerCase' | 'toUpperCase'): string =>
    json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')[toCase]()}`);
  const inJson = [json, escaped('toLowerCase'), escaped('toUpperCase')].flatMap((form) => [
    form,
    form.replaceAll('/', '\\/'),
  ]);
  const inXml = id.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return [...new Set([id, ...inJson, id.replaceAll('"', '""'), inXml])];
}
