import { digestOf } from '../../model/core/digest';
import { groupBy } from '../../model/core/lists';
import { concurrently } from '../../runtime/concurrently';
import { listAll, type ObjectInfo, type ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import type { Staging } from './work-area';

/** A file of a stream's table, and when it was stored, in epoch milliseconds. */
export interface Dated {
  readonly key: string;
  readonly modified: number;
}

/** The files that one task has replaced or deleted. A key that it has added for their rows has the time 0. */
interface Note {
  readonly version: 1;
  readonly before: readonly Dated[];
}

const notesPrefix = (state: string): string => `${state}rewrites/`;

/**
 * Keeps a rewrite of a stream's files from passing for a landing. Texts are published after files, so the note is no
 * older than any file that it stands for.
 */
export async function noteRewrite(staging: Staging, state: string, files: readonly Dated[]): Promise<void> {
  if (files.length === 0) return;
  const note: Note = { version: 1, before: files.map(({ key, modified }) => ({ key, modified })) };
  const text = JSON.stringify(note);
  await staging.put(`${notesPrefix(state)}${digestOf(text, 32)}.json`, text);
}

/** Tells the files that landed in a stream's table from those that an erasure or a rebuild wrote. */
export class Rewrites {
  private noted?: Promise<Map<string, (Dated & { readonly until: number })[]>>;
  /** When the newest note was stored. A live feed has a later file, and then no note is read. */
  private readonly last: number;

  static async of(lake: ObjectStore, state: string): Promise<Rewrites> {
    return new Rewrites(lake, await listAll(lake, notesPrefix(state)));
  }

  private constructor(
    private readonly lake: ObjectStore,
    private readonly notes: readonly ObjectInfo[],
  ) {
    this.last = notes.reduce((last, { modified }) => Math.max(last, +modified), 0);
  }

  async isLanding({ key, modified }: Dated): Promise<boolean> {
    const rewrites = modified > this.last ? undefined : (await this.byKey()).get(key);
    return !rewrites?.some((before) => before.modified < modified && modified <= before.until);
  }

  /** The later of a time and the last landing whose file has since been replaced or deleted. */
  async latest(table: string, time: number): Promise<number> {
    if (time > this.last) return time;
    let latest = time;
    for (const file of [...(await this.byKey()).values()].flat())
      if (file.modified > latest && file.key.startsWith(table) && (await this.isLanding(file))) latest = file.modified;
    return latest;
  }

  private byKey(): NonNullable<Rewrites['noted']> {
    return (this.noted ??= concurrently(this.notes, async ({ key, modified }) => {
      const before = (await readVersioned<Note>(this.lake, key))?.value.before ?? [];
      return before.map((file) => ({ ...file, until: +modified }));
    }).then((notes) => groupBy(notes.flat(), ({ key }) => key)));
  }
}
