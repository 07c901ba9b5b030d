import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { parquetTable } from '../../model/core/duckdb-paths';
import type { Converted, Part, ReadSpec } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { erasedLines } from '../erased/changes';
import type { ErasedPeople } from '../erased/list';
import { ParquetSieve } from '../erased/parquet-sieve';
import type { ErasedLines } from './erased-parts';

type Output = Pick<Converted, 'parts' | 'rejectedParts' | 'erasedRows'>;

/** Takes erased people's rows out of a conversion's local output, before any of it is stored. */
export async function withoutErased(
  { connection }: Database,
  { columns, erasedChanges }: ReadSpec,
  erasedPeople: ErasedPeople,
  output: Output,
  folder: string,
): Promise<Output & { readonly erased?: readonly ErasedLines[] }> {
  const people = await erasedPeople();
  if (!people) return output;
  const sieve = new ParquetSieve(connection, columns, people);
  const parts: Part[] = [];
  const erased: ErasedLines[] = [];
  let erasedRows = 0;
  for (const part of output.parts) {
    const path = join(folder, part.path);
    const sifted = await sieve.sift(parquetTable([path]));
    erasedRows += sifted.theirs;
    if (sifted.theirs < sifted.rows) parts.push(part);
    if (sifted.theirs === 0) continue;
    erased.push({ partition: part.partition, lines: await erasedLines(erasedChanges, people, sifted.values) });
    await sifted.writeRest(`${path}.rest`);
    renameSync(`${path}.rest`, path);
  }
  return { parts, rejectedParts: output.rejectedParts, erasedRows, erased };
}
