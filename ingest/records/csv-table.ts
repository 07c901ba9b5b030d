import { cause } from '../../model/files/read-causes';
import type { InputRules } from '../../model/streams/validator-settings';
import type { Walker } from '../formats/bytes';
import type { Dialect } from '../formats/dialect';
import { findFooter, mayEndFooter, proven, type Footer } from '../formats/footer';
import { bodyBelow, startsTyped } from '../formats/header';
import { LineRoles, shapeFault } from '../formats/line-roles';
import { inDialect } from '../formats/plan';
import { extentOf, filledRows, type NumberedRow, type RawRow } from '../formats/rows';
import { ColumnSums } from '../formats/sums';
import { LAST_ROWS, RowWalker } from '../formats/walker';
import { columnFinder, distinctNames, NameMatcher } from '../values/column-names';
import { declaredNotation, POLICIES, type Notation } from '../values/notation';
import { isProblem, within } from '../values/problem';
import { kindOf } from '../values/signs';
import { CsvNotation, fieldKindOf, type FieldKind } from './csv-notation';
import { reasonOf, Skipped, Unreadable } from './unreadable';

export type CsvInput = Record<string, string | null> | Unreadable;

/** What the fields of a stream's CSV are. Records with the same header share it. */
export interface CsvLayout {
  readonly roles: LineRoles;
  readonly notation: Notation;
  /** The key that each field gets. */
  readonly keys: readonly string[];
  readonly kinds: readonly FieldKind[];
  /** Whether a declared type says what the first field holds. */
  readonly isFirstDeclared: boolean;
}

export function csvLayout(
  dialect: Dialect,
  { columns, csv, read = {} }: InputRules,
  isTransformed: boolean,
): CsvLayout {
  const keys = distinctNames(dialect.header);
  const types = new NameMatcher(columns, read.ignoreColumns).match(keys).map((index) => columns[index]?.type);
  const findTyped = columnFinder((csv.asTyped ?? []).map((name) => ({ name })));
  const kinds = types.map((type, index): FieldKind => {
    if (!isTransformed) return fieldKindOf(type);
    return (type && fieldKindOf(type) === 'text') || findTyped(keys[index] as string) !== undefined
      ? 'text'
      : 'unknown';
  });
  return {
    roles: new LineRoles(dialect, read, columns),
    notation: inDialect(declaredNotation(read, POLICIES.stream), dialect),
    keys,
    kinds,
    isFirstDeclared: !isTransformed && types[0] !== undefined,
  };
}

/** Lets a table give its plain rows in a form of their own. */
export interface PlainCsv<Row> {
  readonly patterns: readonly RegExp[];
  /** Undefined leaves them to be read one by one. */
  rowsOf(text: string): Row[] | undefined;
}

/** Plain rows, one after another. */
interface PlainRun {
  readonly text: string;
  readonly rows: number;
  readonly line: number;
}

type WaitingRow = NumberedRow & { readonly isSetOff?: boolean };

const NO_FOOTER: Footer = { lines: [] };

/**
 * Makes a stream's inputs of one CSV text, by the rules for files: what would refuse a file rejects a row.
 * Give it the text by `push`. After each push, walk the whole text with each `nextSurvey` there is, and then `take`.
 */
export class CsvTable<Plain = never> {
  private readonly notation: CsvNotation;
  private readonly walker: RowWalker;
  /** The last rows wait until it is known whether they are the footer. */
  private waiting: (WaitingRow | PlainRun)[] = [];
  private isWhole = false;
  private footer?: Footer;
  /** Why rows are rejected, while those below a later header that differs from the first are being read. */
  private otherHeader?: string;
  /** The last row that was read by itself and is more than a title. */
  private above?: RawRow;
  /** Titles and headers come after the rows, because a row's `record_id` counts the inputs before it. */
  private readonly unnumbered: Skipped[] = [];

  constructor(
    private readonly layout: CsvLayout,
    private readonly plain?: PlainCsv<Plain>,
  ) {
    const { dialect } = layout.roles;
    this.notation = new CsvNotation(layout.kinds, layout.notation);
    const outside = ({ text }: RawRow, line: number): void => {
      if (line !== dialect.headerLine) this.unnumbered.push(new Skipped(cause('skippedTitle'), text));
    };
    const row = ({ text, fields, end, lines, textAfterQuote }: RawRow, line: number, isSetOff?: boolean): void =>
      void this.waiting.push({ text, fields, end, lines, textAfterQuote, line, isSetOff });
    const plainRows = (text: string, rows: number): void =>
      void this.waiting.push({ text, rows, line: this.walker.line });
    this.walker = new RowWalker(dialect, { plain: plain?.patterns ?? [], plainRows, row, outside }, layout.notation);
  }

  /** @param block ends in a line break. */
  push(block: string, isLast: boolean): void {
    this.walker.walk(block, isLast);
    this.isWhole = isLast;
    // The footer is found among rows.
    if (isLast && this.plain)
      this.waiting = this.waiting.flatMap((each) => ('rows' in each ? this.rowsOf(each) : each));
  }

  /** A walk over the whole text that is needed first, to detect its notation or to add up its columns. */
  nextSurvey(): Walker | undefined {
    const { notation, layout } = this;
    const isDue = (each: NumberedRow | PlainRun): boolean =>
      'rows' in each ? notation.plainNeedsSurvey(each.text) : notation.needsSurvey(each.fields);
    if (this.waiting.some(isDue)) {
      const passed: RegExp[] = [];
      const learn = ({ fields }: RawRow): void => {
        notation.learn(fields);
        if (this.plain && passed.length === 0 && !notation.learnsFromPlainRows) passed.push(...this.plain.patterns);
      };
      return this.survey(learn, () => notation.endSurvey(), passed);
    }
    const footer = this.isWhole ? (this.footer ??= this.findFooter()) : NO_FOOTER;
    if (!footer.unproven) return undefined;
    const sums = new ColumnSums(footer.unproven);
    const end = (): void => void (this.footer = proven(footer, sums.match, layout.roles));
    return this.survey((row) => sums.add(row), end, [], footer.unproven.line);
  }

  take(): (CsvInput | Plain)[] {
    let due = this.waiting.length;
    for (let held = 0; !this.isWhole && held < LAST_ROWS && due > 0;) {
      const each = this.waiting[--due]!;
      held += 'rows' in each ? each.rows : 1;
    }
    const inputs: (CsvInput | Plain)[] = [];
    const add = (row: WaitingRow): void => {
      const input = this.inputOf(row);
      if (input) inputs.push(input);
    };
    for (const each of this.waiting.splice(0, due)) {
      if (!('rows' in each)) {
        add(each);
        continue;
      }
      const isPlain = !this.otherHeader && this.notation.leavesAlone(each.text);
      const rows = isPlain ? this.plain?.rowsOf(each.text) : undefined;
      if (rows) for (const row of rows) inputs.push(row);
      else this.rowsOf(each).forEach(add);
    }
    return this.isWhole && this.unnumbered.length > 0 ? inputs.concat(this.unnumbered) : inputs;
  }

  private rowsOf({ text, line }: PlainRun): NumberedRow[] {
    return [...filledRows(text, this.layout.roles.dialect, line)];
  }

  private findFooter(): Footer {
    const { roles, isFirstDeclared } = this.layout;
    const waiting = this.waiting as NumberedRow[];
    const last = waiting.at(-1);
    if (!last || !mayEndFooter(last, roles)) return NO_FOOTER;
    const rows = waiting.slice(-LAST_ROWS);
    // The layout may come from another record, whose values say nothing about this one's.
    const dialect = isFirstDeclared
      ? roles.dialect
      : { ...roles.dialect, startsTyped: startsTyped(bodyBelow(rows, -1)) };
    return findFooter(rows, new LineRoles(dialect, roles.read));
  }

  /** @param plain matches the rows that `add` need not see. */
  private survey(add: (row: RawRow) => void, end: () => void, plain: readonly RegExp[], footerLine?: number): Walker {
    const { roles, keys, notation } = this.layout;
    const row = (each: RawRow): void => void (roles.of(each) === 'data' && !shapeFault(each, keys.length) && add(each));
    const walker = new RowWalker(roles.dialect, { plain, row }, { ...notation, footerLine });
    return {
      walk: (block) => walker.walk(block),
      refuse: (reason) => walker.refuse(reason),
      end: () => (walker.end(), end()),
    };
  }

  /** Where no type is declared for a field, the row above shows whether it holds numbers or times. */
  private isTypedAt(position: number): boolean {
    const kind = this.layout.kinds[position] ?? 'text';
    return kind === 'unknown' ? kindOf(this.above?.fields[position]?.trim() ?? '') !== 'text' : kind !== 'text';
  }

  private inputOf(row: WaitingRow): CsvInput | undefined {
    const { roles, keys, notation } = this.layout;
    const role = roles.of(row);
    if (role === 'same header' || role === 'other header') {
      this.otherHeader = role === 'other header' ? cause('otherHeader', row.line) : undefined;
      return void this.unnumbered.push(new Skipped(cause('skippedHeader'), row.text));
    }
    if (row.isSetOff && role === 'data' && roles.startsTable(row, (position) => this.isTypedAt(position)))
      this.otherHeader ??= cause('otherTable', row.line);
    if (this.otherHeader) return new Unreadable(this.otherHeader, row.text);
    const below = this.footer?.lines.find(({ line }) => line === row.line);
    if (below) return new (below.isDoubt ? Unreadable : Skipped)(below.cause, row.text);
    if (role !== 'data') {
      const { skipped, isDoubt } = roles.verdictOn(role);
      return new (isDoubt ? Unreadable : Skipped)(skipped, row.text);
    }
    const misshapen = shapeFault(row, keys.length);
    if (misshapen) return new Unreadable(misshapen.cause, row.text);
    if (extentOf(row) > 1) this.above = row;
    const input: CsvInput = {};
    for (let index = 0; index < keys.length; index++) {
      const [key, field] = [keys[index] as string, row.fields[index] as string];
      const value = field === '' || notation.nullValues?.includes(field) ? null : this.notation.rewrite(index, field);
      if (isProblem(value)) {
        const advice = this.layout.kinds[index] === 'unknown' ? ' If it is text, list the field in csv.asTyped.' : '';
        const fields = Object.fromEntries(keys.map((each, at) => [each, row.fields[at] || null]));
        return new Unreadable(reasonOf(within(`.${key}`, value, field)) + advice, row.text, fields);
      }
      input[key] = value;
    }
    return input;
  }
}
