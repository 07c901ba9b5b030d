import type { Construct } from 'constructs';
import { assertValid } from '../../model/core/declaration';
import { digestOf } from '../../model/core/digest';
import { DeclarationError } from '../../model/core/errors';
import { FAILING_ROWS, METRIC_NAMESPACE, metricDimensions } from '../../model/core/metrics';
import type { Check } from '../../model/tables/check';
import { isCompacted } from '../../model/tables/compacted';
import { tableFaults } from '../../model/tables/cross-checks';
import type { StoredTable } from '../../model/tables/graph';
import {
  buildName,
  DEFINITION_PARAMETER,
  DERIVED_ROOT,
  HISTORY_PARAMETER,
  TABLES_REFRESHED,
  WRITER_RESULTS,
  WRITER_STATE,
  writerNames,
} from '../../model/tables/names';
import { scheduledRequests, type RunRequest, type WriterEvent, type WriterSettings } from '../../model/tables/protocol';
import { specsOf, type JobSpec } from '../../model/tables/spec';
import { checkSql } from '../../sql/athena/check';
import { declaredView } from '../../sql/tables/statements';
import { addAlarm } from '../core/alarm';
import { LambdaFunction } from '../core/lambda-function';
import { Module, type Dependencies } from '../core/module';
import { actions } from '../core/policy';
import type { Role } from '../core/role';
import { StateMachine } from '../core/state-machine';
import { ScheduledTrigger } from '../core/triggers';
import { addGlueView } from '../lake/glue-view';
import type { Lake } from '../lake/lake';
import { addWorkgroup } from '../lake/workgroup';
import { addErasedChanges } from './erased-changes';
import { SourceTables } from './source-tables';
import { writerDefinition } from './writer-definition';

export interface TableWriterProps {
  readonly lake: Lake;
}

const MAINTENANCE = 'cron(30 3 * * ? *)';

/**
 * The platform's derived tables, keyed tables, checks and compacted streams, and the one state machine that works on
 * them. Add it after the pipelines of their datasets.
 */
export class TableWriter extends Module {
  readonly machine: StateMachine;
  private readonly lake: Lake;
  private readonly parts = this.unprefixed('parts');

  constructor(scope: Construct, { lake }: TableWriterProps) {
    super(scope, 'tables', lake.deployment);
    this.lake = lake;
    const { platform, environment, names, layout } = this.deployment;
    const declared = [...platform.tables, ...platform.checks];
    declared.forEach(assertValid);
    const faults = [...tableFaults({ ...platform, environments: [environment] })];
    if (faults.length > 0) throw new DeclarationError(faults);
    for (const job of declared) checkSql(job, this.deployment);

    const compacted = platform.datasets.filter(isCompacted);
    const erased = addErasedChanges(this, lake);
    const sources = new SourceTables(this, lake, compacted);
    const jobs = specsOf(platform, layout, compacted);
    const writer = this.addWriter(jobs, sources.ready);
    lake.grantRead(writer.role, [...declared.flatMap(({ uses }) => uses), ...compacted]);
    if (erased.length > 0) lake.grantObjects(writer.role, ['read'], erased);
    const setup = this.add(
      'aws_lambda_invocation',
      {
        functionName: writer.function.functionName,
        input: JSON.stringify({ setup: true } satisfies WriterEvent),
        // The code holds the declarations.
        triggers: { code: writer.function.sourceCodeHash },
        dependsOn: [writer.function],
      },
      'setup',
    );
    sources.useCopiesAfter(setup);
    for (const table of platform.tables)
      this.addView(table, jobs.find(({ id }) => id === table.name) as JobSpec, [setup]);
    for (const check of platform.checks) this.addCheckAlarm(check);

    this.machine = new StateMachine(this, 'machine', {
      name: writerNames(names).machine,
      key: lake.key,
      definition: writerDefinition(names, writer),
      failure: 'A derived or keyed table is out of date or was not compacted, or a check could not run.',
    });
    writer.grantInvoke(this.machine.role);
    this.machine.role.allow(actions('events', 'PutEvents'), [names.arn('events', 'event-bus/default')], {
      condition: { StringEquals: { 'events:source': TABLES_REFRESHED.source } },
    });
    for (const [schedule, request] of scheduledRequests(platform, compacted))
      this.addSchedule(digestOf(schedule, 8), schedule, request);
    if (jobs.some(({ kind }) => kind !== 'check'))
      this.addSchedule('upkeep', MAINTENANCE, { maintain: true, scheduled: true });
  }

  private addWriter(jobs: readonly JobSpec[], sources: Dependencies): LambdaFunction {
    const { names, environment } = this.deployment;
    const { workgroup, machine, function: name } = writerNames(names);
    const place = { name: workgroup, results: WRITER_RESULTS };
    const settings: WriterSettings = { jobs, workgroup, bucket: names.bucket('lake'), database: names.database };
    const writer = new LambdaFunction(this, 'writer', {
      name,
      description: 'Finds what is out of date in derived and keyed tables, and has Athena write it',
      handler: 'tables',
      settings,
      key: this.lake.key,
      memoryMegabytes: 1024,
      timeoutSeconds: 900,
      dependsOn: [
        addWorkgroup(this, this.lake, environment.refreshScanLimitGigabytes, place),
        ...this.lake.databases,
        ...sources,
      ],
    });
    const { role } = writer;
    role.allow(actions('athena', 'StartQueryExecution', 'GetQueryExecution', 'GetQueryResults'), [
      names.arn('athena', `workgroup/${workgroup}`),
    ]);
    role.allow(actions('athena', 'GetDataCatalog'), [names.arn('athena', 'datacatalog/AwsDataCatalog')]);
    // Athena's DDL looks up the default database, whichever one the statement is for.
    role.allow(actions('glue', 'GetDatabase', 'GetDatabases'), names.glueTableArns([], 'default'));
    role.allow(actions('states', 'DescribeExecution'), [names.arn('states', `execution:${machine}:*`)]);
    this.lake.grantObjects(role, ['read', 'write'], [WRITER_RESULTS], 'results');
    this.grantTables(role);
    const marks = new Set(jobs.flatMap(({ history }) => history?.routes.map(({ mark }) => mark) ?? []));
    if (marks.size > 0) this.lake.grantObjects(role, ['read'], [...marks]);
    return writer;
  }

  /** Athena reads and writes with the permissions of whoever starts the query. */
  private grantTables(role: Role): void {
    const { names } = this.deployment;
    // Without the right to delete, VACUUM succeeds and deletes nothing.
    this.lake.grantObjects(role, ['read', 'write', 'delete'], [DERIVED_ROOT]);
    this.lake.grantObjects(role, ['read', 'write'], [WRITER_STATE]);
    role.allow(
      actions(
        'glue',
        'GetDatabase',
        'GetTable',
        'CreateTable',
        'UpdateTable',
        'DeleteTable',
        'GetTableVersions',
        'BatchDeleteTableVersion',
      ),
      names.glueTableArns([buildName({ name: '*' }, '*')]),
    );
  }

  private addView(table: StoredTable, { definition, history }: JobSpec, dependsOn: Dependencies): void {
    const { name, description, tableColumns: columns } = table;
    const select = declaredView({ name, columns });
    addGlueView(new Module(this.parts, `table-${name}`, this.deployment), this.lake, {
      name,
      columns,
      sql: `${description ? `-- ${description}\n` : ''}${select}`,
      parameters: { [DEFINITION_PARAMETER]: definition, ...(history && { [HISTORY_PARAMETER]: 'true' }) },
      dependsOn,
    });
  }

  private addCheckAlarm(check: Check): void {
    const scope = new Module(this.parts, `check-${check.name}`, this.deployment);
    const dimensions = metricDimensions(this.deployment.names.prefix, check.name);
    addAlarm(scope, {
      kind: 'check-failed',
      meaning: `The check ${check.name} found rows.${check.description ? ` ${check.description}` : ''}`,
      metric: { namespace: METRIC_NAMESPACE, name: FAILING_ROWS, dimensions },
      // Only a run reports the count, and the check still fails in between.
      missingData: 'ignore',
    });
  }

  private addSchedule(part: string, schedule: string, input: RunRequest): void {
    const name = this.deployment.names.shared(`tables-${part}`);
    new ScheduledTrigger(this, `schedule-${part}`, { name, target: this.machine, schedule, input });
  }
}

export function addTables(scope: Construct, lake: Lake): void {
  const { tables, checks, datasets } = lake.deployment.platform;
  if (tables.length + checks.length > 0 || datasets.some(isCompacted)) new TableWriter(scope, { lake });
}
