import { IamRolePolicyAttachment } from '@cdktf/provider-aws/lib/iam-role-policy-attachment';
import { AwsProvider } from '@cdktf/provider-aws/lib/provider';
import { App, TerraformStack } from 'cdktf';
import { Construct } from 'constructs';
import { platform } from 'lakewright';
import * as lakewright from 'lakewright/cdktf';
import { prod } from '../../environments/prod';
import config from '../../lakewright.config';
import { isCompacted } from '../../model/tables/compacted';
import { isStoredTable } from '../../model/tables/graph';
import { tempFolder } from './files';
import { readStack } from './synth';

/** A plain stack with a provider of its own, as a user would start one. */
export function plainStack(region = 'us-east-1') {
  const app = new App({ outdir: tempFolder(), stackTraces: false });
  const stack = new TerraformStack(app, 'mine');
  new AwsProvider(stack, 'aws', { region });
  return { stack, synth: () => (app.synth(), readStack(app.outdir, 'mine')) };
}

/** Every exported module in one plain stack, with the shipped declarations, and a role of the user's that they grant to. */
export function ownStack(options = {}) {
  const environments = { prod: { ...prod, lakeFormation: true, ...options } };
  // Iceberg tables cannot go with Lake Formation.
  const needsIceberg = (each) => isStoredTable(each) || isCompacted(each) || (each.uses ?? []).some(needsIceberg);
  const possible = (list) => config[list].filter((each) => !environments.prod.lakeFormation || !needsIceberg(each));
  const { name } = config;
  const lists = ['datasets', 'views', 'queries', 'tables', 'checks', 'dashboards', 'readers'];
  const [datasets, views, queries, tables, checks, dashboards, readers] = lists.map(possible);
  const acme = platform({
    name,
    environments,
    datasets,
    tables,
    checks,
    views,
    queries,
    warehouse: possible('warehouse'),
    dashboards,
    readers,
  });
  const deployment = lakewright.lockedDeployment(acme, 'prod', tempFolder());
  const { stack, synth } = plainStack();
  const scope = new Construct(stack, 'data');
  const ofKind = (wanted) => datasets.filter(({ kind }) => kind === wanted);

  const lake = new lakewright.Lake(scope, { deployment });
  const policy = new lakewright.ManagedPolicy(lake, 'mine', { name: 'mine', description: 'Mine' });
  lake.grantRead(policy, views);
  lake.grantQuery(policy);
  // Dashboards come before what they show, because a user may add them in any order.
  const modules = {
    Lake: [lake],
    ManagedPolicy: [policy],
    Dashboards: [new lakewright.Dashboards(scope, { lake, dashboards })],
    Warehouse: [new lakewright.Warehouse(scope, { lake })],
    ReaderGroup: readers.map((each) => new lakewright.ReaderGroup(scope, { lake, readers: each })),
    AthenaQuery: queries.map((query) => new lakewright.AthenaQuery(scope, { lake, query })),
    AthenaView: views.map((view) => new lakewright.AthenaView(scope, { lake, view })),
    StreamPipeline: ofKind('stream').map((stream) => new lakewright.StreamPipeline(scope, { lake, stream })),
    FilePipeline: ofKind('files').map((files) => new lakewright.FilePipeline(scope, { lake, files })),
    FolderPipeline: ofKind('folder').map((folder) => new lakewright.FolderPipeline(scope, { lake, folder })),
    TableWriter: tables.length > 0 ? [new lakewright.TableWriter(scope, { lake })] : [],
    Bootstrap: [new lakewright.Bootstrap(scope, { deployment })],
  };
  lakewright.grantThroughLakeFormation(deployment, stack);

  const policyArns = [
    policy.reference,
    modules.StreamPipeline[0].producerPolicyArn,
    modules.FilePipeline[0].uploaderPolicyArn,
    modules.FolderPipeline[0].uploaderPolicyArn,
    ...modules.ReaderGroup[0].policyArns,
  ];
  for (const [index, policyArn] of policyArns.entries())
    new IamRolePolicyAttachment(stack, `mine-${index}`, { role: 'mine', policyArn });
  return { modules, stack, synth };
}
