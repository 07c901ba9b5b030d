import { randomUUID } from 'node:crypto';
import { withLocalLake } from '../../../engine/query/local-lake';
import { describeResult } from '../../../engine/tables/describe';
import { LocalEngine } from '../../../engine/tables/local-engine';
import { refresh } from '../../../engine/tables/refresh';
import { writeParquet } from '../../../engine/stream-runs/write-parquet';
import { groupBy } from '../../../model/core/lists';
import { partitionOf } from '../../../model/core/partitioning';
import { listAll } from '../../../runtime/object-store';
import { tempFolder } from '../../support/files';
import { testPlatform } from '../../support/synth';
import { lakeOf } from '../query/support';

/** Stores rows as a stream's deliveries do, a file for each partition. Rows that are equal get the same `record_id`. */
export function deliver(store, layout, stream, rows, arrival = '2025-06-01') {
  const { by, every } = stream.partition;
  const lines = rows.map((row) => ({
    json: JSON.stringify({ record_id: JSON.stringify(row), ...row }),
    dt: partitionOf(by ? row[by] : arrival, every),
  }));
  return writeParquet(store, layout, stream, randomUUID(), [...groupBy(lines, ({ dt }) => dt).values()]);
}

/** A local lake for some declarations. With `folder`, it is an earlier lake under new declarations. */
export function tableLake(lists, folder = tempFolder()) {
  const target = lakeOf(testPlatform(lists), folder);
  const store = target.store('lake');
  const keys = async (prefix) => (await listAll(store, prefix)).map(({ key }) => key);
  return {
    folder,
    target,
    keys,
    deliver: (stream, rows, arrival?) => deliver(store, target.project.layout, stream, rows, arrival),
    remove: async (prefix) => store.delete(await keys(prefix)),
    refresh: async (request?) => (await refresh(target, request)).map(describeResult),
    rows: async (sql) => (await withLocalLake(target, (lake) => lake.rows(sql))).map(Object.values),
  };
}

/** Lets a test see each statement, and answer in the engine's place. `run` runs the statement after all. */
export function intercept(handler = (_statement, run) => run()) {
  const statements = [];
  const { run } = LocalEngine.prototype;
  const spy = jest.spyOn(LocalEngine.prototype, 'run').mockImplementation(async function (job, statement) {
    statements.push({ job: job.name, ...statement });
    return handler(statement, () => run.call(this, job, statement), job);
  });
  return { statements, stop: () => spy.mockRestore() };
}
