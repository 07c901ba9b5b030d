import { join } from 'node:path';
import { parquetTable } from '../../model/core/duckdb-paths';
import type { Column } from '../../model/core/columns';
import type { ReadOptions } from '../../model/files/read-options';
import type { ReadSpec } from '../../model/files/read-results';
import { lacksSourceLine } from '../../model/files/row-numbers';
import type { ErasedChanges } from '../../model/privacy/erased-changes';
import { withDuckDb } from '../../runtime/duckdb';
import { convertFile, READER_SETTINGS } from '../convert/convert';
import { erasedLines, type ErasedValues } from '../erased/changes';
import { ParquetSieve, type Sifted } from '../erased/parquet-sieve';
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

/** The same spec, by which only a bad key, order, id or partition rejects a row. */
function lenient(spec: ReadSpec, { outlines }: ErasedChanges): ReadSpec {
  const needed = outlines.flatMap(({ hashed, plain }) => [...hashed, ...plain].map(({ name }) => name));
  const loosened = (column: Column): Column =>
    needed.includes(column.name) || column.name === spec.partition?.by
      ? column
      : { ...column, required: false, contract: undefined, type: column.identifies ? column.type : { kind: 'string' } };
  return { ...spec, columns: spec.columns.map(loosened) };
}

/**
 * The changes that go when the people's rows are cut from an upload, of which `path` is a local copy.
 * @param shown the notation that the whole file shows.
 */
export async function cutChanges(
  job: ErasureJob,
  read: ReadSpec,
  file: string,
  path: string,
  shown?: ReadOptions,
): Promise<ErasedLines[]> {
  const { erasedChanges } = job.site.dataset;
  if (!erasedChanges) return [];
  const cutBy = (spec: ReadSpec): Promise<{ cut: ErasedLines[]; isWhole: boolean }> =>
    withDuckDb(async (database) => {
      const outputFolder = join(database.scratch, 'output');
      const conversion = await convertFile(database, { path, sourceFile: file, spec, outputFolder });
      const cut: ErasedLines[] = [];
      if (conversion.status === 'refused' || conversion.parts.length === 0) return { cut, isWhole: false };
      const sieve = new ParquetSieve(database.connection, job.columns, job.people);
      const paths = conversion.parts.map((part) => join(outputFolder, part.path));
      const whole = await sieve.sift(parquetTable(paths));
      for (const [index, { partition }] of conversion.parts.entries()) {
        const part = await sieve.sift(parquetTable([paths[index]!]));
        if (part.theirs === 0) continue;
        const values = spec.numbered ? placed(part, whole) : part.values;
        cut.push({ partition, lines: await erasedLines(erasedChanges, job.people, values) });
      }
      return { cut, isWhole: conversion.rejectedRows === 0 };
    }, READER_SETTINGS);

  // A file that is refused for some rows may land later, and so may those rows.
  const spec = { ...read, numbered: lacksSourceLine(read.columns), maxRejectedRows: Infinity };
  const { cut, isWhole } = await cutBy(spec);
  if (isWhole) return cut;
  // The columns that become text may have been the only ones to show the notation.
  const notation = {
    ...spec.read,
    decimalMark: spec.read?.decimalMark ?? shown?.decimalMark,
    dateOrder: spec.read?.dateOrder ?? shown?.dateOrder,
  };
  return [...cut, ...(await cutBy(lenient({ ...spec, read: notation }, erasedChanges))).cut];
}
