import { PROJECTED_DAYS_AHEAD } from '../../model/core/partitioning';
import { DAY_MS } from '../../model/core/time';
import { endsBy } from '../../model/expiry/mark';
import type { StreamExpiry } from '../../model/expiry/settings';
import type { Weighed } from '../repair/procedure';
import { storedVersions } from '../repair/versions';
import { arrivalOf, type ListedBatch } from '../streams/kept';
import { arrivalHorizon, horizonsOf, type Horizons } from './horizons';
import type { ExpiryJob } from './job';
import { storeOf } from './source-batches';

type Job = ExpiryJob<StreamExpiry>;

/** All of a `whole` batch has expired. The records of a `mixed` one must be read, to tell which have. */
type State = 'whole' | 'mixed' | 'live';

export interface Due extends Pick<ListedBatch, 'name' | 'feeds'> {
  readonly state: State;
}

/** What a batch's name and index say of it. */
function stateOf({ settings }: Job, horizons: Horizons, { name, feeds }: ListedBatch, canReadRows: boolean): State {
  const { rows = 0, sources = 0 } = horizons;
  const { first, last } = arrivalOf(name);
  const byArrival = settings.stream.partition.by === undefined;
  if (last < (byArrival ? arrivalHorizon(horizons) : sources)) return 'whole';
  if (feeds?.spans.every((span) => endsBy(span.last, rows)) && (!feeds.rowless || last < rows)) return 'whole';
  // A row that is dated further ahead of its arrival is rejected.
  if (!canReadRows) return !feeds && last + (PROJECTED_DAYS_AHEAD + 1) * DAY_MS < rows ? 'whole' : 'live';
  const hasExpired = feeds?.spans.some((span) => endsBy(span.first, rows));
  return hasExpired || ((feeds?.rowless ?? true) && first < rows) ? 'mixed' : 'live';
}

/** Lists a stream's batches of sources, and gives those in which something may have expired. */
export async function* dueBatches(job: Job, after?: string): AsyncIterable<Weighed<Due>> {
  const horizons = await horizonsOf(job);
  const versions = await storedVersions({ work: job.work, stream: job.settings.stream });
  const canReadRows = versions.every(({ isReadable }) => isReadable);
  // An old row can arrive at any time, so only without a horizon for rows can the listing stop early.
  const range = horizons.rows === undefined ? { to: arrivalHorizon(horizons) } : {};
  for await (const batch of storeOf(job).kept.batches('sources', range, after)) {
    const [{ name, feeds, bytes }, state] = [batch, stateOf(job, horizons, batch, canReadRows)];
    if (state === 'live') yield { after: name };
    else yield { after: name, item: { name, feeds, state }, objects: 1, bytes: state === 'mixed' ? bytes : 0 };
  }
}
