import { choose, present, type Definition } from '../workflow/states';
import { closingStates, isNext, PIECE_CHOICES, pieceStates, step, WHAT_NEXT, type Workers } from './landing-states';

/** One run handles one upload, one request, or the uploads that wait for a batch. */
export function fileWorkflow(workers: Workers): Definition {
  return {
    StartAt: 'Begin',
    TimeoutSeconds: 2 * 86_400,
    States: {
      Begin: step(workers, 'begin', { Next: WHAT_NEXT }),
      [WHAT_NEXT]: choose(
        [
          [isNext('convert'), 'Convert'],
          [isNext('batch'), 'Batch'],
          ...PIECE_CHOICES,
          [present('$.attempt'), 'Publish'],
        ],
        'Done',
      ),
      Convert: step(workers, 'convert', { Next: 'Publish' }),
      ...pieceStates(workers),
      Publish: step(workers, 'publish', { Next: 'Announce?' }),
      Batch: step(workers, 'batch', { Next: 'Announce?' }),
      'More batches?': choose([[isNext('batch'), 'Batch']], 'Refused?'),
      ...closingStates(workers, 'More batches?'),
    },
  };
}
