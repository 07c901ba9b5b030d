import { isNumeric, type ColumnType } from '../../model/core/column-types';
import { Clues, type Notation } from '../values/notation';
import { bareAmount, holdsWholeNumbers, parseAmount } from '../values/numbers';
import { isProblem, type Problem } from '../values/problem';
import { signsOf } from '../values/signs';
import { parseTime } from '../values/times';

/** `unknown`: a transform takes the field, so no declared type says what it is. */
export type FieldKind = 'number' | 'whole' | 'time' | 'unknown' | 'text';

export function fieldKindOf(type?: ColumnType): FieldKind {
  if (type && isNumeric(type)) return holdsWholeNumbers(type) ? 'whole' : 'number';
  return type?.kind === 'date' || type?.kind === 'timestamp' ? 'time' : 'text';
}

/** Groups: what stands before the separator, the separator, the three digits, and the rest. */
const EITHER_MARK = /^(\D*[1-9]\d{0,2})([.,])(\d{3})(\D*)$/;
const EITHER_ORDER = /^\s*(?:0?[1-9]|1[0-2])([-/.])(?:0?[1-9]|1[0-2])\1\d\d/;
/** Finds every such field among plain rows, which can have no other doubt. It starts at the point, which is quick to find. */
const POINT_IN_DOUBT = /\.\d{3}(?!\d)(?<=(?<![\d:.])[1-9]\d{0,2}\.\d{3})/;
const DAY_AND_MONTH = /^\d\d?([-/.])\d\d?\1\d\d(?:\d\d)?(?![\d.])/;

/** Whole numbers and year-first dates show nothing, and JavaScript reads them as they are. */
const SHOWS_NOTHING = /^(?:\D*|-?\d+|\d{4}-\d\d-\d\d.*)$/s;

/** A unit that `parseFloat` stops before: `%`, `kr`, `km/h`. */
const UNIT = /(?<=[\d)-])\s?[\p{L}%°][\p{L}²³/.]{0,9}$/u;

/**
 * The rows of a CSV text leave it one by one, as inputs or as JSON records. A value that only the rest of the text
 * explains, such as `03/04/2020`, is rewritten first so that it has one meaning by itself.
 */
export class CsvNotation {
  private found?: Clues;
  private notation: Notation;
  private isSurveyed = false;

  constructor(
    private readonly kinds: readonly FieldKind[],
    private readonly declared: Notation,
  ) {
    this.notation = declared;
  }

  /** Made when first needed, because most records have nothing to rewrite. */
  private get clues(): Clues {
    return (this.found ??= new Clues());
  }

  /** Whether a row cannot be rewritten before all rows have been given to `learn`. */
  needsSurvey(fields: readonly string[]): boolean {
    return !this.isSurveyed && this.kinds.some((kind, index) => this.isAmbiguous(kind, fields[index] ?? ''));
  }

  /** The same for the text of some plain rows. */
  plainNeedsSurvey(rows: string): boolean {
    return !this.isSurveyed && !this.leavesAlone(rows);
  }

  /** Whether `rewrite` would change no field of some plain rows. */
  leavesAlone(rows: string): boolean {
    const number = this.kinds.indexOf('number');
    if (number < 0 || this.declared.decimalMark) return true;
    return (this.isSurveyed && this.rewrite(number, '1.125') === '1.125') || !POINT_IN_DOUBT.test(rows);
  }

  /** A plain row can show only that the decimal mark is a point. */
  get learnsFromPlainRows(): boolean {
    const hasNumbers = this.kinds.includes('number') || this.kinds.includes('whole');
    return !this.declared.decimalMark && hasNumbers && !this.clues.shown.has('.');
  }

  learn(fields: readonly string[]): void {
    this.kinds.forEach((kind, index) => {
      const field = fields[index] ?? '';
      if (kind !== 'text' && !SHOWS_NOTHING.test(field)) this.parse(kind, field.trim());
    });
  }

  endSurvey(): void {
    this.notation = this.clues.agreed(this.notation);
    this.isSurveyed = true;
  }

  rewrite(index: number, field: string): string | Problem {
    const kind = this.kinds[index] as FieldKind;
    if (kind === 'unknown' ? SHOWS_NOTHING.test(field) : !this.isAmbiguous(kind, field)) return field;
    const text = field.trim();
    const parsed = this.parse(kind, text);
    // A column rejects a bad value itself.
    if (isProblem(parsed)) return parsed.ambiguous ? parsed : field;
    if (parsed === undefined) return field;
    if (parsed[0] === '"') return parsed.slice(1, -1).replace('.000Z', 'Z');
    if (kind === 'unknown') return forTransform(field, parsed);
    const [, before, separator, digits, after] = EITHER_MARK.exec(text) ?? [];
    if (!parsed.includes('.')) return `${before}${digits}${after}`;
    return Number(text) === Number(parsed) ? field : `${before}${separator}${digits}0${after}`;
  }

  private isAmbiguous(kind: FieldKind, field: string): boolean {
    if (kind === 'text' || field.length < 5) return false;
    const { decimalMark, dateOrder } = this.declared;
    return (
      (kind !== 'time' && !decimalMark && EITHER_MARK.test(field)) ||
      ((kind === 'time' || kind === 'unknown') && !dateOrder && EITHER_ORDER.test(field))
    );
  }

  /** A number's digits, or a time as JSON. */
  private parse(kind: FieldKind, text: string): string | Problem | undefined {
    const { notation, clues } = this;
    if (kind === 'time' || (kind === 'unknown' && DAY_AND_MONTH.test(text)))
      return parseTime(text.includes(':') ? 'timestamp' : 'date', text, notation, clues);
    const amount = kind === 'unknown' ? text.replace(UNIT, '') : text;
    // Postcodes and telephone numbers only look like numbers.
    if (kind === 'unknown' && signsOf(bareAmount(amount).bare)[0] === 'string') return undefined;
    clues.currencies.clear();
    return parseAmount(amount, notation, clues, '', kind === 'whole');
  }
}

/** The field with `number` for its figure, unless `Number` makes that of it already. It keeps its unit and currency. */
function forTransform(field: string, number: string): string {
  const unit = UNIT.exec(field.trim())?.[0] ?? '';
  const amount = field.trim().replace(UNIT, '');
  const { currency = '' } = bareAmount(amount);
  if (Number(amount.replace(currency, '')) === Number(number)) return field;
  const isSignLast = /\d/.test(amount.slice(0, amount.indexOf(currency)));
  // With just three decimals, the point could be taken for a separator again.
  const digits = number.replace(/\.\d{3}$/, '$&0');
  return (isSignLast ? digits + currency : digits.replace(/^-?/, (minus) => minus + currency)) + unit;
}
