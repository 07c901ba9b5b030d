import { LambdaFunction } from '../core/lambda-function';
import type { Dependencies, Module } from '../core/module';
import { DuckDbLayer } from '../lake/duckdb-layer';
import type { Lake } from '../lake/lake';
import { grantUploads } from './uploads';

export interface ConverterProps {
  readonly lake: Lake;
  readonly dataset: { readonly name: string };
  readonly handler: 'landing' | 'discovery';
  readonly settings: unknown;
  readonly table: Dependencies;
  /** @default none but those that every converter has */
  readonly environment?: Readonly<Record<string, string>>;
}

/** The function that carries out a dataset's steps, and the only writer of its table. */
export function addConverter(
  scope: Module,
  { lake, dataset, handler, settings, table, environment }: ConverterProps,
): LambdaFunction {
  const { names, layout } = scope.deployment;
  const converter = new LambdaFunction(scope, 'converter', {
    name: names.of(dataset, 'converter'),
    description: `Lands the uploads of ${dataset.name}`,
    handler,
    settings,
    key: lake.key,
    // The most that a new account may use.
    memoryMegabytes: 3008,
    diskMegabytes: 10_240,
    timeoutSeconds: 900,
    layers: [DuckDbLayer.of(lake).arn],
    environment: {
      LAKEWRIGHT_LANDING_BUCKET: names.bucket('landing'),
      LAKEWRIGHT_SCRATCH: '/tmp/scratch',
      ...environment,
    },
    dependsOn: table,
  });
  // Removing a file's rows reaches every version of the table.
  const own = [layout.tableRoot(dataset), layout.state(dataset), layout.staging(dataset), layout.rejected(dataset)];
  lake.grantObjects(converter.role, ['read', 'write', 'delete'], own);
  grantUploads(lake, converter.role, dataset);
  return converter;
}
