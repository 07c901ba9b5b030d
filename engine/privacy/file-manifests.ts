import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { parquetTable } from '../../model/core/duckdb-paths';
import { manifestKey, manifestsPrefix } from '../../model/files/file-keys';
import { shownFault } from '../../model/files/hidden-values';
import type { FileManifest, Landing, PublishedObject } from '../../model/files/manifest';
import type { ReadFault } from '../../model/files/read-results';
import { changeJson, readVersioned } from '../../runtime/stored-json';
import { erasedLines } from '../erased/changes';
import { completeBatch } from '../landing/batches';
import { nextRevision } from '../landing/commit';
import { joinErased, stageErased, type ErasedLines } from '../landing/erased-parts';
import { partitionIn } from '../landing/expired-parts';
import type { FileSet } from '../landing/file-set';
import { jsonLines, linesOf, readManifest } from '../landing/manifests';
import { publish, whenPublished } from '../landing/publish';
import { planVersions, type ErasurePhase, type Findings } from './findings';
import { lineCounts, type Counts, type Place } from './found';
import type { ErasureJob } from './job';
import { destroyUnder } from './leftovers';
import { lineJudge, linesOwned, type LineJudge } from './rejected-lines';
import { siftAll, type Sifter } from './sifter';

export function fileSetOf({ site: { dataset, uploads }, work, columns }: ErasureJob): FileSet {
  const { files } = dataset as Extract<typeof dataset, { kind: 'files' }>;
  return { ...files, spec: { ...files.spec, columns }, lake: work.store, uploads };
}

/** Faults from before a column of ids was declared quote values, and nothing says whose those are. */
export function withoutQuotes<T extends { readonly faults: readonly ReadFault[] }>(job: ErasureJob, holder: T): T {
  const quotes = ({ value, cause }: ReadFault): boolean => value !== undefined || job.mentions.in(cause);
  const hidden = (fault: ReadFault): ReadFault => (quotes(fault) ? shownFault(job, { ...fault, value: '' }) : fault);
  const faults = holder.faults.map(hidden);
  return JSON.stringify(faults) === JSON.stringify(holder.faults) ? holder : { ...holder, faults };
}

/** What goes from one manifest's objects. */
export interface Removal {
  /** @default by each line's id, or else its bytes */
  readonly judge?: LineJudge;
  /** Without one, the table's parts stay as they are. */
  readonly sifter?: Sifter;
}

/** Stages a landing's objects again without the people. */
class Restaging {
  readonly counts: Counts = {};
  readonly replaced: PublishedObject[] = [];
  /** How many rows go from each upload. */
  readonly lost = new Map<string, number>();
  private readonly erased: ErasedLines[] = [];

  constructor(
    private readonly job: ErasureJob,
    private readonly set: FileSet,
    private readonly removal: Removal & { readonly judge: LineJudge },
  ) {}

  async of(file: string, landed: Landing): Promise<Landing> {
    const place = landed.table === this.set.prefixes.table ? 'table' : 'earlier table versions';
    const [parts, rejectedParts]: [PublishedObject[], PublishedObject[]] = [[], []];
    for (const part of landed.parts) parts.push(...(await this.part(part, place)));
    const rows = this.counts[place] ?? 0;
    // A warehouse reads all parts of a file in the way that their one writer needs.
    if (rows > 0 && landed.engine !== 'duckdb')
      for (const [index, part] of parts.entries()) [parts[index] = part] = await this.part(part, place, true);
    for (const part of landed.rejectedParts) rejectedParts.push(...(await this.lines(part)));
    if (this.replaced.length === 0) return landed;
    const less = (total: number | undefined, counted: Place): number => (total ?? 0) - (this.counts[counted] ?? 0);
    const erased = await stageErased(this.set, this.job.site.dataset.erasedChanges, file, this.erased);
    return {
      ...landed,
      ...joinErased(landed.erasedParts, erased),
      ...(rows > 0 && { id: randomUUID(), engine: 'duckdb', rows: landed.rows - rows, parts }),
      rejectedParts,
      rejectedRows: less(landed.rejectedRows, 'rejected rows'),
      skippedLines: less(landed.skippedLines, 'skipped lines') || undefined,
    };
  }

  private count(counts: Counts): void {
    for (const [place, amount] of Object.entries(counts) as [Place, number][])
      this.counts[place] = (this.counts[place] ?? 0) + amount;
  }

  private stagedKey(part: PublishedObject): string {
    this.replaced.push(part);
    return `${this.set.prefixes.staging}${randomUUID()}`;
  }

  private async part(part: PublishedObject, place: Place, isDue = false): Promise<PublishedObject[]> {
    const { lake } = this.set;
    const { sifter } = this.removal;
    const key = isDue && (await lake.head(part.staged)) ? part.staged : part.key;
    if (!sifter || !(await lake.head(key))) return [part];
    return sifter.withPath(async (copy) => {
      const sifted = await sifter.sieve.sift(parquetTable([await lake.fetchFile(key, copy)]));
      if (sifted.theirs === 0 && !isDue) return [part];
      this.count({ [place]: sifted.theirs });
      for (const [file, rows] of await sifted.bySourceFile()) this.lost.set(file, (this.lost.get(file) ?? 0) + rows);
      const lines = await erasedLines(this.job.site.dataset.erasedChanges, this.job.people, sifted.values);
      this.erased.push({ partition: partitionIn(part.key), lines });
      const staged = this.stagedKey(part);
      if (sifted.theirs === sifted.rows) return [];
      return sifter.withPath(async (path) => {
        await sifted.writeRest(path);
        await lake.storeFile(staged, path, { isFinal: true });
        return [{ key: part.key, staged, bytes: statSync(path).size }];
      });
    });
  }

  private async lines(part: PublishedObject): Promise<PublishedObject[]> {
    const { lake } = this.set;
    const lines = linesOf((await lake.get(part.key))?.body.toString() ?? '');
    const theirs = await linesOwned(lines, this.removal.judge);
    if (theirs.size === 0) return [part];
    this.count(lineCounts([...theirs]));
    const [staged, text] = [this.stagedKey(part), jsonLines(lines.filter((line) => !theirs.has(line)))];
    if (text === '') return [];
    await lake.put(staged, text);
    return [{ key: part.key, staged, bytes: Buffer.byteLength(text) }];
  }
}

/** Commits and publishes a file's rows without the people's, as a new landing would be. The warehouse then follows. */
export async function removeFromManifest(
  job: ErasureJob,
  file: string,
  removal: Removal,
  findings: Findings,
): Promise<void> {
  const set = fileSetOf(job);
  const { lake, prefixes } = set;
  const stored = await readManifest(lake, prefixes, file);
  if (!stored) return;
  const manifest = await whenPublished(lake, prefixes, stored);
  const restaging = new Restaging(job, set, { judge: lineJudge(job, set, manifest), ...removal });
  const restaged = manifest.landed && (await restaging.of(file, manifest.landed));
  const [landed, refused] = [
    restaged && withoutQuotes(job, restaged),
    manifest.refused && withoutQuotes(job, manifest.refused),
  ];
  if (landed === manifest.landed && refused === manifest.refused) return;
  const { before, after } = await changeJson<FileManifest>(lake, manifestKey(prefixes, file), (current) =>
    current?.revision === manifest.revision
      ? {
          ...current,
          ...nextRevision(prefixes, file, { landed, refused }, current),
          members: current.members?.map((each) => ({
            ...each,
            rows: each.rows - (restaging.lost.get(each.file) ?? 0),
          })),
        }
      : undefined,
  );
  if (before === after) return removeFromManifest(job, file, removal, findings);
  await publish(lake, prefixes, file);
  for (const { key, staged } of restaging.replaced) {
    await destroyUnder(lake, staged, (found) => found.key === staged);
    await destroyUnder(lake, key, (found) => found.key === key && !found.isCurrent);
  }
  const isQuoting = landed !== restaged || refused !== manifest.refused;
  for (const [place, amount] of Object.entries({ ...restaging.counts, ledgers: Number(isQuoting) }))
    findings.count(place as Place, amount);
}

export const revisingManifests: ErasurePhase = {
  name: 'manifests',
  title: 'Rewriting landed files',
  async *plan(job, after) {
    const set = fileSetOf(job);
    await completeBatch(set);
    yield* planVersions(job, [set.lake, manifestsPrefix(set.prefixes)], after, ({ isCurrent }) => isCurrent);
  },
  run: (job, manifests) =>
    siftAll(job, manifests, async ({ key }, findings, sifter) => {
      const file = (await readVersioned<FileManifest>(job.work.store, key))?.value.file;
      if (file !== undefined) await removeFromManifest(job, file, { sifter }, findings);
    }),
};
