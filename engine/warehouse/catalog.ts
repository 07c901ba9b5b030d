import {
  BatchDeletePartitionCommand,
  paginateGetPartitions,
  type GlueClient,
  type PartitionInput,
} from '@aws-sdk/client-glue';
import { chunksOf } from '../../model/core/lists';
import type { Catalog, RegisteredPartition } from './work';

const MOST_PARTITIONS_PER_DELETE = 25;

export function describePartition({ Values = [], StorageDescriptor }: PartitionInput): RegisteredPartition {
  const { Location = '', Columns = [] } = StorageDescriptor ?? {};
  const columns = Columns.map(({ Name, Type }) => `${Name} ${Type}`);
  return { values: Values, location: Location.replace(/\/?$/, '/'), columns };
}

/** The partitions of one Glue database's tables. */
export class GlueCatalog implements Catalog {
  constructor(
    private readonly client: GlueClient,
    private readonly database: string,
  ) {}

  async partitions(TableName: string): Promise<RegisteredPartition[]> {
    const found: RegisteredPartition[] = [];
    const pages = paginateGetPartitions({ client: this.client }, { DatabaseName: this.database, TableName });
    for await (const { Partitions = [] } of pages) found.push(...Partitions.map(describePartition));
    return found;
  }

  async forget(TableName: string, partitions: readonly RegisteredPartition[]): Promise<void> {
    for (const chunk of chunksOf(partitions, MOST_PARTITIONS_PER_DELETE)) {
      const PartitionsToDelete = chunk.map(({ values }) => ({ Values: [...values] }));
      // The call succeeds even when single partitions are refused.
      const { Errors: [refused] = [] } = await this.client.send(
        new BatchDeletePartitionCommand({ DatabaseName: this.database, TableName, PartitionsToDelete }),
      );
      if (refused)
        throw new Error(`Could not remove a partition of ${TableName}: ${refused.ErrorDetail?.ErrorMessage}`);
    }
  }
}
