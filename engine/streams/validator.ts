import {
  changeTransform,
  idsLostBy,
  imageRemover,
  isTombstone,
  type ImageRemover,
} from '../../ingest/changes/decode-changes';
import type { PlainRow } from '../../ingest/records/plain-rows';
import { RecordConverter } from '../../ingest/records/record-converter';
import { RowIds } from '../../ingest/records/row-ids';
import { CONTROL_MESSAGE, Skipped, Unreadable } from '../../ingest/records/unreadable';
import { rewrittenNumber } from '../../ingest/records/written-numbers';
import type { RowValues } from '../../ingest/values/convert';
import { parseVerbatim } from '../../ingest/values/json';
import { declaredNotation, POLICIES } from '../../ingest/values/notation';
import type { Problem } from '../../ingest/values/problem';
import { timeAsJson } from '../../ingest/values/time-json';
import type { Column } from '../../model/core/columns';
import { LakewrightError } from '../../model/core/errors';
import { partitionOf, projectedRange } from '../../model/core/partitioning';
import { count } from '../../model/core/text';
import type { TransformContext } from '../../model/streams/stream';
import type { StreamRules } from '../../model/streams/validator-settings';
import type { ClaimCurrencies } from '../core/currencies';
import { convertedValues, type NoteErased } from '../erased/changes';
import type { ErasedPeople } from '../erased/list';
import type { Sought } from '../erased/mention-rule';
import { Reasons } from '../reasons/reasons';
import { noteTransform } from '../reasons/thrown-at';
import { envelopeRows, isEnvelope, LARGEST_ROW } from './envelope';
import { excerptOf } from './input';
import { RecordReader } from './record-reader';
import { siblingsDigest, type Rejection, type SourceRecord, type TrimmedInput, type Verdict } from './records';
import { ErasedInput } from './remainder';
import { Rowless } from './rowless';

export type AnyTransform = (input: unknown, context: TransformContext) => unknown;

const TRANSFORM_SECONDS = 30;
const LONGEST_REASON = 1000;
const MOST_UNDECLARED_NAMES = 100;
const OTHER_KEYS = '(others)';
const NO_RETURN = 'The transform returned undefined. To drop an input, return null or [].';

/** The default export of a user's module. */
export function transformOf({ name }: StreamRules, module: Readonly<Record<string, unknown>>): AnyTransform {
  const exported = module.default ?? module;
  if (typeof exported === 'function') {
    noteTransform(exported, module);
    return exported as AnyTransform;
  }
  throw new LakewrightError(
    `stream "${name}": its transform exports no function. End it with: export default transform.`,
  );
}

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';

/** A promise that never settles would otherwise take the whole batch down with it. */
function inTime(work: PromiseLike<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(`The transform gave no answer in ${TRANSFORM_SECONDS} seconds.`));
    const timer = setTimeout(giveUp, TRANSFORM_SECONDS * 1000);
    void Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Adds to the counts of undeclared keys, of which input can make up any number. */
export function countUndeclared(counts: Map<string, number>, key: string, times: number): void {
  const name = counts.size < MOST_UNDECLARED_NAMES || counts.has(key) ? key : OTHER_KEYS;
  counts.set(name, (counts.get(name) ?? 0) + times);
}

/** The state of one call of `validate`. */
interface Pass extends Verdict {
  readonly projected: { readonly first: string; readonly last: string };
  /** The latest partition that was found to be projected. */
  dt: string;
  /** The inputs of the record at hand, and the position of the one at hand. Rows from an envelope have none. */
  inputs?: unknown[];
  position: number;
  /** The same inputs with each number as it was written, once a row has needed them. */
  verbatim?: unknown[];
  /** Currency signs that rows had in columns whose currency is not known yet. */
  readonly newCurrencies: Map<string, string>;
  readonly people?: Sought;
  readonly trimmed: TrimmedInput[];
  /** The rows of erased people, as far as they could be converted. */
  readonly erasedValues: RowValues[];
}

/** The id of a record's input, or of an input's row. Most are the first, and their ending need not be made anew. */
const numbered = (id: string, number: number): string => id + (number === 0 ? '-0' : `-${number}`);

const withRecordId = (unclosed: string, id: string): string => unclosed + ',"record_id":"' + id + '"}';

const rowsGiven = ({ rows, erased }: Pass): number => rows.length + erased.length;

/** Turns source records into rows and rejections. No input makes it throw. */
export class Validator {
  private readonly converter: RecordConverter;
  /** For rows in an envelope, which have been converted before. */
  private readonly reconverter: RecordConverter;
  private readonly reader: RecordReader;
  private readonly reasons: Reasons;
  private readonly currencies: Record<string, string>;
  /** The position of the partition's column, or -1 when rows are filed by arrival. */
  private readonly eventTime: number;
  /** The rows of a record share it. */
  private arrival = { at: NaN, time: '' };
  private latestDate = new Date(NaN);
  private readonly ids: RowIds;
  private readonly rowless: Rowless;
  private readonly withoutImage?: ImageRemover;
  /** Whose rows are left out. */
  erasedPeople?: ErasedPeople;
  noteErased?: NoteErased;

  /** @param claimCurrencies without it, a column's currency is the first that this validator meets. */
  constructor(
    private readonly rules: StreamRules,
    private readonly transform: AnyTransform | undefined = changeTransform(rules),
    private readonly claimCurrencies: ClaimCurrencies = async (offered) => offered,
  ) {
    const { columns, read } = rules;
    const currencies = (this.currencies = { ...read?.currencies });
    // JavaScript writes a decimal point, so the input's mark says nothing about what a transform returns.
    const ofOutput = transform && { decimalMark: undefined, grouped: false, pointByDefault: read?.decimalMark !== ',' };
    this.converter = new RecordConverter(columns, read, { currencies, ...ofOutput });
    this.reconverter = new RecordConverter(columns);
    this.reader = new RecordReader(rules, transform ? undefined : new RecordConverter(columns, read).latest);
    this.reasons = new Reasons(rules);
    this.ids = new RowIds(columns, declaredNotation(read, POLICIES.stream));
    this.rowless = new Rowless(columns, declaredNotation(read, POLICIES.stream), !!transform && !rules.changes);
    this.withoutImage = imageRemover(rules);
    this.eventTime = columns.findIndex(({ name }) => name === rules.partition.by);
  }

  /** @param now decides how far ahead the table projects. */
  async validate(records: readonly SourceRecord[], now = Date.now()): Promise<Verdict> {
    const people = await this.erasedPeople?.();
    const pass: Pass = {
      rows: [],
      firstRows: [],
      rejections: [],
      skipped: [],
      dropped: 0,
      erased: [],
      trimmed: [],
      people,
      erasedValues: [],
      rejectedRows: people && new Map(),
      nullWords: 0,
      undeclared: new Map(),
      projected: projectedRange(this.rules.partition, now),
      dt: '',
      inputs: undefined,
      position: 0,
      verbatim: undefined,
      newCurrencies: new Map(),
    };
    const objects = this.reader.readTogether(records);
    for (let at = 0; at < records.length; at++) {
      const record = records[at]!;
      pass.inputs = pass.verbatim = undefined;
      pass.firstRows.push(pass.rows.length);
      const { plain } = record;
      if (plain && !people && this.landsPlain(pass, record, plain)) continue;
      const object = objects[at];
      const json = object ? undefined : record.json;
      if (!object && json === undefined && isEnvelope(record.data)) {
        this.admitEnvelope(pass, record);
        continue;
      }
      const inputs = object ? [object] : this.reader.read(record, undefined, json);
      if (inputs instanceof Unreadable) {
        this.setAside(pass, record, record.id, inputs);
        this.rowless.leaveOut(pass, record, record.id, inputs);
        continue;
      }
      pass.inputs = inputs;
      for (let index = 0; index < inputs.length; index++) {
        const id = numbered(record.id, index);
        pass.position = index;
        const input = people && this.withoutImage ? this.trim(pass, people, record, id, inputs[index]) : inputs[index];
        const given = rowsGiven(pass);
        if (input instanceof Unreadable) this.setAside(pass, record, id, input);
        else if (input === CONTROL_MESSAGE) pass.dropped++;
        else if (input instanceof ErasedInput) this.admitOthers(pass, record, id, input);
        else if (!this.transform) this.admit(pass, record, numbered(id, 0), input, record.arrivedAt);
        else {
          try {
            const output = this.transform(input, { arrivedAt: this.arrivalDate(record.arrivedAt) });
            this.admitOutput(pass, record, id, input, isThenable(output) ? await inTime(output) : output);
          } catch (error) {
            if (this.leavesOut(pass, record, id, input)) continue;
            pass.rejections.push(rejectionOf(record, id, this.reasons.ofThrow(error, this.transform), input));
          }
        }
        if (people && rowsGiven(pass) === given)
          this.rowless.leaveOut(pass, record, id, input, this.transform && (() => this.asSent(pass, record)));
      }
    }
    if (pass.newCurrencies.size > 0) {
      // This happens once for each column. The records are then validated again, by the currency that it holds.
      Object.assign(this.currencies, await this.claimCurrencies(Object.fromEntries(pass.newCurrencies)));
      return this.validate(records, now);
    }
    if (people && pass.erasedValues.length > 0)
      await this.noteErased?.(people, convertedValues(this.rules.columns, pass.erasedValues));
    const { rows, firstRows, rejections, skipped, dropped, erased, trimmed, rejectedRows, nullWords, undeclared } =
      pass;
    return { rows, firstRows, rejections, skipped, dropped, erased, trimmed, rejectedRows, nullWords, undeclared };
  }

  /** A record's inputs, with each number as it was written. */
  inputsOf(record: SourceRecord): unknown[] | Unreadable {
    return this.reader.read(record, parseVerbatim);
  }

  /** A change without its earlier image, if that is an erased person's. */
  private trim(pass: Pass, people: Sought, record: SourceRecord, id: string, input: unknown): unknown {
    const isErased = (column: Column, value: unknown): boolean =>
      this.ids.inColumn(people, this.rules.columns.indexOf(column), value) === true;
    const rest = this.withoutImage?.(input, isErased);
    if (rest === undefined) return input;
    const asSent = this.withoutImage?.(this.asSent(pass, record), () => true) ?? rest;
    pass.verbatim![pass.position] = asSent;
    pass.trimmed.push({ id, source: record.id, input: asSent });
    return rest;
  }

  /** Like the rows of an envelope, these have been through the transform. */
  private admitOthers(pass: Pass, record: SourceRecord, id: string, { rows }: ErasedInput): void {
    const { inputs } = pass;
    pass.inputs = undefined;
    for (const [number, row] of rows) this.admit(pass, record, `${id}-${number}`, row, record.arrivedAt);
    pass.inputs = inputs;
  }

  /** Whether a row, or an input that gives none, is an erased person's. It is then counted. */
  private leavesOut(pass: Pass, record: SourceRecord, id: string, row: unknown, values?: RowValues | Problem): boolean {
    const { people } = pass;
    if (!people) return false;
    const isTheirs = Array.isArray(values) ? this.ids.inValues(people, values) : this.ids.inInput(people, row);
    if (!isTheirs && !(this.rules.changes && this.ids.inInput(people, idsLostBy(row)))) return false;
    pass.dropped++;
    pass.erased.push({ id, source: record.id });
    return true;
  }

  private setAside(pass: Pass, record: SourceRecord, id: string, input: Unreadable): void {
    if (isTombstone(this.rules.changes, input.text)) pass.dropped++;
    else
      (input instanceof Skipped ? pass.skipped : pass.rejections).push(
        rejectionOf(record, id, this.reasons.ofText(input.reason), input),
      );
  }

  /** Neighbours mostly share their arrival. A transform may have changed the Date that it was given. */
  private arrivalDate(arrivedAt: number): Date {
    if (this.latestDate.getTime() !== arrivedAt) this.latestDate = new Date(arrivedAt);
    return this.latestDate;
  }

  private admitOutput(pass: Pass, record: SourceRecord, id: string, input: unknown, output: unknown): void {
    const givesNoRow = output === undefined || output === null || (Array.isArray(output) && output.length === 0);
    if (givesNoRow && this.leavesOut(pass, record, id, input)) return;
    if (output === undefined) return void pass.rejections.push(rejectionOf(record, id, NO_RETURN, input));
    const rows: readonly unknown[] = Array.isArray(output) ? output : [output];
    const firstRow = pass.rows.length;
    const firstRejection = pass.rejections.length;
    if (rows.length === 0) pass.dropped++;
    for (let index = 0; index < rows.length; index++) {
      if (rows[index] === null) pass.dropped++;
      else if (rows[index] === undefined) pass.rejections.push(rejectionOf(record, `${id}-${index}`, NO_RETURN, input));
      else this.admit(pass, record, numbered(id, index), rows[index], record.arrivedAt);
    }
    if (pass.rejections.length === firstRejection) return;
    const siblings = siblingsDigest(pass.rows.slice(firstRow));
    for (const rejection of pass.rejections.splice(firstRejection)) pass.rejections.push({ ...rejection, siblings });
  }

  private admitEnvelope(pass: Pass, record: SourceRecord): void {
    envelopeRows(record.data).forEach((carried, index) => {
      const given = rowsGiven(pass);
      const { id, row } = carried instanceof Unreadable ? { id: `${record.id}-${index}`, row: carried } : carried;
      if (carried instanceof Unreadable) this.setAside(pass, record, id, carried);
      else this.admit(pass, record, id, row, carried.arrivedAt);
      if (rowsGiven(pass) === given) this.rowless.leaveOut(pass, record, id, row);
    });
  }

  private admit(pass: Pass, record: SourceRecord, id: string, row: unknown, arrivedAt: number): void {
    const converter = pass.inputs ? this.converter : this.reconverter;
    let reason: string | undefined;
    try {
      const values = pass.inputs ? this.convert(pass, record, row) : converter.convert(row);
      // A rejected change would have landed after a fix, so it too hides the earlier ones of its key.
      if (this.leavesOut(pass, record, id, row, values))
        return void pass.erasedValues.push(converter.latest.latestValues);
      reason = Array.isArray(values) ? this.land(pass, id, values, arrivedAt) : this.reasons.ofProblem(values);
    } catch (error) {
      // A transform's row may have getters of its own.
      reason = this.reasons.ofThrow(error, this.transform);
    }
    if (reason !== undefined) {
      pass.rejectedRows?.set(id, row);
      return void pass.rejections.push(rejectionOf(record, id, reason, row));
    }
    const { undeclared, nullWords, clues } = converter.latest.context;
    pass.nullWords += nullWords;
    for (const key of undeclared) countUndeclared(pass.undeclared, key, 1);
    if (clues.currencies.size === 0 || !pass.inputs) return;
    for (const [column, sign] of clues.currencies)
      if (!pass.newCurrencies.has(column)) pass.newCurrencies.set(column, sign);
  }

  /** Parsing forgets how a number was written, which matters only once one becomes text. The record is then read again. */
  private convert(pass: Pass, record: SourceRecord, row: unknown): RowValues | Problem {
    const values = this.converter.convert(row, this.transform ? undefined : pass.inputs);
    const { parsedNumbers } = this.converter.latest.context;
    if (parsedNumbers.length === 0) return values;
    const asSent = this.asSent(pass, record);
    if (!this.transform) return this.converter.convert(asSent, pass.inputs);
    return Array.isArray(values) ? (rewrittenNumber(parsedNumbers, asSent) ?? values) : values;
  }

  private asSent(pass: Pass, record: SourceRecord): unknown {
    return (pass.verbatim ??= this.inputsOf(record) as unknown[])[pass.position];
  }

  /** False leaves it to the slow path, which says what is wrong. */
  private landsPlain(pass: Pass, record: SourceRecord, { values, time, undeclared }: PlainRow): boolean {
    const { arrivedAt } = record;
    if (this.enterPartition(pass, time ?? this.arrivalTime(arrivedAt)) !== undefined) return false;
    const id = record.id + '-0-0';
    pass.rows.push({ id, arrivedAt, dt: pass.dt, json: withRecordId(values.slice(0, -1), id) });
    for (const key of undeclared) countUndeclared(pass.undeclared, key, 1);
    return true;
  }

  private arrivalTime(at: number): string {
    if (at !== this.arrival.at) this.arrival = { at, time: timeAsJson(at).slice(1, -2) };
    return this.arrival.time;
  }

  /** Makes the partition of this time the one at hand, or says why no row can have it. */
  private enterPartition(pass: Pass, time: string | undefined): string | undefined {
    const { by = 'The time of arrival', every, since } = this.rules.partition;
    if (time === undefined) return `${by} has no value, so the row belongs in no partition.`;
    const partition = partitionOf(time, every);
    if (partition === pass.dt) return undefined;
    if (partition < pass.projected.first)
      return `${by} is ${time}, before partition.since (${since}). No query would see it.`;
    if (partition > pass.projected.last) return `${by} is ${time}, too far in the future. No query would see it.`;
    pass.dt = partition;
    return undefined;
  }

  /** Adds the row, or says why not. */
  private land(pass: Pass, id: string, values: RowValues, arrivedAt: number): string | undefined {
    const time = this.eventTime < 0 ? this.arrivalTime(arrivedAt) : values[this.eventTime]?.slice(1, -1);
    const misplaced = this.enterPartition(pass, time);
    if (misplaced !== undefined) return misplaced;
    // A row of nulls still names a column, or it would not pass again when it is put back.
    const members = this.converter.latest.members(values) || `"${this.rules.columns[0]?.name}":null`;
    const json = withRecordId('{' + members, id);
    if (json.length * 3 > LARGEST_ROW && Buffer.byteLength(json) > LARGEST_ROW) {
      return `The row has ${count(Buffer.byteLength(json), 'byte')} as JSON. The limit is ${count(LARGEST_ROW, 'byte')}.`;
    }
    pass.rows.push({ id, arrivedAt, dt: pass.dt, json });
    return undefined;
  }
}

function rejectionOf({ id: source, arrivedAt }: SourceRecord, id: string, reason: string, input: unknown): Rejection {
  return { id, source, arrivedAt, reason: reason.slice(0, LONGEST_REASON), input: excerptOf(input) };
}
