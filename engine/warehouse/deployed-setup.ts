import { GlueClient } from '@aws-sdk/client-glue';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import type { SetupEvent, SetupSettings } from '../../model/warehouse/protocol';
import { S3Store } from '../../runtime/s3-store';
import { redshiftDialect } from '../../sql/redshift/dialect';
import { createSpectrumSchema, createUsers } from '../../sql/redshift/schema-sql';
import type { Database } from './database';
import { passwordStep } from './passwords';
import { Setup } from './setup';
import { SpectrumViews } from './spectrum-views';
import { registerPartitions } from './stream-partitions';

/** What the setup's function does with an event from Terraform or from the views' state machine. Returns what it changed. */
export async function runSetup(settings: SetupSettings, event: SetupEvent, database: Database): Promise<string[]> {
  const { spec, address, loader, glueDatabase, spectrumRoleArn } = settings;
  const glue = new GlueClient({ maxAttempts: 8 });
  for (const view of settings.views) if (view.storage === 'files') await registerPartitions(glue, glueDatabase, view);

  const dialect = redshiftDialect(settings);
  const store = new S3Store(settings.bucket);
  const views = new SpectrumViews({ views: settings.views, database, dialect, store });
  if (event.viewsOnly) return views.follow();

  const secrets = new SecretsManagerClient({});
  const spectrum = createSpectrumSchema(glueDatabase, spectrumRoleArn);
  const steps = [
    { name: 'the Spectrum schema', definition: spectrumRoleArn, statements: spectrum },
    await passwordStep(secrets, settings.readerSecret, 'reader'),
    ...('SecretArn' in loader ? [await passwordStep(secrets, loader.SecretArn, 'loader')] : []),
  ];
  return new Setup(database, dialect, spec).run({ createUsers: createUsers(address.Database), steps, views });
}
