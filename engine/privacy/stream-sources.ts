import type { RepairSettings } from '../../model/repair/settings';
import { envelopeOf, isEnvelope } from '../streams/envelope';
import { inSlices } from '../streams/parquet-rows';
import { failedRecordsIn } from '../repair/firehose-errors';
import { batchIn, KeptRecords } from '../streams/kept';
import { BatchBytes } from './batch-bytes';
import {
  atVersion,
  examineAll,
  leadsOf,
  planVersions,
  type ErasurePhase,
  type Findings,
  type Stored,
} from './findings';
import type { ErasureJob } from './job';
import { RecordSearch } from './record-search';
import { Suspects } from './suspects';
import { findingRows } from './table-files';

export const ERASED = '(erased)';

export const streamOf = ({ site: { dataset } }: ErasureJob): RepairSettings =>
  (dataset as Extract<typeof dataset, { kind: 'stream' }>).stream;

const searchOf = (job: ErasureJob): Promise<RecordSearch> =>
  job.once('records', async () => new RecordSearch(job, await leadsOf(job, 'ids', findingRows)));

async function examineBatch(job: ErasureJob, stored: Stored, findings: Findings): Promise<void> {
  const [stream, search] = [streamOf(job), await searchOf(job)];
  const name = batchIn(stored.key.slice(stream.sources.length)) as string;
  const kept = new KeptRecords(atVersion(job.work.store, stored.version), stream, findings.staging);
  const body = await kept.sourceBytes(name);
  if (!body) return;
  const batch = new BatchBytes(body, job.work.store.location(stored.key));
  const suspects = job.once('suspects', () => new Suspects(job, stream, search.knownRecords));
  const replaced = new Map<number, Buffer>();
  let erased = 0;
  for (const positions of inSlices(suspects.in(batch))) {
    const records = positions.map((position) => batch.recordAt(position));
    const redaction = await search.redact(records);
    for (const [index, record] of redaction.records.entries())
      if (record !== records[index]) replaced.set(positions[index]!, record.data);
    for (const id of redaction.erased) findings.ids.push(id);
    erased += redaction.erased.length;
  }
  // Without an await, the batch is not kept alive while its successor is compressed.
  if (erased > 0 && findings.match(stored, { sources: erased })) return kept.putPacked(name, ...batch.with(replaced));
}

export const redactingSources: ErasurePhase = {
  name: 'sources',
  title: 'Searching the kept sources',
  plan(job, after) {
    const stream = streamOf(job);
    const kept = new KeptRecords(job.work.store, stream);
    const isBatch = ({ key }: Stored): boolean =>
      key === kept.key('sources', batchIn(key.slice(stream.sources.length)) ?? '');
    return planVersions(job, [job.work.store, stream.sources], after, isBatch);
  },
  run: (job, batches) => examineAll(job, batches, (stored, findings) => examineBatch(job, stored, findings)),
};

/** A line of Firehose's error output with other data. Its message may quote the old. */
function withData(line: string, data: Buffer): string {
  const replaced = (name: string, value: unknown): unknown =>
    /^rawdata$/i.test(name) ? data.toString('base64') : /errormessage$/i.test(name) ? ERASED : value;
  try {
    return JSON.stringify(JSON.parse(line), replaced);
  } catch {
    return ERASED;
  }
}

async function examineErrors(job: ErasureJob, stored: Stored, findings: Findings): Promise<void> {
  const search = await searchOf(job);
  const object = { name: stored.key.slice(streamOf(job).errors.length), modified: new Date(stored.modified) };
  const lines = (await job.work.store.get(stored.key, stored.version))?.body.toString().split('\n') ?? [];
  let erased = 0;
  // Each line stays in its place, because the ids of the records below it depend on that.
  for (const [index, line] of lines.entries()) {
    const failed = failedRecordsIn({ ...object, body: Buffer.from(line) }).map(({ record }) => record);
    const { erased: ids, records } = await search.redact(failed);
    if (ids.length === 0) continue;
    const payloads = records.map(({ data }) => data);
    lines[index] = withData(line, payloads.every(isEnvelope) ? envelopeOf(payloads, () => true) : payloads[0]!);
    erased += ids.length;
  }
  if (erased > 0 && findings.match(stored, { "Firehose's errors": erased }))
    await findings.staging.put(stored.key, Buffer.from(lines.join('\n')));
}

export const redactingErrors: ErasurePhase = {
  name: 'errors',
  title: "Searching Firehose's error output",
  plan: (job, after) => planVersions(job, [job.work.store, streamOf(job).errors], after),
  run: (job, objects) =>
    examineAll(job, objects, (stored, findings) => examineErrors(job, stored, findings), { inTurn: true }),
};
