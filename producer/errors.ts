import { LakewrightError } from '../model/core/errors';
import { count } from '../model/core/text';

export interface RecordFault {
  /** The record's position in the call. */
  readonly index: number;
  /** Why it was not sent, as a sentence. */
  readonly reason: string;
}

/** Nothing was sent. */
export class InvalidRecords extends LakewrightError {
  override name = 'InvalidRecords';

  constructor(
    stream: string,
    readonly faults: readonly RecordFault[],
  ) {
    const [first] = faults;
    super(
      `stream "${stream}": nothing was sent, because ${count(faults.length, 'record')} would be rejected. At index ${first?.index}: ${first?.reason}`,
    );
  }
}

/** The other records are stored, so send only `records` again. */
export class UnsentRecords<Input = unknown> extends LakewrightError {
  override name = 'UnsentRecords';

  constructor(
    readonly records: readonly Input[],
    { message, cause }: Error,
  ) {
    super(message, { cause });
  }
}
