import type { Names } from '../../model/core/names';
import { FILE_REFUSED } from '../../model/files/file-events';
import { announcement } from '../workflow/announce';
import {
  choose,
  equals,
  fail,
  invoke,
  present,
  retry,
  type States,
  type Task,
  type TaskOptions,
  type Test,
} from '../workflow/states';

export interface Workers {
  readonly names: Names;
  readonly converter: { readonly arn: string };
}

/** Calls the converter with the run's data, which its reply replaces. Every step can safely be repeated. */
export function step({ converter }: Workers, name: string, { Retry = [], ...options }: TaskOptions): Task {
  return invoke(converter, {
    Parameters: { step: name, 'run.$': '$' },
    Retry: [...Retry, { ErrorEquals: ['LakewrightError'], MaxAttempts: 0 }, retry(['States.ALL'], 5)],
    ...options,
  });
}

/** The Choice state that each workflow has, which goes where `$.next` says. */
export const WHAT_NEXT = 'What next?';

export const isNext = (name: string): Test => equals('$.next', name);

/** How `WHAT_NEXT` leads into `pieceStates`. */
export const PIECE_CHOICES = [
  [isNext('cut'), 'Cut'],
  [isNext('check'), 'Check pieces'],
] as const;

/**
 * Cuts the files of `$.job` into pieces, checks those in parallel and decides on each file. The Map goes over a few
 * lanes, each of which takes many pieces, so that no number of pieces can outgrow a run's history.
 */
export function pieceStates(workers: Workers): States {
  return {
    Cut: step(workers, 'cut', { Next: WHAT_NEXT }),
    'Check pieces': {
      Type: 'Map',
      ItemsPath: '$.lanes',
      ItemSelector: { 'job.$': '$.job', 'lane.$': '$$.Map.Item.Value' },
      ItemProcessor: {
        StartAt: 'Check',
        States: {
          Check: step(workers, 'check', { Next: 'More pieces?' }),
          'More pieces?': choose([[equals('$.more', true), 'Check']], 'Checked'),
          Checked: { Type: 'Succeed' },
        },
      },
      ResultPath: null,
      Next: 'Conclude',
    },
    Conclude: step(workers, 'conclude', { Next: WHAT_NEXT }),
  };
}

/** From `Announce?`: sends `$.event` if there is one. From `Refused?`: fails the run if there is a `$.refusal`. */
export function closingStates({ names }: Workers, afterwards = 'Refused?'): States {
  return {
    'Announce?': choose([[present('$.event'), 'Announce']], afterwards),
    Announce: announcement(names, '$.event', afterwards),
    'Refused?': choose([[present('$.refusal'), 'Refused']], 'Done'),
    Refused: fail(FILE_REFUSED, { path: '$.refusal' }),
    Done: { Type: 'Succeed' },
  };
}
