import { hiveType } from '../../model/core/column-types';
import type { Column } from '../../model/core/columns';
import { EXPIRY_OPTIONS, EXPIRY_PARAMETERS, type Expiry } from '../../model/core/expiry';
import {
  PARTITION_KEY,
  partitionColumn,
  PERIOD_FORMATS,
  PROJECTED_DAYS_AHEAD,
  partitionOf,
  type Projection,
} from '../../model/core/partitioning';
import { RENAMED_FROM, storedName, withFormerColumns, type Named } from '../../model/core/renames';
import { VOLUME_PARAMETER, type StreamVolume, type UploadVolume } from '../../model/core/volume';
import type { Module } from '../core/module';
import type { Resource, ResourceConfig } from '../core/provider';
import type { Lake } from './lake';
import { sensitiveParameter } from './sensitive-parameter';

export interface GlueTableProps extends Named {
  readonly description?: string;
  /** With or without the partition column. */
  readonly tableColumns: readonly Column[];
  /** @default 'parquet' */
  readonly format?: 'parquet' | 'orc';
  readonly partition?: Projection;
  readonly expiry?: Expiry;
  readonly volume?: StreamVolume | UploadVolume;
  readonly pack?: boolean;
  /** Arguments that something else than Terraform keeps up to date. */
  readonly ignoreChanges?: readonly string[];
}

const IO = 'org.apache.hadoop.hive.ql.io';

export const STORAGE_FORMATS = {
  parquet: {
    inputFormat: `${IO}.parquet.MapredParquetInputFormat`,
    outputFormat: `${IO}.parquet.MapredParquetOutputFormat`,
    serDeInfo: {
      serializationLibrary: `${IO}.parquet.serde.ParquetHiveSerDe`,
      parameters: { 'serialization.format': '1' },
    },
  },
  orc: {
    inputFormat: `${IO}.orc.OrcInputFormat`,
    outputFormat: `${IO}.orc.OrcOutputFormat`,
    // By name, as Parquet is read, so that columns can be added anywhere.
    serDeInfo: { serializationLibrary: `${IO}.orc.OrcSerde`, parameters: { 'orc.column.index.access': 'false' } },
  },
} as const;

export function glueColumn({ name, type, comment }: Column): { name: string; type: string; comment?: string } {
  return { name, type: hiveType(type), comment };
}

/**
 * A table over `layout.table(dataset)`, whose schema Terraform owns. Glue cannot rename a table, so a renamed dataset
 * keeps its first one and gains a second, with the new name, over the same files.
 */
export function addGlueTable(scope: Module, lake: Lake, table: GlueTableProps): Resource<'aws_glue_catalog_table'> {
  const { name, renamedFrom, ignoreChanges } = table;
  const config = tableConfig(scope, lake, table);
  const ignoring = ignoreChanges && { ignoreChanges: [...ignoreChanges] };
  const dependsOn = [...lake.databases];
  if (renamedFrom) {
    const parameters = { ...config.parameters, [RENAMED_FROM]: renamedFrom };
    const renamed = { ...config, name, parameters, dependsOn: [...dependsOn], lifecycle: ignoring };
    // Whatever waits for the table that is returned then waits for both.
    dependsOn.push(scope.add('aws_glue_catalog_table', renamed, 'renamed'));
  }
  const lifecycle = ignoring ? { ...scope.protection, ...ignoring } : scope.protection;
  return scope.add('aws_glue_catalog_table', { ...config, dependsOn, lifecycle });
}

function tableConfig(scope: Module, lake: Lake, table: GlueTableProps): ResourceConfig<'aws_glue_catalog_table'> {
  const { names, layout } = scope.deployment;
  const { description, format = 'parquet', partition, volume, pack } = table;
  const template = lake.url(layout.partition(table, `\${${PARTITION_KEY}}`));
  const stored = table.tableColumns.filter((column) => !partition || column.name !== PARTITION_KEY);
  return {
    name: storedName(table),
    description,
    databaseName: names.database,
    tableType: 'EXTERNAL_TABLE',
    parameters: {
      EXTERNAL: 'TRUE',
      classification: format,
      ...(partition && projection(partition, template)),
      ...expiryParameters(table.expiry),
      ...(volume && { [VOLUME_PARAMETER]: JSON.stringify({ ...volume, pack }) }),
      ...sensitiveParameter(scope.deployment, table.name),
    },
    partitionKeys: partition && [glueColumn(partitionColumn(partition))],
    storageDescriptor: {
      location: lake.url(layout.table(table)),
      columns: withFormerColumns(stored).map(glueColumn),
      ...STORAGE_FORMATS[format],
    },
  };
}

function expiryParameters(expiry: Expiry = {}): Record<string, string> {
  return Object.fromEntries(
    EXPIRY_OPTIONS.flatMap((option) => (expiry[option] ? [[EXPIRY_PARAMETERS[option], expiry[option]]] : [])),
  );
}

function projection(
  { every, since, daysAhead = PROJECTED_DAYS_AHEAD }: Projection,
  template: string,
): Record<string, string> {
  const key = `projection.${PARTITION_KEY}`;
  return {
    'projection.enabled': 'true',
    [`${key}.type`]: 'date',
    [`${key}.format`]: PERIOD_FORMATS[every],
    [`${key}.range`]: `${partitionOf(since, every)},NOW+${daysAhead}DAYS`,
    ...(every === 'hour' && { [`${key}.interval`]: '1', [`${key}.interval.unit`]: 'HOURS' }),
    'storage.location.template': template,
  };
}
