import type { Construct } from 'constructs';
import { assertValid } from '../../model/core/declaration';
import { digestOf } from '../../model/core/digest';
import { DeclarationError } from '../../model/core/errors';
import { dashboardFaults } from '../../model/dashboards/cross-checks';
import { chartedDataSets, distinctDataSets, importedColumns, type Dashboard } from '../../model/dashboards/dashboard';
import type { DataSet } from '../../model/dashboards/data-set';
import { readsWarehouse } from '../../model/dashboards/roles';
import { sharedWith } from '../../model/dashboards/settings';
import { environmentKey, type Key } from '../core/key';
import { Module } from '../core/module';
import type { LakeAccess } from '../lake/lake-access';
import { dashboardDefinition } from './dashboard-definition';
import { PublishedDataSet } from './data-set';
import { pauseForIam } from './iam-pause';
import { LoadRefresh } from './load-refresh';
import { permissionsOn, quickSightOf } from './permissions';
import { AthenaSource, RedshiftSource, type DataSource } from './sources';

export interface DashboardsProps {
  /** Its environment must name QuickSight principals. */
  readonly lake: LakeAccess;
  /** Those to create. */
  readonly dashboards: readonly Dashboard[];
}

/** An environment's QuickSight: its data sources, a data set for each table that is shown, and the dashboards. */
export class Dashboards extends Module {
  private readonly parts = this.unprefixed('parts');
  private readonly published = new Map<string, PublishedDataSet>();

  constructor(scope: Construct, { lake, dashboards }: DashboardsProps) {
    super(scope, 'dashboards', lake.deployment);
    const { platform, environment } = this.deployment;
    dashboards.forEach(assertValid);
    const faults = dashboardFaults({ ...platform, dashboards, environments: [environment] });
    if (faults.length > 0) throw new DeclarationError(faults);

    // For logs. This stack knows the lake's key by its alias alone, and a log group needs an ARN.
    const alias = `alias/${this.deployment.names.shared('dashboards')}`;
    const key = environmentKey(new Module(this.parts, 'dashboard-refresh-logs', this.deployment), alias);
    this.addDataSets(lake, dashboards, key);
    for (const dashboard of dashboards) this.addDashboard(dashboard);
  }

  private addDataSets(lake: LakeAccess, dashboards: readonly Dashboard[], key: Key): void {
    const dataSets = distinctDataSets(dashboards.flatMap((dashboard) => dashboard.dataSets));
    const sources: Partial<Record<DataSet['engine'], DataSource>> = {
      athena: new AthenaSource(this.parts, lake, dataSets),
    };
    if (readsWarehouse(dashboards)) sources.redshift = new RedshiftSource(this.parts, this.deployment);
    pauseForIam(this, Object.values(sources), key);
    for (const data of dataSets) {
      const source = sources[data.engine] as DataSource;
      const published = new PublishedDataSet(this.parts, data, source, importedColumns(data, dashboards));
      this.published.set(data.id, published);
      if (data.refresh === 'after load') new LoadRefresh(published, key);
    }
  }

  private addDashboard(dashboard: Dashboard): void {
    const { names, environment } = this.deployment;
    const settings = quickSightOf(this.deployment);
    const publishedAs = (data: DataSet): PublishedDataSet => this.published.get(data.id) as PublishedDataSet;
    const definition = dashboardDefinition(dashboard, (data) => publishedAs(data).arn);
    const viewers = [...settings.authors, ...settings.readers, ...sharedWith(settings, dashboard)];
    new Module(this.parts, `dashboard-${dashboard.name}`, this.deployment).add('aws_quicksight_dashboard', {
      awsAccountId: environment.account,
      dashboardId: names.of(dashboard),
      name: `${dashboard.title} (${environment.name})`,
      versionDescription: `Definition ${digestOf(JSON.stringify(definition), 12)}`,
      definition,
      permissions: permissionsOn(this.deployment, 'dashboard', viewers),
      dependsOn: chartedDataSets(dashboard.sheets).flatMap((data) => publishedAs(data).ready),
    });
  }
}
