import type { ColumnType } from '../../model/core/column-types';
import { cause } from '../../model/files/read-causes';
import { CURRENCY_SIGNS } from '../../model/files/read-options';
import type { Clues, Notation } from './notation';
import { wholly, type Problem } from './problem';

/** Groups: sign, whole part with its grouping, fraction, exponent. */
function numberGrammar(mark: string, other: string): RegExp {
  const thousands = (separator: string): string => `[1-9][0-9]{0,2}(?:${separator}[0-9]{3})+`;
  const lakhs = `[1-9][0-9]?(?:${other}[0-9]{2})+${other}[0-9]{3}`;
  const whole = `[0-9]*|${thousands(other)}|${thousands("[ \u00a0\u202f'’]")}|${lakhs}`;
  return wholly(`([+\u2212-]?)(?=${mark}?[0-9])(${whole})(?:${mark}([0-9]*))?(?:e([+-]?[0-9]{1,4}))?`);
}

const GRAMMARS = { '.': numberGrammar('\\.', ','), ',': numberGrammar(',', '\\.') };
export const DIGITS = /^-?\d+$/;

/** Most numbers with a fraction. They can be read in only one way, and need no rewriting. */
const PLAINLY_POINTED = /^-?(?:\d+\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d{3})$/;

/** The number with a decimal point and no grouping, if `mark` is its decimal mark. */
export function numberUnder(mark: '.' | ',', text: string): string | undefined {
  const [matched, sign, whole = '', fraction, exponent] = GRAMMARS[mark].exec(text) ?? [];
  if (matched === undefined) return undefined;
  const digits = whole.length > 3 ? whole.replace(/\D/g, '') : whole || '0';
  return `${sign && sign !== '+' ? '-' : ''}${digits}${fraction ? `.${fraction}` : ''}${exponent ? `e${exponent}` : ''}`;
}

const EITHER_MARK: Problem = { cause: cause('eitherMark'), ambiguous: true };

/**
 * Parses a number in the input's notation, and notes what it shows of that. Undefined: it is no number at all.
 * @param mayPresume whether the default may give `1.234` a decimal point.
 */
function parseNumber(
  text: string,
  notation: Notation,
  clues: Clues,
  mayPresume: boolean,
): string | Problem | undefined {
  if (DIGITS.test(text)) return text;
  const { grouped, isMarkPresumed } = notation;
  const mark = isMarkPresumed && !mayPresume ? undefined : notation.decimalMark;
  if (mark !== ',' && PLAINLY_POINTED.test(text)) {
    if (!mark) clues.shown.add('.');
    return text;
  }
  const expected = mark && (grouped || !text.includes(mark === '.' ? ',' : '.')) && numberUnder(mark, text);
  if (expected) return expected;
  const [point, comma] = [numberUnder('.', text), numberUnder(',', text)];
  if (point === comma) return point;
  if (point && comma) {
    if (isMarkPresumed && !mark) clues.shown.add('doubted-point');
    if (mark || !mayPresume || !notation.pointByDefault || !text.includes('.')) return EITHER_MARK;
    clues.shown.add('presumed-point');
    return point;
  }
  const shown = point ? '.' : ',';
  if (!mark || isMarkPresumed) clues.shown.add(shown);
  else if (mark !== shown) return { cause: cause('otherMark', mark), refusesFile: notation.isMarkDetected };
  if (text.includes(point ? ',' : '.')) clues.shown.add('grouped');
  return point ?? comma;
}

const CURRENCY = `([${CURRENCY_SIGNS.join('')}])`;
const GAP = '[ \u00a0\u202f]{0,30}';

/** Groups of either: what stands before the currency sign, the sign, and what stands after it. */
const PRICED = [`([-+\u2212(]?)${GAP}${CURRENCY}${GAP}(.{1,100})`, `(.{0,100}[0-9)-])${GAP}${CURRENCY}(\\)?)`].map(
  wholly,
);

/** One of two groups: the number without its sign. `20,-` is a round price, and no debt. */
const NEGATIVE = wholly('\\(([0-9.,].{0,100})\\)|((?:[0-9.,].{0,100})?[0-9])-');

/** An amount such as `$1,234.50`, `(20.25)` or `20.25-`, without its currency sign and with any minus in front. */
export function bareAmount(text: string): { bare: string; currency?: string } {
  const [, before = '', currency, after = ''] = PRICED.map((form) => form.exec(text)).find(Boolean) ?? [];
  const unpriced = currency ? before + after : text;
  // The accounting format shows zero as a dash.
  if (currency && unpriced === '-') return { bare: '0', currency };
  const [, bracketed, trailed] = NEGATIVE.exec(unpriced) ?? [];
  const owed = bracketed ?? trailed;
  return { bare: owed ? `-${owed}` : unpriced, currency };
}

export const holdsWholeNumbers = (type: ColumnType): boolean =>
  type.kind === 'int' || type.kind === 'bigint' || (type.kind === 'decimal' && type.scale === 0);

/** Parses a number, or an amount as accountants write it, for the column at `path`. Undefined: it is neither. */
export function parseAmount(
  text: string,
  notation: Notation,
  clues: Clues,
  path: string,
  isWhole: boolean,
): string | Problem | undefined {
  const mayPresume = !(isWhole && notation.isDelimited);
  const plain = parseNumber(text, notation, clues, mayPresume);
  if (plain !== undefined) return plain;
  if (/^[-+\d\s.,]*\d\s*%$/.test(text)) return { cause: cause('percent') };
  const { bare, currency } = bareAmount(text);
  if (!currency) return bare === text ? undefined : parseNumber(bare, notation, clues, mayPresume);
  // Money seldom has three decimals, so `1.250 €` is not presumed to have a decimal point.
  const number = parseNumber(bare, notation, clues, false);
  if (number === undefined) return undefined;
  const { currencies = {} } = notation;
  const known = Object.hasOwn(currencies, path) ? currencies[path] : clues.currencies.get(path);
  if (known === undefined) clues.currencies.set(path, currency);
  return known && known !== currency ? { cause: cause('otherCurrency', known) } : number;
}

/** A number as 0.`digits` × 10^`point`, without zeros at either end of the digits. */
export function significant(number: string): { sign: string; digits: string; point: number } {
  const [, sign = '', whole = '', fraction = '', exponent = '0'] = /^(-?)(\d*)\.?(\d*)(?:e(.+))?$/i.exec(number) ?? [];
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return { sign: '', digits: '', point: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return { sign, digits: all.slice(first, end), point: whole.length - first + Number(exponent) };
}

/** The digits after the whole part, for each number of thousandths: nothing, `.001`, ... `.5`. Filled as they are met. */
const THOUSANDTHS = new Array<string | undefined>(1000);

/** A finite double as JSON. It is quicker than `String` for the few decimals that readings and prices have. */
export function formatDouble(number: number): string {
  const size = Math.abs(number);
  const thousandths = Math.round(size * 1000) | 0;
  // A reader may take a long run of digits for an integer, and overflow.
  if (thousandths / 1000 !== size) return size > Number.MAX_SAFE_INTEGER ? number.toExponential() : `${number}`;
  const fraction = (THOUSANDTHS[thousandths % 1000] ??= String((thousandths % 1000) / 1000).slice(1));
  return `${number < 0 ? '-' : ''}${(thousandths / 1000) | 0}${fraction}`;
}

/** Rounds to the nearest double, unless that would change a whole number, which may be an id. */
export function fitDouble(number: string): string | Problem {
  const value = Number(number);
  if (!Number.isFinite(value)) return { cause: cause('outOfRange', 'double') };
  const isChanged =
    number.length > 15 &&
    DIGITS.test(number) &&
    BigInt(value) !== BigInt(number) &&
    significant(`${value}`).digits !== significant(number).digits;
  return isChanged ? { cause: cause('tooPrecise', 'double') } : formatDouble(value);
}

/** Fits numbers to `precision` digits without rounding them, and gives each with exactly `scale` decimals. */
export function digitFitter(
  precision: number,
  scale: number,
  problems: { readonly outOfRange: Problem; readonly tooPrecise: Problem },
): (number: string) => string | Problem {
  const sure = precision > scale ? `[1-9]\\d{0,${precision - scale - 1}}` : '(?!)';
  const isFormatted = new RegExp(`^(?:-?${sure}|0)${scale > 0 ? `\\.\\d{${scale}}` : ''}$`);
  return (number) => {
    if (isFormatted.test(number)) return number;
    const { sign, digits, point } = significant(number);
    if (point > precision - scale) return problems.outOfRange;
    if (digits.length - point > scale) return problems.tooPrecise;
    const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
    const fraction = point > 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
    return sign + whole + (scale > 0 ? `.${fraction.padEnd(scale, '0')}` : '');
  };
}
