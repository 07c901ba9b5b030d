import type { WarehouseExport } from '../../model/warehouse/export';
import type { Module } from '../core/module';
import type { Resource } from '../core/provider';
import { glueColumn, STORAGE_FORMATS } from '../lake/glue-table';
import type { LakeAccess } from '../lake/lake-access';
import { sensitiveParameter } from '../lake/sensitive-parameter';

/** A table parameter. By default, Spectrum reads a text that is too long for its column as null. */
export const FAIL_ON_LONG_TEXT = { surplus_char_handling: 'FAIL' } as const;

/** Spectrum ignores partition projection, so an export's partitions are registered by a crawler. */
export function addExportTable(
  scope: Module,
  lake: LakeAccess,
  table: WarehouseExport,
): Resource<'aws_glue_catalog_table'> {
  const { names, layout } = scope.deployment;
  const { name, description, tableColumns, partitionBy } = table;
  const { serDeInfo } = STORAGE_FORMATS.parquet;
  // Terraform ignores changes to this table's own parameters, so a mark there would go out of date.
  const parameters = { ...serDeInfo.parameters, ...sensitiveParameter(scope.deployment, name) };
  return scope.add('aws_glue_catalog_table', {
    name,
    description,
    databaseName: names.database,
    tableType: 'EXTERNAL_TABLE',
    parameters: { EXTERNAL: 'TRUE', classification: 'parquet', ...FAIL_ON_LONG_TEXT },
    partitionKeys: tableColumns.filter((column) => column.name === partitionBy).map(glueColumn),
    storageDescriptor: {
      location: lake.url(layout.table(table)),
      columns: tableColumns.filter((column) => column.name !== partitionBy).map(glueColumn),
      ...STORAGE_FORMATS.parquet,
      serDeInfo: { ...serDeInfo, parameters },
    },
    dependsOn: [...lake.databases],
    // A crawler leaves its statistics in both.
    lifecycle: { ...scope.protection, ignoreChanges: ['parameters', 'storage_descriptor[0].parameters'] },
  });
}
