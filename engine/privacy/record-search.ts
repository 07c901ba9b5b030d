import { groupBy } from '../../model/core/lists';
import { takingTurns } from '../../runtime/in-turn';
import { notingErased } from '../erased/changes';
import { inputOf, lineageOf, rowsByRecord, type ErasedRow, type SourceRecord } from '../streams/records';
import { redact } from '../streams/remainder';
import type { Validator } from '../streams/validator';
import type { ErasureJob } from './job';

const CONSOLE_METHODS = ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'table'] as const;

/** A transform that logs its input would put the ids into a log. */
async function silently<T>(work: () => Promise<T>): Promise<T> {
  const methods = Object.fromEntries(CONSOLE_METHODS.map((name) => [name, console[name]]));
  for (const name of CONSOLE_METHODS) console[name] = () => undefined;
  return work().finally(() => Object.assign(console, methods));
}

export interface Redaction {
  /** The ids of the rows, earlier images, inputs and records that go. */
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
    job: ErasureJob,
    private readonly landed: ReadonlySet<string>,
  ) {
    this.validator = job.site.newValidator();
    this.validator.erasedPeople = async () => job.people;
    // A change that Firehose failed on is in no table.
    if (!job.request.dryRun) this.validator.noteErased = notingErased(job.work.store, job.site.dataset);
    this.rowsOfRecord = groupBy(landed, (id) => lineageOf(id)[0]);
  }

  /** The ids of the records that their rows in the table came from. */
  get knownRecords(): Set<string> {
    return new Set(this.rowsOfRecord.keys() as Iterable<string>);
  }

  /** Calls may overlap. */
  redact(records: readonly SourceRecord[]): Promise<Redaction> {
    return this.inTurn(() => silently(() => this.redactNow(records)));
  }

  private async redactNow(records: readonly SourceRecord[]): Promise<Redaction> {
    const verdict = await this.validator.validate(records);
    const erased = new Map<string, ErasedRow>(verdict.erased.map((row) => [`${row.source} ${row.id}`, row]));
    const rows = rowsByRecord(verdict);
    for (const [index, { id: source }] of records.entries()) {
      const own = rows[index]!.map(({ id }) => id).filter((id) => this.landed.has(id));
      for (const id of [...(this.rowsOfRecord.get(source) ?? []), ...own]) {
        // A row of an input that goes whole is not counted beside it.
        if (!lineageOf(id).some((above) => erased.has(`${source} ${above}`)))
          erased.set(`${source} ${id}`, { id, source });
      }
    }
    const all = [...erased.values()];
    // An image is named as a part of its input, so a rejection that quotes the input loses its text and stays open.
    const inputs = new Set(all.map((row) => inputOf(row) ?? row.id));
    const images = (verdict.trimmed ?? []).flatMap(({ id }) => (inputs.has(id) ? [] : `${id}-before`));
    return { erased: [...all.map(({ id }) => id), ...images], records: redact(this.validator, records, verdict, all) };
  }
}
