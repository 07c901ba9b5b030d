import { storedName } from '../core/renames';
import { BILLED_STEP_BYTES, PACK_BYTES } from '../core/volume';
import type { Stream } from '../streams/stream';
import { ASSUMED, NOTES } from './assumptions';
import { idleUsage, isOnDemand, shardUsage } from './idle';
import type { Alternative, Facts, Share } from './share';
import { argumentOf, GB, lambdaUsage, runsOf, SECONDS_IN_MONTH, type PricedResource, type Usage } from './usage';

/** Landed, rejected and dropped rows, and undeclared keys. */
const METRICS = 4;
const SHARD = { bytesPerSecond: 2 ** 20, recordsPerSecond: 1000, headroom: 2 };

interface Records {
  readonly perSecond: number;
  readonly bytes: number;
}

/** Gigabytes a month, with each record rounded up to a multiple of `step` bytes. */
const billed = ({ perSecond, bytes }: Records, step = 1): number =>
  (perSecond * SECONDS_IN_MONTH * Math.ceil(bytes / step) * step) / GB;

const firehoseUsage = (records: Records): Usage[] => [
  ['firehose.ingestion', billed(records, BILLED_STEP_BYTES)],
  ['firehose.conversion', billed(records, BILLED_STEP_BYTES)],
];

function kinesisUsage(stream: PricedResource, records: Records, onDemand = isOnDemand(stream)): Usage[] {
  const keptPast = (from: number, to = Infinity): number =>
    (billed(records) * Math.max(0, Math.min(Number(stream.values.retention_period), to) - from) * 3600) /
    SECONDS_IN_MONTH;
  const longRetention: Usage = ['kinesis.long-retention', keptPast(168)];
  if (!onDemand) return [['kinesis.shard.puts', (billed(records, 25 * 1024) * GB) / (25 * 1024) / 1e6], longRetention];
  return [
    ['kinesis.on-demand.in', billed(records, 1024)],
    ['kinesis.on-demand.out', billed(records)],
    ['kinesis.on-demand.retention', keptPast(24, 168)],
    longRetention,
  ];
}

function kinesisAlternatives({ name }: Stream, kinesis: PricedResource, records: Records): Alternative[] {
  const removes = [...idleUsage(kinesis), ...kinesisUsage(kinesis, records)];
  const direct = {
    advice: `If nothing else reads its Kinesis stream, give "${name}" source: 'direct'.`,
    removes,
    adds: [],
  };
  if (!isOnDemand(kinesis)) return [direct];
  const load = records.perSecond * Math.max(records.bytes / SHARD.bytesPerSecond, 1 / SHARD.recordsPerSecond);
  const shards = Math.max(1, Math.ceil(load * SHARD.headroom));
  const adds = [
    ...shardUsage(shards, Number(kinesis.values.retention_period)),
    ...kinesisUsage(kinesis, records, false),
  ];
  return [direct, { advice: `If its rate is steady, give "${name}" capacity: { shards: ${shards} }.`, removes, adds }];
}

/** The validator's calls and Firehose's files, which follow time and bytes rather than records. */
function deliveryUsage(stream: Stream, rowsPerSecond: number, bytesPerSecond: number, facts: Facts): Usage[] {
  const firehose = facts.find('aws_kinesis_firehose_delivery_stream', 'stream', storedName(stream));
  const buffer = (setting: string): number => Number(argumentOf(firehose, 'extended_s3_configuration', setting));
  const batches = (bytes: number, seconds: number): number =>
    SECONDS_IN_MONTH * Math.min(rowsPerSecond, Math.max(bytesPerSecond / bytes, 1 / seconds));
  const { batchBytes, batchSeconds, secondsPerCall, rowsPerSecond: speed } = ASSUMED.validator;
  const calls = batches(batchBytes, batchSeconds);
  const files = batches(buffer('buffering_size') * 2 ** 20, buffer('buffering_interval'));
  const gigabytes = (bytesPerSecond * SECONDS_IN_MONTH) / GB;
  const stored = gigabytes / ASSUMED.compression;
  const months = facts.monthsBilled(stream);
  const validator = facts.find('aws_lambda_function', 'stream', storedName(stream), 'validator');
  return [
    ['firehose.partitioning', gigabytes],
    ['firehose.objects', files / 1000],
    ...lambdaUsage(validator, calls, calls * secondsPerCall + (rowsPerSecond * SECONDS_IN_MONTH) / speed),
    ['s3.put', (calls + files) / 1000],
    // The table, the source records that are kept beside it, and any compacted copy.
    ['s3.storage', stored * ((stream.compact ? 2 : 1) * months.rows + months.sources)],
    ['athena.scan', stream.compact ? stored / 1024 : 0],
    // A metric is billed only for the hours in which it is sent.
    ['cloudwatch.metric', METRICS * Math.min(1, rowsPerSecond * 3600)],
  ];
}

export function streamShare(stream: Stream, facts: Facts): Share {
  const { name } = stream;
  const schedule = facts.find('aws_scheduler_schedule', 'stream', storedName(stream), 'poller');
  const polls = schedule ? runsOf(String(schedule.values.schedule_expression)) : 0;
  const polling = lambdaUsage(
    facts.find('aws_lambda_function', 'stream', storedName(stream), 'poller'),
    polls,
    polls * ASSUMED.pollSeconds,
  );

  const {
    rowsPerSecond = 0,
    bytesPerRow = 1,
    rowsPerRecord,
    pack = stream.pack,
  } = facts.volumes.streams.get(name) ?? {};
  const recordsOf = (rows: number): Records => ({
    perSecond: rowsPerSecond / rows,
    bytes: rows * (bytesPerRow + 1) - 1,
  });
  const fitting = Math.min((PACK_BYTES + 1) / (bytesPerRow + 1), rowsPerSecond * ASSUMED.packingSeconds);
  const packed = recordsOf(Math.max(1, Math.floor(fitting)));
  // Others write the records of a feed.
  const isFed = facts.find('aws_kinesis_firehose_delivery_stream', 'stream', storedName(stream), 'feed');
  const sent = rowsPerRecord ? recordsOf(rowsPerRecord) : pack && !isFed ? packed : recordsOf(1);
  const kinesis = facts.find('aws_kinesis_stream', 'stream', storedName(stream));
  const intake = (records: Records): Usage[] => [
    ...(kinesis ? kinesisUsage(kinesis, records) : []),
    ...firehoseUsage(records),
  ];
  const packing = `Send the rows of "${name}" through bufferedProducer${pack ? '' : ', and give it pack: true'}.`;

  return {
    usage: [...polling, ...intake(sent), ...deliveryUsage(stream, rowsPerSecond, rowsPerSecond * bytesPerRow, facts)],
    alternatives: [
      { advice: packing, removes: intake(sent), adds: intake(packed) },
      ...(kinesis ? kinesisAlternatives(stream, kinesis, sent) : []),
    ],
    notes: [
      ...(rowsPerSecond > 0 ? [NOTES.stream, NOTES.compression, ...(sent === packed ? [NOTES.packing] : [])] : []),
      ...(schedule ? [NOTES.poller] : []),
    ],
  };
}
