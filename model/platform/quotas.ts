import { wholeNumber } from '../core/rules';

export interface Quotas {
  /** @default 50 */
  readonly firehoseStreams: number;
  /** Kinesis streams on demand. @default 50 */
  readonly onDemandStreams: number;
  /** Provisioned Kinesis shards. @default 200 */
  readonly shards: number;
  /** @default 1000 */
  readonly iamRoles: number;
  /** @default 1500 */
  readonly iamPolicies: number;
}

/** The lowest default of any region. */
export const DEFAULT_QUOTAS: Quotas = {
  firehoseStreams: 50,
  onDemandStreams: 50,
  shards: 200,
  iamRoles: 1000,
  iamPolicies: 1500,
};

export const QUOTA_NAMES: Readonly<Record<keyof Quotas, string>> = {
  firehoseStreams: 'Firehose streams',
  onDemandStreams: 'on-demand Kinesis streams',
  shards: 'provisioned Kinesis shards',
  iamRoles: 'IAM roles',
  iamPolicies: 'IAM policies',
};

const positive = wholeNumber(1, 1_000_000);

export const QUOTA_RULES = {
  firehoseStreams: positive,
  onDemandStreams: positive,
  shards: positive,
  iamRoles: positive,
  iamPolicies: positive,
};
