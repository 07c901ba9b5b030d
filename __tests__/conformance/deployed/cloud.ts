import { randomUUID } from 'node:crypto';
import { writeParquet } from '../../../engine/stream-runs/write-parquet';
import { S3Store } from '../../../runtime/s3-store';
import { runStateMachine, taskError } from '../../support/state-machine';
import { DataApiService, Redshift } from '../../engine/warehouse/redshift';
import { Functions } from './functions';
import { glueTasks } from './glue';
import { startProxy } from './proxy';

/**
 * Sets the applied resources in motion, which moto only stores: Firehose, S3's events, Step Functions, Lambda and
 * Redshift. Each is wired by what Terraform applied. Work runs in the background, one piece at a time.
 */
export class Cloud {
  functions: Functions;
  proxy;
  /** The data set of each import that SPICE was asked for. */
  readonly ingestions = new Map();
  /** Stands between the state machines and their functions. */
  through = (_function: string, _event, invoke) => invoke();
  redshift: Redshift;
  private tasks;
  private queue = Promise.resolve();
  private readonly failures = [];
  private readonly executions = new Map();

  constructor(
    private readonly moto,
    private readonly applied,
    private readonly deployment,
    /** Runs the functions on Lambda's own Node, which is slow where it is emulated. */
    private readonly options = { onNode24: false },
  ) {}

  /**
   * @param outsideWorld the server that answers every `fetch` of a function.
   * @param athena answers Athena's calls, by name.
   */
  async start(outsideWorld: string, athena = {}) {
    this.redshift = await Redshift.start();
    this.redshift.bucket = new S3Store(this.deployment.names.bucket('lake'), { endpoint: this.moto.url });
    const { calls } = new DataApiService(this.redshift);
    const standIns = {
      ...Object.fromEntries(Object.entries(calls).map(([name, call]) => [`redshift-data:${name}`, call])),
      ...Object.fromEntries(Object.entries(athena).map(([name, call]) => [`athena:${name}`, call])),
      'firehose:PutRecordBatch': ({ DeliveryStreamName: name, Records }) => ({
        RequestResponses: this.put((each) => each.name === name, Records).map((RecordId) => ({ RecordId })),
      }),
      'kinesis:PutRecords': ({ StreamName: name, Records }) => {
        const { arn } = this.applied.find('aws_kinesis_stream', { name });
        const ids = this.put((each) => each.kinesis_source_configuration[0]?.kinesis_stream_arn === arn, Records);
        return { Records: ids.map((SequenceNumber) => ({ SequenceNumber })) };
      },
      'states:StartExecution': ({ stateMachineArn, input, name }) =>
        this.execute(stateMachineArn, JSON.parse(input), name),
      'quicksight:CreateIngestion': ({ DataSetId, IngestionId }) => (this.ingestions.set(IngestionId, DataSetId), {}),
      'quicksight:DescribeIngestion': ({ IngestionId }) =>
        this.ingestions.has(IngestionId)
          ? { Ingestion: { IngestionStatus: 'COMPLETED' } }
          : Promise.reject(taskError('ResourceNotFoundException')),
      'states:DescribeExecution': ({ executionArn }) =>
        this.executions.get(executionArn) ?? Promise.reject(taskError('ExecutionDoesNotExist')),
    };
    this.proxy = await startProxy(this.moto, standIns, (...object) => this.announce(...object));
    this.functions = new Functions(this.applied, { aws: this.proxy.url, outsideWorld }, this.options.onNode24);
    const invoke = (arn, event) => this.through(arn, event, () => this.functions.invoke(arn, event));
    const invokers = this.applied.all('aws_lambda_function').map(({ arn }) => [arn, (event) => invoke(arn, event)]);
    this.tasks = {
      ...Object.fromEntries(invokers),
      'lambda:invoke': async ({ FunctionName, Payload }) => ({
        Payload: await invoke(FunctionName, Payload),
      }),
      ...glueTasks(this.moto, this.applied),
      batchExecuteStatement: calls.BatchExecuteStatement,
      describeStatement: calls.DescribeStatement,
      'events:putEvents': () => ({}),
    };
  }

  async stop() {
    for (const part of [this.functions, this.proxy, this.redshift]) await part?.stop();
  }

  /** Waits until no work is left, and throws if any has failed. */
  async settle() {
    for (let last; last !== this.queue;) await (last = this.queue);
    if (this.failures.length > 0) throw new Error(this.failures.splice(0).join('\n'));
  }

  private later(work: () => Promise<unknown>) {
    this.queue = this.queue.then(work).catch((error) => this.failures.push(error));
  }

  private put(isFed, records) {
    const firehose = this.applied.all('aws_kinesis_firehose_delivery_stream').find(isFed);
    if (!firehose) throw taskError('ResourceNotFoundException');
    const approximateArrivalTimestamp = Date.now();
    const batch = records.map(({ Data }) => ({ recordId: randomUUID(), approximateArrivalTimestamp, data: Data }));
    this.later(() => this.deliver(firehose.extended_s3_configuration[0], batch));
    return batch.map(({ recordId }) => recordId);
  }

  private async deliver({ bucket_arn, prefix, processing_configuration, data_format_conversion_configuration }, batch) {
    const { parameters } = processing_configuration[0].processors[0];
    const validator = parameters.find(({ parameter_name }) => parameter_name === 'LambdaArn').parameter_value;
    const { records } = await this.functions.invoke(validator, { records: batch });
    const rows = records.flatMap(({ data = '', metadata }) =>
      (Buffer.from(data, 'base64').toString().match(/.+/g) ?? []).map((json) => ({ json, ...metadata.partitionKeys })),
    );
    const { table_name } = data_format_conversion_configuration[0].schema_configuration[0];
    const stream = this.deployment.platform.datasets.find(({ name }) => name === table_name);
    const bucket = new S3Store(bucket_arn.split(':').at(-1), { endpoint: this.moto.url });
    const partition = (_, dt) => prefix.replace('!{partitionKeyFromLambda:dt}', dt);
    await writeParquet(bucket, { partition }, stream, randomUUID(), [rows]);
  }

  private announce(bucket: string, key: string, version: string) {
    for (const { name, event_pattern } of this.applied.all('aws_cloudwatch_event_rule')) {
      const { detail } = JSON.parse(event_pattern);
      if (!detail?.bucket?.name.includes(bucket)) continue;
      if (!detail.object.key.some(({ prefix }) => key.startsWith(prefix))) continue;
      const { arn } = this.applied.find('aws_cloudwatch_event_target', { rule: name });
      this.execute(arn, { source: 'aws.s3', detail: { object: { key, 'version-id': version } } });
    }
  }

  private execute(arn: string, input: object, Name = randomUUID()) {
    const definition = JSON.parse(this.applied.find('aws_sfn_state_machine', { arn }).definition);
    const Id = `${arn.replace(':stateMachine:', ':execution:')}:${Name}`;
    if (this.executions.has(Id)) throw taskError('ExecutionAlreadyExists');
    this.executions.set(Id, { status: 'RUNNING' });
    const run = async (tasks = this.tasks) => {
      const context = { Execution: { Id, Name, StartTime: new Date().toJSON() } };
      const { output, error, cause } = await runStateMachine(definition, input, tasks, context);
      this.executions.set(Id, { status: error ? 'FAILED' : 'SUCCEEDED', output: JSON.stringify(output), cause });
      if (error) throw new Error(`${Id} failed with ${error}: ${cause}`);
    };
    // An erasure waits for other executions, so it runs beside them, and its waits last until they have ended.
    const afterOthers = ([name, task]) => [name, (event) => this.queue.then(() => task(event))];
    if (!arn.endsWith('_erasure')) this.later(() => run());
    else run(Object.fromEntries(Object.entries(this.tasks).map(afterOthers))).catch(() => {});
    return { executionArn: Id };
  }
}
