import type { Declaration } from '../core/declaration';
import type { WarehouseDeclaration } from '../warehouse/declarations';
import { namedBy } from '../warehouse/subqueries';
import type { Deployment } from './deployment';
import type { Environment } from './environment';
import { narrowed } from './kinds';
import type { Platform } from './platform';

/** Whether an environment leaves a declaration out: it is listed in `without`, or uses something that is left out. */
export function isLeftOut(
  declaration: Declaration,
  environment: Pick<Environment, 'without'>,
  warehouse: readonly WarehouseDeclaration[] = [],
): boolean {
  const reached = new Set([declaration]);
  for (const each of reached) {
    const user = narrowed(each);
    for (const used of user.kind === 'export' ? namedBy(user, warehouse) : user.uses) reached.add(used);
  }
  return environment.without.some((each) => reached.has(each));
}

/** The platform as one environment has it. The lock and the local lake always see all of it. */
export function platformIn(platform: Platform, environment: Environment): Platform {
  const kept = <T extends Declaration>(list: readonly T[]): T[] =>
    list.filter((each) => !isLeftOut(each, environment, platform.warehouse));
  return {
    kind: platform.kind,
    name: platform.name,
    environments: platform.environments,
    declarations: kept(platform.declarations),
    datasets: kept(platform.datasets),
    tables: kept(platform.tables),
    checks: kept(platform.checks),
    views: kept(platform.views),
    queries: kept(platform.queries),
    warehouse: kept(platform.warehouse),
    dashboards: kept(platform.dashboards),
    readers: kept(platform.readers),
  };
}

/** A deployment with only what is in its environment on AWS. */
export const asDeployed = (deployment: Deployment): Deployment => ({
  ...deployment,
  platform: platformIn(deployment.platform, deployment.environment),
});
