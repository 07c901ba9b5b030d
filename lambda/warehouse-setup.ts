import { DataApi, type LambdaContext } from '../engine/warehouse/data-api';
import { runSetup } from '../engine/warehouse/deployed-setup';
import type { SetupEvent, SetupSettings } from '../model/warehouse/protocol';
import { environmentVariable } from '../runtime/lambda';

/** Terraform invokes it, and keeps its reply in state. */
export function createHandler(settings: SetupSettings) {
  return async (event: SetupEvent, context: LambdaContext): Promise<{ changed: string[] }> => {
    const SecretArn = environmentVariable('LAKEWRIGHT_ADMIN_SECRET');
    return { changed: await runSetup(settings, event, new DataApi({ ...settings.address, SecretArn }, context)) };
  };
}
