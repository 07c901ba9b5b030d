import { statSync } from 'node:fs';
import { join } from 'node:path';
import { hiveType } from '../../model/core/column-types';
import { sumOf } from '../../model/core/lists';
import { partKey, rejectedRowsKey } from '../../model/files/file-keys';
import { SOURCE_FILE } from '../../model/files/files';
import type { Engine, Landing, PublishedObject } from '../../model/files/manifest';
import type { Converted as Conversion, Part, ReadSpec, Refused } from '../../model/files/read-results';
import { SOURCE_LINE } from '../../model/files/row-numbers';
import { concurrently } from '../../runtime/concurrently';
import type { ObjectStore } from '../../runtime/object-store';
import type { Attempt, Reading } from './commit';
import { joinErased } from './erased-parts';
import type { Dock } from './file-set';

/** One file to convert. */
export interface Task {
  readonly attempt: Attempt;
  /** A file on this machine that has the upload's bytes. */
  readonly path?: string;
  /** Published Parquet to read in place of an upload that is gone or replaced. */
  readonly from?: readonly PublishedObject[];
  /** What was found when that Parquet was written, and cannot be found in it again. */
  readonly earlier?: Pick<
    Landing,
    'rejectedRows' | 'rejectedParts' | 'erasedParts' | 'faults' | 'skippedLines' | 'nullWords' | 'currencies'
  >;
}

/** Makes a task read the rows that have landed from their own Parquet. */
export function fromLanding(landed: Landing): Pick<Task, 'from' | 'earlier'> {
  const { parts, rejectedRows, rejectedParts, erasedParts, faults, skippedLines, nullWords, currencies } = landed;
  return {
    from: parts,
    earlier: { rejectedRows, rejectedParts, erasedParts, faults, skippedLines, nullWords, currencies },
  };
}

export interface StagedObject extends Pick<PublishedObject, 'staged' | 'bytes'> {
  /** Its `dt`, where the table is partitioned. */
  readonly partition?: string;
}

export interface StagedFiles extends Pick<Landing, 'erasedParts'> {
  readonly parts: readonly StagedObject[];
  readonly rejectedParts: readonly StagedObject[];
  /** Rows that were checked and counted, and then left out. */
  readonly erasedRows?: number;
}

/** Stores the files of a local output folder under a prefix in staging. */
export async function storeOutput(
  lake: ObjectStore,
  files: Pick<Conversion, 'parts' | 'rejectedParts' | 'erasedRows'>,
  folder: string,
  prefix: string,
): Promise<StagedFiles> {
  const store = async ({ path, partition }: Part): Promise<StagedObject> => {
    const [local, staged] = [join(folder, path), prefix + path];
    await lake.storeFile(staged, local, { isFinal: true });
    return { staged, bytes: statSync(local).size, partition };
  };
  const parts = await concurrently(files.parts, store);
  const rejectedParts = await concurrently(files.rejectedParts, (path) => store({ path }));
  return { parts, rejectedParts, erasedRows: files.erasedRows };
}

/** What the reader made of one upload or published part. */
export type Staged = Refused | (Omit<Conversion, keyof StagedFiles> & StagedFiles);

export interface Converted<T extends Task> {
  readonly task: T;
  readonly result: Reading;
}

export interface Staging {
  readonly id: string;
  readonly engine: Engine;
  readonly spec: ReadSpec;
}

export function storedColumns({ columns, numbered }: ReadSpec): Landing['columns'] {
  return [...columns, ...(numbered ? [SOURCE_LINE] : []), SOURCE_FILE].map(({ name, type }) => ({
    name,
    type: hiveType(type),
  }));
}

/** A task's result, with the fixed name that each staged object is published under. */
export function resultOf(
  { prefixes }: Dock,
  { attempt, earlier }: Task,
  sources: readonly Staged[],
  { id, engine, spec }: Staging,
): Reading {
  const { file, upload } = attempt;
  const refused = sources.find((source) => source.status === 'refused');
  if (refused) return { faults: refused.faults };
  const conversions = sources.filter((source) => source.status === 'converted');
  const partsIn = new Map<string | undefined, number>();
  const parts = conversions
    .flatMap((each) => each.parts)
    .map(({ staged, bytes, partition }) => {
      const index = partsIn.get(partition) ?? 0;
      partsIn.set(partition, index + 1);
      return { key: partKey(prefixes, file, partition, index), bytes, staged };
    });
  const rejectedParts = conversions
    .flatMap((each) => each.rejectedParts)
    .map(({ staged, bytes }, index) => ({ key: rejectedRowsKey(prefixes, file, index), bytes, staged }));
  const erasedRows = sumOf(conversions, (each) => each.erasedRows ?? 0);
  return {
    landed: {
      id,
      upload,
      engine,
      table: prefixes.table,
      columns: storedColumns(spec),
      rows: sumOf(conversions, ({ rows }) => rows) - erasedRows,
      ...(erasedRows > 0 && { erasedRows }),
      parts,
      rejectedRows: sumOf(conversions, ({ rejectedRows }) => rejectedRows),
      rejectedParts,
      faults: conversions.flatMap(({ faults }) => faults),
      skippedLines: conversions[0]?.skippedLines,
      nullWords: conversions[0]?.nullWords,
      currencies: conversions[0]?.currencies,
      missingColumns: conversions[0]?.missingColumns ?? [],
      undeclaredColumns: conversions[0]?.undeclaredColumns ?? [],
      ...earlier,
      ...joinErased(earlier?.erasedParts, ...conversions.map((each) => each.erasedParts)),
    },
  };
}

/** The end of the projected range goes by this, so that a late retry partitions rows as the first try did. */
export const timeOf = ({ attempt }: Task): number => Date.parse(attempt.requestedAt ?? attempt.upload.uploadedAt);
