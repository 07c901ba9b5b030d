import { isDate } from 'node:util/types';
import { hiveType, isJson, type ScalarType } from '../../model/core/column-types';
import { cause } from '../../model/files/read-causes';
import type { Context, Converter } from './context';
import { ExactNumber, stringifyExact, tryParse } from './json';
import { digitFitter, fitDouble, formatDouble, holdsWholeNumbers, parseAmount } from './numbers';
import { misfit, type Problem } from './problem';
import { PLAIN_CLOCK, PLAIN_DATE } from './time-formats';
import { dateAsJson, isInRange, timeAsJson } from './time-json';
import { parseTime, unixUnit, type TimeKind } from './times';

/**
 * All that is known of one scalar type. A plain value is valid, and DuckDB casts it as it stands to what the converter
 * would give, so a row of plain values needs no conversion. The patterns may miss valid values, but match no other.
 */
interface ScalarRules<T extends ScalarType> {
  /** The converter never gets null, and gets text trimmed unless the type is `string`. */
  converter(type: T, context: Context, path: string): Converter;
  /** A plain field of delimited text. Without a decimal mark, only whole numbers are plain. */
  plainText(type: T, mark?: string): string;
  plainJson(type: T): string;
}

const BOOLEANS = new Map([
  ...['true', 't', 'yes', 'y', '1'].map((word) => [word, 'true'] as const),
  ...['false', 'f', 'no', 'n', '0'].map((word) => [word, 'false'] as const),
]);

function booleanConverter(): Converter {
  const notBoolean = misfit('boolean');
  return (value) => {
    if (typeof value === 'boolean') return `${value}`;
    const given = value instanceof ExactNumber ? +value : value;
    return (typeof given !== 'object' && BOOLEANS.get(String(given).toLowerCase())) || notBoolean(value);
  };
}

/** A spreadsheet shows a long id as 1.23457E+15, and saves what it shows. */
const SHORTENED = /^[^eE]{1,12}[eE]\+?0*(?:1[1-9]|[2-9]\d|[1-9]\d\d)$/;
const NON_FINITE = ['NaN', 'Infinity', '-Infinity'];

/** Gets the digits of a value, whatever its form, and leaves the rest to `fit`. */
function numberConverter(
  type: ScalarType,
  { notation, clues }: Context,
  path: string,
  fit: (digits: string) => string | Problem,
): Converter {
  const notNumber = misfit(hiveType(type));
  const isDouble = type.kind === 'double';
  const isWhole = holdsWholeNumbers(type);
  return (value) => {
    if (typeof value !== 'string') {
      const isNumber = Number.isFinite(value) || typeof value === 'bigint' || value instanceof ExactNumber;
      return isNumber ? fit(String(value)) : notNumber(value);
    }
    const digits = parseAmount(value, notation, clues, path, isWhole);
    if (digits === undefined)
      return isDouble && notation.nonFinite && NON_FINITE.includes(value) ? `"${value}"` : notNumber(value);
    if (typeof digits !== 'string') return digits;
    return !isDouble && digits.includes('e') && SHORTENED.test(digits) ? { cause: cause('shortened') } : fit(digits);
  };
}

function wholeNumberRules<T extends ScalarType>(bits: 32 | 64): ScalarRules<T> {
  const limit = 2n ** BigInt(bits - 1);
  const digits = String(limit).length;
  const largestSafe = Math.min(Number(limit) - 1, Number.MAX_SAFE_INTEGER);
  return {
    converter(type, context, path) {
      const outOfRange = { cause: cause('outOfRange', type.kind) };
      const fit = digitFitter(digits, 0, { outOfRange, tooPrecise: { cause: cause('notWhole') } });
      const convert = numberConverter(type, context, path, (number) => {
        const whole = fit(number);
        if (typeof whole !== 'string' || whole.length < digits) return whole;
        return BigInt.asIntN(bits, BigInt(whole)) === BigInt(whole) ? whole : outOfRange;
      });
      return (value) => {
        if (typeof value !== 'number' || !Number.isInteger(value)) return convert(value);
        if (Math.abs(value) <= largestSafe) return `${value}`;
        const converted = convert(value);
        if (Number.isSafeInteger(value) || typeof converted !== 'string') return converted;
        context.needWritten(path, value);
        return { cause: cause('lostDigits') };
      };
    },
    plainText: (_type, mark) => `-?[0-9]{1,${digits - 1}}${mark === '.' ? '(?:\\.0)?' : ''}`,
    plainJson: () => `0|-?[1-9][0-9]{0,${digits - 2}}`,
  };
}

/** The converter drops the sign of a zero, and DuckDB keeps it. */
export const signOfNonZero = (mark = '.'): string => `(?:-(?=0*[${mark}]?0*[1-9]))?`;

function plainDecimal(whole: number, scale: number, mark: string | undefined, sign = '-?', exponent = ''): string {
  const digits = whole > 0 ? `[0-9]{1,${whole}}` : '0';
  const fraction = mark && scale > 0 && `[${mark}][0-9]{1,${scale}}`;
  return fraction ? `${sign}(?:${digits}(?:${fraction}${exponent})?|${fraction})` : sign + digits;
}

function timeConverter(kind: TimeKind, { notation, clues }: Context): Converter {
  const notTime = misfit(kind);
  const byDefault = kind === 'timestamp' && !notation.numericDates;
  return (value) => {
    const unit = byDefault && Number.isInteger(value) && unixUnit(value as number, notation);
    if (unit) return timeAsJson((value as number) * (unit === 'unix-seconds' ? 1000 : 1));
    if (typeof value === 'object' && isDate(value))
      return !isInRange(+value) ? notTime(value) : kind === 'date' ? dateAsJson(+value) : timeAsJson(+value);
    const isText = typeof value !== 'object' || value instanceof ExactNumber;
    return (isText && parseTime(kind, String(value), notation, clues)) || notTime(value);
  };
}

// eslint-disable-next-line no-control-regex -- JSON escapes these
export const NEEDS_ESCAPE = /["\\\u0000-\u001f\ud800-\udfff]/;

function quote(text: string): string | Problem {
  if (!NEEDS_ESCAPE.test(text)) return `"${text}"`;
  return /\p{Surrogate}/u.test(text) ? { cause: cause('halfCharacter') } : JSON.stringify(text);
}

function textConverter(context: Context, path: string): Converter {
  return (value) => {
    if (typeof value === 'string') return quote(value);
    if (isDate(value)) return isInRange(+value) ? timeAsJson(+value) : { cause: cause('noSuchTime') };
    const json = stringifyExact(value);
    // The text must show each number as it was written: 1.10 is not 1.1.
    if (typeof value === 'number') context.needWritten(path, value);
    else if (typeof value === 'object' && !(value instanceof ExactNumber) && /\d/.test(json ?? '0'))
      context.needWritten(path);
    return json === undefined ? { cause: cause('notJson') } : quote(json);
  };
}

export const JSON_TEXT =
  '"[^"\\\\\\x00-\\x1f]*(?:\\\\(?:["\\\\/bfnrt]|u[0-9a-cA-CefEF][0-9a-fA-F]{3})[^"\\\\\\x00-\\x1f]*){0,200}"';
export const JSON_NUMBER = '(?:0|[1-9][0-9]{0,14})(?:\\.[0-9]{1,30}(?:[eE][+-]?[0-9]{1,2})?)?';
const PLAIN_TIME = `${PLAIN_DATE}(?:${PLAIN_CLOCK})?`;

const SCALARS: { readonly [K in ScalarType['kind']]: ScalarRules<ScalarType & { kind: K }> } = {
  boolean: {
    converter: booleanConverter,
    plainText: () => 'true|false|True|False|TRUE|FALSE|1|0',
    plainJson: () => 'true|false',
  },
  int: wholeNumberRules(32),
  bigint: wholeNumberRules(64),
  double: {
    converter(type, context, path) {
      const convert = numberConverter(type, context, path, fitDouble);
      return (value) => (Number.isFinite(value) ? formatDouble(value as number) : convert(value));
    },
    plainText: (_type, mark) => plainDecimal(15, 30, mark, signOfNonZero(mark), '(?:[eE][+-]?[0-9]{1,2})?'),
    plainJson: () => signOfNonZero() + JSON_NUMBER,
  },
  decimal: {
    converter(type, context, path) {
      const problems = (name: 'outOfRange' | 'tooPrecise'): Problem => ({ cause: cause(name, hiveType(type)) });
      const fit = digitFitter(type.precision, type.scale, {
        outOfRange: problems('outOfRange'),
        tooPrecise: problems('tooPrecise'),
      });
      // In quotes, so that no reader passes it through a double.
      return numberConverter(type, context, path, (number) => {
        const digits = fit(number);
        return typeof digits === 'string' ? `"${digits}"` : digits;
      });
    },
    plainText: ({ precision, scale }, mark) => plainDecimal(precision - scale, scale, mark),
    plainJson({ precision, scale }) {
      // DuckDB takes a JSON number through a double, which is exact only for a few digits.
      const whole = Math.min(precision - scale, 14 - scale);
      return whole > 0 ? `(?!-?(?:0[0-9]|\\.))${plainDecimal(whole, Math.min(scale, 6), '.')}` : '0';
    },
  },
  string: {
    converter(type, context, path) {
      const convert = textConverter(context, path);
      if (!isJson(type)) return convert;
      // Delimited text has no other way to give a value, so text that is JSON is stored as it is.
      const isBare = (value: unknown): boolean =>
        typeof value === 'string' ? tryParse(value, JSON.parse) === undefined : isDate(value);
      return (value) => convert(isBare(value) ? JSON.stringify(value) : value);
    },
    plainText: () => '[^]*',
    plainJson: () => JSON_TEXT,
  },
  date: {
    converter: (_type, context) => timeConverter('date', context),
    plainText: () => PLAIN_DATE,
    plainJson: () => `"${PLAIN_DATE}"`,
  },
  timestamp: {
    converter: (_type, context) => timeConverter('timestamp', context),
    plainText: () => PLAIN_TIME,
    plainJson: () => `"${PLAIN_TIME}"`,
  },
};

export const rulesOf = ({ kind }: ScalarType): ScalarRules<ScalarType> => SCALARS[kind];
