import { platform } from 'lakewright';
import shipped from '../../lakewright.config';
import { probeDeclarations } from './probes';

export interface Place {
  readonly environment: string;
  readonly account: string;
  readonly region: string;
  /** A QuickSight user or group to own the dashboards. Without one, there are none. */
  readonly quicksightOwner?: string;
  readonly serverless?: boolean;
  readonly widened?: boolean;
}

/** The bootstrap's roles, made for the account's own administrators in place of a repository. */
function ownRoles(account: string) {
  const Statement = [{ Effect: 'Allow', Principal: { AWS: account }, Action: 'sts:AssumeRole' }];
  const trust = { assume_role_policy: JSON.stringify({ Version: '2012-10-17', Statement }) };
  return {
    githubRepository: 'example/unused',
    createOidcProvider: false,
    overrides: { 'aws_iam_role.bootstrap-plan': trust, 'aws_iam_role.bootstrap-apply': trust },
  };
}

/** The shipped declarations and the probes', in one disposable environment. */
export function disposablePlatform({ environment, account, region, quicksightOwner, serverless, widened }: Place) {
  const { datasets, tables, checks, views, queries, warehouse, readers, dashboards } = shipped;
  const probed = probeDeclarations(widened);
  const quicksight = quicksightOwner ? { owners: [quicksightOwner] } : undefined;
  return platform({
    name: 'lw',
    environments: {
      [environment]: {
        account,
        region,
        disposable: true,
        logRetentionDays: 1,
        warehouse: serverless ? { serverless: {} } : {},
        quicksight,
        ...ownRoles(account),
      },
    },
    datasets: [...datasets, ...probed.datasets],
    tables: [...tables, ...probed.tables],
    checks,
    views,
    queries,
    warehouse: [...warehouse, ...probed.warehouse],
    readers,
    dashboards,
  });
}
