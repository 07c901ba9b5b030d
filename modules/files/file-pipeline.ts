import type { Construct } from 'constructs';
import { assertValid } from '../../model/core/declaration';
import { storedName } from '../../model/core/renames';
import { schedule } from '../../model/core/rules';
import { BATCH_REQUEST } from '../../model/files/file-events';
import { isExpiring } from '../../model/expiry/settings';
import { fileSettings } from '../../model/files/file-settings';
import type { Files } from '../../model/files/files';
import { projectedPartitioning } from '../../model/files/read-partitions';
import { catalogColumns, isBatched } from '../../model/files/row-numbers';
import { LISTS } from '../../model/privacy/names';
import { identifiesPeople } from '../../model/privacy/subjects';
import { addAlarm, datasetMetric } from '../core/alarm';
import { addFreshnessAlarm } from '../core/freshness-alarm';
import type { LambdaFunction } from '../core/lambda-function';
import { Module } from '../core/module';
import { actions } from '../core/policy';
import { StateMachine } from '../core/state-machine';
import { EventTrigger, ScheduledTrigger, type Invocable } from '../core/triggers';
import { addExpiry } from '../expiry/dataset-expiry';
import { addGlueTable } from '../lake/glue-table';
import type { Lake } from '../lake/lake';
import { Erasures } from '../privacy/erasures';
import { grantAnnounce } from '../workflow/announce';
import { addImport } from './bucket-import';
import { addConverter } from './converter';
import { fileWorkflow } from './file-workflow';
import { addUploaderPolicy, objectCreated } from './uploads';

export interface FilePipelineProps {
  readonly lake: Lake;
  readonly files: Files;
}

/** Everything that one file set needs, from its uploaders' policy to its table. */
export class FilePipeline extends Module {
  /** Attach it to whatever uploads the files. */
  readonly uploaderPolicyArn: string;

  constructor(scope: Construct, { lake, files }: FilePipelineProps) {
    assertValid(files);
    super(scope, `files-${storedName(files)}`, lake.deployment);
    const batched = isBatched(this.deployment.platform, files);
    const { machine, converter } = this.addWorkflow(lake, files, batched);
    if (batched) this.addBatches(files, machine, converter);
    const uploader = addUploaderPolicy(this, lake, files);
    // An upload that comes before its rule starts no run.
    const { ready } = this.startOnUpload(batched ? converter : machine, files);
    uploader.waitFor(ready);
    addImport(this, lake, files, ready, batched);
    this.uploaderPolicyArn = uploader.reference;
    addFreshnessAlarm(this, files);
    if (identifiesPeople(files)) {
      lake.grantObjects(converter.role, ['read'], [LISTS]);
      Erasures.of(lake).addFunction(this, files);
    }
    if (isExpiring(files)) addExpiry(this, lake, files);
    if (files.maxRejectedRows > 0) {
      addAlarm(this, {
        kind: 'rows-set-aside',
        meaning: `A file of ${files.name} landed without some of its rows.`,
        metric: datasetMetric(this, files, 'RejectedRows'),
      });
    }
  }

  private addWorkflow(
    lake: Lake,
    dataset: Files,
    batched: boolean,
  ): { machine: StateMachine; converter: LambdaFunction } {
    const { names, layout, platform } = this.deployment;
    const partition = dataset.partition && projectedPartitioning(dataset.partition);
    const table = [
      addGlueTable(this, lake, { ...dataset, tableColumns: catalogColumns(platform, dataset), partition }),
    ];
    const settings = { ...fileSettings(layout, dataset, platform), batched };
    const environment = { LAKEWRIGHT_STATE_MACHINE: names.arn('states', `stateMachine:${names.of(dataset)}`) };
    const converter = addConverter(this, { lake, dataset, handler: 'landing', settings, table, environment });
    const machine = new StateMachine(this, 'workflow', {
      name: names.of(dataset),
      key: lake.key,
      definition: fileWorkflow({ names, converter }),
      failure: `A file of ${dataset.name} was refused, or could not be landed.`,
    });
    converter.grantInvoke(machine.role);
    grantAnnounce(machine.role);
    return { machine, converter };
  }

  /** The function only notes each upload, and a scheduled run lands those that it has noted. */
  private addBatches(dataset: Files, machine: StateMachine, converter: LambdaFunction): void {
    new ScheduledTrigger(this, 'batch', {
      name: this.deployment.names.of(dataset, 'batch'),
      target: machine,
      schedule: schedule.read(dataset.batchEvery) as string,
      input: BATCH_REQUEST,
    });
    // A file that cannot join a batch gets a run of its own. The machine waits for this role, so the role cannot wait for it.
    converter.role.allow(actions('states', 'StartExecution'), [machine.arn]);
    addAlarm(this, {
      kind: 'start-failed',
      meaning: `An upload of ${dataset.name} could not be noted for its batch.`,
      metric: { namespace: 'AWS/Lambda', name: 'AsyncEventsDropped', dimensions: { FunctionName: converter.name } },
    });
  }

  private startOnUpload(target: Invocable, dataset: Files): EventTrigger {
    const { names, layout } = this.deployment;
    const pattern = objectCreated(names.bucket('landing'), layout.uploads(dataset));
    return new EventTrigger(this, 'upload', { name: names.of(dataset, 'upload'), target, pattern });
  }
}
