import type { Column } from '../../model/core/columns';
import { PARTITION_KEY, partitionColumn } from '../../model/core/partitioning';
import { withFormerColumns } from '../../model/core/renames';
import type { Stream } from '../../model/streams/stream';
import { isStoredTable, type StoredTable } from '../../model/tables/graph';
import { tablesRefreshedPattern } from '../../model/tables/names';
import { stateKey } from '../../model/tables/state';
import { VIEWS_NOTE } from '../../model/warehouse/names';
import type { SetupEvent } from '../../model/warehouse/protocol';
import type { SpectrumView } from '../../model/warehouse/spectrum-view';
import { WIDEST_TEXT } from '../../model/warehouse/table';
import { spectrumName } from '../../model/warehouse/view-spec';
import { assertSensitiveAccess } from '../../sql/sensitive/access';
import type { Key } from '../core/key';
import type { LambdaFunction } from '../core/lambda-function';
import { Module, type Dependencies } from '../core/module';
import { actions, type Grantee } from '../core/policy';
import type { Resource } from '../core/provider';
import { StateMachine } from '../core/state-machine';
import { EventTrigger, ScheduledTrigger } from '../core/triggers';
import { glueColumn, STORAGE_FORMATS } from '../lake/glue-table';
import type { LakeAccess } from '../lake/lake-access';
import { sensitiveParameter } from '../lake/sensitive-parameter';
import { invoke, retry } from '../workflow/states';
import { FAIL_ON_LONG_TEXT } from './export-table';

/** Well within the five hours for which a replaced build is kept, in case its event is lost. */
const FOLLOW_SCHEDULE = 'rate(60 minutes)';

/** Spectrum reads a Glue `string` as 16 KB at most. */
function spectrumColumn(column: Column): ReturnType<typeof glueColumn> {
  return { ...glueColumn(column), ...(column.type.kind === 'string' && { type: `varchar(${WIDEST_TEXT})` }) };
}

/** What Redshift needs to read streams and stored tables from the lake. The setup's function makes the views themselves. */
export class SpectrumViews extends Module {
  /** The streams' tables in Glue. */
  readonly ready: Dependencies;
  private readonly streams: readonly Stream[];
  private readonly tables: readonly StoredTable[];

  constructor(
    scope: Module,
    private readonly lake: LakeAccess,
    views: readonly SpectrumView[],
  ) {
    super(scope, 'views', scope.deployment);
    assertSensitiveAccess(this.deployment.platform, views);
    this.streams = views.flatMap(({ from }) => (from.kind === 'stream' ? from : []));
    this.tables = views.map(({ from }) => from).filter(isStoredTable);
    this.ready = views.flatMap(({ from, columns }) => (from.kind === 'stream' ? this.addTable(from, columns) : []));
  }

  /** Never a stream's own Glue table, in which Spectrum would find no partitions and so no rows. */
  grantRead(grantee: Grantee): void {
    const { layout } = this.deployment;
    if (this.tables.length > 0) this.lake.grantRead(grantee, this.tables);
    for (const stream of this.streams) {
      this.lake.grantCatalog(grantee, [spectrumName(stream)]);
      this.lake.grantObjects(grantee, ['read'], [layout.table(stream)]);
    }
  }

  /** Has the setup's function register partitions and follow new builds, from when `setUp` is done. */
  keepCurrent(setup: LambdaFunction, key: Key, setUp: Dependencies): void {
    const { names } = this.deployment;
    this.grantUpkeep(setup.role);
    const Parameters = { viewsOnly: true } satisfies SetupEvent;
    const target = new StateMachine(this, 'machine', {
      name: names.shared('warehouse-views'),
      key,
      definition: {
        Comment: "Registers the partitions of streams, and points Redshift's views at the builds in use.",
        StartAt: 'Follow',
        TimeoutSeconds: 3600,
        States: { Follow: invoke(setup, { Parameters, Retry: [retry(['States.TaskFailed'], 2, 30)], End: true }) },
      },
      failure: 'A Spectrum view will lose its table, or miss new rows, unless a later run succeeds.',
    });
    setup.grantInvoke(target.role);
    target.role.waitFor(setUp);
    const name = names.shared('warehouse-views-hourly');
    new ScheduledTrigger(this, 'schedule', { name, target, schedule: FOLLOW_SCHEDULE });
    if (this.tables.length === 0) return;
    const pattern = tablesRefreshedPattern(names, this.tables);
    new EventTrigger(this, 'refreshed', { name: names.shared('warehouse-views-built'), target, pattern });
  }

  private grantUpkeep(grantee: Grantee): void {
    const { names } = this.deployment;
    this.lake.grantObjects(grantee, ['read', 'write'], [VIEWS_NOTE]);
    for (const { name } of this.tables) this.lake.grantObjects(grantee, ['read'], [stateKey(name)]);
    // Glue checks the batch calls against the names of the single calls too.
    const changes = ['Create', 'Update', 'Delete'].flatMap((verb) => [`${verb}Partition`, `Batch${verb}Partition`]);
    for (const stream of this.streams) {
      const table = names.glueTableArns([spectrumName(stream)]);
      grantee.allow(actions('glue', 'GetTable', 'GetPartitions', ...changes), table, { after: this.ready });
    }
  }

  private addTable(stream: Stream, columns: readonly Column[]): Resource<'aws_glue_catalog_table'> {
    const { names, layout } = this.deployment;
    const table = {
      name: spectrumName(stream),
      description: `The rows of ${stream.name}, with their repeats, for Redshift Spectrum`,
      databaseName: names.database,
      tableType: 'EXTERNAL_TABLE',
      parameters: {
        EXTERNAL: 'TRUE',
        classification: stream.format,
        ...FAIL_ON_LONG_TEXT,
        ...sensitiveParameter(this.deployment, stream.name),
      },
      partitionKeys: [glueColumn(partitionColumn(stream.partition))],
      storageDescriptor: {
        location: this.lake.url(layout.table(stream)),
        columns: withFormerColumns(columns.filter(({ name }) => name !== PARTITION_KEY)).map(spectrumColumn),
        ...STORAGE_FORMATS[stream.format],
      },
      dependsOn: [...this.lake.databases],
    };
    return this.add('aws_glue_catalog_table', table, `of-${stream.name}`);
  }
}
