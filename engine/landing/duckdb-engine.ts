import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { PublishedObject } from '../../model/files/manifest';
import type { Conversion, Converted, ReadSpec } from '../../model/files/read-results';
import { withDuckDb, type Database } from '../../runtime/duckdb';
import { takingTurns } from '../../runtime/in-turn';
import type { OnProgress } from '../../runtime/local-file';
import type { Findings } from '../../ingest/formats/check';
import { convertFile, convertPiece, READER_SETTINGS } from '../convert/convert';
import { respecForCurrencies, storedCurrencies } from '../core/currencies';
import type { Reading } from './commit';
import type { Cut } from './cut-upload';
import { erasedPeople, type ErasedPeople } from '../erased/list';
import { joinErased, stageErased } from './erased-parts';
import { withoutErased } from './erased-rows';
import type { Dock } from './file-set';
import { fetchPiece, type Piece } from './pieces';
import { changesCutFrom, specFor } from './rewritten-uploads';
import { resultOf, storeOutput, timeOf, type Staged, type StagedFiles, type Task } from './staging';

export interface StagedPiece extends StagedFiles {
  readonly findings: Findings;
}

/**
 * Converts in this process, and stores the output under a prefix in staging. Calls may overlap: DuckDB takes them in
 * turn, which bounds its memory, while the others fetch, plan and store.
 */
export class Stager {
  private readonly inTurn = takingTurns();
  private readonly erasedPeople: ErasedPeople;

  constructor(
    private readonly database: Database,
    private readonly dock: Dock,
    private readonly spec: ReadSpec,
  ) {
    this.erasedPeople = erasedPeople(dock.lake, spec);
  }

  /** Converts the task's upload, or one of its published parts. */
  whole(task: Task, part: PublishedObject | undefined, prefix: string, onProgress?: OnProgress): Promise<Staged> {
    const { lake, uploads, prefixes } = this.dock;
    const { file, upload } = task.attempt;
    return this.withScratch(async (copy, outputFolder) => {
      const path = await (part
        ? lake.fetchFile(part.key, copy)
        : (task.path ?? uploads.fetch(prefixes.uploads + file, upload, copy)));
      const convertBy = (spec: ReadSpec): Promise<Conversion> => {
        const request = { path, sourceFile: file, spec, outputFolder, now: timeOf(task), onProgress };
        return convertFile(this.database, { ...request, inTurn: (load) => this.inTurn(load) });
      };
      const own = part ? this.spec : await specFor(this.dock, this.spec, task.attempt);
      const first = await convertBy(own);
      const respec = await respecForCurrencies(first, own, storedCurrencies(lake, prefixes.state));
      if (respec) await rm(outputFolder, { recursive: true, force: true });
      const conversion = respec ? await convertBy(respec) : first;
      if (conversion.status === 'refused') return conversion;
      return { ...conversion, ...(await this.store(task, conversion, outputFolder, prefix, !part && !task.path)) };
    });
  }

  piece(task: Task, { plan, pieces, spec = this.spec }: Cut, piece: Piece, prefix: string): Promise<StagedPiece> {
    return this.withScratch(async (copy, outputFolder) => {
      const fetched = await fetchPiece(this.dock, task.attempt, piece, copy);
      const request = {
        ...fetched,
        plan,
        sourceFile: task.attempt.file,
        spec,
        outputFolder,
        now: timeOf(task),
      };
      const converted = await this.inTurn(() => convertPiece(this.database, request));
      const stored = await this.store(task, converted, outputFolder, prefix, piece === pieces[0]);
      return { findings: converted.findings, ...stored };
    });
  }

  /** Converts all of a task, one source after another. */
  async convert(task: Task, onProgress?: OnProgress): Promise<Reading> {
    const { dock, spec } = this;
    // New for each try, so that a retry never writes over what a manifest names.
    const id = randomUUID();
    const sources: Staged[] = [];
    for (const [index, part] of (task.from ?? [undefined]).entries()) {
      sources.push(await this.whole(task, part, `${dock.prefixes.staging}${id}-${index}-`, onProgress));
      if (sources[index]?.status === 'refused') break;
    }
    return resultOf(dock, task, sources, { id, engine: 'duckdb', spec });
  }

  /** @param withCut adds the changes that an erasure has cut from the upload. */
  private async store(
    { attempt }: Task,
    output: Pick<Converted, 'parts' | 'rejectedParts'>,
    folder: string,
    prefix: string,
    withCut: boolean,
  ): Promise<StagedFiles> {
    const { dock, spec } = this;
    const sift = (): ReturnType<typeof withoutErased> =>
      withoutErased(this.database, spec, this.erasedPeople, output, folder);
    const { erased = [], ...rest } = await ((await this.erasedPeople()) ? this.inTurn(sift) : sift());
    const cut = withCut && spec.erasedChanges ? await changesCutFrom(dock, attempt) : [];
    const erasedParts = await stageErased(dock, spec.erasedChanges, attempt.file, [...erased, ...cut]);
    return { ...(await storeOutput(dock.lake, rest, folder, prefix)), ...joinErased(erasedParts) };
  }

  private async withScratch<T>(work: (copy: string, outputFolder: string) => Promise<T>): Promise<T> {
    const outputFolder = join(this.database.scratch, randomUUID());
    const copy = `${outputFolder}-source`;
    try {
      return await work(copy, outputFolder);
    } finally {
      for (const path of [copy, outputFolder].filter(existsSync)) await rm(path, { recursive: true });
    }
  }
}

export function withStager<T>(dock: Dock, spec: ReadSpec, work: (stager: Stager) => Promise<T>): Promise<T> {
  return withDuckDb((database) => work(new Stager(database, dock, spec)), READER_SETTINGS);
}
