import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { platform } from 'lakewright';
import { localTarget } from '../../../cli/core/target';
import { rejectsOf } from '../../../engine/repair/rejections';
import { withLocalLake } from '../../../engine/query/local-lake';
import { loadValidator } from '../../../engine/streams/load-validator';
import { writeParquet } from '../../../engine/stream-runs/write-parquet';
import { listAll } from '../../../runtime/object-store';
import { answerFirehose } from '../../../engine/streams/firehose';
import { KeptRecords } from '../../../engine/streams/kept';
import { hiveType } from '../../../model/core/column-types';
import { Layout } from '../../../model/core/layout';
import { validatorSettings } from '../../../model/streams/validator-settings';
import { tempFolder } from '../../support/files';

export const environments = { test: { account: '123456789012', region: 'us-east-1' } };

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** The path of a transform, or of an input file. */
export const transformOf = (code: string) => join(tempFolder({ 't.js': `module.exports = ${code}` }), 't.js');
export const fileOf = (name: string, content: string) => join(tempFolder({ [name]: content }), name);

/** One dataset in a lake folder. The same folder can be opened again with another declaration. */
export function lakeOf(dataset, folder = tempFolder(), { version = 1, local = true } = {}) {
  const layout = new Layout(new Map([[dataset.name, version]]));
  const project = { platform: platform({ name: 'acme', environments, datasets: [dataset] }), folder, layout };
  const target = { ...localTarget(project, folder), local };
  const store = target.store('lake');
  return {
    folder,
    target,
    store,
    layout,
    rows: (sql: string) => withLocalLake(target, (lake) => lake.rows(sql)),
    async rejects(range?) {
      const found = [];
      for await (const batch of rejectsOf(target, dataset, range)) found.push(...batch);
      return found;
    },
    /** Changes whenever any object under the prefix does, but for the lease. */
    snapshot: async (prefix = '') =>
      (await listAll(store, prefix))
        .filter(({ key }) => !key.endsWith('/lease.json'))
        .map(({ key, etag }) => `${key} ${etag}`),
  };
}

/** What Glue says of a stream that is deployed as it is declared. */
export const glueTable = (dataset, version = 1) => ({
  Table: {
    StorageDescriptor: {
      Location: `s3://lake/tables/${dataset.name}/v${version}/`,
      Columns: dataset.tableColumns
        .filter(({ name }) => name !== 'dt')
        .map(({ name, type }) => ({ Name: name, Type: hiveType(type) })),
    },
  },
});

/** Stands in for Firehose: the deployed validator answers a batch, and its rows become Parquet. */
export async function deliver(target, stream, records: Buffer[], arrivedAt = Date.now()) {
  const store = target.store('lake');
  const again = [];
  const event = {
    records: records.map((data) => ({
      recordId: randomUUID(),
      approximateArrivalTimestamp: arrivedAt,
      data: data.toString('base64'),
    })),
  };
  const reply = await answerFirehose(event, {
    validator: loadValidator(stream),
    kept: new KeptRecords(store, validatorSettings(target.deployment, stream)),
    putBack: async (envelopes) => again.push(...envelopes),
    report: () => {},
  });
  const rows = reply.records.flatMap(({ data = '', metadata }) =>
    Buffer.from(data, 'base64')
      .toString()
      .split('\n')
      .filter(Boolean)
      .map((json) => ({ json, dt: metadata.partitionKeys.dt })),
  );
  if (rows.length > 0) await writeParquet(store, target.deployment.layout, stream, randomUUID(), [rows]);
  if (again.length > 0) await deliver(target, stream, again, arrivedAt);
}

export const asRecords = (inputs) => inputs.map((input) => Buffer.from(JSON.stringify(input)));

/** The same target, whose lake calls `before` ahead of each change. A throw stands for a kill. */
export function intercepted(target, before: (method: string, key) => unknown) {
  const store = (purpose) => {
    const real = target.store(purpose);
    const spy = Object.create(real);
    for (const method of ['put', 'storeFile', 'delete']) {
      spy[method] = async (...args) => (await before(method, args[0]), real[method](...args));
    }
    return spy;
  };
  return { ...target, store };
}

/**
 * The same target for a process that dies at one of its writes: that write fails, and so does every later one.
 * @param fatal counts from 0. Without it, the process lives.
 */
export function mortal(target, fatal?: number, onLease = () => {}) {
  const life = { writes: 0, isDead: false, hasLease: false, hasCommitted: false };
  const alive = intercepted(target, () => {
    life.isDead ||= life.writes++ === fatal;
    if (life.isDead) throw new Error('killed');
  });
  const store = (purpose) => {
    const spy = alive.store(purpose);
    const { put } = spy;
    spy.put = async (key, body, ...rest) => {
      const etag = await put(key, body, ...rest);
      const { term, holder, committed, wanted } = key.endsWith('/lease.json') ? JSON.parse(body) : {};
      if (holder && !wanted && !life.hasLease) {
        life.hasLease = true;
        onLease();
      }
      life.hasCommitted ||= life.hasLease && term !== undefined && committed === term;
      return etag;
    };
    return spy;
  };
  return { life, target: { ...target, store } };
}
