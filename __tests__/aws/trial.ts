import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataApi } from '../../engine/warehouse/data-api';
import { LakewrightError, messageOf } from '../../model/core/errors';
import { deployment } from '../../model/platform/deployment';
import { warehouseNames } from '../../model/warehouse/names';
import { disposablePlatform, type Place } from './platform';

const CLI = join(__dirname, '../../dist/cli/main.js');
const STACKS = ['bootstrap', 'lake', 'warehouse', 'dashboards'];
const ATTEMPTS_TO_ASSUME = 12;
const QUERY_MS = 5 * 60_000;
const LOG_LINES_SHOWN = 30;

function writeConfig(folder: string, place: Place) {
  writeFileSync(
    join(folder, 'lakewright.config.ts'),
    `import { disposablePlatform } from ${JSON.stringify(join(__dirname, 'platform'))};
export default disposablePlatform(${JSON.stringify(place)});\n`,
  );
}

/** A disposable environment, and the folder that holds its project and all that removing it takes. */
export class Trial {
  readonly place: Place;
  readonly log: string;

  constructor(
    readonly folder: string,
    private readonly interrupted: AbortSignal,
  ) {
    this.place = JSON.parse(readFileSync(join(folder, 'place.json'), 'utf8'));
    this.log = join(folder, 'terraform.log');
  }

  static create(folder: string, place: Place, interrupted: AbortSignal) {
    mkdirSync(join(folder, 'providers'), { recursive: true });
    writeFileSync(join(folder, 'place.json'), JSON.stringify(place));
    writeConfig(folder, place);
    return new Trial(folder, interrupted);
  }

  readonly lakewright = async (...args: string[]) => {
    const options = { cwd: this.folder, signal: this.interrupted };
    const child = spawn(process.execPath, [CLI, ...args], { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
    const [output, errors, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (status !== 0) throw new LakewrightError(`lakewright ${args.join(' ')} failed: ${errors}`);
    return output;
  };

  /** The administrator applies the bootstrap stack, and its apply role the lake and the warehouse. */
  async deploy() {
    await this.lakewright('synth');
    for (const stack of ['bootstrap', 'lake', 'warehouse']) await this.apply(stack);
  }

  async apply(stack: string) {
    console.log(`Applying the ${stack} stack`);
    const credentials = stack === 'bootstrap' ? {} : await this.credentialsOf('apply');
    await this.terraform(stack, ['init'], this.interrupted, credentials);
    this.interrupted.throwIfAborted();
    writeFileSync(this.markOf(stack), '');
    await this.terraform(stack, ['apply', '-auto-approve'], this.interrupted, credentials);
  }

  /** Throws unless the plan role can plan each applied stack, and finds nothing to change. */
  async planAgain() {
    for (const stack of STACKS.slice(1).filter((each) => existsSync(this.markOf(each)))) {
      await this.terraform(stack, ['plan', '-detailed-exitcode'], this.interrupted, await this.credentialsOf('plan'));
    }
  }

  readonly widen = async () => {
    writeConfig(this.folder, { ...this.place, widened: true });
    await this.lakewright('synth');
    await this.apply('lake');
  };

  readonly write = (name: string, content: string) => {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  };

  readonly asReader = async (query: string) => {
    const { names } = deployment(disposablePlatform(this.place), this.place.environment);
    const { cluster, database: Database, readerSecret: SecretArn } = warehouseNames(names);
    const host = this.place.serverless ? { WorkgroupName: cluster } : { ClusterIdentifier: cluster };
    const deadline = Date.now() + QUERY_MS;
    const api = new DataApi(
      { ...host, Database, SecretArn },
      { getRemainingTimeInMillis: () => deadline - Date.now() },
    );
    return (await api.query(query)).map((row) => Object.values(row).join());
  };

  /** A new role can take a minute to be known. */
  private async credentialsOf(phase: 'plan' | 'apply') {
    const { names } = deployment(disposablePlatform(this.place), this.place.environment);
    const request = { RoleArn: names.arn('iam', `role/${names.shared(phase)}`), RoleSessionName: 'lakewright-test' };
    for (let attempt = 1; ; attempt++) {
      try {
        const { Credentials } = await new STSClient({ region: this.place.region }).send(new AssumeRoleCommand(request));
        return {
          AWS_PROFILE: undefined,
          AWS_ACCESS_KEY_ID: Credentials.AccessKeyId,
          AWS_SECRET_ACCESS_KEY: Credentials.SecretAccessKey,
          AWS_SESSION_TOKEN: Credentials.SessionToken,
        };
      } catch (error) {
        if (error.name !== 'AccessDenied' || attempt === ATTEMPTS_TO_ASSUME) throw error;
        await sleep(5000, null, { signal: this.interrupted });
      }
    }
  }

  /** Destroys every stack whose apply began, as the administrator, and then the folder. Gives the stacks that are left. */
  async remove() {
    const left = [];
    for (const stack of STACKS.toReversed().filter((each) => existsSync(this.markOf(each)))) {
      // The bootstrap stack holds the others' state.
      if ((stack === 'bootstrap' && left.length > 0) || !(await this.destroy(stack))) left.push(stack);
    }
    if (left.length === 0) rmSync(this.folder, { recursive: true });
    return left;
  }

  /** A run that is still writing can fail the first attempt. */
  private async destroy(stack: string) {
    for (const doing of ['Destroying', 'Again destroying']) {
      console.log(`${doing} the ${stack} stack`);
      try {
        await this.terraform(stack, ['destroy', '-auto-approve']);
        rmSync(this.markOf(stack));
        return true;
      } catch (error) {
        console.error(messageOf(error));
      }
    }
    return false;
  }

  private markOf(stack: string) {
    return join(this.folder, `${stack}.applied`);
  }

  /** Terraform forgets what it was creating if it is interrupted twice, so it is kept from the terminal's signals. */
  private async terraform(stack: string, args: string[], signal?: AbortSignal, credentials = {}) {
    signal?.throwIfAborted();
    const program = process.env.TERRAFORM_BINARY_NAME || 'terraform';
    const log = openSync(this.log, 'a');
    const child = spawn(program, [...args, '-input=false', '-no-color'], {
      cwd: join(this.folder, 'cdktf.out/stacks', `${this.place.environment}-${stack}`),
      env: {
        TF_PLUGIN_CACHE_DIR: join(this.folder, 'providers'),
        TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE: 'true',
        ...process.env,
        ...credentials,
        CHECKPOINT_DISABLE: '1',
      },
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    const stop = () => child.kill('SIGINT');
    signal?.addEventListener('abort', stop);
    const [status] = await once(child, 'close')
      .catch(() => {
        throw new LakewrightError(`${program} cannot be started. Install it, or set TERRAFORM_BINARY_NAME.`);
      })
      .finally(() => signal?.removeEventListener('abort', stop));
    if (status === 0) return;
    const end = readFileSync(this.log, 'utf8').split('\n').slice(-LOG_LINES_SHOWN);
    throw new LakewrightError([`${program} ${args[0]} failed for the ${stack} stack:`, ...end].join('\n'));
  }
}
