import { declared, type Declaration } from '../core/declaration';
import { Faults } from '../core/faults';
import { anything, either, flag, list, listOf, matching, oneOf, record, rule, wholeNumber } from '../core/rules';
import { readQuickSightSettings, type QuickSightOptions, type QuickSightSettings } from '../dashboards/settings';
import { readImports, type Import, type ImportOptions } from '../files/file-imports';
import type { Stream } from '../streams/stream';
import { readTuning, TUNING_RULES, type Tuning, type TuningOptions } from '../streams/tuning';
import { readWarehouseSettings, type WarehouseOptions, type WarehouseSettings } from '../warehouse/settings';
import { extension, type Extension } from './extension';
import { readFeeds, type Feed } from './feeds';
import { isDeclaration } from './kinds';
import { isLeftOut } from './left-out';
import { QUOTA_RULES, type Quotas } from './quotas';

export interface TerraformCloud {
  /** The organization that holds the workspaces. */
  readonly organization: string;
  /** @default 'Default Project' */
  readonly project: string;
  /** @default 'app.terraform.io' */
  readonly hostname: string;
}

export interface EnvironmentOptions {
  /** Terraform refuses credentials for any other account. */
  readonly account: string;
  /** The AWS region, such as `'us-east-1'`. */
  readonly region: string;
  /** Lets `destroy` delete the environment with its data. @default false */
  readonly disposable?: boolean;
  /** Keep state, and run, in Terraform Cloud. @default state in S3, in the bootstrap stack's bucket */
  readonly terraformCloud?: Pick<TerraformCloud, 'organization'> & Partial<TerraformCloud>;
  /**
   * The repository whose GitHub Actions may assume the plan and apply roles, as `owner@id/name@id`. One that was made
   * before 15 July 2026, and has not opted in to ids, can be `owner/name`. @default none
   */
  readonly githubRepository?: string;
  /** An account holds one OIDC provider per issuer. Set false where it exists already. @default true */
  readonly createOidcProvider?: boolean;
  /** Added to every resource, beside Platform, Environment and ManagedBy. @default none */
  readonly tags?: Readonly<Record<string, string>>;
  /** Your own KMS key. @default a new key */
  readonly kmsKeyArn?: string;
  /** Email addresses, https:// endpoints, or SQS or Lambda ARNs. @default none */
  readonly alarmSubscribers?: readonly string[];
  /** The most that one Athena query may scan. @default 100 */
  readonly scanLimitGigabytes?: number;
  /** The most that one statement of a derived table or check may scan. @default 1000 */
  readonly refreshScanLimitGigabytes?: number;
  /** @default 365 */
  readonly logRetentionDays?: number;
  /** Register the lake with Lake Formation and grant through it. @default false */
  readonly lakeFormation?: boolean;
  /** The Redshift cluster. @default none */
  readonly warehouse?: WarehouseOptions;
  /** Who owns and reads the dashboards. @default no QuickSight resources */
  readonly quicksight?: QuickSightOptions;
  /** This environment's capacity, buffering and retention for some streams. @default as each stream declares */
  readonly tuning?: readonly ({ readonly dataset: Stream } & TuningOptions)[];
  /** Existing buckets from which file sets and folders take their uploads. @default none */
  readonly imports?: readonly ImportOptions[];
  /** Existing Kinesis streams from which streams take records. @default none */
  readonly feeds?: readonly Feed[];
  /** Datasets or other declarations that this environment does not have, nor whatever uses them. @default none */
  readonly without?: readonly Declaration[];
  /** Your own CDKTF resources, from `extendLake` and its like in `lakewright/cdktf`. @default none */
  readonly extensions?: readonly Extension[];
  /**
   * Quotas that AWS has raised for this account, so that synth warns at the right point.
   * @default AWS's default quotas
   */
  readonly quotas?: Partial<Quotas>;
  /**
   * The escape hatch: Terraform arguments to merge into any resource, by its address. They are not escaped.
   * @default none
   */
  readonly overrides?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
}

type Defaulted =
  | 'disposable'
  | 'createOidcProvider'
  | 'tags'
  | 'alarmSubscribers'
  | 'scanLimitGigabytes'
  | 'refreshScanLimitGigabytes'
  | 'logRetentionDays'
  | 'lakeFormation'
  | 'feeds'
  | 'without'
  | 'extensions'
  | 'quotas'
  | 'overrides';

export interface Environment
  extends
    Pick<EnvironmentOptions, 'account' | 'region' | 'githubRepository' | 'kmsKeyArn'>,
    Required<Pick<EnvironmentOptions, Defaulted>> {
  readonly name: string;
  /** As it was given, where that was with ids. `githubRepository` is always `owner/name`. */
  readonly githubRepositoryWithIds?: string;
  readonly terraformCloud?: TerraformCloud;
  readonly warehouse?: WarehouseSettings;
  readonly quicksight?: QuickSightSettings;
  readonly tuning: ReadonlyMap<Stream, Partial<Tuning>>;
  readonly imports: readonly Import[];
  readonly faults: readonly string[];
}

export const placeName = matching(
  /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/,
  'lower-case letters, digits and single hyphens, starting with a letter',
);

const RULES = {
  account: matching(/^\d{12}$/, "12 digits as text, like '111111111111'"),
  region: matching(/^[a-z]{2,4}(-[a-z]+)+-\d+$/, "a region like 'us-east-1'"),
  disposable: flag,
  terraformCloud: anything,
  githubRepository: matching(
    /^([\w.-]+\/[\w.-]+|[\w.-]+@\d+\/[\w.-]+@\d+)$/,
    "a repository like 'owner@123/name@456' or 'owner/name'",
  ),
  createOidcProvider: flag,
  tags: record,
  kmsKeyArn: either(
    matching(/^arn:[\w-]+:kms:[\w-]+:\d{12}:key\/[\w-]+$/, "a key's ARN, not an alias"),
    rule<string>('a CDKTF token', (value) => String(value).startsWith('${TfToken[')),
  ),
  alarmSubscribers: listOf(
    matching(
      /^([^\s@:]+@[^\s@]+\.[^\s@]+|https:\/\/\S+|arn:[\w-]+:(sqs|lambda):\S+)$/,
      'an email address, an https:// endpoint, or an SQS or Lambda ARN',
    ),
  ),
  scanLimitGigabytes: wholeNumber(1, 1_000_000),
  refreshScanLimitGigabytes: wholeNumber(1, 1_000_000),
  logRetentionDays: oneOf(
    1,
    3,
    5,
    7,
    14,
    30,
    60,
    90,
    120,
    150,
    180,
    365,
    400,
    545,
    731,
    1096,
    1827,
    2192,
    2557,
    2922,
    3288,
    3653,
  ),
  lakeFormation: flag,
  warehouse: anything,
  quicksight: anything,
  tuning: list,
  imports: list,
  feeds: list,
  without: listOf(rule<Declaration>('a declaration, such as a stream', isDeclaration)),
  extensions: listOf(extension),
  quotas: anything,
  overrides: record,
};

export function readEnvironment(name: string, input: unknown): Environment {
  const faults = new Faults(`environment "${name}"`);
  faults.value('the name', name, placeName);
  const { terraformCloud, warehouse, quicksight, tags, tuning, imports, quotas, overrides, ...plain } = faults.options(
    '',
    input,
    RULES,
    ['account', 'region'],
  );
  const keyRegion = plain.kmsKeyArn?.split(':')[3];
  if (keyRegion && plain.region && keyRegion !== plain.region) {
    faults.add(`kmsKeyArn is a key in ${keyRegion}. Use one in ${plain.region}.`);
  }
  for (const [address, values] of Object.entries(overrides ?? {}))
    faults.value(`overrides["${address}"]`, values, record);
  const environment: Environment = {
    name,
    account: '',
    region: '',
    disposable: false,
    createOidcProvider: true,
    alarmSubscribers: [],
    scanLimitGigabytes: 100,
    refreshScanLimitGigabytes: 1000,
    logRetentionDays: 365,
    lakeFormation: false,
    without: [],
    extensions: [],
    ...plain,
    githubRepository: plain.githubRepository?.replace(/@\d+/g, ''),
    githubRepositoryWithIds: plain.githubRepository?.includes('@') ? plain.githubRepository : undefined,
    terraformCloud: terraformCloud === undefined ? undefined : readTerraformCloud(faults, terraformCloud),
    warehouse: warehouse === undefined ? undefined : readWarehouseSettings(faults, warehouse),
    quicksight: quicksight === undefined ? undefined : readQuickSightSettings(faults, quicksight),
    tags: readTags(faults, tags ?? {}),
    feeds: readFeeds(faults, plain.feeds ?? [], plain.account, plain.region),
    tuning: readStreamTuning(faults, tuning ?? []),
    imports: readImports(faults, imports ?? [], plain.account),
    quotas: faults.options('quotas', quotas, QUOTA_RULES),
    overrides: (overrides ?? {}) as Environment['overrides'],
    faults: faults.found,
  };
  refuseSettingsOfLeftOut(faults, environment);
  return environment;
}

function refuseSettingsOfLeftOut(faults: Faults, environment: Environment): void {
  const { tuning, imports, feeds, quicksight } = environment;
  const named = {
    tuning: [...tuning.keys()],
    imports: imports.map(({ dataset }) => dataset),
    feeds: feeds.map(({ dataset }) => dataset),
    'quicksight.share': quicksight?.share.map(({ dashboard }) => dashboard) ?? [],
  };
  for (const [option, declarations] of Object.entries(named)) {
    for (const { kind, name } of declarations.filter((each) => isLeftOut(each, environment))) {
      faults.add(`${option} names ${kind} "${name}", which "without" leaves out. Remove that entry.`);
    }
  }
}

function readTerraformCloud(faults: Faults, input: unknown): TerraformCloud {
  // These go into a trust policy's StringLike, where * and ? would widen it.
  const name = matching(/^[\w][\w .-]*$/, 'letters, digits, spaces, dots, hyphens and underscores');
  const rules = { organization: name, project: name, hostname: matching(/^[a-z0-9.-]+$/, 'a host name') };
  const given = faults.options('terraformCloud', input, rules, ['organization']);
  return { organization: '', project: 'Default Project', hostname: 'app.terraform.io', ...given };
}

// AWS allows 50, and Lakewright adds its own.
const MOST_TAGS = 45;

function readTags(faults: Faults, tags: Record<string, unknown>): Record<string, string> {
  const allowed = 'letters, digits, spaces and _ . : / = + - @';
  const key = matching(/^(?!aws:)[\p{L}\p{N} _.:/=+@-]{1,128}$/iu, `up to 128 ${allowed}, not starting with "aws:"`);
  const value = matching(/^[\p{L}\p{N} _.:/=+@-]{0,256}$/u, `text of up to 256 ${allowed}`);
  const entries = Object.entries(tags);
  if (entries.length > MOST_TAGS) faults.add(`tags has ${entries.length} entries. Use at most ${MOST_TAGS}.`);
  for (const [name, content] of entries) {
    faults.value('a key in tags', name, key);
    faults.value(`tags.${name}`, content, value);
  }
  return tags as Record<string, string>;
}

function readStreamTuning(faults: Faults, entries: readonly unknown[]): Map<Stream, Partial<Tuning>> {
  const tuning = new Map<Stream, Partial<Tuning>>();
  entries.forEach((entry, index) => {
    const path = `tuning[${index}]`;
    const rules = { dataset: declared<Stream>('stream'), ...TUNING_RULES };
    const { dataset, ...options } = faults.options(path, entry, rules, ['dataset']);
    if (!dataset) return;
    if (tuning.has(dataset)) faults.add(`tuning lists stream "${dataset.name}" twice. Merge the entries.`);
    tuning.set(dataset, readTuning(faults, `${path}.`, options, dataset.source));
  });
  return tuning;
}

export function tuningOf(dataset: Stream, environment: Environment): Tuning {
  return { ...dataset.tuning, ...environment.tuning.get(dataset) };
}
