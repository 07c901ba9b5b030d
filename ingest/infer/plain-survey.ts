import { isDeepStrictEqual } from 'node:util';
import type { ReadSpec } from '../../model/files/read-results';
import { delimitedReader } from '../formats/delimited-rows';
import type { Dialect } from '../formats/dialect';
import { findFooter, firstLineOf } from '../formats/footer';
import { LineRoles } from '../formats/line-roles';
import { anyField, compilePlain, endOfPlainRow } from '../formats/plain';
import type { DelimitedPlan } from '../formats/plan';
import { DelimitedSurvey } from './survey';

/**
 * A survey that also finds whether DuckDB can read the file as it stands, by a plan that was made beforehand. It checks
 * only the rows that the survey looks at. Each value in the others is like one of theirs, and so is plain if that was:
 * see `SIGN_PATTERNS`. This holds only if the survey ends with the columns that the plan was made for.
 */
export class PlainSurvey extends DelimitedSurvey {
  private readonly plainRow: readonly RegExp[];
  private readonly plainHeader: RegExp;
  private readonly emptyLines: RegExp;

  /** @param onDoubt is called at each sign that DuckDB cannot read the file. */
  constructor(
    dialect: Dialect,
    plan: DelimitedPlan,
    spec: ReadSpec,
    private readonly onDoubt: () => void,
  ) {
    super(dialect, spec.read ?? {});
    this.guard = new LineRoles(plan.dialect, plan.notation, spec.columns);
    this.plainRow = compilePlain(delimitedReader(plan, spec).plain());
    // DuckDB minds a header or an empty line that ends otherwise than the rows do.
    const [field, { delimiter, lineEnd }] = [anyField(dialect), dialect];
    this.plainHeader = new RegExp(`^${field}(?:[${delimiter}]${field})*${lineEnd}$`);
    this.emptyLines = new RegExp(`^(?:${lineEnd})+$`);
    const isCutAlike = isDeepStrictEqual({ ...dialect, startsTyped: plan.dialect.startsTyped }, plan.dialect);
    // A word for null may look like any other value.
    if (!isCutAlike || plan.notation.nullValues?.length) onDoubt();
  }

  unmatched(text: string, line: number): void {
    const isPlain =
      line === 1
        ? this.plainHeader.test(text)
        : endOfPlainRow(this.plainRow, text, 0) === text.length || this.emptyLines.test(text);
    if (!isPlain) this.onDoubt();
  }

  /** Whether the last rows may be totals or notes, although they are plain. */
  get hasFooter(): boolean {
    return firstLineOf(findFooter(this.walker.lastRows(), this.guard)) !== undefined;
  }
}
