import { LISTS } from '../../model/privacy/names';
import { identifiesPeople } from '../../model/privacy/subjects';
import { repairFunctionName, repairMachineName, repairSettings } from '../../model/repair/settings';
import type { Stream } from '../../model/streams/stream';
import { addAsset } from '../core/assets';
import { Packager } from '../core/function-code';
import { LambdaFunction, LARGEST_FUNCTION } from '../core/lambda-function';
import { Module, type Dependencies } from '../core/module';
import { actions } from '../core/policy';
import type { Role } from '../core/role';
import { StateMachine } from '../core/state-machine';
import { codeHash } from '../core/zip';
import { DuckDbLayer } from '../lake/duckdb-layer';
import type { Lake } from '../lake/lake';
import { grantAnnounce } from '../workflow/announce';
import { repairDefinition } from './repair-definition';

/** What the repairs of all streams in a lake share: the state machine, and a layer with the engine's code. */
export class StreamRepairs extends Module {
  private readonly machine: StateMachine;
  private ownLayers?: readonly string[];
  /** The executions of the state machine itself. Those of its Map have a slash after the name. */
  private readonly executions: string;

  static of(lake: Lake): StreamRepairs {
    return (lake.node.tryFindChild('repair') as StreamRepairs | undefined) ?? new StreamRepairs(lake);
  }

  private constructor(private readonly lake: Lake) {
    super(lake, 'repair', lake.deployment);
    const { names } = this.deployment;
    const name = repairMachineName(names);
    this.executions = names.arn('states', `execution:${name}:*`);
    this.machine = new StateMachine(this, 'workflow', {
      name,
      key: lake.key,
      definition: repairDefinition(names),
      failure: 'A replay, a rebuild, an expiry or an erasure in a dataset has failed.',
    });
    const { role, arn } = this.machine;
    grantAnnounce(role);
    // A distributed Map runs each item as an execution of the same state machine.
    role.allow(actions('states', 'StartExecution'), [arn]);
    role.allow(actions('states', 'DescribeExecution', 'StopExecution'), [
      this.executions,
      names.arn('states', `execution:${name}/*`),
    ]);
  }

  /** Adds the function that repairs one stream. It holds the stream's transform, and reaches that stream's objects alone. */
  addFunction(scope: Module, stream: Stream, table: Dependencies): void {
    const { lake, deployment } = this;
    const settings = repairSettings(deployment, stream);
    const { role } = new LambdaFunction(scope, 'repair', {
      name: repairFunctionName(deployment.names, stream),
      description: `Replays and rebuilds ${stream.name}`,
      handler: 'repair',
      isHandlerInLayer: true,
      settings,
      userCode: stream.transform,
      key: lake.key,
      ...LARGEST_FUNCTION,
      layers: this.layers,
      environment: { LAKEWRIGHT_SCRATCH: '/tmp/scratch' },
      dependsOn: table,
    });
    const { tableRoot, table: present, sources, rejected, errors, state } = settings;
    lake.grantObjects(role, ['read'], [tableRoot, sources, rejected, errors, state]);
    if (identifiesPeople(stream)) lake.grantObjects(role, ['read'], [LISTS]);
    // It adds to the sources, for Firehose's failures and the index, and can never delete one.
    lake.grantObjects(role, ['write'], [present, sources, state]);
    lake.grantObjects(role, ['delete'], [present, state]);
    this.runs(role, repairFunctionName(deployment.names, { name: '*' }));
  }

  /**
   * Lets the state machine run a function that has this role, and gives the machine.
   * @param functions a pattern of names, because a list of every dataset would pass IAM's limit on the size of a policy.
   */
  runs(role: Role, functions: string): StateMachine {
    const { machine, deployment } = this;
    machine.role.allow(actions('lambda', 'InvokeFunction'), [deployment.names.arn('lambda', `function:${functions}`)]);
    // To tell whether the holder of the dataset's lease is still running.
    role.allow(actions('states', 'DescribeExecution'), [this.executions]);
    return machine;
  }

  private get layers(): readonly string[] {
    return (this.ownLayers ??= [
      DuckDbLayer.of(this.lake).arn,
      this.addLayer(repairMachineName(this.deployment.names)),
    ]);
  }

  private addLayer(layerName: string): string {
    const archive = Packager.of(this).layer('repair');
    return this.add('aws_lambda_layer_version', {
      layerName,
      description: "The code of streams' repair functions",
      licenseInfo: 'MIT',
      compatibleArchitectures: ['arm64'],
      filename: addAsset(this, `${this.address}.zip`, () => archive),
      sourceCodeHash: codeHash(archive),
      lifecycle: { createBeforeDestroy: true },
    }).arn;
  }
}
