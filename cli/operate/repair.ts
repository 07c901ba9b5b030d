import { LakewrightError, UsageError } from '../../model/core/errors';
import type { Dataset } from '../../model/platform/platform';
import { REPAIR_CONCURRENCY } from '../../model/repair/settings';
import type { Stream } from '../../model/streams/stream';
import type { GlobalOptions } from '../core/options';
import { findDeclared } from '../core/project';
import { openTarget } from '../core/target';
import type { Target } from '../../engine/core/target';
import type { FileDataset } from '../../engine/repair/file-states';
import type { Repair } from '../../engine/repair/repair-files';
import type { RebuildChoices, RepairRequest, Reports } from '../../engine/repair/requests';
import { timeRange, type RangeOptions } from '../../engine/repair/time-range';
import { describeRebuild, describeReplay, describeRepair } from './describe-repair';

export interface RepairCommandOptions extends GlobalOptions, RangeOptions, RebuildChoices {
  readonly env?: string;
  readonly remove?: string;
  readonly here?: boolean;
  readonly detach?: boolean;
  readonly attach?: boolean;
  readonly concurrency?: number;
}

/** How one command repairs each kind of dataset. */
interface Repairs {
  stream(target: Target, stream: Stream): Promise<string>;
  files(target: Target, dataset: FileDataset): Promise<Repair>;
}

const IN_AWS = ['here', 'detach', 'attach', 'concurrency'] as const;

function checkUsage(dataset: Dataset, options: RepairCommandOptions): void {
  const { env, concurrency = 1 } = options;
  const given = IN_AWS.find((name) => options[name] !== undefined);
  if (given && (env === undefined || dataset.kind !== 'stream'))
    throw new UsageError(`--${given} applies to a stream in an environment, with --env.`);
  if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > REPAIR_CONCURRENCY.most)
    throw new UsageError(`--concurrency takes a whole number from 1 to ${REPAIR_CONCURRENCY.most}.`);
}

async function attach(target: Target, stream: Stream): Promise<string> {
  const [{ follow, latestRepair }, { reportOf }] = await Promise.all([
    import('../../engine/repair/deployed-repair'),
    import('../../engine/repair/run-repair'),
  ]);
  const latest = await latestRepair(target, stream);
  if (!latest) throw new LakewrightError(`stream "${stream.name}" has had no replay or rebuild in AWS.`);
  const { kind, holding, dryRun } = latest;
  if (kind !== 'replay' && kind !== 'rebuild')
    throw new LakewrightError(
      `The latest work on stream "${stream.name}" is an ${kind}, which --attach does not follow.`,
    );
  console.error(`Following the ${kind} ${holding.holder}`);
  const report = reportOf(await follow(target, stream, holding.holder)) as Reports[typeof kind];
  return describeRepair(kind, stream.name, report, dryRun);
}

async function detach(target: Target, stream: Stream, request: RepairRequest, concurrency?: number): Promise<string> {
  return (await import('../../engine/repair/deployed-repair')).start(target, stream, request, concurrency);
}

async function carryOut(
  target: Target,
  dataset: Dataset,
  options: RepairCommandOptions,
  repairs: Repairs,
): Promise<Repair> {
  switch (dataset.kind) {
    case 'stream':
      return {
        lines: [await (options.attach ? attach(target, dataset) : repairs.stream(target, dataset))],
        failures: [],
      };
    case 'files':
    case 'folder':
      return repairs.files(target, dataset);
  }
}

async function repair(name: string, options: RepairCommandOptions, repairs: Repairs): Promise<void> {
  const target = await openTarget(options);
  const dataset = findDeclared(target.project.platform.datasets, name);
  checkUsage(dataset, options);
  if (!options.dryRun) target.willWrite?.(dataset);
  const repaired = await carryOut(target, dataset, options, repairs);
  console.log(repaired.lines.join('\n'));
  const failures = [...repaired.failures];
  // In an environment, each table has a schedule that does this.
  if (target.local && !options.dryRun)
    failures.push(...(await (await import('../tables/refresh')).refreshAfter(target, [dataset])));
  if (failures.length > 0) throw new LakewrightError(failures.join('\n'));
}

export function replay(name: string, options: RepairCommandOptions): Promise<void> {
  const range = timeRange(options);
  const { dryRun, concurrency } = options;
  return repair(name, options, {
    async stream(target, stream) {
      const { replayStream, replaysBySending } = await import('../../engine/repair/replay-stream');
      if (!options.detach)
        return describeReplay(name, await replayStream(target, stream, { ...options, range }), dryRun);
      if (replaysBySending(target, stream))
        throw new UsageError(
          `stream "${name}" is stored as ORC, so its replay runs on this machine. Leave out --detach.`,
        );
      return detach(target, stream, { kind: 'replay', range, dryRun }, concurrency);
    },
    files: async (target, dataset) =>
      (await import('../../engine/repair/repair-files')).replayFiles(target, dataset, range, options),
  });
}

export function rebuild(name: string, options: RepairCommandOptions): Promise<void> {
  return repair(name, options, {
    async stream(target, stream) {
      if (options.remove !== undefined)
        throw new UsageError(`--remove takes a file's rows out, and "${name}" is a stream. Use --exclude.`);
      const { rebuildRequest, rebuildStream } = await import('../../engine/repair/rebuild-stream');
      if (options.detach)
        return detach(target, stream, await rebuildRequest(target, stream, options), options.concurrency);
      return describeRebuild(name, await rebuildStream(target, stream, options), options.dryRun);
    },
    async files(target, dataset) {
      if (options.exclude !== undefined) {
        throw new UsageError(
          `--exclude applies to streams. Upload a corrected file to "${name}", or take one out with --remove.`,
        );
      }
      const { rebuildFiles, removeRows } = await import('../../engine/repair/repair-files');
      return options.remove === undefined
        ? rebuildFiles(target, dataset, options)
        : removeRows(target, dataset, options.remove, options);
    },
  });
}
