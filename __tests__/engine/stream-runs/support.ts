import { join } from 'node:path';
import { platform } from 'lakewright';
import { localTarget } from '../../../cli/core/target';
import { runStream } from '../../../engine/stream-runs/run-stream';
import { Layout } from '../../../model/core/layout';
import { withDuckDb } from '../../../runtime/duckdb';
import { listAll } from '../../../runtime/object-store';
import { tempFolder } from '../../support/files';

export function targetOf(stream, folder) {
  const environments = { dev: { account: '111111111111', region: 'us-east-1' } };
  const project = {
    platform: platform({ name: 'acme', environments, datasets: [stream] }),
    folder,
    layout: new Layout(),
  };
  return localTarget(project, join(folder, 'lake'));
}

/** Runs files into the lake of `folder`, which is a new one unless given. */
export async function run(stream, files, folder = tempFolder(files), options = {}) {
  const target = targetOf(stream, folder);
  const summary = await runStream(
    target,
    stream,
    Object.keys(files).map((name) => join(folder, name)),
    options,
  );
  const keys = (await listAll(target.store('lake'), '')).map(({ key }) => key);
  const select = (what, rest = '') =>
    withDuckDb(async ({ connection }) => {
      const sql = `SELECT ${what} FROM '${folder}/lake/lake/tables/*/*/*/*.parquet' ${rest}`;
      return (await connection.runAndReadAll(sql)).getRowsJson();
    });
  return { ...summary, keys, folder, select };
}
