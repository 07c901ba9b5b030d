import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { parse } from 'csv-parse/sync';
import { encodingOf } from '../../ingest/formats/head';
import { Context } from '../../ingest/values/context';
import { NULL, valueConverter } from '../../ingest/values/convert';
import { declaredNotation } from '../../ingest/values/notation';
import type { Column } from '../../model/core/columns';
import { LakewrightError, UsageError } from '../../model/core/errors';
import { count } from '../../model/core/text';

const MOST_IDS = 100_000;
const LONGEST_ID = 1000;

/** A spreadsheet saves one column as CSV, perhaps with quotes, a header and empty rows. No message quotes an id. */
function idsIn(bytes: Buffer, source: string, isHeader: (text: string) => boolean): string[] {
  let rows: string[][];
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    rows = parse(text, {
      delimiter: [',', ';', '\t'],
      record_delimiter: ['\r\n', '\n', '\r'],
      trim: true,
      relax_column_count: true,
    });
  } catch {
    throw new LakewrightError(
      `${source} is not UTF-8 text with one id on each line. Put an id that has a quote in quotes.`,
    );
  }
  const filled = rows.map((row) => row.filter(Boolean));
  const wide = filled.findIndex(({ length }) => length > 1);
  if (wide >= 0)
    throw new LakewrightError(`${source}, line ${wide + 1}, has several values. Give one id on each line.`);
  const [first, header] = [filled.findIndex(([text]) => text), filled.findIndex(([text = '']) => isHeader(text))];
  if (header > first)
    throw new LakewrightError(
      `${source}, line ${header + 1}, is a header, so the lines above it may not be ids. Take them or the header out.`,
    );
  return filled.flat().filter((text) => !isHeader(text));
}

/** The distinct ids of the arguments, of stdin for a `-`, and of a file. */
export async function readIds(
  given: readonly string[],
  file: string | undefined,
  isHeader: (text: string) => boolean,
): Promise<string[]> {
  if (given.some((id) => id.trim() === '')) throw new LakewrightError('An id is empty. Nothing was erased.');
  const ids = new Set([
    ...given.filter((id) => id !== '-'),
    ...(given.includes('-') ? idsIn(await buffer(process.stdin), 'stdin', isHeader) : []),
    ...(file === undefined ? [] : idsIn(await readFile(file), file, isHeader)),
  ]);
  if (given.length === 0 && file === undefined) throw new UsageError('Give the ids, or - for stdin, or --file.');
  if (ids.size === 0) throw new LakewrightError('There is no id in that. Nothing was erased.');
  if (ids.size > MOST_IDS) throw new LakewrightError(`One erasure takes at most ${count(MOST_IDS, 'id')}. Split them.`);
  if ([...ids].some(({ length }) => length > LONGEST_ID))
    throw new LakewrightError(`An id has more than ${count(LONGEST_ID, 'character')}. Give one id on each line.`);
  return [...ids];
}

/** Refuses an id such as `042` where a column of numbers would hold it as `42`, unless that is given too. */
export function assertAsStored(ids: readonly string[], columns: readonly Column[]): void {
  const given = new Set(ids);
  for (const { name, type } of columns.filter((column) => column.type.kind !== 'string')) {
    const convert = valueConverter(type, new Context(declaredNotation({ decimalMark: '.' })), name);
    const place = ids
      .map(convert)
      .findIndex((stored) => typeof stored === 'string' && stored !== NULL && !given.has(stored.replaceAll('"', '')));
    if (place < 0) continue;
    throw new LakewrightError(
      `Id number ${place + 1} is not written as the ${type.kind} column ${name} holds it. Give it as plain digits, with no zeros before them. Nothing was erased.`,
    );
  }
}
