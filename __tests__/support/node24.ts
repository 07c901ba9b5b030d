import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { downloadBinary } from '../../scripts/duckdb-layer';
import { tempFolder } from './files';

/** DuckDB's layer is for Arm, and conda-forge has Node 24 only for x86-64. This folder stands in for its `nodejs/`. */
export function duckDbForNode24() {
  const layer = tempFolder();
  const bindings = join(layer, 'node_modules/@duckdb/node-bindings');
  mkdirSync(join(bindings, '..'), { recursive: true });
  renameSync(downloadBinary(layer, 'x64'), bindings);
  writeFileSync(join(bindings, 'index.js'), "module.exports = require('./duckdb.node');\n");
  return layer;
}
