import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function start(program: string, isReady: (url: string) => Promise<boolean>, env = {}) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(program, [String(port)], { env: { ...process.env, ...env }, stdio: 'ignore' });
  await once(child, 'spawn');
  while (!(await isReady(url).catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`${program} ended with ${child.exitCode}`);
    await sleep(200);
  }
  return { url, stop: () => child.kill('SIGKILL') };
}

/** An empty moto of the test's own. Give `env` to commands, or `url` to SDK clients as their endpoint. */
export async function startMoto(account = '123456789012') {
  const moto = await start('moto', async (url) => (await fetch(`${url}/moto-api/data.json`)).ok, {
    MOTO_ACCOUNT_ID: account,
  });
  return { ...moto, env: { AWS_ENDPOINT_URL: moto.url } };
}

/** Short queries are over before Java's optimizing compiler would pay. Without it, Java leaves too little room for code. */
const QUICK_JAVA = { JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m' };

/** Trino over a moto's Glue and S3. */
export async function startTrino(moto: { env: object }, schema: string, java: object = QUICK_JAVA) {
  const isReady = async (url: string) => !(await (await fetch(`${url}/v1/info`)).json()).starting;
  const trino = await start('trino', isReady, { ...moto.env, ...java });
  const headers = {
    'X-Trino-User': 'test',
    'X-Trino-Catalog': 'awsdatacatalog',
    'X-Trino-Schema': schema,
    'X-Trino-Time-Zone': 'UTC',
  };

  async function ask(sql: string) {
    let page = await (await fetch(`${trino.url}/v1/statement`, { method: 'POST', body: sql, headers })).json();
    const rows = [];
    for (;;) {
      if (page.error) throw new Error(page.error.message);
      for (const values of page.data ?? []) {
        rows.push(Object.fromEntries(page.columns.map(({ name }, index) => [name, values[index]])));
      }
      if (!page.nextUri) return { rows, stats: page.stats };
      page = await (await fetch(page.nextUri, { headers })).json();
    }
  }

  /** Rows as objects, with Trino's own statistics. It answers before it has a worker, so that is waited for. */
  async function query(sql: string) {
    for (let tries = 600; ; tries--) {
      try {
        return await ask(sql);
      } catch (error) {
        if (tries === 0 || !/No (worker )?nodes/.test(error.message)) throw error;
        await sleep(200);
      }
    }
  }
  return { ...trino, query };
}
