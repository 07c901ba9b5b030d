import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDuckDb } from '../runtime/duckdb';
import { cli, printTable, projectRoot, scratch, timeCommand } from './measure';

const [ROWS, PEOPLE, DAYS] = [10_000_000, 100_000, 30];
const cwd = join(scratch, 'erase');

const CONFIG = `const { platform, stream } = require(${JSON.stringify(join(projectRoot, 'dist'))});
const columns = { message_id: 'string', user_id: { type: 'string', identifies: 'customer' }, email: 'string', name: 'string', sent_at: 'timestamp' };
const events = stream('events', { columns, partition: { by: 'sent_at', every: 'day', since: '2024-01-01' } });
export default platform({ name: 'bench', environments: { dev: { account: '111111111111', region: 'us-east-1' } }, datasets: [events] });
`;

/** Each person's hundred rows are spread evenly, so nearly every file of the table holds some. */
function writeEvents(path: string): Promise<unknown> {
  return withDuckDb(({ connection }) =>
    connection.run(`COPY (
      SELECT left(md5(n::VARCHAR), 16) AS message_id, 'user-' || hash(n) % ${PEOPLE} AS user_id, user_id || '@example.com' AS email,
        IF(n % 20 = 0, 'purchase', 'page_view') AS name, epoch_ms(1709251200000 + n * ${(DAYS * 86_400_000) / ROWS}::BIGINT) AS sent_at
      FROM range(${ROWS}) t(n)) TO '${path}' (FORMAT json)`),
  );
}

export async function run(): Promise<void> {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'lakewright.config.ts'), CONFIG);
  const [input, landed, lake] = [join(cwd, 'events.jsonl'), join(cwd, 'landed'), join(cwd, '.lake')];
  await writeEvents(input);
  timeCommand([process.execPath, cli, 'run', 'events', input, '--lake', landed], { cwd, runs: 1 });
  // The lake replaces files and never changes one, so links make a copy.
  const prepare = (): void => {
    rmSync(lake, { recursive: true, force: true });
    spawnSync('cp', ['-al', landed, lake]);
  };
  const rows = [1, 1000].flatMap((people) =>
    [['--dry-run'], []].map((flags) => {
      const ids = Array.from({ length: people }, (_, n) => `user-${17 + 97 * n}`);
      const command = [process.execPath, cli, 'erase', 'customer', ...ids, ...flags];
      const { seconds, peakMegabytes, stdout } = timeCommand(command, { cwd, prepare, runs: 1 });
      const found = /table: ([\d,]+)/.exec(stdout)?.[1] ?? '0';
      return { command: ['erase', ...flags].join(' '), people, rows: found, seconds, 'peak MB': peakMegabytes };
    }),
  );
  printTable('Erasing from a local stream of 10 million rows and 100,000 people, with its sources', rows);
}
