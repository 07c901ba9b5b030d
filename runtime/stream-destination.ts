import type { FirehoseClientConfig } from '@aws-sdk/client-firehose';
import { randomUUID } from 'node:crypto';
import type { StreamSource } from '../model/streams/sources';

/** Firehose's limits. Kinesis allows a little more, but whatever is put there passes through Firehose next. */
export const LIMITS = { recordBytes: 1000 * 1024, batchBytes: 4 * 1024 * 1024, batchRecords: 500 } as const;

const REQUEST_TIMEOUT_MS = 20_000;

/** Somewhere that takes records in batches. */
export interface Destination {
  readonly name: string;
  /** For each record in turn: undefined when it was stored, otherwise why it was not. */
  put(records: readonly Uint8Array[]): Promise<(string | undefined)[]>;
}

export type ClientOptions = Pick<FirehoseClientConfig, 'region' | 'credentials' | 'endpoint'>;

interface EntryResult {
  readonly ErrorCode?: string;
  readonly ErrorMessage?: string;
}

/** Only a receipt proves that a record was stored: a reply that is short or silent proves nothing. */
function verdicts<R extends EntryResult>(sent: number, results: R[] = [], receipt: keyof R): (string | undefined)[] {
  return Array.from({ length: sent }, (_, index) => {
    const result = results.length === sent ? results[index] : undefined;
    if (result?.ErrorCode) return [result.ErrorCode, result.ErrorMessage].filter(Boolean).join(': ');
    return result?.[receipt] ? undefined : 'the reply did not confirm the record';
  });
}

async function clientConfig(
  options: ClientOptions,
): Promise<ClientOptions & Pick<FirehoseClientConfig, 'maxAttempts' | 'requestHandler'>> {
  const { NodeHttpHandler } = await import('@smithy/node-http-handler');
  // The SDK waits for ever by default. The sender does the retrying.
  const requestHandler = new NodeHttpHandler({ requestTimeout: REQUEST_TIMEOUT_MS, throwOnRequestTimeout: true });
  return { ...options, maxAttempts: 1, requestHandler };
}

type Put = Destination['put'];

async function firehose(DeliveryStreamName: string, options: ClientOptions): Promise<Put> {
  const { FirehoseClient, PutRecordBatchCommand } = await import('@aws-sdk/client-firehose');
  const client = new FirehoseClient(await clientConfig(options));
  return async (records) => {
    const Records = records.map((Data) => ({ Data }));
    const reply = await client.send(new PutRecordBatchCommand({ DeliveryStreamName, Records }));
    return verdicts(records.length, reply.RequestResponses, 'RecordId');
  };
}

async function kinesis(StreamName: string, options: ClientOptions): Promise<Put> {
  const { KinesisClient, PutRecordsCommand } = await import('@aws-sdk/client-kinesis');
  const client = new KinesisClient(await clientConfig(options));
  return async (records) => {
    // A new key for each attempt spreads the load, and moves a throttled record off its busy shard.
    const Records = records.map((Data) => ({ Data, PartitionKey: randomUUID() }));
    const reply = await client.send(new PutRecordsCommand({ StreamName, Records }));
    return verdicts(records.length, reply.Records, 'SequenceNumber');
  };
}

const CONNECT: Record<StreamSource, (name: string, options: ClientOptions) => Promise<Put>> = {
  direct: firehose,
  kinesis,
};

/** Where a stream's producers put records. The SDK client is loaded by the first put. */
export function streamDestination(source: StreamSource, name: string, options: ClientOptions = {}): Destination {
  let connected: Promise<Put> | undefined;
  return {
    name,
    put: async (records) => (await (connected ??= CONNECT[source](name, options)))(records),
  };
}
