import { sumOf } from '../../model/core/lists';
import { withShownFaults } from '../../model/files/hidden-values';
import { cause } from '../../model/files/read-causes';
import { MOST_REPORTED_FAULTS } from '../../model/files/read-limits';
import type { Converted, ReadSpec, Refused } from '../../model/files/read-results';
import { refused } from '../values/refusal';
import { isHopeless, type Findings } from './check';
import { columnFaults } from './column-faults';
import { findFooter, firstLineOf, proven, type Footer } from './footer';
import { LineRoles } from './line-roles';
import type { DelimitedPlan, ReadPlan } from './plan';
import { ColumnSums } from './sums';
import { LAST_ROWS } from './walker';

export type Checked = Omit<Converted, 'status' | 'parts' | 'rejectedParts'> & { readonly status: 'checked' };

/** The check showed more of how the file is written. Check all of it again, by this plan. */
export interface Again {
  readonly status: 'again';
  readonly plan: ReadPlan;
}

/** The file's footer, if it is not the one that the pieces were checked with. */
function newFooter(plan: DelimitedPlan, spec: ReadSpec, pieces: readonly Findings[]): Footer | undefined {
  const roles = new LineRoles(plan.dialect, plan.notation, spec.columns);
  if (!plan.footer) {
    const footer = findFooter(pieces.flatMap(({ lastRows = [] }) => lastRows).slice(-LAST_ROWS), roles);
    return firstLineOf(footer) ? footer : undefined;
  }
  const { unproven } = plan.footer;
  if (!unproven) return undefined;
  const sums = new ColumnSums(unproven);
  for (const piece of pieces) sums.merge(piece.sums ?? []);
  const footer = proven(plan.footer, sums.match, roles);
  // While the columns were added up, the row was skipped.
  return footer.lines[0]?.line === unproven.line && !footer.lines[0].isDoubt ? undefined : footer;
}

/** The pieces up to the first at which a check of the whole file would have stopped. */
function untilStop(pieces: readonly Findings[], spec: ReadSpec): readonly Findings[] {
  let rejected = 0;
  const stop = pieces.findIndex(
    ({ rejectedRows, detected, fatal }) => isHopeless((rejected += rejectedRows), spec) || detected || fatal,
  );
  return stop < 0 ? pieces : pieces.slice(0, stop + 1);
}

/** The one decision on a file, from the findings of its pieces in order. A file that is checked whole is one piece. */
export function conclude(plan: ReadPlan, spec: ReadSpec, all: readonly Findings[]): Checked | Refused | Again {
  return withShownFaults(spec, decide(plan, spec, untilStop(all, spec)));
}

function decide(plan: ReadPlan, spec: ReadSpec, pieces: readonly Findings[]): Checked | Refused | Again {
  const total = (count: 'rows' | 'rejectedRows' | 'skippedLines' | 'nullWords'): number =>
    sumOf(pieces, (piece) => piece[count]);
  const first = (kind: 'fatal' | 'doubt' | 'ambiguity'): Refused | undefined =>
    pieces.flatMap((piece) => (piece[kind] ? refused(piece[kind]) : []))[0];
  const [rows, rejectedRows] = [total('rows'), total('rejectedRows')];

  if (!isHopeless(rejectedRows, spec) && !first('fatal')) {
    const notation = pieces.at(-1)?.detected;
    if (notation) return { status: 'again', plan: { ...plan, notation } };
    const footer = plan.format === 'delimited' && newFooter(plan, spec, pieces);
    if (footer) return { status: 'again', plan: { ...plan, footer } };
  }

  const faults = pieces.flatMap((piece) => piece.faults).slice(0, MOST_REPORTED_FAULTS);
  const { maxRejectedRows = 0 } = spec;
  if (rejectedRows > maxRejectedRows)
    return refused(...faults, ...(maxRejectedRows ? [{ cause: cause('tooManyRejected', maxRejectedRows) }] : []));
  const refusal = first('fatal') ?? first('doubt') ?? first('ambiguity');
  if (refusal) return refusal;

  const names = (kind: 'undeclared' | 'undeclaredFields'): string[] =>
    [...new Set(pieces.flatMap((piece) => piece[kind]))].sort();
  const found = new Set(pieces.flatMap((piece) => piece.found));
  const missing = spec.columns.filter((_column, index) => !found.has(index));
  // An empty JSON array names no columns.
  const mismatches = rows + rejectedRows === 0 ? [] : columnFaults(spec, missing, names('undeclared'), plan);
  if (mismatches.length > 0) return refused(...mismatches);

  const [skippedLines, nullWords, { currencies = {} }] = [total('skippedLines'), total('nullWords'), plan.notation];
  return {
    status: 'checked',
    rows,
    rejectedRows,
    faults,
    missingColumns: missing.map(({ name }) => name),
    undeclaredColumns: [...names('undeclared'), ...names('undeclaredFields')].sort(),
    ...(skippedLines > 0 && { skippedLines }),
    ...(nullWords > 0 && { nullWords }),
    ...(Object.keys(currencies).length > 0 && { currencies }),
  };
}
