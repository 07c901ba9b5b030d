import { hiveType } from '../../model/core/column-types';
import type { Cursor, Purpose } from '../../model/warehouse/protocol';
import type { ExportSpec } from '../../model/warehouse/spec';
import { listAll } from '../../runtime/object-store';
import { BOOKS } from '../../sql/redshift/books';
import { ExportSql, type Partition } from '../../sql/redshift/export-sql';
import type { Lease } from '../../runtime/lease';
import { sweep, Unloading } from './publish';
import { fitting, type RegisteredPartition, type Work, type Workplace } from './work';

type Duty = 'sweep' | 'unload' | 'crawl' | 'tell';

/** As many as one call of the planner publishes with time to spare. */
const MOST_PARTITIONS_PER_UNLOAD = 400;

const DUTIES = [
  `SELECT 'sweep' AS duty, name FROM ${BOOKS.exports} WHERE sweep_due`,
  `SELECT 'unload', export_name FROM ${BOOKS.dirty}`,
  `SELECT 'crawl', name FROM ${BOOKS.exports} WHERE crawl_due`,
  `SELECT 'tell', table_name FROM ${BOOKS.unannounced}`,
  `SELECT 'current', definition FROM ${BOOKS.exports}`,
].join(' UNION ');

const records = (...statements: string[]): Work => ({ purpose: { kind: 'records' }, statements });

/** Brings the lake's exports up to the warehouse. Each duty stays on record until after it is done. */
export class Exports {
  constructor(
    private readonly place: Workplace,
    private readonly lease: Lease,
  ) {}

  async next(cursor: Cursor, staging: string): Promise<Work | undefined> {
    const rows = await this.place.database.query<{ duty: Duty | 'current'; name: string }>(DUTIES);
    const due = (duty: Duty | 'current', name: string): boolean =>
      rows.some((row) => row.duty === duty && row.name === name);
    const specs = this.place.spec.exports.filter(({ name }) => !Object.hasOwn(cursor.failedExports, name));

    for (const spec of specs) {
      if (!due('current', spec.definition)) {
        return { purpose: { kind: 'restart', export: spec.name }, statements: this.sql(spec).restart() };
      }
      if (due('sweep', spec.name)) return this.sweep(cursor, spec);
      if (due('unload', spec.name)) return this.unload(spec, staging);
    }
    const tables = rows.filter(({ duty }) => duty === 'tell').map(({ name }) => name);
    const rewritten = specs.filter(({ name }) => due('crawl', name));
    if (tables.length + rewritten.length === 0) return undefined;
    const exports = rewritten.map(({ name }) => name);
    const needs = await Promise.all(rewritten.map((spec) => this.updateCatalog(spec)));
    const uncrawled = exports.filter((_, index) => needs[index]);
    return { purpose: { kind: 'announce', exports }, tables, exports, uncrawled };
  }

  async publish(cursor: Cursor, purpose: Extract<Purpose, { kind: 'unload' }>): Promise<Work> {
    const { store, deadline } = this.place;
    const partitions = await this.lease.whilePublishing(cursor, deadline, () =>
      new Unloading(store, purpose.staged).publish(),
    );
    // An apply can remove an export between two steps.
    const spec = this.place.spec.exports.find(({ name }) => name === purpose.export);
    return records(...(spec ? this.sql(spec).published(partitions) : []));
  }

  announced({ exports }: Extract<Purpose, { kind: 'announce' }>): Work {
    const names = ['', ...exports].map(this.place.dialect.text).join(', ');
    return records(
      `DELETE FROM ${BOOKS.unannounced}`,
      `UPDATE ${BOOKS.exports} SET crawl_due = FALSE WHERE name IN (${names})`,
    );
  }

  /** Right after a restart, the dirty partitions are all that have rows. */
  private async sweep(cursor: Cursor, spec: ExportSpec): Promise<Work> {
    const live = await this.dirty(spec);
    await this.lease.whilePublishing(cursor, this.place.deadline, () => sweep(this.place.store, spec, live));
    await this.forgetEmptyPartitions(spec);
    return records(this.sql(spec).swept());
  }

  /**
   * A crawler never removes a partition. One that points at an earlier version of the table would show its rows, and
   * one that has been emptied still has its value, which may be an erased person's id.
   * @returns the folders that hold files, and what the catalog had.
   */
  private async forgetEmptyPartitions({
    name,
    prefix,
  }: ExportSpec): Promise<{ folders: Set<string>; registered: RegisteredPartition[] }> {
    const { catalog, store } = this.place;
    if (!catalog) return { folders: new Set(), registered: [] };
    const [registered, files] = await Promise.all([catalog.partitions(name), listAll(store, prefix)]);
    const folders = new Set(files.map(({ key }) => store.location(key.slice(0, key.lastIndexOf('/') + 1))));
    await catalog.forget(
      name,
      registered.filter(({ location }) => !folders.has(location)),
    );
    return { folders, registered };
  }

  /**
   * Gives whether a crawl must do the rest. One is billed for ten minutes, so it runs only for a folder that the
   * catalog lacks or has with other columns.
   */
  private async updateCatalog(spec: ExportSpec): Promise<boolean> {
    const { partitionBy, columns } = spec;
    if (!partitionBy) return false;
    const { folders, registered } = await this.forgetEmptyPartitions(spec);
    const stored = columns
      .filter((each) => each.name !== partitionBy)
      .map((each) => `${each.name} ${hiveType(each.type)}`);
    const current = new Set(registered.flatMap((each) => (each.columns.join() === stored.join() ? each.location : [])));
    return [...folders].some((folder) => !current.has(folder));
  }

  private async unload(spec: ExportSpec, staged: string): Promise<Work> {
    const { store, dialect } = this.place;
    const dirty = await this.dirty(spec, ` LIMIT ${MOST_PARTITIONS_PER_UNLOAD}`);
    const partitions = fitting(dirty, dirty.length, ({ value }) => dialect.text(dialect.text(value ?? '')));
    const unloading = new Unloading(store, staged);
    await unloading.prepare(spec, partitions);
    return {
      purpose: { kind: 'unload', export: spec.name, staged, partitions: partitions.length },
      statements: [this.sql(spec).unload(partitions, unloading.rows)],
    };
  }

  private async dirty({ name }: ExportSpec, limit = ''): Promise<Partition[]> {
    const { database, dialect } = this.place;
    const rows = await database.query<{ folder: string; partition_value: string | null }>(
      `SELECT DISTINCT folder, partition_value FROM ${BOOKS.dirty} WHERE export_name = ${dialect.text(name)} ORDER BY folder${limit}`,
    );
    return rows.map(({ folder, partition_value: value }) => ({ folder, value }));
  }

  private sql(spec: ExportSpec): ExportSql {
    return new ExportSql(this.place.dialect, spec);
  }
}
