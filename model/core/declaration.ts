import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Column } from './columns';
import { DeclarationError } from './errors';
import { Faults } from './faults';
import { isRecord, matching, rule, type Rule } from './rules';

export interface Declaration<Kind extends string = string> {
  readonly kind: Kind;
  readonly name: string;
  /** Its declaration errors. Declaring never throws, so that `platform` can report those of all declarations together. */
  readonly faults: readonly string[];
  /** The name that a dataset had when it was first stored. See `storedName`. */
  readonly renamedFrom?: string;
  /** Declarations that this one reads, which the platform must list too. */
  readonly uses: readonly Declaration[];
}

/** Anything that a query can select from, in the environment's database, under its name. */
export interface Table<Row = unknown, Kind extends string = string> extends Declaration<Kind> {
  /** Every column that a query sees: declared, generated and partition columns. */
  readonly tableColumns: readonly Column[];
  /** Carries the inferred row type. It has no value. */
  readonly row?: Row;
}

/** The row that a stream, file set or view declares. */
export type RowOf<T> = T extends Table<infer Row> ? Row : never;

const declaredName = matching(
  /^[a-z][a-z0-9]*(_[a-z0-9]+)*$/,
  'lower-case letters, digits and single underscores, starting with a letter',
);

/** Resolves a dataset's `renamedFrom`. */
export function readRenamedFrom(faults: Faults, name: string, given: unknown): string | undefined {
  if (given === name) faults.add('renamedFrom is its own name. Remove it.');
  return given === undefined || given === name ? undefined : faults.value('renamedFrom', given, declaredName);
}

/** Redshift's limit. Athena allows a saved query 128 characters, and Glue a table 255 with its suffix. */
const LONGEST_NAME = 127;

/** Checks a declaration's name, and returns the collector for its other errors. */
export function faultsOf(kind: string, name: string): Faults {
  const faults = new Faults(`${kind} "${String(name)}"`);
  faults.value('the name', name, declaredName);
  if (String(name).length > LONGEST_NAME) faults.add(`the name has over ${LONGEST_NAME} characters. Shorten it.`);
  return faults;
}

export function declared<T extends Declaration>(...kinds: T['kind'][]): Rule<T> {
  return rule(
    `the object that ${kinds.map((kind) => `${kind}()`).join(' or ')} returns`,
    (value) => isRecord(value) && kinds.includes(value.kind as string) && Array.isArray(value.faults),
  );
}

/** For modules that are handed a declaration which no platform has checked. */
export function assertValid(declaration: Declaration): void {
  if (declaration.faults.length > 0) throw new DeclarationError(declaration.faults);
}

/** Resolves paths against the file that called `declare`, as an import in that file would be. */
export function relativeToCaller(declare: (...args: never[]) => unknown): (path: string) => string {
  const { prepareStackTrace } = Error;
  const trace: { stack?: NodeJS.CallSite[] } = {};
  Error.prepareStackTrace = (_error, sites) => sites;
  Error.captureStackTrace(trace, declare);
  const file = trace.stack?.map((site) => site.getFileName()).find(Boolean) ?? '.';
  Error.prepareStackTrace = prepareStackTrace;
  const folder = dirname(file.startsWith('file:') ? fileURLToPath(file) : file);
  return (path) => resolve(folder, path);
}
