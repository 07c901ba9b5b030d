import { choose, equals, fail, invoke, retry, type Definition, type Task, type TaskOptions } from '../workflow/states';

/** A call can be repeated, so any fault gets a few more attempts. An error of Lakewright's own would only come again. */
const FAULTS = [{ ErrorEquals: ['LakewrightError'], MaxAttempts: 0 }, retry(['States.ALL'], 4)];

/** Calls the coordinator until it has a report, and once more to delete the request. */
export function erasureDefinition(coordinator: { readonly arn: string }): Definition {
  const call = (options: TaskOptions): Task => invoke(coordinator, { Retry: FAULTS, ...options });
  return {
    Comment: 'Erases people from the lake and from all that is made of it',
    StartAt: 'Go on',
    States: {
      'Go on': call({
        Catch: [{ ErrorEquals: ['States.ALL'], ResultPath: '$.error', Next: 'Give up' }],
        Next: 'What next?',
      }),
      'Give up': call({ Next: 'What next?' }),
      'What next?': choose(
        [
          [equals('$.next', 'succeed'), 'Done'],
          [equals('$.next', 'fail'), 'Failed'],
        ],
        'Wait',
      ),
      Wait: { Type: 'Wait', SecondsPath: '$.seconds', Next: 'Go on' },
      Done: { Type: 'Succeed' },
      Failed: fail('ErasureFailed', { path: '$.cause' }),
    },
  };
}
