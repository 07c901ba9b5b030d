import { LakewrightError } from '../../model/core/errors';
import { importSettings, readAccess, type Import } from '../../model/files/file-imports';
import { keyByArn } from '../core/key';
import { LambdaFunction } from '../core/lambda-function';
import { Module, type Dependencies } from '../core/module';
import { StateMachine } from '../core/state-machine';
import { EventTrigger, ScheduledTrigger } from '../core/triggers';
import type { Lake } from '../lake/lake';
import { choose, fail, invoke, present, retry, type Definition } from '../workflow/states';
import { objectCreated } from './uploads';

function importWorkflow(importer: LambdaFunction): Definition {
  return {
    StartAt: 'Import',
    TimeoutSeconds: 2 * 86_400,
    States: {
      Import: invoke(importer, { Retry: [retry(['States.ALL'], 5)], Next: 'More files?' }),
      'More files?': choose(
        [
          [present('$.after'), 'Import'],
          [present('$.failure'), 'Failed'],
        ],
        'Done',
      ),
      Failed: fail('Lakewright.ImportFailed', { path: '$.failure' }),
      Done: { Type: 'Succeed' },
    },
  };
}

/** Copies files from an existing bucket into a dataset's uploads. It makes and changes nothing on that bucket. */
class BucketImport extends Module {
  constructor(scope: Module, lake: Lake, source: Import, after: Dependencies, batched: boolean) {
    super(scope, 'import', scope.deployment);
    const { names } = this.deployment;
    const { dataset, bucket, prefix, schedule } = source;
    if (bucket === names.bucket('landing') || bucket === names.bucket('lake')) {
      throw new LakewrightError(
        `${dataset.kind} "${dataset.name}" imports from ${bucket}, and would copy its own copies. Name another bucket.`,
      );
    }
    const importer = this.addImporter(lake, source);
    importer.role.waitFor(after);
    const target = new StateMachine(this, 'workflow', {
      name: names.of(dataset, 'import'),
      key: lake.key,
      definition: importWorkflow(importer),
      failure: `Files of ${dataset.name} could not be imported from the bucket ${bucket}.`,
    });
    importer.grantInvoke(target.role);
    new EventTrigger(this, 'arrival', {
      name: names.of(dataset, 'arrival'),
      // A run for each small file would cost more than landing it. The next listing retries and reports a copy that fails.
      target: batched ? importer : target,
      pattern: objectCreated(bucket, prefix),
    });
    new ScheduledTrigger(this, 'listing', { name: names.of(dataset, 'listing'), target, schedule });
  }

  private addImporter(lake: Lake, source: Import): LambdaFunction {
    const { names, layout } = this.deployment;
    const settings = importSettings(layout, source);
    const importer = new LambdaFunction(this, 'function', {
      name: names.of(source.dataset, 'importer'),
      description: `Copies the files of ${source.dataset.name} from the bucket ${source.bucket}`,
      handler: 'importer',
      settings,
      key: lake.key,
      memoryMegabytes: 1024,
      timeoutSeconds: 900,
      environment: { LAKEWRIGHT_LANDING_BUCKET: names.bucket('landing') },
    });
    const { role } = importer;
    for (const { Action, Resource, Condition } of readAccess(names, source)) {
      // Anyone can take the name of a bucket that its owner has deleted.
      role.allow([Action], [Resource], {
        condition: { ...Condition, StringEquals: { 's3:ResourceAccount': source.account } },
      });
    }
    if (source.kmsKeyArn) keyByArn(source.kmsKeyArn).grant(role, 'read');
    lake.grantObjects(role, ['write'], [settings.uploads], 'landing');
    lake.grantObjects(role, ['read', 'write', 'delete'], [settings.state]);
    return importer;
  }
}

/**
 * Adds the import that the environment declares for a dataset, if there is one.
 * @param after what must exist before the first file is copied.
 */
export function addImport(
  scope: Module,
  lake: Lake,
  dataset: { readonly name: string },
  after: Dependencies = [],
  batched = false,
): void {
  const source = scope.deployment.environment.imports.find((each) => each.dataset.name === dataset.name);
  if (source) new BucketImport(scope, lake, source, after, batched);
}
