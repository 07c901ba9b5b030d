import type { ExpirySettings } from '../../model/expiry/settings';
import { FILE_REMOVED, type FileEventDetail } from '../../model/files/file-events';
import type { Procedure } from '../repair/procedure';
import { closing, horizonsOf, type Horizons } from './horizons';
import { added, type Counts, type ExpiryJob, type ExpiryPhase } from './job';
import { countingPartitions, deletingPartitions, deletingVersions } from './partitions';
import { expiringErrors, expiringRejections } from './stream-rejections';
import { expiringSources, lookingUp, trimming } from './stream-sources';
import { expiringUploads } from './uploads';

export interface Expired {
  readonly horizons: Horizons;
  readonly counts: Counts;
  /** The state machine sends it, so that the warehouse and dashboards follow a file set. */
  readonly event?: { readonly type: string; readonly detail: FileEventDetail };
}

type Kind = ExpirySettings['kind'];

const OWN_PHASES: {
  readonly [K in Kind]: readonly ExpiryPhase<unknown, Extract<ExpirySettings, { kind: K }>, object>[];
} = {
  stream: [expiringSources, lookingUp, trimming, expiringRejections, expiringErrors],
  files: [expiringUploads],
};

/** Deletes a dataset's expired partitions, and what they were made from. */
export function expiryProcedure({ kind }: ExpirySettings): Procedure<never, Expired, ExpiryJob> {
  const counted = [
    countingPartitions,
    deletingVersions,
    ...(OWN_PHASES[kind] as readonly ExpiryPhase<unknown, ExpirySettings, object>[]),
  ];
  return {
    phases: [closing, ...counted, deletingPartitions],
    async conclude(job) {
      const { work, settings, request } = job;
      const counts = added((await Promise.all(counted.map(({ name }) => work.results<Counts>(name)))).flat());
      const detail = 'deployment' in settings && { deployment: settings.deployment, dataset: settings.name };
      const event = detail && counts.files > 0 && !request.dryRun ? { type: FILE_REMOVED, detail } : undefined;
      return { report: { horizons: await horizonsOf(job), counts, event } };
    },
  };
}
