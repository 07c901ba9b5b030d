import type { Names } from '../../model/core/names';
import { EVENT_SOURCE } from '../../model/files/file-events';
import { actions, type Grantee } from '../core/policy';
import { callService, retry, type Task } from './states';

/** Sends the event at a path of the run's data to the default bus. */
export function announcement(names: Pick<Names, 'partition'>, event: string, next: string): Task {
  return callService(names, 'events:putEvents', {
    Parameters: { Entries: [{ Source: EVENT_SOURCE, 'DetailType.$': `${event}.type`, 'Detail.$': `${event}.detail` }] },
    ResultPath: null,
    Retry: [retry(['States.ALL'], 8)],
    Next: next,
  });
}

export function grantAnnounce(grantee: Grantee): void {
  const condition = { StringEquals: { 'events:source': EVENT_SOURCE } };
  grantee.allow(actions('events', 'PutEvents'), [grantee.deployment.names.arn('events', 'event-bus/default')], {
    condition,
  });
}
