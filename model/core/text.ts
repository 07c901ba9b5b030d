import { closest, distance } from 'fastest-levenshtein';

const LONGEST_SHOWN = 80;

/** A value as a message quotes it: short, on one line, and text told apart from numbers. */
export function show(value: unknown): string {
  const isJson = typeof value === 'string' || (typeof value === 'object' && value?.constructor?.name !== 'RegExp');
  const text = isJson ? asJson(value) : String(value);
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

function asJson(value: unknown): string {
  try {
    return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? String(item) : item));
  } catch {
    return 'a circular object';
  }
}

/** `Did you mean "x"?` when a choice is near, otherwise `Label: a, b.` */
export function suggest(given: string, choices: readonly string[], label: string): string {
  if (choices.length === 0) return `${label}: none.`;
  const nearest = closest(given, choices);
  return distance(given.toLowerCase(), nearest.toLowerCase()) <= Math.min(2, given.length / 3)
    ? `Did you mean "${nearest}"?`
    : `${label}: ${choices.join(', ')}.`;
}

/** `1 row`, `1,200 rows`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? noun : plural}`;
}

/** Each value that occurs more than once. */
export function repeated<T>(values: readonly T[]): T[] {
  const seen = new Set<T>();
  return [...new Set(values.filter((value) => seen.has(value) || !seen.add(value)))];
}

/** `name`, or the first of `name_2`, `name_3`… that is free. It is added to `taken`. */
export function freeName(name: string, taken: Set<string>): string {
  let free = name;
  for (let copy = 2; taken.has(free); copy++) free = `${name}_${copy}`;
  taken.add(free);
  return free;
}

export const shownTime = (time: number): string => new Date(time).toISOString().replace(/\.\d+/, '');
