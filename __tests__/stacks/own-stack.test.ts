import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TerraformOutput } from 'cdktf';
import { Construct } from 'constructs';
import { derivedTable, sql, stream } from 'lakewright';
import * as exported from 'lakewright/cdktf';
import { accepted } from '../../model/lock/lock';
import { readLock, writeLock } from '../../stacks/lock-file';
import { tempFolder } from '../support/files';
import { dependenciesOf } from '../support/iam';
import { ownStack, plainStack } from '../support/own-stack';
import { shippedStacks } from '../support/shipped';
import { testPlatform, unresolvedIn } from '../support/synth';

const { deployment, Lake, LakeAccess, lockedDeployment, Warehouse } = exported;

const ONE_OF_EACH = {
  Lake: 'aws_s3_bucket.lake-data',
  ManagedPolicy: 'aws_iam_policy.lake-mine',
  Dashboards: 'aws_quicksight_data_source.dashboard-source-athena',
  Warehouse: 'aws_glue_catalog_table.export-trip_facts',
  ReaderGroup: 'aws_athena_workgroup.readers-analysts',
  AthenaQuery: 'aws_athena_named_query.query-highest_temperature',
  AthenaView: 'aws_glue_catalog_table.view-fiji_open_seas_value',
  StreamPipeline: 'aws_kinesis_stream.stream-people',
  FilePipeline: 'aws_sfn_state_machine.files-fish_catch-workflow',
  FolderPipeline: 'aws_glue_crawler.folder-uploads-text',
  TableWriter: 'aws_glue_catalog_table.table-orders',
  Bootstrap: 'aws_iam_role.bootstrap-apply',
};

describe('every module in one plain stack', () => {
  const overrides = { 'aws_lambda_function.stream-people-validator': { memory_size: 2048 } };
  const { modules, stack, synth } = ownStack({ overrides, lakeFormation: false, tags: { CostCenter: 'data' } });
  for (const [name, address] of Object.entries(ONE_OF_EACH)) {
    const owner = modules[name].findLast((each) => address.includes(each.address)) ?? modules[name][0];
    owner.resource(address).addOverride('//.reached', name);
  }
  const arns = [modules.ReaderGroup[0].roleArn, modules.FolderPipeline[0].stateMachineArn];
  new TerraformOutput(stack, 'arns', { value: [...arns, modules.Bootstrap[0].roleArns.plan] });
  const mine = synth();

  test('these are all that is exported', () => {
    const classes = Object.keys(exported).filter((name) => /^[A-Z]/.test(name));
    expect(classes.sort()).toEqual([...Object.keys(modules), 'LakeAccess'].sort());
  });

  test.each(Object.entries(ONE_OF_EACH))('the escape hatch of %s reaches %s', (name, address) => {
    expect(mine.resources[address]['//'].reached).toBe(name);
    expect(() => modules[name][0].resource('aws_vpc.none')).toThrow('No resource has the address "aws_vpc.none"');
  });

  test("it has the addresses of Lakewright's own stacks", () => {
    const theirs = Object.entries(shippedStacks().stacks).flatMap(([name, { resources }]) =>
      name.startsWith('prod-') ? Object.keys(resources) : [],
    );
    expect(Object.keys(mine.resources)).toEqual(expect.arrayContaining(theirs));
  });

  test('each reference resolves, and each asset is there', () => {
    expect(unresolvedIn(mine)).toEqual([]);
    const assets = JSON.stringify(mine.json).match(/(?<=")assets\/[^"]+/g);
    expect(assets.length).toBeGreaterThan(10);
    expect(assets.filter((path) => !existsSync(join(mine.folder, path)))).toEqual([]);
  });

  test("what uses a module's ARN waits for its resource", () => {
    const attached = mine.ofType('aws_iam_role_policy_attachment').filter(({ role }) => role === 'mine');
    expect([...attached.map(({ policy_arn }) => policy_arn), ...mine.json.output.arns.value]).toEqual(
      Array(9).fill(expect.stringMatching(/^\$\{aws_[\w.-]+\.arn\}$/)),
    );
  });

  test.each([
    ['aws_glue_catalog_table.export-trip_facts', 'aws_glue_catalog_database.lake'],
    ['aws_quicksight_data_source.dashboard-source-athena', 'aws_athena_workgroup.lake'],
    ['aws_quicksight_data_source.dashboard-source-athena', 'aws_glue_catalog_table.stream-weather'],
    ['aws_quicksight_data_source.dashboard-source-redshift', 'aws_lambda_invocation.warehouse-setup'],
    ['aws_quicksight_data_source.dashboard-source-redshift', 'aws_quicksight_vpc_connection.warehouse'],
  ])('%s waits for %s, which it finds by name', (later, earlier) => {
    expect(dependenciesOf(mine, later)).toContain(earlier);
  });

  test("the environment's tags and overrides apply, although the provider is the user's", () => {
    const tags = { Platform: 'acme', Environment: 'prod', ManagedBy: 'lakewright', CostCenter: 'data' };
    expect(mine.resources['aws_kms_key.lake'].tags).toEqual(tags);
    expect(mine.resources['aws_vpc.warehouse-network'].tags).toEqual({ ...tags, Name: 'acme-prod_warehouse' });
    expect(mine.ofType('aws_s3_object').filter((each) => each.tags)).toEqual([]);
    expect(mine.resources['aws_lambda_function.stream-people-validator'].memory_size).toBe(2048);
  });
});

const deploymentWith = (options = {}) => deployment(testPlatform({}, options), 'test');

test('a warehouse in a later stack finds the lake by name', () => {
  const { stack, synth } = plainStack();
  new Warehouse(stack, { lake: new LakeAccess(stack, deploymentWith({ warehouse: {} })) });
  const mine = synth();
  expect(unresolvedIn(mine)).toEqual([]);
  expect([mine.ofType('aws_redshift_cluster').length, mine.ofType('aws_s3_bucket').length]).toEqual([1, 0]);
});

test('two lakes in one stack are refused, where cdktf would merge them', () => {
  const { stack } = plainStack();
  const addLake = (id) => new Lake(new Construct(stack, id), { deployment: deploymentWith() });
  addLake('first');
  expect(() => addLake('second')).toThrow('already has aws_kms_key.lake');
});

test.each([
  ['a provider in another region', 'eu-west-1', {}, 'is in eu-west-1, but environment "test" is in us-east-1'],
  [
    'an override of a wrong address',
    'us-east-1',
    { overrides: { 'aws_kms_key.lak': {} } },
    'No resource has the address',
  ],
  ['Lake Formation without its grants', 'us-east-1', { lakeFormation: true }, 'Call grantThroughLakeFormation'],
])('%s is refused', (_, region, options, cause) => {
  const { stack, synth } = plainStack(region);
  new Lake(stack, { deployment: deploymentWith(options) });
  expect(synth).toThrow(cause);
});

test('the lock guards a change of type', () => {
  const folder = tempFolder();
  const withId = (id) => testPlatform({ datasets: [stream('events', { columns: { id } })] });
  lockedDeployment(withId('int'), 'test', folder);
  expect(() => lockedDeployment(withId('string'), 'test', folder)).toThrow('from int to string');
});

test('data that was given up expires', () => {
  const folder = tempFolder();
  lockedDeployment(testPlatform({ datasets: [stream('old', { columns: { id: 'int' } })] }), 'test', folder);
  writeLock(folder, new Map([['old', accepted(readLock(folder), testPlatform(), 'old', true)]]));
  const rulesOf = (lists) => {
    const { stack, synth } = plainStack();
    new Lake(stack, { deployment: lockedDeployment(testPlatform(lists), 'test', folder) });
    return synth()
      .ofType('aws_s3_bucket_lifecycle_configuration')
      .flatMap(({ rule }) => rule.map(({ id }) => id));
  };
  expect(rulesOf({})).toEqual(expect.arrayContaining(['deleted-tables/old/', 'deleted-derived/old/']));
  const tables = [derivedTable('old', { columns: { id: 'int' }, sql: sql`SELECT 1 AS id` })];
  expect(rulesOf({ tables })).not.toContain('deleted-derived/old/');
});
