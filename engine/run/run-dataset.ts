import { UsageError } from '../../model/core/errors';
import type { Dataset } from '../../model/platform/platform';
import { identifiesPeople } from '../../model/privacy/subjects';
import type { RunSummary } from '../core/run-summary';
import type { Target } from '../core/target';
import { withDatasetLease } from '../repair/dataset-lease';
import type { RunOptions } from '../stream-runs/run-stream';

/** Lands files in a dataset of the local lake. */
export async function landFiles(
  target: Target,
  dataset: Dataset,
  paths: readonly string[],
  options: RunOptions = {},
): Promise<RunSummary> {
  const leased = (work: () => Promise<RunSummary>): Promise<RunSummary> => {
    if (options.changed === 'append')
      throw new UsageError(
        `--append applies to streams. In "${dataset.name}", a file always replaces its earlier upload.`,
      );
    return withDatasetLease(target, dataset, 'run', work);
  };
  switch (dataset.kind) {
    case 'stream':
      return (await import('../stream-runs/run-stream')).runStream(target, dataset, paths, options);
    case 'folder': {
      const { runFolder } = await import('../discovery/run-folder');
      return leased(() => runFolder(target, dataset, paths));
    }
    case 'files': {
      const { runFiles } = await import('../landing/run-files');
      const summary = await leased(() => runFiles(target, dataset, paths));
      if (identifiesPeople(dataset)) await (await import('../privacy/local-erasure')).sweepLocally(target, dataset);
      return summary;
    }
  }
}

/** Brings the warehouse tables that follow a dataset up to date. Only a file set has any. */
export async function loadWarehouse(target: Target, dataset: Dataset): Promise<RunSummary[]> {
  return dataset.kind === 'files' ? (await import('../warehouse/run-warehouse')).runWarehouse(target, dataset) : [];
}

/** Does both. The first summary is the dataset's, and the others are the warehouse's. */
export async function runDataset(
  target: Target,
  dataset: Dataset,
  paths: readonly string[],
  options: RunOptions = {},
): Promise<RunSummary[]> {
  return [await landFiles(target, dataset, paths, options), ...(await loadWarehouse(target, dataset))];
}
