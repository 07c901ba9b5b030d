import { readFileSync } from 'node:fs';
import { addAsset } from '../core/assets';
import { builtFile } from '../core/built-file';
import { Module } from '../core/module';
import type { Lake } from './lake';

/** DuckDB's binary for Lambda, which the build packs. A lake has one, made when a function first needs it. */
export class DuckDbLayer extends Module {
  readonly arn: string;

  static of(lake: Lake): DuckDbLayer {
    return (lake.node.tryFindChild('duckdb') as DuckDbLayer | undefined) ?? new DuckDbLayer(lake);
  }

  private constructor(lake: Lake) {
    super(lake, 'duckdb', lake.deployment);
    const archive = builtFile('layers/duckdb.zip');
    this.arn = this.add('aws_lambda_layer_version', {
      layerName: this.deployment.names.shared('duckdb'),
      description: 'DuckDB for Node on Linux arm64',
      licenseInfo: 'MIT',
      compatibleArchitectures: ['arm64'],
      filename: addAsset(this, `${this.address}.zip`, () => readFileSync(archive)),
      sourceCodeHash: readFileSync(`${archive}.sha256`, 'utf8'),
      lifecycle: { createBeforeDestroy: true },
    }).arn;
  }
}
