import { expiryOf } from '../core/expiry';
import { identifiesPeople } from '../privacy/subjects';
import { STREAM_SOURCES } from '../streams/sources';
import { contentsOf } from '../warehouse/declarations';
import type { Deployment } from './deployment';
import { tuningOf, type Environment } from './environment';
import type { Platform } from './platform';
import { DEFAULT_QUOTAS, QUOTA_NAMES, type Quotas } from './quotas';

// Upper bounds, which a test holds to what synth makes.
const SHARED = { roles: 17, policies: 12 };
const ROLES_OF_KIND: Readonly<Record<string, number>> = {
  stream: 3,
  files: 4,
  folder: 6,
  readers: 1,
  export: 1,
  dashboard: 2,
};
const ROLES_OF_POLLER = 2;
const ROLES_OF_EXPIRY = 2;
const ROLES_OF_ERASURE = { shared: 2, dataset: 2 };
const ROLES_OF_SPECTRUM_VIEWS = 3;
const ROLES_OF_IMPORT = 4;
const POLICIES_OF_READERS = 10;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** The most that one environment takes of each quota. */
export function quotaNeeds({ platform, environment }: Pick<Deployment, 'platform' | 'environment'>): Quotas {
  const streams = platform.datasets.filter((dataset) => dataset.kind === 'stream');
  const shards = streams
    .filter(({ source }) => STREAM_SOURCES[source].hasShards)
    .map((stream) => tuningOf(stream, environment).shards ?? 0);
  const pollers = streams.filter(({ poller }) => poller).length;
  const personal = platform.datasets.filter((dataset) => 'columns' in dataset && identifiesPeople(dataset)).length;
  return {
    firehoseStreams: streams.length + environment.feeds.length,
    onDemandStreams: shards.filter((count) => count === 0).length,
    shards: sum(shards),
    iamRoles:
      SHARED.roles +
      sum(platform.declarations.map(({ kind }) => ROLES_OF_KIND[kind] ?? 0)) +
      pollers * ROLES_OF_POLLER +
      platform.datasets.filter(expiryOf).length * ROLES_OF_EXPIRY +
      (personal > 0 ? ROLES_OF_ERASURE.shared + personal * ROLES_OF_ERASURE.dataset : 0) +
      (contentsOf(platform.warehouse).views.length > 0 ? ROLES_OF_SPECTRUM_VIEWS : 0) +
      environment.feeds.length +
      environment.imports.length * ROLES_OF_IMPORT,
    iamPolicies: SHARED.policies + platform.datasets.length + platform.readers.length * POLICIES_OF_READERS,
  };
}

const NEAR = 0.8;

/** Environments that share an account share its quotas: IAM's in every region, the others within one. */
export function quotaWarnings(platform: Platform): string[] {
  const warnings = platform.environments.flatMap((environment) =>
    (Object.keys(DEFAULT_QUOTAS) as (keyof Quotas)[]).flatMap((quota) => {
      const shares = ({ account, region }: Environment): boolean =>
        account === environment.account && (quota.startsWith('iam') || region === environment.region);
      const sharing = platform.environments.filter(shares);
      const needed = sum(sharing.map((each) => quotaNeeds({ platform, environment: each })[quota]));
      const allowed = Math.max(...sharing.map(({ quotas }) => quotas[quota] ?? 0)) || DEFAULT_QUOTAS[quota];
      if (needed < allowed * NEAR) return [];
      return (
        `${sharing.map(({ name }) => name).join(' and ')}: up to ${needed} ${QUOTA_NAMES[quota]}, against a quota of ${allowed} ` +
        `in account ${environment.account}. Have AWS raise it, then set quotas.${quota} in the environment.`
      );
    }),
  );
  return [...new Set(warnings)];
}
