import { freeName } from '../../model/core/text';
import { MOST_FILE_COLUMNS } from '../../model/files/read-limits';

export interface Named {
  readonly name: string;
  readonly aliases?: readonly string[];
}

export const caselessName = (name: string): string => name.trim().toLowerCase();

/** A name without its letter case, accents, spaces and punctuation. */
export function looseName(name: string): string {
  if (/^[a-z\d]*$/i.test(name)) return name.toLowerCase();
  return name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}

/** The signs in a name that say what its values are, as in `Amount €`, `Share %` and `Age <5`. */
export const symbolsOf = (name: string): string =>
  /^\w*$/.test(name) ? '' : name.normalize('NFKC').replace(/[^\p{Sc}\p{Sm}%‰]/gu, '');

const withSymbols = (name: string): string => looseName(name) + symbolsOf(name);

/** The forms in which names are compared, closest first. */
const FORMS = [(name: string): string => name.trim(), caselessName, withSymbols, looseName];

function haveOtherSymbols(a: string, b: string): boolean {
  const [first, second] = [symbolsOf(a), symbolsOf(b)];
  return first !== '' && second !== '' && first !== second;
}

export const UNDECLARED = -1;
export const IGNORED = -2;

/** A column's name or alias, or a name that is ignored. */
interface Declared {
  readonly name: string;
  readonly target: number;
}

interface Match {
  readonly declared: Declared;
  /** The position in `FORMS` of the closest form in which the two names are equal. */
  readonly distance: number;
}

const NO_MATCH: Match = { declared: { name: '', target: UNDECLARED }, distance: 0 };

/**
 * Matches keys and header names to columns, in the same way for every input. A name means the column that has it
 * exactly, or else in another letter case, or else with other accents, spaces and punctuation. Two names with different
 * symbols never match.
 */
export class NameMatcher {
  private readonly byForm = FORMS.map(() => new Map<string, Declared | undefined>());
  private readonly known = new Map<string, Match>();

  constructor(columns: readonly Named[], ignored: readonly string[] = []) {
    const aliases = columns.flatMap(({ aliases = [] }, target) => aliases.map((name) => ({ name, target })));
    const names = columns.map(({ name }, target) => ({ name, target }));
    const left = ignored.map((name) => ({ name, target: IGNORED }));
    const [exact, caseless, ...looser] = this.byForm as [Map<string, Declared>, ...Map<string, Declared | undefined>[]];
    // The last one wins. A column's own name is lower-cased, so an alias or an option is surer to be exact.
    for (const each of [...names, ...left, ...aliases]) exact.set(each.name.trim(), each);
    for (const each of [...names, ...aliases, ...left]) {
      if (!caseless?.has(caselessName(each.name))) caseless?.set(caselessName(each.name), each);
      // A loose name that fits two columns means neither.
      [withSymbols(each.name), looseName(each.name)].forEach((key, index) => {
        const loose = looser[index];
        const isShared = loose?.has(key) && loose.get(key)?.target !== each.target;
        if (key) loose?.set(key, isShared ? undefined : (loose.get(key) ?? each));
      });
    }
  }

  /** The position of the column that one name means, `UNDECLARED` or `IGNORED`. */
  find(name: string): number {
    return this.matchOne(name).declared.target;
  }

  /** The same for all the names of an object or a header. Beside `id`, the less exact `ID` and `_id` are undeclared. */
  match(names: readonly string[]): number[] {
    const matches = names.map((name) => this.matchOne(name));
    const closest = new Map<Declared, number>();
    for (const { declared, distance } of matches)
      closest.set(declared, Math.min(distance, closest.get(declared) ?? distance));
    return matches.map(({ declared: { target }, declared, distance }) =>
      target >= 0 && distance > (closest.get(declared) as number) ? UNDECLARED : target,
    );
  }

  private matchOne(name: string): Match {
    let match = this.known.get(name);
    if (match) return match;
    for (let distance = 0; !match && distance < FORMS.length; distance++) {
      const declared: Declared | undefined = this.byForm[distance]?.get(FORMS[distance]?.(name) ?? '');
      if (declared && !haveOtherSymbols(name, declared.name)) match = { declared, distance };
    }
    if (this.known.size < MOST_FILE_COLUMNS) this.known.set(name, match ?? NO_MATCH);
    return match ?? NO_MATCH;
  }
}

/** Finds the position of the column that a name means. */
export function columnFinder(columns: readonly Named[]): (name: string) => number | undefined {
  const names = new NameMatcher(columns);
  return (name) => (names.find(name) < 0 ? undefined : names.find(name));
}

/** A header's cells, with a name for each that is blank or repeated. */
export function distinctNames(header: readonly string[]): string[] {
  const taken = new Set<string>();
  return header.map((cell, index) => freeName(cell.trim() || `column_${index + 1}`, taken));
}
