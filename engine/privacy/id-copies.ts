import { unescape } from 'node:querystring';
import { parquetTable } from '../../model/core/duckdb-paths';
import type { IdCopies } from '../../model/privacy/plan';
import { ParquetSieve } from '../erased/parquet-sieve';
import { planVersions, type ErasurePhase, type Findings, type Stored } from './findings';
import type { ErasureJob } from './job';
import { siftAll, type Sifter } from './sifter';

/** In the order of their keys, with only the columns of the subject at hand. */
function copiesOf({ site, columns: own }: ErasureJob): IdCopies[] {
  const subjects = new Set(own.map(({ identifies }) => identifies));
  return site.dataset.copies
    .map((copies) => ({ ...copies, columns: copies.columns.filter(({ identifies }) => subjects.has(identifies)) }))
    .filter(({ columns }) => columns.length > 0)
    .sort((a, b) => (a.prefix < b.prefix ? -1 : 1));
}

/** An export keeps its partition column only in the names of its folders. */
function isTheirFolder({ people }: ErasureJob, { columns }: IdCopies, key: string): boolean {
  return columns.some(({ name, identifies = '' }) => {
    const folder = key.split('/').find((part) => part.startsWith(`${name}=`));
    return folder !== undefined && people.has(identifies, unescape(folder.slice(name.length + 1)));
  });
}

/** Searches the files of derived tables, keyed tables and exports, so that no id need go to Athena or Redshift. */
export const searchingCopies: ErasurePhase = {
  name: 'copies',
  title: 'Searching the tables that are made from it',
  async *plan(job, after = '') {
    for (const { prefix } of copiesOf(job)) {
      const from = after.startsWith(prefix) ? after : undefined;
      if (from || after < prefix)
        yield* planVersions(
          job,
          [job.work.store, prefix],
          from,
          ({ key, size }) => size > 0 && key.endsWith('.parquet'),
        );
    }
  },
  run(job, files) {
    const [all, sieves] = [copiesOf(job), new Map<IdCopies, ParquetSieve>()];
    async function examine(stored: Stored, findings: Findings, sifter: Sifter): Promise<void> {
      const { key, version } = stored;
      const copies = all.find(({ prefix }) => key.startsWith(prefix)) as IdCopies;
      const sieve = sieves.get(copies) ?? new ParquetSieve(sifter.database.connection, copies.columns, job.people);
      sieves.set(copies, sieve);
      const { rows, theirs } = await sifter.withPath(async (path) =>
        sieve.sift(parquetTable([await job.work.store.fetchFile(key, path, version)])),
      );
      const found = isTheirFolder(job, copies, key) ? rows : theirs;
      if (found === 0) return;
      findings.match(stored, { [copies.place]: found });
      findings.obstacles.push(`A file under ${job.work.store.location(copies.prefix)} still holds their id.`);
    }
    return siftAll(job, files, examine);
  },
};
