import { EXPIRED, REST } from '../../model/tables/names';
import type { JobSpec, Source } from '../../model/tables/spec';
import type { Build, PeriodState, Statement } from '../../model/tables/state';
import { keptPeriods } from '../../sql/tables/history';
import { failuresSelect, periodsSelect } from '../../sql/tables/select';
import { replacement } from '../../sql/tables/statements';
import { objectKeys } from '../query/result';
import { inputsOf, wholeInputsOf, type Partitions } from './fingerprints';
import { isSealed, type Marks } from './history';
import { keyedStatement, observeChanges } from './keyed-plan';
import type { Answer } from './query-engine';

/** Athena writes no more partitions in one statement. */
const PERIODS_PER_COMMIT = 100;

/**
 * Marks each period whose sources differ from the last look. The mark stays until the period is written, even if the
 * sources change back, because a statement may have read them in between.
 */
export function observe(
  job: JobSpec,
  build: Build,
  sources: ReadonlyMap<Source, Partitions>,
  { look, run, marks }: { readonly look: number; readonly run: string; readonly marks?: Marks },
): void {
  const inputs = inputsOf(job, sources, run);
  const expiring = job.kind === 'keyed-table' && observeChanges(job, build, [...sources.values()], marks);
  if (expiring) inputs.set(EXPIRED, expiring);
  for (const name of new Set([...Object.keys(build.periods), ...inputs.keys()])) {
    if (name === EXPIRED ? !inputs.has(name) : isSealed(job, build, name)) continue;
    const period = (build.periods[name] ??= {});
    if (period.inputs === inputs.get(name)) continue;
    period.inputs = inputs.get(name);
    period.staleSince ??= look;
  }
}

/** Marks the periods that a new build must copy from the one in use, because they cannot be computed again. */
export function inherit(job: JobSpec, build: Build, live: Build, look: number): void {
  for (const [name, { inputs = '', version }] of Object.entries(live.periods)) {
    const isKept = name === EXPIRED ? build.history?.hasRows : isSealed(job, build, name);
    if (version && isKept) build.periods[name] ??= { inputs, staleSince: look };
  }
}

/**
 * The next statement towards rows that were current at `look`, or nothing once the build has them.
 * @param live the build in use, which holds the history.
 */
export function nextStatement(job: JobSpec, build: Build, look: number, live = build): Statement | undefined {
  if (job.kind !== 'check' && !build.isCreated) return { kind: 'create', build: build.id, columns: build.columns };
  const periodsWhere = (test: (period: PeriodState) => boolean): string[] =>
    Object.entries(build.periods).flatMap(([name, period]) => (test(period) ? [name] : []));
  // The newest come first, and the rest before them, so that a row which leaves the rest is never there twice.
  const due = periodsWhere(({ staleSince = Infinity }) => staleSince <= look)
    .filter((period) => build !== live || !isSealed(job, build, period))
    .sort()
    .reverse()
    .slice(0, PERIODS_PER_COMMIT);
  if (due.length === 0) return undefined;
  switch (job.kind) {
    case 'check':
      return { kind: 'select', build: build.id, sql: failuresSelect(job) };
    case 'keyed-table':
      return keyedStatement(job, build, live, due[0] as string);
    case 'derived-table': {
      const sealed = due.filter((period) => isSealed(job, build, period));
      if (sealed.length > 0) return replacement(build, sealed, keptPeriods(job, live, sealed));
      const known = periodsWhere(({ inputs }) => inputs !== undefined);
      const filled = due.filter((period) => known.includes(period));
      return replacement(build, due, periodsSelect(job, filled, known));
    }
  }
}

/** Notes in a build what a statement has done. `token` is unique to that statement. */
export function record(job: JobSpec, build: Build, statement: Statement, { result }: Answer, token: string): void {
  if (statement.kind === 'create') build.isCreated = true;
  const written = statement.kind === 'merge' ? statement.periods : statement.kind === 'select' ? [REST] : [];
  const isIncremental = job.kind === 'derived-table' && job.incremental !== undefined;
  for (const name of written) {
    const { inputs } = build.periods[name] ?? {};
    if (inputs === undefined) delete build.periods[name];
    else {
      // The rest is written whenever a period begins. That alone must not outdate every period downstream.
      const version = name === REST && isIncremental ? `${build.id} ${wholeInputsOf(inputs)}` : token.slice(0, 13);
      build.periods[name] = { inputs, version };
    }
  }
  if (written.includes(REST) && build.changes) build.changes.unmerged = [];
  if (result) {
    const names = objectKeys(result.columns.slice(1));
    build.failures = {
      count: Number(result.rows[0]?.[0] ?? 0),
      sample: result.rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index + 1] ?? null]))),
    };
  }
}
