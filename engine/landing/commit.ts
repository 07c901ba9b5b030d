import { manifestKey, type Prefixes } from '../../model/files/file-keys';
import type { FileManifest, Landing, Upload } from '../../model/files/manifest';
import type { ReadFault } from '../../model/files/read-results';
import { changeJson } from '../../runtime/stored-json';
import { discardExpired, withoutExpired } from './expired-parts';
import type { Dock } from './file-set';
import { discardStaged, keysOf } from './publish';

/** One run's work, fixed at its start, so that a step which is retried does the same thing. */
export interface Attempt {
  readonly file: string;
  readonly upload: Upload;
  /** Set on request: the upload counts as new, as long as the manifest is still at this revision. */
  readonly overrides?: number;
  /** When that request was made. */
  readonly requestedAt?: string;
  /** Reads the rows that landed in an earlier version of the table, in place of the upload. */
  readonly carries?: boolean;
  /** Recorded with the result. */
  readonly recipe?: string;
}

export type Reading = { readonly landed: Landing } | { readonly faults: readonly ReadFault[] };
type Result = Reading | 'removed';

type Contents = Pick<FileManifest, 'landed' | 'removed' | 'refused'>;

/** Where an attempt's upload stands against those that a manifest names. */
class Standing {
  constructor(
    private readonly attempt: Attempt,
    private readonly manifest: FileManifest | undefined,
    private readonly versions: readonly Upload[],
  ) {}

  /** Whether reading the upload could change the rows. */
  get open(): boolean {
    const { attempt, manifest } = this;
    if (this.behind(this.settled)) return false;
    if (manifest && attempt.overrides === manifest.revision) return true;
    const seen = [this.settled, manifest?.refused?.upload].some((each) => each?.version === attempt.upload.version);
    return !seen && this.age(attempt.upload) < Infinity;
  }

  /** The rows follow the newest upload that could be read, and a refusal shows only while it is newer still. */
  with(result: Result): Contents | undefined {
    const { landed, removed, refused } = this.manifest ?? {};
    const { upload, overrides, recipe } = this.attempt;
    const laterRefusal = this.behind(refused?.upload) ? refused : undefined;
    if (result === 'removed') {
      const done = removed?.version === upload.version && overrides !== this.manifest?.revision;
      return done || this.behind(this.settled) ? undefined : { removed: upload, refused: laterRefusal };
    }
    if (!this.open) return undefined;
    if ('landed' in result) return { landed: { ...result.landed, recipe }, refused: laterRefusal };
    return laterRefusal ? undefined : { landed, removed, refused: { upload, recipe, faults: result.faults } };
  }

  private get settled(): Upload | undefined {
    return this.manifest?.landed?.upload ?? this.manifest?.removed;
  }

  private behind(other: Upload | undefined): boolean {
    return this.age(other) < this.age(this.attempt.upload);
  }

  /** A version that the bucket no longer has is older than any that it has. */
  private age(upload: Upload | undefined): number {
    const index = this.versions.findIndex(({ version }) => version === upload?.version);
    return index < 0 ? Infinity : index;
  }
}

// The manifest is read first, so that the versions include every one that it names.
async function standingOf(dock: Dock, attempt: Attempt, manifest: FileManifest | undefined): Promise<Standing> {
  return new Standing(attempt, manifest, await dock.uploads.versions(dock.prefixes.uploads + attempt.file));
}

/** False if the upload was dealt with before, or a newer one has landed. */
export async function needsReading(dock: Dock, attempt: Attempt, manifest: FileManifest | undefined): Promise<boolean> {
  return (await standingOf(dock, attempt, manifest)).open;
}

/** A manifest with new contents, which the table does not show yet. */
export function nextRevision(
  prefixes: Prefixes,
  file: string,
  contents: Contents,
  earlier?: FileManifest,
): FileManifest {
  return {
    version: 1,
    file,
    revision: (earlier?.revision ?? 0) + 1,
    committedAt: new Date().toISOString(),
    published: false,
    ...contents,
    written: [...new Set([...(earlier?.written ?? []), ...keysOf(prefixes, { file, ...contents })])].sort(),
  };
}

/** Records a result in the file's manifest, unless it is old news, and discards the staged copies that lost. */
export async function commit(dock: Dock, attempt: Attempt, result: Result): Promise<void> {
  const { lake, prefixes } = dock;
  const { file } = attempt;
  const { before, after } = await changeJson<FileManifest>(lake, manifestKey(prefixes, file), async (current) => {
    const decided = (await standingOf(dock, attempt, current)).with(result);
    if (!decided) return undefined;
    const isNew = decided.landed && decided.landed.id !== current?.landed?.id;
    const contents = isNew ? { ...decided, landed: await withoutExpired(dock, decided.landed as Landing) } : decided;
    return nextRevision(prefixes, file, contents, current);
  });
  const candidates = [before?.landed, result !== 'removed' && 'landed' in result ? result.landed : undefined];
  const lost = candidates.filter((landed) => landed?.id !== after?.landed?.id);
  await discardStaged(lake, lost);
  if (candidates[1]) await discardExpired(lake, candidates[1], after?.landed);
}
