import { randomInt } from 'node:crypto';
import type { IConstruct } from 'constructs';
import { DefaultTokenResolver, StringConcat, Token, Tokenization, TokenMap } from './cdktf';

/**
 * cdktf writes a reference into a string as `${TfToken[TOKEN.7]}`, and a user's text can hold the same characters.
 * Numbering the references from a random start tells the two apart. The numbers never reach the output.
 */
function numberReferencesAtRandom(): RegExp {
  const tokens = TokenMap.instance() as unknown as { tokenCounter: number };
  // Another copy of this module may have done it already.
  if (tokens.tokenCounter < 1e8) tokens.tokenCounter = randomInt(1e6, 2e6) * 1e8;
  return new RegExp(String.raw`(\$\{TfToken\[[\w.-]+\.${Math.floor(tokens.tokenCounter / 1e8)}\d{8}\]\})`);
}

const REFERENCE = numberReferencesAtRandom();
/** Text that this does not match means nothing special to cdktf. */
export const MAY_HOLD_TOKEN = /\{TfToken\[|-[\d.]+e\+?\d|Map Token Value/;
/** Nor to Terraform. */
const MAY_HOLD_MARK = new RegExp(`[$%]\\{|${MAY_HOLD_TOKEN.source}`);
const TEMPLATE_MARK = /[$%]\{/g;
/** Terraform reads this as no text at all. Put inside one of cdktf's marks, it keeps cdktf from finding the mark. */
const NOTHING = '${""}';

/**
 * Terraform reads every string in its JSON syntax as a template. This keeps text as text, in values and in map keys,
 * and leaves references to other resources alone.
 */
export function escapeTemplates<T>(value: T, scope: IConstruct): T {
  if (typeof value === 'string') return escapeText(value, scope) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => escapeTemplates(item, scope)) as T;
  if (!isPlainObject(value)) return value;
  const escaped: Record<string, unknown> = {};
  for (const key of Object.keys(value)) escaped[escapeText(key, scope)] = escapeTemplates(value[key], scope);
  return escaped as T;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && value.constructor?.name === 'Object';
}

/** Besides its `TfToken` marks, cdktf stands for numbers by doubles near -8e298, and for maps by two fixed phrases. */
function escapeLiteral(text: string): string {
  if (!MAY_HOLD_MARK.test(text)) return text;
  return text
    .replace(TEMPLATE_MARK, (mark) => mark[0] + mark)
    .replace(/\{TfToken(?=\[)|Map Token(?= Value)/g, (start) => start + NOTHING)
    .replace(/-[\d.]+e\+?\d+/g, (number) =>
      Token.isUnresolved(Number(number)) ? number.replace('e', `${NOTHING}e`) : number,
    );
}

function escapeText(text: string, scope: IConstruct): string {
  if (!MAY_HOLD_MARK.test(text)) return text;
  // Text stands at even positions, references at odd ones.
  const parts = text.split(REFERENCE);
  const escaped = parts.map((part, index) => {
    if (index % 2 === 1) return part;
    const literal = escapeLiteral(part);
    // A dollar sign straight before a reference would escape it.
    return index < parts.length - 1 ? literal.replace(/\$+$/, (dollars) => `\${"${dollars}"}`) : literal;
  });
  if (escaped.every((part, index) => part === parts[index])) return text;
  // cdktf would take an escaped mark for the start of an expression, and drop the braces of references after it.
  const resolver = new DefaultTokenResolver(new StringConcat());
  return escaped.map((part, index) => (index % 2 ? Tokenization.resolve(part, { scope, resolver }) : part)).join('');
}
