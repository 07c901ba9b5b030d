import { isUtf8 } from 'node:buffer';
import type { RepairSettings } from '../../model/repair/settings';
import { mayBeEscaped } from '../erased/escapes';
import { markOf } from '../streams/input';
import type { BatchBytes } from './batch-bytes';
import type { ErasureJob } from './job';
import { HashMarks, hashOf, viewOf } from './mentions';

/** How each of Lakewright's own records starts, up to the first space. Only its first byte is not UTF-8. */
const OWN_START = markOf('').subarray(0, markOf('').indexOf(' ') + 1);

/** Whether every id in these bytes stands there as it is, with no compression, other encoding or escape. */
function isVerbatim(bytes: Buffer): boolean {
  if (bytes.includes(0) || bytes.includes('\\u') || bytes.includes('&#')) return false;
  let from = 0;
  for (let mark; (mark = bytes.indexOf(OWN_START, from)) >= 0; from = mark + 1)
    if (!isUtf8(bytes.subarray(from, mark))) return false;
  return isUtf8(bytes.subarray(from));
}

/** The positions of the records in this range that are not verbatim, found by halving, because most batches have few. */
function disguised(batch: BatchBytes, from: number, to: number): number[] {
  if (from === to || isVerbatim(batch.body.subarray(batch.startOf(from), batch.ends[to - 1]))) return [];
  const middle = (from + to) >>> 1;
  return middle === from ? [from] : [...disguised(batch, from, middle), ...disguised(batch, middle, to)];
}

const ENDING_BYTES = 8;

/** A hash of the end of a record's id, where neighbours differ. It rules out other ids without making a string. */
const endingOf = (view: DataView, from = 0, to = view.byteLength): number =>
  hashOf(view, Math.max(from, to - ENDING_BYTES), to);

/** Picks the records of a batch that may be the people's, so that the others need no reading. */
export class Suspects {
  /** Whether a record can give one of the ids only if it holds that id's own bytes. */
  private readonly idsAreVerbatim: boolean;
  private readonly knownEndings: HashMarks;

  /** @param known the ids of the records that their rows came from. An earlier transform may have made up the id. */
  constructor(
    private readonly job: ErasureJob,
    { changes, read }: RepairSettings,
    private readonly known: ReadonlySet<string>,
  ) {
    const areText = job.columns.every(({ identifies, type }) => !identifies || type.kind === 'string');
    this.idsAreVerbatim = areText && !job.site.hasTransform && !changes && !read?.escape && !job.ids.some(mayBeEscaped);
    this.knownEndings = new HashMarks(known.size);
    for (const id of known) this.knownEndings.add(endingOf(viewOf(Buffer.from(id))));
  }

  /** Their positions, in order. */
  in(batch: BatchBytes): number[] {
    if (!this.idsAreVerbatim) return [...batch.ends.keys()];
    const lines = batch.body.subarray(batch.start);
    const suspects = new Set(isVerbatim(lines) ? [] : disguised(batch, 0, batch.ends.length));
    let position = 0;
    for (const [from] of this.job.mentions.spans(lines)) {
      while (batch.ends[position]! <= batch.start + from) position++;
      suspects.add(position);
    }
    const body = viewOf(batch.body);
    const idEnds = this.known.size > 0 ? batch.idEnds : [];
    for (let each = 0; each < idEnds.length; each++) {
      const mayBeKnown = this.knownEndings.mayHave(endingOf(body, batch.idStartOf(each), idEnds[each]));
      if (mayBeKnown && this.known.has(batch.idAt(each))) suspects.add(each);
    }
    return [...suspects].sort((a, b) => a - b);
  }
}
