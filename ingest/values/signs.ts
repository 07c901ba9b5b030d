import { cause } from '../../model/files/read-causes';
import { Clues, type Notation } from './notation';
import { bareAmount, numberUnder, significant } from './numbers';
import { NULL_WORD } from './problem';
import { signOfNonZero } from './scalars';
import { PLAIN_CLOCK, PLAIN_DATE } from './time-formats';
import { MONTH_ONLY, parseTime } from './times';

/** What a value shows about its column. `point3` is a number like 1.234, whose point could group thousands. */
export type Sign =
  | 'boolean'
  | 'bigint'
  | 'long'
  | 'huge'
  | 'double'
  | 'date'
  | 'timestamp'
  | 'string'
  | 'point'
  | 'comma'
  | 'point3'
  | 'comma3'
  | 'grouped'
  | 'day-first'
  | 'month-first'
  | 'either-order'
  | 'short-year'
  | 'null-word'
  | 'amount';

/** Fractions of up to 17 digits whose mark cannot group thousands. Short ones are matched without counting ahead. */
function fractionPattern(mark: string): string {
  const fraction = (most: number): string => `[${mark}](?![0-9]{3}(?![0-9]))[0-9]{1,${most}}`;
  const long = `(?![0-9${mark}]{16})[0-9]{1,12}[${mark}][0-9]+`;
  const fromOne = `[1-9](?:${fraction(16)}|[0-9](?:${fraction(15)}|[0-9](?:${fraction(14)}|${long})))`;
  return `${signOfNonZero(mark)}(?:${fromOne}|0?[${mark}](?:0{0,9}[1-9][0-9]{0,16}|0{1,16}))`;
}

/**
 * For the commonest signs, a pattern of values that show nothing else. If one value with a sign is plain in the column
 * that is inferred for it, so is every value that the sign's pattern matches. No value matches in two ways, or
 * a row that fails would be tried in every combination of them.
 */
export const SIGN_PATTERNS: Partial<Record<Sign, string>> = {
  boolean: 'true|false|True|False|TRUE|FALSE',
  bigint: '-?[1-9][0-9]{0,14}|0',
  long: '-?[1-9][0-9]{15,17}',
  point: fractionPattern('.'),
  point3: '-?[1-9][0-9]{0,2}\\.[0-9]{3}',
  comma: fractionPattern(','),
  comma3: '-?[1-9][0-9]{0,2},[0-9]{3}',
  date: PLAIN_DATE,
  timestamp: PLAIN_DATE + PLAIN_CLOCK,
};

/** The narrowest type that keeps every digit of a number. */
export function numberSign(number: string): Sign {
  if (/^-?\d+$/.test(number)) {
    const digits = number.replace('-', '').length;
    if (digits <= 15) return 'bigint';
    return digits > 38 ? 'string' : BigInt.asIntN(64, BigInt(number)) === BigInt(number) ? 'long' : 'huge';
  }
  if (number.length <= 17 && !/e/i.test(number)) return 'double';
  const { digits } = significant(number);
  const value = Number(number);
  const inRange = Number.isFinite(value) && (value !== 0 || digits === '');
  return inRange && (digits.length <= 17 || /\..*e/i.test(number)) ? 'double' : 'string';
}

function numberSigns(text: string): Sign[] | undefined {
  const [point, comma] = [numberUnder('.', text), numberUnder(',', text)];
  const number = point ?? comma;
  if (number === undefined) return undefined;
  // Postcodes, telephone numbers and product codes only look like numbers.
  if (/^-?0\d|^\+\d{7}|^\d+[eE]\d+$|^\d{1,3}(\.\d{3}){3}$/.test(text)) return ['string'];
  if (point === comma) return [/\d\D\d{3}/.test(text) && !/e/i.test(text) ? 'string' : numberSign(number)];
  if (point && comma) return [text.includes('.') ? 'point3' : 'comma3'];
  const grouped = text.includes(point ? ',' : '.');
  return [numberSign(number), point ? 'point' : 'comma', ...(grouped ? ['grouped' as const] : [])];
}

/** A number would lose a currency sign, and only cents show that `(20.25)` is a debt and no remark. */
function amountSigns(text: string): Sign[] | undefined {
  const { bare, currency } = bareAmount(text);
  const signs = bare === text ? undefined : numberSigns(bare);
  return signs && (!currency && /[.,]\d\d$/.test(bare) ? signs : ['string', 'amount']);
}

export function timeSigns(text: string, notation: Notation): Sign[] {
  // Without a declared type, 2011-12 may be a season.
  if (MONTH_ONLY.test(text)) return ['string'];
  const kind = text.includes(':') ? 'timestamp' : 'date';
  const clues = new Clues();
  const time = parseTime(kind, text, notation, clues);
  if (typeof time === 'string') return [kind, ...(clues.shown as Set<'day-first' | 'month-first'>)];
  if (time?.ambiguous) return [kind, 'either-order'];
  return time?.cause === cause('twoDigitYear') ? ['string', 'short-year'] : ['string'];
}

/** The signs of a trimmed value of delimited text. */
export function signsOf(text: string, notation: Notation = {}): Sign[] {
  if (/^(?:true|false)$/i.test(text)) return ['boolean'];
  if (NULL_WORD.test(text)) return ['null-word'];
  return numberSigns(text) ?? amountSigns(text) ?? timeSigns(text, notation);
}

/** What a trimmed value looks like, whatever the notation. */
export function kindOf(text: string): 'number' | 'time' | 'text' {
  const { bare } = bareAmount(text);
  if (numberUnder('.', bare) ?? numberUnder(',', bare)) return 'number';
  return timeSigns(text, { twoDigitYearsFrom: 2000 })[0] === 'string' ? 'text' : 'time';
}
