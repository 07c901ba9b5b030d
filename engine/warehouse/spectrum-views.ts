import { stateKey, type JobState } from '../../model/tables/state';
import { VIEWS_NOTE } from '../../model/warehouse/names';
import { digest } from '../../model/warehouse/spec';
import type { ViewSpec } from '../../model/warehouse/view-spec';
import { readJson, type ObjectStore } from '../../runtime/object-store';
import { readVersioned } from '../../runtime/stored-json';
import { BOOKS, recordObject } from '../../sql/redshift/books';
import type { Dialect } from '../../sql/redshift/dialect';
import { buildSelect, dropView, putView } from '../../sql/redshift/view-sql';
import { explained, type Database } from './database';

export interface ViewsPlace {
  readonly views: readonly ViewSpec[];
  readonly database: Database;
  readonly dialect: Dialect;
  readonly store: ObjectStore;
}

/** What the database records of a view: digests of its columns and of its SELECT. */
interface Definition {
  readonly columns: string;
  readonly select: string;
}

type Selects = readonly (readonly [view: ViewSpec, select: string])[];

/** Keeps the warehouse's views of the lake equal to their declarations, and on the builds that are in use. */
export class SpectrumViews {
  constructor(private readonly place: ViewsPlace) {}

  /** Updates the views if a table has a new build. Otherwise it sends no statement, which Serverless would bill. */
  async follow(): Promise<string[]> {
    const noted = await readJson<{ state: string }>(this.place.store, VIEWS_NOTE);
    return noted?.value.state === digest(await this.selects()) ? [] : this.update();
  }

  /** Returns what it changed. */
  async update(): Promise<string[]> {
    const { store, views } = this.place;
    const selects = await this.selects();
    const changes = await this.write(selects);
    const state = digest(selects);
    // A call that saw a newer build may have written its view first, and this one has then undone that.
    if (digest(await this.selects()) !== state) return [...changes, ...(await this.update())];
    if (views.length > 0) await store.put(VIEWS_NOTE, JSON.stringify({ state }));
    return changes;
  }

  private selects(): Promise<Selects> {
    return Promise.all(this.place.views.map(async (view) => [view, await this.selectOf(view)] as const));
  }

  private async selectOf(view: ViewSpec): Promise<string> {
    switch (view.storage) {
      case 'files':
        return view.select;
      case 'iceberg': {
        const state = await readVersioned<JobState>(this.place.store, stateKey(view.source));
        return buildSelect(this.place.dialect, view, state?.value.live);
      }
    }
  }

  private async write(selects: Selects): Promise<string[]> {
    const { database, dialect } = this.place;
    const rows = await database.query<Record<'name' | 'definition', string>>(
      `SELECT name, definition FROM ${BOOKS.objects} WHERE kind = 'view'`,
    );
    const recorded = new Map(rows.map(({ name, definition }) => [name, JSON.parse(definition) as Definition]));
    const changes: string[] = [];
    const commit = async (name: string, work: string[], definition?: Definition): Promise<void> => {
      const record = recordObject(dialect, 'view', name, definition && JSON.stringify(definition));
      // The loader's own lock would make this wait for a load, which can outlast the function.
      const statements = [...dialect.lock(BOOKS.objects), ...work, ...record];
      await explained(`spectrum-view "${name}"`, database.transaction(statements));
      changes.push(`view ${name}`);
    };
    for (const name of recorded.keys()) {
      if (!selects.some(([view]) => view.name === name)) await commit(name, [dropView(name)]);
    }
    for (const [{ name, columns }, select] of selects) {
      const [found, wanted] = [recorded.get(name), { columns: digest(columns), select: digest(select) }];
      const drop = found && found.columns !== wanted.columns ? [dropView(name)] : [];
      if (drop.length > 0 || found?.select !== wanted.select)
        await commit(name, [...drop, ...putView(name, select)], wanted);
    }
    return changes;
  }
}
