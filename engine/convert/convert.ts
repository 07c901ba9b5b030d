import { conclude } from '../../ingest/formats/conclude';
import { isUsable, type CheckRequest, type Findings } from '../../ingest/formats/check';
import { isWorkbook } from '../../ingest/formats/head';
import { formatOf, isStoredPlainly, planRead, storedAs, type ReadPlan, type Stored } from '../../ingest/formats/plan';
import { partitionRule } from '../../model/files/read-partitions';
import type { Conversion, Converted, ReadSpec } from '../../model/files/read-results';
import type { Database } from '../../runtime/duckdb';
import { withinMemory } from '../../runtime/duckdb-limits';
import { borrowedChunks, readHead, type OnProgress, type Start } from '../../runtime/local-file';
import { loadInBatches, loadInPlace } from './load-text';
import { Output } from './output';
import { loadParquet } from './parquet';
import { withSheet, type SheetFile } from './workbook';

/** For `withDuckDb`. They hold a conversion under 1 GB of memory, whatever the file and the machine. */
export const READER_SETTINGS = withinMemory(600);

export interface ConvertRequest {
  readonly path: string;
  /** The value of the `source_file` column. Without one, there is no such column. */
  readonly sourceFile?: string;
  readonly spec: ReadSpec;
  /** It must hold no other conversion. A refusal leaves no file in it. */
  readonly outputFolder: string;
  /** The projected range of partitions ends a little after it. @default the present */
  readonly now?: number;
  readonly onProgress?: OnProgress;
  /** For a database that conversions share: it runs the part of this one that needs the database to itself. */
  readonly inTurn?: (load: () => Promise<Conversion>) => Promise<Conversion>;
}

/** `path` holds whole rows of a larger file, as uncompressed UTF-8, or is a Parquet file. */
export interface PieceRequest extends Omit<ConvertRequest, 'inTurn'> {
  /** The whole file's. */
  readonly plan: ReadPlan;
  /** The line of the whole file that the piece starts on. @default 1 */
  readonly firstLine?: number;
  /** Of a Parquet file: the first row to read, counted from 0, and the row to stop before. */
  readonly rows?: readonly [from: number, to: number];
  /** No more rows than this come before the piece, and no later piece gives less than this plus its rows. @default 0 */
  readonly mostRowsBefore?: number;
}

/** Below this size, writing the checked rows out again costs nothing. */
export const LARGE_FILE_BYTES = 2 ** 20;

/** Whether DuckDB can read the file itself, provided that its rows turn out to be plain. */
export function isReadableInPlace(plan: ReadPlan, stored: Stored): boolean {
  return isStoredPlainly(stored) && formatOf(plan).isReadableInPlace(plan);
}

async function load(
  database: Database,
  request: PieceRequest,
  { head, size, ...stored }: Start & Stored,
  output: Output,
): Promise<Findings> {
  const { path, plan, spec, firstLine, rows, onProgress } = request;
  if (plan.format === 'parquet') return loadParquet(database, { path, gzip: stored.gzip, rows }, plan, spec, output);
  const isLarge = size >= LARGE_FILE_BYTES;
  const reading = (): CheckRequest => ({
    plan,
    spec,
    firstLine,
    isLarge,
    source: { chunks: size === head.length ? [head] : borrowedChunks(path, size, onProgress), ...stored },
  });
  if (isLarge && isReadableInPlace(plan, stored)) {
    const findings = await loadInPlace(database, reading(), path, output);
    if (findings) return findings;
    await output.discard();
  }
  return loadInBatches(database, reading(), output);
}

function outputFor(database: Database, request: PieceRequest): Output {
  const { spec, outputFolder, sourceFile, now = Date.now(), mostRowsBefore = 0 } = request;
  const firstNumber = spec.numbered ? mostRowsBefore + 1 : undefined;
  return new Output(database, outputFolder, spec.columns, sourceFile, partitionRule(spec.partition, now), firstNumber);
}

/** Converts one piece of a file. Its parts count only if `conclude` accepts the findings of all the pieces. */
export async function convertPiece(
  database: Database,
  request: PieceRequest,
): Promise<{ findings: Findings } & Pick<Converted, 'parts' | 'rejectedParts'>> {
  const output = outputFor(database, request);
  const findings = await load(database, request, await readHead(request.path), output);
  if (!isUsable(findings, request.spec)) await output.discard();
  return { findings, ...output.files() };
}

async function convertWhole(database: Database, request: PieceRequest, start: Start): Promise<Conversion> {
  const output = outputFor(database, request);
  const findings = await load(database, request, { ...start, ...storedAs(request.plan) }, output);
  const outcome = conclude(request.plan, request.spec, [findings]);
  if (outcome.status === 'checked') return { ...outcome, ...output.files(), status: 'converted' };
  await output.discard();
  return outcome.status === 'refused' ? outcome : convertWhole(database, { ...request, plan: outcome.plan }, start);
}

function convertWorkbook(database: Database, request: ConvertRequest): Promise<Conversion> {
  const { path, spec, onProgress } = request;
  const convert = ({ read, ...sheet }: SheetFile): Promise<Conversion> =>
    convertFile(database, { ...request, ...sheet, spec: { ...spec, read }, inTurn: undefined });
  return withSheet({ path, read: spec.read, columns: spec.columns.length, onProgress }, convert, database.scratch);
}

/** Converts a local file to typed Parquet, or refuses it. Bad input never throws. */
export async function convertFile(database: Database, request: ConvertRequest): Promise<Conversion> {
  const { path, spec, inTurn = (load) => load() } = request;
  const start = await readHead(path);
  // Unpacking takes its turn too, because a small workbook may need much memory and disk.
  if (isWorkbook(start.head, start.size)) return inTurn(() => convertWorkbook(database, request));
  const plan = planRead(start.head, start.size, spec);
  return plan.status === 'refused' ? plan : inTurn(() => convertWhole(database, { ...request, plan }, start));
}
