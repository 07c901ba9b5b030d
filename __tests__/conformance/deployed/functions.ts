import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { unzipSync } from 'fflate';
import { projectRoot, tempFolder } from '../../support/files';
import { duckDbForNode24 } from '../../support/node24';
import { taskError } from '../../support/state-machine';

const CAN_LOAD_LAYER = process.platform === 'linux' && process.arch === 'arm64';

const unpack = ({ folder, filename }) => tempFolder(unzipSync(readFileSync(join(folder, filename))));

/** A synthesized stack in the shape of Terraform's state, as far as its functions and their grants need it. */
export const functionsOf = (stack) => ({
  all: () => [],
  find(type, { arn }) {
    if (type === 'aws_kms_key') return {};
    if (type.startsWith('aws_s3')) return { rule: [{ apply_server_side_encryption_by_default: [{}] }] };
    const { environment, ...values } =
      stack.resources[/\$\{(.*)\.arn\}/.exec(arn)?.[1]] ??
      stack.ofType(type).find(({ function_name }) => arn.endsWith(`:${function_name}`));
    return { ...values, arn, environment: [environment], folder: stack.folder, region: 'us-east-1' };
  },
});

/** The applied functions, each unpacked and started at its first event, and then kept warm. */
export class Functions {
  private readonly started = new Map();
  private readonly layers = new Map();
  private readonly turns = new Map();

  constructor(
    private readonly applied,
    private readonly urls: { aws: string; outsideWorld: string },
    private readonly onNode24 = false,
  ) {}

  /** A function's one process takes its events in turn. */
  invoke(arn: string, event: object) {
    const reply = (this.turns.get(arn) ?? Promise.resolve()).then(() => this.answer(arn, event));
    this.turns.set(
      arn,
      reply.catch(() => {}),
    );
    return reply;
  }

  private async answer(arn: string, event: object) {
    const deployed = this.applied.find('aws_lambda_function', { arn: arn.replace(/:\$LATEST$/, '') });
    if (!this.started.has(deployed.arn)) this.started.set(deployed.arn, this.start(deployed));
    const { child, ended } = this.started.get(deployed.arn);
    child.send({ event, deadline: Date.now() + deployed.timeout * 1000 });
    const [{ reply, error }] = await Promise.race([once(child, 'message'), ended]);
    if (error) throw taskError(error.name, error.message);
    return reply;
  }

  stop() {
    for (const { child } of this.started.values()) child.kill('SIGKILL');
    this.started.clear();
  }

  private start(deployed) {
    const { variables } = deployed.environment[0];
    const env = {
      ...variables,
      // Only on Lambda is /tmp the function's own.
      ...(variables.LAKEWRIGHT_SCRATCH && { LAKEWRIGHT_SCRATCH: join(tempFolder(), 'scratch') }),
      PATH: process.env.PATH,
      _HANDLER: deployed.handler,
      NODE_PATH: (deployed.layers ?? []).map((arn) => this.modulesOf(arn)).join(':'),
      AWS_REGION: deployed.region,
      AWS_ENDPOINT_URL: this.urls.aws,
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_RESPONSE_CHECKSUM_VALIDATION: process.env.AWS_RESPONSE_CHECKSUM_VALIDATION,
      // A request's signature then says whose it is.
      AWS_ACCESS_KEY_ID: deployed.function_name,
      AWS_SECRET_ACCESS_KEY: 'test',
    };
    const child = fork(join(__dirname, 'runtime.js'), [this.urls.outsideWorld], {
      cwd: unpack(deployed),
      env,
      execPath: this.onNode24 ? 'node24' : process.execPath,
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    const ended = text(child.stderr).then((log) => [
      { error: { name: 'Runtime.ExitError', message: log.slice(-2000) } },
    ]);
    return { child, ended };
  }

  private modulesOf(arn: string) {
    if (!this.layers.has(arn)) this.layers.set(arn, this.open(this.applied.find('aws_lambda_layer_version', { arn })));
    return join(this.layers.get(arn), 'node_modules');
  }

  private open(layer) {
    const isDuckDb = layer.layer_name.endsWith('duckdb');
    if (isDuckDb && this.onNode24) return duckDbForNode24();
    return isDuckDb && !CAN_LOAD_LAYER ? projectRoot : join(unpack(layer), 'nodejs');
  }
}
