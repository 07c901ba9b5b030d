import { DIGITS } from '../../ingest/values/numbers';
import type { People } from '../../model/privacy/subjects';
import { unescaped } from './escapes';

/** Whether an id of digits counts as the value of this key. Text that follows no key has the empty one. */
export type KeyTest = (key: string) => boolean;

export const ANY_KEY: KeyTest = () => true;

/** People who can also be found in text that has no columns. */
export interface Sought extends People {
  /** How much of a text is searched. */
  readonly reach: number;
  /** Whether an id of digits counts only under its column's name even in broken text. */
  readonly needsKey?: boolean;
  /** Whether an id stands in the text on its own, as it is or with its escapes decoded. */
  isMentioned(subject: string, text: string | Buffer, isIdKey?: KeyTest): boolean;
}

/** A quick first test, by byte or character code: no id stands on its own next to one that has a 1. */
export const IS_WORD = Uint8Array.from({ length: 256 }, (_, code) =>
  Number(/[A-Za-z\d]/.test(String.fromCharCode(code))),
);

// Scripts without spaces are left out, because their letters stand next to every id.
const LETTER = String.raw`[\d\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{M}]`;
/** Between two letters or digits, each of these makes one longer id of both. */
const JOINER = '[-_.@+]';
const JOINS_BEFORE = new RegExp(`(?:${LETTER}${JOINER}?|&#)$`, 'u');
const JOINS_AFTER = new RegExp(`^${JOINER}?${LETTER}`, 'u');
/** A joiner and a letter, both escaped. */
const CONTEXT = 16;

const partOf = (text: string | Buffer, from: number, to: number): string =>
  text.slice(Math.max(0, from), to).toString();

/** Whether this span of a text stands on its own, and is no part of a longer id. */
export function standsAlone(text: string | Buffer, from: number, to: number): boolean {
  const [before, after] = [partOf(text, from - CONTEXT, from), partOf(text, to, to + CONTEXT)];
  return !JOINS_BEFORE.test(unescaped(before)) && !JOINS_AFTER.test(unescaped(after));
}

/** DynamoDB puts a value's type between its key and itself. A quote or a tag within a value may start another key. */
const KEY_AT_END = /(?:"([^"]*)"\s*:\s*(?:\{\s*"[NS]"\s*:\s*)?(?:"[^"<\n]*|[+-])?|<([^<>\s]+)>\s*[^"<\n]*)$/;
const LONGEST_KEY = 300;

/** The key in JSON, or the element in XML, whose value holds this place. Empty if there is none. */
export function keyBefore(text: string | Buffer, at: number): string {
  const [, key, element] = KEY_AT_END.exec(partOf(text, at - LONGEST_KEY, at)) ?? [];
  return key ?? element ?? '';
}

/** Whether the id that has this span of a text is a mention. */
export const isMention = (text: string | Buffer, from: number, to: number, isIdKey: KeyTest): boolean =>
  standsAlone(text, from, to) && (!DIGITS.test(partOf(text, from, to)) || isIdKey(keyBefore(text, from)));
