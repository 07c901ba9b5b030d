import { LakewrightError } from '../../model/core/errors';
import type { CoordinatorSettings } from '../../model/privacy/plan';
import { causeOf, type StepError } from '../repair/function-steps';
import { AwsEngines, NotYet, type Memory } from './aws-engines';
import { Erasure } from './erasure';
import type { Report } from './receipt';
import { forgetRequest, readRequest } from './stored-requests';

/** The execution's input, and then each reply. */
export interface Run {
  readonly request: string;
  /** The columns of ids that the user's checkout declares. Skipping one would make the receipt untrue. */
  readonly columns?: readonly string[];
  readonly concurrency?: number;
  readonly memory?: Memory;
  /** How long to wait before the next call. */
  readonly seconds?: number;
  /** Once it is there, the next call deletes the request, and ends the execution. */
  readonly report?: Report;
  /** The same, for a step that failed. */
  readonly error?: StepError;
  readonly next?: 'wait' | 'succeed' | 'fail';
  /** Why it failed: an `Ending`, as JSON. */
  readonly cause?: string;
}

export interface Ending {
  readonly report?: Report;
  readonly error?: string;
}

const LONGEST_CAUSE = 30_000;

function causeFor(ending: Ending): string {
  const json = JSON.stringify(ending);
  const { location = '' } = (ending.report ?? {}) as { location?: string };
  return json.length <= LONGEST_CAUSE
    ? json
    : (ending.error?.slice(0, LONGEST_CAUSE) ?? `It is incomplete. Read ${location}.`);
}

/** Takes an erasure as far as it can go without waiting. Any call can be repeated. */
export async function coordinate(settings: CoordinatorSettings, run: Run): Promise<Run> {
  const { request: id, concurrency, memory = { steps: {}, attempt: 0, waits: 0 }, report, error } = run;
  const engines = new AwsEngines(settings, id, memory, concurrency);
  if (report ?? error) {
    await forgetRequest(engines.lake, id);
    if (report && report.status !== 'incomplete') return { request: id, next: 'succeed', report };
    return { request: id, next: 'fail', cause: causeFor({ report, error: report ? undefined : causeOf(error) }) };
  }
  const request = await readRequest(engines.lake, id);
  const plan = settings.plans[request.subject];
  const unknown = run.columns?.filter((column) => !plan?.columns.includes(column)) ?? [];
  if (!plan || unknown.length > 0) {
    const columns = unknown.join(', ') || 'any column';
    throw new LakewrightError(
      `What is deployed does not know that ${columns} identifies "${request.subject}". Apply the lake stack.`,
    );
  }
  try {
    return { request: id, next: 'wait', seconds: 0, report: await new Erasure(plan, request, engines).run() };
  } catch (stop) {
    if (stop instanceof NotYet) return { request: id, concurrency, memory, next: 'wait', seconds: stop.seconds };
    throw stop;
  }
}
