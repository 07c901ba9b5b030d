import { constants, gunzipSync } from 'node:zlib';
import { isGzip } from '../../ingest/formats/bytes';
import { CONTROL_MESSAGE, Unreadable } from '../../ingest/records/unreadable';
import { parseExact, textOf, tryParse } from '../../ingest/values/json';
import type { Notation } from '../../ingest/values/notation';
import type { Column } from '../../model/core/columns';
import { MentionJudge } from '../erased/mention-judge';
import type { Sought } from '../erased/mention-rule';
import { unreadableFrom } from './input';
import type { Rejection, SourceRecord, Verdict } from './records';
import { ErasedInput } from './remainder';

/** The start of what a gzip holds, even if it is damaged or holds too much. */
function startOf(gzip: Buffer, maxOutputLength: number): Buffer {
  for (let length = gzip.length; length > 0; length >>= 1) {
    try {
      const start = gunzipSync(gzip.subarray(0, length), { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength });
      if (start.length > 0) return start;
    } catch {
      // Less of it may be readable.
    }
  }
  return gzip;
}

/** As much text as can be had of a record that cannot be read. Without its zeros, UTF-16 shows its Latin letters. */
function salvaged(data: Buffer, reach: number): string | Buffer {
  return unreadableFrom(data)?.text ?? Buffer.from((isGzip(data) ? startOf(data, reach) : data).filter(Boolean));
}

/** The last lines of a list, as far as they are about this input or its rows. */
function linesAbout(id: string, lines: readonly Rejection[]): Rejection[] {
  return lines.slice(lines.findLastIndex((line) => !`${line.id}-`.startsWith(`${id}-`)) + 1);
}

/** Judges the inputs that give no row. One is a person's by its own id. If it names no one, it is theirs if it mentions them. */
export class Rowless {
  private readonly judges: readonly MentionJudge[];

  /** @param isTransformed whether a user's transform reads the inputs. */
  constructor(columns: readonly Column[], notation: Notation, isTransformed: boolean) {
    this.judges = MentionJudge.bySubject(columns, notation, isTransformed);
  }

  /**
   * Counts the verdict's latest input as erased, and takes back its rejections, if it is one of these people's.
   * @param id the input's, or the record's if none of it can be read.
   * @param asSent reads the input again, where a transform may have taken something out of it.
   */
  leaveOut(
    verdict: Verdict & { readonly people?: Sought },
    record: SourceRecord,
    id: string,
    input: unknown,
    asSent = (): unknown => input,
  ): void {
    const { people, rejections, skipped } = verdict;
    if (!people || input === CONTROL_MESSAGE || input instanceof ErasedInput) return;
    const rejected = linesAbout(id, rejections);
    const text = (): string | Buffer =>
      id === record.id
        ? salvaged(record.data, people.reach)
        : input instanceof Unreadable
          ? input.text
          : textOf(asSent());
    const parsed = (): unknown => (input instanceof Unreadable ? input.fields : asSent());
    const isTheirs = this.judges.some((judge) => {
      const { ids } = judge;
      const namesAnother = (line: Rejection): boolean =>
        ids.inInput(people, tryParse(line.input, parseExact)) === false;
      const byId =
        ids.inInput(people, input instanceof Unreadable ? undefined : input) ?? ids.inInput(people, parsed());
      return (byId ?? judge.isMentioned(people, text(), parsed())) && !rejected.some(namesAnother);
    });
    if (!isTheirs) return;
    const unlisted = linesAbout(id, skipped).length;
    rejections.length -= rejected.length;
    skipped.length -= unlisted;
    verdict.dropped += rejected.length + unlisted;
    verdict.erased.push({ id, source: record.id });
  }
}
