import {
  BatchCreatePartitionCommand,
  BatchUpdatePartitionCommand,
  GetTableCommand,
  type ErrorDetail,
  type GlueClient,
  type PartitionInput,
} from '@aws-sdk/client-glue';
import { isDeepStrictEqual } from 'node:util';
import { chunksOf } from '../../model/core/lists';
import { PARTITION_KEY, partitionOf, type Partitioning } from '../../model/core/partitioning';
import { DAY_MS } from '../../model/core/time';
import type { StreamViewSpec } from '../../model/warehouse/view-spec';
import { describePartition, GlueCatalog } from './catalog';

/** Registering can fail for days, and raise its alarm, before a row is missing from Redshift. */
const DAYS_AHEAD = 7;
const MOST_PARTITIONS_PER_CALL = 100;

function periodsUpTo({ every, since }: Partitioning, end: number): Set<string> {
  const periods = new Set<string>();
  const step = every === 'hour' ? DAY_MS / 24 : DAY_MS;
  for (let time = Date.parse(since); time <= end; time += step) {
    periods.add(partitionOf(new Date(time).toISOString(), every));
  }
  return periods;
}

/** A batch call succeeds even when single partitions are refused. One that exists was made by a call beside this one. */
function assertTaken(table: string, { Errors = [] }: { Errors?: { ErrorDetail?: ErrorDetail }[] }): void {
  const refused = Errors.find(({ ErrorDetail }) => ErrorDetail?.ErrorCode !== 'AlreadyExistsException');
  if (refused) throw new Error(`Could not register a partition of ${table}: ${refused.ErrorDetail?.ErrorMessage}`);
}

/**
 * Registers every period that a stream can have rows for, whether or not it has any yet. So a new row, however late,
 * shows in Redshift as soon as it lands, and nothing is crawled.
 */
export async function registerPartitions(
  glue: GlueClient,
  DatabaseName: string,
  { table: TableName, partition }: Pick<StreamViewSpec, 'table' | 'partition'>,
  now = Date.now(),
): Promise<void> {
  const table = { DatabaseName, TableName };
  const stored = (await glue.send(new GetTableCommand({ DatabaseName, Name: TableName }))).Table?.StorageDescriptor;
  const inputOf = (period: string): PartitionInput => ({
    Values: [period],
    StorageDescriptor: { ...stored, Location: `${stored?.Location}${PARTITION_KEY}=${period}/` },
  });
  const catalog = new GlueCatalog(glue, DatabaseName);
  const wanted = periodsUpTo(partition, now + DAYS_AHEAD * DAY_MS);
  const found = new Map((await catalog.partitions(TableName)).map((each) => [each.values[0] as string, each]));

  await catalog.forget(
    TableName,
    [...found].flatMap(([period, each]) => (wanted.has(period) ? [] : each)),
  );
  const missing = [...wanted].filter((period) => !found.has(period));
  for (const periods of chunksOf(missing, MOST_PARTITIONS_PER_CALL)) {
    const PartitionInputList = periods.map(inputOf);
    assertTaken(TableName, await glue.send(new BatchCreatePartitionCommand({ ...table, PartitionInputList })));
  }
  // Each partition has its own copy of the table's location and columns.
  const outdated = [...wanted].filter(
    (period) => found.has(period) && !isDeepStrictEqual(found.get(period), describePartition(inputOf(period))),
  );
  for (const periods of chunksOf(outdated, MOST_PARTITIONS_PER_CALL)) {
    const Entries = periods.map((period) => ({ PartitionValueList: [period], PartitionInput: inputOf(period) }));
    assertTaken(TableName, await glue.send(new BatchUpdatePartitionCommand({ ...table, Entries })));
  }
}
