import type { Construct } from 'constructs';
import { assertValid } from '../../model/core/declaration';
import { storedName } from '../../model/core/renames';
import { CLUTTER } from '../../model/files/file-keys';
import type { Folder } from '../../model/folders/folder';
import { folderSettings } from '../../model/folders/folder-settings';
import { Module, type Dependencies } from '../core/module';
import { StateMachine } from '../core/state-machine';
import { ScheduledTrigger } from '../core/triggers';
import { addImport } from '../files/bucket-import';
import { addConverter } from '../files/converter';
import { grantAnnounce } from '../workflow/announce';
import { addUploaderPolicy } from '../files/uploads';
import { addGlueTable } from '../lake/glue-table';
import type { Lake } from '../lake/lake';
import { Crawler } from '../workflow/crawler';
import { folderWorkflow } from './folder-workflow';
import { SparkJob } from './spark-job';

export interface FolderPipelineProps {
  readonly lake: Lake;
  readonly folder: Folder;
}

const SET_BY_CRAWLER = [
  ...['owner', 'parameters', 'retention'],
  ...['columns', 'parameters', 'compressed', 'number_of_buckets', 'ser_de_info'].map(
    (name) => `storage_descriptor[0].${name}`,
  ),
];

/** Everything that one discovered folder needs: two crawlers, the job between them, and the table. */
export class FolderPipeline extends Module {
  /** Attach it to whatever uploads the files. */
  readonly uploaderPolicyArn: string;
  /** Start it with `{}` to bring the table up to date. */
  readonly stateMachineArn: string;

  constructor(scope: Construct, { lake, folder }: FolderPipelineProps) {
    assertValid(folder);
    super(scope, `folder-${storedName(folder)}`, lake.deployment);
    const target = this.addWorkflow(lake, folder, this.addTable(lake, folder));
    this.stateMachineArn = target.machine.arn;
    this.uploaderPolicyArn = addUploaderPolicy(this, lake, folder).reference;
    addImport(this, lake, folder);
    if (folder.schedule) {
      const name = this.deployment.names.of(folder, 'schedule');
      new ScheduledTrigger(this, 'schedule', { name, target, schedule: folder.schedule });
    }
  }

  /** Terraform gives the table its name and place, because a crawler would name it after its folder, `v1`. */
  private addTable(lake: Lake, { name, renamedFrom, description }: Folder): Dependencies {
    return [
      addGlueTable(this, lake, { name, renamedFrom, description, tableColumns: [], ignoreChanges: SET_BY_CRAWLER }),
    ];
  }

  private addWorkflow(lake: Lake, dataset: Folder, table: Dependencies): StateMachine {
    const { names, layout } = this.deployment;
    const { key } = lake;
    const textCrawler = new Crawler(this, 'text', {
      name: names.of(dataset, 'text'),
      lake,
      key,
      maintains: 'table',
      database: names.rawDatabase,
      tables: [{ name: storedName(dataset), prefix: layout.uploads(dataset) }],
      bucket: 'landing',
      exclusions: CLUTTER.flatMap((glob) => [glob, `**/${glob}`]),
      dependsOn: lake.databases,
    });
    const tableCrawler = new Crawler(this, 'parquet', {
      name: names.of(dataset, 'parquet'),
      lake,
      key,
      maintains: 'schema',
      tables: [{ name: dataset.name, prefix: layout.table(dataset) }],
      dependsOn: table,
    });
    const settings = folderSettings(layout, dataset);
    const converter = addConverter(this, { lake, dataset, handler: 'discovery', settings, table });
    const spark = new SparkJob(this, { lake, dataset });

    const machine = new StateMachine(this, 'workflow', {
      name: names.of(dataset),
      key,
      definition: folderWorkflow({ names, converter, spark, textCrawler, tableCrawler }),
      failure: `A file of ${dataset.name} was refused, or the folder could not be converted.`,
    });
    converter.grantInvoke(machine.role);
    spark.grantRun(machine.role);
    textCrawler.grantCrawl(machine.role);
    tableCrawler.grantCrawl(machine.role);
    grantAnnounce(machine.role);
    return machine;
  }
}
