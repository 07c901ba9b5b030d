import { DECIMAL_MARKS } from '../../model/files/read-options';
import { bareAmount, numberUnder, significant } from '../values/numbers';
import { isNullLike } from '../values/problem';
import { isFigure } from './line-roles';
import type { RawRow } from './rows';

/** Decimals that a sum keeps. A figure with more, or with a huge exponent, has no sum. */
const SCALE = 40;

/** A double keeps 15 digits, and adding up many of them spoils the last three. */
const SURE_DIGITS = 10n ** 12n;

/** In units of 10^-40. */
interface Figure {
  readonly value: bigint;
  /** How much rounding may have changed it: half of the last digit of a fraction. */
  readonly slack: bigint;
}

const ZERO: Figure = { value: 0n, slack: 0n };

/** For each figure of a row and each decimal mark, its column's sum. Null: the column has none. */
export type Sums = readonly (readonly [value: string, slack: string] | null)[];

/** How the figures of a row match the sums of their columns. `rounded`: only if fractions were rounded for show. */
export type Match = 'exact' | 'rounded' | 'none';

function figureOf(mark: '.' | ',', field = ''): Figure | null {
  const text = field.trim();
  const number = numberUnder(mark, text) ?? numberUnder(mark, bareAmount(text).bare);
  if (number === undefined) return text === '' || isNullLike(text) ? ZERO : null;
  const { sign, digits, point } = significant(number);
  const zeros = SCALE + point - digits.length;
  if (zeros < 0 || point > SCALE) return null;
  const [, fraction = '', exponent = 0] = /\.(\d+)(?:e(.+))?$/.exec(number) ?? [];
  const decimals = fraction.length - Number(exponent);
  const slack = decimals > 0 && decimals < SCALE ? 5n * 10n ** BigInt(SCALE - decimals - 1) : 0n;
  return { value: BigInt(sign + digits + '0'.repeat(zeros)), slack };
}

const plus = (a: Figure | null, b: Figure | null): Figure | null =>
  a && b && { value: a.value + b.value, slack: a.slack + b.slack };

const sizeOf = (value: bigint): bigint => (value < 0n ? -value : value);

/** Adds up, exactly, the columns in which a row has a figure. It tries both decimal marks, so it needs to know neither. */
export class ColumnSums {
  private readonly columns: readonly { readonly position: number; readonly mark: '.' | ','; sum: Figure | null }[];

  constructor(private readonly total: RawRow) {
    this.columns = total.fields.flatMap((field, position) =>
      isFigure(field) ? DECIMAL_MARKS.map((mark) => ({ position, mark, sum: ZERO })) : [],
    );
  }

  add({ fields }: RawRow): void {
    for (const column of this.columns) column.sum &&= plus(column.sum, figureOf(column.mark, fields[column.position]));
  }

  /** Adds the sums of another piece of the same file. */
  merge(sums: Sums): void {
    this.columns.forEach((column, index) => {
      const sum = sums[index];
      column.sum = sum ? plus(column.sum, { value: BigInt(sum[0]), slack: BigInt(sum[1]) }) : null;
    });
  }

  toJSON(): Sums {
    return this.columns.map(({ sum }) => sum && [`${sum.value}`, `${sum.slack}`]);
  }

  get match(): Match {
    const matches = DECIMAL_MARKS.map((mark) => this.matchUnder(mark));
    return matches.includes('exact') ? 'exact' : matches.includes('rounded') ? 'rounded' : 'none';
  }

  private matchUnder(own: '.' | ','): Match {
    let [isExact, isTelling] = [true, false];
    for (const { position, sum } of this.columns.filter(({ mark }) => mark === own)) {
      const total = figureOf(own, this.total.fields[position]);
      if (!sum || !total) return 'none';
      const [size, gap, slack] = [sizeOf(total.value), sizeOf(total.value - sum.value), total.slack + sum.slack];
      const noise = sum.slack > 0n ? size / SURE_DIGITS : 0n;
      if (gap > slack + noise) return 'none';
      isExact &&= gap <= noise;
      // A figure that is smaller than the slack matches by chance.
      isTelling ||= size > slack;
    }
    return isExact ? 'exact' : isTelling ? 'rounded' : 'none';
  }
}
