import { erasedChangesName, erasedChangesOf, LINE } from '../../model/privacy/erased-changes';
import { personalDatasets } from '../../model/privacy/plan';
import { storedName } from '../../model/core/renames';
import type { Module } from '../core/module';
import type { Lake } from '../lake/lake';

/** Adds the Glue tables through which keyed tables read their sources' erased changes, and gives their prefixes. */
export function addErasedChanges(scope: Module, lake: Lake): string[] {
  const { platform, layout, names } = scope.deployment;
  return personalDatasets(platform).flatMap((dataset) => {
    const { prefix } = erasedChangesOf(platform, layout, dataset) ?? {};
    if (!prefix) return [];
    const storageDescriptor = {
      location: lake.url(prefix),
      columns: [{ name: LINE, type: 'string' }],
      inputFormat: 'org.apache.hadoop.mapred.TextInputFormat',
      outputFormat: 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat',
      // It splits at a control character, which JSON always escapes.
      serDeInfo: { serializationLibrary: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' },
    };
    scope.add(
      'aws_glue_catalog_table',
      {
        name: erasedChangesName(dataset),
        databaseName: names.database,
        tableType: 'EXTERNAL_TABLE',
        parameters: { EXTERNAL: 'TRUE' },
        storageDescriptor,
        dependsOn: [...lake.databases],
      },
      `erased-${storedName(dataset)}`,
    );
    return prefix;
  });
}
