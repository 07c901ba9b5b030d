import { spawnSync } from 'node:child_process';

export interface Server {
  readonly url: string;
  readonly env: object;
  stop(): void;
}

export interface Answer {
  readonly rows: readonly { readonly total: string }[];
  readonly stats: { readonly physicalInputBytes: number; readonly elapsedTimeMillis: number; cpuTimeMillis: number };
}

export type Trino = Server & { query(sql: string): Promise<Answer> };

/** Runs a benchmark on a Trino over an empty moto, or says that it is skipped. */
export async function withTrino(
  name: string,
  schema: string,
  work: (moto: Server, trino: Trino) => Promise<void>,
): Promise<void> {
  if (spawnSync('sh', ['-c', 'command -v moto && command -v trino']).status !== 0)
    return console.log(`\n${name}: skipped. It needs moto and trino from .ci/tools/install.`);
  /* eslint-disable @typescript-eslint/no-require-imports -- test support has no types */
  require('../__tests__/support/offline');
  const { startMoto, startTrino } = require('../__tests__/support/servers') as {
    startMoto(): Promise<Server>;
    startTrino(moto: Server, schema: string, java: object): Promise<Trino>;
  };
  const moto = await startMoto();
  try {
    const trino = await startTrino(moto, schema, {});
    await work(moto, trino).finally(() => trino.stop());
  } finally {
    moto.stop();
  }
}
