import { show } from '../../model/core/text';
import { ExactNumber } from '../values/json';
import type { Problem } from '../values/problem';

/** Stands for a record, or a part of one, that holds no input. It is rejected with its reason. */
export class Unreadable {
  constructor(
    readonly reason: string,
    readonly text: string,
    /** Where the text is a whole row of CSV: its fields by their keys, which say whose it is. */
    readonly fields?: unknown,
  ) {}
}

/** A title, note or totals line. It is counted and listed, but it raises no alarm. */
export class Skipped extends Unreadable {}

/** Stands for the message with which CloudWatch Logs checks that a subscription works. */
export const CONTROL_MESSAGE = Symbol('control message');

/** Why a stream rejects a row: `age is "x". Not a valid int.` */
export function reasonOf({ path = '', value, cause }: Problem): string {
  if (path === '') return cause;
  if (value === undefined) return `${path.slice(1)}: ${cause}`;
  return `${path.slice(1)} is ${value instanceof ExactNumber ? show(value).replaceAll('"', '') : show(value)}. ${cause}`;
}
