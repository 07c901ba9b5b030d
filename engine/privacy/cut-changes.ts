import { join } from 'node:path';
import type { ReadSpec } from '../../model/files/read-results';
import { lacksSourceLine } from '../../model/files/row-numbers';
import { withDuckDb } from '../../runtime/duckdb';
import { convertFile, READER_SETTINGS } from '../convert/convert';
import { erasedLines, type ErasedValues } from '../erased/changes';
import { ParquetSieve, parquetTable, type Sifted } from '../erased/parquet-sieve';
import type { ErasedLines } from '../landing/erased-parts';
import type { ErasureJob } from './job';

const [BEFORE_ALL, AFTER_ALL] = ['0', '9223372036854775807'];

/** The rows that stay will be numbered anew, so a row that goes keeps only whether one of them won its tie. */
function placed(part: Sifted, whole: Sifted): ErasedValues {
  return async (columns) => {
    const lastOfOthers = await whole.lastOfOthers(columns.slice(0, -1));
    return (await part.values(columns)).map((values) => {
      const tie = values.slice(0, -1);
      return [...tie, Number(values.at(-1)) < lastOfOthers(tie) ? BEFORE_ALL : AFTER_ALL];
    });
  };
}

/** The changes that go when the people's rows are cut from an upload, of which `path` is a local copy. */
export async function cutChanges(job: ErasureJob, read: ReadSpec, file: string, path: string): Promise<ErasedLines[]> {
  const { erasedChanges } = job.site.dataset;
  if (!erasedChanges) return [];
  // A file that is refused for some rows may land later.
  const spec = { ...read, numbered: lacksSourceLine(read.columns), maxRejectedRows: Infinity };
  return withDuckDb(async (database) => {
    const outputFolder = join(database.scratch, 'output');
    const conversion = await convertFile(database, { path, sourceFile: file, spec, outputFolder });
    if (conversion.status === 'refused' || conversion.parts.length === 0) return [];
    const sieve = new ParquetSieve(database.connection, job.columns, job.people);
    const paths = conversion.parts.map((part) => join(outputFolder, part.path));
    const whole = await sieve.sift(parquetTable(...paths));
    const cut: ErasedLines[] = [];
    for (const [index, { partition }] of conversion.parts.entries()) {
      const part = await sieve.sift(parquetTable(paths[index]!));
      if (part.theirs === 0) continue;
      const values = spec.numbered ? placed(part, whole) : part.values;
      cut.push({ partition, lines: await erasedLines(erasedChanges, job.people, values) });
    }
    return cut;
  }, READER_SETTINGS);
}
