import type { Names } from '../../model/core/names';
import {
  choose,
  fail,
  invoke,
  present,
  retry,
  type Definition,
  type Task,
  type TaskOptions,
  type Template,
} from '../workflow/states';
import { announcement } from '../workflow/announce';

/** A step can be repeated, so any fault gets a few more attempts. An error of Lakewright's own would only come again. */
const FAULTS = [{ ErrorEquals: ['LakewrightError'], MaxAttempts: 0 }, retry(['States.ALL'], 3)];
const OR_ABANDON = [{ ErrorEquals: ['States.ALL'], ResultPath: '$.error', Next: 'Abandon' }] as const;

/**
 * Alternates between a step that plans a round of tasks and a Map that runs them. The Map is distributed, so each task
 * has a history of its own, and a round of 500 adds only about a dozen events to this execution's 25,000.
 */
export function repairDefinition({ partition }: Pick<Names, 'partition'>): Definition {
  // The input names the function, so that one state machine serves every stream.
  const call = (Payload: Template, options: TaskOptions): Task =>
    invoke(
      { arn: `arn:${partition}:states:::lambda:invoke` },
      { Parameters: { 'FunctionName.$': '$.function', Payload }, Retry: FAULTS, ...options },
    );
  const ofRun = (step: string): Template => ({ step, 'execution.$': '$$.Execution.Id', 'run.$': '$' });
  const job = { 'request.$': '$.request', 'holding.$': '$.position.holding' };

  const oneTask = {
    ProcessorConfig: { Mode: 'DISTRIBUTED', ExecutionType: 'STANDARD' },
    StartAt: 'Work',
    States: {
      Work: call(
        { step: 'work', 'request.$': '$.request', 'holding.$': '$.holding', 'task.$': '$.next.task' },
        { ResultSelector: { 'task.$': '$.Payload.task' }, ResultPath: '$.next', Next: 'Is work left?' },
      ),
      'Is work left?': choose([[{ Variable: '$.next.task', IsNull: false }, 'Work']], 'Task done'),
      // The results of a round must fit in 256 KB together.
      'Task done': { Type: 'Pass', Result: 0, End: true },
    },
  } as const;
  const eachTask = {
    Type: 'Map',
    Label: 'tasks',
    ItemsPath: '$.tasks',
    ItemSelector: { 'function.$': '$.function', ...job, next: { 'task.$': '$$.Map.Item.Value' } },
    MaxConcurrencyPath: '$.concurrency',
    ItemProcessor: oneTask,
    ResultPath: null,
    Catch: OR_ABANDON,
    Next: 'Advance',
  } as const;

  return {
    Comment: 'Replays, rebuilds or expires a dataset',
    StartAt: 'Advance',
    States: {
      Advance: call(ofRun('advance'), { OutputPath: '$.Payload', Catch: OR_ABANDON, Next: 'Has it ended?' }),
      'Has it ended?': choose(
        [
          [present('$.outcome.report.event'), 'Announce'],
          [present('$.outcome'), 'Ended'],
        ],
        'Each task',
      ),
      Announce: announcement({ partition }, '$.outcome.report.event', 'Ended'),
      'Each task': eachTask,
      Ended: { Type: 'Pass', OutputPath: '$.outcome', End: true },
      Abandon: call(ofRun('abandon'), { OutputPath: '$.Payload', Next: 'Failed' }),
      Failed: fail('RepairFailed', { path: '$.cause' }),
    },
  };
}
