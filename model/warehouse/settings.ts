import type { Faults } from '../core/faults';
import {
  anything,
  duration,
  either,
  flag,
  isRecord,
  listOf,
  matching,
  oneOf,
  rule,
  schedule,
  wholeNumber,
  type Duration,
  type Rule,
  type Schedule,
} from '../core/rules';

/** The least and the most nodes that a new cluster may have. */
const NODE_COUNTS = {
  'ra3.large': [1, 16],
  'ra3.xlplus': [1, 16],
  'ra3.4xlarge': [2, 32],
  'ra3.16xlarge': [2, 128],
} as const;
type NodeType = keyof typeof NODE_COUNTS;

/** A VPC for the warehouse alone, with no route to the internet. */
export interface NewVpc {
  /** A /16 to /22 block. @default '10.80.0.0/22' */
  readonly cidr?: string;
  /** Two to four, and for Serverless at least three. @default the region's first two, or three */
  readonly availabilityZones?: readonly string[];
}

/** Your own VPC, with DNS support and DNS host names on. */
export interface ExistingVpc {
  /** As in 'vpc-0a1b2c3d'. */
  readonly vpcId: string;
  /** Private subnets in two zones or more, and for Serverless in three. */
  readonly subnetIds: readonly string[];
  /** The subnets' route tables. Lakewright then adds the S3 and Glue endpoints. @default none, which needs `hasEndpoints` */
  readonly routeTableIds?: readonly string[];
  /** In place of `routeTableIds`: the subnets reach S3 and Glue already. @default false */
  readonly hasEndpoints?: boolean;
}

/** Capacity is in Redshift Processing Units (RPUs). */
export interface ServerlessOptions {
  /** What each query starts with: 4, where the region has it, or a multiple of 8. @default 8 */
  readonly baseCapacity?: number;
  /** The most that Redshift scales to. @default four times the base */
  readonly maxCapacity?: number;
  /** Past this, Redshift refuses every query until the month ends. @default 1000 */
  readonly monthlyRpuHours?: number;
}

export interface WarehouseOptions {
  /** Redshift Serverless in place of a cluster. It is billed only while it works. @default a cluster */
  readonly serverless?: ServerlessOptions;
  /** @default 'ra3.large' */
  readonly nodeType?: NodeType;
  /** @default the fewest that the node type allows */
  readonly nodes?: number;
  /** @default a new VPC */
  readonly network?: NewVpc | ExistingVpc;
  /** Security groups and CIDR blocks that may connect. The ELT needs none. @default none */
  readonly clients?: readonly string[];
  /** How long automatic snapshots are kept, from 1 to 35. @default 7 */
  readonly snapshotDays?: number;
  /** Runs beside those that landed files start. They repair what a failed run left. @default '1 hour' */
  readonly schedule?: Schedule | false;
  /** When a load or an export is cancelled. @default '1 hour' */
  readonly statementTimeout?: Duration;
  /** Removes the cluster after a final snapshot, and keeps what a restore needs, such as its key. Serverless keeps its data. @default false */
  readonly retired?: boolean;
  /** The name of the snapshot that a new cluster starts from. It does nothing to a running one. @default none */
  readonly restoreFrom?: string;
}

export interface WarehouseSettings extends Required<
  Omit<WarehouseOptions, 'schedule' | 'statementTimeout' | 'restoreFrom' | 'serverless'>
> {
  readonly serverless?: Required<ServerlessOptions>;
  readonly restoreFrom?: string;
  /** An EventBridge Scheduler expression. */
  readonly schedule?: string;
  readonly statementSeconds: number;
}

export const DEFAULT_BASE_CAPACITY = 8;

const CLUSTER_OPTIONS = ['nodeType', 'nodes', 'snapshotDays', 'restoreFrom'] as const;
const ZONES = { two: 2, three: 3 } as const;

const OCTET = '(25[0-5]|2[0-4]\\d|1?\\d?\\d)';
const cidr = (sizes: string, expected: string): Rule<string> =>
  matching(new RegExp(`^(${OCTET}\\.){3}${OCTET}/(${sizes})$`), expected);
const id = (kind: string): Rule<string> =>
  matching(new RegExp(`^(${kind}-[0-9a-f]+|\\$\\{TfToken\\[.+)$`), `an id like '${kind}-0123abcd'`);

export function readWarehouseSettings(faults: Faults, input: unknown): WarehouseSettings {
  const options = faults.options('warehouse', input, {
    nodeType: oneOf(...(Object.keys(NODE_COUNTS) as NodeType[])),
    serverless: anything,
    nodes: anything,
    network: anything,
    clients: listOf(either(id('sg'), cidr('[89]|[12]\\d|3[0-2]', "a block from /8 to /32, like '10.1.0.0/16'"))),
    snapshotDays: wholeNumber(1, 35),
    schedule: either(
      schedule,
      rule<false>('false', (value) => value === false),
    ),
    statementTimeout: duration('1 minute', '6 hours'),
    retired: flag,
    restoreFrom: matching(/^(rs:)?[a-z][a-z0-9-]{0,254}$/, "a snapshot's name, like 'acme-prod-final'"),
  });
  const { nodeType = 'ra3.large', clients = [], snapshotDays = 7, statementTimeout = 3600 } = options;
  const [fewest, most] = NODE_COUNTS[nodeType];
  const { network = {}, nodes = fewest } = options;
  const serverless = options.serverless === undefined ? undefined : readServerless(faults, options.serverless);
  for (const name of serverless ? CLUSTER_OPTIONS.filter((each) => options[each] !== undefined) : []) {
    faults.add(`warehouse.${name} is for a cluster. Remove it, or remove warehouse.serverless.`);
  }
  const zones = serverless ? 'three' : 'two';
  return {
    serverless,
    nodeType,
    nodes: faults.value('warehouse.nodes', nodes, wholeNumber(fewest, most)) ?? fewest,
    network:
      isRecord(network) && ('vpcId' in network || 'subnetIds' in network)
        ? readExistingVpc(faults, network, zones)
        : readNewVpc(faults, network, zones),
    clients: [...new Set(clients)],
    snapshotDays,
    schedule: options.schedule === false ? undefined : (options.schedule ?? 'rate(60 minutes)'),
    statementSeconds: statementTimeout,
    retired: options.retired ?? false,
    restoreFrom: options.restoreFrom,
  };
}

function readServerless(faults: Faults, input: unknown): Required<ServerlessOptions> {
  const capacity = (most: number): Rule<number> =>
    rule(
      `4, or a multiple of 8 up to ${most}`,
      (value) => value === 4 || (wholeNumber(8, most).read(value) ?? 1) % 8 === 0,
    );
  const rules = {
    baseCapacity: capacity(512),
    maxCapacity: capacity(5632),
    monthlyRpuHours: wholeNumber(1, 10_000_000),
  };
  const given = faults.options('warehouse.serverless', input, rules);
  const { baseCapacity = DEFAULT_BASE_CAPACITY, maxCapacity = 4 * baseCapacity, monthlyRpuHours = 1000 } = given;
  if (maxCapacity < baseCapacity) {
    faults.add(`warehouse.serverless.maxCapacity is ${maxCapacity}. Use at least the base capacity, ${baseCapacity}.`);
  }
  return { baseCapacity, maxCapacity, monthlyRpuHours };
}

function readNewVpc(faults: Faults, input: unknown, fewest: keyof typeof ZONES): NewVpc {
  const vpc = faults.options('warehouse.network', input, {
    cidr: cidr('1[6-9]|2[0-2]', "a block from /16 to /22, like '10.80.0.0/22'"),
    availabilityZones: listOf(matching(/^[a-z-]+-\d+[a-z]$/, "a zone like 'us-east-1a'")),
  });
  const zones = vpc.availabilityZones;
  if (zones && (new Set(zones).size !== zones.length || zones.length < ZONES[fewest] || zones.length > 4)) {
    faults.add(`warehouse.network.availabilityZones must list ${fewest} to four different zones.`);
  }
  const [, third = 0, fourth = 0, size = 16] = /\.(\d+)\.(\d+)\/(\d+)$/.exec(vpc.cidr ?? '')?.map(Number) ?? [];
  if ((third * 256 + fourth) % 2 ** (32 - size) !== 0) {
    faults.add(`warehouse.network.cidr is "${vpc.cidr}", which is not the first address of its block.`);
  }
  return vpc;
}

function readExistingVpc(faults: Faults, input: unknown, fewest: keyof typeof ZONES): ExistingVpc {
  const rules = {
    vpcId: id('vpc'),
    subnetIds: listOf(id('subnet')),
    routeTableIds: listOf(id('rtb')),
    hasEndpoints: flag,
  };
  const vpc = faults.options('warehouse.network', input, rules, ['vpcId', 'subnetIds']);
  if (vpc.subnetIds && new Set(vpc.subnetIds).size < ZONES[fewest]) {
    faults.add(`warehouse.network.subnetIds must list private subnets in ${fewest} zones or more.`);
  }
  if (Boolean(vpc.routeTableIds?.length) === Boolean(vpc.hasEndpoints)) {
    faults.add(
      'warehouse.network must say how the cluster reaches S3 and Glue. ' +
        'Give either routeTableIds, for Lakewright to add endpoints, or hasEndpoints: true.',
    );
  }
  return { vpcId: '', subnetIds: [], ...vpc };
}
