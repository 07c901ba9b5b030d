import { storedName } from '../../model/core/renames';
import { eraseFunctionName, erasureNames, LISTS, RECEIPTS, REQUESTS } from '../../model/privacy/names';
import { coordinatorSettings, eraseSettings, type ErasurePlan, type PersonalDataset } from '../../model/privacy/plan';
import { passRequest } from '../../model/privacy/passes';
import { repairMachineName } from '../../model/repair/settings';
import { DERIVED_ROOT, WRITER_RESULTS, WRITER_STATE, writerNames } from '../../model/tables/names';
import { warehouseNames } from '../../model/warehouse/names';
import { assertErasable } from '../../sql/sensitive/erasable';
import { idCopiesOf } from '../../sql/sensitive/id-copies';
import { LambdaFunction } from '../core/lambda-function';
import { Module } from '../core/module';
import { actions, type Grantee } from '../core/policy';
import { ManagedPolicy } from '../core/role';
import { StateMachine } from '../core/state-machine';
import { ScheduledTrigger } from '../core/triggers';
import { DuckDbLayer } from '../lake/duckdb-layer';
import { grantVersions } from '../lake/grant-versions';
import type { Lake } from '../lake/lake';
import { StreamRepairs } from '../repair/stream-repairs';
import { erasureDefinition } from './erasure-definition';

/** After the daily expiry, whose lease it would otherwise find taken. */
const DAILY = 'cron(30 4 * * ? *)';

/** What the erasures of an environment share: a state machine, its function, and the policy that lets people start it. */
export class Erasures extends Module {
  /** Attach it to whoever may erase. */
  readonly eraserPolicyArn: string;

  static of(lake: Lake): Erasures {
    return (lake.node.tryFindChild('erasure') as Erasures | undefined) ?? new Erasures(lake);
  }

  private constructor(private readonly lake: Lake) {
    super(lake, 'erasure', lake.deployment);
    assertErasable(this.deployment.platform);
    const coordinator = this.addCoordinator();
    const machine = new StateMachine(this, 'workflow', {
      name: erasureNames(this.deployment.names).machine,
      key: lake.key,
      definition: erasureDefinition(coordinator),
      failure: 'An erasure has failed, or has left something of its people.',
    });
    coordinator.grantInvoke(machine.role);
    this.eraserPolicyArn = this.addPolicy(machine);
  }

  /** Adds the function that erases from one dataset. No other role may delete a version of its objects. */
  addFunction(pipeline: Module, dataset: PersonalDataset): void {
    const { lake, deployment } = this;
    const { names, layout } = deployment;
    const copies = idCopiesOf(deployment, dataset);
    const worker = new LambdaFunction(pipeline, 'erase', {
      name: eraseFunctionName(names, dataset),
      description: `Erases people from ${storedName(dataset)}`,
      handler: 'erase',
      settings: eraseSettings(deployment, dataset, copies),
      userCode: dataset.kind === 'stream' ? dataset.transform : undefined,
      key: lake.key,
      // The most that a new account may use.
      memoryMegabytes: 3008,
      diskMegabytes: 10_240,
      timeoutSeconds: 900,
      layers: [DuckDbLayer.of(lake).arn],
      environment: { LAKEWRIGHT_LANDING_BUCKET: names.bucket('landing'), LAKEWRIGHT_SCRATCH: '/tmp/scratch' },
    });
    const { role } = worker;
    lake.grantObjects(role, ['read'], [LISTS, REQUESTS]);
    this.grantRewrite(role, layout.everything(dataset));
    const searched = copies.map(({ prefix }) => prefix);
    if (searched.length > 0) grantVersions(deployment, role, ['read'], searched);
    const machine = StreamRepairs.of(lake).runs(role, eraseFunctionName(names, { name: '*' }));
    if (dataset.kind !== 'files') return;
    this.grantRewrite(role, [layout.uploads(dataset)], 'landing');
    new ScheduledTrigger(pipeline, 'erase-daily', {
      name: names.of(dataset, 'sweep'),
      target: machine,
      schedule: DAILY,
      input: { function: worker.arn, request: passRequest('sweep'), concurrency: 1 },
    });
  }

  private grantRewrite(role: Grantee, prefixes: readonly string[], purpose?: 'landing'): void {
    this.lake.grantObjects(role, ['read', 'write', 'delete'], prefixes, purpose);
    grantVersions(this.deployment, role, ['read', 'delete'], prefixes, purpose);
  }

  private addCoordinator(): LambdaFunction {
    const { lake, deployment } = this;
    const { names } = deployment;
    const settings = coordinatorSettings(deployment);
    const coordinator = new LambdaFunction(this, 'coordinator', {
      name: erasureNames(names).function,
      description: 'Takes each erasure through its steps',
      handler: 'erasure',
      settings,
      key: lake.key,
      memoryMegabytes: 1024,
      timeoutSeconds: 900,
    });
    const { role } = coordinator;
    const plans = Object.values(settings.plans) as ErasurePlan[];
    const [jobs, warehouses] = [plans.flatMap((plan) => plan.jobs), plans.flatMap((plan) => plan.warehouse ?? [])];
    lake.grantObjects(role, ['read', 'write'], [LISTS]);
    lake.grantObjects(role, ['write'], [RECEIPTS]);
    // Those of all tables, because it also deletes the ones that are no longer declared.
    lake.grantObjects(role, ['read'], [REQUESTS, WRITER_STATE]);
    const copies = [DERIVED_ROOT, ...warehouses.flatMap(({ exports }) => exports.map(({ root }) => root))];
    lake.grantObjects(role, ['delete'], [REQUESTS, ...copies]);
    const spent = [WRITER_STATE, ...warehouses.map(({ staging }) => staging)];
    grantVersions(deployment, role, ['delete'], [REQUESTS, ...copies, ...spent]);
    this.grantRun(role, repairMachineName(names));
    if (warehouses.length > 0) this.grantRun(role, warehouseNames(names).stateMachine);
    if (jobs.length > 0) {
      this.grantRun(role, writerNames(names).machine);
      lake.grantObjects(role, ['delete'], [WRITER_RESULTS], 'results');
      grantVersions(deployment, role, ['delete'], [WRITER_RESULTS], 'results');
    }
    const ingestions = plans
      .flatMap(({ spice }) => spice)
      .map((id) => names.arn('quicksight', `dataset/${id}/ingestion/erasure-*`));
    if (ingestions.length > 0) role.allow(actions('quicksight', 'CreateIngestion', 'DescribeIngestion'), ingestions);
    return coordinator;
  }

  private grantRun(grantee: Grantee, machine: string): void {
    const { names } = this.deployment;
    grantee.allow(actions('states', 'StartExecution'), [names.arn('states', `stateMachine:${machine}`)]);
    grantee.allow(actions('states', 'DescribeExecution'), [names.arn('states', `execution:${machine}:*`)]);
  }

  /** It reads no row. */
  private addPolicy(machine: StateMachine): string {
    const { lake, deployment } = this;
    const { policy: name, machine: machineName } = erasureNames(deployment.names);
    const policy = new ManagedPolicy(this, 'erasers', { name, description: 'Erases people, and lifts erasures' });
    lake.grantObjects(policy, ['read', 'write'], [LISTS]);
    lake.grantObjects(policy, ['write'], [REQUESTS]);
    lake.grantObjects(policy, ['read'], [RECEIPTS]);
    this.grantRun(policy, machineName);
    policy.waitFor([machine.machine]);
    return policy.reference;
  }
}
