import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, printTable, projectRoot, scratch, timeCommand } from './measure';

const configOf = (streams: number): string => `
  import { platform, stream } from 'lakewright';
  export default platform({
    name: 'acme',
    environments: { dev: { account: '123456789012', region: 'us-east-1' } },
    datasets: Array.from({ length: ${streams} }, (_, index) =>
      stream('events_' + index, {
        source: index % 2 ? 'kinesis' : 'direct',
        columns: { id: 'bigint', city: 'string', amount: 'double', seen_at: 'timestamp' },
      }),
    ),
  });`;

/** Past this the peer takes minutes. */
const MOST_PEER_STREAMS = 100;

export function run(): void {
  const rows = [5, 100, 1000].map((streams) => {
    const folder = join(scratch, `synth-${streams}`);
    const [config, out, code] = ['lakewright.config.ts', 'out', 'code'].map((name) => join(folder, name)) as [
      string,
      string,
      string,
    ];
    mkdirSync(folder);
    writeFileSync(config, configOf(streams));
    cpSync(join(projectRoot, 'dist/bundles/validator'), code, {
      recursive: true,
      filter: (path) => !path.endsWith('.deflate'),
    });
    const prepare = (): void => rmSync(out, { recursive: true, force: true });
    const own = timeCommand([process.execPath, cli, 'synth', '--config', config, '--out', out], { prepare });
    const row = { streams, 'lakewright, s': own.seconds, 'peak MB': own.peakMegabytes };
    if (streams > MOST_PEER_STREAMS) return row;
    const peer = timeCommand([process.execPath, join(__dirname, 'peers/cdk-streams.js'), String(streams), out, code], {
      prepare,
    });
    return { ...row, 'aws-cdk-lib, s': peer.seconds, 'times as fast': peer.seconds / own.seconds };
  });
  printTable('Synth', rows);
}
