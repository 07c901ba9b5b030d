import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { LakewrightError } from '../../model/core/errors';
import type { Layout } from '../../model/core/layout';
import { storedName } from '../../model/core/renames';
import { firstEntry, following, misfits, type Lock } from '../../model/lock/lock';
import { LOCKED_KINDS, type LockEntry } from '../../model/lock/shapes';
import type { Dataset } from '../../model/platform/platform';
import { readLock, writeLock } from '../../stacks/lock-file';

const FILE = 'lock.json';

/**
 * How the tables of a local lake were written. The project's lock cannot tell: `run` needs no synth, and a lake outlives
 * a change of branch. Nor should trials on a laptop move a deployed table to its next version.
 */
export class LakeLock {
  /** @param locked the layout by the project's lock. */
  constructor(
    private readonly folder: string,
    private readonly locked: Layout,
  ) {}

  /** Throws if the stored files of any of these cannot follow its declaration. */
  layoutFor(datasets: readonly Dataset[]): Layout {
    const lock = this.read();
    const entries = datasets.map((dataset) => [dataset, this.stored(lock, dataset)] as const);
    const errors = entries.flatMap(([dataset, entry]) => {
      const { kind, name } = dataset;
      const found = misfits(entry, dataset);
      if (found.length === 0) return [];
      const remedy = `Undo that, or run "lakewright accept ${name}": the table starts empty, and ${LOCKED_KINDS[kind].refiller} refills it.`;
      return `${kind} "${name}": ${found.join('; ')}. The files in ${this.folder} cannot follow. ${remedy}`;
    });
    if (errors.length > 0) throw new LakewrightError(errors.join('\n'));
    return this.locked.with(
      entries.map(([dataset, { version, filedSince }]) => [storedName(dataset), version, filedSince]),
    );
  }

  /** Records the present declaration as the one that the table is written with. */
  note(dataset: Dataset): LockEntry {
    const lock = this.read();
    const entry = following(this.stored(lock, dataset), dataset);
    mkdirSync(this.folder, { recursive: true });
    writeLock(this.folder, new Map(lock).set(storedName(dataset), entry), FILE);
    return entry;
  }

  /** Moves the table to its next version, if its files cannot follow. */
  accept(dataset: Dataset): LockEntry | undefined {
    return misfits(this.stored(this.read(), dataset), dataset).length > 0 ? this.note(dataset) : undefined;
  }

  private read(): Lock {
    return readLock(this.folder, FILE, `Delete ${this.folder} to start afresh.`);
  }

  /** A version without files takes any declaration. */
  private stored(lock: Lock, dataset: Dataset): LockEntry {
    const entry = lock.get(storedName(dataset));
    const version = Math.max(entry?.version ?? 1, this.locked.version(dataset));
    const table = join(this.folder, 'lake', this.locked.with([[storedName(dataset), version]]).table(dataset));
    return entry?.version === version && existsSync(table) ? entry : firstEntry(dataset, version);
  }
}
