import { files, migration, warehouseTable } from 'lakewright';
import { loadStatements } from '../../sql/redshift/load-sql';
import { redshiftDialect } from '../../sql/redshift/dialect';
import { reshape } from '../../sql/redshift/schema-sql';
import { greenTrips } from '../../pipelines/taxi';
import { tripFacts, trips } from '../../pipelines/taxi/warehouse';
import { roleStatements } from '../support/iam';
import { definitionFaults, runStateMachine } from '../support/state-machine';
import { warehouseStack } from './warehouse-stack';

const odd = "COMMENT ON TABLE warehouse.trips IS 'it''s \\\\ ${x} %{y} \"z\"'";
const events = files('events', { columns: { id: 'int', tags: 'array<string>' } });
const merged = warehouseTable('events', {
  from: events,
  distribution: { key: 'id' },
  merge: { key: ['id'], nullKeys: 'match' },
});
const stack = warehouseStack({
  datasets: [greenTrips, events],
  warehouse: [trips, tripFacts, merged, migration('note', { version: 1, sql: odd })],
});
const settings = stack.settingsOf('setup');

test('the cluster is private, encrypted, protected and has no password in its configuration', () => {
  expect(stack.resources['aws_redshift_cluster.warehouse-cluster']).toMatchObject({
    node_type: 'ra3.large',
    cluster_type: 'single-node',
    encrypted: 'true',
    publicly_accessible: false,
    enhanced_vpc_routing: true,
    manage_master_password: true,
    skip_final_snapshot: false,
    depends_on: expect.arrayContaining(['aws_cloudwatch_log_group.warehouse-cluster-userlog']),
    final_snapshot_identifier: 'acme-test-final',
    lifecycle: { prevent_destroy: true },
  });
  expect(stack.ofType('aws_redshift_parameter_group')[0].parameter).toContainEqual({
    name: 'require_ssl',
    value: 'true',
  });
  expect(stack.ofType('aws_subnet').map((subnet) => subnet.cidr_block)).toEqual(['10.80.0.0/24', '10.80.1.0/24']);
  expect(stack.ofType('aws_vpc_endpoint').map((endpoint) => endpoint.service_name.split('.')[3])).toEqual([
    'glue',
    's3',
  ]);
  expect(JSON.stringify(stack.json)).not.toMatch(/"master_password"|secret_version|redshiftdata_statement|0\.0\.0\.0/);
  expect(stack.json.data).toBeUndefined();
});

test("a user's VPC gets no network of Lakewright's, and a warehouse without tables no workflow", () => {
  const network = { vpcId: 'vpc-1', subnetIds: ['subnet-1', 'subnet-2'], hasEndpoints: true };
  const own = warehouseStack(
    {},
    { disposable: true, warehouse: { network, nodes: 2, clients: ['sg-1', '10.1.0.0/16'] } },
  );
  expect(['aws_vpc', 'aws_subnet', 'aws_vpc_endpoint', 'aws_sfn_state_machine'].flatMap(own.ofType)).toEqual([]);
  expect(own.ofType('aws_redshift_subnet_group')[0].subnet_ids).toEqual(network.subnetIds);
  expect(own.ofType('aws_redshift_cluster')[0]).toMatchObject({
    cluster_type: 'multi-node',
    skip_final_snapshot: true,
  });
  expect(own.ofType('aws_vpc_security_group_ingress_rule').map((rule) => rule.from_port)).toEqual([5439, 5439]);
});

test("new code waits for the setup, which gets users' SQL as it is written", () => {
  expect(stack.resources['aws_lambda_function.warehouse-elt-planner'].depends_on).toContain(
    'aws_lambda_invocation.warehouse-setup',
  );
  expect(settings.spec.migrations[0].statements).toEqual([odd]);
});

test('the export is a Glue table whose partition column is not stored', () => {
  const table = stack.resources['aws_glue_catalog_table.export-trip_facts'];
  expect(table.parameters.surplus_char_handling).toBe('FAIL');
  expect(table.partition_keys).toEqual([{ name: 'pickup_date', type: 'date' }]);
  expect(table.storage_descriptor.columns.map(({ name }) => name)).not.toContain('pickup_date');
});

test.each([
  ['copy', 'PutObject', 'staging/lakewright-warehouse/1/x.parquet', true],
  ['copy', 'PutObject', 'tables/trip_facts/v1/x.parquet', false],
  ['copy', 'DeleteObject', 'tables/green_trips/v1/x.parquet', false],
  ['elt-planner', 'PutObject', 'tables/trip_facts/v1/pickup_date=2020-01-01/x.parquet', true],
  ['elt-planner', 'PutObject', 'tables/trip_facts_2/v1/x.parquet', false],
  ['elt-planner', 'PutObject', 'state/green_trips/files/x.json', false],
  ['spectrum', 'GetObject', 'tables/trip_facts/v1/x.parquet', true],
  ['spectrum', 'GetObject', 'tables/green_trips/v1/x.parquet', false],
])('the %s role, %s on %s: %s', (role, action, key, allowed) => {
  expect(stack.allows(role, `s3:${action}`, key)).toBe(allowed);
});

describe("Redshift's SQL", () => {
  const dialect = redshiftDialect(settings);
  const [eventsSpec, tripsSpec] = settings.spec.tables;

  test('gives every decimal its scale, every text its width and each table its keys', () => {
    const [create] = reshape(dialect, 'warehouse.trips', tripsSpec).statements;
    expect(create).toMatch(/"store_and_fwd_flag" varchar\(16\),.*"total_amount" decimal\(10,2\),/);
    expect(create).toMatch(/DISTSTYLE EVEN COMPOUND SORTKEY \("lpep_pickup_datetime"\)$/);
    expect(reshape(dialect, 'warehouse.events', eventsSpec).statements[0]).toMatch(/"tags" super.*DISTKEY \("id"\)$/);
  });

  test('matches null keys by equalities alone, and commits nowhere in a load', () => {
    const file = {
      file: 'a',
      version: 'v',
      uploadedAt: '2020-01-01T00:00:00Z',
      rows: 1,
      columns: eventsSpec.columns,
      writer: 'duckdb',
    };
    const load = { table: eventsSpec, files: [file], withdrawn: [], parts: ['p'], manifest: 'm', now: 0 };
    const sql = loadStatements(dialect, load, settings.spec.exports).join('\n');
    expect(sql).toMatch(/FORMAT AS PARQUET SERIALIZETOJSON MANIFEST/);
    expect(sql).toMatch('("events"."id" IS NULL) = (lakewright_keys."id" IS NULL)');
    expect(sql).not.toMatch(/\b(OR|TRUNCATE|COMMIT)\b/);
  });
});

describe('a warehouse that is retired and then restored', () => {
  const lists = { datasets: [greenTrips], warehouse: [trips, tripFacts] };
  const clusterOf = (each) => each.resources['aws_redshift_cluster.warehouse-cluster'];

  test('keeps its key, its secret, its logs and its exports, unchanged, and nothing that is billed by the hour', () => {
    const { resources } = warehouseStack(lists, { warehouse: { retired: true } });
    expect([...new Set(Object.keys(resources).map((address) => address.split('.')[0]))].sort()).toEqual([
      'aws_cloudwatch_log_group',
      'aws_glue_catalog_table',
      'aws_kms_alias',
      'aws_kms_key',
      'aws_secretsmanager_secret',
    ]);
    expect(stack.resources).toMatchObject(resources);
  });

  test('starts from the snapshot, which never replaces a running cluster, and ends in one of another name', () => {
    const restoreFrom = clusterOf(stack).final_snapshot_identifier;
    expect(clusterOf(warehouseStack(lists, { warehouse: { restoreFrom } }))).toMatchObject({
      snapshot_identifier: 'acme-test-final',
      final_snapshot_identifier: expect.stringMatching(/^acme-test-final-[0-9a-f]{8}$/),
      lifecycle: { prevent_destroy: true, ignore_changes: ['snapshot_identifier'] },
    });
  });
});

test.each([
  ['duckdb', 38],
  ['spark', 19],
])('a decimal(19,4) that %s wrote is staged with a precision of %d', (writer, precision) => {
  const columns = [{ name: 'price', type: { kind: 'decimal', precision: 19, scale: 4 } }];
  const { open } = redshiftDialect(settings).stage({ name: 's', columns, writer, parts: [], manifest: 'm' });
  expect(open[0]).toContain(`"price" decimal(${precision},4)`);
});

describe('Serverless', () => {
  const lists = { datasets: [greenTrips], warehouse: [trips, tripFacts] };
  const serverless = warehouseStack(lists, { warehouse: { serverless: { baseCapacity: 4 } } });

  test('is private, in three zones, protected and limited, with no cluster and no password', () => {
    expect(serverless.resources).toMatchObject({
      'aws_redshiftserverless_namespace.warehouse': {
        manage_admin_password: true,
        lifecycle: { prevent_destroy: true },
      },
      'aws_redshiftserverless_workgroup.warehouse-workgroup': {
        base_capacity: 4,
        max_capacity: 16,
        publicly_accessible: false,
      },
      'aws_redshiftserverless_usage_limit.warehouse-workgroup': { amount: 1000, breach_action: 'deactivate' },
    });
    expect(serverless.ofType('aws_subnet')).toHaveLength(3);
    expect(JSON.stringify(serverless.json)).not.toMatch(/aws_redshift_|admin_user_password|GetClusterCredentials/);
  });

  test("has the cluster's state machine, but for how it logs in", () => {
    const [own, clusters] = [serverless, stack].map((each) => each.definition().States);
    expect({ ...own, Submit: undefined }).toEqual({ ...clusters, Submit: undefined });
    expect(own.Submit.Parameters).toMatchObject({
      WorkgroupName: 'acme-test',
      SecretArn: 'acme-test/warehouse/loader',
    });
    const { policy } = serverless.resources['aws_iam_role_policy.warehouse-elt-machine-role'];
    expect(policy.match(/aws_secretsmanager_secret\.[\w-]+/g)).toEqual(['aws_secretsmanager_secret.warehouse-loader']);
  });

  test.each(['setup', 'elt-planner', 'elt-machine'])(
    "lets the %s role grant the Data API the database's key, as a cluster does, and nobody else",
    (role) => {
      for (const each of [serverless, stack]) {
        const grants = roleStatements(each, `warehouse-${role}-role`).filter(({ Action }) =>
          Action.includes('kms:CreateGrant'),
        );
        expect(grants).toMatchObject([
          { Resource: ['${aws_kms_key.warehouse.arn}'], Condition: { StringLike: { 'kms:ViaService': 'redshift*' } } },
        ]);
      }
    },
  );

  test('keeps its namespace as it is when it is retired, and loses its workgroup and network', () => {
    const { resources, ofType } = warehouseStack(lists, { warehouse: { serverless: {}, retired: true } });
    expect(serverless.resources).toMatchObject(resources);
    const types = ['aws_redshiftserverless_namespace', 'aws_redshiftserverless_workgroup', 'aws_vpc'];
    expect(types.map((type) => ofType(type).length)).toEqual([1, 0, 0]);
  });

  test.each([
    [{ serverless: {}, nodes: 2 }, 'warehouse.nodes is for a cluster'],
    [{ serverless: { baseCapacity: 12 } }, 'a multiple of 8'],
    [{ serverless: { baseCapacity: 16, maxCapacity: 8 } }, 'at least the base capacity'],
    [{ serverless: {}, network: { availabilityZones: ['us-east-1a', 'us-east-1b'] } }, 'three to four'],
  ])('refuses %j', (warehouse, message) => expect(() => warehouseStack({}, { warehouse })).toThrow(message));
});

describe('the state machine', () => {
  const execute = { next: 'execute', statements: ['SELECT 1'], token: 'token', cursor: { purpose: { kind: 'load' } } };

  test('is valid', () => expect(definitionFaults(stack.definition())).toBe(''));

  test('cancels a statement that never ends, well before its history is full', async () => {
    const cancelStatement = jest.fn();
    const { error, visited } = await runStateMachine(
      stack.definition(),
      {},
      {
        Plan: () => execute,
        Submit: () => ({ Id: 'id' }),
        Describe: () => ({ Id: 'id', Status: 'STARTED' }),
        cancelStatement,
      },
    );
    expect(error).toBe('Lakewright.StatementTimedOut');
    expect(cancelStatement).toHaveBeenCalledWith({ Id: 'id' });
    // Pauses of 1 to 85 seconds make an hour, and a state adds at most 5 events.
    expect(visited.filter((state) => state === 'Pause')).toHaveLength(85);
    expect(visited.length * 5).toBeLessThan(2500);
  });
});
