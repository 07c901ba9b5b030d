import { ledgerPrefix } from '../repair/reject-store';
import { batchIn, KeptRecords, type Listed } from '../streams/kept';
import { inputOf, lineageOf } from '../streams/records';
import {
  atVersion,
  examineAll,
  leadsOf,
  planVersions,
  type ErasurePhase,
  type Findings,
  type Stored,
} from './findings';
import { lineCounts } from './found';
import type { ErasureJob } from './job';
import { ERASED, redactingSources, streamOf } from './stream-sources';

/**
 * What becomes of a rejection. One of an erased input goes. One that only quotes such an input loses its text, and
 * stays open for the other inputs that it stands for.
 */
async function redactor(job: ErasureJob): Promise<(line: Listed) => Listed | undefined> {
  const erased = await leadsOf(job, 'ids', redactingSources);
  const above = job.once('above erased', () => new Set([...erased].flatMap(lineageOf)));
  return (line) => {
    if (lineageOf(line.id).some((id) => erased.has(id))) return undefined;
    // A row has columns even where its excerpt is cut short.
    const quotes = line.input !== ERASED && (above.has(line.id) || job.ownsText(line.input, inputOf(line) && {}));
    if (quotes) return { ...line, input: ERASED, reason: ERASED, siblings: undefined };
    // Its input's other rows have changed, and not because the transform has.
    return line.siblings !== undefined && above.has(inputOf(line) ?? '') ? { ...line, siblings: undefined } : line;
  };
}

async function examine(job: ErasureJob, rejected: string, stored: Stored, findings: Findings): Promise<void> {
  const kept = new KeptRecords(
    atVersion(job.work.store, stored.version),
    { ...streamOf(job), rejected },
    findings.staging,
  );
  const batch = batchIn(stored.key.slice(rejected.length));
  if (batch === undefined) return;
  const lines = (await kept.rejections(batch)) ?? [];
  const after = lines.map(await redactor(job));
  const changed = lines.filter((line, index) => line !== after[index]);
  if (changed.length === 0) return;
  const isLedger = rejected !== streamOf(job).rejected;
  if (
    findings.match(
      stored,
      isLedger ? { ledgers: 1 } : lineCounts(lines.filter(({ input }, index) => input !== after[index]?.input)),
    )
  )
    await kept.putRejections(
      batch,
      after.filter((line) => line !== undefined),
    );
}

function redacting(name: string, prefixOf: (job: ErasureJob) => string): ErasurePhase {
  return {
    name,
    title: 'Searching the rejections',
    plan: (job, after) => planVersions(job, [job.work.store, prefixOf(job)], after),
    run: (job, objects) =>
      examineAll(job, objects, (stored, findings) => examine(job, prefixOf(job), stored, findings)),
  };
}

/** The validator's own, and the ledger of those that are still open. */
export const redactingRejections = [
  redacting('rejections', (job) => streamOf(job).rejected),
  redacting('ledger', ({ work }) => ledgerPrefix(work.state)),
];
