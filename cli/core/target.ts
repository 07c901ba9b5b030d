import { statSync } from 'node:fs';
import { join } from 'node:path';
import { LakewrightError } from '../../model/core/errors';
import { deployment } from '../../model/platform/deployment';
import type { Environment } from '../../model/platform/environment';
import { asDeployed } from '../../model/platform/left-out';
import { FolderStore } from '../../runtime/folder-store';
import { LakeLock } from './lake-lock';
import type { GlobalOptions } from './options';
import { loadProject } from './project';
import type { Project, Target } from '../../engine/core/target';

export function localTarget(project: Project, lakeFolder: string): Target {
  const { platform, layout } = project;
  return {
    project,
    deployment: deployment(platform, (platform.environments[0] as Environment).name, layout),
    local: true,
    store: (purpose) => new FolderStore(join(lakeFolder, purpose)),
  };
}

/** Refuses a lake whose files today's declarations would misread. */
export function openLocalLake(project: Project, lakeFolder: string): Target {
  if (statSync(lakeFolder, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new LakewrightError(`${lakeFolder} is a file. The local lake needs a folder.`);
  const lock = new LakeLock(lakeFolder, project.layout);
  const layout = lock.layoutFor(project.platform.datasets);
  return { ...localTarget({ ...project, layout }, lakeFolder), willWrite: (dataset) => lock.note(dataset) };
}

/** The environment that `--env` names, once the credentials are known to be its own, or without it the local lake. */
export async function openTarget(
  { config, lake, env }: GlobalOptions & { readonly env?: string },
  project = loadProject(config),
): Promise<Target> {
  if (env === undefined) return openLocalLake(project, lake);
  const deployed = asDeployed(deployment(project.platform, env, project.layout));
  await (await import('./account')).assertAccount(deployed.environment);
  const { S3Store } = await import('../../runtime/s3-store');
  const { region } = deployed.environment;
  return {
    project: { ...project, platform: deployed.platform },
    deployment: deployed,
    local: false,
    store: (purpose) => new S3Store(deployed.names.bucket(purpose), { region }),
  };
}
