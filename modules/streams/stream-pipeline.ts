import type { Construct } from 'constructs';
import { assertValid } from '../../model/core/declaration';
import { storedName } from '../../model/core/renames';
import { markKey } from '../../model/expiry/mark';
import { isExpiring } from '../../model/expiry/settings';
import { erasedChangesPrefix } from '../../model/privacy/erased-changes';
import { LISTS } from '../../model/privacy/names';
import { identifiesPeople } from '../../model/privacy/subjects';
import { deployedDeduplicatedSql } from '../../model/streams/deduplicated';
import { deduplicatedName, type Stream } from '../../model/streams/stream';
import { validatorSettings } from '../../model/streams/validator-settings';
import { LambdaFunction } from '../core/lambda-function';
import { Module, type Dependencies } from '../core/module';
import type { Grantee } from '../core/policy';
import { ManagedPolicy } from '../core/role';
import { addFeed } from './feed';
import { addExpiry } from '../expiry/dataset-expiry';
import { addGlueTable } from '../lake/glue-table';
import { addGlueView } from '../lake/glue-view';
import type { Lake } from '../lake/lake';
import { StreamPoller } from '../pollers';
import { Erasures } from '../privacy/erasures';
import { StreamRepairs } from '../repair/stream-repairs';
import { addDeliveryStream } from './delivery-stream';
import { addIntake, type Intake } from './intake';
import { addStreamAlarms } from './stream-alarms';

export interface StreamPipelineProps {
  readonly lake: Lake;
  readonly stream: Stream;
}

/** Everything that one stream needs, from its producers' policy to its table. */
export class StreamPipeline extends Module {
  /** Attach it to whatever puts records on the stream. */
  readonly producerPolicyArn: string;
  private readonly intake: Intake;
  private readonly delivery: Dependencies;

  constructor(scope: Construct, { lake, stream }: StreamPipelineProps) {
    assertValid(stream);
    super(scope, `stream-${storedName(stream)}`, lake.deployment);
    const table = this.addTables(lake, stream);
    this.intake = addIntake(this, lake, stream);
    const validator = this.addValidator(lake, stream, table);
    this.delivery = [addDeliveryStream(this, { lake, stream, intake: this.intake, validator, table })];
    addFeed(this, { lake, stream, validator, table });
    addStreamAlarms(this, stream);
    StreamRepairs.of(lake).addFunction(this, stream, table);
    if (identifiesPeople(stream)) Erasures.of(lake).addFunction(this, stream);
    if (isExpiring(stream)) addExpiry(this, lake, stream);
    this.producerPolicyArn = this.addProducerPolicy(stream);
    if (stream.poller)
      new StreamPoller(this, { lake, stream, grantPut: (grantee: Grantee) => this.grantProducer(grantee) });
  }

  /** Firehose starts at the end of a Kinesis stream, so what is put there before it exists is never delivered. */
  private grantProducer(grantee: Grantee): void {
    this.intake.grantPut(grantee);
    grantee.waitFor(this.delivery);
  }

  private addTables(lake: Lake, stream: Stream): Dependencies {
    const table = [addGlueTable(this, lake, stream)];
    const view = {
      name: deduplicatedName(stream),
      sql: deployedDeduplicatedSql(stream),
      columns: stream.tableColumns,
      dependsOn: table,
    };
    addGlueView(this, lake, view, 'deduplicated');
    return table;
  }

  private addValidator(lake: Lake, stream: Stream, table: Dependencies): LambdaFunction {
    const { names, layout } = this.deployment;
    const validator = new LambdaFunction(this, 'validator', {
      name: names.of(stream, 'validator'),
      description: `Validates the records of ${stream.name}`,
      handler: 'validator',
      settings: { ...validatorSettings(this.deployment, stream), state: layout.state(stream) },
      userCode: stream.transform,
      key: lake.key,
      memoryMegabytes: 1024,
      timeoutSeconds: 300,
      // Firehose drops a key that the table does not have yet.
      dependsOn: table,
    });
    lake.grantObjects(validator.role, ['write'], [layout.sources(stream), layout.rejected(stream)]);
    // The first currency sign that lands in a column is noted there.
    lake.grantObjects(validator.role, ['read', 'write'], [`${layout.state(stream)}currencies/`]);
    if (stream.expiry?.expireAfter) lake.grantObjects(validator.role, ['read'], [markKey(layout.state(stream))]);
    if (identifiesPeople(stream)) {
      lake.grantObjects(validator.role, ['read'], [LISTS]);
      lake.grantObjects(validator.role, ['write'], [erasedChangesPrefix(layout, stream)]);
    }
    // For rows that belong in another partition than their record's, or do not fit the reply.
    this.intake.grantPut(validator.role);
    return validator;
  }

  private addProducerPolicy(stream: Stream): string {
    const name = this.deployment.names.of(stream, 'producer');
    // Another description would replace the policy, which users attach to their own roles.
    const policy = new ManagedPolicy(this, 'producer', { name, description: `Puts records on ${storedName(stream)}` });
    this.grantProducer(policy);
    return policy.reference;
  }
}
