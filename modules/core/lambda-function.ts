import { addAsset } from './assets';
import { Lazy } from './cdktf';
import { exempt } from './exceptions';
import { Packager, type FunctionCode } from './function-code';
import type { Key } from './key';
import { LogGroup } from './log-group';
import { Module, type Dependencies } from './module';
import { actions, type Grantee } from './policy';
import type { Resource } from './provider';
import { Role, trustService } from './role';

export interface LambdaFunctionProps extends FunctionCode {
  /** Names the function and its role. */
  readonly name: string;
  readonly description: string;
  /** Encrypts its logs. */
  readonly key: Key;
  readonly memoryMegabytes: number;
  readonly timeoutSeconds: number;
  /** The size of /tmp. @default 512 */
  readonly diskMegabytes?: number;
  /** Beside LAKEWRIGHT_DEPLOYMENT and LAKEWRIGHT_BUCKET, which every function gets. */
  readonly environment?: Readonly<Record<string, string>>;
  readonly layers?: readonly string[];
  readonly dependsOn?: Dependencies;
}

/** For work in DuckDB: the most memory that a new account may use, and the most disk and time that Lambda gives. */
export const LARGEST_FUNCTION = { memoryMegabytes: 3008, diskMegabytes: 10_240, timeoutSeconds: 900 } as const;

/** A Node 24 function on arm64, with a role and a log group of its own. */
export class LambdaFunction extends Module {
  readonly name: string;
  readonly arn: string;
  readonly role: Role;
  readonly function: Resource<'aws_lambda_function'>;

  constructor(scope: Module, id: string, props: LambdaFunctionProps) {
    super(scope, id, scope.deployment);
    const { names } = this.deployment;
    const { name, key, handler, isHandlerInLayer, settings, userCode } = props;
    this.name = name;
    this.arn = names.arn('lambda', `function:${name}`);
    this.role = new Role(this, 'role', { name, trust: trustService('lambda') });
    new LogGroup(this, 'logs', { name: `/aws/lambda/${name}`, key }).grantWrite(this.role);

    const { archive, hash } = Packager.of(this).prepare({ handler, isHandlerInLayer, settings, userCode });
    this.function = this.add('aws_lambda_function', {
      functionName: name,
      description: props.description,
      role: this.role.arn,
      runtime: 'nodejs24.x',
      architectures: ['arm64'],
      handler: 'index.handler',
      filename: addAsset(this, `${this.address}.zip`, archive),
      sourceCodeHash: Lazy.stringValue({ produce: hash }),
      memorySize: props.memoryMegabytes,
      timeout: props.timeoutSeconds,
      ephemeralStorage: props.diskMegabytes ? { size: props.diskMegabytes } : undefined,
      layers: props.layers && [...props.layers],
      environment: {
        variables: {
          LAKEWRIGHT_DEPLOYMENT: names.prefix,
          LAKEWRIGHT_BUCKET: names.bucket('lake'),
          ...props.environment,
        },
      },
      dependsOn: [...this.role.ready, ...(props.dependsOn ?? [])],
    });
    exempt(this.function, {
      CKV_AWS_50: 'It calls few services, and its logs and metrics show each failure. X-Ray bills every trace.',
      CKV_AWS_115: 'A new account has no concurrency to reserve. Callers retry when it is throttled.',
      CKV_AWS_116: 'Its caller keeps what fails, or an alarm reports it. No event needs replaying from a queue.',
      CKV_AWS_117: 'It reaches no private network, so a VPC would only add endpoints to pay for.',
      CKV_AWS_173: 'Its variables hold names, never a secret.',
      CKV_AWS_272: 'Synth builds its code, and the reviewed plan pins that by hash.',
    });
  }

  grantInvoke(grantee: Grantee): void {
    grantee.allow(actions('lambda', 'InvokeFunction'), [this.arn], { after: [this.function] });
  }
}
