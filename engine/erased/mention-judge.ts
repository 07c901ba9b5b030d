import { RowIds } from '../../ingest/records/row-ids';
import { columnFinder } from '../../ingest/values/column-names';
import { isPlainObject, textOf } from '../../ingest/values/json';
import type { Notation } from '../../ingest/values/notation';
import { numberUnder, significant } from '../../ingest/values/numbers';
import type { Column } from '../../model/core/columns';
import { DEEPEST_JSON } from '../../model/files/read-limits';
import { subjectsIn } from '../../model/privacy/subjects';
import { inAnyReading } from './escapes';
import { ANY_KEY, keyBefore, standsAlone, type KeyTest, type Sought } from './mention-rule';

/** A number with grouping that fills a string or an element, or any other that is no part of a time or a date. */
const NUMBER = /(?<=[">])-?\d[\d.,' ]*\d(?=["<])|(?<!\d[:/])-?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?![:/]\d)/gi;
const PLAIN_DIGITS = /^[1-9]\d*$/;
const LONGEST_BIGINT = 19;

/** The plain digits of a whole number, if the text is one with this decimal mark. */
function wholeUnder(mark: '.' | ',', text: string): string | undefined {
  const number = numberUnder(mark, text);
  if (number === undefined) return undefined;
  const { sign, digits, point } = significant(number);
  return digits.length <= point && point <= LONGEST_BIGINT ? sign + (digits.padEnd(point, '0') || '0') : undefined;
}

/** Tells whether what has no readable id of one subject still mentions someone who is sought. */
export class MentionJudge {
  readonly ids: RowIds;
  private readonly idColumns: readonly Column[];
  /** Those that a number may have. None, if every id is text. */
  private readonly decimalMarks: readonly ('.' | ',')[];
  private readonly columnOf: (key: string) => Column | undefined;
  private readonly isIdKey: KeyTest = (key) => this.columnOf(key)?.identifies === this.subject;

  /** @param isTransformed whether a user's transform reads the inputs, whose keys then need not mean any column. */
  private constructor(
    columns: readonly Column[],
    notation: Notation,
    private readonly subject: string,
    private readonly isTransformed: boolean,
  ) {
    const find = columnFinder(columns);
    this.columnOf = (key) => columns[find(key) ?? columns.length];
    this.idColumns = columns.filter(({ identifies }) => identifies === subject);
    const areText = this.idColumns.every(({ type }) => type.kind === 'string');
    this.decimalMarks = areText ? [] : notation.decimalMark === '.' ? ['.'] : ['.', ','];
    this.ids = new RowIds(columns, notation, subject);
  }

  static bySubject(columns: readonly Column[], notation: Notation, isTransformed = false): MentionJudge[] {
    return subjectsIn({ columns }).map((subject) => new MentionJudge(columns, notation, subject, isTransformed));
  }

  /**
   * Other people's prices and counts look like an id of digits. So where an input has columns, such an id counts only in
   * a column of ids.
   * @param input what the text parses as, if it does.
   */
  isMentioned(people: Sought, text: string | Buffer, input?: unknown): boolean {
    if (this.hasColumns(input))
      return people.isMentioned(this.subject, text, this.isIdKey) || this.inIdValues(people, input);
    const mayBeId: KeyTest = (key) => this.isTransformed || !this.columnOf(key) || this.isIdKey(key);
    return this.inText(people, text, people.needsKey ? this.isIdKey : mayBeId);
  }

  private hasColumns(input: unknown): boolean {
    if (!isPlainObject(input)) return false;
    const isNamed = (column: Column): boolean => Object.keys(input).some((key) => this.columnOf(key) === column);
    return !this.isTransformed || this.idColumns.every(isNamed);
  }

  private inIdValues(people: Sought, value: unknown, depth = 0): boolean {
    if (typeof value !== 'object' || value === null || depth === DEEPEST_JSON) return false;
    for (const key in value) {
      const inner = (value as Record<string, unknown>)[key];
      if (inner === null) continue;
      if (this.isIdKey(key) ? this.inValue(people, inner) : this.inIdValues(people, inner, depth + 1)) return true;
    }
    return false;
  }

  /** The quotes say that it is one value, so a comma in it can group digits. */
  private inValue(people: Sought, value: unknown): boolean {
    return this.inText(people, `"${textOf(value).trim()}"`, ANY_KEY);
  }

  private inText(people: Sought, text: string | Buffer, isIdKey: KeyTest): boolean {
    if (people.isMentioned(this.subject, text, isIdKey)) return true;
    if (this.decimalMarks.length === 0) return false;
    // A column of numbers reads 4711.0 and "4,711" as 4711.
    return inAnyReading(text, (reading) => {
      const searched = reading.slice(0, people.reach).toString();
      for (const { 0: number, index } of searched.matchAll(NUMBER)) {
        if (PLAIN_DIGITS.test(number)) continue;
        if (!this.decimalMarks.some((mark) => people.has(this.subject, wholeUnder(mark, number) ?? ''))) continue;
        if (standsAlone(searched, index, index + number.length) && isIdKey(keyBefore(searched, index))) return true;
      }
      return false;
    });
  }
}
