import { isUtf8 } from 'node:buffer';
import { constants, gunzipSync } from 'node:zlib';
import { isGzip } from '../../ingest/formats/bytes';
import { Unreadable } from '../../ingest/records/unreadable';
import { parseExact, textOf, tryParse } from '../../ingest/values/json';
import { groupBy } from '../../model/core/lists';
import { takingTurns } from '../../runtime/in-turn';
import { isEnvelope } from '../streams/envelope';
import { lineageOf, rowsByRecord, type ErasedRow, type Rejection, type SourceRecord } from '../streams/records';
import { ErasedInput, redact } from '../streams/remainder';
import type { Validator } from '../streams/validator';
import type { ErasureJob } from './job';

const LARGEST_EXPANSION = 2 ** 29;
const CONSOLE_METHODS = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'table'] as const;

/** Whether every id in these bytes stands there as it is, with no compression, other encoding or escape. */
export const isVerbatim = (bytes: Buffer): boolean =>
  isUtf8(bytes) && !bytes.includes(0) && !bytes.includes('\\u') && !bytes.includes('&#');

/** As much text as can be had of a record that cannot be read. Without its zeros, UTF-16 shows its Latin letters. */
function salvaged(data: Buffer): Buffer {
  let bytes = data;
  try {
    const whatThereIs = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LARGEST_EXPANSION };
    if (isGzip(data)) bytes = gunzipSync(data, whatThereIs);
  } catch {
    // Then only its own bytes can be searched.
  }
  return Buffer.from(bytes.filter(Boolean));
}

/** A transform that logs its input would put the ids into a log. */
async function silently<T>(work: () => Promise<T>): Promise<T> {
  const methods = Object.fromEntries(CONSOLE_METHODS.map((name) => [name, console[name]]));
  for (const name of CONSOLE_METHODS) console[name] = () => undefined;
  return work().finally(() => Object.assign(console, methods));
}

export interface Redaction {
  /** The ids of the rows, inputs and records that go. */
  readonly erased: readonly string[];
  /** In the same order. Those that have not changed are the same objects. */
  readonly records: readonly SourceRecord[];
}

/** Takes people out of a stream's records. An input is theirs if it gives a row of theirs, or gives no row and holds an id. */
export class RecordSearch {
  private readonly validator: Validator;
  private readonly rowsOfRecord: ReadonlyMap<string | undefined, readonly string[]>;
  private readonly inTurn = takingTurns();

  /** @param landed the ids of their rows in the table. */
  constructor(
    private readonly job: ErasureJob,
    private readonly landed: ReadonlySet<string>,
  ) {
    this.validator = job.site.newValidator();
    this.validator.erasedPeople = async () => job.people;
    this.rowsOfRecord = groupBy(landed, (id) => lineageOf(id)[0]);
  }

  /** The ids of the records that their rows in the table came from. */
  get knownRecords(): string[] {
    return [...this.rowsOfRecord.keys()] as string[];
  }

  isKnown({ id }: SourceRecord): boolean {
    return this.rowsOfRecord.has(id);
  }

  /** Calls may overlap. */
  redact(records: readonly SourceRecord[]): Promise<Redaction> {
    return this.inTurn(() => silently(() => this.redactNow(records)));
  }

  private async redactNow(records: readonly SourceRecord[]): Promise<Redaction> {
    const verdict = await this.validator.validate(records);
    const erased = new Map<string, ErasedRow>(verdict.erased.map((row) => [`${row.source} ${row.id}`, row]));
    const [rows, rejections] = [rowsByRecord(verdict), groupBy(verdict.rejections, ({ source }) => source)];
    const erasedIn = groupBy(verdict.erased, ({ source }) => source);
    for (const [index, record] of records.entries()) {
      const { id: source } = record;
      const own = rows[index]!.map(({ id }) => id);
      const known = [...(this.rowsOfRecord.get(source) ?? []), ...own.filter((id) => this.landed.has(id))];
      const judged = [...own, ...known, ...(erasedIn.get(source) ?? []).map(({ id }) => id)];
      for (const id of [...known, ...this.rowlessIn(record, judged, rejections.get(source) ?? [])])
        erased.set(`${source} ${id}`, { id, source });
    }
    const all = [...erased.values()];
    return { erased: all.map(({ id }) => id), records: redact(this.validator, records, verdict, all) };
  }

  /**
   * The ids of the inputs that give no row, name no one else, and hold an id.
   * @param judged the ids of the record's rows.
   */
  private rowlessIn(record: SourceRecord, judged: readonly string[], rejections: readonly Rejection[]): string[] {
    const { job } = this;
    const { id: source, data } = record;
    if (isVerbatim(data) && !job.mayBeEscaped && job.mentions.spans(data).length === 0) return [];
    if (isEnvelope(data)) return rejections.flatMap(({ id, input }) => (job.ownsText(input) ? id : []));
    const inputs = this.validator.inputsOf(record);
    if (inputs instanceof Unreadable) return job.mentions.in(salvaged(data)) ? [source] : [];
    const ofOthers = rejections.filter(({ input }) => job.owns(tryParse(input, parseExact)) === false);
    const settled = new Set([...judged, ...ofOthers.map(({ id }) => id)].flatMap(lineageOf));
    return inputs.flatMap((input, position) => {
      const id = `${source}-${position}`;
      if (settled.has(id) || input instanceof ErasedInput || typeof input === 'symbol') return [];
      return (job.owns(input) ?? job.mentions.in(input instanceof Unreadable ? input.text : textOf(input))) ? id : [];
    });
  }
}
