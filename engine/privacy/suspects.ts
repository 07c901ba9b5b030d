import { isUtf8 } from 'node:buffer';
import { mayBeEscaped } from '../erased/mention-rule';
import { markOf } from '../streams/input';
import { NEWLINE, type PackedRecord } from '../streams/kept';
import type { RepairSettings } from '../../model/repair/settings';
import type { ErasureJob } from './job';
import { Mentions } from './mentions';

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

/** The records that are not verbatim, found by halving, because most batches have few. */
function disguised(body: Buffer, records: readonly PackedRecord[]): readonly PackedRecord[] {
  const [first, last, half] = [records[0], records.at(-1), records.length >> 1];
  if (!first || !last || isVerbatim(body.subarray(first.end - first.length, last.end))) return [];
  return half === 0 ? records : [records.slice(0, half), records.slice(half)].flatMap((part) => disguised(body, part));
}

const ENDING = { characters: 6, bits: 22 };

/** A hash of the end of a record's id, where neighbours differ. It costs a tenth of a look into a `Set`. */
function endingOf(id: string): number {
  let hash = 0;
  for (let at = Math.max(0, id.length - ENDING.characters); at < id.length; at++) hash = (Math.imul(hash, 17) + id.charCodeAt(at)) | 0;
  return hash & (2 ** ENDING.bits - 1);
}

/** Picks the records of a batch that may be the people's, so that the others need no reading. */
export class Suspects {
  /** Whether a record can give one of the ids only if it holds that id's own bytes. */
  private readonly idsAreVerbatim: boolean;
  private readonly knownEndings = new Uint8Array(2 ** ENDING.bits);
  private knownIds?: Mentions;

  /** @param known the ids of the records that their rows came from. An earlier transform may have made up the id. */
  constructor(
    private readonly job: ErasureJob,
    { changes, read }: RepairSettings,
    private readonly known: ReadonlySet<string>,
  ) {
    const areText = job.columns.every(({ identifies, type }) => !identifies || type.kind === 'string');
    this.idsAreVerbatim = areText && !job.site.hasTransform && !changes && !read?.escape && !job.ids.some(mayBeEscaped);
    for (const id of known) this.knownEndings[endingOf(id)] = 1;
  }

  /** @param unpack gives all of the records. It is not called if the bytes show that none is a suspect. */
  in(body: Buffer, unpack: () => PackedRecord[]): PackedRecord[] {
    if (!this.idsAreVerbatim) return unpack();
    const start = body.indexOf(NEWLINE);
    const lines = body.subarray(start);
    const [isPlain, spans] = [isVerbatim(lines), this.job.mentions.spans(lines)];
    if (isPlain && spans.length === 0 && !this.namesKnown(body.subarray(0, start))) return [];
    const records = unpack();
    const unclear = new Set(isPlain ? [] : disguised(body, records));
    let next = 0;
    return records.filter((record) => {
      const first = next;
      while (next < spans.length && start + spans[next]![0] < record.end) next++;
      return next > first || (!isPlain && unclear.has(record)) || this.isKnown(record);
    });
  }

  private isKnown({ id }: PackedRecord): boolean {
    return this.knownEndings[endingOf(id)] === 1 && this.known.has(id);
  }

  private namesKnown(index: Buffer): boolean {
    return (this.knownIds ??= new Mentions([...this.known])).spans(index).length > 0;
  }
}
