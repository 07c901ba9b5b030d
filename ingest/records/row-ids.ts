import type { Column } from '../../model/core/columns';
import type { People } from '../../model/privacy/subjects';
import { NameMatcher } from '../values/column-names';
import { Context, type Converter } from '../values/context';
import { NULL, valueConverter, type RowValues } from '../values/convert';
import { isPlainObject } from '../values/json';
import type { Notation } from '../values/notation';

interface IdColumn {
  readonly position: number;
  readonly subject: string;
  readonly convert: Converter;
}

/** A converted value is JSON. */
const idIn = (json: string): string =>
  json[0] !== '"' ? json : json.includes('\\') ? (JSON.parse(json) as string) : json.slice(1, -1);

/** Tells whose a row is, by the columns that identify people. */
export class RowIds {
  private readonly columns: readonly IdColumn[];
  private readonly names: NameMatcher;
  private readonly context: Context;

  /** @param only the one subject whose columns count. */
  constructor(columns: readonly Column[], notation: Notation, only?: string) {
    const context = (this.context = new Context(notation));
    this.names = new NameMatcher(columns, notation.ignoreColumns);
    this.columns = columns.flatMap(({ name, type, identifies: subject }, position) =>
      subject && subject === (only ?? subject)
        ? { position, subject, convert: valueConverter(type, context, name) }
        : [],
    );
  }

  /** For a row that has been converted. */
  inValues(people: People, values: RowValues): boolean {
    for (const { position, subject } of this.columns) {
      const json = values[position];
      if (json !== undefined && people.has(subject, idIn(json))) return true;
    }
    return false;
  }

  /** For one value of a column, before it is converted. */
  inColumn(people: People, position: number, value: unknown): boolean | undefined {
    const column = this.columns.find((each) => each.position === position);
    this.context.nextValue();
    const json = column?.convert(value);
    return column && typeof json === 'string' && json !== NULL ? people.has(column.subject, idIn(json)) : undefined;
  }

  /** For any input, whatever is wrong with its other values. Undefined: it has no id that can be read. */
  inInput(people: People, input: unknown): boolean | undefined {
    if (!isPlainObject(input)) return undefined;
    const keys = Object.keys(input);
    let isTheirs: boolean | undefined;
    for (const [index, target] of this.names.match(keys).entries()) {
      const byValue = this.inColumn(people, target, input[keys[index] as string]);
      if (byValue !== undefined) isTheirs ||= byValue;
    }
    return isTheirs;
  }
}
